"""Takes files into a collection: reads what has changed, embeds it in batches, and notes what could not be read."""

import codecs
import hashlib
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import cache
from typing import NamedTuple

import numpy as np

from citewell.documents.excerpt import Excerpt
from citewell.documents.formats import MAX_TEXT_BYTES, means_for, reader_of, size_limit
from citewell.documents.isolated import Readers
from citewell.documents.lexicon import collect_terms
from citewell.documents.outline import Outline
from citewell.documents.passages import cut_passages
from citewell.domain import IngestReport, Skipped
from citewell.errors import CitewellError, DocumentError, PasswordError, ReaderDiedError
from citewell.models.runtime import Embed
from citewell.store.shelf import FileRecord, ReadFile, Shelf
from citewell.store.unread import NO_TEXT, Unread
from citewell.unicode import well_formed

# It gets the files done, the files in all, and the source in hand.
OnProgress = Callable[[float, int, str], None]

# Enough passages to keep every core busy, and few enough to lose little to Ctrl-C.
_BATCH = 32
# Besides text files, these may hold text that does not say its encoding.
_MAY_NEED_ENCODING = "eml", "msg", "rtf", "xls", "epub"


class Content(NamedTuple):
    """`stamp` changes with every edit, and is empty where that cannot be told without the bytes."""

    format_name: str
    load: Callable[[], bytes]
    stamp: str = ""
    device: str = ""
    is_web_page: bool = False
    is_in_a_folder: bool = False
    url: str | None = None


class Offer(NamedTuple):
    """`look` raises if the file is of no use. `encoding` is the one that the user named for it."""

    path: str
    source: str
    look: Callable[[], Content]
    encoding: str = ""


