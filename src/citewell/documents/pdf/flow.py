"""Joins printed lines into headings and paragraphs, across columns and pages."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from citewell.documents.forms import TICKED, UNTICKED
from citewell.documents.lines import has_list_marker
from citewell.documents.pdf.ruled import PrintedTable
from citewell.documents.pdf.strips import Strip
from citewell.language.words import STOP_WORDS, is_unspaced

_MAX_HEADING_WORDS = 14
_ENDS = re.compile(r"[.!?:。！？：][\"'”’)\]]*(?:\^[\d,]+)?$")
_CAPTION = re.compile(r"(?:Fig(?:ure|\.)|Table|Photo|Source:)", re.IGNORECASE)
_FIELD = re.compile(r"[A-Z][\w ]{1,25}: ")
_SPEECH = re.compile(r"(?:Q[.:]?|A[.:]) [A-Z]|A (?:Yes|No|I)\b|(?:BY )?(?:M[RS]S?\.|DR\.|THE) [A-Z'’ -]{2,30}:")
_RULE = re.compile(r"[-=*~ ]{5,}")
_ASIDES_PASSED = 20


class Placed(NamedTuple):
    """A line, with its page and the edges of its column."""

    strip: Strip
    page: int
    left: float
    right: float


@dataclass
class Paragraph:
    lines: list[Placed] = field(default_factory=list)
    is_heading: bool = False

    @property
    def table(self) -> PrintedTable | None:
        strip = self.lines[0].strip
        return strip if isinstance(strip, PrintedTable) else None


class Typography:
    """What is usual in this document. OCR's sizes are rough, so they need a wider `tolerance`."""

    def __init__(self, columns: Sequence[tuple[int, list[Strip]]], tolerance: float) -> None:
        lines = [[strip for strip in column if not isinstance(strip, PrintedTable)] for _, column in columns]
        styles = Counter[tuple[float, bool]]()
        for strip in (strip for column in lines for strip in column):
            styles[round(strip.type_size * 2) / 2, strip.is_bold] += len(strip.text)
        size, self.is_bold = styles.most_common(1)[0][0] if styles else (10.0, False)
        self.size: float = size or 1
        self.tolerance = tolerance
        pairs = [(a, b) for column in lines for a, b in pairwise(column) if self.are_alike(a, b)]
        pitches = [(b.bottom - a.bottom) / a.size for a, b in pairs if b.text[0].islower() or is_unspaced(b.text[:2])]
        self.pitch = min(median(pitches or [1.3]), 2.4)

    def are_alike(self, one: Strip, other: Strip) -> bool:
        return abs(one.type_size - other.type_size) <= self.tolerance * max(one.type_size, other.type_size)

    def stands_out(self, strip: Strip) -> bool:
        is_large = strip.type_size > (1 + self.tolerance) * self.size
        is_capitals = strip.text.isupper() and len(strip.text) > 5 and strip.type_size > self.size
        return is_large or is_capitals or (strip.is_bold and not self.is_bold and strip.type_size > 0.9 * self.size)


def paragraphs_of(columns: Sequence[tuple[int, list[Strip]]], usual: Typography) -> list[Paragraph]:
    """A paragraph stays whole. What interrupts it, such as a caption or a footnote, comes after it."""
    found: list[Paragraph] = []
    current = Paragraph()
    for page, column in columns:
        left, right = min(strip.left for strip in column), max(strip.right for strip in column)
        for at, strip in enumerate(column):
            line = Placed(strip, page, left, right)
            if isinstance(strip, PrintedTable):
                found.append(current := Paragraph([line]))
            elif at and not current.table and _wraps(current.lines[-1], line, usual):
                current.lines.append(line)
            elif (not at or strip.text[0].islower()) and (unfinished := _left_unfinished(found, line, usual, not at)):
                (current := unfinished).lines.append(line)
            else:
                found.append(current := Paragraph([line]))
    for paragraph in found:
        paragraph.is_heading = _is_heading(paragraph, usual)
    return found


