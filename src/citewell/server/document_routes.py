"""The routes for documents. A client sends bytes, and never a path or an address."""

from typing import Annotated

from fastapi import APIRouter, Query, Response, UploadFile
from pydantic import BaseModel, ConfigDict, Field, SecretStr

from citewell.domain import DocumentInfo, IngestReport
from citewell.errors import UsageError
from citewell.server.wiring import MAX_UPLOAD_BYTES, TheDesk, TheWorkspace, TheWorkspaces
from citewell.store.jobs import MOST_WAITING, File, Upload

router = APIRouter()


class Removal(BaseModel):
    """`warnings` say what else a purge took, and what it could not reach."""

    removed: list[str]
    purged: bool
    warnings: list[str]


class Unlocking(BaseModel):
    model_config = ConfigDict(extra="forbid")

    source: str = Field(max_length=10_000, description="Its name among the unread files.")
    password: SecretStr = Field(min_length=1, max_length=1000)


@router.get("/documents")
def list_documents(workspace: TheWorkspace) -> list[DocumentInfo]:
    """The stored documents, then the files whose answers were approved."""
    return workspace.client.documents()


@router.post("/documents", status_code=202, max_body_size=MAX_UPLOAD_BYTES)
def upload_documents(
    files: list[UploadFile], workspace: TheWorkspace, workspaces: TheWorkspaces, response: Response
) -> Upload:
    """Read files in the background. One of the same name as an earlier upload replaces it."""
    if not files:
        raise UsageError("There is no file. Send one or more in the form field `files`.")
    upload = workspace.upload([File(file.filename or "", file.file.read()) for file in files])
    workspaces.wake(workspace.collection)
    response.headers["Location"] = f"/api/uploads/{upload.id}"
    return upload


@router.post("/documents/unlock")
async def unlock_document(given: Unlocking, workspace: TheWorkspace, desk: TheDesk) -> IngestReport:
    """Read a file that waits for its password. The password is not kept."""
    return await desk.run(lambda: workspace.uploads.unlock(given.source, given.password.get_secret_value()))


@router.delete("/documents/{source:path}")
def remove_document(
    source: str,
    workspace: TheWorkspace,
    purge: Annotated[bool, Query(description="Also wipe all that was made from its text.")] = False,
) -> Removal:
    """Remove a document by its listed name. The name of a file that was not read removes only that entry."""
    removed, notes = workspace.remove_document(source, purge=purge)
    return Removal(removed=removed, purged=purge, warnings=notes)


@router.get("/uploads")
def list_uploads(workspace: TheWorkspace) -> list[Upload]:
    """The latest uploads, newest first."""
    return workspace.uploads.jobs.newest(MOST_WAITING)


@router.get("/uploads/{id}")
def upload(id: str, workspace: TheWorkspace) -> Upload:
    """An upload's progress and, once it is done, what was added and what was skipped."""
    return workspace.uploads.jobs.get(id)


@router.delete("/uploads/{id}", status_code=204)
def delete_upload(id: str, workspace: TheWorkspace) -> None:
    """Cancel an upload, or forget a finished one. Files that were read already stay in the collection."""
    workspace.uploads.jobs.delete(id)
