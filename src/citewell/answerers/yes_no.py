"""Drafts "Yes" or "No" from a sentence that says so. Silence gives no draft."""

import re
from collections.abc import Iterator, Sequence

from citewell.answerers.candidate import Draft
from citewell.documents.forms import denied_in, with_plain_denials
from citewell.documents.outline import ends_with_colon
from citewell.documents.passages import Excerpt
from citewell.domain import YesNo
from citewell.language.question import Question
from citewell.language.statements import claim_of, restated
from citewell.language.words import NEGATION, content_words, denies, numbers, stems
from citewell.models.local import LocalModels
from citewell.retrieval.ranking import match_texts, rank_statements
from citewell.retrieval.search import Hit

_SENTENCES_JUDGED = 3
_NEAR_THE_BEST = 9.0
_LONGEST_NAME = 8  # words
_SAME_THING = 0.6  # the cosine of "wine" and "alcohol" is 0.73, and that of "cash" and "card" 0.47
_MENTIONS = re.compile(r"\b(?:glossary|definitions|bibliography|further reading|see also)\b", re.IGNORECASE)
_SAME_QUESTION = 2.0  # log-odds
_REPLY = re.compile(r"(?:A\w*[:.] )?(Yes|No)(?:[.,!;]|$| [-–—])")
_BARE_NO = re.compile(r"(?:A\w*[:.] )?No\W*")
_PERMISSION = re.compile(r"\b(?:may|can|must|allowed|permitted|required|mandatory|enabled)\b")
# "If you do not reply, …" and "Despite not being required, …" deny nothing.
_SUPPOSED = re.compile(
    r"(?:^|(?<=[,;:.] ))(?:(?:even )?(?:if|though)|when(?:ever)?|where|unless|although|despite|whether)\b[^,;:]*,",
    re.IGNORECASE,
)
_RESTRICTION = re.compile(r"\b(?:only|solely|exclusively|(?:restricted|limited) to)\b", re.IGNORECASE)


def asserts(statement: Excerpt) -> bool:
    """A question, a glossary entry or a title in a list of references only mentions its subject."""
    heading = "".join(statement.outline.blocks[statement.block].headings[-1:])
    if _BARE_NO.fullmatch(statement.sentence) or statement.state != "yes":  # it denies only what stands before it
        return False
    return not (statement.plain.endswith("?") or statement.is_fragment or _MENTIONS.search(heading))


def can_deny(sentence: str, claim: str) -> bool:
    """Whether the sentence has what a "No" needs: a denial, a restriction or another figure."""
    other_number = numbers(claim) - numbers(sentence) and numbers(sentence) - numbers(claim)
    permits = denies(claim) and not NEGATION.search(claim) and _PERMISSION.search(sentence)
    asserted = sentence if denies(claim) else _SUPPOSED.sub("", sentence)
    return bool(denies(asserted) or permits or other_number or _RESTRICTION.search(sentence))


def answered_in_so_many_words(models: LocalModels, question: Question, hits: Sequence[Hit]) -> list[Draft]:
    """Drafts from a document's own questions and answers, where it asks the very same thing."""
    drafts = []
    for hit in hits:
        for posed, yes_no, evidence, text in _replies_in(hit.excerpt):
            theirs = claim_of(posed)
            support = models.checker.infer(theirs, restated(question)).entails
            if support > _SAME_QUESTION:
                support = min(support, models.checker.infer(restated(question), theirs).entails)
            if support > _SAME_QUESTION:
                cosine = match_texts(models, question.text, [posed])[0].cosine
                signals = {"support": support, "opposition": -support, "cosine": cosine, "head_overlap": 1}
                drafts.append(Draft("yes_no", hit, evidence, text, yes_no=yes_no, signals=signals))
    return drafts


