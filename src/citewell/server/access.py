"""Who may use the server: by the name that it was reached under, the page that asks, and their token."""

import logging
import secrets
import socket
from contextlib import suppress
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

from fastapi.concurrency import run_in_threadpool
from pydantic import TypeAdapter, ValidationError
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from citewell.addresses import is_ip_address, is_loopback, is_web_address
from citewell.errors import CitewellError, UsageError
from citewell.people import ADMINISTRATOR, Person, acting_as
from citewell.server.errors import problem
from citewell.server.provider import Provider
from citewell.server.wiring import API_PATHS, PROBES
from citewell.settings import Settings
from citewell.store.users import TOKEN_PREFIX, Callers

_THE_ADMINISTRATOR = Person("", ADMINISTRATOR, is_admin=True)
_PROTECT_IT = "Add a user with citewell users add, or set CITEWELL_TOKEN to a long random secret"
_ORIGINS_LOOK_SO = 'Give a JSON list of origins, such as ["http://localhost:3000"].'


@dataclass(frozen=True)
class Access:
    """`host` is the address or the name that the server listens on. If it `is_locked`, every caller needs a token."""

    host: str
    token: str
    origins: list[str]
    provider: Provider | None = None
    is_locked: bool = False

    @classmethod
    def of(cls, settings: Settings, host: str, has_users: bool) -> Self:
        token = settings.token.get_secret_value().strip() if settings.token else ""
        provider = Provider.named_in(settings)
        is_locked = bool(token or provider or has_users)
        if not (is_locked or is_loopback(host)):
            raise UsageError(
                f"Other machines could reach {host or 'that address'}, so it needs a token. "
                f"{_PROTECT_IT}, or leave out --host."
            )
        if not (token.isascii() and token.isprintable()):
            raise UsageError("CITEWELL_TOKEN holds a character that no header can carry. Use letters and digits.")
        origins = _origins(settings.allowed_origins or "[]")
        if "*" in origins and not is_locked:
            raise UsageError(f'ALLOWED_ORIGINS has "*", so any site could read your documents. {_PROTECT_IT}.')
        return cls(host, token, origins, provider, is_locked)

    def knows_host(self, header: str) -> bool:
        """Another site can point its own name at this machine, but it cannot take an IP address for its name."""
        name = _host_name(f"//{header}")
        if is_loopback(name) or (name and name in map(_host_name, self.origins)):
            return True
        own = self.host.lower(), socket.gethostname().lower()
        return not is_loopback(self.host) and (is_ip_address(name) or name in own)

    def knows_page(self, headers: Headers) -> bool:
        origin = headers.get("origin", "").lower()
        if not origin:  # a browser sends none for an image or a link
            return headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        return origin.partition("://")[2] == headers["host"].lower() or origin in self.origins or "*" in self.origins

    def origin_of(self, headers: Headers) -> str:
        """As the browser sees it. A proxy speaks plain HTTP to this server, and may put its own name for the host."""
        hosts = [headers.get("x-forwarded-host", "").lower(), headers["host"].lower()]
        named = (origin for host in hosts for origin in self.origins if host and origin.partition("://")[2] == host)
        return next(named, f"http://{headers['host']}")


@dataclass
class Guard:
    """It comes before the routes, so that nothing of a stranger's request is read."""

    app: ASGIApp
    access: Access

    def __post_init__(self) -> None:
        # Once locked it stays so, or removing the last user would let them in as the administrator.
        self._is_locked = self.access.is_locked

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request, path = Request(scope), scope["path"]
        if (refusal := self._refusal(path, request.headers)) or path in PROBES or not path.startswith(API_PATHS):
            return await (refusal or self.app)(scope, receive, send)
        try:
            person = await run_in_threadpool(self._caller, request.app.state.workspaces.callers, request.headers)
        except CitewellError as exc:  # its message names the store, which is none of a stranger's business
            logging.getLogger("citewell.server").warning("A request failed", extra={"error": str(exc)})
            return await problem(path, 503, "Cannot use the store. The server's log says why.")(scope, receive, send)
        if not person:
            return await self._challenge(path)(scope, receive, send)
        request.state.is_vouched_for, request.state.user = (
            self._is_locked or _is_from_here(request),
            person.id and person.name,
        )
        with acting_as(person):
            return await self.app(scope, receive, send)

    def _refusal(self, path: str, headers: Headers) -> JSONResponse | None:
        if not self.access.knows_host(headers.get("host", "")):
            return problem(path, 400, "The server is not known by that name. Add the name's origin to ALLOWED_ORIGINS.")
        if path.startswith(API_PATHS) and not self.access.knows_page(headers):
            return problem(path, 403, "Another site's page may not use this server. Add its origin to ALLOWED_ORIGINS.")
        return None

    def _caller(self, callers: Callers, headers: Headers) -> Person | None:
        given = token_in(headers)
        if self.access.token and secrets.compare_digest(given.encode(errors="replace"), self.access.token.encode()):
            return _THE_ADMINISTRATOR
        if not self._is_locked and callers.exist():
            self._is_locked = True
        # Where no token is needed, OpenAI's clients still send some key.
        if given.startswith(TOKEN_PREFIX):
            return callers.holder_of(given)
        return None if self._is_locked else _THE_ADMINISTRATOR

    def _challenge(self, path: str) -> JSONResponse:
        """The web app offers to sign in if the challenge names a scope."""
        detail = "The token is missing or wrong. Send yours as: Authorization: Bearer TOKEN"
        return problem(
            path, 401, detail, {"WWW-Authenticate": "Bearer" + ' scope="openid"' * bool(self.access.provider)}
        )


def token_in(headers: Headers) -> str:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    return given.strip() if scheme.lower() == "bearer" else ""


def _is_from_here(request: Request) -> bool:
    """From this machine, and not through a proxy or from another site's page."""
    headers = request.headers
    is_here = request.client and is_loopback(request.client.host) and is_loopback(_host_name(f"//{headers['host']}"))
    is_passed_on = any(name.startswith(("x-forwarded-", "forwarded", "x-real-ip", "via")) for name in headers)
    is_own_page = headers.get("origin", "").partition("://")[2] in ("", headers["host"])
    return bool(is_here and is_own_page and not is_passed_on)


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
