"""Answers with what a person approved, unless the documents have since changed or contradicted it."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal, NamedTuple

from citewell.answerers.same_question import abbreviated, find_approval
from citewell.documents.excerpt import Excerpt
from citewell.documents.forms import starts_unticked
from citewell.domain import QuoteChange
from citewell.evidence.applies import Inquiry
from citewell.evidence.conflicts import bearing_on
from citewell.evidence.statements import Statement, premise_of, statements_in
from citewell.evidence.validator import Validator
from citewell.evidence.wording_now import change_to
from citewell.language.foreign import is_foreign
from citewell.language.question import Question, parse_question
from citewell.language.replies import verdict_of, without_verdict
from citewell.language.restating import restated
from citewell.language.rows import read_row
from citewell.language.words import mostly_in, sentence_spans, stems, words
from citewell.models.local import LocalModels
from citewell.retrieval.search import Searcher
from citewell.store.approvals import Approval, Approvals
from citewell.store.index import Index
from citewell.store.shelf import Shelf

_PASSAGES_SEARCHED, _PASSAGES_KNOWN, _SENTENCES_READ = 8, 20, 12
# Beyond so many, narrowing a search to the new documents costs more than it gains.
_MOST_NARROWED_TO = 20
_ON_THE_POINT_LOGIT = 1.5
_SHORTEST_SENTENCE = 6

# What may have come to speak against an answer, gravest first. It is still reused where newer text only "differs".
News = Literal["changed", "contradicts", "unchecked", "lost_name", "differs"]
_CAUSES: dict[News, str] = {
    "changed": "its quote in {} has changed or gone",
    "contradicts": "{} is newer and contradicts it",
    "unchecked": "{} is newer and the English models cannot compare the two",
    "lost_name": "a name in it has gone from the documents",
    "differs": "{} is newer and has text on this question, though no contradiction was found",
}


class Doubt(NamedTuple):
    """`change` has what the answer rested on, and what the documents say now."""

    news: News
    change: QuoteChange | None = None

    @property
    def cause(self) -> str:
        return _CAUSES[self.news].format(self.change and self.change.source)


@dataclass(frozen=True)
class ApprovedAnswers:
    """What the documents said at the approval does not count, since a person may overrule them."""

    approvals: Approvals
    shelf: Shelf
    index: Index
    searcher: Searcher
    models: LocalModels
    validator: Validator | None = None

    def answer_to(self, question: str) -> tuple[Approval | None, list[str]]:
        """The answer that may be reused, and warnings, which say why if one may not."""
        if not (approval := find_approval(self.models, self.validator, self.approvals, question)):
            return None, []
        if not (doubt := self.doubt_on(approval)):
            return approval, []
        if doubt.news == "differs":
            return approval, [f"The answer in {approval.source} was reused, but {doubt.cause}."]
        again = "" if doubt.news == "changed" else " If it still holds, approve it again."
        return None, [f"The answer in {approval.source} was not reused, since {doubt.cause}.{again}"]

    def doubt_on(self, approval: Approval) -> Doubt | None:
        for cited in approval.citations:
            if change := change_to(self.shelf, cited):
                return Doubt("changed", QuoteChange(source=change.source, old=cited.quote, new=change.wording))
        old = approval.citations[-1].quote if approval.citations else approval.answer
        doubts = {
            news: Doubt(news, QuoteChange(source=each.quote.source, old=old, new=each.quote.plain))
            for each in reversed(self._said_since(approval))
            if (news := self._news(approval, each))
        }
        doubts |= {"lost_name": Doubt("lost_name")} if self._has_lost_a_name(approval) else {}
        return next((doubts[news] for news in _CAUSES if news in doubts), None)

    def _has_lost_a_name(self, approval: Approval) -> bool:
        if not (names := [name for name in _names_in(approval) if _hashed(name) in approval.known.split()]):
            return False
        with self.index.snapshot() as snapshot:
            return not all(snapshot.by_keywords(name, 1) for name in names)

    def _said_since(self, approval: Approval) -> list[Statement]:
        newer = {document.source for document in self.shelf.describe() if document.ingested_at > approval.approved_at}
        if not newer:
            return []
        with self.index.snapshot([*newer] if len(newer) <= _MOST_NARROWED_TO else None) as snapshot:
            passages = self.searcher.search(snapshot, _query_for(approval), _PASSAGES_SEARCHED)
        quoted, known = [cited.quote for cited in approval.citations], approval.known.split()
        said = _said_in([passage for passage in passages if passage.source in newer])
        said = [each for each in said if each.quote.text not in quoted and _digest(each) not in known]
        if len(said) <= _SENTENCES_READ:
            return said
        # A passage of many facts is like no question, so each sentence is judged by itself.
        vectors = self.models.embedder.embed([_query_for(approval), *(each.in_setting for each in said)])
        return [said[at] for at in (vectors[1:] @ vectors[0]).argsort()[-_SENTENCES_READ:]]

    def _news(self, approval: Approval, statement: Statement) -> News | None:
        asked, answer, said = approval.question, approval.answer, premise_of([statement])
        question = parse_question(abbreviated(read_row(asked).parts[0].text, said))
        is_on_the_point = max(self.models.reranker.score(question.text, [said, statement.text])) > _ON_THE_POINT_LOGIT
        if any(map(is_foreign, (asked, answer, statement.text))):
            is_repeated = not verdict_of(answer) and stems(answer) <= stems(said)
            return "unchecked" if (is_on_the_point or mostly_in(asked, said)) and not is_repeated else None
        bearings = {
            bearing_on(
                self.models.checker, Inquiry(question, row=asked, claim=claim), statement, is_on_the_point, is_denied
            )
            for claim, is_denied in _claims_in(question, answer, statement)
        }
        is_silent = is_on_the_point and bearings - {"unrelated"} == {"silent"}
        return "contradicts" if "contradicts" in bearings else "differs" if is_silent else None


def known_now(approvals: Sequence[Approval], index: Index) -> list[Approval]:
    """Each with digests of today's sentences on it, so that these do not look new when a file is read again."""
    if not index.has_documents():
        return [*approvals]
    with index.snapshot() as snapshot:

        @cache
        def digests(passage_id: int) -> set[str]:
            return {*map(_digest, _said_in([snapshot.passage(passage_id)]))}

        def known(approval: Approval) -> str:
            found = snapshot.by_keywords(_query_for(approval), _PASSAGES_KNOWN)
            names = {_hashed(name) for name in _names_in(approval) if snapshot.by_keywords(name, 1)}
            return " ".join(sorted(names.union(*map(digests, found))))

        return [replace(approval, known=known(approval)) for approval in approvals]


