"""What the routes are given."""

from typing import Annotated

from fastapi import Depends, Request

from citewell.jobs.workspace import Workspace
from citewell.server.work import Desk

API_PATHS = "/api", "/v1"
# They need no token.
PROBES = "/api/health", "/api/ready"

MAX_UPLOAD_BYTES = 101_000_000  # the largest document, and the form around it
MAX_JSON_BYTES = 5_000_000


async def _workspace(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


async def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


TheWorkspace = Annotated[Workspace, Depends(_workspace)]
TheDesk = Annotated[Desk, Depends(_desk)]
