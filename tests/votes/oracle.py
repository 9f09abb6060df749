"""Unoptimised reference implementations of the voting rules, independent of the product."""

from fractions import Fraction

import numpy as np
import pandas as pd
from scipy.stats import rankdata


def to_fraction(value):
    return Fraction(str(round(float(value), 9)))


def sort_by_total(rule, scores, votes):
    """Return the contestants' indices by ascending total, in exact arithmetic."""
    scores, votes = [to_fraction(s) for s in scores], [Fraction(str(float(v))) for v in votes]
    if rule.combine == "rank":
        judges = [-to_fraction(r) for r in rankdata([-float(s) for s in scores], rule.tied_scores)]
        fans = [-1 - sum(other > v for other in votes) for v in votes]
    else:
        judges = [s / (sum(scores) or 1) for s in scores]
        fans = [v / (sum(votes) or 1) for v in votes]
    weight = to_fraction(rule.judges_weight)
    tie_breakers = judges if rule.tie_break == "judges" and weight < 1 else fans
    keys = [
        (weight * j + (1 - weight) * f, b)
        for j, f, b in zip(judges, fans, tie_breakers, strict=True)
    ]
    return sorted(range(len(keys)), key=keys.__getitem__)


def select_eliminated(rule, scores, votes, elimination_count=1, immune=()):
    """Return the eliminated indices, if a save always eliminates the lower score."""
    scores = [to_fraction(s) for s in scores]
    higher_counts = [sum(other > s for other in scores) for s in scores]
    immune = {
        *immune,
        *(i for i, s in enumerate(scores) if higher_counts[i] < rule.immunity and s > min(scores)),
    }
    order = sort_by_total(rule, scores, votes)
    at_risk = [i for i in order if i not in immune]
    at_risk += [i for i in range(len(scores)) if i in immune][
        : max(elimination_count - len(at_risk), 0)
    ]
    if elimination_count and any(
        higher_counts[i] < rule.safety_net for i in at_risk[: elimination_count + 2]
    ):
        return set(
            sorted(at_risk[: elimination_count + 2], key=scores.__getitem__)[:elimination_count]
        )
    if rule.save and elimination_count:
        save_candidates = at_risk[elimination_count - 1 : elimination_count - 1 + rule.save]
        return {*at_risk[: elimination_count - 1], min(save_candidates, key=scores.__getitem__)}
    return set(at_risk[:elimination_count])


def rank_totals(scores, votes, *, by_rank, weight=0.5, ties="min"):
    """Return each total's ascending rank (0 is last), shaped as ``votes``, which break ties."""
    scores = np.round(np.asarray(scores, dtype=float), 6)
    if by_rank:
        total = -weight * rankdata(-scores, ties) - (1 - weight) * rankdata(-votes, axis=1)
    else:
        total = (1 - weight) * votes / votes.sum(axis=1, keepdims=True)
        total = total + weight * scores / (scores.sum() or 1)
    return np.lexsort((votes, total.round(12)), axis=1).argsort(axis=1)


def matches_outcomes(ranks, outcomes, *, save=0):
    """Return whether each row of ``ranks`` gives ``outcomes``, taking "bottom" rows as true."""
    outcomes = np.asarray(outcomes)
    is_consistent = np.ones(len(ranks), dtype=bool)
    if (outcomes == "winner").any():
        is_consistent &= ranks[:, outcomes == "winner"][:, 0] == len(outcomes) - 1
    at_risk = outcomes != "immune"
    ranks, outcomes = ranks[:, at_risk].argsort(axis=1).argsort(axis=1), outcomes[at_risk]
    eliminated, bottom = outcomes == "eliminated", outcomes == "bottom"
    elimination_count = eliminated.sum()
    bottom_size = (
        elimination_count + bottom.sum()
        if bottom.any() or not save
        else elimination_count + save - 1
    )
    is_consistent &= (ranks[:, eliminated | bottom] < bottom_size).all(axis=1)
    outright_count = elimination_count - 1 if save else elimination_count
    return is_consistent & (
        (ranks[:, eliminated] < outright_count).sum(axis=1) == max(outright_count, 0)
    )


def create_long_table(*weeks, season="1"):
    """Return a show in the long layout from one ``{name: (score, outcome)}`` per week."""
    rows = [
        (season, number, name, score, outcome)
        for number, week in enumerate(weeks, start=1)
        for name, (score, outcome) in week.items()
    ]
    return pd.DataFrame(rows, columns=["season", "week", "contestant", "judge_score", "outcome"])
