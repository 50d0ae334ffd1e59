"""Finds the marks of Markdown and MDX, which a reader of the rendered page does not see. A quote keeps them."""

import html
import re
from collections.abc import Container, Iterator
from typing import Literal

from citewell.documents.forms import TICKED, UNTICKED, Span
from citewell.documents.glyphs import is_exponent
from citewell.language.words import trimmed, word_set

# The text from one offset to another, and what shows in its place.
Edit = tuple[int, int, str]
Role = Literal["header", "row", "lone row"]

_BREAKING_TAGS = word_set(
    """article aside blockquote br caption center dd details div dl dt figcaption figure footer h1 h2 h3 h4 h5 h6 header
    hr li ol p pre section summary table tbody td tfoot th thead tr ul"""
)
_TAGS = _BREAKING_TAGS | word_set(
    """a abbr b big cite code col colgroup em font i iframe img input ins kbd label mark picture q samp small source
    span strong sub sup tt u var video"""
)
_ATTRIBUTES = r"""(?:\s+(?:[^<>"'{}]|"[^"]*"|'[^']*'|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}){0,2000}?)?"""
_CODE_SPAN = r"(?P<ticks>(?<![`\\])`+(?!`))(?P<code>(?:[^\n]|\n(?![ \t]*\n)){1,2000}?)(?<!`)(?P=ticks)(?!`)"
_FENCED = r"(?P<fenced>^[ \t>]*(?P<fence>`{3,}(?=[^`\n]*$)|~{3,})(?s:.*?)(?:\n[ \t>]*(?P=fence)[`~]*[ \t]*$|\Z))"
_HIDING = r"""\shidden[\s>=]|[^<>]{0,200}?(?:\shidden[\s>=]|display:\s*['"]?none|line-through)"""
_UNSEEN_ELEMENT = rf"<(?P<unseen>(?:script|style|template|del|s|strike)(?=[\s>])|\w+(?={_HIDING})).*?</(?P=unseen)>"
# A site's builder may fill in an address, as in ({% page "terms" %}), so it can have spaces.
_DESTINATION = r"\((?:[^()\n]|\([^()\n]*\)){0,2000}\)"
_FORMULA = r"\$\$.{1,2000}?\$\$|\\{1,2}\(.{1,500}?\\\)|\$(?=[^\s$][^$\n]{0,200}[\\_^])[^$\n]*(?<=\S)\$(?!\d)"
_DEFINITION = r"^ {0,3}\[(?P<label>(?!\^)[^\[\]\n]{1,200})\]:[ \t]*\n?[ \t]*\S+(?:[ \t]+[\"'(].*[\"')])?[ \t]*$"

# What takes whole lines, or may reach over several paragraphs.
_BLOCK_MARKS = (
    rf"{_FENCED}|{_CODE_SPAN}|(?s:<!--.*?-->|^[ \t]*<!--.*)|(?s:^[ \t]*{_UNSEEN_ELEMENT})"
    rf"|{_DEFINITION}|^\*\[[^\]\n]+\]:.*"
    r"|^[ \t]*(?:(?:!!!|\?\?\?\+?) ?[\w -]+|===\+?)[ \t]*(?:\"(?P<title>.*)\")?[ \t]*$"
    r"|^[ \t]*:{3,} ?\{?[\w.-]*\}?(?:\[(?P<bracketed>.*)\]|\{.*\}|[ \t]*)"
    r"|^[ \t>]*\[![A-Za-z]+\]|^\[{1,2}_?TOC_?\]{1,2}$"
)
_MDX_MARKS = (
    r"|^(?:import\s[^\n]*['\"{]|export\s+(?:const|default|function|let|var|\{))[^\n]*(?:\n[ \t]*\S[^\n]*)*"
    rf"|(?s:\{{/\*.*?\*/\}})|^[ \t]*(?P<component></?[A-Z][\w.]*{_ATTRIBUTES}/?>)"
)
_BLOCKS = {
    is_mdx: re.compile(rf"(?=^|[`<{{])(?:{_BLOCK_MARKS}{_MDX_MARKS * is_mdx})", re.MULTILINE)
    for is_mdx in (False, True)
}
_SHOWN_ATTRIBUTE = re.compile(r"""\b(?:title|label)=(["'])(?P<title>.*?)\1""")

