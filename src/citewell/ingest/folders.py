"""Lists a folder's files, and tells which of those that it had are gone."""

import errno
import io
import os
import re
import stat
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Container, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, NamedTuple

from citewell.addresses import is_remote
from citewell.errors import CitewellError
from citewell.ingest.choices import Rules
from citewell.ingest.code import (
    GENERATED,
    OWN_OUTPUT,
    SOURCE,
    holds_code,
    is_generated,
    is_own_output,
    kind_of,
)
from citewell.ingest.unrecorded import Unrecorded
from citewell.language.words import counted
from citewell.unicode import well_formed

# Hidden files, lock files, editors' copies, unfinished downloads, and what systems leave in folders.
_CLUTTER = re.compile(
    r"(?:\.|~\$).*|#.*#|.*(?:~|\.(?:tmp|lock|lck|swp|part|crdownload))"
    r"|thumbs\.db|desktop\.ini|__macosx|\$recycle\.bin|system volume information",
    re.IGNORECASE | re.DOTALL,
)

# A file system may not tell apart two edits within this time.
CLOCK_TICK_S = 2

_LEFT_OUT = "earlier left-out file"
_EXAMPLES = 3


def is_clutter(name: str) -> bool:
    return bool(_CLUTTER.fullmatch(name))


class Entry(NamedTuple):
    """A link that leads nowhere new `is_needless`."""

    name: str
    path: str
    is_folder: bool
    is_needless: bool = False


Scan = Callable[[str], list[Entry]]


@dataclass
class Listing:
    """`found` has each file's name within its root, by its path. A file in `stored` is kept up to date."""

    rules: Rules
    stored: Container[str]
    unrecorded: Unrecorded
    found: dict[str, str] = field(default_factory=dict)
    unlistable: dict[str, str] = field(default_factory=dict)
    _passed_over: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def add(self, root: str, scan: Scan | None) -> None:
        """With nothing to `scan` it with, the root is a file."""
        if self.rules.leaves_out(root):
            return
        if not scan:
            self.found[root] = Path(root).name
            return
        pending = [(root, "", False)]
        while pending:
            pending += reversed(self._add_folder(scan, *pending.pop()))

    def add_local(self, root: Path) -> None:
        def scan(folder: str) -> list[Entry]:
            return [
                Entry(
                    x.name, x.path, x.is_dir(follow_symlinks=False), x.is_symlink() and self._is_needless(x.path, root)
                )
                for x in os.scandir(folder)
            ]

        self.add(str(root), scan if root.is_dir() else None)

    def notes(self) -> list[str]:
        kinds = [
            f"{counted(len(names), kind)} ({', '.join(names[:_EXAMPLES])}{', …' * (len(names) > _EXAMPLES)})"
            for kind, names in self._passed_over.items()
        ]
        how = " To take one in, ingest it by its path, or match it with --include." * bool(
            self._passed_over.keys() - {SOURCE}
        )
        how += (
            " An earlier citewell left those files out, and stored no patterns. Give your --exclude or --include once "
            "more, or --forget-patterns to read them all."
        ) * (_LEFT_OUT in self._passed_over)
        return [well_formed(f"Passed over {'; '.join(kinds)}.{how}")] * bool(kinds)

    def _add_folder(self, scan: Scan, folder: str, prefix: str, is_under_code: bool) -> list[tuple[str, str, bool]]:
        """Gives the folders in it."""
        try:
            entries = sorted(scan(folder))
        except OSError as exc:
            self.unlistable[folder] = f"cannot be listed: {exc.strerror}"
            return []
        entries = [entry for entry in entries if not is_clutter(entry.name)]
        is_code = holds_code(Path(folder).name, [entry.name for entry in entries], is_under_code=is_under_code)
        inner = []
        left_out = self.unrecorded.among(folder, [each.path for each in entries if not each.is_folder])
        for entry in entries:
            path, name = entry.path, prefix + entry.name
            if self.rules.leaves_out(path) or entry.is_needless:
                continue
            if not entry.is_folder:
                self._add_file(path, name, is_code, was_left_out=path in left_out)
            elif is_generated(path, is_in_code=is_code) and not self.rules.asks_for_folder(path):
                self._passed_over[GENERATED].append(name)
            else:
                inner.append((path, f"{name}/", is_code))
        return inner

    def _add_file(self, path: str, name: str, is_in_code: bool, *, was_left_out: bool) -> None:
        if (is_included := self.rules.includes(path)) is False:
            return
        kind = None if path in self.stored else kind_of(name, is_in_code=is_in_code)
        kind = None if is_included and kind != SOURCE else kind
        if not kind and path not in self.stored:
            if was_left_out:
                kind = _LEFT_OUT
            elif not is_remote(path) and is_own_output(name, lambda: _opened(path)):
                kind = OWN_OUTPUT
        if kind:
            self._passed_over[kind].append(name)
        else:
            self.found[path] = name

    def _is_needless(self, link: str, root: Path) -> bool:
        return _loops(link, root) or self.rules.leaves_out(os.path.realpath(link))


def as_on_disk(path: Path) -> Path:
    """The path as its folders spell it. macOS opens a file under any letter case, and keeps the one that was typed."""
    if path.parent == path:
        return path
    parent = as_on_disk(path.parent)
    with suppress(OSError):
        if path.name.swapcase() != path.name and os.path.lexists(parent / path.name.swapcase()):
            names = {each.name for each in parent.iterdir()}
            alike = (name for name in names if _folded(name) == _folded(path.name))
            return parent / (path.name if path.name in names else next(alike, path.name))
    return parent / path.name


def gone_from(root: Path, devices: Mapping[str, str | None], listed: Mapping[str, str], rules: Rules) -> list[str]:
    """Of the paths in `devices`, those under `root` that are deleted or now left out. A stored one has its device."""
    unlisted = [path for path in devices if path not in listed and Path(path).is_relative_to(root)]
    deleted = [path for path in unlisted if _is_gone(Path(path))]
    stored = [path for path in deleted if devices[path] is not None]
    for path in stored:
        folder = next(parent for parent in Path(path).parents if parent.is_dir())
        # An unmounted drive leaves an empty folder behind, mostly on another device than its files were.
        looks_unmounted = str(folder.stat().st_dev) != devices[path] or (folder == root and len(stored) > 1)
        if looks_unmounted and not any(folder.iterdir()):
            raise CitewellError(
                f"{folder} is now empty, so its drive may not be mounted. Nothing was changed. "
                "Mount the drive or, if the files are really gone, drop them with: citewell docs remove"
            )
    return deleted + [path for path in unlisted if rules.leaves_out(path) or rules.leaves_out(os.path.realpath(path))]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _opened(path: str) -> BinaryIO:
    return Path(path).open("rb") if Path(path).is_file() else io.BytesIO()  # a pipe would never answer


def _loops(link: str, root: Path) -> bool:
    """Whether a link leads to itself, or to a folder whose files are listed anyway or lie above."""
    try:
        if not stat.S_ISDIR(Path(link).stat().st_mode):
            return False
    except OSError as exc:
        return exc.errno == errno.ELOOP
    target = Path(link).resolve()
    return target.is_relative_to(root) or root.is_relative_to(target)


def _is_gone(file: Path) -> bool:
    try:
        return not stat.S_ISREG(file.stat().st_mode) or str(as_on_disk(file)) != str(file)
    except OSError as exc:
        return isinstance(exc, FileNotFoundError | NotADirectoryError)
