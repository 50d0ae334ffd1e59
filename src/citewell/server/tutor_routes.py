"""The tutor's routes: lessons, their follow-ups, and the questions on them."""

from typing import Annotated, Any

from fastapi import APIRouter, Response
from pydantic import Field

from citewell.lesson import Card, Lesson, Level, QuizQuestion, QuizResult
from citewell.server.delivery import MAY_STREAM, Body, Name, Streamable, TheDelivery
from citewell.server.wiring import TheDesk, TheWorkspace
from citewell.server.work import CardNews, OnNews
from citewell.tutor.following import MOST_TURNS
from citewell.tutor.saving import as_markdown
from citewell.tutor.screening import checked

router = APIRouter()


class ExplainBody(Streamable):
    question: str = Field(examples=["Why does ice float?"])
    level: Level | None = None
    history: list[Name] = Field([], max_length=MOST_TURNS, description="The ids of earlier lessons, oldest first.")
    cards: bool = Field(False, description='In a stream, also send a "card" event as each agent finishes.')


class Reply(Body):
    reply: Annotated[str, Field(max_length=100_000)]


@router.post("/explain", response_model=Lesson, responses=MAY_STREAM)
async def explain(body: ExplainBody, workspace: TheWorkspace, delivery: TheDelivery) -> Any:
    """A lesson from the tutor, or a follow-up to one. An agent that fails is marked in its own card."""
    checked(body.question)

    def work(tell: OnNews) -> Lesson:
        def on_card(name: str, card: Card) -> None:
            tell(CardNews(name=name, card=card.model_dump(mode="json")))

        history = [*map(workspace.lesson, body.history)]
        return workspace.client.explain(
            body.question, body.level, tell, history=history, on_card=on_card if body.cards else None
        )

    return await delivery.of(work, is_streamed=body.stream)


@router.get("/lessons/{id}/markdown", response_class=Response, responses={200: {"content": {"text/markdown": {}}}})
def lesson_as_markdown(id: str, workspace: TheWorkspace) -> Response:
    """The lesson and all that came before it in its conversation, with their sources."""
    disposition = {"Content-Disposition": "attachment; filename*=UTF-8''lesson.md"}
    return Response(as_markdown(workspace.client.lessons(id)), media_type="text/markdown", headers=disposition)


@router.post("/lessons/{id}/quiz")
async def quiz(id: str, workspace: TheWorkspace, desk: TheDesk) -> list[QuizQuestion]:
    """Up to five questions on a lesson. They are written once."""
    return await desk.run(lambda: workspace.client.quiz(workspace.lesson(id)))


@router.get("/quiz")
def due_questions(workspace: TheWorkspace) -> list[QuizQuestion]:
    """The questions that were missed on earlier days."""
    return workspace.client.quiz()


@router.post("/quiz/{id}")
async def quiz_reply(id: str, body: Reply, workspace: TheWorkspace, desk: TheDesk) -> QuizResult:
    """Judge a student's reply to a question."""
    return await desk.run(lambda: workspace.client.quiz_reply(id, body.reply))
