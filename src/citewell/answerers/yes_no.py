"""Answers "Yes" or "No" from a sentence that says so. Silence gives no candidate."""

import re
from collections.abc import Iterator
from dataclasses import replace

from citewell.answerers.assurance import Assurer, asserts, leans_against
from citewell.answerers.candidate import PASSAGES_READ, TOSS_UP, Candidate, Task, answerer, extract
from citewell.answerers.signals import scored
from citewell.confidence.thresholds import DEFAULT_THRESHOLD
from citewell.documents.excerpt import Excerpt
from citewell.documents.forms import denied_in, with_plain_denials
from citewell.documents.outline import SWITCHED_OFF, ends_with_colon
from citewell.domain import YesNo
from citewell.language.quantities import unstated
from citewell.language.question import Question
from citewell.language.restating import claim_of, restated
from citewell.language.words import content_words, denies, stems
from citewell.retrieval.ranking import match_texts, rank_sentences

_SENTENCES_JUDGED, _MAY_DENY = 3, 2
_NEAR_THE_BEST = 9.0
_LONGEST_NAME = 8  # words
_SAME_THING = 0.6  # the cosine of "wine" and "alcohol" is 0.73, and that of "cash" and "card" 0.47
_SAME_QUESTION = 2.0  # log-odds
_REPLY = re.compile(r"(?:A\w*[:.] )?(Yes|No)(?:[.,!;]|$| [-–—])")
# "Despite not being required, …" denies nothing.
_CONCEDED = re.compile(r"\b(?:despite|(?:al|even )?though)\b[^,;:]*,", re.IGNORECASE)
_RESTRICTION = re.compile(r"\b(?:only|solely|exclusively|(?:restricted|limited) to)\b", re.IGNORECASE)


@answerer("extract")
def propose(task: Task) -> list[Candidate]:
    if task.question.shape != "yes_no":
        return []
    if replies := [*_documents_own_replies(task)]:
        return scored(task, replies)
    return _for_a_questionnaire(task) if task.inquiry.wants_assurance else scored(task, _verdicts(task))


def can_deny(sentence: str, claim: str) -> bool:
    """Whether the sentence has what a "No" needs: a denial, a restriction or another figure."""
    other_figure = unstated(claim, sentence) and unstated(sentence, claim)
    return bool(denies(_CONCEDED.sub("", sentence)) or other_figure or _RESTRICTION.search(sentence))


def _for_a_questionnaire(task: Task) -> list[Candidate]:
    """Its "Yes" has an answerer of its own. A "No" counts only where that one's quotes lean against the row too."""
    assurer = Assurer(task)
    may_deny = any(can_deny(each.quote.plain, restated(task.question)) for each in [*assurer.closest][:_MAY_DENY])
    verdicts = scored(task, _verdicts(task)) if may_deny else []
    assurances = assurer.candidates()
    best = max(verdicts, key=lambda each: each.score or 0, default=None)
    if best and best.yes_no == "no":
        if not any(each.signals and not leans_against(each.signals) for each in assurances):
            return verdicts
        if DEFAULT_THRESHOLD.passes(best.group, best.score or 0):  # the closest sentences point both ways
            return [replace(each, score=min(each.score or 0, TOSS_UP)) for each in [*verdicts, *assurances]]
    return assurances + [replace(each, score=0) for each in verdicts]


def _documents_own_replies(task: Task) -> Iterator[Candidate]:
    """Where a document asks the very same thing, and answers it."""
    infer, claim = task.models.checker.infer, restated(task.question)
    for posed, yes_no, quote, text in (
        each for passage in task.passages[:PASSAGES_READ] for each in _replies_in(passage)
    ):
        support = infer(claim_of(posed), claim).entails
        if (
            support > _SAME_QUESTION
            and (support := min(support, infer(claim, claim_of(posed)).entails)) > _SAME_QUESTION
        ):
            cosine = match_texts(task.models, task.question.text, [posed])[0].cosine
            signals = {"support": support, "opposition": -support, "cosine": cosine, "head_overlap": 1}
            yield extract("yes_no", quote, text, signals, yes_no=yes_no)


