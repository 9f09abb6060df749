"""``rejection``: Algorithm 1 of the paper by MCM 2026 team 2613579, as published.

For each week in turn, it proposes shares from a Dirichlet centred on last week's estimate, and
accepts those in which an eliminated contestant has the lowest total. It therefore ignores saves,
carry-over, immunity and finals, and accepts a multiple elimination if any one of them is lowest.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

import numpy as np

from crowdlens.core.arrays import Floats, Ints
from crowdlens.core.compiled import kernel
from crowdlens.core.parallel import parallel_map
from crowdlens.votes.constants import Outcome
from crowdlens.votes.contest import Contest, Week
from crowdlens.votes.inference.eliminations import convert_weights_to_probabilities, smooth_counts
from crowdlens.votes.inference.protocol import Posterior, Variant
from crowdlens.votes.priors import Prior
from crowdlens.votes.rules import Rule
from crowdlens.votes.seeds import create_season_rng
from crowdlens.votes.tally import (
    RuleRecord,
    compute_fan_ranks,
    compute_judge_points,
    compute_totals,
)

SCORE_NOISE = 0.2
"""The paper's sensitivity check perturbs each score by up to this fraction."""

RANK_WEIGHT = 5.0
"""Under a rank rule, the paper's Dirichlet concentration per fan rank above the last."""


@dataclass(frozen=True, eq=False)
class WeekEstimate:
    """The result of the algorithm for one week.

    Attributes
    ----------
    p_last
        The fraction of all proposals in which each contestant has the lowest total: the forecast.
    accepted_count
        The number of accepted proposals.
    shares
        The accepted proposals, or all proposals if none was accepted.
    support
        The paper's estimate: the mean share, or the mean fan rank under a rank rule.
    """

    week: Week
    p_last: Floats
    accepted_count: int
    shares: Floats
    support: Floats


@dataclass(frozen=True)
class Rejection:
    """The paper's settings: its N, alpha0 and lambda. ``flat`` is its Dirichlet(1) comparison."""

    name: ClassVar[str] = "rejection"

    proposals: int = 50_000
    base: float = 5.0
    inertia: float = 100.0
    flat: bool = False

    def estimate_weeks(self, contest: Contest, *, seed: int) -> Iterator[WeekEstimate]:
        """Run the algorithm, yielding each week in turn."""
        support = np.full(contest.contestant_indices.max() + 1, np.nan)
        for week in contest.weeks:
            rng = create_season_rng(seed, week.season, week.number)
            contestants, by_rank = (
                contest.contestant_indices[week.rows],
                week.rule.combine == "rank",
            )
            previous = support[contestants]
            prior_counts = (
                RANK_WEIGHT * (week.contestant_count + 1 - previous)
                if by_rank
                else self.inertia * previous
            )
            concentration = self.base + np.where(
                np.isnan(previous), self.inertia / week.contestant_count, prior_counts
            )
            concentration = (
                np.ones(week.contestant_count) if self.flat else np.maximum(concentration, 0.1)
            )
            shares = rng.dirichlet(concentration, self.proposals)

            rule = Rule(combine=week.rule.combine, judges_weight=week.rule.judges_weight)
            last_indices = _find_lowest_totals(rule.record, contest.scores[week.rows], shares)
            is_eliminated = contest.outcomes[week.rows] == Outcome.ELIMINATED
            accepted_shares = (
                shares[is_eliminated[last_indices]] if week.elimination_count else shares
            )
            shares = accepted_shares if len(accepted_shares) else shares
            mean = (compute_fan_ranks(shares) if by_rank else shares).mean(axis=0)
            if len(accepted_shares):
                support[contestants] = mean
            p_last = np.bincount(last_indices, minlength=week.contestant_count) / self.proposals
            yield WeekEstimate(week, p_last, len(accepted_shares), shares, mean)

    def sample(
        self, contest: Contest, prior: Prior, *, draws: int, seed: int, jobs: int | None
    ) -> Posterior:
        """Return the accepted proposals, repeated if fewer than ``draws``. Ignores ``prior``."""
        seasons = [contest.select_seasons([season]) for season in contest.seasons]
        sample_season = partial(self._sample_season, draws, seed)
        parts = parallel_map(sample_season, seasons, label="Rejection sampling", jobs=jobs)
        accepted_counts = np.concatenate([counts for _, counts in parts])
        shares = np.concatenate([shares for shares, _ in parts], axis=1)
        return replace(
            Posterior.from_shares(contest, shares),
            ess=np.minimum(accepted_counts, draws)[contest.week_indices].astype(float),
            unexplained={
                index: f"{week}: none of {self.proposals:,} draws put a leaver last."
                for index, week in enumerate(contest.weeks)
                if not accepted_counts[index]
            },
        )

    def forecast_eliminations(
        self, contest: Contest, *, seed: int, jobs: int | None
    ) -> list[Floats]:
        """Return probabilities from how often each contestant is last among all proposals."""
        seasons = [contest.select_seasons([season]) for season in contest.seasons]
        forecast = partial(self._forecast_season, seed)
        parts = parallel_map(forecast, seasons, label="Rejection", jobs=jobs)
        return [probabilities for part in parts for probabilities in part]

    def list_variants(self, contest: Contest, *, seed: int) -> Iterator[Variant]:
        """Yield the paper's checks: lambda at 10 and 500, a flat prior, and noisy scores."""
        yield "default", contest, self
        for inertia in (10, 500):
            yield f"lambda {inertia}", contest, replace(self, inertia=inertia)
        yield "flat prior", contest, replace(self, flat=True)
        if "judge_score" in (table := contest.table):
            noise = np.random.default_rng(seed).uniform(-SCORE_NOISE, SCORE_NOISE, len(table))
            noisy = table.assign(judge_score=table["judge_score"] * (1 + noise))
            yield "noisy scores", replace(contest, table=noisy), self

    def _forecast_season(self, seed: int, season: Contest) -> list[Floats]:
        forecasts = []
        for estimate in self.estimate_weeks(season, seed=seed):
            if estimate.week.elimination_count and not estimate.week.pending:
                counts, at_risk = estimate.p_last * self.proposals, estimate.support >= 0
                weights = smooth_counts(counts, self.proposals, at_risk, 1)
                forecasts.append(
                    convert_weights_to_probabilities(season, estimate.week, weights, seed)
                )
        return forecasts

    def _sample_season(self, draws: int, seed: int, season: Contest) -> tuple[Floats, Ints]:
        shares, accepted_counts = [], []
        for estimate in self.estimate_weeks(season, seed=seed):
            shares.append(estimate.shares[np.arange(draws) % len(estimate.shares)])
            accepted_counts.append(estimate.accepted_count)
        return np.concatenate(shares, axis=1), np.array(accepted_counts)


@kernel
def _find_lowest_totals(rule: RuleRecord, scores: Floats, shares: Floats) -> Ints:
    """Return the index of the lowest total for each row of ``shares``, shaped (draws,)."""
    points, totals = np.empty(len(scores)), np.empty(len(scores))
    last_indices = np.empty(len(shares), dtype=np.int64)
    compute_judge_points(rule, scores, points)
    for draw in range(len(shares)):
        compute_totals(rule, points, shares[draw], totals)
        last_indices[draw] = totals.argmin()
    return last_indices
