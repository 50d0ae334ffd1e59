"""Reads the stored files again after an upgrade, since an earlier reader may have stored wrong text."""

import logging
import threading
import time

import numpy as np

from citewell.documents import formats
from citewell.documents.isolated import Readers
from citewell.errors import DocumentError
from citewell.ingest.intake import encoding_in, prepared, reader_with
from citewell.language.words import counted
from citewell.models.runtime import Embed
from citewell.store.readings import Readings
from citewell.store.shelf import FileRecord

_BETWEEN_NOTES_S = 10

_log = logging.getLogger("citewell")


class Rereading:
    """It works from the bytes in the store, so no file is needed."""

    def __init__(self, readings: Readings, embed: Embed, timeout_s: float) -> None:
        self._readings, self._embed, self._timeout_s = readings, embed, timeout_s
        self._lock = threading.Lock()
        self._checked: str | None = None

    def catch_up(self) -> None:
        """Returns when every document has been read by today's readers, or marked as one that cannot be."""
        if (revision := self._readings.revision()) == self._checked:
            return
        with self._lock:
            if behind := self._readings.behind(formats.READER_VERSION):
                self._read_all(behind)
            self._checked = revision

    def _read_all(self, behind: list[tuple[int, FileRecord]]) -> None:
        _log.info(
            f"Reading {counted(len(behind), 'document')} again, as this citewell reads files better. It is done once."
        )
        noted = time.monotonic()
        with Readers(self._timeout_s) as readers:
            for done, (document, record) in enumerate(behind):
                if time.monotonic() - noted > _BETWEEN_NOTES_S:
                    _log.info(f"Read again: {done:,} of {len(behind):,}")
                    noted = time.monotonic()
                self._read(document, record, readers)

    def _read(self, document: int, old: FileRecord, readers: Readers) -> None:
        if not (stored := self._readings.load(document, old)):
            return
        format_name, encoding = old.reader.split()[0], encoding_in(old.reader)
        record = old._replace(reader=reader_with(format_name, encoding))
        try:
            outline = self._readings.shelf.outline_read_before(record)
            file = prepared(record, stored.original, outline or readers.read(format_name, stored.original, encoding))
            # What OCR has read stays, even where OCR is no longer installed.
            if "ocr" in old.reader.split() and not formats.has_ocr() and file.outline.gaps:
                raise DocumentError("; ".join(file.outline.gaps))
        except DocumentError as exc:
            warning = f"its text is as an earlier citewell read it, since it cannot be read again: {exc}"
            _log.warning(f"{old.source}: {warning}")
            self._readings.keep(document, old, record.reader, warning)
            return
        texts = [excerpt.with_topic for excerpt in file.excerpts]
        new = [text for text in dict.fromkeys(texts) if text not in stored.vectors]
        vectors = stored.vectors | dict(zip(new, self._embed(new) if new else (), strict=True))
        self._readings.replace(document, old, file, np.stack([vectors[text] for text in texts]))
