"""One collection as a server has it: a `Citewell`, uploads, background work and documents to look into."""

import hashlib
import logging
import re
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

from citewell.client import EngineClient, open_engine
from citewell.domain import Answer, Result, Skipped
from citewell.engine import Engine
from citewell.errors import NotFoundError, OtherEmbedderError, UsageError
from citewell.jobs.filling import Filling
from citewell.jobs.questionnaires import Choices, Questionnaire, Questionnaires
from citewell.jobs.readiness import Readiness
from citewell.jobs.showing import SourceView, page_picture, source_view
from citewell.jobs.thread import JobThread
from citewell.jobs.uploads import Uploads
from citewell.questionnaires.library import Library
from citewell.questionnaires.setup import rows_at_once
from citewell.sheets.form import Overrides
from citewell.sheets.preview import FilePreview, preview_file
from citewell.store.jobs import File, Jobs, Upload
from citewell.store.removal import Removed
from citewell.store.sqlite.database import SqliteDatabase

if TYPE_CHECKING:
    from citewell.store.postgres.database import PostgresDatabase

_COLLECTIONS_KEPT = 32
_LONGEST_NAME = 200
_UNREAD_LISTED = 200
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


_log = logging.getLogger("citewell.jobs")


class Setup(Result):
    """`unread` are files that could not be read, with the reasons. `workers` is null where the server does the jobs."""

    collection: str
    documents: int
    approved: int
    model: str | None
    validator: str | None
    web: bool
    max_error: float
    calibrated: bool
    unread: list[Skipped]
    workers: int | None


