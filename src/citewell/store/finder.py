"""The first stage of a search, which each kind of store does in its own way."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Protocol

import sqlalchemy as sa

from citewell.errors import StoreError
from citewell.language.words import content_words, words
from citewell.models.runtime import Floats

_MAX_QUERY_WORDS = 64
# Scripts without spaces between words are indexed as overlapping pairs of characters.
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")


class Entry(NamedTuple):
    passage: int
    document: int
    text: str
    vector: Floats


class Scope(NamedTuple):
    """`documents` selects the ids of those to search. `chosen` lists them, if they are not the whole collection."""

    revision: str
    documents: sa.Select[Any]
    chosen: list[int] | None


class Finder(Protocol):
    """One collection's search index. All of it is derived from the passages."""

    def add(self, connection: sa.Connection, entries: Sequence[Entry]) -> None: ...

    def drop(self, connection: sa.Connection, document: int) -> None: ...

    def clear(self, connection: sa.Connection) -> None:
        """Before all of the collection's documents are deleted."""

    def rebuild(self, connection: sa.Connection, batches: Iterable[Sequence[Entry]]) -> None:
        """Puts these in place of all that it holds."""

    def forget(self) -> None:
        """Drops what is kept outside the store."""

    def by_keywords(self, connection: sa.Connection, scope: Scope, query: str, limit: int) -> Sequence[int]:
        """Passage ids by BM25."""

    def by_vector(self, connection: sa.Connection, scope: Scope, vector: Floats, limit: int) -> Sequence[int]: ...


def indexed_text(text: str) -> str:
    return _paired(text, singles=True)


def query_words(query: str) -> list[str]:
    query = _paired(query, singles=False)
    return list(dict.fromkeys(content_words(query) or words(query)))[:_MAX_QUERY_WORDS]


def check_size(vector: Floats, indexed_size: int, collection: str) -> None:
    if len(vector) != indexed_size:
        raise StoreError(
            "The embedder's vectors are not the size of those in the index, so it is another model under the same "
            f'name. Run: citewell ingest --reindex --collection "{collection}"'
        )


def _paired(text: str, *, singles: bool) -> str:
    def pairs(run: re.Match[str]) -> str:
        found = [run[0][index : index + 2] for index in range(len(run[0]) - 1)]
        return f" {' '.join(found + list(run[0]) if singles or not found else found)} "

    return _UNSPACED.sub(pairs, unicodedata.normalize("NFKC", text))
