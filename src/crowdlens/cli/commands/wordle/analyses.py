"""Commands that forecast the count, evaluate models, and analyse attributes and levels."""

from typing import Annotated, Literal

from cyclopts import Parameter

from crowdlens.cli.app import wordle
from crowdlens.cli.display import print_result
from crowdlens.cli.options import Compute, File, Level, Output, Reading
from crowdlens.cli.wordle_options import Corrections, Language, Mode


@wordle.command(name="counts")
def run_count_forecast(
    file: File,
    /,
    *,
    until: str | None = None,
    model: str = "audience",
    holidays: str | None = None,
    language: Language = "en",
    corrections: Corrections = None,
    level: Level = 0.9,
    output: Output = Output(),
    reading: Reading = Reading(),
    compute: Compute = Compute(),
) -> None:
    """Forecast how many will report each day, and what part of them in hard mode.

    Parameters
    ----------
    until
        The last day to forecast, as YYYY-MM-DD; by default 60 days after the file's last.
    model
        audience, last, holt-winters, arima, gru, lstm or arima-lstm; with options, such as
        gru:window=7; or your own module:Class.
    holidays
        The country whose public holidays may move the count, such as GB or GB-SCT, or none. The
        audience model takes US by default.
    """
    from crowdlens.wordle.data.results import read_results
    from crowdlens.wordle.prediction.counts import forecast_counts

    with compute.activate():
        results = read_results(
            file, corrections=corrections, language=language, reading=reading.options
        )
        forecast = forecast_counts(
            results, until=until, model=model, holidays=holidays, level=level, seed=compute.seed
        )
    print_result(forecast, output)


@wordle.command(name="backtest")
def run_backtest(
    file: File,
    /,
    *,
    start: Annotated[str | None, Parameter(name="--from")] = None,
    model: tuple[str, ...] = (),
    target: Literal["outcomes", "counts"] | None = None,
    origins: int | None = None,
    every: int | None = None,
    horizon: int | None = None,
    holidays: str | None = None,
    mode: Mode = "all",
    language: Language = "en",
    corrections: Corrections = None,
    level: Level = 0.9,
    output: Output = Output(),
    reading: Reading = Reading(),
    compute: Compute = Compute(),
) -> None:
    """Score models side by side on unseen days, refitting each on the past alone.

    Parameters
    ----------
    start
        The first day forecast, as YYYY-MM-DD. By default the last fifth of the days is scored,
        or for counts the last half, up to 364 days.
    model
        A name, a name with options such as dirichlet-window:window=7, or your own module:Class.
        Repeat it to compare several. "default" adds the usual ones, "all" the networks too.
    target
        Forecast the 1..6/X distribution or the count; by default the first that the file has.
    origins
        At most how many times to fit; 2 by default for the distribution. 1 is a single split.
    every
        The days between fits; 14 by default for counts.
    horizon
        The days that each fit forecasts: up to the next fit, or 60 for counts.
    holidays
        The country of the public holidays, or none, for each model that has this option.
    """
    from crowdlens.wordle.backtesting import backtest
    from crowdlens.wordle.data.results import read_results

    with compute.activate():
        results = read_results(
            file, mode=mode, corrections=corrections, language=language, reading=reading.options
        )
        scores = backtest(
            results,
            target=target,
            models=model,
            start=start,
            origins=origins,
            every=every,
            horizon=horizon,
            holidays=holidays,
            mode=mode,
            level=level,
            seed=compute.seed,
            jobs=compute.jobs,
        )
    print_result(scores, output)


@wordle.command(name="attributes")
def run_attribute_analysis(
    file: File,
    /,
    *,
    search: bool = False,
    mode: Mode = "all",
    language: Language = "en",
    corrections: Corrections = None,
    level: Level = 0.9,
    output: Output = Output(),
    reading: Reading = Reading(),
    compute: Compute = Compute(),
) -> None:
    """Test which attributes of a word go with more guesses, hard mode or reports.

    Parameters
    ----------
    search
        Grid-search the forest behind the importances, noise and forest tables, and score it by
        nested cross-validation.
    """
    from crowdlens.wordle.analysis.attributes import analyse_attributes
    from crowdlens.wordle.data.results import read_results

    with compute.activate():
        results = read_results(
            file, mode=mode, corrections=corrections, language=language, reading=reading.options
        )
        analysis = analyse_attributes(
            results, search=search, level=level, seed=compute.seed, jobs=compute.jobs
        )
        analysis.to_frame(output.table)  # Fits any lazy forest under the progress bar.
    print_result(analysis, output, extra_tables=["correlations", "gaps", "importances"])


@wordle.command(name="levels")
def run_level_study(
    file: File,
    /,
    *,
    start: Annotated[str | None, Parameter(name="--from")] = None,
    model: tuple[str, ...] = ("crowd", "forest"),
    labels: str | None = None,
    mode: Mode = "all",
    language: Language = "en",
    corrections: Corrections = None,
    level: Level = 0.9,
    output: Output = Output(),
    reading: Reading = Reading(),
    compute: Compute = Compute(),
) -> None:
    """Score our difficulty levels and the two published clusterings on unseen days.

    Parameters
    ----------
    start
        The first unseen day, as YYYY-MM-DD; by default the last fifth is unseen.
    model
        A model whose forecasts are classified. Repeat it to compare several.
    labels
        A table of word,level with your own levels, 1 to 5, to match against.
    """
    from crowdlens.wordle.analysis.level_study import compare_levels

    with compute.activate():
        study = compare_levels(
            file, start=start, models=model, labels=labels, mode=mode, language=language,
            corrections=corrections, level=level, seed=compute.seed, jobs=compute.jobs,
            reading=reading.options,
        )  # fmt: skip
    print_result(study, output, extra_tables=["levels", "labels"])