def _query_for(approval: Approval) -> str:
    return f"{approval.question} {approval.answer[:300]}"


def _names_in(approval: Approval) -> list[str]:
    """A capital that opens a sentence makes a name only in an answer that is too short to be one."""
    said = without_verdict(approval.answer)
    found = re.findall(r"\w+" if len(words(said)) < _SHORTEST_SENTENCE else r"(?<=[\w,] )\w+", said)
    return [word for word in found if word[0].isupper() and stems(word) - stems(approval.question)]


def _digest(statement: Statement) -> str:
    """Its heading counts, since a rule that moves out from under "Planned" is news."""
    return _hashed(" ".join([*statement.quote.headings[-1:], *statement.text.split()]))


def _hashed(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=4).hexdigest()


def _said_in(passages: Sequence[Excerpt]) -> list[Statement]:
    """With the labels of unticked boxes, which support nothing but do tell against a "Yes"."""
    boxes = [each for passage in passages for each in passage.statements() if each.state == "open"]
    unticked = [Statement(each, each.text) for each in boxes if starts_unticked(each.text) and not each.replied_label]
    return statements_in(passages) + unticked


def _claims_in(question: Question, answer: str, statement: Statement) -> Iterator[tuple[str, bool]]:
    """What the answer claims, each with whether it denies that."""
    verdict = verdict_of(answer) if question.shape == "yes_no" else None
    if verdict:
        yield restated(question), verdict == "no"
    rest = "" if verdict and len(words(answer)) == 1 else without_verdict(answer)
    for at, span in enumerate(sentence_spans(rest, 0, len(rest))):
        sentence = rest[slice(*span)]
        if len(words(sentence)) >= _SHORTEST_SENTENCE:
            yield sentence, False
        elif at == 0 and words(sentence) and verdict == "yes" and stems(question.clause) <= statement.terms:
            # "With AES-256" is said of data at rest, and a statement on data in transit may well differ.
            yield f"{restated(question).rstrip('.')} {sentence[0].lower()}{sentence[1:]}", False
        elif at == 0 and words(sentence) and question.shape != "yes_no":
            yield restated(question, sentence.rstrip(".")), False
