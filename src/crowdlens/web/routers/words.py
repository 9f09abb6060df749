"""The forecast and the explanation of one word."""

import datetime
from dataclasses import replace
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, Query
from fastapi.responses import HTMLResponse

from crowdlens.charts import draw
from crowdlens.charts.wording import format_estimate
from crowdlens.web.dependencies import StateDep, TimeoutDep
from crowdlens.web.responses import SHARED_RESPONSES, SerializerDep, TableResponse
from crowdlens.web.templating import render_template
from crowdlens.wordle.difficulty import LEVEL_COLUMNS, LEVELS
from crowdlens.wordle.prediction.explanation import Explanation, explain
from crowdlens.wordle.prediction.words import Prediction, predict
from crowdlens.wordle.schema import Mode

router = APIRouter(responses=SHARED_RESPONSES)

type WordQuery = Annotated[str, Query(max_length=40, description="A word.", examples=["eerie"])]
type ModeQuery = Annotated[Mode | None, Query(description="Which players; all by default.")]


async def _get_prediction(
    state: StateDep,
    timeout: TimeoutDep,
    word: WordQuery,
    mode: ModeQuery = None,
    date: Annotated[datetime.date | None, Query(description="The day that it would run.")] = None,
) -> Prediction:
    key = ("predict", word, mode, date or datetime.date.today())
    task = partial(predict, [word], date=date, **state.get_wordle_arguments(mode))
    return await state.word_queue.submit(key, task).get_result(timeout)


async def _get_explanation(
    state: StateDep, timeout: TimeoutDep, word: WordQuery, mode: ModeQuery = None
) -> Explanation:
    task = partial(explain, word, **state.get_wordle_arguments(mode))
    return await state.word_queue.submit(("explain", word, mode), task).get_result(timeout)


type PredictionDep = Annotated[Prediction, Depends(_get_prediction)]
type ExplanationDep = Annotated[Explanation, Depends(_get_explanation)]


@router.get("/api/wordle/predict", name="predict")
def predict_word(prediction: PredictionDep, serialize: SerializerDep) -> TableResponse:
    """Forecast the share of players who solve a word in each number of tries, and its level."""
    return serialize(prediction)


@router.get("/api/wordle/explain", name="explain")
def explain_word(explanation: ExplanationDep, serialize: SerializerDep) -> TableResponse:
    """Say why a word is easy or hard."""
    return serialize(explanation)


@router.get("/", include_in_schema=False)
def render_word_page(state: StateDep) -> HTMLResponse:
    return render_template("word.html", has_custom_fit=state.wordle_fit is not None)


@router.get("/parts/forecast", include_in_schema=False)
def render_prediction(prediction: PredictionDep) -> HTMLResponse:
    word = prediction.words.iloc[0]
    guesses = format_estimate(word, "mean_guesses", ".2f", " guesses")
    failures = format_estimate(word, "fail", ".1f", "%")
    title = f"Players need {guesses}; {failures} fail"
    return render_template(
        "parts/forecast.html",
        word=word,
        levels=zip(LEVELS, prediction.levels.iloc[0][list(LEVEL_COLUMNS)], strict=True),
        chart=replace(draw(prediction, "distribution"), title=title),
        notes=prediction.notes,
    )


@router.get("/parts/explanation", include_in_schema=False)
def render_explanation(explanation: ExplanationDep) -> HTMLResponse:
    return render_template("parts/explanation.html", explanation=explanation)
