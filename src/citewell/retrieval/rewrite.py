"""Rewrites a query from the collection itself: its spellings, its acronyms and its near passages."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from rapidfuzz.distance import OSA

from citewell.documents.excerpt import Excerpt
from citewell.language.words import STOP_WORDS, content_words, stem, stems
from citewell.store.index import Snapshot

_WORD = re.compile(r"\b[A-Za-z]+\b")
_SHORTEST_RESPELLED = 4
_LONG_WORD = 8
_NEAR_PASSAGES = 3
_BORROWED_TERMS = 4
_ENDINGS = "s", "es", "d", "ed", "ing", "ly", "er"


def in_collection_words(question: str, snapshot: Snapshot, is_english: Callable[[str], bool]) -> dict[str, str]:
    """For each typo or acronym in the question, how the collection writes it."""
    changes: dict[str, str] = {}
    lowered = question.lower()
    for word in dict.fromkeys(_WORD.findall(question)):
        key = word.lower()
        common = key in STOP_WORDS or any(map(is_english, _bases(key)))
        if len(key) > 1 and (word.isupper() or not common) and (phrase := _spelled_out(word, snapshot)):
            if phrase not in lowered:
                changes[word] = f"{phrase} ({word.upper()})" if snapshot.phrases("word", key) else phrase
        elif not common and not word.isupper() and (spelling := _respelled(word, snapshot)):
            changes[word] = spelling
    for acronym, phrase in (each for each in snapshot.acronyms() if each[1] in lowered):
        if (written := re.search(rf"\b{re.escape(phrase)}\b", question, re.I)) and acronym not in content_words(
            question
        ):
            changes[written[0]] = f"{written[0]} ({acronym.upper()})"
    return changes


def with_changes(question: str, changes: dict[str, str]) -> str:
    alternatives = "|".join(map(re.escape, sorted(changes, key=len, reverse=True)))
    return re.sub(rf"\b(?:{alternatives})\b", lambda found: changes[found[0]], question)


def with_near_terms(question: str, near: Sequence[Excerpt], used: Sequence[str]) -> str | None:
    """The question's key words, with words that its closest passages share and no earlier query had."""
    taken = {word for query in used for word in stems(query)}
    weights: Counter[str] = Counter()
    for rank, passage in enumerate(near[:_NEAR_PASSAGES]):
        for word in dict.fromkeys(content_words(passage.with_topic)):
            if word.isalpha() and len(word) > 3 and stem(word) not in taken:
                weights[word] += _NEAR_PASSAGES + 1 - rank
    borrowed = [word for word, _ in weights.most_common(_BORROWED_TERMS)]
    return " ".join(content_words(question) + borrowed) if borrowed else None


def _bases(word: str) -> list[str]:
    return [
        word,
        *(word.removesuffix(ending) for ending in _ENDINGS if len(word) > len(ending) + 3 and word[-2:] != "ss"),
    ]


def _undoubled(word: str) -> str:
    return re.sub(r"(.)\1", r"\1", word)


def _spelled_out(acronym: str, snapshot: Snapshot) -> str | None:
    key = acronym.lower()
    if defined := snapshot.phrases("acronym", key):
        return next(iter(defined))
    if snapshot.phrases("word", key):
        return None
    ranked = list(snapshot.phrases("initials", key).items())
    # A guess from initials must have no close rival.
    if ranked and (len(ranked) == 1 or ranked[0][1] >= 2 * ranked[1][1]):
        return ranked[0][0]
    return None


def _respelled(word: str, snapshot: Snapshot) -> str | None:
    key = word.lower()
    if len(key) < _SHORTEST_RESPELLED + word[0].isupper():
        return None
    if snapshot.phrases("word", key):
        return None
    # A word cut short, such as "prod" or "admins", is no typo of a shorter one.
    if longer := snapshot.commonest_words(key.removesuffix("s"), lambda other: len(other) > len(key) + 2):
        return longer[0] if word.islower() and len({stem(other) for other in longer}) <= 3 else None
    undoubled = _undoubled(key)

    def is_near(other: str) -> bool:
        # Dropping a letter from a short word too often makes another word of a real one: "resit" is not "rest".
        may_differ = len(other) >= len(key) or len(key) >= _LONG_WORD
        return OSA.distance(undoubled, _undoubled(other)) <= (1 if may_differ else 0)

    near = snapshot.commonest_words(key[0], is_near)
    closest = min(near, key=lambda other: _undoubled(other) != undoubled, default=None)
    if closest is None or stem(closest) == stem(key):
        return None
    return closest.capitalize() if word[0].isupper() else closest
