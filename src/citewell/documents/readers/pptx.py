"""Reads a PowerPoint file: each slide's text, tables, charts, diagrams and speaker's notes."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise
from typing import Any

from citewell.documents.formats import Reading
from citewell.documents.numerals import Level
from citewell.documents.outline import Outline
from citewell.documents.slides.charts import office_chart
from citewell.documents.slides.deck import ODDITIES, Frame, Grid, Shape, Slide, deck_outline, plain_text
from citewell.documents.slides.drawingml import ON, name_of, paragraphs_in, table_rows
from citewell.documents.word.package import Package
from citewell.errors import DocumentError

_OFF = "0", "false"
_TITLES, _FOOTERS = ("title", "ctrTitle"), ("ftr", "hdr", "dt", "sldNum")


def read_pptx(data: bytes, reading: Reading) -> Outline:
    package = Package(data)
    if name_of(deck := package.root(package.main)) != "presentation":
        raise DocumentError("an Office file, but no presentation. Give it the ending of its kind, such as .docx")
    size = next((Frame(0, 0, int(each.get("cx")), int(each.get("cy"))) for each in deck.iterfind("{*}sldSz")), Frame())
    # Many slides share a layout.
    root = cache(package.root)

    def templates(part: str) -> Iterator[Any]:
        for layout in package.related(part, "slideLayout"):
            yield from map(root, [layout, *package.related(layout, "slideMaster")])

    parts = (package.target(package.main, each) for each in deck.iterfind("{*}sldIdLst/{*}sldId"))
    return deck_outline(_slide(package, part, [*templates(part)], size) if part else Slide(unread=1) for part in parts)


def _slide(package: Package, part: str, templates: Sequence[Any], size: Frame) -> Slide:
    """`templates` are its layout and its master."""
    source = package.root(part)
    slide = Slide(is_hidden=source.get("show") in _OFF)
    for element, groups in _shapes_on(source):
        try:
            shape = _shape(element, groups, templates, package, part)
        except ODDITIES:
            slide.unread += 1
            continue
        role = _role(element)
        # A title is put beside the slide to name one that shows none.
        if role in _TITLES and not slide.title:
            slide.title = shape.text
        elif role in _FOOTERS and shape.frame.is_on(size):
            slide.footers += [shape.text] * (role != "sldNum" and not _is_todays_date(element))
        elif shape.frame.is_on(size):
            slide.shapes.append(shape)
    for lower, template in pairwise([source, *templates]):
        if lower.get("showMasterSp") in _OFF:
            break
        for element, groups in _shapes_on(template):
            with suppress(*ODDITIES):
                if not _role(element) and _frame([element], groups).is_on(size) and not _is_todays_date(element):
                    slide.footers.append(plain_text(paragraphs_in(element.find("{*}txBody"))))
    for notes in package.related(part, "notesSlide"):
        bodies = (each.find("{*}txBody") for each, _ in _shapes_on(package.root(notes)) if _role(each) in ("body", ""))
        slide.notes += [paragraph for body in bodies for paragraph in paragraphs_in(body)]
    return slide


def _shapes_on(page: Any) -> Iterator[tuple[Any, Sequence[Any]]]:
    return _leaves(page.find("{*}cSld/{*}spTree"), ())


def _leaves(tree: Any, groups: Sequence[Any]) -> Iterator[tuple[Any, Sequence[Any]]]:
    """Each shape that is not hidden, with the groups that it lies in, innermost first."""
    for element in tree.iterchildren("*"):
        if any(each.get("hidden") in ON for each in element.iterfind("*/{*}cNvPr")):
            continue
        if name_of(element) == "grpSp":
            yield from _leaves(element, [element, *groups])
        elif name_of(element) == "AlternateContent":
            # Its versions show the same, for newer and for older programs.
            versions = (
                each for each in element if each.find(".//{*}t") is not None or each.find(".//{*}chart") is not None
            )
            if (version := next(versions, None)) is not None:
                yield from _leaves(version, groups)
        elif name_of(element) in ("sp", "graphicFrame"):
            yield element, groups


def _shape(element: Any, groups: Sequence[Any], templates: Sequence[Any], package: Package, part: str) -> Shape:
    models = [*_models(element, templates)]
    styles = [style for model in models for style in model.iterfind("{*}txBody/{*}lstStyle")]
    if _role(element) and _role(element) not in (*_TITLES, *_FOOTERS):
        styles += [style for each in templates for style in each.iterfind("{*}txStyles/{*}bodyStyle")]
    paragraphs = paragraphs_in(element.find("{*}txBody"), styles)
    grids = [Grid([*table_rows(table)]) for table in element.iter("{*}tbl")]
    for chart in element.iter("{*}chart"):
        grids += office_chart(package.root(package.target(part, chart) or ""))
    for diagram in element.iter("{*}relIds"):
        bodies = package.root(package.target(part, diagram, "dm") or "").iterfind(".//{*}pt/{*}t")
        paragraphs += [each._replace(marker=Level("•", "bullet")) for body in bodies for each in paragraphs_in(body)]
    return Shape(_frame([element, *models], groups), paragraphs, grids)


def _role(element: Any) -> str:
    """The kind of placeholder that it is, if it is one."""
    return next((each.get("type", "obj") for each in element.iterfind("*/{*}nvPr/{*}ph")), "")


def _models(element: Any, templates: Sequence[Any]) -> Iterator[Any]:
    """The placeholders that it takes its place and its styles from: the layout's by number, the master's by kind."""
    if (own := element.find("*/{*}nvPr/{*}ph")) is None or not templates:
        return
    role = _role(element)
    kind = "title" if role in _TITLES else role if role in _FOOTERS else "body"
    for template, key, value in zip(templates, ("idx", "type"), (own.get("idx", "0"), kind), strict=False):
        alike = [each for each in template.iter("{*}ph") if each.get(key, "0") == value]
        yield from (each.getparent().getparent().getparent() for each in alike[:1])


def _frame(holders: Sequence[Any], groups: Sequence[Any]) -> Frame:
    places = (place for each in holders for path in ("{*}spPr/{*}xfrm", "{*}xfrm") for place in each.iterfind(path))
    if (place := next(places, None)) is None:
        return Frame()
    frame = _box(place, "off", "ext")
    for place in (place for group in groups for place in group.iterfind("{*}grpSpPr/{*}xfrm")):
        outer, inner = _box(place, "off", "ext"), _box(place, "chOff", "chExt")
        if inner.width and inner.height:
            across, down = outer.width / inner.width, outer.height / inner.height
            left, top = outer.left + across * (frame.left - inner.left), outer.top + down * (frame.top - inner.top)
            frame = Frame(left, top, across * frame.width, down * frame.height)
    return frame


def _box(place: Any, corner: str, size: str) -> Frame:
    keys = (corner, "x"), (corner, "y"), (size, "cx"), (size, "cy")
    return Frame(*(sum(float(each.get(key, 0)) for each in place.iterfind(f"{{*}}{name}")) for name, key in keys))


def _is_todays_date(element: Any) -> bool:
    return any(each.get("type", "").startswith("datetime") for each in element.iter("{*}fld"))
