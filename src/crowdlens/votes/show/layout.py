"""The columns of a show file, and readers for those common to the long and wide layouts."""

import re
import unicodedata
from collections import Counter

import pandas as pd

from crowdlens.core.io import limits
from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.core.io.tables import Layout, Table, normalize_text, read_table
from crowdlens.votes.show.log import ShowLog
from crowdlens.votes.show.scores.columns import JUDGES_TOTAL
from crowdlens.votes.show.seasons import get_season_key, sort_seasons

CONTESTANT_KEY = ["season", "contestant"]
WEEK_KEY = ["season", "week"]
COLUMNS = ("season", "week", "contestant", "judge_score", "outcome", "placement", "true_vote")
ABSENT = "absent"
"""The outcome of a contestant who does not perform in a week but remains in the season."""
PLACED = "placed"
"""The provisional outcome of a placement such as "3rd", until the final week is identified."""

MAX_SEASONS = 1_000
MAX_WEEKS = 100
MAX_CONTESTANTS = 100

_PLACEMENT = r"(?i)^(?:=|t-?|joint |')?(\d{1,9})(?:[.,]0*)? ?(?:st|nd|rd|th|=)?(?: place)?$"

STANDARD_COVARIATES = {
    "age": "(celebrity)?age(duringseason)?",
    "industry": "celebrityindustry",
    "partner": "(ballroom|pro|professional)partner",
    "home_state": "celebrityhomestate",
    "home_country": "(celebrity)?homecountry(region)?",
}
SHOW_LAYOUT = Layout(
    "a show",
    {
        "season": "(season|series)(number|no|id)?",
        "week": "(week|round|episode)(number|no)?",
        "contestant": "(contestant|celebrity|couple|act)(name)?|name",
        "judge_score": JUDGES_TOTAL,
        "outcome": "results?|status",
        "placement": "final(place|placing|placement|position|rank)|placing",
        "true_vote": "truevotes|televot(es?|ing)(points|score)?",
        **STANDARD_COVARIATES,
    },
    required=("contestant",),
    assignable=r"(week\d+_)?(judge\d+|dance\d|bonus\d*)|eliminated",
)


def read_data_table(source: Source, layout: Layout, reading: ReadOptions) -> Table:
    """Read ``source`` and drop its caption, footnote and total rows."""
    table = read_table(source, layout, reading=reading)
    rows = list(zip(*table.cells.values(), strict=True))
    has_one_cell = pd.Series([len(row) - row.count("") == 1 for row in rows], table.index)
    has_outcome = ~table.find_blanks("outcome") if "outcome" in table else has_one_cell
    is_annotation = has_one_cell | (table.find_total_rows() & ~has_outcome)
    # A first row without a digit holds units or hints.
    is_annotation.iloc[0] |= not re.search(r"\d", "".join(map(str, rows[0]))) and len(rows) > 1
    if table.is_truncated and (
        not is_annotation.iloc[-1] or rows[-1][0] in {row[0] for row in rows[:-1]}
    ):
        raise table.create_error(
            table.rows[-1],
            "the file ends in the middle of this row, so it may have been cut off. Save it "
            "again or, if the row is complete, give it as many separators as the header.",
        )
    return table.drop_rows(is_annotation)


def adopt_placements(table: Table) -> Table:
    """Adopt a ``place`` or ``finish`` column as ``placement``, unless it may hold weekly ranks.

    It holds final placements if there is no ``outcome`` column, if the outcomes include a winner
    or finalist, or if each contestant has a value on only one of several rows.
    """
    for column in {"place", "finish"}.intersection(table.extras):
        texts = table.get_text(column)[~table.find_blanks(column)]
        keys = [read_seasons(table), table.get_text("contestant")]
        outcomes = table.get_text("outcome").str.casefold() if "outcome" in table else None
        is_final = outcomes is None or outcomes.str.match("winner|finalist").any()
        is_final |= (
            texts.groupby(keys).size().max()
            == 1
            < table.get_text(column).groupby(keys).size().max()
        )
        if (
            is_final
            and texts.str.fullmatch(_PLACEMENT).all()
            and texts.groupby(keys).nunique().le(1).all()
        ):
            return table.adopt_column("placement", [column])
    return table


def any_in_group(flags: pd.Series, rows: pd.DataFrame, key: list[str]) -> pd.Series:
    """Return, for each row, whether ``flags`` is true for any row with the same ``key`` columns."""
    return flags.groupby([rows[column] for column in key]).transform("any")


def get_last_week(rows: pd.DataFrame, key: list[str]) -> pd.Series:
    """Return, for each row, the last week among the rows with the same ``key`` columns."""
    return rows.groupby(key)["week"].transform("max")


