"""Reads what one page of a PDF shows: its print, without what is hidden or struck out, and what is filled in."""

import ctypes
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from pypdfium2 import raw

from citewell.documents.forms import EMPTY_FIELD, TICKED, UNTICKED
from citewell.documents.glyphs import BOX_GLYPHS, as_shown, symbol_font
from citewell.documents.pdf.annotations import Annotations, Field, annotations_of
from citewell.documents.pdf.boxes import drawn_blanks, drawn_boxes
from citewell.documents.pdf.drawing import Box, Drawing, address, holds
from citewell.documents.pdf.strips import cell_text
from citewell.documents.pdf.unseen import BAR, unseen_characters
from citewell.documents.pdf.words import FILLER, PageText, Word, characters_of, without_overprints, words_in

_MOST_STROKES = 2_000
_THICKEST_STROKE = 2.5

Turned = tuple[Word, int]


def read_page(pdf: Any, index: int) -> tuple[Drawing, PageText]:
    if pdf.formenv:
        # Loading a page for display unticks each box that has no appearance of its own.
        notes = annotations_of(bare := raw.FPDF_LoadPage(pdf.raw, index), pdf.formenv)
        raw.FPDF_ClosePage(bare)
    page, annotated = pdf[index], 0
    if not pdf.formenv:
        notes = annotations_of(page.raw, None)
    if notes.are_painted and raw.FPDFPage_Flatten(page.raw, raw.FLAT_NORMALDISPLAY) == raw.FLATTEN_SUCCESS:
        # The annotations are now the page's last object, which shows only when it is loaded again.
        page.close()
        page = pdf[index]
        annotated = address(raw.FPDFPage_GetObject(page.raw, raw.FPDFPage_CountObjects(page.raw) - 1))
    drawing, text = Drawing(page), page.get_textpage()
    found = _shown_words(drawing, text, notes.strokes)
    if on_top := {address(each.handle) for each in drawing.texts if annotated and each.group == annotated}:
        for word, _ in found:
            word.is_entry = address(raw.FPDFText_GetTextObject(text.raw, word.order)) in on_top
    words = [word for word, _ in found]
    unknown = [text.get_charbox(word.order) for word in words if len(word.text) == 1 and not word.text.isprintable()]
    for order, word in enumerate(words):
        word.order = order
    shapes = [*drawn_boxes(drawing, words, unknown), *((box, "") for box in drawn_blanks(drawing, words))]
    drawn = [Field(box, mark) for box, mark in shapes if not any(_meet(each.box, box) for each in notes.fields)]
    return drawing, _laid_out(page, found, replace(notes, fields=[*notes.fields, *drawn]))


def _meet(one: Box, other: Box) -> bool:
    return holds(one, other) or holds(other, one)


def _shown_words(drawing: Drawing, text: Any, struck_out: Sequence[Box]) -> list[Turned]:
    characters = characters_of(text)
    _translate_symbols(drawing, text, characters)
    for at, shown in unseen_characters(drawing, text, characters).items():
        characters[at] = shown
    found = [*words_in(text, characters)]
    lines = [
        path.box for path in drawing.paths if path.box[3] - path.box[1] < _THICKEST_STROKE < path.box[2] - path.box[0]
    ]
    if struck := [*_struck(found, [*struck_out, *lines[:_MOST_STROKES]], text, characters)]:
        for at in struck:
            characters[at] = " "
        found = [*words_in(text, characters)]
    return [*_with_bars_named(found)] if BAR in characters else found


def _translate_symbols(drawing: Drawing, text: Any, characters: list[str]) -> None:
    families: dict[int, str | None] = {}
    symbols = {}
    for each in drawing.texts:
        if (key := address(font := raw.FPDFTextObj_GetFont(each.handle))) not in families:
            raw.FPDFFont_GetBaseFontName(font, name := ctypes.create_string_buffer(128), len(name))
            families[key] = symbol_font(name.value.decode("latin-1"))
        if families[key]:
            symbols[address(each.handle)] = families[key]
    for at, character in enumerate(characters if symbols else ()):
        family = None if character.isspace() else symbols.get(address(raw.FPDFText_GetTextObject(text.raw, at)))
        # Symbol's plain characters have been translated already.
        if family and (family != "Symbol" or character >= "\uf000"):
            shown = as_shown(character, family)
            is_bullet = family != "Symbol" and (not at or characters[at - 1] == "\n") and shown.isprintable()
            characters[at] = "•" if is_bullet and shown not in BOX_GLYPHS else shown or " "


