"""The paper's sections 5, 6 and 8: comparing rules, the four cases, and its proposal."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from crowdlens.core.stats.claims import Claim
from crowdlens.votes.alternatives.changes import Alternative, apply_alternatives
from crowdlens.votes.alternatives.comparison import compare
from crowdlens.votes.alternatives.search.candidates import PAPER_PROPOSAL, WEIGHTS, build_paper_grid
from crowdlens.votes.alternatives.search.criteria import FALSE_ELIMINATION, RETENTION
from crowdlens.votes.alternatives.search.scoring import compute_rates
from crowdlens.votes.alternatives.season_tables import tabulate_weeks
from crowdlens.votes.replay.methods import PlugInMethod
from crowdlens.votes.reproduction.claims import check_numeric_claim, check_text_claim

CASE_RULES = (Alternative("rank"), Alternative("percent"), Alternative("rank", save=2))

PUBLISHED_CASES = {
    ("Jerry Rice", "2", 5): (270.4, "George Hamilton", "George Hamilton", "Tia Carrere"),
    ("Billy Ray Cyrus", "4", 6): (15.9, "Heather Mills", "Heather Mills", "Billy Ray Cyrus"),
    ("Bristol Palin", "11", 6): (16.0, "Jennifer Grey", "Audrina Patridge", "Jennifer Grey"),
    ("Bobby Bones", "27", 9): (26.7, "Alexis Ren", "Alexis Ren", "Alexis Ren"),
}
"""The paper's table 5: each contestant's share, and the elimination under each ``CASE_RULES``."""


def check_comparison_claims(plug_in: PlugInMethod, seed: int, jobs: int | None) -> Iterator[Claim]:
    """Check the claims on disagreement between rules, and on the fan rescue."""
    comparison = compare(plug_in.contest, to=CASE_RULES, method="published", seed=seed, jobs=jobs)
    why = "It is not even a quarter higher there. The paper gives no figures to compare."
    for title, by, group, pair in (
        ("Percent and rank disagree most in seasons 3 to 27", "era", "3 to 27", "percent"),
        ("The save changes most exits in fields of five or fewer", "field", "2-5", "rank + save"),
    ):
        pairs = comparison.to_frame(f"pairs_by_{by}").query(f"rule == 'rank' and other == {pair!r}")
        in_group = pairs[by].str.startswith(group)
        group_rate, other_rate = (
            np.average(rows["disagreement"], weights=rows["weeks"])
            for rows in (pairs[in_group], pairs[~in_group])
        )
        ours = f"{group_rate:.0%} there, {other_rate:.0%} elsewhere"
        yield check_text_claim(title, "higher there", ours, group_rate > 1.25 * other_rate, why)
    yield check_text_claim(
        "Seasons with a judges' save",
        "28 to 34",
        "28 to 31, and part of 14",
        None,
        "The contest file does not record saves. Ours are from the published record of the show.",
    )
    yield check_text_claim(
        "Information lost by ranking K shares",
        "log2 K bits",
        "as published",
        None,
        "The paper asserts it. Shares are continuous, so no finite figure follows from the data.",
    )

    rescue = comparison.to_frame("rescue").iloc[0]
    why = "The paper reads it off a plot, and does not say which weeks it drew."
    for outcome, published in (("stayed", 0.8), ("left", -0.5)):
        title = f"Median popularity index of those who {outcome} on 20 to 30 points"
        yield check_numeric_claim(
            title, published, rescue[f"median_{outcome}"], within=0.15, why=why
        )
    yield check_text_claim(
        "Mann-Whitney test of that gap",
        "p < 0.01",
        f"p = {rescue['p_value']:.1g}",
        rescue["p_value"] < 0.01,
        "The gap is within chance.",
    )
    yield check_text_claim(
        "Exits with a popularity index above 1",
        "almost none",
        f"{rescue['exit_rate_above_1']:.1%}, against {rescue['exit_rate_below_1']:.1%} below",
        rescue["exit_rate_above_1"] < 0.02,
        "The sampler asks only one of a double exit to be last, so the other may be popular.",
    )


def check_case_claims(plug_in: PlugInMethod) -> Iterator[Claim]:
    """Check table 5, treating mean ranks as votes, as the paper's code does."""
    contest, mixed_scale = plug_in.contest, replace(plug_in, ranks_as_votes=True)
    rules_by_name = apply_alternatives(CASE_RULES, contest.rules)
    for (name, season, week), (share, *expected) in PUBLISHED_CASES.items():
        table = tabulate_weeks(mixed_scale, rules_by_name, season).query(f"week == {week}")
        case = f"{name}, season {season}, week {week}"
        yield check_numeric_claim(
            f"{case}: fan share (%)",
            share,
            100 * plug_in.support[table.index[table["contestant"] == name][0]],
            within=share / 50,
            why="The estimates differ by more than the noise of the sampler.",
        )
        eliminated = table.loc[table["p_eliminated"] == 1, "contestant"].tolist()
        yield check_text_claim(
            f"{case}: who leaves under rank, percent and the save",
            ", ".join(expected),
            ", ".join(eliminated),
            eliminated == expected,
            "Rank totals tie. We break ties by the votes, as the paper's text says; "
            "the code behind its table does not show how it sorts them.",
        )
    yield check_text_claim(
        "Elimination regressed on fan support (equation 17)",
        "fan support lowers the risk",
        "not testable",
        None,
        "It is circular: the support was inferred from those eliminations.",
    )