def sort_rows(rows: pd.DataFrame) -> pd.DataFrame:
    """Sort ``rows`` by season in natural order, week and contestant."""
    season_indices = {season: index for index, season in enumerate(sort_seasons(rows["season"]))}
    return rows.sort_values(
        ["season", "week", "contestant"],
        key=lambda column: column.map(season_indices) if column.name == "season" else column,
        ignore_index=True,
    )


def unify_spellings(texts: pd.Series, keys: pd.Series) -> pd.Series:
    """Replace ``texts`` with equal ``keys`` by their most frequent spelling, in any row order."""
    counts = Counter(zip(keys.tolist(), texts.tolist(), strict=True))

    def get_priority(pair: tuple[object, str]) -> tuple[object, ...]:
        text = pair[1]
        return counts[pair], not (text.isupper() or text.islower()), not text.isascii(), text

    canonical = dict(sorted(counts, key=get_priority))
    return pd.Series([canonical[key] for key in keys.tolist()], texts.index, dtype="str")


def read_seasons(table: Table) -> pd.Series:
    """Return each row's season label, or ``"current"`` if ``table`` has no season column."""
    if "season" not in table:
        return pd.Series("current", table.index, dtype="str")
    seasons = read_required_text(table, "season", forward_fill=True).str.replace(
        r"^0*(\d+)(?:[.,]0+)?$", r"\1", regex=True
    )
    return unify_spellings(
        seasons, seasons.map({label: get_season_key(label) for label in set(seasons)})
    )


def read_weeks(table: Table) -> pd.Series:
    """Return each row's week, which may be written as 3 or as "Week 3"."""
    texts = read_required_text(table, "week", forward_fill=True)
    pattern = r"(?i)^(?:(?:week|wk|w|round|episode|ep)\.? ?)?'?\+?(\d{1,9})(?:[.,]0+)?$"
    weeks = texts.str.extract(pattern, expand=False).astype(float)
    for row in texts.index[~weeks.between(1, MAX_WEEKS)]:
        cause = f"{texts[row]!r} is not a week's number, from 1 to the limit of {MAX_WEEKS}."
        raise table.create_error(row, cause, "week")
    return weeks.astype(int)


def read_contestants(table: Table, log: ShowLog) -> pd.DataFrame:
    """Return ``row``, ``season`` and ``contestant``, with unified spellings of each name."""
    seasons, names = read_seasons(table), read_required_text(table, "contestant")
    limits.check_limit(table.name, seasons.nunique(), MAX_SEASONS, "seasons")
    loose_keys = seasons + "\n" + names.map(lambda name: normalize_text(name) or name)
    contestant_counts = loose_keys.groupby(seasons).nunique()
    unit = f"contestants in season {contestant_counts.idxmax()}"
    limits.check_limit(table.name, contestant_counts.max(), MAX_CONTESTANTS, unit)
    exact_keys = seasons + "\n" + names.map(_strip_case_and_punctuation)
    # Léa and Lea are one contestant, unless both appear in the same week.
    weeks = read_weeks(table) if "week" in table else pd.Series("", table.index)
    is_distinct = exact_keys.groupby([loose_keys, weeks]).transform("nunique") > 1
    canonical = unify_spellings(
        names, exact_keys.where(loose_keys.isin(loose_keys[is_distinct]), loose_keys)
    )
    contestants = pd.DataFrame({"row": table.index, "season": seasons, "contestant": canonical})
    log.add(
        contestants[canonical != names],
        "contestant",
        "Another spelling of this name.",
        names,
        canonical,
    )

    return contestants.rename_axis(None)


def _strip_case_and_punctuation(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).casefold())) or name


def read_votes(table: Table, column: str) -> pd.Series:
    """Return the published votes in ``column``. Reject negative values."""
    votes = table.parse_numbers(column)
    if (votes < 0).any():
        row = votes.lt(0).idxmax()
        raise table.create_error(row, f"{votes[row]:g} is negative.", column)
    return votes


def read_placements(table: Table) -> pd.Series:
    """Return final placements, which may be written as 2, 2nd or =2."""
    texts = table.get_text("placement")
    placements = texts.str.extract(_PLACEMENT, expand=False).astype(float)
    for row in texts.index[~(placements >= 1) & ~table.find_blanks("placement")]:
        raise table.create_error(
            row, f"{texts[row]!r} is not a placing such as 1 or 2nd.", "placement"
        )
    return placements


def read_required_text(table: Table, column: str, *, forward_fill: bool = False) -> pd.Series:
    """Return the text of ``column``. Reject empty cells.

    With ``forward_fill``, a column exported from merged cells (at least half empty, with no value
    repeated on consecutive rows) is filled downwards first.
    """
    texts = table.get_text(column)
    if (
        forward_fill
        and (texts == "").mean() >= 0.5
        and not (texts == texts.shift())[texts != ""].any()
    ):
        texts = texts.mask(texts == "").ffill().fillna("")
    if (texts == "").any():
        raise table.create_error(texts.eq("").idxmax(), f"the {column} is missing.", column)
    return texts
