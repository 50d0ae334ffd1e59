"""Fields that the chat models' replies share."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, create_model

from citewell.errors import TooLongError
from citewell.services.decisions import ChatReply
from citewell.unicode import well_formed

Kind = TypeVar("Kind", bound=ChatReply)
Given = TypeVar("Given")
Decided = TypeVar("Decided")

# A bound keeps a small model from writing until its tokens run out.
_LONGEST_LINE = 300

Lowered = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Line = Annotated[
    str,
    BeforeValidator(lambda value: "" if value is None else value),
    AfterValidator(lambda text: " ".join(well_formed(text).split())[:_LONGEST_LINE]),
    Field(json_schema_extra={"maxLength": _LONGEST_LINE}),
]
# Models write an id as "s2", "[S2]" or 2.
SentenceId = Annotated[
    str,
    BeforeValidator(lambda value: re.sub(r"^\W*[sS]?(\d+)\W*$", r"s\1", str(value))),
    Field(json_schema_extra={"maxLength": 10}),
]


def at_most(count: int) -> Any:
    """A list that may be left out."""
    return Field(default_factory=list, json_schema_extra={"maxItems": count})


def with_fields(kind: type[Kind], names: Iterable[str], of: type = bool) -> type[Kind]:
    """The reply with a field for each name, so that none is skipped. They come first, since the rest follows."""
    fields: dict[str, Any] = dict.fromkeys(names, (of, ...))
    return create_model(kind.__name__, __base__=(kind, create_model("Fields", **fields)))


def with_as_many_as_fit(given: Sequence[Given], decide: Callable[[Sequence[Given]], Decided]) -> Decided:
    """Drops what is given from the end until the prompt fits. The caller says how much was left out."""
    while True:
        try:
            return decide(given)
        except TooLongError:
            if len(given) <= 1:
                raise
            given = given[: len(given) // 2]
