"""A table of raw cells, and the conversion of its columns to text, numbers or dates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from crowdlens.core.errors import InputError
from crowdlens.core.io.findings import format_value
from crowdlens.core.io.tables import dates, numbers
from crowdlens.core.io.tables.cells import Cell, is_blank

_TOTAL_LABELS = {"total", "totals", "grand total", "sum", "average", "mean"}


@dataclass(frozen=True, kw_only=True, eq=False)
class Table:
    """Columns of cells. Each Series that it returns is indexed by the file's row numbers.

    Attributes
    ----------
    name, kind
        The file name and ``Layout.kind``, for messages.
    headers
        Each column's header as it appears in the file.
    extras
        The columns that are not in the layout, in snake case.
    separator
        The delimiter of a text file.
    has_header
        Whether the file names its columns. If not, their headers are "column 1" and so on.
    is_truncated
        Whether a text file ends, with no line break, in a row that is shorter than all others.
    """

    name: str
    kind: str
    rows: Sequence[int]
    cells: Mapping[str, Sequence[Cell]]
    headers: Mapping[str, str]
    extras: tuple[str, ...] = ()
    separator: str = ""
    notes: tuple[str, ...] = ()
    has_header: bool = True
    is_truncated: bool = False

    def __contains__(self, column: str) -> bool:
        return column in self.cells

    def require_columns(self, *columns: str) -> None:
        """Raise ``InputError`` if any of ``columns`` is missing."""
        if missing := [column for column in columns if column not in self]:
            if not self.has_header:
                raise InputError(
                    f"{self.name} has no header, and no column that is clearly "
                    f"{', '.join(missing)}, which {self.kind} needs. "
                    "Add a header row, or pass the column's number: "
                    f'--columns "{missing[0]}=2".'
                )
            headers = [header[:40] for header in self.headers.values() if header]
            raise InputError(
                f"{self.name} has no column for {', '.join(missing)}, which {self.kind} needs. "
                f"Its headers are: {', '.join(headers[:15])}{', ...' * (len(headers) > 15)}. "
                f'If one of them holds it, pass --columns "{missing[0]}=HEADER".'
            )

    def create_error(
        self, rows: int | Sequence[int], cause: str, column: str | None = None
    ) -> InputError:
        """Return an ``InputError`` that names the file, ``rows``, ``column`` and ``cause``."""
        *earlier, last = sorted(set(np.atleast_1d(rows)))[:6]
        location = f"rows {', '.join(map(str, earlier))} and {last}" if earlier else f"row {last}"
        if column:
            location += f", column {self.headers.get(column) or column!r}"
        return InputError(f"{self.name}, {location}: {cause}")

    def get_text(self, column: str) -> pd.Series:
        """Return a column as text. An empty cell is ``""``, and ``null`` is a word."""
        return pd.Series(
            [format_value(cell) for cell in self.cells[column]], self.index, dtype="str"
        )

    def find_blanks(self, column: str) -> pd.Series:
        """Return which cells are empty, or hold N/A or the like."""
        return pd.Series([is_blank(cell) for cell in self.cells[column]], self.index, dtype=bool)

    def parse_numbers(
        self, column: str, *, integer: bool = False, strict: bool = True
    ) -> pd.Series:
        """Return ``column`` as floats, with NaN for blanks.

        With ``integer``, a fraction is invalid. An invalid cell raises ``InputError`` if
        ``strict``, and is otherwise NaN. An ambiguous decimal mark always raises.
        """
        cells = self.cells[column]
        distinct = dict.fromkeys(cells)
        mark = numbers.infer_decimal_mark(distinct, integer=integer)
        if integer and not mark and numbers.mixes_group_separators(distinct):
            ungrouped = self.replace_cells(
                column, self.get_text(column).map(numbers.remove_group_separators)
            )
            return ungrouped.parse_numbers(column, integer=True, strict=strict)
        ambiguous = [] if mark else [cell for cell in distinct if numbers.is_ambiguous(cell)]
        if ambiguous and not (
            mark := self._decimal_mark or self._get_default_mark(str(ambiguous[0]))
        ):
            raise self.create_error(
                self.rows[cells.index(ambiguous[0])],
                f"{ambiguous[0]!r} could be a decimal or a number in the thousands. "
                "Write it without a thousands separator, or with another number of decimals.",
                column,
            )
        values = {
            cell: numbers.parse_number(cell, mark or ".", integer=integer) for cell in distinct
        }
        for cell, value in values.items():
            if strict and np.isnan(value) and not is_blank(cell):
                cause = f"{format_value(cell)[:60]!r} is not a {'whole ' * integer}number."
                raise self.create_error(self.rows[cells.index(cell)], cause, column)
        return pd.Series([values[cell] for cell in cells], self.index, dtype=float)

    def parse_dates(
        self, column: str, *, day_first: bool | None = None, counter: pd.Series | None = None
    ) -> pd.Series:
        """Return ``column`` as dates, with NaT for invalid cells.

        Unless ``day_first`` is given, the field order is inferred from the whole column and from
        ``counter``, which increases by one each day. An ambiguous order raises ``InputError``.
        """
        cells = self.cells[column]
        first, *alternatives = dates.parse_date_candidates(
            cells, day_first=day_first, counter=counter
        )
        if alternatives:
            index = int(np.argmax(first.view("i8") != alternatives[0].view("i8")))
            raise self.create_error(
                self.rows[index],
                f"{format_value(cells[index])!r} could be {first[index]} "
                f"or {alternatives[0][index]}. "
                "Pass --day-first or --month-first, or write dates as 2024-01-31.",
                column,
            )
        return pd.Series(first.astype("datetime64[us]"), self.index)

    def adopt_column(self, column: str, extras: Sequence[str]) -> Table:
        """Rename the sole item of ``extras`` to ``column``, if ``column`` is absent.

        The table is returned unchanged if ``extras`` has any other length.
        """
        if column in self or len(extras) != 1:
            return self
        names = {name: column if name == extras[0] else name for name in self.cells}
        return replace(
            self,
            cells={names[name]: cells for name, cells in self.cells.items()},
            headers={names[name]: header for name, header in self.headers.items()},
            extras=tuple(extra for extra in self.extras if extra not in extras),
        )

    def replace_cells(self, column: str, texts: pd.Series) -> Table:
        """Return this table with ``texts`` in place of the cells of ``column``."""
        return replace(self, cells={**self.cells, column: tuple(texts)})

    def adopt_date_column(self) -> Table:
        """Identify a missing ``date`` column by its content, regardless of its header."""
        if "date" in self:
            return self
        return self.adopt_column(
            "date", [e for e in self.extras if dates.is_date_column(self.cells[e])]
        )

    def find_total_rows(self) -> pd.Series:
        """Return which rows hold a label such as "Total", and besides it only numbers."""
        labels = {
            cell for cell in self._distinct_cells if str(cell).lower().rstrip(":") in _TOTAL_LABELS
        }

        def is_total(row: Sequence[Cell]) -> bool:
            words = (c for c in row if not is_blank(c) and np.isnan(numbers.parse_number(c, ".")))
            return not labels.isdisjoint(row) and len(list(words)) == 1

        return pd.Series(map(is_total, zip(*self.cells.values(), strict=True)), self.index)

    def drop_rows(self, mask: pd.Series) -> Table:
        """Drop the rows where ``mask`` is true, with a note, unless it is true for all rows."""
        if not mask.any() or mask.all():
            return self
        is_kept = (~mask).tolist()
        rows = ", ".join(map(str, self.index[mask][:10]))
        return replace(
            self,
            rows=list(compress(self.rows, is_kept)),
            cells={column: tuple(compress(cells, is_kept)) for column, cells in self.cells.items()},
            notes=(*self.notes, f"{self.name}: passed over as a caption or total: row {rows}."),
        )

    @cached_property
    def index(self) -> pd.Index:
        """The file's row numbers."""
        return pd.Index(self.rows, name="row", dtype=int)

    @cached_property
    def _distinct_cells(self) -> set[Cell]:
        return set().union(*self.cells.values())

    @cached_property
    def _decimal_mark(self) -> str | None:
        return numbers.infer_decimal_mark(self._distinct_cells)

    def _get_default_mark(self, example: str) -> str | None:
        """Return the decimal mark that the delimiter implies for ``example``, or None."""
        return "." if self.separator == "," or ("." in example and self.separator != ";") else None
