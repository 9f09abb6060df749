import numpy as np
import pytest

from crowdlens.core.stats.convergence import compute_ess_and_r_hat
from crowdlens.votes.fitting.fit import infer
from crowdlens.votes.inference.joint import Joint
from crowdlens.votes.priors import Prior
from crowdlens.votes.rules import Rules, When
from crowdlens.votes.simulation import Truth, simulate_show
from tests.votes import oracle

SEASON = oracle.create_long_table(
    {"A": (24, "safe"), "B": (21, "safe"), "C": (18, "safe"), "D": (22, "safe")},
    {"A": (22, "safe"), "B": (25, "safe"), "C": (19, "safe"), "D": (23, "eliminated")},
    {"A": (27, "eliminated"), "B": (26, "safe"), "C": (24, "safe")},
    {"B": (28, "winner"), "C": (29, "finalist")},
)


def sample_by_importance(rules, draw_count=400_000):
    """Sample parameters and votes from the default prior, weighted by their likelihood."""
    rng = np.random.default_rng(1)
    level, drift, noise = (
        np.array([0.5, 0.2, 0.2]) * np.exp(0.35 * rng.normal(size=(draw_count, 3)))
    ).T[..., None]
    form, performance = rng.normal([0.2, 0.1], [0.2, 0.1], (draw_count, 2)).T[..., None]
    save_merit, save_lowest, last_week = rng.normal([1, 0, 0], [1, 1, 1.5], (draw_count, 3)).T
    p_lagged = 1 / (1 + np.exp(-last_week))
    levels, score_z_sums = level * rng.normal(size=(draw_count, 4)), np.zeros(4)
    weight, shares, history = np.ones(draw_count), [], []
    for number, week in SEASON.groupby("week"):
        indices = ["ABCD".index(name) for name in week["contestant"]]
        scores, outcomes = week["judge_score"].to_numpy(), week["outcome"].to_numpy()
        score_z = (scores - scores.mean()) / scores.std()
        score_z_sums[indices] += score_z
        mean = form * score_z_sums[indices] / number + performance * (
            score_z - score_z_sums[indices] / number
        )
        votes = np.exp(
            levels[:, indices] + mean + noise * rng.normal(size=(draw_count, len(indices)))
        )
        levels += drift * rng.normal(size=(draw_count, 4))
        shares.append(votes / votes.sum(axis=1, keepdims=True))
        history.append((np.zeros(4), np.zeros((draw_count, 4))))
        history[-1][0][indices], history[-1][1][:, indices] = scores, shares[-1]
        rule = rules.get_rule("1", number, field=len(indices), final=number == 4)

        def compute_likelihood(scores, votes, rule=rule, indices=indices, outcomes=outcomes):
            scores = scores[indices]
            ranks = oracle.rank_totals(scores, votes[:, indices], by_rank=rule.combine == "rank")
            is_consistent = oracle.matches_outcomes(ranks, outcomes, save=rule.save)
            if not rule.save:
                return is_consistent
            eliminated = list(outcomes).index("eliminated")
            is_lowest = ranks[:, eliminated] == 0
            opponent = np.where(is_lowest, (ranks == 1).argmax(axis=1), ranks.argmin(axis=1))
            score_difference = (scores[opponent] - scores[eliminated]) / scores.std()
            return is_consistent / (
                1 + np.exp(-save_merit * score_difference - save_lowest * (2 * is_lowest - 1))
            )

        if number == 1:
            continue
        current, previous = history[-1], history[-2]
        if rule.carry_over:
            weight *= compute_likelihood(current[0] + previous[0], current[1] + previous[1])
        elif rule.timing == "unknown":
            weight *= (1 - p_lagged) * compute_likelihood(*current) + p_lagged * compute_likelihood(
                *previous
            )
        else:
            weight *= compute_likelihood(*current)
    parameters = {"level": level[:, 0], "noise": noise[:, 0], "form": form[:, 0]}
    parameters |= {"save_merit": save_merit, "last_week": last_week}
    return np.column_stack([*shares, *parameters.values()]), weight, list(parameters)


@pytest.mark.parametrize(
    "rules",
    [
        Rules(combine="percent"),
        Rules(combine="rank"),
        Rules(combine="rank", save=2),
        Rules(combine="percent", save=2),
        Rules(timing="unknown"),
        Rules(when=(When(weeks="2-3", carry_over=True),)),
    ],
    ids=["percent", "rank", "rank save", "percent save", "unknown timing", "carry over"],
)
def test_matches_importance_sampling(rules):
    reference, weight, names = sample_by_importance(rules)
    posterior = infer(SEASON, rules=rules, draws=16_000, model=Joint(thin=6)).posterior
    actual = np.dstack([posterior.share, *(posterior.parameters[name] for name in names)])
    weight /= weight.sum()
    for power in (1, 2):
        mean = np.average(reference**power, weights=weight, axis=0)
        squares = (reference**power - mean) ** 2
        error = np.sqrt(
            weight @ squares / compute_ess_and_r_hat(actual**power)[0] + weight**2 @ squares
        )
        assert np.abs(((actual**power).mean(axis=(0, 1)) - mean) / error).max() < 4


