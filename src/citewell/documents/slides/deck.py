"""Writes a presentation slide by slide, whatever its format."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from citewell.documents.composer import Composer, tidied
from citewell.documents.forms import TICKED, UNTICKED
from citewell.documents.outline import Outline
from citewell.documents.slides.text import Paragraph, has_tick, is_code, with_labels
from citewell.documents.tables import RawRow

# What an odd shape raises, from a missing part to a number that is none.
ODDITIES = AttributeError, LookupError, SyntaxError, TypeError, ValueError
# Shapes whose tops lie within a third of an inch are read from left to right.
_SAME_HEIGHT = 300_000
_LONGEST_LABEL = 60
_BOXES = TICKED, UNTICKED


class Frame(NamedTuple):
    """In Office's units, of which an inch has 914,400."""

    left: float = 0
    top: float = 0
    width: float = 0
    height: float = 0

    def is_on(self, slide: "Frame") -> bool:
        across = self.left + self.width >= 0 and self.left < slide.width
        return not slide.width or (across and self.top + self.height >= 0 and self.top < slide.height)


class Grid(NamedTuple):
    rows: Sequence[RawRow]
    title: str = ""
    has_header: bool = False


class Shape(NamedTuple):
    frame: Frame
    paragraphs: Sequence[Paragraph] = ()
    grids: Sequence[Grid] = ()

    @property
    def text(self) -> str:
        return plain_text(self.paragraphs)


@dataclass
class Slide:
    """`footers` also has the text that the slide's master shows. `unread` counts the shapes that are damaged."""

    title: str = ""
    shapes: list[Shape] = field(default_factory=list)
    notes: list[Paragraph] = field(default_factory=list)
    footers: list[str] = field(default_factory=list)
    is_hidden: bool = False
    unread: int = 0


def plain_text(paragraphs: Sequence[Paragraph]) -> str:
    """On one line, as in a title or a cell."""
    labelled = with_labels(paragraphs, has_ticks=any(map(has_tick, paragraphs)))
    return tidied(" ".join(f"{label.strip('•')} {paragraph.text}" for label, paragraph in labelled))


def deck_outline(given: Iterable[Slide]) -> Outline:
    composer, slides = Composer(), [*given]
    uses = Counter(footer for slide in slides for footer in {*slide.footers})
    recurring: dict[str, int] = {}
    for number, slide in enumerate(slides, 1):
        if slide.is_hidden:
            composer.warnings.append(f"the hidden slide {number} was not read")
            continue
        if slide.unread:
            composer.warnings.append(f"a damaged part of slide {number} was not read")
        composer.at(slide=number)
        _write_slide(slide, composer)
        for footer in dict.fromkeys(slide.footers):
            if uses[footer] == 1:
                composer.paragraph(footer)
            else:
                recurring.setdefault(footer, number)
    composer.heading(1, "")
    for footer, number in recurring.items():
        composer.at(slide=number)
        composer.paragraph(footer)
    return composer.outline()


def _write_slide(slide: Slide, composer: Composer) -> None:
    composer.heading(1, slide.title)
    shapes = [shape for shape in slide.shapes if shape.grids or shape.text]
    has_ticks = any(has_tick(paragraph) for shape in shapes for paragraph in shape.paragraphs)
    for card in _cards(_with_boxes_joined(shapes)):
        if len(card) > 1 and all(map(_is_label, card)):
            composer.paragraph(": ".join(shape.text for shape in card))
            continue
        for shape in card:
            _write_text(shape.paragraphs, composer, has_ticks=has_ticks)
            for grid in shape.grids:
                if grid.rows:
                    composer.grid(grid.rows, title=grid.title, has_header=grid.has_header)
                else:
                    composer.paragraph(grid.title)
    _write_text(slide.notes, composer, has_ticks=has_ticks)


def _is_label(shape: Shape) -> bool:
    is_list = sum(bool(each.marker) for each in shape.paragraphs) > 1 or any(box in shape.text for box in _BOXES)
    return not (shape.grids or is_list) and len(shape.text) <= _LONGEST_LABEL


def _with_boxes_joined(shapes: Sequence[Shape]) -> list[Shape]:
    """A box that is a shape of its own goes with the nearest text to its right, or else to its left."""
    joined = [shape for shape in shapes if shape.text not in _BOXES]
    for box in (shape for shape in shapes if shape.text in _BOXES):
        middle = box.frame.top + box.frame.height / 2
        level = [
            (each.frame.left < box.frame.left, abs(each.frame.left - box.frame.left), at)
            for at, each in enumerate(joined)
            if len(each.paragraphs) == 1 and each.frame.top <= middle <= each.frame.top + each.frame.height
        ]
        if not level:
            joined.append(box)
            continue
        is_before, _, at = min(level)
        (label,), mark = joined[at].paragraphs, [run for each in box.paragraphs for run in each.runs]
        runs = [*label.runs, *mark] if is_before else [*mark, *label.runs]
        joined[at] = joined[at]._replace(paragraphs=[label._replace(runs=runs)])
    return joined


def _cards(shapes: Sequence[Shape]) -> list[list[Shape]]:
    """In reading order. Where a row of shapes stands over another such row, each goes with the one below it."""
    cards: list[list[Shape]] = []
    above: list[list[Shape]] = []
    downwards = sorted(shapes, key=lambda each: each.frame.top)
    for _, level in groupby(downwards, key=lambda each: each.frame.top // _SAME_HEIGHT):
        row = sorted(level, key=lambda each: each.frame.left)
        pairs = [*zip(above, row, strict=False)]
        if len(row) == len(above) > 1 and all(
            abs(card[0].frame.left - each.frame.left) < _SAME_HEIGHT for card, each in pairs
        ):
            for card, shape in pairs:
                card.append(shape)
        else:
            cards += (above := [[shape] for shape in row])
    return cards


def _write_text(paragraphs: Sequence[Paragraph], composer: Composer, *, has_ticks: bool) -> None:
    labelled = [*with_labels(paragraphs, has_ticks=has_ticks)]
    typed = "\n".join("".join(run.text for run in each.runs) for each in paragraphs)
    if "\n" in typed.strip() and is_code(paragraphs):
        composer.code(typed.replace("\xa0", " "))
        return
    for label, paragraph in labelled:
        for text in _lines_of(paragraph.text):
            if label in _BOXES or text.startswith(_BOXES):
                composer.paragraph(f"{label.strip('•')} {text}", depth=paragraph.depth)
            elif label not in ("", "•"):
                composer.labelled(label, text, paragraph.depth)
            elif paragraph.depth or (label and len(labelled) > 1):
                composer.item(text, paragraph.depth)
            else:
                composer.paragraph(text)
            label = ""


def _lines_of(text: str) -> Iterator[str]:
    """A line break mostly just wraps a sentence, but not before a box."""
    return map(str.strip, re.split(rf"\n(?= *[{TICKED}{UNTICKED}])", text.strip()))
