"""Marginal and partial associations of word attributes with each day's results."""

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats
from crowdlens.wordle.dates import count_days_since, encode_weekdays
from crowdlens.wordle.lexicon.attributes import ATTRIBUTES

GROUPS = ("repeated_letter", "part_of_speech")
UNITS = {"mean_guesses": "guesses", "hard_share": "points", "reported": "percent"}
MIN_DAYS = 40
KNOT_DAYS = 21


def compute_correlations(words: pd.DataFrame) -> pd.DataFrame:
    """Return Pearson's and Spearman's correlation of each attribute with the score."""
    from scipy.stats import pearsonr, spearmanr

    words = words.dropna(subset="score")
    rows = [
        (name, *pearsonr(words[name], words["score"]), *spearmanr(words[name], words["score"]))
        for name in ATTRIBUTES
        if words[name].nunique() > 1
    ]
    columns = ["attribute", "pearson", "pearson_p", "spearman", "spearman_p"]
    return pd.DataFrame(rows, columns=columns)


def compute_group_gaps(words: pd.DataFrame) -> pd.DataFrame:
    """Return the score's five-number summary by group, and the range of medians as ``gap``."""
    summaries = []
    for name in words.columns.intersection(GROUPS):
        groups = words[name].replace({0: "no", 1: "yes"}).rename("group")
        summary = words["score"].groupby(groups).describe().drop(columns=["mean", "std"])
        summary.columns = [
            "days",
            "minimum",
            "lower_quartile",
            "median",
            "upper_quartile",
            "maximum",
        ]
        summary = summary.astype({"days": int}).assign(
            gap=summary["median"].max() - summary["median"].min()
        )
        summaries.append(pd.concat({name: summary}, names=["attribute"]))
    return pd.concat(summaries).reset_index()


def estimate_partial_effects(words: pd.DataFrame, level: float) -> pd.DataFrame:
    """Regress each response on all attributes, the weekday and a piecewise linear trend.

    An effect is per standard deviation, or per unit of a group indicator. Standard errors are
    robust to autocorrelation (Newey and West, 1987), with 7 lags. Intervals and ``p_adjusted`` are
    Bonferroni-corrected over the whole table, for simultaneous coverage ``level``.
    """
    from statsmodels.regression.linear_model import OLS

    responses = {
        "mean_guesses": words["mean_guesses"],
        "hard_share": 100 * words["hard_share"],
        "reported": 100 * np.log(words["reported"].where(words["reported"] > 0)),
    }
    fits = {}
    for response, values in responses.items():
        days = words[values.notna()]
        if len(days) >= MIN_DAYS and values.nunique() > 1:
            terms = _build_attribute_terms(days)
            model = OLS(values.dropna(), terms.join(_build_calendar_basis(days)))
            options = {"maxlags": 7, "use_correction": True}
            fits[response] = terms.columns, model.fit(cov_type="HAC", cov_kwds=options, use_t=True)

    test_count = sum(len(names) for names, _ in fits.values())
    tables = []
    for response, (names, fit) in fits.items():
        bounds = fit.conf_int((1 - level) / test_count).loc[names]
        columns = {
            "response": response,
            "attribute": names,
            "effect": fit.params[names],
            "effect_low": bounds[0],
            "effect_high": bounds[1],
            "unit": UNITS[response],
            "p_value": fit.pvalues[names],
            "p_adjusted": (test_count * fit.pvalues[names]).clip(upper=1),
            "significant": bounds[0] * bounds[1] > 0,
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def _build_attribute_terms(days: pd.DataFrame) -> pd.DataFrame:
    """Return the standardised attributes, and indicators with at least 10 days of each value."""
    numeric = days[[name for name in ATTRIBUTES if name not in GROUPS]]
    groups = days[["repeated_letter"]]
    if "part_of_speech" in days:
        part_of_speech_indicators = pd.get_dummies(days["part_of_speech"], dtype=int)
        groups = groups.join(part_of_speech_indicators.drop(columns="noun", errors="ignore"))
    has_enough_days = groups.sum().between(10, len(days) - 10)
    terms = ((numeric - numeric.mean()) / numeric.std()).join(groups.loc[:, has_enough_days])
    return terms.dropna(axis=1)


def _build_calendar_basis(days: pd.DataFrame) -> pd.DataFrame:
    """Return an orthonormal basis of the weekday indicators and a linear spline in time.

    The knots are quantiles of time, about ``KNOT_DAYS`` observations apart.
    """
    from scipy.linalg import orth

    time = count_days_since(days["date"], days["date"].iloc[0])
    knots = np.quantile(time, np.linspace(0, 1, len(time) // KNOT_DAYS + 1))
    hat_functions: list[Floats] = [
        np.interp(time, knots, knot_values) for knot_values in np.eye(len(knots))
    ]
    return pd.DataFrame(
        orth(np.column_stack([*hat_functions, encode_weekdays(days["date"])])), days.index
    )