def _wraps(before: Placed, line: Placed, usual: Typography) -> bool:
    above, strip = before.strip, line.strip
    distance = (strip.bottom - above.bottom) / max(above.size, strip.size)
    if above.is_record or strip.text[0] in (TICKED, UNTICKED) or _SPEECH.match(strip.text):
        return False
    if _RULE.fullmatch(above.text) or _RULE.fullmatch(strip.text):
        return False
    if strip.is_record and not (_hangs(above) or (strip.text[0].islower() and len(above.text.split()) > 4)):
        return False
    if strip.text[0].islower() and not has_list_marker(strip.text):
        return distance < max(1.6 * usual.pitch, 2.5) and above.type_size < 1.5 * strip.type_size
    if (
        distance > 1.25 * usual.pitch
        or not usual.are_alike(above, strip)
        or usual.stands_out(above) != usual.stands_out(strip)
    ):
        return False
    first_word = 1 if is_unspaced(strip.text[:2]) else len(strip.text.split()[0]) + 1
    room_needed = (strip.right - strip.left) * first_word / len(strip.text) + strip.size
    is_full = before.right - above.right < room_needed and before.right - before.left > 7 * above.size
    if has_list_marker(strip.text):  # or a wrapped "30." or "v."
        is_level = abs(strip.left - above.left) < 1 and not has_list_marker(above.text)
        return strip.text[0].isalnum() and is_level and above.text[-1].isalpha() and (is_full or _hangs(above))
    if _hangs(above) or (strip.text[0].isdigit() and above.text[-1].islower() and len(above.text.split()) > 8):
        return True
    is_indented = strip.left > above.left + 0.8 * strip.size and _ENDS.search(above.text)
    is_field = _FIELD.match(strip.text) and _FIELD.match(above.text)
    return is_full and not is_indented and not is_field


def _hangs(line: Strip) -> bool:
    return line.text[-1] in ",-" or line.text.split()[-1] in STOP_WORDS


def _left_unfinished(found: Sequence[Paragraph], line: Placed, usual: Typography, is_top: bool) -> Paragraph | None:
    strip = line.strip
    starts_anew = strip.is_record or strip.text[0] in (TICKED, UNTICKED) or _SPEECH.match(strip.text)
    if starts_anew or has_list_marker(strip.text) or _CAPTION.match(strip.text) or usual.stands_out(strip):
        return None
    for paragraph in found[: -_ASIDES_PASSED - 1 : -1]:
        last = paragraph.lines[-1]
        is_long = len(paragraph.lines) > 1 or last.strip.right - last.strip.left > 0.6 * (last.right - last.left)
        is_alike = usual.are_alike(last.strip, strip) and not usual.stands_out(last.strip)
        if paragraph.table or not (is_long and is_alike) or _CAPTION.match(paragraph.lines[0].strip.text):
            continue
        if last.strip.is_record:
            return None
        is_full = last.right - last.strip.right < 0.2 * (last.right - last.left) and len(paragraph.lines) > 1
        goes_on = strip.text[0].islower() or (is_top and (is_full or _hangs(last.strip)))
        return paragraph if goes_on and line.page - last.page <= 1 and not _ENDS.search(last.strip.text) else None
    return None


def _is_heading(paragraph: Paragraph, usual: Typography) -> bool:
    text = " ".join(line.strip.text for line in paragraph.lines)
    if paragraph.table or _CAPTION.match(text) or not all(usual.stands_out(line.strip) for line in paragraph.lines):
        return False
    if any(line.strip.is_record or line.strip.is_entry for line in paragraph.lines):
        return False
    is_large = paragraph.lines[0].strip.type_size > (1 + usual.tolerance) * usual.size
    ends_as_one = text[-1] not in ".,;" and (is_large or ":" not in text)
    return len(text.split()) <= _MAX_HEADING_WORDS and ends_as_one and any(map(str.isalpha, text))
