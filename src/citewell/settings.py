"""Settings come from keywords or flags, then the environment, then `.env`."""

from pathlib import Path
from typing import Annotated, Any

from platformdirs import user_cache_path, user_data_path
from pydantic import AfterValidator, Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from citewell.errors import UsageError

_Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="CITEWELL_", env_file=".env", env_file_encoding="utf-8-sig", env_ignore_empty=True, extra="ignore"
    )

    home: _Folder = Field(default_factory=lambda: user_data_path("citewell", appauthor=False))
    cache: _Folder = Field(default_factory=lambda: user_cache_path("citewell", appauthor=False) / "models")
    collection: str = Field("default", pattern=r"^\w[\w .-]{0,99}$")
    max_attempts: int = Field(3, ge=1, le=3)
    embedder: str = "Xenova/all-MiniLM-L6-v2"
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    reader: str = "deepset/tinyroberta-squad2"
    checker: str = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"


def load_settings(**keywords: Any) -> Settings:
    """A keyword that is None leaves the choice to the environment."""
    try:
        return Settings(**{name: value for name, value in keywords.items() if value is not None})
    except UnicodeDecodeError as exc:
        raise UsageError("The .env file in this folder is not UTF-8. Save it as UTF-8.") from exc
    except ValidationError as exc:
        error = exc.errors()[0]
        name = str(error["loc"][0])
        rule = "Use up to 100 letters, digits, spaces, dots and dashes" if name == "collection" else error["msg"]
        raise UsageError(f"{error['input']!r} is not a valid {name} (CITEWELL_{name.upper()}). {rule}.") from exc
