# ruff: noqa: F811
"""The demo, and through it both full reports in a real browser."""

import re
import subprocess
import sys

import pytest

from tests.browser import browser, find_errors_at_each_width, page, wait_for_charts  # noqa: F401

SECTION_TITLES = {
    "simulated-wordle-report.html": [
        "What has been played",
        "How many will play",
        "How hard EERIE will be",
        "What makes a word hard",
        "Levels of difficulty",
        "Testing the forecasts of tries",
        "Testing the forecasts of the count",
        "The data",
    ],
    "simulated-votes-report.html": [
        "This week",
        "The fan vote, season by season",
        "Judges against fans",
        "Does the rule matter?",
        "Controversial cases",
        "A better rule?",
        "What goes with success",
        "How certain the votes are",
        "Testing the forecasts",
        "The data",
    ],
}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The demo's output directory and stdout. It must import nothing from the neural extra."""
    directory = tmp_path_factory.mktemp("demo") / "new"
    script = "import sys, crowdlens.cli as cli; sys.exit(cli.run() or 3 * ('jax' in sys.modules))"
    command = [sys.executable, "-c", script, "demo", "-o", directory, "--jobs", "1"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    assert "Warning" not in result.stderr
    return directory, result.stdout


def test_demo_prints_both_previews_and_the_report_paths(demo):
    directory, stdout = demo
    assert stdout.splitlines()[-2:] == [str(directory / name) for name in SECTION_TITLES]
    assert stdout.count("(simulated data") == 2
    assert "EERIE" in stdout
    assert "p_eliminated" in stdout
    assert all(path.name.startswith("simulated-") for path in directory.iterdir())


def test_demo_files_are_valid_inputs(demo, cli):
    directory, _ = demo
    assert (
        len(cli("wordle", "check", directory / "simulated-wordle.csv", "--format", "csv").frame)
        == 180
    )
    show = cli("votes", "check", directory / "simulated-show.csv", "--format", "csv").frame
    assert show["outcome"].isna().sum() == 6


@pytest.mark.parametrize("name", SECTION_TITLES)
def test_every_chart_draws_at_both_widths_and_says_that_it_is_simulated(demo, page, name):
    page.goto((demo[0] / name).as_uri())
    assert page.locator("section h2").all_inner_texts() == SECTION_TITLES[name]
    assert find_errors_at_each_width(page) == []
    captions = page.locator("figcaption span").all_text_contents()
    assert len(captions) >= 20
    assert all(caption.startswith("Simulated data.") for caption in captions)
    assert "simulated" in page.title()
    assert not re.search(r"\b(nan|inf|None(?! of)|undefined)\b", page.inner_text("body"))


@pytest.mark.parametrize("name", SECTION_TITLES)
@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_letter_prints_on_one_page(demo, page, name, paper):
    page.goto((demo[0] / name).as_uri())
    page.evaluate("document.querySelectorAll('section, footer').forEach(part => part.remove())")
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper))) == 1


def test_an_earlier_season_opens_by_keyboard(demo, page):
    page.goto((demo[0] / "simulated-votes-report.html").as_uri())
    chart = page.locator("details .chart").first
    page.locator("summary").first.focus()
    assert chart.locator("svg").count() == 0
    for key in ("Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    wait_for_charts(page)
    assert "Contestant 5A" in chart.text_content()


def test_a_directory_that_cannot_be_created_is_rejected(tmp_path, cli):
    (tmp_path / "file").touch()
    result = cli("demo", "-o", tmp_path / "file")
    assert result.status == 2
    assert "could not be created" in result.stderr
