"""Turns a request away at once if it is too large, or if too many are under way."""

from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from citewell.server.errors import problem
from citewell.server.wiring import API_PATHS, MAX_JSON_BYTES, MAX_UPLOAD_BYTES, PROBES

_MOST_REQUESTS = 128


@dataclass
class Limits:
    """The routes' own limits stop a body that does not declare its length."""

    app: ASGIApp
    under_way: int = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in PROBES or not scope["path"].startswith(API_PATHS):
            return await self.app(scope, receive, send)
        self.under_way += 1
        try:
            return await (self._refusal(scope["path"], Headers(scope=scope)) or self.app)(scope, receive, send)
        finally:
            self.under_way -= 1

    def _refusal(self, path: str, headers: Headers) -> JSONResponse | None:
        limit = MAX_UPLOAD_BYTES if headers.get("content-type", "").startswith("multipart/") else MAX_JSON_BYTES
        if int(headers.get("content-length", 0)) > limit:
            detail = f"The request is larger than the limit of {limit / 1e6:.0f} MB. Send less at a time."
            return problem(path, 413, detail)
        if self.under_way > _MOST_REQUESTS:
            return problem(path, 503, "The server is busy. Try again in a few seconds.", {"Retry-After": "5"})
        return None
