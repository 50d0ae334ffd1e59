"""Tries a chat model, with words of our own and none of the user's."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from citewell.services.chat import ChatModel
from citewell.services.decisions import ChatReply

_GREET = "List the words of the user's message, each with its kind, and say whether it is a greeting."


class Word(ChatReply):
    text: str = Field(json_schema_extra={"maxLength": 40})
    kind: Annotated[Literal["greeting", "other"], BeforeValidator(lambda kind: str(kind).lower())]


class Greeting(ChatReply):
    """Has each part of a real decision's schema that a service may refuse."""

    words: list[Word] = Field(json_schema_extra={"maxItems": 3})
    is_greeting: bool


def greet(chat: ChatModel) -> None:
    chat.decide(Greeting, _GREET, {"message": "Hello"})
