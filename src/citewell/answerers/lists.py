"""Takes the steps of a procedure, or all the items of a list, whole from their document."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from citewell.documents.excerpt import Excerpt
from citewell.documents.outline import Outline, Span
from citewell.evidence.matching import Matched
from citewell.language.question import Question

_COMFORTABLE_WORDS = 200
_MAX_WORDS = 800
_MOST_ITEMS = 0.6
_LONGEST_STEPS = 1_200  # characters
_LONGEST_INTERRUPTION = 12
_BLOCKS_BEFORE_SECTIONS, _MOST_SECTIONS = 3, 12
_WARNING = re.compile(r"\W*(?:warning|caution|danger|important)\b", re.IGNORECASE)
_NUMBER = re.compile(r"\(?(\w+)[.)](?=\s+$)")


class _List(NamedTuple):
    passage: Excerpt
    lead_in: int | None
    items: tuple[int, ...]


def list_around(question: Question, found: Matched, chosen: Sequence[Excerpt]) -> tuple[str, list[Excerpt]] | None:
    """The text and the quote of the list that the `chosen` statements announce, or are most of."""
    return next(filter(None, map(_with_its_quote, _lists_meant(question, found, chosen))), None)


def list_announced_by(sentence: Excerpt) -> tuple[str, list[Excerpt]] | None:
    outline, index = sentence.outline, sentence.block
    items = outline.children(index)
    is_announced = items and outline.blocks[items[0]].kind == "item" and sentence.end >= outline.blocks[index].end
    return _with_its_quote(_List(sentence.whole, index, _resumed(outline, items))) if is_announced else None


def sections_announced_by(sentence: Excerpt) -> tuple[str, list[Excerpt]] | None:
    """A list whose items are the sections below: each one's heading, and the sentence with which it starts."""
    outline, above = sentence.outline, sentence.headings
    later = [at for at in range(sentence.block + 1, len(outline.blocks)) if outline.blocks[at].headings != above]
    if not later or later[0] - sentence.block > _BLOCKS_BEFORE_SECTIONS:
        return None
    firsts: dict[str, Excerpt] = {}
    for at in takewhile(lambda at: outline.blocks[at].headings[:-1][: len(above)] == above, later):
        firsts.setdefault(outline.blocks[at].headings[len(above)], sentence.narrowed(outline.sentences(at)[0]))
    if not 1 < len(firsts) <= _MOST_SECTIONS or not above:
        return None
    lines = [f"- {heading.rstrip(':')}: {first.sentence}" for heading, first in firsts.items()]
    if len(" ".join([sentence.plain, *lines]).split()) > _COMFORTABLE_WORDS:
        lines = [f"- {heading}" for heading in firsts]
    return "\n".join([sentence.plain, *lines]), [sentence, *firsts.values()]


def _with_its_quote(entry: _List) -> tuple[str, list[Excerpt]] | None:
    fits = len(entry.items) <= _MAX_WORDS and len((text := _written_out(entry)).split()) <= _MAX_WORDS
    if not fits:
        return None
    quote, outline = _whole(entry), entry.passage.outline
    above = outline.blocks[quote.block - 1] if quote.block else None
    if (
        above
        and above.headings == quote.headings
        and _WARNING.match(warning := outline.plain((above.start, above.end)))
    ):
        return f"{warning}\n{text}", [quote.narrowed((above.start, quote.end))]
    return text, [quote]


def code_at(outline: Outline, index: int) -> Span | None:
    """All the code that a block is a part of. Markdown's indented code is read as a paragraph for each line."""

    def is_indented(at: int) -> bool:
        block = outline.blocks[at]
        margin = outline.text[outline.text.rfind("\n", 0, block.start) + 1 : block.start]
        return block.kind == "paragraph" and block.parent is None and margin.expandtabs(4).startswith("    ")

    if index >= len(outline.blocks):
        return None
    if outline.blocks[index].kind == "code":
        return outline.blocks[index].start, outline.blocks[index].end
    if not (outline.markdown and is_indented(index)):
        return None
    first = last = index
    while first and is_indented(first - 1):
        first -= 1
    while last + 1 < len(outline.blocks) and is_indented(last + 1):
        last += 1
    return (outline.blocks[first].start, outline.blocks[last].end) if first and outline.announces(first - 1) else None


