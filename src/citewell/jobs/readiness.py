"""Whether a process could answer a question now, and the download of the models that it lacks."""

import logging
import threading
from collections.abc import Callable

from citewell.engine import Engine
from citewell.errors import CitewellError, ModelError
from citewell.jobs.chores import Chores, OnProgress
from citewell.models.cache import ModelSource

_BRIEFLY_S = 2
_BETWEEN_NOTES_S = 0.3

_log = logging.getLogger("citewell.jobs")


class Readiness:
    def __init__(self, engine: Callable[[], Engine], chores: Chores) -> None:
        self._engine, self._chores = engine, chores
        self._opening: threading.Thread | None = None
        self._has_models = False

    def missing(self) -> list[ModelSource]:
        """The embedder comes first, since reading documents needs no other."""
        return [each.source for each in self._engine().encoders_for_asking() if not each.source.ready]

    def fetch_models(self) -> None:
        if missing := self.missing():
            self._chores.start("models", lambda tell: _fetch(missing, tell))
        else:
            self._chores.stop("models")

    def open_models(self) -> None:
        """Fetches those that are not on this machine."""
        for encoder in self._engine().encoders_for_asking():
            encoder.open()
        self._has_models = True

    def hindrance(self) -> str | None:
        """Why a question could not be answered now. It tells a stranger nothing about the store."""
        try:
            self._engine().shelf.revision()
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


def download_mb(sources: list[ModelSource]) -> int:
    """Two models may be made from one download."""
    return sum({each.name: each.download_mb for each in sources}.values())


def _fetch(sources: list[ModelSource], tell: OnProgress) -> None:
    def try_to_prepare(source: ModelSource) -> None:
        try:
            source.prepare()
        except ModelError as exc:
            failures.append(exc)

    failures: list[ModelError] = []
    for source in sources:
        # A question may be the one that downloads it, so the progress is looked up and not passed on.
        preparing = threading.Thread(target=try_to_prepare, args=[source], daemon=True)
        preparing.start()
        while preparing.is_alive():
            tell(sum({each.name: each.downloaded_mb for each in sources}.values()), download_mb(sources))
            preparing.join(_BETWEEN_NOTES_S)
        if failures:
            raise failures[0]
