"""Each flow in Chromium. The ``page`` fixture fails on console errors and outside requests."""

from threading import Event

import pytest
from playwright.sync_api import expect

from crowdlens.core.writing import to_csv
from crowdlens.web.routers import words as words_router
from tests.browser import DESKTOP, PHONE, browser, find_layout_errors, page  # noqa: F401

# ruff: noqa: F811

INJECTED_MARKUP = "</script><b>x"
expect.set_options(timeout=120_000)


def wait_until_idle(page):
    expect(page.locator("[aria-busy=true]")).to_have_count(0)


def get_finding(page):
    wait_until_idle(page)
    return page.locator("[data-finding]").inner_text()


def upload_file(page, base_url, name, content):
    page.goto(f"{base_url}/shows")
    file = {"name": name, "mimeType": "text/csv", "buffer": content.encode()}
    page.get_by_label("File").set_input_files(file)
    page.get_by_label("The rules").select_option("percent")
    page.get_by_role("button", name="Open", exact=True).press("Enter")


@pytest.mark.parametrize(
    ("path", "chart_count"),
    [
        ("/", 1),
        ("/candidates", 0),
        ("/shows", 0),
        ("/shows/sample", 1),
        ("/shows/sample/week", 0),
        ("/docs", 0),
    ],
)
def test_every_page_has_no_layout_errors_at_both_widths(page, base_url, path, chart_count):
    page.goto(base_url + path)
    wait_until_idle(page)
    for size in (DESKTOP, PHONE):
        page.set_viewport_size(size)
        assert find_layout_errors(page) == []
    assert page.locator(".chart svg").count() == chart_count
    assert ("Simulated data" in page.inner_text("body")) == ("sample" in path)


def test_typing_a_word_shows_its_forecast_and_reasons(page, base_url):
    page.goto(base_url)
    page.keyboard.press("Control+A")
    page.keyboard.type("mummy")
    assert get_finding(page) == "MUMMY should be very hard"
    expect(page.locator(".reasons")).to_contain_text("repeats M")
    assert page.url.endswith("?word=mummy")

    page.keyboard.press("Control+A")
    page.keyboard.type("ab1de")
    expect(page.locator(".error").first).to_contain_text("ab1de")
    wait_until_idle(page)
    assert page.locator("[data-finding]").count() == 0
    assert all("422" in error for error in page.errors)
    page.errors.clear()


def test_candidates_are_sorted_and_link_to_their_forecast(page, base_url):
    page.goto(f"{base_url}/candidates")
    page.get_by_label("Words").fill("Train,\nmummy;  cloud\n")
    page.get_by_role("button", name="Sort").press("Enter")
    words = page.locator("tbody a")
    expect(words).to_have_text(["MUMMY", "CLOUD", "TRAIN"])
    page.get_by_role("button", name="Word").press("Enter")
    expect(words).to_have_text(["CLOUD", "MUMMY", "TRAIN"])
    words.last.press("Enter")
    expect(page.locator("[data-finding]")).to_contain_text("TRAIN should be")


def test_the_keyboard_controls_the_weight_the_rule_and_the_season(page, base_url, client):
    def shows_api_winner(**query):
        best = max(
            client.get("/api/shows/sample/whatif", params=query).json()["rows"],
            key=lambda row: row["p_win"],
        )
        return best["contestant"] in get_finding(page) and best["p_win"] < 1

    page.goto(f"{base_url}/shows/sample")
    observed = get_finding(page)
    assert observed.startswith("As aired")
    page.get_by_role("slider").press("End")
    assert shows_api_winner(season="3", judges_weight=1)
    expect(page.locator("output")).to_have_text("Judges 100%, fans 0%")

    for key in ("Tab", "Tab", "ArrowLeft"):
        page.keyboard.press(key)
    expect(page.locator(".sidebar-layout .answer")).to_contain_text("rank + judges 100%")

    page.get_by_label("Season", exact=False).first.press("ArrowUp")
    expect(page.locator(".sidebar-layout .answer")).to_contain_text("Season 2, played again")
    expect(page.locator("#season")).to_be_focused()
    expect(page.locator(".sidebar-layout .answer")).to_contain_text("rank + judges 100%")
    page.get_by_role("button", name="Back to as aired").press("Enter")
    expect(page.locator("[data-finding]")).to_contain_text("As aired")


def test_an_uploaded_show_is_forecast_and_its_names_are_escaped(page, base_url, table):
    past = table[(table["season"] == "1") | (table["week"] < 3)]
    safe = past.query("season == '2' and week == 2 and outcome == 'safe'")
    weakest = safe["contestant"].iloc[0]
    renamed = past.replace(
        {"contestant": {weakest: INJECTED_MARKUP}, "season": {"2": f"2 {INJECTED_MARKUP}"}}
    )
    upload_file(page, base_url, f"{INJECTED_MARKUP}.csv", to_csv(renamed))
    expect(page.locator("h1")).to_have_text(f"{INJECTED_MARKUP}.csv")

    page.locator("#season").select_option(index=1)
    expect(page.get_by_role("rowheader", name=INJECTED_MARKUP)).to_be_visible()
    expect(page.locator(".chart svg")).to_contain_text(INJECTED_MARKUP)
    assert page.locator("b", has_text="x").count() == 0

    page.get_by_role("link", name="Who is at risk?").click()
    expect(page.locator(".status")).to_contain_text("Enter this week's scores")
    for score_input in page.locator("[data-contestant]").all():
        score_input.fill(
            "1" if score_input.get_attribute("data-contestant") == INJECTED_MARKUP else "30"
        )
    page.keyboard.press("Enter")
    assert get_finding(page).startswith(f"{INJECTED_MARKUP} is most at risk")
    assert page.locator("b", has_text="x").count() == 0


def test_an_invalid_upload_shows_the_error(page, base_url):
    upload_file(
        page, base_url, "show.csv", f"week,contestant,outcome\n1,A,safe\n1,B,{INJECTED_MARKUP}\n"
    )
    expect(page.locator(".error")).to_contain_text(INJECTED_MARKUP)
    assert all("422" in error for error in page.errors)
    page.errors.clear()


def test_a_long_job_shows_a_progress_bar(page, base_url, monkeypatch):
    release, original_predict = Event(), words_router.predict
    monkeypatch.setattr(
        words_router, "predict", lambda *a, **k: release.wait(60) and original_predict(*a, **k)
    )
    try:
        page.goto(f"{base_url}/?word=sloth")
        expect(page.get_by_role("progressbar").first).to_be_visible()
    finally:
        release.set()
    assert get_finding(page).startswith("SLOTH")


def test_the_docs_list_every_route_and_their_examples_work(page, base_url, client):
    page.goto(f"{base_url}/docs")
    paths = client.get("/openapi.json").json()["paths"]
    assert set(page.locator("h2 code").all_inner_texts()) == set(paths)
    links = [link.get_attribute("href") for link in page.get_by_role("link", name="Try it").all()]
    assert [client.get(link).status_code for link in links] == [200] * 5
