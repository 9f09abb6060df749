"""Commands that infer fan votes, forecast eliminations, and evaluate both."""

from dataclasses import replace
from typing import Annotated

from cyclopts import Parameter

from crowdlens.cli.app import votes
from crowdlens.cli.display import print_note, print_result
from crowdlens.cli.options import Compute, File, Force, Level, Output, Reading
from crowdlens.cli.show_options import SavedFit, ShowRules
from crowdlens.core.errors import InputError
from crowdlens.votes.constants import DEFAULT_DRAWS


@votes.command(name="infer")
def infer_shares(
    file: File,
    *,
    model: str = "joint",
    draws: int = DEFAULT_DRAWS,
    output_path: Annotated[str | None, Parameter(name=["--output", "-o"])] = None,
    force: Force = False,
    level: Level = 0.9,
    rules: ShowRules = ShowRules(),
    output: Output = Output(),
    reading: Reading = Reading(),
    compute: Compute = Compute(),
) -> None:
    """Infer each contestant's share of the fan vote, week by week.

    Parameters
    ----------
    model
        A built-in model, such as joint or the published rejection, or your own module:Class.
    draws
        How many draws to keep.
    output_path
        Save the fit as a NetCDF file, for --fit and for ArviZ.
    """
    from crowdlens.votes.fitting import fit

    if output_path:
        from crowdlens.votes.fitting.storage import FIT_FORMAT

        FIT_FORMAT.validate_path(output_path, [file, rules.rules, rules.evidence], force=force)
    with compute.activate():
        result = fit.infer(
            file, model=model, draws=draws, level=level, **rules.to_keywords(reading, compute)
        )
        if output_path:
            result.save(output_path, force=force)
    print_result(result, output)


@votes.command(name="forecast")
def forecast_week(
    file: File,
    *,
    model: str = "joint",
    exits: int | None = None,
    final: Annotated[bool | None, Parameter(negative="--no-final")] = None,
    draws: int = DEFAULT_DRAWS,
    level: Level = 0.9,
    rules: ShowRules = ShowRules(),
    output: Output = Output(),
    reading: Reading = Reading(),
    compute: Compute = Compute(),
) -> None:
    """Forecast who leaves the week with empty outcomes, and who wins.

    Parameters
    ----------
    model
        As in votes infer. Only joint gives p_win.
    exits
        How many leave this week: one by default, or all who do not qualify.
    final
        Whether this week is the final. By default it is once only the rule's finalists remain.
    draws
        How many draws to keep.
    """
    from crowdlens.votes import forecasting

    with compute.activate():
        result = forecasting.forecast(
            file,
            model=model,
            exits=exits,
            final=final,
            draws=draws,
            level=level,
            **rules.to_keywords(reading, compute),
        )
    print_result(result, output)


@votes.command(name="backtest")
def run_backtest(
    file: File,
    *,
    model: list[str] | None = None,
    rows: bool = False,
    level: Level = 0.9,
    rules: ShowRules = ShowRules(),
    output: Output = Output(),
    reading: Reading = Reading(),
    compute: Compute = Compute(),
) -> None:
    """Forecast every past exit from earlier weeks alone, and score the forecasts.

    Parameters
    ----------
    model
        A built-in model, such as joint, judges, uniform or rejection, or your own module:Class.
        Repeat it for several; all built-in models by default.
    rows
        Print one model's forecasts (joint by default) instead of the scores.
    """
    from crowdlens.votes.evaluation import backtesting

    if rows:
        if model and len(model) > 1:
            raise InputError("--rows prints one model's forecasts. Pass --model once.")
        model, output = model or ["joint"], replace(output, table="rows")
    with compute.activate():
        result = backtesting.backtest(
            file, models=model, level=level, **rules.to_keywords(reading, compute)
        )
    print_result(result, output)


@votes.command(name="validate")
def validate_shares(
    file: File,
    *,
    fit: SavedFit = None,
    model: list[str] | None = None,
    level: Level = 0.9,
    rules: ShowRules = ShowRules(),
    output: Output = Output(),
    reading: Reading = Reading(),
    compute: Compute = Compute(),
) -> None:
    """Hide a file's true_vote column, infer the shares, and score them.

    Parameters
    ----------
    model
        A built-in model, such as joint or rejection, or your own module:Class. Repeat it for
        several; all that estimate votes by default.
    """
    from crowdlens.votes.evaluation import validation

    with compute.activate():
        result = validation.validate(
            file, fit=fit, models=model, level=level, **rules.to_keywords(reading, compute)
        )
    print_result(result, output)


@votes.command(name="sensitivity")
def analyse_sensitivity(
    file: File,
    *,
    model: str = "joint",
    level: Level = 0.9,
    rules: ShowRules = ShowRules(),
    output: Output = Output(),
    reading: Reading = Reading(),
    compute: Compute = Compute(),
) -> None:
    """Show how the shares move under a wider and a narrower prior.

    Parameters
    ----------
    model
        joint, your own module:Class, or rejection for the paper's checks on lambda and on noisy
        scores.
    """
    from crowdlens.votes.evaluation import sensitivity_analysis

    with compute.activate():
        result = sensitivity_analysis.sensitivity(
            file, model=model, level=level, **rules.to_keywords(reading, compute)
        )
    print_result(result, output)


@votes.command(name="calibrate")
def calibrate_prior(
    file: File,
    *,
    output_path: Annotated[str | None, Parameter(name=["--output", "-o"])] = None,
    force: Force = False,
    level: Level = 0.9,
    rules: ShowRules = ShowRules(),
    output: Output = Output(),
    reading: Reading = Reading(),
    compute: Compute = Compute(),
) -> None:
    """Fit a prior for a show's later seasons, from its results and any published votes.

    Parameters
    ----------
    output_path
        Write the prior as a [fitted] table, to add at the end of a rule file.
    """
    from crowdlens.votes.fitting import calibration

    if output_path:
        inputs = [file, rules.rules, rules.evidence]
        calibration.PRIOR_FORMAT.validate_path(output_path, inputs, force=force)
    with compute.activate():
        result = calibration.calibrate(file, level=level, **rules.to_keywords(reading, compute))
    if output_path:
        result.save(output_path, force=force)
        print_note(f"Wrote {output_path}.")
    print_result(result, output)
