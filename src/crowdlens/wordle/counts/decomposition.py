"""Robust decomposition of a daily log series into weekdays, holidays, outliers and jumps."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats
from crowdlens.wordle.dates import get_holiday_names

# Detection thresholds, in standard deviations of the daily noise.
OUTLIER_THRESHOLD = 4.0
JUMP_THRESHOLD = 4.5

WEEKDAY_HALF_LIFE = 180
# The prior of a holiday's effect is a mixture of two zero-mean normals: most effects are
# negligible, and a few are large.
HOLIDAY_SDS, HOLIDAY_MIXTURE_WEIGHTS = np.array([0.025, 0.2]), np.array([0.85, 0.15])


@dataclass(frozen=True, kw_only=True)
class Decomposition:
    """The components of a log series. Effects are additive on the log scale.

    Attributes
    ----------
    adjusted
        The series minus its weekday effects, with NaN on holidays and outliers.
    outliers
        Each outlier's deviation from the local median, indexed by date.
    jumps
        The size of each persistent level shift, indexed by its first date.
    weekdays, holidays
        The ``effect`` and its ``sd``, indexed by weekday (Monday is 0) and by holiday name.
    holiday_names, country
        The holiday name of each date, and the code of the holiday calendar.
    """

    adjusted: pd.Series
    outliers: pd.Series
    jumps: pd.Series
    weekdays: pd.DataFrame
    holidays: pd.DataFrame
    holiday_names: pd.Series
    country: str

    def compute_calendar_effects(self, dates: pd.DatetimeIndex) -> tuple[Floats, Floats]:
        """Return the mean and variance of the weekday plus holiday effect on each of ``dates``."""
        names = get_holiday_names(dates, self.country)
        holiday = self.holidays.reindex(names).fillna({"effect": 0.0, "sd": HOLIDAY_SDS[0]})
        weekday = self.weekdays.reindex(dates.day_of_week).to_numpy()
        holiday_terms = holiday.to_numpy() * names.notna().to_numpy()[:, None]
        return weekday[:, 0] + holiday_terms[:, 0], weekday[:, 1] ** 2 + holiday_terms[:, 1] ** 2


def decompose_series(series: pd.Series, country: str) -> Decomposition:
    """Decompose ``series``, at daily frequency, by rolling medians.

    ``country`` selects the holiday calendar.
    """
    names = get_holiday_names(series.index, country)
    non_holiday = series.where(names.isna())
    weekday = series.index.day_of_week
    effects = np.zeros(7)
    # Backfitting: estimate the local level and the weekday effects in turn, each given the other.
    for _ in range(2):
        adjusted = non_holiday - effects[weekday]
        noise_sd = _estimate_noise_sd(adjusted)
        jumps = _detect_jumps(adjusted, noise_sd)
        level = _estimate_local_level(adjusted, jumps)
        is_outlier = (adjusted - level).abs() > OUTLIER_THRESHOLD * noise_sd
        weekdays = _estimate_weekday_effects(non_holiday - level)
        effects = weekdays["effect"].to_numpy()
    adjusted = series - effects[weekday]
    return Decomposition(
        adjusted=adjusted.where(names.isna() & ~is_outlier),
        outliers=(adjusted - level)[is_outlier],
        jumps=jumps,
        weekdays=weekdays,
        holidays=_estimate_holiday_effects(adjusted - level, noise_sd, names),
        holiday_names=names,
        country=country,
    )


def _estimate_noise_sd(series: pd.Series) -> pd.Series:
    """Return a robust rolling estimate of the noise standard deviation; NaN where it is zero."""
    absolute_differences = series.dropna().diff().abs()
    # The upper quartile of |x - y|, for independent normal x and y, is 1.63 standard deviations.
    sd = absolute_differences.rolling(91, center=True, min_periods=5).quantile(0.75) / 1.63
    return sd.where(sd > 1e-9).reindex(series.index, method="nearest")


def _detect_jumps(series: pd.Series, noise_sd: pd.Series) -> pd.Series:
    """Return the size of each level shift, indexed by its first date.

    A shift is the median of the next 7 observations minus that of the previous 7, detrended. It
    must exceed ``JUMP_THRESHOLD * noise_sd``, and by more where a window is incomplete.
    """
    observed = series.dropna()
    before = observed.shift().rolling(7, min_periods=3)
    after = observed[::-1].rolling(7, min_periods=3)
    # Near the end a window may have two middle values: use the median that minimises the shift.
    lower, higher = (after.quantile(0.5, interpolation=side) for side in ("lower", "higher"))
    shift = before.median().clip(lower.sort_index(), higher.sort_index()) - before.median()
    shift = shift.where(after.count().sort_index() >= 3)
    shift -= shift.rolling(29, center=True, min_periods=1).median()
    relative_precision = np.sqrt(2 / 7 / (1 / before.count() + 1 / after.count()))
    is_large = shift.abs() * relative_precision > JUMP_THRESHOLD * noise_sd[observed.index]
    if not is_large.any():
        return shift[is_large]
    # Consecutive dates around a jump all exceed the threshold: select the one with the largest
    # first difference in the direction of the shift.
    signed_difference = (observed.diff() * np.sign(shift))[is_large]
    return shift[signed_difference.groupby((~is_large).cumsum()[is_large]).idxmax()]


def _estimate_local_level(series: pd.Series, jumps: pd.Series) -> pd.Series:
    """Return the centred 15-day rolling median, within the segments between ``jumps``."""
    segments = series.groupby(series.index.isin(jumps.index).cumsum())
    windows = segments.rolling(15, center=True, min_periods=1)
    return windows.median().droplevel(0)


def _estimate_weekday_effects(residuals: pd.Series) -> pd.DataFrame:
    """Return the empirical Bayes ``effect`` and ``sd`` of each weekday.

    The recency-weighted means of the winsorised ``residuals`` are centred, then multiplied by
    ``prior_variance / (prior_variance + sampling_variance)``.
    """
    observed = residuals.dropna()
    weekday = observed.index.day_of_week.to_numpy()
    medians = observed.groupby(weekday).transform("median").to_numpy()
    limit = 5 * np.median(np.abs(observed.to_numpy() - medians))
    values = observed.to_numpy().clip(medians - limit, medians + limit)
    weights = 0.5 ** ((observed.index[-1] - observed.index).days.to_numpy() / WEEKDAY_HALF_LIFE)

    weight_sums = np.bincount(weekday, weights, 7)
    is_observed = weight_sums > 0
    means = np.bincount(weekday, weights * values, 7) / np.where(is_observed, weight_sums, 1)
    variance = np.average((values - means[weekday]) ** 2, weights=weights)
    effective_sample_size = weights.sum() ** 2 / (weights @ weights)
    sampling_variance = (
        variance * is_observed.sum() / max(effective_sample_size - is_observed.sum(), 1)
    )
    prior_variance = max(
        means[is_observed].var() * 7 / 6 - sampling_variance, sampling_variance / 4, 1e-12
    )
    reliability = is_observed * prior_variance / (prior_variance + sampling_variance)
    effect = reliability * (means - means[is_observed].mean())
    return pd.DataFrame({"effect": effect, "sd": np.sqrt((1 - reliability) * prior_variance)})


def _estimate_holiday_effects(
    residuals: pd.Series, noise_sd: pd.Series, names: pd.Series
) -> pd.DataFrame:
    """Return the posterior mean and standard deviation of each holiday's effect.

    The likelihood is ``residuals ~ Normal(effect, noise_sd)``, and the prior is the normal mixture
    of ``HOLIDAY_SDS`` and ``HOLIDAY_MIXTURE_WEIGHTS``.
    """
    precisions = noise_sd.where(residuals.notna()) ** -2
    terms = pd.DataFrame({"weight": precisions, "weighted_residual": precisions * residuals})
    sums = terms.groupby(names).sum()
    variance = 1 / (sums[["weight"]].to_numpy() + HOLIDAY_SDS**-2)
    mean = variance * sums[["weighted_residual"]].to_numpy()
    log_evidence = (
        np.log(HOLIDAY_MIXTURE_WEIGHTS * np.sqrt(variance) / HOLIDAY_SDS) + mean**2 / variance / 2
    )
    responsibilities = np.exp(
        log_evidence - np.logaddexp.reduce(log_evidence, axis=1, keepdims=True)
    )
    effect = (responsibilities * mean).sum(axis=1)
    posterior_variance = (responsibilities * (variance + (mean - effect[:, None]) ** 2)).sum(axis=1)
    return pd.DataFrame({"effect": effect, "sd": np.sqrt(posterior_variance)}, sums.index)
