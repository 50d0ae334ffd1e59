"""The steps of the ask graph that make and judge an answer: draft and check."""

from dataclasses import dataclass, replace

from citewell.answerers.chat import Writer
from citewell.ask.extracts import draft_extracts, review_extracts
from citewell.ask.parts import Parts
from citewell.ask.recalled import draft_from_memory, review_from_memory
from citewell.ask.review import Review
from citewell.ask.rows import is_under_the_cut
from citewell.ask.state import AskState, Outcome, is_closed_book, warned
from citewell.ask.written import DraftReviewer
from citewell.language.words import counted
from citewell.retrieval.search import best_first

_PASSAGES_WRITTEN_FROM = 8
_ALWAYS_NEARBY = 3
_SURE = 0.85


@dataclass(frozen=True)
class AnswerNodes:
    parts: Parts

    def draft(self, state: AskState) -> Outcome:
        if not self.parts.writer:
            return draft_extracts(self.parts, state)
        return (draft_from_memory if is_closed_book(state) else self._write)(self.parts.writer, state)

    def check(self, state: AskState) -> Outcome:
        review = self._review(state)
        is_too_weak = review.proposal is not None and is_under_the_cut(state, review.proposal)
        if is_too_weak:
            review = replace(review, remark=f"{review.remark}, but too weak for the error rate asked for")
        update: AskState = {
            "review": review,
            "proposal": review.proposal or state["proposal"],
            "reason": "conflict" if review.conflict else "unsupported" if review.had_draft else state["reason"],
            "warnings": warned(state, *review.warnings),
        }
        return update, f"gate 2 {'passed' if review.passed and not is_too_weak else 'failed'}: {review.remark}"

    def _write(self, writer: Writer, state: AskState) -> Outcome:
        review = state["review"]
        failures = review.failures if review else ()
        earlier = list(state["written"].passages.values()) if review else []
        # New passages go first. The best of the earlier ones stay, as an answer may need both.
        new, room = self.parts.hits(state), _PASSAGES_WRITTEN_FROM - len(earlier[:_ALWAYS_NEARBY])
        ranked = [*new[:room], *earlier[:_ALWAYS_NEARBY], *new, *earlier]
        hits = list({hit.key: hit for hit in ranked}.values())[:_PASSAGES_WRITTEN_FROM]
        written = writer.draft(state["asked"], hits, failures, review.missing if review else "")
        update: AskState = {
            "written": written,
            "already_read": state["already_read"] | {hit.key for hit in written.passages.values()},
            "attempts": state["attempts"] + bool(failures),
        }
        if len(written.passages) < len(hits):
            update["warnings"] = warned(
                state, f"The writer had room for only {len(written.passages)} of {len(hits)} passages."
            )
        claims = counted(len(written.writing.claims), "claim")
        wrote = "tried again and wrote" if failures else "wrote"
        return update, f"{writer.author.model} {wrote} {claims}, with {written.writing.confidence} confidence"

    def _review(self, state: AskState) -> Review:
        parts = self.parts
        if not (parts.writer and parts.validator):
            return _best_of_both_spellings(parts, state, review_extracts(parts, state))
        if is_closed_book(state):
            return review_from_memory(parts.validator, state)
        # The best passages count whatever their grade, so that a grader cannot hide one side of a conflict.
        best = best_first(state["found"].values())[:_ALWAYS_NEARBY]
        nearby = {hit.key: hit for hit in [*state["written"].passages.values(), *best]}
        row = state["part"].typed if state["part"] else None
        reviewer = DraftReviewer(parts.models, parts.validator, row, parts.foreign_embed)
        is_last = state["attempts"] >= parts.max_attempts
        return reviewer.review(state["asked"], state["reading"], state["written"], [*nearby.values()], is_last=is_last)


def _best_of_both_spellings(parts: Parts, state: AskState, review: Review) -> Review:
    """The models misread a typo or an acronym, so an unsure answer waits for the same question spelled out."""
    held, proposal = state["proposal"], review.proposal
    if held and not review.conflict and (not proposal or (proposal.score or 0) < (held.score or 0)):
        return Review(f"the question as typed had the better answer: {held.remarks}", held)
    is_plain = state["candidates"] is None and not (state["part"] and len(state["row_reading"].parts) > 1)
    may_wait = proposal and (proposal.score or 0) < _SURE and is_plain and state["attempts"] < parts.max_attempts
    if may_wait and parts.respellings(state):
        return replace(review, remark=f"{review.remark}, but unsure of a spelling", is_provisional=True)
    return review
