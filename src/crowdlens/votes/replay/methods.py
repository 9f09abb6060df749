"""The two methods of evaluating a rule: over posterior draws, or on the paper's plug-in means."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Protocol
from weakref import WeakKeyDictionary

import numpy as np

from crowdlens.core.arrays import Bools, Floats
from crowdlens.core.errors import InputError, check_range, get_choice
from crowdlens.core.stats.intervals import summarize_draws
from crowdlens.votes.constants import MAX_VALUES, MIN_DRAWS
from crowdlens.votes.contest import Contest, Week
from crowdlens.votes.fitting.fit import Fit
from crowdlens.votes.fitting.reuse import get_contest, obtain_fit
from crowdlens.votes.inference.predictive import PosteriorPredictive, build_posterior_predictive
from crowdlens.votes.inference.protocol import merge_chains
from crowdlens.votes.inference.rejection import Rejection
from crowdlens.votes.replay.panel import build_observed_panel, impute_panel
from crowdlens.votes.replay.seasons import SeasonReplay, create_replay_inputs, prepare_replay
from crowdlens.votes.rules import Rule, Rules, get_default_elimination_count
from crowdlens.votes.seeds import create_season_rng

type MethodName = Literal["posterior", "published"]

MAX_DRAWS = 10_000
PAPER_SAVE_COEFFICIENTS = (1e9, -30.0)
"""The paper's save eliminates the lower score, and on equal scores the higher total."""

_predictive_cache: WeakKeyDictionary[Fit, PosteriorPredictive] = WeakKeyDictionary()
"""Each live fit's predictive draws, so that repeated queries do not rebuild them."""


class VoteMethod(Protocol):
    """A source of vote shares for every performance, and of replays that use them."""

    @property
    def contest(self) -> Contest: ...

    @property
    def notes(self) -> tuple[str, ...]: ...

    @property
    def shares(self) -> Floats:
        """Each performance's share of its week's votes, shaped (draws, performances)."""

    @property
    def explained(self) -> Bools:
        """Whether any votes are consistent with each week's outcome, shaped (weeks,)."""

    def get_rule(self, week: Week, rules: Rules) -> Rule:
        """Return the rule that this method applies to ``week`` under ``rules``."""

    def create_replay(self, season: str, *, independent_weeks: bool = False) -> SeasonReplay:
        """Return the replay of ``season`` up to its final.

        With ``independent_weeks``, it covers only the observed performances.
        """


@dataclass(frozen=True, eq=False)
class PosteriorMethod:
    """The ``posterior`` method: replay ``draw_count`` draws of the ``joint`` model."""

    fit: Fit
    draw_count: int
    seed: int

    @property
    def contest(self) -> Contest:
        return self.fit.contest

    @property
    def notes(self) -> tuple[str, ...]:
        return self.fit.notes

    @cached_property
    def predictive(self) -> PosteriorPredictive:
        fit, predictive = self.fit, _predictive_cache.get(self.fit)
        if predictive is None or len(predictive.draws) != self.draw_count:
            predictive = _predictive_cache[fit] = build_posterior_predictive(
                fit.contest, fit.posterior, fit.prior, self.draw_count
            )
        return predictive

    @cached_property
    def shares(self) -> Floats:
        return merge_chains(self.fit.posterior.share)[self.predictive.draws]

    @property
    def explained(self) -> Bools:
        return ~np.isin(np.arange(len(self.contest.weeks)), list(self.fit.posterior.unexplained))

    def get_rule(self, week: Week, rules: Rules) -> Rule:
        return week.resolve_rule(rules)

    def create_replay(self, season: str, *, independent_weeks: bool = False) -> SeasonReplay:
        rng = create_season_rng(self.seed, season)
        if independent_weeks:
            panel = build_observed_panel(self.contest, season, self.shares)
        else:
            last_week = next(week for week in reversed(self.contest.weeks) if week.season == season)
            has_ended = last_week.final or last_week.rule.qualify
            future_week_count = 0 if has_ended else last_week.remaining_count - 1
            panel = impute_panel(self.predictive, season, rng, future_week_count=future_week_count)
        return prepare_replay(self.predictive, panel, rng)


