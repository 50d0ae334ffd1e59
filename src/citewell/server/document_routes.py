"""The routes for documents. A client sends bytes, and never a path or an address."""

from typing import Annotated

from fastapi import APIRouter, Query, Response, UploadFile
from pydantic import BaseModel

from citewell.domain import DocumentInfo
from citewell.errors import UsageError
from citewell.jobs.showing import SourceView
from citewell.jobs.workspace import Setup
from citewell.server.wiring import MAX_UPLOAD_BYTES, TheDesk, TheWorkspace
from citewell.store.jobs import MOST_WAITING, File, Upload

router = APIRouter()


class Removal(BaseModel):
    """`warnings` say what else a purge took, and what it could not reach."""

    removed: list[str]
    purged: bool
    warnings: list[str]


@router.get("/workspace")
def setup(workspace: TheWorkspace) -> Setup:
    """The collection, and the services that this server uses."""
    return workspace.setup()


@router.get("/documents")
def list_documents(workspace: TheWorkspace) -> list[DocumentInfo]:
    """The stored documents, then the files whose answers were approved."""
    return workspace.client.documents()


@router.post("/documents", status_code=202, max_body_size=MAX_UPLOAD_BYTES)
def upload_documents(files: list[UploadFile], workspace: TheWorkspace, response: Response) -> Upload:
    """Read files in the background. One of the same name as an earlier upload replaces it."""
    if not files:
        raise UsageError("There is no file. Send one or more in the form field `files`.")
    upload = workspace.upload([File(file.filename or "", file.file.read()) for file in files])
    response.headers["Location"] = f"/api/uploads/{upload.id}"
    return upload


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


@router.get("/sources/{version}")
def source(version: str, start: int, end: int, workspace: TheWorkspace) -> SourceView:
    """A citation's quote within its document."""
    return workspace.source(version, start, end)


@router.get(
    "/sources/{version}/pages/{number}", response_class=Response, responses={200: {"content": {"image/png": {}}}}
)
async def page(version: str, number: int, workspace: TheWorkspace, desk: TheDesk) -> Response:
    """A PDF's page as a picture."""
    return Response(await desk.run(lambda: workspace.page(version, number)), media_type="image/png")
