"""The candidate rules of a design search."""

from collections.abc import Iterator
from itertools import permutations, product
from typing import Any

import numpy as np

from crowdlens.votes.alternatives.changes import describe_rule
from crowdlens.votes.contest import Contest
from crowdlens.votes.rules import Rule, Rules, When

WEIGHTS = tuple(step / 20 for step in range(21))
PHASE_WEIGHTS = (0.1, 0.3, 0.5, 0.7, 0.9)
SWITCH_FRACTIONS = (0.4, 0.6, 0.8)
"""A phased rule changes its weight after one of these fractions of the median season length."""

PROTECTIONS: tuple[dict[str, Any], ...] = (
    {},
    {"save": 2},
    {"safety_net": 3},
    {"save": 2, "safety_net": 3},
)


def create_candidate(late_phase: tuple[int, float] | None = None, **settings: Any) -> Rules:
    """Return rules named by their ``settings``. ``late_phase`` is ``(first_week, judges_weight)``.

    >>> create_candidate((9, 0.45), combine="percent", judges_weight=0.1, safety_net=3).name
    'percent + judges 10% + net, judges 45% from week 9'
    """
    name = describe_rule(Rule(**settings))
    if late_phase is None:
        return Rules(name=name, **settings)
    week, weight = late_phase
    phase = When(weeks=f"{week}-", judges_weight=weight)
    return Rules(name=f"{name}, judges {weight:.0%} from week {week}", when=(phase,), **settings)


PAPER_PROPOSAL = create_candidate((9, 0.45), combine="percent", judges_weight=0.1, safety_net=3)


def build_paper_grid() -> list[Rules]:
    """Return the paper's grid: the percent rule with each of ``WEIGHTS``."""
    return [create_candidate(combine="percent", judges_weight=weight) for weight in WEIGHTS]


def build_full_grid(contest: Contest) -> list[Rules]:
    """Return percent and rank, crossed with ``PROTECTIONS`` and static and phased weights."""
    return [
        create_candidate(late_phase, combine=combine, judges_weight=weight, **protection)
        for combine, protection in product(("percent", "rank"), PROTECTIONS)
        for weight, late_phase in _iterate_weight_schedules(contest)
    ]


def _iterate_weight_schedules(contest: Contest) -> Iterator[tuple[float, tuple[int, float] | None]]:
    """Yield ``(judges_weight, late_phase)``, grouped by the initial weight.

    The search tallies only once the opening weeks that rules have in common.
    """
    season_length = np.median(contest.frame.groupby("season")["week"].max())
    switch_weeks = {round(season_length * fraction) + 1 for fraction in SWITCH_FRACTIONS} & set(
        range(2, int(season_length) + 1)
    )
    for weight in WEIGHTS:
        yield weight, None
        for week, (early_weight, late_weight) in product(
            sorted(switch_weeks)[::-1], permutations(PHASE_WEIGHTS, 2)
        ):
            if early_weight == weight:
                yield early_weight, (week, late_weight)
