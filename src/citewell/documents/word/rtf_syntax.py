"""Parses RTF into its groups, control words and bytes of text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from citewell.errors import DocumentError

_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|((?:[^\\{}]+|\\'[0-9a-fA-F]{2}|\\[\\{}])++)|\\(.)|([{}])", re.DOTALL
)
_ESCAPE = re.compile(rb"\\'(..)|\\(.)|[\r\n\0-\x08]")
_DEEPEST = 200


class Word(NamedTuple):
    name: str
    number: int | None = None


class Group(list["Group | Word | bytes"]):
    @property
    def name(self) -> str:
        """The control word that it opens with, which says what it holds."""
        return next((each.name for each in self[:2] if isinstance(each, Word) and each.name != "*"), "")

    @property
    def is_optional(self) -> bool:
        """Whether a reader that does not know it is to pass over it."""
        return self[:1] == [Word("*")]

    def groups(self, *names: str) -> Iterator["Group"]:
        """The outermost groups of these names within it."""
        for each in self:
            if isinstance(each, Group):
                yield from [each] if each.name in names else each.groups(*names)

    def numbers(self) -> dict[str, int]:
        """Of all control words within it."""
        found: dict[str, int] = {}
        for each in self:
            if isinstance(each, Group):
                found = each.numbers() | found
            elif isinstance(each, Word):
                found[each.name] = 1 if each.number is None else each.number
        return found

    def own_text(self) -> str:
        return b"".join(each for each in self if isinstance(each, bytes)).decode("latin-1").strip("; ")


def parse_rtf(data: bytes) -> Group:
    at = data.index(b"{\\rtf", 0, 100) + 1
    opened = [Group()]
    while token := _TOKEN.search(data, at):
        (name, number, text, sign, brace), at = token.groups(), token.end()
        if name == b"bin":
            at += max(int(number or 0), 0)
        elif name or sign:
            opened[-1].append(Word((name or sign).decode("latin-1"), int(number) if number else None))
        elif text and (text := _ESCAPE.sub(_unescaped, text)):
            opened[-1].append(text)
        elif brace == b"{":
            opened[-1].append(group := Group())
            opened.append(group)
        elif brace and len(opened) > 1:
            opened.pop()
        elif brace and data.find(b"}", at) < 0:  # some programs close the document too early
            return opened[0]
        if len(opened) > _DEEPEST:
            break
    raise DocumentError("damaged: it is cut off, or its braces do not match. Export or download it again")


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return bytes.fromhex(escape[1].decode()) if escape[1] else escape[2] or b""
