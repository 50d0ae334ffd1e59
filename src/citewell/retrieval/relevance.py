"""Gate 1: which passages bear on the question."""

import math
from collections.abc import Sequence

from citewell.answerers.values import is_a_second_account
from citewell.evidence.scope import is_about_a_sibling, qualified_headings
from citewell.language.foreign import is_foreign
from citewell.language.question import Question
from citewell.language.words import content_words, stems
from citewell.retrieval.search import Hit

# The reranker scores a paraphrase low, so a passage is dropped only when the embedder agrees.
_LOW_LOGIT = -5.0
_LOW_COSINE = 0.25
# A fact is nearly always in a passage near the best. A rule or a procedure may be put in quite other words.
_FAR_BEHIND = {"yes_no": 9.0, "steps": 8.0, "list": 7.0}
_FAR_BEHIND_FOR_A_FACT, _FAR_BEHIND_FOR_A_FORMAL_FACT = 6.0, 4.0


def is_beyond_the_models(question: Question, found: Sequence[Hit]) -> bool:
    """Whether the question, or the text that would answer it, is in a language that English models cannot judge."""
    foreign = [is_foreign(hit.excerpt.plain) for hit in found]
    if found and foreign[0] and (all(foreign) or stems(question.text) & stems(found[0].excerpt.plain)):
        return True
    return is_foreign(question.text)


def is_related(logit: float, cosine: float) -> bool:
    return logit > _LOW_LOGIT or cosine > _LOW_COSINE


def relevant(question: Question, hits: Sequence[Hit], ranked: Sequence[Hit]) -> list[Hit]:
    """`ranked` are all the passages found so far, best first."""
    if not ranked or not content_words(question.text):
        return []
    best, headings = ranked[0], qualified_headings(hit.excerpt for hit in ranked)
    return [
        hit
        for hit in hits
        if is_related(hit.logit, hit.cosine)
        and hit.merit > best.merit - _far_behind(question, hit, best)
        and not is_foreign(hit.excerpt.plain)
        and not is_about_a_sibling(question, hit.excerpt, headings)
    ]


def _far_behind(question: Question, hit: Hit, best: Hit) -> float:
    """The reranker is surest about a formally worded question, unless a passage is a row or could disagree."""
    if question.shape in _FAR_BEHIND:
        return _FAR_BEHIND[question.shape]
    if is_a_second_account(question, hit, best):
        return math.inf
    shared = stems(question.clause) & stems(best.excerpt.with_topic)
    could_disagree = hit.version != best.version or shared <= stems(hit.excerpt.with_topic)
    is_kept_longer = question.conversational or hit.excerpt.is_row or could_disagree
    return _FAR_BEHIND_FOR_A_FACT if is_kept_longer else _FAR_BEHIND_FOR_A_FORMAL_FACT
