"""Fitting the simulated crowd to a game's results, and saving it."""

from dataclasses import dataclass
from os import PathLike
from pathlib import PurePath

import numpy as np
import pandas as pd

from crowdlens.core.errors import check_level, prefix_errors
from crowdlens.core.io.reading import ReadOptions, Source, Upload
from crowdlens.core.io.tables import share_read_options
from crowdlens.core.result import Result, TableFactories
from crowdlens.core.stats.intervals import summarize_normal
from crowdlens.wordle.crowd import storage
from crowdlens.wordle.crowd.fitted import FittedCrowd
from crowdlens.wordle.crowd.training import build_game, select_usable_days, train_crowd
from crowdlens.wordle.data.results import Results, read_results
from crowdlens.wordle.data.results.corrections import CORRECTIONS_LAYOUT
from crowdlens.wordle.data.results.layout import RESULTS_LAYOUT
from crowdlens.wordle.data.word_lists import WORDS_LAYOUT, WordSource
from crowdlens.wordle.data.word_tables import OPENERS_LAYOUT
from crowdlens.wordle.lexicon import find_modal_length, validate_word
from crowdlens.wordle.outcomes.protocol import OUTCOMES
from crowdlens.wordle.outcomes.shares import compute_mean_guesses, shares_of
from crowdlens.wordle.schema import Mode


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Fit(Result):
    """A crowd fitted to results.

    Attributes
    ----------
    days
        ``date, word, mean_guesses, try1..try6, fail`` as observed, and each again with the prefix
        ``expected_`` as its leave-one-out forecast.
    parameters
        ``group, term, effect, effect_low, effect_high``: effects on the log of a word's recall,
        or on the log odds of a move.
    input_notes
        The subset of ``notes`` about reading the input files.
    """

    crowd: FittedCrowd
    days: pd.DataFrame
    parameters: pd.DataFrame
    level: float
    input_notes: tuple[str, ...] = ()

    def get_table_factories(self) -> TableFactories:
        return {
            "summary": self._build_summary,
            "days": lambda: self.days,
            "parameters": lambda: self.parameters,
        }

    def save(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Write the fit as JSON, for the ``fit`` option of predict, explain and rank.

        An existing file that is not a saved fit is replaced only if ``force`` is true.
        """
        storage.FIT_FORMAT.write_file(
            path, storage.serialize_crowd(self.crowd).encode(), force=force
        )

    def _build_summary(self) -> pd.DataFrame:
        names = ["mean_guesses", *OUTCOMES]
        observed, expected = self.days[names], self.days[[f"expected_{name}" for name in names]]
        return pd.DataFrame(
            {
                "outcome": names,
                "average": observed.mean().to_numpy(),
                "spread": observed.std().to_numpy(),
                "left_out_error": np.sqrt(
                    np.mean((observed.to_numpy() - expected.to_numpy()) ** 2, 0)
                ),
            }
        )


type FitSource = Fit | FittedCrowd | str | PathLike[str] | Upload
"""A fit, its crowd, or a saved fit's file."""


def fit(
    source: Source | Results,
    *,
    mode: Mode | None = None,
    language: str | None = None,
    corrections: Source | None = None,
    lexicon: WordSource | None = None,
    openers: Source | None = None,
    prior: FitSource | None = None,
    name: str | None = None,
    level: float = 0.9,
    seed: int = 0,
    jobs: int | None = None,
    reading: ReadOptions = ReadOptions(),
) -> Fit:
    """Fit a population of simulated players to daily results.

    Parameters
    ----------
    source
        Results with a word and seven shares on at least 14 days.
    mode
        Which players to fit, from a file that lists normal and hard mode apart.
    language
        The ISO 639 code of the words' language.
    corrections
        As in ``read_results``.
    lexicon
        The words that the game accepts; by default, the built-in list for ``language``.
    openers
        A table of ``word, count``, and optionally ``mode``: how often each first guess is played.
    prior
        An earlier fit, possibly to other players, whose parameters replace the default prior means.
    name
        The label of these players in notes; by default, derived from the file name.
    """
    check_level(level)
    reading = share_read_options(
        reading,
        (source, RESULTS_LAYOUT),
        (corrections, CORRECTIONS_LAYOUT),
        (lexicon, WORDS_LAYOUT),
        (openers, OPENERS_LAYOUT),
    )
    results = read_results(
        source, mode=mode, language=language, corrections=corrections, reading=reading
    )
    prior_crowd = None if prior is None else get_crowd(prior)
    mode = results.mode
    with prefix_errors(results.name):
        days = select_usable_days(results.days)
        length = find_modal_length(days["word"], results.language)
        for word in days["word"]:
            validate_word(word, results.language, length)
    game, lexicon_notes = build_game(
        days, language=results.language, words=lexicon, openers=openers, mode=mode, reading=reading
    )
    crowd, expected = train_crowd(
        game,
        days,
        mode=mode,
        source=name or f"the players in {PurePath(results.name).name}",
        prior=prior_crowd,
        rng=np.random.default_rng(seed),
        jobs=jobs,
    )
    observed = days[["date", "word"]].assign(mean_guesses=compute_mean_guesses(shares_of(days)))
    expected.insert(0, "mean_guesses", compute_mean_guesses(shares_of(expected)))
    table = pd.concat([observed, days[list(OUTCOMES)], expected.add_prefix("expected_")], axis=1)
    error_note = (
        "left_out_error is the root mean square error of each day's forecast from all the other "
        "days, later ones included. For errors on the future, run `wordle backtest`."
    )
    return Fit(
        crowd=crowd,
        days=table.reset_index(drop=True),
        parameters=_tabulate_parameters(crowd, level),
        level=level,
        input_notes=(*results.notes, *lexicon_notes),
        notes=(*results.notes, *lexicon_notes, crowd.describe(), error_note),
    )


def get_crowd(source: FitSource) -> FittedCrowd:
    """Return the crowd of ``source``, loading it if ``source`` is a file."""
    if isinstance(source, Fit):
        return source.crowd
    return source if isinstance(source, FittedCrowd) else storage.load_crowd(source)


def _tabulate_parameters(crowd: FittedCrowd, level: float) -> pd.DataFrame:
    table = pd.DataFrame(
        [name.split(".") for name in crowd.game.parameter_names], columns=["group", "term"]
    )
    table = table.assign(**summarize_normal("effect", crowd.population, crowd.population_sd, level))
    return table[crowd.population_sd > 0].reset_index(drop=True)
