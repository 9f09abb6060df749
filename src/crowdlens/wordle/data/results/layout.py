"""The layout of a file of daily results, and its findings log."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from crowdlens.core.io.findings import FindingsLog, format_value
from crowdlens.core.io.tables import Layout, Table, numbers
from crowdlens.wordle.schema import OUTCOMES

SHARES = list(OUTCOMES)
COUNTS = ["reported", "hard_mode", "sample"]
COLUMNS = ["date", "puzzle", "word", "reported", "hard_mode", *SHARES]

_PUZZLE_PREFIX = re.compile(r"^(?:[^\W\d]+[ ._:°º-]*|[#№] ?){1,4}(?=\d)")
_NUMBER = "(n|no|num|number|count|total)(of|in)?"
_TRIES = "(try|tries|tr|t|guess|guesses|g|attempts?|att)"


def _build_share_pattern(alternatives: str) -> str:
    unit = "(percent|percentage|pct|p|share|n|num|number|count)"
    return f"{unit}?(solved)?(in|of)?({alternatives})(percent|pct|share|count)?"


def _build_try_pattern(tries: int, name: str) -> str:
    return _build_share_pattern(f"{_TRIES}?({tries}|{name})(st|nd|rd|th)?{_TRIES}?|{tries}6")


RESULTS_LAYOUT = Layout(
    "a table of results",
    {
        "date": "(puzzle|contest|game)date|datum|fecha|data|日期|日付|дата",
        "puzzle": "(puzzle|contest|game|wordle)(number|num|no|id)?|编号|比赛编号",
        "word": "words|answer|solution|wordoftheday|wort|mot|palabra|单词|слово",
        "reported": f"({_NUMBER})?(reported(results?)?|reports|results|players)({_NUMBER})?"
        "|报告人数",
        "hard_mode": f"({_NUMBER})?hard(mode)?(players|results|{_NUMBER})?|困难模式人数",
        **{
            f"try{tries}": _build_try_pattern(tries, name)
            for tries, name in enumerate(["one", "two", "three", "four", "five", "six"], start=1)
        },
        "fail": _build_share_pattern(
            f"fail(s|ed|ures?)?|f|dnf|lost|miss(ed)?|unsolved|x6|{_TRIES}?(x|7|seven|(above|over|morethan)6)"
            f"(ormore|plus)?{_TRIES}?x?"
        ),
        "mode": "gamemode",
        "sample": "samplesize",
    },
)


class ResultsLog(FindingsLog):
    """The findings about a file of daily results."""

    key_columns = ("puzzle",)

    def exclude_values(
        self, days: pd.DataFrame, mask: pd.Series, column: str, reason: object
    ) -> None:
        """Set ``column`` to NaN where ``mask`` is true, and log it. ``shares`` means all seven."""
        columns = SHARES if column == "shares" else [column]
        if mask.any():
            excluded = days[mask].dropna(subset=columns, how="all")
            self.add(
                excluded, column, reason, [format_values(v) for v in excluded[columns].to_numpy()]
            )
            days.loc[mask, columns] = np.nan


def read_puzzle_numbers(table: Table, column: str = "puzzle") -> pd.Series:
    """Return numbers such as 930, #930, "Wordle 1,234" or 1.234, with NaN for any other cell."""
    texts = {cell for cell in table.cells[column] if isinstance(cell, str)}
    has_decimals = (
        sum(bool(re.fullmatch(r"\d+[.,]000", text)) for text in texts) > len(texts) / 2 > 1
    )

    def parse_cell(cell: str | float) -> float:
        # A spreadsheet reads 1.234 as a fraction, and shows 1.230 as 1.23.
        if isinstance(cell, float) and 1 < cell < 10 and not cell.is_integer():
            cell = f"{cell:.3f}"
        if isinstance(cell, str):
            cell = _PUZZLE_PREFIX.sub("", cell).rstrip(".:*")
            cell = cell.replace(",", ".") if has_decimals else numbers.remove_group_separators(cell)
        return numbers.parse_number(cell, ".", integer=True)

    return pd.Series([parse_cell(cell) for cell in table.cells[column]], table.index, dtype=float)


def get_player_counts(days: pd.DataFrame) -> pd.Series:
    """Return the sample size of each day's shares: ``sample``, or else ``reported``."""
    counts = days.reindex(columns=["sample", "reported"]).astype(float)
    return counts["sample"].fillna(counts["reported"])


def format_values(values: Sequence[object]) -> str:
    """Join ``values`` with spaces, with ``?`` for a missing one."""
    return " ".join(format_value(value) or "?" for value in values)
