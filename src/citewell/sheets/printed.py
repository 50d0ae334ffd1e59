"""Reads the questions of a PDF. It has no cells to write in, so its answers go into a workbook."""

import re

from citewell.documents.forms import TICKED, UNTICKED
from citewell.documents.isolated import Readers
from citewell.documents.outline import Outline
from citewell.language.words import counted
from citewell.sheets.form import Row
from citewell.sheets.layout import Layout
from citewell.sheets.lists import numbered
from citewell.sheets.wording import asks, is_instruction

_ROOM_FOR_THE_ANSWER = re.compile(
    rf"(?:(?<=\?) (?:Yes|Y)\b(?!,)|[{TICKED}{UNTICKED}]|_{{3,}}|\b(?:Answer|Response):).*"
)
# The reader joins lines into paragraphs, and a form may leave no gap between its questions.
_NEXT_NUMBER = re.compile(r"(?<=[?._☐o] )(?=(?:Q ?)?\d{1,3}(?:\.\d+)*[.):]? [A-Z])")


def read_printed(data: bytes) -> Layout:
    with Readers() as readers:
        outline = readers.read("pdf", data)
    rows, skipped = list[Row](), list[str]()
    for ref, text in _entries(outline):
        question = _ROOM_FOR_THE_ANSWER.sub("", text).strip()
        if (question.endswith("?") or (ref and asks(question))) and not is_instruction(question):
            rows.append(Row(len(rows) + 1, question, ref or None))
        elif ref:
            skipped.append(ref)
    layout = Layout(rows)
    left = f" Skipped, as they ask nothing: {', '.join(skipped)[:200]}." if skipped else ""
    left += "".join(f" Not read: {gap}." for gap in outline.gaps)
    layout.describe(f"{counted(len(rows), 'question')} in a PDF. Any answers that it has are not read.", left)
    return layout


def _entries(outline: Outline) -> list[tuple[str, str]]:
    """Each heading, paragraph and table row, after its number. A question in bold is read as a heading."""
    entries, end = list[tuple[str, str]](), 0
    for index, block in enumerate(outline.blocks):
        start = max(outline.text.rfind("\n", 0, block.start) + 1, end)
        entries += [numbered(line.lstrip("# ")) for line in outline.text[end:start].splitlines() if line.strip()]
        end = block.end
        if block.kind == "row":
            cells = [*map(outline.plain, outline.cells(index))] or [""]
            ref, question = numbered(max(cells, key=lambda cell: (cell.endswith("?"), asks(cell), len(cell))))
            entries.append((ref or (cells[0] if re.fullmatch(r"\S{0,12}\d\S{0,3}", cells[0]) else ""), question))
        else:
            whole = outline.text[start : block.start].lstrip() + outline.plain((block.start, block.end))
            entries += map(numbered, _NEXT_NUMBER.split(whole))
    return entries + [numbered(line.lstrip("# ")) for line in outline.text[end:].splitlines() if line.strip(" |")]
