"""Puts what is entered in a form beside its label, and tells a blank to fill in from a row of leading dots."""

import re
from collections.abc import Sequence
from dataclasses import replace

from citewell.documents.forms import EMPTY_FIELD, TICKED, UNTICKED
from citewell.documents.pdf.strips import Strip, lines_of, strips_of
from citewell.documents.pdf.words import FILLER, Word
from citewell.documents.tables import is_figure

_PROMPT = re.compile(r"(?:Click (?:or tap )?(?:here )?to enter (?:text|a date)|Choose an item)\.")
_USUAL_SIZE = 11
_LONGEST_LABEL = 200


def without_prompts(words: Sequence[Word]) -> list[Word]:
    """Word prints an empty field as its prompt."""
    kept = [*words]
    for at in reversed([at for at, word in enumerate(words) if word.text in ("Click", "Choose")]):
        if prompt := _PROMPT.match(" ".join(word.text for word in words[at : at + 8])):
            own = words[at : at + len(prompt[0].split())]
            right = max(word.right for word in own if word.top < own[0].middle)
            kept[at : at + len(own)] = [replace(own[0], text=EMPTY_FIELD, right=right)]
    return kept


def without_fillers(words: Sequence[Word]) -> list[Word]:
    """A row of dots or underscores is an empty field, unless something is written on it or it leads to a figure."""
    if not any(FILLER.fullmatch(word.text) for word in words):
        return [*words]
    kept = []
    for line in lines_of(words):
        for at, word in enumerate(line):
            if not FILLER.fullmatch(word.text) or _is_ellipsis(word, line[at + 1 :]):
                kept.append(word)
            elif len(line) > 1 and not _is_written_on(word, words) and not _leads(line, at):
                kept.append(replace(word, text=EMPTY_FIELD, is_entry=True))
    return sorted(kept, key=lambda word: word.order)


def _is_ellipsis(dots: Word, rest: Sequence[Word]) -> bool:
    leads_to_figure = 0 < len(rest) <= 2 and is_figure(" ".join(word.text for word in rest))
    return dots.text[0] != "_" and dots.right - dots.left < 3 * dots.size and not leads_to_figure


def _is_written_on(blank: Word, words: Sequence[Word]) -> bool:
    return any(
        word is not blank
        and abs(word.middle - blank.middle) < 0.8 * max(blank.size, word.size)
        and min(word.right, blank.right) - max(word.left, blank.left) > min(word.right - word.left, word.size) / 2
        for word in words
    )


def _leads(line: Sequence[Word], at: int) -> bool:
    """To a price or a page's number, or to a value that was typed in the middle of a blank."""
    blank, rest = line[at], line[at + 1 :]
    for step in -1, 1:
        beyond = line[at + step :: step][:8] if at + step >= 0 else []
        other = next((place for place, word in enumerate(beyond) if FILLER.fullmatch(word.text)), 0)
        is_between = other and _touch(blank, beyond[0]) and _touch(beyond[other - 1], beyond[other])
        if is_between and not beyond[0 if step < 0 else other - 1].text.endswith((":", "/")):
            return True
    if not rest or FILLER.fullmatch(rest[0].text):
        return bool(rest)
    is_figure = any(re.search(r"\d", word.text) for word in rest[:2]) or rest[0].is_entry
    is_last = len(rest) <= 2 and not rest[-1].text.endswith((".", ":")) and blank.right - blank.left > 6 * blank.size
    return (is_figure and (blank.text[0] != "_" or len(rest) <= 2)) or (is_last and blank.text[0] != "_")


def _touch(one: Word, other: Word) -> bool:
    return max(one.left - other.right, other.left - one.right) < 0.1 * one.size


