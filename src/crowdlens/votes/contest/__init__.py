"""A show joined to its rules: the performances of each week, and the rule in force."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b
from itertools import pairwise

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats, Ints
from crowdlens.core.errors import InputError
from crowdlens.core.io.findings import format_list
from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.core.result import Alert
from crowdlens.votes.constants import PRESETS, Outcome
from crowdlens.votes.contest.compatibility import validate_compatibility
from crowdlens.votes.priors import Prior
from crowdlens.votes.rules import (
    LATEST,
    Rule,
    Rules,
    RulesSource,
    read_rules,
)
from crowdlens.votes.show import Show, read_show
from crowdlens.votes.show.evidence import merge_evidence, share_options_with_evidence
from crowdlens.votes.show.layout import COLUMNS
from crowdlens.votes.tally import standardize_scores

KEYS = ["season", "week", "contestant"]


@dataclass(frozen=True)
class Week:
    """One week of one season.

    Attributes
    ----------
    rows
        Its performances in ``Contest.frame``.
    remaining_count
        The number of contestants still competing, including any who do not perform this week.
    final, pending, judged
        Whether it is the final, has empty outcomes, and has any judges' score.
    previous
        The preceding week of the same season.
    """

    season: str
    number: int
    rows: slice
    remaining_count: int
    rule: Rule
    elimination_count: int
    final: bool
    pending: bool
    judged: bool
    previous: Week | None

    @property
    def contestant_count(self) -> int:
        """The number of contestants who performed."""
        return self.rows.stop - self.rows.start

    def __str__(self) -> str:
        return f"Season {self.season}, week {self.number}"

    def resolve_rule(self, rules: Rules) -> Rule:
        """Return the rule that ``rules`` would put in force in this week."""
        rule = rules.get_rule(
            self.season, self.number, field=self.contestant_count, final=self.final
        )
        return rule if self.judged else rule.exclude_judges()


@dataclass(frozen=True, eq=False)
class Contest:
    """The input of inference: a show and its rules, without the published votes.

    Attributes
    ----------
    table
        The long layout without ``true_vote``, with any evidence merged into ``outcome``.
    has_evidence
        Whether an evidence file was merged.
    open_final
        Whether a week with empty outcomes is the final. By default it is once no more than the
        rule's ``finalists`` remain.
    warnings
        The reader's notes on the file.
    """

    name: str
    table: pd.DataFrame
    rules: Rules
    has_evidence: bool = False
    open_final: bool | None = None
    warnings: tuple[str, ...] = ()

    @cached_property
    def frame(self) -> pd.DataFrame:
        """One row per performance. Every array of shares follows these rows."""
        return self.table[self.table["outcome"] != Outcome.WITHDREW].reset_index(drop=True)

    @cached_property
    def seasons(self) -> tuple[str, ...]:
        """The seasons' labels, in order."""
        return tuple(self.frame["season"].unique())

    @cached_property
    def outcomes(self) -> np.ndarray:
        """Each performance's outcome."""
        return self.frame["outcome"].to_numpy(dtype=object)

    @cached_property
    def scores(self) -> Floats:
        """Each performance's score; zero where there were no judges."""
        return np.nan_to_num(self.get_column("judge_score"))

    @cached_property
    def contestant_indices(self) -> Ints:
        """Each performance's contestant index, unique across seasons."""
        return self.frame.groupby(["season", "contestant"], sort=False).ngroup().to_numpy()

    @cached_property
    def score_z(self) -> Floats:
        """Each score as a z-score within its week."""
        score_z = np.empty(len(self.frame))
        for week in self.weeks:
            standardize_scores(self.scores[week.rows], score_z[week.rows])
        return score_z

    @cached_property
    def form(self) -> Floats:
        """The mean of each contestant's ``score_z`` so far, this week included."""
        score_z = pd.Series(self.score_z).groupby(self.contestant_indices)
        return (score_z.cumsum() / (score_z.cumcount() + 1)).to_numpy()

    @cached_property
    def weeks(self) -> tuple[Week, ...]:
        """Every week, in order."""
        seasons, numbers = self.frame["season"].to_numpy(), self.frame["week"].to_numpy()
        boundaries = (
            np.flatnonzero((seasons[1:] != seasons[:-1]) | (numbers[1:] != numbers[:-1])) + 1
        )
        judged = ~np.isnan(self.get_column("judge_score"))
        names = self.frame["contestant"].to_numpy()
        withdrawn = self.table.loc[self.table["outcome"] == Outcome.WITHDREW, KEYS].to_numpy()
        weeks: list[Week] = []
        remaining: set[str] = set()
        for start, stop in pairwise([0, *boundaries.tolist(), len(seasons)]):
            season, number, rows = seasons[start], int(numbers[start]), slice(start, stop)
            outcomes = list(self.outcomes[rows])
            previous = weeks[-1] if weeks and weeks[-1].season == season else None
            withdrawn_names = {
                name
                for label, week_number, name in withdrawn
                if label == season and week_number <= number
            }
            remaining = ((remaining if previous else set()) - withdrawn_names) | set(names[rows])
            rule = self.rules.get_rule(season, number, field=stop - start)
            pending = "" in outcomes
            final = Outcome.WINNER in outcomes or Outcome.FINALIST in outcomes
            if pending:
                has_only_finalists = previous is not None and len(remaining) <= rule.finalists
                final = has_only_finalists if self.open_final is None else self.open_final
            if final:
                rule = self.rules.get_rule(season, number, field=stop - start, final=True)
            week = Week(
                season=season,
                number=number,
                rows=rows,
                remaining_count=len(remaining),
                rule=rule if judged[rows].any() else rule.exclude_judges(),
                elimination_count=outcomes.count(Outcome.ELIMINATED),
                final=final,
                pending=pending,
                judged=bool(judged[rows].any()),
                previous=previous,
            )
            weeks.append(week)
            remaining -= set(names[rows][self.outcomes[rows] == Outcome.ELIMINATED])
        return tuple(weeks)

    @cached_property
    def elimination_weeks(self) -> tuple[Week, ...]:
        """The weeks that are not pending and have at least one elimination."""
        return tuple(week for week in self.weeks if week.elimination_count and not week.pending)

    @cached_property
    def week_indices(self) -> Ints:
        """Each performance's index in ``weeks``."""
        return np.repeat(np.arange(len(self.weeks)), [week.contestant_count for week in self.weeks])

    @cached_property
    def casts(self) -> dict[str, str]:
        """A hash of each season's first-week contestants, which identifies it under any label."""
        names = self.frame["contestant"].str.casefold().to_numpy()
        return {
            week.season: blake2b(
                "|".join(sorted(names[week.rows])).encode(), digest_size=6
            ).hexdigest()
            for week in self.weeks
            if week.previous is None
        }

    @cached_property
    def training_seasons(self) -> tuple[str, ...]:
        """The seasons that are in the training data of ``rules.fitted``."""
        return tuple(
            season
            for season, lineup_hash in self.casts.items()
            if self.rules.is_training_season(season, lineup_hash)
        )

    @property
    def prior(self) -> Prior:
        """``rules.fitted`` if it exists and ``training_seasons`` is empty; else ``rules.prior``."""
        return self.rules.prior if self.training_seasons else self.rules.fitted or self.rules.prior

    def get_remaining(self, season: str) -> pd.DataFrame:
        """Return the latest row of each contestant of ``season`` not eliminated or withdrawn."""
        latest = self.table[self.table["season"] == season].groupby("contestant").tail(1)
        return latest[~latest["outcome"].isin([Outcome.ELIMINATED, Outcome.WITHDREW])].sort_values(
            "contestant"
        )

    def get_column(self, name: str) -> Floats:
        """Return the column ``name`` of ``frame`` as floats, or all NaN if it is absent."""
        if name not in self.frame:
            return np.full(len(self.frame), np.nan)
        return self.frame[name].to_numpy(dtype=float, na_value=np.nan)

    def select_seasons(self, seasons: tuple[str, ...] | list[str]) -> Contest:
        """Return the contest restricted to ``seasons``."""
        return replace(self, table=self.table[self.table["season"].isin(seasons)])

    def truncate_before_outcome(self, week: Week, *, keep_earlier_seasons: bool = False) -> Contest:
        """Return ``week``'s season up to that week's scores, with that week's outcomes masked."""
        table = self.table
        observed = table[(table["season"] == week.season) & (table["week"] <= week.number)]
        is_masked = (observed["week"] == week.number) & ~observed["outcome"].isin(
            [Outcome.IMMUNE, Outcome.WITHDREW]
        )
        observed = observed.assign(outcome=observed["outcome"].mask(is_masked, ""))
        observed = observed.drop(columns="placement", errors="ignore")
        if keep_earlier_seasons:
            earlier = self.select_seasons(self.seasons[: self.seasons.index(week.season)]).table
            observed = pd.concat([earlier, observed], ignore_index=True)
        return replace(self, table=observed, open_final=week.final)

    def notes(self, *, list_unused: bool = True) -> Iterator[str]:
        """Yield the assumptions made in reading the show and matching the rules to it."""
        yield from self.warnings
        unnumbered = [s for s in self.seasons if self.rules.get_season_number(s) == LATEST]
        if unnumbered and any(when.seasons for when in self.rules.when):
            yield (
                f"No season number in {', '.join(unnumbered)}: "
                f"the latest era of the {self.rules.name} rules applies."
            )
        unscored = [
            week
            for week in self.weeks
            if not week.judged
            and self.rules.get_rule(
                week.season, week.number, field=week.contestant_count, final=week.final
            ).judges_weight
        ]
        if unscored:
            weeks = "every week" if len(unscored) == len(self.weeks) else format_list(unscored, 3)
            yield Alert(f"No judges' scores, so counted by votes alone: {weeks}.")
        unused = [c for c in self.table if c not in (*COLUMNS, *self.prior.covariates)]
        if unused and list_unused:
            yield (
                f"Columns that the model did not use: {format_list(unused)}. "
                "A rule file's [prior] can list them as covariates."
            )


def read_contest(
    source: Source | Show | Contest,
    rules: RulesSource | None = None,
    *,
    evidence: Source | None = None,
    reading: ReadOptions = ReadOptions(),
) -> Contest:
    """Read a show with its rules and evidence. Raise ``InputError`` if they are incompatible."""
    if isinstance(source, Contest):
        return source
    reading = share_options_with_evidence(reading, source, evidence)
    show = read_show(source, reading=reading)
    if rules is None and not show.wide:
        raise InputError(
            f"{show.name}: say which rules the show follows with --rules: "
            f"{', '.join(PRESETS)}, or a TOML file."
        )
    contest = build_contest(show, read_rules(rules or "dwts"), evidence, reading)
    validate_compatibility(show, contest.rules)
    return contest


def build_contest(
    show: Show, rules: Rules, evidence: Source | None, reading: ReadOptions
) -> Contest:
    """Join ``show`` to its ``rules`` and ``evidence``, without validating their compatibility."""
    table, notes = merge_evidence(show, evidence, reading)
    return Contest(
        show.name,
        table.drop(columns="true_vote", errors="ignore"),
        rules,
        has_evidence=evidence is not None,
        warnings=(*show.notes, *notes),
    )
