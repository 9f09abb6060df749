"""The report on a game's daily results."""

import datetime
from collections.abc import Sequence

from crowdlens.core.errors import check_level
from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.reports.document import Report
from crowdlens.reports.wordle.letter import build_letter
from crowdlens.reports.wordle.sections import build_sections
from crowdlens.reports.wordle.study import run_analyses
from crowdlens.wordle.data.results import Results, read_results
from crowdlens.wordle.fitting import FitSource
from crowdlens.wordle.schema import Mode


def wordle_report(
    source: Source | Results,
    *,
    words: str | Sequence[str] = (),
    date: str | datetime.date | None = None,
    until: str | datetime.date | None = None,
    fit: FitSource | None = None,
    models: Sequence[object] = (),
    holidays: str = "US",
    mode: Mode | None = None,
    language: str | None = None,
    corrections: Source | None = None,
    simulated: bool = False,
    level: float = 0.9,
    seed: int = 0,
    jobs: int | None = None,
    reading: ReadOptions = ReadOptions(),
) -> Report:
    """Write a letter to the puzzle editor, and the evidence behind it.

    Parameters
    ----------
    source
        Daily results. Sections that they cannot support are omitted.
    words, date
        The words to forecast, the first in full, and their day; by default, one example word on
        the day after the last.
    until
        The last day of the count's forecast; by default, 60 days after the last.
    fit
        The crowd that forecasts the words, in place of one fitted to ``source``. The leaderboard
        always refits, on earlier days alone.
    models
        The models of the seven shares on the leaderboard, as in ``backtest``.
    holidays
        The country whose public holidays may move the count, or ``none``.
    mode, language, corrections
        As in ``read_results``.
    simulated
        Label the page and every figure as simulated.
    """
    check_level(level)
    results = read_results(
        source, mode=mode, language=language, corrections=corrections, reading=reading
    )
    study = run_analyses(
        results, words=[words] if isinstance(words, str) else list(words), date=date, until=until,
        fit=fit, mode=results.mode, models=models, holidays=holidays, level=level, seed=seed,
        jobs=jobs,
    )  # fmt: skip
    return Report(
        title="What the daily results say",
        source=results.name,
        letter=build_letter(study),
        sections=build_sections(study),
        simulated=simulated,
        inputs=(source, fit, corrections),
        omitted=study.omissions.notes,
    )
