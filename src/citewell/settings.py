"""Settings come from keywords or flags, then the environment, then `.env`."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from platformdirs import user_cache_path, user_data_path
from pydantic import AfterValidator, AliasChoices, BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from citewell.errors import UsageError

DEFAULT_EMBEDDER = "Xenova/all-MiniLM-L6-v2"
_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
_READER = "deepset/tinyroberta-squad2"
_CHECKER = MATCHER_BASE = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"


class Pin(NamedTuple):
    commit: str
    download_mb: int


DEFAULT_MODELS = {
    DEFAULT_EMBEDDER: Pin("751bff37182d3f1213fa05d7196b954e230abad9", 90),
    _RERANKER: Pin("233902d25c440f23af6f7d6e94d2946bac0bee0a", 90),
    _READER: Pin("12b287c9df677e28b07f0a023850dba68c997dbf", 330),
    _CHECKER: Pin("6f5cf0a2b59cabb106aca4c287eed12e357e90eb", 380),
}
DEFAULT_MAX_ERROR = 0.1

_COLLECTION_NAME, _NAMING_RULE = r"^\w[\w .-]{0,99}$", "Use up to 100 letters, digits, spaces, dots and dashes"
_Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]


def share_from(typed: object, name: str, *, may_be_zero: bool = False) -> float:
    """A share as people type it: 0.05, 0,05 or 5%."""
    text = str(typed).strip().replace(",", ".")
    with suppress(ValueError):
        share = round(float(text.removesuffix("%")) / (100 if text.endswith("%") else 1), 12)
        if 0 < share < 1 or (may_be_zero and share == 0):
            return share
    raise UsageError(f"{str(typed)[:40]!r} is no {name}. Give a share between 0 and 1, such as 0.1, or write 10%.")


def checked_collection(name: str) -> str:
    if not re.fullmatch(_COLLECTION_NAME, name):
        raise UsageError(f"That is no name for a collection. {_NAMING_RULE}, and start with a letter or a digit.")
    return name


def _named(*variables: str) -> Any:
    """A service's own variable, which has no CITEWELL_ prefix."""
    return Field(None, validation_alias=AliasChoices(*variables))


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="CITEWELL_", env_file=".env", env_file_encoding="utf-8-sig", env_ignore_empty=True, extra="ignore"
    )

    home: _Folder = Field(default_factory=lambda: user_data_path("citewell", appauthor=False))
    cache: _Folder = Field(default_factory=lambda: user_cache_path("citewell", appauthor=False) / "models")
    database_url: SecretStr | None = None
    collection: str = Field("default", pattern=_COLLECTION_NAME)
    max_attempts: int = Field(3, ge=1, le=10)
    max_error: Annotated[float, BeforeValidator(lambda typed: share_from(typed, "error rate"))] = DEFAULT_MAX_ERROR
    embedder: str = DEFAULT_EMBEDDER
    reranker: str = _RERANKER
    reader: str = _READER
    checker: str = _CHECKER
    int8: bool = True

    model: str = ""
    validator: str = ""
    temperature: float = Field(0.3, ge=0, le=2)
    validator_temperature: float = Field(0.1, ge=0, le=2)
    max_tokens: int = Field(1024, ge=16, le=128_000)
    timeout: float | None = Field(None, gt=0, le=86_400)
    read_timeout: float = Field(120, gt=0, le=86_400)
    style: str = ""
    prompts: _Folder | None = None
    web: bool | str = Field(False, union_mode="left_to_right")
    token: SecretStr | None = None
    oidc_issuer: str = ""
    oidc_client_id: str = ""
    oidc_client_secret: SecretStr | None = None
    oidc_groups: str = ""
    oidc_groups_claim: str = "groups"
    oidc_scopes: str = "openid profile email"
    remote_password: SecretStr | None = None
    # Read by the server alone, since the variable may be another program's.
    allowed_origins: str | None = _named("ALLOWED_ORIGINS")

    groq_api_key: SecretStr | None = _named("GROQ_API_KEY")
    groq_base_url: str | None = _named("GROQ_BASE_URL", "GROQ_API_BASE")
    openai_api_key: SecretStr | None = _named("OPENAI_API_KEY")
    openai_base_url: str | None = _named("OPENAI_BASE_URL", "OPENAI_API_BASE")
    anthropic_api_key: SecretStr | None = _named("ANTHROPIC_API_KEY")
    anthropic_base_url: str | None = _named("ANTHROPIC_BASE_URL")
    gemini_api_key: SecretStr | None = _named("GEMINI_API_KEY")
    google_api_key: SecretStr | None = _named("GOOGLE_API_KEY")
    gemini_base_url: str | None = _named("GEMINI_BASE_URL")
    openrouter_api_key: SecretStr | None = _named("OPENROUTER_API_KEY")
    openrouter_base_url: str | None = _named("OPENROUTER_BASE_URL")
    ollama_base_url: str | None = _named("OLLAMA_BASE_URL", "OLLAMA_HOST")
    tavily_api_key: SecretStr | None = _named("TAVILY_API_KEY")
    tavily_base_url: str | None = _named("TAVILY_BASE_URL")
    searxng_url: str | None = _named("SEARXNG_URL")

    aws_access_key_id: str | None = _named("AWS_ACCESS_KEY_ID")
    aws_secret_access_key: SecretStr | None = _named("AWS_SECRET_ACCESS_KEY")
    aws_session_token: SecretStr | None = _named("AWS_SESSION_TOKEN")
    aws_profile: str | None = _named("AWS_PROFILE")
    aws_endpoint_url: str | None = _named("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL")

    langsmith_tracing: str | None = _named(
        "LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING_V2", "LANGCHAIN_TRACING"
    )
    langsmith_api_key: SecretStr | None = _named("LANGSMITH_API_KEY", "LANGCHAIN_API_KEY")
    langsmith_endpoint: str | None = _named("LANGSMITH_ENDPOINT", "LANGCHAIN_ENDPOINT")
    langsmith_project: str | None = _named("LANGSMITH_PROJECT", "LANGCHAIN_PROJECT")
    langsmith_hide_inputs: str | None = _named("LANGSMITH_HIDE_INPUTS", "LANGCHAIN_HIDE_INPUTS")
    langsmith_hide_outputs: str | None = _named("LANGSMITH_HIDE_OUTPUTS", "LANGCHAIN_HIDE_OUTPUTS")


def load_settings(**keywords: Any) -> Settings:
    """A keyword that is None leaves the choice to the environment."""
    try:
        settings = Settings(**{name: value for name, value in keywords.items() if value is not None})
        # --web turns on the service that the environment chose, if it chose one.
        if keywords.get("web") is True and isinstance(chosen := load_settings(**keywords | {"web": None}).web, str):
            settings.web = chosen if chosen.lower() != "none" else True
        return settings
    except UnicodeDecodeError as exc:
        raise UsageError("The .env file in this folder is not UTF-8. Save it as UTF-8.") from exc
    except ValidationError as exc:
        error = exc.errors()[0]
        name = str(error["loc"][0])
        rule = _NAMING_RULE if name == "collection" else error["msg"]
        raise UsageError(f"{error['input']!r} is not a valid {name} (CITEWELL_{name.upper()}). {rule}.") from exc
