"""A questionnaire's "Do you …?". The matcher settles a plain one, and `assurance.py` finds the "Yes" to the rest."""

from dataclasses import replace

from citewell.answerers.assurance import Assurer, says_something, unsaid_conjuncts
from citewell.answerers.candidate import TOSS_UP, Candidate, Task, answerer
from citewell.answerers.replies import own_replies
from citewell.answerers.text import extracts
from citewell.confidence.thresholds import DEFAULT_THRESHOLD
from citewell.evidence.statements import statements_in
from citewell.language.restating import restated


@answerer("extract")
def propose(task: Task) -> list[Candidate]:
    if not task.inquiry.wants_assurance or own_replies(task):
        return []
    verdicts = [each for each in extracts(task) if each.yes_no]
    best = max(verdicts, key=lambda each: each.score or 0, default=None)
    if best and best.yes_no == "no" and (best.score or 0) > TOSS_UP:
        return verdicts if _passes(best) else [best]
    if best and best.quote.replied_label:  # a form that asks the same, and is ticked
        return verdicts
    assurances = Assurer(task).candidates()
    if best and assurances and not assurances[-1].gaps and _proves_it(task, best):
        if _passes(best) and not (_passes(assurances[-1]) and (assurances[-1].score or 0) > (best.score or 0)):
            return verdicts
        # The matcher's one sentence reads better than the set that covers the most words.
        assurances[-1] = replace(assurances[-1], claims=best.claims)
    return assurances + [replace(each, score=0) for each in verdicts if each.yes_no == "no"]


def _passes(candidate: Candidate) -> bool:
    return DEFAULT_THRESHOLD.passes(candidate.group, candidate.score or 0)


def _proves_it(task: Task, verdict: Candidate) -> bool:
    if verdict.yes_no != "yes" or not verdict.score:
        return False
    statements = statements_in(verdict.quotes)
    says_it = bool(statements) and all(map(says_something, statements))
    return says_it and not unsaid_conjuncts(task.models, restated(task.question), statements)
