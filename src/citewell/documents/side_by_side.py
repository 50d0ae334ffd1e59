"""Parts tables that stand side by side. An empty column alone does not: one table may have spacers."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from citewell.documents.rows import RawRow, is_figure

# A column of figures under such a header says what each row is about.
_KEY = re.compile(r"(?:.* )?(?:id|code|no\.?|#)|year|quarter|month|week|date|rank|tier|level|grade", re.IGNORECASE)
# A column under such a header only says more about the row that it stands in.
_DETAIL = re.compile(
    r"\b(?:notes?|comments?|remarks?|status|description|details?|e-?mail|(?:tele)?phone|mobile|address|answer|response"
    r"|evidence|source|reason|total|start|end|due|by|to|manager|owner)\b",
    re.IGNORECASE,
)
_NO_NAME = re.compile(r"yes|no|n/?a|tbd|none|true|false|x|\W+", re.IGNORECASE)
_ROWS_COMPARED = 2_000
_MOST_TABLES_ABREAST = 100


class _Band(NamedTuple):
    """Rows between empty ones. `used` are the columns that they fill, but for a title or a note merged across."""

    start: int
    stop: int
    used: set[int]


def one_after_another(rows: list[RawRow], depth: int = 0) -> Iterator[list[RawRow]]:
    """Runs of rows in reading order, with no table beside another. All rows are of one length."""
    done = 0
    for start, stop, seam in sorted(_seams(rows)) if depth < _MOST_TABLES_ABREAST else ():
        if start < done:
            continue
        width, abreast = len(rows[0].cells), rows[start:stop]
        first = next(at for at, row in enumerate(abreast) if any(row.cells) and not row.is_one_text)
        # What is merged across both is the title of each. Below them it is a note, and is read once.
        own = [row for at, row in enumerate(abreast) if at < first or not (_spans(row) and any(row.cells[:seam]))]
        yield from one_after_another(rows[done:start] + [_blanked(row, seam) for row in abreast], depth + 1)
        yield from one_after_another([row.only(range(seam, width)) for row in own], depth + 1)
        done = stop
    yield rows[done:]


def _blanked(row: RawRow, seam: int) -> RawRow:
    left = row.only(range(seam))
    return left._replace(cells=left.cells + [""] * (len(row.cells) - seam))


def _seams(rows: Sequence[RawRow]) -> Iterator[tuple[int, int, int]]:
    """From which row to which, and at which column, another table begins."""
    bands = [*_bands(rows)]
    for band in bands:
        if period := _repeats_after(rows[band.start : min(band.stop, band.start + _ROWS_COMPARED)]):
            yield band.start, band.stop, period
    for gap in sorted({at + 1 for band in bands for at in band.used if at + 1 not in band.used}):
        for is_filled, group in groupby(bands, key=lambda band: gap in band.used):
            run = [*group]
            used = set() if is_filled else set().union(*(band.used for band in run))
            if gap - 1 in used and (beyond := sorted(at for at in used if at > gap)):
                start, stop, before = run[0].start, run[-1].stop, sorted(at for at in used if at < gap)
                if _are_apart(rows[start : min(stop, start + _ROWS_COMPARED)], before, _first_block(beyond)):
                    yield start, stop, beyond[0]


def _bands(rows: Sequence[RawRow]) -> Iterator[_Band]:
    for is_filled, group in groupby(range(len(rows)), key=lambda at: any(rows[at].cells)):
        if is_filled:
            own = [*group]
            yield _Band(
                own[0], own[-1] + 1, {column for at in own if not _spans(rows[at]) for column in rows[at].filled}
            )


def _spans(row: RawRow) -> bool:
    return row.is_merged and row.is_one_text


def _first_block(columns: Sequence[int]) -> list[int]:
    """Up to the next empty column. One that follows a lone column is a spacer after the rows' names."""
    end = next((at for at in range(2, len(columns)) if columns[at] != columns[at - 1] + 1), len(columns))
    return [*columns[:end]]


def _repeats_after(band: Sequence[RawRow]) -> int | None:
    """A long list may be set in two halves, with its header twice and no empty column between them."""
    at = next((at for at, row in enumerate(band) if not row.is_one_text), len(band))
    if len(band) - at < 2 or (at and band[at - 1].cells[0] == "") or band[at].is_merged or band[at].figures:
        return None
    header = [band[at].cells[column] for column in range(max(band[at].filled) + 1)]
    period = header.index(header[0], 1) if all(header) and header[0] in header[1:] else 0
    is_repeated = period > 1 and header[period:] == header[:-period] and len(header) % period == 0
    return period if is_repeated and not band[at + 1].figures & {0, period} else None


def _are_apart(rows: Sequence[RawRow], before: Sequence[int], beyond: Sequence[int]) -> bool:
    pairs = [(row.only(before), row.only(beyond)) for row in rows if not _spans(row)]
    left, right = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    own, other = _extent(right), _extent(left)
    if not own or len(other) < 2 or all(row.is_one_text or not row.filled for row in rows):
        return False
    head, left_head = right[own[0]], left[other[0]]
    # Labels with their figures, such as "Tax rate | 20%", stand under none of the left side's header.
    if head.figures and head.cells[0] and not (_opens_with_value(head) or left_head.figures):
        return True
    if len(own) < 2:
        return False
    body = [right[at] for at in own[1:] if right[at].cells[0] not in ("", head.cells[0])]
    names = [row.cells[0] for row in body]
    are_values = 2 * sum(map(_opens_with_value, body)) >= len(body) or bool(_DETAIL.search(head.cells[0]))
    has_names = bool(names) and (not are_values or bool(_KEY.fullmatch(head.cells[0])))
    alone = sum(not left[at].filled for at in own[1:] if at > other[-1] or (at < other[0] and right[at].figures))
    is_shorter = other[-1] - own[-1] >= (1 if has_names else max(len(own), 2)) and own[-1] - own[0] + 1 == len(own)
    if len(beyond) == 1:
        return alone > 1 or (has_names and (alone > 0 or (is_shorter and len({*names}) == len(names) > 1)))
    if len(before) == 1:
        return alone > 1 or (has_names and alone > 0)
    has_own_header = not head.figures and bool(left[own[0]].figures and right[own[1]].figures)
    if alone > 1 or (has_own_header and len(head.filled) > 1 and own[0] > other[0] and not are_values):
        return True
    if head.cells[0] == left_head.cells[0] != "" and not head.figures:
        return True
    if not has_names:
        return is_shorter and bool(head.cells[0])
    is_titled = any(right[at].is_one_text for at in range(max(own[0] - 2, 0), own[0]))
    return alone > 0 or is_shorter or own[0] != other[0] or is_titled or len({*names}) == len(names)


def _extent(side: Sequence[RawRow]) -> list[int]:
    """The rows of a side's first table, from its header on."""
    is_list = len(side[0].cells) == 1 if side else False
    start = next((at for at, row in enumerate(side) if row.filled and (is_list or not row.is_one_text)), len(side))
    return [at for at in range(start, len(side)) if side[at].filled]


def _opens_with_value(row: RawRow) -> bool:
    first = row.cells[0]
    return 0 in row.figures or is_figure(first) or bool(_NO_NAME.fullmatch(first)) or not re.search(r"[^\W\d]", first)
