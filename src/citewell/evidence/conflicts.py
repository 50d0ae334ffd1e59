"""Whether one text contradicts another, rather than speaks of something else."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Literal, NamedTuple

from citewell.documents.excerpt import Excerpt
from citewell.documents.forms import starts_unticked
from citewell.domain import YesNo
from citewell.evidence.applies import Inquiry, is_not_in_force
from citewell.evidence.finding import EvidenceFinder
from citewell.evidence.statements import Statement, premise_of
from citewell.evidence.supports import Ruling
from citewell.language.foreign import is_foreign
from citewell.language.quantities import YEAR, claimed, differ, unstated
from citewell.language.question import Question
from citewell.language.restating import restated
from citewell.language.words import content_words, mostly_in, stem, stems
from citewell.models.local import Checker, LocalModels

# In log-odds. The checker also "contradicts" what is only unrelated, so each test first matches the subjects.
_LIKELY, _SURE, _CERTAIN = 1.5, 2.0, 3.0
_SAME_SUBJECT_COSINE, _SAME_SENTENCE_COSINE = 0.55, 0.7
_RELATED_COSINE = 0.3
_SUBJECT_WORD_MATCH = 0.7
_UNLIKELY_MARGIN = -2.0
_FIGURES_TRIED = 4
# The checker takes "our certificate has expired" to say that there is one.
_LAPSED = re.compile(
    r"\b(?:(?:was|has|have|been) (?:expired|lapsed|revoked|discontinued)|(?:expir|laps)ed [io]n|will no longer)\b"
)


class Account(NamedTuple):
    """What one quote answers: a value or a verdict. `support` is how sure its answerer is, in log-odds."""

    quote: Excerpt
    value: str
    yes_no: YesNo | None
    support: float


def contradicts(checker: Checker, premise: str, claim: str, least_log_odds: float = _CERTAIN) -> bool:
    """The checker is poor at units, so it is also asked whether the claim holds with the premise's own figure."""
    if checker.infer(premise, claim).contradicts > least_log_odds:
        return True
    others = unstated(premise, claim)
    refigured = (
        claim.replace(own.text, other.text)
        for own in unstated(claim, premise)
        for other in others
        if own.kind and (own.kind == other.kind or own.number == other.number)
    )
    return any(checker.infer(premise, each).entails > _CERTAIN for each in islice(refigured, _FIGURES_TRIED))


def values_differ(one: str, other: str) -> bool:
    by_quantity = differ(one, other)
    return not (stems(one) <= stems(other) or stems(other) <= stems(one)) if by_quantity is None else by_quantity


def are_related(models: LocalModels, quotes: Sequence[Excerpt]) -> bool:
    """Whether two quotes could disagree at all. A weak chat model names any two sentences as a conflict."""
    one, other = models.embedder.embed([each.with_topic for each in quotes])
    return bool(one @ other > _RELATED_COSINE)


def answers_conflict(models: LocalModels, question: Question, best: Account, other: Account) -> bool:
    """Whether two quotes answer the same question, and differently."""
    is_one_document = best.quote.version == other.quote.version
    if not _differ(best, other) or (is_one_document and best.quote.block == other.quote.block):
        return False
    # A quote that lacks a word of the question may be about something else: another plan, another party.
    lacks_a_word = stems(question.clause) & stems(best.quote.with_topic) - stems(other.quote.with_topic)
    if lacks_a_word and is_one_document:
        return False
    frames = [each.quote.plain.replace(each.value, "") for each in (best, other)]
    if best.value and not (is_one_document or lacks_a_word) and stems(frames[0]) == stems(frames[1]):
        return True
    vectors = models.embedder.embed(frames)
    if vectors[0] @ vectors[1] < _SAME_SUBJECT_COSINE:
        return False
    if best.yes_no:
        return min(best.support, other.support) > _LIKELY
    needed = _LIKELY if lacks_a_word or is_one_document else 0
    return all(
        models.checker.infer(own.quote.with_topic, restated(question, own.value)).entails > needed
        and contradicts(models.checker, own.quote.with_topic, restated(question, rival.value), 0)
        for own, rival in ((other, best), (best, other))
    )


