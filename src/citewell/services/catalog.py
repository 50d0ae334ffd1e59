"""The services that have models: where each is, and what it is asked for when no name is given."""

from typing import NamedTuple
from urllib.parse import urlsplit

from pydantic import SecretStr

from citewell.addresses import is_web_address
from citewell.services.provider import Role
from citewell.settings import Settings


class Service(NamedTuple):
    """`link` is where to get it or its key.

    `thinking_tokens` are added to each cap where models think unasked, and only what is used is charged.
    """

    title: str
    url: str
    defaults: dict[Role, str]
    link: str = ""
    has_wide_window: bool = False
    thinking_tokens: int = 0


def _chat(name: str) -> dict[Role, str]:
    return {"model": name, "validator": name}


SERVICES = {
    "groq": Service("Groq", "https://api.groq.com", _chat("openai/gpt-oss-120b"), "https://console.groq.com/keys"),
    "openai": Service(
        "OpenAI",
        "https://api.openai.com/v1",
        _chat("gpt-5.4-mini") | {"embedder": "text-embedding-3-small"},
        "https://platform.openai.com/api-keys",
        has_wide_window=True,
    ),
    "anthropic": Service(
        "Anthropic",
        "https://api.anthropic.com/v1",
        _chat("claude-sonnet-5-6"),
        "https://console.anthropic.com/settings/keys",
        has_wide_window=True,
        thinking_tokens=4096,
    ),
    "gemini": Service(
        "Gemini",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        _chat("gemini-3.8-flash"),
        "https://aistudio.google.com/apikey",
        has_wide_window=True,
        thinking_tokens=4096,
    ),
    # It holds back credit for the whole cap, so the cap grows only for a model that is seen to think.
    "openrouter": Service(
        "OpenRouter",
        "https://openrouter.ai/api/v1",
        _chat("openai/gpt-5.4-mini"),
        "https://openrouter.ai/keys",
        has_wide_window=True,
    ),
    "ollama": Service(
        "Ollama",
        "http://127.0.0.1:11434",
        {"model": "qwen3:1.7b", "validator": "llama3.1:8b", "embedder": "nomic-embed-text"},
        "https://ollama.com/download",
    ),
}
COMPATIBLE = Service("the OpenAI-compatible server", "", {})


def own_address(service: str, settings: Settings) -> str | None:
    address: str | None = getattr(settings, f"{service}_base_url")
    return address


def address_of(service: str, settings: Settings) -> str:
    return (own_address(service, settings) or SERVICES[service].url).rstrip("/")


def key_of(service: str, settings: Settings) -> tuple[str, SecretStr | None]:
    """With the variable that holds it, or that should."""
    if service == "gemini" and settings.google_api_key and not settings.gemini_api_key:
        return "GOOGLE_API_KEY", settings.google_api_key
    return f"{service.upper()}_API_KEY", getattr(settings, f"{service}_api_key", None)


def service_behind(service: str, settings: Settings) -> Service:
    """OPENAI_BASE_URL may lead to any server, a known one included."""
    if service != "openai" or not (address := settings.openai_base_url):
        return SERVICES[service]
    host = urlsplit(address).netloc.lower() if is_web_address(address) else ""
    hosted = (each for name, each in SERVICES.items() if name != "ollama")
    return next((each for each in hosted if urlsplit(each.url).netloc == host), COMPATIBLE)
