"""Holds each sentence that a chat model wrote to its passages, with the local checker."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from citewell.answerers.chat import Failure, Writing, Written
from citewell.domain import Passage
from citewell.evidence.applies import objection
from citewell.evidence.claims import Assertion, split_claims
from citewell.evidence.foreign import as_quoted
from citewell.evidence.row_keys import tokens_of
from citewell.evidence.statements import Statement, statements_in
from citewell.evidence.supports import ClaimChecker, Ruling
from citewell.language.foreign import is_foreign
from citewell.language.question import Question
from citewell.language.replies import OPENING_VERDICT
from citewell.language.statements import restated
from citewell.language.words import stems, words
from citewell.models.local import LocalModels
from citewell.models.runtime import Embed
from citewell.retrieval.search import Hit
from citewell.unicode import well_formed

_LONGEST_FRAGMENT = 4
_LIST_MARK = re.compile(r"^(?:[-*•#>|]+|\d{1,2}[.)])\s+")
_REFERS_BACK = re.compile(r"(?:it|its|he|his|she|her|they|their|this|these|that|those)\b", re.IGNORECASE)


def find_conflict(
    models: LocalModels, question: Question, passed: Sequence[Ruling], nearby: Sequence[Hit]
) -> list[Passage]:
    @cache
    def checker_beside(quoted: frozenset[str], is_from_web: bool) -> ClaimChecker:
        # A web page does not overrule the user's own documents.
        others = [hit for hit in nearby if hit.version not in quoted and hit.from_web <= is_from_web]
        return ClaimChecker(models, statements_in(others), "draft")

    for ruling in passed:
        quoted = frozenset(statement.hit.version for statement in ruling.evidence)
        checker = checker_beside(quoted, ruling.evidence[0].hit.from_web)
        if rival := checker.rival(ruling, stems(question.text) & stems(ruling.claim.statement)):
            closest = max(ruling.evidence, key=lambda statement: len(statement.terms & rival.terms))
            return [_as_passage(closest), _as_passage(rival)]
    return []


def hold_to_sources(
    models: LocalModels,
    question: Question,
    written: Written,
    row: str | None = None,
    foreign_embed: Embed | None = None,
) -> tuple[list[Ruling], list[Failure]]:
    """Each sentence is checked against the passages that it cites or, if those are silent, the others offered."""

    @cache
    def checker_for(ids: frozenset[str]) -> ClaimChecker:
        cited = [hit for name, hit in written.passages.items() if name in ids]
        return ClaimChecker(models, statements_in(cited), "draft")

    rulings, offered = [], frozenset(written.passages)
    sentences = list(_sentences(question, written.writing))
    for claim, ids in sentences:
        if not ids or ids - offered:
            reason = f"there is no passage {min(ids - offered)[:20]}" if ids else "it cites no passage"
            rulings.append(Ruling(claim, "not_found", 0, reason))
            continue
        cited = statements_in([written.passages[name] for name in sorted(ids)]) if foreign_embed else []
        if foreign_embed and any(map(is_foreign, [claim.statement, *(each.text for each in cited)])):
            rulings.append(as_quoted(foreign_embed, claim, cited))
            continue
        ruling = checker_for(ids).rule(claim, len(sentences))
        if ruling and ruling.label == "not_found" and ids != offered:
            ruling = checker_for(offered).rule(claim, len(sentences))
        if ruling and ruling.label == "supported" and _is_of_another_row(question, ruling):
            ruling = replace(ruling, label="not_found", reason="its row is not the one with the id that was asked for")
        if ruling:
            rulings.append(_held_to_row(ruling, row, question) if row and ruling.label == "supported" else ruling)
    return sorted_out(rulings)


def _is_of_another_row(question: Question, ruling: Ruling) -> bool:
    ids = {token.key for token in tokens_of(question.text) if not token.word.isalpha() and len(token.word) > 2}
    own = {token.key for each in ruling.evidence for token in tokens_of(each.in_setting)}
    return bool(ids) and not ids & own and all(each.excerpt.is_row for each in ruling.evidence)


def _held_to_row(ruling: Ruling, row: str, question: Question) -> Ruling:
    closest = max(ruling.evidence, key=lambda each: len(stems(each.text) & stems(ruling.claim.statement)))
    why_not = objection(row, closest.excerpt, is_verdict=question.shape == "yes_no")
    return replace(ruling, label="not_found", reason=f"its quote {why_not}") if why_not else ruling


def _sentences(question: Question, writing: Writing) -> Iterator[tuple[Assertion, frozenset[str]]]:
    """The draft's sentences with the ids that they cite. It is read as one paragraph, for its pronouns."""
    paragraph, owners = "", []
    for claim in writing.claims:
        text = _LIST_MARK.sub("", " ".join(well_formed(claim.text).split()))
        text = text[verdict.end() :] if (verdict := OPENING_VERDICT.match(text)) else text
        if text := text.rstrip(":;, "):
            text = text[0].upper() + text[1:] if text.split()[0].islower() else text
            owners.append((len(paragraph), len(paragraph) + len(text), claim.passages))
            paragraph += text + (" " if text.rstrip("\"'”’)")[-1:] in ".!?。" else ". ")
    sentences = split_claims(paragraph)
    for sentence in sentences:
        ids = frozenset(
            name
            for start, end, names in owners
            if start < sentence.span[1] and end > sentence.span[0]
            for name in names
        )
        # "30 days" is in the passage whatever it is said of, so it is checked as the answer to the question.
        is_fragment = (
            len(words(sentence.bare)) <= _LONGEST_FRAGMENT and len(stems(sentence.bare) & stems(question.text)) == 0
        )
        if is_fragment and len(sentences) == 1 and question.shape == "value":
            sentence = sentence._replace(statement=restated(question, sentence.bare.rstrip(".")))
        yield sentence, ids


def sorted_out(rulings: Sequence[Ruling]) -> tuple[list[Ruling], list[Failure]]:
    passed: list[Ruling] = []
    failures: list[Failure] = []
    follows_failure = False
    for ruling in rulings:
        # Once the sentence before it is gone, "It …" would seem to be about something else.
        is_orphan = follows_failure and bool(_REFERS_BACK.match(ruling.claim.bare))
        follows_failure = is_orphan or ruling.label != "supported"
        if follows_failure:
            failures.append(Failure(ruling.claim.bare, ruling.reason or "it refers to a sentence that failed"))
        elif all(ruling.claim.bare != other.claim.bare for other in passed):
            passed.append(ruling)
    return passed, failures


def _as_passage(statement: Statement) -> Passage:
    return replace(statement.hit, excerpt=statement.hit.excerpt.narrowed(statement.span)).passage()
