"""The count models on simulated counts that level off, grow or jump.

Run ``python -m benchmarks.wordle.audiences``. ``--networks`` adds the neural networks, and
simulates fewer years.
"""

import sys
from typing import Any

import numpy as np
import pandas as pd

from crowdlens.wordle.backtesting import backtest

DAY_COUNT = 360
TRENDS = {
    "levels off": lambda day, uniform: np.log1p(uniform(2, 8) * np.exp(-day / uniform(30, 90))),
    "stops falling": lambda day, uniform: (
        -uniform(0.004, 0.012) * np.minimum(day, uniform(100, 220))
    ),
    "grows steadily": lambda day, uniform: np.log1p(uniform(0.005, 0.03) * day),
    "grows exponentially": lambda day, uniform: uniform(0.002, 0.01) * day,
    "grows, then levels off": lambda day, uniform: np.log(
        0.1 + 1 / (1 + np.exp((uniform(100, 220) - day) / 40))
    ),
    "jumps up": lambda day, uniform: uniform(0.3, 0.8) * (day > uniform(100, 260)),
    "jumps down": lambda day, uniform: (
        -uniform(0.3, 0.8) * (day > uniform(100, 260)) - uniform(0, 0.002) * day
    ),
    "falls steadily": lambda day, uniform: -uniform(0.002, 0.008) * day,
}


def simulate_counts(shape: str, seed: int) -> pd.DataFrame:
    """Return a year of counts with a weekend effect, autocorrelated noise and 1% outliers."""
    rng = np.random.default_rng([seed, list(TRENDS).index(shape)])
    dates = pd.date_range("2025-01-01", periods=DAY_COUNT)
    trend = TRENDS[shape](np.arange(DAY_COUNT), rng.uniform)
    weekend = -rng.uniform(0, 0.12) * (dates.day_of_week >= 5)
    shocks = rng.normal(0, rng.uniform(0.03, 0.08), DAY_COUNT)
    noise = np.convolve(shocks, 0.2 ** np.arange(8))[:DAY_COUNT]
    outliers = rng.normal(0, 0.3, DAY_COUNT) * (rng.random(DAY_COUNT) < 0.01)
    counts = 50_000 * np.exp(trend + weekend + noise + outliers)
    return pd.DataFrame({"date": dates, "reported": counts.round(), "trend": trend})


def score_models(
    shape: str, seeds: range, models: list[str], jobs: int | None = None
) -> pd.DataFrame:
    """Return each model's MAPE and coverage 1 to 60 days ahead, from four origins in each year.

    ``foreseeable`` is the coverage of the forecasts with no jump between origin and date.
    """
    years = []
    for seed in seeds:
        days = simulate_counts(shape, seed)
        fold_options: dict[str, Any] = {"start": "2025-05-31", "every": 46, "origins": 4}
        rows = backtest(days, models=models, jobs=jobs, **fold_options).to_frame("days")
        jump_counts = days.set_index("date")["trend"].diff().abs().gt(0.2).cumsum()
        is_after_jump = rows["date"].map(jump_counts) > rows["origin"].map(jump_counts)
        years.append(rows.assign(foreseeable=rows["covered"].astype(float).mask(is_after_jump)))
    return pd.concat(years).groupby("model")[["mape", "covered", "foreseeable"]].mean()


def main() -> None:
    models, year_count = (["all"], 2) if "--networks" in sys.argv else (["default"], 8)
    print(f"{'audience':24} {'MAPE':>5} {'best other':>20} {'ratio':>6}  coverage")
    for shape in TRENDS:
        table = score_models(shape, range(year_count), models)
        audience_scores, other_mapes = table.loc["audience"], table["mape"].drop("audience")
        print(
            f"{shape:24} {audience_scores['mape']:5.1f} "
            f"{other_mapes.idxmin():>14} {other_mapes.min():5.1f} "
            f"{audience_scores['mape'] / other_mapes.min():6.2f}  {audience_scores['covered']:.1%} "
            f"({audience_scores['foreseeable']:.1%} where no jump came after the origin)"
        )


if __name__ == "__main__":
    main()
