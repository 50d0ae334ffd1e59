"""One collection as a server has it: a `Citewell`, uploads, background work and documents to look into."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from citewell.client import EngineClient, open_engine
from citewell.confidence.calibration import Calibration
from citewell.domain import HistoryEntry, Result, Skipped
from citewell.engine import Engine
from citewell.errors import NotFoundError, UsageError
from citewell.evaluation.reviewed import reached_in
from citewell.evaluation.tally import SampleTally, tally_of
from citewell.jobs.filling import Filling
from citewell.jobs.questionnaires import Choices, Questionnaire, Questionnaires
from citewell.jobs.showing import Showing
from citewell.jobs.unanswered import QUESTIONS_READ, Unanswered, most_unanswered
from citewell.jobs.uploads import Uploads
from citewell.lesson import Lesson
from citewell.questionnaires.library import Library
from citewell.questionnaires.setup import rows_at_once
from citewell.sheets.form import Overrides
from citewell.sheets.preview import FilePreview, preview_file
from citewell.store.jobs import File, Jobs, Upload
from citewell.store.removal import Removed
from citewell.store.users import Callers

_LONGEST_NAME = 200
_UNREAD_LISTED = 200
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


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
        self._showing_since: Callable[[datetime | None], Showing] = lru_cache(1)(lambda _: Showing(engine.shelf))

    @classmethod
    def open(cls, **settings: Any) -> Self:
        """Takes the keywords of `Citewell`."""
        return cls(open_engine(**settings))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.client.close()

    @property
    def questionnaires(self) -> Questionnaires:
        """Made anew after a purge by any process, since they keep the files that they have read."""
        return self._questionnaires_since(self.engine.removal.last_purge())

    @property
    def showing(self) -> Showing:
        """Made anew after a purge too."""
        return self._showing_since(self.engine.removal.last_purge())

    def rows_at_once(self) -> int:
        return rows_at_once(self.engine.services, None)

    def setup(self) -> Setup:
        writer, validator = self.engine.services.writer, self.engine.services.validator
        unread = [*self.engine.shelf.unread.listed().items()]
        return Setup(
            collection=self.collection,
            documents=self.engine.shelf.count(),
            approved=sum(each.passages for each in self.engine.approvals.describe()),
            model=str(writer.author.model) if writer else None,
            validator=str(validator.model.model) if validator else None,
            web=self.engine.services.web is not None,
            max_error=self.engine.settings.max_error,
            calibrated=self.engine.thresholds.for_rate(None).calibration is not None,
            unread=[Skipped(name, each.reason) for name, each in unread[:_UNREAD_LISTED]],
            workers=self.engine.database.live_workers(),
        )

    def entry(self, entry_id: str) -> HistoryEntry:
        if found := self.engine.history.by_id([entry_id]):
            return found[entry_id]
        raise NotFoundError("The history has no entry with that id. Choose one from its list.")

    def lesson(self, lesson_id: str) -> Lesson:
        if not isinstance(found := self.entry(lesson_id), Lesson):
            raise NotFoundError("That entry of the history is no lesson. Give the id of one.")
        return found

    def tally(self, max_error: float | None) -> SampleTally:
        reviews, fitted = self.reviews.all(), Calibration.of(*self.engine.calibrations.load())
        entries = self.entries.by_id([each.answer_id for each in reached_in(reviews)])
        return tally_of(reviews, entries, fitted, self.engine.rate(max_error))

    def unanswered(self, limit: int) -> list[Unanswered]:
        return most_unanswered(self.entries.outcomes(QUESTIONS_READ), self.engine.models.embedder, limit)

    def editors(self) -> list[str]:
        return Callers(self.engine.database).editors_of(self.collection)

    def editor_named(self, typed: str) -> str:
        if name := next((each for each in self.editors() if each.casefold() == typed.strip().casefold()), None):
            return name
        raise UsageError("No editor of this collection has that name. Choose one of its editors.")

    def upload(self, files: Sequence[File]) -> Upload:
        job_id = self.uploads.add([File(_as_label(file.name), file.data) for file in files])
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
        return self.questionnaires.add(named, layout, choices, documents, check_ready=check_ready)

    def remove_document(self, source: str, *, purge: bool) -> Removed:
        """By its listed name alone: a client's text is never a path or a glob."""
        if source not in self.engine.removal.removable(purge=purge):
            raise NotFoundError("No document has that name. It may have been removed.")
        return self.engine.removal.remove({source}, purge=purge)


def _own_name(file: File) -> str:
    return _as_label(file.name).rpartition("/")[2]


def _as_label(name: str) -> str:
    """A name to show. It keeps the folders of a dropped folder, and nothing opens it."""
    parts = [part.strip() for part in re.split(r"[/\\]", _UNPRINTABLE.sub("", name))]
    return "/".join(part for part in parts if part.strip(".") and not part.endswith(":"))[-_LONGEST_NAME:] or "unnamed"
