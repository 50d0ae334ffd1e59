"""Tells whether something came from purged text."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from citewell.language.words import content_words, sentence_spans, words
from citewell.store.approvals import SOURCE_MARK, key_of
from citewell.store.offsets import text_of
from citewell.store.tables import documents, terms

# The share of a person's sentence that one purged sentence must hold, and the fewest words that tell.
_ECHO, _FEWEST_WORDS = 0.7, 3


@dataclass
class Traces:
    """The purged documents must have left the collection. `texts` is what is known of their text.

    `quotes` have purged text, from other versions.
    `approved` are the keys of purged approved answers, and `names` the files that they came from.
    `typed` are the words of users' own questions, which stay whatever is purged.
    """

    connection: sa.Connection
    collection: str
    versions: set[str]
    texts: list[str] = field(default_factory=list)
    knows_all_text: bool = False
    quotes: set[str] = field(default_factory=set)
    approved: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)
    typed: set[str] = field(default_factory=set)
    _is_held: dict[str, bool] = field(default_factory=dict)

    def covers(self, origin: dict[str, Any]) -> bool:
        """Whether a citation or a passage is purged."""
        if origin["source"].endswith(SOURCE_MARK):
            return origin["source"] in self.names or key_of(origin["place"]["section"] or "") in self.approved
        return origin["version"] in self.versions or text_of(origin) in self.quotes

    def has_stray_word(self, text: str) -> bool:
        """One that nobody typed, and that no document of the collection has."""
        return any(map(self._is_stray, content_words(text)))

    def has_purged_word(self, text: str) -> bool:
        return any(word in self._sentences_with and self._is_stray(word) for word in content_words(text))

    def is_echoed_by(self, text: str, question: str = "") -> bool:
        """Whether a person's text repeats a purged sentence. One word in common is not enough to lose their work."""
        for sentence in sentences_of(text):
            said = set(content_words(sentence)) - {"yes"}
            own = [word for word in said if word in self._sentences_with and not self._holds(word)]
            if own and len(said) < _FEWEST_WORDS:
                own = [word for word in own if word not in words(question)]
                said |= set(content_words(question))
            sources = (each for word in own for each in self._sentences_with[word])
            if len(said) > 1 and any(len(said & each) >= _ECHO * len(said) for each in sources):
                return True
        return False

    @cached_property
    def _sentences_with(self) -> dict[str, list[set[str]]]:
        found = defaultdict(list)
        for sentence in {each for text in self.texts for each in sentences_of(text)}:
            for word in (said := set(content_words(sentence))):
                found[word].append(said)
        return dict(found)

    def _is_stray(self, word: str) -> bool:
        return word not in self.typed and not self._holds(word)

    def _holds(self, word: str) -> bool:
        if word not in self._is_held:
            held = sa.select(terms.c.key).join(documents).where(terms.c.kind == "word", terms.c.key == word)
            held = held.where(documents.c.collection == self.collection)
            self._is_held[word] = self.connection.scalar(held.limit(1)) is not None
        return self._is_held[word]


def sentences_of(text: str) -> Iterable[str]:
    # A line that starts with a word may carry on a sentence that was wrapped.
    for block in re.split(r"\n(?![^\W\d])", text):
        yield from (block[start:end] for start, end in sentence_spans(block, 0, len(block)))
