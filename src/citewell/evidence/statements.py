"""The statements that claims are held to: sentences, list items, table rows and JSON fields."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from citewell.documents.forms import with_plain_denials
from citewell.documents.orders import is_under_orders
from citewell.documents.outline import Span
from citewell.documents.passages import Excerpt
from citewell.domain import Citation
from citewell.evidence.particulars import respelled, stated_figures
from citewell.language.statements import claim_of
from citewell.language.words import stems
from citewell.retrieval.search import Hit

_LONG_SENTENCE = 300
# Text in lower case, or with its spacing lost, hides its sentence ends from the usual rules.
_RUN_ON = re.compile(r"\S.*?(?:(?<=\w{3}| [^\s.]{2})\s?[.!?](?=\s)|$)", re.DOTALL)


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
    return [statement for hit in hits for statement in statements_of(hit, has_own_name=True)]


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


def statements_of(hit: Hit, *, has_own_name: bool) -> Iterator[Statement]:
    outline = hit.excerpt.outline
    for excerpt in hit.excerpt.statements():
        lead_ins, is_order = (*excerpt.lead_ins,), is_under_orders(excerpt)
        block = outline.blocks[excerpt.block]
        heading = [f"{excerpt.topic}:"] if block.headings or (has_own_name and excerpt.source) else []
        if excerpt.state != "open" and (label := excerpt.replied_label):
            replied = "It is not true that " * (excerpt.state == "no") + claim_of(label)
            yield Statement(hit, (excerpt.start, excerpt.end), replied, (*heading,), lead_ins, is_order)
        if excerpt.state != "yes":
            continue
        if block.kind == "row":
            if excerpt.plain:
                yield Statement(
                    hit,
                    (excerpt.start, excerpt.end),
                    with_plain_denials(excerpt.plain),
                    (*heading,),
                    lead_ins,
                    is_order,
                )
            continue
        setting = *heading, *(with_full_stop(outline.plain(span)) for span in excerpt.lead_ins)
        spans = [(excerpt.start, excerpt.end)]
        if excerpt.end - excerpt.start > _LONG_SENTENCE and not excerpt.field:
            spans = [piece.span() for piece in _RUN_ON.finditer(outline.text, excerpt.start, excerpt.end)]
        for span in spans:
            if text := outline.plain(span).strip():
                yield Statement(hit, span, with_full_stop(text), setting, lead_ins, is_order)


def with_full_stop(text: str) -> str:
    return text + "." if text[-1:].isalnum() else text
