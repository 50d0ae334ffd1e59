"""Amendments that name a clause by its number. "Clause 1.2 is deleted" shares no word with a question on it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import PurePath

from citewell.documents.clauses import NOUNS, Numbers, clauses_in, plain_number
from citewell.documents.excerpt import Excerpt
from citewell.documents.orders import is_under_orders
from citewell.documents.outline import Outline
from citewell.evidence.applies import is_not_in_force
from citewell.language.quantities import MONTHS
from citewell.language.words import STOP_WORDS, word_set, words
from citewell.store.index import Snapshot

_VERBS = "deleted removed struck replaced amended revoked repealed restated"
_NUMBER = r"\d{1,3}(?:\.\d{1,3})*(?: ?\(\w{1,4}\))*"
_CHANGE = re.compile(
    rf"^(?:in )?(?:sub-?)?(?:{NOUNS})s? (?P<numbers>{_NUMBER}(?:(?:,|,? and) {_NUMBER})*).{{0,120}}?"
    rf"\b(?:is|are|shall be) (?:hereby |now )?(?:{'|'.join(_VERBS.split())})\b",
    re.IGNORECASE,
)
_AMENDMENT = re.compile(r"\b(?:amendment|addendum|variation)\b", re.IGNORECASE)
_NAME = re.compile(r"(?<=[\w,] )[A-Z][\w&]+")
_NO_NAMES = {*STOP_WORDS, *MONTHS, *word_set("amendment addendum variation no first second third effective date")}
_OPENING = 400  # characters
_PASSAGES_CHECKED, _HITS_READ = 4, 8


def amendments_to(snapshot: Snapshot, found: Sequence[Excerpt]) -> list[Excerpt]:
    """Further passages, which change a clause in the first of those found. Each is rated as that one is."""
    further: dict[object, Excerpt] = {}
    for passage in found[:_PASSAGES_CHECKED] if snapshot.by_keywords("amendment addendum variation", 1) else ():
        if numbers := " ".join(map(".".join, _numbers_of(passage))):
            hits = map(snapshot.passage, snapshot.by_keywords(f"amendment {_VERBS} {numbers}", _HITS_READ))
            for hit in (hit for hit in hits if amendment_of(passage, [hit])):
                further.setdefault(
                    hit.key, replace(hit, fused=passage.fused, cosine=passage.cosine, logit=passage.logit)
                )
    return [each for key, each in further.items() if key not in {passage.key for passage in found}]


def amendment_of(quote: Excerpt, passages: Sequence[Excerpt]) -> Excerpt | None:
    """The statement that deletes or changes the clause in which the quote stands."""
    changes = [change for passage in passages if passage.version != quote.version for change in _changes_in(passage)]
    own = _numbers_of(quote) if changes else ()
    return next((each for each, numbers in changes if numbers in own and _is_meant(quote, each)), None)


def _changes_in(passage: Excerpt) -> Iterator[tuple[Excerpt, Numbers]]:
    is_amendment = _AMENDMENT.search(f"{PurePath(passage.source).stem} {passage.outline.text[:_OPENING]}")
    for each in passage.statements() if is_amendment else ():
        change = _CHANGE.match(each.sentence.lstrip("0123456789.() "))
        if change and not (is_under_orders(each) or is_not_in_force(each)):
            for number in re.findall(_NUMBER, change["numbers"]):
                yield each, tuple(map(plain_number, re.findall(r"\w+", number)))


def _numbers_of(excerpt: Excerpt) -> list[Numbers]:
    """Of each clause that it is a part of."""
    return [numbers for numbers, start, end in _clauses(excerpt.outline) if start < excerpt.end and excerpt.start < end]


@lru_cache(maxsize=16)
def _clauses(outline: Outline) -> list[tuple[Numbers, int, int]]:
    return [(each.numbers, each.start, each.end) for each in clauses_in(outline)]


def _is_meant(document: Excerpt, change: Excerpt) -> bool:
    """Every agreement has a clause 1.2, so this one must hold each name with which the amendment opens."""
    outline = change.outline
    opening = outline.text[: min(outline.blocks[0].end, change.start, _OPENING)]
    names = set(words(" ".join(_NAME.findall(opening)))) - _NO_NAMES
    is_beside = PurePath(document.source).parent == PurePath(change.source).parent
    is_amendment = _AMENDMENT.search(f"{PurePath(document.source).stem} {' '.join(document.headings[:1])}")
    return not is_amendment and (names <= set(words(document.outline.text)) if names else is_beside)
