"""The crowd model's options, as an ``OutcomeModel``."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from crowdlens.wordle.crowd.fitted import FittedCrowd
from crowdlens.wordle.crowd.training import build_game, select_usable_days, train_crowd
from crowdlens.wordle.schema import Mode


@dataclass(frozen=True, kw_only=True)
class Crowd:
    """A population of simulated players, fitted from round prior values on the days given.

    Attributes
    ----------
    mode
        Which players the days describe. Those in hard mode never probe.
        By default, like ``language``, it is that of the data.
    words
        A file of the words that the game accepts, in place of the language's own.
    openers
        A table of ``word, count``: how often each first guess is played.
    jobs
        How many cores to use; all of them by default.
    """

    mode: Mode | None = None
    language: str | None = None
    words: str | None = None
    openers: str | None = None
    jobs: int | None = None

    def fit(self, days: pd.DataFrame, *, rng: np.random.Generator) -> FittedCrowd:
        """Fit cleaned ``days``, excluding those with a missing or unreliable word or shares."""
        days = select_usable_days(days)
        language, mode = self.language or "en", self.mode or "all"
        game, _ = build_game(
            days, language=language, words=self.words, openers=self.openers, mode=mode
        )
        return train_crowd(game, days, mode=mode, rng=rng, jobs=self.jobs)[0]
