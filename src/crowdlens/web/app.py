"""The application factory, and the mapping from exceptions to responses."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from crowdlens.core.errors import InputError, describe_validation_error
from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.votes.fitting.reuse import FitSource
from crowdlens.votes.rules import RulesSource
from crowdlens.web.jobs import JobPendingError, QueueFullError
from crowdlens.web.middleware import SecurityMiddleware
from crowdlens.web.routers import ROUTERS
from crowdlens.web.shows import load_shows
from crowdlens.web.state import AppState
from crowdlens.web.templating import load_static_file, render_template
from crowdlens.wordle import fitting
from crowdlens.wordle.prediction.explanation import explain

DESCRIPTION = (
    "A request waits for its answer. Send the header 'Prefer: respond-async' to get status 202 "
    "and the progress of long work instead, and repeat the request until it is answered. "
    "Work that no one has asked about for a few seconds is dropped."
)
HANDLED_ERRORS = (
    InputError,
    RequestValidationError,
    HTTPException,
    QueueFullError,
    JobPendingError,
)


def create_app(
    shows: Sequence[Source] = (),
    *,
    rules: RulesSource | None = None,
    evidence: Source | None = None,
    fit: FitSource | None = None,
    wordle_fit: fitting.FitSource | None = None,
    seed: int = 0,
    jobs: int | None = None,
    reading: ReadOptions = ReadOptions(),
) -> FastAPI:
    """Return the ASGI app, with ``shows`` and a simulated sample show loaded.

    Parameters
    ----------
    rules, evidence, reading
        How to read ``shows``, as in ``infer``.
    fit
        A saved fit, if ``shows`` holds a single show.
    wordle_fit
        The fit for word forecasts; by default the shipped fit.
    """
    if not shows and any(option is not None for option in (rules, evidence, fit)):
        raise InputError("--rules, --evidence and --fit describe a show. Name its file as well.")
    open_shows = load_shows(shows, rules=rules, evidence=evidence, fit=fit, reading=reading)
    crowd = None if wordle_fit is None else fitting.get_crowd(wordle_fit).replace_jobs(jobs)
    state = AppState(open_shows, wordle_fit=crowd, seed=seed, jobs=jobs)

    @asynccontextmanager
    async def manage_lifespan(_: FastAPI) -> AsyncIterator[None]:
        state.ranking_queue.submit("preload scripts", partial(load_static_file, "app.js"))
        state.word_queue.submit("preload model", partial(explain, "crowd", fit=crowd, jobs=jobs))
        for show in open_shows:
            state.submit_fit(show)
        yield
        state.close()

    # FastAPI's built-in documentation pages load their scripts from a CDN.
    app = FastAPI(
        title="crowdlens",
        version=version("crowdlens"),
        description=DESCRIPTION,
        docs_url=None,
        redoc_url=None,
        lifespan=manage_lifespan,
    )
    app.state.crowdlens = state
    app.add_middleware(SecurityMiddleware)
    for router in ROUTERS:
        app.include_router(router)
    for error_type in HANDLED_ERRORS:
        app.add_exception_handler(error_type, _handle_error)
    return app


async def _handle_error(request: Request, error: Exception) -> Response:
    match error:
        case JobPendingError():
            return JSONResponse(error.progress.model_dump(), 202)
        case QueueFullError():
            status, detail = 503, "Too much work is waiting. Try again in a moment."
        case HTTPException():
            status, detail = error.status_code, error.detail
        case RequestValidationError():
            status, detail = 422, describe_validation_error(error)
        case _:
            status, detail = 422, str(error)
    # JSON can carry a lone surrogate, which UTF-8 cannot encode.
    detail = detail.encode(errors="replace").decode()
    if "text/html" in request.headers.get("accept", ""):
        return render_template("error.html", status=status, detail=detail)
    return JSONResponse({"detail": detail}, status)
