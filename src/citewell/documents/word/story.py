"""A word processor's paragraphs and tables, whatever file they came from, and how they are written."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from citewell.documents.composer import Composer, tidied
from citewell.documents.forms import EMPTY_FIELD, TICKED, UNTICKED
from citewell.documents.glyphs import is_exponent
from citewell.documents.outline import Outline
from citewell.documents.symbols import with_plain_boxes
from citewell.documents.tables import RawRow

# Marks within a paragraph's text, from the code points that Unicode keeps for a program's own use.
PAGE_NUMBER, _RAISED = "\ufdd0", "\ufdd1"
MOST_COLUMNS = 200

_BELOW_MARKED_HEADINGS = 12
_LONGEST_BOLD_HEADING, _LONGEST_HEADING = 80, 200
_WORDS_OF_A_TITLE = 4
# In twentieths of a point.
_SAME_INDENT = 200
_MONOSPACE = re.compile(r"courier|consol|mono(?!type)|menlo|monaco|cascadia|\bcode\b", re.IGNORECASE)
_PAGING = re.compile(
    rf"[-–—|·•(\[ ]*(?:\b(?:page|pg|p|seite|página|pagina)\.?:? ?)?{PAGE_NUMBER}"
    rf"(?: ?(?:\w{{1,3}}|/) ?{PAGE_NUMBER}| ?(?:of|/) ?\d+)?(?:[ |]*p ?a ?g ?e\b)?[-–—|·•)\] ]*",
    re.IGNORECASE,
)
_RAISED_TEXT = re.compile(f"{_RAISED}([^{_RAISED}]*){_RAISED}")
_CLINGING_FIELD = re.compile(rf"(?<={EMPTY_FIELD}) +(?=[.,;:)])")


@dataclass
class Paragraph:
    """`label` is its number or bullet, of `level` in the list `series`. `after` holds its notes and text boxes."""

    text: str = ""
    heading: int = 0
    label: str = ""
    series: str = ""
    level: int = 0
    indent: int = 0
    is_bold: bool = False
    is_code: bool = False
    after: "list[Piece]" = field(default_factory=list)
    # In a DOCX file, its XML.
    element: Any = None


@dataclass
class Cell:
    """`continues` says that it is merged with the cell above."""

    pieces: "list[Piece]" = field(default_factory=list)
    across: int = 1
    continues: bool = False


@dataclass
class Grid:
    rows: list[list[Cell]]
    header_rows: int = 0
    title: str = ""


Piece = Paragraph | Grid


def charted(rows: Sequence[RawRow], title: str) -> Piece:
    """A chart's figures under their header, or only its title if it has none."""
    cells = [[Cell([Paragraph(text)]) for text in row.cells] for row in rows]
    return Grid(cells, header_rows=1, title=title) if rows else Paragraph(title)


def raised(text: str) -> str:
    return f"{_RAISED}{text}{_RAISED}"


def is_monospace(font: str) -> bool:
    return bool(_MONOSPACE.search(font))


def paragraphs_in(pieces: Sequence[Piece]) -> Iterator[Paragraph]:
    for piece in pieces:
        if isinstance(piece, Grid):
            yield from (each for row in piece.rows for cell in row for each in paragraphs_in(cell.pieces))
        else:
            yield piece
            yield from paragraphs_in(piece.after)


def story_outline(
    body: Sequence[Piece], headers: Sequence[Piece], footers: Sequence[Piece], warnings: Sequence[str] = ()
) -> Outline:
    """Headers stand once before the body, and footers once after it."""
    composer, paragraphs = Composer(), [each for each in paragraphs_in(body) if each.text.strip()]
    composer.warnings += dict.fromkeys(warnings)
    # Where most of a document is in a typewriter's font, that font does not mark code.
    in_code = sum(len(each.text) for each in paragraphs if each.is_code)
    if 2 * in_code > sum(len(each.text) for each in paragraphs) and _is_prose(paragraphs):
        for paragraph in paragraphs:
            paragraph.is_code = False
    said = {tidied(each.text).casefold() for each in paragraphs}
    _write_margin(headers, said, composer)
    _Writer(composer).write(body)
    _write_margin(footers, said, composer)
    return composer.outline()


