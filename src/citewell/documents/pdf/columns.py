"""Puts a page's strips in reading order: down each column, and then on to the next."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import cast

from citewell.documents.pdf.aligned import Line, with_tables
from citewell.documents.pdf.ruled import PrintedTable
from citewell.documents.pdf.strips import Strip, lines_of
from citewell.language.words import is_unspaced

_GUTTERS_TRIED = 12
_DEEPEST = 12
_EDGE = 10


def in_reading_order(strips: Sequence[Strip], depth: int = 0) -> Iterator[list[Strip]]:
    """Each column, or stretch across the page, as its lines and tables from the top down."""
    lines = _lines(strips)
    found = _best_gutter(lines) if depth < _DEEPEST else None
    if found is None:
        if lines:
            yield [*with_tables(lines)]
        return
    gutter, first, last = found
    beside = [strip for line in lines[first:last] for strip in line]
    for part in (
        [strip for line in lines[:first] for strip in line],
        [strip for strip in beside if strip.right <= gutter],
        [strip for strip in beside if strip.right > gutter],
        [strip for line in lines[last:] for strip in line],
    ):
        yield from in_reading_order(part, depth + 1)


def _lines(strips: Sequence[Strip]) -> list[Line]:
    tables: list[Line] = [[strip] for strip in strips if isinstance(strip, PrintedTable)]
    lines = cast(list[Line], lines_of(strip for strip in strips if not isinstance(strip, PrintedTable)))
    return sorted([*lines, *tables], key=lambda line: line[0].top)


def _best_gutter(lines: Sequence[Line]) -> tuple[float, int, int] | None:
    """Where the longest stretch of prose stands on both sides of a blank band: its x, and the lines that it spans."""
    edges = sorted(strip.left for line in lines for strip in line)
    groups = [[*group] for _, group in groupby(edges, key=lambda left: int(left // 8))][1:]
    best, most = None, 0
    for gutter in (group[0] - 2 for group in sorted(groups, key=len, reverse=True)[:_GUTTERS_TRIED]):
        at = 0
        for is_crossed, group in groupby(lines, key=lambda line: any(s.left < gutter < s.right for s in line)):
            run = [*group]
            first, at = at, at + len(run)
            if is_crossed:
                continue
            for start, stop in _sections(run, gutter):
                if (weight := _weight(run[start:stop], gutter)) > most:
                    best, most = (gutter, first + start, first + stop), weight
    return best


def _sections(run: Sequence[Line], gutter: float) -> Iterator[tuple[int, int]]:
    """A wide blank band across both columns ends them, where a title or a table begins or ends."""
    start = 0
    for at in range(1, len(run)):
        line, above = run[at], [strip for each in run[start:at] for strip in each]
        if (
            line[0].top - run[at - 1][0].bottom > line[0].size
            and line[0].top - max(s.bottom for s in above) > line[0].size
        ):
            is_title = len(line) == 1 and line[0].right <= gutter and line[0].type_size > 1.12 * above[-1].type_size
            is_level = at + 1 == len(run) or len(run[at + 1]) > 1
            if (is_title and is_level) or _are_cells(line) != _are_cells(run[at - 1]):
                yield start, at
                start = at
    yield start, len(run)


def _are_cells(line: Line) -> bool:
    return len(line) > 2 and not any(strip.text[0].islower() or len(strip.text.split()) > 3 for strip in line)


def _weight(run: Sequence[Line], gutter: float) -> int:
    """0 unless the two sides are columns. Those of a table are not prose, and keep step line by line."""
    left = [strip for line in run for strip in line if strip.right <= gutter]
    right = [strip for line in run for strip in line if strip.right > gutter]
    if not (left and right) or left[-1].bottom < right[0].top or right[-1].bottom < left[0].top:
        return 0
    # A column's lines start at its edge. A gap that justification left is no gutter.
    starts = [min(strip.left for strip in line if strip.right > gutter) for line in run if line[-1].right > gutter]
    at_the_edge = sum(start - gutter < _EDGE for start in starts)
    prose = [_is_prose(left), _is_prose(right)]
    in_step = sum(line[0].right <= gutter < line[-1].right for line in run)
    fewest_lines = min(len(starts), sum(line[0].right <= gutter for line in run))
    stand_apart = 2 * in_step < fewest_lines or any(isinstance(s, PrintedTable) for s in (*left, *right))
    # The last column may hold just the end of a sentence.
    is_remainder = prose[0] and len(right) <= 3 <= len(left) and _wraps(left, right[0])
    if is_remainder or (at_the_edge > 1 and (all(prose) or (any(prose) and stand_apart))):
        return min(sum(len(strip.text) for strip in side) for side in (left, right))
    return 0


def _wraps(column: Sequence[Strip], first: Strip) -> bool:
    return abs(first.top - column[0].top) < first.size and column[-1].text[-1] not in ".!?" and first.text[0].islower()


def _is_prose(side: Sequence[Strip]) -> bool:
    texts = [strip.text for strip in side if not isinstance(strip, PrintedTable)]
    if len(texts) < 2:
        return False
    lengths = [len(text) / 2 if is_unspaced(text[:2]) else len(re.findall(r"[^\W\d]{2,}", text)) for text in texts]
    # Labels in a figure, and headings, must not outvote the running text around them.
    long = [
        text for text, length in zip(texts, lengths, strict=True) if length >= 3 or (length == 2 and text[0].islower())
    ]
    carried_on = sum(text[0].islower() or is_unspaced(text[:2]) for text in long)
    has_stops = any(re.search(r"[.!?](?: |$)|[。，]", text) for text in texts)
    is_mostly_long = sum(map(len, long)) > 0.6 * sum(map(len, texts))
    return has_stops and is_mostly_long and carried_on >= max(0.25 * len(long), 1)