def check_design_claims(plug_in: PlugInMethod, seed: int, jobs: int | None) -> Iterator[Claim]:
    """Check the claims on the grid of weights, and on the phased rule with a safety net."""
    contest = plug_in.contest
    proposal = Alternative(PAPER_PROPOSAL).apply_to(contest.rules)
    criterion_rates, _ = compute_rates(
        plug_in, contest.seasons, [proposal], build_paper_grid(), seed=seed, jobs=jobs
    )
    false_elimination, retention = 100 * criterion_rates[:, [FALSE_ELIMINATION, RETENTION]].T
    unstated_reason = (
        "We follow equations 22 to 24, counting ties for third as top three. The paper does not "
        "say how it turned mean ranks into shares."
    )
    safety_net_reason = (
        "Its code lets nobody leave when all of the bottom three are top scorers. Someone must."
    )
    for title, row, published, why in (
        ("Judges 50%", 1 + WEIGHTS.index(0.5), (5.2, 85), unstated_reason),
        ("Judges 45%", 1 + WEIGHTS.index(0.45), (3.1, 88), unstated_reason),
        ("Phased with safety net", 0, (0.0, 91.8), safety_net_reason),
    ):
        yield check_numeric_claim(
            f"{title}: false eliminations (%)",
            published[0],
            false_elimination[row],
            within=1,
            why=why,
        )
        yield check_numeric_claim(
            f"{title}: retention (%)", published[1], retention[row], within=1, why=unstated_reason
        )

    yield check_numeric_claim(
        "Best static weight for the judges",
        0.45,
        WEIGHTS[(retention - false_elimination)[1:].argmax()],
        within=0.051,
        why="The paper names no criterion; ours is retention less false eliminations. Its own "
        "figures have less weight for the judges giving fewer false eliminations.",
    )
    even_split_row = 1 + WEIGHTS.index(0.5)
    yield check_text_claim(
        "The proposal beats an even split on both rates",
        "both better",
        f"false eliminations {false_elimination[0] - false_elimination[even_split_row]:+.1f}, "
        f"retention {retention[0] - retention[even_split_row]:+.1f} points",
        false_elimination[0] < false_elimination[even_split_row]
        and retention[0] > retention[even_split_row],
        "The safety net spares a top scorer by sending home someone with more votes.",
    )
