"""A CSV template for entering a show's results."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike

import pandas as pd

from crowdlens.core.errors import InputError, check_range
from crowdlens.core.io.outputs import OutputFormat, read_prefix
from crowdlens.core.result import Result, TableFactories
from crowdlens.core.writing import to_csv
from crowdlens.votes.constants import Outcome
from crowdlens.votes.show.layout import COLUMNS, MAX_CONTESTANTS, MAX_WEEKS

_EXAMPLE = [
    (1, "Contestant A", 24, Outcome.SAFE),
    (1, "Contestant B", 21, Outcome.SAFE),
    (1, "Contestant C", 19, Outcome.BOTTOM),
    (1, "Contestant D", 17, Outcome.ELIMINATED),
    (2, "Contestant A", 26, ""),
    (2, "Contestant B", 22, ""),
    (2, "Contestant C", 23, ""),
]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Template(Result):
    """Rows in the long layout, and notes on how to fill them in."""

    frame: pd.DataFrame

    def get_table_factories(self) -> TableFactories:
        return {"template": lambda: self.frame}

    def save(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Write a CSV file. Replacing an existing one, which may hold data, needs ``force``."""
        text = to_csv(self.frame)
        # Excel decodes UTF-8 only if the file starts with a byte-order mark.
        content = text.encode("utf-8" if text.isascii() else "utf-8-sig")
        output_format = OutputFormat(
            description="this CSV template",
            suffixes=(".csv", ".txt"),
            recognize=lambda existing: read_prefix(existing, len(content) + 1) == content,
        )
        output_format.write_file(path, content, force=force)


def template(
    contestants: Sequence[str] = (), *, season: str = "current", weeks: int = 1, judges: bool = True
) -> Template:
    """Return empty rows for ``contestants`` in each week, or a small example if none is named.

    Parameters
    ----------
    season
        The season's label. Its number selects the preset's rules for that season.
    judges
        Whether the show has judges' scores.
    """
    check_range("weeks", weeks, 1, MAX_WEEKS)
    names = [" ".join(name.split()) for name in contestants]
    rows: Sequence[tuple[object, ...]] = _EXAMPLE
    if names:
        check_range("The number of contestants", len(names), 2, MAX_CONTESTANTS)
        if len({name.casefold() for name in names} - {""}) < len(names):
            raise InputError("Each contestant needs a name of their own.")
        rows = [(week, name, float("nan"), "") for week in range(1, weeks + 1) for name in names]
    elif weeks > 1:
        raise InputError("Name the contestants to lay out several weeks for them.")
    frame = pd.DataFrame([(season, *row) for row in rows], columns=COLUMNS[:5])
    notes = (
        "Give each contestant a row for each week in which they perform."
        + " judge_score is the judges' total." * judges,
        f"outcome is one of: {', '.join(Outcome)}. bottom means in the bottom group, but saved.",
        "Leave the latest week's outcomes empty, and `votes forecast` says who is likely to go.",
    )
    return Template(frame=frame if judges else frame.drop(columns="judge_score"), notes=notes)
