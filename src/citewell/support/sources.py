"""The statements that claims are held to: sentences, list items, table rows and JSON fields."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from citewell.documents.formats import MAX_TEXT_BYTES
from citewell.documents.isolated import read_file
from citewell.documents.orders import gives_orders, is_under_orders
from citewell.documents.outline import Block, Outline, Span
from citewell.documents.passages import Excerpt, cut_passages
from citewell.documents.text import outline_of
from citewell.domain import Citation
from citewell.english import stems
from citewell.errors import UsageError
from citewell.retrieval.search import Hit
from citewell.support.particulars import respelled, stated_figures
from citewell.support.records import fields_of, is_json

_LONG_SENTENCE = 300
# Text in lower case, or with its spacing lost, hides its sentence ends from the usual rules.
_RUN_ON = re.compile(r"\S.*?(?:(?<=\w{3}| [^\s.]{2})\s?[.!?](?=\s)|$)", re.DOTALL)
_DENYING_CELL = re.compile(r"(?:^|(?<=, ))([^:,]+): (?:no|false|not included|[✗✘❌])(?=[,.](?: |$))", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Statement:
    """`setting` is what gives `text` its meaning: its heading and its lead-ins. An order to an AI is no evidence."""

    hit: Hit
    span: Span
    text: str
    setting: tuple[str, ...] = ()
    lead_ins: tuple[Span, ...] = ()
    is_order: bool = False

    @property
    def excerpt(self) -> Excerpt:
        return self.hit.excerpt.narrowed(self.span)

    @cached_property
    def in_setting(self) -> str:
        return respelled(" ".join([*self.setting, self.text]))

    @cached_property
    def terms(self) -> set[str]:
        return stems(self.in_setting) | stated_figures(" ".join([*self.setting, self.text]))


def statements_in(hits: Sequence[Hit]) -> list[Statement]:
    return [statement for statement in statements_and_orders_in(hits) if not statement.is_order]


def statements_and_orders_in(hits: Sequence[Hit]) -> list[Statement]:
    return [statement for hit in hits for statement in _statements(hit, has_own_name=True)]


def context_statements(contexts: Sequence[str | os.PathLike[str]]) -> list[Statement]:
    """The statements of texts and files that are not in the store. A text is cited as "context 1", and so on."""
    found: list[Statement] = []
    for number, context in enumerate(contexts, 1):
        source = f"context {number}" if isinstance(context, str) else Path(context).name
        outline = _outline(context) if isinstance(context, str) else read_file(Path(context))
        version = hashlib.sha256(outline.text.encode()).hexdigest()
        if is_json(outline.text):
            whole = Outline(outline.text, [Block("code", 0, len(outline.text))])
            hit = Hit.unranked(Excerpt(whole, source, 0, len(whole.text)), version, 1)
            found += [
                Statement(hit, span, _closed(said), (f"{path}:",) * bool(path), is_order=gives_orders(said))
                for span, path, said in fields_of(whole.text)
            ]
            continue
        for chunk, span in enumerate(cut_passages(outline), 1):
            found += _statements(Hit.unranked(Excerpt(outline, source, *span), version, chunk), has_own_name=False)
    if not any(os.fspath(context).strip() for context in contexts):
        raise UsageError("The context is empty. Give the sources' text, or leave it out to use the collection.")
    return found


def pieces_of(statements: Sequence[Statement]) -> Iterator[str]:
    """The statements in turn, each after whatever of its setting the one before did not have."""
    before: tuple[str, ...] = ()
    for statement in statements:
        yield from (piece for piece in statement.setting if piece not in before)
        yield statement.text
        before = *statement.setting, statement.text


def premise_of(evidence: Sequence[Statement]) -> str:
    return respelled(" ".join(pieces_of(evidence)))


def citations_of(evidence: Sequence[Statement]) -> list[Citation]:
    quotes = {
        (statement.hit.version, span): statement.hit.cite(*span)
        for statement in evidence
        for span in (*statement.lead_ins, statement.span)
    }
    return list(quotes.values())


def _statements(hit: Hit, *, has_own_name: bool) -> Iterator[Statement]:
    outline = hit.excerpt.outline
    for excerpt in hit.excerpt.statements():
        lead_ins, is_order = (*excerpt.lead_ins,), is_under_orders(excerpt)
        block = outline.blocks[excerpt.block]
        heading = [f"{excerpt.topic}:"] if block.headings or (has_own_name and excerpt.source) else []
        if block.kind == "row":
            if excerpt.plain:
                yield Statement(
                    hit, (excerpt.start, excerpt.end), _as_said(excerpt.plain), (*heading,), lead_ins, is_order
                )
            continue
        setting = *heading, *(_closed(outline.plain(span)) for span in excerpt.lead_ins)
        spans = [(excerpt.start, excerpt.end)]
        if excerpt.end - excerpt.start > _LONG_SENTENCE:
            spans = [piece.span() for piece in _RUN_ON.finditer(outline.text, excerpt.start, excerpt.end)]
        for span in spans:
            if text := outline.plain(span).strip():
                yield Statement(hit, span, _closed(text), setting, lead_ins, is_order)


def _as_said(row: str) -> str:
    """The checker overlooks the "No" of "SSO: No", but not that of "no SSO"."""
    return _DENYING_CELL.sub(r"no \1", row)


def _closed(text: str) -> str:
    return text + "." if text[-1:].isalnum() else text


def _outline(context: str) -> Outline:
    if len(context) > MAX_TEXT_BYTES:
        raise UsageError(f"A context has {len(context):,} characters, and the limit is {MAX_TEXT_BYTES:,}. Shorten it.")
    return outline_of(context.encode(errors="replace").decode(), markdown=True)
