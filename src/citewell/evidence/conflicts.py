"""Whether two drafts give different answers to the same question, rather than answer different ones."""

import re

from citewell.answerers.candidate import Draft
from citewell.language.question import Question
from citewell.language.statements import restated
from citewell.language.words import numbers, stems
from citewell.models.local import LocalModels

_SURE_LOG_ODDS = 1.5
_SAME_SUBJECT_COSINE = 0.55
_UNLIKELY_MARGIN = -2.0
_DAYS = {"minute": 1 / 1440, "hour": 1 / 24, "da": 1, "week": 7, "month": 30, "quarter": 90, "year": 360, "annual": 360}
_UNIT = re.compile(rf"\b({'|'.join(_DAYS)})(?:s|ly|y|ys|ily)?\b", re.IGNORECASE)


def disagree(models: LocalModels, question: Question, best: Draft, other: Draft) -> bool:
    same_document = best.hit.version == other.hit.version
    if not _differ(best, other) or (same_document and best.evidence.block == other.evidence.block):
        return False
    # A quote that lacks a word of the question may be about something else: another plan, another party.
    lacks_a_word = stems(question.clause) & stems(best.evidence.with_topic) - stems(other.evidence.with_topic)
    if lacks_a_word and same_document:
        return False
    frames = [draft.evidence.plain.replace(draft.value, "") for draft in (best, other)]
    if best.kind == "value" and not same_document and not lacks_a_word and stems(frames[0]) == stems(frames[1]):
        return True
    vectors = models.embedder.embed(frames)
    if vectors[0] @ vectors[1] < _SAME_SUBJECT_COSINE:
        return False
    needed = _SURE_LOG_ODDS if lacks_a_word or same_document else 0
    if best.kind == "yes_no":
        return min(best.signals["support"], other.signals["support"]) > _SURE_LOG_ODDS
    return all(
        models.checker.infer(draft.evidence.with_topic, restated(question, draft.value)).entails > needed
        and models.checker.infer(draft.evidence.with_topic, restated(question, rival.value)).contradicts > 0
        for draft, rival in ((other, best), (best, other))
    )


def _differ(best: Draft, other: Draft) -> bool:
    if best.kind == other.kind == "yes_no":
        return best.yes_no != other.yes_no
    if best.kind != "value" or other.kind != "value":
        return False
    # The reader doubts a figure that is worded unlike the question, so another document's is always weighed.
    is_rival_figure = best.hit.version != other.hit.version and numbers(best.value) and numbers(other.value)
    return bool(is_rival_figure or other.signals["margin"] >= _UNLIKELY_MARGIN) and values_differ(best, other)


def values_differ(best: Draft, other: Draft) -> bool:
    if (first_days := _days(best.value)) and (second_days := _days(other.value)):
        return abs(first_days / second_days - 1) > 0.02  # a year is 360 days here, and 365 in a document
    if numbers(best.value) and numbers(other.value):
        return numbers(best.value) != numbers(other.value)
    first, second = stems(best.value), stems(other.value)
    return not (first <= second or second <= first)


def _days(value: str) -> float | None:
    """A simple period in days, so that "two weeks" equals "14 days" and "annually" equals "every year"."""
    units, counts = _UNIT.findall(value), numbers(value) or {"1"}
    if len(units) != 1 or len(counts) != 1 or re.search(r"twice|times|half|semi|bi-|other", value, re.IGNORECASE):
        return None
    count = counts.pop()
    return float(count) * _DAYS[units[0].lower()] if count.count(".") < 2 else None
