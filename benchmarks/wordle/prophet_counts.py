"""The audience model against Prophet: error and time on the contest file's eleven origins.

Prophet is not a dependency. In a separate environment, run ``pip install . prophet``, then
``python -m benchmarks.wordle.prophet_counts``.
"""

import logging
from dataclasses import asdict, dataclass
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.timing import DATA_DIRECTORY, measure_seconds, print_speedup
from crowdlens.wordle.backtesting import backtest
from crowdlens.wordle.backtesting.folds import FoldPlan
from crowdlens.wordle.counts.protocol import CountForecast, CountModel
from crowdlens.wordle.data.results import read_results
from crowdlens.wordle.models import build_count_model


class ProphetOnLogs:
    """Prophet with its default settings, on the log count."""

    def fit(self, days: pd.DataFrame, *, rng: np.random.Generator) -> FittedProphet:
        from prophet import Prophet

        logging.getLogger("cmdstanpy").disabled = True
        history = pd.DataFrame({"ds": days["date"], "y": np.log(days["reported"])})
        return FittedProphet(Prophet().fit(history))


@dataclass
class FittedProphet:
    prophet: Any

    def forecast(
        self, schedule: pd.DataFrame, *, draws: int, rng: np.random.Generator
    ) -> CountForecast:
        future = pd.DataFrame({"ds": schedule["date"]})
        samples = self.prophet.predictive_samples(future)["yhat"].T
        self.prophet.uncertainty_samples = 0
        point = self.prophet.predict(future)["yhat"].to_numpy()
        return CountForecast(np.exp(point), np.exp(samples))


def main() -> None:
    if find_spec("prophet") is None:
        print(
            "Skipped: Prophet is not installed. See the top of benchmarks/wordle/prophet_counts.py."
        )
        return
    results = read_results(DATA_DIRECTORY / "wordle/Problem_C_Data_Wordle.xlsx")
    plan = FoldPlan(start=pd.Timestamp("2022-06-06"), origins=11, every=14, horizon=60)
    folds = plan.make_folds(results, results.days.dropna(subset="reported"))

    def forecast_folds(model: CountModel) -> None:
        for fold in folds:
            fold.forecast(model, ["date"], draws=1000, seed=0)

    models = {"audience": build_count_model(), "Prophet": ProphetOnLogs()}
    leaderboard = backtest(
        results, target="counts", models=models, jobs=1, **asdict(plan)
    ).to_frame()
    print(leaderboard[["model", "mape", "coverage"]].to_string(index=False))
    our_seconds, prophet_seconds = (
        measure_seconds(partial(forecast_folds, model)) for model in models.values()
    )
    print_speedup("Eleven count forecasts beside Prophet", our_seconds, prophet_seconds, target=1)


if __name__ == "__main__":
    main()
