"""Works through the jobs of one kind on a thread of its own."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from citewell.errors import CitewellError, NotFoundError
from citewell.store.jobs import Jobs

# Takes a job's id and a call that records how much is done. Gives what to store with the finished job.
Work = Callable[[str, Callable[[int], None]], dict[str, Any]]

_POLL_S = 1
_GRACE_S = 10

_log = logging.getLogger("citewell.jobs")


class _Stopping(Exception):
    pass


class Worker:
    """Of several servers on one store, the one that holds `lock` works. The system frees it if that one dies."""

    def __init__(self, jobs: Jobs, work: Work, lock: Path) -> None:
        self._jobs = jobs
        self._work = work
        self._lock = FileLock(lock, timeout=0)
        self._woken, self._stopping = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._loop, name=f"{jobs.kind}s", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        """A job under way goes back into the queue, and keeps what it has finished."""
        self._stopping.set()
        self._woken.set()
        if self._thread.is_alive():
            self._thread.join(_GRACE_S)

    def _loop(self) -> None:
        while not self._stopping.is_set():
            self._woken.clear()
            try:
                if self._jobs.has_unfinished():
                    with suppress(Timeout), self._lock:
                        while not self._stopping.is_set() and (job_id := self._jobs.claim()):
                            self._run(job_id)
            except (CitewellError, OSError):
                _log.exception("The store cannot be used, so the jobs wait")
                self._stopping.wait(_GRACE_S)
            self._woken.wait(_POLL_S)

    def _run(self, job_id: str) -> None:
        def progress(done: int) -> None:
            if self._stopping.is_set():
                raise _Stopping
            self._jobs.update(job_id, done=done)

        fields = {"job": job_id, "kind": self._jobs.kind}
        _log.info("Job started", extra=fields)
        try:
            outcome = {"status": "done", **self._work(job_id, progress)}
        except _Stopping:
            return self._jobs.requeue(job_id)
        except NotFoundError:
            return _log.info("Job deleted", extra=fields)
        except CitewellError as exc:
            outcome = {"status": "failed", "error": str(exc)}
        except Exception:  # a fault in one job must not stop the rest
            _log.exception("Job failed", extra=fields)
            outcome = {"status": "failed", "error": "citewell met a fault of its own. The server's log has the trace."}
        self._jobs.finish(job_id, **outcome)
        return _log.info("Job ended", extra=fields | {"status": outcome["status"]})
