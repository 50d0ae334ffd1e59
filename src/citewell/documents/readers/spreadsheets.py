"""Reads XLSX and CSV files as tables, whose rows keep their numbers."""

import re
from collections import Counter
from collections.abc import Iterator

from citewell.documents.composer import Composer
from citewell.documents.decoding import decode_text
from citewell.documents.formats import Reading
from citewell.documents.outline import Outline
from citewell.documents.separated import LINES_TRIED, Lines, separated
from citewell.documents.tables import RawRow
from citewell.documents.workbook.grid import Grid
from citewell.english import counted
from citewell.errors import DocumentError

MAX_ROWS = 100_000

_DEFAULT_NAME = re.compile(r"(?:Sheet|Tabelle|Feuil|Hoja|Blad) ?\d*")


def read_xlsx(data: bytes, reading: Reading) -> Outline:
    from citewell.documents.workbook.reading import read_grids

    grids, composer = read_grids(data), Composer()
    _check_length(sum(len(grid.rows) for grid in grids))
    for grid in grids:
        if grid.is_hidden:
            composer.warnings += [f"the hidden sheet {grid.name} was not read"] if grid.rows else []
            continue
        composer.at(sheet=grid.name)
        composer.heading(1, "" if not grid.rows or _DEFAULT_NAME.fullmatch(grid.name or "") else grid.name or "")
        composer.grid([*_rows(grid)], has_header=True)
        if unsaved := len(grid.unsaved_formulas):
            composer.warnings.append(
                f"no saved result for {counted(unsaved, 'formula')} in {grid.name}. Open the file and save it again"
            )
    return composer.outline()


def read_csv(data: bytes, reading: Reading) -> Outline:
    text, composer = decode_text(data), Composer()
    _check_length(text.count("\n") // 20)  # before parsing; a cell may have many lines
    lines, separator, _ = separated(text, _fit)
    _check_length(len(lines))
    _check_widths(lines, separator)
    composer.grid([RawRow(line, {"row": number}) for number, line in enumerate(lines, 1)], has_header=True)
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


def _check_length(rows: int) -> None:
    if rows > MAX_ROWS:
        raise DocumentError(f"more than {MAX_ROWS:,} rows, which is the limit. Split it")


def _rows(grid: Grid) -> Iterator[RawRow]:
    columns = sorted({column for cells in grid.rows.values() for column in cells})
    rows, spanning = {number: dict(cells) for number, cells in grid.rows.items()}, set()
    for area in grid.merged:
        if text := grid.text(area.top, area.left):
            covered = [column for column in columns if area.left <= column <= area.right]
            for number in rows.keys() & range(area.top, min(area.bottom, area.top + MAX_ROWS) + 1):
                rows[number] |= dict.fromkeys(covered, text)
                spanning |= {number} if len(covered) > 1 else set()
    # One empty column stays where there were any, since it sets groups of columns apart.
    kept = sorted({*columns, *(column + 1 for column in columns)})
    for number in sorted(rows):
        if number - 1 not in rows:
            yield RawRow([])
        cells = ["" if (number, column) in grid.struck else rows[number].get(column, "") for column in kept]
        yield RawRow(cells, {"row": number}, number in grid.bold_rows, number in spanning)
