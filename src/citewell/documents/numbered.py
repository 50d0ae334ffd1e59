"""Excerpts as a chat model reads them: each document's whole sentences, in order, under their headings."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from citewell.documents.excerpt import Excerpt
from citewell.documents.forms import has_box
from citewell.documents.orders import is_under_orders
from citewell.documents.outline import Span
from citewell.language.quantities import YEAR

# Text with no full stops may be one endless sentence. Of that, only the passage's own stretch is shown.
_LONGEST_SENTENCE = 2_500
_OPENING_SENTENCES, _OPENING_CHARACTERS, _LONGEST_DATELINE = 2, 240, 160
_LOOKS_LIKE_AN_ID = re.compile(r"\[(s\d+)\]")


class NumberedText:
    """`documents` is for the model, and `sentences` says what each id in it stands for."""

    def __init__(self, excerpts: Iterable[Excerpt]) -> None:
        self.excerpts = [*excerpts]
        self.sentences: dict[str, Excerpt] = {}
        self.documents: list[dict[str, str]] = []
        self._ids: dict[tuple[str, int], str] = {}
        for sentences in by_document(self.excerpts):
            ids = {each.start: f"s{number}" for number, each in enumerate(sentences, len(self.sentences) + 1)}
            self.sentences |= {ids[each.start]: each for each in sentences}
            self._ids |= {(each.version, each.start): ids[each.start] for each in sentences}
            self.documents.append({"path": sentences[0].source, "text": as_it_reads(sentences, ids)})

    def ids_of(self, quotes: Iterable[Excerpt]) -> list[str]:
        found = (self._ids.get((each.version, each.start)) for quote in quotes for each in sentences_of(quote))
        return [*dict.fromkeys(filter(None, found))]


def by_document(excerpts: Iterable[Excerpt]) -> list[list[Excerpt]]:
    """Each document's sentences in order, with the lead-ins that they hang from and without orders to an AI."""
    documents: dict[str, dict[int, Excerpt]] = {}
    for sentence in (each for excerpt in excerpts for each in sentences_of(excerpt) if not is_under_orders(each)):
        known = documents.setdefault(sentence.version, {})
        for each in sentence, *map(sentence.narrowed, sentence.lead_ins):
            if each.start not in known and _shown(each):
                known[each.start] = each
    return [[known[start] for start in sorted(known)] for known in documents.values() if known]


def sentences_of(excerpt: Excerpt) -> list[Excerpt]:
    """A sentence that the excerpt cuts is given whole."""
    spans = (span for block in excerpt.blocks for span in excerpt.outline.sentences(block))
    return [
        excerpt.narrowed(
            (start, end) if end - start <= _LONGEST_SENTENCE else (max(start, excerpt.start), min(end, excerpt.end))
        )
        for start, end in spans
        if start < excerpt.end and end > excerpt.start
    ]


def opening_of(first: Iterable[Excerpt]) -> list[Excerpt]:
    """Of a document's first passages, the sentences that say what it is about, and the line that dates it."""
    sentences = [each for passage in first for each in sentences_of(passage)]
    end = sentences[0].start + _OPENING_CHARACTERS if sentences else 0
    dated = (each for each in sentences if len(each.sentence) <= _LONGEST_DATELINE and YEAR.search(each.sentence))
    return [*(each for each in sentences[:_OPENING_SENTENCES] if each.end <= end), *islice(dated, 1)]


def as_it_reads(sentences: Iterable[Excerpt], ids: Mapping[int, str] | None = None) -> str:
    """One document's sentences, a block to a line. `ids` go by a sentence's offset."""
    return "".join(_pieces(sentences, ids or {})).strip()


def marker_of(sentence: Excerpt) -> str:
    """An item's bullet or number, with its indentation."""
    text, start = sentence.outline.text, sentence.outline.blocks[sentence.block].start
    return text[text.rfind("\n", 0, start) + 1 : start][-20:] if sentence.kind == "item" else ""


def _pieces(sentences: Iterable[Excerpt], ids: Mapping[int, str]) -> Iterator[str]:
    before: Excerpt | None = None
    for each in sentences:
        is_next = before is not None and _span_after(before) == (each.start, each.end)
        yield "\n…" * bool(before and not is_next)
        if each.headings != (before.headings if before else ()):
            shared = next((at for at, pair in enumerate(_paired(before, each)) if pair[0] != pair[1]), 0)
            yield "".join(f"\n{'#' * (at + 1)} {_escaped(name)}" for at, name in [*enumerate(each.headings)][shared:])
        yield " " if before and is_next and before.block == each.block else f"\n{marker_of(each)}"
        yield (f"[{ids[each.start]}] " if ids else "") + _escaped(_shown(each))
        before = each


def _paired(before: Excerpt | None, sentence: Excerpt) -> Iterator[tuple[str, str]]:
    return zip([*(before.headings if before else ()), ""], sentence.headings, strict=False)


def _span_after(sentence: Excerpt) -> Span | None:
    outline = sentence.outline
    blocks = range(sentence.block, len(outline.blocks))
    return next((span for block in blocks for span in outline.sentences(block) if span[0] >= sentence.end), None)


def _shown(sentence: Excerpt) -> str:
    """Without markup. Code keeps its lines, and a form its boxes."""
    outline = sentence.outline
    typed = outline.text[sentence.start : sentence.end]
    if sentence.kind == "code" or has_box(typed):
        return typed
    return (
        f"| {' | '.join(map(outline.plain, outline.cells(sentence.block)))} |" if sentence.is_row else sentence.sentence
    )


def _escaped(text: str) -> str:
    return _LOOKS_LIKE_AN_ID.sub(r"(\1)", text)
