"""The model that a user's `provider` or `provider:name` stands for."""

from dataclasses import dataclass, field
from functools import cached_property

from citewell.errors import UsageError
from citewell.services.provider import ModelChoice, Provider, Role
from citewell.services.throttle import Throttle
from citewell.settings import Settings

_DEFAULTS: dict[str, dict[Role, str]] = {
    "groq": {"model": "openai/gpt-oss-120b", "validator": "openai/gpt-oss-120b"},
    "ollama": {"model": "qwen3:1.7b", "validator": "llama3.1:8b", "embedder": "nomic-embed-text"},
    "openai": {"model": "gpt-5.4-mini", "validator": "gpt-5.4-mini", "embedder": "text-embedding-3-small"},
}
_NONE = "", "none", "off", "false"


@dataclass(frozen=True)
class NamedModel(ModelChoice):
    throttle: Throttle = field(default_factory=Throttle, compare=False)

    def __str__(self) -> str:
        return f"{self.service}:{self.name}"

    def __repr__(self) -> str:
        return str(self)

    @property
    def has_wide_window(self) -> bool:
        address = (self.settings.openai_base_url or "https://api.openai.com/v1").rstrip("/")
        return self.service == "openai" and address == "https://api.openai.com/v1"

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
