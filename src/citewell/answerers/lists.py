"""Finds the steps of a procedure, or all the items of a list."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from citewell.answerers.candidate import Candidate, extract
from citewell.documents.excerpt import Excerpt
from citewell.documents.outline import Outline
from citewell.language.question import Question
from citewell.language.words import denies, stems
from citewell.models.local import LocalModels
from citewell.retrieval.ranking import match_texts, rank_sentences

_COMFORTABLE_WORDS = 200
_MAX_WORDS = 800
_LISTS_KEPT = 2
_BLOCKS_AHEAD = 3
_LONGEST_INTERRUPTION = 12
_NUMBER = re.compile(r"\(?(\w+)[.)](?=\s+$)")


class _List(NamedTuple):
    passage: Excerpt
    lead_in: int | None
    items: tuple[int, ...]


def lists_in(models: LocalModels, question: Question, passages: Sequence[Excerpt]) -> list[Candidate]:
    """The most promising lists that the passages touch, each taken whole from its document."""
    found = {
        (entry.passage.version, entry.items): entry
        for passage in reversed(passages)
        for entry in _lists_touching(passage, question)
    }
    written = [(entry, _written_out(entry)) for entry in found.values() if len(entry.items) <= _MAX_WORDS]
    lists = [(entry, text) for entry, text in written if len(text.split()) <= _MAX_WORDS]
    if not lists:
        return []
    excerpts = [_whole(entry) for entry, _ in lists]
    heads = [_head(entry, excerpt) for (entry, _), excerpt in zip(lists, excerpts, strict=True)]
    matches = match_texts(models, question.text, heads + [excerpt.with_topic for excerpt in excerpts])
    asked = stems(question.clause)
    candidates = []
    for index, (entry, text) in enumerate(lists):
        head, body = matches[index], matches[len(lists) + index]
        outline = entry.passage.outline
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
        candidates.append(extract("passage", excerpts[index], text, signals))
    promise = [each.quote.merit + matches[n].merit + matches[len(lists) + n].merit for n, each in enumerate(candidates)]
    return [candidates[index] for index in sorted(range(len(lists)), key=lambda index: -promise[index])[:_LISTS_KEPT]]


def best_prose(models: LocalModels, question: Question, passages: Sequence[Excerpt]) -> list[Candidate]:
    """The best sentence, for items that no list sets out. For steps, its whole paragraph."""
    if not (ranked := rank_sentences(models, question.text, passages)):
        return []
    quote, match = ranked[0]
    is_one_item = quote.kind != "paragraph" or bool(quote.outline.children(quote.block))
    if question.shape == "steps":
        block = quote.outline.blocks[quote.block]
        quote = quote.narrowed((max(block.start, quote.whole.start), min(block.end, quote.whole.end)))
    logit = models.reranker.score(question.text, [quote.with_topic])[0]
    return [
        extract("passage", quote, quote.plain, {"head_cosine": match.cosine, "logit": logit, "one_item": is_one_item})
    ]


def _lists_touching(passage: Excerpt, question: Question) -> Iterator[_List]:
    outline = passage.outline
    # A paragraph may raise the subject just before the list that deals with it.
    blocks = passage.blocks
    for index in range(blocks.start, min(blocks.stop + _BLOCKS_AHEAD, len(outline.blocks))):
        block = outline.blocks[index]
        if block.headings != outline.blocks[blocks.start].headings:
            break
        if (children := outline.children(index)) and (block.kind != "row" or question.shape in ("list", "steps")):
            yield _List(passage, index, _resumed(outline, children))
        if block.kind == "item" and len(items := _resumed(outline, outline.siblings(index))) > 1:
            yield _List(passage, outline.blocks[items[0]].parent, items)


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


def _head(entry: _List, whole: Excerpt) -> str:
    """What the list says it is about."""
    if entry.lead_in is None:
        return whole.topic
    return whole.narrowed((whole.start, whole.outline.blocks[entry.lead_in].end)).with_topic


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
        end = block.end
        if first_sentences:
            end = next((end for _, end in outline.sentences(index) if end - block.start > 40), end)
        marker = "-" if block.kind == "item" and not block.numbered else marker
        yield f"{marker} {outline.plain((block.start, end))}".lstrip()
        if nested or (outline.announces(index) and not first_sentences):
            yield from ("   " + line for line in _lines(outline, outline.children(index), nested, first_sentences))
