"""What every reader gives: a document's text and the blocks that it is made of."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, Literal

from citewell.domain import Place
from citewell.english import sentence_spans, trimmed

BlockKind = Literal["paragraph", "item", "row", "code"]
Span = tuple[int, int]
# From this offset on, the text stands at this page, slide, sheet and row, or line.
Mark = tuple[int, dict[str, Any]]

# The heading over what a reply quotes of the mail before it.
EARLIER_MESSAGE = "Earlier message"

# Markdown's marks, which models read better without. A quote keeps them.
_MARKUP = re.compile(
    r"(?<=\S)\]\((?:[^()\s]|\([^()\s]*\))*\)|!?\[(?=[^\[\]]{1,300}\]\()|`+|<br\s*/?>|<!--.{0,2000}?-->"
    r"|(?<![\w*])\*{1,3}(?=[^\s*])|(?<=[^\s*])\*{1,3}(?![\w*])|(?<!\w)_{1,2}(?=[^\W_])|(?<=[^\W_])_{1,2}(?!\w)"
    r"|(?<=\n)[ \t]*>|~~[^~]{1,300}~~|\\(?=\|)",
    re.DOTALL,
)
_ESCAPED_BAR = re.compile(r"\\(?=\|)")
_SPARE_SPACE = re.compile(r"\s(?<!\S\s)\s*")
_OTHER_SPACE = re.compile(r"[^\S ]")
_CELL = re.compile(r"(?:\\\||[^|])+")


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
            self._sentences[index] = list(sentence_spans(self.text, block.start, block.end))
        return self._sentences[index]

    def cells(self, index: int) -> list[Span]:
        block = self.blocks[index]
        return [trimmed(self.text, *cell.span()) for cell in _CELL.finditer(self.text, block.start, block.end)]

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
        """The text of a span on one line, without markup."""
        return self.plain_with_offsets(span)[0]

    def plain_with_offsets(self, span: Span) -> tuple[str, list[int]]:
        """The plain text, and for each of its characters the offset in the document."""
        text = self.text[slice(*span)]
        offsets = [*range(span[0], span[0] + len(text))]
        if self.markdown or "|" in text:
            text, offsets = _without(_MARKUP if self.markdown else _ESCAPED_BAR, text, offsets)
        text, offsets = _without(_SPARE_SPACE, text, offsets)
        return _OTHER_SPACE.sub(" ", text), offsets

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
