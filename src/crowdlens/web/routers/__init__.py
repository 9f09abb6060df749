"""One router per feature: its ``/api`` routes, its page, and the ``/parts`` that the page fetches.

An API route sets ``name``, from which FastAPI derives its OpenAPI ``operationId``, so that
renaming a handler does not break generated clients. Its docstring is shown on ``/docs``.
"""

from crowdlens.web.routers import candidates, docs, forecast, shows, static, whatif, words

ROUTERS = tuple(
    module.router for module in (words, candidates, shows, whatif, forecast, docs, static)
)
"""In the order in which ``/docs`` lists their routes."""
