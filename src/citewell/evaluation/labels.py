"""Reads labelled questions from a file."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator

from citewell.domain import YesNo
from citewell.errors import DocumentError, UsageError, reading
from citewell.evaluation.keys import Key, Labelled, Points, Spans, Typed, Verdict, has_other_figure
from citewell.language.question import validate
from citewell.language.replies import verdict_of
from citewell.sheets.form import Form, Overrides
from citewell.sheets.lists import json_items
from citewell.sheets.placing import whole_answer
from citewell.sheets.reading import decoded_form, format_of, read_form

MAX_LABELS = 20_000

_KEY_FIELDS = {"answers", "answerable", "points", "verdict", "must_contain"}
_KEY_HEADERS = "expected answer", "expected", "correct answer", "right answer", "ground truth", "gold"
_UNANSWERABLE = re.compile(
    r"\W*(?:n\W?a|unanswerable|unknown|no answer|(?:I )?(?:don\W?t|do not) know"
    r"|not (?:applicable|answerable|found|stated|specified|mentioned|given|covered|in (?:the )?doc\w+))?\W*",
    re.IGNORECASE,
)
_IN_A_COLUMN = "Put the right answers in a column headed Answer, or name their column with --answer-column."
_WHERE_KEYS_GO = {
    "json": 'Give each item its right ones, as in "answers": ["30 days"].',
    "text": 'Put each on the line after its question, behind "A:". If the file is a table, name it .csv or .tsv.',
}


class SameFigures(Spans):
    """SQuAD's rule is for its own set. On a user's labels it would pass "60 days" for "30 days"."""

    def accepts(self, text: str, yes_no: YesNo | None) -> bool:
        return super().accepts(text, yes_no) and not has_other_figure(text, self)


class _Quote(BaseModel):
    quote: str


class _Item(BaseModel):
    """A line of a public set."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    question: str
    id: str | None = None
    answers: list[str] | None = None
    answer: str | None = None
    kind: str | None = None
    answerable: bool | None = True
    verdict: YesNo | None = None
    points: list[list[str]] = []
    evidence: list[_Quote] = []
    must_contain: str | None = None
    doc: str | None = None
    file: str | None = None
    paragraphs: list[int] | None = None

    @field_validator("verdict", mode="before")
    @classmethod
    def _in_any_case(cls, verdict: object) -> object:
        return verdict_of(verdict) or verdict or None if isinstance(verdict, str) else verdict


def read_labels(path: Path, layout: Overrides) -> tuple[list[Labelled], list[str]]:
    """The questions, and notes on any rows that were not taken for questions."""
    notes: list[str] = []
    with reading(path):
        is_json = format_of(path, lambda: path.stat().st_size) == "json" and not layout.names_a_place
        items = []
        if is_json:
            text, _, notes = decoded_form(path.read_bytes(), layout.encoding)
            items = json_items(text)
        if len(items) > MAX_LABELS:
            raise DocumentError(f"it has {len(items):,} questions, and the limit is {MAX_LABELS:,}. Split it")
        is_keyed = any(isinstance(item, dict) and item.keys() & _KEY_FIELDS for item in items)
        labels = [labelled_item(number, item) for number, item in enumerate(items, 1)] if is_keyed else []
    labels = [replace(each, key=SameFigures(each.key.answers)) if type(each.key) is Spans else each for each in labels]
    if not is_keyed:
        form, header = _read_table(path, layout)
        rows, notes = form.rows, [*form.omissions, *form.warnings]
        notes += [f'The right answers were read from the column "{header}".'] if header else []
        if not any(row.answer for row in rows):
            raise DocumentError(f"{path} has questions but no answers. {_WHERE_KEYS_GO.get(form.format, _IN_A_COLUMN)}")
        labels = [typed_label(row.label, row.question, row.answer, whole_answer(row)) for row in rows]
    for label in labels:
        try:
            validate(label.question)
        except UsageError as exc:
            raise DocumentError(f"Cannot use {label.id} of {path}. {exc}") from exc
    return labels, notes


def _read_table(path: Path, layout: Overrides) -> tuple[Form, str | None]:
    """To `faq`, a column of expected answers is the assessor's. Here it is the key, even beside one of answers."""
    for header in _KEY_HEADERS if not layout.answer_column else ():
        with suppress(UsageError):
            return read_form(path, layout._replace(answer_column=header)), header
    return read_form(path, layout), None


def labelled_item(number: int, fields: Any) -> Labelled:
    try:
        item = _Item.model_validate(fields)
    except ValidationError as exc:
        error = exc.errors()[0]
        where = f'"{error["loc"][0]}" of item {number}' if error["loc"] else f"item {number}"
        raise DocumentError(f"{where} is wrong ({error['msg']}). Mend it there") from exc
    answers = item.answers if item.answers is not None else [item.answer] if item.answer else []
    answers = [answer for answer in answers if answer.strip()]
    key: Key | None
    if not item.answerable or (item.answers is not None and not answers):
        key, expected = None, ""
    elif answers:
        key, expected = Spans(answers), " | ".join(dict.fromkeys(answers))
    elif item.verdict:
        key, expected = Verdict(item.verdict), item.verdict.capitalize()
    elif item.points:
        key, expected = Points(item.points, item.kind == "fact"), "; ".join(" | ".join(each) for each in item.points)
    else:
        raise DocumentError(f'item {number} has no key. Give it "answers", a "verdict" or "points"')
    quotes = [each.quote for each in item.evidence] + ([item.must_contain] if item.must_contain else [])
    return Labelled(
        item.id or f"item {number}",
        item.question,
        key,
        expected,
        item.kind,
        evidence=quotes or answers,
        source=item.doc or item.file,
        # In such a set the same questions recur, each time about one document.
        is_confined=item.paragraphs is not None,
        is_arguable=item.answerable is None,
    )


def typed_label(name: str, question: str, answer: str, whole: str, rejected: str | None = None) -> Labelled:
    if _UNANSWERABLE.fullmatch(answer):
        return Labelled(name, question, None)
    if verdict := verdict_of(answer):
        return Labelled(name, question, Verdict(verdict), whole)
    answers = [each.strip() for each in answer.split("|") if each.strip()]
    return Labelled(name, question, Typed(answers, rejected), answer, evidence=answers)
