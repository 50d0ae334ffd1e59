"""Builds files of each format, and reads them as an ingest does."""

import io
import zipfile

from fpdf import FPDF
from PIL import Image, ImageDraw, ImageFont

from citewell.documents.dispatch import read_document
from citewell.documents.excerpt import Excerpt
from citewell.documents.passages import cut_passages


def statements(format_name, data):
    outline = read_document(format_name, data.encode() if isinstance(data, str) else data)
    passages = (Excerpt(outline, "file", *span) for span in cut_passages(outline))
    return [each for passage in passages for each in passage.statements() if each.plain]


def said(format_name, data):
    return [each.plain for each in statements(format_name, data)]


def place_of(format_name, data, words):
    found = next(each for each in statements(format_name, data) if words in each.plain)
    return found.outline.place(found.start).model_dump(exclude_none=True)


def saved(document):
    document.save(written := io.BytesIO())
    return written.getvalue()


def zipped(files):
    with zipfile.ZipFile(written := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return written.getvalue()


def printed(*pages):
    """A page is a list of texts, each with its x and y in millimetres and perhaps a size, or a picture."""
    document = FPDF()
    for page in pages:
        document.add_page()
        if isinstance(page, Image.Image):
            document.image(page, 0, 0, 210)
            continue
        for x, y, text, *size in page:
            document.set_font("Helvetica", size=size[0] if size else 11)
            document.text(x, y, text)
    return bytes(document.output())


def lines(x, y, *texts):
    return [(x, y + 5 * at, text) for at, text in enumerate(texts)]


def picture(*texts):
    image = Image.new("RGB", (900, 300), "white")
    for at, text in enumerate(texts):
        ImageDraw.Draw(image).text((40, 80 + 45 * at), text, "black", ImageFont.load_default(32))
    return image


def png(image):
    image.save(written := io.BytesIO(), "PNG")
    return written.getvalue()
