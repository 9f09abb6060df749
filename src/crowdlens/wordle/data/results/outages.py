"""Detection of runs of zero counts that are collection outages rather than true zeros."""

import numpy as np
import pandas as pd

from crowdlens.core.io.findings import format_list, format_value
from crowdlens.core.result import Alert
from crowdlens.wordle.data.results.layout import ResultsLog
from crowdlens.wordle.dates import find_closed_weekdays

MIN_AUDIENCE = 10
"""Below this median count, no run of zeros is an outage."""

DISPERSION = 10
"""The size parameter of the negative binomial distribution of a day's count."""

MAX_LOG_PROBABILITY = np.log(1e-5)
"""A run of zeros that is less probable than this is an outage."""

NEGLIGIBLE_FRACTION = 0.01
"""A count up to this fraction of the median belongs to a run of zeros beside it."""

_NEIGHBOR_COUNT = 7


def exclude_outages(days: pd.DataFrame, log: ResultsLog) -> None:
    """Set to NaN, in place, each run of zero counts that is improbable given its neighbours."""
    for column in ("reported", "hard_mode"):
        is_outage = _find_outages(days["date"], days[column])
        if not is_outage.any():
            continue
        dates = format_list([format_value(date) for date in days["date"][is_outage]])
        log.notes.append(Alert(f"{column} is zero on {dates}: taken for an outage, and left out."))
        for affected in dict.fromkeys([column, "hard_mode"]):
            log.exclude_values(
                days, is_outage, affected, "Zero between far larger counts: an outage."
            )


def _find_outages(dates: pd.Series, counts: pd.Series) -> pd.Series:
    """Whether each day is in an outage.

    With ``level`` the lower of the median counts before and after a run, each zero has the log
    probability ``-DISPERSION * log(1 + level / DISPERSION)``. A weekday with zeros in nearly all
    weeks, such as an office's Sunday, has true zeros, and is skipped.
    """
    observed = counts.dropna()
    observed = observed[
        ~dates.dt.day_of_week[observed.index].isin(find_closed_weekdays(dates, observed))
    ]
    values = observed.to_numpy()
    is_low = values <= NEGLIGIBLE_FRACTION * observed[observed > 0].median()
    edges = np.flatnonzero(np.diff(is_low, prepend=False, append=False))
    is_outage = pd.Series(False, counts.index)
    for start, stop in edges.reshape(-1, 2):
        sides = values[max(start - _NEIGHBOR_COUNT, 0) : start], values[stop:][:_NEIGHBOR_COUNT]
        # Other zeros do not lower the level, as they may be another outage.
        zero_count = np.sum(values[start:stop] == 0)
        level = min((np.median(side[side > 0]) for side in sides if side.any()), default=0)
        log_probability = -zero_count * DISPERSION * np.log1p(level / DISPERSION)
        is_outage[observed.index[start:stop]] = (
            level >= MIN_AUDIENCE and log_probability < MAX_LOG_PROBABILITY
        )
    return is_outage
