"""A chat model that makes decisions, and the meter that counts what they cost."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

from citewell.errors import ServiceError, UnreadableReplyError
from citewell.services.decisions import ChatReply, UnfinishedThoughtError, shape_of
from citewell.services.naming import NamedModel
from citewell.services.provider import Reply, Request
from citewell.services.tracing import traced_call
from citewell.unicode import well_formed

Kind = TypeVar("Kind", bound=ChatReply)

_TRIES = 2
# Groq's free plan allows 8,000 tokens a minute, the reply's cap included. A local model's window is often no larger.
_NARROW_ROOM, _WIDE_ROOM = 14_000, 100_000
_replies: ContextVar[list[Reply] | None] = ContextVar("replies", default=None)


@contextmanager
def metered() -> Iterator[list[Reply]]:
    """Collects the replies that chat models give to this thread."""
    replies: list[Reply] = []
    token = _replies.set(replies)
    try:
        yield replies
    finally:
        _replies.reset(token)


@dataclass(frozen=True)
class ChatModel:
    """A reply may have `room` times `max_tokens`."""

    model: NamedModel
    temperature: float
    max_tokens: int
    room: int = 1

    @property
    def prompt_room(self) -> int:
        """The characters of documents that one call may be given."""
        return _WIDE_ROOM if self.model.has_wide_window else _NARROW_ROOM

    def decide(self, kind: type[Kind], instructions: str, data: Mapping[str, Any]) -> Kind:
        """One fresh call, or two if the first reply cannot be used.

        Users' text goes only in `data`. It is sent as JSON, so none of it can pass for an instruction's frame.
        """
        schema = kind.strict_schema()
        system = f"{instructions}\n\nReply with one JSON object, a {schema['title']}: {shape_of(schema)}"
        # A server would turn a spelled-out control token, such as <|im_start|>, into the real one.
        user = well_formed(json.dumps(data, ensure_ascii=False).replace("<|", "<\\u007c"))
        correction, max_tokens = "", self.room * self.max_tokens
        for _ in range(_TRIES):
            messages = [{"role": "system", "content": system + correction}, {"role": "user", "content": user}]
            reply = self._call(Request(messages, schema, self.temperature, max_tokens))
            try:
                # Cut-off JSON may still parse, and mean something else.
                if not reply.is_cut_off:
                    return kind.read(reply.text)
            except UnfinishedThoughtError:
                pass
            except ValueError as exc:
                correction = f"\n\nYour last reply could not be read ({exc}). Give only the JSON object."
                failure: ServiceError = UnreadableReplyError(
                    f"The reply of {self.model} could not be read ({exc}). Try again, or name a larger model."
                )
                continue
            correction = "\n\nYour last reply was cut off. Be brief."
            max_tokens += 2 * reply.reasoning_tokens
            failure = ServiceError(
                f"The reply of {self.model} was cut off before its end. "
                f"Raise CITEWELL_MAX_TOKENS from {self.max_tokens:,}, or name another model."
            )
        raise failure

    def _call(self, request: Request) -> Reply:
        model = self.model
        reply = traced_call(model, request, lambda: model.throttle.run(lambda: model.provider.complete(request)))
        if (replies := _replies.get()) is not None:
            replies.append(reply)
        return reply
