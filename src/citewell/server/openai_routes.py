"""OpenAI's chat protocol, with each collection that is served as a model."""

import time
import uuid
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field
from sse_starlette import EventSourceResponse

from citewell.domain import Answer
from citewell.errors import NotFoundError, UsageError
from citewell.jobs.workspace import Workspace
from citewell.language.question import MAX_QUESTION_LENGTH, validate
from citewell.server.chat_text import answer_id_in, as_markdown, holds_an_answer
from citewell.server.errors import described, openai_problem, problem
from citewell.server.permissions import collections_for, workspace_for
from citewell.server.wiring import TheDesk, TheWorkspaces
from citewell.server.work import News, OnNews
from citewell.unicode import well_formed

router = APIRouter()

_TURNS_KEPT = 100


class Model(BaseModel):
    id: str
    object: Literal["model"] = "model"
    created: int = 0
    owned_by: str = "citewell"


class Models(BaseModel):
    object: Literal["list"] = "list"
    data: list[Model]


class Content(BaseModel):
    type: str
    text: str = ""


class Message(BaseModel):
    role: str
    content: str | list[Content] | None = None

    @property
    def text(self) -> str:
        text = self.content if isinstance(self.content, str) else "\n".join(piece.text for piece in self.content or [])
        return well_formed(text)


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class ChatBody(BaseModel):
    """Other fields, such as `temperature` and `tools`, are ignored."""

    model: Annotated[str, Field(max_length=1000, description="A collection.", examples=["default"])]
    messages: list[Message] = Field(examples=[[{"role": "user", "content": "How long is the notice period?"}]])
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    n: Literal[1] | None = None
    max_error: float | None = Field(None, gt=0, lt=1)


class Said(BaseModel):
    role: Literal["assistant"] = "assistant"
    content: str


class Choice(BaseModel):
    index: int = 0
    message: Said
    finish_reason: Literal["stop"] = "stop"


class Tokens(BaseModel):
    prompt_tokens: int
    completion_tokens: int
    total_tokens: int

    @classmethod
    def of(cls, answer: Answer) -> "Tokens":
        sent, written = answer.usage.input_tokens, answer.usage.output_tokens
        return cls(prompt_tokens=sent, completion_tokens=written, total_tokens=sent + written)


class _Reply(BaseModel):
    id: str = Field(default_factory=lambda: f"chatcmpl-{uuid.uuid4().hex}")
    created: int = Field(default_factory=lambda: int(time.time()))
    model: str


class Completion(_Reply):
    object: Literal["chat.completion"] = "chat.completion"
    choices: list[Choice]
    usage: Tokens
    citewell: Answer


class Chunk(_Reply):
    object: Literal["chat.completion.chunk"] = "chat.completion.chunk"
    choices: list[dict[str, Any]] = []
    usage: Tokens | None = None
    citewell: Answer | None = None


@router.get("/models")
def models(workspaces: TheWorkspaces) -> Models:
    """The collections that you may use, and that this server offers."""
    return Models(data=[Model(id=name) for name in collections_for(workspaces)])


@router.get("/models/{model}")
def model(model: str, request: Request) -> Model:
    return Model(id=_collection(request, model).collection)


@router.post("/chat/completions", response_model=Completion, responses={200: {"content": {"text/event-stream": {}}}})
async def chat_completions(body: ChatBody, request: Request, desk: TheDesk) -> Any:
    """Answers the last user message. A stream carries no text until the answer has passed its checks."""
    turns = [message for message in body.messages if message.role in ("user", "assistant")]
    if not turns or turns[-1].role != "user":
        raise UsageError("The last message is not the user's. End `messages` with the question.")
    if isinstance(turns[-1].content, list) and any(piece.type != "text" for piece in turns[-1].content):
        raise UsageError("citewell takes a question as text only. Leave out the attachment, or ingest it first.")
    question = validate(turns[-1].text)
    collection = await run_in_threadpool(_collection, request, body.model)
    # A front end pastes earlier answers, quotes and all, into a request for a title. Narrowed, it stays off the web.
    sources = "*" if holds_an_answer(question) else None

    def work(on_step: OnNews | None = None) -> Answer:
        return collection.client.ask(question, _history(collection, turns[:-1]), sources, body.max_error, on_step)

    if body.stream:
        return EventSourceResponse(_chunks(desk.follow(work), body), sep="\n")
    answer = await desk.run(work)
    choice = Choice(message=Said(content=as_markdown(answer)))
    return Completion(model=body.model, choices=[choice], usage=Tokens.of(answer), citewell=answer)


@router.post("/{other:path}", include_in_schema=False)
async def unknown(request: Request) -> Response:
    detail = "citewell offers only GET /v1/models and POST /v1/chat/completions. Use the chat completions API."
    return problem(request.scope["path"], 400, detail)


async def _chunks(progress: AsyncGenerator[News | Answer, None], body: ChatBody) -> AsyncIterator[str]:
    blank = Chunk(model=body.model)

    def chunk(delta: dict[str, str], finish_reason: str | None = None, **fields: Any) -> str:
        choices = [{"index": 0, "delta": delta, "finish_reason": finish_reason}]
        return blank.model_copy(update={"choices": choices, **fields}).model_dump_json()

    try:
        async with aclosing(progress):
            yield chunk({"role": "assistant", "content": ""})
            (answer,) = [news async for news in progress if isinstance(news, Answer)]
    except Exception as exc:
        yield openai_problem(*described(exc)).model_dump_json()
        return
    yield chunk({"content": as_markdown(answer)})
    yield chunk({}, "stop", citewell=answer)
    if body.stream_options and body.stream_options.include_usage:
        yield blank.model_copy(update={"usage": Tokens.of(answer)}).model_dump_json()
    yield "[DONE]"


def _collection(request: Request, name: str) -> Workspace:
    if name not in (names := [*collections_for(request.app.state.workspaces)]):
        raise NotFoundError(f"There is no such model. Name a collection: {', '.join(names[:20]) or 'you have none'}.")
    return workspace_for(request, name)


def _history(workspace: Workspace, earlier: list[Message]) -> list[Answer]:
    """What a follow-up refers to, oldest first. It only helps to restate the question, and is never evidence."""
    exchanges = [["", ""]]
    for message in earlier:
        if message.role == "user":
            exchanges.append([message.text, ""])
        else:
            exchanges[-1][1] = message.text
    exchanges = exchanges[-_TURNS_KEPT:]
    known = workspace.entries.by_id([answer_id for _, said in exchanges if (answer_id := answer_id_in(said))])
    turns: list[Answer] = []
    for asked, said in exchanges:
        turn = known.get(answer_id_in(said) or "") or _foreign_turn(asked, said)
        turns = [*turns, turn] if turn else []
    return turns


def _foreign_turn(asked: str, said: str) -> Answer | None:
    """A turn that is not in the history. None if it is no question, so that nothing can follow from it."""
    if not any(map(str.isalnum, asked)) or len(asked) > MAX_QUESTION_LENGTH or holds_an_answer(asked):
        return None
    turn = {"question": asked, "text": said.partition("\n")[0], "status": "answered" if said else "no_answer"}
    return Answer.model_validate({"id": "", "confidence": "LOW", "max_error": 0.1, "attempts": 1, **turn})
