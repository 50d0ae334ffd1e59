"""Groq, OpenAI and compatible servers, through their own clients, which share one shape."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from citewell.errors import ServiceError, TooLongError, how_to_set
from citewell.proxies import transport_of
from citewell.services.calls import Endpoint
from citewell.services.decisions import without_bounds
from citewell.services.provider import ModelChoice, Reply, Request
from citewell.settings import Settings

_TIMEOUT_S = 120
_OPENAI_URL = "https://api.openai.com/v1"
_TOO_LONG = re.compile(r"context[_ ](?:length|size|window)|reduce the length|maximum (?:input|context)|too long", re.I)
_BILLING = re.compile(r"insufficient_quota|credit_balance_exhausted|_spend_limit_exceeded|_usage_limit_exceeded")
_BAD_GENERATION = "json_validate_failed", "tool_use_failed"


class _RefusedOption(Exception):
    """The model does not take an option. It is now left out, so the call can be made again."""


class _BadGeneration(Exception):
    """Groq checks the JSON itself, and answers 400 where others return what the model wrote."""


class OpenAIStyle:
    def __init__(self, model: ModelChoice) -> None:
        self._model = model
        self._sdk: Any = import_module(model.service)
        self._endpoint = endpoint = _endpoint(model.service, model.settings)
        self._is_own_server = is_own_server = model.service == "openai" and endpoint.checked_url() != _OPENAI_URL
        client, library = (self._sdk.Groq, "httpx") if model.service == "groq" else (self._sdk.OpenAI, "httpx2")
        self._client = client(
            api_key="none" if is_own_server and not endpoint.key else endpoint.checked_key(),
            base_url=endpoint.checked_url(),
            timeout=endpoint.timeout_s,
            max_retries=0,
            http_client=self._sdk.DefaultHttpxClient(transport=transport_of(import_module(library))),
        )
        # Compatible servers ignore OpenAI's newer name for the cap, which would leave their output unbounded.
        self._refused = {"max_completion_tokens" if is_own_server else "max_tokens"}

    def complete(self, request: Request) -> Reply:
        while True:
            options = self._options(request)
            try:
                with self._translating_errors(options):
                    return self._reply(self._client.chat.completions.create(**options))
            except _RefusedOption:
                continue
            except _BadGeneration as exc:
                is_cut_off = "max completion tokens" in str(exc)
                return Reply("", is_cut_off, 0, 0, reasoning_tokens=request.max_tokens * is_cut_off)

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        with self._translating_errors({}):
            response = self._client.embeddings.create(model=self._model.name, input=texts, encoding_format="float")
            return [entry.embedding for entry in sorted(response.data, key=lambda entry: entry.index or 0)]

    def close(self) -> None:
        self._client.close()

    def _options(self, request: Request) -> dict[str, Any]:
        is_gpt_oss = "gpt-oss" in self._model.name
        shape = request.schema if self._is_own_server else without_bounds(request.schema)
        schema = {"name": request.schema["title"], "schema": shape, "strict": True}
        if self._model.service == "groq" and not is_gpt_oss:
            del schema["strict"]
        has_schemas = "json_schema" not in self._refused
        options = {
            "model": self._model.name,
            "messages": request.messages,
            "temperature": request.temperature,
            "max_tokens": request.max_tokens,
            "max_completion_tokens": request.max_tokens,
            "response_format": {"type": "json_schema", "json_schema": schema}
            if has_schemas
            else {"type": "json_object"},
            **({"reasoning_effort": "low"} if is_gpt_oss else {}),
        }
        return {name: value for name, value in options.items() if name not in self._refused}

    def _reply(self, response: Any) -> Reply:
        # Gateways report a provider's failure inside a reply whose status is 200.
        if isinstance(error := getattr(response, "error", None), dict) and not response.choices:
            status = error["code"] if isinstance(error.get("code"), int) else 502
            raise self._endpoint.refusal(status, error.get("message", ""), {})
        choice, usage = response.choices[0], response.usage
        if getattr(choice.message, "refusal", None) or choice.finish_reason == "content_filter":
            raise ServiceError(
                f"{self._model} refused to work on this text. Reword the question, or name another model."
            )
        return Reply(
            choice.message.content if isinstance(choice.message.content, str) else "",
            is_cut_off=choice.finish_reason == "length",
            input_tokens=int(getattr(usage, "prompt_tokens", 0) or 0),
            output_tokens=int(getattr(usage, "completion_tokens", 0) or 0),
            reasoning_tokens=int(
                getattr(getattr(usage, "completion_tokens_details", None), "reasoning_tokens", 0) or 0
            ),
        )

    @contextmanager
    def _translating_errors(self, options: dict[str, Any]) -> Iterator[None]:
        # The clients' errors hold the request, key and all, so none is kept as a cause.
        try:
            yield
        except self._sdk.APITimeoutError:
            raise self._endpoint.timed_out() from None
        except self._sdk.APIConnectionError:
            raise self._endpoint.unreachable() from None
        except self._sdk.APIStatusError as exc:
            raise self._meaning_of(exc, options) from None
        except (self._sdk.APIError, ValueError, TypeError, AttributeError, LookupError):
            raise self._endpoint.garbled() from None

    def _meaning_of(self, failure: Any, options: dict[str, Any]) -> Exception:
        # Groq's client gives the whole body, and OpenAI's the error within it.
        body = failure.body.get("error", failure.body) if isinstance(failure.body, dict) else failure.body
        error = body if isinstance(body, dict) else {"message": body or ""}
        message, code, status = str(error.get("message", "")), str(error.get("code")), failure.status_code
        endpoint, model = self._endpoint, self._model
        said = endpoint.quoted(message)
        if code in _BAD_GENERATION:
            return _BadGeneration(error.get("failed_generation", ""))
        if _BILLING.search(f"{code} {error.get('type')}"):
            return ServiceError(f"{endpoint.name} has no credit left for this key ({said}). Check its billing page.")
        if code in ("model_not_found", "model_decommissioned") or (status == 404 and "model" in message):
            return ServiceError(
                f"{endpoint.name} does not serve {model.name} ({said}). "
                f"Name one that it does: {how_to_set(f'CITEWELL_{model.role.upper()}', f'{model.service}:NAME')}"
            )
        if status == 413 or (status == 400 and _TOO_LONG.search(f"{code} {message}")):
            return TooLongError(f"The request is too large for {model} ({said}). Lower CITEWELL_MAX_TOKENS.")
        if status in (400, 422) and self._leave_out(f"{error.get('param')} {message}", options):
            return _RefusedOption()
        return endpoint.refusal(status, message, failure.response.headers)

    def _leave_out(self, complaint: str, options: dict[str, Any]) -> bool:
        """Whether the complaint names an option that can go. Each can go once, so the calls come to an end."""
        if "max_tokens" in options and "max_completion_tokens" in complaint:
            self._refused = self._refused - {"max_completion_tokens"} | {"max_tokens"}
            return True
        if "response_format" in options and re.search(r"response.format|json.schema|json.object", complaint, re.I):
            has_schema = "json_schema" in options["response_format"]
            self._refused.add("json_schema" if has_schema else "response_format")
            return True
        named = {name for name in ("temperature", "reasoning_effort") if name in options and name in complaint}
        self._refused |= named
        return bool(named)


def _endpoint(service: str, settings: Settings) -> Endpoint:
    timeout_s = settings.timeout or _TIMEOUT_S
    if service == "groq":
        # The client adds this path itself.
        url = re.sub(r"/openai/v1/?$", "", settings.groq_base_url or "https://api.groq.com")
        return Endpoint("Groq", url, "GROQ_BASE_URL", timeout_s, "GROQ_API_KEY", settings.groq_api_key)
    name = "the OpenAI-compatible server" if settings.openai_base_url else "OpenAI"
    url = settings.openai_base_url or _OPENAI_URL
    return Endpoint(name, url, "OPENAI_BASE_URL", timeout_s, "OPENAI_API_KEY", settings.openai_api_key)