def _is_prose(paragraphs: Sequence[Paragraph]) -> bool:
    return not any(each.is_code is False for each in paragraphs) or any(
        each.is_code and re.search(r"(?:\w+ ){3}\w+\.\s*$", each.text) for each in paragraphs
    )


def _write_margin(pieces: Sequence[Piece], said: set[str], composer: Composer) -> None:
    for line in _margin_lines(pieces):
        if (line := tidied(_shown(_PAGING.sub(" ", line)))) and line.casefold() not in said:
            said.add(line.casefold())
            composer.heading(1, "")
            composer.paragraph(line)
            composer.heading(1, "")


def _margin_lines(pieces: Sequence[Piece]) -> Iterator[str]:
    """Tabs and cells set a header's parts apart, but a label stays with its value."""
    for piece in pieces:
        if isinstance(piece, Paragraph):
            yield from re.split(r"(?<![:\s]) *[\t\n]\s*", piece.text)
            yield from _margin_lines(piece.after)
        else:
            for row in piece.rows:
                cells = ("; ".join(filter(str.strip, _margin_lines(cell.pieces))) for cell in row)
                yield " ".join(filter(None, cells))


def _shown(text: str) -> str:
    def unraised(found: re.Match[str]) -> str:
        if not re.fullmatch(r"[-−+]?\d[\d.,\s]*|[a-z]", mark := found[1]):
            return mark
        before = found.string[max(found.start() - 40, 0) : found.start()]
        if not before.strip():
            return f"{mark} "  # a typed footnote starts with its mark
        # Without a sign, "10²" would read as 102. A footnote's mark is no part of the figure before it.
        return f"^{mark}" if is_exponent(before, mark.strip()) else " " * mark.endswith(" ")

    text = _RAISED_TEXT.sub(unraised, text.replace(2 * _RAISED, "")).replace(PAGE_NUMBER, "").replace(_RAISED, "")
    return _CLINGING_FIELD.sub("", with_plain_boxes(text))


def labelled_lines(paragraph: Paragraph) -> tuple[str, list[str]]:
    """Its number, or "-" for a bullet, and its lines. A bullet that is a box is a part of the first."""
    label, lines = tidied(_shown(paragraph.label)), [*filter(None, map(tidied, _shown(paragraph.text).split("\n")))]
    if lines and label in (TICKED, UNTICKED):
        return "", lines if lines[0][0] in (TICKED, UNTICKED) else [f"{label} {lines[0]}", *lines[1:]]
    return (label if label != "o" and any(map(str.isalnum, label)) else "-" if paragraph.label else ""), lines


def _text_of(pieces: Sequence[Piece]) -> str:
    """The paragraphs of a cell, which stay apart."""
    parts = []
    for piece in pieces:
        if isinstance(piece, Grid):
            parts += [", ".join(filter(None, (_text_of(cell.pieces) for cell in row))) for row in piece.rows]
        else:
            label, lines = labelled_lines(piece)
            label = "" if label == "-" else label
            parts += [" ".join(filter(None, [label, *lines[:1]])), *lines[1:], _text_of(piece.after)]
    return re.sub(r"(?<=[.:,;?]); ", " ", "; ".join(filter(None, parts)))


def _raw_rows(grid: Grid) -> Iterator[RawRow]:
    above: list[str] = []
    for at, row in enumerate(grid.rows):
        texts: list[str] = []
        for cell in row:
            text = above[len(texts)] if cell.continues and len(texts) < len(above) else _text_of(cell.pieces)
            texts += [text] * min(max(cell.across, 1), MOST_COLUMNS)
        is_bold = all(each.is_bold for cell in row for each in paragraphs_in(cell.pieces) if each.text.strip())
        yield RawRow(above := texts, {}, at < grid.header_rows or is_bold, any(cell.across > 1 for cell in row))


def _holds_data(grid: Grid) -> bool:
    """A table may only lay out the page."""
    inside = [piece for row in grid.rows for cell in row for piece in cell.pieces]
    frames_more = any(isinstance(piece, Grid) or 0 < piece.heading <= 2 for piece in inside)
    return max(map(len, grid.rows), default=0) > 1 and (grid.header_rows > 0 or not frames_more)


