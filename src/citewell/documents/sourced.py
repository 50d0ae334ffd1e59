"""Writes what a marked-up text file shows, and keeps the line of the file that each part of it came from."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from citewell.documents.composer import Composer, tidied
from citewell.documents.forms import TICKED, UNTICKED
from citewell.documents.glyphs import is_exponent
from citewell.documents.markup import drop_unseen, parsed, text_of
from citewell.documents.numerals import numeral
from citewell.documents.outline import Mark, Outline
from citewell.documents.tables import RawRow

INCLUDED = "what it includes was not read: {}. Ingest those files too"
SWITCHED_OFF = "text under a condition that does not hold was left out at line {}"

_BOX = re.compile(r"^\[([ xX*])\](?=\s)")
_CASES = "lower", "upper"
_WIDEST_SPAN = 200
_NAMES_SHOWN = 5


class Piece(NamedTuple):
    """Shown text that starts on this line. Each newline in it is one of the file's."""

    line: int
    text: str


Pieces = list[Piece]


class Cell(NamedTuple):
    pieces: Pieces
    across: int = 1
    down: int = 1


class SourceWriter:
    """`label`, such as "Note: ", goes before the next text. With a `marker`, the next text starts a list item."""

    def __init__(self, warnings: Sequence[str]) -> None:
        self.label = ""
        self.marker: str | None = None
        self._composer = Composer()
        self._composer.warnings += warnings
        self._written: list[Pieces] = []
        self._left_out: dict[str, list[str]] = {}
        self._section_counts: list[int] = []
        self._last_line = 1

    def heading(self, level: int, pieces: Pieces) -> None:
        """Without pieces, it only ends the section before it."""
        self._composer.at(**self._place(pieces))
        self._composer.heading(level, joined(pieces))

    def next_section_number(self, depth: int) -> str:
        counts = (self._section_counts + [0] * depth)[:depth]
        self._section_counts = [*counts[:-1], counts[-1] + 1]
        return ".".join(map(str, self._section_counts))

    def paragraph(self, pieces: Pieces, depth: int = 0) -> None:
        """An item's own text has the depth of what stands in it, which is 1 for the outermost list."""
        label, marker, self.label, self.marker = self.label, self.marker, "", None
        line, first = pieces[0] if pieces else (self._last_line, "")
        pieces = [Piece(line, label + (boxed(first) if marker else first)), *pieces[1:]]
        self._composer.at(**self._place(pieces))
        if marker is None:
            self._composer.paragraph(joined(pieces), depth=depth)
        elif marker == "-":
            self._composer.item(joined(pieces), depth - 1)
        else:
            self._composer.labelled(marker, joined(pieces), depth - 1)

    def term(self, pieces: Pieces, depth: int) -> None:
        """Starts an item of a list of definitions. What follows at this depth hangs from it."""
        self.flush(depth - 1)
        self.marker = "-"
        self.paragraph(with_colon(pieces), depth)

    def flush(self, depth: int) -> None:
        """Writes a label that no paragraph took."""
        if self.label or self.marker:
            self.paragraph([], depth)

    def code(self, lines: Pieces, depth: int = 0) -> None:
        self.flush(depth)
        self._composer.at(**self._place(lines))
        self._composer.code("\n".join(line.text for line in lines))

    def table(self, rows: Sequence[Sequence[Cell]], title: str = "", header_rows: int = 0) -> None:
        laid_out = [
            RawRow(texts, self._place([piece for cell in row for piece in cell.pieces]), at < header_rows, is_merged)
            for at, (row, texts) in enumerate(zip(rows, _spread(rows), strict=True))
            for is_merged in [any(cell.across > 1 for cell in row)]
        ]
        self._composer.grid(laid_out, title=title, has_header=header_rows > 0)

    def leave_out(self, warning: str, name: object) -> None:
        """The names of all that is left out for one reason take the place of {} in one warning."""
        self._left_out.setdefault(warning, []).append(str(name)[:80])

    def outline(self) -> Outline:
        for warning, given in self._left_out.items():
            names = [*dict.fromkeys(given)]
            more = f" and {len(names) - _NAMES_SHOWN:,} more" * (len(names) > _NAMES_SHOWN)
            self._composer.warnings.append(warning.format(", ".join(names[:_NAMES_SHOWN]) + more))
        outline = self._composer.outline()
        outline.marks = [
            mark
            for (start, place), (end, _) in pairwise([*outline.marks, (len(outline.text), {})])
            for mark in _line_marks(outline.text, start, end, self._written[place["written"]])
        ]
        return outline

    def _place(self, pieces: Pieces) -> dict[str, int]:
        """Stands in for the lines until the text is whole and their offsets are known."""
        self._written.append(pieces)
        self._last_line = pieces[-1].line if pieces else self._last_line
        return {"written": len(self._written) - 1}


def joined(pieces: Pieces) -> str:
    return "".join(piece.text for piece in pieces)


def boxed(item: str) -> str:
    """An item of a check list, with its box."""
    return _BOX.sub(lambda box: UNTICKED if box[1] == " " else TICKED, item)


def with_colon(pieces: Pieces) -> Pieces:
    return [*pieces, Piece(pieces[-1].line, " " if joined(pieces).endswith((":", "?")) else ": ")] if pieces else []


def one_after_another(parts: Sequence[Pieces], joint: str = "; ") -> Pieces:
    """Blocks that must share a line, as in a cell."""
    pieces: Pieces = []
    for part in parts:
        if joined(part).strip():
            if pieces:
                has_ending = pieces[-1].text.rstrip().endswith(tuple(".:,;"))
                pieces.append(Piece(part[0].line, " " if has_ending else joint))
            pieces += part
    return pieces


def list_number(number: int, style: str) -> str:
    """Both reStructuredText and AsciiDoc call the styles "loweralpha", "upperroman" and so on."""
    return numeral(
        number, style.replace("alpha", "Letter").replace("roman", "Roman") if style[:5] in _CASES else "decimal"
    )


def raised(before: str, text: str) -> str:
    """A raised figure is a power, or else the mark of a footnote, which is not text."""
    return f"^{text}" if is_exponent(before, text) else "" if text.isdecimal() else text


def shown_html(markup: str) -> str:
    root = parsed(f"<body>{markup}</body>")
    drop_unseen(root)
    return text_of(root)


def _line_marks(text: str, start: int, end: int, pieces: Pieces) -> Iterator[Mark]:
    """A mark wherever counting the stored text's newlines would not give the file's line."""
    at, counted = start, 0
    for piece in pieces:
        for line, part in enumerate(piece.text.split("\n"), piece.line):
            words = tidied(part)
            if words and (found := text.find(words.partition(" ")[0], at, end)) >= 0:
                if not counted or counted + text.count("\n", at, found) != line:
                    yield found if counted else start, {"line": line}
                at, counted = found + (len(words) if text.startswith(words, found) else len(words.split()[0])), line
    if pieces and not counted:
        yield start, {"line": pieces[0].line}


def _spread(rows: Sequence[Sequence[Cell]]) -> Iterator[list[str]]:
    """A merged cell's text stands in every cell that it covers."""
    above: dict[int, tuple[str, int]] = {}
    for row in rows:
        covered, column = {at: (text, left - 1) for at, (text, left) in above.items() if left > 1}, 0
        for cell in row:
            text, may_span = joined(cell.pieces), column < _WIDEST_SPAN
            for _ in range(cell.across if may_span else 1):
                while column in covered:
                    column += 1
                covered[column] = text, cell.down if may_span else 1
        yield [covered.get(at, ("",))[0] for at in range(max(covered, default=-1) + 1)]
        above = covered
