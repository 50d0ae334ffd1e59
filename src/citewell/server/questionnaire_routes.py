"""The routes for questionnaires: upload, progress, review and download."""

from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Depends, Form, Query, Response, UploadFile
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from citewell.domain import ApprovalReport
from citewell.errors import UsageError
from citewell.jobs.questionnaires import Choices, Questionnaire
from citewell.questionnaires.edits import Edit
from citewell.questionnaires.review_rows import ReviewRow
from citewell.server.wiring import MAX_UPLOAD_BYTES, TheWorkspace, TheWorkspaces
from citewell.sheets.form import Overrides
from citewell.sheets.preview import FilePreview
from citewell.store.jobs import File, Job

router = APIRouter(prefix="/questionnaires")

_BYTES = "application/octet-stream"
_Column = Annotated[str | None, Form(description="A header, a letter or a number.")]


class Approving(BaseModel):
    model_config = ConfigDict(extra="forbid")

    rows: set[int] | None = Field(None, description="Their positions. Without it, every row that has an answer.")
    seen: dict[int, str] = Field({}, description="The `version` of each as you saw it. One that differs is skipped.")
    overrule: bool = Field(False, description="Approve even a row with a `flag`.")


class Assigning(BaseModel):
    model_config = ConfigDict(extra="forbid")

    rows: set[int] = Field(description="Their positions.")
    assignee: str | None = Field(max_length=1000, description="An editor's name, or null for nobody.")


class SheetLayout(BaseModel):
    model_config = ConfigDict(extra="forbid")

    header_row: int | None = Field(None, ge=1)
    question_column: str | None = None
    answer_column: str | None = None
    notes_column: str | None = None


def _layout(
    sheet: Annotated[list[str] | None, Form()] = None,
    header_row: Annotated[int | None, Form(ge=1)] = None,
    question_column: _Column = None,
    answer_column: _Column = None,
    notes_column: _Column = None,
    encoding: Annotated[str | None, Form(description="That of a text file which is not Unicode.")] = None,
    by_sheet: Annotated[str, Form(description="JSON: a header's row and columns, by the sheet's name.")] = "{}",
) -> Overrides:
    try:
        layouts = TypeAdapter(dict[str, SheetLayout]).validate_json(by_sheet)
    except ValidationError as exc:
        raise UsageError('by_sheet is not valid. Write it as {"Sheet1": {"question_column": "B"}}.') from exc
    own = {name: each.model_dump(exclude_none=True) for name, each in layouts.items()}
    columns = question_column, answer_column, notes_column
    return Overrides([*filter(None, sheet or [])], header_row, *columns, encoding, own)


_Seen = Annotated[str | None, Query(description="The row's `version`, as for an edit.")]
_Layout = Annotated[Overrides, Depends(_layout)]


@router.post("/preview", max_body_size=MAX_UPLOAD_BYTES)
def preview_questionnaire(file: UploadFile, layout: _Layout, workspace: TheWorkspace) -> FilePreview:
    """How the file would be read. Nothing is stored."""
    return workspace.preview(File(file.filename or "", file.file.read()), layout)


@router.post("", status_code=202, max_body_size=MAX_UPLOAD_BYTES)
def upload_questionnaire(
    file: UploadFile,
    layout: _Layout,
    workspace: TheWorkspace,
    workspaces: TheWorkspaces,
    response: Response,
    closed_book: Annotated[bool, Form(description="Answer from the model's own knowledge.")] = False,
    max_error: Annotated[float | None, Form(gt=0, lt=1, description="The most that may be wrong.")] = None,
    style: Annotated[str | None, Form(description="How a chat model words the answers.")] = None,
    each_document: Annotated[bool, Form(description="Ask every question of each document alone.")] = False,
    sources: Annotated[list[str] | None, Form(description="Only the documents that match these globs.")] = None,
) -> Questionnaire:
    """Fill a JSON, TXT, CSV, XLSX, DOCX or PDF file in the background. The layout is found, unless it is given."""
    given, choices = File(file.filename or "", file.file.read()), Choices(closed_book, max_error, style)
    questionnaire = workspace.upload_questionnaire(
        given, layout, choices, [*filter(None, sources or [])], each_document=each_document
    )
    workspaces.wake(workspace.collection)
    response.headers["Location"] = f"/api/questionnaires/{questionnaire.id}"
    return questionnaire