def _replies_in(passage: Excerpt) -> Iterator[tuple[str, YesNo, Excerpt, str]]:
    """What was posed, the verdict, the quote and the reply's words: in prose, or by a ticked "Yes" or "No"."""
    statements = passage.statements()
    for before, reply in zip([None, *statements], statements, strict=False):
        posed = before.sentence if before else "".join(reply.headings[-1:])
        if reply.state == "open":
            continue
        if label := reply.replied_label:
            yield label, reply.state, reply, f"{reply.state.capitalize()}."
        elif (verdict := _REPLY.match(reply.sentence)) and posed.endswith("?"):
            quote = reply.narrowed(((before or reply).start, reply.end))
            yield posed, "yes" if verdict[1] == "Yes" else "no", quote, reply.sentence[verdict.start(1) :]


def _verdicts(task: Task) -> list[Candidate]:
    question, claim, asked = task.question, restated(task.question), stems(task.question.clause)
    ranked = [
        each for each in rank_sentences(task.models, question.text, task.passages[:PASSAGES_READ]) if asserts(each[0])
    ]
    found = []
    for quote, match in ranked[:_SENTENCES_JUDGED]:
        behind, is_off = ranked[0][1].merit - match.merit, _is_switched_off(question, quote)
        if behind > _NEAR_THE_BEST or _lists_something_else(task, quote):
            continue
        said = with_plain_denials(quote.plain) if is_off else quote.plain
        entails, contradicts = task.models.checker.infer(f"{quote.topic}: {said}", claim)
        says_no = contradicts > entails and can_deny(said, claim)
        if not says_no and (is_off or contradicts > max(entails, 0)):
            continue
        signals = {
            "support": contradicts if says_no else entails,
            "opposition": entails if says_no else contradicts,
            "cosine": match.cosine,
            "behind": behind,
            "says_no": says_no,
            "against_polarity": says_no != (denies(said) != denies(claim)),
            "head_overlap": len(asked & stems(quote.plain)) / max(len(asked), 1),
        }
        yes_no: YesNo = "no" if says_no else "yes"
        found.append(extract("yes_no", quote, f"{yes_no.capitalize()}. {quote.plain}", signals, yes_no=yes_no))
    for each in found:
        each.signals["opposed"] = max(
            [0, *(other.signals["support"] + 4 for other in found if other.yes_no != each.yes_no)]
        )
    return found


def _is_switched_off(question: Question, quote: Excerpt) -> bool:
    """The checker takes "SSO: false" for proof of SSO. So a row gives no "Yes" where such a cell is asked about."""
    labels = denied_in(quote.plain) if quote.is_row else []
    is_all_it_says = labels and len(quote.outline.cells(quote.block)) <= 2
    return SWITCHED_OFF in quote.topic or any(
        is_all_it_says or stems(label) & stems(question.clause) for label in labels
    )


def _lists_something_else(task: Task, quote: Excerpt) -> bool:
    """The checker takes "We accept:", or any one of its items, for proof about a thing that the list does not have."""
    is_lead_in = ends_with_colon(quote.sentence)
    opening = quote.with_topic if is_lead_in else quote.with_topic.removesuffix(quote.sentence)
    is_named_item = ends_with_colon(opening) and quote.lead_ins and len(quote.sentence.split()) <= _LONGEST_NAME
    unsaid = [word for word in content_words(task.question.clause) if not stems(word) <= stems(opening)]
    if not (unsaid and (is_lead_in or is_named_item)):
        return False
    if is_lead_in or not (listed := content_words(quote.sentence)):
        return True
    # Each word alone, since in a sentence it takes on the meaning of the others.
    vectors = task.models.embedder.embed([*unsaid, *listed])
    is_near = (vectors[: len(unsaid)] @ vectors[len(unsaid) :].T).max() >= _SAME_THING
    return not (is_near or stems(" ".join(unsaid)) & stems(quote.sentence))
