"""Reads a PDF, or a picture of a page, as it is printed."""

import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from PIL import Image, ImageSequence
from pypdfium2 import raw

from citewell.documents.composer import Composer
from citewell.documents.formats import Reading, has_ocr
from citewell.documents.outline import Outline
from citewell.documents.pdf.boxes import with_box_glyphs
from citewell.documents.pdf.columns import in_reading_order
from citewell.documents.pdf.drawing import Drawing, area_of
from citewell.documents.pdf.entries import with_entries, without_fillers, without_prompts
from citewell.documents.pdf.flow import Typography, paragraphs_of
from citewell.documents.pdf.furniture import without_furniture
from citewell.documents.pdf.numbers import without_footnote_marks, without_line_numbers
from citewell.documents.pdf.ocr import HOW_TO_GET_OCR, LONGER_SIDE_PX, on_paper, recognised
from citewell.documents.pdf.page import read_page
from citewell.documents.pdf.ruled import RuledTables
from citewell.documents.pdf.strips import Strip, strips_of
from citewell.documents.pdf.words import PageText, Word, opened_pdf
from citewell.documents.pdf.writing import write_paragraphs
from citewell.errors import DocumentError

MAX_PAGES = 5_000

# A scan may have a line of real text stamped on it, such as a page number.
_STAMP_CHARACTERS = 200
_TOLERANCE, _OCR_TOLERANCE = 0.12, 0.3


class _Page(NamedTuple):
    strips: list[Strip]
    height: float
    turned: str = ""
    is_scan: bool = False
    notes: Sequence[str] = ()


def read_pdf(data: bytes, reading: Reading) -> Outline:
    pages, ruled = [], RuledTables(data, reading.password)
    with opened_pdf(data, reading.password) as pdf:
        _check_length(len(pdf))
        for index in range(len(pdf)):
            drawing, text = read_page(pdf, index)
            page, is_scan = drawing.page, _is_scan(drawing, text)
            _refuse_xfa(pdf, text)
            if is_scan and has_ocr():
                text = recognised(page.render(scale=LONGER_SIDE_PX / max(*page.get_size(), 1)).to_pil())
            text.words = _as_read(text)
            tables = [] if is_scan else ruled.take_from(text, len(drawing.paths), index)
            turned = " ".join(word.text for word in text.turned)
            pages.append(_Page([*strips_of(text.words), *tables], text.height, turned, is_scan, text.notes))
            page.close()
            reading.on_progress()
    return _outline(pages, has_pages=True)


def read_image(data: bytes, reading: Reading) -> Outline:
    pages = []
    with Image.open(io.BytesIO(data)) as image:
        if not has_ocr():
            raise DocumentError(f"an image, which only OCR can read. {HOW_TO_GET_OCR}")
        _check_length(getattr(image, "n_frames", 1))
        for frame in ImageSequence.Iterator(image) if image.format == "TIFF" else [image]:
            text = recognised(on_paper(frame))
            pages.append(_Page(strips_of(_as_read(text)), text.height, is_scan=True))
            reading.on_progress()
    return _outline(pages, has_pages=len(pages) > 1)


def _as_read(text: PageText) -> list[Word]:
    words = without_footnote_marks(without_line_numbers(without_prompts(text.words)))
    return without_fillers(with_entries(with_box_glyphs(words), text.entries))


def _refuse_xfa(pdf: Any, first: PageText) -> None:
    """Such a file's only page asks for another viewer."""
    if len(pdf) == 1 and pdf.get_formtype() in (raw.FORMTYPE_XFA_FULL, raw.FORMTYPE_XFA_FOREGROUND):
        is_notice = not first.words or any(word.text.startswith(("Adobe", "Acrobat")) for word in first.words)
        if not first.entries and (is_notice or pdf.get_formtype() == raw.FORMTYPE_XFA_FULL):
            raise DocumentError("an XFA form, which only Adobe Acrobat can show. Open it there and print it to a PDF")


def _check_length(pages: int) -> None:
    if pages > MAX_PAGES:
        raise DocumentError(f"{pages:,} pages, and the limit is {MAX_PAGES:,}. Split it")


def _is_scan(drawing: Drawing, text: PageText) -> bool:
    """Whether its text is a picture, is drawn as shapes, or is in a font that does not say which letters it has."""
    said = "".join(word.text for word in text.words)
    if not said:
        return bool(drawing.images or (drawing.paths and not text.entries))
    if 2 * sum(not character.isprintable() or character == "\ufffd" for character in said) > len(said):
        text.words = []
        return True
    pictured = sum(area_of(image.box) for image in drawing.images)
    return len(said) < _STAMP_CHARACTERS and pictured > 0.3 * text.width * text.height


def _outline(pages: Sequence[_Page], *, has_pages: bool) -> Outline:
    composer = Composer()
    kept, running = without_furniture([page.strips for page in pages], [page.height for page in pages])
    numbered = [*enumerate(zip(pages, kept, strict=True), 1)]
    # Scanned and typeset pages share no type sizes.
    for is_scan, group in groupby(numbered, key=lambda entry: entry[1][0].is_scan and has_ocr()):
        columns = [(number, column) for number, (_, strips) in group for column in in_reading_order(strips)]
        usual = Typography(columns, _OCR_TOLERANCE if is_scan else _TOLERANCE)
        write_paragraphs(paragraphs_of(columns, usual), usual, composer, has_pages=has_pages)
    # What is turned on every page is a watermark.
    turned = [page.turned for page in pages]
    composer.heading(-10_000, "")
    for number, text in enumerate(turned, 1):
        if turned.count(text) == 1 and len(text.split()) > 2:
            composer.at(page=number)
            composer.paragraph(text)
    # Each is read once, and only if it says something new.
    said = " ".join(strip.text for strips in kept for strip in strips)
    for number, text in [*running, *((number, note) for number, page in enumerate(pages, 1) for note in page.notes)]:
        if text not in said:
            said += f" {text}"
            composer.at(**{"page": number} if has_pages else {})
            composer.paragraph(text)
    unread = [number for number, page in enumerate(pages, 1) if page.is_scan and not has_ocr()]
    if unread:
        composer.warnings.append(
            f"no text layer on page {', '.join(_ranges(unread))}, which only OCR can read. {HOW_TO_GET_OCR}"
        )
    elif has_pages and (blank := [number for number, page in enumerate(pages, 1) if page.is_scan and not page.strips]):
        composer.warnings.append(f"OCR found no text on page {', '.join(_ranges(blank))}")
    outline = composer.outline()
    if unread and not outline.blocks:
        raise DocumentError(composer.warnings[0])
    return outline


def _ranges(numbers: Iterable[int]) -> Iterator[str]:
    for _, group in groupby(enumerate(numbers), key=lambda entry: entry[1] - entry[0]):
        run = [number for _, number in group]
        yield from [f"{run[0]}–{run[-1]}"] if len(run) > 3 else map(str, run)
