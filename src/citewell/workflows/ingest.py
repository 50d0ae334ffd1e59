"""Brings a collection up to date with files, folders and web pages."""

import hashlib
import os
import stat
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from urllib.parse import urldefrag

import numpy as np

from citewell.documents.formats import READER_VERSION, format_of, read_document
from citewell.documents.lexicon import collect_terms
from citewell.documents.outline import Outline
from citewell.documents.passages import Excerpt, cut_passages
from citewell.domain import IngestReport, Skipped
from citewell.errors import CitewellError, DocumentError, UsageError
from citewell.models.encoder import Floats
from citewell.services.calls import is_web_address, without_password
from citewell.store.shelf import FileRecord, ReadFile, Shelf

OnProgress = Callable[[float, int, str], None]
Embed = Callable[[Sequence[str]], Floats]
_Read = Callable[[str, FileRecord | None], None]

# Enough passages to keep every core busy, and few enough to lose little to Ctrl-C.
_BATCH = 32
# A file system may not tell apart two edits within this time.
_CLOCK_TICK_S = 2


def ingest(
    sources: Sequence[str], shelf: Shelf, embed: Embed, on_progress: OnProgress, timeout_s: float | None
) -> IngestReport:
    """`on_progress` gets the files done, the files in all, and the source in hand."""
    urls = list(dict.fromkeys(urldefrag(source.strip()).url for source in sources if is_web_address(source.strip())))
    paths = [source for source in sources if not is_web_address(source.strip())]
    if any(not path or "://" in path for path in paths):
        raise UsageError("That is no path and no web address. Give a file, a folder or a page's https:// address.")
    return _Ingest(shelf, embed, on_progress).run([Path(path) for path in paths], urls, timeout_s)


def ingest_uploads(
    files: Sequence[tuple[str, bytes]], shelf: Shelf, embed: Embed, on_progress: OnProgress
) -> IngestReport:
    """Files that came as a name and bytes. One of the same name as an earlier upload replaces it."""
    return _Ingest(shelf, embed, on_progress).run_uploads(files)


