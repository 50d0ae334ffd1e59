"""Reads the body of a plain-text mail, and keeps its lines as they show."""

import re
from dataclasses import replace
from itertools import groupby

from citewell.documents.outline import EARLIER_MESSAGE, Block, Outline
from citewell.documents.text import outline_of
from citewell.language.words import trimmed

_QUOTE_MARKS = re.compile(r"^>(?: ?>)* ?")
_QUOTED_WORDS = re.compile(r">(?: ?>)? ?(?:[^\W\d]|[-*•\"“(]|$)")
_LINE_WITH_WORDS = re.compile(r"^.*[^\W_].*", re.MULTILINE)
_NO_LETTERS = re.compile(r"[\W_]")
_SIGNED = re.compile(
    r"^-----BEGIN PGP SIGNED MESSAGE-----\n(?:\w+: .*\n)*\n((?s:.*?))"
    r"^-----BEGIN PGP SIGNATURE-----(?s:.*?)-----END PGP SIGNATURE-----",
    re.MULTILINE,
)


def plain_outline(text: str) -> Outline:
    text = _SIGNED.sub(lambda found: re.sub(r"(?m)^- ", "", found[1]), text)
    text, quoted = _unquoted(text)
    return with_quoted_marked(_without_headings(outline_of(text.strip("\n").rstrip(), markdown=False)), quoted)


def with_quoted_marked(outline: Outline, quoted: str) -> Outline:
    """A reply may overrule what it quotes, so a citation must show which of the two it is from."""
    letters = _NO_LETTERS.sub("", quoted)
    for at, block in enumerate(outline.blocks if letters else ()):
        if _NO_LETTERS.sub("", outline.text[block.start : block.end]) in letters:
            outline.blocks[at] = as_earlier(block)
    return outline


def as_earlier(block: Block) -> Block:
    return block if EARLIER_MESSAGE in block.headings else replace(block, headings=(*block.headings, EARLIER_MESSAGE))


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


def _unquoted(text: str) -> tuple[str, str]:
    """The text without a reply's quote marks, and what was quoted. "> 500 seats" and Python's ">>>" are no quotes."""
    lines, quoted, is_announced = list[str](), list[str](), False
    for is_marked, group in groupby(text.split("\n"), key=lambda line: line.startswith(">")):
        run = [*group]
        is_quote = is_marked and (is_announced or any(map(_QUOTED_WORDS.match, run)))
        if is_quote:
            quoted += (run := [_QUOTE_MARKS.sub("", line) for line in run])
        # An empty line keeps a reply from running on from its quote.
        lines += [""] * bool(quoted and lines and lines[-1] and run[0]) + run
        is_announced = is_announced or any(line.rstrip().endswith("wrote:") for line in run)
    return "\n".join(lines), "\n".join(quoted)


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
