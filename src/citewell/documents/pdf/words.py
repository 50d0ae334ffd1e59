"""The words on a PDF's page, each with its box. Boxes are in points from the page's top left, as it is read."""

import ctypes
import math
import re
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pypdfium2
from pypdfium2 import raw

from citewell.errors import PasswordError

_LINE_END_HYPHENS = "\x02\ufffe"
_BOLD = 600
_MOST_STROKES = 500
_pdfium_lock = threading.Lock()  # PDFium is not thread-safe


@dataclass(slots=True)
class Word:
    """`order` counts the words as the file stores them."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    is_bold: bool = False
    order: int = 0

    @property
    def size(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


@dataclass
class PageText:
    """`turned` are the words that run another way than most, such as a stamp in the margin."""

    words: list[Word]
    width: float
    height: float
    turned: list[Word]
    is_upright: bool = True


@contextmanager
def opened_pdf(data: bytes, password: str | None = None) -> Iterator[Any]:
    with _pdfium_lock:
        try:
            pdf = _open(data, password)
        except pypdfium2.PdfiumError as exc:
            if exc.err_code != raw.FPDF_ERR_PASSWORD:
                raise
            cause = "the password is wrong" if password else "protected by a password"
            raise PasswordError(f"{cause}. Give the right one with: citewell ingest --password") from exc
        with pdf:
            yield pdf


def _open(data: bytes, password: str | None) -> Any:
    """A file that only forbids copying opens with no password, and refuses any other file's."""
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError:
        if not password:
            raise
        return pypdfium2.PdfDocument(data, password)


def characters_of(text: Any) -> list[str]:
    return [chr(min(raw.FPDFText_GetUnicode(text, at), 0x10FFFF)) for at in range(text.count_chars())]


def page_text(page: Any) -> PageText:
    text, (left, bottom, right, top) = page.get_textpage(), page.get_bbox()
    strokes = [
        box
        for box in (
            each.get_bounds() for each in islice(page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=1), _MOST_STROKES)
        )
        if box[3] - box[1] < 2.5
    ]
    found = [(word, turn) for word, turn in _runs(text) if turn or not _is_struck(word, strokes)]
    turns = Counter[int]()
    for word, turn in found:
        turns[turn] += len(word.text)
    usual = max((turn for turn in turns if turn % 90 == 0), key=lambda turn: turns[turn], default=0)
    width, height = right - left, top - bottom
    placed = []
    for order, (word, turn) in enumerate(found):
        # So far `top` and `bottom` count upwards, as the file does.
        x0, x1, y0, y1, across, down = (
            word.left - left,
            word.right - left,
            top - word.top,
            top - word.bottom,
            width,
            height,
        )
        for _ in range(usual // 90):
            x0, x1, y0, y1, across, down = y0, y1, across - x1, across - x0, down, across
        if x1 > 0 and y1 > 0 and x0 < across and y0 < down:
            placed.append((Word(word.text, x0, y0, x1, max(y1, y0 + 1), word.is_bold, order), turn))
    size = (height, width) if usual % 180 else (width, height)
    words = _without_overprints([word for word, turn in placed if turn == usual])
    is_upright = (usual + page.get_rotation()) % 360 == 0
    return PageText(words, *size, [word for word, turn in placed if turn != usual], is_upright)


def _is_struck(word: Word, strokes: Sequence[tuple[float, ...]]) -> bool:
    """An underline lies in the lowest quarter of a word's box, and a table's line outside it."""
    size = word.top - word.bottom
    return any(
        left <= word.left + 1
        and right >= word.right - 0.4 * size
        and 0.35 < ((low + high) / 2 - word.bottom) / (size or 1) < 0.62
        for left, low, right, high in strokes
    )


def _runs(text: Any) -> Iterator[tuple[Word, int]]:
    """Each word, with the degrees by which it is turned clockwise."""
    word, first, last = None, 0, (0.0, 0.0, 0.0, 0.0)
    for at, character in enumerate([*characters_of(text), " "]):
        is_ink = not character.isspace() and (character >= " " or character in _LINE_END_HYPHENS)
        box = text.get_charbox(at, loose=True) if is_ink else last
        if word and not (is_ink and _follows(last, box)):
            # PDFium gives a character outside the basic plane as two surrogates.
            word.text = word.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            word.is_bold = _is_bold(text, first)
            yield word, 15 * round(math.degrees(raw.FPDFText_GetCharAngle(text, first)) / 15) % 360
            word = None
        if is_ink:
            word, first = word or Word("", box[0], box[3], box[2], box[1]), first if word else at
            word.text += "-" if character in _LINE_END_HYPHENS else character
            word.left, word.right = min(word.left, box[0]), max(word.right, box[2])
            word.top, word.bottom, last = max(word.top, box[3]), min(word.bottom, box[1]), box


def _follows(last: tuple[float, ...], box: tuple[float, ...]) -> bool:
    """A small raised figure is a word of its own, or "30" with the mark of footnote 1 would read as 301."""
    size = max(last[3] - last[1], last[2] - last[0], box[3] - box[1])
    apart = max(box[0] - last[2], last[0] - box[2], box[1] - last[3], last[1] - box[3])
    is_raised = box[3] - box[1] < 0.8 * (last[3] - last[1]) and 0.2 * size < box[1] - last[1] and box[0] > last[0]
    is_next_line = abs(box[1] - last[1]) > 0.7 * size and abs(box[0] - last[0]) > 0.1 * size
    return apart < 0.25 * size and not is_raised and not is_next_line


def _is_bold(text: Any, at: int) -> bool:
    name = ctypes.create_string_buffer(128)
    raw.FPDFText_GetFontInfo(text, at, name, len(name), None)
    return bool(re.search(rb"bold|black|-medi|CMBX", name.value, re.I) or raw.FPDFText_GetFontWeight(text, at) >= _BOLD)


def _without_overprints(words: list[Word]) -> list[Word]:
    """Some programs make text bold by printing it several times."""
    kept: list[Word] = []
    places: dict[str, list[Word]] = {}
    for word in words:
        same = places.setdefault(word.text, [])
        near = min(word.size, word.right - word.left) / 3
        if not any(abs(other.left - word.left) < near and abs(other.top - word.top) < near for other in same[-8:]):
            same.append(word)
            kept.append(word)
    return kept
