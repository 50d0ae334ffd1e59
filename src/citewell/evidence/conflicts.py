"""Whether one text contradicts another, rather than speaks of something else."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import PurePath
from typing import Literal, NamedTuple

from citewell.documents.context import opening_of, setting_of, side_by_side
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
from citewell.models.matcher import Relation

# In log-odds. The checker also "contradicts" what is only unrelated, so each test first matches the subjects.
_LIKELY, _SURE, _CERTAIN = 1.5, 2.0, 3.0
_SAME_SENTENCE_COSINE = 0.7
_RELATED_COSINE = 0.3
_SUBJECT_WORD_MATCH = 0.7
_COMPARED_CHARACTERS = 400
# Real documents agree far more often than the pairs that the matcher learned from.
_BENEFIT_OF_THE_DOUBT = 3
_MORE_LIKELY_THAN_NOT, _SUSPECT, _SUSPECT_OF_FIGURES, _CLEAR_ODDS = 0.5, 0.3, 0.2, 3.0
_TELLS_OF_A_CHANGE = re.compile(
    r"\b(?:amend|addend|correct|replac|supersed|updat|chang|rais|reduc|increas|revis|effect|version|archiv|discontinu"
    r"|(?:now|old|new|former|no longer|v\d+)\b)",
    re.IGNORECASE,
)
_AMENDS = re.compile(r"\b(?:amendment|addendum|correction|replaces|supersedes)\b", re.IGNORECASE)
_FIGURES_TRIED = 4
# The checker takes "our certificate has expired" to say that there is one.
_LAPSED = re.compile(
    r"\b(?:(?:was|has|have|been) (?:expired|lapsed|revoked|discontinued)|(?:expir|laps)ed [io]n|will no longer)\b"
)


class Account(NamedTuple):
    """What some quotes answer, with the value or the verdict if there is one."""

    quotes: Sequence[Excerpt]
    value: str
    yes_no: YesNo | None

    @property
    def said(self) -> str:
        return " ".join(each.plain for each in self.quotes)[:_COMPARED_CHARACTERS]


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


def relation_between(models: LocalModels, question: Question, one: Account, other: Account) -> Relation:
    """How two answers to one question relate. Where code can tell that they differ, they never agree."""
    quotes = one.quotes[0], other.quotes[0]
    if one.yes_no or other.yes_no:
        are_different = {one.yes_no, other.yes_no} == {"yes", "no"}
        is_same = not are_different
    else:
        has_values = bool(one.value and other.value)
        is_same = has_values and not values_differ(one.value, other.value)
        frames = [stems(each.said.replace(each.value, "")) for each in (one, other)]
        are_different = has_values and frames[0] == frames[1]
    if is_same or one.said == other.said:
        return "agree"
    if are_different and one.value and _surroundings(quotes[0]) == _surroundings(quotes[1]):
        return "conflict"
    pair = side_by_side((setting_of(quotes[0]), one.said), (setting_of(quotes[1]), other.said))
    chances = models.matcher.relate(question.typed, pair)
    if chances["first"] + chances["second"] > _MORE_LIKELY_THAN_NOT:
        return _in_force(chances, one, other)
    # Two facts that differ are a conflict at a mere suspicion. Explanations differ all the time.
    are_facts = one.value and other.value and question.shape == "value" and chances["scope"] < _MORE_LIKELY_THAN_NOT
    suspect = _SUSPECT_OF_FIGURES if are_facts and differ(one.value, other.value) else _SUSPECT
    if are_facts and (chances["conflict"] > suspect or _deny_each_other(models.checker, question, one, other)):
        return _in_force({"first": 1, "second": 1}, one, other)
    chances["agree"] *= 0 if are_different else _BENEFIT_OF_THE_DOUBT
    relations: tuple[Relation, ...] = "agree", "conflict", "scope"
    return max(relations, key=chances.__getitem__)


def _deny_each_other(checker: Checker, question: Question, one: Account, other: Account) -> bool:
    """Whether each quote bears out its own figure as the answer, and rules out the other's."""
    return bool(differ(one.value, other.value)) and all(
        checker.infer(said := f"{own.quotes[0].topic}: {own.said}", restated(question, own.value)).entails > 0
        and contradicts(checker, said, restated(question, rival.value), 0)
        for own, rival in ((other, one), (one, other))
    )


def _in_force(chances: Mapping[Relation, float], one: Account, other: Account) -> Relation:
    """The matcher sees that one has replaced the other more surely than which. In doubt, they conflict."""
    around = [f"{setting_of(each.quotes[0])} {each.quotes[0].whole.plain}" for each in (one, other)]
    if not _TELLS_OF_A_CHANGE.search(" ".join(around)):
        return "conflict"
    amends = [bool(_AMENDS.search(each)) for each in around]
    odds = chances["first"] / max(chances["second"], 1e-6) * _CLEAR_ODDS ** (2 * (amends[0] - amends[1]))
    return "first" if odds > _CLEAR_ODDS else "second" if odds < 1 / _CLEAR_ODDS else "conflict"


def _surroundings(quote: Excerpt) -> object:
    """All that could tell two cases or two versions apart. A file's name does so only by a figure, such as a year."""
    path = PurePath(quote.source)
    return quote.headings, opening_of(quote), path.parent, re.findall(r"\d+", path.name)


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
