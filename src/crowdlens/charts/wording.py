"""Formatting of numbers, dates and lists for titles and sentences."""

from collections.abc import Iterable

import pandas as pd

MINUS = "\N{MINUS SIGN}"


def format_estimate(row: pd.Series, field: str, number_format: str, unit: str = "") -> str:
    """Format ``row[field]`` with its interval, unless that is missing or rounds to zero width.

    >>> format_estimate(pd.Series({"n": 2.04, "n_low": 1.5, "n_high": 3}), "n", ".1f", " guesses")
    '2.0 guesses (1.5 to 3.0)'
    """
    signed_format = (
        f"+z{number_format[1:]}" if number_format.startswith("+") else f"z{number_format}"
    )
    values = (row.get(f"{field}{suffix}", float("nan")) for suffix in ("", "_low", "_high"))
    estimate, low, high = (format(value, signed_format).replace("-", MINUS) for value in values)
    if "nan" in low or low == estimate == high:
        return f"{estimate}{unit}"
    bound_unit = unit if unit == "%" else ""
    return f"{estimate}{unit} ({low}{bound_unit} to {high}{bound_unit})"


def format_estimate_cell(row: pd.Series, field: str, number_format: str) -> str:
    """Format an estimate for a table cell, with non-breaking spaces in its interval."""
    estimate, space, interval = format_estimate(row, field, number_format).partition(" ")
    return estimate + space + make_nonbreaking(interval)


def negate_estimate(row: pd.Series, field: str) -> pd.Series:
    """Return the negated estimate ``row[field]``, with its interval bounds swapped."""
    names = [field, f"{field}_low", f"{field}_high"]
    return -row[[field, f"{field}_high", f"{field}_low"]].astype(float).set_axis(names)


def format_probability(probability: float) -> str:
    """Format a Monte Carlo probability as a percentage, never as 0% or 100%.

    >>> format_probability(0.314), format_probability(1.0), format_probability(0.0)
    ('31%', 'over 99%', 'under 1%')
    """
    if probability < 0.01:
        return "under 1%"
    # Round halves up, as the charts' labels do.
    return "over 99%" if probability > 0.99 else f"{probability + 1e-12:.0%}"


def format_date(date: pd.Timestamp) -> str:
    """Format ``date`` as in ``1 March 2023``."""
    return f"{date.day} {date:%B %Y}"


def join_words(items: Iterable[str], conjunction: str = "and") -> str:
    """Join ``items`` with commas, and with ``conjunction`` before the last.

    >>> join_words(["a", "b", "c"])
    'a, b and c'
    """
    *leading, last = items
    return f"{', '.join(leading)} {conjunction} {last}" if leading else last


def make_nonbreaking(text: str) -> str:
    """Replace the spaces in ``text`` with non-breaking spaces."""
    return text.replace(" ", "\N{NO-BREAK SPACE}")


def capitalize_first(text: str) -> str:
    """Upper-case the first character of ``text``. Unlike ``str.capitalize``, keep the rest."""
    return text[:1].upper() + text[1:]
