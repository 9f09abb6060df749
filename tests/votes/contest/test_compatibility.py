import re

import pytest

from crowdlens.core.errors import InputError
from crowdlens.core.io.reading import Upload
from crowdlens.votes.contest import read_contest
from crowdlens.votes.rules import Rules, read_rules
from tests.votes.show.factories import create_file, create_week


def create_contest(header, *cells, rules="dwts"):
    rules = Upload("mine.toml", rules.encode()) if "=" in rules else rules
    return read_contest(create_file(create_week(header, *cells)), rules)


@pytest.mark.parametrize(
    ("header", "cells", "rules", "message"),
    [
        ("dance", ("Jive", "Tango"), "dwts", "the dwts rules have judges. Enter the scores"),
        ("judge_score", ("", ""), "strictly", "the strictly rules have judges"),
        ("dance", ("Jive", "Tango"), "judges_weight = 0.4", "the mine rules have judges"),
        ("Punkte", (24, 20), "percent", '--columns "judge_score=punkte"'),
        ("Kim,Lou", ("8,8", "6,7"), "rank", '--columns "judge1=kim,judge2=lou"'),
        ("score", (24, 20), '[prior]\ncovariates = ["agee"]', "has no column 'agee'"),
        ("score", (24, 20), '[prior]\ncovariates = ["age"]', "has no column 'age'"),
        ("score,fans", ("24,1", "20,2"), '[prior]\ncovariates = ["Fans"]', "Did you mean fans?"),
        ("score,agee", ("24,30", "20,40"), "dwts", '--columns "age=agee"'),
        ("score", (24, 20), "[prior.effects]\nage = {mean = 0, sd = 1}", "an effect for 'age'"),
        ("score,season", ("24,Fall 10", "20,Fall 10"), "dwts", "'Fall 10' is a year"),
    ],
)
def test_incompatible_show_and_rules_raise(header, cells, rules, message):
    with pytest.raises(InputError, match=re.escape(message)):
        create_contest(header, *cells, rules=rules)


@pytest.mark.parametrize("rules", ["x-factor", "percent", "eurovision"])
def test_a_show_without_judges_is_counted_by_votes(rules):
    (week,) = create_contest("age", 30, 40, rules=rules).weeks
    assert week.rule.judges_weight == 0


def test_unused_columns_are_named():
    notes = " ".join(create_contest("score,age,fans,notes", "24,30,5,a", "20,40,9,b").notes())
    assert "columns not read: notes." in notes
    assert "Columns that the model did not use: fans." in notes


@pytest.mark.parametrize(
    ("label", "combine", "is_training_season"),
    [("26", "percent", True), ("Fall 26", "rank", False), ("2026", "rank", False)],
)
def test_a_year_gets_the_last_era(label, combine, is_training_season):
    contest = create_contest("score,season", f"24,{label}", f"20,{label}")
    assert (contest.weeks[0].rule.combine, bool(contest.training_seasons)) == (
        combine,
        is_training_season,
    )


def test_rules_may_be_keyed_on_years():
    rules = Rules.model_validate({"when": [{"seasons": "2016-2022", "save": 2}]})
    saves = [
        rules.get_rule(label, 1, field=9).save for label in ("2018-final", "Fall 18", "2023", "18")
    ]
    assert saves == [2, 2, 0, 0]


@pytest.mark.parametrize("content", ["", "# to do\n", 'format = 1\nname = "x"', "[fitted]\n"])
def test_a_rule_file_without_settings_raises(content):
    with pytest.raises(InputError, match="states no rule"):
        read_rules(Upload("mine.toml", content.encode()))


def test_an_evidence_file_passed_as_a_show_raises():
    with pytest.raises(InputError, match="Pass it as --evidence"):
        read_contest(create_file("week,name,outcome|1,A,bottom|3,B,immune"), "percent")
