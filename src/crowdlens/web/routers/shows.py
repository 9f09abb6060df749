"""Listing and uploading shows, and their inferred vote shares."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field

from crowdlens.charts import draw
from crowdlens.core.io.limits import MAX_BYTES
from crowdlens.core.io.reading import Upload
from crowdlens.votes.constants import PRESETS
from crowdlens.web.dependencies import FitDep, SeasonQuery, ShowDep, StateDep
from crowdlens.web.responses import SHARED_RESPONSES, SerializerDep, TableResponse
from crowdlens.web.shows import OpenShow, load_upload
from crowdlens.web.templating import render_template

_BINARY_CONTENT = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}

router = APIRouter(responses=SHARED_RESPONSES)


class ShowSummary(BaseModel):
    """An open show."""

    id: str = Field(description="What stands for {show} in other addresses.")
    name: str = Field(description="The file's name.")
    rules: str = Field(description="The rules that it follows.")
    seasons: list[str] = Field(description="The seasons' labels.")
    simulated: bool = Field(description="Whether the data are made up.")
    notes: list[str] = Field(description="What was noticed in reading it.")


def _summarize_show(show: OpenShow) -> ShowSummary:
    return ShowSummary(
        id=show.id,
        name=show.contest.name,
        rules=show.contest.rules.name,
        seasons=list(show.contest.seasons),
        simulated=show.is_simulated,
        notes=list(show.notes),
    )


@router.get("/api/shows", name="shows")
def list_shows(state: StateDep) -> list[ShowSummary]:
    """List the open shows."""
    return [_summarize_show(show) for show in state.shows.values()]


@router.post(
    "/api/shows",
    name="upload",
    status_code=201,
    openapi_extra={"requestBody": {"content": _BINARY_CONTENT}},
)
async def upload_show(
    request: Request,
    state: StateDep,
    rules: Annotated[
        str | None, Query(description=f"{', '.join(PRESETS)}. The wide layout defaults to dwts.")
    ] = None,
    name: Annotated[str, Query(max_length=255, description="What to call it.")] = "upload",
) -> ShowSummary:
    """Open a show. The body is the file itself: CSV, TSV or a workbook."""
    show = await run_in_threadpool(load_upload, Upload(name, await request.body()), rules)
    state.add_upload(show)
    return _summarize_show(show)


@router.get("/api/shows/{show}/infer", name="infer")
def infer_shares(show: ShowDep, fit: FitDep, serialize: SerializerDep) -> TableResponse:
    """Infer each contestant's share of the fan vote, week by week."""
    return serialize(fit, *show.notes)


@router.get("/shows", include_in_schema=False)
def render_shows_page(state: StateDep) -> HTMLResponse:
    shows = state.shows.values()
    return render_template("shows.html", shows=shows, presets=PRESETS, max_bytes=MAX_BYTES)


@router.get("/parts/shows/{show}/shares", include_in_schema=False)
def render_shares(show: ShowDep, fit: FitDep, season: SeasonQuery = None) -> HTMLResponse:
    chart = draw(fit, "shares", season=show.resolve_season(season))
    return render_template("parts/shares.html", chart=chart)
