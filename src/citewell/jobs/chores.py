"""Long work that one server does on a thread, and that a restart may forget: a download or a calibration."""

import logging
import threading
from collections.abc import Callable
from contextvars import copy_context
from typing import Literal

from citewell.domain import Result
from citewell.errors import OWN_FAULT, CitewellError

ChoreKind = Literal["models", "pull", "calibration", "folder"]
# It gets what is done, and what there is to do. It raises if the chore was stopped.
OnProgress = Callable[[float, float], None]

_log = logging.getLogger("citewell.jobs")


class Work(Result):
    """Something under way or, with an `error`, a chore that failed. Downloads are counted in MB."""

    kind: ChoreKind | Literal["upload", "questionnaire"]
    id: str = ""
    name: str = ""
    done: float = 0
    total: float = 0
    error: str | None = None


class _Stopped(Exception):
    pass


class Chores:
    """One of each kind at a time."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._current: dict[ChoreKind, tuple[threading.Thread, Work]] = {}

    def listed(self) -> list[Work]:
        with self._lock:
            return [work for _, work in self._current.values()]

    def start(self, kind: ChoreKind, chore: Callable[[OnProgress], object], name: str = "") -> None:
        with self._lock:
            if kind not in self._current or self._current[kind][1].error:
                thread = threading.Thread(None, copy_context().run, kind, (self._run, kind, chore), daemon=True)
                self._current[kind] = thread, Work(kind=kind, name=name)
                thread.start()

    def stop(self, kind: ChoreKind) -> None:
        """It ends at its next step. One that has failed is forgotten."""
        with self._lock:
            self._current.pop(kind, None)

    def _run(self, kind: ChoreKind, chore: Callable[[OnProgress], object]) -> None:
        def on_progress(done: float, total: float) -> None:
            if not self._note(kind, {"done": done, "total": total}):
                raise _Stopped

        try:
            chore(on_progress)
            self._note(kind, None)
        except _Stopped:
            pass
        except Exception as exc:
            is_known = isinstance(exc, CitewellError)
            _log.warning("Job failed", extra={"kind": kind, "error": str(exc)}, exc_info=not is_known)
            self._note(kind, {"error": str(exc) if is_known else OWN_FAULT})

    def _note(self, kind: ChoreKind, news: dict[str, object] | None) -> bool:
        """None ends it. False if this thread's chore was stopped."""
        with self._lock:
            thread, work = self._current.get(kind, (None, None))
            if work is None or thread is not threading.current_thread():
                return False
            if news is None:
                del self._current[kind]
            else:
                self._current[kind] = thread, work.model_copy(update=news)
            return True
