"""Building a game and fitting a crowd from a table of days."""

from dataclasses import replace

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats
from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.wordle.crowd.error_model import ErrorModel
from crowdlens.wordle.crowd.estimation import estimate_population
from crowdlens.wordle.crowd.fitted import FittedCrowd
from crowdlens.wordle.crowd.observations import Observations
from crowdlens.wordle.crowd.simulator.game import Game
from crowdlens.wordle.crowd.simulator.prior import IMPOSSIBLE_LOG_ODDS, get_prior
from crowdlens.wordle.data.word_lists import WordSource, describe_dropped, read_word_list
from crowdlens.wordle.data.word_tables import read_openers
from crowdlens.wordle.dates import select_known_days
from crowdlens.wordle.difficulty import MAX_NOISE_FRACTION, DifficultyLevels, compute_noise_fraction
from crowdlens.wordle.lexicon import Lexicon, find_modal_length, load_lexicon
from crowdlens.wordle.outcomes.protocol import OUTCOMES
from crowdlens.wordle.outcomes.shares import compute_mean_guesses

MIN_TRAINING_DAYS = 14

MAX_UNEXPLAINED_FRACTION = 0.5
"""Of the variance of daily mean guesses. A larger fraction suggests an unreported small sample."""


def select_usable_days(days: pd.DataFrame) -> pd.DataFrame:
    """Return the days with a word and all seven shares; raise ``InputError`` if too few remain."""
    return select_known_days(days, ["date", "word", *OUTCOMES], needed=MIN_TRAINING_DAYS)


def read_lexicon(
    source: WordSource | None, language: str, length: int, reading: ReadOptions
) -> tuple[Lexicon, list[str]]:
    """Return the lexicon in ``source``, or the default for ``language``, and input notes."""
    if source is None:
        return load_lexicon(language, length), []
    word_list = read_word_list(source, reading=reading)
    words, dropped = word_list.select_playable(language, length)
    return load_lexicon(language, length, words), [*word_list.notes, *describe_dropped(dropped)]


def build_game(
    days: pd.DataFrame,
    *,
    language: str,
    words: WordSource | None,
    openers: Source | None,
    mode: str,
    reading: ReadOptions = ReadOptions(),
) -> tuple[Game, list[str]]:
    """Return the game with the word length of ``days``, and notes on the ``words`` source."""
    lexicon, notes = read_lexicon(
        words, language, find_modal_length(days["word"], language), reading
    )
    opener_counts = {} if openers is None else read_openers(openers, lexicon, mode, reading)
    return Game(lexicon.extend_words(opener_counts), opener_counts), notes


def train_crowd(
    game: Game,
    days: pd.DataFrame,
    *,
    mode: str,
    rng: np.random.Generator,
    source: str = "the players given",
    prior: FittedCrowd | None = None,
    jobs: int | None = None,
) -> tuple[FittedCrowd, pd.DataFrame]:
    """Fit a crowd to usable ``days``. The population of ``prior``, if given, is the prior mean.

    Return the crowd, and each day's leave-one-out forecast in percent.
    """
    observed = Observations.from_days(days.assign(word=game.lexicon.validate_words(days["word"])))
    prior_mean, prior_sd = np.array(
        [get_prior(name, hard_mode=mode == "hard") for name in game.parameter_names]
    ).T
    if game.openers:  # The counts fix the favourites' proportions; estimate only their total.
        prior_sd[
            [
                name.startswith("opener.") and name != "opener.favourite"
                for name in game.parameter_names
            ]
        ] = 0
    if prior is not None:
        prior_population = prior.transfer_population(game)
        prior_mean = np.where(
            (prior_sd > 0) & (prior_population > IMPOSSIBLE_LOG_ODDS), prior_population, prior_mean
        )
    estimate = estimate_population(game, observed, prior_mean, prior_sd, rng=rng, jobs=jobs)
    crowd = FittedCrowd(
        game=game,
        population=estimate.population,
        population_sd=estimate.population_sd,
        calibration=estimate.calibration,
        error_model=ErrorModel.fit(observed, estimate.loo_shares),
        levels=DifficultyLevels.from_days(days),
        mode=mode,
        source=source,
        day_count=len(days),
        jobs=jobs,
    )
    if _are_means_noisy(observed, estimate.loo_shares):
        crowd = replace(
            crowd, levels=DifficultyLevels.from_mean_guesses(crowd.reference_mean_guesses)
        )
    return crowd, pd.DataFrame(100 * estimate.loo_shares, days.index, OUTCOMES)


def _are_means_noisy(observed: Observations, loo_shares: Floats) -> bool:
    """Return whether sampling noise would distort the quantiles of the daily mean guesses."""
    if compute_noise_fraction(observed.shares, observed.player_counts) > MAX_NOISE_FRACTION:
        return True
    means = compute_mean_guesses(observed.shares)
    return bool(
        np.var(means - compute_mean_guesses(loo_shares)) > MAX_UNEXPLAINED_FRACTION * np.var(means)
    )
