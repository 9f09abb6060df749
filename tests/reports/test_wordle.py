from functools import partial

import pandas as pd
import pytest

from crowdlens.charts.wording import format_estimate
from crowdlens.reports import wordle_report
from crowdlens.wordle.fitting import fit
from crowdlens.wordle.prediction.counts import forecast_counts
from crowdlens.wordle.prediction.words import predict
from crowdlens.wordle.simulation import simulate_results


@pytest.fixture(scope="module")
def days():
    return simulate_results(45)


@pytest.fixture
def run_report(cli):
    return partial(cli, "wordle", "report", "--jobs", 1)


@pytest.fixture
def short_file(days, tmp_path):
    path = tmp_path / "days.csv"
    days.head(5).to_csv(path, index=False)
    return path


def get_section_titles(report):
    return [section.title for section in report.sections]


def get_letter_text(report):
    return " ".join(f"{lead} {text}" for lead, text in report.letter.points)


def test_counts_alone_give_the_count_sections_alone(days):
    counts = days[["date", "reported"]]
    report = wordle_report(counts, until="2030-03-01", level=0.8, jobs=1)
    assert {name.split("-")[0] for name in report.figures} == {"daily", "count"}
    assert "count-hard-mode" not in report.figures
    assert "guesses" not in get_letter_text(report)
    last = forecast_counts(counts, until="2030-03-01", level=0.8).forecast.iloc[-1]
    assert (
        f"{format_estimate(last, 'reported', ',.0f', ' reports')} on 1 March 2030"
        in get_letter_text(report)
    )
    assert "80% intervals" in report.letter.closing


def test_without_counts_the_word_is_forecast_as_predict_does(days):
    shares = days.drop(columns=["reported", "hard_mode"])
    crowd = fit(shares, jobs=1)
    report = wordle_report(shares, words="Mummy", fit=crowd, models=["mean"], jobs=1)
    assert not [name for name in report.figures if "count" in name]
    assert "reports" not in get_letter_text(report)
    word = predict("mummy", fit=crowd).words.iloc[0]
    assert f"MUMMY should be {word['difficulty']}" in get_letter_text(report)
    assert format_estimate(word, "fail", ".1f", "%") in get_letter_text(report)
    # The model behind the letter was not on this leaderboard, so the letter claims no test.
    assert "We tested" not in get_letter_text(report)


def test_short_input_lists_the_omitted_analyses(short_file, run_report):
    path = short_file.with_name("out.html")
    result = run_report(short_file, "-o", path)
    assert (result.status, result.stdout) == (0, f"{path}\n")
    assert "Left out: a word's forecast (" in result.stderr
    assert "What makes a word hard" not in path.read_text(encoding="utf-8")


def test_one_day_still_gives_a_letter(days):
    report = wordle_report(days.head(1), jobs=1)
    assert get_section_titles(report) == ["The data"]
    assert "1 day of results" in report.html


def test_figures_are_saved_with_their_tables(short_file, days, run_report):
    directory = short_file.with_name("figures")
    formats = [part for suffix in ("svg", "png", "pdf") for part in ("--figure-format", suffix)]
    output_path = short_file.with_name("out.html")
    assert run_report(short_file, "-o", output_path, "--figures", directory, *formats).status == 0
    assert (directory / "daily-counts.png").read_bytes().startswith(b"\x89PNG")
    assert (directory / "daily-counts.pdf").read_bytes().startswith(b"%PDF")
    assert "Reports peaked at" in (directory / "daily-counts.svg").read_text(encoding="utf-8")
    table = pd.read_csv(directory / "daily-counts.csv")
    assert table["reported"].tolist() == days["reported"].head(5).tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--word", "eerie"], "14"),
        (["--until", "2020-01-01"], "until"),
        (["--holidays", "Atlantis"], "Atlantis"),
        (["--model", "oracle"], "oracle"),
        (["--fit", "absent.json"], "absent.json"),
    ],
)
def test_a_requested_analysis_raises_instead_of_being_skipped(
    short_file, run_report, options, message
):
    path = short_file.with_name("out.html")
    result = run_report(short_file, "-o", path, *options)
    assert result.status == 2
    assert message in result.stderr
    assert not path.exists()


def test_no_input_is_overwritten(short_file, run_report):
    source = short_file.rename(short_file.with_name("daily-counts.csv"))
    before = source.read_bytes()
    assert "is an input" in run_report(source, "-o", source).stderr
    output_path = source.with_name("out.html")
    assert (
        "is an input"
        in run_report(source, "-o", output_path, "--figures", output_path.parent).stderr
    )
    assert (
        "End the name in .html" in run_report(source, "-o", output_path.with_suffix(".pdf")).stderr
    )
    assert source.read_bytes() == before


def test_corrections_are_listed(days):
    corrupted = days.head(5).copy()
    corrupted.loc[2, "try4"] += 40
    report = wordle_report(corrupted, jobs=1)
    (table,) = report.sections[-1].tables.values()
    assert table["Used"].tolist() == ["left out"]
    assert "left out or flagged 1 value" in get_letter_text(report)
