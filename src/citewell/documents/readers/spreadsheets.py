"""Reads XLSX and CSV files as tables, whose rows keep their numbers."""

import re
from collections import Counter

from citewell.documents.composer import Composer
from citewell.documents.decoding import decoded
from citewell.documents.formats import Reading
from citewell.documents.outline import Outline
from citewell.documents.separated import LINES_TRIED, Lines, separated
from citewell.documents.symbols import with_plain_boxes
from citewell.documents.tables import RawRow
from citewell.documents.workbook.grid import check_size
from citewell.errors import DocumentError

# Around a table that was copied from a chat or a page of Markdown.
_FENCE = re.compile(r"\A```\w*(?=\n)|(?<=\n)```\s*\Z")


def read_xlsx(data: bytes, reading: Reading) -> Outline:
    from citewell.documents.workbook.opening import grids_in
    from citewell.documents.workbook.writing import outline_of

    return outline_of(grids_in(data, reading))


def read_csv(data: bytes, reading: Reading) -> Outline:
    (text, _, warnings), composer = decoded(data, reading.encoding), Composer()
    composer.warnings += warnings
    check_size(text.count("\n") // 20)  # before parsing; a cell may have many lines
    lines, separator, _ = separated(_FENCE.sub("", text), _fit)
    check_size(len(lines), len(lines) * max(map(len, lines), default=0))
    _check_widths(lines, separator)
    composer.grid(
        [RawRow([*map(with_plain_boxes, line)], {"row": number}) for number, line in enumerate(lines, 1)],
        has_header=True,
    )
    return composer.outline()


def _fit(lines: Lines, separator: str) -> tuple[int, ...]:
    """The right separator gives the most rows of one length. A decimal comma or a comma in prose does not."""
    widths = Counter(len(line) for line in lines if len(line) > 1)
    width, count = widths.most_common(1)[0] if widths else (0, 0)
    is_telling = count > 1 or sum(map(bool, lines)) == 1
    return count * is_telling, width + (separator != ","), "|;\t".find(separator)


def _check_widths(lines: list[list[str]], separator: str) -> None:
    """A separator within a value would put every later value under the wrong header."""
    widths = [len(line) for line in lines if sum(map(bool, line)) > 1]
    usual = max(widths[:LINES_TRIED], key=widths[:LINES_TRIED].count, default=0)
    if number := next((at for at, line in enumerate(lines, 1) if usual and "".join(line[usual:]).strip()), None):
        is_header = number == next(at for at, line in enumerate(lines, 1) if len(line) >= usual)
        if not is_header:
            raise DocumentError(
                f"row {number} has more cells than the rest. Put quotation marks around text with {separator!r}"
            )
