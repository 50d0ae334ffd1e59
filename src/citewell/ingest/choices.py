"""The patterns and the encoding that were chosen for a folder. They hold for all below it, until they are changed."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from citewell.addresses import is_remote
from citewell.store.folders import Folder
from citewell.store.index import matches


class Choice(NamedTuple):
    """What one ingest is told. None keeps what is remembered, and an empty value clears it.

    A glob is for a file's path within its folder, its name, or the name of a folder above it.
    """

    include: Sequence[str] | None = None
    exclude: Sequence[str] | None = None
    encoding: str | None = None

    def laid_over(self, folder: Folder) -> Folder:
        include, exclude = (
            kept if given is None else tuple(_within(folder.path, glob) for glob in given)
            for given, kept in ((self.include, folder.include), (self.exclude, folder.exclude))
        )
        encoding = folder.encoding if self.encoding is None else self.encoding
        until = 0 if self.has_patterns else folder.unrecorded_until
        return folder._replace(include=include, exclude=exclude, encoding=encoding, unrecorded_until=until)

    @property
    def has_patterns(self) -> bool:
        return self.include is not None or self.exclude is not None


class Rules:
    """`given` are the folders whose include patterns were given just now, which nothing remembered widens."""

    def __init__(self, folders: Iterable[Folder], given: Iterable[Folder] = ()) -> None:
        chosen = (each for each in folders if each.include or each.exclude or each.encoding)
        self.folders = sorted(chosen, key=lambda folder: (len(folder.path), not folder.origin))
        self._given = [*given]
        self.used: set[str] = set()

    def leaves_out(self, path: str) -> bool:
        found = [glob for folder, name in _above(self.folders, path) for glob in folder.exclude if names(glob, name)]
        self.used.update(found)
        return bool(found)

    def includes(self, path: str) -> bool | None:
        """None where no include pattern applies. Otherwise those of the nearest folder decide."""
        if not (nearest := self._nearest_includes(path)):
            return None
        found = [glob for folder, name in nearest for glob in folder.include if names(glob, name)]
        given = [[glob for glob in folder.include if names(glob, name)] for folder, name in _above(self._given, path)]
        self.used.update(found, *given)
        return bool(found) and all(given)

    def asks_for_folder(self, path: str) -> bool:
        """Whether an include pattern spells out the folder's name."""
        globs = (glob for folder, _ in self._nearest_includes(path) for glob in folder.include)
        return any(Path(path).name.lower() in glob.lower().replace("\\", "/").split("/") for glob in globs)

    def encoding_of(self, path: str) -> str:
        named = [each.encoding for each in self.folders if each.encoding and is_within(path, each.path)]
        return named[-1] if named else ""

    def _nearest_includes(self, path: str) -> list[tuple[Folder, str]]:
        return [
            *{folder.origin: (folder, name) for folder, name in _above(self.folders, path) if folder.include}.values()
        ]


def is_within(path: str, folder: str) -> bool:
    separator = "/" if is_remote(folder) else os.sep
    return path == folder or path.startswith(folder.rstrip(separator) + separator)


def names(glob: str, name: str) -> bool:
    parts, glob = name.split("/"), glob.replace("\\", "/").removeprefix("**/").lstrip("/")
    return any(matches("/".join(parts[at:]), glob) or matches(parts[at], glob.rstrip("/")) for at in range(len(parts)))


def handed_down(folder: Folder, inner: str) -> Folder:
    """The choices of a folder as those of one within it: for team, "team/private" is "private"."""
    if inner == folder.path or not is_within(inner, folder.path):
        return folder
    parts = Path(inner).relative_to(folder.path).parts

    def shortened(globs: Sequence[str]) -> Iterator[str]:
        for glob in globs:
            steps = glob.replace("\\", "/").removeprefix("**/").strip("/").split("/")
            cuts = [at for at in range(1, len(steps)) if matches("/".join(parts[-at:]), "/".join(steps[:at]))]
            yield from ["*"] if names(glob, "/".join(parts)) else [glob, *("/".join(steps[at:]) for at in cuts)]

    return folder._replace(path=inner, include=(*shortened(folder.include),), exclude=(*shortened(folder.exclude),))


def patterns_of(folder: Folder) -> str:
    given = ("--include", folder.include), ("--exclude", folder.exclude)
    return " ".join(f'{flag} "{glob}"' for flag, globs in given for glob in globs)


def _above(folders: Iterable[Folder], path: str) -> Iterator[tuple[Folder, str]]:
    """Each with the path's name within it."""
    for folder in folders:
        if path != folder.path and is_within(path, folder.path):
            yield folder, path[len(folder.path) :].replace(os.sep, "/").lstrip("/")


def _within(folder: str, glob: str) -> str:
    """A shell completes a name from the current folder, as in: citewell ingest docs --exclude docs/private"""
    if is_remote(folder):
        return glob.removeprefix(f"{folder}/")
    root, typed = Path(folder), Path(os.path.expanduser(glob))  # noqa: PTH111 (it leaves a glob such as "~*" alone)
    whole = Path(os.path.realpath(typed.parent), typed.name)
    is_from_outside = typed.is_absolute() or not Path.cwd().is_relative_to(root)
    return whole.relative_to(root).as_posix() if is_from_outside and root in whole.parents else glob
