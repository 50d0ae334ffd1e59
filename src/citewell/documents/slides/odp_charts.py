"""The data of a chart in an OpenDocument file, which keeps it in a table of its own."""

import re
from typing import Any

from citewell.documents.opendocument import NAMESPACES, OpenDocument, tag
from citewell.documents.slides.charts import Series, chart_grids, formatted
from citewell.documents.slides.deck import Grid

_CELL = re.compile(r"\.\$?([A-Z]{1,2})\$?(\d+)")
_MOST_REPEATS = 1_000


def opendocument_chart(document: OpenDocument) -> list[Grid]:
    """Nothing for another kind of embedded object."""
    if (chart := document.content.find(".//chart:chart", NAMESPACES)) is None:
        return []
    table = [
        [
            cell
            for cell in row
            for _ in range(min(int(cell.get(tag("table:number-columns-repeated"), 1)), _MOST_REPEATS))
        ]
        for row in chart.iter(tag("table:table-row"))
    ]

    def cells(holders: list[Any], attribute: str, code: str | None = None) -> list[str]:
        corners = _CELL.findall(holders[0].get(tag(attribute), "")) if holders else []
        rows = [int(row) - 1 for _, row in corners]
        columns = [sum(26**at * (ord(each) - 64) for at, each in enumerate(reversed(name))) - 1 for name, _ in corners]
        lines = table[min(rows) : max(rows) + 1] if corners else []
        return [_shown(cell, code) for line in lines for cell in line[min(columns) : max(columns) + 1]]

    level, upright = (chart.findall(f".//chart:axis[@chart:dimension='{name}']", NAMESPACES) for name in "xy")
    dates = _code(document, level[0]) if level else None
    categories = cells(chart.findall(".//chart:categories", NAMESPACES), "table:cell-range-address", dates)
    series = []
    for each in chart.iter(tag("chart:series")):
        name = " ".join(cells([each], "chart:label-cell-address")) or each.get(tag("loext:label-string"), "").strip('"')
        values = cells([each], "chart:values-cell-range-address", _code(document, each))
        # A scatter chart has its x here, and a bubble chart its y and then its x.
        domains = [cells([domain], "table:cell-range-address") for domain in each.iterfind("chart:domain", NAMESPACES)]
        categories = domains[-1] if domains else categories
        if len(domains) > 1:
            series.append(Series(name, categories, domains[0]))
        series.append(Series(name + " size" * (len(domains) > 1), categories, values))
    titles = [_title(document, each) for each in (chart, *upright)]
    return chart_grids(series, titles, _title(document, level[0]) if level else "")


def _title(document: OpenDocument, holder: Any) -> str:
    lines = (
        each for path in ("chart:title/text:p", "chart:subtitle/text:p") for each in holder.iterfind(path, NAMESPACES)
    )
    return " ".join(map(document.shown_text, lines))


def _shown(cell: Any, code: str | None) -> str:
    if (value := cell.get(tag("office:value"))) is not None:
        return formatted(value, code)
    return " ".join("".join(each.itertext()) for each in cell.iter(tag("text:p")))


def _code(document: OpenDocument, holder: Any) -> str | None:
    """Its number format, as Excel writes one."""
    name = document.setting("chart", holder.get(tag("chart:style-name")), "style:data-style-name")
    styles = {
        each.get(tag("style:name")): each for each in document.content.iterfind("office:automatic-styles/*", NAMESPACES)
    }
    if name is None or (style := styles.get(name)) is None:
        return None
    # A format with several sections is named for its last, and points to the others.
    sections = [
        *(styles[each.get(tag("style:apply-style-name"))] for each in style.iterfind("style:map", NAMESPACES)),
        style,
    ]
    return ";".join("".join(_code_of(part, section) for part in section) for section in sections) or None


def _code_of(part: Any, section: Any) -> str:
    name, is_long = str(part.tag).rpartition("}")[2], bool(part.get(tag("number:style")) == "long")
    if name == "number":
        if (places := part.get(tag("number:decimal-places"))) is None:
            return "General"
        return "#,##" * bool(part.get(tag("number:grouping")) == "true") + "0" + f".{'0' * int(places)}".rstrip(".")
    if name in ("text", "currency-symbol"):
        text = str(part.text or "").replace('"', "")
        return text if "%" in text and section.tag == tag("number:percentage-style") else f'"{text}"'
    letters = 3 if part.get(tag("number:textual")) == "true" else 1
    return {"day": "d" * (1 + is_long), "month": "m" * (letters + is_long), "year": "yy" * (1 + is_long)}.get(name, "")
