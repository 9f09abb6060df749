"""Evidence: the bottom groups and immunities that a show announced."""

import pandas as pd

from crowdlens.core.errors import format_suggestion
from crowdlens.core.io.findings import format_count, format_list
from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.core.io.tables import Layout, Table, normalize_text, share_read_options
from crowdlens.votes.constants import Outcome
from crowdlens.votes.show import Show, layout
from crowdlens.votes.show.outcomes import read_outcome_column
from crowdlens.votes.show.seasons import get_season_key, parse_season_label

COLUMNS = ["season", "week", "contestant", "outcome"]
EVIDENCE_LAYOUT = Layout(
    "evidence", {c: layout.SHOW_LAYOUT.columns[c] for c in COLUMNS}, required=COLUMNS[1:]
)

_COMPATIBLE_OUTCOMES = {
    Outcome.BOTTOM: (
        Outcome.SAFE,
        Outcome.BOTTOM,
        Outcome.ELIMINATED,
        Outcome.FINALIST,
        Outcome.WINNER,
    ),
    Outcome.IMMUNE: ("", Outcome.SAFE, Outcome.IMMUNE, Outcome.FINALIST, Outcome.WINNER),
}
"""The outcomes in a show that agree with each announcement."""


def share_options_with_evidence(
    reading: ReadOptions, show: object, evidence: Source | None
) -> ReadOptions:
    """Return ``reading`` adjusted so that it applies to both ``show`` and ``evidence``."""
    return share_read_options(reading, (show, layout.SHOW_LAYOUT), (evidence, EVIDENCE_LAYOUT))


def merge_evidence(
    show: Show, source: Source | None, reading: ReadOptions = ReadOptions()
) -> tuple[pd.DataFrame, list[str]]:
    """Return ``show.frame`` with announcements in place of safe or empty outcomes, and notes."""
    rows = show.frame
    if source is None:
        return rows, []
    evidence, notes = read_evidence(source, show, reading)
    announced = rows[COLUMNS[:3]].merge(evidence, how="left")["outcome"].set_axis(rows.index)
    is_replaced = rows["outcome"].isin([Outcome.SAFE, ""]) & announced.notna()
    return rows.assign(outcome=rows["outcome"].mask(is_replaced, announced)), notes


def read_evidence(
    source: Source, show: Show, reading: ReadOptions = ReadOptions()
) -> tuple[pd.DataFrame, list[str]]:
    """Return ``season, week, contestant, outcome``, with labels spelt as in ``show``, and notes.

    Each outcome is ``bottom`` or ``immune``. Rows about seasons that ``show`` lacks are dropped,
    but at least one row must remain.
    """
    table = layout.read_data_table(source, EVIDENCE_LAYOUT, reading)
    if (is_blank := table.find_blanks("outcome")).any():
        raise table.create_error(is_blank.idxmax(), "the outcome is missing.", "outcome")
    rows = pd.DataFrame(
        {
            "season": _match_seasons(table, show),
            "week": layout.read_weeks(table),
            "contestant": layout.read_required_text(table, "contestant"),
            "outcome": read_outcome_column(table, (Outcome.BOTTOM, Outcome.IMMUNE))["outcome"],
        }
    )
    notes = list(table.notes)
    if (is_dropped := rows["season"].isna()).any():
        seasons = format_list(table.get_text("season")[is_dropped].unique())
        count = format_count(is_dropped.sum(), "row")
        notes.append(f"{table.name}: {count} not used, as {show.name} lacks season {seasons}.")
    rows = rows[~is_dropped]

    outcomes_by_week: dict[tuple[str, int], dict[str, str]] = {}
    for season, week, name, outcome in show.frame[COLUMNS].itertuples(index=False):
        if outcome != Outcome.WITHDREW:
            outcomes_by_week.setdefault((season, week), {})[name] = outcome
    names = []
    for row, season, week, name, announced in rows.itertuples():
        week_outcomes = outcomes_by_week.get((season, week), {})
        matches = (
            [name]
            if name in week_outcomes
            else [other for other in week_outcomes if normalize_text(other) == normalize_text(name)]
        )
        if len(matches) != 1:
            cause = f"{show.name} has no {name!r} in week {week} of season {season}."
            raise table.create_error(row, cause + format_suggestion(name, week_outcomes))
        outcome = week_outcomes[matches[0]]
        if announced == Outcome.BOTTOM and not outcome:
            cause = f"week {week} has no result yet, so its bottom group cannot be used."
            raise table.create_error(
                row, f"{cause} Enter the result in {show.name}, or delete this row."
            )
        if outcome not in _COMPATIBLE_OUTCOMES[announced]:
            cause = f"{name} is {announced}, but {show.name} has them {outcome} that week."
            raise table.create_error(row, f"{cause} Correct one of them.")
        names.append(matches[0])
    rows = rows.assign(contestant=names).astype({"contestant": "str"}).drop_duplicates()
    for (_, _, name), conflicting in rows[rows.duplicated(COLUMNS[:3], keep=False)].groupby(
        COLUMNS[:3]
    ):
        raise table.create_error(
            list(conflicting.index), f"{name} is both immune and in the bottom group."
        )
    return layout.sort_rows(rows), notes


def _match_seasons(table: Table, show: Show) -> pd.Series:
    """Return the show's label for each row's season, or NaN for a season that the show lacks."""
    show_labels = list(show.frame["season"].unique())
    if "season" not in table and len(show_labels) == 1:
        return pd.Series(show_labels[0], table.index)
    table.require_columns("season")
    seasons = layout.read_seasons(table)
    labels = list(seasons.unique())
    if len(labels) == 1 and show_labels == ["current"]:
        return pd.Series(show_labels[0], table.index)

    matched = {label: _find_season(label, show_labels) for label in labels}
    unmatched = [label for label in labels if matched[label] is None]
    # An unmatched label in the show's format is another season; any other may be a misspelling.
    styles = set(map(_get_label_style, show_labels))
    for label in unmatched:
        if len(unmatched) == len(labels) or _get_label_style(label) not in styles:
            raise table.create_error(
                seasons.eq(label).idxmax(),
                f"{show.name} has no season {label!r}, so this evidence matches no row. "
                f"Delete it, or use the show's own label: {format_list(show_labels)}.",
                "season",
            )
    return seasons.map(matched)


def _find_season(label: str, show_labels: list[str]) -> str | None:
    """Return the season with the same key as ``label``, or the only one whose key contains it."""
    words = get_season_key(label).split()
    keys = {season: get_season_key(season).split() for season in show_labels}
    exact_matches = [season for season, key in keys.items() if key == words]
    number = parse_season_label(label).number
    partial_matches = [
        season
        for season, key in keys.items()
        if number is not None
        and parse_season_label(season).number == number
        and (set(key) < set(words) or set(words) < set(key))
    ]
    return next(iter(exact_matches or partial_matches[: len(partial_matches) == 1]), None)


def _get_label_style(label: str) -> tuple[bool, bool]:
    number, year = parse_season_label(label)
    return number is None, year is None
