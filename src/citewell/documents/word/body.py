"""Walks the paragraphs and tables of a DOCX part, as they stand with all changes accepted."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from citewell.documents.forms import TICKED, UNTICKED
from citewell.documents.symbols import in_font, with_plain_boxes
from citewell.documents.word.equations import equation_text
from citewell.documents.word.fields import filled_or_empty, is_left_out, shown_field
from citewell.documents.word.numbering import Numbering, left_indent
from citewell.documents.word.package import Package, Properties, W, is_on, overlaid, properties, setting, value, whole
from citewell.documents.word.story import Cell, Grid, Paragraph, Piece, is_monospace, paragraphs_in, raised
from citewell.documents.word.styles import heading_level, is_contents

_GONE = {W + name for name in ("del", "moveFrom", "rt", "pPr", "rPr", "sdtPr", "sdtEndPr")}
_SIGNS = {f"{W}tab": "\t", f"{W}ptab": "\t", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}


@dataclass
class _Field:
    """It may run over several paragraphs. Its result starts at piece `start` of the line in hand."""

    form: Any = None
    instruction: str = ""
    start: int | None = None

    @property
    def hides(self) -> bool:
        return self.start is None or is_left_out(self.instruction)


@dataclass
class _Line:
    """A paragraph while it is read."""

    pieces: list[str] = field(default_factory=list)
    looks: list[Properties] = field(default_factory=list)
    after: list[Piece] = field(default_factory=list)


@dataclass
class Walker:
    """`embedded` gives what an element brings in from another part: a note, a chart or a diagram."""

    package: Package
    numbering: Numbering
    embedded: Callable[[Any], list[Piece]]
    _fields: list[_Field] = field(default_factory=list)
    _line: _Line = field(default_factory=_Line)

    def pieces(self, holder: Any) -> list[Piece]:
        return [*self._blocks(holder), *self._rest()]

    def _blocks(self, holder: Any) -> Iterator[Piece]:
        for child in _shown_children(holder):
            if child.tag == f"{W}p":
                yield from self._paragraph(child)
            elif child.tag == f"{W}tbl":
                yield from self._rest()
                yield self._table(child)
            elif child.tag == f"{W}sdt":
                yield from _as_controlled(child, [*self._blocks(child)])
            else:
                yield from self.embedded(child) or self._blocks(child)

    def _rest(self) -> list[Piece]:
        """What a paragraph with a deleted or hidden end left for the next one."""
        line, self._line = self._line, _Line()
        return [Paragraph("".join(line.pieces), after=line.after)] if line.pieces or line.after else []

    def _table(self, table: Any) -> Grid:
        grid = Grid([])
        for row in _within(table, "tr"):
            own = properties(row.find(f"{W}trPr"))
            if "del" in own or is_on(own, "hidden"):
                continue
            cells = [Cell() for _ in range(min(whole(setting(own, "gridBefore")), 63))]
            for cell in _within(row, "tc"):
                look, pieces = properties(cell.find(f"{W}tcPr")), self.pieces(cell)
                if (control := cell.getparent().getparent()).tag == f"{W}sdt":
                    pieces = _as_controlled(control, pieces)
                across = whole(setting(look, "gridSpan"), 1)
                if cells and "hMerge" in look and setting(look, "hMerge") != "restart":
                    cells[-1].across += across
                else:
                    cells.append(Cell(pieces, across, "vMerge" in look and setting(look, "vMerge") != "restart"))
            grid.header_rows += is_on(own, "tblHeader") and grid.header_rows == len(grid.rows)
            grid.rows.append(cells)
        return grid

    def _paragraph(self, element: Any) -> Iterator[Piece]:
        own = properties(element.find(f"{W}pPr"))
        style = setting(own, "pStyle") or self.package.usual_style
        look, names = self.package.style(style, "rPr"), self.package.style_names(style)
        self._inline(element, look)
        end, line = self._look(element.find(f"{W}pPr/{W}rPr"), look), self._line
        if "del" in end or "moveFrom" in end or (is_on(end, "vanish") and not "".join(line.pieces).strip()):
            return  # it runs on into the next paragraph, and takes no number
        self._line = _Line()
        for each in self._fields:
            each.start = each.start and 0
        label, inherited = self.numbering.count(style, own), self.package.style(style, "pPr")
        if not is_contents(names[0]):
            indent = label.indent if "numId" in own and label.text else left_indent(inherited, label.indent)
            yield Paragraph(
                "".join(line.pieces),
                heading_level(names, whole(level) if (level := setting(inherited | own, "outlineLvl")) else None),
                *label[:3],
                indent=left_indent(own, indent),
                is_bold=bool(line.looks) and all(is_on(each, "b") for each in line.looks),
                is_code=bool(line.looks) and all(is_monospace(_font(each)) for each in line.looks),
                after=line.after,
                element=element,
            )

    def _look(self, holder: Any, inherited: Properties) -> Properties:
        own = properties(holder)
        if style := setting(own, "rStyle"):
            inherited = overlaid(inherited, self.package.style(style, "rPr"))
        return overlaid(inherited, own)

    def _inline(self, holder: Any, look: Properties) -> None:
        pieces = self._line.pieces
        for child in _shown_children(holder):
            start = len(pieces)
            if child.tag == f"{W}r":
                self._run(child, look)
            elif child.tag.endswith(("}oMath", "}oMathPara")):
                self._add(equation_text(child), {})
            elif child.tag == f"{W}fldSimple":
                self._fields.append(_Field(None, child.get(f"{W}instr", ""), start))
                self._inline(child, look)
                self._end_field()
            else:
                self._inline(child, look)
                if child.tag == f"{W}sdt" and self._is_shown(child, look):
                    pieces[start:] = [_control_text(child, "".join(pieces[start:]))]

    def _is_shown(self, control: Any, inherited: Properties) -> bool:
        looks = [self._look(run.find(f"{W}rPr"), inherited) for run in control.iter(f"{W}r")] or [inherited]
        return not any(each.hides for each in self._fields) and not all(map(_is_unseen, looks))

    def _run(self, run: Any, inherited: Properties) -> None:
        look = self._look(run.find(f"{W}rPr"), inherited)
        for child in _shown_children(run):
            if child.tag == f"{W}fldChar":
                self._mark_field(child, is_unseen=_is_unseen(look))
            elif child.tag in (f"{W}instrText", f"{W}t") and self._fields and self._fields[-1].start is None:
                self._fields[-1].instruction += child.text or ""
            elif _is_unseen(look) or self._is_white_on_white(run, look) or any(each.hides for each in self._fields):
                continue
            elif child.tag == f"{W}t":
                is_mark = setting(look, "rStyle").endswith("noteReference")
                self._add("" if is_mark else in_font(child.text or "", _font(look)), look)
            elif child.tag == f"{W}sym":
                self._add(in_font(chr(int(child.get(f"{W}char", "20"), 16)), child.get(f"{W}font", "")), {})
            elif child.tag in _SIGNS:
                self._line.pieces.append(_SIGNS[child.tag])
            elif child.tag == f"{W}ruby":
                self._inline(child, inherited)
            else:
                self._line.after += self._anchored(child)

    def _is_white_on_white(self, run: Any, look: Properties) -> bool:
        """Only where nothing could lie behind it, as a shape or a table's style may."""
        if setting(look, "color").upper() != "FFFFFF" or is_on(look, "highlight") or self._has_backdrop:
            return False
        own = properties(next(run.iterancestors(f"{W}p")).find(f"{W}pPr"))
        around = self.package.style(setting(own, "pStyle"), "pPr") | own
        is_shaded = any(setting(each, "shd", "fill").upper() not in ("", "AUTO", "FFFFFF") for each in (look, around))
        return not (is_shaded or [*run.iterancestors(f"{W}tc", f"{W}txbxContent", f"{W}hdr", f"{W}ftr")])

    @cached_property
    def _has_backdrop(self) -> bool:
        main = self.package.main
        parts = b"".join(map(self.package.read, [main, *self.package.related(main, "header")]))
        return any(sign in parts for sign in (b'behindDoc="1"', b"z-index:-", b":background "))

    def _add(self, text: str, look: Properties) -> None:
        self._line.pieces.append(raised(text) if setting(look, "vertAlign") == "superscript" else text)
        if look and any(map(str.isalnum, text)):
            self._line.looks.append(look)
        elif look and text.strip() and is_monospace(_font(look)):
            self._line.looks.append(look | {"b": {}})  # a line of code may be a lone bracket

    def _anchored(self, element: Any) -> Iterator[Piece]:
        if element.tag == f"{W}txbxContent":
            yield from Walker(self.package, self.numbering, self.embedded).pieces(element)
        elif element.tag.endswith("}textpath"):  # a watermark, or other lettering
            yield Paragraph(element.get("string", ""))
        elif not _is_hidden_shape(element):
            yield from self.embedded(element)
            for child in _shown_children(element):
                yield from self._anchored(child)

    def _mark_field(self, mark: Any, *, is_unseen: bool) -> None:
        kind = mark.get(f"{W}fldCharType")
        if kind == "begin":
            self._fields.append(_Field(mark.find(f"{W}ffData")))
        elif self._fields and kind == "separate":
            self._fields[-1].start = len(self._line.pieces)
        elif self._fields and is_unseen:
            self._fields.pop()
        elif self._fields:
            self._end_field()

    def _end_field(self) -> None:
        ended, pieces = self._fields.pop(), self._line.pieces
        if not any(each.hides for each in self._fields):
            start = len(pieces) if ended.start is None else ended.start
            pieces[start:] = [shown_field(ended.instruction, _choice(ended.form) or "".join(pieces[start:]))]


