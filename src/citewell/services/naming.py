"""The model that a user's `provider` or `provider:name` stands for."""

from dataclasses import dataclass, field
from functools import cached_property

from citewell.errors import UsageError
from citewell.services.catalog import SERVICES, Service, service_behind
from citewell.services.provider import ModelChoice, Provider, Role
from citewell.services.saved import SavedChoice
from citewell.services.throttle import Throttle
from citewell.settings import Settings

_NONE = "", "none", "off", "false"


@dataclass
class Habits:
    """What a model has shown in earlier calls."""

    thinking_tokens: int = 0
    cuts_prompts: bool = False


@dataclass(frozen=True)
class NamedModel(ModelChoice):
    throttle: Throttle = field(default_factory=Throttle, compare=False)
    habits: Habits = field(default_factory=Habits, compare=False)

    def __str__(self) -> str:
        return f"{self.service}:{self.name}"

    def __repr__(self) -> str:
        return str(self)

    @property
    def behind(self) -> Service:
        return service_behind(self.service, self.settings)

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


def named_model(role: Role, given: Settings, saved: SavedChoice | None = None) -> NamedModel | None:
    """The model that `provider` or `provider:name` means. None if the role has none, or a local embedder."""
    settings = saved.laid_under(given, role) if saved else given
    choice: str = getattr(settings, role).strip()
    service, _, name = choice.partition(":")
    service, name = service.strip().lower(), name.strip()
    if service not in SERVICES:
        if choice.lower() in _NONE or role == "embedder":
            return None
        raise UsageError(
            f"The {role} does not start with a provider. Give one of {', '.join(sorted(SERVICES))}, "
            "alone or with a model's name, as in ollama:qwen3:1.7b."
        )
    known = SERVICES[service]
    if role not in known.defaults:
        raise UsageError(
            f"citewell takes no embeddings from {known.title}. Set CITEWELL_EMBEDDER to ollama or openai, or unset it."
        )
    has_saved_address = settings.openai_base_url != given.openai_base_url
    return NamedModel(service, name or known.defaults[role], role, settings, has_saved_address)
