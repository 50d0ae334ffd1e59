"""Reads the words in a picture of a page, with the `ocr` extra."""

import math
import os
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby
from statistics import median
from typing import Any

import numpy as np
from PIL import ImageDraw

from citewell.documents.pdf.boxes import marks_for
from citewell.documents.pdf.drawing import Box
from citewell.documents.pdf.squares import frames_in, look_of
from citewell.documents.pdf.words import PageText, Word
from citewell.errors import how_to_install
from citewell.language.words import is_unspaced

LONGER_SIDE_PX = 2000
HOW_TO_GET_OCR = how_to_install("ocr")

_PAGE_POINTS = 800


def recognised(picture: Any) -> PageText:
    """A page that was scanned sideways is turned."""
    found = _lines(picture)
    if 2 * sum(math.dist(box[0], box[3]) > 1.5 * math.dist(box[0], box[1]) for _, box, _ in found) > len(found):
        picture, found = max(
            (
                (turned, _lines(turned, may_flip=False))
                for turned in (picture.rotate(each, expand=True) for each in (90, 270))
            ),
            key=lambda attempt: sum(len(text) * score for text, _, score in attempt[1]),
        )
    scale = _PAGE_POINTS / max(picture.size)
    # A scan is seldom straight, and a slant would put the two ends of a row on different lines.
    slant = median(
        [math.atan2(box[1][1] - box[0][1], box[1][0] - box[0][0]) for text, box, _ in found if len(text) > 8] or [0]
    )

    def placed(text: str, corners: Any) -> Word:
        xs = [scale * (x * math.cos(slant) + y * math.sin(slant)) for x, y in corners]
        ys = [scale * (y * math.cos(slant) - x * math.sin(slant)) for x, y in corners]
        margin = 0.1 * (max(ys) - min(ys))
        return Word(text.strip(), min(xs) + margin, min(ys) + margin, max(xs) - margin, max(ys) - margin)

    words = [placed(text, box) for text, box, _ in found]
    shades = np.asarray(picture.convert("L"))
    height = median([math.dist(box[0], box[3]) for _, box, _ in found] or [0])
    frames = frames_in(shades, max(round(0.4 * height), 10), round(2 * height))
    looks = [(box, look_of(shades, box)) for box in frames if _is_beside(placed("", _corners(box)), words)]
    marked = [*marks_for([(box, look) for box, look in looks if look and not look.is_round])]
    boxes = [replace(placed(mark, _corners(box)), is_entry=True) for box, mark in marked]
    if boxes:
        # The engine passes over a box or takes it for a letter, so the page is read again without them.
        result = _engine()(_without([box for box, _ in marked], picture), use_cls=False, return_word_box=True)
        words = [
            part
            for text, corners, pieces in zip(
                result.txts or (), result.boxes.tolist() if result.txts else (), result.word_results, strict=False
            )
            if text.strip()
            for part in _parted(placed(text, corners), [placed(piece, at) for piece, _, at in pieces if at], boxes)
        ]
    return PageText(words, picture.width * scale, picture.height * scale, [], entries=[(box, "") for box in boxes])


def _corners(box: Box) -> list[tuple[float, float]]:
    return [(x, y) for x in box[::2] for y in box[1::2]]


def _is_beside(frame: Word, lines: Sequence[Word]) -> bool:
    """Many Chinese characters are squares with something in them."""
    level = [line for line in lines if abs(line.middle - frame.middle) < line.size]
    return bool(level) and not any(
        frame.lies_in(line) and any(is_unspaced(letter) for letter in line.text if letter.isalpha()) for line in level
    )


def _without(boxes: Sequence[Box], picture: Any) -> Any:
    cleared = picture.convert("RGB")
    for left, top, right, bottom in boxes:
        spill = (right - left) / 6
        ImageDraw.Draw(cleared).rectangle((left - spill, top - 2 * spill, right + spill, bottom + spill), "white")
    return cleared


def _parted(line: Word, pieces: Sequence[Word], boxes: Sequence[Word]) -> Iterator[Word]:
    """A line as its stretches between the boxes in it."""
    cuts = sorted(box.left for box in boxes if box.lies_in(line))
    if not (cuts and pieces):
        yield line
        return
    for _, group in groupby(pieces, key=lambda piece: bisect(cuts, (piece.left + piece.right) / 2)):
        run = [*group]
        yield replace(line, text=" ".join(piece.text for piece in run), left=run[0].left, right=run[-1].right)


def _lines(picture: Any, *, may_flip: bool = True) -> list[tuple[str, Any, float]]:
    result = _engine()(picture.convert("RGB"), use_cls=may_flip, return_word_box=False)
    if not result.txts:
        return []
    return [each for each in zip(result.txts, result.boxes.tolist(), result.scores, strict=True) if each[0].strip()]


@cache
def _engine() -> Any:
    # Only this variable, set before the import, stops ONNX Runtime's telemetry.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from rapidocr import RapidOCR

    return RapidOCR()
