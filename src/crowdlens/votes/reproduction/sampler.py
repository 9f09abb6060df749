"""The paper's sections 3 and 4: its data, its sampler, and its checks on that sampler."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from crowdlens.core.parallel import parallel_map
from crowdlens.core.stats.claims import Claim
from crowdlens.votes.contest import KEYS, Contest
from crowdlens.votes.evaluation.sensitivity_analysis import sensitivity
from crowdlens.votes.inference.rejection import Rejection
from crowdlens.votes.replay.methods import PlugInMethod
from crowdlens.votes.reproduction.claims import check_numeric_claim, check_text_claim
from crowdlens.votes.tally import compute_fan_ranks

SEED_COUNT = 6
CHECKED_WEEK = ("19", 5)
"""The season and week on which the paper makes its checks."""


def check_sampler_claims(plug_in: PlugInMethod, seed: int, jobs: int | None) -> Iterator[Claim]:
    """Check the size of the data, the weeks that Algorithm 1 explains, and its estimates."""
    contest = plug_in.contest
    has_elimination = np.array([week.elimination_count > 0 for week in contest.weeks])
    yield check_numeric_claim("Contestants", 421, contest.contestant_indices.max() + 1, within=0)
    yield check_numeric_claim("Rows in the long layout", 2777, len(contest.frame), within=0)
    yield check_numeric_claim(
        "Weeks with an elimination",
        264,
        has_elimination.sum(),
        within=0,
        why="The paper goes by the labels, which miss the early third places of seasons 1 and 3 "
        "and put Diana Nyad's exit after her last score.",
    )

    estimate_with_seed = partial(PlugInMethod.estimate, contest)
    runs = [
        plug_in,
        *parallel_map(
            estimate_with_seed, range(seed + 1, seed + SEED_COUNT), label="Seeds", jobs=jobs
        ),
    ]
    yield _check_seed_range(
        "Eliminations that the sampler explains, in-sample (%)",
        98.5,
        [100 * run.explained[has_elimination].mean() for run in runs],
        tolerance=0.05,
    )
    row_counts = [float(run.explained[contest.week_indices].sum()) for run in runs]
    yield _check_seed_range("Rows with an estimate", 2712, row_counts, tolerance=0)
    for rule, published in (("rank", 0.236), ("percent", -0.457)):
        title = f"Spearman's rho of support and placement, {rule} rule"
        yield _check_seed_range(
            title, published, [_compute_spearman(run, rule) for run in runs], tolerance=0.005
        )
    yield check_numeric_claim(
        "259 of 264 (%)", 98.5, 100 * 259 / 264, within=0.05, why="A slip of arithmetic."
    )

    always_explained = np.all([run.explained for run in runs], axis=0)
    failed_seasons = list(
        dict.fromkeys(contest.weeks[index].season for index in np.flatnonzero(~always_explained))
    )
    yield check_text_claim(
        "Where the sampler fails",
        "early seasons",
        f"seasons {', '.join(failed_seasons)}" if failed_seasons else "nowhere",
        bool(failed_seasons) and all(int(season) <= 10 for season in failed_seasons),
        "These are late seasons under the rank rule. The sampler ignores their saves, and its "
        "prior on ranks is tight.",
    )
    yield check_text_claim(
        "Algorithm 1 is MCMC",
        "MCMC",
        "rejection sampling",
        None,
        "Its draws are independent, and no week learns from a later one.",
    )

    first_week_ranks = compute_fan_ranks(
        next(Rejection().estimate_weeks(contest, seed=seed)).shares
    )
    yield check_numeric_claim(
        "Season 1, week 1: mean fan rank", 3.5, first_week_ranks.mean(axis=0)[0], within=0.05
    )
    yield check_numeric_claim(
        "Season 1, week 1: its spread", 1.71, first_week_ranks.std(axis=0)[0], within=0.02
    )
    bones_support = plug_in.support[contest.frame["contestant"] == "Bobby Bones"]
    rises = np.diff(bones_support) > 0
    yield check_text_claim(
        "Bobby Bones's share rises every week",
        "every week",
        f"{rises.sum()} of {len(rises)} weeks",
        rises.all(),
        "A share also falls when a rival's survival needs more of the votes.",
    )


def _check_seed_range(
    claim: str, published: float, values: list[float], *, tolerance: float
) -> Claim:
    """Return a claim that holds if ``published`` is in the range of ``values`` ± ``tolerance``."""
    low, high = min(values), max(values)
    return check_text_claim(
        claim,
        f"{published:g}",
        f"{low:.4g} to {high:.4g} over {len(values)} seeds",
        low - tolerance <= published <= high + tolerance,
        "The gap is wider than the seeds' range. The paper does not say which rows it counted.",
    )


def _compute_spearman(plug_in: PlugInMethod, combine: str) -> float:
    """Return Spearman's rho of support and placement, in explained weeks under ``combine``."""
    contest = plug_in.contest
    is_included = plug_in.explained & [week.rule.combine == combine for week in contest.weeks]
    table = pd.DataFrame({"support": plug_in.support, "placement": contest.get_column("placement")})
    return table[is_included[contest.week_indices]].corr("spearman")["support"]["placement"]


def check_robustness_claims(contest: Contest, seed: int, jobs: int | None) -> Iterator[Claim]:
    """Check the sensitivity of the estimates to lambda, to noisy scores and to a flat prior."""
    table = sensitivity(contest, model="rejection", seed=seed, jobs=jobs).to_frame("shares")
    shares = table.pivot(index=KEYS, columns="variant", values="share")
    absolute_change = 100 * shares.sub(shares["default"], axis=0).abs()
    relative_change = absolute_change.div(shares["default"], axis=0)
    reason_template = "In points of the vote it is {:.2f}; the paper does not say which it means."

    lambdas = ["lambda 10", "lambda 500"]
    max_change = relative_change.loc[CHECKED_WEEK][lambdas].max(axis=None)
    max_points = absolute_change.loc[CHECKED_WEEK][lambdas].max(axis=None)
    yield check_text_claim(
        "Season 19, week 5: largest relative change with lambda at 10 or 500 (%)",
        "within 3",
        f"{max_change:.2g}",
        max_change <= 3,
        f"In points of the vote it is {max_points:.2f}.",
    )
    for title, rows, published in (
        ("Mean change in a share with 20% noise in the scores (%)", slice(None), 4.36),
        ("The same in season 19, week 5 (%)", CHECKED_WEEK, 0.5),
    ):
        relative_mean, absolute_mean = (
            change.loc[rows]["noisy scores"].mean() for change in (relative_change, absolute_change)
        )
        yield check_numeric_claim(
            title,
            published,
            relative_mean,
            within=published / 4,
            why=reason_template.format(absolute_mean),
        )

    explained_by_flat_prior = shares["flat prior"].notna().groupby(["season", "week"]).all()
    yield check_numeric_claim(
        "Eliminations explained under a flat prior (%)",
        60,
        100
        * np.mean(
            [
                explained_by_flat_prior[week.season, week.number]
                for week in contest.weeks
                if week.elimination_count
            ]
        ),
        within=5,
        why="A flat prior is the wider one, so it reaches more results, not fewer.",
    )
