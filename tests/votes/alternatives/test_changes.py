import pytest

from crowdlens.core.errors import InputError
from crowdlens.votes.alternatives.changes import (
    Alternative,
    apply_alternatives,
    describe_rule,
    normalize_alternatives,
)
from crowdlens.votes.rules import Rule, Rules, read_rules

DWTS = read_rules("dwts")
WEEKS = [(str(season), week) for season in range(1, 36) for week in range(1, 12)]


def find_changed_settings(alternative):
    """Return the names of the settings that differ from ``DWTS`` in any week."""
    rules, names = alternative.apply_to(DWTS), set()
    for week in WEEKS:
        modified, observed = (dict(rule_set.get_rule(*week, field=8)) for rule_set in (rules, DWTS))
        names |= {name for name in observed if modified[name] != observed[name]}
    return names


@pytest.mark.parametrize(
    ("alternative", "expected"),
    [
        (Alternative(), set()),
        (Alternative("actual"), set()),
        (Alternative("dwts"), set()),
        (Alternative(judges_weight=0.6), {"judges_weight"}),
        (Alternative(combine="rank"), {"combine"}),
        (Alternative("rank"), {"combine", "save"}),
        (Alternative("strictly"), {"combine", "save", "tied_scores"}),
        (Alternative("eurovision"), {"combine", "save"}),
        (Alternative(Rules(carry_over=False)), {"combine", "save", "carry_over"}),
    ],
)
def test_only_overridden_settings_differ(alternative, expected):
    assert find_changed_settings(alternative) == expected


def test_other_preset_applies_its_latest_rule_to_every_season():
    rules = Alternative("strictly").apply_to(DWTS)
    assert {rules.get_rule(*week, field=8).save for week in WEEKS} == {2}
    assert rules.get_rule("3", 10, field=3, final=True).judges_weight == 0


def test_duplicate_labels_are_numbered_and_duplicate_rules_dropped():
    requested = normalize_alternatives([Rules(save=2), Rules(save=3), "rank", "rank"])
    assert list(apply_alternatives(requested, DWTS)) == ["rules", "rules (2)", "rank"]


@pytest.mark.parametrize(
    ("requested", "message"),
    [
        (Alternative(judges_weight=60), "judges_weight is 60"),
        (Alternative(save=1), "save is 1"),
        ("rnak", "Did you mean rank"),
    ],
)
def test_invalid_alternative_raises(requested, message):
    with pytest.raises(InputError, match=message):
        normalize_alternatives(requested)


def test_label_lists_each_non_default_tally_setting():
    rule = Rule(combine="rank", tied_scores="dense", immunity=1, carry_over=True)
    assert describe_rule(rule) == "rank + dense ties + immunity 1"
