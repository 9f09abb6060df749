"""Detection of outlying scores, such as 190 or 2.4 among scores near 20."""

import numpy as np
import pandas as pd

from crowdlens.core.io.findings import format_value
from crowdlens.core.io.tables import Table
from crowdlens.votes.show.scores.cells import CONFIRMATION
from crowdlens.votes.show.scores.columns import MAX_MARK

MAX_RATIO = 3.5
"""Three dances beside one, plus a bonus, stay below this ratio to the week's median."""

MIN_RATIO = 1 / 9
"""All marks of 1 beside marks of 9 give this ratio."""

MIN_FRACTIONAL_RATIO = 1 / 5
"""The limit for a score that is not a multiple of 0.5, which suggests a misplaced decimal point."""

MAX_DISPERSION = 0.3
"""The median absolute log ratio from which scores are allocated points, with no lower limit."""


def validate_scale(table: Table, scores: pd.DataFrame) -> None:
    """Reject the unconfirmed outlier with the largest ``|log(points / reference)|``, if any.

    ``scores`` has the columns ``row``, ``season``, ``group`` (equal for scores that are comparable,
    such as one week's), ``points``, ``confirmed`` and ``column`` (its source in ``table``).
    """
    groups = scores["points"].where(scores["points"] > 0).groupby(scores["group"])
    if not (groups.max() > MAX_RATIO * groups.min()).any():
        return
    has_zero = scores["points"].eq(0).groupby(scores["group"]).transform("any")
    scores = scores.assign(has_zero=has_zero)[scores["points"] > 0].reset_index(drop=True)
    points, reference = scores["points"], _compute_reference(scores)
    ratio = points / reference
    deviation = np.log(ratio).abs()
    dispersion = deviation[deviation > 0].median() if (deviation > 0).sum() > 2 else 0.0

    too_high = (ratio > max(MAX_RATIO, np.exp(5 * dispersion))) & (points > MAX_MARK)
    too_low = (ratio < MIN_RATIO) & (reference > MAX_MARK) & ~scores["has_zero"]
    too_low |= (ratio < MIN_FRACTIONAL_RATIO) & (points % 0.5 != 0)
    is_outlier = (too_high | (too_low & (dispersion < MAX_DISPERSION))) & ~scores["confirmed"]
    if is_outlier.any():
        index = deviation[is_outlier].idxmax()
        value = format_value(points[index])
        raise table.create_error(
            scores["row"][index],
            f"{value} is far off the scale of that week, whose scores are near "
            f"{reference[index]:.3g}. Correct it, or write {value}{CONFIRMATION} to confirm it.",
            scores["column"][index],
        )


def _compute_reference(scores: pd.DataFrame) -> pd.Series:
    """Return the median of each score's group, in which the season's median counts as a member.

    That member decides which of only two discordant scores is the outlier.
    """
    season_median = scores.groupby("season")["points"].transform("median")
    prior = season_median.groupby(scores["group"]).first()
    members = pd.concat([scores.set_index("group")["points"], prior])
    return scores["group"].map(np.exp(np.log(members).groupby(level=0).median()))