@router.get("")
def list_questionnaires(workspace: TheWorkspace) -> list[Job]:
    """Newest first."""
    return workspace.questionnaires.newest()


@router.get("/{id}")
def progress(id: str, workspace: TheWorkspace) -> Questionnaire:
    """How the file was read, and how many of its open rows are done."""
    return workspace.questionnaires.get(id)


@router.delete("/{id}", status_code=204)
def delete_questionnaire(id: str, workspace: TheWorkspace) -> None:
    """Stop it, and delete its file and its edits. The history and the approved answers stay."""
    workspace.questionnaires.jobs.delete(id)


@router.post("/{id}/refill", status_code=202)
def refill(id: str, workspace: TheWorkspace, workspaces: TheWorkspaces) -> Questionnaire:
    """Fill it again, after a failure or a change of the documents. The edits stay."""
    questionnaire = workspace.questionnaires.refill(id)
    workspaces.wake(workspace.collection)
    return questionnaire


@router.get("/{id}/rows")
def rows(id: str, workspace: TheWorkspace) -> list[ReviewRow]:
    """Every row with its answer so far, and its evidence."""
    return workspace.questionnaires.reviewing(id).rows()


@router.get("/{id}/rows/{position}")
def row(id: str, position: int, workspace: TheWorkspace) -> ReviewRow:
    """One of them."""
    return workspace.questionnaires.reviewing(id, [position]).rows([position])[0]


@router.put("/{id}/rows/{position}")
def edit_row(id: str, position: int, edit: Edit, workspace: TheWorkspace) -> ReviewRow:
    """Give a row your own answer."""
    workspace.questionnaires.reviewing(id, [position]).edit(position, edit, edit.seen)
    return row(id, position, workspace)


@router.delete("/{id}/rows/{position}/edit")
def undo_edit(id: str, position: int, workspace: TheWorkspace, seen: _Seen = None) -> ReviewRow:
    """Go back to what the row held before it was edited."""
    workspace.questionnaires.reviewing(id, [position]).edit(position, None, seen)
    return row(id, position, workspace)


@router.delete("/{id}/rows/{position}/approval")
def withdraw_approval(
    id: str,
    position: int,
    workspace: TheWorkspace,
    only_here: Annotated[bool, Query(description="Leave an answer that was approved elsewhere.")] = False,
    seen: _Seen = None,
) -> ReviewRow:
    """Stop reusing the approved answer to this row's question."""
    workspace.questionnaires.reviewing(id, [position]).withdraw(position, seen, only_here=only_here)
    return row(id, position, workspace)


@router.post("/{id}/rows/{position}/alone")
def keep_to_this_form(id: str, position: int, workspace: TheWorkspace) -> ReviewRow:
    """The row's edit is for this customer alone: it is never reused, and what it withdrew stands again."""
    workspace.questionnaires.reviewing(id, [position]).keep_to_this_form(position)
    return row(id, position, workspace)


@router.post("/{id}/approve")
def approve(id: str, workspace: TheWorkspace, body: Approving | None = None) -> ApprovalReport:
    """Keep the rows' answers, to be reused when the same thing is asked again."""
    asked = body or Approving.model_validate({})
    return workspace.questionnaires.reviewing(id, asked.rows).approve(asked.rows, asked.seen, overrule=asked.overrule)


@router.post("/{id}/assign", status_code=204)
def assign(id: str, body: Assigning, workspace: TheWorkspace) -> None:
    """Say whose rows these are to review. Any editor can still change them."""
    reviewing = workspace.questionnaires.reviewing(id, ())
    reviewing.assign(body.rows, workspace.editor_named(body.assignee) if body.assignee else None)


@router.get("/{id}/download", response_class=Response, responses={200: {"content": {_BYTES: {}}}})
def download(
    id: str,
    workspace: TheWorkspace,
    format: Annotated[Literal["xlsx", "csv", "json"] | None, Query(description="By default, the upload's.")] = None,
    evidence: Annotated[bool, Query(description="Turn it off for the customer's copy.")] = True,
) -> Response:
    """The filled file, with the edits."""
    name, data = workspace.questionnaires.download(id, format, evidence=evidence)
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(data, media_type=_BYTES, headers={"Content-Disposition": disposition})