class Intake:
    """With `only`, it will be offered just the file at that path, and need not list the others."""

    def __init__(
        self, shelf: Shelf, embed: Embed, readers: Readers, on_progress: OnProgress, only: str | None = None
    ) -> None:
        self.report = IngestReport()
        self._shelf, self._only, self._started = shelf, only, datetime.now(UTC)
        self.look_again()
        self._embed = embed
        self._readers = readers
        self._on_progress = on_progress
        self._waiting: list[ReadFile] = []
        self._total = self._seen = 0

    def look_again(self) -> None:
        self.known = self._shelf.files(self._only)
        self.unread = self._shelf.unread.all(self._only)

    def take_all(self, offers: Sequence[Offer]) -> None:
        self._total = len(offers)
        for offer in offers:
            self._on_progress(self._seen - len(self._waiting), self._total, offer.source)
            try:
                self._take(offer)
            except CitewellError:  # as when a remote folder goes out of reach
                self._store_waiting()
                raise
            self._seen += 1
            if sum(len(waiting.excerpts) for waiting in self._waiting) >= _BATCH:
                self._store_waiting()
        self._store_waiting()
        self._on_progress(self._total, self._total, "")

    def drop(self, paths: Sequence[str]) -> None:
        self._shelf.unread.forget([path for path in paths if self.unread.pop(path, None)])
        if stored := [path for path in dict.fromkeys(paths) if path in self.known]:
            self._shelf.remove(stored)
            self.report.removed.extend(self.known.pop(path).source for path in stored)

    def _take(self, offer: Offer) -> None:
        known = self.known.get(offer.path)
        offer = offer._replace(source=known.source) if known else offer
        attempt, is_worth_noting, locked = "", self._only is not None, None
        try:
            content = offer.look()
            # So that another encoding counts as a change.
            content = content._replace(stamp=content.stamp and f"{content.stamp} {offer.encoding}".strip())
            attempt = content.stamp and f"{content.stamp} {means_for(content.format_name)} {self._readers.timeout_s}"
            if (failed := self.unread.get(offer.path)) and attempt and failed.attempt == attempt:
                raise DocumentError(failed.reason)
            is_kept = failed and content.stamp and failed.attempt == f"locked {content.stamp}"
            kept_bytes = self._shelf.unread.locked(offer.path) if is_kept else None
            content = content._replace(load=cache((lambda: kept_bytes) if kept_bytes else content.load))
            is_worth_noting = not content.is_web_page
            self._read_if_changed(offer, content, known)
        except (DocumentError, OSError) as exc:
            reason = f"cannot be read: {exc.strerror}" if isinstance(exc, OSError) else str(exc)
            attempt *= not isinstance(exc, ReaderDiedError | OSError)
            if isinstance(exc, PasswordError):  # it is tried again each time, and kept for whoever has its password
                locked = content.load()
                attempt = f"locked {content.stamp or hashlib.sha256(locked).hexdigest()}"
            unread, is_stored = Unread(offer.path, offer.source, attempt, reason), offer.path in self.known
            if (is_worth_noting or is_stored) and unread != self.unread.get(offer.path):
                self._shelf.unread.put(unread, locked)
            kept = ". Its earlier version stays in the collection" * is_stored
            self.report.skipped.append(Skipped(well_formed(offer.source), reason + kept))

    def _read_if_changed(self, offer: Offer, content: Content, known: FileRecord | None) -> None:
        reader = reader_with(content.format_name, known and encoding_in(known.reader))
        if known and content.stamp and known.stamp == content.stamp and _is_as_good(known.reader, reader):
            return self._keep(known, known)
        data = content.load()
        encoding = offer.encoding if offer.encoding and _may_need_encoding(content.format_name, data) else None
        version, reader = hashlib.sha256(data).hexdigest(), reader_with(content.format_name, encoding)
        record = FileRecord(offer.path, offer.source, content.stamp, content.device, version, reader, content.url)
        if known and known.version == version and _is_as_good(known.reader, reader):
            return self._keep(record, known)
        outline = self._shelf.outline_read_before(record) or self._readers.read(content.format_name, data, encoding)
        if content.is_web_page:
            if not outline.blocks:
                raise DocumentError(f"{NO_TEXT}. If it needs a browser or a login, save it as a PDF and ingest that")
            # A page's markup changes with every visit, so its version is that of its text.
            record = record._replace(version=hashlib.sha256(outline.text.encode()).hexdigest())
            if record == known:
                return self._keep(record, known)
        try:
            return self._waiting.append(prepared(record, data, outline))
        except DocumentError:
            # A file that was emptied says nothing any more. An empty upload is a mishap, and ours may be the only copy.
            self.drop([record.path] if content.is_in_a_folder else [])
            raise

    def _keep(self, record: FileRecord, known: FileRecord) -> None:
        if (record.stamp, record.device, record.url) != (known.stamp, known.device, known.url):
            self._shelf.restamp(record)
        self._shelf.unread.forget([record.path] if record.path in self.unread else [])
        self.report.unchanged.append(record.source)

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
            if (source := self._shelf.put(file, own, self._started)) is None:
                self.report.skipped.append(Skipped(file.record.source, "purged while it was being read"))
                continue
            self._shelf.unread.forget([file.record.path] if file.record.path in self.unread else [])
            (self.report.updated if file.record.path in self.known else self.report.added).append(source)
            self.report.warnings.extend(f"{source}: {warning}" for warning in file.outline.warnings)


def prepared(record: FileRecord, data: bytes, outline: Outline) -> ReadFile:
    excerpts = [Excerpt(outline, record.source, *span) for span in cut_passages(outline)]
    if not excerpts:
        raise DocumentError("; ".join([NO_TEXT, *outline.warnings]))
    return ReadFile(record, data, outline, excerpts, collect_terms("\n".join(each.with_topic for each in excerpts)))


def reader_with(format_name: str, encoding: str | None) -> str:
    return reader_of(format_name) + (f" as:{encoding}" if encoding else "")


def encoding_in(reader: str) -> str | None:
    return next((part.removeprefix("as:") for part in reader.split() if part.startswith("as:")), None)


def _may_need_encoding(format_name: str, data: bytes) -> bool:
    if size_limit(format_name) != MAX_TEXT_BYTES or format_name in _MAY_NEED_ENCODING:
        return format_name in _MAY_NEED_ENCODING
    try:
        return "\0" in data.decode() or b"\x1b$" in data  # UTF-16 with no mark, and Japanese that seems to be ASCII
    except UnicodeDecodeError:
        return not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def _is_as_good(stored_reader: str, reader: str) -> bool:
    """What OCR has read stays, even where OCR is no longer installed."""
    return reader in (stored_reader, stored_reader.replace(" ocr", ""))
