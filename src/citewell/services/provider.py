"""What a provider of chat models and embeddings offers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from citewell.settings import Settings

Role = Literal["model", "validator", "embedder"]
Message = dict[str, str]


@dataclass(frozen=True)
class ModelChoice:
    service: str
    name: str
    role: Role
    settings: Settings = field(repr=False)
    has_saved_address: bool = False


class Request(NamedTuple):
    messages: list[Message]
    schema: dict[str, Any]
    temperature: float
    max_tokens: int


class Reply(NamedTuple):
    """`output_tokens` includes the `reasoning_tokens`."""

    text: str
    is_cut_off: bool
    input_tokens: int
    output_tokens: int
    reasoning_tokens: int = 0


class Provider(Protocol):
    """One model on one service. Each method makes one attempt, and raises only `ServiceError`."""

    def complete(self, request: Request) -> Reply: ...

    def embed(self, texts: Sequence[str]) -> list[list[float]]: ...

    def close(self) -> None: ...
