"""Drafts the value that a question asks for, with any condition that its sentence puts on it."""

import math
import re
from collections.abc import Callable, Sequence

from citewell.answerers.candidate import Draft
from citewell.documents.lexicon import defined_acronyms
from citewell.documents.outline import Span
from citewell.documents.passages import Excerpt
from citewell.language.question import Question
from citewell.language.value_types import fits
from citewell.language.words import NEGATION, content_words, numbers, stem, stems, words
from citewell.models.local import Reader, Reading
from citewell.retrieval.search import Hit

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
_UNIT = re.compile(
    r"(?: \(\d+\))?[ -](?:(?:calendar|business|working|consecutive) )?"
    r"(?:(?:second|minute|hour|day|week|month|year|character|time)s?|percent|per cent|[KMGT]B)\b"
)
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
        return fits(question.clause, value) is not False and not repeats and not any(f"({a}" in value for a in spelled)

    return test


def draft_values(reader: Reader, question: Question, hits: Sequence[Hit]) -> list[Draft]:
    drafts: list[Draft] = []
    for hit in hits:
        # Once one reading is sure, another passage matters only if it could disagree.
        is_settled = any(_is_sure(draft) and not _may_rival(question, hit, draft.hit) for draft in drafts)
        if is_settled and not _has_every_word(question, hit.excerpt):
            continue
        if (found := read(reader, question, hit.excerpt)) and (draft := _draft(question, hit, *found)):
            drafts.append(draft)
            drafts += _from_other_items(reader, question, draft)
    # "Servers are patched weekly" says when they are patched. "Patching is audited yearly" only shares a stem.
    exact = [draft for draft in drafts if _is_sure(draft) and _has_every_word(question, draft.evidence)]
    for draft in exact:
        draft.signals["has_every_word"] = True
    return [draft for draft in drafts if not any(_shares_only_stems(question, draft, other) for other in exact)]


def _is_sure(draft: Draft) -> bool:
    return draft.signals["margin"] > _SURE_MARGIN


def _subject_words(question: Question) -> set[str]:
    return set(content_words(question.clause)) - {"often", "long"}


def _has_every_word(question: Question, excerpt: Excerpt) -> bool:
    return _subject_words(question) <= set(words(excerpt.with_topic))


def is_a_second_account(question: Question, hit: Hit, best: Hit) -> bool:
    """Whether another document has the question's words in some form. The reranker favours their exact form."""
    return hit.version != best.version and set(map(stem, _subject_words(question))) <= stems(hit.excerpt.with_topic)


def _shares_only_stems(question: Question, draft: Draft, exact: Draft) -> bool:
    """Whether a draft has a verb of its own, and the question's verb only as a noun."""
    verbs = {word for word in words(question.clause) if word.endswith("ed")} & set(words(exact.evidence.sentence))
    said = set(words(draft.evidence.sentence))
    has_noun = any(verb not in said and stem(verb) in stems(draft.evidence.sentence) for verb in verbs)
    return has_noun and any(word.endswith("ed") for word in said)


def _from_other_items(reader: Reader, question: Question, draft: Draft) -> list[Draft]:
    """The reader gives one span a passage, though another of its items may hold such a value and match as well."""
    asked = stems(question.clause)
    matched = len(asked & stems(draft.evidence.sentence))
    others = [
        statement
        for statement in draft.hit.excerpt.statements()
        if statement.block != draft.evidence.block
        and fits(question.clause, statement.sentence)
        and len(asked & stems(statement.sentence)) >= max(matched, 1)
    ]
    readings = [found for statement in others[:_OTHER_ITEMS] if (found := read(reader, question, statement))]
    return [other for found in readings if (other := _draft(question, draft.hit, *found))]


def _may_rival(question: Question, hit: Hit, best: Hit) -> bool:
    if is_a_second_account(question, hit, best):
        return True
    elsewhere = (hit.version, hit.excerpt.topic) != (best.version, best.excerpt.topic)
    return best.logit - hit.logit < (_RIVAL_GAP if elsewhere else 1)


def _draft(question: Question, hit: Hit, span: Span, reading: Reading) -> Draft | None:
    outline = hit.excerpt.outline
    block = outline.block_at(span[1] - 1)
    span = max(span[0], outline.blocks[block].start), span[1]
    sentences = [(start, end) for start, end in outline.sentences(block) if start < span[1] and end > span[0]]
    if not sentences:
        return None
    evidence = hit.excerpt.narrowed((sentences[0][0], sentences[-1][1]))
    if outline.blocks[block].kind == "row":
        cells = [(start, end) for start, end in outline.cells(block) if start < span[1] and end > span[0]]
        span = cells[-1] if cells else span
        # A row's label, such as "Tax (8.5%)", is not the tax.
        is_label = outline.blocks[block].parent is None and outline.cells(block)[:-1] == [span]
        if is_label and stems(outline.plain(span)) & stems(question.clause):
            return None
    value = outline.plain(_whole_words(outline.text, span)).strip(" ,;:").removesuffix(".")
    if numbers(value) and (unit := _UNIT.match(evidence.plain.partition(value or " ")[2])):
        value += unit[0]
    if bound := _BOUND.search(evidence.plain.partition(value or " ")[0]):
        value = bound[0] + value
    if not any(map(str.isalnum, value)):
        return None
    signals = {"margin": reading.margin, "focus": -math.log10(max(1 - reading.focus, 1e-4))}
    is_unsure = reading.focus < _SURE_FOCUS or reading.margin < 0
    return Draft("value", hit, evidence, _worded(question, evidence, value, is_unsure), value, signals=signals)


def _whole_words(text: str, span: Span) -> Span:
    """The reader may stop inside a word, a number or an address."""
    start, end = span
    before = re.search(
        r"[$€£]?(?:[A-Za-z0-9][.,@-]?)*\Z" if text[start].isalnum() else r"\Z", text[max(start - 40, 0) : start]
    )
    after = re.match(r"(?:[.,@-]?[A-Za-z0-9])*%?", text[end : end + 40])
    return start - len(before[0] if before else ""), end + len(after[0] if after else "")


def _worded(question: Question, evidence: Excerpt, value: str, is_unsure: bool) -> str:
    """The value alone, or its whole sentence where that is needed, or where the reader is unsure of the words."""
    if evidence.outline.blocks[evidence.block].kind == "row":
        return value
    sentence = evidence.sentence
    lead_in = evidence.plain.removesuffix(sentence)
    before, _, after = sentence.partition(value)
    asked = set(content_words(question.text))
    is_short = len(sentence.split()) <= _SHORT_SENTENCE_WORDS
    if NEGATION.search(lead_in) and not NEGATION.search(question.text):
        return evidence.plain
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
