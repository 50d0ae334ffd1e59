"""Groq through its client, and every service that speaks OpenAI's protocol through OpenAI's. They share one shape."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any
from urllib.parse import urlsplit

from citewell import remedies
from citewell.addresses import is_web_address
from citewell.errors import ServiceError, TooLongError, how_to_set
from citewell.proxies import transport_of
from citewell.services.calls import Endpoint
from citewell.services.catalog import COMPATIBLE, SERVICES, address_of, key_of, service_behind
from citewell.services.complaints import Complaint
from citewell.services.decisions import BOUNDS, without_bounds
from citewell.services.provider import ModelChoice, Reply, Request
from citewell.settings import Settings

_TIMEOUT_S = 120
_TOO_LONG = (
    r"context[_ ](?:length|size|window|limit)|reduce the length|maximum (?:input|context)|too long|input token count"
)
_BILLING = r"insufficient_quota|credit.balance|_spend_limit_exceeded|_usage_limit_exceeded|credits are depleted"
_NO_SUCH_MODEL = r"model_not_found|model_decommissioned|not a valid model"
_BAD_GENERATION = r"json_validate_failed|tool_use_failed"
_BAD_KEY = r"valid API key|API key (?:not valid|expired)"
_OF_THE_FORMAT = r"(?:response|output|config).format|schema|json.(?:object|mode)|structured.output|grammar"
_OF_OPTIONS = {"temperature": r"temperature", "reasoning_effort": r"reasoning|thinking"}


class _RefusedOption(Exception):
    """The model does not take an option. It is now left out, so the call can be made again."""


class _BadGeneration(Exception):
    """Groq checks the JSON itself, and answers 400 where others return what the model wrote."""


class OpenAIStyle:
    def __init__(self, model: ModelChoice) -> None:
        self._model = model
        self._sdk: Any = import_module("groq" if model.service == "groq" else "openai")
        self._endpoint = endpoint = _endpoint(model.service, model.settings)
        self._behind = behind = service_behind(model.service, model.settings)
        library = import_module("httpx" if model.service == "groq" else "httpx2")
        self._client = _client_type(self._sdk, model)(
            base_url=endpoint.checked_url(),
            api_key="none" if behind is COMPATIBLE and not endpoint.key else endpoint.checked_key(),
            timeout=endpoint.timeout_s,
            max_retries=0,
            http_client=self._sdk.DefaultHttpxClient(transport=transport_of(library)),
        )
        # Other servers may ignore OpenAI's newer name for the cap, which would leave their output unbounded.
        has_newer_name = behind in (SERVICES["openai"], SERVICES["groq"])
        self._refused = {"max_tokens" if has_newer_name else "max_completion_tokens"}
        if behind is not COMPATIBLE:
            self._refused.add("bounds")

    def complete(self, request: Request) -> Reply:
        while True:
            options = self._options(request)
            try:
                with self._translating_errors(options):
                    return self._reply(self._client.chat.completions.create(**options), options)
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
        shape = without_bounds(request.schema) if "bounds" in self._refused else request.schema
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
            **({"reasoning_effort": "low"} if is_gpt_oss or self._behind is SERVICES["gemini"] else {}),
        }
        return {name: value for name, value in options.items() if name not in self._refused}

    def _reply(self, response: Any, options: dict[str, Any]) -> Reply:
        # Gateways report a provider's failure inside a reply whose status is 200.
        holder = response.choices[0] if response.choices else response
        if isinstance(error := getattr(holder, "error", None), dict):
            raise self._meaning_of(error["code"] if isinstance(error.get("code"), int) else 502, error, {}, options)
        choice, usage = response.choices[0], response.usage
        ending = str(choice.finish_reason)
        if getattr(choice.message, "refusal", None) or ending.startswith(("content_filter", "refusal")):
            raise self._declined()
        read, written, total = (_count(usage, f"{part}_tokens") for part in ("prompt", "completion", "total"))
        # Gemini counts its thinking only in the total, and sends no message if that was all it did.
        unlisted = max(total - read - written, 0)
        thought = _count(getattr(usage, "completion_tokens_details", None), "reasoning_tokens") or unlisted
        text = getattr(choice.message, "content", None)
        return Reply(text if isinstance(text, str) else "", ending == "length", read, written + unlisted, thought)

    def _declined(self) -> ServiceError:
        return ServiceError(f"{self._model} refused to work on this text. Reword the question, or name another model.")

    @contextmanager
    def _translating_errors(self, options: dict[str, Any]) -> Iterator[None]:
        # The clients' errors hold the request, key and all, so none is kept as a cause.
        try:
            yield
        except self._sdk.APITimeoutError:
            raise self._endpoint.timed_out() from None
        except self._sdk.APIConnectionError as exc:
            raise self._endpoint.unreachable(exc) from None
        except self._sdk.APIStatusError as exc:
            raise self._meaning_of(exc.status_code, exc.body, exc.response.headers, options) from None
        except (self._sdk.APIError, ValueError, TypeError, AttributeError, LookupError):
            raise self._endpoint.garbled() from None

    def _meaning_of(self, status: int, body: object, headers: Mapping[str, str], options: dict[str, Any]) -> Exception:
        complaint, endpoint, model = Complaint.read(body), self._endpoint, self._model
        said = endpoint.quoted(complaint.message)
        naming = remedies.NAME_MODEL(how_to_set(f"CITEWELL_{model.role.upper()}", f"{model.service}:NAME"))
        if complaint.says(_BAD_GENERATION):
            return _BadGeneration(complaint.failed_generation)
        if status == 402 or complaint.says(_BILLING):
            return ServiceError(f"{endpoint.name} has no credit left for this key ({said}). Check its billing page.")
        if complaint.is_daily_limit:
            return ServiceError(
                f"This key's daily quota for {model} is spent ({said}). Try again tomorrow, or name another model."
            )
        if complaint.says(_NO_SUCH_MODEL) or (status == 404 and complaint.says(r"model|no endpoints")):
            return ServiceError(f"{endpoint.name} does not serve {model.name} ({said}). {naming}")
        if status == 403 and complaint.says(r"moderation|flagged"):
            return self._declined()
        if status == 413 or (status == 400 and complaint.says(_TOO_LONG)):
            return TooLongError(f"The request is too large for {model} ({said}). {remedies.FEWER_TOKENS()}")
        if status == 400 and complaint.says(_BAD_KEY):  # where others answer 401
            return ServiceError(f"{endpoint.name} refused the key ({said}). {endpoint.check_key}")
        if status in (400, 422):
            if self._leave_out(complaint, options):
                return _RefusedOption()
            if not isinstance(body, str):  # a page of text is no answer of the service's, and the address is at fault
                return ServiceError(f"{endpoint.name} answered {status} ({said}). {naming}")
        return endpoint.refusal(status, complaint.message, headers, complaint.wait_s)

    def _leave_out(self, complaint: Complaint, options: dict[str, Any]) -> bool:
        """Whether the complaint names an option that can go. Each can go once, so the calls come to an end."""
        if "max_tokens" in options and complaint.says("max_completion_tokens"):
            self._refused = self._refused - {"max_completion_tokens"} | {"max_tokens"}
            return True
        schema = options.get("response_format", {}).get("json_schema", {}).get("schema")
        if schema and schema != without_bounds(schema) and complaint.says("|".join(BOUNDS)):
            self._refused.add("bounds")
            return True
        if "response_format" in options and complaint.says(_OF_THE_FORMAT):
            self._refused.add("json_schema" if schema else "response_format")
            return True
        named = {name for name, words in _OF_OPTIONS.items() if name in options and complaint.says(words)}
        self._refused |= named
        return bool(named)


def _count(usage: object, name: str) -> int:
    return int(getattr(usage, name, 0) or 0)


def _client_type(sdk: Any, model: ModelChoice) -> Any:
    if model.service == "groq":
        return sdk.Groq
    if model.service == "openai" and not model.has_saved_address:
        return sdk.OpenAI

    class ForAnotherService(sdk.OpenAI):  # type: ignore[misc]
        @property
        def default_headers(self) -> dict[str, str]:
            """Without those that the client reads from OPENAI_* variables, which may hold a key."""
            return {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": "citewell"}

    return ForAnotherService


def _endpoint(service: str, settings: Settings) -> Endpoint:
    usual = SERVICES[service].url
    url = address_of(service, settings)
    if service == "groq":
        url = re.sub(r"/openai/v1$", "", url)  # the client adds this path itself
    elif service == "anthropic":
        url = url.removesuffix("/v1") + "/v1"  # Anthropic's own clients read this variable, and add the path
    elif service != "openai" and is_web_address(url) and not urlsplit(url).path:
        url += urlsplit(usual).path
    name, timeout_s = service_behind(service, settings).title, settings.timeout or _TIMEOUT_S
    return Endpoint(name, url, f"{service.upper()}_BASE_URL", timeout_s, *key_of(service, settings))
