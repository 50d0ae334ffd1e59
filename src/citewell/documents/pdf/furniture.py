"""Takes the running heads, feet and page numbers out of the pages."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import cast

from citewell.documents.pdf.aligned import Line
from citewell.documents.pdf.strips import Strip, lines_of

_MARGIN = 0.13
_OUTER_LINES = 3
_PAGE_NUMBER = re.compile(
    r"\W*(?:(?:page|p\.|seite) ?)?(?:\d{1,4}(?:-\d{1,3})?|[ivx]{1,5})(?: ?(?:of|/|von) ?\d+)?\W*", re.I
)
_NAMES_A_NUMBER = re.compile(r"(?<!page )(?:\b(?:no|nr|number|invoice|order|receipt)\b[.:]?|#) ?[A-Z-]*$", re.I)
# A NUL stands for the page's number.
_PAGE_COUNT = re.compile(r"(?:\b(?:page|p\.|seite) ?)?\0(?: ?(?:of|/|von) ?\d+)?", re.I)
# A line's text, or the text before and after a number with how far that is from the page's.
_Key = str | tuple[str, str, int]


def without_furniture(
    pages: Sequence[list[Strip]], heights: Sequence[float]
) -> tuple[list[list[Strip]], list[tuple[int, str]]]:
    """A line is furniture if it recurs in a margin, the same but for the page's number.

    Also gives what such lines say beside that number, since it may stand nowhere else, with its first page.
    """
    margins = [[*_outer_lines(page, height)] for page, height in zip(pages, heights, strict=True)]
    seen: dict[tuple[bool, _Key], list[tuple[int, Line]]] = defaultdict(list)
    dropped, running = set(), []
    for index, lines in enumerate(margins):
        for line, is_top in lines:
            text = " ".join(strip.text for strip in line)
            if _PAGE_NUMBER.fullmatch(text):
                dropped |= {*map(id, line)}
            for key in _keys(text, index):
                seen[is_top, key].append((index, line))
    for (_, key), copies in seen.items():
        if len({index for index, _ in copies}) >= (2 if len(pages) <= 5 else 3):
            # The first page's may be the document's title.
            is_title = (
                copies[0][0] == 0 and copies[0][1][0].top < heights[0] / 2 and _stands_out(copies[0][1], pages[0])
            )
            dropped |= {id(strip) for _, line in copies[is_title:] for strip in line}
            text = _PAGE_COUNT.sub("", key if isinstance(key, str) else f"{key[0]}\0{key[1]}").strip(" -–—|·•,")
            if not is_title and any(map(str.isalpha, text)) and not _PAGE_NUMBER.fullmatch(text):
                running.append((copies[0][0] + 1, text))
    kept = [[strip for strip in page if id(strip) not in dropped] for page in pages]
    return (kept, running) if any(kept) else ([*pages], [])


def _keys(text: str, index: int) -> Iterator[_Key]:
    yield text
    for number in re.finditer(r"\d{1,4}", text):
        # Within a sentence, a number that grows with the page is a fact.
        is_at_an_end = not text[: number.start()].strip() or not text[number.end() :].strip(" -–|")
        is_at_an_end &= not _NAMES_A_NUMBER.search(text[: number.start()])
        if is_at_an_end or re.search(r"(?:page|p\.|seite) ?$", text[: number.start()], re.IGNORECASE):
            yield text[: number.start()], text[number.end() :], int(number[0]) - index


def _outer_lines(page: Sequence[Strip], height: float) -> Iterator[tuple[Line, bool]]:
    """The lines in each margin that a gap sets apart from the rest."""
    lines = cast(list[Line], lines_of(page))
    for is_top, inwards in (True, lines), (False, lines[::-1]):
        outer = [
            line
            for line in inwards[:_OUTER_LINES]
            if abs(line[0].middle - (0 if is_top else height)) < _MARGIN * height
        ]
        while outer and len(outer) < len(lines) and not _are_apart(outer[-1], inwards[len(outer)][0]):
            outer.pop()
        yield from ((line, is_top) for line in outer if len(outer) < len(lines) or len(lines) == 1)


def _are_apart(line: Line, other: Strip) -> bool:
    """A table's header recurs too, so a line of several parts needs the wider gap."""
    one = line[0]
    is_like_a_row = len(line) > 1 and abs(one.type_size - other.type_size) < 0.1 * one.size
    return max(one.top - other.bottom, other.top - one.bottom) > (0.7 if is_like_a_row else 0.3) * one.size


def _stands_out(line: Line, page: Sequence[Strip]) -> bool:
    return line[0].type_size > 1.12 * sorted(strip.type_size for strip in page)[len(page) // 2]