def _lists_meant(question: Question, found: Matched, chosen: Sequence[Excerpt]) -> Iterator[_List]:
    passage, outline, is_listed = found.passage, found.passage.outline, question.shape in ("list", "steps")
    marked = {each.block for each in chosen}
    for each in sorted(chosen, key=lambda each: -found.evidence[each]):
        block, children = outline.blocks[each.block], outline.children(each.block)
        # A step of a procedure, or a command under one, is no use without the steps before it.
        step = block.parent if block.kind != "item" and block.parent is not None else each.block
        if outline.blocks[step].kind == "item" and len(items := _resumed(outline, outline.siblings(step))) > 1:
            shown, taken = {*items} & {*passage.blocks}, {*items} & marked
            is_most = len(taken) >= max(_MOST_ITEMS * len(shown), 2)
            is_most |= question.shape == "list" and step == each.block and not outline.announces(step)
            # A policy numbers its rules too, but at greater length than steps.
            is_short = sum(outline.blocks[at].end - outline.blocks[at].start for at in items) <= _LONGEST_STEPS
            if is_most or (question.shape == "steps" and _marker(outline, step)[:-1].isdigit() and is_short):
                yield _List(passage, outline.blocks[items[0]].parent, items)
        announces = children and each.end >= block.end and (outline.announces(each.block) or is_listed)
        is_one_wanted = not is_listed and len(marked & {*children}) == 1 and each != found.best
        if announces and not is_one_wanted and (block.kind != "row" or is_listed):
            yield _List(passage, each.block, _resumed(outline, children))


def _resumed(outline: Outline, items: Sequence[int]) -> tuple[int, ...]:
    """With the items that carry its count on, past a note or a picture."""
    found, blocks = [*items], outline.blocks
    for step, edge in (-1, 0), (1, -1):
        other = found[edge] + step
        while 0 <= other < len(blocks) and abs(other - found[edge]) <= _LONGEST_INTERRUPTION:
            own, its = _marker(outline, found[edge]), _marker(outline, other)
            is_apart = blocks[other].kind != "row" and blocks[other].headings != blocks[found[edge]].headings
            if is_apart or not own[:-1].isdigit():
                break
            if its == f"{int(own[:-1]) + step}{own[-1]}":
                found = sorted([*found, other])
            elif its[:-1].isdigit() and blocks[other].parent in (None, blocks[found[edge]].parent):
                break
            other += step
    return tuple(found)


def _marker(outline: Outline, index: int) -> str:
    """An item's number as the document has it. Empty for one such as "4.2", which is a part of its text."""
    start = outline.blocks[index].start
    found = _NUMBER.search(outline.text, outline.text.rfind("\n", 0, start) + 1, start)
    return found[0] if found and outline.blocks[index].numbered else ""


def _whole(entry: _List) -> Excerpt:
    outline = entry.passage.outline
    last = [entry.items[-1], *outline.descendants(entry.items[-1])][-1]
    first = entry.items[0] if entry.lead_in is None else entry.lead_in
    return entry.passage.narrowed((outline.blocks[first].start, outline.blocks[last].end))


def _written_out(entry: _List) -> str:
    """The list, one item a line. A long one sheds its detail, which the quote still has, but no item."""
    outline = entry.passage.outline
    lead_in = [outline.plain(span) for span in outline.lead_ins(entry.items[0])[-1:]]
    for nested, first_sentences in (True, False), (False, False), (False, True):
        text = "\n".join([*lead_in, *_lines(outline, entry.items, nested, first_sentences)])
        if len(text.split()) <= _COMFORTABLE_WORDS:
            break
    return text


def _lines(outline: Outline, items: Sequence[int], nested: bool, first_sentences: bool) -> Iterator[str]:
    markers = [_marker(outline, index) for index in items]
    if len(items) > 1 and markers[0] and len({*markers}) == 1:  # Markdown counts for a writer who types "1." each time
        markers = [f"{number}." for number in range(1, len(items) + 1)]
    for marker, index in zip(markers, items, strict=True):
        block = outline.blocks[index]
        if block.kind == "code":
            yield from Excerpt(outline, "", block.start, block.end).code.splitlines()
            continue
        end = block.end
        if first_sentences:
            end = next((end for _, end in outline.sentences(index) if end - block.start > 40), end)
        marker = "-" if block.kind == "item" and not block.numbered else marker
        yield f"{marker} {outline.plain((block.start, end))}".lstrip()
        keeps_all = nested or (outline.announces(index) and not first_sentences)
        below = [at for at in outline.children(index) if keeps_all or outline.blocks[at].kind == "code"]
        yield from ("   " + line for line in _lines(outline, below, nested, first_sentences))
