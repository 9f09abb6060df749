"""Checks that compare a day with the others. Each sets suspect values to NaN in place."""

import numpy as np
import pandas as pd

from crowdlens.core.io.findings import Finding, format_count, format_value
from crowdlens.wordle.data.results.calendar import DAY
from crowdlens.wordle.data.results.layout import SHARES, ResultsLog
from crowdlens.wordle.lexicon import MAX_WORD_LENGTH, MIN_WORD_LENGTH
from crowdlens.wordle.lexicon.alphabets import get_language
from crowdlens.wordle.lexicon.dictionary import load_dictionary

NEIGHBOR_COUNT = 3
"""The number of days on each side that a count is compared with."""

COUNT_FACTOR = 2.0
HARD_SHARE_FACTOR = 1.25
"""The minimum ratios to the neighbours for an outlier. Holidays change counts by about 25%."""


def exclude_invalid_words(days: pd.DataFrame, language: str, log: ResultsLog) -> None:
    """Exclude words of another length, and unknown words with a trigram of no known word."""
    word, is_unverified = days["word"], ~days["is_verified"]
    log.exclude_values(
        days, word.notna() & ~word.str.isalpha(), "word", "Not made of letters alone."
    )
    lengths = days["word"].str.len()
    if lengths.isna().all():
        return
    modal_length = lengths.mode().iloc[0]
    if (lengths == modal_length).sum() >= 0.75 * lengths.count():
        reason = f"The other words have {modal_length:g} letters."
        log.exclude_values(days, is_unverified & (lengths != modal_length), "word", reason)

    word = days["word"][is_unverified & (lengths == modal_length)].dropna()
    if word.empty or not MIN_WORD_LENGTH <= modal_length <= MAX_WORD_LENGTH:
        return
    entries, name = load_dictionary(language, int(modal_length)), get_language(language).name
    unknown = word[~word.isin(entries["word"].tolist())]
    if len(unknown) > max(1, len(word) / 10):
        log.notes.append(
            f"{len(unknown):,} of {format_count(len(word), 'word')} are not {name}, "
            "so none was checked for spelling. If they are of another language, pass --language."
        )
    elif len(unknown):
        known_trigrams = set().union(
            *map(_get_trigrams, entries["word"][entries["known"]].tolist())
        )
        rare = unknown.index[[_get_trigrams(spelling) <= known_trigrams for spelling in unknown]]
        log.add(days.loc[rare], "word", f"Never seen in print, but spelt like {name}.", word, word)
        reason = f"No word, and not spelt like {name}. If it is right, say so in a correction."
        log.exclude_values(days, days["row"].isin(unknown.index.difference(rare)), "word", reason)


def exclude_copied_days(days: pd.DataFrame, log: ResultsLog) -> None:
    """Exclude days that share a count of at least 1,000 and all shares: one is a copy."""
    key = days[["reported", *SHARES[:-1]]]
    is_copy = key.duplicated(keep=False) & key.notna().all(axis=1) & (days["reported"] >= 1000)
    if is_copy.sum() < len(days) / 4:
        for column in ("reported", "hard_mode", "shares"):
            log.exclude_values(days, is_copy, column, "Another day has the same count and shares.")


def exclude_count_outliers(days: pd.DataFrame, log: ResultsLog) -> None:
    """Exclude counts and hard-mode shares that are outliers against the days on both sides."""
    reported = days["reported"].copy()
    is_count_outlier = _find_outliers(days["date"], reported, reported, COUNT_FACTOR)
    log.exclude_values(
        days, is_count_outlier, "reported", "Far from the neighbouring days' counts."
    )

    reason = "More than the number who reported."
    log.exclude_values(days, days["hard_mode"] > days["reported"], "hard_mode", reason)
    hard_counts = days["hard_mode"]
    is_share_outlier = _find_outliers(
        days["date"], hard_counts / days["reported"], hard_counts, HARD_SHARE_FACTOR
    )
    if is_count_outlier.any():
        is_share_outlier |= is_count_outlier & _find_outliers(
            days["date"], hard_counts, hard_counts, COUNT_FACTOR
        )
    log.exclude_values(
        days, is_share_outlier, "hard_mode", "Far from the neighbouring days' share of hard mode."
    )


