# ruff: noqa: F811
"""Each result's charts. Those that a report holds are also drawn by the reports' tests."""

import json
from dataclasses import replace

import numpy as np
import pytest

from crowdlens import charts
from crowdlens.charts import marks
from crowdlens.charts.wording import format_probability
from crowdlens.core.errors import InputError
from crowdlens.reports.document import Letter, Report, Section
from crowdlens.votes.alternatives.counterfactuals import whatif
from crowdlens.votes.evaluation.sensitivity_analysis import sensitivity
from crowdlens.votes.fitting.calibration import Calibration
from crowdlens.votes.fitting.fit import infer
from crowdlens.votes.show import read_show
from crowdlens.votes.show.templates import template
from crowdlens.votes.simulation import simulate_show
from crowdlens.wordle.data.results import read_results
from crowdlens.wordle.fitting import fit
from crowdlens.wordle.prediction.explanation import explain
from crowdlens.wordle.prediction.ranking import rank
from crowdlens.wordle.prediction.words import predict
from crowdlens.wordle.simulation import simulate_results
from tests.browser import browser, find_errors_at_each_width, find_layout_errors, open_report, page  # noqa: F401
from tests.votes.oracle import create_long_table


@pytest.fixture(scope="module")
def show():
    return read_show(simulate_show(2, 5))


@pytest.fixture(scope="module")
def vote_fit(show):
    return infer(show, rules="percent", draws=400, jobs=1)


@pytest.fixture(scope="module")
def results():
    return read_results(simulate_results(20))


def create_gallery(figures):
    letter = Letter(to="", subject="", opening="", points=[], closing="")
    named = {str(number): figure for number, figure in enumerate(figures)}
    return Report(title="Charts", source="", letter=letter, sections=[Section("All", [], named)])


def test_every_chart_is_valid_and_draws(show, vote_fit, results, page, tmp_path):
    drawable = [
        show,
        vote_fit,
        whatif(vote_fit, season="1", jobs=1),
        sensitivity(vote_fit.contest.select_seasons(["1"]), jobs=1),
        Calibration(prior=vote_fit.prior, fit=vote_fit),
        results,
        fit(results, jobs=1),
        predict(["eerie", "train"]),
        explain("watch"),
        rank(results.days["word"].tolist(), games=100),
    ]
    figures = [
        charts.draw(result, name) for result in drawable for name in charts.get_chart_names(result)
    ]
    assert all(charts.get_chart_names(result) for result in drawable)
    for figure in figures:
        json.dumps(figure.chart.to_dict(validate=True), allow_nan=False)
    open_report(page, create_gallery(figures), tmp_path)
    assert page.locator(".chart svg").count() == len(figures)
    assert find_errors_at_each_width(page) == []


def test_layout_check_detects_overlapping_text(results, page, tmp_path):
    figure = charts.draw(results, "counts")
    overlapping = figure.marks.mark_text().encode(text="reported:Q")
    open_report(page, create_gallery([replace(figure, marks=overlapping)]), tmp_path)
    assert any("overlaps" in error for error in find_layout_errors(page))


def test_dates_are_independent_of_the_browser_time_zone(results, page, tmp_path):
    figure = charts.draw(results, "counts")
    points = figure.marks.mark_point().encode(tooltip=marks.create_tooltips("date"))
    open_report(page, create_gallery([replace(figure, marks=points)]), tmp_path)
    page.locator(".mark-symbol path").first.hover()
    assert "Jan 01, 2030" in page.inner_text("#vg-tooltip-element")


def test_a_title_states_the_finding_in_its_table(vote_fit):
    last = vote_fit.to_frame().query("season == '1'").query("week == week.max()")
    leader = last.loc[last["share"].idxmax()]
    title = " ".join(vote_fit.plot("shares", season=1).title.text)
    assert leader["contestant"] in title
    assert (
        f"{leader['share']:.0%} ({leader['share_low']:.0%} to {leader['share_high']:.0%})" in title
    )


@pytest.mark.parametrize(
    ("other_outcomes", "is_ambiguous"), [(["safe"] * 3, True), (["winner"], False)]
)
def test_title_names_a_leader_only_if_one_is_distinguishable(other_outcomes, is_ambiguous):
    week = {
        name: (20, outcome)
        for name, outcome in zip("ABCD", ["eliminated", *other_outcomes], strict=False)
    }
    fitted = infer(create_long_table(week), rules="percent", draws=400, jobs=1)
    assert ("no clear leader" in charts.draw(fitted, "shares").title) == is_ambiguous


def test_the_main_chart_is_the_first_that_the_data_supports(results):
    assert charts.draw(predict("eerie")).title.startswith("EERIE should be")
    counts = read_results(results.days[["date", "reported"]])
    assert charts.draw(counts).title.startswith("Reports peaked")
    with pytest.raises(InputError, match="needs the seven shares"):
        counts.plot("shares")


def test_errors_list_the_valid_choices(vote_fit, tmp_path):
    with pytest.raises(InputError, match="Did you mean shares"):
        vote_fit.plot("share")
    with pytest.raises(InputError, match=r"Unknown season '3'.*1, 2"):
        vote_fit.plot("shares", season=3)
    with pytest.raises(InputError, match="svg, png, pdf"):
        charts.draw(vote_fit).save(tmp_path / "chart.gif")
    with pytest.raises(InputError, match="nothing to draw"):
        template().plot()


def test_a_long_table_may_exceed_altairs_row_limit(results):
    figure = charts.draw(results, "counts")
    long = replace(figure, table=figure.table.iloc[np.arange(6000) % 20])
    (rows,) = long.chart.to_dict()["datasets"].values()
    assert len(rows) == 6000


def test_a_half_rounds_up_in_a_title_as_in_a_label():
    assert [format_probability(0.185), format_probability(0.195)] == ["19%", "20%"]
