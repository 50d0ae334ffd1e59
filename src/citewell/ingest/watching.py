"""Ingests again whenever the files change."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import watchfiles

from citewell.addresses import is_remote, is_web_address
from citewell.domain import IngestReport
from citewell.errors import CitewellError, UsageError
from citewell.ingest.folders import is_clutter
from citewell.ingest.sources import roots_of

# A network drive sends no news of what other machines do, so the folders are also looked over this often.
_RESCAN_S = 30
_REMOTE_POLL_S = 10
_QUIET_MS = 300
_RETRY_S = 2


# It takes some of the sources, and whether this is the first time.
Ingest = Callable[[Sequence[str], bool], IngestReport]


def watch(sources: Sequence[str], ingest: Ingest, stop: threading.Event | None) -> Iterator[IngestReport]:
    if any(is_web_address(source.strip()) for source in sources):
        raise UsageError("A web page cannot be watched. Ingest it without --watch.")
    remote = [source for source in sources if is_remote(source.strip())]
    # Each remote folder by itself, so that one which is down holds up no other.
    groups = [tuple(each for each in sources if each not in remote), *((each,) for each in remote)]
    wakings = _wakings(roots_of(sources), _REMOTE_POLL_S if remote else _RESCAN_S, stop or threading.Event())
    return _reports(ingest, [*filter(None, groups)], wakings)


def _reports(ingest: Ingest, groups: Sequence[tuple[str, ...]], wakings: Iterator[None]) -> Iterator[IngestReport]:
    yield (first := ingest([source for group in groups for source in group], True))
    last, troubles = dict.fromkeys(groups, first), dict.fromkeys(groups, "")
    for group in (group for _ in wakings for group in groups):
        try:
            report, troubles[group] = ingest(group, False), ""
        except CitewellError as exc:  # a drive that is away may come back
            if troubles[group] != str(exc):
                logging.getLogger("citewell").warning("%s Still watching.", exc)
            troubles[group] = str(exc)
            continue
        newly_skipped = [each for each in report.skipped if each not in last[group].skipped]
        if report.added or report.updated or report.removed or newly_skipped:
            yield report.model_copy(update={"skipped": newly_skipped})
        last[group] = report


def _wakings(roots: Sequence[Path], rescan_s: int, stop: threading.Event) -> Iterator[None]:
    """Also at once each time that the watching starts, for what changed before it did."""
    while not roots and not stop.wait(rescan_s):
        yield
    while not stop.is_set():
        # An editor saves by putting a new file in the old one's place, which only its folder sees.
        folders = {root if root.is_dir() else root.parent for root in roots}
        changes = watchfiles.watch(
            *folders,
            watch_filter=lambda _, path: not is_clutter(Path(path).name),
            step=_QUIET_MS,
            stop_event=stop,
            rust_timeout=1000,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        try:
            for seconds, changed in enumerate(changes):
                if changed or seconds % rescan_s == 0:
                    yield
        except (OSError, RuntimeError):  # the folder is gone, or the system watches no more files
            stop.wait(_RETRY_S)
            yield
