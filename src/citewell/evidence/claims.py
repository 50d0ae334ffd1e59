"""Splits a text into claims, each worded so that it can be judged alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from citewell.documents.excerpt import Excerpt
from citewell.documents.outline import Outline, Span
from citewell.documents.text import outline_of
from citewell.evidence.framing import asserted
from citewell.language.words import AUXILIARIES, denies, words

_HEADING_MARK = re.compile(r"^ {0,3}#{1,6}(?=\s)", re.MULTILINE)
_SHORTEST_SENTENCE = 6
_LONGEST_LABEL = 4
_PRONOUN = re.compile(r"(?:It|He|She|They)\b(?!['’]| (?:\w+ ){1,3}(?:to|that)\b)")
_SUBJECT = re.compile(
    rf"((?:(?:The|Our|Your) )?(?:[A-Z][\w'’-]* ){{1,3}}(?:[a-z]+ )??)"
    rf"(?:{'|'.join(sorted(AUXILIARIES))}|[a-z]+(?:s|ed)) "
)


class Assertion(NamedTuple):
    """`text` is as written, and `bare` without its framing. `statement` adds what it takes from earlier lines."""

    text: str
    span: Span
    bare: str
    statement: str
    is_label: bool = False


def split_claims(text: str) -> list[Assertion]:
    # A heading may claim something too, so it is read as a line of text.
    outline = outline_of(_HEADING_MARK.sub(lambda mark: " " * len(mark[0]), text), markdown=True)
    return [claim for index in range(len(outline.blocks)) for claim in _claims_in(outline, index)]


def _claims_in(outline: Outline, index: int) -> Iterator[Assertion]:
    subject = None
    for position, span in enumerate(outline.sentences(index)):
        excerpt = Excerpt(outline, "", *span)
        bare = statement = asserted(excerpt.plain if excerpt.is_row else excerpt.sentence)
        if not statement:
            continue
        if subject and _PRONOUN.match(statement):
            statement = subject + _PRONOUN.sub("", statement, count=1)
        else:
            named = _SUBJECT.match(statement)
            subject = named[1].strip() if named else None
        is_item = excerpt.kind == "item"
        is_label = _is_label(statement, is_item, is_alone=len(outline.blocks) == 1)
        if position == 0 and is_item and not is_label:
            statement = _under_lead_ins(excerpt, statement)
        yield Assertion(outline.text[slice(*span)], span, bare, statement, is_label)


def _is_label(statement: str, is_item: bool, *, is_alone: bool) -> bool:
    """A few words that title what follows, such as "Labour cost:"."""
    is_open = statement.endswith(":") or (statement[-1].isalpha() and not is_item and not is_alone)
    is_short = len(words(statement)) <= _LONGEST_LABEL and not AUXILIARIES & set(words(statement))
    return is_open and is_short and not denies(statement)


def _under_lead_ins(item: Excerpt, statement: str) -> str:
    """An item that is no sentence is completed by its lead-in, and any item is bound by one that denies."""
    is_sentence = statement[-1] in ".!" and len(statement.split()) >= _SHORTEST_SENTENCE
    lead_ins = [asserted(item.outline.plain(span)) for span in item.lead_ins[-1:]]
    return " ".join([*(lead for lead in lead_ins if lead and (denies(lead) or not is_sentence)), statement])
