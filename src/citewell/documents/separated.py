"""Splits the text of a CSV or TSV file into cells, with whichever separator it has."""

import csv
import io
import re
from collections.abc import Callable
from typing import NamedTuple

from citewell.errors import DocumentError

LINES_TRIED = 200

_SEPARATORS = ",;\t|"
_NAMED_SEPARATOR = re.compile(r'"?sep=(.)"?(?=\n)', re.IGNORECASE)
_QUOTED_CELL = re.compile(r'(?<![^,;\t|\n])"(?:[^"]|"")*+"(?![^,;\t|\n])')

Lines = list[list[str]]


class Separated(NamedTuple):
    """`lines` are without Excel's opening "sep=" line, which `is_named` tells of."""

    lines: Lines
    separator: str
    is_named: bool


def separated(text: str, fit: Callable[[Lines, str], tuple[int, ...]]) -> Separated:
    """The separator is the one whose first lines `fit` rates highest."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text) + 1))
    sample, named = [line + "\n" for line in text.split("\n", LINES_TRIED)[:LINES_TRIED]], _NAMED_SEPARATOR.match(text)
    bare = _QUOTED_CELL.sub("", "".join(sample))

    def rating(separator: str) -> tuple[int, ...]:
        # What stands only within quoted cells, such as the bars of a quoted table, parts nothing.
        is_bare = separator in bare or not any(other in bare for other in _SEPARATORS)
        return is_bare, *fit([*csv.reader(sample, delimiter=separator, skipinitialspace=True)], separator)

    separator = named[1] if named else max(_SEPARATORS, key=rating)
    # Programs that write tabs seldom quote, so a lone quotation mark there is text.
    reader = csv.reader(io.StringIO(text), delimiter=separator, strict=separator != "\t", skipinitialspace=True)
    try:
        return Separated([*reader][bool(named) :], separator, bool(named))
    except csv.Error as exc:
        where = f"near line {reader.line_num}"
        raise DocumentError(f"its quotation marks do not pair up {where}. Save it as CSV again") from exc
