"""The routes for the server as a whole: its state, its collections and its long work."""

from fastapi import APIRouter, Request
from pydantic import BaseModel, ConfigDict, Field

from citewell.jobs.chores import ChoreKind, Work
from citewell.jobs.readiness import download_mb
from citewell.jobs.workspace import Setup
from citewell.people import Role, acting
from citewell.server.permissions import check_role, collections_for, runs_the_server
from citewell.server.wiring import TheWorkspace, TheWorkspaces

router = APIRouter()

_SEEN_BY: dict[str, Role] = {"models": "reader", "upload": "editor", "folder": "editor", "questionnaire": "editor"}


class Overview(Setup):
    """`models_to_fetch` are the local models that this machine lacks, of `download_mb` in all.

    `role` is the caller's in this collection. The server `is_shared` once it has users.
    """

    work: list[Work]
    models_to_fetch: int
    download_mb: int
    has_folder: bool
    offers_all: bool
    is_administrator: bool
    is_shared: bool
    user: str
    role: Role


class Collection(BaseModel):
    name: str
    documents: int


class NewCollection(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = Field(max_length=1000, examples=["Contracts"])


class Dropped(BaseModel):
    warnings: list[str]


@router.get("/workspace")
def setup(workspace: TheWorkspace, workspaces: TheWorkspaces, request: Request) -> Overview:
    """The collection, the work under way, and the services that this server uses."""
    # The work is listed first, so that what has just ended is already counted.
    work, missing = workspaces.work_in(workspace), workspaces.readiness.missing()
    person = acting()
    return Overview(
        **dict(workspace.setup()),
        work=[each for each in work if person.may(_SEEN_BY.get(each.kind, "admin"), workspace.collection)],
        models_to_fetch=len(missing),
        download_mb=download_mb(missing),
        has_folder=workspaces.folder is not None and workspace is workspaces.own,
        offers_all=workspaces.offers_all,
        is_administrator=runs_the_server(request),
        is_shared=workspaces.callers.exist(),
        user=person.name,
        role=person.roles.get(workspace.collection, person.role),
    )


@router.get("/collections")
def list_collections(workspaces: TheWorkspaces) -> list[Collection]:
    """Those that you may use, and that this server offers."""
    return [Collection(name=name, documents=size) for name, size in collections_for(workspaces).items()]


@router.post("/collections", status_code=201)
def create_collection(new: NewCollection, workspaces: TheWorkspaces) -> Collection:
    return Collection(name=workspaces.create(new.name), documents=0)


@router.delete("/collections/{name}")
def delete_collection(name: str, workspaces: TheWorkspaces) -> Dropped:
    """With its documents, history, approved answers and questionnaires."""
    return Dropped(warnings=workspaces.drop(name))


@router.post("/work/models", status_code=204)
def fetch_models(workspaces: TheWorkspaces) -> None:
    """Download the local models that this machine lacks, in the background."""
    workspaces.readiness.fetch_models()


@router.post("/work/folder", status_code=204)
def read_folder(workspaces: TheWorkspaces) -> None:
    """Read what has changed in the folder that the server was started with, in the background."""
    check_role("editor", workspaces.settings.collection)
    workspaces.read_folder()


@router.delete("/work/{kind}", status_code=204)
def stop_work(kind: ChoreKind, workspace: TheWorkspace, workspaces: TheWorkspaces) -> None:
    """Stop it, or forget that it failed."""
    check_role("editor" if kind == "folder" else "admin", workspace.collection)
    for chores in workspaces.shared_chores, workspaces.chores[workspace.collection]:
        chores.stop(kind)
