"""Who may use the server: by the name that it was reached under, the page that asks, and the token."""

import ipaddress
import secrets
import socket
from contextlib import suppress
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

from pydantic import TypeAdapter, ValidationError
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from citewell.errors import UsageError
from citewell.server.errors import problem
from citewell.server.wiring import API_PATHS, PROBES
from citewell.services.calls import is_web_address
from citewell.settings import Settings

_ORIGINS_LOOK_SO = 'Give a JSON list of origins, such as ["http://localhost:3000"].'


@dataclass(frozen=True)
class Access:
    """`host` is the address or the name that the server listens on."""

    host: str
    token: str
    origins: list[str]

    @classmethod
    def of(cls, settings: Settings, host: str) -> Self:
        token = settings.token.get_secret_value().strip() if settings.token else ""
        if not (token or is_loopback(host)):
            raise UsageError(
                f"Other machines could reach {host or 'that address'}, so it needs a token. "
                "Set CITEWELL_TOKEN to a long random secret, or leave out --host."
            )
        if not (token.isascii() and token.isprintable()):
            raise UsageError("CITEWELL_TOKEN holds a character that no header can carry. Use letters and digits.")
        origins = _origins(settings.allowed_origins or "[]")
        if "*" in origins and not token:
            raise UsageError('ALLOWED_ORIGINS has "*", so any site could read your documents. Set CITEWELL_TOKEN too.')
        return cls(host, token, origins)

    def knows_host(self, header: str) -> bool:
        """Another site can point its own name at this machine, but it cannot take an IP address for its name."""
        name = _host_name(f"//{header}")
        if is_loopback(name) or (name and name in map(_host_name, self.origins)):
            return True
        own = self.host.lower(), socket.gethostname().lower()
        return not is_loopback(self.host) and (_is_address(name) or name in own)

    def knows_page(self, headers: Headers) -> bool:
        origin = headers.get("origin", "").lower()
        if not origin:  # a browser sends none for an image or a link
            return headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        return origin.partition("://")[2] == headers["host"].lower() or origin in self.origins or "*" in self.origins

    def is_administrator(self, request: Request) -> bool:
        """Whoever got past the guard with the token. With none set, not a caller behind a proxy or another site."""
        headers = request.headers
        is_here = (
            request.client and is_loopback(request.client.host) and is_loopback(_host_name(f"//{headers['host']}"))
        )
        is_passed_on = any(name.startswith(("x-forwarded-", "forwarded", "x-real-ip", "via")) for name in headers)
        is_own_page = headers.get("origin", "").partition("://")[2] in ("", headers["host"])
        return bool(self.token or (is_here and is_own_page and not is_passed_on))

    def knows_caller(self, headers: Headers) -> bool:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        is_right = secrets.compare_digest(given.strip().encode(errors="replace"), self.token.encode())
        return not self.token or (scheme.lower() == "bearer" and is_right)


@dataclass
class Guard:
    """It comes before the routes, so that nothing of a stranger's request is read."""

    app: ASGIApp
    access: Access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope["path"], Headers(scope=scope)) if scope["type"] == "http" else None
        await (refusal or self.app)(scope, receive, send)

    def _refusal(self, path: str, headers: Headers) -> JSONResponse | None:
        if not self.access.knows_host(headers.get("host", "")):
            return problem(path, 400, "The server is not known by that name. Add the name's origin to ALLOWED_ORIGINS.")
        if not path.startswith(API_PATHS):
            return None
        if not self.access.knows_page(headers):
            return problem(path, 403, "Another site's page may not use this server. Add its origin to ALLOWED_ORIGINS.")
        if path not in PROBES and not self.access.knows_caller(headers):
            detail = "The token is missing or wrong. Send CITEWELL_TOKEN as: Authorization: Bearer TOKEN"
            return problem(path, 401, detail, {"WWW-Authenticate": "Bearer"})
        return None


def is_loopback(name: str) -> bool:
    return name.lower() == "localhost" or (_is_address(name) and ipaddress.ip_address(name).is_loopback)


def _is_address(name: str) -> bool:
    with suppress(ValueError):
        return bool(ipaddress.ip_address(name))
    return False


def _host_name(url: str) -> str:
    with suppress(ValueError):
        return urlsplit(url).hostname or ""
    return ""


def _origins(setting: str) -> list[str]:
    try:
        given = [each.strip().rstrip("/").lower() for each in TypeAdapter(list[str]).validate_json(setting)]
    except ValidationError:
        raise UsageError(f"ALLOWED_ORIGINS is no JSON list. {_ORIGINS_LOOK_SO}") from None
    for origin in given:
        if origin != "*" and (not is_web_address(origin) or urlsplit(origin).path):
            raise UsageError(f"ALLOWED_ORIGINS has {origin!r}, which is no origin. {_ORIGINS_LOOK_SO}")
    return given
