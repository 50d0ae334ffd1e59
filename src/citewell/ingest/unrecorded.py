"""Tells which files an earlier release, which stored no patterns, was told to leave out."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from citewell.ingest.choices import is_within
from citewell.language.words import word_set
from citewell.store.folders import Folder, Folders, is_of_a_folder

_READ_THEN = word_set(
    """.pdf .docx .docm .pptx .pptm .xlsx .xlsm .csv .tsv .txt .text .md .markdown .html .htm .xhtml .eml .epub
    .png .jpg .jpeg .tif .tiff .bmp .webp"""
)


class Unrecorded:
    """Such a file was there at that release's last ingest, in a format that it read, and yet was never tried."""

    def __init__(self, folders: Iterable[Folder], roots: Sequence[str], store: Folders) -> None:
        earlier = [each for each in folders if each.unrecorded_until]
        # A collection that `--docs` made had no patterns.
        earlier = [each for each in earlier if not is_of_a_folder(each.origin or store.collection)]
        self._folders = sorted(earlier, key=lambda each: -len(each.path))
        names = {each.origin or store.collection for each in earlier}
        self._tried = {path for name in names for path in store.tried(name)}
        # Those of a folder that was renamed are as old as those that were left out.
        stored = ((Path(path), file.size) for name in names for path, file in store.files(name).items())
        self._gone = {(size, path.name) for path, size in stored if not os.path.lexists(path)}
        # One file that was ingested by its name says nothing about the folders beside it.
        self._roots = [root for root in roots if any(is_within(path, root) for path in self._tried)]

    def among(self, folder: str, files: Sequence[str]) -> set[str]:
        """Where all of a folder was left out, so are its files that have changed or are new."""
        above = next((each for each in self._folders if is_within(folder, each.path)), None)
        if not above or not any(is_within(folder, root) for root in self._roots):
            return set()
        left, has_known, until = set(), folder in self._roots, above.unrecorded_until
        with suppress(OSError):
            below = (each for each in (Path(folder), *Path(folder).parents) if Path(above.path) in each.parents)
            if any(_was_moved_in(each, until) for each in below):
                return set()
        for path in files:
            with suppress(OSError):
                status = os.lstat(path)
                if path in self._tried or (status.st_size, Path(path).name) in self._gone:
                    has_known = True
                elif Path(path).suffix.lower() in _READ_THEN and status.st_size and status.st_ctime < until:
                    left.add(path)
        return left if has_known or not left else {*files}


def _was_moved_in(folder: Path, since: float) -> bool:
    """A move sets a folder's time of change, and leaves its time of modification and its files' times."""
    status = folder.stat()
    return status.st_ctime > max(since, status.st_mtime)
