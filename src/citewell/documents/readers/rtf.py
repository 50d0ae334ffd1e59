"""Reads RTF as it stands with all changes accepted. The libraries for it give hidden and deleted text as well."""

import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from citewell.documents.formats import Reading
from citewell.documents.forms import TICKED, UNTICKED
from citewell.documents.outline import Outline
from citewell.documents.symbols import in_font
from citewell.documents.word.equations import equation_text
from citewell.documents.word.fields import field_name, is_left_out, shown_field
from citewell.documents.word.rtf_fonts import Fonts
from citewell.documents.word.rtf_syntax import Group, Word, parse_rtf
from citewell.documents.word.rtf_tables import Flow
from citewell.documents.word.story import PAGE_NUMBER, Paragraph, Piece, is_monospace, raised, story_outline
from citewell.documents.word.styles import heading_level, is_contents
from citewell.language.words import word_set

# The control words in force, by their names.
_State = dict[str, int]

_UNREAD = word_set(
    """annotation colortbl filetbl fonttbl info listoverridetable listtable mmathPict nonesttables nonshppict pict
    revtbl shprslt stylesheet tc txe xe header headerl headerr headerf footer footerl footerr footerf
    ftnsep ftnsepc ftncn aftnsep aftnsepc aftncn objdata NeXTGraphic"""
)
_OF_CHARACTERS = word_set("b v strike striked deleted mvfrom super f cf cb chcbpat highlight")
_OF_PARAGRAPHS = word_set("s outlinelevel li ilvl ls intbl itap cbpat")
_KEPT = _OF_CHARACTERS | _OF_PARAGRAPHS | {"uc"}
_RESETS = {"plain": _OF_CHARACTERS, "pard": _OF_PARAGRAPHS, "nosupersub": {"super"}, "sub": {"super"}}
_ENDS = "par", "sect", "cell", "\n", "\r"
_SIGNS = {"tab": "\t", "line": "\n", "page": "\n", "column": "\n", "~": " ", "_": "-", "chpgn": PAGE_NUMBER}
_SIGNS |= {"emdash": "—", "endash": "–", "bullet": "•", "emspace": " ", "enspace": " ", "qmspace": " "}
_SIGNS |= {"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "nestcell": ", "}
_NO_RESULT = 25


def read_rtf(data: bytes, reading: Reading) -> Outline:
    root = parse_rtf(data)
    sheet = (style for each in root.groups("stylesheet") for style in each if isinstance(style, Group))
    styles = {style.numbers().get("s", 0): style.own_text().lower() for style in sheet if not style.is_optional}
    story, settings = _Story(Fonts(root, reading.encoding), styles, _whites(root)), root.numbers()
    pages = ["", "r", *["f"] * ("titlepg" in settings), *["l"] * ("facingp" in settings)]
    headers, footers = (
        [piece for group in root.groups(*(kind + page for page in pages)) for piece in story.pieces_of(group)]
        for kind in ("header", "footer")
    )
    return story_outline(story.pieces_of(root), headers, footers)


class _Story:
    def __init__(self, fonts: Fonts, styles: dict[int, str], whites: set[int]) -> None:
        self._whites = whites
        self._fonts = fonts
        self._styles = styles
        self._flow = Flow()
        self._start_paragraph()
        # How many characters still stand in for the last Unicode one, for readers that know no Unicode.
        self._stand_ins = 0

    def pieces_of(self, group: Group) -> list[Piece]:
        """As a text of its own, such as a note."""
        story = _Story(self._fonts, self._styles, self._whites)
        story._end_paragraph(story._walk(group, {}))
        return story._flow.pieces()

    def _text_of(self, group: Group, state: _State) -> str:
        story = _Story(self._fonts, self._styles, self._whites)
        story._walk(group, state)
        return "".join(story._line)

    def _walk(self, group: Group, inherited: _State) -> _State:
        state = inherited.copy()
        for each in group:
            if isinstance(each, Group):
                self._stand_ins = 0
                self._group(each, state)
            elif isinstance(each, bytes):
                self._add(self._fonts.decoded(each[self._stand_ins :], state.get("f")), state)
                self._stand_ins = max(self._stand_ins - len(each), 0)
            elif self._stand_ins and each.name in _SIGNS:
                self._stand_ins -= 1
            else:
                self._obey(each, state)
        self._stand_ins = 0
        return state

    def _obey(self, word: Word, state: _State) -> None:
        if word.name in _KEPT:
            state[word.name] = 1 if word.number is None else word.number
        elif word.name in _RESETS:
            for name in _RESETS[word.name] & state.keys():
                del state[name]
        elif word.name == "u":
            self._add(in_font(chr((word.number or 0) % 0x10000), self._fonts.name(state.get("f"))), state)
            self._stand_ins = state.get("uc", 1)
        elif word.name in _SIGNS:
            self._add(_SIGNS[word.name], state)
        elif word.name == "cell":
            self._end_paragraph(state | {"intbl": 1})
        elif word.name in _ENDS and not (state.get("deleted") or (state.get("v") and not any(self._line))):
            self._end_paragraph(state)
        self._flow.obey(word)

    def _group(self, group: Group, state: _State) -> None:
        name = group.name
        if name in ("listtext", "pntext"):
            self._label = self._text_of(group, state).strip()
        elif name == "nesttableprops":
            self._line.append("\n")
        elif name in ("field", "footnote", "shp", "shpgrp", "do", "mmath") and _is_unseen(state):
            return
        elif name == "field":
            self._field(group, state)
        elif name == "footnote":
            self._after += self.pieces_of(group)
        elif name in ("shp", "shpgrp", "do"):
            self._after += self._shape(group)
        elif name == "mmath":
            self._line += (equation_text(self._equation(each)) for each in group.groups("moMath"))
        elif name not in _UNREAD and not group.is_optional:
            self._walk(group, state)

    def _shape(self, shape: Group) -> Iterator[Piece]:
        for part in shape.groups("shptxt", "dptxbxtext", "sp", "shprslt"):
            if part.name in ("shptxt", "dptxbxtext"):
                yield from self.pieces_of(part)
            elif part.name == "sp" and [each.own_text() for each in part.groups("sn")] == ["gtextUNICODE"]:
                yield from (Paragraph(self._text_of(each, {})) for each in part.groups("sv"))  # a watermark

    def _field(self, field: Group, state: _State) -> None:
        instruction = "".join(self._text_of(each, {}) for each in field.groups("fldinst"))
        if is_left_out(instruction):
            return
        line, start = self._line, len(self._line)
        for result in field.groups("fldrslt"):
            self._walk(result, state)
        settings, shown = field.numbers(), "".join(line[start:])
        chosen = settings.get("ffres", _NO_RESULT)
        chosen = settings.get("ffdefres", 0) if chosen == _NO_RESULT else chosen
        if field_name(instruction) == "FORMCHECKBOX":
            shown = TICKED if chosen else UNTICKED
        elif field_name(instruction) == "FORMDROPDOWN":
            shown = dict(enumerate(self._text_of(each, {}) for each in field.groups("ffl"))).get(chosen, shown)
        line[start:] = [shown_field(instruction, shown)]

    def _equation(self, group: Group) -> Any:
        """RTF has the elements of DOCX's equations, each with an "m" before its name."""
        element = etree.Element(group.name[1:] if re.fullmatch(r"m\w+", group.name) else "r")
        if group.name.endswith("hr"):
            element.set("val", self._text_of(group, {}))
        elif group.name == "mr" and not [*group.groups("me")]:
            element.text = self._text_of(group, {})
        else:
            element.extend(self._equation(each) for each in group if isinstance(each, Group))
        return element

    def _add(self, text: str, state: _State) -> None:
        is_on_paper = not any(map(state.get, ("cb", "chcbpat", "highlight", "cbpat", "intbl")))
        if not (_is_unseen(state) or (state.get("cf") in self._whites and is_on_paper)):
            self._line.append(raised(text) if state.get("super") else text)
            if text.strip():
                self._looks.append((bool(state.get("b")), is_monospace(self._fonts.name(state.get("f")))))

    def _start_paragraph(self) -> None:
        self._line: list[str] = []
        self._looks: list[tuple[bool, bool]] = []
        self._after: list[Piece] = []
        self._label = ""

    def _end_paragraph(self, state: _State) -> None:
        # A character beyond the first 65,536 comes as two halves.
        text = "".join(self._line).encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace(", \n", "\n")
        style = self._styles.get(state.get("s", 0), "")
        paragraph = Paragraph(text, heading_level([style], state.get("outlinelevel")), self._label, after=self._after)
        # Without a list of its own, an item's indent alone tells its depth.
        paragraph.series, paragraph.level = str(state.get("ls", -state.get("li", 0))), state.get("ilvl", 0)
        paragraph.indent = state.get("li", 0)
        paragraph.is_bold, paragraph.is_code = map(all, zip(*self._looks or [(False, False)], strict=True))
        if not is_contents(style):
            self._flow.add(paragraph, in_table=bool(state.get("intbl") or state.get("itap")))
        self._start_paragraph()


def _whites(root: Group) -> set[int]:
    """The numbers of the colour white, unless a shape or a background could make it show."""
    entries, white = [list[Word]()], {Word(name, 255) for name in ("red", "green", "blue")}
    for each in next(root.groups("colortbl"), ()):
        entries += [[] for _ in range(each.count(b";"))] if isinstance(each, bytes) else []
        entries[-1] += [each] if isinstance(each, Word) else []
    return set() if [*root.groups("shp", "background")] else {at for at, each in enumerate(entries) if white <= {*each}}


def _is_unseen(state: _State) -> bool:
    return any(map(state.get, ("v", "strike", "striked", "deleted", "mvfrom")))
