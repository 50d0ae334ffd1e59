"""The text that Asciidoctor shows for the inline markup of AsciiDoc."""

import html
import re
from collections.abc import Callable, Mapping

from citewell.documents.forms import TICKED, UNTICKED
from citewell.documents.readers.asciidoc_lines import as_entities
from citewell.documents.sourced import Piece, Pieces, raised, shown_html

# Marks that are never closed must not make the search quadratic.
_SPAN = r"(?s:.{1,1000}?)"
_TIGHT = r"(?:\S|\S(?s:.{0,1000}?)\S)"
_BRACKETED = r"\[(?P<text>(?:\\\]|[^\]]){0,1000})\]"
_MAY_BE_MARKUP = re.compile(r"[*`_#~^<(\[+\\&]|\$\$|--")
_PASSED = re.compile(
    rf"\\(?P<escaped>\*\*|__|[*_`#^~+]|<<|\(\(|\[\[|--|->|=>|\.\.\.|\((?:C|R|TM)\)|https?:|(?:link|xref|footnote):)"
    rf"|\+\+\+(?P<html>{_SPAN})\+\+\+|(?<!\w)\+\+(?P<double>{_SPAN})\+\+|\$\$(?P<dollars>{_SPAN})\$\$"
    rf"|(?<![\w;:\\+])\+(?!\+)(?P<single>{_TIGHT})\+(?!\w)|\b(?P<macro>pass|stem|latexmath|asciimath):[a-z,]*{_BRACKETED}"
)
_STRUCK = re.compile(rf"\[[^\[\]]{{0,60}}(?:line-through|strike|\.del\b)[^\[\]]{{0,60}}\](##|\*\*|__|[#*_`]){_SPAN}\1")
_FOOTNOTE = re.compile(r"\s?footnote(ref)?:[\w-]*\[((?:[^\[\]]|\[[^\[\]]*\]){0,3000})\]")
_MACRO = re.compile(
    r"(?:\b(?P<name>link|xref|mailto|image|icon|kbd|btn|menu|anchor|indexterm2?):(?P<target>[^\s\[:][^\[\n]{0,300})?"
    rf"|(?P<address>\b(?:https?|ftp|irc|file)://[^\s\[\]]{{1,2000}})){_BRACKETED}"
)
_CROSS_REFERENCE = re.compile(r"<<([\w#./:][^<>,]{0,200})(?:,\s*([^<>]{0,500}))?>>")
_UNSEEN = re.compile(rf"\(\(\({_SPAN}\)\)\)|(?<!\[)\[\[[^\W\d][\w:.-]*(?:,[^\]]{{1,200}})?\]\]|(?m: \+$)")
_ROLE = r"(?:\[[\w.# -]{1,60}\])?"
_STYLED = [
    re.compile(rf"\(\((?!\()(?P<text>{_SPAN})\)\)(?!\))"),
    *(re.compile(rf"{_ROLE}{mark}{mark}(?P<text>{_SPAN}){mark}{mark}") for mark in (r"\*", "`", "_", "(?<!&)#")),
    *(re.compile(rf"(?<![\w:}}&]){_ROLE}{mark}(?P<text>{_TIGHT})(?<!&){mark}(?!\w)") for mark in (r"\*", *"`_#")),
    re.compile(r"~(?P<text>[^\s~]{1,100})~"),
    re.compile(r"<(?P<text>https?://[^\s<>]{1,2000})>"),
    re.compile(r"\[\[\[(?P<text>[\w:.-]+)(?:,[^\]]{1,200})?\]\]\]"),
]
_RAISED = re.compile(r"\^([^\s^]{1,100})\^")
_SIGNS = {"(C)": "©", "(R)": "®", "(TM)": "™", " -- ": " — ", '"`': "“", '`"': "”", "'`": "‘", "`'": "’"}
_SIGN = re.compile(r"\((?:C|R|TM)\)| -- ")
_CURVED = re.compile(rf"(?<!\w)([\"'])`({_TIGHT})`\1(?!\w)")
_ICONS = {
    **dict.fromkeys(("check", "check-square", "check-square-o", "check-circle"), TICKED),
    **dict.fromkeys(("square", "square-o", "times", "times-circle", "close", "remove", "ban"), UNTICKED),
}


