"""A Word form as the places in it that can hold an answer. The reader and the writer know them by one address."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from lxml import etree

from citewell.documents.forms import TICKED, UNTICKED
from citewell.documents.word.body import Walker
from citewell.documents.word.numbering import Numbering
from citewell.documents.word.package import Package, W
from citewell.documents.word.story import Grid, Paragraph, Piece, labelled_lines
from citewell.documents.workbook.grid import Cell
from citewell.errors import DocumentError

LABEL = re.compile(r"\s*(?:(answer|response|reply|A)|comments?|notes?|details|explanation)\s*:\s*", re.IGNORECASE)
BOX = re.compile(f"[{TICKED}{UNTICKED}]")
_BLANK = re.compile(r"_{3,}|\.{5,}|…{2,}")


class Place(NamedTuple):
    """A table's cell, or some paragraphs."""

    paragraphs: Sequence[Paragraph]

    @property
    def elements(self) -> list[Any]:
        return [each.element for each in self.paragraphs if each.element is not None]

    @property
    def shown(self) -> str:
        return "\n".join(line for each in self.paragraphs for line in labelled_lines(each)[1])

    @property
    def boxes(self) -> dict[str, bool]:
        """Whether each is ticked, by the words beside it. These may stand before the boxes, or after them."""
        before, *after = BOX.split(self.shown)
        labels = [each.partition("\n")[0] for each in after]
        if labels and not labels[-1].strip():
            labels = [re.split(r"[\n?:]", each)[-1] for each in (before, *after[:-1])]
        states = (box == TICKED for box in BOX.findall(self.shown))
        return {label.strip(" /|,") or TICKED: state for label, state in zip(labels, states, strict=True)}

    @property
    def choices(self) -> list[str] | None:
        """Empty for a list that cannot be set."""
        if boxes := self.boxes:
            return [*boxes] if len(boxes) > 1 else [TICKED]
        if any(each.find(f".//{W}ddList") is not None for each in self.elements):
            return []
        control = self.control
        if control is None or control.find(f"{W}sdtPr/{W}dropDownList") is None:
            return None
        return [each.get(f"{W}displayText") or each.get(f"{W}value", "") for each in control.iter(f"{W}listItem")]

    @property
    def control(self) -> Any:
        """The field that it holds, or that it fills. One around other fields or a table only groups them."""
        found = (each for element in self.elements for each in (*element.iter(f"{W}sdt"), *element.iterancestors()))
        is_a_group = f"*//{W}sdt", f"*//{W}tbl", f"*/{W}tr", f"*/{W}p[{len(self.paragraphs) + 1}]"
        return next((x for x in found if x.tag == f"{W}sdt" and all(x.find(path) is None for path in is_a_group)), None)

    @property
    def answer(self) -> str:
        """What a person has put there, without its label or its blank line."""
        if boxes := self.boxes:
            return " / ".join(choice for choice, is_on in zip(self.choices or [], boxes.values(), strict=True) if is_on)
        label = LABEL.match(self.shown)
        return _BLANK.sub("", self.shown[label.end() if label else 0 :]).strip()


class WordForm:
    """A cell's address is its table's name, its row and its column.

    Paragraphs have no name, and their address is the first one's position in the file, and how many they are.
    """

    def __init__(self, data: bytes) -> None:
        try:
            self.package = package = Package(data)
            self.root = package.root(package.main)
        except (zipfile.BadZipFile, KeyError, etree.XMLSyntaxError) as exc:
            raise DocumentError("it is damaged, or no Word file. Open it in Word, and save it again") from exc
        if (body := self.root.find(f"{W}body")) is None:
            raise DocumentError("it is no Word file. Give it its own ending")
        self.pieces = Walker(package, Numbering(package), lambda _: []).pieces(body)
        within = [*_flattened(self.pieces)]
        self.paragraphs = [each for each in within if isinstance(each, Paragraph)]
        self.tables = {f"Table {at}": each for at, each in enumerate((x for x in within if isinstance(x, Grid)), 1)}

    def place(self, table: str | None, cell: Cell) -> Place:
        if table is None:
            return Place(self.paragraphs[cell[0] : sum(cell)])
        return next(place for at, _, place in cells_in(self.tables[table]) if at == cell)


def cells_in(table: Grid) -> Iterator[tuple[Cell, int, Place]]:
    """Each with the number of columns that it spans."""
    for number, row in enumerate(table.rows, 1):
        column = 1
        for cell in row:
            yield (number, column), cell.across, Place([each for each in cell.pieces if isinstance(each, Paragraph)])
            column += max(cell.across, 1)


def _flattened(pieces: Sequence[Piece]) -> Iterator[Piece]:
    for piece in pieces:
        yield piece
        if isinstance(piece, Grid):
            yield from _flattened([each for row in piece.rows for cell in row for each in cell.pieces])
