"""Drafts answers in the shape that the question has, from the documents' own words."""

from collections.abc import Sequence
from dataclasses import replace

from citewell.answerers.candidate import Draft
from citewell.answerers.definitions import draft_definitions
from citewell.answerers.lists import draft_lists, draft_prose
from citewell.answerers.values import draft_values
from citewell.answerers.yes_no import draft_verdicts
from citewell.evidence.caveats import exception_after, is_set_aside
from citewell.language.question import Question
from citewell.language.words import PERSONAL, words
from citewell.models.local import LocalModels
from citewell.retrieval.search import Hit

PASSAGES_READ = 3


def _with_exception(draft: Draft) -> Draft:
    exception = exception_after(draft.evidence)
    if exception is None:
        return draft
    evidence = draft.evidence.narrowed((draft.evidence.start, exception.end))
    return replace(draft, evidence=evidence, text=f"{draft.text.rstrip('.')}. {exception.sentence}")


class LocalDrafter:
    def __init__(self, models: LocalModels) -> None:
        self._models = models

    def draft(self, question: Question, hits: Sequence[Hit]) -> list[Draft]:
        """Every answer worth checking. The large models see only the first `PASSAGES_READ` passages."""
        drafts = self._shaped(question, hits)
        return [_with_exception(draft) for draft in drafts if not is_set_aside(question, draft.evidence)]

    def _shaped(self, question: Question, hits: Sequence[Hit]) -> list[Draft]:
        if question.shape == "definition" and (definitions := draft_definitions(question, hits)):
            return definitions
        # Lists are ranked by the small models alone, so a question that wants one can afford more passages.
        with_lists = hits[: PASSAGES_READ * (2 if question.shape in ("steps", "list") else 1)]
        hits = hits[:PASSAGES_READ]
        if question.shape == "yes_no":
            return draft_verdicts(self._models, question, hits)
        drafts, opening = [], words(question.clause)[:4]
        if question.value_type in ("thing", "who"):
            drafts += draft_lists(self._models, question, with_lists)
        if question.shape in ("steps", "list"):
            drafts += draft_prose(self._models, question, hits)
        # "How is it made?" may want a few words, but "how do I …" wants every step.
        if question.shape == "steps" and (opening[0] != "how" or (PERSONAL | {"to"}) & set(opening)):
            return drafts
        return drafts + draft_values(self._models.reader, question, hits)
