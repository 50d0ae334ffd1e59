"""A question with its key, and whether an answer to it is right."""

import re
import string
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from citewell.domain import YesNo
from citewell.language.words import NUMBER_WORDS, denies, stems, words

_LONGEST_HOLDER = 40
_LONGEST_FACT, _LONGEST_OTHER = 60, 200
_PERIODS = stems("second minute hour day week month quarter year")
_SHORT_PERIODS = {
    short: period
    for period, shorts in {
        "minutes": "min mins",
        "hours": "h hr hrs",
        "days": "d",
        "weeks": "wk wks",
        "months": "mo mos",
        "years": "yr yrs",
    }.items()
    for short in shorts.split()
}


class Key(Protocol):
    def accepts(self, text: str, yes_no: YesNo | None) -> bool: ...


@dataclass(frozen=True)
class Labelled:
    """With no `key`, any answer is wrong. `evidence` is text that a passage must hold to answer it.

    An `is_arguable` question is asked and reported, but not scored.
    """

    id: str
    question: str
    key: Key | None
    expected: str = ""
    kind: str | None = None
    evidence: Sequence[str] = ()
    source: str | None = None
    is_confined: bool = False
    is_arguable: bool = False
    is_row: bool = False

    def accepts(self, text: str, yes_no: YesNo | None) -> bool:
        return self.key is not None and self.key.accepts(text, yes_no)


@dataclass(frozen=True)
class Spans:
    """SQuAD's rule: half the tokens in common with one of the answers, or a short text that holds one."""

    answers: Sequence[str]

    def accepts(self, text: str, yes_no: YesNo | None) -> bool:
        return any(_holds(text, each) or _overlaps(text, each) for each in self.answers)


@dataclass(frozen=True)
class Typed:
    """Answers as a person types them. By SQuAD's rule "60 days" would pass for "30 days", so figures must agree."""

    answers: Sequence[str]
    rejected: str | None = None

    def accepts(self, text: str, yes_no: YesNo | None) -> bool:
        return text != self.rejected and any(_says_the_same(text, each) for each in self.answers)


@dataclass(frozen=True)
class Verdict:
    verdict: YesNo | None

    def accepts(self, text: str, yes_no: YesNo | None) -> bool:
        return yes_no == self.verdict


@dataclass(frozen=True)
class Points:
    """More than half of the points, each in any of its wordings."""

    points: Sequence[Sequence[str]]
    is_fact: bool

    def accepts(self, text: str, yes_no: YesNo | None) -> bool:
        mentioned = sum(any(_mentions(text, phrase) for phrase in point) for point in self.points)
        longest = _LONGEST_FACT if self.is_fact else _LONGEST_OTHER
        return 2 * mentioned > len(self.points) and len(text.split()) <= longest


def has_other_figure(text: str, key: Key | None) -> bool:
    """Whether SQuAD's rule may have taken "30 days" for "60 days"."""
    wanted = [_numbers(each) for each in key.answers] if isinstance(key, Spans) else []
    return bool(wanted and all(wanted) and _numbers(text)) and not any(each & _numbers(text) for each in wanted)


def _numbers(text: str) -> set[str]:
    """A key is judged apart from the answering code, so that a fault there cannot hide itself."""
    figures = {found.replace(",", "") for found in re.findall(r"\d+(?:[.,]\d+)*", text)}
    return figures | {NUMBER_WORDS[word] for word in words(text) if word in NUMBER_WORDS}


def _spelled_plainly(text: str) -> str:
    """Writes "10GB" as "10 GB", "24.00" as "24" and "4h" as "4 hours"."""
    text = re.sub(r"(?<=\d)\.0+\b", "", re.sub(r"(?<=\d)(?=[^\W\d_])|(?<=[^\W\d_])(?=\d)", " ", text))
    return re.sub(r"(?<=\d )[a-z]+\b", lambda unit: _SHORT_PERIODS.get(unit[0], unit[0]), text)


def _says_the_same(text: str, typed: str) -> bool:
    currencies = [set(re.findall("[$€£¥₹]", each)) for each in (text, typed)]
    if all(currencies) and not set.intersection(*currencies):
        return False
    text, typed = _spelled_plainly(text), _spelled_plainly(typed)
    given, wanted = (_terms(each) for each in (text, typed))
    if wanted and wanted <= given and len(text.split()) <= max(_LONGEST_FACT, 4 * len(typed.split())):
        return denies(text) or not denies(typed)
    if _numbers(text) != _numbers(typed) or given & _PERIODS != wanted & _PERIODS or denies(text) != denies(typed):
        return False
    # A bare figure answers for the sentence that holds it.
    is_part = given <= wanted and (bool(_numbers(text)) or 2 * len(given) >= len(wanted))
    return bool(given and is_part) or 3 * len(given & wanted) >= len(given) + len(wanted) > 0 or _holds(text, typed)


def _terms(text: str) -> set[str]:
    return _numbers(text) | {term for term in stems(text) if not term.isdigit()}


def _mentions(text: str, phrase: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", text, re.IGNORECASE))


def _holds(text: str, expected: str) -> bool:
    wanted = " ".join(_normalised(expected))
    return bool(wanted) and f" {wanted} " in f" {' '.join(_normalised(text))} " and len(text.split()) <= _LONGEST_HOLDER


def _overlaps(text: str, expected: str) -> bool:
    given, wanted = _normalised(text), _normalised(expected)
    return bool(wanted) and 4 * (Counter(given) & Counter(wanted)).total() >= len(given) + len(wanted)


def _normalised(text: str) -> list[str]:
    bare = text.lower().translate(str.maketrans("", "", string.punctuation))
    return [word for word in bare.split() if word not in ("a", "an", "the")]