def _differ(best: Account, other: Account) -> bool:
    if not (best.value and other.value):
        return {best.yes_no, other.yes_no} == {"yes", "no"}
    # The reader doubts a figure that is worded unlike the question, so another document's is always weighed.
    is_rival_figure = best.quote.version != other.quote.version and claimed(best.value) and claimed(other.value)
    return bool(is_rival_figure or other.support >= _UNLIKELY_MARGIN) and values_differ(best.value, other.value)


def conflict_over(
    models: LocalModels, inquiry: Inquiry, supported: Sequence[Ruling], statements: Sequence[Statement]
) -> list[Excerpt]:
    """A claim's quote, and one from another document that says something else about the same subject."""
    finder = EvidenceFinder(models.embedder, statements)
    for ruling in supported:
        if rival := _rival(models.checker, replace(inquiry, claim=ruling.claim.statement), ruling, finder):
            return [max(ruling.evidence, key=lambda each: len(each.terms & rival.terms)).quote, rival.quote]
    return []


def _rival(checker: Checker, inquiry: Inquiry, ruling: Ruling, finder: EvidenceFinder) -> Statement | None:
    said, quotes = ruling.claim.statement, [each.quote for each in ruling.evidence]

    def may_rival(statement: Statement) -> bool:
        # A web page does not overrule the user's own documents.
        is_peer = (
            all(statement.quote.version != each.version for each in quotes)
            and statement.quote.from_web <= quotes[0].from_web
        )
        return is_peer and not inquiry.objection(statement.quote)

    evidence = None if is_foreign(said) else finder.find(said, may_rival)
    if evidence is None or evidence.cosine < _SAME_SENTENCE_COSINE:
        return None
    # A rival differs in a figure, which is then no part of the subject. A year beside another figure is.
    figures = [each.text for each in claimed(said)]
    subject = stems(inquiry.question.text) - stems(
        " ".join([each for each in figures if not YEAR.fullmatch(each)] or figures)
    )
    matches = zip(evidence.words, evidence.matches[:, 0], strict=True)
    if any(match < _SUBJECT_WORD_MATCH for word, match in matches if stem(word) in subject):
        return None
    pairs = (premise_of([evidence.best]), said), (premise_of(ruling.evidence), evidence.best.text)
    return evidence.best if all(contradicts(checker, *pair, _SURE) for pair in pairs) else None


def bearing_on(
    checker: Checker, inquiry: Inquiry, statement: Statement, is_on_the_point: bool, is_denied: bool
) -> Literal["unrelated", "silent", "agrees", "contradicts"]:
    """How a statement bears on an approved answer, which affirms the inquiry's claim unless that `is_denied`."""
    claim, said = inquiry.claim, premise_of([statement])
    subject, its_subject = ({*map(stem, content_words(text)[:1])} for text in (claim, statement.text))
    is_alike = (
        mostly_in(claim, statement.in_setting) or mostly_in(statement.text, claim)
    ) and subject <= statement.terms
    # As "Logs are kept for 30 days" does, beside "Backups are kept for 45 days".
    is_swapped = subject <= stems(inquiry.row) - statement.terms and not its_subject <= stems(claim)
    measures_another = is_swapped and claimed(claim) and mostly_in(claim, statement.text)
    # Text that is not in force says nothing, unless it is the very news that something has ended.
    ending = statement.quote.next_sentence if is_not_in_force(statement.quote) else None
    has_lapsed = bool(_LAPSED.search(f"{said} {ending.sentence if ending else ''}"))
    if measures_another or not (is_on_the_point or is_alike) or (inquiry.objection(statement.quote) and not has_lapsed):
        return "unrelated"
    holds, against = checker.infer(said, claim)
    fails = (
        contradicts(checker, said, claim)
        or (against > _LIKELY and contradicts(checker, claim, said))
        or (holds > _CERTAIN and (has_lapsed or starts_unticked(said)))
        or (has_lapsed and mostly_in(claim, said))
    )
    if not fails and holds <= _CERTAIN:
        return "silent"
    return "agrees" if fails == is_denied else "contradicts"
