"""Whether a process could answer a question now."""

import logging
import threading

from citewell.engine import Engine
from citewell.errors import CitewellError, ModelError

_BRIEFLY_S = 2

_log = logging.getLogger("citewell.jobs")


class Readiness:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._opening: threading.Thread | None = None
        self._has_models = False

    def open_models(self) -> None:
        """Fetches those that are not on this machine."""
        for encoder in self._engine.encoders_for_asking():
            encoder.open()
        self._has_models = True

    def hindrance(self) -> str | None:
        """Why a question could not be answered now. It tells a stranger nothing about the store."""
        try:
            self._engine.shelf.revision()
        except CitewellError as exc:
            _log.warning("Not ready", extra={"error": str(exc)})
            return "The store cannot be used. The server's log says why."
        if not (self._has_models or (self._opening and self._opening.is_alive())):
            self._opening = threading.Thread(target=self._try_to_open_models, daemon=True)
            self._opening.start()
            self._opening.join(_BRIEFLY_S)
        return None if self._has_models else "The models are not open yet. Try again in a few seconds."

    def _try_to_open_models(self) -> None:
        try:
            self.open_models()
        except ModelError as exc:
            _log.warning("Not ready", extra={"error": str(exc)})
