"""Counterfactual seasons under alternative rules: ``whatif`` and its result."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from operator import attrgetter

import pandas as pd

from crowdlens.core.errors import InputError, check_level
from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.core.parallel import parallel_map
from crowdlens.core.result import Result, TableFactories
from crowdlens.votes.alternatives.changes import (
    DEFAULT_ALTERNATIVES,
    Alternatives,
    apply_alternatives,
    normalize_alternatives,
)
from crowdlens.votes.alternatives.controversy import FAN_FAVOURITE, find_controversial
from crowdlens.votes.alternatives.season_tables import tabulate_season, tabulate_weeks
from crowdlens.votes.constants import DEFAULT_REPLAYS
from crowdlens.votes.contest import Contest
from crowdlens.votes.contest.lookup import find_contestant, find_season
from crowdlens.votes.fitting.reuse import FitSource, ShowSource, get_contest, resolve_show
from crowdlens.votes.replay.methods import MethodName, PlugInMethod, VoteMethod, create_method
from crowdlens.votes.rules import Rules, RulesSource


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class WhatIf(Result):
    """Seasons replayed under alternative rules.

    Tables: each contestant's ``chances``; the possible ``winners``; the distributions of ``exits``
    by week and of ``placements``; and ``weeks``, each tallied independently with its observed
    contestants. With ``week`` or the published method, ``weeks`` is the only table.
    """

    table_factories: TableFactories
    level: float

    def get_table_factories(self) -> TableFactories:
        return self.table_factories


def whatif(
    source: ShowSource,
    *,
    to: Alternatives | None = None,
    season: str | int | None = None,
    week: int | None = None,
    contestant: str | Sequence[str] | None = None,
    method: MethodName = "posterior",
    fit: FitSource | None = None,
    rules: RulesSource | None = None,
    evidence: Source | None = None,
    draws: int = DEFAULT_REPLAYS,
    level: float = 0.9,
    seed: int = 0,
    jobs: int | None = None,
    reading: ReadOptions = ReadOptions(),
) -> WhatIf:
    """Replay seasons under alternative rules, carrying each changed elimination forward.

    Without ``season`` or ``contestant``, report the fan favourites that ``compare`` finds, or all
    contestants if the show has one season or no fan favourite.

    Parameters
    ----------
    to
        The rules to evaluate: presets, rule files or ``Alternative`` objects. By default the
        observed rules, and percent and rank, each with and without a judges' save.
    week
        Tally only this week, with its observed contestants.
    contestant
        The contestants to report. Matching ignores case and accents, and accepts partial names.
    method
        ``posterior``, or ``published`` for the paper's plug-in means on independent weeks.
    fit
        A fit of the same data, to reuse.
    """
    alternatives = normalize_alternatives(to) or DEFAULT_ALTERNATIVES
    check_level(level)
    show = resolve_show(source, fit=fit, rules=rules, evidence=evidence, reading=reading)
    contest = get_contest(show)
    rules_by_name = apply_alternatives(alternatives, contest.rules)
    seasons, contestants, selection_notes = _resolve_selection(contest, season, week, contestant)
    vote_method = create_method(method, show, draws=draws, seed=seed, jobs=jobs)
    if isinstance(vote_method, PlugInMethod):
        vote_method = replace(vote_method, ranks_as_votes=True)

    def filter_contestants(table: pd.DataFrame) -> pd.DataFrame:
        if not contestants:
            return table
        keys = pd.DataFrame(contestants, columns=["season", "contestant"])
        return keys.merge(table)[table.columns]

    build_week_table = partial(_build_week_table, vote_method, rules_by_name, seasons, week, jobs)
    table_factories: dict[str, Callable[[], pd.DataFrame]] = {
        "weeks": lambda: filter_contestants(build_week_table())
    }
    if week is not None:
        table_factories = {"weeks": build_week_table}
    elif method != "published":
        task = partial(tabulate_season, vote_method, rules_by_name, level)
        season_tables = parallel_map(task, seasons, label="Replaying seasons", jobs=jobs)
        summary, eliminations, placements = (
            pd.concat(tables, ignore_index=True) for tables in zip(*season_tables, strict=True)
        )
        table_factories = {
            "chances": partial(filter_contestants, summary),
            "winners": partial(_build_winner_table, summary),
            "exits": partial(filter_contestants, eliminations),
            "placements": partial(filter_contestants, placements),
        } | table_factories
    notes = (
        *selection_notes,
        *_generate_notes(vote_method, seasons, has_full_seasons="chances" in table_factories),
        *vote_method.notes,
    )
    return WhatIf(table_factories=table_factories, level=level, notes=notes)


def _resolve_selection(
    contest: Contest, season: str | int | None, week: int | None, names: str | Sequence[str] | None
) -> tuple[list[str], list[tuple[str, str]], list[str]]:
    """Return the seasons to replay, the ``(season, contestant)`` keys to report, and notes.

    An empty list of keys selects all contestants. A note is added if the keys were not requested.
    """
    seasons = list(contest.seasons) if season is None else [find_season(contest.seasons, season)]
    names = [names] if isinstance(names, str) else names or []
    contestants = [match for name in names for match in find_contestant(contest, name, seasons)]
    notes = []
    if not contestants and week is None and len(seasons) > 1:
        cases = find_controversial(contest).query(f"kind == {FAN_FAVOURITE!r}")
        contestants = list(zip(cases["season"], cases["contestant"], strict=True))
        note = (
            "These finished furthest ahead of their scores. Name a season or contestant for others."
        )
        notes = [note] if contestants else []
    seasons = list(dict.fromkeys(season for season, _ in contestants)) or seasons
    if week is not None:
        weeks = [candidate for candidate in contest.weeks if candidate.season in seasons]
        seasons = [candidate.season for candidate in weeks if candidate.number == week]
        if not seasons:
            last_week = max(weeks, key=attrgetter("number"))
            raise InputError(
                f"{contest.name} has no week {week} in the selected seasons. The longest, season "
                f"{last_week.season}, ends with week {last_week.number}."
            )
    return seasons, list(dict.fromkeys(contestants)), notes


def _build_week_table(
    method: VoteMethod,
    rules_by_name: dict[str, Rules],
    seasons: list[str],
    week: int | None,
    jobs: int | None,
) -> pd.DataFrame:
    tables = parallel_map(
        partial(tabulate_weeks, method, rules_by_name), seasons, label="Counting", jobs=jobs
    )
    table = pd.concat(tables, ignore_index=True)
    return table if week is None else table[table["week"] == week].reset_index(drop=True)


def _build_winner_table(summary: pd.DataFrame) -> pd.DataFrame:
    possible = summary[summary["p_win"] > 0]
    order = possible.groupby(["season", "rule"], sort=False).ngroup()
    ranked = possible.assign(order=order).sort_values(["order", "p_win"], ascending=[True, False])
    return ranked[["season", "rule", "contestant", "real_placement", "p_win"]].reset_index(
        drop=True
    )


def _generate_notes(
    method: VoteMethod, seasons: list[str], *, has_full_seasons: bool
) -> Iterator[str]:
    contest = method.contest
    for week in compress(contest.weeks, ~method.explained):
        if week.season in seasons and isinstance(method, PlugInMethod):
            yield f"{week}: no draw gave the real result, so the prior's means stand in."
        elif week.season in seasons:
            yield f"{week}: no votes explain the real result, so it stands under every rule."
    if not contest.scores.any():
        yield "With no judges' scores, only a save can change a result."
    if not has_full_seasons:
        yield "Each week is counted on its own, with those who really performed in it."
        return
    yield (
        "Those who would have stayed get scores and popularity from the model. Fans are taken to "
        "vote the same way under every rule."
    )
    last_weeks = {week.season: week for week in contest.weeks if week.season in seasons}
    if any(week.rule.qualify and not week.final for week in last_weeks.values()):
        yield "p_final is the chance of qualifying, and p_win that of coming first."
    unfinished = [
        season for season, week in last_weeks.items() if not (week.final or week.rule.qualify)
    ]
    if unfinished:
        yield f"With no final in the file, these are played on to one: {', '.join(unfinished)}."
