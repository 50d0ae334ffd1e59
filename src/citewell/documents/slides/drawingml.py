"""The paragraphs and tables of a PowerPoint shape."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from citewell.documents.numerals import Level
from citewell.documents.slides.deck import plain_text
from citewell.documents.slides.text import Paragraph, Run, in_its_font
from citewell.documents.tables import RawRow
from citewell.documents.word.equations import equation_text

ON = "1", "true"

_STYLES = {"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman"}
_STYLES |= {"circleNum": "Circle", "ea1": "chinese"}
_PATTERNS = {"ParenBoth": "(%)", "ParenR": "%)", "Period": "%."}


def name_of(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def paragraphs_in(body: Any, inherited: Sequence[Any] = ()) -> list[Paragraph]:
    """`inherited` are the list styles of its layout and its master, nearest first."""
    found = []
    for element in body.iterfind("{*}p") if body is not None else ():
        own = element.findall("{*}pPr")
        depth = min(max(int(own[0].get("lvl", 0)), 0), 8) if own else 0
        styles = [*body.iterfind("{*}lstStyle"), *inherited]
        settings = [*own, *(each for style in styles for each in style.iterfind(f"{{*}}lvl{depth + 1}pPr"))]
        defaults = [each for setting in settings for each in setting.iterfind("{*}defRPr")]
        found.append(Paragraph([*_runs(element, defaults)], depth, _marker(settings)))
    return found


def table_rows(table: Any) -> Iterator[RawRow]:
    cells = [row.findall("{*}tc") for row in table.iterfind("{*}tr")]
    texts = [[plain_text(paragraphs_in(cell.find("{*}txBody"))) for cell in row] for row in cells]
    has_header = any(each.get("firstRow") in ON for each in table.iterfind("{*}tblPr"))
    for top, row in enumerate(cells):
        for left, cell in enumerate(row):
            if cell.get("hMerge") not in ON and cell.get("vMerge") not in ON:
                for covered in texts[top : top + int(cell.get("rowSpan", 1))]:
                    right = min(left + int(cell.get("gridSpan", 1)), len(covered))
                    covered[left:right] = [texts[top][left]] * (right - left)
        # Every new table is styled as having a header, so that says little of one with two columns.
        is_marked = top == 0 and has_header and len(row) > 2
        yield RawRow(texts[top], is_marked=is_marked, is_merged=any(int(cell.get("gridSpan", 1)) > 1 for cell in row))


def _runs(paragraph: Any, defaults: Sequence[Any]) -> Iterator[Run]:
    for child in paragraph.iterchildren("*"):
        name, settings = name_of(child), [*child.iterfind("{*}rPr"), *defaults]
        if name == "br":
            yield Run("\n")
        elif name == "m":
            yield Run(equation_text(child))
        elif name == "AlternateContent":
            yield from next(filter(None, ([*_runs(each, defaults)] for each in child)), [])
        elif name in ("r", "fld") and child.get("type") != "slidenum" and _shows(settings):
            is_raised = not _first(settings, ".", "baseline").startswith(("-", "0")) and bool(
                _first(settings, ".", "baseline")
            )
            # The font for symbols holds only for characters of the private area.
            for at, text in enumerate(re.split("([\uf000-\uf0ff]+)", child.findtext("{*}t", ""))):
                font = (at % 2 and _first(settings, "{*}sym", "typeface")) or _first(settings, "{*}latin", "typeface")
                yield Run(text, font, is_raised)


def _shows(settings: Sequence[Any]) -> bool:
    is_clear = any(
        each.find("{*}noFill") is not None and each.find("{*}ln/{*}solidFill") is None for each in settings[:1]
    )
    return not is_clear and _first(settings, ".", "strike") in ("", "noStrike")


def _marker(settings: Sequence[Any]) -> Level | None:
    kinds = (
        each for setting in settings for each in setting if name_of(each) in ("buNone", "buChar", "buAutoNum", "buBlip")
    )
    if (bullet := next(kinds, None)) is None or name_of(bullet) == "buNone":
        return None
    if name_of(bullet) != "buAutoNum":
        return Level(in_its_font(bullet.get("char", "•"), _first(settings, "{*}buFont", "typeface")), "bullet")
    scheme = bullet.get("type", "")
    pattern = next((pattern for end, pattern in _PATTERNS.items() if scheme.endswith(end)), "%")
    style = next((style for start, style in _STYLES.items() if scheme.startswith(start)), "decimal")
    return Level(pattern, style, int(bullet.get("startAt", 1)))


def _first(settings: Sequence[Any], path: str, attribute: str) -> str:
    values = (each.get(attribute) for setting in settings for each in setting.iterfind(path))
    return next(filter(None, values), "")
