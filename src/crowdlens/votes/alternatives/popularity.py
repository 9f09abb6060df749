"""The relative popularity index, and the threshold above which it rescues a low scorer."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Bools, Floats, Ints
from crowdlens.votes.alternatives.controversy import find_controversial
from crowdlens.votes.constants import Outcome
from crowdlens.votes.contest import KEYS, Contest
from crowdlens.votes.replay.methods import VoteMethod, summarize_estimate
from crowdlens.votes.tally import SCORE_TOLERANCE

PAPER_LOW_SCORE_RANGE = (20, 30)
PAPER_RESCUE_THRESHOLD = 1.0
RESCUE_QUANTILE = 0.95
"""The rescue threshold is this quantile of the eliminated low scorers' popularity index."""

_BATCH_SIZE = 100
"""Draws per call of ``mannwhitneyu``, which allocates about ten times the size of its input."""

_RESCUE_STATISTICS = (
    "threshold",
    "exit_rate_above_1",
    "exit_rate_below_1",
    "median_stayed",
    "median_left",
    "auc",
)


@dataclass(frozen=True, eq=False)
class Popularity:
    """Summaries of the popularity index. ``is_low_scorer`` is a mask shaped (performances,)."""

    method: VoteMethod
    is_low_scorer: Bools
    level: float

    def compute_index(self, rows: Bools | Ints | slice) -> Floats:
        """Return the popularity index of ``rows``, shaped (draws, rows).

        It is the z-score of a share within its week, ``(share - 1 / contestant_count) / sd``: the
        paper's equation 16.
        """
        week_indices = self.method.contest.week_indices
        index = self.method.shares[:, rows] - 1 / np.bincount(week_indices)[week_indices[rows]]
        index /= self._weekly_sd[:, week_indices[rows]]
        return index

    @cached_property
    def threshold(self) -> Floats:
        """The rescue threshold, shaped (draws,). NaN if either group of low scorers is empty."""
        if not (self._eliminated.any() and self._surviving.any()):
            return np.full(len(self._weekly_sd), np.nan)
        return np.quantile(self.compute_index(self._eliminated), RESCUE_QUANTILE, axis=1)

    def summarize_performances(self) -> pd.DataFrame:
        """Return the popularity index of each performance in an explained week."""
        contest = self.method.contest
        table = contest.frame[KEYS].assign(
            judge_score=contest.get_column("judge_score"),
            merit=contest.score_z,
            **summarize_estimate("popularity_index", self.compute_index(slice(None)), self.level),
            low_scorer=self.is_low_scorer,
            outcome=contest.outcomes,
        )
        return table[self.method.explained[contest.week_indices]].reset_index(drop=True)

    @cached_property
    def rescue(self) -> pd.DataFrame:
        """A one-row table that compares the eliminated low scorers with the surviving ones.

        ``auc`` is the probability that a survivor has the higher index: the Mann-Whitney U
        divided by the number of pairs. ``p_value`` is that test's median p-value over the draws.
        """
        from scipy.stats import mannwhitneyu

        eliminated, surviving = (
            self.compute_index(self._eliminated),
            self.compute_index(self._surviving),
        )
        draws, p_value = np.full((len(_RESCUE_STATISTICS), len(eliminated)), np.nan), np.nan
        if eliminated.size and surviving.size:
            batches = (
                np.array_split(group, -(-len(group) // _BATCH_SIZE))
                for group in (surviving, eliminated)
            )
            test = partial(mannwhitneyu, axis=1, method="asymptotic")
            statistic, p_values = np.hstack(list(map(test, *batches, strict=True)))
            above, is_eliminated = (
                self.compute_index(self.is_low_scorer) > PAPER_RESCUE_THRESHOLD,
                self._eliminated[self.is_low_scorer],
            )
            draws[:] = [
                self.threshold,
                *(
                    (group & is_eliminated).sum(1) / group.sum(1).clip(1)
                    for group in (above, ~above)
                ),
                np.median(surviving, axis=1),
                np.median(eliminated, axis=1),
                statistic / (eliminated.shape[1] * surviving.shape[1]),
            ]
            p_value = np.median(p_values)
        row: dict[str, object] = {"stayed": surviving.shape[1], "left": eliminated.shape[1]}
        for name, values in zip(_RESCUE_STATISTICS, draws, strict=True):
            row |= summarize_estimate(name, values, self.level)
        return pd.DataFrame([row | {"p_value": p_value}])

    @cached_property
    def controversial(self) -> pd.DataFrame:
        """The controversial contestants, each with their mean popularity index."""
        contest = self.method.contest
        cases = find_controversial(contest)
        rows = contest.frame.groupby(["season", "contestant"]).indices
        index = np.empty((len(self._weekly_sd), len(cases)))
        for column, key in enumerate(zip(cases["season"], cases["contestant"], strict=True)):
            index[:, column] = self.compute_index(rows[key]).mean(axis=1)
        return cases.assign(**summarize_estimate("popularity_index", index, self.level))

    @cached_property
    def _weekly_sd(self) -> Floats:
        """The sample standard deviation of each week's shares, shaped (draws, weeks)."""
        shares, weeks = self.method.shares, self.method.contest.weeks
        columns = [
            shares[:, week.rows].std(axis=1, ddof=week.contestant_count > 1) for week in weeks
        ]
        return np.maximum(np.column_stack(columns), SCORE_TOLERANCE)

    @property
    def _eliminated(self) -> Bools:
        return self.is_low_scorer & (self.method.contest.outcomes == Outcome.ELIMINATED)

    @property
    def _surviving(self) -> Bools:
        return self.is_low_scorer & ~self._eliminated


def find_low_scorers(contest: Contest, *, published: bool) -> Bools:
    """Return a mask of the performances with a low score, excluding immune contestants.

    A score is low if it is among its week's ``elimination_count + 2`` lowest, or with ``published``
    if it is within ``PAPER_LOW_SCORE_RANGE``.
    """
    if published:
        is_low_scorer = (PAPER_LOW_SCORE_RANGE[0] <= contest.scores) & (
            contest.scores <= PAPER_LOW_SCORE_RANGE[1]
        )
    else:
        rank = pd.Series(contest.score_z).round(6).groupby(contest.week_indices).rank(method="min")
        max_rank = np.array([(week.elimination_count + 2) * week.judged for week in contest.weeks])
        is_low_scorer = rank.to_numpy() <= max_rank[contest.week_indices]
    return is_low_scorer & (contest.outcomes != Outcome.IMMUNE)
