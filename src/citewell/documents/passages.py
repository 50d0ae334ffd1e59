"""Cuts an outline into passages, along its sections, paragraphs and lists."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

from citewell.documents.forms import (
    Field,
    State,
    cell_as_said,
    has_replies,
    is_left_empty,
    starts_unticked,
    state_of_row,
)
from citewell.documents.outline import Outline, Span
from citewell.language.words import AUXILIARIES, sentence_spans, words

# Sizes in characters. The largest passage fits the embedder's 256 tokens.
_LARGEST = 1100
_WITH_ITS_LIST = 700
_WITH_NEIGHBOURS = 400
# In a longer table each row is a passage, so that a search for one finds no neighbour in its place.
_ROWS_OF_A_SMALL_TABLE = 12


@dataclass(frozen=True)
class Excerpt:
    """A span of a document, seen with the headings and lead-ins that give it its meaning."""

    outline: Outline
    source: str
    start: int
    end: int

    @property
    def block(self) -> int:
        return self.outline.block_at(self.start)

    @property
    def blocks(self) -> range:
        return range(self.block, self.outline.block_at(self.end - 1) + 1)

    @property
    def next_sentence(self) -> "Excerpt | None":
        """Within the same block."""
        return next((self.narrowed(span) for span in self.outline.sentences(self.block) if span[0] >= self.end), None)

    @property
    def is_row(self) -> bool:
        return self.outline.blocks[self.block].kind == "row"

    @property
    def field(self) -> Field | None:
        """The part of a form that it starts in."""
        return next((each for each in self.outline.fields(self.block) if each.span[1] > self.start), None)

    @cached_property
    def state(self) -> State:
        """What a form says of this statement. Only with a "yes" is it evidence, and text with no boxes has that."""
        outline, block = self.outline, self.outline.blocks[self.block]
        above = [self.narrowed(span).field for span in self.lead_ins]
        if any(each and each.state != "yes" for each in above) or any(map(starts_unticked, block.headings)):
            return "open"
        if block.kind == "row" and not outline.children(self.block):
            ticked = outline.tick_columns(self.block)
            return state_of_row(self._headers, outline.cell_texts(self.block), ticked)
        if field := self.field:
            return field.state
        # The box of an HTML tag in Markdown is seen only in the plain text.
        return "open" if starts_unticked(self.sentence) or is_left_empty(self.sentence) else "yes"

    @property
    def replied_label(self) -> str:
        """The question or statement, if boxes for "Yes" and "No" stand beside it."""
        outline, block = self.outline, self.outline.blocks[self.block]
        if self.is_row:
            is_replied = has_replies(self._headers, outline.cell_texts(self.block))
            label = max(map(outline.plain, outline.cells(self.block)), key=len) if is_replied else ""
        else:
            span = self.field.label if self.field else None
            label = outline.plain(span) or "".join(block.headings[-1:]) if span else ""
        # Of several sentences, a "No" denies only the one that asks.
        sentences = [label[start:end] for start, end in sentence_spans(label, 0, len(label))]
        asking = [each for each in sentences if each.endswith("?")] or sentences
        return asking[-1] if any(map(str.isalpha, label)) else ""

    @property
    def _headers(self) -> list[str]:
        parent = self.outline.blocks[self.block].parent
        return [] if parent is None else [*map(self.outline.plain, self.outline.cells(parent))]

    @property
    def lead_ins(self) -> list[Span]:
        return self.outline.lead_ins(self.block)

    @property
    def topic(self) -> str:
        """The first and last heading without their numbers, or else the file's name."""
        headings = self.outline.blocks[self.block].headings
        # A row's last heading may be its table's title.
        inner = headings[1:][-2:] if self.is_row else headings[1:][-1:]
        names = [re.sub(r"^\d{1,2}(\.\d+)*\.?\s+", "", heading) for heading in headings[:1] + inner]
        return ", ".join(names) or re.sub(r"[_-]+", " ", PurePath(self.source).stem)

    @property
    def spans(self) -> list[Span]:
        blocks = [self.outline.blocks[index] for index in self.blocks]
        return [(max(block.start, self.start), min(block.end, self.end)) for block in blocks]

    @property
    def text(self) -> str:
        """As the document has it."""
        return "\n".join(self.outline.text[start:end] for start, end in [*self.lead_ins, (self.start, self.end)])

    @property
    def sentence(self) -> str:
        """The span alone as running text, without its lead-ins."""
        return self.outline.plain((self.start, self.end))

    @cached_property
    def plain(self) -> str:
        return self.plain_with_offsets[0]

    @cached_property
    def plain_with_offsets(self) -> tuple[str, list[int]]:
        """The lead-ins and the span as running text, and the document offset of each character."""
        text, offsets = "", list[int]()
        for piece, positions in self._pieces():
            if text and piece:
                joint = " " if text[-1] in ".,;:!?" else "; "
                text, offsets = text + joint, offsets + [offsets[-1]] * len(joint)
            text, offsets = text + piece, offsets + positions
        return text, offsets

    def _pieces(self) -> Iterator[tuple[str, list[int]]]:
        outline = self.outline
        for span in self.lead_ins + self.spans:
            index = outline.block_at(span[0])
            block = outline.blocks[index]
            if block.kind != "row":
                yield outline.plain_with_offsets(span)
            elif block.parent is not None:
                # Each cell is read beside its column's header.
                cells = outline.cells(index)
                for header, cell in zip(outline.cells(block.parent), cells, strict=False):
                    piece, positions = _beside(outline.plain(header), outline, cell)
                    if piece:
                        yield piece + ("." if cell == cells[-1] else ","), positions + positions[-1:]
            elif not outline.children(index):
                # With no header, the first cell names the rest.
                pieces = [found for cell in outline.cells(index) if (found := _beside("", outline, cell))[0]]
                for at, (piece, positions) in enumerate(pieces, 1):
                    ending = "" if piece[-1] in ".:" else "." if at == len(pieces) else ":" if at == 1 else ","
                    yield piece + ending, positions + positions[-1:] * len(ending)

    @property
    def with_topic(self) -> str:
        """What search indexes and ranks."""
        return f"{self.topic}: {self.plain}"

    @property
    def is_fragment(self) -> bool:
        """Whether this is a list item that is no sentence and has no lead-in to complete it."""
        is_bare_item = self.outline.blocks[self.block].kind == "item" and not self.lead_ins
        is_title = bool(re.search(r"\d|[A-Z]", "".join(self.plain.split()[:2])[1:])) or len(self.plain.split()) < 4
        return is_bare_item and is_title and self.plain[-1:] not in ".!" and not AUXILIARIES & set(words(self.plain))

    def narrowed(self, span: Span) -> "Excerpt":
        return Excerpt(self.outline, self.source, *span)

    def statements(self) -> list["Excerpt"]:
        """Each sentence, list item or table row in the span."""
        return [
            self.narrowed((max(start, self.start), min(end, self.end)))
            for index in self.blocks
            for start, end in self.outline.sentences(index)
            if start < self.end and end > self.start
        ]


