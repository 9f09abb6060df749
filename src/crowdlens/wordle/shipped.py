"""The fits shipped with crowdlens: New York Times players, one fit for each mode.

To rebuild them, run ``python -m crowdlens.wordle.shipped CONTEST_FILE NYT_BY_MODE_FILE``.
"""

import sys
from functools import cache
from pathlib import Path

from crowdlens.core.errors import get_choice
from crowdlens.core.io.reading import Source
from crowdlens.wordle.crowd import storage
from crowdlens.wordle.crowd.fitted import FittedCrowd
from crowdlens.wordle.fitting import fit
from crowdlens.wordle.schema import MODES

SHIPPED_FIT_PATHS: dict[str, Path] = {
    mode: Path(__file__).with_name("fits") / f"{mode}.json" for mode in MODES
}


@cache
def load_shipped_crowd(mode: str = "all") -> FittedCrowd:
    """Return the shipped fit to all players, or to those of normal or hard mode."""
    return storage.load_crowd(get_choice("mode", mode, SHIPPED_FIT_PATHS))


def rebuild_shipped_fits(contest_file: Source, by_mode_file: Source) -> None:
    """Fit and save each mode of ``by_mode_file``, with the fit to ``contest_file`` as the prior."""
    prior_fit = fit(contest_file)
    for mode in MODES:
        fit(by_mode_file, mode=mode, prior=prior_fit, name="New York Times players").save(
            SHIPPED_FIT_PATHS[mode]
        )


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    rebuild_shipped_fits(*sys.argv[1:])
