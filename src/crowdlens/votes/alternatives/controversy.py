"""Contestants whose placements disagree with the judges' scores."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from crowdlens.votes.constants import Outcome
from crowdlens.votes.contest import Contest
from crowdlens.votes.replay.panel import build_observed_panel
from crowdlens.votes.tally import SCORE_TOLERANCE

FAN_FAVOURITE, EARLY_EXIT = "fan favourite", "early exit"

MIN_UPSET_FRACTION = 0.4
"""A case is listed if it has upsets with at least this fraction of the other contestants."""

MIN_CASES_PER_KIND = 3
"""This many cases of each kind are listed whatever their fraction, if each has an upset."""

_COLUMNS = ["season", "contestant", "kind", "placement", "upsets", "rivals", "weeks_lowest"]


def find_controversial(contest: Contest) -> pd.DataFrame:
    """Return the fan favourites, then the early exits, each by descending fraction of upsets.

    An upset is a pair of contestants in which the one with the lower sum of ``score_z``, over the
    weeks in which both performed, placed higher. A fan favourite counts the upsets won, and an
    early exit those lost.
    """
    rows = [row for season in contest.seasons for row in _count_upsets(contest, season)]
    cases = pd.DataFrame(rows, columns=_COLUMNS).query("upsets > 0")
    cases = cases.assign(share=cases["upsets"] / cases["rivals"]).sort_values(
        ["kind", "share", "weeks_lowest"], ascending=False, kind="stable"
    )
    is_listed = (cases["share"] >= MIN_UPSET_FRACTION) | (
        cases.groupby("kind").cumcount() < MIN_CASES_PER_KIND
    )
    return cases.loc[is_listed, _COLUMNS].reset_index(drop=True)


def _count_upsets(contest: Contest, season: str) -> Iterator[tuple]:
    """Yield one row of ``_COLUMNS`` for each contestant of ``season`` and each kind of case."""
    panel = build_observed_panel(contest, season, np.empty((0, len(contest.frame))))
    performed, last_rows = panel.available, panel.row.max(axis=0)
    score_z = contest.score_z[panel.row]
    both_performed = performed[:, :, None] & performed[:, None, :]
    scored_less = ((score_z[:, :, None] - score_z[:, None, :]) * both_performed).sum(
        axis=0
    ) < -SCORE_TOLERANCE
    min_score_z = np.where(performed, score_z, np.inf).min(axis=1, keepdims=True)
    weeks_lowest = (performed & (score_z < np.minimum(min_score_z + SCORE_TOLERANCE, 0))).sum(
        axis=0
    )

    outcome, placement = contest.outcomes[last_rows], contest.get_column("placement")[last_rows]
    survival_time = (
        contest.week_indices[last_rows]
        + 0.5 * (outcome != Outcome.ELIMINATED)
        + 0.25 * (outcome == Outcome.WINNER)
    )
    is_finalist = outcome == Outcome.FINALIST
    placed_higher = is_finalist[:, None] & is_finalist & (placement[:, None] < placement)
    lost_vote = is_finalist | (outcome == Outcome.ELIMINATED)
    upsets = scored_less & lost_vote & ((survival_time[:, None] > survival_time) | placed_higher)
    for kind, counts in ((FAN_FAVOURITE, upsets.sum(axis=1)), (EARLY_EXIT, upsets.sum(axis=0))):
        for i, name in enumerate(panel.names):
            yield season, name, kind, placement[i], counts[i], len(last_rows) - 1, weeks_lowest[i]
