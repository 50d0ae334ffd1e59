"""Groups lines into blocks: paragraphs, and list items under their lead-ins.

People indent lists irregularly, so nesting follows what a list looks like rather than CommonMark's rules.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from citewell.documents.forms import is_only_replies
from citewell.documents.outline import Block, BlockKind, ends_with_colon
from citewell.language.words import trimmed

_MARKER = re.compile(
    r"[ \t>]*(?:(?P<bullet>[-*+–—]\s|[•◦▪‣·●○■\uf0b7\uf0a7])|(?P<number>\(?\d{1,3}[.)]\s)"
    r"|(?P<letter>\(?(?:[a-z]|[ivx]{2,4})[.)]\s|\(?[A-Z]\)\s)|(?P<box>(?=[☐☑☒]|\[[ xX]\]\s)))\s*(?=\S)"
)
_ANNOUNCEMENT = re.compile(r"\b(?:following|below|as follows|these \w+)\b[^.]*\.?\W*$", re.IGNORECASE)
_CAPTION = re.compile(r"(?:Tab(?:le|\.)|Exhibit|表) ?\w{1,3}\b.{0,160}|[^.。]{1,120}[^.。!?]|[^.]{1,160}:")
_UNNUMBERED = "bullet", "box"
_SAME_INDENT = 1


@dataclass(frozen=True)
class Line:
    """A line that holds text. `continues` says that the one before it wrapped into it.

    A "lone row" has no header. `title` is a heading's text, or the title of a row's table.
    `is_numbered` makes an item of a line whose number, such as "4.2", is no list marker and so stays in its text.
    """

    start: int
    end: int
    role: Literal["text", "heading", "header", "row", "lone row", "code"] = "text"
    indent: int = 0
    continues: bool = False
    level: int = 0
    title: str = ""
    is_numbered: bool = False


class _OpenItem(NamedTuple):
    block: int
    indent: int
    style: str | None


def build_blocks(text: str, lines: Iterable[Line]) -> list[Block]:
    builder = _BlockBuilder(text)
    for line in lines:
        builder.add(line)
    builder.keep_empty_heading()
    return builder.blocks


def has_list_marker(line: str) -> bool:
    return bool(_MARKER.match(line))


class _BlockBuilder:
    def __init__(self, text: str) -> None:
        self.blocks: list[Block] = []
        self._text = text
        self._headings: list[Line] = []
        self._heading_is_empty = False
        self._open: list[_OpenItem] = []
        self._lead_in: int | None = None
        self._caption = ""

    def add(self, line: Line) -> None:
        if line.role == "heading":
            self._add_heading(line)
        elif line.role == "text":
            self._add_text(line)
        elif line.role != "code":
            self._add_row(line)
        else:
            self._append("code", line.start, line.end, self._parent())

    def keep_empty_heading(self) -> None:
        """A heading with nothing under it is all that its section says, so it stays searchable."""
        if self._heading_is_empty and self._headings[-1].title:
            line = self._headings.pop()
            self._append("paragraph", line.start, line.end, None)

    def _add_heading(self, line: Line) -> None:
        if self._headings and self._headings[-1].level >= line.level:
            self.keep_empty_heading()
        self._headings = [*(outer for outer in self._headings if outer.level < line.level), line]
        self._heading_is_empty = True
        self._open.clear()
        self._lead_in = None

    def _add_row(self, line: Line) -> None:
        last = self.blocks[-1] if self.blocks and not self._heading_is_empty else None
        if line.role == "header" or not (last and last.kind == "row"):
            said = " ".join(self._text[last.start : last.end].split()) if last and last.kind == "paragraph" else ""
            self._caption = said.rstrip(":") if _CAPTION.fullmatch(said) else ""
        parent = self._lead_in if line.role == "row" else None
        index = self._append("row", line.start, line.end, parent)
        if title := line.title or self._caption:
            self.blocks[index] = replace(self.blocks[index], headings=(*self.blocks[index].headings, title))
        if line.role != "row":
            self._lead_in = index if line.role == "header" else None
        self._open.clear()

    def _add_text(self, line: Line) -> None:
        follows_text = self.blocks and not self._heading_is_empty and self.blocks[-1].kind in ("paragraph", "item")
        if follows_text and is_only_replies(self._text[line.start : line.end]):
            # "☐ Yes ☑ No" must never be parted from what it replies to.
            self.blocks[-1] = replace(self.blocks[-1], end=trimmed(self._text, line.start, line.end)[1])
            return
        marker = _MARKER.match(self._text, line.start, line.end)
        if marker and not (line.continues and self._only_looks_like_item(marker)):
            self._add_item(line, marker.end(), marker.lastgroup)
            return
        if line.is_numbered:
            self._add_item(line, line.start, "number")
            return
        if line.continues and self.blocks:
            self.blocks[-1] = replace(self.blocks[-1], end=trimmed(self._text, line.start, line.end)[1])
        else:
            self._open = [item for item in self._open if item.indent + _SAME_INDENT < line.indent]
            self._append("paragraph", line.start, line.end, self._open[-1].block if self._open else None)
        if not self._open:
            last = self.blocks[-1]
            tail = self._text[max(last.start, last.end - 200) : last.end]
            leads = ends_with_colon(tail) or tail[-1].isalnum() or _ANNOUNCEMENT.search(tail)
            self._lead_in = len(self.blocks) - 1 if leads else None

    def _only_looks_like_item(self, marker: re.Match[str]) -> bool:
        """A wrapped sentence may put "30. " at the start of a line."""
        in_sentence = bool(self.blocks) and self._text[self.blocks[-1].end - 1].isalnum()
        starts_list = marker.lastgroup in _UNNUMBERED or marker[0].strip("() .\t>") in ("1", "a", "i", "A")
        return in_sentence and not starts_list and all(item.style != marker.lastgroup for item in self._open)

    def _add_item(self, line: Line, start: int, style: str | None) -> None:
        outermost = self._open[:1]
        while self._open and not self._is_parent(self._open[-1], line.indent, style):
            self._open.pop()
        if outermost and not self._open and outermost[0].style != style:
            self._lead_in = None  # another kind of marker starts another list
        if style == "box" and not self._heading_is_empty and self.blocks and self._asks(self.blocks[-1]):
            self._lead_in = len(self.blocks) - 1 if self.blocks[-1].kind == "paragraph" else self._lead_in
        index = self._append("item", start, line.end, self._parent(), numbered=style not in _UNNUMBERED)
        self._open.append(_OpenItem(index, line.indent, style))

    def _parent(self) -> int | None:
        follows_table = self._lead_in is not None and self.blocks[self._lead_in].kind == "row"
        return self._open[-1].block if self._open else None if follows_table else self._lead_in

    def _is_parent(self, item: _OpenItem, indent: int, style: str | None) -> bool:
        if abs(indent - item.indent) > _SAME_INDENT:
            return indent > item.indent
        block = self.blocks[item.block]
        resumes_outer_list = any(outer.style == style and outer.indent >= indent for outer in self._open)
        leads = ends_with_colon(self._text[block.start : block.end]) or (style == "box" and self._asks(block))
        return item.style != style and not resumes_outer_list and leads

    def _asks(self, block: Block) -> bool:
        """The boxes under a question are its answers."""
        return self._text[block.start : block.end].rstrip("*_ ").endswith("?")

    def _append(self, kind: BlockKind, start: int, end: int, parent: int | None, numbered: bool = False) -> int:
        headings = tuple(heading.title for heading in self._headings if heading.title)
        self.blocks.append(Block(kind, *trimmed(self._text, start, end), headings, parent, numbered))
        self._heading_is_empty = False
        return len(self.blocks) - 1
