"""A show's results, read from the long or the wide layout."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import pandas as pd

from crowdlens.core.io.findings import format_list
from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.core.result import Result, TableFactories
from crowdlens.votes.constants import Outcome
from crowdlens.votes.show import layout, long, wide
from crowdlens.votes.show.consistency import is_evidence, reconcile_rows
from crowdlens.votes.show.covariates import read_covariates
from crowdlens.votes.show.log import ShowLog
from crowdlens.votes.show.outcomes import find_flag_columns

__all__ = ["Show", "read_show"]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Show(Result):
    """A validated show in the long layout.

    Attributes
    ----------
    name
        The file name, used in messages.
    frame
        ``season, week, contestant, judge_score, outcome``, then ``placement``, ``true_vote`` and
        covariates where the file has them. A show without judges has no ``judge_score``. Rows are
        sorted by season in natural order, week and contestant.
    findings
        One row for each value that was changed, excluded or flagged as suspicious.
    absences
        Rows with the columns of ``frame`` for contestants absent in a season's last week, and for
        weeks with no show. The ``show`` table includes them, so that ``read_show`` accepts it.
    wide
        Whether the file had one row for each contestant.
    covariates
        The columns of ``frame`` that describe contestants.
    """

    name: str
    frame: pd.DataFrame
    findings: pd.DataFrame
    absences: pd.DataFrame = field(default_factory=pd.DataFrame)
    wide: bool = False
    covariates: tuple[str, ...] = ()

    def get_table_factories(self) -> TableFactories:
        return {"show": self._join_absences, "findings": lambda: self.findings}

    def _join_absences(self) -> pd.DataFrame:
        if self.absences.empty:
            return self.frame
        return layout.sort_rows(pd.concat([self.frame, self.absences]))


def read_show(source: Source | Show, *, reading: ReadOptions = ReadOptions()) -> Show:
    """Read a show's results. Raise ``InputError`` if they are inconsistent.

    Parameters
    ----------
    source
        A table with a row for each contestant in each week (long), or with a row for each
        contestant and a column for each week and judge (wide).
    reading
        Options that resolve an ambiguous file, such as its encoding or column names.
    """
    if isinstance(source, Show):
        return source
    table = layout.adopt_placements(layout.read_data_table(source, layout.SHOW_LAYOUT, reading))
    if "placement" not in table and Outcome.ELIMINATED not in find_flag_columns(table).values():
        table.require_columns("outcome")
    is_wide = "week" not in table and bool(wide.find_weekly_columns(table))
    log = ShowLog(table=table)
    contestants = layout.read_contestants(table, log)
    rows = (wide if is_wide else long).read_rows(table, contestants, log)
    covariates = read_covariates(table, contestants, log)
    rows = layout.sort_rows(reconcile_rows(rows, log).join(covariates, on="row"))
    rows = rows[[name for name in (*layout.COLUMNS, *covariates) if name in rows]]
    is_absent = rows["outcome"] == layout.ABSENT
    return Show(
        name=table.name,
        frame=rows[~is_absent].reset_index(drop=True),
        absences=_select_required_absences(rows, is_absent),
        findings=log.to_frame(),
        wide=is_wide,
        covariates=tuple(covariates),
        notes=(*table.notes, *log.notes, *_generate_notes(rows, log)),
    )


def _select_required_absences(rows: pd.DataFrame, is_absent: pd.Series) -> pd.DataFrame:
    """Return the absence rows without which ``validate_continuity`` would reject the show."""
    is_last = ~rows.duplicated(["season", "contestant"], keep="last")
    is_whole_week = is_absent.groupby([rows["season"], rows["week"]]).transform("all")
    return rows[is_absent & (is_last | is_whole_week)]


def _generate_notes(rows: pd.DataFrame, log: ShowLog) -> Iterator[str]:
    table = log.table
    if skipped := [
        table.headers[column] for column in log.skipped_columns if table.headers[column]
    ]:
        yield f"{table.name}: columns not read: {format_list(skipped)}."
    if is_evidence(rows):
        yield f"{table.name} has only bottom and immune rows, so it is evidence, for --evidence."
    elif "judge_score" not in rows and set(table.extras) - log.used_columns:
        yield (
            f"{table.name} has no judge_score, so it is read as a show without judges. "
            'If it has them, pass --columns "judge_score=HEADER".'
        )
    yield from log.summarize(table.name, "votes check")
