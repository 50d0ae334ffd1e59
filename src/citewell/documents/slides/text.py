"""The text of a slide's shape as it shows, with its symbols, raised figures, bullets and automatic numbers."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from citewell.documents.forms import TICKED, UNTICKED
from citewell.documents.glyphs import (
    CROSSES,
    SHADOWED,
    as_shown,
    box_of,
    is_exponent,
    symbol_font,
    without_footnote_marks,
)
from citewell.documents.numerals import Level, numeral

_MONOSPACED = re.compile(r"courier|consol|mono\b|menlo|monaco|\bcode\b|typewriter", re.IGNORECASE)
_MARK = re.compile(r"[-−–+]?\d+(?:[.,–-] ?\d+)*\)?|[(\[]\w{1,2}[)\]]|[a-dnkx]|[*†‡]+")


class Run(NamedTuple):
    text: str
    font: str = ""
    is_raised: bool = False


class Paragraph(NamedTuple):
    """`marker` is its bullet, or how it is numbered, with "%" for the number."""

    runs: Sequence[Run]
    depth: int = 0
    marker: Level | None = None

    @property
    def text(self) -> str:
        text = ""
        for is_raised, group in groupby(self.runs, key=lambda run: run.is_raised):
            said = "".join(in_its_font(run.text, run.font) for run in group)
            if is_raised and not text.strip():
                said += " "  # the footnote itself
            elif is_raised and _MARK.fullmatch(mark := said.strip()):
                said = f"^{mark}" * is_exponent(text, mark) + " " * said.endswith(" ")
            text += said
        return "".join(f" {box} " if (box := box_of(each)) else each for each in without_footnote_marks(text))


def in_its_font(text: str, font: str) -> str:
    family = symbol_font(font)
    return "".join(each if each.isspace() else as_shown(each, family) for each in text) if family else text


def is_code(paragraphs: Sequence[Paragraph]) -> bool:
    runs = [run for paragraph in paragraphs for run in paragraph.runs if run.text.strip()]
    return all(_MONOSPACED.search(run.font) for run in runs) and not any(each.marker for each in paragraphs)


def with_labels(paragraphs: Sequence[Paragraph], *, has_ticks: bool) -> Iterator[tuple[str, Paragraph]]:
    """Each after its number, its box, "•" or nothing.

    A shadowed square is one of the stock bullets, so it is a box only if the slide `has_ticks`.
    """
    counts: dict[int, tuple[Level | None, int]] = {}
    for paragraph in (each for each in paragraphs if each.text.strip()):
        marker, depth = paragraph.marker, paragraph.depth
        earlier, count = counts.get(depth, (None, 0))
        counts = {level: each for level, each in counts.items() if level < depth}
        counts[depth] = marker, count + 1 if earlier == marker else 0
        if not marker:
            yield "", paragraph
        elif marker.style != "bullet":
            yield marker.pattern.replace("%", numeral(marker.start + counts[depth][1], marker.style)), paragraph
        else:
            is_unticked = marker.pattern in {*CROSSES, *(SHADOWED if has_ticks else "")}
            yield UNTICKED if is_unticked else box_of(marker.pattern) or "•", paragraph


def has_tick(paragraph: Paragraph) -> bool:
    return TICKED in paragraph.text or bool(paragraph.marker and box_of(paragraph.marker.pattern) == TICKED)
