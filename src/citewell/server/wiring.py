"""What the routes are given."""

from typing import Annotated

from fastapi import Depends, Query, Request
from fastapi.concurrency import run_in_threadpool

from citewell.errors import ForbiddenError
from citewell.jobs.workspace import Workspace
from citewell.jobs.workspaces import Workspaces
from citewell.server.work import Desk

API_PATHS = "/api", "/v1", "/metrics"
# They need no token.
PROBES = "/api/health", "/api/ready"

MAX_UPLOAD_BYTES = 101_000_000  # the largest document, and the form around it
MAX_JSON_BYTES = 5_000_000


async def _workspaces(request: Request) -> Workspaces:
    workspaces: Workspaces = request.app.state.workspaces
    return workspaces


TheWorkspaces = Annotated[Workspaces, Depends(_workspaces)]


async def _workspace(
    workspaces: TheWorkspaces,
    collection: Annotated[str | None, Query(max_length=100, description="Without it, the server's own.")] = None,
) -> Workspace:
    return await run_in_threadpool(workspaces.named, collection) if collection else workspaces.own


async def _is_administrator(request: Request) -> bool:
    return bool(request.app.state.access.is_administrator(request))


IsAdministrator = Annotated[bool, Depends(_is_administrator)]


async def for_administrators(is_administrator: IsAdministrator) -> None:
    if not is_administrator:
        raise ForbiddenError("Only someone at the server's own machine, or with its token, can do that.")


async def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


TheWorkspace = Annotated[Workspace, Depends(_workspace)]
TheDesk = Annotated[Desk, Depends(_desk)]
