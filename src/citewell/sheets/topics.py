"""What a form files each question under, so that its gaps can be handed to whoever knows."""

import re
from collections.abc import Collection

from citewell.documents.workbook.grid import Grid
from citewell.sheets.tables import Table
from citewell.sheets.wording import asks, is_instruction, is_sentence, role_of

_HEADER = re.compile(
    r"(?:(?:control|risk|question|security) )?(?:category|section|domain|topic|area|family|theme|owner|team)"
    r"(?: (?:name|title))?",
    re.IGNORECASE,
)
_LONGEST = 80


def topics_of(grid: Grid, table: Table, questions: Collection[int]) -> dict[int, str]:
    """By row: its column of categories, which may name each only once, or else the title of its section."""
    header = grid.rows.get(table.header_row or 0, {})
    column = next((at for at, text in header.items() if _HEADER.fullmatch(text.strip()) and at != table.ref), None)
    # A header that is repeated with each section may open with the section's title.
    topic, topics = "" if column or table.question in header else _title_in(grid, table.header_row or 0), {}
    for number in table.rows:
        if number not in questions:
            topic = _title_in(grid, number) or topic
        elif column:
            topic = grid.text(*grid.corner((number, column))) or topic
        topics[number] = " ".join(topic.split())[:_LONGEST]
    return topics


def _title_in(grid: Grid, number: int) -> str:
    text = next((text for text in grid.rows.get(number, {}).values() if re.search(r"[^\W\d]{3}", text)), "").strip()
    is_title = len(text) <= _LONGEST and not (asks(text) or is_instruction(text) or role_of(text) == "ref")
    return text if is_title and not (is_sentence(text) and text.endswith(".")) else ""
