"""Whether sampled quotes of each PDF in a folder are highlighted in the right place.

    python benchmarks/highlights.py DATA/files [--password WORD] [--pictures FOLDER]

What lies under a quote's boxes is read by other means: by pdfplumber or, on a scan, by OCR of each box alone.
"""

import argparse
import io
import os
import random
import tempfile
import unicodedata
from collections import Counter
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Any

import pdfplumber
from PIL import Image, ImageDraw

from citewell.jobs.showing import Area, Showing
from citewell.jobs.workspace import Workspace

QUOTES = 60
LEAST_SHARED = 0.9


@cache
def ocr() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "critical"})


def letters(text: str) -> Counter[str]:
    return Counter(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def holds(box: Area, x: float, y: float) -> bool:
    return box[0] <= x <= box[0] + box[2] and box[1] <= y <= box[1] + box[3]


def corners(box: Area, picture: Image.Image, margin: int = 0) -> tuple[int, int, int, int]:
    left, top, right, bottom = box[0], box[1], box[0] + box[2], box[1] + box[3]
    across, down = picture.size
    return int(left * across) - margin, int(top * down), int(right * across) + margin, int(bottom * down)


def text_under(boxes: list[Area], page: pdfplumber.page.Page, png: bytes | None) -> str:
    if png:
        picture = Image.open(io.BytesIO(png)).convert("RGB")
        strips = (picture.crop(corners(box, picture, 6)) for box in boxes)
        return "".join("".join(ocr()(each, use_det=False, use_cls=False).txts or ()) for each in strips)
    left, top, right, bottom = page.cropbox

    def is_under(char: dict[str, float]) -> bool:
        x, y = (char["x0"] + char["x1"]) / 2 - left, (char["top"] + char["bottom"]) / 2 - top
        return any(holds(box, x / (right - left), y / (bottom - top)) for box in boxes)

    return "".join(char["text"] for char in page.chars if is_under(char))


def is_one_row(boxes: list[Area]) -> bool:
    """Each cell of a row lies within two lines of another."""
    ordered = sorted(boxes, key=lambda box: box[1])
    return all(box[1] - max(x[1] + x[3] for x in ordered[:at]) < 2 * box[3] for at, box in enumerate(ordered) if at)


def measure(file: Path, workspace: Workspace, showing: Showing, options: argparse.Namespace) -> tuple[int, int]:
    ((_, outline),) = workspace.engine.shelf.outlines(file.name)
    version = next(each.version for each in workspace.client.documents() if each.source == file.name)
    spans = [span for at in range(len(outline.blocks)) for span in outline.sentences(at)]
    spans = [span for span in spans if letters(outline.text[slice(*span)]).total() >= 8]
    sampled = sorted(random.Random(options.seed).sample(spans, min(QUOTES, len(spans))))
    password = options.password if showing.contents(version, 0, 0).needs_password else None
    found, wrong = {}, set()
    with pdfplumber.open(file, password=password) as pdf:
        for span in sampled:
            found[span], under = {}, ""
            for number in showing.contents(version, *span, password).quote.pages:
                found[span][number] = boxes = showing.boxes(version, number, [span], password)[0]
                is_scan = len(pdf.pages[number - 1].chars) < 200 and pdf.pages[number - 1].images
                under += text_under(boxes, pdf.pages[number - 1], is_scan and showing.page(version, number, password))
                if outline.blocks[outline.block_at(span[0])].kind == "row" and not is_one_row(boxes):
                    wrong.add(span)
            said, seen = letters(outline.text[slice(*span)]), letters(under)
            # A header over several columns is printed once, and read with each.
            once = letters("".join(set(outline.text[slice(*span)].split())))
            if (said & seen).total() < LEAST_SHARED * seen.total() or (
                once & seen
            ).total() < LEAST_SHARED * once.total():
                wrong.add(span)
    for one, other in combinations(sampled, 2):  # the same words may stand twice on a page
        if any(boxes and boxes == found[other].get(number) for number, boxes in found[one].items()):
            wrong.add(other)
    for span in sorted(wrong):
        print(f"  missed: {outline.text[slice(*span)][:110]!r} on page {[*found[span]]}")
    for number in {number for pages in found.values() for number in pages} if options.pictures else ():
        picture = Image.open(io.BytesIO(showing.page(version, number, password))).convert("RGB")
        for span, pages in found.items():
            for box in pages.get(number, ()):
                colour = "red" if span in wrong else f"hsl({90 + span[0] % 180},100%,35%)"
                ImageDraw.Draw(picture).rectangle(corners(box, picture), outline=colour, width=2)
        picture.save(options.pictures / f"{file.stem}-{number}.png")
    return len(sampled) - len(wrong), len(sampled)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--password")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--pictures", type=Path, help="Save each page here, with its boxes drawn.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, Workspace.open(home=home) as opened:
        for path in sorted(given.folder.glob("*.pdf")):
            if skipped := opened.client.ingest(path, password=given.password).skipped:
                print(f"{path.name}: {skipped[0].reason}")
            else:
                print("{}: {} of {}".format(path.name, *measure(path, opened, opened.showing, given)), flush=True)
