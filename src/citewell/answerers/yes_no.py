"""A questionnaire's "Do you …?". Its "Yes" comes from `assurance.py`, and its "No" from the matcher."""

from dataclasses import replace

from citewell.answerers.assurance import Assurer
from citewell.answerers.candidate import TOSS_UP, Candidate, Task, answerer
from citewell.answerers.replies import own_replies
from citewell.answerers.text import extracts
from citewell.confidence.thresholds import DEFAULT_THRESHOLD


@answerer("extract")
def propose(task: Task) -> list[Candidate]:
    if not task.inquiry.wants_assurance or own_replies(task):
        return []
    verdicts, assurances = [each for each in extracts(task) if each.yes_no], Assurer(task).candidates()
    best = max(verdicts, key=lambda each: each.score or 0, default=None)
    if best and best.yes_no == "no" and (best.score or 0) > TOSS_UP:
        return verdicts if DEFAULT_THRESHOLD.passes(best.group, best.score or 0) else [best]
    if best and best.quote.replied_label:  # a form that asks the same, and is ticked
        return verdicts
    return assurances + [replace(each, score=0) for each in verdicts if each.yes_no == "no"]
