"""The base class of every documented function's result."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from pkgutil import resolve_name
from typing import Any

import pandas as pd

from crowdlens.core.errors import get_choice

type TableFactories = dict[str, Callable[[], pd.DataFrame]]


class Alert(str):
    """A note that affects the reliability of a result. Web pages never collapse it."""


class CommandHint(str):
    """A note that refers to a command. Reports omit it, as they include that command's output."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Result(ABC):
    """Named tables, and notes on their interpretation."""

    notes: tuple[str, ...] = ()

    @abstractmethod
    def get_table_factories(self) -> TableFactories:
        """Map each table's name to a function that returns it. The first is the main one."""

    @property
    def tables(self) -> tuple[str, ...]:
        """The names that ``to_frame`` accepts, the main one first."""
        return tuple(self.get_table_factories())

    def to_frame(self, table: str | None = None) -> pd.DataFrame:
        """Return the main table, or the one named."""
        return get_choice("table", table or self.tables[0], self.get_table_factories())().copy()

    def plot(self, chart: str | None = None, **options: Any) -> Any:
        """Return the main Altair chart of this result, or the one named with its options."""
        # The charts package is a higher layer, so it is resolved at call time.
        return resolve_name("crowdlens.charts:plot")(self, chart, **options)

    def _repr_html_(self) -> str:
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        return self.to_frame().to_html(index=False, max_rows=30, float_format="%.4g") + notes

    def __repr__(self) -> str:
        table = self.to_frame().to_string(index=False, max_rows=30, float_format="%.4g")
        return "\n".join([table, *self.notes])
