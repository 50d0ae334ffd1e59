"""Recognises a folder that was moved or renamed, by its identity on the disk or by its files.

A false move gives one folder's documents to another, so a likeness is only reported.
"""

import ctypes
import hashlib
import os
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from citewell.documents.formats import FORMATS
from citewell.ingest.choices import Rules, handed_down, is_within
from citewell.ingest.folders import as_on_disk
from citewell.store.folders import Folder, StoredFile

_PLACES_TRIED = 5
# The clock that dates files lags by up to this.
_LAG_S = 0.01
_HERE, _BIRTH_TIME, _BIRTH_TIME_AT = -100, 0x800, slice(80, 92)  # of Linux's statx


class Move(NamedTuple):
    """With no `proof`, the new folder only resembles the old one."""

    old: str
    new: str
    proof: Literal["identity", "files"] | None


def identity_of(folder: str) -> str:
    """It stays with a folder that is renamed, and a copy has another. Empty where the system cannot tell."""
    try:
        status = Path(folder).stat()
    except OSError:
        return ""
    born = ""
    if sys.platform == "linux":
        # Linux gives a deleted folder's number to the next, and Python does not offer the time of birth there.
        found, statx = ctypes.create_string_buffer(256), getattr(_c_library(), "statx", None)
        if not statx or statx(_HERE, os.fsencode(folder), 0, _BIRTH_TIME, found) or not any(found.raw[_BIRTH_TIME_AT]):
            return ""
        born = found.raw[_BIRTH_TIME_AT].hex()
    return f"{status.st_dev} {status.st_ino} {born}" if status.st_ino else ""


def moves_to(
    roots: Sequence[str], found: Collection[str], stored: Mapping[str, StoredFile], remembered: Sequence[Folder]
) -> list[Move]:
    """`found` are the files under `roots`. A copy is no move, since its original is still there."""
    identities = {folder.path: folder.identity for folder in remembered if not folder.origin}
    moves, places = list[Move](), None
    vanished = {*_vanished(roots, found, stored, remembered)}
    # Another folder may have taken its name.
    replaced = {path for path, identity in identities.items() if identity and identity != identity_of(path)}
    for old in sorted(vanished | replaced - {*roots}, key=len):
        if any(is_within(old, move.old) for move in moves):
            continue
        places = places or _Places(roots, found)
        files = {path[len(old) :].lstrip(os.sep): file for path, file in stored.items() if is_within(path, old)}
        if new := places.with_identity(identities.get(old, "")):
            moves += [Move(old, new, "identity")] * (new != old)
        elif old in vanished and (new := places.with_files(old, files)):
            others = {path[len(new) :].lstrip(os.sep) for path in found if is_within(path, new)} - files.keys()
            is_same = not _any_wanted(old, others, Rules(remembered)) and _has_arrived(new, files)
            is_mounted = _is_mounted(old, {file.device for file in files.values()})
            moves.append(Move(old, new, "files" if is_same and is_mounted else None))
    return moves


def _vanished(
    roots: Sequence[str], found: Collection[str], stored: Mapping[str, StoredFile], remembered: Sequence[Folder]
) -> Iterator[str]:
    """What moves within a root is seen file by file, unless it has choices of its own or a pattern names it."""
    unlisted = [(path, file) for path, file in stored.items() if path not in found and os.path.isabs(path)]  # noqa: PTH117
    depths = {(os.path.dirname(path), file.source.count("/")) for path, file in unlisted}  # noqa: PTH120
    holders = {str(each) for folder, depth in depths for each in [Path(folder), *Path(folder).parents][: depth + 1]}
    candidates = {each for each in holders if not any(is_within(each, root) for root in roots)}
    named = {folder.path for folder in remembered if Path(folder.path).is_absolute()}
    excluding = [folder for folder in remembered if folder.exclude]
    candidates |= {path for path in holders for each in excluding if handed_down(each, path).exclude != each.exclude}
    for folder in candidates | named:
        if any(is_within(root, folder) for root in roots):
            continue
        if not os.path.lexists(folder) or str(as_on_disk(Path(folder))) != folder:
            yield folder
        elif (
            folder in named
            and folder in holders
            and not any(os.path.lexists(each) for each in stored if is_within(each, folder))
        ):
            yield folder  # its files may have been moved out of it


class _Places:
    """Where a folder may be now."""

    def __init__(self, roots: Sequence[str], found: Collection[str]) -> None:
        self._found, self._roots = found, roots
        self._named: dict[str, list[Path]] = defaultdict(list)
        for path in map(Path, found):
            self._named[path.name].append(path)
        self._identities: dict[str, str] | None = None

    def with_identity(self, identity: str) -> str | None:
        if identity and self._identities is None:
            holders = {path.parent for paths in self._named.values() for path in paths} | {*map(Path, self._roots)}
            folders = {str(each) for folder in holders for each in (folder, *folder.parents)}
            self._identities = {identity_of(folder): folder for folder in folders}
        return self._identities.get(identity) if identity and self._identities else None

    def with_files(self, old: str, files: Mapping[str, StoredFile]) -> str | None:
        """Most of the files must have kept their names, and one its bytes: many folders have a README."""
        votes = Counter[str]()
        for name in files:
            parts = Path(name).parts
            paths = self._named.get(parts[-1], ()) if parts else ()
            votes.update(str(path.parents[len(parts) - 1]) for path in paths if path.parts[-len(parts) :] == parts)
        for new, count in votes.most_common(_PLACES_TRIED):
            if is_within(new, old) or 2 * count <= min(len(files), sum(is_within(path, new) for path in self._found)):
                continue
            if any(_is_identical(Path(new, name), file) for name, file in files.items()):
                return new
        return None


def _any_wanted(folder: str, names: Collection[str], rules: Rules) -> bool:
    """Whether an ingest of the folder would have taken in one of these files."""
    paths = (str(Path(folder, name)) for name in names if Path(name).suffix.lower() in FORMATS)
    return any(not rules.leaves_out(path) and rules.includes(path) is not False for path in paths)


def _has_arrived(folder: str, files: Mapping[str, StoredFile]) -> bool:
    """Whether it has all of the files unchanged, and did not stand there as it is when they were ingested."""
    is_new = Path(folder).stat().st_ctime + _LAG_S > max(file.ingested_at for file in files.values()).timestamp()
    return is_new and all(_is_identical(Path(folder, name), file) for name, file in files.items())


def _is_identical(path: Path, file: StoredFile) -> bool:
    try:
        return path.stat().st_size == file.size and hashlib.sha256(path.read_bytes()).hexdigest() == file.version
    except OSError:
        return False


def _is_mounted(folder: str, devices: set[str]) -> bool:
    """Whether what is left of its path lies on the drive that its files were on."""
    left = next((each for each in (Path(folder), *Path(folder).parents) if os.path.isdir(each)), None)  # noqa: PTH112
    return left is not None and str(left.stat().st_dev) in devices


@cache
def _c_library() -> ctypes.CDLL:
    return ctypes.CDLL(None)