@pytest.mark.parametrize("rules", [Rules(), Rules(combine="rank"), Rules(combine="rank", save=2)])
def test_intervals_cover_simulated_truth(rules):
    rng, covered = np.random.default_rng(0), []
    for seed in range(100):
        scales = np.array([0.5, 0.2, 0.2]) * np.exp(0.35 * rng.normal(size=3))
        truth = Truth(*scales, *rng.normal([0.2, 0.1, 1, 0], [0.2, 0.1, 1, 1]))
        show = simulate_show(1, 8, rules=rules, truth=truth, seed=seed)
        shares = infer(show, rules=rules, draws=600, jobs=1).to_frame().merge(show)
        covered.extend(
            (shares["true_vote"] / 100).between(shares["share_low"], shares["share_high"])
        )
    assert 0.87 <= np.mean(covered) <= 0.93


CARRIED = {2: [1, 4, 6, 8, 10, 12, 14, 16, 17, 20, 22, 23, 24, 28, 29, 30], 4: [7, 25, 28]}
CARRIED |= {6: [15, 21, 22, 23, 27, 28], 7: [3, 17], 8: [15]}


def test_every_dwts_draw_gives_the_observed_outcomes(dwts_fit):
    frame, shares = dwts_fit.contest.frame, dwts_fit.shares
    lagged = dwts_fit.posterior.lagged.reshape(len(shares), -1)
    weeks = dict(list(frame.groupby([frame["season"].astype(int), "week"])))
    for index, ((season, number), week) in enumerate(weeks.items()):
        current = week["judge_score"].to_numpy(), shares[:, week.index]
        previous = current
        if number > 1:
            earlier = weeks[season, number - 1]
            earlier = earlier[earlier["contestant"].isin(week["contestant"])]
            previous = earlier["judge_score"].to_numpy(), shares[:, earlier.index]
        if season in CARRIED.get(number, ()):
            current = current[0] + previous[0], current[1] + previous[1]
        has_save = 28 <= season <= 31 or (season == 14 and 5 <= number <= 7)
        save = 2 if has_save and "winner" not in set(week["outcome"]) else 0
        this_week, last_week = (
            oracle.matches_outcomes(
                oracle.rank_totals(*count, by_rank=not 3 <= season <= 27),
                week["outcome"],
                save=save,
            )
            for count in (current, previous)
        )
        assert np.where(lagged[:, index], last_week, this_week).all(), (season, number)
        assert 17 <= season <= 27 or not lagged[:, index].any()


def test_dwts_converges(dwts_fit):
    table = dwts_fit.to_frame()
    assert len(table) == 2777
    assert table["share"].notna().all()
    assert table["ess"].min() >= 400
    assert table["r_hat"].max() <= 1.03
    assert (table["r_hat"] <= 1.01).mean() >= 0.99


def test_every_strictly_draw_agrees_with_every_dance_off(real_data):
    fit = infer(real_data / "votes/strictly_21.csv", rules="strictly")
    frame = fit.contest.frame
    for number, week in frame.groupby("week"):
        counted = frame[frame["contestant"].isin(week["contestant"])]
        rows = [counted.index[counted["week"] == n] for n in {number, number - (number in (2, 12))}]
        scores = sum(frame["judge_score"].to_numpy()[r] for r in rows)
        votes = sum(fit.shares[:, r] for r in rows)
        weight = 0 if number == 13 else 0.5
        ranks = oracle.rank_totals(scores, votes, by_rank=True, weight=weight, ties="dense")
        assert oracle.matches_outcomes(ranks, week["outcome"], save=2 * (number < 13)).all(), number


def test_a_long_run_without_outcomes_recovers_the_prior():
    posterior = infer(SEASON[:4], rules="rank", model=Joint(thin=100)).posterior
    assert np.log(posterior.parameters["level"]).mean() == pytest.approx(np.log(0.5), abs=0.03)
    assert np.log(posterior.parameters["level"]).std() == pytest.approx(0.35, abs=0.03)
    assert posterior.parameters["form"].mean() == pytest.approx(0.2, abs=0.02)


def test_label_effects_recover_their_prior_and_mix_at_any_frequency():
    week = oracle.create_long_table({f"P{k}": (20, "safe") for k in range(26)})
    show = week.assign(country=["common"] * 24 + ["other", "rare"])
    rules = Rules(prior=Prior(covariates=("country",)))
    parameters = infer(show, rules=rules, draws=8000).posterior.parameters
    z = np.dstack(
        [
            parameters[f"country={name}"] / parameters["country spread"]
            for name in ("common", "rare")
        ]
    )
    assert z.mean(axis=(0, 1)) == pytest.approx(0, abs=0.05)
    assert z.std(axis=(0, 1)) == pytest.approx(1, abs=0.04)
    assert compute_ess_and_r_hat(z)[0].min() > 5000


def test_unknown_timing_is_recovered():
    show = simulate_show(20, 10, rules=Rules(timing="last-week"), seed=1)
    timing = infer(show, rules=Rules(timing="unknown"), model=Joint(extensions=0)).to_frame(
        "timing"
    )
    assert timing["p_last_week"].mean() > 0.75


def test_extensions_stop_at_max_work(monkeypatch):
    monkeypatch.setattr("crowdlens.votes.inference.joint.has_converged", lambda *_: False)
    monkeypatch.setattr("crowdlens.votes.inference.joint.MAX_WORK", 1.6 * len(SEASON))
    limited, twice = (infer(SEASON, rules="rank", model=Joint(extensions=n)) for n in (7, 2))
    assert (limited.shares == twice.shares).all()
