"""The response bodies of the JSON API. Tables and columns match those of the commands."""

import json
from collections.abc import Callable
from typing import Annotated, Any, Literal

from fastapi import Depends, Query, Response
from pydantic import BaseModel, Field

from crowdlens.core.result import Result
from crowdlens.core.writing import to_csv, to_json
from crowdlens.web.jobs import Progress


class TableResponse(BaseModel):
    """One table of a result."""

    rows: list[dict[str, Any]] = Field(description="The table, with null for a gap.")
    notes: list[str] = Field(description="How to read it.")
    tables: list[str] = Field(description="The names that `table` accepts, the main one first.")


class ErrorResponse(BaseModel):
    """Why a request was not answered."""

    detail: str = Field(description="The cause, in plain words.")


SHARED_RESPONSES: dict[int | str, dict[str, Any]] = {
    202: {"model": Progress},
    "4XX": {"model": ErrorResponse},
}


async def _create_serializer(
    table: Annotated[str | None, Query(description="Another table than the main one.")] = None,
    format: Annotated[Literal["json", "csv"], Query(description="csv is the rows alone.")] = "json",
) -> Callable[..., Any]:
    def serialize_result(result: Result, *extra_notes: str) -> TableResponse | Response:
        frame = result.to_frame(table)
        if format == "csv":
            return Response(to_csv(frame), media_type="text/csv")
        rows = json.loads(to_json(frame))
        notes = list(dict.fromkeys([*extra_notes, *result.notes]))
        return TableResponse(rows=rows, notes=notes, tables=list(result.tables))

    return serialize_result


type SerializerDep = Annotated[Callable[..., Any], Depends(_create_serializer)]
