"""`citewell worker`: takes tasks from the queue, outlasts the database's restarts, and frees what dead workers held."""

import asyncio
import logging
import os
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import psycopg
from procrastinate import App, JobContext, PsycopgConnector
from procrastinate.exceptions import ConnectorException
from procrastinate.jobs import Job

from citewell.errors import StoreError, StoreUnavailableError
from citewell.jobs.tasks import Tasks, priority_of_retry
from citewell.jobs.workspaces import Workspaces
from citewell.store.postgres.database import STALLED_S, PostgresDatabase

_HEARTBEAT_S = 2
_POLL_S = 1
_GRACE_S = 25

_log = logging.getLogger("citewell.jobs")


def work(workspaces: Workspaces, database: PostgresDatabase, concurrency: int | None) -> None:
    """Returns after Ctrl-C or SIGTERM, once the tasks in hand are done. Past `_GRACE_S`, the process exits."""
    # First, so that a worker which cannot work takes no task from one that can.
    workspaces.readiness.open_models()
    _ = workspaces.own.client.graph
    logging.getLogger("psycopg").setLevel(logging.CRITICAL)  # an outage is logged once, below
    logging.getLogger("procrastinate").setLevel(logging.CRITICAL)
    # Psycopg cannot use the loop that Windows has by default.
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop if sys.platform == "win32" else None) as runner:
        runner.run(_Worker(Tasks(workspaces), database, concurrency or workspaces.own.rows_at_once()).run())


def _unless_an_outage(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    if not isinstance(context.get("exception"), ConnectorException | psycopg.Error):
        loop.default_exception_handler(context)


class _Worker:
    def __init__(self, tasks: Tasks, database: PostgresDatabase, concurrency: int) -> None:
        self._tasks, self._database, self._concurrency = tasks, database, concurrency
        self._stopping = asyncio.Event()
        self._failure: StoreError | None = None
        # When each task's attempt ended here, until the queue is seen to know it.
        self._ended: dict[tuple[int | None, int], float] = {}

    async def run(self) -> None:
        loop = asyncio.get_running_loop()
        loop.set_exception_handler(_unless_an_outage)
        for number in signal.SIGINT, signal.SIGTERM:
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(self._stop))
        while not self._stopping.is_set():
            shift, stopping = asyncio.create_task(self._shift()), asyncio.create_task(self._stopping.wait())
            await asyncio.wait([shift, stopping], return_when=asyncio.FIRST_COMPLETED)
            stopping.cancel()
            shift.cancel()  # Procrastinate then takes no more tasks, and waits for those in hand
            with suppress(asyncio.CancelledError, ConnectorException, psycopg.Error):
                await shift
            if not self._stopping.is_set():
                _log.warning("The database is out of reach. The worker waits for it")
                await asyncio.sleep(_POLL_S)
        _log.info("Worker stopped")
        if self._failure:
            raise self._failure

    def _stop(self) -> None:
        """A task that is cut short is freed as a dead worker's is."""
        if self._stopping.is_set():
            os._exit(130)
        _log.info(f"Stopping. The tasks in hand get {_GRACE_S} seconds")
        self._stopping.set()
        asyncio.get_running_loop().call_later(_GRACE_S, os._exit, 0)

    async def _shift(self) -> None:
        """Until the connection is lost."""
        arguments = self._database.address.arguments
        connector = PsycopgConnector(kwargs=arguments, configure=self._enter_schema, min_size=1, max_size=4, timeout=5)
        self._tasks.register(app := App(connector=connector))
        async with app.open_async():
            _log.info("Worker ready", extra={"store": self._database.place, "concurrency": self._concurrency})
            sweeping = asyncio.create_task(self._sweep(app))
            try:
                await app.run_worker_async(
                    concurrency=self._concurrency,
                    delete_jobs="always",
                    install_signal_handlers=False,
                    fetch_job_polling_interval=_POLL_S,
                    update_heartbeat_interval=_HEARTBEAT_S,
                    stalled_worker_timeout=STALLED_S,
                    worker_middleware=[self._noting_the_end],
                )
            finally:
                sweeping.cancel()

    async def _enter_schema(self, connection: psycopg.AsyncConnection[Any]) -> None:
        schema = self._database.address.schema
        await connection.execute("SELECT set_config('search_path', quote_ident(%s), false)", [schema])
        await connection.commit()

    async def _noting_the_end(self, call_next: Callable[[], Awaitable[Any]], context: JobContext, worker: Any) -> Any:
        try:
            return await call_next()
        finally:
            self._ended[context.job.id, context.job.attempts] = asyncio.get_running_loop().time()

    async def _sweep(self, app: App) -> None:
        """Procrastinate leaves a task as taken if its worker dies, or cannot record the end."""
        while True:
            await asyncio.sleep(_HEARTBEAT_S)
            await self._stop_if_outdated()
            # Another worker may free the same task first.
            with suppress(ConnectorException):
                stalled = await app.job_manager.get_stalled_jobs(seconds_since_heartbeat=STALLED_S)
                for job in [*stalled, *await self._unrecorded(app)]:
                    await app.job_manager.retry_job(job, priority=priority_of_retry(job))
                    _log.warning("Task freed", extra={"task": job.task_name, **job.task_kwargs})

    async def _stop_if_outdated(self) -> None:
        """Once a newer release has migrated the store, its workers must get the tasks."""
        try:
            with suppress(StoreUnavailableError):
                await asyncio.to_thread(self._database.stored_format)
        except StoreError as exc:
            self._failure = exc
            self._stopping.set()

    async def _unrecorded(self, app: App) -> list[Job]:
        long_ago = asyncio.get_running_loop().time() - STALLED_S
        due = {attempt for attempt, ended_at in self._ended.items() if ended_at < long_ago}
        taken = await app.job_manager.list_jobs_async(status="doing") if due else []
        for attempt in due:
            del self._ended[attempt]
        return [job for job in taken if (job.id, job.attempts) in due]
