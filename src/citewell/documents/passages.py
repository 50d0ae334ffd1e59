"""Cuts an outline into passages, along its sections, paragraphs and lists."""

import math
import re
from collections.abc import Iterator

from citewell.documents.outline import Outline, Span

# Sizes in characters. The largest passage fits the embedder's 256 tokens.
_LARGEST = 1100
_WITH_ITS_LIST = 700
_WITH_NEIGHBOURS = 400
# In a longer table each row is a passage, so that a search for one finds no neighbour in its place.
_ROWS_OF_A_SMALL_TABLE = 12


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
