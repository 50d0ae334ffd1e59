"""The relevance check: which passages bear on the question."""

from collections.abc import Sequence
from itertools import accumulate

from citewell.documents.excerpt import Excerpt
from citewell.evidence.applies import Inquiry, is_about_a_sibling
from citewell.language.foreign import is_foreign
from citewell.language.question import Question
from citewell.language.words import content_words, stems

# The reranker scores a paraphrase low, so a passage is dropped only when the embedder agrees.
_LOW_LOGIT = -5.0
_LOW_COSINE = 0.25
# The reranker puts a paraphrase far behind a passage in the question's words, so the first few are read regardless.
_FAR_BEHIND, _ALWAYS_READ = 9.0, 3
_LOGITS_A_COSINE = 15
_FEWEST_READ, _MOST_READ, _CHARACTERS_READ = 4, 8, 3_200


def is_beyond_the_models(question: Question, found: Sequence[Excerpt]) -> bool:
    """Whether the question, or the text that would answer it, is in a language that English models cannot judge."""
    foreign = [is_foreign(passage.plain) for passage in found]
    if found and foreign[0] and (all(foreign) or stems(question.text) & stems(found[0].plain)):
        return True
    return is_foreign(question.text)


def is_related(logit: float, cosine: float) -> bool:
    return logit > _LOW_LOGIT or cosine > _LOW_COSINE


def promise_of(passage: Excerpt) -> float:
    """The search's merit, with more say for the embedder, which knows lay words better than the reranker."""
    return passage.merit + _LOGITS_A_COSINE * (passage.cosine - 0.5)


def most_promising_first(passages: Sequence[Excerpt]) -> list[Excerpt]:
    return sorted(passages, key=promise_of, reverse=True)


def worth_reading(passages: Sequence[Excerpt]) -> Sequence[Excerpt]:
    """The first few, for the large models. Their time goes by length, so they read more passages if these are short."""
    totals = accumulate(len(each.plain) for each in passages[:_MOST_READ])
    return passages[: max(sum(total <= _CHARACTERS_READ for total in totals), _FEWEST_READ)]


def relevant(question: Question, passages: Sequence[Excerpt], ranked: Sequence[Excerpt]) -> list[Excerpt]:
    """In the order in which to read them. `ranked` are all the passages found so far."""
    inquiry, ranked = Inquiry(question, ranked), most_promising_first(ranked)
    first = {passage.key for passage in ranked[:_ALWAYS_READ]}
    return [
        passage
        for passage in (most_promising_first(passages) if content_words(question.text) else ())
        if is_related(passage.logit, passage.cosine)
        and (passage.key in first or promise_of(passage) > promise_of(ranked[0]) - _FAR_BEHIND)
        and not is_foreign(passage.plain)
        and not is_about_a_sibling(inquiry, passage)
    ]
