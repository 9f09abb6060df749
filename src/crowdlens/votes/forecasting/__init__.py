"""Forecasts of a week's eliminations, given its scores, and of the season's winner."""

from dataclasses import dataclass, replace

import pandas as pd

from crowdlens.core.errors import InputError, check_range
from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.core.result import Result, TableFactories
from crowdlens.votes.constants import DEFAULT_DRAWS, Outcome
from crowdlens.votes.contest import KEYS, Contest, Week
from crowdlens.votes.fitting.fit import Fit, infer
from crowdlens.votes.fitting.reuse import ShowSource, get_contest, resolve_show
from crowdlens.votes.inference import ModelSpec
from crowdlens.votes.inference.eliminations import compute_elimination_probabilities
from crowdlens.votes.inference.predictive import PosteriorPredictive, build_posterior_predictive
from crowdlens.votes.replay.panel import impute_panel
from crowdlens.votes.replay.seasons import replay_season
from crowdlens.votes.rules import RulesSource, get_default_elimination_count
from crowdlens.votes.seeds import create_season_rng

SIMULATION_COUNT = 4000
"""The number of simulations of the remainder of a season."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Forecast(Result):
    """Each contestant's elimination and win probabilities, and the fit that they derive from.

    Attributes
    ----------
    chances
        The table of that name, with ``p_eliminated`` and ``p_win`` for each remaining contestant.
    assumptions
        For each forecast week, a note on the elimination counts assumed for it and later weeks.
    """

    chances: pd.DataFrame
    fit: Fit
    assumptions: tuple[str, ...]

    def get_table_factories(self) -> TableFactories:
        return {"chances": lambda: self.chances, "shares": self.fit.to_frame}


def forecast(
    source: ShowSource,
    *,
    rules: RulesSource | None = None,
    evidence: Source | None = None,
    model: ModelSpec = "joint",
    exits: int | None = None,
    final: bool | None = None,
    draws: int = DEFAULT_DRAWS,
    level: float = 0.9,
    seed: int = 0,
    jobs: int | None = None,
    reading: ReadOptions = ReadOptions(),
) -> Forecast:
    """Forecast each season whose last week has scores and empty outcomes.

    Parameters
    ----------
    source
        A show, or a fit of it to reuse.
    model
        As in ``infer``. ``p_win`` is missing unless it models popularity, as ``joint`` does.
    exits
        The number of eliminations that week. The default is one, or all who do not qualify.
    final
        Whether that week is the final. By default it is once only the rule's finalists remain.
    """
    show = resolve_show(source, fit=None, rules=rules, evidence=evidence, reading=reading)
    contest = get_contest(show)
    if final is not None:
        contest = replace(contest, open_final=final)
    pending_seasons = {week.season for week in contest.weeks if week.pending}
    if not pending_seasons:
        raise InputError(
            f"{contest.name} has no week to forecast. Add this week's rows, with their scores, "
            "and leave their outcomes empty."
        )
    if not isinstance(source, Fit) and pending_seasons.isdisjoint(contest.training_seasons):
        # The fitted prior already summarizes the seasons in ``learned``.
        contest = contest.select_seasons(
            [season for season in contest.seasons if season not in contest.training_seasons]
        )
    exit_counts = {
        index: _resolve_exit_count(contest, week, exits)
        for index, week in enumerate(contest.weeks)
        if week.pending
    }

    if isinstance(source, Fit):
        fit = replace(source, contest=contest, level=level)
    else:
        fit = infer(contest, model=model, draws=draws, level=level, seed=seed, jobs=jobs)
    predictive = None
    if fit.posterior.models_popularity:
        predictive = build_posterior_predictive(contest, fit.posterior, fit.prior, SIMULATION_COUNT)
    tables = [
        _tabulate_probabilities(fit, predictive, index, count, seed)
        for index, count in exit_counts.items()
    ]
    assumptions = [
        _describe_assumption(contest.weeks[index], count) for index, count in exit_counts.items()
    ]
    probabilities = pd.concat(tables, ignore_index=True)
    return Forecast(
        chances=probabilities,
        fit=fit,
        assumptions=tuple(assumptions),
        notes=(*assumptions, *fit.notes),
    )


def _resolve_exit_count(contest: Contest, week: Week, exits: int | None) -> int:
    """Validate that ``week`` can be forecast, and return ``exits`` or the rule's default."""
    if not (week.judged or week.final) and week.previous and week.previous.judged:
        raise InputError(f"{contest.name}: {week} has no scores yet. Enter them to forecast it.")
    max_exit_count = min(
        week.contestant_count - 1, int((contest.outcomes[week.rows] != Outcome.IMMUNE).sum())
    )
    exits = (
        min(get_default_elimination_count(week.rule, week.contestant_count), max_exit_count)
        if exits is None
        else exits
    )
    check_range(f"{week}: exits", exits, 0, max_exit_count)
    return exits


def _tabulate_probabilities(
    fit: Fit, predictive: PosteriorPredictive | None, week_index: int, exit_count: int, seed: int
) -> pd.DataFrame:
    """Return one row for each remaining contestant, by descending ``p_eliminated``."""
    contest, week = fit.contest, fit.contest.weeks[week_index]
    p_win = _simulate_wins(predictive, week, exit_count, seed) if predictive else {}
    shares = fit.to_frame().iloc[week.rows]
    shares["p_eliminated"] = compute_elimination_probabilities(
        contest, fit.posterior, fit.prior, week_index, exit_count
    )
    table = (
        contest.get_remaining(week.season)[KEYS].assign(week=week.number).merge(shares, how="left")
    )
    table = table.assign(p_win=table["contestant"].map(p_win)).fillna({"p_eliminated": 0.0})
    columns = [*KEYS, "p_eliminated", "p_win", "judge_score", "share", "share_low", "share_high"]
    return table[columns].sort_values("p_eliminated", ascending=False, kind="stable")


def _simulate_wins(
    predictive: PosteriorPredictive, week: Week, exit_count: int, seed: int
) -> dict[str, float]:
    """Simulate the season from ``week``, and return each contestant's win frequency."""
    rng, is_last = create_season_rng(seed, week.season), week.final or week.rule.qualify
    panel = impute_panel(
        predictive, week.season, rng, future_week_count=0 if is_last else week.remaining_count - 1
    )
    rules, first_step = predictive.contest.rules, len(panel.weeks) - 1
    simulated = replay_season(
        predictive, panel, rules, rng, first_step=first_step, elimination_count=exit_count
    )
    return dict(zip(panel.names, (simulated.placement == 1).mean(axis=0), strict=True))


def _describe_assumption(week: Week, exit_count: int) -> str:
    prefix = f"{week}: given that {exit_count} {'leaves' if exit_count == 1 else 'leave'}"
    if week.final:
        return f"{prefix}. This is taken as the final."
    if week.rule.qualify:
        return f"{prefix}. p_win is the chance of coming first this week."
    return f"{prefix}, then one a week until a final of {week.rule.finalists}."