class _Ingest:
    def __init__(self, shelf: Shelf, embed: Embed, on_progress: OnProgress) -> None:
        self._shelf = shelf
        self._embed = embed
        self._on_progress = on_progress
        self._report = IngestReport()
        self._known = shelf.files()
        self._waiting: list[ReadFile] = []
        self._total = 0
        self._seen = 0

    def run(self, paths: Sequence[Path], urls: Sequence[str], timeout_s: float | None) -> IngestReport:
        roots = [_existing(path) for path in paths]
        found = {file: source for root in roots for file, source in self._files_under(root)}
        self._drop([record for root in roots for record in _deleted_under(root, self._known.values())])
        jobs = [(str(file), source, partial(self._read_file, file)) for file, source in found.items()]
        jobs += [
            (without_password(url), without_password(url), partial(self._read_page, url, timeout_s)) for url in urls
        ]
        return self._take_all(jobs)

    def run_uploads(self, files: Sequence[tuple[str, bytes]]) -> IngestReport:
        first: dict[str, bytes] = {}
        for name, data in files:
            if first.setdefault(name, data) != data:
                self._report.skipped.append(Skipped(name, "another file of this upload has the same name. Rename one"))
        # A relative path, so that it is never that of a file which was ingested from disk.
        return self._take_all(
            [(f"uploads/{name}", name, partial(self._read_upload, name, first[name])) for name in first]
        )

    def _take_all(self, jobs: Sequence[tuple[str, str, _Read]]) -> IngestReport:
        self._total = len(jobs)
        for path, source, read in jobs:
            self._on_progress(self._seen - len(self._waiting), self._total, source)
            self._take(path, source, read)
            self._seen += 1
            if sum(len(waiting.excerpts) for waiting in self._waiting) >= _BATCH:
                self._store_waiting()
        self._store_waiting()
        self._on_progress(self._total, self._total, "")
        return self._report

    def _files_under(self, root: Path) -> Iterator[tuple[Path, str]]:
        if not root.is_dir():
            yield root, root.name
            return

        def unreadable(error: OSError) -> None:
            self._report.skipped.append(Skipped(error.filename, f"cannot be listed: {error.strerror}"))

        for folder, folders, names in os.walk(root, onerror=unreadable):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            links = [name for name in folders if Path(folder, name).is_symlink()]
            for name in sorted(names + links):
                if not name.startswith((".", "~$")):
                    yield Path(folder, name), Path(folder, name).relative_to(root).as_posix()

    def _take(self, path: str, source: str, read: _Read) -> None:
        known = self._known.get(path)
        source = known.source if known else source
        try:
            read(source, known)
        except (DocumentError, OSError) as exc:
            reason = f"cannot be read: {exc.strerror}" if isinstance(exc, OSError) else str(exc)
            kept = ". Its earlier version stays in the collection" if known else ""
            self._report.skipped.append(Skipped(source.encode(errors="replace").decode(), reason + kept))

    def _read_file(self, file: Path, source: str, known: FileRecord | None) -> None:
        status = file.stat()
        if not stat.S_ISREG(status.st_mode):
            raise DocumentError("not a regular file. If it is a link to a folder, ingest that folder too")
        if str(file).encode(errors="replace").decode() != str(file):
            raise DocumentError("its name is not valid Unicode. Rename it")
        format_name = format_of(file, status.st_size)
        reader, stamp = f"{format_name} {READER_VERSION}", _stamp(status)
        if known and stamp and (known.stamp, known.reader) == (stamp, reader):
            self._report.unchanged.append(source)
            return
        data = file.read_bytes()
        record = FileRecord(str(file), source, stamp, str(status.st_dev), hashlib.sha256(data).hexdigest(), reader)
        self._read_if_changed(record, format_name, data, known)

    def _read_upload(self, name: str, data: bytes, source: str, known: FileRecord | None) -> None:
        format_name, version = format_of(PurePosixPath(name), len(data)), hashlib.sha256(data).hexdigest()
        record = FileRecord(f"uploads/{name}", source, "", "", version, f"{format_name} {READER_VERSION}")
        self._read_if_changed(record, format_name, data, known)

    def _read_if_changed(self, record: FileRecord, format_name: str, data: bytes, known: FileRecord | None) -> None:
        if known and (known.version, known.reader) == (record.version, record.reader):
            if record != known:
                self._shelf.restamp(record)
            self._report.unchanged.append(record.source)
            return
        self._queue(record, data, read_document(format_name, data), known)

    def _read_page(self, url: str, timeout_s: float | None, source: str, known: FileRecord | None) -> None:
        from citewell.services.pages import fetch_page

        format_name, data = fetch_page(url, timeout_s)
        outline = read_document(format_name, data)
        if not outline.blocks:
            raise DocumentError("holds no text. If it needs a browser or a login, save it as a PDF and ingest that")
        # A page's markup changes with every visit, so its version is that of its text.
        version = hashlib.sha256(outline.text.encode()).hexdigest()
        record = FileRecord(without_password(url), source, "", "", version, f"{format_name} {READER_VERSION}")
        if record == known:
            self._report.unchanged.append(source)
        else:
            self._queue(record, data, outline, known)

    def _queue(self, record: FileRecord, data: bytes, outline: Outline, known: FileRecord | None) -> None:
        source = record.source
        excerpts = [Excerpt(outline, source, *span) for span in cut_passages(outline)]
        if excerpts:
            terms = collect_terms("\n".join(excerpt.with_topic for excerpt in excerpts))
            self._waiting.append(ReadFile(record, data, outline, excerpts, terms))
        else:
            self._drop([known] if known else [])
            self._report.skipped.append(Skipped(source, "holds no text"))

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
            (self._report.updated if file.record.path in self._known else self._report.added).append(source)
            self._report.warnings.extend(f"{source}: {warning}" for warning in file.outline.warnings)

    def _drop(self, records: list[FileRecord]) -> None:
        if records:
            self._shelf.remove([record.path for record in records])
            self._report.removed.extend(record.source for record in dict.fromkeys(records))


def _existing(path: Path) -> Path:
    try:
        return path.expanduser().resolve(strict=True)
    except (OSError, RuntimeError) as exc:
        if str(path).lower().startswith("www."):
            raise UsageError(f"Cannot find {path}. If it is a web page, start its address with https://.") from exc
        raise CitewellError(
            f"Cannot find {path}. Check the path, and that its drive is mounted. Nothing was changed."
        ) from exc


def _stamp(status: os.stat_result) -> str:
    """Changes with every edit. Empty for a file so fresh that a further edit might not change it."""
    if time.time() - status.st_mtime < _CLOCK_TICK_S:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _deleted_under(root: Path, records: Iterable[FileRecord]) -> list[FileRecord]:
    deleted = [record for record in records if Path(record.path).is_relative_to(root) and _is_gone(Path(record.path))]
    for record in deleted:
        folder = next(parent for parent in Path(record.path).parents if parent.is_dir())
        # An unmounted drive leaves an empty folder behind, mostly on another device than its files were.
        looks_unmounted = str(folder.stat().st_dev) != record.device or (folder == root and len(deleted) > 1)
        if looks_unmounted and not any(folder.iterdir()):
            raise CitewellError(
                f"{folder} is now empty, so its drive may not be mounted. Nothing was changed. "
                "Mount the drive or, if the files are really gone, drop them with: citewell docs remove"
            )
    return deleted


def _is_gone(file: Path) -> bool:
    try:
        return not stat.S_ISREG(file.stat().st_mode)
    except OSError as exc:
        return isinstance(exc, FileNotFoundError | NotADirectoryError)
