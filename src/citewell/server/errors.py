"""Turns a failure into a status and one message."""

import logging

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from citewell.errors import (
    CitewellError,
    DocumentError,
    EmptyCollectionError,
    NotFoundError,
    OverloadError,
    ServiceError,
    UsageError,
)

_STATUSES: dict[type[Exception], int] = {
    NotFoundError: 404,
    EmptyCollectionError: 409,
    UsageError: 422,
    DocumentError: 422,
    OverloadError: 429,
    ServiceError: 502,
    CitewellError: 503,
}
_RETRY_AFTER_S = "5"


class Problem(BaseModel):
    """`detail` names the cause and the fix."""

    detail: str


def described(error: Exception) -> tuple[int, str]:
    if isinstance(error, RequestValidationError):
        # FastAPI's own reply repeats the input, which may be large or not encodable.
        faults = [f"{'.'.join(map(str, each['loc']))}: {each['msg']}." for each in error.errors()[:3]]
        return 422, f"{' '.join(faults)} See /docs."
    if status := next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), None):
        return status, str(error)
    logging.getLogger("citewell.server").error("A request failed", exc_info=error)
    return 500, "citewell met a fault of its own. The server's log has the trace."


async def answer_with_problem(_: Request, error: Exception) -> JSONResponse:
    status, detail = described(error)
    headers = {"Retry-After": _RETRY_AFTER_S} if status == 429 else None
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, status, headers)
