"""A fitted crowd model, and its forecasts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats, Ints
from crowdlens.wordle.crowd.calibration import HazardCalibration, to_day_numbers
from crowdlens.wordle.crowd.error_model import ErrorModel
from crowdlens.wordle.crowd.simulator import simulate_outcomes
from crowdlens.wordle.crowd.simulator.features import is_letter_feature
from crowdlens.wordle.crowd.simulator.game import Game
from crowdlens.wordle.difficulty import DifficultyLevels
from crowdlens.wordle.lexicon import Lexicon
from crowdlens.wordle.outcomes.protocol import OutcomeForecast
from crowdlens.wordle.outcomes.shares import compute_mean_guesses

DEFAULT_GAME_COUNT = 4000
"""The number of games simulated per word."""

REFERENCE_ANSWER_COUNT = 400
"""The size of the sample of likely answers with which a word is compared."""


def spawn_simulation_seed(rng: np.random.Generator) -> int:
    """Return a seed for the simulator from a child of ``rng``, consuming none of its draws."""
    return int(rng.spawn(1)[0].integers(2**63))


@dataclass(frozen=True, kw_only=True, eq=False)
class FittedCrowd:
    """A fitted population of players, with its calibration and error model.

    Attributes
    ----------
    population, population_sd
        The value of each parameter in ``game.parameter_names``, and its posterior standard
        deviation.
    mode
        The players that were fitted: all, normal or hard.
    source, day_count
        A description of those players, and the number of days fitted.
    is_calibrated
        Whether the fitted results came from ``game``.
    """

    game: Game
    population: Floats
    population_sd: Floats
    calibration: HazardCalibration
    error_model: ErrorModel
    levels: DifficultyLevels
    mode: str
    source: str
    day_count: int
    is_calibrated: bool = True
    jobs: int | None = None

    @property
    def period(self) -> tuple[pd.Timestamp, pd.Timestamp]:
        """The first and last days fitted."""
        first, last = pd.to_datetime(self.calibration.knots[[0, -1]], unit="D")
        return first, last

    def replace_jobs(self, jobs: int | None) -> FittedCrowd:
        """Return this crowd, set to simulate on ``jobs`` cores."""
        return self if jobs == self.jobs else replace(self, jobs=jobs)

    def describe(self) -> str:
        """Return a note that identifies the players and the period that were fitted."""
        first, last = self.period
        players = f"{self.source}, {'all modes' if self.mode == 'all' else f'{self.mode} mode'}"
        if self.is_calibrated:
            period = f"from {first:%Y-%m-%d} to {last:%Y-%m-%d}"
            return f"Fitted to {players}: {self.day_count:,} days {period}."
        return (
            f"Uncalibrated: nothing has been fitted to {self.game.lexicon.game}. Its players are "
            f"assumed to behave like {players}. Trust the order of words more than the figures, "
            "until you run `wordle fit` on this game's own results."
        )

    def forecast(
        self, schedule: pd.DataFrame, *, draws: int, rng: np.random.Generator
    ) -> OutcomeForecast:
        """Forecast each row of ``schedule``, which has the columns ``date`` and ``word``."""
        words, days = (
            self.game.lexicon.validate_words(schedule["word"]),
            to_day_numbers(schedule["date"]),
        )
        shares = self.predict_shares(words, days, seed=spawn_simulation_seed(rng))
        return self.sample_predictive(shares, days, draw_count=draws, rng=rng)

    def predict_shares(
        self, words: Sequence[str], days: Ints, *, seed: int, game_count: int = DEFAULT_GAME_COUNT
    ) -> Floats:
        """Return the expected fractions for ``words`` on ``days``, shaped (words, 7)."""
        simulated_shares = simulate_outcomes(
            self.game, self.population, words, game_count=game_count, seed=seed, jobs=self.jobs
        )
        features = self.game.compute_answer_features(words)
        return self.calibration.apply(simulated_shares, features, days)

    def sample_predictive(
        self, shares: Floats, days: Ints, *, draw_count: int, rng: np.random.Generator
    ) -> OutcomeForecast:
        """Sample the predictive distribution around ``shares`` on day numbers ``days``.

        ``shares`` are fractions, shaped (days, 7). The forecast is in percent.
        """
        horizons = np.abs(days - days.clip(*self.calibration.knots[[0, -1]]))
        rates = self.error_model.sample_rates(shares, horizons, draw_count, rng)
        player_count = self.error_model.player_count
        if player_count is None:
            return OutcomeForecast(100 * shares, 100 * rates)
        sampled_shares = rng.multinomial(player_count, rates) / player_count
        return OutcomeForecast(100 * shares, 100 * sampled_shares, 100 * rates)

    @cached_property
    def reference_mean_guesses(self) -> Floats:
        """The expected mean guesses of each reference answer, on the last fitted day."""
        words = self.game.lexicon.select_likely_answers(REFERENCE_ANSWER_COUNT)
        last_day = np.full(len(words), self.calibration.knots[-1])
        return compute_mean_guesses(self.predict_shares(words, last_day, seed=0, game_count=250))

    def transfer_population(self, game: Game) -> Floats:
        """Return the population for ``game``. Letter features transfer only within a language."""
        is_same_language = game.lexicon.language == self.game.lexicon.language
        return game.build_population(
            {
                name: value
                for name, value in zip(self.game.parameter_names, self.population, strict=True)
                if is_same_language or not is_letter_feature(name.partition(".")[2])
            }
        )

    def transfer_to(self, lexicon: Lexicon) -> FittedCrowd:
        """Return an uncalibrated crowd for ``lexicon``, with the word effects' scale doubled."""
        game = Game(lexicon)
        effects = dict(zip(self.game.feature_names, self.calibration.effects, strict=True))
        transferred = replace(
            self,
            game=game,
            population=self.transfer_population(game),
            population_sd=np.full(len(game.parameter_names), np.nan),
            calibration=replace(self.calibration, effects=game.stack_feature_effects(effects)),
            error_model=ErrorModel(4 * self.error_model.covariance),
            is_calibrated=False,
        )
        return replace(
            transferred,
            levels=DifficultyLevels.from_mean_guesses(transferred.reference_mean_guesses),
        )
