"""The routes for the server as a whole: its state, its collections and its long work."""

from fastapi import APIRouter, Depends
from pydantic import BaseModel, ConfigDict, Field

from citewell.jobs.chores import ChoreKind, Work
from citewell.jobs.readiness import download_mb
from citewell.jobs.workspace import Setup
from citewell.server.wiring import IsAdministrator, TheWorkspace, TheWorkspaces, for_administrators

router = APIRouter()


class Overview(Setup):
    """`models_to_fetch` are the local models that this machine lacks, of `download_mb` in all."""

    work: list[Work]
    models_to_fetch: int
    download_mb: int
    has_folder: bool
    offers_all: bool
    is_administrator: bool


class Collection(BaseModel):
    name: str
    documents: int


class NewCollection(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = Field(max_length=1000, examples=["Contracts"])


class Dropped(BaseModel):
    warnings: list[str]


@router.get("/workspace")
def setup(workspace: TheWorkspace, workspaces: TheWorkspaces, is_administrator: IsAdministrator) -> Overview:
    """The collection, the work under way, and the services that this server uses."""
    # The work is listed first, so that what has just ended is already counted.
    work, missing = workspaces.work_in(workspace), workspaces.readiness.missing()
    return Overview(
        **dict(workspace.setup()),
        work=work,
        models_to_fetch=len(missing),
        download_mb=download_mb(missing),
        has_folder=workspaces.folder is not None,
        offers_all=workspaces.offers_all,
        is_administrator=is_administrator,
    )


@router.get("/collections")
def list_collections(workspaces: TheWorkspaces) -> list[Collection]:
    """The server's own and, unless it was started for that one, the store's others."""
    return [Collection(name=name, documents=size) for name, size in workspaces.offered().items()]


@router.post("/collections", status_code=201, dependencies=[Depends(for_administrators)])
def create_collection(new: NewCollection, workspaces: TheWorkspaces) -> Collection:
    return Collection(name=workspaces.create(new.name), documents=0)


@router.delete("/collections/{name}", dependencies=[Depends(for_administrators)])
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
    workspaces.read_folder()


@router.delete("/work/{kind}", status_code=204)
def stop_work(kind: ChoreKind, workspace: TheWorkspace, workspaces: TheWorkspaces) -> None:
    """Stop it, or forget that it failed."""
    for chores in workspaces.shared_chores, workspaces.chores[workspace.collection]:
        chores.stop(kind)
