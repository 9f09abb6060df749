"""Input size limits. Each is checked before the work that it bounds."""

from crowdlens.core.errors import InputError

MAX_BYTES = 20_000_000
MAX_UNPACKED_BYTES = 60_000_000
MAX_ROWS = 100_000
MAX_LINES = 2_000_000
MAX_LINE_LENGTH = 500_000
MAX_COLUMNS = 2_000
MAX_CELLS = 3_000_000
MAX_SHEET_AREA = 15_000_000
"""Rows times columns up to a sheet's last filled cell, which calamine allocates densely."""


def check_limit(name: str, size: int, limit: int, unit: str) -> None:
    """Raise ``InputError`` if ``size``, counted in ``unit``, exceeds ``limit``."""
    if size > limit:
        raise InputError(f"{name} has more than the limit of {limit:,} {unit}.")
