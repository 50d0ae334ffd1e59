"""Reads AsciiDoc as Asciidoctor shows it."""

import re
import textwrap
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from citewell.documents.decoding import decoded
from citewell.documents.formats import Reading
from citewell.documents.outline import Outline
from citewell.documents.readers.asciidoc_inline import Inline, unescaped
from citewell.documents.readers.asciidoc_lines import BLOCK_ATTRIBUTES, NUMBERING, Preprocessor, is_fence
from citewell.documents.readers.asciidoc_tables import table_of
from citewell.documents.sourced import (
    Piece,
    Pieces,
    SourceWriter,
    boxed,
    joined,
    list_number,
    one_after_another,
    shown_html,
)
from citewell.language.words import word_set

_HEADING = re.compile(r"(={1,6}|#{1,6})\s+(\S.*?)(?: \1)?")
_TITLE = re.compile(r"\.(\.?[^\s.].*)")
_COMPOUND_FENCE = re.compile(r"={4,}|\*{4,}|_{4,}|--")
_TABLE_FENCE = re.compile(r"[|!,:]={3,}")
_ITEM = re.compile(r"\s*(-|\*{1,5}|•|\.{1,5}|\d{1,9}\.|[a-zA-Z]\.|[ivxIVX]{1,6}\)|<(?:\d{1,3}|\.)>)\s+(\S.*)")
_TERM = re.compile(r"\s*(\S.{0,300}?)(:{2,4}|;;)(?:\s+(.*))?")
_NOT_TEXT = re.compile(r"(?:image|video|audio|toc)::\S*\[.*\]|'{3,}|<{3,}|([-*_])( ?)\1\2\1")
_ATTRIBUTE = re.compile(r"""(?:([\w-]+)\s*=\s*)?("[^"]*"|'[^']*'|[^,]*),?\s*""")
_ANCHOR = re.compile(r"\[\[([\w:.-]+)(?:,\s*([^\]]+))?\]\]|^\[\w*#([\w:-]+)")
_CALLOUTS = re.compile(r"(?:(?://|#|--|;;) ?)?(?:<(?:\d{1,3}|\.|!--\d{1,3}--)> ?){1,9}$")
_ADMONITIONS = word_set("NOTE TIP IMPORTANT WARNING CAUTION")
_CODE_STYLES = word_set("source listing literal")
_UNSEEN_STYLES = word_set("comment plantuml mermaid graphviz ditaa")
_UNNUMBERED_STYLES = word_set("discrete float preface abstract appendix glossary bibliography index colophon")
_NESTED_NUMBERS = "arabic", "loweralpha", "lowerroman", "upperalpha", "upperroman"
_DEEPEST_NUMBERED = 4


def read_asciidoc(data: bytes, reading: Reading) -> Outline:
    text, _, warnings = decoded(data, reading.encoding)
    writer = SourceWriter(warnings)
    _Parser(Preprocessor(writer).lines(text), writer).write()
    return writer.outline()


class _List(NamedTuple):
    """`kind` is the same for all items of one list. `number` is the last one's."""

    kind: str
    style: str
    number: int


