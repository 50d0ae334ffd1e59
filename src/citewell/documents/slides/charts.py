"""A chart's data as tables: a row for each category, and a column for each series."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from citewell.documents.slides.deck import Grid
from citewell.documents.tables import RawRow
from citewell.documents.workbook.number_formats import shown_number

_MOST_POINTS = 100_000


class Series(NamedTuple):
    name: str
    categories: Sequence[str]
    values: Sequence[str]


def chart_grids(series: Sequence[Series], titles: Sequence[str], category_title: str) -> list[Grid]:
    """`titles` are the chart's own and that of the values' axis, which often gives their unit."""
    title = ", ".join(dict.fromkeys(filter(None, titles)))
    sharing: dict[tuple[str, ...], list[Series]] = defaultdict(list)
    for each in (each for each in series if any(each.values)):
        sharing[(*(each.categories or map(str, range(1, len(each.values) + 1))),)].append(each)
    grids = []
    for categories, own in sharing.items():
        header = RawRow([category_title or "Category", *(each.name or "Value" for each in own)], is_marked=True)
        rows = [
            RawRow([category, *(each.values[at] if at < len(each.values) else "" for each in own)])
            for at, category in enumerate(categories)
        ]
        grids.append(Grid([header, *rows], title, has_header=True))
    return grids or [Grid([], title)]


def formatted(value: str, code: str | None) -> str:
    try:
        number = float(value)
    except ValueError:
        return value
    return "" if number != number else shown_number(number, code or "General").strip()


def office_chart(root: Any) -> list[Grid]:
    """Every kind of chart stores its series alike, but for the newer kinds such as waterfall and treemap."""
    area = root.find("{*}chart/{*}plotArea")
    axes = [each for each in area if each.tag.endswith(("Ax", "axis"))]
    upright = [each for each in axes if each.tag.endswith("valAx") or each.find("{*}valScaling") is not None]
    level = [each for each in axes if each not in upright and not each.tag.endswith("serAx")] or upright[:1]
    upright = [each for each in upright if each not in level]
    series = [*_classic_series(area, upright), *_newer_series(root)]
    titles = [_title(each) for each in (root.find("{*}chart"), *upright)]
    return chart_grids(series, titles, _title(level[0]) if level else "")


def _title(holder: Any) -> str:
    parts = holder.findall("{*}title//{*}p") or holder.findall("{*}title//{*}v")
    said = " ".join("".join(each.text or "" for each in part.iter("{*}t", "{*}v")) for part in parts)
    return said.strip() or holder.findtext("{*}title//{*}v", "")


def _classic_series(area: Any, axes: Sequence[Any]) -> Iterator[Series]:
    for series in area.iterfind("*/{*}ser"):
        labels = [each for holder in (series, series.getparent()) for each in holder.iterfind("{*}dLbls/{*}numFmt")]
        own = {each.get("val") for each in series.getparent().iterfind("{*}axId")}
        scales = [
            each for axis in axes if axis.find("{*}axId").get("val") in own for each in axis.iterfind("{*}numFmt")
        ]
        # An axis rounds, so it only tells whether the values are shares.
        codes = [each.get("formatCode") for each in labels if each.get("sourceLinked") not in ("1", "true")]
        shares = "0.##%" if any("0%" in each.get("formatCode", "") for each in scales) else None
        if series.getparent().find("{*}grouping[@val='percentStacked']") is not None:
            shares = None
        name = " ".join(each.text or "" for each in series.iterfind("{*}tx//{*}v"))
        categories = _labels(series.findall("{*}cat/*") or series.findall("{*}xVal/*"))
        for values in series.findall("{*}val/*") or series.findall("{*}yVal/*"):
            yield Series(name, categories, _points(values, codes[0] if codes else None, shares))
        for sizes in series.iterfind("{*}bubbleSize/*"):
            yield Series(f"{name} size", categories, _points(sizes))


def _labels(sources: Sequence[Any]) -> list[str]:
    """With several levels, an outer label holds until the next one."""
    levels = [_points(level) for source in sources for level in source.findall(".//{*}lvl") or [source]]
    labels, outer = [], [""] * len(levels)
    for at in range(len(levels[0]) if levels else 0):
        own = [level[at] if at < len(level) else "" for level in levels]
        outer = [own[0], *(new or old for new, old in zip(own[1:], outer[1:], strict=True))]
        labels.append(" ".join(filter(None, reversed(outer))))
    return labels


def _points(source: Any, code: str | None = None, fallback: str | None = None) -> list[str]:
    own = source.findtext(".//{*}formatCode") or source.get("formatCode")
    is_numeric = own is not None or "num" in source.tag or "num" in source.getparent().tag
    points = {}
    for point in source.iter("{*}pt"):
        value, shown_as = point.findtext("{*}v") or point.text or "", code or point.get("formatCode") or own
        shown_as = fallback if shown_as in (None, "General") else shown_as
        points[int(point.get("idx"))] = formatted(value.strip(), shown_as).replace(".%", "%") if is_numeric else value
    return [points.get(at, "") for at in range(min(max(points, default=-1) + 1, _MOST_POINTS))]


def _newer_series(root: Any) -> Iterator[Series]:
    data = {each.get("id"): each for each in root.iterfind("{*}chartData/{*}data")}
    for series in root.iterfind(".//{*}plotAreaRegion/{*}series"):
        named = series.find("{*}dataId")
        if named is not None and series.get("hidden") not in ("1", "true"):
            own = data[named.get("val")]
            for values in own.iterfind("{*}numDim/{*}lvl"):
                yield Series(series.findtext("{*}tx//{*}v", ""), _labels(own.findall("{*}strDim")), _points(values))
