"""Inferred fan votes: the ``infer`` function and its result."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from os import PathLike

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Bools, Floats
from crowdlens.core.errors import MAX_DRAWS, InputError, check_level, check_range
from crowdlens.core.io.findings import format_count
from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.core.result import Alert, Result, TableFactories
from crowdlens.core.stats.convergence import compute_ess_and_r_hat
from crowdlens.core.stats.intervals import summarize_draws
from crowdlens.votes.constants import DEFAULT_DRAWS, MAX_VALUES, MIN_DRAWS
from crowdlens.votes.contest import KEYS, Contest, read_contest
from crowdlens.votes.fitting.agreement import tabulate_agreement, tabulate_contestants
from crowdlens.votes.fitting.identification import (
    tabulate_fan_ranks,
    tabulate_identification,
    tabulate_timing,
)
from crowdlens.votes.inference import ModelSpec, build_sampler, get_model_name
from crowdlens.votes.inference.joint import has_converged
from crowdlens.votes.inference.protocol import Posterior, merge_chains
from crowdlens.votes.priors import Prior
from crowdlens.votes.rules import RulesSource
from crowdlens.votes.show import Show


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Fit(Result):
    """The posterior of a show's fan votes.

    Tables: ``shares``; ``known``, how far the data and the rule constrain each share;
    ``fan_ranks``; ``contestants``, with the judges and the fans, and their ``agreement``;
    ``timing``; ``parameters``; and ``unexplained`` weeks.
    """

    contest: Contest
    posterior: Posterior
    prior: Prior
    model: str
    level: float = 0.9

    @property
    def shares(self) -> Floats:
        """The posterior draws of the shares, of shape (draws, rows of ``contest.frame``)."""
        return merge_chains(self.posterior.share)

    @cached_property
    def explained(self) -> Bools:
        """Whether each performance's week has an outcome that is feasible under the rules."""
        return ~np.isin(self.contest.week_indices, list(self.posterior.unexplained))

    def save(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Write the fit as a NetCDF file, which ``load_fit`` and ArviZ open.

        An existing file that is not a saved fit is replaced only with ``force``.
        """
        from crowdlens.votes.fitting.storage import StoredFit, write_fit

        write_fit(
            StoredFit(self.contest, self.posterior, self.prior, self.model), path, force=force
        )

    def get_table_factories(self) -> TableFactories:
        return {
            "shares": lambda: self._share_table,
            "known": lambda: self._identification_table,
            "fan_ranks": partial(tabulate_fan_ranks, self.contest, self.posterior),
            "contestants": partial(tabulate_contestants, self.contest, self.posterior, self.level),
            "agreement": partial(tabulate_agreement, self.contest, self.posterior, self.level),
            "timing": partial(tabulate_timing, self.contest, self.posterior),
            "parameters": self._tabulate_parameters,
            "unexplained": self._tabulate_unexplained,
        }

    @cached_property
    def _share_table(self) -> pd.DataFrame:
        frame, posterior = self.contest.frame, self.posterior
        columns = summarize_draws("share", self.shares, self.level)
        columns |= {"ess": posterior.ess.round(), "r_hat": posterior.r_hat}
        return frame[KEYS].assign(
            judge_score=self.contest.get_column("judge_score"),
            **{name: np.where(self.explained, values, np.nan) for name, values in columns.items()},
            outcome=frame["outcome"],
        )

    @cached_property
    def _identification_table(self) -> pd.DataFrame:
        table = tabulate_identification(self.contest, self.posterior, self.prior, self.level)
        return table[self.explained].reset_index(drop=True)

    def _tabulate_parameters(self) -> pd.DataFrame:
        parameters = self.posterior.parameters
        if not parameters:
            raise InputError(f"The {self.model} model has no parameters.")
        draws = np.stack(list(parameters.values()), axis=-1)
        ess, r_hat = compute_ess_and_r_hat(draws)
        columns = summarize_draws("value", merge_chains(draws), self.level)
        return pd.DataFrame(
            {"parameter": list(parameters), **columns, "ess": ess.round(), "r_hat": r_hat}
        )

    def _tabulate_unexplained(self) -> pd.DataFrame:
        weeks = self.contest.weeks
        rows = [
            (weeks[index].season, weeks[index].number, reason)
            for index, reason in self.posterior.unexplained.items()
        ]
        return pd.DataFrame(rows, columns=["season", "week", "reason"])


def infer(
    source: Source | Show | Contest,
    *,
    rules: RulesSource | None = None,
    model: ModelSpec = "joint",
    evidence: Source | None = None,
    draws: int = DEFAULT_DRAWS,
    level: float = 0.9,
    seed: int = 0,
    jobs: int | None = None,
    reading: ReadOptions = ReadOptions(),
) -> Fit:
    """Infer every contestant's share of the fan vote in every week.

    Parameters
    ----------
    source
        A show in the wide or the long layout. Its ``true_vote`` column is never read.
    rules
        A preset or a TOML file. The wide layout defaults to ``dwts``.
    model
        ``joint``, ``rejection``, either with options as in ``joint:thin=8``, your own
        ``module:Class``, or an object that follows ``VoteModel``.
    evidence
        A table of announced bottom groups and immunities.
    draws
        The number of retained draws, summed over chains.
    """
    check_level(level)
    check_range("draws", draws, MIN_DRAWS, MAX_DRAWS)
    name, sampler = get_model_name(model), build_sampler(model)
    contest = read_contest(source, rules, evidence=evidence, reading=reading)
    if draws * len(contest.frame) > MAX_VALUES:
        raise InputError(
            f"{contest.name}: draws must be at most {MAX_VALUES // len(contest.frame):,} for "
            f"{len(contest.frame):,} performances; got {draws:,}. "
            "Lower --draws, or split the file."
        )
    prior = contest.prior
    posterior = sampler.sample(contest, prior, draws=draws, seed=seed, jobs=jobs)
    _validate_posterior(name, posterior, contest)
    return add_notes(
        Fit(contest=contest, posterior=posterior, prior=prior, model=name, level=level)
    )


def _validate_posterior(model_name: str, posterior: Posterior, contest: Contest) -> None:
    """Validate the shape and weekly sums of ``posterior.share``, which user models may violate."""
    share = posterior.share if isinstance(posterior, Posterior) else np.empty(0)
    week_starts = [week.rows.start for week in contest.weeks]
    has_valid_shape = share.ndim == 3 and share.shape[-1] == len(contest.frame) and share.size
    if not (has_valid_shape and np.allclose(np.add.reduceat(share[:, 0], week_starts, axis=-1), 1)):
        raise InputError(
            f"Model {model_name} must return a Posterior whose share is shaped (chains, draws, "
            f"{len(contest.frame)}) and sums to 1 in each week; got shape {share.shape}."
        )


def load_fit(path: str | PathLike[str], *, level: float = 0.9) -> Fit:
    """Read a fit that ``votes infer -o`` or ``Fit.save`` wrote."""
    from crowdlens.votes.fitting.storage import read_fit

    return add_notes(Fit(**read_fit(path)._asdict(), level=level))


def add_notes(fit: Fit) -> Fit:
    """Return a copy of ``fit`` with notes on its data, model and convergence."""
    return replace(fit, notes=(*fit.contest.notes(), *_generate_notes(fit)))


def _generate_notes(fit: Fit) -> Iterator[str]:
    contest, posterior = fit.contest, fit.posterior
    yield f"Shares from the {fit.model} model under the {contest.rules.name} rules."
    if posterior.models_popularity and contest.training_seasons:
        yield (
            "The rules' fitted prior has already seen some of these seasons, "
            "so the model starts from the plain prior and learns from this file alone."
        )
    for reason in posterior.unexplained.values():
        yield Alert(f"{reason} Its shares are left blank, and its result is set aside.")

    ess, r_hat = posterior.ess, posterior.r_hat
    if not np.isnan(r_hat).any():
        diagnostics = f"lowest ESS {ess.min():.0f}, highest R-hat {r_hat.max():.3f}"
        if has_converged(ess, r_hat):
            yield f"The {len(posterior.share)} chains converged: {diagnostics}."
        else:
            yield Alert(
                f"NOT CONVERGED: {diagnostics}. Shares are rough. Raise --draws or split the file."
            )

    if rank_week_count := sum(
        week.rule.combine == "rank" and week.rule.judges_weight > 0 for week in contest.weeks
    ):
        yield (
            f"{rank_week_count} of {len(contest.weeks)} weeks follow a rank rule. There the "
            "results reveal only the order of the fan votes, and the prior sets the size of the "
            "shares."
        )
    timing = tabulate_timing(contest, posterior)
    if posterior.models_popularity and len(timing):
        p_lagged = timing["p_last_week"].mean()
        yield (
            f"The timing of {format_count(len(timing), 'exit')} is unknown. The data favour "
            f"{'last' if p_lagged > 0.5 else 'this'} week's performance, by "
            f"{max(p_lagged, 1 - p_lagged):.0%} on average."
        )
