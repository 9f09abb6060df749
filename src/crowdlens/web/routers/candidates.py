"""The ranking of candidate words by difficulty."""

import datetime
from typing import Annotated

from fastapi import APIRouter, Depends
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, ConfigDict, Field

from crowdlens.core.errors import InputError
from crowdlens.web.dependencies import StateDep, TimeoutDep
from crowdlens.web.responses import SHARED_RESPONSES, SerializerDep, TableResponse
from crowdlens.web.templating import render_template
from crowdlens.wordle.data.word_lists import read_word_list
from crowdlens.wordle.prediction.ranking import Ranking, rank
from crowdlens.wordle.schema import Mode

MAX_CANDIDATES = 3000
MAX_TEXT_LENGTH = 300_000

router = APIRouter(responses=SHARED_RESPONSES)


class Candidates(BaseModel):
    """Words to sort."""

    model_config = ConfigDict(extra="forbid")

    words: list[Annotated[str, Field(max_length=MAX_TEXT_LENGTH)]] = Field(
        max_length=MAX_CANDIDATES,
        description=f"Up to {MAX_CANDIDATES:,} words, one to an item or as pasted text.",
    )
    mode: Mode | None = Field(default=None, description="Which players; all by default.")


async def _get_ranking(state: StateDep, timeout: TimeoutDep, body: Candidates) -> Ranking:
    def compute_ranking() -> Ranking:
        candidates = read_word_list(body.words)
        if not 1 <= len(candidates.words) <= MAX_CANDIDATES:
            raise InputError(f"Give at least one word, and at most {MAX_CANDIDATES:,}.")
        return rank(candidates, **state.get_wordle_arguments(body.mode))

    key = (repr(body), datetime.date.today())
    return await state.ranking_queue.submit(key, compute_ranking).get_result(timeout)


type RankingDep = Annotated[Ranking, Depends(_get_ranking)]


@router.post("/api/wordle/rank", name="rank")
def rank_words(ranking: RankingDep, serialize: SerializerDep) -> TableResponse:
    """Sort words, the hardest first."""
    return serialize(ranking)


@router.get("/candidates", include_in_schema=False)
def render_candidates_page(state: StateDep) -> HTMLResponse:
    return render_template("candidates.html", has_custom_fit=state.wordle_fit is not None)


@router.post("/parts/ranking", include_in_schema=False)
def render_ranking(ranking: RankingDep) -> HTMLResponse:
    words = ranking.words.to_dict("records")
    return render_template("parts/ranking.html", words=words, notes=ranking.notes)
