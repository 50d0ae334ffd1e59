"""Finds where on its page each word of the stored text is printed.

Reading a page reorders its columns and cells, and changes its spaces and hyphens. So only letters and digits are
compared, and the longest stretches that the two have in common are paired first, whatever their order.
"""

import heapq
import math
import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from citewell.documents.outline import Span

# Left, top, right and bottom, as shares of the page.
Box = tuple[float, float, float, float]

# Shorter stretches, and those that a page has more often, are told apart by their neighbours' places.
_TELLING, _MOST_COPIES = 8, 60
# As shares of the page: how much nearer a copy must be if it is taken already, and how near that of a short word.
_TAKEN_COSTS, _NEAR, _SHORT = 0.02, 0.1, 3
_WORD = re.compile(r"[\u2e80-\ud7ff]|[^\W_\u2e80-\ud7ff]+")


class Letter(NamedTuple):
    letter: str
    box: Box


def spread_over(text: str, box: Box) -> list[Letter]:
    letters, (left, top, right, bottom) = _letters(text), box
    step = (right - left) / max(len(letters), 1)
    return [Letter(each, (left + at * step, top, left + (at + 1) * step, bottom)) for at, each in enumerate(letters)]


class Located:
    """`blocks` are the spans of the `text` that stand on the page."""

    def __init__(self, text: str, blocks: Sequence[Span], printed: Sequence[Letter]) -> None:
        self._printed, self._stored = printed, ""
        # For each stored letter, its offset, its block and the index of its printed copy.
        self._offsets, self._blocks, self._edges = list[int](), list[int](), [0]
        self._spaces: list[int] = []
        for number, block in enumerate(blocks):
            for word in _WORD.finditer(text, *block):
                self._spaces += [] if text[word.start() - 1 : word.start()].strip() else [len(self._stored)]
                self._offsets += [at for at in range(*word.span()) for _ in _letters(text[at])]
                self._stored += "".join(map(_letters, word[0]))
                self._blocks += [number] * (len(self._stored) - self._edges[-1])
                self._edges.append(len(self._stored))
        self._copies: dict[int, int] = {}
        self._taken: set[int] = set()
        # The page is searched as the file stores it, and line by line as it is seen.
        self._order = [*range(len(printed)), -1, *_line_by_line(printed)]
        self._page = "".join(printed[at].letter if at >= 0 else "\0" for at in self._order)
        self._pair_stretches()
        # Chinese has no spaces within a cell, and one sign of it alone says little.
        for edges in [*self._spaces, len(self._stored)], self._edges:
            self._pair_the_rest([word for word in pairwise(edges) if word[0] < word[1]])

    @property
    def share_found(self) -> float:
        return len(self._copies) / len(self._stored) if self._stored else 1

    def boxes(self, span: Span) -> list[Box]:
        """One for each run of letters on a line."""
        found: list[Box] = []
        first, end = (bisect_left(self._offsets, edge) for edge in span)
        for copy in dict.fromkeys(self._copies[at] for at in range(first, end) if at in self._copies):
            box = self._printed[copy].box
            found[-1:] = [_around(found[-1], box)] if found and _runs_on(found[-1], box) else [*found[-1:], box]
        return found

    def _pair_stretches(self) -> None:
        waiting = [*self._stretches()]
        heapq.heapify(waiting)
        while waiting:
            length, distance, start, shift = heapq.heappop(waiting)
            free = [*self._free_words(start, start - length, shift)]
            if free == [(start, start - length)]:
                self._pair(start, start - length, shift)
                continue
            for first, end in free:
                if end - first >= _TELLING:
                    heapq.heappush(waiting, (first - end, distance, first, shift))

    def _stretches(self) -> Iterator[tuple[int, float, int, int]]:
        """The longest come first, and of equal ones the one that keeps its place in the order."""
        stored, page, places = self._stored, self._page, defaultdict(list)
        for at in range(len(page)):
            places[page[at : at + _TELLING]].append(at)
        reached: dict[int, int] = {}
        for start in self._edges:
            copies = places.get(stored[start : start + _TELLING], [])
            for at in copies if len(copies) <= _MOST_COPIES and start + _TELLING <= len(stored) else ():
                if reached.get(shift := at - start, 0) <= start:
                    end = start + _TELLING
                    while end < len(stored) and stored[end] == page[end + shift : end + shift + 1]:
                        end += 1
                    reached[shift] = end
                    yield start - end, abs(at % (len(self._printed) + 1) - start), start, shift

    def _free_words(self, start: int, end: int, shift: int) -> Iterator[Span]:
        """The runs of whole words in a stretch that neither side has paired yet."""
        edges = self._edges[bisect_left(self._edges, start) : bisect_left(self._edges, end + 1)]
        for is_free, run in groupby(pairwise(edges), lambda word: self._is_free(word[0], word[1], shift)):
            if is_free:
                words = [*run]
                yield words[0][0], words[-1][1]

    def _is_free(self, start: int, end: int, shift: int) -> bool:
        return start not in self._copies and self._taken.isdisjoint(self._order[start + shift : end + shift])

    def _pair(self, start: int, end: int, shift: int) -> None:
        self._copies.update(zip(range(start, end), self._order[start + shift : end + shift], strict=True))
        self._taken.update(self._order[start + shift : end + shift])

    def _pair_the_rest(self, words: Sequence[Span]) -> None:
        """Each takes its copy that is nearest to a word of its block. A merged cell is read with each of its rows."""
        for (beside, _), word in [*pairwise(words), *pairwise(reversed(words))]:
            if beside in self._copies and self._blocks[beside] == self._blocks[word[0]]:
                self._pair_nearest(*word, self._printed[self._copies[beside]].box)
        last: Box = 0, 0, 0, 0
        for start, end in words:
            self._pair_nearest(start, end, last)
            last = self._printed[self._copies[start]].box if start in self._copies else last

    def _pair_nearest(self, start: int, end: int, near: Box) -> None:
        def remoteness(at: int) -> float:
            box, is_taken = self._printed[self._order[at]].box, not self._is_free(start, end, at - start)
            return math.hypot((box[0] - near[0]) / 10, box[1] - near[1]) + _TAKEN_COSTS * is_taken

        if self._copies.keys().isdisjoint(range(start, end)):
            copies = (found.start() for found in re.finditer(f"(?={re.escape(self._stored[start:end])})", self._page))
            best = min(copies, key=remoteness, default=None)
            if best is not None and (end - start > _SHORT or remoteness(best) < _NEAR):
                self._pair(start, end, best - start)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def _line_by_line(printed: Sequence[Letter]) -> Iterator[int]:
    lines: list[list[int]] = []
    for at in sorted(range(len(printed)), key=lambda at: printed[at].box[1] + printed[at].box[3]):
        if lines and _are_level(printed[lines[-1][0]].box, printed[at].box):
            lines[-1].append(at)
        else:
            lines.append([at])
    return (at for line in lines for at in sorted(line, key=lambda at: printed[at].box[0]))


def _are_level(one: Box, other: Box) -> bool:
    return min(one[3], other[3]) - max(one[1], other[1]) > 0.5 * min(one[3] - one[1], other[3] - other[1])


def _runs_on(run: Box, box: Box) -> bool:
    """Across the page, or up or down it where the text is turned."""
    across, down = max(box[0] - run[2], run[0] - box[2]), max(box[1] - run[3], run[1] - box[3])
    is_in_line = abs(run[0] - box[0]) + abs(run[2] - box[2]) < 0.2 * (box[2] - box[0])
    return across < 2 * (box[3] - box[1]) if _are_level(run, box) else is_in_line and down < box[2] - box[0]


def _around(one: Box, other: Box) -> Box:
    return min(one[0], other[0]), min(one[1], other[1]), max(one[2], other[2]), max(one[3], other[3])
