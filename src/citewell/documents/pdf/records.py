"""Keeps each amount or entry with its own label, where the lines of a receipt or a form make no table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from citewell.documents.forms import EMPTY_FIELD, TICKED, UNTICKED
from citewell.documents.pdf.strips import Strip, joined
from citewell.documents.tables import RawRow, is_figure
from citewell.language.words import STOP_WORDS

# A till adds a letter or a star for the rate of tax.
_AMOUNT = re.compile(
    r"(?<!\S)[-−(]?(?:(?:[A-Z]{0,3}[$€£¥₹]|[A-Z]{3}) ?-?\d[\d,.']*|\d[\d,.']*[.,]\d\d)\)?-?"
    r"(?: ?(?:[$€£¥₹*]|[A-Z]{1,3}))?$"
)
_TILL = re.compile(r"sub ?-?total|change\b|cash$|(?:sales tax|tax|vat) ?[(@\d]", re.IGNORECASE)
_PRICE_HEADER = re.compile(
    r"amount|price|total|cost|value|fee|sum|charge|\d{4}|[$€£¥₹]|(?-i:^[A-Z]{3}$)", re.IGNORECASE
)
_BOXES = TICKED, UNTICKED
_LONGEST_LABEL = 80


def records_in(line: Sequence[Strip], neighbours: Sequence[Strip]) -> Iterator[Strip]:
    """A line as one strip, or one for each of its fields. `neighbours` end the lines above and below it."""
    if any(strip.is_entry for strip in line):
        start = 0
        for at, strip in enumerate(line, 1):
            if at == len(line) or _ends_field(line[start:at], line[at]):
                is_open = strip.text.split()[-1] in STOP_WORDS or not (len(line) > 1 or _ends_in_entry(strip))
                yield _labelled(line[start:at], is_record=not is_open)
                start = at
    elif len(line) > 1 and (_AMOUNT.fullmatch(line[-1].text) or is_figure(line[-1].text)) and _is_label(line[-2].text):
        yield _labelled(line, is_record=True)
    else:
        whole = joined(line)
        is_priced = (
            bool(_AMOUNT.search(whole.text)) and not whole.text.endswith((".", ",")) and not whole.text[0].islower()
        )
        is_listed = any(_AMOUNT.search(other.text) and not other.text.endswith((".", ",")) for other in neighbours)
        yield replace(whole, is_record=is_priced and is_listed and len(whole.text) <= _LONGEST_LABEL)


def without_totals(rows: Sequence[RawRow]) -> tuple[Sequence[RawRow], list[tuple[RawRow, str]]]:
    """An invoice's totals stand under no header. Each comes with what it says."""
    last = len(rows)
    while last > 2 and _is_total(rows[last - 1]):
        last -= 1
    return rows[:last], [(row, f"{row.cells[min(row.filled)].rstrip(':')}: {row.cells[-1]}") for row in rows[last:]]


def lacks_header(rows: Sequence[RawRow]) -> bool:
    """A receipt may start with "Server  Ann", which looks like a header over its figures."""
    is_receipt = len(rows) > 2 and len(rows[0].cells) == 2 and any(_TILL.match(row.cells[0]) for row in rows)
    return is_receipt and not (rows[0].is_marked or rows[0].figures or _PRICE_HEADER.search(rows[0].cells[1]))


def _is_total(row: RawRow) -> bool:
    """Its label stands in the column of a quantity or a price, and is neither."""
    labels = {*row.cells[:-1]} - {""}
    is_alone = len(row.cells) > 2 and len(labels) == 1 and any(row.cells[1:-1]) and (row.is_merged or not row.cells[0])
    return is_alone and _has_words(*labels) and bool(_AMOUNT.fullmatch(row.cells[-1]))


def _ends_field(field: Sequence[Strip], following: Strip) -> bool:
    """The choices of one question stay together."""
    is_label = following.text.endswith(":") or ": " in following.text
    is_label |= (
        following.text[0].isupper() and not following.is_entry and not any(box in field[-1].text for box in _BOXES)
    )
    return is_label and any(strip.is_entry for strip in field)


def _ends_in_entry(strip: Strip) -> bool:
    return strip.text.endswith((*_BOXES, EMPTY_FIELD)) or ": " in strip.text


def _labelled(strips: Sequence[Strip], *, is_record: bool) -> Strip:
    text = strips[0].text
    for before, strip in pairwise(strips):
        is_value = strip.is_entry or strip is strips[-1]
        text += (_joint(before.text, strip.text, text) if is_value and not before.is_entry else " ") + strip.text
    return replace(joined(strips), text=text, is_record=is_record)


def _joint(before: str, value: str, so_far: str) -> str:
    is_bare = not before.endswith((":", "?", ".", "=", *"$€£¥₹")) and before.split()[-1] not in STOP_WORDS
    is_choice = any(box in before for box in _BOXES) or value in _BOXES
    return ": " if is_bare and not is_choice and ": " not in so_far and _has_words(so_far) else " "


def _has_words(text: str) -> bool:
    return bool(re.search(r"[^\W\d_]{2}", text))


def _is_label(text: str) -> bool:
    return _has_words(text) and not text.endswith(",")
