"""Rolling-origin backtests: each model is refitted on the data up to each origin, then scored."""

import datetime
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import Literal

import pandas as pd

from crowdlens.core.errors import InputError, check_level, get_choice
from crowdlens.core.io.findings import format_count
from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.core.parallel import parallel_map
from crowdlens.core.progress import track_progress
from crowdlens.core.registry import Registry, apply_defaults, get_model_label, is_builtin_model
from crowdlens.wordle.backtesting.folds import Fold, FoldPlan, get_test_start
from crowdlens.wordle.backtesting.leaderboard import NESTED_BASELINES, Backtest
from crowdlens.wordle.backtesting.scoring import Scores, Trial, score_counts, score_outcomes
from crowdlens.wordle.data.results import Results, read_results
from crowdlens.wordle.models import COUNT_MODELS, OUTCOME_MODELS
from crowdlens.wordle.outcomes.protocol import OUTCOMES
from crowdlens.wordle.schema import Mode

__all__ = ["Backtest", "backtest"]


@dataclass(frozen=True, kw_only=True)
class Target:
    """A forecast target: its columns, models and scoring function, and the backtest's defaults."""

    columns: tuple[str, ...]
    registry: Registry
    score: Callable[[Trial], Scores]
    models: tuple[str, ...]
    test_fraction: float
    max_test_days: float = inf
    origins: int | None = None
    every: int | None = None
    horizon: int | None = None


TARGETS = {
    "outcomes": Target(
        columns=OUTCOMES,
        registry=OUTCOME_MODELS,
        score=score_outcomes,
        models=(
            "crowd",
            "forest",
            "arima",
            "holt-winters",
            "dirichlet-window",
            "clr",
            "linear",
            *NESTED_BASELINES,
        ),
        test_fraction=0.2,
        origins=2,
    ),
    "counts": Target(
        columns=("reported",),
        registry=COUNT_MODELS,
        score=score_counts,
        models=("audience", "last", "holt-winters", "arima"),
        test_fraction=0.5,
        max_test_days=364,  # Without a limit, run time is quadratic in the number of days.
        every=14,
        horizon=60,
    ),
}


def backtest(
    source: Source | Results,
    *,
    target: Literal["outcomes", "counts"] | None = None,
    models: str | Sequence[object] | Mapping[str, object] = (),
    start: str | datetime.date | None = None,
    origins: int | None = None,
    every: int | None = None,
    horizon: int | None = None,
    mode: Mode | None = None,
    holidays: str | None = None,
    level: float = 0.9,
    seed: int = 0,
    jobs: int | None = None,
    reading: ReadOptions = ReadOptions(),
) -> Backtest:
    """Score models on the same held-out days, by rolling-origin evaluation.

    Parameters
    ----------
    source
        Daily results.
    target
        Forecast the 1..6/X distribution or the count; by default the first that the data has.
    models
        Names, names with options, ``module:Class`` or objects, or a mapping from labels to
        these. ``default`` stands for all that need no extra, and ``all`` for every model.
    start
        The first day forecast. By default the last fifth of the days is scored, or for counts
        the last half, up to 364 days.
    origins
        The number of fits; 2 by default for the distribution. 1 is a single split.
    every, horizon
        The days between fits, and the days that each fit forecasts; 14 and 60 for counts.
    mode
        The game mode to forecast, in a file that lists the modes separately.
    holidays
        The country of the public holidays, or ``none``, for each model that has this option.
    """
    check_level(level)
    results = read_results(source, mode=mode, reading=reading)
    mode = results.mode
    target = target or ("outcomes" if results.days["fail"].notna().any() else "counts")
    defaults = get_choice("target", target, TARGETS)
    requested, optional_labels = _resolve_models(models, target)
    scorable_days = _select_scorable_days(results, defaults.columns)
    folds = FoldPlan(
        start=get_test_start(scorable_days, start, defaults.test_fraction, defaults.max_test_days),
        origins=defaults.origins if origins is None and every is None else origins,
        every=defaults.every if every is None else every,
        horizon=defaults.horizon if horizon is None else horizon,
    ).make_folds(results, scorable_days)

    context = {"language": results.language, "mode": mode, "jobs": jobs}
    if holidays is not None:
        context["holidays"] = holidays
    trials = [
        Trial(name, apply_defaults(model, **context), fold, results.rounding, level, seed)
        for name, model in requested.items()
        for fold in folds
    ]
    trial_results = list(zip(trials, _run_trials(defaults.score, trials, jobs), strict=True))
    error_messages = {
        trial.name: message
        for trial, message in reversed(trial_results)
        if isinstance(message, str)
    }
    successful_scores = [
        scores for trial, scores in trial_results if trial.name not in error_messages
    ]
    if error_messages.keys() - optional_labels or not successful_scores:
        name = next(
            name
            for name in requested
            if name in error_messages and not (successful_scores and name in optional_labels)
        )
        raise InputError(f"{results.name}: {error_messages[name]}")
    forecasts, days = (
        pd.concat(tables, ignore_index=True) for tables in zip(*successful_scores, strict=True)
    )
    notes = (
        *results.notes,
        _describe_backtest(folds, days, level),
        *(f"Left out: {message}" for message in error_messages.values()),
    )
    return Backtest(
        target=target, forecasts=forecasts, days=days, level=level, seed=seed, notes=notes
    )


