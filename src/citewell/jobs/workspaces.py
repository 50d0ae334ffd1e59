"""All the collections that one server or worker reaches, and the work that goes on in them."""

import hashlib
import logging
import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self, cast, get_args

from citewell.assembly import Services
from citewell.engine import Engine
from citewell.errors import NotFoundError, OtherEmbedderError, UsageError
from citewell.jobs.chores import Chores, Work
from citewell.jobs.readiness import Readiness
from citewell.jobs.thread import JobThread
from citewell.jobs.workspace import Workspace
from citewell.services.saved import saved_text
from citewell.settings import checked_collection
from citewell.store.jobs import JobKind, Jobs, collections_at_work
from citewell.store.removal import drop_collection
from citewell.store.sqlite.database import SqliteDatabase
from citewell.store.users import Callers

if TYPE_CHECKING:
    from citewell.store.postgres.database import PostgresDatabase

_COLLECTIONS_KEPT = 32

_log = logging.getLogger("citewell.jobs")


class Workspaces:
    """They share the connections and services of the first, and follow the saved choice of a chat model.

    Unless it `offers_all`, a request reaches only the first. `folder` is where that one's documents lie.
    """

    def __init__(self, first: Workspace, *, offers_all: bool = False, folder: Path | None = None) -> None:
        self.settings, self.offers_all, self.folder = first.engine.settings, offers_all, folder
        self.shared_chores, self.chores = Chores(), defaultdict[str, Chores](Chores)
        self.readiness = Readiness(lambda: self.own.engine, self.shared_chores)
        self._own, self._database, self._choice = first, first.engine.database, saved_text(self.settings)
        self.callers = Callers(self._database)
        self._others: Callable[[str], Workspace] = lru_cache(_COLLECTIONS_KEPT)(self._opened)
        self._threads: dict[tuple[str, JobKind], JobThread] = {}
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for thread in [*self._threads.values()]:
            thread.stop()

    @property
    def own(self) -> Workspace:
        if saved_text(self.settings) != self._choice:
            self._follow_the_choice()
        return self._own

    def of(self, collection: str) -> Workspace:
        return own if (own := self.own).collection == collection else self._others(collection)

    def offered(self) -> dict[str, int]:
        """With their numbers of documents."""
        own, sizes = self.settings.collection, self.own.client.collections()
        return {own: sizes.get(own, 0)} | (sizes if self.offers_all else {})

    def create(self, name: str) -> str:
        self._check_offers_all()
        name = checked_collection(" ".join(name.split()))
        if taken := next((each for each in self.offered() if each.casefold() == name.casefold()), None):
            raise UsageError(f"There is a collection '{taken}' already. Give another name.")
        self.of(name).engine.shelf.create()
        return name

    def drop(self, name: str) -> list[str]:
        """The server's own is left empty. Gives notes on what is out of reach."""
        self._check_offers_all()
        if name not in self.offered():
            raise NotFoundError("There is no such collection. It may have been deleted.")
        engine = self.of(name).engine
        self.chores[name].stop("calibration")
        engine.shelf.create()  # the server's own may hold nothing yet
        try:
            return drop_collection(self._database, name)
        finally:
            with self._lock:
                self._reopen(engine.services)  # they keep text in memory

    def start(self) -> None:
        """Carries on with what an earlier run left. A store or a named model that cannot be used is an error now."""
        engine = self.own.engine
        engine.shelf.revision()
        if self.settings.model or self.settings.validator:  # a saved choice can be mended in the app
            engine.services.check_chat_settings()
        engine.warm_up()
        engine.catch_up()
        # Made now, so that their slow imports hold up no request.
        _ = engine.graph, engine.tutor
        for collection in {engine.collection, *(collections_at_work(self._database) if self.offers_all else ())}:
            self._wake_threads(collection)

    def wake(self, collection: str) -> None:
        """After a job was added."""
        self.readiness.fetch_models()
        self._wake_threads(collection)
        if self._database.live_workers() == 0:
            _log.warning("No worker is running, so the job waits. Run: citewell worker")

    def work_in(self, workspace: Workspace) -> list[Work]:
        chores = [*self.shared_chores.listed(), *self.chores[workspace.collection].listed()]
        jobs = [
            Work(kind=each.kind, id=job.id, name=job.name, done=job.done, total=job.total)
            for each in (workspace.uploads.jobs, workspace.questionnaires.jobs)
            for job in each.unfinished()
        ]
        return chores + jobs

    def read_folder(self) -> None:
        if not (folder := self.folder):
            raise UsageError("This server was started with no folder. Upload the files.")
        self.chores[self.settings.collection].start(
            "folder", lambda tell: self.own.client.ingest(folder, on_progress=lambda done, total, _: tell(done, total))
        )

    def queue(self) -> "PostgresDatabase":
        """The store, once it is known that a worker could use it."""
        if isinstance(self._database, SqliteDatabase):
            raise UsageError(
                "A worker needs PostgreSQL. With SQLite, citewell serve does the jobs itself. "
                "Set CITEWELL_DATABASE_URL to the servers' database."
            )
        errors = []
        for name in (names := self.own.client.collections()):
            try:
                self.of(name).engine.shelf.revision()
            except OtherEmbedderError as exc:
                errors.append(exc.cause.removesuffix("."))
        fix = "Give this worker the servers' CITEWELL_EMBEDDER."
        if errors and len(errors) == len(names):
            raise UsageError(f"{errors[0]}. {fix}")
        for error in errors:
            _log.warning(f"{error}, so its jobs will fail here. {fix}")
        self.own.engine.services.check_chat_settings()
        return cast("PostgresDatabase", self._database)

    def _check_offers_all(self) -> None:
        if not self.offers_all:
            raise UsageError("This server was started for one collection alone, so it cannot create or delete any.")

    def _opened(self, collection: str, services: Services | None = None) -> Workspace:
        settings = self.settings.model_copy(update={"collection": collection})
        return Workspace(Engine(settings, services or self._own.engine.services, self._database))

    def _reopen(self, services: Services) -> None:
        self._own = self._opened(self.settings.collection, services)
        self._others = lru_cache(_COLLECTIONS_KEPT)(self._opened)

    def _follow_the_choice(self) -> None:
        """Long work must not go on sending text to the model before."""
        with self._lock:
            if (choice := saved_text(self.settings)) == self._choice:
                return
            chosen = Services.named_in(self.settings)
            self._reopen(replace(self._own.engine.services, writer=chosen.writer, validator=chosen.validator))
            self._choice = choice
            for chores in [*self.chores.values()]:
                chores.stop("calibration")

    def _wake_threads(self, collection: str) -> None:
        if not isinstance(self._database, SqliteDatabase):
            return
        tag = hashlib.sha256(collection.encode()).hexdigest()[:12]
        with self._lock:
            for kind in get_args(JobKind):
                if (collection, kind) not in self._threads:
                    jobs, lock = Jobs(self._database, collection, kind), self._database.folder / f"{kind}s-{tag}.lock"
                    self._threads[collection, kind] = JobThread(jobs, partial(self._work, collection, kind), lock)
                self._threads[collection, kind].wake()

    def _work(self, collection: str, kind: JobKind, job_id: str, check_in: Callable[[bool], None]) -> None:
        workspace = self.of(collection)
        work = workspace.uploads.read_all if kind == "upload" else workspace.filling.answer_all
        work(job_id, lambda: check_in(kind != "upload" and self.own.engine.services is not workspace.engine.services))
