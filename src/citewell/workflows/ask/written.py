"""Holds a chat model's draft to its passages: the local checker first, then the validator."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from citewell.checks.assurance import unsaid_conjuncts
from citewell.checks.standing import objection
from citewell.domain import Claim, Passage, YesNo
from citewell.drafting.row_keys import tokens_of
from citewell.english import counted, stems, words
from citewell.errors import UnreadableReplyError
from citewell.languages import is_foreign
from citewell.models.local import LocalModels
from citewell.questions.question import Question
from citewell.questions.statements import negated, restated
from citewell.retrieval.search import Hit
from citewell.support.checker import ClaimChecker, Ruling
from citewell.support.claims import Assertion, split_claims
from citewell.support.foreign import IN_OWN_WORDS, Embed, as_quoted
from citewell.support.sources import Statement, citations_of, premise_of, statements_in
from citewell.workflows.ask.judgements import CitedClaim, Failure, Validator, Writing, Written
from citewell.workflows.ask.review import Proposal, Review, unjudged

_LONGEST_FRAGMENT = 4
_VERDICT = re.compile(r"(yes|no)\b(?:[,.:;!]|\s[-–—]|$)\s*", re.IGNORECASE)
_LIST_MARK = re.compile(r"^(?:[-*•#>|]+|\d{1,2}[.)])\s+")
_REFERS_BACK = re.compile(r"(?:it|its|he|his|she|her|they|their|this|these|that|those)\b", re.IGNORECASE)
_UNSETTLED = "The quotes do not settle this as a plain yes or no."


@dataclass(frozen=True)
class DraftReviewer:
    """`row` is the part of a questionnaire's row that is asked, as it was typed."""

    models: LocalModels
    validator: Validator
    row: str | None = None
    foreign_embed: Embed | None = None

    def review(
        self, asked: str, question: Question, written: Written, nearby: Sequence[Hit], *, is_last: bool
    ) -> Review:
        """`nearby` are the passages in which another answer may stand. The validator sees only what passed here."""
        passed, failures = hold_to_sources(self.models, question, written, self.row, self.foreign_embed)
        if not passed:
            remark = _not_grounded(failures) if failures else "the writer found no answer in the passages"
            return Review(remark, failures=failures, had_draft=bool(failures))
        if conflict := find_conflict(self.models, question, passed, nearby):
            sources = " and ".join(dict.fromkeys(passage.source for passage in conflict))
            return Review(f"two passages disagree, in {sources}", conflict=conflict)
        try:
            return self._judged(asked, question, written.writing, passed, failures, is_last=is_last)
        except UnreadableReplyError as exc:
            return unjudged(exc)

    def _judged(
        self,
        asked: str,
        question: Question,
        writing: Writing,
        passed: list[Ruling],
        failures: list[Failure],
        *,
        is_last: bool,
    ) -> Review:
        is_english = not any(is_foreign(ruling.claim.bare) for ruling in passed)
        claimed = _claimed_verdict(writing) if question.shape == "yes_no" and is_english else None
        yes_no = self._settled_verdict(question, passed) if claimed else None
        if claimed and yes_no and yes_no != claimed:
            failures = [*failures, Failure(claimed.capitalize(), "the claims say the opposite")]
            return Review(_not_grounded(failures), failures=failures)
        cited = [CitedClaim(ruling.claim.bare, ruling.evidence) for ruling in passed]
        judgement = self.validator.judge(asked, cited, yes_no)
        if not all(judgement.grounded):
            reason = f"the validator: {judgement.remarks or 'not grounded'}"
            rest, rejected = _sorted_out(
                [
                    ruling if grounded else replace(ruling, label="not_found", reason=reason)
                    for ruling, grounded in zip(passed, judgement.grounded, strict=True)
                ]
            )
            failures = [*failures, *rejected]
            if is_last and rest:  # whether the rest answers on its own is a new question
                return self._judged(asked, question, writing, rest, failures, is_last=False)
            return Review(_not_grounded(failures), failures=failures)
        if not judgement.addresses_question:
            remark = _not_grounded(failures) if failures else f"does not address the question: {judgement.remarks}"
            return Review(remark, failures=failures, had_draft=bool(failures), missing=judgement.remarks)
        warnings = [_UNSETTLED] if claimed and not yes_no else [] if is_english else [IN_OWN_WORDS]
        if failures:
            warnings.append(
                f"Left out {counted(len(failures), 'sentence')} that failed the check, so this may be incomplete."
            )
        remark = _not_grounded(failures) if failures else f"{counted(len(passed), 'claim')} grounded and on the point"
        proposal = replace(_proposal(writing, passed, yes_no, warnings), remarks=judgement.remarks or remark)
        return Review(remark, replace(proposal, gaps=self._gaps(question, proposal)), failures)

    def _gaps(self, question: Question, proposal: Proposal) -> list[str]:
        if not self.row or question.shape != "yes_no" or proposal.yes_no == "no":
            return []
        if proposal.yes_no is None:
            return ["a plain yes or no"]
        return unsaid_conjuncts(self.models, restated(question), proposal.evidence)

    def _settled_verdict(self, question: Question, passed: Sequence[Ruling]) -> YesNo | None:
        """A "Yes" or a "No" is a claim too: it must follow from the sentences that passed."""
        infer = self.models.checker.infer
        said = " ".join(ruling.claim.statement for ruling in passed)
        inference = infer(said, restated(question))
        if inference.entails > 0:
            return "yes"
        if inference.contradicts > 0 or infer(said, negated(question)).entails > 0:
            return "no"
        quotes = premise_of([statement for ruling in passed for statement in ruling.evidence])
        return "yes" if infer(quotes, restated(question)).entails > 0 else None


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
    return _sorted_out(rulings)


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
        text = _LIST_MARK.sub("", " ".join(claim.text.encode(errors="replace").decode().split()))
        text = text[verdict.end() :] if (verdict := _VERDICT.match(text)) else text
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


