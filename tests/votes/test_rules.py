import pytest

from crowdlens.core.errors import InputError
from crowdlens.votes.constants import PRESETS
from crowdlens.votes.priors import Normal, Prior, Scale, ScoreModel
from crowdlens.votes.rules import Rule, Rules, When, read_rules


@pytest.mark.parametrize(
    ("season", "week", "expected"),
    [
        ("2", 3, {"combine": "rank", "save": 0}),
        ("3", 7, {"combine": "percent", "carry_over": True}),
        ("14", 4, {"save": 0}),
        ("14", 5, {"save": 2, "combine": "percent"}),
        ("Season 20", 5, {"timing": "unknown"}),
        ("31", 5, {"combine": "rank", "save": 2}),
        ("32", 5, {"combine": "rank", "save": 0}),
        ("99", 2, {"combine": "rank", "finalists": 5, "carry_over": False}),
        ("all-stars", 2, {"combine": "rank", "save": 0, "finalists": 5}),
    ],
)
def test_dwts_eras(season, week, expected):
    rule = read_rules("dwts").get_rule(season, week, field=9)
    assert {name: getattr(rule, name) for name in expected} == expected


def test_a_final_has_its_own_settings_and_no_save():
    rule = read_rules("strictly").get_rule("21", 13, field=3, final=True)
    assert (rule.judges_weight, rule.save) == (0, 0)


@pytest.mark.parametrize("name", PRESETS)
def test_presets_round_trip_through_toml(name, tmp_path):
    path = tmp_path / "copy.toml"
    path.write_text(read_rules(name).to_toml(), encoding="utf-8-sig")
    copy, original = read_rules(path), read_rules(name)
    assert copy == original
    assert [w.model_fields_set for w in copy.when] == [w.model_fields_set for w in original.when]


@pytest.mark.parametrize("model", [Rule, When, Rules, Prior, ScoreModel, Normal, Scale])
def test_every_field_has_an_explicit_stored_key(model):
    assert [name for name, field in model.model_fields.items() if not field.alias] == []


def test_training_seasons_match_by_number_or_lineup_hash():
    rules = read_rules("dwts")
    assert not rules.is_training_season("35", "unknown hash")
    assert rules.is_training_season("Season 12", "unknown hash")
    assert rules.is_training_season("2008", rules.fitted.casts[5])
    assert rules.prior.seasons == ()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("judge_weight = 0.4", "judge_weight is not a setting here. Did you mean judges_weight"),
        ("judges_weight = 40", "judges_weight is 40: Input should be less than or equal to 1"),
        ('combine = "points"', "'percent' or 'rank'"),
        ('[[when]]\n[[when]]\nweeks = "9-2"', "when #2 weeks is '9-2': write numbers and ranges"),
        ("format = 2", "Upgrade crowdlens"),
        ("combine = rank", "not valid TOML.*line 1"),
        ("[prior]\nlevel = {}", "prior level median: Field required"),
    ],
)
def test_errors_name_the_file_and_the_key(text, message, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(text)
    with pytest.raises(InputError, match=rf"mine\.toml.*{message}"):
        read_rules(path)


def test_a_misspelt_preset_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean x-factor"):
        read_rules("xfactor")


def test_the_help_names_every_preset(cli):
    text = cli("votes", "infer", "--help").stdout
    assert [name for name in PRESETS if name not in text] == []


def test_a_week_without_scores_keeps_only_the_save():
    rule = Rule(save=2, safety_net=3, immunity=1).exclude_judges()
    assert rule == Rule(judges_weight=0, save=2)
