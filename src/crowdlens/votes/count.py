"""The tally of one week from known votes, with a record of how ties were broken."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from crowdlens.core.errors import InputError, check_range
from crowdlens.votes.rules import Rule
from crowdlens.votes.tally import (
    TIE_BREAK_EPSILON,
    compute_totals,
    create_workspace,
    get_bottom_size,
    score_performances,
    select_eliminated,
)

ELIMINATE_LOWER_SCORE = (1e9, 30.0)
"""Save coefficients that always eliminate the lower score, or on a tie the lower total."""


def count_week(
    rule: Rule,
    scores: ArrayLike,
    votes: ArrayLike,
    *,
    exits: int = 1,
    immune: ArrayLike | None = None,
    judges: tuple[float, float] = ELIMINATE_LOWER_SCORE,
) -> pd.DataFrame:
    """Apply ``rule`` to one week, and return a row for each contestant in the order given.

    ``scores``, ``votes`` and ``immune`` are 1-D and of equal length. ``exits`` is the number of
    eliminations. In a save, the log odds of elimination decrease by ``judges[0]`` per standard
    deviation of score, and by ``judges[1]`` per rank above the lowest total.

    The columns are ``total``, ``place``, ``tie_break`` (what separated a contestant from others
    with the same total: ``votes``, ``judges`` or, if both are equal too, input ``order``),
    ``bottom`` and ``p_eliminated``.

    >>> week = count_week(Rule(combine="rank"), [25, 20, 21, 26], [1.1, 3.7, 3.2, 2.0])
    >>> week["p_eliminated"].tolist()
    [1.0, 0.0, 0.0, 0.0]
    """
    scores, votes = np.array(scores, dtype=float), np.array(votes, dtype=float)
    contestant_count, record = scores.size, rule.record
    is_immune = (
        np.zeros(contestant_count, dtype=bool) if immune is None else np.array(immune, dtype=bool)
    )
    if not scores.shape == votes.shape == is_immune.shape == (contestant_count,):
        raise InputError(
            "scores, votes and immune must be 1-D and of equal length; got shapes "
            f"{scores.shape}, {votes.shape} and {is_immune.shape}."
        )
    for name, values in (("scores", scores), ("votes", votes)):
        if (invalid := values[~np.isfinite(values) | (values < 0)]).size:
            raise InputError(f"{name} must be finite and non-negative; got {invalid[0]:g}.")
    check_range("exits", exits, 0, contestant_count - 1)

    workspace = create_workspace(contestant_count)
    points, score_z = workspace.points, workspace.score_z
    score_performances(record, scores, points, score_z, is_immune)
    compute_totals(record, points, votes, workspace.totals)
    bottom_size = get_bottom_size(record, exits)
    _, bottom_size = select_eliminated(
        record,
        workspace.totals,
        score_z,
        is_immune,
        exits,
        bottom_size,
        judges,
        workspace.order,
        workspace.probabilities,
    )
    probabilities = np.zeros(contestant_count)
    probabilities[workspace.order[:bottom_size]] = workspace.probabilities[:bottom_size]

    differences = np.abs(workspace.totals[:, None] - workspace.totals) + np.eye(contestant_count)
    tie_breaker = "judges" if record["ties_to_judges"] and rule.judges_weight < 1 else "votes"
    tie_conditions = [
        (differences == 0).any(axis=1),
        (differences < 2 * contestant_count * TIE_BREAK_EPSILON).any(axis=1),
    ]
    return pd.DataFrame(
        {
            "total": np.abs(workspace.totals).round(7),
            "place": contestant_count - workspace.totals.argsort(kind="stable").argsort(),
            "tie_break": np.select(tie_conditions, ["order", tie_breaker], ""),
            "bottom": np.isin(np.arange(contestant_count), workspace.order[:bottom_size]),
            "p_eliminated": probabilities.round(12),
        }
    )
