"""The API reference, rendered from the OpenAPI document."""

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from crowdlens.web.templating import render_template

router = APIRouter(include_in_schema=False)


@router.get("/docs")
def render_docs_page(request: Request) -> HTMLResponse:
    return render_template("docs.html", api=request.app.openapi())
