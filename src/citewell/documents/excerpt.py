"""A stretch of a document: a passage that a search found, or a sentence of it that an answer quotes."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath
from textwrap import dedent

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
from citewell.domain import Citation, Lead, Passage
from citewell.language.words import AUXILIARIES, sentence_spans, words

# A document's version, and a passage's number in it.
PassageKey = tuple[str, int]

# How far, in the reranker's logits, the first stage's favourite is ahead of a passage that it barely found.
_FIRST_STAGE_WEIGHT = 3.0
_LONGEST_LEAD = 1_600  # characters


@dataclass(frozen=True)
class Excerpt:
    """A span, seen with the headings and lead-ins that give it its meaning. `Passage` and `Citation` are its JSON."""

    outline: Outline
    source: str
    start: int
    end: int
    version: str = ""
    chunk: int = 0
    url: str | None = None
    from_web: bool = False
    # How the search rated its passage: by rank (1 if both searches put it first), by the embedder, by the reranker.
    fused: float = 0.5
    cosine: float = 0
    logit: float = 0
    narrowed_from: "Excerpt | None" = None

    @property
    def whole(self) -> "Excerpt":
        """The passage that the search found."""
        return self.narrowed_from or self

    @property
    def key(self) -> PassageKey:
        return self.version, self.chunk

    @property
    def merit(self) -> float:
        return self.logit + _FIRST_STAGE_WEIGHT * (self.fused - 0.5)

    @property
    def relevance(self) -> float:
        return round(1 / (1 + math.exp(-self.merit / 3)), 4)

    def as_passage(self) -> Passage:
        return Passage.model_validate({"text": self.text, **self._origin((self.start, self.end))})

    def as_lead(self, within: "Excerpt") -> Lead:
        fields = self._origin((within.start, within.end)) | {"place": self.outline.place(self.start)}
        return Lead.model_validate({"text": within.text, "quote": self.outline.text[self.start : self.end], **fields})

    @property
    def in_its_paragraphs(self) -> "Excerpt":
        """Its passage, which is widened to whole paragraphs where that keeps it short."""
        outline, whole = self.outline, self.whole
        start, end = min(self.start, whole.start), max(self.end, whole.end)
        around = outline.blocks[outline.block_at(start)].start, outline.blocks[outline.block_at(end - 1)].end
        return self.narrowed(around if around[1] - around[0] <= _LONGEST_LEAD else (start, end))

    def citations(self) -> list[Citation]:
        """Its quote, after that of each lead-in that it hangs from."""
        return [
            Citation.model_validate({"quote": self.outline.text[slice(*span)], **self._origin(span)})
            for span in (*self.lead_ins, (self.start, self.end))
        ]

    def _origin(self, span: Span) -> dict[str, object]:
        passage = {"source": self.source, "version": self.version, "chunk": self.chunk, "relevance": self.relevance}
        return {**passage, "place": self.outline.place(span[0]), "start": span[0], "end": span[1], "url": self.url}

    @property
    def headings(self) -> tuple[str, ...]:
        return self.outline.blocks[self.block].headings

    @property
    def kind(self) -> str:
        return self.outline.blocks[self.block].kind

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
        return self.kind == "row"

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
            return state_of_row(self.headers, outline.cell_texts(self.block), ticked)
        if field := self.field:
            return field.state
        # The box of an HTML tag in Markdown is seen only in the plain text.
        return "open" if starts_unticked(self.sentence) or is_left_empty(self.sentence) else "yes"

    @property
    def replied_label(self) -> str:
        """The question or statement, if boxes for "Yes" and "No" stand beside it."""
        outline, block = self.outline, self.outline.blocks[self.block]
        if self.is_row:
            is_replied = has_replies(self.headers, outline.cell_texts(self.block))
            label = max(map(outline.plain, outline.cells(self.block)), key=len) if is_replied else ""
        else:
            span = self.field.label if self.field else None
            label = outline.plain(span) or "".join(block.headings[-1:]) if span else ""
        # Of several sentences, a "No" denies only the one that asks.
        sentences = [label[start:end] for start, end in sentence_spans(label, 0, len(label))]
        asking = [each for each in sentences if each.endswith("?")] or sentences
        return asking[-1] if any(map(str.isalpha, label)) else ""

    @property
    def headers(self) -> list[str]:
        parent = self.outline.blocks[self.block].parent
        return [] if parent is None else [*map(self.outline.plain, self.outline.cells(parent))]

    @property
    def lead_ins(self) -> list[Span]:
        return self.outline.lead_ins(self.block)

    @property
    def topic(self) -> str:
        """The first and last heading without their numbers, or else the file's name."""
        headings = self.headings
        # A row's last heading may be its table's title.
        inner = headings[1:][-2:] if self.is_row else headings[1:][-1:]
        names = map(unnumbered, headings[:1] + inner)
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

    @property
    def code(self) -> str:
        """The span with its own lines and indentation, less the margin that they share."""
        text = self.outline.text
        margin = text[text.rfind("\n", 0, self.start) + 1 : self.start]
        return dedent(margin * margin.isspace() + text[self.start : self.end].replace("\r", "")).rstrip()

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
        is_bare_item = self.kind == "item" and not self.lead_ins
        is_title = bool(re.search(r"\d|[A-Z]", "".join(self.plain.split()[:2])[1:])) or len(self.plain.split()) < 4
        return is_bare_item and is_title and self.plain[-1:] not in ".!" and not AUXILIARIES & set(words(self.plain))

    def narrowed(self, span: Span) -> "Excerpt":
        return replace(self, start=span[0], end=span[1], narrowed_from=self.whole)

    def statements(self) -> list["Excerpt"]:
        """Each sentence, list item or table row in the span."""
        return [
            self.narrowed((max(start, self.start), min(end, self.end)))
            for index in self.blocks
            for start, end in self.outline.sentences(index)
            if start < self.end and end > self.start
        ]


def unnumbered(heading: str) -> str:
    return re.sub(r"^\d{1,2}(\.\d+)*\.?\s+", "", heading)


def _beside(header: str, outline: Outline, cell: Span) -> tuple[str, list[int]]:
    piece, positions = outline.plain_with_offsets(cell)
    if (said := cell_as_said(header, piece)) is not None:
        return said, [cell[0]] * len(said)
    label = f"{header}: " if header and piece else ""
    return label + piece, [cell[0]] * len(label) + positions
