"""Printing results: data on stdout, notes on stderr."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from crowdlens.cli.options import Output
from crowdlens.core.writing import to_csv, to_json

if TYPE_CHECKING:
    import pandas as pd

    from crowdlens.core.result import Result
    from crowdlens.reports import Report


def print_result(result: Result, output: Output, *, extra_tables: Sequence[str] = ()) -> None:
    """Print one table of ``result``, then its notes.

    In the ``table`` format without ``--table``, ``extra_tables`` follow the main table.
    """
    frame = result.to_frame(output.table)
    if output.format == "csv":
        print(to_csv(frame), end="")
    elif output.format == "json":
        print(to_json(frame))
    else:
        print(format_table(frame))
        printed_tables = [output.table] if output.table else [result.tables[0], *extra_tables]
        for name in printed_tables[1:]:
            if name in result.tables:
                print(f"\n{name}\n{format_table(result.to_frame(name))}")
    sys.stdout.flush()
    for line in result.notes:
        print_note(line)
    if output.format == "table" and (
        other_tables := [n for n in result.tables if n not in printed_tables]
    ):
        print_note(f"More with --table: {', '.join(other_tables)}.")


def print_report_summary(report: Report, path: Path) -> None:
    """Print the analyses that ``report`` omits on stderr, and its ``path`` on stdout."""
    for line in report.omitted:
        print_note(line)
    print(path)


def print_note(line: str) -> None:
    """Print ``line`` on stderr, with unprintable characters escaped."""
    print(_escape_unprintable(line), file=sys.stderr)


def format_table(frame: pd.DataFrame) -> str:
    """Format ``frame`` as aligned text, with each interval in brackets after its estimate."""
    from rich.cells import cell_len

    cells = {
        name: _format_column(frame[name], reference=_get_estimate_column(name, frame))
        for name in frame
    }
    for name in list(cells):
        if {name, f"{name}_low", f"{name}_high"} <= cells.keys():
            intervals = zip(
                cells[name], cells.pop(f"{name}_low"), cells.pop(f"{name}_high"), strict=True
            )
            cells[name] = [
                f"{estimate} [{low}, {high}]" if low else estimate
                for estimate, low, high in intervals
            ]

    numeric_columns = set(frame.select_dtypes("number"))
    columns = []
    for name, values in cells.items():
        texts = [_escape_unprintable(name), *values]
        width = max(map(cell_len, texts))
        padded = [(text, " " * (width - cell_len(text))) for text in texts]
        columns.append(
            [pad + text if name in numeric_columns else text + pad for text, pad in padded]
        )
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def _get_estimate_column(name: str, frame: pd.DataFrame) -> pd.Series:
    """Return the estimate column if ``name`` is an interval bound, else the column ``name``."""
    estimate = name.removesuffix("_low").removesuffix("_high")
    return frame[estimate if estimate in frame.select_dtypes("floating") else name]


def _format_column(column: pd.Series, *, reference: pd.Series) -> list[str]:
    """Format the cells of ``column``, with decimals chosen by the magnitude of ``reference``."""
    if column.dtype.kind == "M":
        texts = column.dt.strftime("%Y-%m-%d")
    elif column.dtype.kind == "f":
        magnitude = reference.dropna().abs().median()
        is_integral = all((values.dropna() % 1 == 0).all() for values in (column, reference))
        decimals = (
            0
            if is_integral or magnitude >= 100
            else 1
            if magnitude >= 10
            else 2
            if magnitude >= 1.1
            else 3
        )
        texts = column.map(f"{{:z.{decimals}f}}".format)
    else:
        texts = column.astype(object).map(str).map(_escape_unprintable)
    return list(texts.where(column.notna(), ""))


def _escape_unprintable(text: str) -> str:
    """Escape unprintable characters, so that input cannot inject terminal control sequences."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
