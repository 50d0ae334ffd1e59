"""Labels from what people made of earlier answers: their reviews and their approvals."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from citewell.domain import AnswerReview, HistoryEntry
from citewell.evaluation.keys import Labelled, Typed, Verdict
from citewell.evaluation.labels import typed_label
from citewell.language.replies import verdict_of
from citewell.store.approvals import Approval, key_of


class Reviewed(NamedTuple):
    """`skipped` of the sample's questions were passed over, and `waiting` come after the last that was reviewed."""

    labels: list[Labelled]
    is_random: bool
    skipped: int = 0
    waiting: int = 0


def reached_in(reviews: Sequence[AnswerReview]) -> list[AnswerReview]:
    """The sample, up to the last question that was reviewed."""
    sample = [review for review in reviews if review.in_sample]
    return sample[: max((at for at, review in enumerate(sample, 1) if review.right is not None), default=0)]


def from_sample(reviews: Sequence[AnswerReview], entries: Mapping[str, HistoryEntry]) -> Reviewed:
    """A question that was passed over may be a hard one, so any answer to it counts as wrong."""
    reached, drawn = reached_in(reviews), sum(review.in_sample for review in reviews)
    labels = [_from_review(review, entries[review.answer_id]) for review in reached]
    return Reviewed(labels, True, sum(review.right is None for review in reached), drawn - len(reached))


def from_all_reviews(
    reviews: Sequence[AnswerReview], entries: Mapping[str, HistoryEntry], approvals: Sequence[Approval]
) -> Reviewed:
    approved = [
        replace(typed_label(each.source, each.question, each.answer, each.answer), is_row=True) for each in approvals
    ]
    marked = [_from_review(review, entries[review.answer_id]) for review in reviews if review.right is not None]
    return Reviewed([*{key_of(label.question): label for label in [*approved, *marked]}.values()], False)


def _from_review(review: AnswerReview, entry: HistoryEntry) -> Labelled:
    """A refusal that was right, like a wrong answer with no correction, leaves no answer that would be right."""
    question, was_answered = entry.interpreted_as or entry.question, entry.status == "answered"
    if review.right and was_answered:
        label = Labelled(entry.id, question, Verdict(entry.yes_no) if entry.yes_no else Typed([entry.text]))
    elif entry.yes_no and verdict_of(review.correction) == entry.yes_no:
        label = Labelled(entry.id, question, None)  # the verdict stands, so the fault is in the rest
    else:
        label = typed_label(entry.id, question, review.correction, review.correction, entry.text)
    return replace(label, is_row=entry.kind == "row")
