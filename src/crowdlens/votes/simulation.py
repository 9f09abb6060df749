"""Shows simulated from the ``joint`` model, whose true votes are known."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from crowdlens.core.errors import check_range
from crowdlens.votes.constants import Outcome
from crowdlens.votes.count import count_week
from crowdlens.votes.rules import Rules, RulesSource, get_default_elimination_count, read_rules
from crowdlens.votes.tally import standardize_scores

INDUSTRIES = ("Actor", "Athlete", "Presenter", "Singer")


@dataclass(frozen=True)
class Truth:
    """The parameters of a simulated show, named as in ``Prior``.

    ``fan_effects`` add to log popularity, and ``judge_effects`` to judges' scores. Their keys are
    ``age``, per year, or labels such as ``industry=Athlete`` and ``partner=Partner 3``.
    """

    level: float = 0.5
    drift: float = 0.2
    noise: float = 0.2
    form: float = 0.2
    performance: float = 0.1
    save_merit: float = 1.0
    save_lowest: float = 0.0
    last_week: float = 0.0
    fan_effects: Mapping[str, float] = field(default_factory=dict)
    judge_effects: Mapping[str, float] = field(default_factory=dict)


def simulate_show(
    seasons: int = 6,
    contestants: int = 10,
    *,
    rules: RulesSource = "percent",
    truth: Truth = Truth(),
    seed: int = 0,
) -> pd.DataFrame:
    """Return a simulated show in the long layout, with ``true_vote`` and three covariates."""
    check_range("seasons", seasons, 1, 1000)
    check_range("contestants", contestants, 2, 26)
    parsed_rules, generators = read_rules(rules), np.random.default_rng(seed).spawn(seasons)
    weeks = [
        week
        for number, rng in enumerate(generators, start=1)
        for week in _simulate_season(str(number), contestants, parsed_rules, truth, rng)
    ]
    show = pd.concat(weeks, ignore_index=True)
    columns = ["season", "week", "contestant", "judge_score", "outcome", "placement", "true_vote"]
    return show[[*columns, "age", "industry", "partner"]]


def _simulate_season(
    season: str, contestant_count: int, rules: Rules, truth: Truth, rng: np.random.Generator
) -> Iterator[pd.DataFrame]:
    """Yield the rows of each week of one simulated season."""
    contestants = pd.DataFrame(
        {
            "contestant": [
                f"Contestant {season}{chr(ord('A') + i)}" for i in range(contestant_count)
            ],
            "age": rng.integers(18, 66, contestant_count).astype(float),
            "industry": rng.choice(INDUSTRIES, contestant_count),
            "partner": [
                f"Partner {k + 1}"
                for k in rng.choice(contestant_count + 6, contestant_count, replace=False)
            ],
        }
    )
    design_matrix = pd.get_dummies(
        contestants.drop(columns="contestant"), prefix_sep="=", dtype=float
    )
    design_matrix["age"] -= design_matrix["age"].mean()

    def sum_effects(effects: Mapping[str, float]) -> np.ndarray:
        return design_matrix.to_numpy() @ np.array(
            [effects.get(name, 0.0) for name in design_matrix]
        )

    skill = rng.normal(sum_effects(truth.judge_effects), 2.5)
    level = rng.normal(sum_effects(truth.fan_effects), truth.level)
    score_z_sums = np.zeros(contestant_count)
    current, previous = np.zeros((2, 2, contestant_count))  # rows of each: scores, shares
    remaining = np.arange(contestant_count)
    for week in range(1, contestant_count):
        rule = rules.get_rule(season, week, field=len(remaining))
        is_final = len(remaining) <= rule.finalists
        rule = rules.get_rule(season, week, field=len(remaining), final=is_final)
        scores = np.maximum(rng.normal(20 + week + skill[remaining], 1.5).round(), 1)
        score_z = np.empty(len(remaining))
        standardize_scores(scores, score_z)
        score_z_sums[remaining] += score_z
        form = score_z_sums[remaining] / week
        response = truth.form * form + truth.performance * (score_z - form)
        votes = np.exp(rng.normal(level[remaining] + response, truth.noise))
        level += rng.normal(0, truth.drift, contestant_count)

        previous, current = current, previous
        current[:, remaining] = scores, votes / votes.sum()
        is_lagged = rule.timing == "last-week"
        is_lagged |= rule.timing == "unknown" and rng.logistic() < truth.last_week
        if rule.carry_over:
            counted = current + previous
        else:
            counted = previous if is_lagged and week > 1 else current
        elimination_count = 0 if is_final else get_default_elimination_count(rule, len(remaining))
        save_coefficients = (truth.save_merit, truth.save_lowest)
        tally = count_week(
            rule,
            counted[0, remaining],
            counted[1, remaining],
            exits=elimination_count,
            judges=save_coefficients,
        )
        p_eliminated = tally["p_eliminated"].to_numpy()
        # Gumbel-max sampling without replacement; certain eliminations sort last.
        gumbel = rng.gumbel(size=len(remaining))
        order = np.argsort(gumbel + np.log(p_eliminated + 1e-300) + 99 * (p_eliminated == 1))
        outcome = np.where(
            tally["bottom"], Outcome.BOTTOM, Outcome.FINALIST if is_final else Outcome.SAFE
        ).astype(object)
        outcome[order[len(remaining) - elimination_count :]] = Outcome.ELIMINATED
        if is_final:
            outcome[tally["place"] == 1] = Outcome.WINNER
        yield contestants.iloc[remaining].assign(
            season=season,
            week=week,
            judge_score=scores,
            outcome=outcome,
            placement=tally["place"].to_numpy() if is_final else np.nan,
            true_vote=100 * current[1, remaining],
        )
        if is_final or rule.qualify:
            return
        remaining = remaining[outcome != Outcome.ELIMINATED]


def simulate_sample_show() -> pd.DataFrame:
    """Simulate three complete seasons, the third won on low scores, and one pending at week 5."""
    table = simulate_show(4, 10, seed=2)
    is_live = table["season"] == "4"
    table.loc[is_live, "placement"] = np.nan
    table.loc[is_live & (table["week"] == 5), "outcome"] = ""
    return table[~is_live | (table["week"] <= 5)]
