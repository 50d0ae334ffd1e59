"""What a worker does with each task of the queue, and when it gives one up."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import Empty, SimpleQueue

from procrastinate import App, BaseRetryStrategy, JobContext, RetryDecision
from procrastinate.jobs import Job

from citewell.documents.isolated import Readers
from citewell.errors import CitewellError, NotFoundError, StoreUnavailableError
from citewell.jobs.workspaces import Workspaces

ATTEMPTS = 5

_LONGEST_PAUSE_S = 30
_DIED = f"Given up, since its worker died or lost the database {ATTEMPTS} times. The workers' logs may say why."

_log = logging.getLogger("citewell.jobs")


def priority_of_retry(job: Job) -> int:
    """Rows go to the back, so that one which kills workers holds up no others. Files keep their order."""
    return job.priority - (job.task_name == "answer_rows")


class _Retry(BaseRetryStrategy):
    def get_retry_decision(self, *, exception: BaseException, job: Job) -> RetryDecision:
        pause = min(2**job.attempts, _LONGEST_PAUSE_S)
        return RetryDecision(retry_in={"seconds": pause}, priority=priority_of_retry(job))


class Tasks:
    """They serve every collection of the store."""

    def __init__(self, workspaces: Workspaces) -> None:
        self._workspaces = workspaces
        self._idle_readers: SimpleQueue[Readers] = SimpleQueue()

    def register(self, app: App) -> None:
        for task in self.read_file, self.split_questionnaire, self.answer_rows:
            app.task(name=task.__name__, pass_context=True, retry=_Retry())(task)  # type: ignore[arg-type]

    def read_file(self, context: JobContext, collection: str, job_id: str, position: int) -> None:
        uploads = self._workspaces.of(collection).uploads

        def read() -> None:
            with self._readers(uploads.read_timeout_s) as readers:
                try:
                    uploads.read(job_id, position, readers)
                except StoreUnavailableError:
                    raise
                except CitewellError as exc:  # the other files would meet it too
                    uploads.jobs.end(job_id, str(exc))
                    raise

        _attempt(context.job, read, lambda reason: uploads.give_up(job_id, position, reason))

    def split_questionnaire(self, context: JobContext, collection: str, job_id: str) -> None:
        workspace = self._workspaces.of(collection)
        jobs = workspace.questionnaires.jobs
        _attempt(context.job, lambda: workspace.filling.split(job_id), lambda why: jobs.end(job_id, why))

    def answer_rows(self, context: JobContext, collection: str, job_id: str, rows: list[int]) -> None:
        filling = self._workspaces.of(collection).filling
        _attempt(context.job, lambda: filling.answer(job_id, rows), lambda why: filling.give_up(job_id, rows, why))

    @contextmanager
    def _readers(self, timeout_s: float) -> Iterator[Readers]:
        """Their process takes longer to start than most files take to read. It ends with the worker's."""
        try:
            readers = self._idle_readers.get_nowait()
        except Empty:
            readers = Readers(timeout_s)
        try:
            yield readers
        finally:
            self._idle_readers.put(readers)


def _attempt(job: Job, work: Callable[[], None], give_up: Callable[[str], None]) -> None:
    """What it raises makes the queue try again."""
    started, fields = time.perf_counter(), {"task": job.task_name, **job.task_kwargs, "attempt": job.attempts + 1}
    try:
        if job.attempts >= ATTEMPTS:
            raise CitewellError(_DIED)
        work()
        _log.info("Task done", extra=fields | {"ms": round(1000 * (time.perf_counter() - started))})
    except NotFoundError:
        _log.info("Job deleted", extra=fields)
    except StoreUnavailableError as exc:
        _log.warning("Task failed", extra=fields | {"error": str(exc)})
        if job.attempts + 1 < ATTEMPTS:
            raise
        give_up(str(exc))
    except CitewellError as exc:
        _log.error("Task given up", extra=fields | {"error": str(exc)})
        give_up(str(exc))
    except Exception as exc:
        _log.exception("Task failed", extra=fields)
        if job.attempts + 1 < ATTEMPTS:
            raise
        give_up(f"Given up, since citewell met a fault of its own {ATTEMPTS} times ({exc!r}). The log has the trace.")