def _is_outer(item: Paragraph, other: Paragraph) -> bool:
    return (item.level, item.indent + _SAME_INDENT) < (other.level, other.indent)


class _Writer:
    def __init__(self, composer: Composer) -> None:
        self._composer = composer
        self._open: list[Paragraph] = []

    def write(self, pieces: Sequence[Piece]) -> None:
        for is_code, run in groupby(self._with_code_marked(pieces), key=lambda entry: entry[0]):
            group = [piece for _, piece in run]
            if is_code:
                self._composer.code("\n".join(_shown(each.text).rstrip() for each in paragraphs_in(group)))
                continue
            for piece in group:
                if isinstance(piece, Paragraph):
                    self._paragraph(piece)
                elif _holds_data(piece):
                    self._composer.grid([*_raw_rows(piece)], title=piece.title)
                else:
                    self.write([each for row in piece.rows for cell in row for each in cell.pieces])

    @staticmethod
    def _with_code_marked(pieces: Sequence[Piece]) -> Iterator[tuple[bool, Piece]]:
        """An empty line does not end a listing."""
        is_code = False
        for piece in pieces:
            if isinstance(piece, Grid) or piece.label or piece.heading or piece.after:
                is_code = False
            elif piece.text.strip():
                is_code = piece.is_code
            yield is_code, piece

    def _paragraph(self, paragraph: Paragraph) -> None:
        label, lines = labelled_lines(paragraph)
        if label not in ("", "-") and not lines and paragraph.heading:
            label, lines = "", [label]
        if lines and (level := self._heading_level(paragraph, label, lines)):
            title, lines = (" ".join(lines), []) if paragraph.heading else (lines[0], lines[1:])
            self._composer.heading(level, f"{label.strip('-')} {title}")
            self._open.clear()
            label = ""
        depth = self._depth(paragraph) if lines else len(self._open)
        for at, line in enumerate(lines):
            if at or not label:
                is_within = bool(at and label)
                self._composer.paragraph(line, depth=depth + is_within, runs_on=at > 0 and line[0].islower())
            elif label == "-":
                self._composer.item(line, depth)
            else:
                self._composer.labelled(label, line, depth)
        for piece in paragraph.after:
            if self._open and isinstance(piece, Paragraph) and not piece.label:
                piece.indent = max(self._open[-1].indent, 1)  # a note does not end the list that it stands in
        self.write(paragraph.after)

    def _heading_level(self, paragraph: Paragraph, label: str, lines: list[str]) -> int:
        text = " ".join(lines)
        if paragraph.heading:
            # Contracts set whole clauses in the styles of headings.
            is_sentence = text.endswith((".", ":", ";", ",", "; or", "; and")) and len(text.split()) > _WORDS_OF_A_TITLE
            is_within = any(0 < outer.heading < paragraph.heading for outer in self._open)
            return 0 if len(text) > _LONGEST_HEADING or (label and (is_sentence or is_within)) else paragraph.heading
        first = lines[0]
        is_stressed = paragraph.is_bold or (text.isupper() and len(lines) == 1 and ":" not in text)
        is_title = is_stressed and len(first) <= _LONGEST_BOLD_HEADING and first[-1] not in ".:!"
        is_form = TICKED in first or UNTICKED in first or EMPTY_FIELD in first
        return _BELOW_MARKED_HEADINGS if is_title and not is_form and not paragraph.label else 0

    def _depth(self, paragraph: Paragraph) -> int:
        """How many items it stands under. Within one list its level tells, and otherwise its indent."""
        own = [at for at, outer in enumerate(self._open) if paragraph.label and outer.series == paragraph.series]
        if own:
            above = [at + 1 for at in own if _is_outer(self._open[at], paragraph)]
            del self._open[max(above, default=own[0]) :]
        else:
            # A paragraph that lines up with an item's text goes on with that item.
            reach = paragraph.indent - 1 if paragraph.label else paragraph.indent
            while self._open and not (reach > 0 and self._open[-1].indent <= reach):
                self._open.pop()
        depth = len(self._open)
        if paragraph.label:
            self._open.append(paragraph)
        return depth
