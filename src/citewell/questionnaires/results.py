"""What came of each row: its cells, its line of evidence and its entry in the FAQ format."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import PurePath

from citewell.documents.workbook.grid import Cell
from citewell.domain import Answer, Citation, FaqResult, Lead, Passage, whereabouts
from citewell.language.replies import without_verdict
from citewell.language.words import as_sentence, percent
from citewell.questionnaires.run import RowOutcome
from citewell.sheets.evidence import Entry, Status
from citewell.sheets.form import Row
from citewell.sheets.placing import can_hold, cells_for, lacks_letters, whole_answer
from citewell.store.approvals import SOURCE_MARK
from citewell.store.history import ReviewersEntry

_PLACES_NAMED = 2
_GAPS: dict[str | None, Status] = {"partial": "partial", "conflict": "conflict"}


@dataclass(frozen=True)
class RowResult:
    """For a row that was kept, `answer` is the earlier run that wrote it, if one did."""

    row: Row
    status: Status
    remarks: str
    answer: Answer | None = None
    cells: Mapping[Cell, str] = field(default_factory=dict)
    lacks_letters: bool = False

    @property
    def text(self) -> str:
        if self.status == "kept":
            return whole_answer(self.row)
        return self.answer.text if self.answer and self.status == "answered" else ""

    @property
    def _checked(self) -> Answer | None:
        return None if isinstance(self.answer, ReviewersEntry) else self.answer

    @property
    def citations(self) -> list[Citation]:
        claims = self.answer.claims if self.answer else []
        return [*dict.fromkeys(cited for claim in claims for cited in claim.citations)] or [*self.row.citations]

    @property
    def topic(self) -> str:
        """The form's own, or else the name of the document that comes closest."""
        leads = self.answer.leads if self.answer else []
        sources = [each.source for each in self.citations] + [each.source for each in leads]
        name = re.sub(r"[_\s-]+", " ", PurePath("".join(sources[:1]).removesuffix(SOURCE_MARK)).stem).strip()
        return self.row.topic or name[:1].upper() + name[1:] or "Other"

    def in_faq_format(self, position: int) -> FaqResult:
        answer, checked, is_answered = self.answer, self._checked, self.status in ("answered", "kept")
        leads = answer.leads[:_PLACES_NAMED] if answer and not is_answered else []
        closest = f" See: {'; '.join(dict.fromkeys(map(_place, leads)))}." if leads else ""
        if self.status == "conflict":
            closest = " " + " ".join(f'{_place(lead)}: "{lead.text}"' for lead in leads)
        return FaqResult(
            faqQuestion=position if self.row.ref is None else self.row.ref,
            Question=self.row.question,
            iterationCount=answer.attempts if answer and self.status != "kept" else 0,
            status="answered" if is_answered else "error" if self.status == "error" else "no_answer",
            Answer=self.text or "-",
            checkedAnswer=self.status == "answered",
            remarks=self.remarks + closest,
            confidence="LOW" if not is_answered else checked.confidence if checked else None,
            basis=checked.basis if checked else None,
            citations=self.citations if is_answered and (not answer or answer.status == "answered") else [],
            score=answer.score if answer and is_answered else None,
            calibrated=bool(answer and answer.calibrated),
            document=self.row.document or None,
            reason=None if is_answered or not answer else answer.reason,
            topic=self.topic,
        )

    def as_evidence(self) -> Entry:
        row, answer = self.row, self.answer
        passages = groupby(self.citations, key=lambda cited: (cited.source, cited.chunk))
        quotes = [_quoted(" ".join(each.quote for each in group), group[-1]) for group in ([*g] for _, g in passages)]
        return Entry(
            sheet=row.sheet or "",
            row=str(row.number),
            ref="" if row.ref is None else str(row.ref),
            question=row.question,
            status=self.status,
            answer=self.text,
            confidence=_confidence(self._checked) if self._checked and self.text else "",
            remarks=self.remarks,
            quotes="\n".join(quotes),
            closest_text="\n".join(_quoted(_marked(lead), lead) for lead in (answer.leads if answer else [])),
            topic=self.topic,
        )


def _marked(lead: Lead) -> str:
    before, quote, after = lead.parted()
    return f"{before}«{quote}»{after}" if quote and (before or after) else lead.text


def result_of(row: Row, outcome: RowOutcome, *, has_cells: bool) -> RowResult:
    answer = outcome.answer
    if outcome.error or answer is None:
        return RowResult(row, "error", outcome.error or "", answer)
    remarks = " ".join([answer.remarks, *map(as_sentence, answer.warnings)])
    if answer.status != "answered":
        return RowResult(row, _GAPS.get(answer.reason, "no answer"), remarks, answer)
    cells = cells_for(row, answer.text, answer.yes_no) if has_cells else {}
    if has_cells and not cells:
        return RowResult(row, "no answer", f"{_misfit(row, answer.text)} Found: {answer.text}", answer)
    if has_cells and row.limit and not row.limit.admits(without_verdict(answer.text)):
        remarks += f" Its sentences were left out, since they are longer than {row.limit}."
    if not can_hold(row, *cells.values()):
        remarks = f"The answer {lacks_letters(row)} Found: {answer.text}"
        return RowResult(row, "no answer", remarks, answer, lacks_letters=True)
    return RowResult(row, "answered", remarks, answer, cells)


def kept_result(row: Row, written: Answer | None) -> RowResult:
    if not row.answer:
        return RowResult(row, "cleared", "Left blank, since a reviewer deleted the answer.")
    if isinstance(written, ReviewersEntry):
        return RowResult(row, "kept", written.remarks, written)
    whose = "An earlier run wrote it." if written else "citewell has not checked it."
    return RowResult(row, "kept", f"The file already had this answer. {whose}", written)


def _confidence(answer: Answer) -> str:
    score = "" if answer.score is None else f" ({answer.score:.2f})"
    promise = f"calibrated for at most {percent(answer.max_error)} wrong" if answer.calibrated else "check the quote"
    return answer.confidence + score + (f"; {promise}" if answer.basis in ("documents", "web") else "")


def _misfit(row: Row, text: str) -> str:
    choices = row.answer_slot.choices if row.answer_slot else None
    if row.limit and not row.limit.admits(text):
        cause = f"The answer is longer than {row.limit}, which is the limit."
    elif row.answer_slot and row.answer_slot.takes_a_number:
        cause = "The cell takes only a number."
    elif choices == []:
        cause = "The cell takes only a date, or a value from a list that cannot be read."
    else:
        cause = "The answer is none of the row's choices" + (f" ({', '.join(choices)[:200]})." if choices else ".")
    return f"{cause} Choose for yourself."


def _place(origin: Passage | Citation) -> str:
    return ", ".join(whereabouts(origin)) + (f" <{origin.url}>" if origin.url else "")


def _quoted(text: str, origin: Passage | Citation) -> str:
    return f"“{' '.join(text.split())}” — {_place(origin)}"
