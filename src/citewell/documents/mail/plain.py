"""Reads the body of a plain-text mail, and keeps its lines as they show."""

import re
from dataclasses import replace
from itertools import groupby

from citewell.documents.outline import Block, Outline
from citewell.documents.text import outline_of
from citewell.english import trimmed

_QUOTE_MARKS = re.compile(r"^>(?: ?>)* ?")
_QUOTED_WORDS = re.compile(r">(?: ?>)? ?(?:[^\W\d]|[-*•\"“(]|$)")
_LINE_WITH_WORDS = re.compile(r"^.*[^\W_].*", re.MULTILINE)
_SIGNED = re.compile(
    r"^-----BEGIN PGP SIGNED MESSAGE-----\n(?:\w+: .*\n)*\n((?s:.*?))"
    r"^-----BEGIN PGP SIGNATURE-----(?s:.*?)-----END PGP SIGNATURE-----",
    re.MULTILINE,
)


def plain_outline(text: str) -> Outline:
    text = _SIGNED.sub(lambda found: re.sub(r"(?m)^- ", "", found[1]), text)
    return _without_headings(outline_of(_unquoted(text).strip("\n").rstrip(), markdown=False))


def unflowed(text: str, *, drops_space: bool) -> str:
    """With format=flowed, a line that ends in a space goes on in the next (RFC 3676)."""
    lines: list[str] = []
    open_at = None
    for line in text.split("\n"):
        depth = len(line) - len(line.lstrip(">"))
        line = line[depth:].removeprefix(" ")
        goes_on = line.endswith(" ") and line != "-- "
        if depth != open_at or line == "-- ":
            lines.append(">" * depth + " " * bool(depth))
        lines[-1] += line[:-1] if goes_on and drops_space else line
        open_at = depth if goes_on else None
    return "\n".join(lines)


def _unquoted(text: str) -> str:
    """A reply's quoted lines lose their marks. "> 500 seats" and Python's ">>>" are no quotes."""
    lines: list[str] = []
    is_announced = False
    for is_marked, group in groupby(text.split("\n"), key=lambda line: line.startswith(">")):
        run = [*group]
        is_quote = is_marked and (is_announced or any(map(_QUOTED_WORDS.match, run)))
        lines += [_QUOTE_MARKS.sub("", line) for line in run] if is_quote else run
        is_announced = is_announced or any(line.rstrip().endswith("wrote:") for line in run)
    return "\n".join(lines)


def _without_headings(outline: Outline) -> Outline:
    """What looks like a heading in a mail is a greeting, a name or a short statement."""
    blocks: list[Block] = []
    moved: dict[int | None, int] = {}
    at = 0
    for index, block in enumerate([*outline.blocks, None]):
        stop = outline.text.rfind("\n", 0, block.start) + 1 if block else len(outline.text)
        for line in _LINE_WITH_WORDS.finditer(outline.text, at, max(at, stop)):
            blocks.append(Block("paragraph", *trimmed(outline.text, *line.span())))
        if block:
            moved[index], at = len(blocks), block.end
            blocks.append(replace(block, headings=(), parent=moved.get(block.parent)))
    return Outline(outline.text, blocks)
