"""Reads the cells of an XLS workbook, as Excel 97 to 2003 saved them."""

import io
from itertools import pairwise, repeat
from typing import Any

import xlrd

from citewell.documents.formats import Reading
from citewell.documents.workbook import biff
from citewell.documents.workbook.grid import Area, Grid
from citewell.documents.workbook.number_formats import GENERAL, built_in, is_date_format
from citewell.documents.workbook.painting import WHITE, Font, Painter, Runs, Style

_BIFF5, _BIFF8, _FIRST_OWN_FORMAT, _SOLID, _BOLD = 50, 80, 164, 1, 700
# In twentieths of a point, and in 256ths of a character.
_LEAST_HEIGHT, _LEAST_WIDTH = 40, 77


def read_binary_grids(stream: bytes, reading: Reading) -> list[Grid]:
    book = xlrd.open_workbook(file_contents=stream, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    fonts = [_font(book, font) for font in book.font_list]
    styles = [_style(book, style, fonts) for style in book.xf_list]
    extras = biff.sheet_records(stream) if book.biff_version >= _BIFF8 else repeat([])
    grids = []
    for sheet, records in zip(book.sheets(), extras, strict=False):
        grid = _structure(sheet)
        grid.filtered_rows = _under_filter(book, sheet, grid.hidden_rows) if biff.is_filtered(records) else set()
        painter = Painter(
            grid, biff.recoloured(records), bool(book.datemode), bool(sheet.show_zero_values), reading.on_progress
        )
        _add_cells(painter, sheet, styles, fonts)
        biff.add_drawings(grid, records)
        grids.append(grid)
    return grids


def _structure(sheet: Any) -> Grid:
    rows, columns = sheet.rowinfo_map.items(), sheet.colinfo_map.items()
    return Grid(
        sheet.name,
        {},
        is_hidden=bool(sheet.visibility),
        hidden_rows={at + 1 for at, row in rows if row.hidden or (row.height_mismatch and row.height < _LEAST_HEIGHT)},
        hidden_columns={at + 1 for at, column in columns if column.hidden or column.width < _LEAST_WIDTH},
        merged=[Area(left + 1, top + 1, right, bottom) for top, bottom, left, right in sheet.merged_cells],
        text_boxes=[((at[0] + 1, at[1] + 1), note.text) for at, note in sheet.cell_note_map.items() if note.show],
    )


def _under_filter(book: Any, sheet: Any, hidden_rows: set[int]) -> set[int]:
    for name in book.name_map.get("_filterdatabase", []):
        if name.scope == sheet.number and name.result and name.result.kind == xlrd.oREF:
            _, _, top, bottom, _, _ = name.result.value[0].coords
            return {row for row in hidden_rows if top < row <= bottom}
    return {*hidden_rows}


def _add_cells(painter: Painter, sheet: Any, styles: list[Style], fonts: list[Font]) -> None:
    for row in range(sheet.nrows):
        for column, (kind, value) in enumerate(zip(sheet.row_types(row), sheet.row_values(row), strict=True)):
            if kind in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
                continue
            cell, index = (row + 1, column + 1), sheet.cell_xf_index(row, column)
            style = styles[index] if index < len(styles) else Style()
            if kind == xlrd.XL_CELL_TEXT:
                painter.text(cell, _runs(value, sheet.rich_text_runlist_map.get((row, column), []), fonts), style)
            elif kind == xlrd.XL_CELL_BOOLEAN:
                painter.truth(cell, bool(value), style)
            elif kind == xlrd.XL_CELL_ERROR:
                painter.text(cell, [(xlrd.error_text_from_code.get(value, "#N/A"), None)], style)
            else:
                painter.number(cell, value, style)


def _runs(text: str, changes: list[tuple[int, int]], fonts: list[Font]) -> Runs:
    starts = [(0, None), *((at, fonts[font]) for at, font in changes), (len(text), None)]
    return [(text[start:stop], font) for (start, font), (stop, _) in pairwise(starts) if start < stop]


def _font(book: Any, font: Any) -> Font:
    is_bold = bool(font.bold) or font.weight >= _BOLD
    return Font(font.name, is_bold, bool(font.struck_out), font.escapement == 1, _colour(book, font.colour_index))


def _style(book: Any, style: Any, fonts: list[Font]) -> Style:
    key, pattern = style.format_key, style.background.fill_pattern
    # xlrd spells a built-in date as the United States do.
    if key < _FIRST_OWN_FORMAT and book.biff_version >= _BIFF5 and is_date_format(built_in(key)):
        code = built_in(key)
    else:
        code = (book.format_map[key].format_str if key in book.format_map else None) or GENERAL
    colour = _colour(book, style.background.pattern_colour_index) if pattern == _SOLID else ""
    font = fonts[style.font_index] if style.font_index < len(fonts) else Font()
    return Style(font, code, (colour or "pattern") if pattern else WHITE)


def _colour(book: Any, index: int) -> str:
    return bytes(book.colour_map.get(index) or ()).hex().upper()
