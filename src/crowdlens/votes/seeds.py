"""Random generators keyed by season label, so that other seasons in a file do not affect them."""

from zlib import crc32

import numpy as np


def create_season_rng(seed: int, season: str, *keys: int) -> np.random.Generator:
    """Return the generator of ``season``. ``keys``, such as a week number, select a substream."""
    return np.random.default_rng([seed, crc32(season.encode()), *keys])
