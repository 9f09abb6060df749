"""The replay of a season under an alternative rule."""

from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query
from fastapi.responses import HTMLResponse

from crowdlens.votes.alternatives.changes import Alternative, describe_rule
from crowdlens.votes.alternatives.counterfactuals import WhatIf, whatif
from crowdlens.web.dependencies import FitDep, SeasonQuery, ShowDep, StateDep, TimeoutDep
from crowdlens.web.responses import SHARED_RESPONSES, SerializerDep, TableResponse
from crowdlens.web.templating import render_template

router = APIRouter(responses=SHARED_RESPONSES)


async def _parse_alternative(
    combine: Annotated[
        Literal["percent", "rank"] | None, Query(description="How scores and votes are added.")
    ] = None,
    judges_weight: Annotated[
        float | None, Query(ge=0, le=1, description="The judges' part of the total, 0 to 1.")
    ] = None,
    save: Annotated[
        int | None, Query(description="The bottom group that the judges choose from: 0, 2 or 3.")
    ] = None,
    safety_net: Annotated[
        int | None, Query(description="How many of the top scorers the judges protect.")
    ] = None,
) -> Alternative:
    return Alternative(None, combine, judges_weight, save, safety_net)


async def _get_whatif(
    state: StateDep,
    timeout: TimeoutDep,
    show: ShowDep,
    fit: FitDep,
    alternative: Annotated[Alternative, Depends(_parse_alternative)],
    season: SeasonQuery = None,
) -> WhatIf:
    season = show.resolve_season(season)
    task = partial(whatif, fit, to=alternative, season=season, seed=state.seed, jobs=1)
    return await state.replay_queue.submit((show.id, season, alternative), task).get_result(timeout)


type WhatIfDep = Annotated[WhatIf, Depends(_get_whatif)]


@router.get("/api/shows/{show}/whatif", name="whatif")
def replay_season(show: ShowDep, result: WhatIfDep, serialize: SerializerDep) -> TableResponse:
    """Play a season again under another rule. What is not given stays as it really was."""
    return serialize(result, *show.notes)


@router.get("/shows/{show}", include_in_schema=False)
def render_whatif_page(show: ShowDep, season: SeasonQuery = None) -> HTMLResponse:
    complete_seasons = [week.season for week in show.contest.weeks if week.final]
    if season is None and complete_seasons:
        season = complete_seasons[-1]
    season = show.resolve_season(season)
    weeks = [week for week in show.contest.weeks if week.season == season]
    return render_template(
        "whatif.html",
        show=show,
        season=season,
        rule=weeks[0].rule,
        has_judges=any(week.judged for week in weeks),
        observed_rules=dict.fromkeys(describe_rule(week.rule) for week in weeks if not week.final),
    )


@router.get("/parts/shows/{show}/odds", include_in_schema=False)
def render_odds(show: ShowDep, result: WhatIfDep) -> HTMLResponse:
    contestants = result.to_frame("chances").to_dict("records")
    weeks = [week for week in show.contest.weeks if week.season == contestants[0]["season"]]
    return render_template(
        "parts/odds.html",
        contestants=contestants,
        has_qualifier=any(week.rule.qualify for week in weeks),
        notes=result.notes,
    )
