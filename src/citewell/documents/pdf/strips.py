"""Words put together as they stand side by side: in lines, and in the stretches of a line between wide gaps."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from citewell.documents.forms import TICKED, UNTICKED
from citewell.documents.pdf.words import Word
from citewell.language.words import is_unspaced

_WIDE_GAP, _BOX_GAP, _SAME_GAP = 0.75, 1.1, 0.04
_BULLET = re.compile(r"[o\uf000-\uf8ff]")
_MARKER = re.compile(r"[-*+–—•◦▪‣·●○■o\uf000-\uf8ff]|\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{2,4})[.)]")
SPEAKER = re.compile(r"[QA][.:]?")


@dataclass(slots=True)
class Strip(Word):
    """Words with no wide gap between them. `type_size` is that of most of its letters.

    A record is a label with its value or amount, and so is no part of a paragraph.
    """

    type_size: float = 0
    is_record: bool = False


def is_box(word: Word) -> bool:
    return word.text in (TICKED, UNTICKED)


def lines_of(words: Iterable[Word]) -> list[list[Word]]:
    """From the top down, and each from left to right."""
    lines: list[list[Word]] = []
    anchor: Word | None = None
    for word in sorted(words, key=lambda each: each.middle):
        if anchor is None or word.middle - anchor.middle > 0.45 * max(
            min(word.size, 1.5 * anchor.size), anchor.size * 0.9
        ):
            lines.append([])
            anchor = word
        elif len(anchor.text) < 3 and anchor.size < 0.8 * word.size < 1.5 * anchor.size:  # a raised mark came first
            anchor = word
        lines[-1].append(word)
    return [sorted(line, key=lambda each: each.left) for line in lines]


def strips_of(words: Sequence[Word]) -> list[Strip]:
    """`words` come as the file stores them."""
    strips, spread = [], _spread_pairs(words)
    lines = lines_of(words)
    speakers = [line[0].text[0] for line in lines if SPEAKER.fullmatch(line[0].text)]
    is_examination = "Q" in speakers and "A" in speakers and not any(line[0].text == "B" for line in lines)
    for line in lines:
        run, stretched = line[:1], _stretched_gaps(line)
        for at, (before, word) in enumerate(pairwise(line)):
            size = min(before.size, word.size) if before.size < 1.6 * word.size else before.size
            hangs_from_marker = len(run) == 1 and _MARKER.fullmatch(before.text) and word.text[0].isalpha()
            hangs_from_marker = hangs_from_marker or (not at and is_box(before) and not word.is_entry)
            # Words that are stored far apart are in different columns, however narrow the gutter is.
            widest = 3 if hangs_from_marker else _WIDE_GAP if abs(word.order - before.order) < 3 else _WIDE_GAP / 2
            if is_examination and len(run) == 1 and SPEAKER.fullmatch(before.text):
                widest = 6
            if _is_typed_stop(before, word):
                widest = 2
            if is_box(before) != is_box(word):
                widest = max(widest, _BOX_GAP)
            if (
                word.left - before.right > size * widest
                and at not in stretched
                and (id(before), id(word)) not in spread
            ):
                strips.append(joined(run))
                run = []
            run.append(word)
        strips.append(joined(run))
    return strips


def _is_typed_stop(before: Word, word: Word) -> bool:
    """In a typewriter's font, the two spaces after a sentence are as wide as a gap between columns."""
    if before.text[-1] not in ".?:" or not word.text[0].isupper():
        return False
    widths = [(each.right - each.left) / len(each.text) for each in (before, word)] + [(word.left - before.right) / 2]
    return max(widths) < 1.05 * min(widths)


def _stretched_gaps(line: Sequence[Word]) -> set[int]:
    """Justified text may have very wide gaps, but all of one line's are the same, unlike a table's or a gutter."""
    gaps = [after.left - before.right for before, after in pairwise(line)]
    stretched = set()
    for at, (gap, following) in enumerate(pairwise(gaps)):
        first, _, third = three = line[at : at + 3]
        is_even = abs(gap - following) < _SAME_GAP * first.size and third.order - first.order == 2
        if is_even and any(word.text[0].islower() for word in three) and not any(word.is_entry for word in three):
            stretched |= {at, at + 1}
    return stretched


def _spread_pairs(words: Sequence[Word]) -> set[tuple[int, int]]:
    """Justified lines of only two words, which end flush with the line that is stored before or after them."""
    lines: list[list[Word]] = []
    for word in words:
        if not lines or abs(word.middle - lines[-1][-1].middle) > word.size / 2:
            lines.append([])
        lines[-1].append(word)
    return {
        (id(line[0]), id(line[1]))
        for at, line in enumerate(lines)
        if len(line) == 2 and any(word.text.islower() for word in line) and any(map(str.isalpha, line[1].text))
        if not line[1].is_entry
        if any(
            other is not line and abs(other[-1].right - line[1].right) < 1 and other[-1].text != line[1].text
            for other in lines[max(at - 1, 0) : at + 2]
        )
    }


def joined(words: Sequence[Word]) -> Strip:
    """Words of one line, in order from the left."""
    sizes = [each.type_size if isinstance(each, Strip) else each.size for each in words]
    size = median(size for size, word in zip(sizes, words, strict=True) for _ in word.text)
    main = [word for word, own in zip(words, sizes, strict=True) if 0.8 * size <= own <= 1.25 * size] or words
    pieces = [
        "•" if len(words) > 1 and _BULLET.fullmatch(words[0].text) and not words[1].text.islower() else words[0].text
    ]
    for before, word in pairwise(words):
        gap = word.left - before.right
        is_close = (
            gap < 0.08 * size
            or (gap < 0.5 * size and is_unspaced(before.text[-1] + word.text[0]))
            or word.text[0] == "⁄"
        )
        is_close &= not (before.text[-1] + word.text[0]).isdigit() and not (before.is_entry or word.is_entry)
        is_close &= pieces != ["•"]
        is_close |= word.text[0] == "^" or (before.is_entry and word.text in ".,;)")
        pieces.append(("" if is_close else " ") + word.text)
    text = " ".join(word.text for word in reversed(words)) if _runs_leftwards(pieces) else "".join(pieces)
    top, bottom = median(word.top for word in main), median(word.bottom for word in main)
    is_bold = all(word.is_bold for word in words if any(map(str.isalpha, word.text))) and any(w.is_bold for w in words)
    right, is_entry = max(word.right for word in words), any(word.is_entry for word in words)
    return Strip(text, words[0].left, top, right, bottom, is_bold, is_entry=is_entry, type_size=size)


def cell_text(words: Iterable[Word]) -> str:
    text = ""
    for line in lines_of(words):
        piece = joined(line).text
        text += piece if not text or re.search(r"\w-$", text) or is_unspaced(text[-1] + piece[0]) else f" {piece}"
    return text


def _runs_leftwards(pieces: Sequence[str]) -> bool:
    directions = [unicodedata.bidirectional(piece.strip()[:1] or " ") for piece in pieces]
    return directions.count("R") + directions.count("AL") > directions.count("L")
