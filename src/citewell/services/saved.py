"""The chat model that was chosen in the web app or with `citewell setup`. Flags and the environment go before it."""

import json
import logging
import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, SecretStr

from citewell.errors import CitewellError
from citewell.services.catalog import address_of, key_of
from citewell.services.provider import Role
from citewell.settings import Settings

# "compatible" is any server that speaks OpenAI's protocol.
ServiceName = Literal["ollama", "groq", "openai", "anthropic", "gemini", "openrouter", "compatible"]


class SavedChoice(BaseModel):
    """The `key` goes to no other address than this one."""

    service: ServiceName
    name: str
    address: str
    key: SecretStr | None = None

    @property
    def model(self) -> str:
        return f"{'openai' if self.service == 'compatible' else self.service}:{self.name}"

    def laid_under(self, settings: Settings, role: Role) -> Settings:
        """The settings for that role alone, since an embedder must not follow a chat model to its address."""
        update: dict[str, Any] = {}
        if role == "model" and "model" not in settings.model_fields_set:
            update["model"] = self.model
        elif role == "embedder" or getattr(settings, role).partition(":")[0].strip().lower() != self.service:
            return settings
        if self.service == "compatible":  # a key in the environment is meant for another address
            update |= {"openai_base_url": self.address, "openai_api_key": self.key}
        elif self.service == "ollama":
            update["ollama_base_url"] = settings.ollama_base_url or self.address
        elif not key_of(self.service, settings)[1] and address_of(self.service, settings) == self.address:
            update[f"{self.service}_api_key"] = self.key
        return settings.model_copy(update=update)


def file_of(settings: Settings) -> Path:
    return settings.home / "private" / "chat-model.json"


def saved_text(settings: Settings) -> bytes:
    """Empty if nothing is chosen, or if another user chose it."""
    with suppress(OSError):
        return file_of(settings).read_bytes()
    return b""


def saved_choice(settings: Settings) -> SavedChoice | None:
    try:
        return SavedChoice.model_validate_json(text) if (text := saved_text(settings)) else None
    except ValueError:  # its message would repeat the key
        logging.getLogger("citewell").warning(f"{file_of(settings)} is damaged. Choose the chat model again.")
        return None


def save_choice(settings: Settings, choice: SavedChoice | None) -> None:
    file = file_of(settings)
    try:
        if choice is None:
            return file.unlink(missing_ok=True)
        settings.home.mkdir(parents=True, exist_ok=True, mode=0o700)
        file.parent.mkdir(exist_ok=True, mode=0o700)
        handle, draft = tempfile.mkstemp(dir=file.parent)  # which only this user can read
        with os.fdopen(handle, "w") as opened:
            json.dump(choice.model_dump() | {"key": choice.key and choice.key.get_secret_value()}, opened)
        Path(draft).replace(file)
    except OSError as exc:
        raise CitewellError(f"Cannot write {file} ({exc.strerror}). Check that its folder is writable.") from exc
