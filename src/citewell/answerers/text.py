"""Answers any question but a yes/no one in the documents' own words: with a value, a definition, a list or steps."""

from citewell.answerers.candidate import PASSAGES_READ, Candidate, Task, answerer
from citewell.answerers.definitions import definitions_in
from citewell.answerers.lists import best_prose, lists_in
from citewell.answerers.signals import scored
from citewell.answerers.table import matching_cells
from citewell.answerers.values import values_in
from citewell.language.words import PERSONAL, words


@answerer("extract")
def propose(task: Task) -> list[Candidate]:
    return [] if task.question.shape == "yes_no" else scored(task, _extracts(task))


def _extracts(task: Task) -> list[Candidate]:
    models, question, passages = task.models, task.question, task.passages
    if any(passage.is_row for passage in passages) and matching_cells(task):
        passages = [passage for passage in passages if not passage.is_row]
    if question.shape == "definition" and (definitions := definitions_in(question, passages)):
        return definitions
    found, opening, is_listed = [], words(question.clause)[:4], question.shape in ("steps", "list")
    if question.value_type in ("thing", "who"):
        # Lists are ranked by the small models alone, so a question that wants one can afford more passages.
        found += lists_in(models, question, passages[: PASSAGES_READ * (1 + is_listed)])
    if is_listed:
        found += best_prose(models, question, passages[:PASSAGES_READ])
    # "How is it made?" may want a few words, but "how do I …" wants every step.
    if question.shape == "steps" and (opening[0] != "how" or (PERSONAL | {"to"}) & set(opening)):
        return found
    return found + values_in(models.reader, question, passages[:PASSAGES_READ])
