"""``joint``: the posterior of all seasons' votes, with scales and effects shared among them."""

import math
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np

from crowdlens.core.arrays import Floats, Ints
from crowdlens.core.errors import check_range
from crowdlens.core.parallel import parallel_map
from crowdlens.core.progress import track_progress
from crowdlens.core.stats.convergence import compute_ess_and_r_hat
from crowdlens.votes.contest import Contest
from crowdlens.votes.inference.joint.chain import Trace, create_trace, run_chain
from crowdlens.votes.inference.joint.initialization import (
    drop_week,
    find_feasible_votes,
    sample_initial_votes,
)
from crowdlens.votes.inference.joint.model import Model, State, build_design, build_layout
from crowdlens.votes.inference.predictors import LABEL_SD, Predictor, build_predictors
from crowdlens.votes.inference.protocol import Posterior
from crowdlens.votes.likelihood import build_tally_rounds
from crowdlens.votes.priors import PARAMETERS, SCALES, Prior

CHAIN_COUNT = 4
WARM_UP_DRAWS = 64
"""The warm-up lasts ``WARM_UP_DRAWS * thin`` sweeps."""

EXTRA_UPDATES = 8
"""The additional updates per sweep of each low-ESS block, once a run is extended."""

MIN_ESS = 400
TARGET_R_HAT, MAX_R_HAT = 1.01, 1.03
GROWTH, MAX_WORK = 1.25, 100_000
"""Extension ``n`` lengthens a run by ``GROWTH``, if ``rows * GROWTH ** n <= MAX_WORK``."""

type Chain = tuple[State, np.random.Generator]


def has_converged(ess: Floats, r_hat: Floats) -> bool:
    """Return whether every ESS is >= 400, every R-hat <= 1.03, and 99% of the R-hats <= 1.01."""
    is_mixed = r_hat.max() <= MAX_R_HAT and (r_hat <= TARGET_R_HAT).mean() >= 0.99
    return bool(is_mixed and ess.min() >= MIN_ESS)


