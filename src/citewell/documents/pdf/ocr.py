"""Reads the words in a picture of a page, with the `ocr` extra."""

import math
import os
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from citewell.documents.pdf.boxes import marks_for
from citewell.documents.pdf.drawing import Box
from citewell.documents.pdf.squares import frames_in, look_of
from citewell.documents.pdf.words import PageText, Word
from citewell.errors import DocumentError, how_to_install
from citewell.language.words import is_unspaced

LONGER_SIDE_PX = 2000
MAX_PIXELS = 150_000_000
HOW_TO_GET_OCR = how_to_install("ocr")

_PAGE_POINTS = 800

Image.MAX_IMAGE_PIXELS = None  # the limit here gives a clearer message


class _Line(NamedTuple):
    text: str
    corners: Any
    score: float
    words: list[tuple[str, Any]]


def on_paper(frame: Any) -> Any:
    if frame.width * frame.height > MAX_PIXELS:
        raise DocumentError(f"more than {MAX_PIXELS / 1e6:.0f} million pixels, which is the limit. Make it smaller")
    upright: Any = ImageOps.exif_transpose(frame).convert("RGBA")
    upright.thumbnail((LONGER_SIDE_PX, LONGER_SIDE_PX))
    return Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)


def words_seen(picture: Any) -> Iterator[tuple[str, Box]]:
    """Each with its left, top, right and bottom, as shares of the picture."""
    turn, upright, found = _upright(picture)
    for line in found:
        for word, corners in line.words or [(line.text, line.corners)]:
            points = [(x / upright.width, y / upright.height) for x, y in corners]
            xs, ys = zip(*({0: (x, y), 90: (1 - y, x), 270: (y, 1 - x)}[turn] for x, y in points), strict=True)
            yield word, (min(xs), min(ys), max(xs), max(ys))


def recognised(picture: Any) -> PageText:
    _, picture, lines = _upright(picture)
    found = [(line.text, line.corners) for line in lines]
    scale = _PAGE_POINTS / max(picture.size)
    # A scan is seldom straight, and a slant would put the two ends of a row on different lines.
    slant = median(
        [math.atan2(box[1][1] - box[0][1], box[1][0] - box[0][0]) for text, box in found if len(text) > 8] or [0]
    )

    def placed(text: str, corners: Any) -> Word:
        xs = [scale * (x * math.cos(slant) + y * math.sin(slant)) for x, y in corners]
        ys = [scale * (y * math.cos(slant) - x * math.sin(slant)) for x, y in corners]
        margin = 0.1 * (max(ys) - min(ys))
        return Word(text.strip(), min(xs) + margin, min(ys) + margin, max(xs) - margin, max(ys) - margin)

    words = [placed(text, box) for text, box in found]
    shades = np.asarray(picture.convert("L"))
    height = median([math.dist(box[0], box[3]) for _, box in found] or [0])
    frames = frames_in(shades, max(round(0.4 * height), 10), round(2 * height))
    looks = [(box, look_of(shades, box)) for box in frames if _is_beside(placed("", _corners(box)), words)]
    marked = [*marks_for([(box, look) for box, look in looks if look and not look.is_round])]
    boxes = [replace(placed(mark, _corners(box)), is_entry=True) for box, mark in marked]
    if boxes:
        # The engine passes over a box or takes it for a letter, so the page is read again without them.
        again = _lines(_without([box for box, _ in marked], picture), may_flip=False)
        parts = ((placed(line.text, line.corners), [placed(*word) for word in line.words]) for line in again)
        words = [part for line, pieces in parts for part in _parted(line, pieces, boxes)]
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


def _upright(picture: Any) -> tuple[int, Any, list[_Line]]:
    """A page that was scanned sideways is turned, by so many degrees to the left."""
    found = _lines(picture)
    boxes = [line.corners for line in found]
    if 2 * sum(math.dist(box[0], box[3]) > 1.5 * math.dist(box[0], box[1]) for box in boxes) <= len(boxes):
        return 0, picture, found
    turned = ((turn, picture.rotate(turn, expand=True)) for turn in (90, 270))
    attempts = ((turn, each, _lines(each, may_flip=False)) for turn, each in turned)
    return max(attempts, key=lambda attempt: sum(len(line.text) * line.score for line in attempt[2]))


def _lines(picture: Any, *, may_flip: bool = True) -> list[_Line]:
    result = _engine()(picture.convert("RGB"), use_cls=may_flip, return_word_box=True)
    if not result.txts:
        return []
    read = zip(result.txts, result.boxes.tolist(), result.scores, result.word_results, strict=False)
    return [
        _Line(text, corners, score, [(word, at) for word, _, at in words if at])
        for text, corners, score, words in read
        if text.strip()
    ]


@cache
def _engine() -> Any:
    # Only this variable, set before the import, stops ONNX Runtime's telemetry.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "critical"})