class Inline:
    """`titles` holds the text that a reference to each id shows. `footnotes` gathers those that were met."""

    def __init__(self, titles: Mapping[str, str]) -> None:
        self.footnotes: Pieces = []
        self._titles = titles

    def pieces(self, lines: Pieces) -> Pieces:
        """A comment may have stood between two of the lines, so each gets its own number back."""
        text = "\n".join(line.text for line in lines)
        if not _MAY_BE_MARKUP.search(text):
            return [Piece(number, f"{line} ") for number, line in lines]
        text = _replaced(_PASSED, _passed, text)
        text = _replaced(_STRUCK, lambda _: "", text)
        for note in _FOOTNOTE.finditer(text) if "footnote" in text else ():
            said = note[2].partition(",")[2] if note[1] else note[2]
            self.footnotes.append(Piece(lines[text.count("\n", 0, note.start(2))].line, self._shown(said)))
        shown = self._shown(_replaced(_FOOTNOTE, lambda _: "", text) if "footnote" in text else text)
        return [Piece(line.line, f"{part} ") for line, part in zip(lines, shown.split("\n"), strict=False)]

    def _shown(self, text: str) -> str:
        text = _replaced(_UNSEEN, lambda _: "", text)
        if "[" in text:
            text = _replaced(_MACRO, self._macro, text)
        text = _replaced(_CROSS_REFERENCE, lambda found: found[2] or self._title(found[1]), text)
        text = _CURVED.sub(lambda found: _SIGNS[f"{found[1]}`"] + found[2] + _SIGNS[f"`{found[1]}"], text)
        for pattern in _STYLED:
            text = pattern.sub(lambda found: found["text"], text)
        text = _RAISED.sub(
            lambda found: raised(found.string[max(found.start() - 40, 0) : found.start()], found[1]), text
        )
        return unescaped(_SIGN.sub(lambda sign: _SIGNS[sign[0]], text))

    def _macro(self, found: re.Match[str]) -> str:
        name, target, text = found["name"], found["target"] or found["address"] or "", found["text"].replace("\\]", "]")
        if name == "icon":
            return f" {_ICONS[target]} " if target in _ICONS else ""
        if name in ("image", "anchor", "indexterm"):
            return ""
        if name == "menu":
            return " > ".join(filter(None, [target, text]))
        if " " in target:
            return found[0]
        if name == "kbd":
            return as_entities(text)
        label = re.sub(r"(?:^|,\s*)[a-z]+=.*|\^$", "", text, flags=re.DOTALL).strip('"')
        return label or (self._title(target) if name == "xref" else as_entities(unescaped(target)))

    def _title(self, target: str) -> str:
        page, _, fragment = target.rpartition("#")
        return self._titles.get(fragment) or as_entities((fragment or page).removesuffix(".adoc"))


def unescaped(text: str) -> str:
    return re.sub(r"&#?\w{1,30};", lambda entity: html.unescape(entity[0]).replace("\n", " "), text)


def _passed(found: re.Match[str]) -> str:
    if found["html"] or (found["macro"] == "pass" and "</" in found["text"]):
        return as_entities(shown_html(found["html"] or found["text"]))
    typed = next(filter(None, found.group("escaped", "double", "dollars", "single", "text")), "")
    return as_entities(unescaped(typed) if found["macro"] == "pass" else typed)


def _replaced(pattern: re.Pattern[str], replacement: Callable[[re.Match[str]], str], text: str) -> str:
    """Keeps the count of lines."""

    def with_its_lines(found: re.Match[str]) -> str:
        new = replacement(found)
        return new + "\n" * (found[0].count("\n") - new.count("\n"))

    return pattern.sub(with_its_lines, text)
