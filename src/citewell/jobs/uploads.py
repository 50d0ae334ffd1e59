"""Reads an upload's files, one at a time and in any order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from citewell.documents.isolated import Readers
from citewell.domain import IngestReport, Skipped
from citewell.errors import DocumentError, NotFoundError, UsageError
from citewell.ingest.intake import Intake
from citewell.ingest.sources import upload_offer
from citewell.language.words import counted
from citewell.models.runtime import Embed
from citewell.store.jobs import File, Jobs
from citewell.store.shelf import Shelf


@dataclass(frozen=True)
class Uploads:
    jobs: Jobs
    shelf: Shelf
    embed: Embed
    read_timeout_s: float

    def add(self, files: Sequence[File]) -> str:
        distinct = list(dict.fromkeys(files))
        return self.jobs.add(
            files[0].name if len(distinct) == 1 else counted(len(distinct), "file"), distinct, len(distinct)
        )

    def read_all(self, job_id: str, check_in: Callable[[], None]) -> None:
        with Readers(self.read_timeout_s) as readers:
            for position in self.jobs.open_files(job_id):
                self.read(job_id, position, readers, check_in)

    def read(self, job_id: str, position: int, readers: Readers, check_in: Callable[[], None] = lambda: None) -> None:
        if not (file := self.jobs.file(job_id, position)):
            return
        self.jobs.begin(job_id)
        if self.jobs.first_named(job_id, file.name) < position:
            twin = Skipped(file.name, "another file of this upload has the same name. Rename one")
            self.jobs.settle_file(job_id, position, IngestReport(skipped=[twin]))
            return
        offer = upload_offer(*file)
        intake = Intake(self.shelf, self.embed, readers, lambda *_: check_in(), only=offer.path)
        intake.take_all([offer])
        self.jobs.settle_file(job_id, position, intake.report)

    def unlock(self, name: str, password: str) -> IngestReport:
        """Reads a file that waits for its password, which is not kept."""
        if not (file := self.shelf.unread.listed().get(name)):
            raise NotFoundError("No file of that name waits for a password. It may have been read or removed.")
        if not (data := self.shelf.unread.locked(file.path)):
            raise UsageError("That file was not kept. Add it again, and then give its password.")
        offer = upload_offer(file.source, data)._replace(path=file.path)
        with Readers(self.read_timeout_s, password) as readers:
            intake = Intake(self.shelf, self.embed, readers, lambda *_: None, only=file.path)
            intake.take_all([offer])
        if intake.report.skipped:
            raise DocumentError(f"Cannot read {file.source}: {intake.report.skipped[0].reason}.")
        return intake.report

    def give_up(self, job_id: str, position: int, reason: str) -> None:
        if name := self.jobs.open_files(job_id).get(position):
            self.jobs.settle_file(job_id, position, IngestReport(skipped=[Skipped(name, reason)]), f"{name}: {reason}")