def _struck(found: Sequence[Turned], strokes: Sequence[Box], text: Any, characters: Sequence[str]) -> Iterator[int]:
    """An underline lies in the lowest quarter of a word's box, and a table's line outside it."""
    by_height: dict[int, list[Box]] = {}
    for stroke in strokes:
        by_height.setdefault(int((stroke[1] + stroke[3]) / 2), []).append(stroke)
    for word, turn in found if strokes else ():
        low, high = (word.bottom + share * (word.top - word.bottom) for share in (0.35, 0.62))
        heights = range(int(low), int(min(high, low + 50)) + 1)
        through = [
            (left, right)
            for height in heights
            for left, bottom, right, top in by_height.get(height, ())
            if not turn and left < word.right and right > word.left and low < (bottom + top) / 2 < high
        ]
        for at in range(word.order, min(word.order + len(word.text), len(characters))) if through else ():
            left, _, right, _ = text.get_charbox(at, loose=True)
            if any(start < (left + right) / 2 < end for start, end in through):
                yield at


def _with_bars_named(found: Sequence[Turned]) -> Iterator[Turned]:
    for is_bar, group in groupby(found, key=lambda each: each[0].text.strip(BAR) == "" and round(each[0].top)):
        run = [*group]
        for word, turn in [(replace(run[0][0], right=run[-1][0].right), run[0][1])] if is_bar else run:
            before, bar, after = word.text.partition(BAR)
            yield replace(word, text=before + "[redacted]" * bool(bar) + after.replace(BAR, "")), turn


def _laid_out(page: Any, found: Sequence[Turned], notes: Annotations) -> PageText:
    turns = Counter[int]()
    for word, turn in found:
        turns[turn] += len(word.text)
    usual = max((turn for turn in turns if turn % 90 == 0), key=lambda turn: turns[turn], default=0)
    place, width, height = _placing(page.get_bbox(), usual)

    def on_page(word: Word) -> bool:
        return word.right > 0 and word.bottom > 0 and word.left < width and word.top < height

    def area(box: Box, text: str = "") -> Word:
        return place(Word(text, box[0], box[3], box[2], box[1], is_entry=True))

    placed = [(word, turn) for each, turn in found if on_page(word := place(each))]
    entries, taken = [], set[int]()
    for each in notes.fields:
        entry, is_box = area(each.box), each.value in (TICKED, UNTICKED)
        # The appearance of a field, or the mark or the outline of a box.
        inside = [w for w, _ in placed if w.lies_in(entry) and (w.is_entry or (is_box and len(w.text) < 4))]
        taken |= {*map(id, inside)}
        if each.value is not None and on_page(entry):
            shown = cell_text(inside) if each.is_formatted else ""
            entries.append((replace(entry, text=shown or each.value or EMPTY_FIELD), each.name))
    printed = [word for word, _ in placed if not word.is_entry and not FILLER.fullmatch(word.text)]
    remarks = []
    for frame in map(area, notes.typed_on):
        typed = [(w, turn) for w, turn in placed if w.is_entry and id(w) not in taken and w.lies_in(frame)]
        if any(turn != usual or any(len(w.text) > 1 and w.lies_in(word) for w in printed) for word, turn in typed):
            remarks.append(" ".join(word.text for word, _ in typed))
            taken |= {id(word) for word, _ in typed}
    kept = [(word, turn) for word, turn in placed if id(word) not in taken]
    words = without_overprints([word for word, turn in kept if turn == usual])
    is_upright = (usual + page.get_rotation()) % 360 == 0
    return PageText(words, width, height, [word for word, turn in kept if turn != usual], is_upright, remarks, entries)


def _placing(page: Box, turn: int) -> tuple[Callable[[Word], Word], float, float]:
    """What moves a word from the file's coordinates to the reader's, and the page's width and height in those."""
    left, bottom, right, top = page

    def place(word: Word) -> Word:
        x0, x1, y0, y1 = word.left - left, word.right - left, top - word.top, top - word.bottom
        across, down = right - left, top - bottom
        for _ in range(turn // 90):
            x0, x1, y0, y1, across, down = y0, y1, across - x1, across - x0, down, across
        return Word(word.text, x0, y0, x1, max(y1, y0 + 1), word.is_bold, word.order, word.is_entry)

    return (place, top - bottom, right - left) if turn % 180 else (place, right - left, top - bottom)
