"""The stylesheet and the script."""

from fastapi import APIRouter, Response

from crowdlens.web.templating import load_static_file

router = APIRouter(include_in_schema=False)


@router.get("/static/{name}")
def get_static_file(name: str) -> Response:
    media_type = "text/css" if name.endswith(".css") else "text/javascript"
    headers = {"Cache-Control": "max-age=600"}
    return Response(load_static_file(name), media_type=media_type, headers=headers)
