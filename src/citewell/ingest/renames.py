"""Knows a file again that was both renamed and edited between two ingests, so that a purge finds its past."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from citewell.language.words import words
from citewell.store.shelf import FileRecord, Shelf


def renamed(gone: Sequence[FileRecord], added: Sequence[str], shelf: Shelf) -> Iterator[tuple[str, str]]:
    """Each new name with the version of a file that is gone, if it has most of that file's text."""
    if not (gone and added):
        return
    held = Counter(record.version for record in shelf.files().values())
    holders, sizes = defaultdict(list), {}
    for record in gone:
        if held[record.version] == 1:  # a plain rename is known by its bytes
            sizes[record.version] = len(phrases := _phrases_of(record.source, shelf))
            for phrase in phrases:
                holders[phrase].append(record.version)
    best: dict[str, tuple[int, str]] = {}
    for source in added if holders else ():
        shared = Counter(version for phrase in _phrases_of(source, shelf) for version in holders.get(phrase, ()))
        best |= {version: max((count, source), best.get(version, (0, ""))) for version, count in shared.items()}
    yield from ((source, version) for version, (count, source) in best.items() if 2 * count > sizes[version])


def _phrases_of(source: str, shelf: Shelf) -> set[int]:
    said = [word for _, outline in shelf.outlines(source) for word in words(outline.text)]
    return {*map(hash, zip(said, said[1:], said[2:], strict=False))}
