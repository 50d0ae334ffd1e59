"""Whether two questions ask the same thing, so that the answer approved for one serves the other."""

import re

from citewell.language.quantities import unstated
from citewell.language.question import parse_question
from citewell.language.restating import restated
from citewell.language.rows import read_row
from citewell.language.words import STOP_WORDS, denies, stems, words
from citewell.models.local import Checker, LocalModels
from citewell.store.approvals import Approval, Approvals, key_of

_SIGNS = re.compile(r"[+#<>]")
_CANDIDATES = 3
_LEAST_COSINE = 0.45
# Log-odds of entailment. Between the two, the questions must also agree once restated.
_ALIKE, _SURE = 1.0, 3.5


def find_approval(models: LocalModels, approvals: Approvals, question: str) -> Approval | None:
    """The latest approved answer to this question, in these words or others."""
    near = approvals.nearest(question, models.embedder.embed, _CANDIDATES)
    for approval, cosine in sorted(near, key=lambda pair: (pair[0].approved_at, pair[1]), reverse=True):
        if key_of(approval.question) == key_of(question):
            return approval
        # The embedder does not know what an acronym stands for.
        is_near = cosine >= _LEAST_COSINE or abbreviated(question, approval.question) != question
        is_near = is_near or abbreviated(approval.question, question) != approval.question
        if is_near and ask_the_same(models, approval.question, question):
            return approval
    return None


def ask_the_same(models: LocalModels, first: str, second: str) -> bool:
    parts = read_row(first).parts, read_row(second).parts
    return len(parts[0]) == len(parts[1]) and all(
        one.condition == other.condition and _are_alike(models.checker, one.text, other.text)
        for one, other in zip(*parts, strict=True)
    )


def _are_alike(checker: Checker, first: str, second: str) -> bool:
    """Each must entail the other. One way alone would let a narrower question take a broader one's answer."""
    one, other = parse_question(abbreviated(first, second)), parse_question(abbreviated(second, first))
    if key_of(one.text) == key_of(other.text):
        return True
    is_yes_no = one.shape == "yes_no"
    if is_yes_no != (other.shape == "yes_no") or not _share_particulars(one.text, other.text):
        return False
    if (forward := checker.infer(one.text, other.text).entails) < _ALIKE:
        return False
    if (least := min(forward, checker.infer(other.text, one.text).entails)) < _ALIKE:
        return False
    if least > _SURE:
        return True
    said = [restated(question, "something") for question in (one, other)]
    return all(checker.infer(*pair).entails > 0 for pair in (said, said[::-1]))


def _share_particulars(first: str, second: str) -> bool:
    """The same figures, in any unit, the same signs, and the same polarity."""
    has_figures = not (unstated(first, second) or unstated(second, first))
    return has_figures and denies(first) == denies(second) and _SIGNS.findall(first) == _SIGNS.findall(second)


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
