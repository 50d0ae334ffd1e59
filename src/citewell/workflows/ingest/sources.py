"""Brings a collection up to date with files, folders, web pages and uploads."""

import os
import stat
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from urllib.parse import urldefrag

from citewell.documents.formats import format_of
from citewell.domain import IngestReport
from citewell.errors import CitewellError, DocumentError, UsageError
from citewell.services.calls import is_web_address, without_password
from citewell.unicode import well_formed
from citewell.workflows.ingest.folders import Choice, files_under, gone_from
from citewell.workflows.ingest.intake import Content, Intake, Offer

# A file system may not tell apart two edits within this time.
_CLOCK_TICK_S = 2


def ingest(sources: Sequence[str], choice: Choice, intake: Intake, timeout_s: float | None) -> IngestReport:
    urls = list(dict.fromkeys(urldefrag(source.strip()).url for source in sources if is_web_address(source.strip())))
    roots = roots_of(sources)
    found = {path: name for root in roots for path, name in files_under(root, choice, intake.report.skipped.append)}
    if choice.include and roots and not found:
        raise UsageError(f"No file matches {', '.join(choice.include)}. Check the pattern, and put it in quotes.")
    devices = dict.fromkeys(intake.unread) | {path: record.device for path, record in intake.known.items()}
    gone = [path for root in roots for path in gone_from(root, devices, found, choice)]
    # Last, so that a renamed file need not be read again. First if a new file is to have its name.
    names = {*found.values()}
    intake.drop([path for path in gone if path in intake.known and intake.known[path].source in names])
    files = [Offer(path, name, partial(_file, path)) for path, name in found.items()]
    pages = [Offer(without_password(url), without_password(url), partial(_page, url, timeout_s)) for url in urls]
    intake.take_all(files + pages)
    intake.drop(gone)
    return intake.report


def upload_offer(name: str, data: bytes) -> Offer:
    """A file that came as a name and bytes. It replaces an earlier upload of the same name."""
    # A relative path, so that it is never that of a file which was ingested from disk.
    return Offer(f"uploads/{name}", name, partial(_upload, name, data))


def roots_of(sources: Sequence[str]) -> list[Path]:
    paths = [source for source in sources if not is_web_address(source.strip())]
    if any(not path or "://" in path for path in paths):
        raise UsageError("That is no path and no web address. Give a file, a folder or a page's https:// address.")
    return [_existing(Path(path)) for path in paths]


def _existing(path: Path) -> Path:
    try:
        return path.expanduser().resolve(strict=True)
    except (OSError, RuntimeError) as exc:
        if str(path).lower().startswith("www."):
            raise UsageError(f"Cannot find {path}. If it is a web page, start its address with https://.") from exc
        raise CitewellError(
            f"Cannot find {path}. Check the path, and that its drive is mounted. Nothing was changed."
        ) from exc


def _file(path: str) -> Content:
    status = (file := Path(path)).stat()
    if not stat.S_ISREG(status.st_mode):
        raise DocumentError("not a regular file. If it is a link to a folder, ingest that folder too")
    if well_formed(path) != path:
        raise DocumentError("its name is not valid Unicode. Rename it")
    return Content(format_of(file, status.st_size), file.read_bytes, _stamp(status), str(status.st_dev))


def _upload(name: str, data: bytes) -> Content:
    return Content(format_of(PurePosixPath(name), len(data)), lambda: data)


def _page(url: str, timeout_s: float | None) -> Content:
    from citewell.services.pages import fetch_page

    format_name, data = fetch_page(url, timeout_s)
    return Content(format_name, lambda: data, is_web_page=True)


def _stamp(status: os.stat_result) -> str:
    """Empty for a file so fresh that a further edit might not change it.

    Any edit changes it, but for one on Windows that keeps the size and sets the time back.
    """
    if 0 <= time.time() - status.st_mtime < _CLOCK_TICK_S:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
