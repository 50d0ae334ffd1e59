"""Tells from a picture of a small shape whether it is a check box or a radio button, and what is in it."""

from typing import Any, Literal, NamedTuple

import numpy as np

from citewell.documents.pdf.drawing import Box

_CONTRAST = 36
_AROUND = 0.2
_MOST_CORNERS = 50_000


class Look(NamedTuple):
    """A "pale" one is a patch of light colour with no outline."""

    is_round: bool
    inside: Literal["empty", "marked", "solid", "pale"]


def look_of(shades: Any, box: Box) -> Look | None:
    """`box` is the left, top, right and bottom in pixels. It may be a little too large."""
    margin = max(round(_AROUND * (box[2] - box[0])), 3)
    left, top, right, bottom = map(round, box)
    if min(left, top) < margin or right + margin > shades.shape[1] or bottom + margin > shades.shape[0]:
        return None
    patch = shades[top - margin : bottom + margin, left - margin : right + margin].astype(int)
    paper = np.median(np.concatenate([patch[0], patch[-1], patch[:, 0], patch[:, -1]]))
    contrast = abs(patch - paper)
    ink = contrast[margin:-margin, margin:-margin] > _CONTRAST
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    if min(len(rows), len(columns)) < 8 or _has_lines_running_on(contrast > _CONTRAST, margin):
        return None
    contrast = contrast[margin + rows[0] : margin + rows[-1] + 1, margin + columns[0] : margin + columns[-1] + 1]
    shape = contrast > _CONTRAST
    down, across = np.abs(np.linspace(-1, 1, len(shape)))[:, None], np.abs(np.linspace(-1, 1, shape.shape[1]))
    radius = np.hypot(down, across)
    is_round = bool(shape[(radius > 1.12) & (radius < 1.25)].mean() < 0.12)
    if not (_is_ring(shape, radius) if is_round else _is_frame(shape)):
        return None
    outwards = radius if is_round else np.maximum(down, across)
    # A field is often tinted.
    tint = np.percentile(contrast[outwards < 0.75], 10)
    marked = contrast > _CONTRAST + (tint if tint < 0.45 * contrast.max() else 0)
    inner = contrast[outwards < 0.62]
    is_pale = contrast.max() < 2 * _CONTRAST
    if is_pale and (abs(inner - np.median(inner)) > _CONTRAST / 2).mean() > 0.03:
        return Look(is_round, "marked")
    if marked[outwards < 0.62].mean() < 0.03:
        return Look(is_round, "empty")
    if marked[outwards < 0.85].mean() > 0.97:
        return Look(is_round, "pale" if is_pale else "solid")
    return Look(is_round, "marked")


def frames_in(shades: Any, smallest: int, largest: int) -> list[Box]:
    """The squares in a picture of a page, by their left, top, right and bottom in pixels."""
    ink = shades < 0.8 * np.median(shades[::8, ::8])
    # Thicker lines bridge a scan's slant and its specks.
    ink[1:] |= ink[:-1].copy()
    ink[:, 1:] |= ink[:, :-1].copy()
    across, down = _runs_of(ink), _runs_of(np.ascontiguousarray(ink.T)).T
    rows, columns = np.nonzero((across >= smallest) & (across <= largest) & (down >= smallest) & (down <= largest))
    widths, heights = across[rows, columns], down[rows, columns]
    is_square = abs(widths - heights) < 0.18 * widths
    is_square &= across[rows + heights - 2, columns] > 0.93 * widths
    is_square &= down[rows, columns + widths - 2] > 0.93 * heights
    found: list[Box] = []
    for top, left, width, height in np.stack([rows, columns, widths, heights], axis=1)[is_square][
        :_MOST_CORNERS
    ].tolist():
        is_new = not any(a - 3 <= left <= c and b - 3 <= top <= d for a, b, c, d in found[-50:])
        if is_new and _is_no_letter(ink[top : top + height], left, width):
            found.append((left - 1, top - 1, left + width + 1, top + height + 1))
    return found


def _is_no_letter(band: Any, left: int, width: int) -> bool:
    """A letter has a round corner, or another letter close by."""
    reach, shape = max(width // 4, 3), band[:, left : left + width]
    sides = band[:, max(left - reach, 0) : max(left - 1, 0)], band[:, left + width + 1 : left + width + reach]
    near = np.add.outer(np.arange(len(shape)), np.arange(width)) <= width / 5.5
    has_corners = all(shape[::down, ::across][near].any() for down in (1, -1) for across in (1, -1))
    return has_corners and all(side.any(axis=1).mean() < 0.3 for side in sides)


def _runs_of(ink: Any) -> Any:
    """For each pixel, how far the ink goes on to the right."""
    places = np.arange(ink.shape[1], dtype=np.int16)
    blanks = np.where(ink, np.int16(ink.shape[1]), places)
    return np.minimum.accumulate(blanks[:, ::-1], axis=1)[:, ::-1] - places


def _is_frame(shape: Any) -> bool:
    depth, corner = max(len(shape) // 6, 2), len(shape) // 6
    sides = (np.rot90(shape, turns)[:depth, corner:-corner] for turns in range(4))
    return all(side.any(axis=0).mean() > 0.93 for side in sides)


def _is_ring(shape: Any, radius: Any) -> bool:
    rows, columns = np.nonzero(shape & (radius > 0.8))
    angles = np.arctan2(rows / (shape.shape[0] - 1) - 0.5, columns / (shape.shape[1] - 1) - 0.5)
    return len(np.unique((angles * 8 / np.pi).round() % 16)) == 16


def _has_lines_running_on(ink: Any, margin: int) -> bool:
    """The lines of a table's cell run on past its corners."""
    reach = margin // 2 + 1
    count = 0
    for turned in (np.rot90(ink, turns) for turns in range(4)):
        outside = turned[:margin].all(axis=0)
        count += outside[margin - 1 : margin + reach].any() + 0 + outside[-margin - reach : -margin + 1].any()
    return count > 1
