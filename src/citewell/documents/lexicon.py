"""A document's own words and acronyms, from which queries are rewritten."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from citewell.language.words import STOP_WORDS, words

_DEFINITION = re.compile(r"""\(\W?([A-Z][A-Za-z0-9&]{0,6}[A-Z])s?\W?\)""")
_RUN_OF_WORDS = re.compile(r"\b[a-z]+(?:[ -][a-z]+)+")
_TITLE = re.compile(r"\b[A-Z][a-z]+(?:[ -][A-Z][a-z]+)+")
_MAX_WORD_LENGTH = 40


class Term(NamedTuple):
    """`key` is a word itself, an acronym that the document defines, or the initials of a phrase."""

    kind: Literal["word", "acronym", "initials"]
    key: str
    phrase: str


def collect_terms(text: str) -> Counter[Term]:
    """The terms of a document's plain text, and how often each occurs."""
    terms = Counter(Term("word", word, word) for word in words(text) if len(word) <= _MAX_WORD_LENGTH)
    terms.update(Term("acronym", short.lower(), phrase.lower()) for short, phrase in defined_acronyms(text))
    titled = set(_phrases(". ".join(_TITLE.findall(text))))
    for phrase, count in Counter(_phrases(text)).items():
        # Words that spell an acronym by chance seldom recur, and are seldom hyphenated or capitalised.
        if count > 1 or (len(words(phrase)) > 2 and ("-" in phrase or phrase in titled)):
            terms[Term("initials", "".join(word[0] for word in words(phrase)), phrase)] = count
    return terms


def defined_acronyms(text: str) -> Iterator[tuple[str, str]]:
    """Each acronym that the text introduces as "long form (LF)", with its long form."""
    for definition in _DEFINITION.finditer(text):
        before = text[max(definition.start() - 120, 0) : definition.start()].rstrip()
        letters = [letter for letter in definition[1].lower() if letter.isalnum()]
        for word in reversed(list(re.finditer(r"[^\W_]+", before))):
            if word[0][0].lower() == letters[-1] and (len(letters) > 1 or word[0].lower() not in STOP_WORDS):
                letters.pop()
            elif word[0].lower() not in STOP_WORDS:
                break
            if not letters:
                yield definition[1], before[word.start() :]
                break


def _phrases(text: str) -> Iterator[str]:
    for run in _RUN_OF_WORDS.findall(text.lower()):
        parts = re.split(r"([ -])", run)
        for first in range(0, len(parts), 2):
            for last in range(first, min(first + 8, len(parts)), 2):
                if parts[last] in STOP_WORDS and parts[last - 1] != "-":
                    break
                if last > first:
                    yield "".join(parts[first : last + 1])
