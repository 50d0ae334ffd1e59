"""Takes files into a collection: reads what has changed, embeds it in batches, and notes what could not be read."""

import hashlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from citewell.documents.formats import reader_of
from citewell.documents.isolated import Readers
from citewell.documents.lexicon import collect_terms
from citewell.documents.outline import Outline
from citewell.documents.passages import Excerpt, cut_passages
from citewell.domain import IngestReport, Skipped
from citewell.errors import DocumentError, PasswordError, ReaderDiedError
from citewell.models.runtime import Embed
from citewell.store.shelf import FileRecord, ReadFile, Shelf
from citewell.store.unread import NO_TEXT, Unread
from citewell.unicode import well_formed

# It gets the files done, the files in all, and the source in hand.
OnProgress = Callable[[float, int, str], None]

# Enough passages to keep every core busy, and few enough to lose little to Ctrl-C.
_BATCH = 32


class Content(NamedTuple):
    """`stamp` changes with every edit, and is empty where that cannot be told without the bytes."""

    format_name: str
    load: Callable[[], bytes]
    stamp: str = ""
    device: str = ""
    is_web_page: bool = False


class Offer(NamedTuple):
    """`look` raises if the file is of no use."""

    path: str
    source: str
    look: Callable[[], Content]


class Intake:
    """With `only`, it will be offered just the file at that path, and need not list the others."""

    def __init__(
        self, shelf: Shelf, embed: Embed, readers: Readers, on_progress: OnProgress, only: str | None = None
    ) -> None:
        self.report = IngestReport()
        self.known = shelf.files(only)
        self.unread = shelf.unread.all(only)
        self._shelf = shelf
        self._embed = embed
        self._readers = readers
        self._on_progress = on_progress
        self._waiting: list[ReadFile] = []
        self._total = self._seen = 0

    def take_all(self, offers: Sequence[Offer]) -> None:
        self._total = len(offers)
        for offer in offers:
            self._on_progress(self._seen - len(self._waiting), self._total, offer.source)
            self._take(offer)
            self._seen += 1
            if sum(len(waiting.excerpts) for waiting in self._waiting) >= _BATCH:
                self._store_waiting()
        self._store_waiting()
        self._on_progress(self._total, self._total, "")

    def drop(self, paths: Sequence[str]) -> None:
        self._shelf.unread.forget([path for path in paths if path in self.unread])
        if stored := [path for path in dict.fromkeys(paths) if path in self.known]:
            self._shelf.remove(stored)
            self.report.removed.extend(self.known.pop(path).source for path in stored)

    def _take(self, offer: Offer) -> None:
        known = self.known.get(offer.path)
        offer = offer._replace(source=known.source) if known else offer
        try:
            self._read_if_changed(offer, offer.look(), known)
        except (DocumentError, OSError) as exc:
            reason = f"cannot be read: {exc.strerror}" if isinstance(exc, OSError) else str(exc)
            kept = ". Its earlier version stays in the collection" if offer.path in self.known else ""
            self.report.skipped.append(Skipped(well_formed(offer.source), reason + kept))

    def _read_if_changed(self, offer: Offer, content: Content, known: FileRecord | None) -> None:
        reader, failed = reader_of(content.format_name), self.unread.get(offer.path)
        attempt = content.stamp and f"{content.stamp} {reader} {self._readers.timeout_s}"
        if failed and attempt and failed.attempt == attempt:
            raise DocumentError(failed.reason)
        if known and content.stamp and known.stamp == content.stamp and _is_as_good(known.reader, reader):
            return self.report.unchanged.append(offer.source)
        data = content.load()
        version = hashlib.sha256(data).hexdigest()
        record = FileRecord(offer.path, offer.source, content.stamp, content.device, version, reader)
        try:
            if not (known and known.version == version and _is_as_good(known.reader, reader)):
                self._read(record, content, data, known)
            else:
                self._keep(record, known)
        except DocumentError as exc:
            is_final = not isinstance(exc, PasswordError | ReaderDiedError)
            if not content.is_web_page:
                self._shelf.unread.put(Unread(offer.path, offer.source, attempt if is_final else "", str(exc)))
            raise
        return self._shelf.unread.forget([offer.path] if failed else [])

    def _read(self, record: FileRecord, content: Content, data: bytes, known: FileRecord | None) -> None:
        outline = self._shelf.outline_read_before(record) or self._readers.read(content.format_name, data)
        if content.is_web_page:
            if not outline.blocks:
                raise DocumentError(f"{NO_TEXT}. If it needs a browser or a login, save it as a PDF and ingest that")
            # A page's markup changes with every visit, so its version is that of its text.
            record = record._replace(version=hashlib.sha256(outline.text.encode()).hexdigest())
            if record == known:
                return self._keep(record, known)
        return self._queue(record, data, outline)

    def _keep(self, record: FileRecord, known: FileRecord) -> None:
        if (record.stamp, record.device) != (known.stamp, known.device):
            self._shelf.restamp(record)
        self.report.unchanged.append(record.source)

    def _queue(self, record: FileRecord, data: bytes, outline: Outline) -> None:
        excerpts = [Excerpt(outline, record.source, *span) for span in cut_passages(outline)]
        if not excerpts:
            self.drop([record.path])
            raise DocumentError("; ".join([NO_TEXT, *outline.warnings]))
        terms = collect_terms("\n".join(excerpt.with_topic for excerpt in excerpts))
        self._waiting.append(ReadFile(record, data, outline, excerpts, terms))

    def _store_waiting(self) -> None:
        files, self._waiting = self._waiting, []
        texts = [excerpt.with_topic for file in files for excerpt in file.excerpts]
        batches = []
        for start in range(0, len(texts), 2 * _BATCH):
            done = self._seen - len(files) * (1 - start / len(texts))
            self._on_progress(done, self._total, files[-1].record.source)
            batches.append(self._embed(texts[start : start + 2 * _BATCH]))
        vectors = np.concatenate(batches) if batches else np.empty(0, np.float32)
        for file in files:
            own, vectors = np.split(vectors, [len(file.excerpts)])
            source = self._shelf.put(file, own)
            (self.report.updated if file.record.path in self.known else self.report.added).append(source)
            self.report.warnings.extend(f"{source}: {warning}" for warning in file.outline.warnings)


def _is_as_good(stored_reader: str, reader: str) -> bool:
    """What OCR has read stays, even where OCR is no longer installed."""
    return stored_reader in (reader, f"{reader} ocr")
