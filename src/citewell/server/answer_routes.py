"""The routes that answer, and the history of their answers."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Field

from citewell.domain import Answer, EntryKind, HistoryEntry, HistoryLine, Passage, Verdict
from citewell.jobs.unanswered import Unanswered
from citewell.language.question import validate
from citewell.lesson import LessonEntry
from citewell.server.delivery import MAY_STREAM, MOST_ROWS, Body, Name, Streamable, TheDelivery, run_key
from citewell.server.wiring import TheDesk, TheWorkspace
from citewell.server.work import OnNews
from citewell.store.index import Exactly

router = APIRouter()

_Sources = Annotated[list[Name] | Name | None, Field(description="Only documents whose names match these globs.")]


class AskBody(Streamable):
    question: str = Field(examples=["How long is the notice period?"])
    history: list[Name | Answer] = Field([], max_length=100, description="Earlier answers or their ids, oldest first.")
    sources: _Sources = None
    documents: list[Name] = Field([], max_length=5000, description="Documents to ask, by their exact names.")
    max_error: float | None = Field(None, gt=0, lt=1)


class VerifyBody(Body):
    text: str = Field(examples=["The notice period is 30 days."])
    context: list[str] | str | None = Field(None, description="The sources' own text. Without it, the collection.")
    sources: _Sources = None


class SearchBody(Body):
    query: str = Field(examples=["notice period"])
    k: int = Field(10, ge=1, le=200)
    sources: _Sources = None


@router.post("/ask", response_model=Answer, responses=MAY_STREAM)
async def ask(body: AskBody, workspace: TheWorkspace, delivery: TheDelivery) -> Any:
    """A checked answer with its quotes, or "I don't know"."""
    validate(body.question)

    def work(tell: OnNews) -> Answer:
        turns = [workspace.entry(turn) if isinstance(turn, str) else turn for turn in body.history]
        globs = [body.sources] if isinstance(body.sources, str) else body.sources or []
        sources = [*globs, *map(Exactly, body.documents)] or None
        return workspace.client.ask(body.question, turns, sources, body.max_error, tell)

    return await delivery.of(work, is_streamed=body.stream)


@router.delete("/runs/{key}", status_code=204)
async def stop_run(key: str, workspace: TheWorkspace, desk: TheDesk) -> None:
    """Stop the question or the lesson that was sent with this `Idempotency-Key`."""
    desk.stop(run_key(workspace, key))


@router.post("/verify")
async def verify(body: VerifyBody, workspace: TheWorkspace, desk: TheDesk) -> Verdict:
    """Check a text claim by claim."""
    return await desk.run(lambda: workspace.client.verify(body.text, body.context, body.sources))


@router.post("/search")
async def search(body: SearchBody, workspace: TheWorkspace, desk: TheDesk) -> list[Passage]:
    """The passages that best match a query."""
    return await desk.run(lambda: workspace.client.search(body.query, body.k, body.sources))


@router.get("/history")
def history(
    workspace: TheWorkspace,
    q: Annotated[
        str, Query(max_length=200, description="Words of the question, its answer, quotes, files or cards.")
    ] = "",
    kind: Annotated[list[EntryKind] | None, Query()] = None,
    thread: Annotated[str | None, Query(description="Only the turns of this conversation.")] = None,
    limit: Annotated[int | None, Query(ge=1, le=MOST_ROWS)] = None,
    offset: Annotated[int, Query(ge=0, le=MOST_ROWS)] = 0,
) -> list[HistoryLine]:
    """Your own questions in brief, newest first."""
    return workspace.entries.lines(words=q, kinds=kind or (), thread=thread, limit=limit, offset=offset)


@router.delete("/history", status_code=204)
def delete_history(
    workspace: TheWorkspace,
    thread: Annotated[str | None, Query(min_length=1, description="Only this conversation.")] = None,
) -> None:
    """Delete your own questions and lessons, with their marks. Questionnaires and approved answers stay."""
    workspace.engine.removal.delete_history(thread)


@router.get("/history/{id}", response_model=LessonEntry | HistoryEntry)
def history_entry(id: str, workspace: TheWorkspace) -> Answer:
    """One answer or lesson, whole."""
    return workspace.entry(id)


@router.get("/unanswered")
async def unanswered(
    workspace: TheWorkspace, desk: TheDesk, limit: Annotated[int, Query(ge=1, le=300)] = 50
) -> list[Unanswered]:
    """The questions that went unanswered most, which show what the documents lack."""
    return await desk.run(lambda: workspace.unanswered(limit))
