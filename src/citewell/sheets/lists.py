"""Reads questions from JSON and from a text list."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter, ValidationError

from citewell.domain import Citation
from citewell.errors import DocumentError
from citewell.language.words import counted
from citewell.sheets.form import Row
from citewell.sheets.layout import Layout
from citewell.sheets.wording import Role, asks, is_instruction, is_sentence, role_of

_MARKER = re.compile(r"(?:#+|[-*•–]|\(?(?:Q ?)?\d{1,4}(?:\.\d+)*[.):]|\d+(?:\.\d+)+|Q\d*[.:]|Question ?\d*:)\s+", re.I)
_OTHER_NUMBER = re.compile(r"(?:\(?[a-z]\)|[a-z]\.|[A-Z]{1,5}[-.]?\d+(?:\.\d+)*[.):]?)\s+(?=[A-Z])")
_ANSWER = re.compile(r"(?:A\d*|Answer ?\d*):\s*", re.IGNORECASE)
_NO_ANSWER = "-"


def read_json(text: str) -> Layout:
    items = json_items(text)
    rows = [_json_row(number, item) for number, item in enumerate(items, 1)]
    if items and not any(row.question for row in rows):
        raise DocumentError('no item has a "Question". Write it as [{"faqQuestion": 1, "Question": "What is …?"}]')
    nested = {key for item in items if isinstance(item, dict) for key, value in item.items() if _holds_questions(value)}
    left = f" Not read: the questions inside {', '.join(sorted(nested))}. Move them into the list." if nested else ""
    layout = Layout(rows)
    layout.describe(f"{counted(len(rows), 'question')} in a JSON list.", left)
    return layout


def _holds_questions(value: Any) -> bool:
    inner = value if isinstance(value, list) else [value] if isinstance(value, dict) else []
    return any(
        "question" in map(role_of, each) if isinstance(each, dict) else str(each).endswith("?") for each in inner
    )


def json_items(text: str) -> list[Any]:
    try:
        value = json.loads(text, strict=False, parse_float=_number)
    except RecursionError:
        raise DocumentError("it is nested too deeply. Give a plain list of questions") from None
    except ValueError as exc:
        if items := _json_lines(text):
            return items
        raise DocumentError(f"it is not valid JSON ({exc}). Mend it there") from exc
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [None]
    if any(isinstance(field, str) and role_of(key) == "question" for key, field in value.items()):
        return [value]
    lists = {key: field for key, field in value.items() if isinstance(field, list) and field}
    if len(lists) > 1:
        raise DocumentError(f"it holds several lists ({', '.join(lists)}). Keep only the one with the questions")
    return next(iter(lists.values()), [value])


def _json_lines(text: str) -> list[Any]:
    """Empty if not even the first line is JSON, since the text is then no JSON Lines."""
    items = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            items += [json.loads(line)] if line.strip() else []
        except (ValueError, RecursionError) as exc:
            if not items:
                break
            raise DocumentError(f"line {number} is not valid JSON. Mend it there") from exc
    return items


def _number(written: str) -> float | str:
    """As a float, the id 1.10 would come back as 1.1."""
    return float(written) if repr(float(written)) == written else written


def _json_row(number: int, item: Any) -> Row:
    fields = item if isinstance(item, dict) else {"question": item}

    def field(*roles: Role) -> Any:
        named = (key for role in roles for key in fields if role_of(key) == role and key != "checkedAnswer")
        return next((fields[key] for key in named), None)

    question, ref, answer = field("question", "requirement"), field("ref"), field("answer")
    if isinstance(answer, bool):
        answer = "Yes" if answer else "No"
    answer = "" if answer is None or answer == _NO_ANSWER else str(answer).strip()
    row = Row(number, question if isinstance(question, str) else "", number if ref is None else ref, answer=answer)
    row = replace(row, was_cleared=not answer and "checkedAnswer" in fields and fields.get("status") == "answered")
    with suppress(ValidationError):  # another program's field of that name
        row = replace(row, citations=TypeAdapter(list[Citation]).validate_python(fields.get("citations", [])))
    return row


def numbered(line: str) -> tuple[str, str]:
    """The number or letter that was typed before it, if any, and the rest."""
    marker = _MARKER.match(line) or _OTHER_NUMBER.match(line)
    return (marker[0].strip("#-*•–.: \t"), line[marker.end() :]) if marker else ("", line)


def read_text_list(text: str) -> Layout:
    """One question to a line. A line that starts with "A:" answers the one before it."""
    entries: list[Row] = []
    headings, is_in_paragraph = set(), False
    for number, line in enumerate((line.strip() for line in text.splitlines()), 1):
        marker, answer, last = _MARKER.match(line), _ANSWER.match(line), entries[-1] if entries else None
        runs_on = is_in_paragraph and not marker
        is_in_paragraph = bool(re.search(r"\w", line))
        if not is_in_paragraph:
            continue
        is_under_question = last and last.number in headings and last.question.endswith("?") and line[0] != "#"
        if last and (answer or is_under_question or (last.answer and runs_on and "?" not in line)):
            entries[-1] = replace(last, answer=f"{last.answer} {line[answer.end() if answer else 0 :]}".strip())
        elif last and runs_on and line[0].islower() and _is_cut_short(last.question, line):
            entries[-1] = replace(last, question=f"{last.question} {line}")
        else:
            entries.append(Row(number, line[marker.end() if marker else 0 :].strip("*")))
            headings |= {number} if line.startswith("#") or role_of(line) == "question" else set()
    mostly_asks = 2 * sum(asks(entry.question) for entry in entries) >= len(entries)

    def is_question(entry: Row) -> bool:
        if is_instruction(entry.question) or (entry.number in headings and "?" not in entry.question):
            return False
        return asks(entry.question) or bool(entry.answer) or not mostly_asks or is_sentence(entry.question)

    rows, topic = list[Row](), ""
    for entry in entries:
        if is_question(entry):
            rows.append(replace(entry, ref=len(rows) + 1, topic=topic))
        elif not (is_instruction(entry.question) or role_of(entry.question)):
            topic = entry.question.rstrip(":")
    skipped = ", ".join(str(entry.number) for entry in entries if not is_question(entry))
    left = f" Lines skipped as titles or instructions: {skipped}." if skipped else ""
    return Layout(rows, [f"{counted(len(rows), 'question')} in a text list.{left}"])


def _is_cut_short(question: str, line: str) -> bool:
    return question[0].isupper() and question[-1] not in "?.!:" and (line.endswith("?") or not asks(line))
