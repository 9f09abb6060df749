"""Effective sample size per second on one season, against NumPyro's NUTS on the same model.

NumPyro is not a dependency: run `pip install numpyro` first. NUTS needs gradients, so the outcome
constraints are relaxed to sigmoids, and the fraction of draws that violate one is also reported.
Both timings exclude compilation and include warm-up.
"""

import time

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from numpyro.infer import MCMC, NUTS

from benchmarks.timing import measure_seconds
from benchmarks.votes.paper_loop import DWTS
from crowdlens.core.stats.convergence import compute_ess_and_r_hat
from crowdlens.votes.contest import Contest, read_contest
from crowdlens.votes.inference.joint import Joint
from crowdlens.votes.priors import RESPONSES, SCALES, Prior

SEASON, SIGMOID_SCALE = "5", 0.001


def find_ordered_pairs(contest: Contest) -> np.ndarray:
    """Return the (lower, higher) pairs of row indices whose totals the outcomes order."""
    tier = np.select([contest.outcomes == "eliminated", contest.outcomes == "winner"], [0, 2], 1)
    same_week = contest.week_indices[:, None] == contest.week_indices
    return np.argwhere(same_week & (tier[:, None] < tier))


def build_nuts_sampler(contest: Contest, prior: Prior) -> MCMC:
    contestant_index, week_index, pairs = (
        contest.contestant_indices,
        contest.week_indices,
        find_ordered_pairs(contest),
    )
    rows = np.arange(len(contestant_index))
    random_walk = ((contestant_index[:, None] == contestant_index) & (rows[:, None] > rows)).astype(
        float
    )
    same_week = (week_index[:, None] == week_index).astype(float)
    judge_shares = contest.scores / (same_week @ contest.scores)

    def model() -> None:
        level, drift, noise = (
            numpyro.sample(name, dist.LogNormal(np.log(scale.median), scale.log_sd))
            for name, scale in ((name, getattr(prior, name)) for name in SCALES)
        )
        form, performance = (
            numpyro.sample(name, dist.Normal(getattr(prior, name).mean, getattr(prior, name).sd))
            for name in RESPONSES
        )
        baseline = numpyro.sample("baseline", dist.Normal().expand([contestant_index.max() + 1]))
        innovation, transient = numpyro.sample(
            "weekly", dist.Normal().expand([2, len(contestant_index)])
        )
        mean = form * contest.form + performance * (contest.score_z - contest.form)
        votes = jnp.exp(
            mean
            + level * baseline[contestant_index]
            + drift * (random_walk @ innovation)
            + noise * transient
        )
        totals = judge_shares + numpyro.deterministic("share", votes / (same_week @ votes))
        margins = totals[pairs[:, 1]] - totals[pairs[:, 0]]
        numpyro.deterministic("violated", margins.min() < 0)
        numpyro.factor("results", jax.nn.log_sigmoid(margins / SIGMOID_SCALE).sum())

    lengths = {"num_warmup": 500, "num_samples": 500, "num_chains": 4}
    return MCMC(NUTS(model), chain_method="sequential", progress_bar=False, **lengths)


def main() -> None:
    season = read_contest(DWTS).select_seasons([SEASON])
    contest = Contest(season.name, season.table.drop(columns="placement"), season.rules)
    prior = contest.rules.prior.model_copy(update={"covariates": ()})

    def sample_ess() -> np.ndarray:
        # Keep every draw, as NUTS does: thinning reduces the effective sample size.
        return Joint(thin=1).sample(contest, prior, draws=10_000, seed=0, jobs=1).ess

    joint_rate = np.median(sample_ess()) / measure_seconds(sample_ess)

    compile_durations = []
    jax.monitoring.register_event_duration_secs_listener(
        lambda event, duration, **_: (
            compile_durations.append(duration) if "/compile/" in event else None
        )
    )
    mcmc, start = build_nuts_sampler(contest, prior), time.perf_counter()
    mcmc.run(jax.random.key(0))
    draws = {name: np.array(x) for name, x in mcmc.get_samples(group_by_chain=True).items()}
    elapsed = time.perf_counter() - start - sum(compile_durations)
    nuts_rate = np.median(compute_ess_and_r_hat(draws["share"].astype(float))[0]) / elapsed
    print(
        f"median ESS a second on one core: {joint_rate:.0f} against NumPyro's {nuts_rate:.1f} = "
        f"{joint_rate / nuts_rate:.0f}x (target 100x). "
        f"{draws['violated'].mean():.0%} violate an outcome."
    )


if __name__ == "__main__":
    main()