class _Parser:
    def __init__(self, lines: Pieces, writer: SourceWriter) -> None:
        self._lines, self._at = lines, 0
        self._writer = writer
        self._inline = Inline(dict(_titles(lines)))
        self._attributes: dict[str, str] = {}
        self._title: Pieces = []
        self._lists: list[_List] = []
        # Each block that is open: its fence, and the lists that it stands in.
        self._open: list[tuple[str, list[_List]]] = []
        self._is_attached = self._numbers_sections = False

    @property
    def _depth(self) -> int:
        return len(self._lists) + sum(len(lists) for _, lists in self._open[:10])

    @property
    def _style(self) -> str:
        return self._attributes.get("style", "")

    def write(self) -> None:
        while self._at < len(self._lines):
            line = self._lines[self._at]
            self._at += 1
            if line.text in NUMBERING:
                self._numbers_sections = NUMBERING[line.text]
            elif not line.text or (line.text == "+" and self._lists):
                self._is_attached = bool(line.text)
            elif BLOCK_ATTRIBUTES.fullmatch(line.text):
                self._attributes |= _attributes(line.text)
                self._lists = self._lists if self._is_attached else []
            elif title := _TITLE.fullmatch(line.text):
                self._title = self._inline.pieces([Piece(line.line, title[1])])
                self._lists = self._lists if self._is_attached else []
            else:
                self._block(line)
                self._attributes, self._title, self._is_attached = {}, [], False
                while self._inline.footnotes:
                    self._writer.paragraph([self._inline.footnotes.pop(0)], self._depth)
        self._writer.flush(self._depth)

    def _block(self, line: Piece) -> None:
        text = line.text
        if self._open and text == self._open[-1][0]:
            self._writer.flush(self._depth)
            self._lists = self._open.pop()[1]
            return
        is_plain = self._style not in _CODE_STYLES | _UNSEEN_STYLES and not _NOT_TEXT.fullmatch(text)
        heading = _HEADING.fullmatch(text) if is_plain and len(text) < 1000 else None
        if is_plain and not heading and (item := _ITEM.fullmatch(text) or _TERM.fullmatch(text)):
            self._item(line.line, item)
            return
        if heading or not (self._is_attached or text[0] in " \t"):
            self._lists = []
        if heading:
            self._heading(len(heading[1]), Piece(line.line, heading[2]))
        elif _TABLE_FENCE.fullmatch(text):
            self._table(text)
        else:
            self._write_title()
            if is_fence(text) or (_COMPOUND_FENCE.fullmatch(text) and not is_plain):
                self._verbatim(self._taken_until(text.__eq__), is_html=text[0] == "+")
                self._at += 1
            elif _COMPOUND_FENCE.fullmatch(text):
                self._admonish(self._style)
                self._open.append((text, self._lists))
                self._lists = []
            elif not _NOT_TEXT.fullmatch(text):
                lines = [line, *self._taken_until(self._ends_paragraph)]
                is_literal = text[0] in " \t" and self._style not in _ADMONITIONS | {"normal", "verse", "quote"}
                self._verbatim(lines, is_html=False) if is_literal or not is_plain else self._paragraph(lines)

    def _taken_until(self, ends: Callable[[str], bool]) -> Pieces:
        start = self._at
        while self._at < len(self._lines) and not ends(self._lines[self._at].text):
            self._at += 1
        return self._lines[start : self._at]

    def _ends_paragraph(self, text: str) -> bool:
        if not text or text in NUMBERING or is_fence(text):
            return True
        if self._lists and (text == "+" or _ITEM.fullmatch(text) or _TERM.fullmatch(text)):
            return True
        return any(pattern.fullmatch(text) for pattern in (BLOCK_ATTRIBUTES, _COMPOUND_FENCE, _TABLE_FENCE))

    def _heading(self, level: int, title: Piece) -> None:
        self._writer.flush(0)
        pieces = self._inline.pieces([title])
        if self._numbers_sections and 1 < level <= _DEEPEST_NUMBERED and self._style not in _UNNUMBERED_STYLES:
            pieces.insert(0, Piece(title.line, f"{self._writer.next_section_number(level - 1)}. "))
        self._writer.heading(level, pieces)

    def _write_title(self) -> None:
        if self._title and self._style != "comment":
            self._writer.paragraph(self._title, self._depth)

    def _admonish(self, kind: str) -> None:
        if kind in _ADMONITIONS:
            self._writer.label += f"{kind.title()}: "

    def _paragraph(self, lines: Pieces) -> None:
        kind, _, rest = lines[0].text.partition(": ")
        if kind in _ADMONITIONS:
            lines[0] = lines[0]._replace(text=rest)
        self._admonish(kind if kind in _ADMONITIONS else self._style)
        breaks_all = "hardbreaks" in self._attributes.get("options", "")
        shown: Pieces = []
        for line, piece in zip(lines, self._inline.pieces(lines), strict=False):
            shown.append(piece._replace(text=piece.text.removeprefix("> ")) if lines[0].text[:2] == "> " else piece)
            if line is lines[-1] or ((breaks_all or line.text.endswith(" +")) and not self._lists):
                self._writer.paragraph(_closed_up(shown), self._depth)
                shown = []

    def _verbatim(self, lines: Pieces, *, is_html: bool) -> None:
        if not lines or self._style in _UNSEEN_STYLES:
            return
        if is_html and self._style not in ("stem", "latexmath", "asciimath"):
            shown = shown_html("\n".join(line.text for line in lines))
            self._writer.paragraph([Piece(lines[0].line, shown)], self._depth)
            return
        if re.search("quotes|macros|normal", self._attributes.get("subs", "")):
            lines = self._inline.pieces(lines)
        texts = [(_CALLOUTS.sub("", text) if text.endswith(">") else text).rstrip() for _, text in lines]
        code = "\n".join(texts)
        code = unescaped(code) if "subs" in self._attributes else code
        even = textwrap.dedent(code).split("\n")
        self._writer.code([Piece(line.line, text) for line, text in zip(lines, even, strict=True)], self._depth)

    def _item(self, number: int, found: re.Match[str]) -> None:
        is_term = found.re is _TERM
        marker, text = (found[2], found[3] or "") if is_term else found.groups()
        kind = re.sub(r"\d+|<\.>", "1", re.sub("[a-z]+", "a", re.sub("[A-Z]+", "A", marker))).strip("<>")
        self._write_title()
        kinds = [each.kind for each in self._lists]
        if kind in kinds:
            last, self._lists = self._lists[kinds.index(kind)], self._lists[: kinds.index(kind)]
        else:
            start, nested = self._attributes.get("start", ""), _NESTED_NUMBERS[marker.count(".") - 1]
            style = self._style if self._style in _NESTED_NUMBERS else nested
            last = _List(kind, style if marker[0] == "." else "", int(start) - 1 if start.isdecimal() else 0)
        self._lists = [*self._lists, last._replace(number=last.number + 1)]
        if is_term:
            self._definition(Piece(number, found[1]), marker, text)
            return
        if marker[0] in ".<":
            marker = f"{list_number(last.number + 1, last.style)}."
        self._writer.marker = "-" if marker[0] in "-*•" else marker
        self._paragraph([Piece(number, text), *self._taken_until(self._ends_paragraph)])

    def _definition(self, term: Piece, marker: str, text: str) -> None:
        """Several terms may share a definition, which may begin on a later line."""
        terms, number = [self._inline.pieces([term])], term.line
        while not text:
            self._taken_until(bool)
            following = self._lines[self._at] if self._at < len(self._lines) else Piece(0, "")
            if not (found := _TERM.fullmatch(following.text)) or found[2] != marker:
                break
            self._at += 1
            terms.append(self._inline.pieces([Piece(following.line, found[1])]))
            number, text = following.line, found[3] or ""
        self._writer.term(one_after_another([*map(_closed_up, terms)], ", "), self._depth)
        if text or not (_HEADING.fullmatch(following.text) or _TITLE.fullmatch(following.text)):
            lines = [Piece(number, text)] * bool(text) + self._taken_until(self._ends_paragraph)
            if lines:
                self._paragraph([line._replace(text=line.text.strip()) for line in lines])

    def _table(self, fence: str) -> None:
        rows, has_header = table_of(self._taken_until(fence.__eq__), fence, self._attributes)
        self._at += 1
        self._writer.flush(self._depth)
        shown = [[cell._replace(pieces=self._flat(cell.pieces)) for cell in row] for row in rows]
        self._writer.table(shown, joined(self._title), int(has_header))

    def _flat(self, lines: Pieces) -> Pieces:
        """The paragraphs, items and code of a cell, on one line."""
        blocks: list[Pieces] = []
        for is_text, group in groupby(lines, key=lambda line: len(lines) == 1 or not _is_structure(line.text)):
            for at, line in enumerate(group if is_text else ()):
                item = _ITEM.fullmatch(line.text) if line is not lines[0] or line.text[:2] == "* " else None
                blocks += [[]] * (not at or bool(item))
                blocks[-1].append(line._replace(text=boxed(item[2])) if item else line)
        return one_after_another([_closed_up(self._inline.pieces(block)) for block in blocks])


