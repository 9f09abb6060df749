"""A reference implementation of the season replay in plain Python, sharing no code with it."""

from math import exp
from statistics import fmean


def compute_rank(value, values, method="min"):
    higher = [other for other in values if other > value]
    best, worst = len(higher) + 1, len(higher) + values.count(value)
    ranks = {
        "min": best,
        "max": worst,
        "average": (best + worst) / 2,
        "dense": len(set(higher)) + 1,
    }
    return ranks[method]


def sort_by_total(rule, scores, votes):
    """Return the contestant indices in ascending order of their totals."""
    all_scores, all_votes = list(scores.values()), list(votes.values())
    if rule.combine == "rank":
        judges = {i: -compute_rank(scores[i], all_scores, rule.tied_scores) for i in scores}
        fans = {i: -compute_rank(votes[i], all_votes) for i in scores}
    else:
        judges = {i: scores[i] / (sum(all_scores) or 1) for i in scores}
        fans = {i: votes[i] / sum(all_votes) for i in scores}
    weight = rule.judges_weight
    tie_breaker = judges if rule.tie_break == "judges" and weight < 1 else fans
    total = {i: round(weight * judges[i] + (1 - weight) * fans[i], 12) for i in scores}
    return sorted(scores, key=lambda i: (total[i], tie_breaker[i]))


def sample_judges_choice(save_group, scores, save_coefficients, uniform_draw):
    mean = fmean(scores.values())
    sd = fmean((score - mean) ** 2 for score in scores.values()) ** 0.5 or 1
    logits = [
        -save_coefficients[0] * scores[i] / sd - save_coefficients[1] * k
        for k, i in enumerate(save_group)
    ]
    weights = [exp(logit - max(logits)) for logit in logits]
    for i, weight in zip(save_group, weights, strict=True):
        uniform_draw -= weight / sum(weights)
        if uniform_draw < 0:
            return i
    return save_group[-1]


def select_eliminated(rule, scores, votes, elimination_count, save_coefficients, uniform_draw):
    ranks = {i: compute_rank(scores[i], list(scores.values())) for i in scores}
    immune = [i for i in scores if ranks[i] <= rule.immunity and scores[i] > min(scores.values())]
    at_risk = [i for i in sort_by_total(rule, scores, votes) if i not in immune]
    at_risk += immune[: max(elimination_count - len(at_risk), 0)]
    if elimination_count and any(
        ranks[i] <= rule.safety_net for i in at_risk[: elimination_count + 2]
    ):
        return sorted(at_risk[: elimination_count + 2], key=scores.get)[:elimination_count]
    if elimination_count and rule.save:
        save_group = at_risk[elimination_count - 1 : elimination_count - 1 + rule.save]
        return [
            *at_risk[: elimination_count - 1],
            sample_judges_choice(save_group, scores, save_coefficients, uniform_draw),
        ]
    return at_risk[:elimination_count]


def replay_season(weeks, available, scores, votes, lagged, save_coefficients, uniform_draws):
    """Yield each week's scores, votes and eliminations in one draw of a show with no observed save.

    ``weeks`` holds ``(rule, elimination_count)`` pairs. ``available``, ``scores`` and ``votes`` are
    nested lists, indexed by step and contestant.
    """
    all_eliminated, previous_active = set(), []
    for step, (rule, elimination_count) in enumerate(weeks):
        active = [
            i
            for i, is_available in enumerate(available[step])
            if is_available and i not in all_eliminated
        ]
        is_lagged = rule.timing == "last-week" or (rule.timing == "unknown" and lagged[step])
        source_step = (
            step - 1
            if is_lagged and not rule.carry_over and set(active) <= set(previous_active)
            else step
        )
        week_scores, week_votes = (
            {i: scores[source_step][i] for i in active},
            {i: votes[source_step][i] for i in active},
        )
        if rule.carry_over and step:
            ratio = sum(week_votes.values()) / sum(votes[step - 1][i] for i in previous_active)
            for i in active:
                week_scores[i] += scores[step - 1][i] if i in previous_active else week_scores[i]
                week_votes[i] += (
                    votes[step - 1][i] * ratio if i in previous_active else week_votes[i]
                )
        week_scores = {i: round(score, 8) for i, score in week_scores.items()}
        eliminated = select_eliminated(
            rule,
            week_scores,
            week_votes,
            min(elimination_count, len(active) - 1),
            save_coefficients,
            uniform_draws[step],
        )
        all_eliminated, previous_active = all_eliminated | set(eliminated), active
        yield week_scores, week_votes, eliminated


def build_arguments(replay, rules, draws):
    """Return the arguments of ``replay_season`` for each index in ``draws``."""
    arrays = replay.inputs
    weeks = [(week.resolve_rule(rules), week.elimination_count) for week in replay.panel.weeks]
    by_draw = (
        arrays.scores,
        arrays.votes,
        arrays.lagged,
        arrays.save_coefficients,
        arrays.uniform_draws,
    )
    return [
        (weeks, arrays.available.tolist(), *(array[i].tolist() for array in by_draw)) for i in draws
    ]


def compute_outcome(weeks, available, *draw):
    """Return each contestant's elimination step (or -1), and the index of the winner."""
    elimination_step = [-1] * len(available[0])
    replayed = list(replay_season(weeks, available, *draw))
    for step, (_, _, eliminated) in enumerate(replayed):
        for i in eliminated:
            elimination_step[i] = step
    return elimination_step, sort_by_total(weeks[-1][0], *replayed[-1][:2])[-1]
