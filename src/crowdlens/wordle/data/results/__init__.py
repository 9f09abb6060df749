"""Daily Wordle results, read and cleaned."""

import datetime
from dataclasses import dataclass

import pandas as pd

from crowdlens.core.errors import InputError, get_choice
from crowdlens.core.io.findings import Finding, format_value
from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.core.io.tables import share_read_options
from crowdlens.core.result import Result, TableFactories
from crowdlens.wordle.data.results import calendar, checks, rows, shares
from crowdlens.wordle.data.results.corrections import CORRECTIONS_LAYOUT, apply_corrections
from crowdlens.wordle.data.results.layout import COLUMNS, COUNTS, RESULTS_LAYOUT, SHARES, ResultsLog
from crowdlens.wordle.data.results.outages import exclude_outages
from crowdlens.wordle.lexicon.alphabets import get_language
from crowdlens.wordle.schema import MODES, Mode

__all__ = ["SHARES", "Results", "read_results"]


@dataclass(frozen=True)
class _UnvalidatedDays:
    """The rows and findings before any check that compares days. ``until`` restarts from it."""

    days: pd.DataFrame
    findings: tuple[Finding, ...]
    notes: tuple[str, ...]
    is_exact: bool


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Results(Result):
    """Daily results in date order, with each suspect value excluded and logged.

    Attributes
    ----------
    name
        The file's name, for messages.
    days
        ``date, puzzle, word, reported, hard_mode, try1..try6, fail, sample``. Shares are the
        percentages as published. ``sample`` is their sample size, if the file gives it. Absent and
        suspect values are NaN.
    findings
        ``row, puzzle, column, found, used, reason`` for each value changed or excluded.
    rounding
        The unit that shares were rounded to: 1.0 for whole percentages, 0.0 if they are exact.
    """

    name: str
    days: pd.DataFrame
    findings: pd.DataFrame
    rounding: float
    language: str
    mode: Mode
    _unvalidated: _UnvalidatedDays

    def get_table_factories(self) -> TableFactories:
        return {"days": self._build_days_table, "findings": lambda: self.findings}

    def _build_days_table(self) -> pd.DataFrame:
        days = self.days.astype(dict.fromkeys(["puzzle", *COUNTS], "Int64"))
        return days if days["sample"].notna().any() else days[COLUMNS]

    def until(self, date: datetime.date | str) -> Results:
        """Return the days up to and including ``date``, validated without the later days."""
        unvalidated = self._unvalidated
        is_included = unvalidated.days["date"] <= pd.Timestamp(date)
        if not is_included.any():
            first_date = format_value(unvalidated.days["date"].iloc[0])
            raise InputError(
                f"{self.name} starts on {first_date}, after {format_value(pd.Timestamp(date))}."
            )
        later_rows = set(unvalidated.days["row"][~is_included])
        findings = tuple(
            finding for finding in unvalidated.findings if finding.row not in later_rows
        )
        truncated = _UnvalidatedDays(
            unvalidated.days[is_included], findings, unvalidated.notes, unvalidated.is_exact
        )
        return _validate_days(self.name, truncated, self.language, self.mode)


def read_results(
    source: Source | Results,
    *,
    mode: Mode | None = None,
    corrections: Source | None = None,
    language: str | None = None,
    reading: ReadOptions = ReadOptions(),
) -> Results:
    """Read daily results. A suspect value is logged and excluded, never imputed.

    Parameters
    ----------
    source
        A table with a date or puzzle number, and the day's count, its seven shares or both.
    mode
        Which players to read from a file that lists normal and hard mode apart; by default all.
    corrections
        A table of ``puzzle, column, found, used, reason``, applied before the known corrections.
    language
        The ISO 639 code of the words' language; by default en.
    reading
        Options for a file that has more than one interpretation.
    """
    if isinstance(source, Results):
        for option, requested in (("mode", mode), ("language", language)):
            if requested not in (None, actual := getattr(source, option)):
                raise InputError(
                    f"{option} is {requested}, but {source.name} was read as {actual}."
                )
        if corrections is not None:
            raise InputError(f"{source.name} is already read: pass corrections when reading it.")
        return source
    mode, language = mode or "all", language or "en"
    get_choice("mode", mode, dict.fromkeys(MODES))
    get_language(language)
    reading = share_read_options(
        reading, (source, RESULTS_LAYOUT), (corrections, CORRECTIONS_LAYOUT)
    )
    log = ResultsLog()
    table = rows.find_table(source, reading, log)
    days = rows.read_rows(table, language, reading, log)
    days = calendar.reconcile_dates(days, table, log)
    days = apply_corrections(days, corrections, language, log, reading)
    days, is_exact = shares.convert_to_percentages(days, table, log)
    days = shares.select_mode(days, mode, table, log)
    unvalidated = _UnvalidatedDays(days, tuple(log.findings), (*table.notes, *log.notes), is_exact)
    return _validate_days(table.name, unvalidated, language, mode)


def _validate_days(name: str, unvalidated: _UnvalidatedDays, language: str, mode: Mode) -> Results:
    log = ResultsLog(list(unvalidated.findings), list(unvalidated.notes))
    days = unvalidated.days.copy()
    checks.exclude_invalid_words(days, language, log)
    checks.exclude_copied_days(days, log)
    exclude_outages(days, log)
    checks.exclude_count_outliers(days, log)
    checks.log_missing_days(days, log)
    return Results(
        name=name,
        days=days[[*COLUMNS, "sample"]].reset_index(drop=True),
        findings=log.to_frame().astype({"puzzle": "Int64"}),
        rounding=0.0 if unvalidated.is_exact else shares.infer_rounding_unit(days),
        language=language,
        mode=mode,
        notes=(*log.notes, *log.summarize(name, "wordle check")),
        _unvalidated=unvalidated,
    )
