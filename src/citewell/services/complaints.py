"""What a service says of a failure, read from the many shapes of its body."""

import json
import re
from contextlib import suppress
from typing import Any, NamedTuple, Self


class Complaint(NamedTuple):
    """`labels` are the codes and the name of the parameter. `wait_s` is a pause that the body itself asks for."""

    message: str
    labels: str
    wait_s: float | None
    is_daily_limit: bool
    failed_generation: str

    @classmethod
    def read(cls, body: object) -> Self:
        error = _error_in(body)
        message, metadata = str(error.get("message") or ""), error.get("metadata")
        # OpenRouter says only "Provider returned error", and passes the provider's own body on as text.
        if isinstance(metadata, dict) and metadata.get("raw"):
            error = _error_in(metadata["raw"])
            message = f"{metadata.get('provider_name') or message}: {error.get('message') or metadata['raw']}"
        details = json.dumps(error.get("details"))
        delay = re.search(r'"retryDelay": "(\d+(?:\.\d+)?)s"|retry in (\d+(?:\.\d+)?)s\b', f"{details} {message}")
        return cls(
            message,
            labels=" ".join(str(error[name]) for name in ("code", "type", "param") if error.get(name)),
            wait_s=float(delay[1] or delay[2]) if delay else None,
            is_daily_limit=bool(re.search(r'"quotaId": "\w*PerDay', details)),
            failed_generation=str(error.get("failed_generation", "")),
        )

    def says(self, pattern: str) -> bool:
        return bool(re.search(pattern, f"{self.labels} {self.message}", re.IGNORECASE))


def _error_in(body: object) -> dict[str, Any]:
    if isinstance(body, str):
        with suppress(ValueError, RecursionError):
            body = json.loads(body)
    if isinstance(body, list) and body:  # as Gemini's is
        body = body[0]
    if isinstance(body, dict):
        body = body.get("error", body)
    return body if isinstance(body, dict) else {"message": body}