def _resolve_models(
    models: str | Sequence[object] | Mapping[str, object], target: str
) -> tuple[dict[str, object], set[str]]:
    """Return the models by label, and the labels requested only through ``default`` or ``all``."""
    defaults = TARGETS[target]
    if isinstance(models, Mapping) and models:
        return {name: _build_model(spec, target) for name, spec in models.items()}, set()
    groups = {"default": defaults.models, "all": tuple(defaults.registry.entries)}
    specs = list(models) if isinstance(models, list | tuple | dict) else [models]
    named: dict[str, object] = {}
    grouped: list[str] = []
    for spec in specs or ["default"]:
        if isinstance(spec, str) and spec in groups:
            grouped += groups[spec]
            continue
        label = get_model_label(spec)
        if named.setdefault(label, spec) is not spec and not isinstance(spec, str):
            raise InputError(f"Two models are called {label}: pass models as a dict by label.")
    requested = {name: name for name in grouped} | named
    built = {name: _build_model(spec, target) for name, spec in requested.items()}
    return built, requested.keys() - named.keys()


def _build_model(spec: object, target: str) -> object:
    """Build the model of ``spec``. If it belongs to the other target, the error names that one."""
    registry, name = TARGETS[target].registry, get_model_label(spec).partition(":")[0]
    try:
        return registry.build_model(spec)
    except InputError as error:
        (other,) = TARGETS.keys() - {target}
        if name in registry.entries or name not in TARGETS[other].registry.entries:
            raise
        raise InputError(f"Model {name} forecasts {other}: pass --target {other}.") from error


def _select_scorable_days(results: Results, columns: tuple[str, ...]) -> pd.DataFrame:
    """Return the days with known ``columns`` and, for outcomes in data with words, a word."""
    scorable_days = results.days.dropna(subset=columns)
    if columns == OUTCOMES and scorable_days["word"].notna().any():
        scorable_days = scorable_days.dropna(subset="word")
    if len(scorable_days) < 2:
        raise InputError(f"{results.name}: a backtest needs days with {', '.join(columns)}.")
    return scorable_days


def _run_trials(
    score: Callable[[Trial], Scores], trials: list[Trial], jobs: int | None
) -> list[Scores | str]:
    """Return the scores or the error message of each trial, in order.

    Built-in models run in parallel. User-defined models run in this process, since a worker may be
    unable to import them.
    """
    run_trial = partial(_run_trial, score)
    builtin_trials = {
        index: trial for index, trial in enumerate(trials) if is_builtin_model(trial.model)
    }
    results_by_index = {}
    with track_progress("Backtesting your model", len(trials) - len(builtin_trials)) as advance:
        for index in sorted(set(range(len(trials))) - set(builtin_trials)):
            results_by_index[index] = run_trial(trials[index])
            advance()
    scores = parallel_map(
        run_trial, builtin_trials.values(), label="Backtesting", jobs=jobs, processes=True
    )
    results_by_index.update(zip(builtin_trials, scores, strict=True))
    return [results_by_index[index] for index in range(len(trials))]


def _run_trial(score: Callable[[Trial], Scores], trial: Trial) -> Scores | str:
    """Return ``score(trial)``, or the message of the ``InputError`` that it raises."""
    try:
        return score(trial)
    except InputError as error:
        return f"{trial.name}, fitted up to {trial.fold.origin:%Y-%m-%d}: {error}"


def _describe_backtest(folds: list[Fold], days: pd.DataFrame, level: float) -> str:
    fits = "once" if len(folds) == 1 else f"at each of {len(folds)} origins"
    return (
        f"Each model was fitted {fits} on earlier days alone, and scored on "
        f"{format_count(days['date'].nunique(), 'day')} from {days['date'].min():%Y-%m-%d} to "
        f"{days['date'].max():%Y-%m-%d}, up to {format_count(days['horizon'].max(), 'day')} ahead. "
        f"Coverage is of {100 * level:g}% intervals; MAPE and WAPE are in percent."
    )
