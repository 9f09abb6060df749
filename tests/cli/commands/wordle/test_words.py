import json
from pathlib import Path

import pandas as pd
import pytest

from crowdlens.wordle.lexicon import load_lexicon
from crowdlens.wordle.outcomes.protocol import OUTCOMES
from crowdlens.wordle.simulation import simulate_results


def test_predict_prints_the_documented_columns(cli):
    table = cli("wordle", "predict", "eerie", "--date", "2025-03-01", "--format", "csv").frame
    estimates = [
        name + suffix for name in ("mean_guesses", *OUTCOMES) for suffix in ("", "_low", "_high")
    ]
    assert table.columns.tolist() == ["date", "word", "difficulty", *estimates]
    assert table["date"].item() == "2025-03-01"


def test_a_saved_fit_predicts_as_its_data_does(cli, tmp_path):
    data, fit_path, schedule = tmp_path / "days.csv", tmp_path / "fit.json", tmp_path / "plan.csv"
    simulate_results(20).to_csv(data, index=False)
    schedule.write_text("date,word\n2030-03-01,eerie\n2030-03-02,crane\n")
    assert cli("wordle", "fit", data, "-o", fit_path).status == 0
    arguments = ("wordle", "predict", "--schedule", schedule, "--format", "csv")
    direct, reloaded = (
        cli(*arguments, "--data", data).frame,
        cli(*arguments, "--fit", fit_path).frame,
    )
    assert reloaded["try4"].tolist() == pytest.approx(direct["try4"].tolist(), abs=0.02)

    rejected = cli("wordle", "fit", data, "-o", data)
    assert (rejected.status, "is an input" in rejected.stderr) == (2, True)


@pytest.mark.parametrize(("language", "length"), [("es", 6), ("de", 5)])
def test_another_language_from_ranking_to_explanation(cli, language, length):
    options = ("--language", language, "--format", "csv")
    ranked = cli("wordle", "rank", "--length", length, "--games", 10, *options)
    assert len(ranked.frame) == load_lexicon(language, length).entries["listed"].sum()
    explained = cli("wordle", "explain", ranked.frame["word"][0], "--table", "summary", *options)
    assert explained.frame["percentile"].item() > 90
    assert "Uncalibrated" in ranked.stderr
    assert "Uncalibrated" in explained.stderr


def test_rank_excludes_several_files(cli, tmp_path):
    for name, words in {"all": "train\nmummy\ncloud\n", "a": "train\n", "b": "mummy\n"}.items():
        (tmp_path / name).write_text(words)
    excluded = ("--exclude", tmp_path / "a", "--exclude", tmp_path / "b")
    result = cli("wordle", "rank", tmp_path / "all", *excluded, "--format", "json")
    assert [row["word"] for row in json.loads(result.stdout)] == ["cloud"]


@pytest.fixture
def input_files(tmp_path, monkeypatch):
    """Write results to the second of two sheets, with a German header, and auxiliary files."""
    monkeypatch.chdir(tmp_path)
    days = simulate_results(16).rename(columns={"word": "Begriff"})
    with pd.ExcelWriter("days.xlsx") as workbook:
        days.head(3).to_excel(workbook, sheet_name="Old", index=False)
        days.to_excel(workbook, sheet_name="New", index=False)
    first = days.iloc[0]
    Path("fixes.csv").write_text(
        f"puzzle,column,found,used\n{first['puzzle']},word,{first['Begriff']},\n"
    )
    Path("plan.csv").write_text("date,word\n2030-03-01,eerie\n")
    Path("openers.csv").write_text("word,count\ncrane,3\n")
    Path("labels.csv").write_text("word,level\ncrane,3\n")


ARGUMENTS_BY_COMMAND = {
    "check": "days.xlsx --corrections fixes.csv",
    "fit": "days.xlsx --openers openers.csv",
    "levels": "days.xlsx --labels labels.csv",
    "predict": "--schedule plan.csv --data days.xlsx",
    "explain": "eerie --data days.xlsx --corrections fixes.csv",
    "rank": "plan.csv --exclude days.xlsx",
}


@pytest.mark.parametrize("command", ARGUMENTS_BY_COMMAND)
@pytest.mark.parametrize(
    ("option", "message"),
    [("--sheet=Nwe", "has a sheet 'Nwe'"), ("--columns=word=Begrif", "Did you mean Begriff?")],
)
def test_a_read_option_that_matches_no_file_is_rejected(cli, input_files, command, option, message):
    result = cli("wordle", command, *ARGUMENTS_BY_COMMAND[command].split(), option)
    assert result.status == 2
    assert message in result.stderr


@pytest.mark.parametrize(
    "arguments",
    ["predict --schedule plan.csv --data days.xlsx", "fit days.xlsx"],
)
def test_read_options_and_corrections_apply_only_to_the_results(cli, input_files, arguments):
    options = "--corrections fixes.csv --openers openers.csv --sheet 2 --columns word=Begriff"
    result = cli("wordle", *arguments.split(), *options.split())
    assert "15 days from 2030-01-02" in result.stderr


def test_corrections_apply_to_a_published_model_and_require_data(cli, input_files):
    Path("fixes.csv").write_text("puzzle,column,found,used\n1,reported,5,\n")
    arguments = ("wordle", "predict", "eerie", "--model", "mean", "--corrections", "fixes.csv")
    result = cli(*arguments, "--data", "days.xlsx", "--sheet", "New")
    assert (result.status, "correction was not applied: puzzle 1 " in result.stderr) == (0, True)
    assert "needs --data" in cli(*arguments).stderr
