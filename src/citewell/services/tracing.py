"""Tracing to LangSmith, only when the settings turn it on."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any

from citewell.errors import ServiceError
from citewell.proxies import is_this_machine, proxy_for, system_certificates
from citewell.services.calls import Endpoint
from citewell.services.naming import NamedModel
from citewell.services.provider import Reply, Request
from citewell.settings import Settings

_TIMEOUT_S = 10
# More than the threads on which LangSmith's client sends.
_CONNECTIONS = 64


class Tracer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.is_on = _is_true(settings.langsmith_tracing)
        url = settings.langsmith_endpoint or "https://api.smith.langchain.com"
        key = settings.langsmith_api_key
        self.endpoint = Endpoint("LangSmith tracing", url, "LANGSMITH_ENDPOINT", _TIMEOUT_S, "LANGSMITH_API_KEY", key)

    def tracing(self) -> AbstractContextManager[None]:
        """LangSmith itself reads no `.env`, and lets an older variable overrule LANGSMITH_TRACING=false."""
        from langsmith import tracing_context

        if not self.is_on:
            return tracing_context(enabled=False if self._settings.langsmith_tracing else None)
        project = self._settings.langsmith_project or "citewell"
        return tracing_context(enabled=True, client=self._client, project_name=project)

    def close(self) -> None:
        if client := self.__dict__.pop("_client", None):
            client.flush(timeout=_TIMEOUT_S)

    @cached_property
    def _client(self) -> Any:
        from langsmith import Client

        return Client(
            self.endpoint.checked_url(),
            api_key=self.endpoint.checked_key(),
            session=_session(self.endpoint),
            timeout_ms=1000 * _TIMEOUT_S,
            hide_inputs=_is_true(self._settings.langsmith_hide_inputs),
            hide_outputs=_is_true(self._settings.langsmith_hide_outputs),
        )


def _session(endpoint: Endpoint) -> Any:
    """LangSmith's client sends in the background, where a proxy that cannot be used would lose the traces."""
    import requests

    if (proxy := proxy_for(endpoint.url)) and (flaw := proxy.flaw("pysocks", "socks")):
        raise ServiceError(f"Cannot reach {endpoint.name} at {endpoint.shown_url}: {flaw}.")
    certificates = system_certificates()

    class Trusting(requests.adapters.HTTPAdapter):
        def build_connection_pool_key_attributes(self, *args: Any, **kwargs: Any) -> Any:
            host, pool = super().build_connection_pool_key_attributes(*args, **kwargs)
            return host, {**pool, "ssl_context": certificates}

    class Session(requests.Session):
        def mount(self, prefix: Any, adapter: Any) -> None:
            """LangSmith's client mounts an adapter of its own, for its retries."""
            trusting = Trusting(max_retries=adapter.max_retries, pool_maxsize=_CONNECTIONS)
            super().mount(prefix, trusting if prefix == "https://" else adapter)

    session = Session()
    session.trust_env = not is_this_machine(endpoint.url)
    session.verify = os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE") or True
    return session


def traced_call(model: NamedModel, request: Request, call: Callable[[], Reply]) -> Reply:
    """Within a traced step, the call is recorded below it."""
    from langsmith import traceable

    def shown(reply: Reply | None) -> dict[str, Any]:
        if reply is None:
            return {}
        tokens = {"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens}
        usage = tokens | {"total_tokens": sum(tokens.values())}
        return {"choices": [{"message": {"role": "assistant", "content": reply.text}}], "usage_metadata": usage}

    metadata = {"ls_provider": model.service, "ls_model_name": model.name}
    trace = traceable(run_type="llm", name=request.schema["title"], metadata=metadata, process_outputs=shown)
    reply: Reply = trace(lambda messages: call())(request.messages)
    return reply


def _is_true(value: str | None) -> bool:
    return (value or "").strip().lower() in ("true", "1", "yes", "on")
