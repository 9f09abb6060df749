import json
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import httpx
import pandas as pd
import pytest

from crowdlens.core.progress import track_progress
from crowdlens.core.writing import to_csv, to_json
from crowdlens.votes.alternatives.changes import Alternative
from crowdlens.votes.alternatives.counterfactuals import whatif
from crowdlens.votes.fitting.fit import infer
from crowdlens.votes.forecasting import forecast
from crowdlens.votes.rules import Rules
from crowdlens.votes.simulation import simulate_show
from crowdlens.web import create_app, middleware, serving
from crowdlens.web.routers import candidates
from crowdlens.web.state import MAX_UPLOADS
from crowdlens.web.templating import render_template
from crowdlens.wordle.prediction.words import predict
from crowdlens.wordle.shipped import SHIPPED_FIT_PATHS


def get_rows(result):
    return json.loads(to_json(result.to_frame()))


def upload_show(client, table, rules="percent"):
    response = client.post("/api/shows", params={"rules": rules}, content=to_csv(table))
    assert response.status_code == 201, response.text
    return response.json()["id"]


def test_concurrent_responses_match_the_library(client, table):
    fit = infer(table, rules="percent", jobs=1)
    words = ["eerie", "watch", "mummy", "train", "cloud"]
    expected = {f"/api/wordle/predict?word={word}": get_rows(predict(word)) for word in words}
    for weight in (n / 20 for n in range(15)):
        result = whatif(fit, to=Alternative(judges_weight=weight), season="2")
        expected[f"/api/shows/1/whatif?judges_weight={weight}"] = get_rows(result)
    with ThreadPoolExecutor(20) as pool:
        responses = list(pool.map(client.get, 2 * list(expected)))
    assert [response.json()["rows"] for response in responses] == 2 * list(expected.values())


def test_csv_matches_the_command(client, cli):
    stdout = cli("wordle", "predict", "eerie", "--table", "levels", "--format", "csv").stdout
    assert client.get("/api/wordle/predict?word=eerie&table=levels&format=csv").text == stdout


def test_posted_scores_match_a_file_with_those_scores(client, table):
    """The week may be complete, pending or absent from the file. Later weeks are ignored."""
    past = table[(table["season"] == "1") | (table["week"] < 3)]
    week = table.query("season == '2' and week == 3").assign(outcome="")
    edited = week.assign(judge_score=[30.0, 12.0, 25.0, 26.5])
    scores = dict(zip(edited["contestant"], edited["judge_score"], strict=True))
    with_week = [past.reindex([*past.index, *w.index]).fillna(w) for w in (week, edited)]
    expected = get_rows(forecast(with_week[1], rules="percent", jobs=1))
    for show in ("1", upload_show(client, with_week[0]), upload_show(client, past)):
        response = client.post(f"/api/shows/{show}/forecast", json={"week": 3, "scores": scores})
        assert response.json()["rows"] == expected


def test_a_show_without_judges_has_every_page(client, table):
    show = upload_show(client, table.drop(columns="judge_score"))
    for path in ("/shows/{}", "/shows/{}/week", "/parts/shows/{}/odds", "/parts/shows/{}/shares"):
        assert client.get(path.format(show)).status_code == 200
    assert "most at risk" in client.post(f"/parts/shows/{show}/risk", json={}).text


def test_pages_show_qualifying_probabilities_and_findings(client):
    semifinal = simulate_show(1, 14, rules="eurovision").astype({"age": object})
    semifinal.loc[0, "age"] = "young"
    show = upload_show(client, semifinal, "eurovision")
    assert "Not a number" in client.get(f"/shows/{show}").text
    assert "Chance of qualifying" in client.get(f"/parts/shows/{show}/odds").text


def test_a_saved_wordle_fit_replaces_the_shipped_fit():
    with serving(create_app(wordle_fit=SHIPPED_FIT_PATHS["hard"], jobs=1)) as base_url:
        response = httpx.get(
            f"{base_url}/api/wordle/predict?word=watch", timeout=60, trust_env=False
        )
    assert response.json()["rows"] == get_rows(predict("watch", mode="hard"))


def test_a_long_job_reports_progress_and_blocks_no_other_queue(client, monkeypatch):
    release, original_rank = Event(), candidates.rank

    def rank_after_release(*arguments, **options):
        with track_progress("Playing", 4) as advance:
            advance()
            release.wait(60)
        return original_rank(*arguments, **options)

    monkeypatch.setattr(candidates, "rank", rank_after_release)
    request = {"url": "/api/wordle/rank", "json": {"words": ["train", "mummy"]}}
    try:
        headers = {"Prefer": "respond-async"}
        while (response := client.post(**request, headers=headers)).json()["done"] < 1:
            pass
        assert (response.status_code, response.json()["label"]) == (202, "Playing")
        for path in ("/", "/api/wordle/predict?word=plant", "/api/shows/1/whatif"):
            assert client.get(path).status_code == 200
    finally:
        release.set()
    assert [row["word"] for row in client.post(**request).json()["rows"]] == ["mummy", "train"]


