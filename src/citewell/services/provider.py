"""What a provider of chat models and embeddings offers, and how a user names one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, Protocol

from citewell.errors import UsageError
from citewell.services.throttle import Throttle
from citewell.settings import Settings

Role = Literal["model", "validator", "embedder"]
Message = dict[str, str]

_DEFAULTS: dict[str, dict[Role, str]] = {
    "groq": {"model": "openai/gpt-oss-120b", "validator": "openai/gpt-oss-120b"},
    "ollama": {"model": "qwen3:1.7b", "validator": "llama3.1:8b", "embedder": "nomic-embed-text"},
    "openai": {"model": "gpt-5.4-mini", "validator": "gpt-5.4-mini", "embedder": "text-embedding-3-small"},
}
_NONE = "", "none", "off", "false"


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


@dataclass(frozen=True)
class NamedModel:
    service: str
    name: str
    role: Role
    settings: Settings
    throttle: Throttle = field(default_factory=Throttle, compare=False)

    def __str__(self) -> str:
        return f"{self.service}:{self.name}"

    def __repr__(self) -> str:
        return str(self)

    @cached_property
    def provider(self) -> Provider:
        """Made on first use: the clients are slow to import, and a missing key must not stop an ingest."""
        if self.service == "ollama":
            from citewell.services.ollama import Ollama

            return Ollama(self)
        from citewell.services.openai_style import OpenAIStyle

        return OpenAIStyle(self)

    def close(self) -> None:
        if provider := self.__dict__.pop("provider", None):
            provider.close()


def named_model(role: Role, settings: Settings) -> NamedModel | None:
    """The model that `provider` or `provider:name` means. None if the role has none, or a local embedder."""
    choice: str = getattr(settings, role).strip()
    service, _, name = choice.partition(":")
    service, name = service.strip().lower(), name.strip()
    if service not in _DEFAULTS:
        if choice.lower() in _NONE or role == "embedder":
            return None
        raise UsageError(
            f"The {role} does not start with a provider. Give groq, ollama or openai, "
            "alone or with a model's name, as in ollama:qwen3:1.7b."
        )
    if role not in _DEFAULTS[service]:
        raise UsageError("Groq serves no embeddings. Set CITEWELL_EMBEDDER to ollama or openai, or unset it.")
    return NamedModel(service, name or _DEFAULTS[service][role], role, settings)
