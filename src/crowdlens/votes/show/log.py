"""The log of values that were changed, excluded or flagged while reading a show."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import pandas as pd

from crowdlens.core.io.findings import FindingsLog
from crowdlens.core.io.tables import Table


@dataclass(kw_only=True)
class ShowLog(FindingsLog):
    """The findings about a show's ``table``, and which of its columns have been read."""

    key_columns = ("season", "contestant")

    table: Table
    used_columns: set[str] = field(default_factory=set)
    """The extra columns that were read as points or outcomes, and so are not covariates."""
    skipped_columns: list[str] = field(default_factory=list)
    """The columns that were not read at all."""

    def record_score_columns(self, columns: Iterable[str], unused: Sequence[str]) -> None:
        """Record which ``columns`` of points were read, and which of them were ``unused``."""
        self.used_columns.update(columns)
        self.skipped_columns += unused

    def raise_if_any(self, rows: pd.DataFrame, cause: str, key: list[str] | None = None) -> None:
        """Raise ``InputError`` for the first of ``rows``, and those that share its ``key`` columns.

        ``cause`` is a format string over the columns of ``rows``.
        """
        if not rows.empty:
            first = rows.iloc[0]
            reported = rows[(rows[key] == first[key]).all(axis=1)] if key else rows[:1]
            raise self.table.create_error(reported["row"].tolist(), cause.format_map(first))

    def warn(self, rows: pd.DataFrame, column: str, reason: str, value: object = "") -> None:
        """Record ``rows`` as findings that may indicate an error, and add a note for the first."""
        self.add(rows, column, reason, value, value)
        if not rows.empty:
            first, suffix = rows.iloc[0], f" ({len(rows) - 1:,} more like it.)" * (len(rows) > 1)
            location = f"{self.table.name}, row {first['row']}, {first['contestant']}"
            self.notes.append(f"{location}: {reason}{suffix}")
