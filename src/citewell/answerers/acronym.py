"""Says what an acronym stands for, where a document spells it out beside it."""

from dataclasses import replace

from citewell.answerers.candidate import Candidate, Task, answerer, extract
from citewell.confidence.thresholds import HIGH
from citewell.documents.lexicon import defined_acronyms


@answerer("extract")
def propose(task: Task) -> list[Candidate]:
    if "stand for" not in task.question.clause.lower():
        return []
    found = [
        (quote, phrase)
        for quote in (sentence for passage in task.passages for sentence in passage.statements())
        for acronym, phrase in defined_acronyms(quote.sentence)
        if acronym.lower() == task.question.term.lower()
    ]
    return [replace(extract("acronym", quote, phrase, {}), score=HIGH) for quote, phrase in found[:1]]
