"""The routes that mark answers right or wrong, for `citewell calibrate`."""

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from citewell.domain import AnswerReview
from citewell.server.wiring import TheWorkspace

router = APIRouter()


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