def with_entries(words: Sequence[Word], entries: Sequence[tuple[Word, str]]) -> list[Word]:
    printed = [word for word in words if not FILLER.fullmatch(word.text)]
    labels = strips_of(printed) if entries else []
    fields = [entry for entry, _ in entries]
    placed, moved = [], set()
    for entry, name in entries:
        is_box = entry.text in (TICKED, UNTICKED)
        beside = _neighbour(entry, printed, is_box=is_box)
        label = None if is_box or (beside and beside.text.endswith(":")) else _label_over(entry, labels, fields)
        if not is_box and not any(_are_level(word, entry) and _is_close(entry, word) for word in printed):
            # Fields that touch each other are still the cells of a table.
            width = min(len(entry.text) * _USUAL_SIZE / 2, max(entry.right - entry.left - 1.2 * _USUAL_SIZE, 1))
            entry = replace(entry, right=entry.left + width)
        if label and id(label) not in moved and not (beside and _is_close(beside, entry)):
            own = [word for word in printed if word.lies_in(label)]
            moved |= {id(label), *map(id, own)}
            text = f"{label.text}{':' * (label.text[-1] not in ':?')} {entry.text}"
            placed.append(Word(text, label.left, label.top, label.right, label.bottom, False, own[0].order, True))
        elif beside:
            placed.append(replace(entry, top=beside.top, bottom=beside.bottom, order=beside.order))
        else:
            is_alone = name and not any(_are_level(entry, other) for other in fields if other.left != entry.left)
            named = f"{entry.text} {name}" if is_box else f"{name.rstrip(':')}: {entry.text}"
            # An empty field says nothing without a label.
            if is_alone or entry.text != EMPTY_FIELD:
                bottom = entry.top + min(entry.size, _USUAL_SIZE)
                placed.append(replace(entry, text=named if is_alone else entry.text, bottom=bottom))
    return sorted([*(word for word in words if id(word) not in moved), *placed], key=lambda word: word.order)


def _neighbour(entry: Word, printed: Sequence[Word], *, is_box: bool) -> Word | None:
    """The printed word on whose line it stands: the nearest, or for a text the nearest before it if there is one."""
    level = [word for word in printed if _are_level(word, entry) and not word.lies_in(entry)]
    before = [word for word in level if word.left < entry.left]
    if not is_box and before:
        # A label that wraps ends on its last line.
        nearest = max(before, key=lambda word: word.right)
        return max((word for word in before if _goes_with(word, nearest)), key=lambda word: word.order)
    return min(
        level,
        key=lambda word: max(word.left - entry.right, entry.left - word.right) + 3 * abs(word.middle - entry.middle),
        default=None,
    )


def _goes_with(word: Word, nearest: Word) -> bool:
    return word is nearest or (word.top > nearest.middle and 0 < word.order - nearest.order < 30)


def _label_over(entry: Word, labels: Sequence[Strip], fields: Sequence[Word]) -> Strip | None:
    """A label right above the field, or else right below it. One that heads a column of fields belongs to them all."""
    aligned = [
        label
        for label in labels
        if -1.5 * label.size < label.left - entry.left < 1.5 * label.size and len(label.text) <= _LONGEST_LABEL
    ]
    column = [other for other in fields if other is not entry and abs(other.left - entry.left) < _USUAL_SIZE]
    above = [each for each in aligned if -0.8 * each.size < entry.top - each.bottom < 1.2 * each.size]
    below = [each for each in aligned if -0.3 * each.size < each.top - entry.bottom < 0.6 * each.size]
    is_stacked = any(
        abs(other.middle - entry.middle) < (other.size + entry.size) / 2 + _USUAL_SIZE
        and not any(min(other.middle, entry.middle) < each.middle < max(other.middle, entry.middle) for each in aligned)
        for other in column
    )
    has_row = any(_are_level(entry, other) for other in [*fields, *labels] if other is not entry)
    if is_stacked and has_row:
        return None
    gaps = [(entry.top - each.bottom, each) for each in above]
    gaps += [(each.top - entry.bottom + each.size / 3, each) for each in below]
    free = [(gap, label) for gap, label in gaps if not _is_followed_by_field(label, labels, fields)]
    return min(free, key=lambda pair: pair[0])[1] if free else None


def _is_followed_by_field(label: Strip, labels: Sequence[Strip], fields: Sequence[Word]) -> bool:
    after = [each for each in [*labels, *fields] if each.left > label.left and _are_level(label, each)]
    return bool(after) and min(after, key=lambda each: each.left).is_entry


def _are_level(word: Word, entry: Word) -> bool:
    return entry.top <= word.middle <= entry.bottom or word.top <= entry.middle <= word.bottom


def _is_close(first: Word, second: Word) -> bool:
    return first.left < second.left < first.right + min(first.size, second.size)
