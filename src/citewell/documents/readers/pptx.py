"""Reads a presentation slide by slide: its text, tables, charts, diagrams and speaker's notes."""

import io
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import pptx
from lxml import etree
from pptx.enum.shapes import PP_PLACEHOLDER

from citewell.documents.archive import opened_archive
from citewell.documents.composer import Composer
from citewell.documents.formats import Reading
from citewell.documents.outline import Outline
from citewell.documents.tables import RawRow

_FURNITURE = PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.HEADER
_BULLETED = PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT
# Shapes whose tops lie within a third of an inch are read from left to right.
_SAME_HEIGHT = 300_000
_LONGEST_LABEL = 60


def read_pptx(data: bytes, reading: Reading) -> Outline:
    opened_archive(data)
    composer = Composer()
    for number, slide in enumerate(pptx.Presentation(io.BytesIO(data)).slides, 1):
        if slide.element.get("show") in ("0", "false"):
            composer.warnings.append(f"the hidden slide {number} was not read")
            continue
        for struck in slide.element.xpath(".//a:r[a:rPr[@strike='sngStrike' or @strike='dblStrike']]"):
            struck.getparent().remove(struck)
        composer.at(slide=number)
        title = slide.shapes.title
        composer.heading(1, title.text if title is not None and title.has_text_frame else "")
        for card in _cards([shape for shape in _ungrouped(slide.shapes) if shape != title]):
            if len(card) > 1 and all(shape.has_text_frame and len(shape.text) <= _LONGEST_LABEL for shape in card):
                composer.paragraph(": ".join(shape.text for shape in card))
            else:
                for shape in card:
                    _write(shape, composer)
        for line in _diagram_lines(slide):
            composer.item(line, 0)
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None:
            for paragraph in notes.paragraphs:
                composer.paragraph(paragraph.text)
    return composer.outline()


def _ungrouped(shapes: Any) -> Iterator[Any]:
    for shape in shapes:
        if hasattr(shape, "shapes"):
            yield from _ungrouped(shape.shapes)
        elif not shape.has_text_frame or shape.text.strip():
            yield shape


def _cards(shapes: list[Any]) -> list[list[Any]]:
    """In reading order. Where a row of shapes stands over another such row, each goes with the one below it."""
    cards: list[list[Any]] = []
    above: list[list[Any]] = []
    for _, level in groupby(
        sorted(shapes, key=lambda each: each.top or 0), key=lambda each: (each.top or 0) // _SAME_HEIGHT
    ):
        row = sorted(level, key=lambda each: each.left or 0)
        pairs = [*zip(above, row, strict=False)]
        if len(row) == len(above) > 1 and all(
            abs((card[0].left or 0) - (shape.left or 0)) < _SAME_HEIGHT for card, shape in pairs
        ):
            for card, shape in pairs:
                card.append(shape)
        else:
            cards += (above := [[shape] for shape in row])
    return cards


def _write(shape: Any, composer: Composer) -> None:
    role = shape.placeholder_format.type if shape.is_placeholder else None
    if shape.has_text_frame and role not in _FURNITURE:
        paragraphs = [each for each in shape.text_frame.paragraphs if each.text.strip()]
        for paragraph in paragraphs:
            if paragraph.level or (role in _BULLETED and len(paragraphs) > 1):
                composer.item(paragraph.text, paragraph.level)
            else:
                composer.paragraph(paragraph.text)
    elif getattr(shape, "has_table", False):
        composer.grid([*_table_rows(shape.table)])
    elif getattr(shape, "has_chart", False):
        chart = shape.chart
        title = chart.chart_title.text_frame.text if chart.has_title else ""
        for plot in chart.plots:
            composer.grid([*_chart_rows(plot)], title=title, has_header=True)


def _table_rows(table: Any) -> Iterator[RawRow]:
    texts = [[cell.text for cell in row.cells] for row in table.rows]
    for top, row in enumerate(table.rows):
        merged = [(left, cell) for left, cell in enumerate(row.cells) if cell.is_merge_origin]
        for left, cell in merged:
            for covered in texts[top : top + cell.span_height]:
                covered[left : left + cell.span_width] = [cell.text] * cell.span_width
        # Every new table is styled as having a header, so that says little of one with two columns.
        is_marked = top == 0 and table.first_row and len(texts[0]) > 2
        yield RawRow(texts[top], is_marked=is_marked, is_merged=any(cell.span_width > 1 for _, cell in merged))


def _chart_rows(plot: Any) -> Iterator[RawRow]:
    series = [(each.name, [*each.values]) for each in plot.series]
    if categories := [*plot.categories]:
        yield RawRow(["Category", *(name for name, _ in series)], is_marked=True)
    for at, category in enumerate(categories):
        values = [values[at] if at < len(values) else None for _, values in series]
        yield RawRow([str(category), *("" if value is None else f"{value:.12g}" for value in values)])


def _diagram_lines(slide: Any) -> Iterator[str]:
    for relation in slide.part.rels.values():
        if relation.reltype.endswith("/diagramData"):
            root = etree.fromstring(relation.target_part.blob, etree.XMLParser(resolve_entities=False))
            yield from ("".join(paragraph.itertext()) for paragraph in root.iter("{*}p"))