_INLINE = re.compile(
    r"(?=[`\\&<{~\[!*_$]|(?<=\n))(?:"  # which rules out most places at once
    rf"{_CODE_SPAN}|(?P<formula>{_FORMULA})|\\(?P<escaped>[!-/:-@\[-`{{-~]|\n)|(?P<entity>&#?\w{{2,31}};)"
    rf"|<(?P<address>[a-z]+:[^\s<>]+|[^\s<>@]+@[^\s<>]+)>|<!--.*?(?:-->|\Z)|\{{/\*.*?\*/\}}|{_UNSEEN_ELEMENT}"
    r"|~~(?=\S).{1,5000}?~~|\[\^[^\[\]\s]+\]:?|\{:? ?[#.][\w-]+(?: [^{}]*)?\}|\{\{[<%].{1,300}?[>%]\}\}"
    r'|\{% \w+ (?:"[^"]*" )?"(?P<named>[^"/.]+)" %\}|\{%.{1,300}?%\}'
    r"|<sup>(?P<power>-?\d+)</sup>|<sup>(?:[\W\d]{1,9}|<a.{1,200}?|\[.{1,80}?)</sup>"
    rf"|(?P<closes></|<)(?P<tag>[A-Za-z][\w.]*)(?P<attributes>{_ATTRIBUTES}/?)>"
    rf"|!\[[^\[\]]{{0,300}}\](?:{_DESTINATION}|\[[^\[\]]*\])|\[\[(?:[^\[\]|\n]{{1,200}}\|)?(?P<page>[^\[\]\n]{{1,200}})\]\]"
    rf"|\[(?P<words>(?:[^\[\]]|\[[^\[\]]*\]){{0,1000}})\](?P<target>{_DESTINATION}|\[(?P<reference>[^\[\]]*)\])?"
    r"|(?<![\w*])\*{1,3}(?=[^\s*])|(?<=[^\s*])\*{1,3}(?![\w*])|(?<![\w\\])_{1,2}(?=[^\W_])|(?<=[^\W_])_{1,2}(?!\w)"
    r"|(?<=\n)[ \t]*>)",
    re.DOTALL,
)
_TAB = re.compile(
    r'^(?P<indent>[ \t]*)(?:===\+? "(?P<title>.+)"'
    r"""|<(?P<name>Tab\w*)\s[^<>]*?\b(?:label|title)=["'](?P<label>[^"']+))""",
    re.MULTILINE,
)
_TABLE = re.compile(rf"{_FENCED}|^[ \t]*<table\b(?s:.*?)(?:</table>|\Z)", re.MULTILINE)
_ROW = re.compile(r"<tr\b(?:(?!<tr\b).)*?</tr>", re.DOTALL)
_HTML_CELL = re.compile(r"<t[dh]\b[^>]*>(.*?)(?=</t[dhr]>|<t[dh]\b)", re.DOTALL)
_MERGED = re.compile(r"""(?:col|row)span=["']?(?!1\b)\d""")


def without_block_marks(text: str, *, is_mdx: bool) -> str:
    """Spaces take their place, so that offsets stay as they are. The title of a note or a tab stays."""

    def blanked(found: re.Match[str]) -> str:
        if found["fenced"] or found["code"]:
            return found[0]
        holder = (found.lastgroup == "component" and _SHOWN_ATTRIBUTE.search(text, *found.span())) or found
        start, end = max(holder.span("title"), found.span("bracketed"))
        if start < 0:
            return spaces_for(found[0])
        return spaces_for(text[found.start() : start]) + text[start:end] + spaces_for(text[end : found.end()])

    return _BLOCKS[is_mdx].sub(blanked, text)


