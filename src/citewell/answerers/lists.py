"""Drafts an answer of several parts: the steps of a procedure, or all the items of a list."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from citewell.answerers.candidate import Draft
from citewell.documents.outline import Outline
from citewell.documents.passages import Excerpt
from citewell.language.question import Question
from citewell.language.words import denies, stems
from citewell.models.local import LocalModels
from citewell.retrieval.ranking import match_texts, rank_statements
from citewell.retrieval.search import Hit

_COMFORTABLE_WORDS = 200
_MAX_WORDS = 800
_LISTS_KEPT = 2
_BLOCKS_AHEAD = 3
_LONGEST_INTERRUPTION = 12
_NUMBER = re.compile(r"\(?(\w+)[.)](?=\s+$)")


class _List(NamedTuple):
    hit: Hit
    lead_in: int | None
    items: tuple[int, ...]


def draft_lists(models: LocalModels, question: Question, hits: Sequence[Hit]) -> list[Draft]:
    """The most promising lists that the passages touch, each taken whole from its document."""
    found = {(entry.hit.version, entry.items): entry for hit in reversed(hits) for entry in _lists_in(hit, question)}
    written = [(entry, _written_out(entry)) for entry in found.values() if len(entry.items) <= _MAX_WORDS]
    lists = [(entry, text) for entry, text in written if len(text.split()) <= _MAX_WORDS]
    if not lists:
        return []
    excerpts = [_whole(entry) for entry, _ in lists]
    heads = [_head(entry, excerpt) for (entry, _), excerpt in zip(lists, excerpts, strict=True)]
    matches = match_texts(models, question.text, heads + [excerpt.with_topic for excerpt in excerpts])
    asked = stems(question.clause)
    drafts = []
    for index, (entry, text) in enumerate(lists):
        head, body = matches[index], matches[len(lists) + index]
        outline = entry.hit.excerpt.outline
        signals = {
            "is_list": 1,
            "head_cosine": head.cosine,
            "logit": body.logit,
            "item_overlap": max(
                len(asked & stems(outline.plain((block.start, block.end))) - stems(heads[index]))
                for block in (outline.blocks[item] for item in entry.items)
            )
            / max(len(asked), 1),
            "polarity_differs": entry.lead_in is not None
            and denies(text.partition("\n")[0]) != denies(question.clause),
            "announced": entry.lead_in is not None and outline.announces(entry.lead_in),
            "numbered_steps": outline.blocks[entry.items[0]].numbered and question.shape == "steps",
            "overlong": len(text.split()) > _COMFORTABLE_WORDS,
        }
        drafts.append(Draft("passage", entry.hit, excerpts[index], text, signals=signals))
    promise = [draft.hit.merit + matches[n].merit + matches[len(lists) + n].merit for n, draft in enumerate(drafts)]
    return [drafts[index] for index in sorted(range(len(lists)), key=lambda index: -promise[index])[:_LISTS_KEPT]]


def draft_prose(models: LocalModels, question: Question, hits: Sequence[Hit]) -> list[Draft]:
    """The best sentence, for items that no list sets out. For steps, its whole paragraph."""
    drafts = []
    for hit, statement, match in rank_statements(models, question.text, hits)[:1]:
        outline = statement.outline
        block = outline.blocks[statement.block]
        whole = statement.narrowed((max(block.start, hit.excerpt.start), min(block.end, hit.excerpt.end)))
        whole = whole if question.shape == "steps" else statement
        body = match if whole == statement else match_texts(models, question.text, [whole.with_topic])[0]
        signals = {
            "head_cosine": match.cosine,
            "logit": body.logit,
            "one_item": block.kind != "paragraph" or bool(outline.children(statement.block)),
        }
        drafts.append(Draft("passage", hit, whole, whole.plain, signals=signals))
    return drafts


def _lists_in(hit: Hit, question: Question) -> Iterator[_List]:
    outline = hit.excerpt.outline
    # A paragraph may raise the subject just before the list that deals with it.
    blocks = hit.excerpt.blocks
    for index in range(blocks.start, min(blocks.stop + _BLOCKS_AHEAD, len(outline.blocks))):
        block = outline.blocks[index]
        if block.headings != outline.blocks[blocks.start].headings:
            break
        if (children := outline.children(index)) and (block.kind != "row" or question.shape in ("list", "steps")):
            yield _List(hit, index, _resumed(outline, children))
        if block.kind == "item" and len(items := _resumed(outline, outline.siblings(index))) > 1:
            yield _List(hit, outline.blocks[items[0]].parent, items)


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
    outline = entry.hit.excerpt.outline
    last = [entry.items[-1], *outline.descendants(entry.items[-1])][-1]
    first = entry.items[0] if entry.lead_in is None else entry.lead_in
    return entry.hit.excerpt.narrowed((outline.blocks[first].start, outline.blocks[last].end))


def _head(entry: _List, whole: Excerpt) -> str:
    """What the list says it is about."""
    if entry.lead_in is None:
        return whole.topic
    return whole.narrowed((whole.start, whole.outline.blocks[entry.lead_in].end)).with_topic


def _written_out(entry: _List) -> str:
    """The list, one item a line. A long one sheds its detail, which the quote still has, but no item."""
    outline = entry.hit.excerpt.outline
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
        end = block.end
        if first_sentences:
            end = next((end for _, end in outline.sentences(index) if end - block.start > 40), end)
        marker = "-" if block.kind == "item" and not block.numbered else marker
        yield f"{marker} {outline.plain((block.start, end))}".lstrip()
        if nested or (outline.announces(index) and not first_sentences):
            yield from ("   " + line for line in _lines(outline, outline.children(index), nested, first_sentences))