def _sorted_out(rulings: Sequence[Ruling]) -> tuple[list[Ruling], list[Failure]]:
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


def _claimed_verdict(writing: Writing) -> YesNo | None:
    if writing.yes_no != "neither":
        return writing.yes_no
    opening = _VERDICT.match(writing.claims[0].text.strip())
    return None if not opening else "yes" if opening[1].lower() == "yes" else "no"


def _not_grounded(failures: Sequence[Failure]) -> str:
    """The failed sentences themselves are not repeated: narration reaches the user too."""
    return f"{counted(len(failures), 'sentence')} not grounded ({failures[0].reason.rstrip('.')})"


def _proposal(writing: Writing, passed: Sequence[Ruling], yes_no: YesNo | None, warnings: list[str]) -> Proposal:
    claims = [Claim(text=ruling.claim.bare, citations=citations_of(ruling.evidence)) for ruling in passed]
    layout = writing.layout if len(claims) > 1 else "prose"
    marks = {"prose": "", "list": "- ", "steps": "{}. "}[layout]
    lines = [f"{yes_no.capitalize()}."] if yes_no else []
    lines += [marks.format(number) + claim.text for number, claim in enumerate(claims, 1)]
    evidence = [statement for ruling in passed for statement in ruling.evidence]
    hits = [*{statement.hit.key: statement.hit for statement in evidence}.values()]
    # Only a ranking: the weakest claim, and how well the best passage bears on the question. Labels make it a chance.
    strength = min(ruling.chance for ruling in passed) * max(hit.relevance for hit in hits) ** 0.5
    text = (" " if layout == "prose" else "\n").join(lines)
    return Proposal(text, yes_no, claims, hits, strength, warnings, evidence, group="written")


def _as_passage(statement: Statement) -> Passage:
    return replace(statement.hit, excerpt=statement.hit.excerpt.narrowed(statement.span)).passage()