@pytest.mark.parametrize(
    ("path", "body", "status", "message"),
    [
        ("/api/wordle/predict?word=ab1de", None, 422, "ab1de"),
        ("/api/wordle/predict", None, 422, "word: Field required"),
        ("/api/wordle/predict?word=eerie&table=level", None, 422, "Did you mean levels"),
        ("/api/wordle/rank", {"words": []}, 422, "at least one word"),
        ("/api/wordle/rank", {"words": "words.txt"}, 422, "valid list"),
        ("/api/shows/nope/whatif", None, 404, "not open"),
        ("/api/shows/1/whatif?season=9", None, 422, "Unknown season '9'"),
        ("/api/shows/1/whatif?judges_weight=nan", None, 422, "judges_weight"),
        ("/api/shows/1/whatif?save=1", None, 422, "save is 1"),
        ("/api/shows/1/forecast", {"week": 40}, 422, "Unknown week"),
        ("/api/shows/1/forecast", {"exits": 40}, 422, "exits must be"),
        ("/api/shows/1/forecast", {"scores": {"Nobody": 3}}, 422, "Unknown contestant"),
        ("/api/shows/1/forecast", {"scores": {"Contestant 2A": -3}}, 422, "greater than"),
    ],
)
def test_error_responses_name_the_cause(client, path, body, status, message):
    response = client.request("POST" if body else "GET", path, json=body)
    assert (response.status_code, message in response.json()["detail"]) == (status, True), (
        response.text
    )


def test_a_lone_surrogate_is_rejected(client):
    for path, body in [
        ("/api/shows/1/forecast", {"season": "\ud800"}),
        ("/api/shows/1/forecast", {"scores": {"\ud800": 1}}),
        ("/api/wordle/rank", {"words": ["\ud800"]}),
    ]:
        headers = {"Content-Type": "application/json"}
        assert client.post(path, content=json.dumps(body), headers=headers).status_code == 422


def test_alerts_are_shown_as_banners(client):
    assert '"banner">Never seen' in client.get("/parts/forecast?word=qqqzx").text
    ranking = client.post("/parts/ranking", json={"words": ["train", "cloud", "cat"]})
    assert '"banner">Dropped from the list (not 5 letters): cat' in ranking.text


def test_infeasible_weeks_and_nonconvergence_are_shown_as_banners(table):
    week = table.query("season == '1' and week == 1")
    infeasible = week.assign(
        judge_score=week["outcome"].eq("eliminated").map({True: "1000!", False: "1"})
    )
    notes = infer(
        pd.concat([infeasible, table.query("season == '2'")]), rules="percent", draws=40
    ).notes
    contestants = [{"contestant": "A", "season": "2", "week": 1, "p_eliminated": 1, "p_win": 0}]
    html = render_template(
        "parts/risk.html", contestants=contestants, is_final=False, notes=notes
    ).body.decode()
    first, second = re.findall(r'"banner">(.*)', html)
    assert first.startswith("Season 1, week 1")
    assert second.startswith("NOT CONVERGED")


@pytest.mark.parametrize(("finalists", "week", "is_final"), [(4, 3, True), (2, 4, False)])
def test_a_complete_week_is_forecast_as_the_final_only_if_it_was(client, finalists, week, is_final):
    show = simulate_show(1, 6, rules=Rules(finalists=finalists))
    show_id = client.post("/api/shows?rules=percent", content=to_csv(show)).json()["id"]
    part = client.post(f"/parts/shows/{show_id}/risk", json={"week": week}).text
    assert ("taken as the final" in part) == ("is the favourite" in part) == is_final


def test_request_text_is_never_opened_as_a_path(client, table, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "crowdlens.core.io.datasets.fetch_dataset", lambda name: pytest.fail("A download.")
    )
    show, rules = tmp_path / "show.csv", tmp_path / "rules.toml"
    show.write_text(to_csv(table))
    rules.write_text('combine = "rank"')
    for name in (str(show), "dwts", "-"):
        named = client.post("/api/shows", params={"name": name, "rules": "rank"}, content=name)
        assert named.status_code == 422
    ruled = client.post("/api/shows", params={"rules": str(rules)}, content=show.read_bytes())
    assert "Unknown rules" in ruled.json()["detail"]
    assert client.get("/static/..%2Fapp.py").status_code == 404


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "other.example"}, 400),
        ({"Host": "127.0.0.1.other.example"}, 400),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
    ],
)
def test_host_and_origin_are_checked(client, headers, status):
    response = client.get("/api/shows", headers=headers)
    assert response.status_code == status
    assert "default-src 'self'" in response.headers["Content-Security-Policy"]


def test_uploads_are_capped_in_size_and_number(client, table, monkeypatch):
    shows = [upload_show(client, table) for _ in range(MAX_UPLOADS + 1)]
    assert [s["id"] for s in client.get("/api/shows").json()] == ["1", "sample", *shows[1:]]
    monkeypatch.setattr(middleware, "MAX_BYTES", 100)
    assert client.post("/api/shows", content=b"x" * 101).status_code == 413
    assert client.post("/api/shows", content=iter([b"x"])).status_code == 411


def test_a_port_in_use_and_a_missing_file_are_rejected(cli):
    with socket.create_server(("127.0.0.1", 0)) as occupied:
        result = cli("serve", "--port", occupied.getsockname()[1])
    assert (result.status, "Choose another --port" in result.stderr) == (2, True)
    assert "no such file" in cli("serve", "absent.csv").stderr


def test_the_command_serves_on_loopback_until_interrupted():
    arguments = [sys.executable, "-m", "crowdlens", "serve", "--port", "0"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as server:
        try:
            base_url = server.stderr.readline().split()[3]
            assert base_url.startswith("http://127.0.0.1:")
            shows = httpx.get(f"{base_url}/api/shows", timeout=60, trust_env=False).json()
            assert [show["simulated"] for show in shows] == [True]
        finally:
            server.send_signal(signal.SIGINT)
        assert server.stderr.read() == ""
    assert server.returncode == 130
