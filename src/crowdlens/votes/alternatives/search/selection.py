"""Selection among scored rules.

``rates`` is shaped (rules, criteria), and ``draws`` (draws, rules, criteria). The two objectives
are to minimise false elimination and to maximise retention.
"""

import numpy as np

from crowdlens.core.arrays import Bools, Floats
from crowdlens.votes.alternatives.search.criteria import FALSE_ELIMINATION, LOWEST_WINS, RETENTION

CURRENT_RULE_INDEX = 0
"""The index of the current rule on the rules axis."""

MAX_LOWEST_WINS_INCREASE = 0.02
"""The best rule's ``lowest_wins`` rate may exceed the current rule's by at most this."""

_P_BETTER_CAP = 0.99


def find_pareto_front(rates: Floats) -> Bools:
    """Return a mask of the non-dominated rules. Of rules with equal rates, only the first is set.

    >>> find_pareto_front(np.array([[0.1, 0.8], [0.2, 0.9], [0.2, 0.8], [0.1, 0.8]])).tolist()
    [True, True, False, False]
    """
    order = np.lexsort((-rates[:, RETENTION], rates[:, FALSE_ELIMINATION]))
    retention = rates[order, RETENTION]
    on_front = np.empty(len(rates), dtype=bool)
    on_front[order] = retention > np.maximum.accumulate(np.r_[-np.inf, retention[:-1]])
    return on_front


def compute_p_better(draws: Floats) -> Floats:
    """Return the probability that each rule Pareto-dominates the current one, shaped (rules,)."""
    gains = _compute_gains(draws)
    return ((gains >= 0).all(axis=2) & gains.any(axis=2)).mean(axis=0)


def select_best_rule(rates: Floats, draws: Floats, *, start: int) -> int:
    """Return the index, from ``start`` on, of the rule most likely to dominate the current one.

    Probabilities of at least ``_P_BETTER_CAP`` tie, and the greatest total gain breaks ties. Rules
    that exceed ``MAX_LOWEST_WINS_INCREASE`` rank last.
    """
    capped_p_better, total_gain = (
        compute_p_better(draws).clip(max=_P_BETTER_CAP),
        _compute_gains(rates).sum(axis=1),
    )
    exceeds_limit = (
        rates[:, LOWEST_WINS] > rates[CURRENT_RULE_INDEX, LOWEST_WINS] + MAX_LOWEST_WINS_INCREASE
    )
    return start + int(
        np.lexsort((-total_gain[start:], -capped_p_better[start:], exceeds_limit[start:]))[0]
    )


def _compute_gains(draws: Floats) -> Floats:
    """Return the improvement over the current rule on each objective, shaped (..., rules, 2)."""
    objectives = draws[..., [FALSE_ELIMINATION, RETENTION]] * [-1, 1]
    return (objectives - objectives[..., [CURRENT_RULE_INDEX], :]).round(9)
