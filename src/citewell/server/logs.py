"""The server's log: one JSON object to a line, on stderr."""

import logging
import time
import uuid
from dataclasses import dataclass

from pythonjsonlogger.json import JsonFormatter
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from citewell.server.wiring import API_PATHS

_POLLED = "/api/workspace", "/metrics"


def log_as_json() -> None:
    names = {"levelname": "level", "name": "logger"}
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter([*names, "message"], rename_fields=names, timestamp="time"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    own = logging.getLogger("citewell")
    own.handlers.clear()
    own.setLevel(logging.INFO)


@dataclass
class RequestLog:
    """A query string or a body may hold a user's words, so neither is logged."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        started = time.perf_counter()
        fields = {"request": uuid.uuid4().hex[:12], "method": scope["method"], "path": scope["path"], "status": 500}

        async def send_noting_status(message: Message) -> None:
            if message["type"] == "http.response.start":
                fields["status"] = message["status"]
                MutableHeaders(scope=message)["X-Request-ID"] = fields["request"]
            await send(message)

        try:
            return await self.app(scope, receive, send_noting_status)
        finally:
            if user := scope.get("state", {}).get("user"):
                fields["user"] = user
            if (scope["path"].startswith(API_PATHS) and scope["path"] not in _POLLED) or fields["status"] >= 400:
                fields["ms"] = round(1000 * (time.perf_counter() - started), 1)
                logging.getLogger("citewell.server").info("Request", extra=fields)
