"""The check boxes and radio buttons of a printed form, whether they are drawn or are a font's glyphs."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from citewell.documents.forms import TICKED, UNTICKED
from citewell.documents.glyphs import BOX_GLYPHS, CROSSES, DOTS, RINGS, SHADOWED, SOLID, TICKS, box_of
from citewell.documents.pdf.drawing import MOST_SHAPES, Box, Drawing, Picture, holds
from citewell.documents.pdf.squares import Look, frames_in, look_of
from citewell.documents.pdf.strips import lines_of
from citewell.documents.pdf.words import Word
from citewell.language.words import is_unspaced

_SMALLEST, _LARGEST = 5, 26
_MOST_BOXES = 1_000
_SCALE, _SCAN_SCALE = 3, 2
_TYPED = re.compile(r"\[(?: |_+| ?([xX☑✓✔]) ?)\]")
_MARKS = {*TICKS, *CROSSES, *DOTS, *SOLID, *"xX×✕✖√•vV", TICKED}


def drawn_boxes(drawing: Drawing, words: Sequence[Word], unknown_glyphs: Sequence[Box]) -> list[tuple[Box, str]]:
    """`words` are still as the file places them, with `top` above `bottom`."""
    shapes = _square_shapes(drawing) if len(drawing.paths) < MOST_SHAPES else []
    shapes += filter(_is_square, unknown_glyphs)
    picture = Picture(drawing.page, _SCAN_SCALE) if drawing.has_ocr_layer else None
    if picture:
        frames = frames_in(picture.shades, round((_SMALLEST + 2) * picture.scale), round(_LARGEST * picture.scale))
        shapes += map(picture.in_points, frames)
    shapes = [box for box in shapes[:_MOST_BOXES] if _could_be_box(box, words, is_scan=drawing.has_ocr_layer)]
    if not shapes:
        return []
    picture = picture or Picture(drawing.page, _SCALE)
    found: list[tuple[Box, Look]] = []
    # The largest comes first, so a mark in a box is not taken for another box.
    for box in sorted(shapes, key=lambda box: box[0] - box[2]):
        is_new = not any(holds(other, box) for other, _ in found)
        if is_new and (look := look_of(picture.shades, picture.in_pixels(box))):
            found.append((box, look))
    return [*marks_for(found)]


def marks_for(found: Sequence[tuple[Box, Look]]) -> Iterator[tuple[Box, str]]:
    """What is solid, or round with something in it, is a bullet or an icon, unless an empty one of its kind is near."""
    for box, look in found:
        side = box[2] - box[0]
        twins = {
            other.inside
            for twin, other in found
            if other.is_round == look.is_round and abs(twin[2] - twin[0] - side) < 0.2 * side
        }
        if look.inside == "empty" or (look.inside == "pale" and "marked" in twins):
            yield box, UNTICKED
        elif "empty" in twins or (look.inside == "marked" and not look.is_round):
            yield box, TICKED


def with_box_glyphs(words: Sequence[Word]) -> list[Word]:
    """Each glyph that is a box as `TICKED` or `UNTICKED`."""
    if not any(word.text in BOX_GLYPHS or word.text == "]" or _TYPED.fullmatch(word.text) for word in words):
        return [*words]
    lines = [_without_brackets(line) for line in lines_of(words)]
    texts = {word.text for line in lines for word in line}
    later = {word.text for line in lines for word in line[1:]}
    meaning = {glyph: mark for glyph in texts if (mark := box_of(glyph))}
    if TICKED in meaning.values() or later & {*SHADOWED}:
        meaning |= dict.fromkeys(SHADOWED, UNTICKED)
    # A list's bullets differ from level to level, whereas boxes stand in one line or one column.
    for full, empty in (SOLID, [*(glyph for glyph in meaning if meaning[glyph] == UNTICKED), *SHADOWED]), (DOTS, RINGS):
        if _stand_together(lines, {*full}, {*empty}):
            meaning |= dict.fromkeys(full, TICKED) | dict.fromkeys(empty, UNTICKED)
    kept = []
    for line in lines:
        for at, word in enumerate(line):
            is_in_box = word.text in _MARKS and any(
                other is not word and meaning.get(other.text) == UNTICKED and _overlap(word, other) for other in line
            )
            has_mark = any(other.text in _MARKS and other is not word and _overlap(word, other) for other in line)
            mark = UNTICKED if word.text in {*CROSSES} and not at and len(line) > 1 else meaning.get(word.text)
            if mark and not is_in_box:
                kept.append(replace(word, text=TICKED if has_mark else mark, is_entry=True))
            elif not is_in_box:
                kept.append(replace(word, text="•") if not at and word.text in BOX_GLYPHS and line[1:] else word)
    return sorted(kept, key=lambda word: word.order)


def _without_brackets(line: list[Word]) -> list[Word]:
    """Boxes that are typed as [ ] and [x]."""
    kept: list[Word] = []
    for word in line:
        for count in range(min(len(kept), 2) + 1):
            parts = [*kept[len(kept) - count :], word]
            if typed := _TYPED.fullmatch(" ".join(part.text for part in parts)):
                del kept[len(kept) - count :]
                word = replace(parts[0], text=TICKED if typed[1] else UNTICKED, right=word.right)
                break
        kept.append(word)
    return kept


def _stand_together(lines: Sequence[list[Word]], full: set[str], empty: set[str]) -> bool:
    ones, others = ([word for line in lines for word in line if word.text in glyphs] for glyphs in (full, empty))
    return any(
        abs(one.left - other.left) < 2 or abs(one.middle - other.middle) < 2
        for one in ones[:_MOST_BOXES]
        for other in others[:_MOST_BOXES]
    )


def _overlap(one: Word, other: Word) -> bool:
    return min(one.right, other.right) - max(one.left, other.left) > min(w.right - w.left for w in (one, other)) / 2


def _square_shapes(drawing: Drawing) -> list[Box]:
    """Some programs draw each side of a box on its own."""
    shapes = [each.box for each in drawing.images if _is_square(each.box)]
    rules: dict[tuple[int, int], list[Box]] = defaultdict(list)
    for path in drawing.paths:
        left, bottom, right, top = box = path.box
        if _is_square(box):
            shapes.append(box)
        elif _SMALLEST <= right - left <= _LARGEST and top - bottom < 3:
            rules[round(left), round(right)].append(box)
    for level in rules.values():
        spans = ((low[0], low[1], low[2], high[3]) for low in level[:200] for high in level[:200])
        shapes += filter(_is_square, spans)
    return shapes


def _is_square(box: Box) -> bool:
    width, height = box[2] - box[0], box[3] - box[1]
    return _SMALLEST <= width <= _LARGEST and abs(width - height) < 0.2 * width


def _could_be_box(box: Box, words: Sequence[Word], *, is_scan: bool) -> bool:
    """It is about as large as the text that it stands beside, and holds none but a mark."""
    left, bottom, right, top = box
    level = [word for word in words if word.bottom < top and word.top > bottom]
    inside = [word for word in level if left <= (word.left + word.right) / 2 <= right and bottom <= word.middle <= top]
    label = min(
        (word for word in level if word not in inside and any(map(str.isalnum, word.text))),
        key=lambda word: max(word.left - right, left - word.right),
        default=None,
    )
    # OCR takes a box for a letter or two.
    is_clear = all(
        word.text in _MARKS
        or not word.text.isprintable()
        or (is_scan and len(word.text) < 4 and not is_unspaced(word.text))
        for word in inside
    )
    is_clear &= not any(len(word.text) > 3 and word.left - 1 < left and right < word.right + 1 for word in level)
    return label is not None and is_clear and top - bottom > 0.52 * (label.top - label.bottom)


def drawn_blanks(drawing: Drawing, words: Sequence[Word]) -> Iterator[Box]:
    """Each line or frame to write in that follows a colon and has nothing in it. `words` are as in `drawn_boxes`."""
    labels = [word for word in words if word.text.endswith(":")]
    wide = [path.box for path in drawing.paths if path.box[2] - path.box[0] > _LARGEST] if labels else []
    for label in labels if len(wide) < _MOST_BOXES else ():
        size = label.top - label.bottom
        for left, bottom, right, top in wide:
            if (
                -1 < left - label.right < 15 * size
                and -0.7 < (bottom - label.bottom) / size < 0.3
                and top - bottom < 2.5 * size
            ):
                is_used = (label.left < word.left < right and abs(word.middle - label.middle) < size for word in words)
                if not any(is_used):
                    yield left, label.bottom, right, label.top
                break
