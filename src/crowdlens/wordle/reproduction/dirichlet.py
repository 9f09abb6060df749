"""The claims of the Dirichlet-multinomial write-up."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from crowdlens.core.stats.claims import Claim, create_numeric_claim
from crowdlens.wordle.backtesting import backtest
from crowdlens.wordle.counts.decomposition import decompose_series
from crowdlens.wordle.counts.scales import count_series
from crowdlens.wordle.data.results import Results
from crowdlens.wordle.dates import count_days_since

PAPER = "wordle-dirichlet"
MODEL_NAME = "dirichlet-window"

_check_numeric_claim = partial(create_numeric_claim, PAPER)


def check_claims(results: Results, *, seed: int, jobs: int | None) -> Iterator[Claim]:
    """Yield the paper's claims. Forecasts are scored on the last fifth of the days."""
    yield from _check_forecasts(results, seed, jobs)
    yield _check_first_try_trend(results)
    yield _check_weekend_effect(results)


def _check_forecasts(results: Results, seed: int, jobs: int | None) -> Iterator[Claim]:
    run_backtest = partial(backtest, results, level=0.95, seed=seed, jobs=jobs)
    models = {name: name for name in ("mean", "clr", MODEL_NAME)}
    daily_backtest = run_backtest(
        models=models | {"bootstrap": f"{MODEL_NAME}:intervals=bootstrap"}, every=1
    )
    rmse, coverage = (
        daily_backtest.to_frame().set_index("model")[name] for name in ("rmse", "coverage")
    )
    explanation = (
        "None of these models sees the word, which causes most of the change from day to day."
    )
    yield _check_numeric_claim(
        "Next-day RMSE of clr above the Dirichlet's (%)",
        15,
        100 * (rmse["clr"] / rmse[MODEL_NAME] - 1),
        within=5,
        why=explanation,
    )
    yield _check_numeric_claim(
        "Next-day RMSE of the Dirichlet below the mean's (%)",
        30,
        100 * (1 - rmse[MODEL_NAME] / rmse["mean"]),
        within=5,
        why=explanation,
    )
    yield _check_numeric_claim(
        "Coverage of 95% intervals (%)",
        95,
        100 * coverage[MODEL_NAME],
        within=3,
        why="The intervals hold sampling noise alone, even with rounding allowed for. Resampling "
        f"past errors covers {coverage['bootstrap']:.0%}.",
    )
    published = {1.0: 89, 1.2: 94}
    specs = {factor: f"{MODEL_NAME}:count=holt-winters,inflation={factor}" for factor in published}
    weekly_scores = run_backtest(models=list(specs.values()), every=7).to_frame().set_index("model")
    for factor, percent in published.items():
        yield _check_numeric_claim(
            f"Coverage with the count's variance times {factor:g} (%)",
            percent,
            100 * weekly_scores["coverage"][specs[factor]],
            within=3,
            why="With tens of thousands of players, their exact number hardly moves an interval.",
        )


def _check_first_try_trend(results: Results) -> Claim:
    from scipy.stats import linregress

    days = results.days.dropna(subset="try1")
    time = count_days_since(days["date"], days["date"].iloc[0])
    regression = linregress(time, days["try1"])
    final_share = regression.intercept + regression.slope * time[-1]
    is_increasing = bool(regression.slope > 2 * regression.stderr)
    return Claim(
        paper=PAPER,
        claim="First-try solves rise over the year",
        published="1% to 2%",
        ours=f"{regression.intercept:.2f}% to {final_share:.2f}%",
        reproduces=is_increasing,
        why="" if is_increasing else "A line through the year's first-try shares does not rise.",
    )


def _check_weekend_effect(results: Results) -> Claim:
    weekdays = decompose_series(np.log(count_series(results.days, needed=14)), "US").weekdays
    contrast = np.array([-1 / 5] * 5 + [1 / 2] * 2)
    difference = contrast @ weekdays["effect"]
    standard_error = np.linalg.norm(contrast * weekdays["sd"])
    is_lower = bool(difference < -2 * standard_error)
    return Claim(
        paper=PAPER,
        claim="Fewer report at weekends",
        published="fewer",
        ours=f"{np.expm1(difference):+.1%}",
        reproduces=is_lower,
        why="" if is_lower else "The weekend is not clearly below the other days.",
    )