def _replies_in(passage: Excerpt) -> Iterator[tuple[str, YesNo, Excerpt, str]]:
    """What was posed, the verdict, the quote and the reply's words: in prose, or by a ticked "Yes" or "No"."""
    statements = passage.statements()
    for before, reply in zip([None, *statements], statements, strict=False):
        posed = before.sentence if before else "".join(reply.outline.blocks[reply.block].headings[-1:])
        if label := reply.replied_label:
            if reply.state != "open":
                yield label, reply.state, reply, f"{reply.state.capitalize()}."
        elif (verdict := _REPLY.match(reply.sentence)) and posed.endswith("?") and reply.state != "open":
            evidence = reply.narrowed(((before or reply).start, reply.end))
            yield posed, "yes" if verdict[1] == "Yes" else "no", evidence, reply.sentence[verdict.start(1) :]


def draft_verdicts(models: LocalModels, question: Question, hits: Sequence[Hit]) -> list[Draft]:
    if answered := answered_in_so_many_words(models, question, hits):
        return answered
    ranked = [entry for entry in rank_statements(models, question.text, hits) if asserts(entry[1])]
    claim = restated(question)
    drafts = []
    for hit, statement, match in ranked[:_SENTENCES_JUDGED]:
        if _lists_something_else(models, question, statement):
            continue
        behind = ranked[0][2].merit - match.merit
        if behind > _NEAR_THE_BEST:
            break
        sentence, is_off = statement.plain, _is_switched_off(question, statement)
        said = with_plain_denials(sentence) if is_off else sentence
        inference = models.checker.infer(f"{statement.topic}: {said}", claim)
        negated, asks_negated = denies(said), denies(claim)
        says_no = inference.contradicts > inference.entails
        if says_no and not can_deny(said, claim) and inference.contradicts > 0:
            continue
        says_no = says_no and can_deny(said, claim)
        if is_off and not says_no:
            continue
        asked = stems(question.clause)
        signals = {
            "support": inference.contradicts if says_no else inference.entails,
            "opposition": inference.entails if says_no else inference.contradicts,
            "cosine": match.cosine,
            "behind": behind,
            "says_no": says_no,
            "against_polarity": says_no != (negated != asks_negated),
            "head_overlap": len(asked & stems(sentence)) / max(len(asked), 1),
        }
        text = f"{'No' if says_no else 'Yes'}. {sentence}"
        drafts.append(Draft("yes_no", hit, statement, text, yes_no="no" if says_no else "yes", signals=signals))
    for draft in drafts:
        others = [other for other in drafts if other is not draft]
        agreeing = [other.signals["support"] for other in others if other.yes_no == draft.yes_no]
        opposing = [other.signals["support"] for other in others if other.yes_no != draft.yes_no]
        draft.signals.update(seconded=max([-4, *agreeing]) + 4, opposed=max([-4, *opposing]) + 4)
    return drafts


def _is_switched_off(question: Question, statement: Excerpt) -> bool:
    """The checker takes "SSO: false" for proof of SSO. So a row gives no "Yes" where such a cell is asked about."""
    if "(not enabled)" in statement.topic:  # as the reader of JSON and YAML marks such a section
        return True
    labels = denied_in(statement.plain) if statement.is_row else []
    is_all_it_says = len(statement.outline.cells(statement.block)) <= 2
    return any(is_all_it_says or stems(label) & stems(question.clause) for label in labels)


def _lists_something_else(models: LocalModels, question: Question, statement: Excerpt) -> bool:
    """The checker takes "We accept:", or any one of its items, for proof about a thing that the list does not have."""
    is_lead_in = ends_with_colon(statement.sentence)
    opening = statement.with_topic if is_lead_in else statement.with_topic.removesuffix(statement.sentence)
    is_named_item = ends_with_colon(opening) and statement.lead_ins and len(statement.sentence.split()) <= _LONGEST_NAME
    unsaid = [word for word in content_words(question.clause) if not stems(word) <= stems(opening)]
    if not (unsaid and (is_lead_in or is_named_item)):
        return False
    listed = content_words(statement.sentence)
    if is_lead_in or not listed:
        return True
    # Each word alone, since in a sentence it takes on the meaning of the others.
    vectors = models.embedder.embed([*unsaid, *listed])
    is_near = (vectors[: len(unsaid)] @ vectors[len(unsaid) :].T).max() >= _SAME_THING
    return not (is_near or stems(" ".join(unsaid)) & stems(statement.sentence))
