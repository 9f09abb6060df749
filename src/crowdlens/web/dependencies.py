"""The FastAPI dependencies that several routers share.

Text from a request reaches the library only as words, labels, numbers or an ``Upload``, never as
an argument that could be read as a path or a data set name.
"""

from typing import Annotated

from fastapi import Depends, Header, HTTPException, Path, Query, Request

from crowdlens.votes.fitting.fit import Fit
from crowdlens.web.shows import OpenShow
from crowdlens.web.state import AppState

ASYNC_TIMEOUT_SECONDS = 0.4

type SeasonQuery = Annotated[str | None, Query(description="A season; the last by default.")]


async def _get_state(request: Request) -> AppState:
    return request.app.state.crowdlens


async def _get_timeout(
    prefer: Annotated[str, Header(include_in_schema=False)] = "",
) -> float | None:
    return ASYNC_TIMEOUT_SECONDS if "respond-async" in prefer else None


type StateDep = Annotated[AppState, Depends(_get_state)]
type TimeoutDep = Annotated[float | None, Depends(_get_timeout)]


async def _get_show(
    state: StateDep, show: Annotated[str, Path(description="A show's id.", examples=["sample"])]
) -> OpenShow:
    if show not in state.shows:
        raise HTTPException(404, "That show is not open any more. Upload it again.")
    return state.shows[show]


type ShowDep = Annotated[OpenShow, Depends(_get_show)]


async def _get_fit(state: StateDep, timeout: TimeoutDep, show: ShowDep) -> Fit:
    return await state.submit_fit(show).get_result(timeout)


type FitDep = Annotated[Fit, Depends(_get_fit)]
