"""What the routes are given."""

from typing import Annotated

from fastapi import Depends, Query, Request

from citewell.jobs.workspace import Workspace
from citewell.jobs.workspaces import Workspaces
from citewell.server.permissions import workspace_for
from citewell.server.work import Desk

API_PATHS = "/api", "/v1", "/metrics"
# They need no token.
PROBES = "/api/health", "/api/ready"
SIGN_IN = "/sign-in"

MAX_UPLOAD_BYTES = 101_000_000  # the largest document, and the form around it
MAX_JSON_BYTES = 5_000_000


async def _workspaces(request: Request) -> Workspaces:
    workspaces: Workspaces = request.app.state.workspaces
    return workspaces


TheWorkspaces = Annotated[Workspaces, Depends(_workspaces)]


def _workspace(
    request: Request,
    collection: Annotated[str | None, Query(max_length=100, description="Without it, your first.")] = None,
) -> Workspace:
    return workspace_for(request, collection)


async def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


TheWorkspace = Annotated[Workspace, Depends(_workspace)]
TheDesk = Annotated[Desk, Depends(_desk)]
