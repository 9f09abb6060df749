"""ARIMA diagnostics: autocorrelations, and stationarity and residual tests."""

import numpy as np
import pandas as pd

from crowdlens.core.errors import InputError
from crowdlens.core.stats.intervals import summarize_normal
from crowdlens.wordle.timeseries.arima import Arima
from crowdlens.wordle.timeseries.fitting import suppress_warnings

MAX_LAG = 28
MIN_DAYS = 30


def is_testable(series: pd.Series) -> bool:
    """Return whether ``series`` has ``MIN_DAYS`` observations and non-constant differences."""
    return bool(series.count() >= MIN_DAYS and series.interpolate().diff().std() > 1e-9)


def compute_autocorrelations(series: pd.Series, level: float) -> pd.DataFrame:
    """Return the ACF and PACF of ``series``, of its first differences and of ARIMA's residuals.

    White noise stays within ``bound`` of zero with probability ``level``.
    """
    from statsmodels.tsa.stattools import acf, pacf

    tables = []
    for name, values in _derive_series(series).items():
        lag_count = min(MAX_LAG, len(values) // 2 - 1)
        band = summarize_normal(
            "noise", np.zeros(lag_count), np.full(lag_count, len(values) ** -0.5), level
        )
        columns = {
            "series": name,
            "lag": np.arange(1, lag_count + 1),
            "acf": acf(values, nlags=lag_count)[1:],
            "pacf": pacf(values, nlags=lag_count, method="ywm")[1:],
            "bound": band["noise_high"],
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def run_series_tests(series: pd.Series) -> pd.DataFrame:
    """Return augmented Dickey-Fuller and Ljung-Box tests, rejected at the 5% level.

    The first is applied to ``series`` and its first differences, the second to ARIMA's residuals.
    """
    from statsmodels.stats.diagnostic import acorr_ljungbox
    from statsmodels.tsa.stattools import adfuller

    derived = _derive_series(series)
    with suppress_warnings():
        rows = [
            ("augmented Dickey-Fuller", name, "has a unit root", *adfuller(derived[name])[:2])
            for name in ("level", "change")
        ]
    p, _, q = Arima.order
    ljung_box = acorr_ljungbox(derived["residual"], lags=[14], model_df=p + q).iloc[0]
    rows.append(
        ("Ljung-Box", "residual", "is white noise", ljung_box["lb_stat"], ljung_box["lb_pvalue"])
    )
    table = pd.DataFrame(rows, columns=["test", "series", "hypothesis", "statistic", "p_value"])
    return table.assign(rejected=table["p_value"] < 0.05)


def _derive_series(series: pd.Series) -> dict[str, np.ndarray]:
    """Return the interpolated ``series``, its first differences and its ARIMA residuals."""
    if not is_testable(series):
        raise InputError(
            f"series must have at least {MIN_DAYS} observations and non-constant first "
            f"differences; got {series.count()} observations."
        )
    values = series.interpolate().to_numpy()
    residuals = Arima().fit_standardized(series).resid[1:]
    return {"level": values, "change": np.diff(values), "residual": residuals[~np.isnan(residuals)]}
