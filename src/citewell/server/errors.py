"""Turns a failure into a status and one message."""

import logging
from typing import Any, Self

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from citewell.errors import (
    OWN_FAULT,
    ChangedMeanwhileError,
    CitewellError,
    DocumentError,
    EmptyCollectionError,
    ForbiddenError,
    NotFoundError,
    OverloadError,
    ServiceError,
    UsageError,
)
from citewell.remedies import OPERATOR, Control, parted
from citewell.unicode import well_formed

_STATUSES: dict[type[Exception], int] = {
    ForbiddenError: 403,
    NotFoundError: 404,
    EmptyCollectionError: 409,
    ChangedMeanwhileError: 409,
    UsageError: 422,
    DocumentError: 422,
    OverloadError: 429,
    ServiceError: 502,
    CitewellError: 503,
}
_OPENAI_CODES = {401: "invalid_api_key", 404: "model_not_found", 429: "rate_limit_exceeded"}
_RETRY_AFTER_S = "5"

_log = logging.getLogger("citewell.server")


class Problem(BaseModel):
    """`detail` names the cause and the fix, for a terminal. An app shows `cause`, `remedy` and the `control` for it."""

    detail: str
    cause: str
    remedy: str
    control: Control | None

    @classmethod
    def of(cls, detail: str, **more: Any) -> Self:
        cause, remedies = parted(detail := well_formed(detail))
        said = " ".join(each.in_app for each in remedies if each.in_app)
        control = next((each.control for each in remedies if each.control), None)
        return cls(detail=detail, cause=cause, remedy=said, control=control, **more)


class StreamedProblem(Problem):
    status: int


class OpenAiError(BaseModel):
    message: str
    type: str
    param: None = None
    code: str | None


class OpenAiProblem(BaseModel):
    """The same, as OpenAI's clients expect it."""

    error: OpenAiError


def described(error: Exception) -> tuple[int, str]:
    if isinstance(error, RequestValidationError):
        # FastAPI's own reply repeats the input, which may be large or not encodable.
        faults = [f"{'.'.join(map(str, each['loc']))}: {each['msg']}." for each in error.errors()[:3]]
        return 422, f"{' '.join(faults)} See /docs."
    if status := next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), None):
        if isinstance(error, CitewellError) and OPERATOR in error.remedies:
            _log.warning("A request failed", extra={"error": str(error)})
        return status, str(error)
    _log.error("A request failed", exc_info=error)
    return 500, OWN_FAULT


def problem(path: str, status: int, detail: str, headers: dict[str, str] | None = None) -> JSONResponse:
    detail = well_formed(detail)
    if path.startswith("/v1"):
        return JSONResponse(openai_problem(status, detail).model_dump(), 400 if status == 422 else status, headers)
    return JSONResponse(Problem.of(detail).model_dump(), status, headers)


def openai_problem(status: int, detail: str) -> OpenAiProblem:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return OpenAiProblem(error=OpenAiError(message=detail, type=kind, code=_OPENAI_CODES.get(status)))


async def answer_with_problem(request: Request, error: Exception) -> JSONResponse:
    status, detail = described(error)
    return problem(request.scope["path"], status, detail, {"Retry-After": _RETRY_AFTER_S} if status == 429 else None)
