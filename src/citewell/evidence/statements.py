"""The statements that claims are held to: sentences, list items, table rows and JSON fields."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from citewell.documents.excerpt import Excerpt
from citewell.documents.forms import with_plain_denials
from citewell.documents.orders import is_under_orders
from citewell.domain import Citation
from citewell.language.quantities import Quantity, respelled, stated
from citewell.language.restating import claim_of
from citewell.language.words import stems

_LONG_SENTENCE = 300
# Text in lower case, or with its spacing lost, hides its sentence ends from the usual rules.
_RUN_ON = re.compile(r"\S.*?(?:(?<=\w{3}| [^\s.]{2})\s?[.!?](?=\s)|$)", re.DOTALL)


@dataclass(frozen=True, eq=False)
class Statement:
    """A quote as a model reads it. `setting` is what gives `text` its meaning: its heading and its lead-ins."""

    quote: Excerpt
    text: str
    setting: tuple[str, ...] = ()

    @cached_property
    def in_setting(self) -> str:
        return respelled(" ".join([*self.setting, self.text]))

    @cached_property
    def terms(self) -> set[str]:
        return stems(self.in_setting)

    @cached_property
    def quantities(self) -> list[Quantity]:
        return stated(self.in_setting)


def statements_in(passages: Iterable[Excerpt], *, is_named: bool = True) -> list[Statement]:
    """Without orders to an AI and unticked boxes. Where a source `is_named`, its name stands in for a heading."""
    quotes = [quote for passage in passages for quote in passage.statements() if not is_under_orders(quote)]
    return [statement for quote in quotes for statement in _statements_of(quote, is_named)]


def pieces_of(statements: Sequence[Statement]) -> Iterator[str]:
    """The statements in turn, each after whatever of its setting the one before did not have."""
    before: tuple[str, ...] = ()
    for statement in statements:
        yield from (piece for piece in statement.setting if piece not in before)
        yield statement.text
        before = *statement.setting, statement.text


def premise_of(evidence: Sequence[Statement]) -> str:
    return " ".join(pieces_of(evidence))


def citations_of(quotes: Iterable[Excerpt]) -> list[Citation]:
    distinct: dict[tuple[str, str, int, int], Citation] = {}
    for each in (citation for quote in quotes for citation in quote.citations()):
        distinct.setdefault((each.source, each.version, each.start, each.end), each)
    return [*distinct.values()]


def _statements_of(quote: Excerpt, is_named: bool) -> Iterator[Statement]:
    heading = (f"{quote.topic}:",) if quote.headings or (is_named and quote.source) else ()
    if quote.state != "open" and (label := quote.replied_label):
        yield Statement(quote, "It is not true that " * (quote.state == "no") + claim_of(label), heading)
    if quote.state != "yes":
        return
    if quote.is_row:
        yield from [Statement(quote, with_plain_denials(quote.plain), heading)] if quote.plain else []
        return
    setting = *heading, *(with_full_stop(quote.outline.plain(span)) for span in quote.lead_ins)
    pieces = [quote]
    if quote.end - quote.start > _LONG_SENTENCE and not quote.field:
        pieces = [quote.narrowed(each.span()) for each in _RUN_ON.finditer(quote.outline.text, quote.start, quote.end)]
    yield from (Statement(each, with_full_stop(text), setting) for each in pieces if (text := each.sentence.strip()))


def with_full_stop(text: str) -> str:
    return text + "." if text[-1:].isalnum() else text
