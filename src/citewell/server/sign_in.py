"""Signing in through OpenID Connect. It ends in a token like any user's, so that no cookie ever opens the API."""

import hashlib
import logging
from typing import Any

from authlib.integrations.starlette_client import OAuth
from fastapi import FastAPI, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse, Response
from starlette.middleware.sessions import SessionMiddleware

from citewell.server.access import Access
from citewell.server.provider import DISCOVERY, Provider
from citewell.server.wiring import SIGN_IN
from citewell.store.users import Callers

_TIME_TO_SIGN_IN_S = 900
_TIMEOUT_S = 20
_NO_GROUP = "You have signed in, but none of your groups may use citewell. Ask an administrator."

_log = logging.getLogger("citewell.server")


def sign_in_app(provider: Provider, access: Access, callers: Callers) -> FastAPI:
    client = OAuth().register(  # type: ignore[no-untyped-call,unused-ignore]
        "provider",
        client_id=provider.client_id,
        client_secret=provider.client_secret,
        server_metadata_url=provider.issuer.rstrip("/") + DISCOVERY,
        client_kwargs={"scope": provider.scopes, "code_challenge_method": "S256", "timeout": _TIMEOUT_S},
    )
    app = FastAPI(openapi_url=None)

    @app.get("/start")
    async def start(request: Request) -> Response:
        back = f"{access.origin_of(request.headers)}{SIGN_IN}/callback"
        try:
            return await client.authorize_redirect(request, back)  # type: ignore[no-any-return,unused-ignore]
        except Exception as exc:
            return _failed(request, "The identity provider cannot be reached.", exc)

    @app.get("/callback")
    async def callback(request: Request) -> Response:
        try:
            person = provider.person_in(await claims_in(request))
        except Exception as exc:
            return _failed(request, "The sign-in was cancelled, took too long or was refused.", exc)
        if not (person.is_admin or person.roles):
            _log.warning("A sign-in had no known group", extra={"claim": provider.groups_claim})
            await run_in_threadpool(callers.shut_out, person.id)
            return _back_to_the_app(request, problem=_NO_GROUP)
        return _back_to_the_app(request, token=await run_in_threadpool(callers.sign_in, person))

    async def claims_in(request: Request) -> dict[str, Any]:
        token = await client.authorize_access_token(request)
        claims = dict(token["userinfo"])  # those of the ID token, which Authlib has verified
        if provider.groups_claim not in claims and client.server_metadata.get("userinfo_endpoint"):
            more = await client.userinfo(token=token)
            return {**more, **claims} if more["sub"] == claims["sub"] else claims
        return claims

    @app.post("/outcome")
    async def outcome(request: Request) -> dict[str, str]:
        """The web app takes its token from here, once, so that it is in no address."""
        return dict(request.session.pop("outcome", {}))

    # Every server of a deployment has this key, so a sign-in may start on one and end on another.
    key = hashlib.sha256(f"citewell cookie {provider.client_secret}".encode()).hexdigest()
    app.add_middleware(SessionMiddleware, key, "citewell_sign_in", _TIME_TO_SIGN_IN_S, SIGN_IN)
    return app


def _failed(request: Request, cause: str, error: Exception) -> Response:
    _log.warning("A sign-in failed", extra={"error": f"{type(error).__name__}: {error}"})
    return _back_to_the_app(request, problem=f"{cause} Try again. If it fails again, the server's log says why.")


def _back_to_the_app(request: Request, **outcome: str) -> Response:
    request.session["outcome"] = outcome
    return RedirectResponse("/", 303)
