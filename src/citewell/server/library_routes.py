"""The routes for the library of approved answers."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from citewell.questionnaires.edits import LONGEST_CELL
from citewell.questionnaires.library import ApprovedAnswer
from citewell.server.wiring import TheWorkspace

router = APIRouter(prefix="/approvals")

_SEEN = "Its `version` as you saw it. If it has changed since, nothing is done."
_Seen = Annotated[str | None, Query(description=_SEEN)]


class Wording(BaseModel):
    model_config = ConfigDict(extra="forbid")

    answer: str = Field(max_length=LONGEST_CELL)
    seen: str | None = Field(None, description=_SEEN)


@router.get("")
def list_approvals(
    workspace: TheWorkspace, q: Annotated[str, Query(description="Words of the question or the answer.")] = ""
) -> list[ApprovedAnswer]:
    """The withdrawn ones too, newest first. Ask again until each `is_checked`."""
    return workspace.library.answers(q)


@router.put("/{id}", status_code=204)
def change_approval(id: str, body: Wording, workspace: TheWorkspace) -> None:
    """Approve this answer in its place. The same answer confirms one that is flagged."""
    workspace.library.change(id, body.answer, body.seen)


@router.delete("/{id}", status_code=204)
def withdraw_answer(
    id: str,
    workspace: TheWorkspace,
    forget: Annotated[bool, Query(description="Keep no record of it.")] = False,
    seen: _Seen = None,
) -> None:
    """Stop reusing it. Rows that hold it are flagged."""
    (workspace.library.forget if forget else workspace.library.withdraw)(id, seen)


@router.post("/{id}/restore", status_code=204)
def restore_approval(id: str, workspace: TheWorkspace, seen: _Seen = None) -> None:
    """Take a withdrawal back."""
    workspace.library.restore(id, seen)
