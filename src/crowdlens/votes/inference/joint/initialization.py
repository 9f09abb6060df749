"""Initial votes with a positive likelihood, and detection of the weeks that have none."""

import math

import numpy as np

from crowdlens.core.arrays import Floats
from crowdlens.core.compiled import kernel
from crowdlens.votes.constants import Outcome
from crowdlens.votes.contest import Contest, Week
from crowdlens.votes.likelihood import TallyRounds, build_tally_rounds, compute_week_log_likelihood
from crowdlens.votes.tally import SAFE, create_workspace

MAX_ATTEMPTS = 3000


def find_feasible_votes(
    contest: Contest, rounds: TallyRounds, rng: np.random.Generator
) -> tuple[Floats, dict[int, str]]:
    """Return feasible log popularity, shaped (rows,), and the reason for each infeasible week.

    A random search solves nearly every week. The rest go to the exact solvers in ``bounds``.
    """
    votes, unexplained = np.exp(0.5 * rng.standard_normal(len(contest.frame))), {}
    week = _search_votes(rounds, votes, 0, MAX_ATTEMPTS, rng)
    while week < len(contest.weeks):
        if reason := _solve_week(contest, rounds, votes, week, rng):
            unexplained[week] = f"{contest.weeks[week]}: {reason}."
            rounds = drop_week(rounds, week)
        week = _search_votes(rounds, votes, week + 1, MAX_ATTEMPTS, rng)
    return np.log(votes), unexplained


def describe_infeasible_weeks(contest: Contest) -> list[str]:
    """Return a message for each week whose outcome has zero likelihood under all votes."""
    reasons = find_feasible_votes(contest, build_tally_rounds(contest), np.random.default_rng(0))[1]
    return [f"{reason} Check the rules and that week's rows." for reason in reasons.values()]


def sample_initial_votes(
    contest: Contest, rounds: TallyRounds, fallback: Floats, rng: np.random.Generator
) -> Floats:
    """Return random feasible log popularity, copying ``fallback`` in seasons where search fails."""
    votes, week = np.exp(0.5 * rng.standard_normal(len(fallback))), 0
    while (week := _search_votes(rounds, votes, week, MAX_ATTEMPTS, rng)) < len(contest.weeks):
        season_weeks = [w for w in contest.weeks if w.season == contest.weeks[week].season]
        rows = slice(season_weeks[0].rows.start, season_weeks[-1].rows.stop)
        votes[rows], week = np.exp(fallback[rows]), int(contest.week_indices[rows.stop - 1]) + 1
    return np.log(votes)


def drop_week(rounds: TallyRounds, week: int) -> TallyRounds:
    """Return ``rounds`` without the records of week index ``week``."""
    start, stop = rounds.round_offsets[week : week + 2]
    round_offsets = rounds.round_offsets - (stop - start) * (
        np.arange(len(rounds.round_offsets)) > week
    )
    return rounds._replace(
        records=np.delete(rounds.records, slice(start, stop)), round_offsets=round_offsets
    )


def _solve_week(
    contest: Contest, rounds: TallyRounds, votes: Floats, week: int, rng: np.random.Generator
) -> str | None:
    """Write an exact solution for ``week`` into ``votes``, or return the reason there is none."""
    from crowdlens.votes.bounds import find_feasible_shares

    reason = _describe_infeasibility(contest, contest.weeks[week])
    for index in range(rounds.round_offsets[week], rounds.round_offsets[week + 1]):
        if (shares := find_feasible_shares(rounds, index)) is None:
            continue
        entries = slice(rounds.records[index]["start"], rounds.records[index]["stop"])
        proposal = votes.copy()
        if rounds.records[index]["carried"]:
            proposal[rounds.row_offsets[week - 1] : rounds.row_offsets[week]] = 1e-12
        proposal[rounds.rows[entries]] = proposal[rounds.carried_rows[entries]] = shares
        if _search_votes(rounds, proposal, max(week - 1, 0), 0, rng) > week:
            votes[:] = proposal
            return None
        reason = "no votes were found that explain both this result and that of the week before"
    return reason


def _describe_infeasibility(contest: Contest, week: Week) -> str:
    rows = range(week.rows.start, week.rows.stop)
    names = contest.frame["contestant"]

    def format_contestants(outcome: str) -> str:
        matching_rows = [row for row in rows if contest.outcomes[row] == outcome]
        return " and ".join(
            f"{names[row]} (score {contest.scores[row]:g})" for row in matching_rows
        )

    templates = {
        Outcome.ELIMINATED: "send home {}",
        Outcome.BOTTOM: "put {} in the bottom",
        Outcome.WINNER: "crown {}",
    }
    result = ", and ".join(
        template.format(format_contestants(outcome))
        for outcome, template in templates.items()
        if format_contestants(outcome)
    )
    scores = contest.scores[week.rows]
    return (
        f"no votes could {result} under the {week.rule.combine} rule with a judges' weight of "
        f"{week.rule.judges_weight:g}, with scores from {scores.min():g} to {scores.max():g}"
    )


@kernel
def _search_votes(
    rounds: TallyRounds, votes: Floats, start_week: int, max_attempts: int, rng: np.random.Generator
) -> int:
    """Resample ``votes`` in place from ``start_week``, until each week has a positive likelihood.

    Return the index of the first week with zero likelihood after ``max_attempts``, or
    ``week_count`` if there is none. Later attempts have a larger random bias toward survivors and
    against high scores.
    """
    week_count = len(rounds.round_offsets) - 1
    workspace = create_workspace(len(votes))
    save_coefficients = (0.0, 0.0)
    for week in range(start_week, week_count):
        start, stop = rounds.row_offsets[max(week - 1, 0)], rounds.row_offsets[week + 1]
        saved = votes[start:stop].copy()
        for attempt in range(max_attempts + 1):
            log_likelihood = 0.0
            for affected_week in range(week - (attempt > 0 and week > 0), week + 1):
                log_likelihood += compute_week_log_likelihood(
                    rounds, affected_week, votes, save_coefficients, 0.5, workspace
                )
            if log_likelihood > -math.inf:
                break
            for row in range(start, stop):
                votes[row] = saved[row - start]
            if attempt == max_attempts:
                return week
            record = rounds.records[rounds.round_offsets[week + attempt % 2] - attempt % 2]
            max_bias, sets_carried_rows = 4 * attempt / max_attempts, rng.random() < 0.5
            outcome_slope, score_slope = max_bias * rng.random(), 0.5 * max_bias * rng.random()
            noise_sd = 0.6 * rng.random()
            for entry in range(record.start, record.stop):
                mean = (
                    outcome_slope * (rounds.outcome_codes[entry] - SAFE)
                    - score_slope * rounds.score_z[entry]
                )
                votes[rounds.rows[entry]] = math.exp(mean + noise_sd * rng.standard_normal())
                if sets_carried_rows:
                    votes[rounds.carried_rows[entry]] = votes[rounds.rows[entry]]
    return week_count
