"""Puts the routes, their guards and the web app together."""

from importlib import metadata
from typing import Literal

from fastapi import APIRouter, Depends, FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import HTMLResponse
from fastapi.security import HTTPBearer
from pydantic import BaseModel

from citewell.errors import CitewellError, missing_extra
from citewell.jobs.workspaces import Workspaces
from citewell.server import (
    answer_routes,
    document_routes,
    library_routes,
    metrics,
    openai_routes,
    questionnaire_routes,
    review_routes,
    settings_routes,
    source_routes,
    team_routes,
    tutor_routes,
    workspace_routes,
)
from citewell.server.access import Access, Guard
from citewell.server.errors import OpenAiProblem, Problem, answer_with_problem
from citewell.server.limits import Limits
from citewell.server.logs import RequestLog
from citewell.server.pages import EXPORT, BrowserRules, page_with_policy
from citewell.server.permissions import check_route
from citewell.server.wiring import MAX_JSON_BYTES, SIGN_IN
from citewell.server.work import Desk


class Health(BaseModel):
    status: Literal["ok"] = "ok"


def create_app(workspaces: Workspaces, desk: Desk, access: Access) -> FastAPI:
    app = FastAPI(
        title="citewell",
        summary='Checked, quoted answers from your own documents, or "I don\'t know".',
        version=metadata.version("citewell"),
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.workspaces, app.state.desk = workspaces, desk

    @app.get("/api/health", tags=["health"])
    async def health() -> Health:
        """Whether the server is up. It needs no token."""
        return Health()

    @app.get("/api/ready", tags=["health"], responses={503: {"model": Problem}})
    def ready() -> Health:
        """Whether it could answer now: the store replies, and the models are open. It needs no token."""
        if hindrance := workspaces.readiness.hindrance():
            raise CitewellError(hindrance)
        return Health()

    # The guard checks the token. This only tells the documentation that there is one.
    bearer = Depends(HTTPBearer(auto_error=False))
    api = APIRouter(
        prefix="/api",
        max_body_size=MAX_JSON_BYTES,
        dependencies=[bearer, Depends(check_route)],
        responses={"4XX": {"model": Problem}, "5XX": {"model": Problem}},
    )
    api.include_router(answer_routes.router, tags=["answers"])
    api.include_router(tutor_routes.router, tags=["tutor"])
    api.include_router(document_routes.router, tags=["documents"])
    api.include_router(source_routes.router, tags=["documents"])
    api.include_router(questionnaire_routes.router, tags=["questionnaires"])
    api.include_router(library_routes.router, tags=["approved answers"])
    api.include_router(review_routes.router, tags=["reviews"])
    api.include_router(workspace_routes.router, tags=["workspace"])
    api.include_router(settings_routes.router, tags=["workspace"])
    api.include_router(team_routes.router, tags=["team"])
    app.include_router(api)
    v1 = APIRouter(
        prefix="/v1",
        max_body_size=MAX_JSON_BYTES,
        dependencies=[bearer, Depends(check_route)],
        responses={"4XX": {"model": OpenAiProblem}, "5XX": {"model": OpenAiProblem}},
    )
    v1.include_router(openai_routes.router, tags=["OpenAI"])
    app.include_router(v1)
    app.include_router(metrics.router)
    if access.provider:
        with missing_extra("oidc", "Signing in"):
            from citewell.server.sign_in import sign_in_app
        app.mount(SIGN_IN, sign_in_app(access.provider, access, workspaces.callers))

    @app.get("/docs", include_in_schema=False)
    async def documentation() -> HTMLResponse:
        """FastAPI's own page would load its files from another host."""
        page = get_swagger_ui_html(
            openapi_url="/openapi.json",
            title="citewell API",
            swagger_js_url="/swagger/swagger-ui-bundle.js",
            swagger_css_url="/swagger/swagger-ui.css",
            swagger_favicon_url="/icon.svg",
            swagger_ui_parameters={"validatorUrl": None},
        )
        return page_with_policy(page)

    app.frontend("/", directory=EXPORT)
    for kind in CitewellError, RequestValidationError, Exception:
        app.add_exception_handler(kind, answer_with_problem)
    # The last one added is the first that a request meets.
    app.add_middleware(Guard, access)
    app.add_middleware(Limits)
    app.add_middleware(
        CORSMiddleware,
        allow_origins=access.origins,
        allow_methods=["*"],
        allow_headers=["*"],
        expose_headers=["Location", "Content-Disposition", "Retry-After"],
    )
    app.add_middleware(BrowserRules)
    app.add_middleware(RequestLog)
    return app
