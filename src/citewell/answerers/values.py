"""Finds the value that a question asks for, with any condition that its sentence puts on it."""

import math
import re
from collections.abc import Callable, Sequence

from citewell.answerers.candidate import Candidate, extract
from citewell.documents.excerpt import Excerpt
from citewell.documents.lexicon import defined_acronyms
from citewell.documents.outline import Span
from citewell.evidence.relevance import is_a_second_account
from citewell.language.quantities import stated, with_its_unit
from citewell.language.question import Question
from citewell.language.value_types import fits
from citewell.language.words import NEGATION, content_words, stems, words
from citewell.models.local import Reader, Reading

_SURE_MARGIN = 4.0
_SURE_FOCUS = 0.95
_OTHER_ITEMS = 2
_RIVAL_GAP = 4.0
_SHORT_SENTENCE_WORDS = 40
_CONDITION = re.compile(
    r"\b(?:unless|except|excluding|provided that|providing that|(?:as|so) long as|subject to|on condition"
    r"|with the exception|other than|apart from|whichever|only (?:if|when|after|for|where|with)|but (?:only|not)"
    r"|(?<!as )if|in (?:the )?(?:case|event)|where (?:possible|supported|required|applicable))\b"
    r"|^(?:when|where|during|for|until|once)\b(?=[^,]{3,80},[^,]*\b(?:is|are|must|may|can|will|shall|get|have)\b)"
    r"|[,;] (?:or|and|but) (?:\w+ )?[$€£]?\d[^,;]{0,30} (?:for|during|when|after)\b",
    re.IGNORECASE,
)
_ABOUT_A_NAME = re.compile(r"\b(?:stands?|short|name|called|acronym|abbreviation|mean)\b", re.IGNORECASE)
_BOUND = re.compile(
    r"\b(?:every|up to|at (?:least|most)|(?:no|not) (?:more|less|later|fewer) than|a (?:minimum|maximum) of) $", re.I
)


def read(reader: Reader, question: Question, excerpt: Excerpt) -> tuple[Span, Reading] | None:
    """The best span, as offsets into the document."""
    plain, offsets = excerpt.plain_with_offsets
    skip = len(excerpt.with_topic) - len(plain)
    reading = reader.read(question.text, excerpt.with_topic, skip, _could_answer(question, plain))
    if reading is None:
        return None
    return (offsets[max(reading.start - skip, 0)], offsets[reading.end - skip - 1] + 1), reading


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


def values_in(reader: Reader, question: Question, passages: Sequence[Excerpt]) -> list[Candidate]:
    candidates: list[Candidate] = []
    for passage in passages:
        # Once one reading is sure, another passage matters only if it could disagree.
        sure = [each.quote for each in candidates if each.signals["margin"] > _SURE_MARGIN]
        if all(_may_rival(question, passage, quote) for quote in sure) or _has_every_word(question, passage):
            for best in _values_from(reader, question, [passage]):
                candidates += [best, *_values_from(reader, question, _alike(question, best.quote)[:_OTHER_ITEMS])]
    return candidates


def _values_from(reader: Reader, question: Question, excerpts: Sequence[Excerpt]) -> list[Candidate]:
    readings = [(each, found) for each in excerpts if (found := read(reader, question, each))]
    return [candidate for each, found in readings if (candidate := _candidate(question, each, *found))]


def _alike(question: Question, quote: Excerpt) -> list[Excerpt]:
    """The reader gives one span a passage, though another paragraph may match as well and give another figure."""
    asked = stems(question.clause)
    matched = max(len(asked & stems(quote.sentence)), 1)
    others = [each for each in quote.whole.statements() if each.block != quote.block and stated(each.sentence)]
    is_figure = question.value_type not in ("thing", "who", "where")
    return [each for each in others if is_figure and len(asked & stems(each.sentence)) >= matched]


def _has_every_word(question: Question, excerpt: Excerpt) -> bool:
    return set(content_words(question.clause)) - {"often", "long"} <= set(words(excerpt.with_topic))


def _may_rival(question: Question, passage: Excerpt, best: Excerpt) -> bool:
    gap = _RIVAL_GAP if (passage.version, passage.topic) != (best.version, best.topic) else 1
    return best.logit - passage.logit < gap or is_a_second_account(question, passage, best)


def _candidate(question: Question, passage: Excerpt, span: Span, reading: Reading) -> Candidate | None:
    outline = passage.outline
    block = outline.block_at(span[1] - 1)
    span = max(span[0], outline.blocks[block].start), span[1]
    sentences = [(start, end) for start, end in outline.sentences(block) if start < span[1] and end > span[0]]
    if not sentences:
        return None
    quote = passage.narrowed((sentences[0][0], sentences[-1][1]))
    if outline.blocks[block].kind == "row":
        cells = [(start, end) for start, end in outline.cells(block) if start < span[1] and end > span[0]]
        span = cells[-1] if cells else span
        # A row's label, such as "Tax (8.5%)", is not the tax.
        is_label = outline.blocks[block].parent is None and outline.cells(block)[:-1] == [span]
        if is_label and stems(outline.plain(span)) & stems(question.clause):
            return None
    value = outline.plain(_whole_words(outline.text, span)).strip(" ,;:").removesuffix(".")
    value = with_its_unit(value, quote.plain.partition(value or " ")[2])
    if bound := _BOUND.search(quote.plain.partition(value or " ")[0]):
        value = bound[0] + value
    if not any(map(str.isalnum, value)):
        return None
    signals = {"margin": reading.margin, "focus": -math.log10(max(1 - reading.focus, 1e-4))}
    signals["has_every_word"] = reading.margin > _SURE_MARGIN and _has_every_word(question, quote)
    is_unsure = reading.focus < _SURE_FOCUS or reading.margin < 0
    return extract("value", quote, _worded(question, quote, value, is_unsure), signals, value)


def _whole_words(text: str, span: Span) -> Span:
    """The reader may stop inside a word, a number or an address."""
    start, end = span
    before = re.search(
        r"[$€£]?(?:[A-Za-z0-9][.,@-]?)*\Z" if text[start].isalnum() else r"\Z", text[max(start - 40, 0) : start]
    )
    after = re.match(r"(?:[.,@-]?[A-Za-z0-9])*%?", text[end : end + 40])
    return start - len(before[0] if before else ""), end + len(after[0] if after else "")


def _worded(question: Question, quote: Excerpt, value: str, is_unsure: bool) -> str:
    """The value alone, or its whole sentence where that is needed, or where the reader is unsure of the words."""
    if quote.is_row:
        return value
    sentence = quote.sentence
    lead_in = quote.plain.removesuffix(sentence)
    before, _, after = sentence.partition(value)
    asked = set(content_words(question.text))
    is_short = len(sentence.split()) <= _SHORT_SENTENCE_WORDS
    if NEGATION.search(lead_in) and not NEGATION.search(question.text):
        return quote.plain
    if _adds_condition(before, asked):
        return sentence
    if _CONDITION.search(after):
        return sentence if is_short and question.shape != "value" else value + after.rstrip(".;")
    if (question.shape != "value" or is_unsure) and is_short:
        return sentence
    return value


def _adds_condition(text: str, asked: set[str]) -> bool:
    """Whether the text holds a condition that the question has not already named."""
    for condition in _CONDITION.finditer(text):
        clause = re.split(r"[,;]", text[condition.end() :])[0]
        named = content_words(clause)
        if not named or 2 * len(asked.intersection(named)) <= len(named):
            return True
    return False
