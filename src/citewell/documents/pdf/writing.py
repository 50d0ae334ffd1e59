"""Writes a printed document's paragraphs and tables as its text."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from citewell.documents.composer import Composer
from citewell.documents.pdf.flow import Paragraph, Placed, Typography
from citewell.documents.pdf.records import lacks_header, without_totals
from citewell.documents.pdf.ruled import PrintedTable
from citewell.documents.tables import RawRow
from citewell.language.words import is_unspaced, word_set

_COMPOUND_STARTS = word_set("all cross full half high long low non one self short third three two well")
_BULLET = re.compile(r"^[\uf000-\uf8ff]\s*")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")


def write_paragraphs(
    paragraphs: Sequence[Paragraph], usual: Typography, composer: Composer, *, has_pages: bool
) -> None:
    lines = (line.strip.text for paragraph in paragraphs for line in paragraph.lines)
    # The pieces of a broken word are no words, so each line's ends are left out.
    known = {word.lower() for line in lines for word in _WORD.findall(line)[1 : -1 if line.endswith("-") else None]}
    rows: list[RawRow] = []
    last: Placed | None = None
    for paragraph in paragraphs:
        first = paragraph.lines[0]
        place = {"page": first.page} if has_pages else {}
        carried_on = _in_columns_of(last, first) if last else None
        if rows and carried_on is None:
            _write_table(rows, composer)
            rows, last = [], None
        composer.at(**place)
        if paragraph.table:
            rows += [row._replace(place=place) for row in carried_on or paragraph.table.rows]
            last = last._replace(page=first.page) if last else first
        elif paragraph.is_heading:
            level = -round(first.strip.type_size / (usual.size * usual.tolerance))
            composer.heading(level, _unbroken([line.strip.text for line in paragraph.lines], known).rstrip(":"))
        else:
            _write_prose(paragraph, known, usual, composer, has_pages=has_pages)
    _write_table(rows, composer)


def _write_table(rows: Sequence[RawRow], composer: Composer) -> None:
    body, totals = without_totals(rows)
    while lacks_header(body):
        composer.at(**body[0].place)
        composer.paragraph(": ".join(cell.rstrip(":") for cell in body[0].cells if cell))
        body = body[1:]
    composer.grid(body)
    for row, total in totals:
        composer.at(**row.place)
        composer.paragraph(total)


def _write_prose(
    paragraph: Paragraph, known: set[str], usual: Typography, composer: Composer, *, has_pages: bool
) -> None:
    first = paragraph.lines[0]
    depth = round((first.strip.left - first.left) / (1.5 * usual.size))
    pages = [
        (page, _unbroken([line.strip.text for line in lines], known))
        for page, lines in groupby(paragraph.lines, key=lambda line: line.page)
    ]
    joint = None
    for (page, text), following in zip(pages, [*(text for _, text in pages[1:]), ""], strict=True):
        composer.at(**{"page": page} if has_pages else {})
        text, next_joint = _at_break(text, following, known) if following else (text, "")
        composer.paragraph(_BULLET.sub("• ", text), depth=depth, runs_on=joint is not None, joint=joint or "")
        joint = next_joint


def _unbroken(lines: Sequence[str], known: set[str]) -> str:
    pieces = ["".join(_at_break(line, following, known)) for line, following in pairwise(lines)]
    return "".join([*pieces, lines[-1]])


def _at_break(line: str, following: str, known: set[str]) -> tuple[str, str]:
    """The line without a hyphen that only broke a word, and what joins it to the next."""
    broken, rest = re.search(r"([^\W_]+(?:-[^\W_]+)*)[-\xad‐]$", line[-60:]), re.match(r"[^\W_]+", following)
    if not (broken and rest):
        return line, "" if is_unspaced(line[-1] + following[0]) else " "
    start, end = broken[1].lower(), rest[0].lower()
    if end in ("and", "or"):  # "pre- and post-"
        return line, " "
    is_compound = f"{start}-{end}" in known or not (
        start.replace("-", "").isalpha() and rest[0].isalpha() and rest[0].islower()
    )
    could_be_compound = len(end) > 3 and (start in _COMPOUND_STARTS or (len(start) > 3 and {start, end} <= known))
    keeps_hyphen = line[-1] != "\xad" and (
        is_compound or (start + end not in known and (could_be_compound or "-" in start))
    )
    return line if keeps_hyphen else line[:-1], ""


def _in_columns_of(last: Placed, following: Placed) -> list[RawRow] | None:
    """The rows of a table that carries on the one at the end of the page before, in that one's columns."""
    before, table = last.strip, following.strip
    if not (isinstance(before, PrintedTable) and isinstance(table, PrintedTable)) or following.page != last.page + 1:
        return None
    under = [
        max(
            range(len(before.columns)),
            key=lambda at: min(right, before.columns[at][1]) - max(left, before.columns[at][0]),
        )
        for left, right in table.columns
    ]
    header = table.rows[0]
    is_new = header.is_marked and {*header.cells} - {cell for row in before.rows[:4] for cell in row.cells}
    if is_new or len({*under}) < len(under) or 2 * len(under) <= len(before.columns):
        return None
    placed = (dict(zip(under, row.cells, strict=True)) for row in table.rows)
    return [
        row._replace(cells=[cells.get(at, "") for at in range(len(before.columns))])
        for row, cells in zip(table.rows, placed, strict=True)
    ]