def _shown_children(holder: Any) -> Iterator[Any]:
    """A shape is saved twice, for new Words and for old."""
    for child in holder.iterchildren("*"):
        if child.tag.endswith("}AlternateContent"):
            filled = (each for each in child if next(each.iter(f"{W}t", "{*}t", "{*}chart"), None) is not None)
            yield from _shown_children(next(filled, child[-1])) if len(child) else ()
        elif child.tag not in _GONE:
            yield child


def _within(holder: Any, name: str) -> Iterator[Any]:
    """Rows and cells may be wrapped in controls."""
    for child in _shown_children(holder):
        yield from [child] if child.tag == W + name else _within(child, name)


def _is_unseen(look: Properties) -> bool:
    return is_on(look, "vanish", "strike", "dstrike")


def _is_hidden_shape(element: Any) -> bool:
    described = element.find("{*}docPr")
    is_hidden = described is not None and described.get("hidden") in ("1", "true")
    return is_hidden or "visibility:hidden" in element.get("style", "")


def _font(look: Properties) -> str:
    return "" if setting(look, "rFonts", "asciiTheme") else setting(look, "rFonts", "ascii")


def _choice(form: Any) -> str:
    """What an old form field's box or drop-down list shows."""
    if form is not None and (box := form.find(f"{W}checkBox")) is not None:
        state = properties(box)
        return TICKED if is_on(state, "checked" if "checked" in state else "default") else UNTICKED
    if form is not None and (choices := form.find(f"{W}ddList")) is not None:
        entries = dict(enumerate(each.get(f"{W}val", "") for each in choices.iter(f"{W}listEntry")))
        return str(entries.get(whole(value(choices, "result") or value(choices, "default")), ""))
    return ""


