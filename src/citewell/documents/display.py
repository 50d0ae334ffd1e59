"""A stretch of a document as headings, paragraphs, lists, tables and code. It holds text, and never markup."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal

from citewell.documents.markdown import marks_in
from citewell.documents.outline import Block, Outline, Span
from citewell.domain import Result

Style = Literal["strong", "em", "code", "link", "struck"]

_PART_CHARACTERS, _PART_BLOCKS = 20_000, 120
_NEARBY = 1_000
_STYLES: dict[str, Style] = {
    **dict.fromkeys(["**", "__", "<b>", "</b>", "<strong>", "</strong>"], "strong"),
    **dict.fromkeys(["*", "_", "<i>", "</i>", "<em>", "</em>"], "em"),
    **dict.fromkeys(["`", "``", "<code>", "</code>"], "code"),
}
_PICTURE = re.compile(r"!\[([^\[\]]+)\]")


class Run(Result):
    """`marks` are the positions, among the spans that were asked for, of those that it lies in."""

    text: str
    styles: list[Style] = []
    marks: list[int] = []


class Piece(Result):
    """Only a row has several `cells`. `label` is an item's marker, a row's number, or the page or slide that starts."""

    kind: Literal["break", "heading", "paragraph", "quote", "item", "code", "typed", "header", "row"]
    cells: list[list[Run]] = []
    depth: int = 0
    label: str = ""


def parts_of(outline: Outline) -> list[range]:
    """The blocks, in stretches that a browser shows at once."""
    starts = [0]
    for index, block in enumerate(outline.blocks):
        if index - starts[-1] >= _PART_BLOCKS or block.start - outline.blocks[starts[-1]].start > _PART_CHARACTERS:
            starts.append(index)
    return [range(*edges) for edges in pairwise([*starts, len(outline.blocks)])]


class Display:
    def __init__(self, outline: Outline, spans: Sequence[Span]) -> None:
        self._outline, self._text, self._spans = outline, outline.text, spans

    def pieces(self, blocks: range) -> Iterator[Piece]:
        """A table that is cut by a heading, a page or the part's start gets its header again."""
        for index in blocks:
            block, before = self._outline.blocks[index], self._outline.blocks[index - 1] if index else None
            opening = [*self._breaks(before, block), *self._headings(before, block)]
            yield from opening
            if block.kind == "row":
                if block.parent is not None and (opening or index == blocks.start):
                    yield self._row(block.parent)
                yield self._row(index)
            elif block.kind == "code" or self._is_indented_code(block):
                margin = self._line_before(block)
                start = block.start - len(margin) * margin.isspace()
                yield Piece(kind="code", cells=[[*self._marked(start, block.end, [])]])
            else:
                marker = self._line_before(block).strip(" \t>") if block.kind == "item" else ""
                label = marker if block.numbered or not marker else "•"
                runs = self._runs((block.start, block.end))
                sign = (self._line_before(block) + self._text[block.start]).lstrip()[0] * self._outline.markdown
                if block.kind == "paragraph" and sign == "#":
                    yield from self._lone_heading(block, runs)
                elif block.kind == "paragraph" and sign == ">":
                    start = block.end - len(self._text[block.start : block.end].lstrip("> "))
                    yield Piece(kind="quote", cells=[self._runs((start, block.end))])
                else:
                    yield Piece(kind=block.kind, cells=[runs], depth=self._depth(block), label=label)

    def as_typed(self, blocks: range) -> Piece:
        """Plain text has no look but its own lines."""
        every = self._outline.blocks
        start = every[blocks.start - 1].end + 1 if blocks.start else 0
        end = every[blocks.stop - 1].end if blocks.stop < len(every) else len(self._text)
        return Piece(kind="typed", cells=[[*self._marked(start, end, [])]])

    def _is_indented_code(self, block: Block) -> bool:
        """It is read as prose, since an indented line is more often a part of a list or a note."""
        margin, earlier = (
            self._line_before(block).expandtabs(4),
            self._text[max(block.start - _NEARBY, 0) : block.start],
        )
        is_indented = self._outline.markdown and margin.isspace() and len(margin) >= 4 and not self._depth(block)
        return is_indented and block.kind == "paragraph" and not re.search(r"(?m)^\s*(?:!!!|\?\?\?|===|<)", earlier)

    def _lone_heading(self, block: Block, runs: list[Run]) -> Iterator[Piece]:
        """One with nothing under it is stored as a paragraph."""
        if signs := re.compile(r"#{1,6} +").match(self._text, block.start):
            yield Piece(kind="heading", cells=[self._runs((signs.end(), block.end))], depth=len(block.headings))
        else:
            yield Piece(kind="paragraph", cells=[runs])

    def _breaks(self, before: Block | None, block: Block) -> Iterator[Piece]:
        was, now = self._outline.marked(before.start) if before else {}, self._outline.marked(block.start)
        for name in "slide", "page":
            if name in now and now[name] != was.get(name):
                yield Piece(kind="break", label=f"{name.capitalize()} {now[name]}")

    def _headings(self, before: Block | None, block: Block) -> Iterator[Piece]:
        """They stand between the blocks. A table's title may not, and may repeat the paragraphs before it."""
        earlier, gap = before.headings if before else (), (before.end if before else 0, block.start)
        for depth, title in enumerate(block.headings):
            start, is_last = self._text.find(title, *gap), depth == len(block.headings) - 1
            if start >= 0 and (is_last or earlier[: depth + 1] != block.headings[: depth + 1]):
                yield Piece(kind="heading", cells=[[*self._marked(start, start + len(title), [])]], depth=depth)
            elif earlier[: depth + 1] != block.headings[: depth + 1]:
                is_a_caption = block.kind == "row" and is_last and not self._outline.markdown
                said = " ".join([*self._text[max(gap[0] - _NEARBY, 0) : gap[0]].split(), *earlier])
                news = [each for each in title.split(", ") if block.kind != "row" or each not in said]
                if news:
                    yield Piece(kind="heading", cells=[[Run(text=", ".join(news))]], depth=depth + 2 * is_a_caption)

    def _row(self, index: int) -> Piece:
        outline, block = self._outline, self._outline.blocks[index]
        kind: Literal["header", "row"] = "header" if outline.children(index) else "row"
        label = str(outline.marked(block.start).get("row") or "")
        return Piece(kind=kind, cells=[*map(self._runs, outline.cells(index))], label=label)

    def _line_before(self, block: Block) -> str:
        return self._text[self._text.rfind("\n", 0, block.start) + 1 : block.start]

    def _depth(self, block: Block) -> int:
        depth = 0
        while block.parent is not None and (block := self._outline.blocks[block.parent]).kind == "item":
            depth += 1
        return depth

    def _runs(self, span: Span) -> list[Run]:
        """Markdown's marks become styles."""
        text, (at, end), runs, styles = self._text, span, list[Run](), set[Style]()
        if self._outline.markdown:
            edits = sorted(marks_in(text, *span, self._outline.link_labels))
        else:
            edits = [(*bar.span(), "") for bar in re.compile(r"\\(?=\|)").finditer(text, *span)]
        for opens, closes, shown in (edit for edit in edits if edit[0] >= at):
            runs += self._marked(at, opens, sorted(styles))
            mark, at = text[opens:closes], closes
            if mark.startswith("~~"):
                runs += self._marked(opens + 2, closes - 2, ["struck"])
            elif picture := _PICTURE.match(mark):
                runs.append(Run(text=f"[picture: {picture[1]}]", styles=["em"]))
            elif shown:
                runs.append(Run(text=shown, styles=sorted(styles), marks=self._marks_at(opens)))
            styles ^= {"strong", "em"} if mark == "***" else {_STYLES[mark]} if mark in _STYLES else set()
            styles = styles | {"link"} if mark == "[" else styles - {"link"} if mark[:1] == "]" else styles
        return [*runs, *self._marked(at, end, sorted(styles))]

    def _marked(self, start: int, end: int, styles: list[Style]) -> Iterator[Run]:
        edges = {start, end, *(edge for span in self._spans for edge in span if start < edge < end)}
        for opens, closes in pairwise(sorted(edges)):
            yield Run(text=self._text[opens:closes], styles=styles, marks=self._marks_at(opens))

    def _marks_at(self, offset: int) -> list[int]:
        return [number for number, (start, end) in enumerate(self._spans) if start <= offset < end]