@dataclass(frozen=True)
class Joint:
    """Log popularity is a level, a drift, a response to the scores and weekly noise.

    Attributes
    ----------
    thin
        Sweeps per recorded draw, before any extension.
    extensions
        The maximum number of times that an unconverged run is lengthened by a quarter, and thinned
        to the same number of draws.
    published
        Known shares, NaN where unknown. Only for fitting a prior on other seasons' votes.
    """

    name: ClassVar[str] = "joint"

    thin: int = 4
    extensions: int = 14
    published: Any = None

    def __post_init__(self) -> None:
        check_range("thin", self.thin, 1, 10_000)
        check_range("extensions", self.extensions, 0, 100)

    def sample(
        self, contest: Contest, prior: Prior, *, draws: int, seed: int, jobs: int | None
    ) -> Posterior:
        """Run ``CHAIN_COUNT`` chains, and extend them up to ``extensions`` times to converge."""
        rng = np.random.default_rng(seed)
        terms = build_predictors(contest, prior)
        model, chains, unexplained = self._initialize_chains(contest, prior, terms, rng)
        chain_length = 2 * math.ceil(draws / CHAIN_COUNT / 2)

        blocks = all_blocks = np.arange(len(model.layout.published))

        def advance_chains(draw_count: int, thin: float, label: str) -> Trace:
            run = partial(_advance_chain, model, draw_count, thin, blocks)
            results = parallel_map(run, chains, label=label, jobs=jobs)
            chains[:] = [chain for chain, _ in results]
            return Trace(*map(np.stack, zip(*(trace for _, trace in results), strict=True)))

        with track_progress("Sampling"):
            advance_chains(1, WARM_UP_DRAWS * self.thin, "Warming up")
            trace = advance_chains(chain_length, self.thin, "Sampling")
            ess, r_hat = compute_ess_and_r_hat(trace.share, jobs=jobs)
            for extension in range(1, self.extensions + 1):
                exceeds_max_work = len(ess) * GROWTH**extension > MAX_WORK
                has_too_few_draws = CHAIN_COUNT * chain_length < 2 * MIN_ESS
                if has_converged(ess, r_hat) or exceeds_max_work or has_too_few_draws:
                    break
                low_ess_blocks = _find_low_ess_blocks(contest, ess)
                blocks = np.concatenate([all_blocks, *[low_ess_blocks] * EXTRA_UPDATES])
                kept_count = round(chain_length / GROWTH)
                kept_indices = np.linspace(0, chain_length - 1, kept_count).round().astype(int)
                thin = self.thin * GROWTH**extension
                tail = advance_chains(chain_length - kept_count, thin, "Sampling until converged")
                for old, new in zip(trace, tail, strict=True):
                    old[:, :kept_count], old[:, kept_count:] = old[:, kept_indices], new
                ess, r_hat = compute_ess_and_r_hat(trace.share, jobs=jobs)
        return Posterior(
            share=trace.share,
            turnout=trace.turnout,
            lagged=trace.lagged,
            bottom=trace.bottom,
            ess=ess,
            r_hat=r_hat,
            parameters=_label_parameters(trace, terms),
            unexplained=unexplained,
        )

    def _initialize_chains(
        self, contest: Contest, prior: Prior, terms: list[Predictor], rng: np.random.Generator
    ) -> tuple[Model, list[Chain], dict[int, str]]:
        """Return the model, each chain's initial state, and the reasons for infeasible weeks."""
        rounds = build_tally_rounds(contest)
        feasible, unexplained = find_feasible_votes(contest, rounds, rng)
        for week in unexplained:
            rounds = drop_week(rounds, week)
        published = np.full(len(feasible), np.nan) if self.published is None else self.published
        is_published = ~np.isnan(published)
        layout = build_layout(contest, rounds, is_published[rounds.row_offsets[:-1]])
        design = build_design(terms, layout, prior)
        chains = []
        for chain_rng in rng.spawn(CHAIN_COUNT):
            state = State(
                log_popularity=np.where(
                    is_published,
                    np.log(published),
                    sample_initial_votes(contest, rounds, feasible, chain_rng),
                ),
                parameters=_sample_initial_values(design.parameter_prior, chain_rng),
                effects=_sample_initial_values(design.effect_prior, chain_rng),
                pool_sd=np.full(design.pool_indices.max() + 1, LABEL_SD),
            )
            chains.append((state, chain_rng))
        return Model(rounds, layout, design), chains, unexplained


def _sample_initial_values(priors: Floats, rng: np.random.Generator) -> Floats:
    """Sample N(mean, (sd / 2) ** 2) for each ``(mean, sd)`` row of ``priors``."""
    return priors[:, 0] + priors[:, 1] * rng.normal(0, 0.5, len(priors))


def _find_low_ess_blocks(contest: Contest, ess: Floats) -> Ints:
    """Return the contestant and week blocks of the shares whose ESS is far below the others'."""
    rows = np.flatnonzero(ess < np.minimum(MIN_ESS, np.quantile(ess, 0.02) / 2))
    return np.unique(
        [
            contest.contestant_indices[rows],
            contest.contestant_indices.max() + 1 + contest.week_indices[rows],
        ]
    )


def _advance_chain(
    model: Model, draw_count: int, thin: float, blocks: Ints, chain: Chain
) -> tuple[Chain, Trace]:
    state, rng = deepcopy(chain)
    trace = create_trace(model, state, draw_count)
    run_chain(model, state, trace, thin, blocks, rng)
    return (state, rng), trace


def _label_parameters(trace: Trace, terms: list[Predictor]) -> dict[str, Floats]:
    """Return the draws of each parameter by name, with the scales exponentiated."""
    pools = dict.fromkeys(f"{term.pool} spread" for term in terms if term.pool)
    names = [*PARAMETERS, *(term.name for term in terms), *pools]
    values = np.concatenate([trace.parameters, trace.effects, trace.pool_sd], axis=-1)
    values[..., : len(SCALES)] = np.exp(values[..., : len(SCALES)])
    return dict(zip(names, np.moveaxis(values, -1, 0), strict=True))
