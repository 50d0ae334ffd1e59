"""Reads a PDF's text layer. Headings are told by their type size, and paragraphs by their spacing."""

import threading
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from citewell.documents.lines import Line, build_blocks, has_list_marker
from citewell.documents.outline import Outline
from citewell.errors import DocumentError

MAX_PAGES = 5_000

_LINE_END_HYPHENS = "\x02\ufffe"
_BOLD = 600
_MAX_HEADING_WORDS = 14
pdfium_lock = threading.Lock()  # PDFium is not thread-safe


class _Printed(NamedTuple):
    text: str
    page: int
    left: float
    right: float
    bottom: float
    size: float
    bold: bool


def read_pdf(data: bytes) -> Outline:
    pages = _load(data)
    printed = [line for page in pages for line in page]
    if not printed:
        raise DocumentError("no text layer: it may be a scan. Run OCR on it first")
    page_starts, offset = [], 0
    for page in pages:
        page_starts.append(offset)
        offset += sum(len(line.text) + 1 for line in page)
    text = "\n".join(line.text for line in printed)
    unread = ", ".join(str(number) for number, page in enumerate(pages, 1) if not page)
    warnings = [f"no text layer on page {unread}, so nothing there was read"] if unread else []
    return Outline(text, build_blocks(text, _lines(printed)), page_starts, warnings=warnings)


def _load(data: bytes) -> list[list[_Printed]]:
    try:
        with pdfium_lock, pypdfium2.PdfDocument(data) as pdf:
            if len(pdf) > MAX_PAGES:
                raise DocumentError(f"{len(pdf):,} pages, and the limit is {MAX_PAGES:,}. Split it")
            pages = []
            for number, page in enumerate(pdf):
                pages.append(list(_printed_lines(page.get_textpage(), number)))
                page.close()
            return pages
    except pypdfium2.PdfiumError as exc:
        if exc.err_code == raw.FPDF_ERR_PASSWORD:
            raise DocumentError("protected by a password. Save a copy without one") from exc
        raise DocumentError("damaged, or not a PDF. Export or download it again") from exc


def _printed_lines(page: Any, number: int) -> Iterator[_Printed]:
    characters = [chr(min(raw.FPDFText_GetUnicode(page, index), 0x10FFFF)) for index in range(page.count_chars())]
    for is_break, run in groupby(range(len(characters)), key=lambda index: characters[index] in "\r\n"):
        indexes = list(run)
        inked = [index for index in indexes if characters[index].strip(" \t\0" + _LINE_END_HYPHENS)]
        if is_break or not inked:
            continue
        text = "".join(characters[index] for index in indexes if characters[index] not in "\0" + _LINE_END_HYPHENS)
        samples = [inked[0], inked[len(inked) // 2], inked[-1]]
        boxes = [page.get_charbox(index, loose=True) for index in samples]
        # PDFium gives a character outside the basic plane as two surrogates.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").strip()
        if text:
            yield _Printed(
                text=text,
                page=number,
                left=boxes[0][0],
                right=max(box[2] for box in boxes),
                bottom=boxes[-1][1],
                size=round(median(top - bottom for _, bottom, _, top in boxes), 1) or 1.0,
                bold=all(_is_bold(page, index) for index in samples),
            )


def _is_bold(page: Any, index: int) -> bool:
    letter = page.get_textobj(index)
    return bool(raw.FPDFText_GetFontWeight(page, index) >= _BOLD) or (
        letter is not None and "bold" in letter.get_font().get_base_name().lower()
    )


def _lines(printed: list[_Printed]) -> Iterator[Line]:
    styles: Counter[tuple[float, bool]] = Counter()
    for line in printed:
        styles[line.size, line.bold] += len(line.text)
    body_size, body_is_bold = styles.most_common(1)[0][0]
    pitches = [a.bottom - b.bottom for a, b in pairwise(printed) if a.bottom > b.bottom]
    pitch = min(median(pitches or [body_size]), 2 * body_size)
    start, before = 0, None
    for line in printed:
        end = start + len(line.text)
        continues = before is not None and _wraps(before, line, pitch)
        stands_out = line.size > 1.12 * body_size or (line.bold and not body_is_bold and not continues)
        is_title = len(line.text.split()) <= _MAX_HEADING_WORDS and line.text[-1] not in ".,;:"
        if stands_out and is_title and any(map(str.isalpha, line.text)):
            yield Line(start, end, "heading", level=-round(line.size), title=line.text)
            before = None
        else:
            yield Line(start, end, indent=round(line.left / (body_size / 2)), continues=continues)
            before = line
        start = end + 1


def _wraps(before: _Printed, line: _Printed, pitch: float) -> bool:
    if line.text[0].islower() and not has_list_marker(line.text):
        return True
    if line.page != before.page or line.bottom > before.bottom:
        return before.text[-1] not in ".!?:" and len(before.text) > 30 and line.bold == before.bold
    reached_margin = before.right - before.left > 0.85 * (line.right - line.left) and len(before.text) > 30
    return reached_margin and before.bottom - line.bottom < 1.3 * pitch and line.bold == before.bold
