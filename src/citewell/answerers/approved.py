"""Whether what the documents have said since an answer was approved contradicts it."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal, NamedTuple

from citewell.answerers.same_question import abbreviated
from citewell.documents.forms import starts_unticked
from citewell.evidence.applies import objection
from citewell.evidence.particulars import claimed_figures, kind_of, respelled, stated_figures
from citewell.evidence.statements import Statement, premise_of, statements_in
from citewell.language.foreign import is_foreign
from citewell.language.question import Question, parse_question
from citewell.language.replies import verdict_of, without_verdict
from citewell.language.rows import read_row
from citewell.language.statements import restated
from citewell.language.words import content_words, sentence_spans, stem, stems, words
from citewell.models.local import LocalModels
from citewell.retrieval.search import Hit, Searcher
from citewell.store.approvals import Approval
from citewell.store.index import Index
from citewell.store.shelf import Shelf

_PASSAGES_SEARCHED, _PASSAGES_KNOWN, _SENTENCES_READ = 8, 20, 12
# Beyond so many, narrowing a search to the new documents costs more than it gains.
_MOST_NARROWED_TO = 20
_ON_THE_POINT_LOGIT = 1.5
_SURE_LOG_ODDS = 3.0
_MOST_WORDS = 0.6
_SHORTEST_SENTENCE = 6
# The checker takes "our certificate has expired" to say that there is one.
_LAPSED = re.compile(r"\b(?:(?:was|has|have|been) (?:expired|lapsed|revoked|discontinued)|(?:expir|laps)ed [io]n)\b")

Bearing = Literal["contradicts", "unchecked", "differs"]


class News(NamedTuple):
    """A newer document "differs" where it is on the point, and neither repeats the answer nor contradicts it."""

    source: str
    bearing: Bearing


class _Claim(NamedTuple):
    text: str
    is_denied: bool = False


@dataclass(frozen=True)
class StillHolds:
    """What the documents said at the approval does not count, since a person may overrule them."""

    shelf: Shelf
    index: Index
    searcher: Searcher
    models: LocalModels

    def news_for(self, approval: Approval) -> News | None:
        """The gravest, if there is any."""
        found = [
            News(statement.hit.excerpt.source, bearing)
            for statement in self._said_since(approval)
            if (bearing := bearing_of(self.models, approval.question, approval.answer, statement))
        ]
        return min(found, key=lambda news: ("contradicts", "unchecked", "differs").index(news.bearing), default=None)

    def has_lost_a_name(self, approval: Approval) -> bool:
        """Whether the documents had a name of the answer at the approval, and have it no more."""
        known = approval.known.split()
        if not (names := [name for name in _names_in(approval) if _hashed(name) in known]):
            return False
        with self.index.snapshot() as snapshot:
            return not all(snapshot.by_keywords(name, 1) for name in names)

    def _said_since(self, approval: Approval) -> list[Statement]:
        newer = {document.source for document in self.shelf.describe() if document.ingested_at > approval.approved_at}
        if not newer:
            return []
        with self.index.snapshot([*newer] if len(newer) <= _MOST_NARROWED_TO else None) as snapshot:
            hits = self.searcher.search(snapshot, _query_for(approval), _PASSAGES_SEARCHED)
        quoted, known = [cited.quote for cited in approval.citations], approval.known.split()
        said = said_in([hit for hit in hits if hit.excerpt.source in newer])
        said = [each for each in said if each.excerpt.text not in quoted and _digest(each) not in known]
        if len(said) <= _SENTENCES_READ:
            return said
        # A passage of many facts is like no question, so each sentence is judged by itself.
        asked, *vectors = self.models.embedder.embed([_query_for(approval), *(each.in_setting for each in said)])
        closeness = {each: float(vector @ asked) for each, vector in zip(said, vectors, strict=True)}
        return sorted(said, key=closeness.__getitem__)[-_SENTENCES_READ:]


def known_now(approvals: Sequence[Approval], index: Index) -> list[Approval]:
    """Each with what the documents say of it today, which is no news when its file is edited or renamed."""
    if not index.has_documents():
        return [*approvals]
    with index.snapshot() as snapshot:

        @cache
        def digests(passage_id: int) -> set[str]:
            found = snapshot.passage(passage_id)
            return {*map(_digest, said_in([Hit.unranked(found.excerpt, found.version, found.chunk)]))}

        def known(approval: Approval) -> str:
            found = snapshot.by_keywords(_query_for(approval), _PASSAGES_KNOWN)
            names = {_hashed(name) for name in _names_in(approval) if snapshot.by_keywords(name, 1)}
            return " ".join(sorted(names.union(*map(digests, found))))

        return [replace(approval, known=known(approval)) for approval in approvals]


def _query_for(approval: Approval) -> str:
    return f"{approval.question} {approval.answer[:300]}"


def _names_in(approval: Approval) -> list[str]:
    """A capital that opens a sentence makes a name only in an answer that is too short to be one."""
    said = without_verdict(approval.answer) if verdict_of(approval.answer) else approval.answer
    is_bare = len(words(said)) < _SHORTEST_SENTENCE
    found = re.findall(r"\w+" if is_bare else r"(?<=[\w,] )\w+", said)
    return [word for word in found if word[0].isupper() and stems(word) - stems(approval.question)]


def _digest(statement: Statement) -> str:
    """Its heading counts, since a rule that moves out from under "Planned" is news."""
    excerpt = statement.excerpt
    said = [*excerpt.outline.blocks[excerpt.block].headings[-1:], *statement.text.split()]
    return _hashed(" ".join(said))


def _hashed(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=4).hexdigest()


def said_in(hits: Sequence[Hit]) -> list[Statement]:
    """With the labels of unticked boxes, which support nothing but do tell against a "Yes"."""
    unticked = [
        Statement(hit, (excerpt.start, excerpt.end), excerpt.text)
        for hit in hits
        for excerpt in hit.excerpt.statements()
        if excerpt.state == "open" and starts_unticked(excerpt.text) and not excerpt.replied_label
    ]
    return statements_in(hits) + unticked


def bearing_of(models: LocalModels, asked: str, answer: str, statement: Statement) -> Bearing | None:
    said = premise_of([statement])
    question = parse_question(abbreviated(read_row(asked).parts[0].text, said))
    is_on_the_point = max(models.reranker.score(question.text, [said, statement.text])) > _ON_THE_POINT_LOGIT
    if any(map(is_foreign, (asked, answer, statement.text))):
        is_repeated = not verdict_of(answer) and stems(answer) <= stems(said)
        return "unchecked" if (is_on_the_point or _mostly_in(asked, said)) and not is_repeated else None
    # The checker also "contradicts" what is only unrelated, so a statement must be about the same thing.
    claims = [
        each
        for each in _claims_in(question, answer, statement)
        if (is_on_the_point or _is_about(each.text, statement)) and not _measures_another(asked, each.text, statement)
    ]
    if not claims or objection(asked, statement.excerpt, is_verdict=question.shape == "yes_no"):
        return None
    agreements = [_agrees(models, claim, statement) for claim in claims]
    return "contradicts" if False in agreements else "differs" if is_on_the_point and not any(agreements) else None


def _claims_in(question: Question, answer: str, statement: Statement) -> Iterator[_Claim]:
    verdict = verdict_of(answer) if question.shape == "yes_no" else None
    if verdict:
        yield _Claim(restated(question), is_denied=verdict == "no")
    rest = "" if verdict and len(words(answer)) == 1 else without_verdict(answer)
    for at, span in enumerate(sentence_spans(rest, 0, len(rest))):
        sentence = rest[slice(*span)]
        if len(words(sentence)) >= _SHORTEST_SENTENCE:
            yield _Claim(sentence)
        elif at == 0 and words(sentence) and verdict == "yes" and stems(question.clause) <= statement.terms:
            # "With AES-256" is said of data at rest, and a statement on data in transit may well differ.
            yield _Claim(f"{restated(question).rstrip('.')} {sentence[0].lower()}{sentence[1:]}")
        elif at == 0 and words(sentence) and question.shape != "yes_no":
            yield _Claim(restated(question, sentence.rstrip(".")))


def _agrees(models: LocalModels, claim: _Claim, statement: Statement) -> bool | None:
    """None where the statement says neither that the claim holds nor that it does not."""
    said = premise_of([statement])
    inference = models.checker.infer(said, respelled(claim.text))
    holds = inference.entails > _SURE_LOG_ODDS
    fails = inference.contradicts > _SURE_LOG_ODDS or (holds and bool(_LAPSED.search(said) or starts_unticked(said)))
    if not fails and inference.contradicts > _SURE_LOG_ODDS / 2:
        fails = models.checker.infer(claim.text, said).contradicts > _SURE_LOG_ODDS
    if claim.is_denied:
        return True if fails else False if holds else None
    # The checker is poor at figures in different units. So it is asked whether the statement's own fits the claim.
    rivals = _with_other_figures(claim.text, said)
    fails = fails or any(models.checker.infer(said, rival).entails > _SURE_LOG_ODDS for rival in rivals)
    return False if fails else holds or None


def _with_other_figures(claim: str, said: str) -> Sequence[str]:
    return [
        claim.replace(own.text, other.text)
        for own in claimed_figures(claim)
        if not own.forms & stated_figures(said)
        for other in claimed_figures(said)
        if {*map(kind_of, own.forms)} & {*map(kind_of, other.forms)} - {""} and not other.forms & stated_figures(claim)
    ]


def _is_about(claim: str, statement: Statement) -> bool:
    """They share most words of either, and the claim's subject, which comes first."""
    is_alike = _mostly_in(claim, statement.in_setting) or _mostly_in(statement.text, claim)
    return is_alike and {*map(stem, content_words(claim)[:1])} <= statement.terms


def _measures_another(asked: str, claim: str, statement: Statement) -> bool:
    """As "Logs are kept for 30 days" does, beside "Backups are kept for 45 days"."""
    own, other = ({*map(stem, content_words(text)[:1])} for text in (claim, statement.text))
    is_swapped = own <= stems(asked) - statement.terms and not other <= stems(claim)
    return is_swapped and bool(claimed_figures(claim)) and _mostly_in(claim, statement.text)


def _mostly_in(text: str, other: str) -> bool:
    named = {term for term in stems(text) if not term.isdigit()}
    return bool(named) and len(named & stems(other)) >= _MOST_WORDS * len(named)
