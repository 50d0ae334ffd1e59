"""Whether two questions ask the same thing, so that the answer approved for one serves the other."""

import re
from collections.abc import Sequence
from contextlib import suppress

from citewell.errors import UnreadableReplyError
from citewell.evidence.validator import Validator
from citewell.language.quantities import unstated
from citewell.language.question import parse_question
from citewell.language.rows import read_row
from citewell.language.words import STOP_WORDS, stems, words
from citewell.models.local import LocalModels
from citewell.store.approvals import Approval, Approvals, key_of

_SIGNS = re.compile(r"[+#<>]")
_CANDIDATES = 3
_LEAST_COSINE = 0.4
# The matcher's log-odds: enough alone, and enough to ask a validator.
_SURE, _POSSIBLE = -1.0, -4.5
_NEVER = 100.0
# Where two questions share half of their words, those that differ are more often the point than a rewording.
_LOOKS_ALIKE = 1.7


def find_approval(
    models: LocalModels, validator: Validator | None, approvals: Approvals, question: str
) -> Approval | None:
    """The latest approved answer to this question, in these words or others, unless it was withdrawn since."""
    near = approvals.nearest(question, models.embedder.embed, _CANDIDATES)
    own = [each for each, _ in near if key_of(each.question) == key_of(question)]
    # An older decision on other words cannot change what was decided on these.
    rivals = [
        each
        for each, cosine in near
        if each not in own and _is_near(question, each.question, cosine)
        if not (own and own[0].decided_at >= each.decided_at)
    ]
    same = sorted(own + _asking_the_same(models, validator, question, rivals), key=lambda each: each.decided_at)
    standing = (
        each
        for at, each in reversed([*enumerate(same)])
        if each.is_in_force and not any(later.turns_down(each.answer) for later in same[at + 1 :])
    )
    return next(standing, None)


def sameness(models: LocalModels, first: str, second: str) -> float:
    """Log-odds. Each is read as the first, since a narrower question must not take a broader one's answer."""
    parts = read_row(first).parts, read_row(second).parts
    if [each.condition for each in parts[0]] != [each.condition for each in parts[1]]:
        return -_NEVER
    least = _NEVER
    for own, its in zip(*parts, strict=True):
        one, other = abbreviated(own.text, its.text), abbreviated(its.text, own.text)
        if key_of(one) == key_of(other):
            continue
        if not _share_particulars(one, other):
            return -_NEVER
        terms = stems(one), stems(other)
        doubt = _LOOKS_ALIKE * (2 * len(terms[0] & terms[1]) >= min(map(len, terms)) and terms[0] != terms[1])
        for pair in (one, other), (other, one):
            if (least := min(least, models.matcher.sameness(*pair) - doubt)) < _POSSIBLE:
                return least
    return least


def _share_particulars(one: str, other: str) -> bool:
    """The same figures, in any unit, the same signs, and a Yes or No for both or neither."""
    has_figures = not (unstated(one, other) or unstated(other, one)) and _SIGNS.findall(one) == _SIGNS.findall(other)
    return has_figures and (parse_question(one).shape == "yes_no") == (parse_question(other).shape == "yes_no")


def _asking_the_same(
    models: LocalModels, validator: Validator | None, question: str, rivals: Sequence[Approval]
) -> list[Approval]:
    odds = {each: sameness(models, each.question, question) for each in rivals}
    if validator and (possible := [each for each in rivals if odds[each] > _POSSIBLE]):
        with suppress(UnreadableReplyError):
            if verdicts := validator.ask_the_same(question, [each.question for each in possible]):
                return [each for each, is_same in zip(possible, verdicts, strict=True) if is_same]
    return [each for each in rivals if odds[each] > _SURE]


def _is_near(question: str, other: str, cosine: float) -> bool:
    """The embedder does not know what an acronym stands for."""
    return cosine >= _LEAST_COSINE or abbreviated(question, other) != question or abbreviated(other, question) != other


def abbreviated(question: str, other: str) -> str:
    """The question with each phrase that the other gives by its initials written that way too."""
    for acronym in re.findall(r"\b[A-Z]{2,6}(?=s?\b)", other):
        phrase = r"(?:[ -](?:and|of|for|the))?[ -]".join(rf"{letter}[a-z]+" for letter in acronym)
        if re.search(rf"\b{acronym}s?\b", question):
            question = re.sub(rf"\b{phrase} \({acronym}s?\)", acronym, question, flags=re.IGNORECASE)
        elif (found := re.search(rf"\b{phrase}\b", question, re.IGNORECASE)) and _is_a_term(found[0], other):
            question = question.replace(found[0], acronym)
    return question


def _is_a_term(phrase: str, other: str) -> bool:
    said = words(phrase)
    return not {said[0], said[-1]} & STOP_WORDS and not stems(phrase) <= stems(other)
