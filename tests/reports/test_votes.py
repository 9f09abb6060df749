# ruff: noqa: F811
import re
from dataclasses import replace

import pandas as pd
import pytest

from crowdlens.charts.wording import format_estimate
from crowdlens.core.errors import InputError
from crowdlens.reports import votes_report
from crowdlens.reports.votes.memo import write_memo
from crowdlens.reports.votes.study import run_votes_study
from crowdlens.votes.fitting.fit import infer
from crowdlens.votes.show import read_show
from crowdlens.votes.simulation import simulate_show
from tests.browser import browser, find_errors_at_each_width, open_report, page  # noqa: F401

NAMES = [
    "</script><b>x",
    "=1+1",
    "constructor",
    'O\'H "{{ 7 }}" \\',
    "Contestant With A Very Long Name Indeed",
]
COLUMNS = ["season", "week", "contestant", "judge_score", "outcome"]


@pytest.fixture(scope="module")
def season():
    show = simulate_show(1, len(NAMES), seed=2)[COLUMNS]
    names = dict(zip(sorted(show["contestant"].unique()), NAMES, strict=True))
    return show.assign(contestant=show["contestant"].map(names), season="../<i>1")


@pytest.fixture(scope="module")
def fit(season):
    return infer(season, rules="percent", draws=400, jobs=1)


@pytest.fixture(scope="module")
def report(season, fit):
    return votes_report(season, fit=fit, jobs=1)


def get_section_titles(report):
    return [section.title for section in report.sections]


def get_memo_text(report):
    return " ".join(f"{lead} {text}" for lead, text in report.letter.points)


def test_names_are_escaped_in_the_page(report, page, tmp_path):
    open_report(page, report, tmp_path)
    assert page.locator("b, i").count() == 0
    chart_text = page.locator(".chart").first.text_content()
    assert all(name in chart_text for name in NAMES[:4])
    assert find_errors_at_each_width(page) == []


def test_name_is_escaped_in_a_tooltip(report, page, tmp_path):
    open_report(page, report, tmp_path)
    page.locator(f".chart .mark-rect path[aria-label*='{NAMES[0]}']").first.hover()
    assert NAMES[0] in page.inner_text("#vg-tooltip-element")
    assert page.locator("b").count() == 0


def test_names_are_escaped_in_saved_figures(report, tmp_path):
    report.save_figures(tmp_path / "figures")
    assert [path.name for path in tmp_path.iterdir()] == ["figures"]
    assert "'=1+1" in (tmp_path / "figures/season-1-i-1.csv").read_text(encoding="utf-8")
    svg = (tmp_path / "figures/season-1-i-1.svg").read_text(encoding="utf-8")
    assert "&lt;/script&gt;&lt;b&gt;x" in svg
    assert "<b>" not in svg


def test_one_season_without_covariates_recommends_nothing(report, fit):
    assert "What goes with success" not in get_section_titles(report)
    assert "This week" not in get_section_titles(report)
    assert "too few seasons" in get_memo_text(report)
    assert "too few seasons" in report.figures["design-front"].title
    agreement = fit.to_frame("agreement").iloc[0]
    assert format_estimate(agreement, "same_favourite", ".0%", " of weeks") in get_memo_text(report)


def test_memo_describes_each_setting_of_the_recommended_rule(season, fit):
    study = run_votes_study(read_show(season), fit, seed=0, jobs=1)
    rules = study.design.reported.assign(role=lambda table: table["role"].replace("best", ""))
    phased = rules.query("combine == 'rank' and late_weight == 0.7 and judges_weight == 0.3")
    chosen = phased.query("save == 2 and safety_net == 3").iloc[0]
    rules.loc[chosen.name, "role"] = "recommended"
    design = replace(study.design, reported=rules, recommended=fit.contest.rules)
    lead, text = write_memo(replace(study, design=design)).points[0]
    assert lead == "We recommend a change of rule."
    assert text.startswith(
        f"Add up ranks, giving the judges 30% of the weight, and 70% from week "
        f"{chosen['switch_week']}. Shield the judges' top 3 scorers from leaving and let the "
        "judges choose among the bottom 2."
    )
    assert format_estimate(chosen, "retention", ".0%") in text


def test_a_report_is_a_result(report):
    findings = report.to_frame()
    assert findings["figure"].tolist() == list(report.tables[1:])
    assert report.plot("votes-certainty").title.text[0].startswith("A typical share")


def test_report_without_scores_omits_the_judges(season):
    votes = season.drop(columns="judge_score")
    report = votes_report(votes, rules="percent", jobs=1)
    assert get_section_titles(report) == [
        "The fan vote, season by season",
        "How certain the votes are",
        "Testing the forecasts",
        "The data",
    ]
    assert "judges" not in get_memo_text(report)


def test_memo_of_a_pending_first_week_starts_with_the_forecast(season):
    report = votes_report(season.query("week == 1").assign(outcome=""), rules="percent", jobs=1)
    risks = report.to_frame("forecast-risk")
    assert report.letter.points[0].lead.startswith(f"{risks['contestant'].iloc[0]} is most at risk")
    assert "votes-certainty" not in report.figures
    assert not {"Does the rule matter?", "Testing the forecasts"} & set(get_section_titles(report))
    assert not re.search(r"\bnan\b", get_memo_text(report))


def test_pending_final_has_a_winner_forecast_and_no_risk_figure(season):
    final = season["week"] == season["week"].max()
    pending_final = season.assign(outcome=season["outcome"].mask(final, ""))
    report = votes_report(pending_final, rules="percent", jobs=1)
    favourite = report.to_frame("forecast-winner")["contestant"].iloc[0]
    assert report.letter.points[0].lead.startswith(f"{favourite} is the favourite")
    assert "forecast-risk" not in report.figures


def test_memo_reports_unexplained_weeks(season):
    week = season.query("week == 1")
    infeasible = week.assign(
        judge_score=week["outcome"].eq("eliminated").map({True: "1000!", False: "1"})
    )
    report = votes_report(infeasible, rules="percent", jobs=1)
    assert "No votes can explain 1 week" in get_memo_text(report)
    assert "The fan vote, season by season" not in get_section_titles(report)


def test_fit_of_another_model_raises(season):
    rejection_fit = infer(season, rules="percent", model="rejection", jobs=1)
    with pytest.raises(InputError, match="joint model"):
        votes_report(season, fit=rejection_fit)


def test_fit_of_other_data_exits_with_status_2(season, fit, tmp_path, cli):
    fit.save(tmp_path / "fit.nc")
    season.assign(judge_score=season["judge_score"] + 1).to_csv(tmp_path / "show.csv", index=False)
    output_path = tmp_path / "out.html"
    result = cli(
        "votes", "report", tmp_path / "show.csv", "--fit", tmp_path / "fit.nc", "-o", output_path
    )
    assert result.status == 2
    assert "other data" in result.stderr
    assert not output_path.exists()


def test_one_week_seasons_are_drawn_as_ranges(real_data, page, tmp_path):
    heats = pd.read_csv(real_data / "votes/eurovision_2016_2018.csv").query(
        "season == '2018-semi2'"
    )
    report = votes_report(heats[COLUMNS], rules="eurovision", jobs=1)
    assert "votes-certainty" not in report.figures
    assert len(report.to_frame("season-1-2018-semi2")) == len(heats)
    open_report(page, report, tmp_path)
    assert find_errors_at_each_width(page) == []
