"""Comparison of the default difficulty levels with two published clusterings, on held-out days."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from crowdlens.core.errors import InputError, check_level, prefix_errors
from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.core.io.tables import share_read_options
from crowdlens.core.registry import apply_defaults, get_model_label
from crowdlens.core.result import Result, TableFactories
from crowdlens.wordle.analysis.clusterings import compute_difficulty_rate
from crowdlens.wordle.analysis.level_study import marks, schemes
from crowdlens.wordle.analysis.level_study.schemes import Scheme
from crowdlens.wordle.backtesting.folds import Fold, FoldPlan, get_test_start
from crowdlens.wordle.data.results import Results, read_results
from crowdlens.wordle.data.results.corrections import CORRECTIONS_LAYOUT
from crowdlens.wordle.data.results.layout import RESULTS_LAYOUT
from crowdlens.wordle.lexicon.attributes import measure_words
from crowdlens.wordle.models import build_outcome_model
from crowdlens.wordle.outcomes.protocol import OutcomeForecast, OutcomeModel
from crowdlens.wordle.outcomes.shares import compute_mean_guesses, shares_of, with_shares
from crowdlens.wordle.schema import Mode
from crowdlens.wordle.validation import validate_outcome_forecast

MIN_DAYS = 20
DRAW_COUNT = 500


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class LevelStudy(Result):
    """Three schemes of levels: ``default``, and k-means on the ``rate`` or ``distribution``.

    Levels are numbered from 1, the easiest.

    Tables
    ------
    scores, confusion, precision, days
        The accuracy of each model's forecast of each scheme's level, on held-out days.
    levels, marks, words
        From all days: each level's size, its distinguishing attributes, and each day's levels.
    labels
        The agreement with the user's labels, if any were given.
    """

    frames: Mapping[str, pd.DataFrame]

    def get_table_factories(self) -> TableFactories:
        return {name: frame.copy for name, frame in self.frames.items()}


def compare_levels(
    source: Source | Results,
    *,
    start: str | datetime.date | None = None,
    models: Sequence[str | OutcomeModel] = ("crowd", "forest"),
    labels: Source | None = None,
    mode: Mode | None = None,
    language: str | None = None,
    corrections: Source | None = None,
    level: float = 0.9,
    seed: int = 0,
    jobs: int | None = None,
    reading: ReadOptions = ReadOptions(),
) -> LevelStudy:
    """Group days by difficulty in three ways, and test how well each level can be forecast.

    Parameters
    ----------
    source
        Daily results with words and shares.
    start
        The first held-out day; by default the last fifth is held out. Models and the thresholds
        between levels are fitted on the days before it.
    models
        The models of the distribution whose forecasts are classified.
    labels
        A table of ``word, level`` to compare the levels with.
    mode, language, corrections
        As in ``read_results``.
    """
    check_level(level)
    reading = share_read_options(
        reading, (source, RESULTS_LAYOUT), (corrections, CORRECTIONS_LAYOUT), (labels, marks.LABELS)
    )
    results = read_results(
        source, mode=mode, language=language, corrections=corrections, reading=reading
    )
    mode = results.mode
    user_labels = None if labels is None else marks.read_labels(labels, results.language, reading)
    requested = {
        get_model_label(spec): apply_defaults(
            build_outcome_model(spec), language=results.language, mode=mode, jobs=jobs
        )
        for spec in ([models] if isinstance(models, str) else models)
    }
    with prefix_errors(results.name):
        days = with_shares(results.days, needed=MIN_DAYS, also=("word",)).reset_index(drop=True)
    plan = FoldPlan(start=get_test_start(days, start, 0.2), origins=1, every=None, horizon=None)
    (fold,) = plan.make_folds(results, days)
    with prefix_errors(f"{results.name}, up to {fold.origin:%Y-%m-%d}"):
        training_schemes = schemes.fit_schemes(with_shares(fold.past, needed=MIN_DAYS), seed)
        forecasts = {
            name: _forecast_fold(name, model, fold, seed) for name, model in requested.items()
        }

    frames = _score_schemes(training_schemes, forecasts, fold.future)
    frames |= _describe_levels(days, results.language, level, seed)
    default_differences = frames["marks"][frames["marks"]["scheme"] == "default"]
    notes = [
        *results.notes,
        f"Models and borders were fitted up to {fold.origin:%Y-%m-%d}, and scored on the "
        f"{len(fold.future)} later days. The levels, marks and words tables describe all days.",
        *marks.describe_differences(default_differences),
    ]
    if user_labels is not None:
        frames["labels"] = _match_labels(
            frames["words"], user_labels, list(training_schemes), results.name
        )
        if absent_count := (~user_labels.index.isin(days["word"])).sum():
            notes.append(f"Labelled words with no result in the data are left out: {absent_count}.")
    return LevelStudy(frames=frames, notes=tuple(notes))


def _forecast_fold(name: str, model: OutcomeModel, fold: Fold, seed: int) -> OutcomeForecast:
    forecast = fold.forecast(model, ["date", "word"], draws=DRAW_COUNT, seed=seed)
    return validate_outcome_forecast(name, forecast, len(fold.future))


def _score_schemes(
    fitted_schemes: dict[str, Scheme], forecasts: dict[str, OutcomeForecast], future: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    """Return the ``scores``, ``confusion``, ``precision`` and ``days`` tables."""
    scores, days, counts = {}, {}, {}
    for name, scheme in fitted_schemes.items():
        for model, forecast in forecasts.items():
            classified = schemes.classify_days(scheme, shares_of(future), forecast)
            summary = schemes.summarize_accuracy(classified) | {"silhouette": scheme.silhouette}
            scores[name, model] = pd.DataFrame([summary])
            days[name, model] = future[["date", "word"]].join(classified)
            counts[name, model] = schemes.compute_confusion_counts(classified, len(scheme.names))
    precision = {key: schemes.compute_level_scores(table) for key, table in counts.items()}
    tables = {"scores": scores, "confusion": counts, "precision": precision, "days": days}
    return {
        name: _concat_tables(tables_by_key, "scheme", "model")
        for name, tables_by_key in tables.items()
    }


def _describe_levels(
    days: pd.DataFrame, language: str, level: float, seed: int
) -> dict[str, pd.DataFrame]:
    """Return the ``levels``, ``marks`` and ``words`` tables, from schemes fitted to ``days``."""
    shares = shares_of(days)
    words = days[["date", "word", "fail"]].assign(
        mean_guesses=compute_mean_guesses(shares),
        difficulty_rate=compute_difficulty_rate(shares, shares),
    )
    words = words.join(measure_words(days["word"], language))
    sizes, differences = {}, {}
    for name, scheme in schemes.fit_schemes(days, seed).items():
        levels = words[f"{name}_level"] = pd.Series(scheme.classify(shares) + 1, name="level")
        groups = words.groupby(levels)
        size = groups.size()
        names = [scheme.names[number - 1] for number in size.index]
        summary = pd.DataFrame({"name": names, "days": size, "share": size / len(words)})
        sizes[name] = summary.join(groups[["mean_guesses", "fail"]].mean())
        differences[name] = marks.compute_attribute_differences(words, levels, level)
    return {
        "levels": _concat_tables(sizes, "scheme"),
        "marks": _concat_tables(differences, "scheme"),
        "words": words,
    }


def _match_labels(
    words: pd.DataFrame, labels: pd.Series, scheme_names: list[str], source_name: str
) -> pd.DataFrame:
    if not labels.index.isin(words["word"]).any():
        raise InputError(f"None of the labelled words has a result in {source_name}.")
    by_word = words.set_index("word")
    return pd.DataFrame(
        {"scheme": name} | marks.compute_agreement(by_word[f"{name}_level"], labels)
        for name in scheme_names
    )


def _concat_tables(tables: dict, *keys: str) -> pd.DataFrame:
    """Concatenate ``tables`` under ``keys``, and turn each named index level into a column."""
    table = pd.concat(tables, names=keys)
    return table.reset_index([name for name in table.index.names if name]).reset_index(drop=True)
