"""Priors fitted on past seasons, for presets and for cross-validation."""

from dataclasses import dataclass
from functools import partial
from os import PathLike

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats
from crowdlens.core.io.outputs import OutputFormat
from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.core.parallel import parallel_map
from crowdlens.core.result import Result, TableFactories
from crowdlens.votes.constants import DEFAULT_DRAWS
from crowdlens.votes.contest import KEYS, Contest, read_contest
from crowdlens.votes.fitting.fit import Fit, add_notes
from crowdlens.votes.inference.joint import Joint
from crowdlens.votes.inference.predictors import build_effect_predictors
from crowdlens.votes.inference.protocol import Posterior
from crowdlens.votes.inference.score_model import fit_score_model
from crowdlens.votes.priors import PARAMETERS, RESPONSES, SCALES, Prior
from crowdlens.votes.rules import RulesSource, read_generated_toml
from crowdlens.votes.show import Show, read_show
from crowdlens.votes.show.evidence import share_options_with_evidence

FOLD_COUNT = 5
MIN_RELATIVE_SHARE = 0.2
"""The lower bound on a published share during fitting, as a fraction of an equal share."""

PRIOR_FORMAT = OutputFormat(
    description="a [fitted] table from `votes calibrate`",
    suffixes=(".toml",),
    recognize=lambda path: read_generated_toml(path).keys() == {"fitted"},
)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Calibration(Result):
    """A prior fitted on a show's seasons, and the fit that it summarises."""

    prior: Prior
    fit: Fit

    def to_toml(self) -> str:
        """Return the ``[fitted]`` table, to be appended to a rule file."""
        import tomli_w

        return tomli_w.dumps({"fitted": self.prior.model_dump(mode="json")})

    def save(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Write ``to_toml()``. A file that holds anything else is replaced only with ``force``."""
        PRIOR_FORMAT.write_file(path, self.to_toml().encode(), force=force)

    def get_table_factories(self) -> TableFactories:
        return {"parameters": partial(self.fit.to_frame, "parameters")}


def calibrate(
    source: Source | Show,
    *,
    rules: RulesSource | None = None,
    evidence: Source | None = None,
    level: float = 0.9,
    seed: int = 0,
    jobs: int | None = None,
    reading: ReadOptions = ReadOptions(),
) -> Calibration:
    """Fit a prior for a show's later seasons, from its results and any published votes."""
    reading = share_options_with_evidence(reading, source, evidence)
    show = read_show(source, reading=reading)
    contest = read_contest(show, rules, evidence=evidence, reading=reading)
    initial_prior = contest.rules.prior
    # Extensions run until every share converges, but published shares are constant.
    sampler = Joint(thin=20, extensions=0, published=_clip_published_shares(contest, show.frame))
    posterior = sampler.sample(contest, initial_prior, draws=DEFAULT_DRAWS, seed=seed, jobs=jobs)
    fit = add_notes(
        Fit(contest=contest, posterior=posterior, prior=initial_prior, model="joint", level=level)
    )
    note = "This prior is never used on a season that it was fitted on."
    notes = (*posterior.unexplained.values(), note)
    return Calibration(
        prior=_match_moments(contest, posterior, initial_prior), fit=fit, notes=notes
    )


def fit_held_out_priors(
    contest: Contest, *, published: pd.DataFrame | None = None, seed: int, jobs: int | None
) -> dict[str, Prior]:
    """Return each season's prior, fitted on the other folds of a ``FOLD_COUNT``-fold split.

    ``published`` is a long table whose ``true_vote`` is used for the training seasons only.
    A contest with one season gets ``contest.prior``.
    """
    initial_prior, seasons = contest.prior, contest.seasons
    if len(seasons) == 1:
        return {seasons[0]: initial_prior}
    folds = [seasons[index::FOLD_COUNT] for index in range(min(FOLD_COUNT, len(seasons)))]
    training_sets = [
        contest.select_seasons([season for season in seasons if season not in fold])
        for fold in folds
    ]
    fit_fold = partial(_fit_prior, initial_prior, published, seed)
    priors = parallel_map(
        fit_fold, training_sets, label="Fitting priors on other seasons", jobs=jobs
    )
    return {season: prior for fold, prior in zip(folds, priors, strict=True) for season in fold}


def compute_published_shares(contest: Contest, table: pd.DataFrame) -> tuple[Floats, Floats]:
    """Return each performance's published share and its rounding unit, both of shape (rows,).

    The share is ``true_vote / total`` and the unit is ``10**-decimals / total``, where ``total``
    is the week's sum. Both are NaN in a week in which any ``true_vote`` is missing.
    """
    votes = contest.frame[KEYS].merge(table, how="left", on=KEYS)["true_vote"]
    totals = votes.groupby(contest.week_indices).transform("sum", skipna=False)
    observed = votes.dropna()
    decimals = next((d for d in range(6) if np.allclose(observed, observed.round(d), rtol=0)), 12)
    totals = totals.where(totals > 0)
    return (votes / totals).to_numpy(), (10.0**-decimals / totals).to_numpy()


def _clip_published_shares(contest: Contest, table: pd.DataFrame | None) -> Floats | None:
    """Return published shares, clipped below so that their logs do not dominate the scales."""
    if table is None or "true_vote" not in table:
        return None
    contestant_counts = np.bincount(contest.week_indices)[contest.week_indices]
    return np.maximum(
        compute_published_shares(contest, table)[0], MIN_RELATIVE_SHARE / contestant_counts
    )


def _fit_prior(
    initial_prior: Prior, published: pd.DataFrame | None, seed: int, contest: Contest
) -> Prior:
    sampler = Joint(thin=3, extensions=0, published=_clip_published_shares(contest, published))
    posterior = sampler.sample(contest, initial_prior, draws=DEFAULT_DRAWS, seed=seed, jobs=1)
    return _match_moments(contest, posterior, initial_prior)


def _match_moments(contest: Contest, posterior: Posterior, initial_prior: Prior) -> Prior:
    """Return a prior with each parameter's posterior mean and standard deviation.

    Parameters in ``SCALES`` are log-normal, with ``log_sd`` at most 1.5; the others are normal.
    """

    def round_significant(value: float | np.floating) -> float:
        return float(f"{value:.4g}")

    def fit_distribution(name: str) -> dict[str, float]:
        draws = posterior.parameters[name]
        if name in SCALES:
            log_draws = np.log(draws)
            return {
                "median": round_significant(np.exp(log_draws.mean())),
                "log_sd": round_significant(min(log_draws.std(), 1.5)),
            }
        return {"mean": round_significant(draws.mean()), "sd": round_significant(draws.std())}

    effects = [term.name for term in build_effect_predictors(contest, initial_prior)]
    scores = fit_score_model(contest, initial_prior.scores)
    return Prior.model_validate(
        {name: fit_distribution(name) for name in (*PARAMETERS, *RESPONSES)}
        | {
            "covariates": initial_prior.covariates,
            "effects": initial_prior.effects | {name: fit_distribution(name) for name in effects},
            "scores": {name: round_significant(value) for name, value in scores},
            "seasons": (*initial_prior.seasons, *contest.seasons),
            "casts": (*initial_prior.casts, *contest.casts.values()),
        }
    )
