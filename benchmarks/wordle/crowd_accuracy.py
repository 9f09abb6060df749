"""The crowd model's scores on held-out days, and an ablation study.

Run ``python -m benchmarks.wordle.crowd_accuracy``. Add the argument ``parts`` for the ablations.
"""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.timing import DATA_DIRECTORY
from crowdlens.core.stats.intervals import compute_interval, is_covered
from crowdlens.wordle.crowd.estimation import estimate_population
from crowdlens.wordle.crowd.model import Crowd
from crowdlens.wordle.crowd.observations import Observations
from crowdlens.wordle.crowd.simulator.features import is_letter_feature
from crowdlens.wordle.crowd.simulator.game import Game
from crowdlens.wordle.crowd.simulator.prior import IMPOSSIBLE_LOG_ODDS, get_prior
from crowdlens.wordle.crowd.training import select_usable_days
from crowdlens.wordle.data.results import read_results
from crowdlens.wordle.lexicon import Lexicon, load_lexicon
from crowdlens.wordle.outcomes.shares import compute_mean_guesses, shares_of

CONTEST = "Problem_C_Data_Wordle.xlsx", "2022-10-20"
NYT = "nyt_2023_2024.csv", "2024-06-30"
BY_MODE = "nyt_2023_2024_by_mode.csv", "2024-06-30"

# A predicate on (group, term) for each component. Ablation fixes the matching coefficients at
# zero, and disables the matching moves.
ABLATIONS: dict[str, Callable[[str, str], bool]] = {
    "word frequency": lambda _, term: term in ("frequency", "rare", "everyday"),
    "repeated letters": lambda _, term: (
        "repeat" in term or term in ("double_letter", "first_letter_again")
    ),
    "spelling patterns": lambda _, term: any(
        part in term for part in ("common_", "rarest", "usual", "oddest", "cluster", "vowel")
    ),
    "tastes for letters": lambda _, term: is_letter_feature(term),
    "grammar": lambda _, term: term in ("plural", "past", "verb"),
    "recall that changes by turn": lambda group, _: group == "late",
    "probes": lambda group, _: group == "probe",
    "probing in traps": lambda _, term: term == "trap",
    "stalls": lambda group, _: group == "stall",
    "looking it up": lambda group, _: group == "look_up",
    "players who differ": lambda _, term: term in ("style", "skill"),
}


def score_crowd(
    file_name: str, last_day: str, *, players: str = "all", **options: Any
) -> dict[str, float]:
    """Fit ``Crowd(**options)`` up to ``last_day``, and score it on the later days' ``players``."""
    path, rng = DATA_DIRECTORY / "wordle" / file_name, np.random.default_rng(0)
    model = Crowd(**options)
    crowd = model.fit(read_results(path, mode=model.mode).until(last_day).days, rng=rng)
    results = read_results(path, mode=players)
    test_days = select_usable_days(results.days[results.days["date"] > last_day])
    forecast, observed = crowd.forecast(test_days, draws=2000, rng=rng), shares_of(test_days)

    draws = forecast.draws.round() if results.rounding == 1 else forecast.draws
    coverage = 100 * is_covered(observed, *compute_interval(draws, 0.9)).mean(axis=0)
    guesses = pd.DataFrame(
        {
            "observed": compute_mean_guesses(observed),
            "forecast": compute_mean_guesses(forecast.mean),
        }
    )
    level_error = np.ptp(crowd.levels.classify_guesses(guesses.to_numpy()), axis=1)
    return {
        "days": len(test_days),
        "mse": np.mean((observed - forecast.mean) ** 2),
        "cover_2_to_6": coverage[1:6].mean(),
        "least_cover": coverage.min(),
        "spearman": guesses.corr("spearman").iloc[0, 1],
        "level_right": 100 * np.mean(level_error == 0),
        "level_adjacent": 100 * np.mean(level_error <= 1),
    }


def score_variants() -> pd.DataFrame:
    openers = str(DATA_DIRECTORY / "wordle/nyt_openers_2023.csv")
    rows = {
        "contest": score_crowd(*CONTEST),
        "NYT": score_crowd(*NYT),
        "NYT, with the opener table": score_crowd(*NYT, openers=openers),
        "NYT normal mode": score_crowd(*BY_MODE, players="normal", mode="normal"),
        "NYT hard mode": score_crowd(*BY_MODE, players="hard", mode="hard"),
        "NYT hard mode, from all players": score_crowd(*BY_MODE, players="hard"),
    }
    return pd.DataFrame(rows).T


def run_ablations() -> pd.DataFrame:
    """Return the leave-one-out MSE on the training days, refitted without each component."""
    lexicon = load_lexicon()
    game = Game(lexicon)
    full_prior = np.array([get_prior(name) for name in game.parameter_names])
    variants = {
        "nothing": (game, full_prior),
        "fitting the population": (game, full_prior * [1, 0]),
    }
    variants["doubtful words"] = (
        Game(Lexicon("en", lexicon.entries[lexicon.entries["listed"]])),
        full_prior,
    )
    variants["famous openers"] = Game(lexicon, {"about": 1}), full_prior
    for component, matches in ABLATIONS.items():
        prior = full_prior.copy()
        for index, name in enumerate(game.parameter_names):
            if matches(*name.split(".")):
                prior[index] = IMPOSSIBLE_LOG_ODDS * (".turn" in name), 0
        variants[component] = game, prior

    table = {}
    for file_name, last_day in (CONTEST, NYT):
        days = read_results(DATA_DIRECTORY / "wordle" / file_name).until(last_day).days
        observed, errors = Observations.from_days(select_usable_days(days)), {}
        for component, (game, prior) in variants.items():
            estimate = estimate_population(game, observed, *prior.T, rng=np.random.default_rng(0))
            errors[component] = 1e4 * np.mean((observed.shares - estimate.loo_shares) ** 2)
        table[file_name] = errors
    return pd.DataFrame(table).rename_axis("without")


def main() -> None:
    print((run_ablations() if sys.argv[1:] == ["parts"] else score_variants()).round(3).to_string())


if __name__ == "__main__":
    main()