@dataclass(frozen=True, eq=False)
class PlugInMethod:
    """The ``published`` method: tally each week independently, on the rejection sampler's means.

    Attributes
    ----------
    support
        Each performance's mean share, or under a rank rule its mean fan rank.
    explained
        Whether the sampler accepted any draw for each week.
    ranks_as_votes
        Treat a mean rank as a number of votes, as the paper's counterfactual code does. Otherwise
        the votes are ``contestant_count + 1 - rank``, as elsewhere in the paper.
    """

    contest: Contest
    support: Floats
    explained: Bools
    ranks_as_votes: bool = False

    @classmethod
    def estimate(cls, contest: Contest, seed: int) -> PlugInMethod:
        """Estimate the votes of ``contest`` with the paper's Algorithm 1."""
        estimates = Rejection().estimate_weeks(contest, seed=seed)
        weeks = [(estimate.support, estimate.accepted_count > 0) for estimate in estimates]
        support, explained = zip(*weeks, strict=True)
        return cls(contest, np.concatenate(support), np.array(explained))

    @property
    def notes(self) -> tuple[str, ...]:
        method_note = (
            "The paper's method: its mean estimates stand in for the votes, each week is counted "
            "on its own, and nothing has an interval."
        )
        rank_note = (
            "As in the paper's code, a mean fan rank is read as a number of votes, which reverses "
            "the fans' order in weeks under a rank rule."
        )
        has_rank_rule = any(week.rule.combine == "rank" for week in self.contest.weeks)
        return (method_note, rank_note) if has_rank_rule and self.ranks_as_votes else (method_note,)

    @cached_property
    def shares(self) -> Floats:
        votes = self.support.copy()
        for week in self.contest.weeks:
            if week.rule.combine == "rank" and not self.ranks_as_votes:
                votes[week.rows] = week.contestant_count + 1 - votes[week.rows]
            votes[week.rows] /= votes[week.rows].sum()
        return votes[None]

    @staticmethod
    def get_rule(week: Week, rules: Rules) -> Rule:
        return replace(week, final=False).resolve_rule(rules)

    def create_replay(self, season: str, *, independent_weeks: bool = False) -> SeasonReplay:
        panel = build_observed_panel(self.contest, season, self.shares)
        inputs = create_replay_inputs(panel, np.array([PAPER_SAVE_COEFFICIENTS]))
        inputs = inputs._replace(independent_weeks=True, immune=np.zeros_like(inputs.immune))
        return _PlugInReplay(panel, inputs, np.zeros(len(panel.weeks), dtype=bool))


class _PlugInReplay(SeasonReplay):
    """The paper's replay: every week eliminates, based on its own scores and votes alone."""

    def build_plan(self, rules: Rules, elimination_count: int | None = None) -> np.ndarray:
        plan, weeks = super().build_plan(rules, elimination_count), self.panel.weeks
        plan["rule"] = [PlugInMethod.get_rule(week, rules).record for week in weeks]
        plan["elimination_count"] = [
            get_default_elimination_count(week.rule, week.contestant_count) for week in weeks
        ]
        plan[["observed_group_size", "timing", "carries_over"]] = 0
        return plan


def create_method(
    name: MethodName, show: Fit | Contest, *, draws: int, seed: int, jobs: int | None
) -> VoteMethod:
    """Return the method ``name``. ``posterior`` fits ``show`` unless it is already a ``Fit``."""
    contest = get_contest(show)
    check_range("draws", draws, MIN_DRAWS, min(MAX_DRAWS, MAX_VALUES // len(contest.frame)))
    if get_choice("method", name, {"posterior": False, "published": True}):
        return PlugInMethod.estimate(contest, seed)
    fit = show if isinstance(show, Fit) else obtain_fit(show, seed=seed, jobs=jobs)
    if not fit.posterior.models_popularity:
        raise InputError(
            f"--method posterior needs a fit of the joint model; got a fit of the {fit.model} "
            "model. Pass a fit of the joint model, or use --method published."
        )
    return PosteriorMethod(fit, draws, seed)


def summarize_estimate(name: str, draws: Floats, level: float) -> dict[str, Floats]:
    """Return ``summarize_draws``, with NaN bounds for a single draw (a plug-in estimate)."""
    columns = summarize_draws(name, draws, level)
    if len(draws) == 1:
        columns |= {f"{name}_{bound}": np.nan * columns[name] for bound in ("low", "high")}
    return columns
