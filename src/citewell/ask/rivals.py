"""What becomes of the best candidate when another passage answers the question too."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from citewell.answerers.candidate import TOSS_UP, Candidate, QuotedClaim, Task
from citewell.ask.choices import choices_among
from citewell.ask.decision import Decision, contradicted
from citewell.documents.context import names_of
from citewell.documents.excerpt import Excerpt, unnumbered
from citewell.evidence.amendments import amendment_of
from citewell.evidence.conflicts import Account, relation_between, values_differ
from citewell.language.words import as_sentence, stems
from citewell.models.matcher import Relation

# The matcher's log-odds that a passage answers the question: to be weighed at all, and to be given as another case.
_CREDIBLE, _SURE = -1.0, 0.5
_AS_SURE = 2.5
_WORTH_A_CONFLICT = 0.4
_ROWS_DIFFER = "several rows fit, and they differ"


def among_rivals(task: Task, best: Candidate, candidates: Sequence[Candidate]) -> Candidate | Decision:
    """The answer in force, with any other cases beside it; or else the decision that there is a conflict."""
    cases = list[Candidate]()
    for rival in (each for each in candidates if each is not best and _is_credible(best) and _is_credible(each)):
        quotes = [best.quote, rival.quote]
        if best.kind == rival.kind == "cell":
            choices = choices_among([each for each in candidates if each.kind == "cell"])
            return Decision("ambiguous", _ROWS_DIFFER, conflict=quotes, choices=choices)
        relation = _relation(task, best, rival)
        # Two passages that probably do not answer the question cannot be said to disagree on it.
        if relation == "conflict" and (
            best.kind == "cell" or max(best.score or 0, rival.score or 0) > _WORTH_A_CONFLICT
        ):
            choices = choices_among([best, rival]) if _are_of_one_table(*quotes) else []
            return (
                Decision("ambiguous", _ROWS_DIFFER, conflict=quotes, choices=choices)
                if choices
                else contradicted(quotes)
            )
        if relation in ("first", "second"):
            best = _replacing(*(best, rival)[:: 1 if relation == "first" else -1])
        elif relation == "is_meant":
            best = rival
        elif relation == "scope" and best.yes_no != rival.yes_no:
            return Decision(
                "ambiguous", "it depends on the case", conflict=quotes, choices=choices_among([best, rival])
            )
        elif relation == "scope" and rival.signals.get("match", 0) > _SURE and "\n" not in best.text + rival.text:
            cases.append(rival)
    return _as_amended(task, _each_with_its_scope([best, *cases]) if cases else best)


def _relation(task: Task, best: Candidate, rival: Candidate) -> Relation | Literal["is_meant"]:
    """A rival that can be passed over "agrees". One that fits the question better than the best "is_meant"."""
    # A cell is found by its very name, so any credible value that differs from it is about the same thing.
    if "cell" in (best.kind, rival.kind):
        is_likely = min(best.score or 0, rival.score or 0) > TOSS_UP
        return "conflict" if is_likely and _has_another_value(best, rival) else "agree"
    if _is_an_example(best) != _is_an_example(rival):  # it may well change the default that the other states
        return "is_meant" if _is_an_example(best) else "agree"
    match, is_best_named = rival.signals.get("match", _SURE), _is_asked_for(task, best, rival)
    is_the_same_section = match > _SURE and _are_the_same_section(best.quote, rival.quote)
    if is_the_same_section and {best.yes_no, rival.yes_no} == {"yes", "no"}:
        # Two contracts word one clause differently, so only a name tells which is meant.
        is_best_named = _names_asked_for(task, best) > _names_asked_for(task, rival)
    if is_best_named and (match < _SURE or _is_of_another_case(task, best, rival)):
        return "agree"
    relation = relation_between(task.models, task.question, _account(best), _account(rival))
    # The matcher finds a verdict in many a passage that is only near the question.
    is_weaker_verdict = rival.yes_no and match < max(best.signals.get("match", 0) - _AS_SURE, _SURE)
    if is_weaker_verdict and relation in ("conflict", "scope") and not (is_the_same_section or _is_a_twin(best, rival)):
        return "agree"
    is_another_case = relation == "scope" or (relation == "agree" and _has_another_value(best, rival))
    if is_another_case and _is_asked_for(task, rival, best):
        return "is_meant"
    return "agree" if relation == "scope" and is_best_named else relation


def _as_amended(task: Task, best: Candidate) -> Candidate | Decision:
    """What an amendment changes by its number is given after it. No model here can draw a verdict from the two."""
    change = amendment_of(best.quote, task.inquiry.nearby) if best.quotes else None
    if not change or any(each.version == change.version for each in best.quotes):
        return best
    if best.yes_no:
        return Decision("amended", f"{change.source} changes the clause that answers it", conflict=[change, best.quote])
    before = QuotedClaim(f"Before that: {' '.join(each.plain for each in best.quotes)}", best.quotes)
    amended = replace(best, claims=[QuotedClaim(as_sentence(change.plain), [change]), before], value="")
    return _replacing(amended, best)


def _is_credible(candidate: Candidate) -> bool:
    if "match" in candidate.signals:
        return candidate.signals["match"] > _CREDIBLE
    return bool(candidate.value or candidate.kind == "cell" or (candidate.yes_no and (candidate.score or 0) > TOSS_UP))


def _are_of_one_table(one: Excerpt, other: Excerpt) -> bool:
    return one.is_row and other.is_row and (one.version, one.lead_ins) == (other.version, other.lead_ins)


def _are_the_same_section(one: Excerpt, other: Excerpt) -> bool:
    """As the clauses on termination of two contracts are."""
    own, its = (stems(unnumbered(each.headings[-1])) if each.headings else None for each in (one, other))
    return one.version != other.version and bool(own) and own == its


def _is_an_example(candidate: Candidate) -> bool:
    return candidate.quote.sentence.startswith(("For example", "For instance"))


def _is_a_twin(one: Candidate, other: Candidate) -> bool:
    """Whether their quotes differ in nothing but a figure or a denial."""
    own, its = ({term for term in stems(each.quote.plain) if not term.isdigit()} for each in (one, other))
    return own == its


def _has_another_value(one: Candidate, other: Candidate) -> bool:
    return bool(one.value and other.value) and values_differ(one.value, other.value)


def _account(candidate: Candidate) -> Account:
    return Account(candidate.quotes, candidate.value, candidate.yes_no)


def _replacing(new: Candidate, old: Candidate) -> Candidate:
    """The two answer the same question, so the one in force is as sure as either."""
    is_one_document = new.quote.version == old.quote.version
    where = "an earlier statement of the same document" if is_one_document else f"what {old.quote.source} says"
    score = max(new.score or 0, old.score or 0) if new.score else new.score
    return replace(new, score=score, warnings=[*new.warnings, f"This replaces {where}."])


def _said(candidate: Candidate) -> set[str]:
    return stems(" ".join([*names_of(candidate.quote), *(each.plain for each in candidate.quotes)]))


def _is_asked_for(task: Task, one: Candidate, other: Candidate) -> bool:
    """Whether the question has a word of the one's case, and none of the other's."""
    asked = stems(task.question.text)
    return (asked & _said(one)) > (asked & _said(other))


def _names_asked_for(task: Task, candidate: Candidate) -> set[str]:
    return stems(task.question.text) & stems(" ".join(names_of(candidate.quote)))


def _is_of_another_case(task: Task, best: Candidate, rival: Candidate) -> bool:
    """The rival lacks only the word that names the best one's document, and has its own document's name instead."""
    lacking = (stems(task.question.text) & _said(best)) - _said(rival)
    names, its_names = (stems(" ".join(names_of(each.quote))) for each in (best, rival))
    return lacking <= names and bool(its_names & stems(rival.quote.plain) - _said(best))


def _each_with_its_scope(cases: Sequence[Candidate]) -> Candidate:
    """A sentence that does not name its case gets the heading or the file's name that does."""
    claims = []
    for case in cases:
        sentence = " ".join(each.plain for each in case.quotes)
        others = {name for other in cases if other is not case for name in names_of(other.quote)}
        own = [name for name in names_of(case.quote) if name not in others][-1:]
        scope = f"{own[0]}: " if own and not stems(own[0]) & stems(sentence) - _shared(cases) else ""
        claims.append(QuotedClaim(as_sentence(scope + sentence), case.quotes))
    return replace(cases[0], claims=claims)


def _shared(cases: Sequence[Candidate]) -> set[str]:
    return set.intersection(*map(_said, cases))
