"""The things that one sentence joins with "and", each of which needs its own support."""

import re
from typing import NamedTuple

from citewell.language.words import PREPOSITIONS, STOP_WORDS

_TOKEN = re.compile(r"[^\s,.?]+|,")
_LONGEST = 3


class Conjunct(NamedTuple):
    """`without` is the sentence with this one left out."""

    text: str
    without: str


def conjuncts_of(sentence: str) -> list[Conjunct]:
    tokens = [*_TOKEN.finditer(sentence)]
    words = [token[0].lower() for token in tokens]
    found = []
    for joint in (at for at, word in enumerate(words[:-1]) if word in ("and", "&") and at > 1):
        first = joint - (words[joint - 1] == ",")
        start, end = _phrase_after(words, joint + 1)
        before, after = sentence[: tokens[first - 1].end()], sentence[tokens[end - 1].end() :]
        found.append(Conjunct(sentence[tokens[start].start() : tokens[end - 1].end()], before + after))
        has_preposition, size, following = words[start] in PREPOSITIONS, end - start, start
        while True:
            start = _phrase_before(words, first, size, has_preposition)
            text = sentence[tokens[start].start() : tokens[first - 1].end()]
            found.append(Conjunct(text, sentence[: tokens[start].start()] + sentence[tokens[following].start() :]))
            if start < 2 or words[start - 1] != ",":
                break
            first, following = start - 1, start
    return found


def _phrase_after(words: list[str], start: int) -> tuple[int, int]:
    end = start
    while end < len(words) - 1 and words[end] in STOP_WORDS:
        end += 1
    last = min(end + _LONGEST, len(words))
    end += 1
    while end < last and _continues(words[end]) and not words[end].endswith("ed"):
        end += 1
    return start, end


def _phrase_before(words: list[str], end: int, size: int, has_preposition: bool) -> int:
    """Back to a comma or a function word. With neither near, as many words as its partner has."""
    start = end - 1
    while start > 0 and end - start < _LONGEST and _continues(words[start - 1]):
        start -= 1
    if start > 0 and words[start - 1] == ",":
        return start
    if start > 0 and has_preposition and words[start - 1] in PREPOSITIONS:
        return start - 1
    return max(start, end - size)


def _continues(word: str) -> bool:
    return word != "," and word not in STOP_WORDS
