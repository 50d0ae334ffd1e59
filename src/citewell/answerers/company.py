"""Finds the name by which documents call their own company, so that it can be read as the row's "you"."""

import re
from collections import Counter
from collections.abc import Sequence
from weakref import WeakKeyDictionary

from citewell.documents.excerpt import Excerpt
from citewell.documents.outline import Outline
from citewell.language.words import STOP_WORDS
from citewell.models.local import Checker

_ACTOR = re.compile(r"\b([A-Z][a-z]\w+|[Ww]e)(?: [A-Z][a-z]+)?(?:['’]s)? [a-z]")
_GENERIC = r"[Tt]he (?:[Cc]ompany|[Oo]rgani[sz]ation)"
_SAMPLE = 50_000
_CANDIDATES = 12
_actors: WeakKeyDictionary[Outline, Counter[str]] = WeakKeyDictionary()


def company_name(checker: Checker, passages: Sequence[Excerpt]) -> str | None:
    """The name that acts most often in the passages' documents. None if they say "we" far more."""
    counts: Counter[str] = Counter()
    for outline in {passage.outline for passage in passages}:
        if outline not in _actors:
            _actors[outline] = Counter(_ACTOR.findall(outline.text[:_SAMPLE]))
        counts += _actors[outline]
    for word, count in sorted(counts.items(), key=lambda entry: (-entry[1], entry[0]))[:_CANDIDATES]:
        if word.lower() not in STOP_WORDS and checker.commonness(word) >= checker.commonness(word.lower()):
            return word if 3 * count > counts["We"] + counts["we"] else None
    return None


def as_the_company(text: str, name: str | None) -> str:
    own = rf"\b(?:{_GENERIC}|[Ww]e|[Yy]ou" + (rf"|(?:[Tt]he )?{re.escape(name)})\b" if name else r")\b")
    text = re.sub(r"\b(?:[Oo]ur|[Yy]our)\b", "the company's", re.sub(own, "the company", text))
    return text[:1].upper() + text[1:]
