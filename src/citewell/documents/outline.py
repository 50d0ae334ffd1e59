"""What every reader gives: a document's text and the blocks that it is made of."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, groupby, pairwise
from operator import itemgetter
from typing import Any, Literal

from citewell.documents.envelope import header_in_words
from citewell.documents.forms import Field, fields_in, has_box, tick_columns
from citewell.documents.glyphs import footnote_marks
from citewell.documents.markdown import Edit, html_cells, link_labels, marks_in
from citewell.domain import Place
from citewell.language.words import sentence_spans, trimmed

BlockKind = Literal["paragraph", "item", "row", "code"]
Span = tuple[int, int]
# From this offset on, the text stands at this page, slide, sheet and row, or line.
Mark = tuple[int, dict[str, Any]]

# The heading over what a reply quotes of the mail before it.
EARLIER_MESSAGE = "Earlier message"
# What follows the heading of a section of settings that is turned off.
SWITCHED_OFF = "(not enabled)"

_ESCAPED_BAR = re.compile(r"\\(?=\|)")
_SPARE_SPACE = re.compile(r"\s(?<!\S\s)\s*")
_OTHER_SPACE = re.compile(r"[^\S ]")
# The most marks that are looked back over for one that encloses them.
_NESTED = 20
_ROWS_TRIED = 100
_CELL = re.compile(r"(?:\\\||[^|])+")


class Aside(str):
    """A warning that tells how a file was read, and not that some of it is missing."""


@dataclass(frozen=True)
class Block:
    """`start` is past any list marker. `parent` is the index of the lead-in, or of a row's header."""

    kind: BlockKind
    start: int
    end: int
    headings: tuple[str, ...] = ()
    parent: int | None = None
    numbered: bool = False


