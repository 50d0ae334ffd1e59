"""Brings a collection up to date with files, local and remote folders, web pages and uploads."""

import io
import os
import re
import stat
import time
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING
from urllib.parse import urldefrag

from citewell.addresses import is_remote, is_web_address, without_password
from citewell.documents.formats import format_of
from citewell.domain import IngestReport, Skipped
from citewell.errors import CitewellError, DocumentError, UsageError
from citewell.ingest.choices import Choice, is_within
from citewell.ingest.code import is_own_output
from citewell.ingest.folders import CLOCK_TICK_S, Listing, as_on_disk, gone_from
from citewell.ingest.intake import Content, Intake, Offer
from citewell.ingest.moves import Move
from citewell.ingest.remembering import Remembered
from citewell.ingest.renames import renamed
from citewell.settings import Settings
from citewell.store.folders import moved_to
from citewell.store.shelf import Shelf
from citewell.unicode import well_formed

if TYPE_CHECKING:
    from citewell.ingest.remote import RemoteFolder


def ingest(sources: Sequence[str], choice: Choice, shelf: Shelf, intake: Intake, settings: Settings) -> IngestReport:
    addresses = (urldefrag(source.strip()).url for source in sources if is_web_address(source.strip()))
    urls, local = {without_password(url): url for url in addresses}, roots_of(sources)
    remote = [_remote(source, settings, intake) for source in sources if is_remote(source.strip())]
    roots = [*map(str, local), *(each.root for each in remote)]
    remembered = Remembered(shelf, roots, [*urls], choice)

    def listed() -> Listing:
        listing = Listing(remembered.rules(), intake.known, remembered.unrecorded())
        for root in local:
            listing.add_local(root)
        for each in remote:
            listing.add(each.root, each.entries if each.is_folder else None)
        return listing

    def look(path: str) -> Content:
        return next((each.look for each in remote if is_within(path, each.root)), _file)(path)

    listing = listed()
    has_a_folder = any(root.is_dir() for root in local) or any(each.is_folder for each in remote)
    if choice.include and has_a_folder and not listing.found:
        raise UsageError(f"No file matches {', '.join(choice.include)}. Check the pattern, and put it in quotes.")
    on_disk = {path: name for path, name in listing.found.items() if not is_remote(path)}
    if remembered.follow_others(on_disk, is_new=not intake.known):
        intake.look_again()
    moves = remembered.follow_moves(on_disk, intake.known)
    outworn = [path for move in moves for path in _follow(move, on_disk, shelf, intake)]
    if moves or remembered.rules().folders != listing.rules.folders:
        listing = listed()
    found, rules = listing.found, listing.rules
    devices = dict.fromkeys(intake.unread) | {path: record.device for path, record in intake.known.items()}
    gone = outworn + [path for root in local for path in gone_from(root, devices, found, rules)]
    gone += [path for each in remote for path in each.gone(devices, listing)]
    intake.report.warnings.extend(note for each in remote for note in each.notes)
    intake.report.warnings.extend(map(well_formed, [*remembered.notes, *remembered.told(rules), *listing.notes()]))
    intake.report.skipped.extend(Skipped(well_formed(folder), why) for folder, why in listing.unlistable.items())
    remembered.save()
    if not choice.include:  # what was once taken in must not go stale because it is not listed
        unlisted = sorted(intake.known.keys() - found.keys() - {*gone})
        found |= {path: intake.known[path].source for path in unlisted if any(is_within(path, root) for root in roots)}
    # Last, so that a renamed file need not be read again. First if a new file is to have its name.
    names = {*found.values()}
    intake.drop([path for path in gone if path in intake.known and intake.known[path].source in names])
    files = [Offer(path, name, partial(look, path), rules.encoding_of(path)) for path, name in found.items()]
    pages = [
        Offer(name, name, partial(_page, url, settings.timeout), rules.encoding_of(name)) for name, url in urls.items()
    ]
    intake.take_all(files + pages)
    dropped = [intake.known[path] for path in gone if path in intake.known]
    for source, version in renamed(dropped, intake.report.added, shelf):
        shelf.add_former(source, version)
    intake.drop(gone)
    return intake.report


def _remote(address: str, settings: Settings, intake: Intake) -> "RemoteFolder":
    from citewell.ingest.remote import RemoteFolder  # each use of --docs comes this way, and fsspec is slow to import

    return RemoteFolder(address, settings, intake.known)


def _follow(move: Move, found: Mapping[str, str], shelf: Shelf, intake: Intake) -> list[str]:
    """Gives the documents that cannot follow, since their file is stored already or is to have another name."""
    paths, outworn = {}, []
    for path, record in intake.known.items():
        if new := moved_to(path, move.old, move.new):
            if new in intake.known or (new in found and not Path(new).as_posix().endswith(f"/{record.source}")):
                outworn.append(path)
            else:
                paths[path] = new
    shelf.move(paths, str(Path(move.new).stat().st_dev))
    shelf.unread.forget([path for path in intake.unread if is_within(path, move.old)])
    intake.look_again()
    return outworn


def upload_offer(name: str, data: bytes) -> Offer:
    """A file that came as a name and bytes. It replaces an earlier upload of the same name."""
    # A relative path, so that it is never that of a file which was ingested from disk.
    return Offer(f"uploads/{name}", name, partial(_upload, name, data))


def roots_of(sources: Sequence[str]) -> list[Path]:
    """Those on this machine."""
    paths = [source for source in sources if not (is_web_address(source.strip()) or is_remote(source.strip()))]
    if any(not path or "://" in path for path in paths):
        raise UsageError("That is no path and no web address. Give a file, a folder or a page's https:// address.")
    return [_existing(Path(path)) for path in paths]


def _existing(path: Path) -> Path:
    try:
        return as_on_disk(path.expanduser().resolve(strict=True))
    except (OSError, RuntimeError) as exc:
        if str(path).lower().startswith("www."):
            raise UsageError(f"Cannot find {path}. If it is a web page, start its address with https://.") from exc
        if re.match(r"[\w.-]+@[\w.-]+:", str(path)):
            raise UsageError(f"Cannot find {path}. For a folder over SSH, write sftp://USER@HOST/FOLDER.") from exc
        raise CitewellError(
            f"Cannot find {path}. Check the path, and that its drive is mounted. Nothing was changed."
        ) from exc


def _file(path: str) -> Content:
    status = (file := Path(path)).stat()
    if not stat.S_ISREG(status.st_mode):
        raise DocumentError("not a regular file. If it is a link to a folder, ingest that folder too")
    if well_formed(path) != path:
        raise DocumentError("its name is not valid Unicode. Rename it")
    return Content(
        format_of(file, status.st_size), file.read_bytes, _stamp(status), str(status.st_dev), is_in_a_folder=True
    )


def _upload(name: str, data: bytes) -> Content:
    if "/" in name and is_own_output(name, lambda: io.BytesIO(data)):
        raise DocumentError(
            "a questionnaire that citewell filled, which is no evidence. To take it in, upload it alone"
        )
    return Content(format_of(PurePosixPath(name), len(data)), lambda: data)


def _page(url: str, timeout_s: float | None) -> Content:
    from citewell.services.pages import fetch_page

    format_name, data = fetch_page(url, timeout_s)
    return Content(format_name, lambda: data, is_web_page=True)


def _stamp(status: os.stat_result) -> str:
    """Empty for a file so fresh that a further edit might not change it.

    Any edit changes it, but for one on Windows that keeps the size and sets the time back.
    """
    if 0 <= time.time() - status.st_mtime < CLOCK_TICK_S:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
