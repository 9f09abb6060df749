"""Outcomes, and the defaults that functions and commands share. Imports only the stdlib."""

from enum import StrEnum
from pathlib import Path


class Outcome(StrEnum):
    """A contestant's outcome in one week. The values are those of the ``outcome`` column."""

    SAFE = "safe"
    BOTTOM = "bottom"
    IMMUNE = "immune"
    ELIMINATED = "eliminated"
    WITHDREW = "withdrew"
    FINALIST = "finalist"
    WINNER = "winner"

    __repr__ = str.__repr__


FINAL_OUTCOMES = (Outcome.FINALIST, Outcome.WINNER)
TERMINAL_OUTCOMES = (Outcome.ELIMINATED, Outcome.WITHDREW, *FINAL_OUTCOMES)
"""The outcomes after which a contestant has no further row."""


PRESETS = {
    file.stem.casefold(): file
    for file in sorted(Path(__file__).with_name("presets").glob("[!.]*.toml"))
}
"""The path of each bundled rule file, by the name that ``--rules`` takes."""

DEFAULT_DRAWS = 2000
"""The default number of posterior draws in a fit."""

DEFAULT_REPLAYS = 1000
"""The default number of posterior draws that are replayed under other rules."""

MIN_DRAWS = 40
MAX_VALUES = 250_000_000
"""The maximum of ``draws * performances`` in one fit: 2 GB of float64 shares."""