def log_missing_days(days: pd.DataFrame, log: ResultsLog) -> None:
    """Log a finding for each run of missing days."""
    before = days["date"].shift()
    after_gap = days["date"] - before > DAY
    for start, end in zip(before[after_gap] + DAY, days["date"][after_gap] - DAY, strict=True):
        date_range = (
            format_value(start) if start == end else f"{format_value(start)} to {format_value(end)}"
        )
        reason = f"No row for {format_count((end - start).days + 1, 'day')}."
        log.findings.append(
            Finding(row=None, key=(None,), column="date", found=date_range, reason=reason)
        )


def _get_trigrams(word: str) -> set[str]:
    padded = f"^{word}$"
    return {padded[start : start + 3] for start in range(len(word))}


def _find_outliers(
    dates: pd.Series, values: pd.Series, player_counts: pd.Series, factor: float
) -> pd.Series:
    """Whether each log value deviates, in one direction, from the medians before and after it.

    A level shift agrees with one side, so it is no outlier. The threshold is ``log(factor)``,
    doubled where there is only one side, and raised for a noisy series or small ``player_counts``.
    A first or last day that agrees with its neighbour is kept, and so is a weekly pattern.
    """
    observed = values.dropna()
    if len(observed) < 2 * NEIGHBOR_COUNT:
        return pd.Series(False, values.index)
    sample_sizes = player_counts[observed.index] + 1
    log_values = np.log(
        observed.where(observed > 0, observed.median() / (sample_sizes.median() + 1)).clip(
            lower=1e-9
        )
    )

    def subtract_trailing_median(ordered: pd.Series) -> pd.Series:
        return ordered - ordered.shift().rolling(NEIGHBOR_COUNT, min_periods=1).median()

    before, after = (
        subtract_trailing_median(log_values),
        subtract_trailing_median(log_values[::-1])[::-1],
    )
    is_one_sided = before.isna() | after.isna()
    before, after = before.fillna(after), after.fillna(before)
    deviation = np.minimum(before.abs(), after.abs()).where(before * after > 0, 0)
    median_sample_size = sample_sizes.rolling(
        2 * NEIGHBOR_COUNT + 1, center=True, min_periods=1
    ).median()
    noise = np.maximum(3 * before.abs().quantile(0.75, "lower"), 6 / np.sqrt(median_sample_size))
    threshold = np.maximum(np.log(factor) * (1 + is_one_sided), noise)
    tolerance = np.log(factor) / 2
    step = log_values.diff().fillna(log_values.diff(-1)).abs()
    is_weekly = _matches_weekly_pattern(
        log_values, before.where(deviation > tolerance), dates[observed.index], tolerance
    )
    is_outlier = (deviation > threshold) & ~(is_one_sided & (step < tolerance)) & ~is_weekly
    return is_outlier.reindex(values.index, fill_value=False)


def _matches_weekly_pattern(
    log_values: pd.Series, jumps: pd.Series, dates: pd.Series, tolerance: float
) -> pd.Series:
    """Whether most same weekdays within two weeks agree with each day, in level or in jump."""
    features = pd.DataFrame({"level": log_values, "jump": jumps}).set_axis(pd.Index(dates))
    agreement_count = observed_count = np.zeros(len(features), int)
    for weeks in (-2, -1, 1, 2):
        shifted = features.reindex(features.index + 7 * weeks * DAY).to_numpy()
        agreement_count = agreement_count + (np.abs(shifted - features.to_numpy()) < tolerance).any(
            axis=1
        )
        observed_count = observed_count + ~np.isnan(shifted[:, 0])
    return pd.Series(2 * agreement_count > observed_count, log_values.index)
