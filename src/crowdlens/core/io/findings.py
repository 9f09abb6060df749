"""The log of values that a reader changed, excluded or flagged."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import pandas as pd

from crowdlens.core.result import CommandHint


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One value that was changed, excluded or flagged.

    Attributes
    ----------
    row
        The row number in the file, or None for a missing row.
    key
        The row's values of ``FindingsLog.key_columns``, such as its puzzle number.
    found, used
        The value in the file and the one that models receive. An empty ``used`` means excluded.
    """

    row: int | None
    key: tuple[object, ...]
    column: str
    found: object = None
    used: object = None
    reason: str


@dataclass
class FindingsLog:
    """The findings and notes accumulated while reading one file.

    Attributes
    ----------
    key_columns
        The columns, beside ``row``, that identify the subject of a finding.
    """

    key_columns: ClassVar[tuple[str, ...]] = ()

    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(
        self, rows: pd.DataFrame, column: str, reason: object, found: object = "", used: object = ""
    ) -> None:
        """Record a finding for each of ``rows``. The last three arguments may be Series."""
        if rows.empty:
            return
        records = rows[["row", *self.key_columns]].assign(found=found, used=used, reason=reason)
        self.findings += [
            Finding(row=row, key=tuple(key), column=column, found=old, used=new, reason=cause)
            for row, *key, old, new, cause in records.itertuples(index=False)
        ]

    def to_frame(self) -> pd.DataFrame:
        """Return the findings in the order of the file."""
        rows = [
            (f.row, *f.key, f.column, format_value(f.found), format_value(f.used), f.reason)
            for f in self.findings
        ]
        columns = ["row", *self.key_columns, "column", "found", "used", "reason"]
        frame = pd.DataFrame(rows, columns=columns).astype({"row": "Int64"})
        return frame.sort_values("row", kind="stable", ignore_index=True)

    def summarize(self, file_name: str, command: str) -> list[str]:
        """Return a note that counts the findings and names the ``command`` that lists them."""
        count = format_count(len(self.findings), "finding")
        note = CommandHint(f"{file_name}: {count}, which `{command} --findings` lists.")
        return [note] if self.findings else []


def format_value(value: object) -> str:
    """Format a cell: integers without decimals, dates as ISO 8601, missing values as ``""``.

    >>> format_value(3.0), format_value(float("nan")), format_value(pd.Timestamp("2022-01-07"))
    ('3', '', '2022-01-07')
    """
    if isinstance(value, str):
        return value
    if pd.isna(value):
        return ""
    if isinstance(value, pd.Timestamp):
        return value.date().isoformat()
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def format_count(count: int, noun: str) -> str:
    """Return a count with its noun, such as ``1 day`` or ``3,650 days``."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_list(items: Sequence[object], limit: int = 10) -> str:
    """Join at most ``limit`` items with commas, and count the rest.

    >>> format_list("abcd", limit=2)
    'a, b and 2 more'
    """
    omitted_count = len(items) - limit
    return ", ".join(map(str, items[:limit])) + f" and {omitted_count:,} more" * (omitted_count > 0)