def _beside(header: str, outline: Outline, cell: Span) -> tuple[str, list[int]]:
    piece, positions = outline.plain_with_offsets(cell)
    if (said := cell_as_said(header, piece)) is not None:
        return said, [cell[0]] * len(said)
    label = f"{header}: " if header and piece else ""
    return label + piece, [cell[0]] * len(label) + positions


def cut_passages(outline: Outline) -> Iterator[Span]:
    blocks = outline.blocks
    family_ends = [block.end for block in blocks]
    for index in reversed(range(len(blocks))):
        if (parent := blocks[index].parent) is not None:
            family_ends[parent] = max(family_ends[parent], family_ends[index])
    first = 0
    for index in range(1, len(blocks) + 1):
        if index < len(blocks) and _joins(outline, first, index, family_ends[index]):
            continue
        start, end = blocks[first].start, blocks[index - 1].end
        is_whole = blocks[first].kind == "row" or (end - start <= _LARGEST and len(outline.page_spans(start, end)) < 2)
        yield from [(start, end)] if is_whole or index > first + 1 else _split(outline, first)
        first = index


def _joins(outline: Outline, first: int, index: int, family_end: int) -> bool:
    opening, block = outline.blocks[first], outline.blocks[index]
    is_first_row = block.kind == "row" and block.parent == first == index - 1
    if is_first_row or block.headings != opening.headings:
        return is_first_row
    if any(
        _page_or_slide(outline, at) != _page_or_slide(outline, opening.start)
        for at in (outline.blocks[index - 1].end - 1, block.start, block.end - 1)
    ):
        return False
    if "row" in (block.kind, opening.kind):
        header = outline.blocks[block.parent] if block.kind == "row" and block.parent is not None else None
        if header is None:
            is_lone = not outline.children(index) and opening.parent is None and not outline.children(first)
            return is_lone and block.kind == opening.kind and block.end - opening.start <= _WITH_NEIGHBOURS
        size = block.end - opening.start + (index - first) * (header.end - header.start)
        return len(outline.children(block.parent or 0)) <= _ROWS_OF_A_SMALL_TABLE and size <= _LARGEST
    if block.parent is not None and block.parent >= first:
        is_first_item = block.parent == index - 1
        return block.end - opening.start <= _LARGEST if is_first_item else family_end - opening.start <= _WITH_ITS_LIST
    # Past the end of its list, a passage would seem to put unrelated text under its lead-in.
    return block.parent == opening.parent and family_end - opening.start <= _WITH_NEIGHBOURS


def _page_or_slide(outline: Outline, offset: int) -> object:
    marked = outline.marked(offset)
    return marked.get("page"), marked.get("slide"), marked.get("sheet")


def _split(outline: Outline, index: int) -> Iterator[Span]:
    """A long block, in pieces of about equal size that end with a sentence where they can."""
    block = outline.blocks[index]
    size = (block.end - block.start) / math.ceil((block.end - block.start) / _LARGEST)
    start = end = block.start
    for sentence in outline.sentences(index):
        # A passage is cited by the page that it starts on.
        if end > start and outline.marked(sentence[0]) != outline.marked(start):
            yield start, end
            start = end = sentence[0]
        for piece in re.compile(rf"\S.{{0,{_LARGEST - 1}}}(?<=\S)(?=\s|$)|\S{{1,{_LARGEST}}}", re.DOTALL).finditer(
            outline.text, *sentence
        ):
            if end > start and (piece.end() - start > _LARGEST or (piece.start() + piece.end()) / 2 - start > size):
                yield start, end
                start = piece.start()
            end = piece.end()
    yield start, end
