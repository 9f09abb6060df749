"""Time to rank the 2,315 original answers to 0.2 points, against the reference simulator.

The error is the Monte Carlo standard error of a word's noisiest share, as a root mean square over
words. The reference is timed on a sample and extrapolated, excluding its feedback matrix.
"""

import numpy as np

from benchmarks.timing import DATA_DIRECTORY, measure_seconds, print_speedup
from benchmarks.wordle.reference_simulator import ReferenceSimulator
from crowdlens.wordle.crowd.simulator import simulate_outcomes
from crowdlens.wordle.prediction.ranking import rank
from crowdlens.wordle.shipped import load_shipped_crowd

TARGET_STANDARD_ERROR = 0.002
SAMPLE_SIZE, REFERENCE_GAME_COUNT = 40, 3000


def main() -> None:
    answers = (DATA_DIRECTORY / "wordle/answers_original_2315.txt").read_text().split()
    crowd, rng = load_shipped_crowd(), np.random.default_rng(0)
    known = np.intersect1d(answers, crowd.game.lexicon.words)
    words = rng.choice(known, SAMPLE_SIZE, replace=False).tolist()

    game_count, standard_error = 4000, np.inf
    while standard_error > TARGET_STANDARD_ERROR:
        game_count += 2000
        runs = [
            simulate_outcomes(crowd.game, crowd.population, words, game_count=game_count, seed=seed)
            for seed in range(12)
        ]
        noisiest = np.argmax(np.var(runs, axis=0), axis=1)
        standard_error = np.sqrt(
            np.var(runs, axis=0, ddof=1)[np.arange(SAMPLE_SIZE), noisiest].mean()
        )
    our_seconds = measure_seconds(lambda: rank(answers, games=game_count, jobs=1), repeats=1)

    shares = np.mean(runs, axis=0)
    required_game_count = (shares * (1 - shares)).max(axis=1).mean() / TARGET_STANDARD_ERROR**2
    reference = ReferenceSimulator(crowd.game, crowd.population)
    reference.simulate_shares(words[0], 1, rng)
    reference_seconds = measure_seconds(
        lambda: [reference.simulate_shares(word, REFERENCE_GAME_COUNT, rng) for word in words],
        repeats=1,
    )
    reference_seconds *= required_game_count / REFERENCE_GAME_COUNT * len(answers) / SAMPLE_SIZE
    detail = (
        f"one thread each; {game_count:,} games a word ({100 * standard_error:.2f} points) "
        f"against {required_game_count:,.0f}"
    )
    print_speedup(
        f"rank {len(answers):,} words", our_seconds, reference_seconds, target=10, detail=detail
    )


if __name__ == "__main__":
    main()
