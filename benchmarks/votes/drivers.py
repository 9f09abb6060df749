"""Recovery of true effects by ``votes drivers``, and its false-positive rate on null effects."""

from functools import partial

import numpy as np
import pandas as pd

from crowdlens.core.parallel import parallel_map
from crowdlens.votes.drivers import SIDES, find_drivers
from crowdlens.votes.simulation import Truth, simulate_show

SHOW_COUNT, SEASON_COUNT, CONTESTANT_COUNT = 100, 8, 10
TRUE_EFFECTS = Truth(
    judge_effects={"age": -0.1, "industry=Singer": 2.0},
    fan_effects={"age": 0.02, "industry=Athlete": 0.5},
)


def run_simulation(
    truth: Truth, method: str, seed: int, *, season_count: int = SEASON_COUNT
) -> pd.DataFrame:
    """Simulate one show, and return its estimated effects with the true ones."""
    show = simulate_show(season_count, CONTESTANT_COUNT, truth=truth, seed=seed)
    estimates = find_drivers(show, rules="percent", method=method, draws=400, jobs=1).details
    estimates = estimates[
        estimates["side"].isin(SIDES) & estimates["covariate"].isin(["age", "industry", "partner"])
    ]
    contestants = show.drop_duplicates("contestant")

    def get_true_effect(side: str, covariate: str, term: str) -> float:
        effects = truth.judge_effects if side == "judges" else truth.fan_effects
        if covariate == "age":
            return 10 * effects.get("age", 0) * (term == "per 10")
        average = np.mean(
            [effects.get(f"{covariate}={label}", 0) for label in contestants[covariate]]
        )
        return effects.get(f"{covariate}={term}", 0) - average

    true_effects = [
        get_true_effect(*row) for row in estimates[["side", "covariate", "term"]].to_numpy()
    ]
    excludes_truth = (estimates["effect_low"] > true_effects) | (
        estimates["effect_high"] < true_effects
    )
    return estimates.assign(true_effect=true_effects, excludes_truth=excludes_truth)


def run_simulations(truth: Truth, method: str = "posterior") -> pd.DataFrame:
    """Concatenate the results of ``run_simulation`` for ``SHOW_COUNT`` seeds."""
    run = partial(run_simulation, truth, method)
    return pd.concat(parallel_map(run, range(SHOW_COUNT), label="Shows", processes=True))


def main() -> None:
    for method in ("posterior", "published"):
        rates = run_simulations(Truth(), method).pivot_table(
            "excludes_truth", "covariate", "side", margins=True
        )
        print(f"{method}: share of 90% intervals that exclude a true zero\n{rates.round(3)}\n")
    estimates = run_simulations(TRUE_EFFECTS).query("side != 'survival' and true_effect != 0")
    means = estimates.groupby(["side", "covariate", "term"])[
        ["true_effect", "effect", "excludes_truth"]
    ].mean()
    print(f"True and estimated effects, averaged over {SHOW_COUNT} shows\n{means.round(3)}")
    print(f"Coverage of 90% intervals: {1 - estimates['excludes_truth'].mean():.1%}")


if __name__ == "__main__":
    main()
