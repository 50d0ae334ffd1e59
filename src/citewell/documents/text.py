"""Reads Markdown and plain text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise

from markdown_it import MarkdownIt

from citewell.documents.decoding import decoded
from citewell.documents.formats import Reading
from citewell.documents.forms import has_box
from citewell.documents.lines import Line, build_blocks, has_list_marker
from citewell.documents.markdown import html_rows, spaces_for, tabs, without_block_marks
from citewell.documents.outline import Block, Outline
from citewell.language.words import STOP_WORDS, trimmed

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(?:#[^\n]*\n)*[\w-]+ ?[:=].*?\n\1[ \t]*(?:\n|$)", re.DOTALL)
_TITLE = re.compile(r"""^title ?[:=] *(["']?)(\w.*?)\1 *$""", re.MULTILINE)
_STRIKE = re.compile(r"(?<!~)~~(?!~)|</?(?:del|s|strike)>")
_BOLD_LINE = re.compile(r"(\*\*|__)([^*_\n]{1,80}[^*_.:\n])\1\s*")
_SECTION_NUMBER = re.compile(r"(\d{1,2}(?:\.\d{1,2})*)\.?\s+")
_BELOW_MARKED_HEADINGS, _TAB = 7, 8
_NARROWEST_WRAP, _WIDEST_WRAP = 60, 160
# An indented line is more often a nested list than code.
_parser = MarkdownIt("commonmark").enable("table").disable(["code", "list", "html_block", "inline", "reference"])


def read_markdown(data: bytes, reading: Reading) -> Outline:
    return _read(data, reading, markdown=True)


def read_mdx(data: bytes, reading: Reading) -> Outline:
    return _read(data, reading, markdown=True, is_mdx=True)


def read_text(data: bytes, reading: Reading) -> Outline:
    return _read(data, reading, markdown=False)


def _read(data: bytes, reading: Reading, *, markdown: bool, is_mdx: bool = False) -> Outline:
    text, _, warnings = decoded(data, reading.encoding)
    blocks = outline_of(text, markdown=markdown, is_mdx=is_mdx).blocks
    return Outline(text, blocks, [(0, {"line": 1})], markdown, warnings)


def outline_of(text: str, *, markdown: bool, is_mdx: bool = False) -> Outline:
    """The offsets count in `text` as it is given, whatever its line ends are."""
    even = text.replace("\r\n", " \n").replace("\r", "\n")
    front_matter = _FRONT_MATTER.match(even)
    body = spaces_for(front_matter[0]) + even[front_matter.end() :] if front_matter else even
    lines = (
        _markdown_lines(even, without_block_marks(body, is_mdx=is_mdx)) if markdown else [*_lines(even, body, False)]
    )
    if front_matter and (title := _TITLE.search(front_matter[0])) and all(line.level != 1 for line in lines):
        lines.insert(0, Line(*title.span(2), "heading", level=1, title=title[2][:200]))
    if markdown:
        lines = [_bold_heading(even, line) for line in lines]
    else:
        lines = [_plain_heading(even, line, following) for line, following in pairwise(lines)] + lines[-1:]
    return Outline(text, build_blocks(even, lines), markdown=markdown)


def _markdown_lines(text: str, shown: str) -> list[Line]:
    found = [Line(*span, role) for span, role in html_rows(shown)] if "<table" in shown else []
    # A tab is a section, since its neighbours say much the same of other things.
    for title, end in tabs(text, shown):
        found += Line(*title, "heading", level=_TAB, title=text[slice(*title)]), Line(end, end, "heading", level=_TAB)
    found.sort(key=lambda line: line.start)
    edges = [*accumulate([0, *(edge for line in found for edge in (line.start, line.end)), len(shown)], max)]
    rest = "".join((spaces_for if at % 2 else str)(shown[slice(*span)]) for at, span in enumerate(pairwise(edges)))
    return sorted([*found, *_lines(text, rest, True)], key=lambda line: line.start)


def _lines(text: str, shown: str, markdown: bool) -> Iterator[Line]:
    """`shown` is the text with spaces in place of what is not read."""
    rows = shown.replace("\xa0", " ").split("\n")  # pasted text may have a no-break space after a marker
    starts = [0, *accumulate(len(row) + 1 for row in rows)]

    def prose(first: int, stop: int) -> Iterator[Line]:
        lines = list(_prose(text, rows[first:stop], starts[first:stop]))
        # Badges, anchors and tags around a picture leave nothing to read.
        is_blank = markdown and rows[first].lstrip()[:1] in "<[!{" and not _has_words("\n".join(rows[first:stop]))
        yield from [] if is_blank else lines

    tokens = _parser.parse("\n".join(rows))
    for index, token in enumerate(tokens):
        if not token.map:
            continue
        first, stop = token.map
        start, end = starts[first], starts[stop] - 1
        if token.type == "paragraph_open":
            yield from prose(first, stop)
        elif token.type == "heading_open":
            title = tokens[index + 1].content
            # A rule typed straight under a sentence or a list is not an underline.
            if token.markup in "=-" and ("\n" in title or title.endswith(".") or title[:2] in ("- ", "* ")):
                yield from prose(first, stop - 1)
            elif title:
                yield Line(start, end, "heading", level=int(token.tag[1]), title=_title(title))
        elif token.type == "fence" and token.content.strip():
            # The parser strips an indented fence's margin, so its content is counted in lines.
            last = min(first + 1 + len(token.content.removesuffix("\n").split("\n")), stop)
            yield Line(starts[first + 1], starts[last] - 1, "code")
        elif token.type == "tr_open":
            yield Line(start, end, "header" if tokens[index - 1].type == "thead_open" else "row")


def _prose(text: str, rows: list[str], starts: list[int]) -> Iterator[Line]:
    width = max(_NARROWEST_WRAP, *map(len, rows))
    before, is_open, is_struck = "", False, False
    for row, start in zip(rows, starts, strict=True):
        if not any(character.isalnum() for character in row):
            continue
        typed = text[start : start + len(row)].replace("\xa0", " ").expandtabs(4)
        is_marked = len(typed) - len(typed.lstrip()) < len(row) - len(row.lstrip())
        opens, closes = trimmed(row, 0, len(row))
        continues = is_open or _wrapped(before.rstrip(), row.strip(), width)
        is_struck ^= len(_STRIKE.findall(row)) % 2 == 1
        # A link or struck text is whole only within one block.
        is_open = is_struck or row.rfind("[") > row.rfind("]")
        yield Line(
            start + opens * is_marked, start + closes, indent=len(typed) - len(typed.lstrip()), continues=continues
        )
        before = row


def _wrapped(before: str, row: str, width: int) -> bool:
    """Whether a line break only wraps a paragraph, rather than ending it."""
    if not before or (has_list_marker(row) and before[-1] in ".:;"):
        return False
    if row[0].islower() or before[-1] == "," or before.split()[-1] in STOP_WORDS:
        return True
    if has_box(row) and before[-1] in ".!":
        return False
    return width <= _WIDEST_WRAP and len(before) + len(row.split()[0]) > 0.85 * width


def _title(markdown: str) -> str:
    return _plain(markdown)[:200]


def _has_words(markdown: str) -> bool:
    return any(map(str.isalnum, _plain(markdown)))


def _plain(markdown: str) -> str:
    return Outline(markdown, [Block("paragraph", 0, len(markdown))], markdown=True).plain((0, len(markdown)))


def _bold_heading(text: str, line: Line) -> Line:
    bold = line.role == "text" and not line.continues and _BOLD_LINE.fullmatch(text, line.start, line.end)
    return replace(line, role="heading", level=_BELOW_MARKED_HEADINGS, title=bold[2]) if bold else line


def _plain_heading(text: str, line: Line, following: Line) -> Line:
    """Plain text marks a heading by a short, capitalised line that follows a blank one."""
    title = text[line.start : line.end].strip()
    number = _SECTION_NUMBER.match(title)
    name = title[number.end() :] if number else title
    stands_apart = not text[max(line.start - 2, 0) : line.start].strip() and not following.continues
    if line.role != "text" or not stands_apart or not name[:1].isupper() or not name[-1].isalpha() or ":" in name:
        return line
    in_list = has_list_marker(title) and _SECTION_NUMBER.match(text[following.start : following.end].strip())
    capitalised = all(not word[0].islower() or word in STOP_WORDS for word in name.split())
    short = len(name.split()) <= (10 if capitalised else 4) and not any(map(str.isdigit, name))
    if not (short or name.isupper()) or len(name) > 100 or (in_list and not name.isupper()):
        return line
    depth = number[1].count(".") + 2 if number else (1 if line.start == 0 else 2 if name.isupper() else 5)
    return replace(line, role="heading", level=_BELOW_MARKED_HEADINGS + depth, title=title)