def html_rows(text: str) -> Iterator[tuple[Span, Role]]:
    """The rows of tables that are written in HTML. Merged cells would put values under the wrong header."""
    for table in _TABLE.finditer(text):
        if table["fenced"] or table[0].count("<table") > 1:
            continue
        rows = [row.span() for row in _ROW.finditer(text, *table.span())]
        first = text[slice(*rows[0])] if rows else ""
        has_header = ("<td" not in first or first.count("<td") > 2) and not _MERGED.search(table[0]) and len(rows) > 1
        for at, row in enumerate(rows):
            yield row, "lone row" if not has_header else "row" if at else "header"


def tabs(text: str, shown: str) -> Iterator[tuple[Span, int]]:
    """Each tab's title, and where the tab ends. `shown` is the text without its block marks."""
    for tab in _TAB.finditer(text):
        title = max(tab.span("title"), tab.span("label"))
        if shown[title[0] - 1] == " " and shown[slice(*title)].strip():  # not in code or in a comment
            ending = re.compile(rf"</{tab['name']}>" if tab["name"] else rf"\n(?!{tab['indent']}[ \t]|\n)")
            yield title, found.start() if (found := ending.search(text, tab.end())) else len(text)


def html_cells(text: str, start: int, end: int) -> list[Span]:
    return [trimmed(text, *cell.span(1)) for cell in _HTML_CELL.finditer(text, start, end)]


def link_labels(text: str) -> set[str]:
    """Those that the document defines. Other words in square brackets show with their brackets."""
    return {_label(found["label"]) for found in re.finditer(_DEFINITION, text, re.MULTILINE)}


def marks_in(text: str, start: int, end: int, labels: Container[str] = ()) -> Iterator[Edit]:
    for found in _INLINE.finditer(text, start, end):
        opens, closes = found.span()
        if kept := next((name for name in ("code", "escaped", "address", "page", "named") if found[name]), None):
            yield from ((opens, found.start(kept), ""), (found.end(kept), closes, ""))
        elif found["words"] is not None:
            reference = found["reference"]
            has_address = found["target"] and reference is None
            # A definition may lie in another file, which a site's builder adds.
            is_link = has_address or _label(reference or found["words"]) in labels or _is_named_link(found)
            yield from [(opens, opens + 1, "")] if is_link else []
            yield from marks_in(text, *found.span("words"), labels)
            yield from [(found.end("words"), closes, "")] if is_link else []
        elif (shown := _shown(found)) is not None:
            yield opens, closes, shown


def _is_named_link(found: re.Match[str]) -> bool:
    """ "[a guide][intro]", but neither "[1][2]" nor "grid[x][y]"."""
    follows_word = found.string[max(found.start() - 1, 0) : found.start()].isalnum()
    return found["reference"] is not None and not follows_word and not found["words"].isdigit()


def _shown(found: re.Match[str]) -> str | None:
    """None for what is no mark after all."""
    if found["formula"]:
        return None
    if found["entity"]:
        return html.unescape(found[0])
    if found["power"]:
        before = found.string[max(found.start() - 40, 0) : found.start()]
        return f"^{found['power']}" if is_exponent(before, found["power"]) else ""
    if not (tag := found["tag"]):
        return ""
    if tag.lower() == "input" and re.search("checkbox|radio", found["attributes"]):
        return TICKED if "checked" in found["attributes"] else UNTICKED
    if tag.lower() in _TAGS:
        return " " * (tag.lower() in _BREAKING_TAGS)
    # "<Name>" is a blank to fill in, and "List<String>" a type.
    is_closed = found["closes"] == "</" or f"</{tag}>" in found.string[found.end() : found.endpos][:2000]
    return "" if is_closed or re.search("=|/$", found["attributes"]) else None


def _label(words: str) -> str:
    return " ".join(words.lower().split())


def spaces_for(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)
