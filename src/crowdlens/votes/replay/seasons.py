"""The replay of a season under given rules, once for each draw of a panel."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from crowdlens.core.arrays import Bools, Floats, Ints
from crowdlens.core.compiled import inner_kernel, kernel
from crowdlens.votes.constants import Outcome
from crowdlens.votes.inference.predictive import PosteriorPredictive
from crowdlens.votes.inference.protocol import merge_chains
from crowdlens.votes.replay.panel import Panel
from crowdlens.votes.replay.week_kernels import (
    NOT_ELIMINATED,
    WEEK_PLAN,
    ReplayInputs,
    find_leader,
    load_week,
    tally_week,
)
from crowdlens.votes.rules import UNPROTECTED, Rule, Rules, get_default_elimination_count
from crowdlens.votes.tally import (
    ELIMINATED,
    SAFE,
    TIMINGS,
    WINNER,
    create_workspace,
    encode_outcomes,
)


@dataclass(frozen=True, eq=False)
class SeasonOutcomes:
    """The outcome of a season in each draw. Arrays are shaped (draws, contestants).

    Attributes
    ----------
    elimination_step
        The panel row of the contestant's elimination, or ``NOT_ELIMINATED``.
    placement
        1 for the winner. Contestants eliminated in the same week are ordered by their totals.
    """

    elimination_step: Ints
    placement: Ints


@dataclass(frozen=True, eq=False)
class SeasonReplay:
    """One season with its random numbers fixed, to be run under any number of rules.

    Attributes
    ----------
    fixed_steps
        Whether each step keeps its observed outcome under every rule, shaped (steps,).
    """

    panel: Panel
    inputs: ReplayInputs
    fixed_steps: Bools

    def build_plan(self, rules: Rules, elimination_count: int | None = None) -> np.ndarray:
        """Return one ``WEEK_PLAN`` record for each step up to the final.

        A completed week keeps its observed number of eliminations. A pending week has
        ``elimination_count``, by default the rule's usual number, and each future week has one.
        """
        panel, records = self.panel, []
        schedule = _iterate_schedule(panel, rules, elimination_count)
        for step, (rule, count, is_final) in enumerate(schedule):
            observed_save = panel.weeks[step].rule.save if step < len(panel.weeks) else 0
            saved_count = int((panel.outcomes[step] == Outcome.BOTTOM).sum())
            is_fixed = self.fixed_steps[step]
            keeps_group = observed_save and saved_count and not is_fixed
            records.append(
                (
                    (rule.model_copy(update=UNPROTECTED) if is_fixed else rule).record,
                    count,
                    observed_save,
                    count + saved_count if keeps_group else 0,
                    TIMINGS.index(rule.timing),
                    rule.carry_over,
                    is_final,
                    is_fixed,
                )
            )
        return np.array(records, dtype=WEEK_PLAN)

    def run_season(self, plan: np.ndarray) -> SeasonOutcomes:
        """Run ``plan`` on each draw, carrying every elimination forward."""
        return SeasonOutcomes(*_run_season(self.inputs, plan))

    def run_weeks(self, plan: np.ndarray) -> Ints:
        """Tally each week of ``plan`` independently, with its observed contestants.

        Return ``ELIMINATED``, ``WINNER`` or ``SAFE``, shaped (draws, performances of the season).
        """
        performed = self.panel.row >= 0
        inputs = self.inputs._replace(independent_weeks=True, available=performed)
        return _run_weeks(inputs, plan)[:, performed][:, self.panel.row[performed].argsort()]


def prepare_replay(
    predictive: PosteriorPredictive, panel: Panel, rng: np.random.Generator, *, first_step: int = 0
) -> SeasonReplay:
    """Sample each draw's timing and uniform variates, and return the replay of ``panel``.

    Steps before ``first_step`` keep their observed outcomes. Completed weeks keep each posterior
    draw's timing and bottom group, so the observed rules reproduce the observed outcomes.
    """
    posterior, draws, step_count = predictive.posterior, predictive.draws, len(panel.row)

    def get_parameter(name: str) -> Floats:
        return merge_chains(posterior.parameters[name])[draws]

    lagged = rng.logistic(size=(len(draws), step_count)) < get_parameter("last_week")[:, None]
    in_save_group = np.zeros(panel.votes.shape, dtype=bool)
    fixed_steps = np.arange(step_count) < first_step
    for step, week in enumerate(panel.weeks):
        week_index, performed = (
            predictive.contest.week_indices[week.rows.start],
            panel.row[step] >= 0,
        )
        fixed_steps[step] |= week_index in posterior.unexplained
        if week.rule.timing == "unknown" and not week.pending:
            lagged[:, step] = merge_chains(posterior.lagged)[draws, week_index]
        if week.rule.save and week.elimination_count:
            rows = panel.row[step, performed]
            in_save_group[:, step, performed] = merge_chains(posterior.bottom)[np.ix_(draws, rows)]
    save_coefficients = np.column_stack([get_parameter("save_merit"), get_parameter("save_lowest")])
    inputs = create_replay_inputs(panel, save_coefficients)._replace(
        in_save_group=in_save_group, lagged=lagged, uniform_draws=rng.random(lagged.shape)
    )
    return SeasonReplay(panel, inputs, fixed_steps)


def create_replay_inputs(panel: Panel, save_coefficients: Floats) -> ReplayInputs:
    """Return deterministic inputs: no observed saves, no lag, and uniform variates of 0.5."""
    outcomes, shape = panel.outcomes, panel.votes.shape
    return ReplayInputs(
        independent_weeks=False,
        available=panel.available,
        scores=panel.scores,
        votes=panel.votes,
        immune=outcomes == Outcome.IMMUNE,
        outcome_codes=encode_outcomes(outcomes),
        in_save_group=np.zeros(shape, dtype=bool),
        lagged=np.zeros(shape[:2], dtype=bool),
        save_coefficients=save_coefficients,
        uniform_draws=np.full(shape[:2], 0.5),
    )


def replay_season(
    predictive: PosteriorPredictive,
    panel: Panel,
    rules: Rules,
    rng: np.random.Generator,
    *,
    first_step: int = 0,
    elimination_count: int | None = None,
) -> SeasonOutcomes:
    """Replay ``panel`` under ``rules`` from ``first_step``.

    ``elimination_count`` applies to a pending week, as in ``SeasonReplay.build_plan``.
    """
    replay = prepare_replay(predictive, panel, rng, first_step=first_step)
    return replay.run_season(replay.build_plan(rules, elimination_count))


def _iterate_schedule(
    panel: Panel, rules: Rules, pending_elimination_count: int | None
) -> Iterator[tuple[Rule, int, bool]]:
    """Yield ``(rule, elimination_count, is_final)`` for each step up to the final."""
    for week in panel.weeks:
        if not week.pending:
            elimination_count = week.elimination_count
        elif pending_elimination_count is None:
            elimination_count = get_default_elimination_count(week.rule, week.contestant_count)
        else:
            elimination_count = pending_elimination_count
        yield week.resolve_rule(rules), elimination_count, week.final
    remaining_count, is_final = week.remaining_count - elimination_count, week.final
    for number in range(week.number + 1, week.number + 1 + len(panel.row) - len(panel.weeks)):
        if is_final:
            return
        finalist_count = rules.get_rule(week.season, number, field=remaining_count).finalists
        is_final = remaining_count <= finalist_count
        rule = rules.get_rule(week.season, number, field=remaining_count, final=is_final)
        yield rule if week.judged else rule.exclude_judges(), int(not is_final), is_final
        remaining_count -= 1


@kernel
def _run_season(inputs: ReplayInputs, plan: np.ndarray) -> tuple[Ints, Ints]:
    """Return the fields of ``SeasonOutcomes``."""
    draw_count, _, contestant_count = inputs.scores.shape
    elimination_steps = np.full((draw_count, contestant_count), NOT_ELIMINATED, dtype=np.int16)
    placement = np.empty((draw_count, contestant_count), dtype=np.int16)
    workspace = create_workspace(contestant_count)
    survival_time, last_total = np.zeros(contestant_count), np.zeros(contestant_count)
    for draw in range(draw_count):
        elimination_step = elimination_steps[draw]
        for step in range(len(plan)):
            active_count = load_week(inputs, plan[step], draw, step, elimination_step, workspace)
            elimination_count = tally_week(inputs, plan[step], draw, step, workspace, active_count)
            for i in range(active_count):
                survival_time[workspace.contestants[i]] = step + 0.5
                last_total[workspace.contestants[i]] = workspace.totals[i]
            for i in workspace.order[:elimination_count]:
                survival_time[workspace.contestants[i]] = step
                elimination_step[workspace.contestants[i]] = step
        _rank_contestants(survival_time, last_total, placement[draw])
    return elimination_steps, placement


@inner_kernel
def _rank_contestants(survival_time: Floats, last_total: Floats, placement: Ints) -> None:
    """Fill ``placement`` by descending ``survival_time``, then ``last_total``, then index."""
    for i in range(len(survival_time)):
        placement[i] = 1
        for j in range(len(survival_time)):
            difference = survival_time[j] - survival_time[i] or last_total[j] - last_total[i]
            placement[i] += difference > 0 or (difference == 0 and j > i)


@kernel
def _run_weeks(inputs: ReplayInputs, plan: np.ndarray) -> Ints:
    """Return the outcome codes of independent weeks, shaped (draws, steps, contestants)."""
    contestant_count = inputs.scores.shape[2]
    outcome_codes = np.full(inputs.scores.shape, SAFE, dtype=np.int8)
    workspace = create_workspace(contestant_count)
    elimination_step = np.full(contestant_count, NOT_ELIMINATED, dtype=np.int16)
    for draw in range(len(outcome_codes)):
        for step in range(len(plan)):
            week = plan[step]
            active_count = load_week(inputs, week, draw, step, elimination_step, workspace)
            if active_count:
                elimination_count = tally_week(inputs, week, draw, step, workspace, active_count)
                leader = workspace.contestants[find_leader(workspace, active_count)]
                outcome_codes[draw, step, leader] = WINNER
                for i in workspace.order[:elimination_count]:
                    outcome_codes[draw, step, workspace.contestants[i]] = ELIMINATED
    return outcome_codes