def _control_text(control: Any, shown: str) -> str:
    if (box := control.find(f"{W}sdtPr/{{*}}checkbox")) is not None:
        if TICKED in (glyphs := with_plain_boxes(shown)) or UNTICKED in glyphs:
            return shown
        state = box.find("{*}checked")
        return TICKED if state is not None and {*state.values()} & {"1", "true"} else UNTICKED
    own = properties(control.find(f"{W}sdtPr"))
    styles = {value(run, "rPr/rStyle") for run in control.iter(f"{W}r")}
    if is_on(own, "showingPlcHdr") or styles == {"PlaceholderText"}:
        return "" if "picture" in own else filled_or_empty("")
    is_field = own.keys() & {"text", "date", "dropDownList", "comboBox"}
    return filled_or_empty(shown) if is_field else shown


def _as_controlled(control: Any, pieces: list[Piece]) -> list[Piece]:
    """A control around whole paragraphs. One that holds other controls or a table is no field itself."""
    if value(control, "sdtPr/docPartObj/docPartGallery") == "Table of Contents":
        return []
    paragraphs = [*paragraphs_in(pieces)]
    if not paragraphs or any(control.find(f"*//{W}{name}") is not None for name in ("sdt", "tbl")):
        return pieces
    shown = "\n".join(each.text for each in paragraphs)
    if (text := _control_text(control, shown)) == shown:
        return pieces
    paragraphs[0].text, paragraphs[0].heading = text, 0
    return [paragraphs[0]]
