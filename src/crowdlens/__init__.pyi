from . import reports, votes, wordle
from .core.errors import InputError
from .core.io.datasets import fetch_data
from .core.io.reading import ReadOptions, Upload
from .core.parallel import cluster

__all__ = [
    "InputError",
    "ReadOptions",
    "Upload",
    "cluster",
    "fetch_data",
    "reports",
    "votes",
    "wordle",
]
