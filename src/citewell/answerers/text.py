"""Answers in the documents' own words: the matcher says whether a passage settles the question, and where."""

from dataclasses import replace

import numpy as np

from citewell.answerers.assurance import asserts
from citewell.answerers.candidate import Candidate, QuotedClaim, Task, answerer
from citewell.answerers.replies import own_replies
from citewell.answerers.signals import scored
from citewell.answerers.table import matching_cells
from citewell.answerers.values import Value, value_in
from citewell.answerers.wording import whole_answer
from citewell.confidence.thresholds import Group
from citewell.documents.excerpt import Excerpt
from citewell.documents.forms import denied_in
from citewell.documents.outline import SWITCHED_OFF, ends_with_colon
from citewell.domain import YesNo
from citewell.evidence.applies import has_placeholder
from citewell.evidence.matching import Matched, matched
from citewell.language.quantities import frequencies, unmet_frequency
from citewell.language.question import Question
from citewell.language.replies import verdict_of, without_verdict
from citewell.language.words import AUXILIARIES, PRONOUNS, WH_WORDS, denies, stems, words

# Log-odds of the matcher. Below them a passage is not worth the other models' time.
_HOPELESS = -1.0
_IN_HAND, _BARRED = 2.0, -10.0
_NO_BY_INFERENCE = 1.5
_MOST_SCORED, _READ_FOR_RIVALS = 2, 3


@answerer("extract")
def propose(task: Task) -> list[Candidate]:
    return [] if task.inquiry.wants_assurance or own_replies(task) else extracts(task)


def extracts(task: Task) -> list[Candidate]:
    """Most promising first. The few that may pass get a score, and the rest 0."""
    passages = task.to_read
    if any(passage.is_row for passage in passages) and matching_cells(task):
        passages = [passage for passage in passages if not passage.is_row]
    found = list[Matched]()
    for passage in passages:
        # Once an answer is in hand, the first few are still read for rivals.
        if len(found) >= _READ_FOR_RIVALS and any(each.match.settles > _IN_HAND for each in found):
            break
        found += filter(None, [matched(task.models.matcher, task.question, passage)])
    candidates, worth_scoring = [], list[Candidate]()
    for each in sorted(found, key=lambda each: -each.promise):
        if each.match.settles < _HOPELESS:
            continue
        candidate = _candidate(task, each, None)
        # Whether a blank in the sentence matters depends on the value.
        may_apply = has_placeholder(each.best.sentence) or not task.objection_to(candidate)
        if (
            len(worth_scoring) < _MOST_SCORED
            and may_apply
            and candidate.signals["match"] > _least_match(task, candidate)
        ):
            value = None if candidate.yes_no else _value_in(task, each)
            worth_scoring.append(candidate := _candidate(task, each, value))
        candidates.append(candidate)
    return [scored(task, each, candidates) if each in worth_scoring else each for each in candidates]


def _value_in(task: Task, found: Matched) -> Value | None:
    """A ticked option is its own value, and boxes only confuse the reader."""
    best = found.best
    if task.question.shape == "value" and best.kind == "item" and best.field and best.lead_ins and best.state == "yes":
        return Value(best.sentence, best.start, best.end, margin=0, focus=0)
    return value_in(task.models.reader, task.question, found.passage)


def _least_match(task: Task, candidate: Candidate) -> float:
    """A verdict that the matcher doubts is right only half the time. A "No" with no denial is often silence."""
    if not candidate.yes_no:
        return _BARRED
    is_denied = denies(without_verdict(candidate.text)) or denies(task.question.typed)
    is_denied = is_denied or (candidate.quote.is_row and bool(denied_in(candidate.quote.plain)))
    return _NO_BY_INFERENCE if candidate.yes_no == "no" and not is_denied else 0


def _candidate(task: Task, found: Matched, value: Value | None) -> Candidate:
    yes_no, log_odds = _verdict(task.question, found)
    if yes_no and _is_no_ground_for(yes_no, task.question, found.best):
        log_odds = _BARRED
    inquiry = task.inquiry
    if task.question.shape == "yes_no" and not yes_no:  # "Go version needed" wants a fact after all
        inquiry = replace(inquiry, question=replace(task.question, shape="value"))
    text, quotes = whole_answer(inquiry, found, value, is_verdict=bool(yes_no))
    is_read_there = bool(value and any(map(value.is_in, quotes)))
    signals = {"match": log_odds, "evidence": found.evidence[found.best], "read_there": is_read_there}
    signals["decided"] = abs(found.match.yes - found.match.no)
    signals["words_of_a_fact"] = len(text.split()) * (inquiry.question.shape == "value")
    signals["has_every_word"] = stems(task.question.clause) - {"often", "long"} <= stems(found.best.with_topic)
    signals["announced"] = ends_with_colon(found.best.sentence) or bool(
        found.best.lead_ins and len(quotes[-1].blocks) > 1
    )
    if value:
        signals |= {"margin": value.margin if is_read_there else min(-abs(value.margin), -5), "focus": value.focus}
    claim = QuotedClaim(f"{yes_no.capitalize()}. {text}" if yes_no and verdict_of(text) != yes_no else text, quotes)
    # A formally worded question is often one word away from one that has an answer, which the reader notices best.
    # It was trained on prose, and is no judge of lists and tables.
    is_formal = not task.question.conversational and found.best.kind == "paragraph"
    kind = "verdict" if yes_no else "formal" if is_formal else "text"
    group: Group = "formal" if kind == "formal" else "narrowed" if yes_no and task.is_narrowed else "other"
    candidate = Candidate(kind, [claim], group=group, yes_no=yes_no, signals=signals)
    return replace(candidate, value=value.text) if value and is_read_there else candidate


def _verdict(question: Question, found: Matched) -> tuple[YesNo | None, float]:
    """The verdict if it takes one, and the log-odds of that reading. A terse question shows no shape by its words."""
    match, is_open = found.match, question.shape != "yes_no"
    wants_words = question.shape == "reason" or WH_WORDS & set(words(question.typed))
    if is_open and (wants_words or match.answer > max(match.yes, match.no)):
        return None, match.settles
    # "Can you tell me the limit?" and "Is it A or B?" only look as if they took a verdict.
    if match.answer > max(match.yes, match.no) + 1 and (AUXILIARIES | PRONOUNS) & set(words(question.text)):
        return None, match.answer - float(np.logaddexp.reduce([match.none, match.yes, match.no]))
    own, other = max(match.yes, match.no), min(match.yes, match.no)
    return "yes" if match.yes > match.no else "no", own - float(np.logaddexp(match.none, other))


def _is_no_ground_for(yes_no: YesNo, question: Question, quote: Excerpt) -> bool:
    """What models get wrong: a mere mention, a switch that is off, and "quarterly" for "at least annually"."""
    if quote.replied_label:
        return yes_no != quote.state and not denies(f"{question.clause} {quote.replied_label}")
    if not asserts(quote):
        return True
    if yes_no == "yes":
        return _is_switched_off(question, quote)
    is_often_enough = frequencies(question.clause) and frequencies(quote.plain)
    return bool(is_often_enough and not unmet_frequency(question.clause, quote.plain) and not denies(quote.plain))


def _is_switched_off(question: Question, quote: Excerpt) -> bool:
    """A row such as "SSO: false" gives no "Yes" where such a cell is asked about."""
    labels = denied_in(quote.plain) if quote.is_row else []
    is_all_it_says = labels and len(quote.outline.cells(quote.block)) <= 2
    return SWITCHED_OFF in quote.topic or any(
        is_all_it_says or stems(label) & stems(question.clause) for label in labels
    )
