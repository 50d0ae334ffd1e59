"""A passage as the matcher reads it: behind its document's path, title and opening, and its own headings."""

import re
from bisect import bisect_left
from itertools import takewhile
from pathlib import PurePath

from citewell.documents.excerpt import Excerpt, unnumbered
from citewell.documents.outline import Span
from citewell.language.words import words

_OPENING_WORDS, _NAME_WORDS = 22, 14
_PARAGRAPHS_TRIED = 3


def names_of(excerpt: Excerpt) -> list[str]:
    """Its folder and file, unless the headings say the same, then its first heading and its last two."""
    headings = [*excerpt.headings[:1], *excerpt.headings[1:][-2:]]
    names = [*map(unnumbered, headings)]
    path, said = PurePath(excerpt.source), set(words(" ".join(names)))
    parts = [re.sub(r"[_-]+", " ", part) for part in (path.parent.name, path.stem) if not set(words(part)) <= said]
    return [_first_words(name, _NAME_WORDS) for name in [*parts, *names]]


def opening_of(excerpt: Excerpt) -> str:
    """How its document starts, if that is before it. There a document says whom it is for, and since when."""
    outline = excerpt.outline
    start = min(start for start, _ in [*excerpt.lead_ins, (excerpt.start, excerpt.end)])
    for block in outline.blocks[:_PARAGRAPHS_TRIED]:
        is_above = block.headings == excerpt.headings[: len(block.headings)]
        if block.kind == "paragraph" and block.end <= start and is_above:
            return _first_words(outline.plain((block.start, block.end)), _OPENING_WORDS)
    return ""


def setting_of(excerpt: Excerpt) -> str:
    return ". ".join(filter(None, [", ".join(names_of(excerpt)), opening_of(excerpt)]))


def in_context(passage: Excerpt) -> tuple[str, dict[Excerpt, Span]]:
    """The text, and where each of the passage's statements stands in it."""
    head, (plain, offsets) = f"{setting_of(passage)} | ", passage.plain_with_offsets
    # A row's headers and a list's lead-ins are put in between, so offsets only rise from statement to statement.
    statements, places = passage.statements(), {}
    for statement in statements:
        start, end = (bisect_left(offsets, at) for at in (statement.start, statement.end))
        if start < end:
            places[statement] = len(head) + start, len(head) + end
    return head + plain + _sections_announced(passage), places


def _sections_announced(passage: Excerpt) -> str:
    """A passage that ends with a colon may have the sections below as its items."""
    above = passage.headings
    later = passage.outline.blocks[passage.blocks[-1] + 1 :] if passage.plain.endswith(":") else []
    below = takewhile(lambda block: block.headings[:-1][: len(above)] == above and block.headings, later)
    names = dict.fromkeys(unnumbered(block.headings[len(above)]) for block in below)
    return f" {_first_words('; '.join(names), _OPENING_WORDS)}." if names and above else ""


def side_by_side(one: tuple[str, str], other: tuple[str, str]) -> str:
    """Two quotes, each with its setting."""
    return " ".join(f"[{name}] {setting} | {quote}" for name, (setting, quote) in zip("AB", (one, other), strict=True))


def _first_words(text: str, most: int) -> str:
    return " ".join(text.split()[:most])[: 12 * most]
