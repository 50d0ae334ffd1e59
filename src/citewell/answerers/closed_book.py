"""Answers with no documents, from the writer's own knowledge."""

from citewell.answerers.candidate import Candidate, QuotedClaim, Task, answerer
from citewell.language.replies import verdict_of
from citewell.unicode import well_formed

_OWN_KNOWLEDGE = "This is the model's own knowledge. No document backs it."


@answerer("closed_book")
def propose(task: Task) -> list[Candidate]:
    assert task.writer
    recall = task.writer.recall(task.asked, task.failures)
    text, remark = well_formed(recall.answer).strip(), f"from memory, with {recall.confidence} confidence"
    yes_no = verdict_of(text) if task.question.shape == "yes_no" else None
    candidate = Candidate("memory", [QuotedClaim(text)], None, yes_no=yes_no, warnings=[_OWN_KNOWLEDGE], remark=remark)
    return [candidate] if any(map(str.isalnum, text)) else []
