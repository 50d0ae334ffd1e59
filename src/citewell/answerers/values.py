"""Finds the few words of a passage that a question asks for, with their unit and their bound."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

from citewell.documents.excerpt import Excerpt
from citewell.documents.lexicon import defined_acronyms
from citewell.documents.outline import Span
from citewell.language.quantities import YEAR, with_its_unit
from citewell.language.question import Question
from citewell.language.value_types import fits
from citewell.language.words import STOP_WORDS, stems, words
from citewell.models.local import Reader

_ABOUT_A_NAME = re.compile(r"\b(?:stands?|short|name|called|acronym|abbreviation|mean)\b", re.IGNORECASE)
_BOUND = re.compile(
    r"\b(?:every|up to|at (?:least|most)|(?:no|not) (?:more|less|later|fewer) than|a (?:minimum|maximum) of) $", re.I
)


class Value(NamedTuple):
    """`start` and `end` are offsets into the document. `margin` and `focus` grow as the reader is surer."""

    text: str
    start: int
    end: int
    margin: float
    focus: float

    def is_in(self, quote: Excerpt) -> bool:
        return quote.start < self.end and self.start < quote.end


def value_in(reader: Reader, question: Question, passage: Excerpt) -> Value | None:
    (plain, offsets), outline = passage.plain_with_offsets, passage.outline
    skip = len(passage.with_topic) - len(plain)
    if not (reading := reader.read(question.text, passage.with_topic, skip, _could_answer(question, plain))):
        return None
    end = offsets[reading.end - skip - 1] + 1
    index = outline.block_at(end - 1)
    block = outline.blocks[index]
    span = max(offsets[max(reading.start - skip, 0)], block.start), end
    if block.kind == "row":
        span = [span, *(cell for cell in outline.cells(index) if cell[0] < span[1] and cell[1] > span[0])][-1]
        if not _is_of_the_kind(question, outline.plain(span)):
            return None
        # A row's label, such as "Tax (8.5%)", is not the tax.
        if (
            block.parent is None
            and outline.cells(index)[:-1] == [span]
            and stems(outline.plain(span)) & stems(question.clause)
        ):
            return None
    if span[0] >= span[1]:
        return None
    span = _whole_words(outline.text, span)
    text = outline.plain(span).strip(" ,;:").removesuffix(".")
    text = with_its_unit(text, outline.plain((span[0], block.end)).partition(text or " ")[2])
    if bound := _BOUND.search(outline.plain((block.start, span[1])).rpartition(outline.plain(span) or " ")[0]):
        text = bound[0] + text
    focus = -math.log10(max(1 - reading.focus, 1e-4))
    return Value(text, *span, reading.margin, focus) if any(map(str.isalnum, text)) else None


def _is_of_the_kind(question: Question, cell: str) -> bool:
    """A cell is given alone, and a year is no "who" and no "which company"."""
    wh_word, noun, *_ = [*words(question.clause), "", ""]
    wants_a_thing = question.value_type == "thing" and wh_word in ("which", "what") and noun not in STOP_WORDS
    return fits(question.clause, cell) and not (wants_a_thing and YEAR.fullmatch(cell))


def _could_answer(question: Question, passage: str) -> Callable[[str], bool]:
    """A test that fails the wrong kind of value, and one that repeats the question or spells out its acronym."""
    asked = words(question.clause)
    wants_a_name = question.shape == "definition" or _ABOUT_A_NAME.search(question.clause)
    spelled = {} if wants_a_name else {a: long for a, long in defined_acronyms(passage) if a.lower() in asked}
    given = stems(" ".join([question.text, *spelled.values()]))

    def test(value: str) -> bool:
        repeats = stems(value) <= given and " or " not in question.clause
        return fits(question.clause, value) and not repeats and not any(f"({a}" in value for a in spelled)

    return test


def _whole_words(text: str, span: Span) -> Span:
    """The reader may stop inside a word, a number or an address."""
    start, end = span
    before = re.search(
        r"[$€£]?(?:[A-Za-z0-9][.,@-]?)*\Z" if text[start].isalnum() else r"\Z", text[max(start - 40, 0) : start]
    )
    after = re.match(r"(?:[.,@-]?[A-Za-z0-9])*%?", text[end : end + 40])
    return start - len(before[0] if before else ""), end + len(after[0] if after else "")
