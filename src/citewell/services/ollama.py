"""Ollama, through its own client."""

import os
import re
import shlex
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import httpx

from citewell import remedies
from citewell.errors import ServiceError, TooLongError
from citewell.proxies import connectable, is_this_machine, transport_of
from citewell.services.calls import Endpoint
from citewell.services.catalog import SERVICES
from citewell.services.provider import ModelChoice, Reply, Request

try:
    import ollama
except (ValueError, httpx.InvalidURL):
    # On import the library makes a client of its own from this variable, and fails on a value such as "::".
    _host = os.environ.pop("OLLAMA_HOST")
    try:
        import ollama
    finally:
        os.environ["OLLAMA_HOST"] = _host

# A model on a laptop's processor may take minutes to load and to read a prompt.
_TIMEOUT_S = 300
# Each change of the window loads the model again, so it is raised only in large steps.
_WINDOW_STEP = 8192
_BYTES_PER_TOKEN = 3
_TOO_LONG = re.compile(r"context (?:length|size|window)|too (?:long|large)", re.IGNORECASE)


class _WholePrompts(ollama.Client):
    """By default the server drops the start of a long prompt in silence, and `chat` cannot forbid that."""

    def _request(self, cls: Any, *args: Any, **kwargs: Any) -> Any:
        if args[-1] == "/api/chat":
            kwargs["json"] |= {"truncate": False, "shift": False}
        return super()._request(cls, *args, **kwargs)


class Ollama:
    def __init__(self, model: ModelChoice) -> None:
        settings = model.settings
        url = connectable(settings.ollama_base_url or SERVICES["ollama"].url)
        self._model = model
        self._endpoint = Endpoint("Ollama", url, "OLLAMA_BASE_URL", settings.timeout or _TIMEOUT_S)
        # The address that other programs take for Ollama's OpenAI routes is often given here too.
        host = self._endpoint.checked_url() if "://" in url else url.rstrip("/")
        try:
            self._client = _WholePrompts(
                re.sub(r"/(?:v1|api)$", "", host), timeout=self._endpoint.timeout_s, transport=transport_of(httpx)
            )
        except (ValueError, httpx.InvalidURL):
            raise ServiceError(
                f"The address of Ollama is not one like http://127.0.0.1:11434. {self._endpoint.check_url}"
            ) from None
        # The client has completed a bare host, which the choice of proxy needs.
        self._endpoint = replace(self._endpoint, url=str(self._client._client.base_url).rstrip("/"))
        self._window = _WINDOW_STEP
        self._can_embed = False

    def complete(self, request: Request) -> Reply:
        needed = sum(len(message["content"].encode()) for message in request.messages) // _BYTES_PER_TOKEN
        self._window = max(self._window, -(-(needed + request.max_tokens) // _WINDOW_STEP) * _WINDOW_STEP)
        with self._translating_errors():
            response = self._client.chat(
                self._model.name,
                request.messages,
                format=request.schema,
                think="low" if "gpt-oss" in self._model.name else False,
                options={
                    "temperature": request.temperature,
                    "num_predict": request.max_tokens,
                    "num_ctx": self._window,
                },
            )
        written, is_cut_off = response.eval_count or 0, response.done_reason == "length"
        if is_cut_off and 0 < written < request.max_tokens:
            raise self._too_long()
        thought = written if response.message.thinking else 0
        return Reply(response.message.content or "", is_cut_off, response.prompt_eval_count or 0, written, thought)

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        with self._translating_errors():
            # A chat model returns vectors too, without an error, and they are of no use for search.
            if not self._can_embed and "embedding" not in (
                self._client.show(self._model.name).capabilities or ["embedding"]
            ):
                raise ServiceError(
                    f"{self._model} is no embedding model. Set CITEWELL_EMBEDDER=ollama:nomic-embed-text."
                )
            self._can_embed = True
            return [list(vector) for vector in self._client.embed(self._model.name, texts, truncate=False).embeddings]

    def chat_models(self) -> list[str]:
        with self._translating_errors():
            names = [each.model for each in self._client.list().models if "bert" not in str(each.details)]
        return sorted(name for name in names if name and "embed" not in name)

    def pull(self, on_progress: Callable[[float, float], None]) -> None:
        """The progress is that of its largest file, in MB."""
        largest = 0
        with self._translating_errors():
            try:
                for news in self._client.pull(self._model.name, stream=True):
                    if news.total and news.total >= largest:
                        on_progress((news.completed or 0) / 1e6, (largest := news.total) / 1e6)
            except ollama.ResponseError as exc:
                cause = f"Ollama could not download {self._model.name} ({self._endpoint.quoted(exc.error)})"
                raise ServiceError(f"{cause}. Check its name and the connection.") from None

    def close(self) -> None:
        self._client.close()  # type: ignore[no-untyped-call]

    def _too_long(self) -> TooLongError:
        return TooLongError(f"The text does not fit the window of {self._model}. Name a model with a larger one.")

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        endpoint = self._endpoint
        try:
            yield
        except ollama.ResponseError as exc:
            if exc.status_code == 404 and "model" in str(exc.error):
                name = self._model.name
                raise ServiceError(f"Ollama does not have {name}. {remedies.PULL(shlex.quote(name))}") from None
            if _TOO_LONG.search(str(exc.error)):
                raise self._too_long() from None
            if "more system memory" in str(exc.error):
                raise ServiceError(
                    f"{self._model} does not fit in memory ({endpoint.quoted(exc.error)}). Name a smaller model."
                ) from None
            raise endpoint.refusal(exc.status_code, exc.error, {}) from None
        except httpx.TimeoutException:
            raise endpoint.timed_out() from None
        except (ConnectionError, httpx.HTTPError) as exc:
            is_missing = is_this_machine(endpoint.url) and not shutil.which("ollama")
            first = "get it from https://ollama.com/download and " * is_missing
            raise endpoint.unreachable(exc, remedies.START_OLLAMA(first)) from None
        except (ValueError, TypeError, AttributeError):
            raise endpoint.garbled() from None
