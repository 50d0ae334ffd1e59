"""Serves the web app's static export, and keeps every page to this server's own files."""

import base64
import hashlib
import mimetypes
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from starlette.datastructures import MutableHeaders
from starlette.responses import HTMLResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from citewell.server.wiring import API_PATHS, SIGN_IN

EXPORT = Path(__file__).with_name("static")
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".md": "text/markdown",
    ".svg": "image/svg+xml",
    ".txt": "text/plain",
    ".woff2": "font/woff2",
}


def page_with_policy(page: HTMLResponse) -> HTMLResponse:
    """For a page that is no part of the export."""
    page.headers["Content-Security-Policy"] = _content_policy([bytes(page.body)])
    return page


@cache
def _exports_policy() -> str:
    return _content_policy([page.read_bytes() for page in EXPORT.rglob("*.html")])


def _content_policy(pages: Sequence[bytes]) -> str:
    """Only the pages' own inline scripts may run, so markup that slipped into one could do nothing."""
    scripts = {script for page in pages for script in re.findall(rb"<script[^>]*>(.*?)</script>", page, re.DOTALL)}
    hashes = sorted(f"'sha256-{base64.b64encode(hashlib.sha256(each).digest()).decode()}'" for each in scripts)
    return (
        f"default-src 'self'; script-src 'self' {' '.join(hashes)}; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' blob: data:; font-src 'self' data:; base-uri 'none'; frame-ancestors 'none'; form-action 'self'"
    )


@dataclass
class BrowserRules:
    app: ASGIApp

    def __post_init__(self) -> None:
        # Windows' registry may name other types, and under `nosniff` a browser runs no script that is called text.
        for suffix, media_type in _MEDIA_TYPES.items():
            mimetypes.add_type(media_type, suffix)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_rules(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers, path = MutableHeaders(scope=message), scope["path"]
                headers["X-Content-Type-Options"] = "nosniff"
                headers["Referrer-Policy"] = "same-origin"
                headers["Cache-Control"] = "no-store" if path.startswith((*API_PATHS, SIGN_IN)) else "no-cache"
                if headers.get("content-type", "").startswith("text/html"):
                    headers.setdefault("Content-Security-Policy", _exports_policy())
            await send(message)

        await self.app(scope, receive, send_with_rules)
