"""The routes that mark answers right or wrong, and calibrate on the marks."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from citewell.domain import AnswerReview
from citewell.evaluation.tally import SampleTally
from citewell.server.wiring import TheWorkspace, TheWorkspaces

router = APIRouter()

_Rate = Annotated[float | None, Query(gt=0, lt=1)]


class Mark(BaseModel):
    model_config = ConfigDict(extra="forbid")

    right: bool | None = Field(description="For a refusal: whether the documents indeed do not say. Null unmarks.")
    correction: str = Field("", max_length=10_000, description="The right answer, if this one is wrong.")


class Draw(BaseModel):
    model_config = ConfigDict(extra="forbid")

    size: int = Field(default=300, ge=1, le=20_000)


@router.put("/history/{id}/review")
def review(id: str, mark: Mark, workspace: TheWorkspace) -> AnswerReview:
    """Mark an answer as right or wrong. A question keeps its latest mark."""
    return workspace.client.review(id, mark.right, mark.correction)


@router.get("/reviews")
def reviews(workspace: TheWorkspace) -> list[AnswerReview]:
    """The random sample in the order of its draw, then the other reviews."""
    return workspace.reviews.all()


@router.post("/reviews/sample")
def draw_sample(workspace: TheWorkspace, draw: Draw | None = None) -> list[AnswerReview]:
    """Draw earlier questions at random, until the sample has this size."""
    workspace.client.sample((draw or Draw()).size)
    return workspace.reviews.all()


@router.get("/calibration")
def tally(workspace: TheWorkspace, max_error: _Rate = None) -> SampleTally:
    """The wrong share of the sample so far, the marks still needed, and what each error rate would give."""
    return workspace.tally(max_error)


@router.post("/calibration", status_code=204)
def calibrate(workspace: TheWorkspace, workspaces: TheWorkspaces, max_error: _Rate = None) -> None:
    """Ask the marked questions again and fit the threshold, in the background."""
    workspaces.chores[workspace.collection].start(
        "calibration", lambda tell: workspace.client.calibrate(max_error=max_error, on_progress=tell)
    )


@router.delete("/calibration", status_code=204)
def reset_calibration(workspace: TheWorkspace, workspaces: TheWorkspaces) -> None:
    """Go back to the default threshold, and drop the random sample. The marks stay."""
    workspaces.chores[workspace.collection].stop("calibration")
    workspace.client.reset_calibration()
