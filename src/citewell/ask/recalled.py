"""Drafts and checks with no documents: the writer's own knowledge, judged by the validator's."""

from citewell.answerers.chat import Failure, Validator, Writer
from citewell.ask.review import Proposal, Review, unjudged
from citewell.ask.state import AskState, Outcome
from citewell.domain import Claim
from citewell.errors import UnreadableReplyError
from citewell.language.replies import verdict_of
from citewell.unicode import well_formed

_OWN_KNOWLEDGE = "This is the model's own knowledge. No document backs it."


def draft_from_memory(writer: Writer, state: AskState) -> Outcome:
    review = state["review"]
    recall = writer.recall(state["asked"], review.failures[0] if review and review.failures else None)
    wrote = "tried again and wrote" if review else "wrote"
    update: AskState = {"recall": recall, "attempts": state["attempts"] + bool(review)}
    return update, f"{writer.author.model} {wrote} from memory, with {recall.confidence} confidence"


def review_from_memory(validator: Validator, state: AskState) -> Review:
    text = well_formed(state["recall"].answer).strip()
    if not any(character.isalnum() for character in text):
        return Review("the writer does not know", had_draft=False)
    try:
        assessment = validator.assess(state["asked"], text)
    except UnreadableReplyError as exc:
        return unjudged(exc)
    if not assessment.is_correct:
        remarks = assessment.remarks or "not correct"
        return Review(f"the validator turned it down: {remarks}", failures=[Failure(text, remarks)])
    yes_no = verdict_of(text) if state["reading"].shape == "yes_no" else None
    remarks = assessment.remarks or "the validator accepts it"
    claims = [Claim(text=text, citations=[])]
    return Review(remarks, Proposal(text, yes_no, claims, [], warnings=[_OWN_KNOWLEDGE], remarks=remarks))
