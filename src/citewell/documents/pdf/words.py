"""The words on a PDF's page, each with its box. Boxes are in points from the page's top left, as it is read."""

import ctypes
import math
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import pypdfium2
from pypdfium2 import raw

from citewell import remedies
from citewell.documents.glyphs import BOX_GLYPHS
from citewell.errors import PasswordError

_LINE_END_HYPHENS = "\x02\ufffe"
RAISED_SIZE = 0.87
_BOLD = 600
# A row of dots or underscores, and a box, is a word of its own even where it touches a label.
FILLER = re.compile(r"_{3,}|[.·…]{4,}|…{3,}")
_APART = re.compile(rf"{FILLER.pattern}|(?:[.·] ){{3,}}[.·]|[{''.join(BOX_GLYPHS)}]")
_pdfium_lock = threading.Lock()  # PDFium is not thread-safe


@dataclass(slots=True)
class Word:
    """`order` counts the words as the file stores them. An entry is a form's box, value or blank."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    is_bold: bool = False
    order: int = 0
    is_entry: bool = False

    @property
    def size(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def lies_in(self, area: "Word") -> bool:
        return area.left <= (self.left + self.right) / 2 <= area.right and area.top <= self.middle <= area.bottom


@dataclass
class PageText:
    """`turned` are the words that run another way than most, such as a stamp in the margin.

    `notes` are texts that were typed or stamped across the print. `entries` are fields and drawn boxes, each as
    large as it is drawn, and with the name to give it if no label is printed.
    """

    words: list[Word]
    width: float
    height: float
    turned: list[Word]
    is_upright: bool = True
    notes: list[str] = field(default_factory=list)
    entries: list[tuple[Word, str]] = field(default_factory=list)


@contextmanager
def opened_pdf(data: bytes, password: str | None = None) -> Iterator[Any]:
    with _pdfium_lock:
        try:
            pdf = _open(data, password)
        except pypdfium2.PdfiumError as exc:
            if exc.err_code != raw.FPDF_ERR_PASSWORD:
                raise
            cause = "the password is wrong" if password else "protected by a password"
            raise PasswordError(f"{cause}. {remedies.GIVE_PASSWORD()}") from exc
        with pdf:
            pdf.init_forms()
            if pdf.formenv:
                raw.FPDF_SetFormFieldHighlightAlpha(pdf.formenv, 0)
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


def words_in(text: Any, characters: Sequence[str]) -> Iterator[tuple[Word, int]]:
    """Each word as the file places it, with `top` above `bottom`, and the degrees by which it is turned clockwise.

    Its `order` is the place of its first character.
    """
    word, last = None, (0.0, 0.0, 0.0, 0.0)
    said = "".join(character[0] for character in characters)
    apart = [found.span() for found in _APART.finditer(said)]
    edges = {edge for span in apart for edge in span}
    spaced = {at for start, end in apart for at in range(start, end) if said[at] == " "}
    for at, character in enumerate([*characters, " "]):
        if at in spaced:
            continue
        is_ink = not character.isspace() and (character >= " " or character in _LINE_END_HYPHENS)
        box = text.get_charbox(at, loose=True) if is_ink else last
        if word and not (is_ink and at not in edges and (at - 1 in spaced or _follows(last, box, word.text))):
            # PDFium gives a character outside the basic plane as two surrogates.
            word.text = word.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            word.is_bold = _is_bold(text, word.order)
            yield word, 15 * round(math.degrees(raw.FPDFText_GetCharAngle(text, word.order)) / 15) % 360
            word = None
        if is_ink:
            word = word or Word("", box[0], box[3], box[2], box[1], order=at)
            word.text += "-" if character in _LINE_END_HYPHENS else character
            word.left, word.right = min(word.left, box[0]), max(word.right, box[2])
            word.top, word.bottom, last = max(word.top, box[3]), min(word.bottom, box[1]), box


def _follows(last: tuple[float, ...], box: tuple[float, ...], so_far: str) -> bool:
    """A small raised figure is a word of its own, or "30" with the mark of footnote 1 would read as 301."""
    size = max(last[3] - last[1], last[2] - last[0], box[3] - box[1])
    apart = max(box[0] - last[2], last[0] - box[2], box[1] - last[3], last[1] - box[3])
    low, high = (
        (box, last) if box[1] < last[1] and not re.fullmatch(r"[^\W\d]{2,}|[^\x00-\x7f]", so_far) else (last, box)
    )
    is_raised = (
        high[3] - high[1] < RAISED_SIZE * (low[3] - low[1]) and 0.2 * size < high[1] - low[1] and box[0] > last[0]
    )
    is_next_line = abs(box[1] - last[1]) > 0.7 * size and abs(box[0] - last[0]) > 0.1 * size
    return apart < 0.25 * size and not is_raised and not is_next_line


def _is_bold(text: Any, at: int) -> bool:
    name = ctypes.create_string_buffer(128)
    raw.FPDFText_GetFontInfo(text, at, name, len(name), None)
    return bool(re.search(rb"bold|black|-medi|CMBX", name.value, re.I) or raw.FPDFText_GetFontWeight(text, at) >= _BOLD)


def without_overprints(words: list[Word]) -> list[Word]:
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
