import pytest

from crowdlens.votes.fitting.fit import infer
from crowdlens.votes.rules import Rules
from crowdlens.votes.simulation import simulate_show


@pytest.fixture(scope="session")
def show():
    return simulate_show(6, 8, rules="percent", seed=2)


@pytest.fixture(scope="session")
def fit(show):
    return infer(show, rules="percent", draws=200)


@pytest.fixture(scope="session")
def irregular_fit():
    """A fit with carry-over, eliminations of unknown timing, a withdrawal and a late entrant."""
    when = [{"weeks": 2, "carry_over": True}, {"weeks": "4-", "timing": "unknown"}]
    rules = Rules.model_validate({"when": when})
    show = simulate_show(2, 9, rules=rules, seed=3).drop(columns="placement")
    first_season = show[show["season"] == "1"]
    late_entrant = first_season.query("outcome == 'winner'")["contestant"].item()
    show = show[(show["contestant"] != late_entrant) | (show["week"] > 2)]
    show.loc[first_season.query("week == 5 and outcome == 'eliminated'").index, "outcome"] = (
        "withdrew"
    )
    return infer(show, rules=rules, draws=200)
