"""Where there is no queue, a server works through the jobs of one kind on a thread of its own."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from citewell.errors import OWN_FAULT, CitewellError, NotFoundError
from citewell.store.jobs import Jobs

# Takes a job's id, and a call to make between its pieces. That raises if the work should stop, or is told to, and the
# job then goes back into the queue.
Work = Callable[[str, Callable[[bool], None]], None]

_POLL_S = 1
_GRACE_S = 10

_log = logging.getLogger("citewell.jobs")


class _Stopping(Exception):
    pass


class JobThread:
    """Of several servers on one store, the one that holds `lock` works. The system frees it if that one dies."""

    def __init__(self, jobs: Jobs, work: Work, lock: Path) -> None:
        self._jobs = jobs
        self._work = work
        self._lock = FileLock(lock, timeout=0)
        self._woken, self._stopping = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._loop, name=f"{jobs.kind}s", daemon=True)

    def wake(self) -> None:
        """The first call starts it."""
        if self._thread.ident is None:
            self._thread.start()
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
        def check_in(is_outdated: bool) -> None:
            if is_outdated or self._stopping.is_set() or not self._jobs.is_unfinished(job_id):
                raise _Stopping

        fields, error = {"job": job_id, "kind": self._jobs.kind}, None
        _log.info("Job started", extra=fields)
        try:
            self._work(job_id, check_in)
        except (_Stopping, NotFoundError):
            self._jobs.put_back(job_id)
        except CitewellError as exc:
            self._jobs.end(job_id, error := str(exc))
        except Exception:  # a fault in one job must not stop the rest
            _log.exception("Job failed", extra=fields)
            self._jobs.end(job_id, error := OWN_FAULT)
        _log.info("Job ended", extra=fields | {"error": error})
