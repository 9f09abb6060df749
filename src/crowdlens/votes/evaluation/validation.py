"""Validation of inferred shares against published votes."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats
from crowdlens.core.errors import InputError, check_level
from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.core.parallel import parallel_map
from crowdlens.core.result import Result, TableFactories
from crowdlens.core.stats.intervals import (
    compute_crps,
    compute_interval_score,
    is_covered,
    summarize_draws,
)
from crowdlens.votes.constants import DEFAULT_DRAWS
from crowdlens.votes.contest import KEYS, Contest, read_contest
from crowdlens.votes.fitting.calibration import compute_published_shares, fit_held_out_priors
from crowdlens.votes.fitting.reuse import FitSource, obtain_fit
from crowdlens.votes.inference import ModelSpecs, build_sampler, label_models, list_samplers
from crowdlens.votes.inference.joint.initialization import describe_infeasible_weeks
from crowdlens.votes.inference.protocol import VoteModel, merge_chains
from crowdlens.votes.priors import Prior
from crowdlens.votes.rules import RulesSource
from crowdlens.votes.show import Show, read_show
from crowdlens.votes.show.evidence import share_options_with_evidence


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Validation(Result):
    """Tables: ``scores``, in percentage points; ``seasons``; and ``rows``, as shares."""

    rows: pd.DataFrame

    def get_table_factories(self) -> TableFactories:
        return {
            "scores": partial(self._tabulate_scores, ["model"]),
            "seasons": partial(self._tabulate_scores, ["model", "season"]),
            "rows": lambda: self.rows,
        }

    def _tabulate_scores(self, group_columns: list[str]) -> pd.DataFrame:
        return (
            self.rows.groupby(group_columns, sort=False)
            .apply(_summarize_errors)
            .reset_index()
            .astype({"n": int})
        )


def validate(
    source: Source | Show,
    *,
    rules: RulesSource | None = None,
    fit: FitSource | None = None,
    models: ModelSpecs | None = None,
    evidence: Source | None = None,
    level: float = 0.9,
    seed: int = 0,
    jobs: int | None = None,
    reading: ReadOptions = ReadOptions(),
) -> Validation:
    """Infer each season without its ``true_vote``, under a held-out prior, and score the shares.

    ``fit`` supplies only rules and evidence. Its draws are not scored, because its prior was not
    held out.
    """
    check_level(level)
    specs = label_models(models or list_samplers())
    samplers = {name: build_sampler(spec) for name, spec in specs.items()}
    reading = share_options_with_evidence(reading, source, evidence)
    show = read_show(source, reading=reading)
    if fit is None:
        contest = read_contest(show, rules, evidence=evidence, reading=reading)
    else:
        contest = obtain_fit(show, fit=fit, rules=rules, evidence=evidence, reading=reading).contest
    table = show.frame if "true_vote" in show.frame else show.frame.assign(true_vote=np.nan)
    true_shares, unit = compute_published_shares(contest, table)
    if not (is_observed := ~np.isnan(true_shares)).any():
        raise InputError(f"{show.name} has no week in which every contestant has a true_vote.")

    priors = fit_held_out_priors(contest, published=table, seed=seed, jobs=jobs)
    tasks = [(contest.select_seasons([season]), priors[season]) for season in contest.seasons]
    tables = []
    for name, sampler in samplers.items():
        season_draws = parallel_map(
            partial(_sample_shares, sampler, seed), tasks, label=name, jobs=jobs
        )
        # Round to the published precision, so that an interval can cover a published zero.
        draws = (np.round(np.concatenate(season_draws, axis=1) / unit) * unit)[:, is_observed]
        rounded_shares = np.round(true_shares / unit)[is_observed] * unit[is_observed]
        rows = contest.frame.loc[is_observed, KEYS].assign(
            true_share=rounded_shares, **summarize_draws("share", draws, level)
        )
        bounds = rows["share_low"].to_numpy(), rows["share_high"].to_numpy()
        scored = rows.assign(
            crps=compute_crps(rounded_shares, draws),
            covered=is_covered(rounded_shares, *bounds).astype(int),
            interval_score=compute_interval_score(rounded_shares, *bounds, level),
        )
        scored.insert(0, "model", name)
        tables.append(scored)
    note = "Errors are in percentage points. No season's prior saw that season's votes."
    notes = (*contest.notes(), *describe_infeasible_weeks(contest), note)
    return Validation(rows=pd.concat(tables, ignore_index=True), notes=notes)


def _sample_shares(sampler: VoteModel, seed: int, task: tuple[Contest, Prior]) -> Floats:
    return merge_chains(sampler.sample(*task, draws=DEFAULT_DRAWS, seed=seed, jobs=1).share)


def _summarize_errors(rows: pd.DataFrame) -> pd.Series:
    weeks = rows.groupby("week" if "season" not in rows else ["season", "week"], sort=False)
    correlations = weeks[["share", "true_share"]].corr("spearman")["share"].iloc[1::2]
    return pd.Series(
        {
            "n": len(rows),
            "mae": 100 * (rows["share"] - rows["true_share"]).abs().mean(),
            "crps": 100 * rows["crps"].mean(),
            "rank_correlation": correlations.mean(),
            "coverage": rows["covered"].mean(),
            "interval_score": 100 * rows["interval_score"].mean(),
        }
    )