class Workspace:
    def __init__(self, engine: Engine) -> None:
        self.engine, self.client, self.collection = engine, EngineClient(engine), engine.collection
        self.entries, self.reviews = engine.history, engine.reviews
        uploads, forms = (Jobs(engine.database, self.collection, kind) for kind in ("upload", "questionnaire"))
        self.uploads = Uploads(uploads, engine.shelf, engine.searcher.embed, engine.settings.read_timeout)
        self.library = Library(engine.approver)
        self._questionnaires_since: Callable[[datetime | None], Questionnaires] = lru_cache(1)(
            lambda _: Questionnaires(forms, self.library, engine.faq_job)
        )
        self.filling = Filling(self._questionnaires_since(None), uploads)
        self._siblings: Callable[[str], Workspace] = lru_cache(_COLLECTIONS_KEPT)(self._sibling)
        self._threads: list[JobThread] = []
        self.readiness = Readiness(engine)

    @classmethod
    def open(cls, **settings: Any) -> Self:
        """Takes the keywords of `Citewell`."""
        return cls(open_engine(**settings))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for thread in self._threads:
            thread.stop()
        self.client.close()

    @property
    def questionnaires(self) -> Questionnaires:
        """Made anew after a purge by any process, since they keep the files that they have read."""
        return self._questionnaires_since(self.engine.removal.last_purge())

    def _sibling(self, collection: str) -> "Workspace":
        """Another collection, on the same connections and services. Closing one closes both."""
        settings = self.engine.settings.model_copy(update={"collection": collection})
        return Workspace(Engine(settings, self.engine.services, self.engine.database))

    def of(self, collection: str) -> "Workspace":
        return self if collection == self.collection else self._siblings(collection)

    def start(self) -> None:
        """Carries on with what an earlier run left. A store or a key that cannot be used is an error now."""
        self.engine.shelf.revision()
        self.engine.services.check_chat_settings()
        self.engine.warm_up()
        self.engine.catch_up()
        # Made now, so that their slow imports hold up no request.
        _ = self.engine.graph, self.engine.tutor
        if isinstance(self.engine.database, SqliteDatabase):
            tag = hashlib.sha256(self.collection.encode()).hexdigest()[:12]
            works = (self.uploads.jobs, self.uploads.read_all), (self.questionnaires.jobs, self.filling.answer_all)
            self._threads = [
                JobThread(jobs, work, self.engine.database.folder / f"{jobs.kind}s-{tag}.lock") for jobs, work in works
            ]
        for thread in self._threads:
            thread.start()

    def queue(self) -> "PostgresDatabase":
        """The store, once it is known that a worker could use it."""
        if isinstance(self.engine.database, SqliteDatabase):
            raise UsageError(
                "A worker needs PostgreSQL. With SQLite, citewell serve does the jobs itself. "
                "Set CITEWELL_DATABASE_URL to the servers' database."
            )
        errors = []
        for name in (names := self.client.collections()):
            try:
                self.of(name).engine.shelf.revision()
            except OtherEmbedderError as exc:
                errors.append(exc.cause)
        fix = "Give this worker the servers' CITEWELL_EMBEDDER."
        if errors and len(errors) == len(names):
            raise UsageError(f"{errors[0]}. {fix}")
        for error in errors:
            _log.warning(f"{error}, so its jobs will fail here. {fix}")
        self.engine.services.check_chat_settings()
        return cast("PostgresDatabase", self.engine.database)

    def rows_at_once(self) -> int:
        return rows_at_once(self.engine.services, None)

    def setup(self) -> Setup:
        writer, validator = self.engine.services.writer, self.engine.services.validator
        unread = [*self.engine.shelf.unread.listed().items()]
        return Setup(
            collection=self.collection,
            documents=len(self.engine.shelf.describe()),
            approved=sum(each.passages for each in self.engine.approvals.describe()),
            model=str(writer.author.model) if writer else None,
            validator=str(validator.model.model) if validator else None,
            web=self.engine.services.web is not None,
            max_error=self.engine.settings.max_error,
            calibrated=self.engine.thresholds.for_rate(None).calibration is not None,
            unread=[Skipped(name, each.reason) for name, each in unread[:_UNREAD_LISTED]],
            workers=self.engine.database.live_workers(),
        )

    def entry(self, entry_id: str) -> Answer:
        if found := self.engine.history.by_id([entry_id]):
            return found[entry_id]
        raise NotFoundError("The history has no entry with that id. Choose one from its list.")

    def upload(self, files: Sequence[File]) -> Upload:
        job_id = self.uploads.add([File(_as_label(file.name), file.data) for file in files])
        self.wake()
        return self.uploads.jobs.get(job_id)

    def preview(self, file: File, layout: Overrides) -> FilePreview:
        return preview_file(Path(_own_name(file)), file.data, layout)

    def upload_questionnaire(
        self,
        file: File,
        layout: Overrides,
        choices: Choices,
        sources: Sequence[str] = (),
        *,
        each_document: bool = False,
    ) -> Questionnaire:
        # While documents are still being read, it waits for them.
        check_ready = not self.uploads.jobs.has_unfinished()
        if each_document and not check_ready:
            raise UsageError("Documents are still being read, and would be left out. Try again when they are done.")
        if sources and not each_document:
            raise UsageError("Documents can be chosen only where each is asked alone. Choose that too, or neither.")
        documents = self.engine.documents_to_ask(sources, closed_book=choices.closed_book) if each_document else []
        choices, named = (
            choices._replace(max_error=self.engine.rate(choices.max_error)),
            File(_own_name(file), file.data),
        )
        questionnaire = self.questionnaires.add(named, layout, choices, documents, check_ready=check_ready)
        self.wake()
        return questionnaire

    def remove_document(self, source: str, *, purge: bool) -> Removed:
        """By its listed name alone: a client's text is never a path or a glob."""
        if source not in self.engine.removal.removable(purge=purge):
            raise NotFoundError("No document has that name. List them at /api/documents.")
        return self.engine.removal.remove({source}, purge=purge)

    def source(self, version: str, start: int, end: int) -> SourceView:
        return source_view(self.engine.shelf, version, start, end)

    def page(self, version: str, number: int) -> bytes:
        return page_picture(self.engine.shelf, version, number)

    def wake(self) -> None:
        for thread in self._threads:
            thread.wake()
        if self.engine.database.live_workers() == 0:
            _log.warning("No worker is running, so the job waits. Run: citewell worker")


def _own_name(file: File) -> str:
    return _as_label(file.name).rpartition("/")[2]


def _as_label(name: str) -> str:
    """A name to show. It keeps the folders of a dropped folder, and nothing opens it."""
    parts = [part.strip() for part in re.split(r"[/\\]", _UNPRINTABLE.sub("", name))]
    return "/".join(part for part in parts if part.strip(".") and not part.endswith(":"))[-_LONGEST_NAME:] or "unnamed"
