"""A chat model that makes decisions, and the meter that counts what they cost."""

import json
import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

from citewell import remedies
from citewell.errors import ServiceError, TooLongError, UnreadableReplyError
from citewell.services import spending
from citewell.services.decisions import ChatReply, UnfinishedThoughtError, shape_of, without_thoughts
from citewell.services.naming import NamedModel
from citewell.services.provider import Reply, Request
from citewell.services.tracing import traced_call
from citewell.unicode import well_formed

Kind = TypeVar("Kind", bound=ChatReply)

_TRIES, _TRIES_OF_A_THINKER = 2, 3
_LARGEST_CAP = 128_000
# A word or a run of signs takes a token or more. A count below any window is only what a cache did not hold.
_PIECE = re.compile(r"\w+|[^\w\s]+")
_FEWEST_TOKENS_A_PIECE, _SMALLEST_WINDOW = 0.65, 128
# Groq's free plan allows 8,000 tokens a minute, the reply's cap included. A local model's window is often no larger.
_NARROW_ROOM, _WIDE_ROOM = 14_000, 100_000
_replies: ContextVar[tuple[list[Reply], ...]] = ContextVar("replies", default=())


@contextmanager
def metered() -> Iterator[list[Reply]]:
    """Collects the replies that chat models give to this thread."""
    replies: list[Reply] = []
    token = _replies.set((*_replies.get(), replies))
    try:
        yield replies
    finally:
        _replies.reset(token)


@dataclass(frozen=True)
class ChatModel:
    """A reply may have `room` times `max_tokens`. What a model needs for thinking comes on top."""

    model: NamedModel
    temperature: float
    max_tokens: int
    room: int = 1

    @property
    def prompt_room(self) -> int:
        """The characters of documents that one call may be given."""
        return _WIDE_ROOM if self.model.behind.has_wide_window else _NARROW_ROOM

    def decide(self, kind: type[Kind], instructions: str, data: Mapping[str, Any]) -> Kind:
        """One fresh call, or more if the first reply cannot be used.

        Users' text goes only in `data`. It is sent as JSON, so none of it can pass for an instruction's frame.
        """
        schema = kind.strict_schema()
        system = f"{instructions}\n\nReply with one JSON object, a {schema['title']}: {shape_of(schema)}"
        # A server would turn a spelled-out control token, such as <|im_start|>, into the real one.
        user = well_formed(json.dumps(data, ensure_ascii=False).replace("<|", "<\\u007c"))
        habits, for_reply = self.model.habits, self.room * self.max_tokens
        cap = min(for_reply + max(habits.thinking_tokens, self.model.behind.thinking_tokens), _LARGEST_CAP)
        correction, has_thought, calls = "", False, 0
        while True:
            messages = [{"role": "system", "content": system + correction}, {"role": "user", "content": user}]
            reply, calls = self._call(Request(messages, schema, self.temperature, cap)), calls + 1
            try:
                # Cut-off JSON may still parse, and mean something else.
                if not reply.is_cut_off:
                    decision = kind.read(reply.text)
                    # Groq counts every cap against its limit for the minute, used or not.
                    if has_thought and self.model.service != "groq":
                        habits.thinking_tokens = max(habits.thinking_tokens, cap - for_reply)
                    return decision
            except UnfinishedThoughtError:
                pass
            except ValueError as exc:
                if calls >= _TRIES:
                    raise UnreadableReplyError(
                        f"The reply of {self.model} could not be read ({exc}). {remedies.LARGER_MODEL()}"
                    ) from None
                correction = f"\n\nYour last reply could not be read ({exc}). Give only the JSON object."
                continue
            # Many servers hide the thinking and do not count it. Then the text is too short to have filled the cap.
            has_thought = reply.reasoning_tokens > cap / 2 or len(without_thoughts(reply.text)) < cap
            if calls >= (_TRIES_OF_A_THINKER if has_thought else _TRIES):
                raise self._cut_off(cap, has_thought)
            correction = "\n\nYour last reply was cut off. Be brief."
            cap = min(cap * (3 if has_thought else 2), _LARGEST_CAP)

    def _cut_off(self, cap: int, has_thought: bool) -> ServiceError:
        setting = self.model.settings.max_tokens
        cause = f"The reply of {self.model} was cut off at {cap:,} tokens" + ", spent on thinking" * has_thought
        # A judgement starts with half of the setting.
        if (wanted := min(2 * cap, _LARGEST_CAP)) <= setting:
            return ServiceError(f"{cause}. Name another model.")
        return ServiceError(f"{cause}. {remedies.MORE_TOKENS(setting, wanted)}")

    def _call(self, request: Request) -> Reply:
        model = self.model
        try:
            reply = traced_call(model, request, lambda: model.throttle.run(lambda: model.provider.complete(request)))
        except TooLongError:
            model.habits.thinking_tokens = 0  # the cap shares the window with the prompt
            raise
        self._warn_of_a_cut(request, reply)
        spending.count(reply)
        for replies in _replies.get():
            replies.append(reply)
        return reply

    def _warn_of_a_cut(self, request: Request, reply: Reply) -> None:
        """Some servers drop the part of a prompt that does not fit, and show it only in their count."""
        pieces = sum(len(_PIECE.findall(message["content"])) for message in request.messages)
        is_cut = _SMALLEST_WINDOW <= reply.input_tokens < _FEWEST_TOKENS_A_PIECE * pieces
        if is_cut and not self.model.habits.cuts_prompts:
            self.model.habits.cuts_prompts = True
            logging.getLogger("citewell").warning(
                f"The server of {self.model} counted far fewer tokens than it was sent, so it may have cut the prompt. "
                "Raise its context length (in Ollama, OLLAMA_CONTEXT_LENGTH), or name a model with a larger window."
            )