def _is_structure(text: str) -> bool:
    is_style = re.match(r"\[(?:source|listing|literal|cols|[A-Z]{3,9}\]|[%.,\[])", text) and text.endswith("]")
    return bool(not text or is_style or is_fence(text) or re.fullmatch(r"[=*_]{4,}|!={3,}", text))


def _closed_up(pieces: Pieces) -> Pieces:
    """Without the space after the last line, or before a full stop that markup left at the start of one."""
    for at in range(len(pieces)):
        if at == len(pieces) - 1 or re.match(r"[.,;:)]+\s", pieces[at + 1].text):
            pieces[at] = pieces[at]._replace(text=pieces[at].text.rstrip())
    return pieces


def _attributes(line: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for at, (name, value) in enumerate(_ATTRIBUTE.findall(line[1:-1]) if line[1] != "[" else ()):
        if name:
            found["options" if name == "opts" else name] = value.strip("\"'")
        elif not at:
            found["style"], found["options"] = re.split("[#.%]", value)[0], value.partition("%")[2]
            if "line-through" in value:
                found["style"] = "comment"
    return {name: value for name, value in found.items() if value}


def _titles(lines: Pieces) -> Iterator[tuple[str, str]]:
    """Each id, with the text that a reference to it shows."""
    waiting: list[str] = []
    for _, text in lines:
        for anchor in _ANCHOR.finditer(text) if "[" in text else ():
            if anchor[2]:
                yield anchor[1], anchor[2]
            else:
                waiting.append(anchor[1] or anchor[3])
        if len(text) < 1000 and (found := _HEADING.fullmatch(text) or _TITLE.fullmatch(text)):
            title = _ANCHOR.sub("", found.groups()[-1]).strip()
            yield from (
                (name, title) for name in [*waiting, title, re.sub(r"\W+", "_", f" {title}".lower()).rstrip("_")]
            )
        if text and not BLOCK_ATTRIBUTES.fullmatch(text):
            waiting = []
