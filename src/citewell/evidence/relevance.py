"""The relevance check: which passages bear on the question."""

import math
from collections.abc import Sequence

from citewell.documents.excerpt import Excerpt
from citewell.evidence.applies import Inquiry, is_about_a_sibling
from citewell.language.foreign import is_foreign
from citewell.language.question import Question
from citewell.language.words import content_words, stems

# The reranker scores a paraphrase low, so a passage is dropped only when the embedder agrees.
_LOW_LOGIT = -5.0
_LOW_COSINE = 0.25
# A fact is nearly always in a passage near the best. A rule or a procedure may be put in quite other words.
_FAR_BEHIND = {"yes_no": 9.0, "steps": 8.0, "list": 7.0}
_FAR_BEHIND_FOR_A_FACT, _FAR_BEHIND_FOR_A_FORMAL_FACT = 6.0, 4.0


def is_beyond_the_models(question: Question, found: Sequence[Excerpt]) -> bool:
    """Whether the question, or the text that would answer it, is in a language that English models cannot judge."""
    foreign = [is_foreign(passage.plain) for passage in found]
    if found and foreign[0] and (all(foreign) or stems(question.text) & stems(found[0].plain)):
        return True
    return is_foreign(question.text)


def is_related(logit: float, cosine: float) -> bool:
    return logit > _LOW_LOGIT or cosine > _LOW_COSINE


def relevant(question: Question, passages: Sequence[Excerpt], ranked: Sequence[Excerpt]) -> list[Excerpt]:
    """`ranked` are all the passages found so far, best first."""
    inquiry = Inquiry(question, ranked)
    return [
        passage
        for passage in (passages if content_words(question.text) else ())
        if is_related(passage.logit, passage.cosine)
        and passage.merit > ranked[0].merit - _far_behind(question, passage, ranked[0])
        and not is_foreign(passage.plain)
        and not is_about_a_sibling(inquiry, passage)
    ]


def is_a_second_account(question: Question, passage: Excerpt, best: Excerpt) -> bool:
    """Whether another document has the question's words in some form. The reranker favours their exact form."""
    return passage.version != best.version and stems(question.clause) - {"often", "long"} <= stems(passage.with_topic)


def _far_behind(question: Question, passage: Excerpt, best: Excerpt) -> float:
    """The reranker is surest about a formally worded question, unless a passage is a row or could disagree."""
    if question.shape in _FAR_BEHIND:
        return _FAR_BEHIND[question.shape]
    if is_a_second_account(question, passage, best):
        return math.inf
    shared = stems(question.clause) & stems(best.with_topic)
    could_disagree = passage.version != best.version or shared <= stems(passage.with_topic)
    is_kept_longer = question.conversational or passage.is_row or could_disagree
    return _FAR_BEHIND_FOR_A_FACT if is_kept_longer else _FAR_BEHIND_FOR_A_FORMAL_FACT
