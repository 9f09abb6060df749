"""The summary tables of a backtest."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats
from crowdlens.core.result import Result, TableFactories
from crowdlens.core.stats.intervals import compute_interval
from crowdlens.wordle.outcomes.protocol import OUTCOMES

NESTED_BASELINES = ("mean", "mean+trend", "mean+trend+weekday", "mean+trend+weekday+window")
CALIBRATION_LEVELS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
HORIZON_BIN_EDGES = (1, 7, 14, 30, 60, 120, 240, 480)
RESAMPLE_COUNT = 2000


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Backtest(Result):
    """Forecasts of held-out days, and their scores.

    Tables
    ------
    leaderboard
        Each model, best first, with its ``gap`` to the best in MSE (for counts, in MAPE).
    categories, horizons
        The same scores for each outcome, and for each range of horizons.
    ladder
        The reduction in RMSE of each nested baseline relative to ``mean``, in percent.
    calibration
        The ``coverage`` of central intervals at each ``level``; for shares, of tries 2 to 6.
    days, surprises
        Each day's forecast of the mean guesses, or of the count; and the days with the smallest
        tail probability under the best model.
    forecasts
        Every forecast with the ``actual`` value.
    """

    target: Literal["outcomes", "counts"]
    forecasts: pd.DataFrame
    days: pd.DataFrame
    level: float
    seed: int

    @property
    def loss(self) -> str:
        """The score that ranks the models."""
        return "mse" if self.target == "outcomes" else "mape"

    def get_table_factories(self) -> TableFactories:
        factories: TableFactories = {
            "leaderboard": self._build_leaderboard,
            "horizons": self._build_horizon_table,
        }
        if self.target == "outcomes":
            factories["categories"] = lambda: summarize_errors(self.forecasts, ["model", "outcome"])
        if set(NESTED_BASELINES) <= set(self.days["model"]):
            factories["ladder"] = self._build_baseline_table
        return factories | {
            "calibration": self._build_calibration_table,
            "surprises": self._find_extreme_days,
            "days": lambda: self.days,
            "forecasts": lambda: self.forecasts.drop(columns="players"),
        }

    def _summarize_scores(
        self, forecasts: pd.DataFrame, days: pd.DataFrame, by: list[str]
    ) -> pd.DataFrame:
        table, day_groups = summarize_errors(forecasts, by), days.groupby(by, sort=False)
        table.insert(len(by), "days", day_groups.size().to_numpy())
        if self.target == "counts":
            table.insert(len(by) + 1, "mape", day_groups["mape"].mean().to_numpy())
            return table
        table = table.join(day_groups[["rps", "guesses_mae"]].mean(), on=by)
        central_coverage = _select_tries_2_to_6(forecasts).groupby(by)["covered"].mean()
        return table.join(central_coverage.rename("coverage_2_to_6"), on=by)

    def _build_leaderboard(self) -> pd.DataFrame:
        table = self._summarize_scores(self.forecasts, self.days, ["model"])
        table = table.sort_values(self.loss, kind="stable", ignore_index=True)
        days = self.days.pivot(index=["date", "origin"], columns="model")
        losses = days[self.loss][table["model"]]
        headline_metric = "guesses_mae" if self.target == "outcomes" else "mape"
        return table.assign(
            **self._bootstrap_interval(headline_metric, days[headline_metric][table["model"]]),
            gap=table[self.loss] - table[self.loss][0],
            **self._bootstrap_interval("gap", losses.sub(losses.iloc[:, 0], axis=0)),
        )

    def _bootstrap_interval(self, name: str, scores: pd.DataFrame) -> dict[str, Floats]:
        """Return the bootstrap interval bounds of the mean of each column of ``scores``."""
        by_date = scores.groupby("date")
        # Count errors are autocorrelated for weeks; outcome errors are nearly independent by day.
        resampled = bootstrap_block_means(
            by_date.sum().to_numpy(),
            by_date.size().to_numpy(),
            block_length=7 if self.target == "outcomes" else 28,
            rng=np.random.default_rng(self.seed),
        )
        low, high = compute_interval(resampled, self.level)
        return {f"{name}_low": low, f"{name}_high": high}

    def _build_horizon_table(self) -> pd.DataFrame:
        max_horizon = self.days["horizon"].max()
        edges = np.array(
            [0, *(edge for edge in HORIZON_BIN_EDGES if edge < max_horizon), max_horizon]
        )

        def assign_bins(rows: pd.DataFrame) -> pd.DataFrame:
            bin_index = np.searchsorted(edges, rows["horizon"])
            return rows.assign(from_day=edges[bin_index - 1] + 1, to_day=edges[bin_index])

        by = ["model", "from_day", "to_day"]
        return self._summarize_scores(assign_bins(self.forecasts), assign_bins(self.days), by)

    def _build_baseline_table(self) -> pd.DataFrame:
        baselines = (
            summarize_errors(self.forecasts, ["model"])
            .set_index("model")
            .loc[list(NESTED_BASELINES), ["rmse"]]
        )
        return baselines.assign(
            gain=100 * (1 - baselines["rmse"] / baselines["rmse"].iloc[0])
        ).reset_index()

    def _build_calibration_table(self) -> pd.DataFrame:
        rows = _select_tries_2_to_6(self.forecasts) if self.target == "outcomes" else self.forecasts
        return pd.DataFrame(
            {"model": model, "level": level, "coverage": (tails >= (1 - level) / 2).mean()}
            for model, tails in rows.groupby("model", sort=False)["tail"]
            for level in CALIBRATION_LEVELS
        )

    def _find_extreme_days(self) -> pd.DataFrame:
        best_model = self.days.groupby("model", sort=False)[self.loss].mean().idxmin()
        latest = self.days[self.days["model"] == best_model].drop_duplicates("date", keep="last")
        ranked = latest.sort_values(["tail", self.loss], ascending=[True, False], ignore_index=True)
        return ranked.head(10).drop(columns=["covered", "interval_score"])


def summarize_errors(forecasts: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Return the errors, coverage and interval score of ``forecasts``, grouped by ``by``.

    WAPE is ``100 * sum(players * abs(forecast - actual)) / sum(players * actual)``.
    """
    error = (forecasts["forecast"] - forecasts["actual"]).abs()
    weight = forecasts["players"].fillna(forecasts["players"].median()).fillna(1.0)
    terms = forecasts.assign(
        mse=error**2,
        mae=error,
        weighted_error=weight * error,
        weighted_actual=weight * forecasts["actual"],
        coverage=forecasts["covered"],
    )
    means = terms.groupby(by, sort=False).mean(numeric_only=True)
    means["rmse"] = np.sqrt(means["mse"])
    denominator = means["weighted_actual"].where(means["weighted_actual"] > 0)
    means["wape"] = 100 * means["weighted_error"] / denominator
    return means[["mse", "mae", "rmse", "wape", "coverage", "interval_score"]].reset_index()


def bootstrap_block_means(
    sums: Floats, sizes: Floats, *, block_length: int, rng: np.random.Generator
) -> Floats:
    """Return means under the circular block bootstrap (Politis and Romano, 1992).

    ``sums``, shaped (days, models), holds each day's total over its ``sizes`` forecasts.
    ``block_length`` is capped at a quarter of the days. The result is shaped (RESAMPLE_COUNT,
    models).
    """
    day_count = len(sums)
    block_length = max(1, min(block_length, day_count // 4))
    starts = rng.integers(day_count, size=(RESAMPLE_COUNT, -(-day_count // block_length), 1))
    resampled_indices = (starts + np.arange(block_length)).reshape(RESAMPLE_COUNT, -1)[
        :, :day_count
    ] % day_count
    return np.array(
        [sums[indices].sum(axis=0) / sizes[indices].sum() for indices in resampled_indices]
    )


def _select_tries_2_to_6(forecasts: pd.DataFrame) -> pd.DataFrame:
    return forecasts[forecasts["outcome"].isin(OUTCOMES[1:6])]
