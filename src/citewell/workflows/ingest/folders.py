"""Lists a folder's files, and tells which of those that it had are gone."""

import errno
import os
import re
import stat
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from citewell.domain import Skipped
from citewell.errors import CitewellError
from citewell.store.index import matches
from citewell.unicode import well_formed

# Hidden files, lock files, editors' copies, unfinished downloads, and what systems leave in folders.
_CLUTTER = re.compile(
    r"(?:\.|~\$).*|#.*#|.*(?:~|\.(?:tmp|lock|lck|swp|part|crdownload))"
    r"|thumbs\.db|desktop\.ini|__macosx|\$recycle\.bin|system volume information",
    re.IGNORECASE | re.DOTALL,
)


class Choice(NamedTuple):
    """Globs, for a file's path within its folder, its name, or the name of a folder above it."""

    include: Sequence[str] = ()
    exclude: Sequence[str] = ()

    def leaves_out(self, name: str) -> bool:
        return any(_names(glob, name) for glob in self.exclude)

    def wants(self, name: str) -> bool:
        return not self.leaves_out(name) and (not self.include or any(_names(glob, name) for glob in self.include))


def is_clutter(name: str) -> bool:
    return bool(_CLUTTER.fullmatch(name))


def files_under(root: Path, choice: Choice, skip: Callable[[Skipped], None]) -> Iterator[tuple[str, str]]:
    """Each file's path and its name within `root`."""
    if not root.is_dir():
        yield str(root), root.name
        return
    pending = [(str(root), "")]
    while pending:
        folder, prefix = pending.pop()
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as exc:
            skip(Skipped(well_formed(folder), f"cannot be listed: {exc.strerror}"))
            continue
        inner = []
        for entry in entries:
            name = prefix + entry.name
            if is_clutter(entry.name) or choice.leaves_out(name) or (entry.is_symlink() and _loops(entry.path, root)):
                continue
            if entry.is_dir(follow_symlinks=False):
                inner.append((entry.path, f"{name}/"))
            elif choice.wants(name):
                yield entry.path, name
        pending += reversed(inner)


def gone_from(root: Path, devices: Mapping[str, str | None], listed: Mapping[str, str], choice: Choice) -> list[str]:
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
    return deleted + [path for path in unlisted if choice.leaves_out(Path(path).relative_to(root).as_posix())]


def _names(glob: str, name: str) -> bool:
    parts, glob = name.split("/"), glob.replace("\\", "/").removeprefix("**/")
    return any(matches("/".join(parts[at:]), glob) or matches(parts[at], glob.rstrip("/")) for at in range(len(parts)))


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
        return not stat.S_ISREG(file.stat().st_mode)
    except OSError as exc:
        return isinstance(exc, FileNotFoundError | NotADirectoryError)
