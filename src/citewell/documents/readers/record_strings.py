"""Writes a long string of a JSON or YAML file: prose, which may hold Markdown or HTML, or else code."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from citewell.documents.readers.record_values import Value
from citewell.documents.sourced import Piece, Pieces, SourceWriter, one_after_another

_LONGEST_FIELD = 200
_ENCODED = re.compile(r"(?:data:[\w/+;=-]+,)?[A-Za-z0-9+/=_\n-]{500,}")
_PLAIN_WORD = re.compile(r"[(\"“']?[^\W_]+(?:['’,.-][^\W_]+)*[)\"”'%.,;:!?]*")
_ITEM = re.compile(r"(\s*)(?:[-*+]|(\d{1,3}[.)]))\s+")
_HTML_BREAK = re.compile(r"</?(?:p|br|div|ul|ol|li|h[1-6])\b[^<>]*>")
_MARKUP = re.compile(
    r"</?(?:a|b|i|u|em|strong|code|span)(?: [^<>]*)?>|<(s|del)>.{0,500}?</\1>|~~[^~]+~~|`+|^#{1,6} "
    r"|\*\*(?=\w)|(?<=[\w.:])\*\*|!?\[(?P<link>[^\[\]]+)\]\([^()\s]+\)"
)


def is_long(value: Value) -> bool:
    text = value.text.strip()
    return len(text) > _LONGEST_FIELD or "\n" in text or (len(value.lines) > 1 and ". " in text)


def write_string(writer: SourceWriter, value: Value, source: Sequence[str], *, is_prose: bool) -> None:
    """`source` holds the file's lines by their numbers."""
    if _ENCODED.fullmatch(value.text):
        writer.leave_out("encoded data, such as a picture, was left out at line {}", value.line)
        return
    lines = [*_lines(value, source)]
    if not is_prose and len(lines) > 1 and not _reads_as_prose(value.text):
        writer.code([Piece(line[0].line, "".join(piece.text for piece in line)) for line in lines])
        return
    block: list[Pieces] = []
    depth, is_code = 0, False
    for line in [*lines, [Piece(0, "")]]:
        start = line[0].text
        is_fence, item = start.lstrip().startswith("```"), None if is_code else _ITEM.match(start)
        if is_code and (is_fence or not line[0].line):
            writer.code([piece for each in block for piece in each])
            block = []
        elif not is_code and (is_fence or item or not start.strip() or start[0] in "#|" or _has_ended(block)):
            writer.paragraph(one_after_another(block, " "), depth)
            block, depth = [], 0
        if item:
            writer.marker, depth = item[2] or "-", 1 + len(item[1]) // 2
            line[0] = line[0]._replace(text=start[item.end() :])
        if is_fence:
            is_code = not is_code
        elif is_code or start.strip():
            block.append(line if is_code else [piece._replace(text=_unmarked(piece.text)) for piece in line])


def _has_ended(block: Sequence[Pieces]) -> bool:
    """A line that stops well short of any margin was not wrapped."""
    return bool(block) and len(block[-1]) == 1 and len(block[-1][0].text) < 30 and not block[-1][0].text.endswith(",")


def _reads_as_prose(text: str) -> bool:
    words = text[:2000].split()
    plain = [word for word in words if _PLAIN_WORD.fullmatch(word) or word in "-*"]
    return len(plain) > 0.8 * len(words) and bool(re.search(r"\w[.!?](?:\s|$)", text))


def _unmarked(text: str) -> str:
    text = _MARKUP.sub(lambda found: found["link"] or "", _HTML_BREAK.sub(" ", text))
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text)


def _lines(value: Value, source: Sequence[str]) -> Iterator[Pieces]:
    """The lines of the string, each in the pieces that stand on the file's lines. YAML folds several into one."""
    text, at = value.text.replace("\r", ""), 0
    starts = [(0, value.lines.start)]
    for number in value.lines if len(value.lines) > 1 else ():
        typed = source[number] if number < len(source) else ""
        if number == value.line:
            typed = typed.partition(": ")[2] or typed.lstrip(" -")
        # What quoting may have changed is not looked for.
        plain = re.split(r"""["'\\]""", typed.strip().lstrip("\"'\\"))[0]
        if plain and (found := text.find(plain, at)) >= 0:
            starts.append((found, number))
            at = found + len(plain)
    line: Pieces = []
    for (start, number), (end, _) in pairwise([*starts, (len(text), 0)]):
        *ended, rest = text[start:end].split("\n")
        for part in ended:
            yield _indent_joined([*line, Piece(number, part)])
            line = []
        line.append(Piece(number, rest))
    if any(piece.text for piece in line):
        yield _indent_joined(line)


def _indent_joined(line: Pieces) -> Pieces:
    """A line's indentation belongs to the line of its first word."""
    while len(line) > 1 and not line[0].text.strip(" \t\"'\\"):
        line[:2] = [line[1]._replace(text=line[0].text + line[1].text)]
    return line
