"""A `Citewell` with what a server adds: uploads, background work and documents to look into. It is private."""

import hashlib
import re
from collections.abc import Callable, Sequence
from typing import Any

from citewell.client import Citewell
from citewell.domain import Answer, Result, Skipped
from citewell.english import counted
from citewell.errors import NotFoundError
from citewell.jobs.questionnaires import Questionnaire, Questionnaires
from citewell.jobs.worker import Worker
from citewell.sheets.form import Overrides
from citewell.store.jobs import File, Jobs, Upload
from citewell.workflows.ingest.sources import ingest_uploads
from citewell.workflows.showing import SourceView, page_picture, source_view

_LONGEST_NAME = 200
_UNREAD_LISTED = 200
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


class Setup(Result):
    """`unread` are files that could not be read, with the reasons."""

    collection: str
    documents: int
    model: str | None
    validator: str | None
    web: bool
    max_error: float
    calibrated: bool
    unread: list[Skipped]


class Workspace(Citewell):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.entries, self.reviews = self._history, self._reviews
        self.uploads = Jobs(self._database, self.collection, "upload")
        forms = Jobs(self._database, self.collection, "questionnaire")
        self.questionnaires = Questionnaires(forms, self._history, self._approvals, self._faq_job, self._approve)
        tag = hashlib.sha256(self.collection.encode()).hexdigest()[:12]
        self._workers = [
            Worker(jobs, work, self._settings.home / f"{jobs.kind}s-{tag}.lock")
            for jobs, work in ((self.uploads, self._ingest_upload), (forms, self.questionnaires.fill))
        ]

    def start(self) -> None:
        """Carries on with what an earlier run left. A store or a key that cannot be used is an error now."""
        self._shelf.revision()
        self._services.check_chat_settings()
        self._warm_up()
        # Made now, so that their slow imports hold up no request.
        _ = self.graph, self._tutor
        for worker in self._workers:
            worker.start()

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()
        super().close()

    def setup(self) -> Setup:
        writer, validator = self._services.writer, self._services.validator
        return Setup(
            collection=self.collection,
            documents=len(self.documents()),
            model=str(writer.author.model) if writer else None,
            validator=str(validator.model.model) if validator else None,
            web=self._services.web is not None,
            max_error=self._settings.max_error,
            calibrated=self._cuts.for_rate(None).calibration is not None,
            unread=[Skipped(each.source, each.reason) for each in self._shelf.unread.all().values()][:_UNREAD_LISTED],
        )

    def entry(self, entry_id: str) -> Answer:
        if found := self._history.by_id([entry_id]):
            return found[entry_id]
        raise NotFoundError("The history has no entry with that id. Choose one from its list.")

    def upload(self, files: Sequence[File]) -> Upload:
        named = [File(_as_label(file.name), file.data) for file in files]
        name = named[0].name if len(named) == 1 else counted(len(named), "file")
        job_id = self.uploads.add(name, named, len(named))
        self.wake()
        return self.uploads.get(job_id)

    def upload_questionnaire(
        self, file: File, layout: Overrides, max_error: float | None, *, closed_book: bool
    ) -> Questionnaire:
        named = File(_as_label(file.name).rpartition("/")[2], file.data)
        # While documents are still being read, it waits for them.
        check_ready = not self.uploads.has_unfinished()
        questionnaire = self.questionnaires.add(
            named, layout, max_error, closed_book=closed_book, check_ready=check_ready
        )
        self.wake()
        return questionnaire

    def remove_document(self, source: str, *, purge: bool) -> list[str]:
        """By its listed name alone: a client's text is never a path or a glob."""
        if source not in self._removable(purge=purge):
            raise NotFoundError("No document has that name. List them at /api/documents.")
        return self._remove({source}, purge=purge)

    def source(self, version: str, start: int, end: int) -> SourceView:
        return source_view(self._shelf, version, start, end)

    def page(self, version: str, number: int) -> bytes:
        return page_picture(self._shelf, version, number)

    def wake(self) -> None:
        for worker in self._workers:
            worker.wake()

    def _ingest_upload(self, job_id: str, progress: Callable[[int], None]) -> dict[str, Any]:
        files = self.uploads.files(job_id)
        with self._intake(None, lambda done, *_: progress(int(done))) as intake:
            report = ingest_uploads(files, intake)
        return {"report": report.model_dump(mode="json"), "done": len(files)}


def _as_label(name: str) -> str:
    """A name to show. It keeps the folders of a dropped folder, and nothing opens it."""
    parts = [part.strip() for part in re.split(r"[/\\]", _UNPRINTABLE.sub("", name))]
    return "/".join(part for part in parts if part.strip(".") and not part.endswith(":"))[-_LONGEST_NAME:] or "unnamed"
