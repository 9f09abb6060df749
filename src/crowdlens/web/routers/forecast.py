"""The forecast of one week of a show, optionally from scores that the user enters."""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Depends
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, ConfigDict, Field

from crowdlens.votes.contest.scenarios import add_next_week, build_scenario, find_week
from crowdlens.votes.forecasting import Forecast, forecast
from crowdlens.web.dependencies import SeasonQuery, ShowDep, StateDep, TimeoutDep
from crowdlens.web.responses import SHARED_RESPONSES, SerializerDep, TableResponse
from crowdlens.web.templating import render_template

router = APIRouter(responses=SHARED_RESPONSES)


class Scores(BaseModel):
    """A week to forecast."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

    season: str | None = Field(default=None, description="A season; the last by default.")
    week: int | None = Field(default=None, description="By default the latest before a final.")
    scores: dict[str, Annotated[float, Field(ge=0, le=1e6)]] = Field(
        default={}, description="Judges' totals by contestant, in place of the file's."
    )
    exits: int | None = Field(default=None, description="How many leave; the usual by default.")


async def _get_forecast(
    state: StateDep, timeout: TimeoutDep, show: ShowDep, body: Scores
) -> Forecast:
    def compute_forecast() -> Forecast:
        season = show.resolve_season(body.season)
        contest = build_scenario(show.contest, season, body.week, body.scores)
        result = forecast(contest, exits=body.exits, seed=state.seed, jobs=state.jobs)
        return replace(result, chances=result.chances[result.chances["season"] == season])

    job = state.forecast_queue.submit((show.id, repr(body)), compute_forecast)
    return await job.get_result(timeout)


type ForecastDep = Annotated[Forecast, Depends(_get_forecast)]


@router.post("/api/shows/{show}/forecast", name="forecast")
def forecast_week(show: ShowDep, result: ForecastDep, serialize: SerializerDep) -> TableResponse:
    """Forecast who leaves a week and who wins, from its scores and all that came before."""
    return serialize(result, *show.notes)


@router.get("/shows/{show}/week", include_in_schema=False)
def render_week_page(
    show: ShowDep, season: SeasonQuery = None, week: int | None = None
) -> HTMLResponse:
    season = show.resolve_season(season)
    contest = add_next_week(show.contest, season)
    rows = contest.frame.iloc[find_week(contest, season, week).rows]
    return render_template(
        "week.html",
        show=show,
        season=season,
        weeks=[other.number for other in contest.weeks if other.season == season],
        week=rows["week"].iloc[0],
        rows=rows.to_dict("records"),
    )


@router.post("/parts/shows/{show}/risk", include_in_schema=False)
def render_risk(result: ForecastDep) -> HTMLResponse:
    return render_template(
        "parts/risk.html",
        contestants=result.chances.to_dict("records"),
        is_final=result.fit.contest.weeks[-1].final,
        notes=result.notes,
    )