class Outline:
    """Not a dataclass, because tracing would then send the whole document along with each of its passages."""

    def __init__(
        self,
        text: str,
        blocks: list[Block],
        marks: Sequence[Mark] = (),
        markdown: bool = False,
        warnings: Sequence[str] = (),
    ) -> None:
        self.text = text
        self.blocks = blocks
        self.marks = marks
        self.markdown = markdown
        self.warnings = warnings
        self._sentences: dict[int, list[Span]] = {}
        self._tick_columns: dict[int, set[int]] = {}
        self._edits: dict[int, list[Edit]] = {}

    @property
    def gaps(self) -> list[str]:
        return [each for each in self.warnings if not isinstance(each, Aside)]

    @property
    def asides(self) -> list[str]:
        return [each for each in self.warnings if isinstance(each, Aside)]

    def place(self, offset: int) -> Place:
        headings = self.blocks[self.block_at(offset)].headings
        start, place = self._mark_before(offset)
        if "line" in place:  # the lines run on from the mark
            place = place | {"line": place["line"] + self.text.count("\n", start, offset)}
        return Place(**place, section=" > ".join(headings) or None)

    def marked(self, offset: int) -> dict[str, Any]:
        return self._mark_before(offset)[1]

    def _mark_before(self, offset: int) -> Mark:
        at = bisect_right(self.marks, offset, key=lambda mark: mark[0])
        return self.marks[at - 1] if at else (0, {})

    def page_spans(self, start: int, end: int) -> list[tuple[int, Span]]:
        """The parts of a span, each with the page that it stands on."""
        first = bisect_right(self.marks, start, key=lambda mark: mark[0])
        last = bisect_left(self.marks, end, key=lambda mark: mark[0])
        bounds = [start, *(offset for offset, _ in self.marks[first:last]), end]
        return [(page, span) for span in pairwise(bounds) if (page := self.marked(span[0]).get("page"))]

    def block_at(self, offset: int) -> int:
        return max(bisect_right(self._starts, offset) - 1, 0)

    def children(self, index: int) -> list[int]:
        return self._children.get(index, [])

    def siblings(self, index: int) -> list[int]:
        """All items of the list, or rows of the table, that a block belongs to."""
        block = self.blocks[index]
        if block.parent is not None:
            return self.children(block.parent)
        found = [index]
        for step in -1, 1:
            other = index + step
            while 0 <= other < len(self.blocks) and self.blocks[other].headings == block.headings:
                if self.blocks[other].parent is None:
                    if self.blocks[other].kind != "item":
                        break
                    found.append(other)
                other += step
        return sorted(found) if block.kind == "item" else [index]

    def sentences(self, index: int) -> list[Span]:
        block = self.blocks[index]
        if block.kind in ("row", "code"):
            return [(block.start, block.end)]
        if index not in self._sentences:
            # A box bears on all of its label, so the two are never parted.
            fields = [field.span for field in self.fields(index)]
            self._sentences[index] = fields or list(sentence_spans(self.text, block.start, block.end))
        return self._sentences[index]

    def fields(self, index: int) -> list[Field]:
        block = self.blocks[index]
        return [] if block.kind in ("row", "code") else fields_in(self.text, block.start, block.end)

    def cells(self, index: int) -> list[Span]:
        block = self.blocks[index]
        if self.markdown and self.text.startswith("<tr", block.start):
            return html_cells(self.text, block.start, block.end)
        return [trimmed(self.text, *cell.span()) for cell in _CELL.finditer(self.text, block.start, block.end)]

    def cell_texts(self, index: int) -> list[str]:
        return [self.text[start:end] for start, end in self.cells(index)]

    def tick_columns(self, index: int) -> set[int]:
        """Of the table that a row stands in. Its first rows tell."""
        if (header := self.blocks[index].parent) is None:
            near = range(max(index - _ROWS_TRIED, 0), min(index + _ROWS_TRIED, len(self.blocks)))
            is_lone = [self.blocks[at].kind == "row" and self.blocks[at].parent is None for at in near]
            runs = ([at for at, _ in run] for _, run in groupby(zip(near, is_lone, strict=True), itemgetter(1)))
            rows = next(run for run in runs if index in run)
            # The first may be a header that was not known for one.
            return tick_columns(map(self.cell_texts, rows)) or tick_columns(map(self.cell_texts, rows[1:]))
        if header not in self._tick_columns:
            self._tick_columns[header] = tick_columns(map(self.cell_texts, self.children(header)[:_ROWS_TRIED]))
        return self._tick_columns[header]

    def descendants(self, index: int) -> list[int]:
        return [found for child in self.children(index) for found in (child, *self.descendants(child))]

    def lead_ins(self, index: int) -> list[Span]:
        """The sentences that a block hangs from, outermost first. One of them may carry a negation."""
        spans: list[Span] = []
        while (parent := self.blocks[index].parent) is not None and len(spans) < 3:
            sentences = self.sentences(parent)
            spans.insert(0, sentences[-1] if self.announces(parent) else sentences[0])
            index = parent
        return spans

    def announces(self, index: int) -> bool:
        return ends_with_colon(self.text[self.blocks[index].start : self.blocks[index].end])

    def plain(self, span: Span) -> str:
        """The text of a span on one line, without markup, ticks, and the options that were passed over."""
        return self.plain_with_offsets(span)[0]

    def plain_with_offsets(self, span: Span) -> tuple[str, list[int]]:
        """The plain text, and for each of its characters the offset in the document."""
        pieces, offsets, (at, end) = list[str](), list[int](), span
        for opens, closes, shown in self._edits_in(span):
            if opens >= at:
                pieces += self.text[at:opens], shown
                offsets += [*range(at, opens), *[opens] * len(shown)]
            at = max(at, closes)
        text, offsets = _without(_SPARE_SPACE, "".join(pieces) + self.text[at:end], [*offsets, *range(at, end)])
        text = _OTHER_SPACE.sub(" ", text).rstrip()
        return text, offsets[: len(text)]

    def _edits_in(self, span: Span) -> Iterator[Edit]:
        """A block's marks are found in all of it, since struck text or a link may cross a sentence's end."""
        for index in range(self.block_at(span[0]), self.block_at(span[1] - 1) + 1) if self.blocks else ():
            if index not in self._edits:
                self._edits[index] = sorted(self._edits_of(index), key=lambda edit: (edit[0], -edit[1]))
            edits = self._edits[index]
            first, last = (bisect_left(edits, at, key=lambda edit: edit[0]) for at in span)
            yield from (edit for edit in edits[max(first - _NESTED, 0) : last] if edit[1] > span[0])

    def _edits_of(self, index: int) -> Iterator[Edit]:
        block = self.blocks[index]
        if block.kind == "code":
            return
        bounds = self.text, block.start, block.end
        if self.markdown:
            yield from marks_in(*bounds, self.link_labels)
        elif block.kind == "row":
            yield from ((*bar.span(), "") for bar in _ESCAPED_BAR.finditer(*bounds))
        yield from header_in_words(self.text, block.start)
        yield from ((*span, "") for span in footnote_marks(*bounds))
        cells = self.cells(index) if block.kind == "row" and has_box(self.text[block.start : block.end]) else []
        for field in chain(self.fields(index), *(fields_in(self.text, *cell) for cell in cells)):
            yield from ((*span, " ") for span in field.unsaid if span not in cells and span[0] < span[1])

    @cached_property
    def link_labels(self) -> set[str]:
        return link_labels(self.text)

    @cached_property
    def _starts(self) -> list[int]:
        return [block.start for block in self.blocks]

    @cached_property
    def _children(self) -> dict[int, list[int]]:
        children: dict[int, list[int]] = {}
        for index, block in enumerate(self.blocks):
            if block.parent is not None:
                children.setdefault(block.parent, []).append(index)
        return children


def _without(unwanted: re.Pattern[str], text: str, offsets: list[int]) -> tuple[str, list[int]]:
    """What is left of the text, and of its characters' offsets."""
    edges = [0, *(edge for found in unwanted.finditer(text) for edge in found.span()), len(text)]
    kept = [*map(slice, edges[::2], edges[1::2])]
    return "".join(text[part] for part in kept), [*chain.from_iterable(offsets[part] for part in kept)]


def ends_with_colon(text: str) -> bool:
    return text.rstrip("*_ \n").endswith((":", "："))
