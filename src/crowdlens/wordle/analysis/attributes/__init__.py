"""Associations of word attributes with difficulty, the hard-mode share and the report count."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, cast

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats
from crowdlens.core.errors import InputError, check_level, prefix_errors
from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.core.result import Result, TableFactories
from crowdlens.wordle.analysis.attributes import effects, forest_checks
from crowdlens.wordle.data.results import Results, read_results
from crowdlens.wordle.dates import select_known_days
from crowdlens.wordle.lexicon.attributes import ATTRIBUTES, measure_words
from crowdlens.wordle.models import build_outcome_model
from crowdlens.wordle.outcomes.protocol import OUTCOMES
from crowdlens.wordle.outcomes.shares import compute_mean_guesses, normalize_shares, shares_of

if TYPE_CHECKING:
    from crowdlens.wordle.outcomes.forest import FittedForest, Forest

RESPONSES = {
    "mean_guesses": "the mean number of guesses",
    "hard_share": "the hard-mode share",
    "reported": "the number of reports",
}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Attributes(Result):
    """Word attributes, and their associations with each day's results.

    Tables
    ------
    effects
        Each attribute's partial effect on mean guesses, the hard-mode share and the count.
    correlations, gaps
        The published tests: correlations with the score, and its medians by group.
    words
        Each day's attributes and results.
    importances, noise, forest
        The published forest's importances, its sensitivity to noise, and its errors.
    """

    words: pd.DataFrame
    effects: pd.DataFrame
    forest_spec: str
    seed: int
    jobs: int | None

    def get_table_factories(self) -> TableFactories:
        return {
            "effects": lambda: self.effects,
            "correlations": lambda: effects.compute_correlations(self.words),
            "gaps": lambda: effects.compute_group_gaps(self.words),
            "words": lambda: self.words,
            "importances": lambda: forest_checks.get_importances(self.forest),
            "noise": lambda: forest_checks.measure_noise_sensitivity(
                self.forest, np.random.default_rng(self.seed)
            ),
            "forest": lambda: forest_checks.summarize_residuals(
                self.forest, self._nested_residuals
            ),
        }

    @cached_property
    def forest(self) -> FittedForest:
        """The published forest, fitted to all days."""
        return self._model.fit(self.words, rng=np.random.default_rng(self.seed))

    @cached_property
    def _nested_residuals(self) -> Floats:
        return self._model.compute_nested_residuals(
            self.words, seed=self.seed % 2**32, jobs=self.jobs
        )

    @property
    def _model(self) -> Forest:
        return cast("Forest", build_outcome_model(self.forest_spec))


def compute_published_score(shares: Floats) -> Floats:
    """Return the published score, ``(sum(k * p[k] for k in 1..6) + p[fail]) / 2``.

    ``p`` is ``shares``, shaped (..., 7), scaled to sum to 1.
    """
    return normalize_shares(shares) / 100 @ np.array([1, 2, 3, 4, 5, 6, 1]) / 2


def analyse_attributes(
    source: Source | Results,
    *,
    search: bool = False,
    level: float = 0.9,
    seed: int = 0,
    jobs: int | None = None,
    reading: ReadOptions = ReadOptions(),
) -> Attributes:
    """Measure each day's word, and test each attribute's association with the results.

    Parameters
    ----------
    source
        Daily results with words and shares.
    search
        Grid-search the forest, and score it by nested cross-validation. Otherwise it has the
        published settings.
    level
        The simultaneous coverage probability of all the effects' intervals.
    """
    check_level(level)
    results = read_results(source, reading=reading)
    with prefix_errors(results.name):
        select_known_days(results.days, ["word", *OUTCOMES], needed=effects.MIN_DAYS)
    days = results.days.dropna(subset="word").reset_index(drop=True)
    words = pd.concat(
        [days[["date", "word"]], measure_words(days["word"], results.language)], axis=1
    ).assign(
        score=compute_published_score(shares_of(days)),
        mean_guesses=compute_mean_guesses(shares_of(days)),
        hard_share=days["hard_mode"] / days["reported"],
        **days[["reported", *OUTCOMES]],
    )
    if words["score"].nunique() < 2 or words["word"].nunique() < effects.MIN_DAYS / 2:
        raise InputError(
            f"{results.name}: the analysis needs at least {effects.MIN_DAYS // 2} distinct words "
            f"and 2 distinct results; got {words['word'].nunique()} and {words['score'].nunique()}."
        )
    table = effects.estimate_partial_effects(words, level)
    return Attributes(
        words=words,
        effects=table,
        forest_spec=f"{'forest' if search else 'forest-fixed'}:language={results.language}",
        seed=seed,
        jobs=jobs,
        notes=(
            *results.notes,
            "Each effect is per standard deviation, or of being in the group (parts of speech "
            "against nouns), with the other attributes, the weekday and the trend held fixed. "
            f"The {len(table)} intervals hold together with probability {100 * level:g}%.",
            *(
                _describe_effects(response, rows)
                for response, rows in table.groupby("response", sort=False)
            ),
        ),
    )


def _describe_effects(response: str, rows: pd.DataFrame) -> str:
    significant = rows[rows["significant"]]
    if significant.empty:
        return f"No attribute clearly moves {RESPONSES[response]} once the trend is removed."
    clauses = [
        f"{'rises' if is_positive else 'falls'} with "
        + ", ".join(ATTRIBUTES.get(name, f"part of speech ({name})") for name in names)
        for is_positive, names in significant.groupby(significant["effect"] > 0)["attribute"]
    ]
    return f"{RESPONSES[response].capitalize()} {'; it '.join(clauses)}."
