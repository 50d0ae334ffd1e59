"""Reads the words in a picture of a page, with the `ocr` extra."""

import math
import os
from functools import cache
from statistics import median
from typing import Any

from citewell.documents.pdf.words import PageText, Word
from citewell.errors import how_to_install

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
    words = []
    for text, box, _ in found:
        xs = [scale * (x * math.cos(slant) + y * math.sin(slant)) for x, y in box]
        ys = [scale * (y * math.cos(slant) - x * math.sin(slant)) for x, y in box]
        margin = 0.1 * (max(ys) - min(ys))
        words.append(Word(text.strip(), min(xs) + margin, min(ys) + margin, max(xs) - margin, max(ys) - margin))
    return PageText(words, picture.width * scale, picture.height * scale, [])


def _lines(picture: Any, *, may_flip: bool = True) -> list[tuple[str, Any, float]]:
    result = _engine()(picture.convert("RGB"), use_cls=may_flip)
    if not result.txts:
        return []
    return [each for each in zip(result.txts, result.boxes.tolist(), result.scores, strict=True) if each[0].strip()]


@cache
def _engine() -> Any:
    # Only this variable, set before the import, stops ONNX Runtime's telemetry.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from rapidocr import RapidOCR

    return RapidOCR()
