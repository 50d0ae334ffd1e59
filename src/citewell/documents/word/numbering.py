"""The automatic numbers and bullets of a DOCX file."""

from collections import defaultdict
from typing import Any, NamedTuple

from citewell.documents.numerals import Level, next_label
from citewell.documents.symbols import in_font
from citewell.documents.word.package import Package, Properties, W, is_on, properties, setting, value, whole


class Label(NamedTuple):
    text: str = ""
    series: str = ""
    level: int = 0
    indent: int = 0


class _List(NamedTuple):
    """Lists of one `series` count together, until one `restarts` a level."""

    series: str
    levels: dict[int, Level]
    styles: dict[str, int]
    restarts: set[int]


def left_indent(found: Properties, default: int = 0) -> int:
    return whole(setting(found, "ind", "left") or setting(found, "ind", "start"), default)


class Numbering:
    def __init__(self, package: Package) -> None:
        root = package.beside_main("numbering")
        self._package = package
        self._definitions = {each.get(f"{W}abstractNumId"): each for each in root.iter(f"{W}abstractNum")}
        self._uses = {each.get(f"{W}numId"): each for each in root.iter(f"{W}num")}
        self._lists: dict[str, _List] = {}
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)

    def count(self, style: str, own: Properties) -> Label:
        """The label of the next paragraph, which has these properties on top of its style's."""
        found = self._package.style(style, "pPr") | own
        if (name := setting(found, "numId")) not in self._uses or name == "0":
            return Label()
        if name not in self._lists:
            self._lists[name] = self._list(self._uses[name])
        series, levels, styles, restarts = self._lists[name]
        at = styles[style] if style in styles and "ilvl" not in own else whole(setting(found, "ilvl"))
        if at in restarts:
            restarts.remove(at)
            self._counts[series].pop(at, None)
        return Label(next_label(self._counts[series], levels, at), series, at, levels.get(at, Level()).indent)

    def _list(self, use: Any) -> _List:
        series = value(use, "abstractNumId")
        if series in self._definitions and (link := value(self._definitions[series], "numStyleLink")):
            linked = self._uses.get(setting(self._package.style(link, "pPr"), "numId"))
            series = series if linked is None else value(linked, "abstractNumId")
        given = [*self._definitions[series].iter(f"{W}lvl")] if series in self._definitions else []
        elements = {whole(each.get(f"{W}ilvl")): each for each in [*given, *use.iter(f"{W}lvl")]}
        levels, restarts = {at: _level(each) for at, each in elements.items()}, set()
        for override in use.iter(f"{W}lvlOverride"):
            if (start := value(override, "startOverride")) and (at := whole(override.get(f"{W}ilvl"))) in levels:
                levels[at] = levels[at]._replace(start=whole(start))
                restarts.add(at)
        return _List(series, levels, {value(each, "pStyle"): at for at, each in elements.items()}, restarts)


def _level(element: Any) -> Level:
    look, pattern = properties(element.find(f"{W}rPr")), value(element, "lvlText")
    formats = [each.get(f"{W}val") for each in element.iter(f"{W}numFmt")]
    style = formats[-1] if formats else "decimal"  # a format that only new Words know comes with a fallback
    if style == "bullet" and pattern.strip():
        pattern = in_font(pattern, setting(look, "rFonts", "ascii") or setting(look, "rFonts", "hAnsi")) or "•"
    return Level(
        "" if is_on(look, "vanish") else pattern,
        style,
        start=whole(value(element, "start")),
        restarted_by=whole(value(element, "lvlRestart"), Level().restarted_by),
        is_legal=is_on(properties(element), "isLgl"),
        indent=left_indent(properties(element.find(f"{W}pPr"))),
    )
