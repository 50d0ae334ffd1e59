"""Finds the questions of a Word form: in tables, which are read like sheets, and in numbered paragraphs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise, takewhile

from citewell.documents.word import story
from citewell.documents.word.story import Paragraph, Piece, labelled_lines
from citewell.documents.workbook.grid import Area, Grid
from citewell.errors import UsageError
from citewell.language.words import counted
from citewell.sheets.docx.document import BOX, LABEL, Place, WordForm, cells_in
from citewell.sheets.form import Overrides, Row, Slot
from citewell.sheets.layout import Layout, find_layout, is_prompt
from citewell.sheets.lists import numbered
from citewell.sheets.wording import asks, is_instruction, is_sentence


def read_word_form(data: bytes, overrides: Overrides) -> Layout:
    reader = _Reader(WordForm(data), overrides)
    reader.read(reader.form.pieces)
    return reader.layout()


def word_grids(data: bytes) -> list[Grid]:
    return [_as_sheet(name, table) for name, table in WordForm(data).tables.items()]


class _Reader:
    def __init__(self, form: WordForm, overrides: Overrides) -> None:
        self.form, self._overrides = form, overrides._replace(sheet=None)
        self._names = {id(table): name for name, table in form.tables.items()}
        self._positions = {id(each): at for at, each in enumerate(form.paragraphs)}
        self._wanted = {name.strip().capitalize() for name in overrides.sheets}
        if unknown := sorted(self._wanted - {*form.tables}):
            raise UsageError(f'There is no "{unknown[0]}". A Word file\'s tables are "Table 1", "Table 2" and so on.')
        # In the document's order: what was made of a table, or a paragraph that stands in no such table.
        self._parts: list[Layout | Paragraph] = []
        self._heading, self._topics = "", dict[int, str]()

    def read(self, pieces: Sequence[Piece]) -> None:
        for piece in pieces:
            if isinstance(piece, Paragraph):
                self._parts += [] if self._wanted else [piece]
                if piece.heading and not _is_question(piece, ""):
                    self._heading = _question_in(piece)
                self._topics[id(piece)] = self._heading
            elif layout := self._table(piece):
                self._parts.append(layout)
            else:  # its cells only frame the text, as when each answer has a row below its question
                self.read([each for row in piece.rows for cell in row for each in cell.pieces])

    def layout(self) -> Layout:
        whole, count = Layout(), 0
        paragraphs = [each for each in self._parts if isinstance(each, Paragraph)]
        needs_a_number = any(ref and _is_question(each, ref) for each in paragraphs for ref in [_ref_of(each)])
        for is_text, parts in groupby(self._parts, lambda each: isinstance(each, Paragraph)):
            own = [*parts]
            if is_text:
                for row in self._rows([each for each in own if isinstance(each, Paragraph)], needs_a_number):
                    whole.rows.append(replace(row, number=(count := count + 1)))
            for table in (each for each in own if isinstance(each, Layout)):
                whole.rows += table.rows
                whole.found += table.found
                whole.omissions += table.omissions
                whole.columns |= table.columns
        refs = {row.ref for row in whole.rows}
        skipped = [ref for each in paragraphs if (ref := _ref_of(each)) and ref not in refs and not each.heading]
        if count:
            left = f" Skipped, as they ask nothing: {', '.join(skipped)[:200]}." if skipped else ""
            whole.describe(f"{counted(count, 'question')} in paragraphs; answers below each.", left)
        return whole

    def _table(self, table: story.Grid) -> Layout | None:
        """None unless it has questions, and a column for their answers."""
        name = self._names[id(table)]
        if self._wanted and name not in self._wanted:
            return None
        cells = {at for at, _, place in cells_in(table) if place.elements}
        layout = find_layout([_as_sheet(name, table)], self._overrides) if any(at[1] > 1 for at in cells) else Layout()
        layout.rows = [
            replace(
                row,
                notes_slot=row.notes_slot if row.notes_slot and row.notes_slot.cell in cells else None,
                topic=row.topic or self._heading,
            )
            for row in layout.rows
            if (slots := [*filter(None, [row.answer_slot]), *row.ticks.values()]) and {x.cell for x in slots} <= cells
        ]
        for lines in layout.found, layout.omissions:
            lines[:] = [line.replace(f'Sheet "{name}"', name) for line in lines]
        return layout if layout.rows else None

    def _rows(self, paragraphs: Sequence[Paragraph], needs_a_number: bool) -> Iterator[Row]:
        refs = [*map(_ref_of, paragraphs)]
        starts = [
            at for at, ref in enumerate(refs) if (ref or not needs_a_number) and _is_question(paragraphs[at], ref)
        ]
        for start, end in pairwise([*starts, len(paragraphs)]):
            below = takewhile(lambda each: not _starts_anew(each), paragraphs[start + 1 : end])
            row = self._row(paragraphs[start], [*below], refs[start])
            yield replace(row, topic=self._topics[id(paragraphs[start])])

    def _row(self, asking: Paragraph, below: list[Paragraph], ref: str) -> Row:
        # What is asked or advised straight after the question belongs to it.
        guidance = [*takewhile(lambda each: _is_guidance(Place([each])), below)]
        below, last = below[len(guidance) :], [asking, *guidance][-1]
        question = " ".join([_question_in(asking), *(text for x in guidance if (text := _question_in(x))[-1:] == "?")])
        labels = [LABEL.match(Place([each]).shown) for each in below]
        notes_at = next((at for at, label in enumerate(labels) if label and not label[1]), len(below))
        answer_at = next((at for at, label in enumerate(labels[:notes_at]) if label), 0)
        answer, notes = (_trimmed(each) for each in (below[answer_at:notes_at], below[notes_at:]))
        if (own := Place([asking])).boxes or (own.choices is not None and not Place(answer).shown):
            answer, notes = [asking], notes or answer
        if not answer and notes:
            answer, notes = notes, []
        places = Place(answer), Place(notes)
        said = ["" if is_prompt(each.answer) else each.answer for each in places]
        if answer == [asking] and not own.boxes:
            said[0] = next((each for each in own.choices or [] if own.shown.endswith(each)), "")
        # With no paragraph for it, the answer gets a new one, before the position that follows the question.
        slot = self._slot(places[0]) if answer else Slot((self._positions[id(last)] + 1, 0))
        notes_slot = self._slot(places[1]) if notes else None
        return Row(0, question, ref or None, answer=said[0], notes=said[1], answer_slot=slot, notes_slot=notes_slot)

    def _slot(self, place: Place) -> Slot:
        return Slot((self._positions[id(place.paragraphs[0])], len(place.paragraphs)), place.choices)


def _as_sheet(name: str, table: story.Grid) -> Grid:
    grid = Grid(name, {})
    for (row, column), across, place in cells_in(table):
        area = Area(column, row, column + across - 1, row)
        # A cell may hold nothing but its automatic number.
        number = labelled_lines(place.paragraphs[0])[0].strip("-") if place.paragraphs else ""
        if text := place.answer or (number if len(table.rows[row - 1]) > column else ""):
            grid.rows.setdefault(row, {})[column] = text
        grid.merged += [area] * (across > 1)
        grid.drop_downs += [] if place.choices is None else [(area, place.choices)]
    for row, cells in enumerate(table.rows, 1):
        column = 1
        for cell in cells:
            grid.merged += [Area(column, row - 1, column, row)] * cell.continues
            column += cell.across
    return grid


def _ref_of(paragraph: Paragraph) -> str:
    label, lines = labelled_lines(paragraph)
    return label.strip("-.") or (numbered(lines[0])[0] if lines else "")


def _question_in(paragraph: Paragraph) -> str:
    """Without its number, and without the boxes or the blank that may follow it."""
    text = numbered(" ".join(labelled_lines(paragraph)[1]))[1]
    is_filled_in = BOX.search(text) or Place([paragraph]).choices is not None
    asked = text[: text.rindex("?") + 1] if is_filled_in and "?" in text else BOX.split(text)[0]
    return asked.rstrip("_ ")


def _is_question(paragraph: Paragraph, ref: str) -> bool:
    text = _question_in(paragraph)
    is_worded_so = bool(ref) and asks(text) and (is_sentence(text) or not paragraph.heading)
    return (text.endswith("?") or is_worded_so) and not (is_instruction(text) or LABEL.match(text))


def _is_guidance(place: Place) -> bool:
    text = place.shown
    is_a_place = LABEL.match(text) or place.boxes or place.control is not None or is_prompt(text)
    return not is_a_place and (text.endswith("?") or is_instruction(text) or text[:1] == "(" or _requests(text))


def _requests(text: str) -> bool:
    return text.startswith(("Please ", "Include ", "If so", "If yes", "If not", "If no,", "For example", "E.g."))


def _starts_anew(paragraph: Paragraph) -> bool:
    place = Place([paragraph])
    is_a_place = LABEL.match(place.shown) or place.boxes
    return bool(paragraph.heading or (not is_a_place and (paragraph.is_bold or _ref_of(paragraph)) and place.shown))


def _trimmed(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """Up to the first empty one after its text. Of none but empty ones, the first, unless it breaks the page."""
    start = next((at for at, each in enumerate(paragraphs) if Place([each]).shown), None)
    if start is None:
        return [each for each in paragraphs[:1] if not _breaks_the_page(each)]
    return [*takewhile(lambda each: Place([each]).shown, paragraphs[start:])]


def _breaks_the_page(paragraph: Paragraph) -> bool:
    return paragraph.element is None or any(True for _ in paragraph.element.iter("{*}br", "{*}sectPr"))
