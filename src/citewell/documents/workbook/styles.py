"""The styles and the strings of an XLSX workbook."""

from collections.abc import Iterator

from openpyxl.styles.colors import COLOR_INDEX
from openpyxl.utils.escape import unescape

from citewell.documents.workbook.number_formats import built_in
from citewell.documents.workbook.package import MAIN, Element, Package
from citewell.documents.workbook.painting import WHITE, Font, Runs, Style


class Styles:
    def __init__(self, package: Package) -> None:
        root = _part(package, "styles")
        self._palette = [each.get("rgb") for each in _all(root, "colors/indexedColors/rgbColor")] or COLOR_INDEX
        theme = _part(package, "theme")
        light = None if theme is None else theme.find(".//{*}lt1/*")
        self._light = WHITE if light is None else light.get("lastClr") or light.get("val", "")
        formats = {each.get("numFmtId"): each.get("formatCode") for each in _all(root, "numFmts/numFmt")}
        fonts = dict(enumerate(map(self._font, _all(root, "fonts/font"))))
        fills = dict(enumerate(map(self._fill, _all(root, "fills/fill"))))
        self._styles = {
            str(at): Style(
                fonts.get(int(each.get("fontId", 0)), Font()),
                formats.get(each.get("numFmtId")) or built_in(int(each.get("numFmtId", 0))),
                fills.get(int(each.get("fillId", 0)), WHITE),
                is_check_box=each.find(".//{*}xfComplement") is not None,
            )
            for at, each in enumerate(_all(root, "cellXfs/xf"))
        }
        self.strings = [*map(self.runs, _all(_part(package, "sharedStrings"), "si"))]

    def of(self, cell: Element) -> Style:
        return self._styles.get(cell.get("s", "0")) or Style()

    def runs(self, string: Element) -> Runs:
        runs: list[tuple[str, Font | None]] = []
        for child in string:
            if child.tag == f"{MAIN}t":
                runs.append((unescape(child.text or ""), None))
            elif child.tag == f"{MAIN}r":
                font = child.find(f"{MAIN}rPr")
                runs.append((unescape(child.findtext(f"{MAIN}t", "")), None if font is None else self._font(font)))
        return runs

    def _font(self, font: Element) -> Font:
        said = {child.tag.removeprefix(MAIN): child.get("val", "1") for child in font.iterchildren("*")}
        return Font(
            said.get("name") or said.get("rFont", ""),
            is_bold=is_on(said.get("b")),
            is_struck=is_on(said.get("strike")),
            is_raised=said.get("vertAlign") == "superscript",
            colour=self._colour(font.find(f"{MAIN}color")),
        )

    def _fill(self, fill: Element) -> str:
        pattern = fill.find(f"{MAIN}patternFill")
        kind = "gradient" if pattern is None else pattern.get("patternType", "none")
        if kind == "solid":
            return self._colour(pattern.find(f"{MAIN}fgColor")) or kind
        return WHITE if kind == "none" else kind

    def _colour(self, colour: Element) -> str:
        """Equal for equal colours, as far as that can be told without mixing them."""
        if colour is None:
            return ""
        index, theme = int(colour.get("indexed", len(self._palette))), colour.get("theme")
        if theme:
            base = self._light if theme == "0" else f"theme {theme}"
        else:
            base = (colour.get("rgb") or (self._palette[index] if index < len(self._palette) else ""))[-6:].upper()
        return base + (f" {tint:.2f}" if (tint := float(colour.get("tint", 0))) else "")


def is_on(flag: str | None) -> bool:
    return flag in ("1", "true")


def related_roots(package: Package, part: str, kind: str) -> list[Element]:
    return [package.read(name) for name in package.related(part, kind) if package.parts.get(name)]


def _part(package: Package, kind: str) -> Element:
    """Some programs put a part in its usual place, and write no relation to it."""
    names = (*package.related(package.workbook, kind), f"xl/{kind}.xml")
    return next((package.read(name) for name in names if package.parts.get(name)), None)


def _all(root: Element, path: str) -> Iterator[Element]:
    """Looks into the alternatives that some programs wrap an entry in, since each counts in the numbering."""
    for found in () if root is None else root.iterfind("/".join(MAIN + step for step in path.split("/")[:-1]) or "."):
        for child in found.iterchildren("*"):
            if (entry := next(child.iter(MAIN + path.rpartition("/")[2]), None)) is not None:
                yield entry
