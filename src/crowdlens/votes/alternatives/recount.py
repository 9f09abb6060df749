"""Every observed week with an elimination, tallied independently under several rules."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, combinations, groupby
from statistics import mode

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Bools, Floats
from crowdlens.core.parallel import parallel_map
from crowdlens.votes.alternatives.changes import Alternative, describe_rule
from crowdlens.votes.constants import Outcome
from crowdlens.votes.contest import Contest
from crowdlens.votes.replay.methods import VoteMethod, summarize_estimate
from crowdlens.votes.rules import Rules
from crowdlens.votes.tally import ELIMINATED

CONTESTANT_COUNT_BINS = {"2-5": 5, "6-9": 9, "10+": np.inf}
"""The label and the inclusive upper bound of each bin in the ``field`` column."""

type _WeeklyMetrics = tuple[dict[str, str], dict[str, Floats]]
"""The labels of one table row, and its metrics, each shaped (draws, compared weeks)."""

_FANS_ONLY, _JUDGES_ONLY = (Alternative("percent", judges_weight=weight) for weight in (0, 1))


@dataclass(frozen=True, eq=False)
class Recount:
    """The eliminations under each of the rules in ``names``.

    Attributes
    ----------
    eliminated
        A mask shaped (len(names) + 2, draws, performances). The last two rules use only the votes,
        and only the scores.
    """

    method: VoteMethod
    names: tuple[str, ...]
    eliminated: Bools
    level: float

    @cached_property
    def weeks(self) -> pd.DataFrame:
        """The explained weeks with an elimination, indexed by position in ``Contest.weeks``."""
        contest = self.method.contest
        eras = _label_eras(contest)
        rows = [
            (
                week.season,
                week.number,
                week.contestant_count,
                eras[week.season],
                week.elimination_count,
            )
            for week in contest.weeks
        ]
        weeks = pd.DataFrame(rows, columns=["season", "week", "contestants", "era", "exits"])
        weeks["field"] = pd.cut(
            weeks["contestants"],
            [0, *CONTESTANT_COUNT_BINS.values()],
            labels=list(CONTESTANT_COUNT_BINS),
        )
        weeks["era"] = pd.Categorical(weeks["era"], weeks["era"].unique())
        return weeks[(weeks["exits"] > 0) & self.method.explained]

    def summarize_rules(self, by: str | None = None) -> pd.DataFrame:
        """Return each rule's match rate and fan lean, optionally ``by`` era or field."""
        return self._aggregate_metrics(self._compute_rule_metrics(), by)

    def summarize_pairs(self, by: str | None = None) -> pd.DataFrame:
        """Return the disagreement of each pair of rules, optionally ``by`` era or field."""
        return self._aggregate_metrics(self._compute_pair_metrics(), by)

    def summarize_weeks(self) -> pd.DataFrame:
        """Return the probability that each rule reproduces each week's observed eliminations."""
        weeks = self.weeks.drop(columns="field").astype({"era": str})
        tables = [
            weeks.assign(**labels, p_match=metrics["match"].mean(axis=0))
            for labels, metrics in self._compute_rule_metrics()
        ]
        return pd.concat(tables, ignore_index=True)

    def _compute_overlap(self, eliminated: Bools, reference: Bools) -> Floats:
        """Return the fraction of ``eliminated`` in ``reference``, shaped (draws, weeks)."""
        starts = [week.rows.start for week in self.method.contest.weeks]
        overlap_count = np.add.reduceat(eliminated & reference, starts, axis=1, dtype=np.int16)
        elimination_count = np.add.reduceat(eliminated[0], starts)  # equal in every draw
        return overlap_count[:, self.weeks.index] / elimination_count[self.weeks.index]

    def _compute_agreement(self, rule_index: int) -> tuple[Floats, Floats]:
        """Return a rule's overlap with the votes-only rule, and with the scores-only rule."""
        fans, judges = (
            self._compute_overlap(self.eliminated[rule_index], reference)
            for reference in self.eliminated[-2:]
        )
        return fans, judges if self.method.contest.scores.any() else judges * np.nan

    def _compute_rule_metrics(self) -> Iterator[_WeeklyMetrics]:
        observed = self.method.contest.outcomes == Outcome.ELIMINATED
        for rule_index, name in enumerate(self.names):
            match, (fans, judges) = (
                self._compute_overlap(self.eliminated[rule_index], observed),
                self._compute_agreement(rule_index),
            )
            metrics = {"match": match, "with_fans": fans, "with_judges": judges}
            yield {"rule": name}, metrics | {"fan_lean": fans - judges}

    def _compute_pair_metrics(self) -> Iterator[_WeeklyMetrics]:
        lean = [
            np.subtract(*self._compute_agreement(rule_index))
            for rule_index in range(len(self.names))
        ]
        for i, j in combinations(range(len(self.names)), 2):
            metrics = {
                "disagreement": 1 - self._compute_overlap(self.eliminated[i], self.eliminated[j]),
                "lean_gap": lean[i] - lean[j],
            }
            yield {"rule": self.names[i], "other": self.names[j]}, metrics

    def _aggregate_metrics(
        self, weekly_metrics: Iterator[_WeeklyMetrics], by: str | None
    ) -> pd.DataFrame:
        """Average ``weekly_metrics`` over all weeks, or within each value of the column ``by``."""
        weeks = self.weeks
        groups = weeks.groupby(by, observed=True).indices if by else {"": np.arange(len(weeks))}
        rows: dict[str, list[dict]] = {group: [] for group in groups}
        for labels, metrics in weekly_metrics:
            for group, week_indices in groups.items():
                row = ({by: group} if by else {}) | labels | {"weeks": len(week_indices)}
                for name, values in metrics.items():
                    row |= summarize_estimate(
                        name, values[:, week_indices].mean(axis=1), self.level
                    )
                if by == "field":  # the paper's equation 13
                    row["bits_lost"] = np.log2(weeks["contestants"].iloc[week_indices]).mean()
                rows[group].append(row)
        return pd.DataFrame(chain(*rows.values()))


def recount_weeks(
    method: VoteMethod, rules_by_name: dict[str, Rules], level: float, jobs: int | None
) -> Recount:
    """Tally each week independently under each rule, with its observed contestants."""
    contest = method.contest
    rule_sets = [
        *rules_by_name.values(),
        _FANS_ONLY.apply_to(contest.rules),
        _JUDGES_ONLY.apply_to(contest.rules),
    ]
    task = partial(_find_eliminated, method, rule_sets)
    season_masks = parallel_map(task, contest.seasons, label="Counting", jobs=jobs)
    return Recount(method, tuple(rules_by_name), np.concatenate(season_masks, axis=2), level)


def _find_eliminated(method: VoteMethod, rule_sets: list[Rules], season: str) -> Bools:
    """Return the elimination mask of ``season``, shaped (rule sets, draws, performances)."""
    replay = method.create_replay(season, independent_weeks=True)
    return np.stack(
        [replay.run_weeks(replay.build_plan(rules)) == ELIMINATED for rules in rule_sets]
    )


def _label_eras(contest: Contest) -> dict[str, str]:
    """Label each season by its run of consecutive seasons with the same modal rule."""
    modal_rules = {
        season: mode(describe_rule(week.rule) for week in weeks)
        for season, weeks in groupby(contest.weeks, lambda week: week.season)
    }
    eras: dict[str, str] = {}
    for rule, run in groupby(modal_rules, modal_rules.get):
        seasons = list(run)
        season_range = " to ".join(dict.fromkeys([seasons[0], seasons[-1]]))
        eras |= dict.fromkeys(seasons, f"{season_range}: {rule}")
    return eras
