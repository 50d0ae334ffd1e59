"""Drops the figures that are no part of the text: the numbers of its lines, and the marks of its footnotes."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median

from citewell.documents import glyphs
from citewell.documents.pdf.strips import lines_of
from citewell.documents.pdf.words import RAISED_SIZE, Word

_FEWEST_LINES = 8
_BAND = 40
_MARK = re.compile(r"([-−–+]?\d+(?:[.,–-]\d+)*\)?|[a-dnkx]|[*†‡]+),?")


def without_line_numbers(words: Sequence[Word]) -> list[Word]:
    """They count up evenly in a column of their own, beside text that runs on from line to line."""
    columns: dict[tuple[int, float], list[Word]] = defaultdict(list)
    for word in sorted((word for word in words if len(word.text) <= 4 and word.text.isdecimal()), key=lambda w: w.top):
        for shift in 0, _BAND // 2:
            columns[shift, (word.right + shift) // _BAND].append(word)
    runs = [run for column in columns.values() for run in _counting_runs(column)]
    dropped = {id(word) for run in runs if _numbers_lines(run, runs, words) for word in run}
    return [word for word in words if id(word) not in dropped]


def _counting_runs(column: Sequence[Word]) -> Iterator[list[Word]]:
    """Every line may be numbered, or every fifth."""
    for step, fewest in (1, _FEWEST_LINES), (5, 3):
        runs: list[list[Word]] = []
        for word in column if len(column) >= fewest else ():
            run = next((run for run in runs[:-6:-1] if _is_next(run[-1], word, step)), None)
            if run:
                run.append(word)
            elif int(word.text) % step == 0:
                runs.append([word])
        yield from (run for run in runs if len(run) >= fewest)


def _is_next(last: Word, word: Word, step: int) -> bool:
    is_aligned = min(abs(last.right - word.right), abs(last.left - word.left)) < 0.5 * word.size
    return is_aligned and int(word.text) == int(last.text) + step and word.top - last.top > 0.7 * step * word.size


def _numbers_lines(run: Sequence[Word], runs: Sequence[list[Word]], words: Sequence[Word]) -> bool:
    """Rather than a table's rows, or the items of a list."""
    left, right, size = min(word.left for word in run), max(word.right for word in run), run[0].size
    own = {*map(id, run)}
    level = [word for word in words if run[0].top - size < word.middle < run[-1].bottom and id(word) not in own]
    if any(word.left < right and word.right > left for word in level):
        return False
    # A condensed transcript has a second page, with numbers of its own, beside the first.
    edge = min((other[-1].left for other in runs if other[-1].left > right + 10 * size), default=math.inf)
    beside = [word for word in level if right < word.left < edge - size] or level
    lines = [line[1:] if re.fullmatch(r"[QA][.:]?", line[0].text) else line for line in lines_of(beside)]
    if not (lines := [line for line in lines if line]):
        return False
    gapped = sum(any(b.left - a.right > 1.6 * a.size for a, b in pairwise(line)) for line in lines)
    pitches = [below.top - above.top for above, below in pairwise(run)]
    is_even = max(pitches) < 1.2 * min(pitches)
    has_blank_lines = sum(not any(abs(line[0].middle - number.middle) < size for line in lines) for number in run) > 1
    is_spoken = sum(bool(re.fullmatch(r"Q[.:]?|M[RS]\.|COURT:|WITNESS:", word.text)) for word in beside) > 1
    is_every_fifth = int(run[1].text) - int(run[0].text) > 1
    # A list's item may wrap too, but then its second line has no number.
    numbered = [line for line in lines if is_every_fifth or any(abs(line[0].middle - n.middle) < size / 2 for n in run)]
    runs_on = sum(line[0].text[0].islower() for line in numbered)
    is_prose = runs_on > 0.15 * len(numbered) and median(map(len, numbered)) > 3 and 3 * gapped < len(lines)
    return is_prose or (is_even and not is_every_fifth and (has_blank_lines or (is_spoken and 2 * gapped < len(lines))))


def without_footnote_marks(words: Sequence[Word]) -> list[Word]:
    """A power stays, as in "10^2". `words` come as the file stores them."""
    kept: list[Word] = []
    notes = _footnotes(words)
    for word, following in zip(words, [*words[1:], None], strict=False):
        # As in a fraction, or in a word with a raised letter.
        goes_on = following and following.left - word.right < 0.1 * word.size and following.left > word.left
        is_inside = following and (following.text[0] in "⁄/" or (goes_on and (word.text + following.text[0]).isalpha()))
        if kept and not is_inside and _MARK.fullmatch(word.text) and _is_raised(word, kept[-1]):
            before = " ".join(each.text for each in kept[-5:])
            is_noted = word.text in notes and before[-1].isdigit() and not re.search(r"\b10$", before)
            power = f"^{word.text}" if glyphs.is_exponent(before, word.text) and not is_noted else ""
            kept[-1] = replace(kept[-1], text=kept[-1].text + power, right=word.right)
        else:
            kept.append(word if word.text.isascii() else replace(word, text=glyphs.without_footnote_marks(word.text)))
    return kept


def _is_raised(word: Word, before: Word) -> bool:
    is_next = -0.3 * before.size < word.left - before.right < 0.35 * before.size and word.bottom > before.top
    return is_next and word.size < RAISED_SIZE * before.size and word.bottom < before.bottom - 0.2 * before.size


def _footnotes(words: Sequence[Word]) -> set[str]:
    """The figures that start a line of small type."""
    usual = median([word.size for word in words] or [0])
    return {
        word.text
        for before, word in pairwise(words)
        if word.text.isdecimal() and word.size < 0.9 * usual and word.left < before.left and word.top > before.bottom
    }
