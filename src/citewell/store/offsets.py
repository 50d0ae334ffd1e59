"""Keeps the history's quotes pointing at their words when the same file is read anew."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

import sqlalchemy as sa
from rapidfuzz import fuzz, process

from citewell.documents.forms import UNTICKED
from citewell.store.tables import approvals, history

_LIKE_ENOUGH = 60
# What a quote says. A list's numbers, a footnote's mark and a link's address are left out, as readers differ in them.
_TOKEN = re.compile(
    r"^[ \t]*(?:\d+(?:\.\d+)*[.)]|\(?[a-z]\))(?=\s)|\^\d+|\]\(\S*\)|(\d+(?:[.,]\d+)*|[^\W\d_]+|[$€£¥%])", re.MULTILINE
)


class _Tokens:
    def __init__(self, text: str) -> None:
        self.text = text
        self.found = [token for token in _TOKEN.finditer(text) if token[1]]
        self._line = f" {' '.join(token[1] for token in self.found)} "
        self._starts = [*accumulate((len(token[1]) + 1 for token in self.found), initial=0)]

    def within(self, start: int, end: int) -> list[str]:
        first = bisect_right(self.found, start - 1, key=lambda token: token.start())
        return [token[1] for token in self.found[first : bisect_right(self.found, end, key=lambda token: token.end())]]

    def spans_of(self, tokens: list[str]) -> list[tuple[int, int]]:
        runs = re.finditer(f"(?= {re.escape(' '.join(tokens))} )", self._line) if tokens else ()
        firsts = [bisect_right(self._starts, run.start()) - 1 for run in runs]
        return [(self.found[first].start(), self.found[first + len(tokens) - 1].end()) for first in firsts]


def follow_reading(connection: sa.Connection, collection: str, version: str, old: str, new: str) -> None:
    """An approved answer whose quote the new text does not bear out is no longer reused."""
    quoting = sa.cast(history.c.answer, sa.Text).contains(version)
    rows = connection.execute(sa.select(history).where(history.c.collection == collection, quoting)).all()
    if not rows:
        return
    before, after = _Tokens(old), _Tokens(new)
    for row in rows:
        is_misread = False
        for origin in origins_in([row.answer, row.lesson]):
            if origin["version"] == version:
                origin["start"], origin["end"], stands = _found_again(before, after, origin["start"], origin["end"])
                is_misread |= "text" not in origin and not stands
        connection.execute(history.update().filter_by(id=row.id).values(answer=row.answer, lesson=row.lesson))
        if is_misread:
            connection.execute(approvals.update().filter_by(answer_id=row.id).values(is_misread=True))


def origins_in(value: Any) -> Iterator[dict[str, Any]]:
    """Every citation and passage, wherever it stands in an entry's JSON."""
    if isinstance(value, dict) and "version" in value and "place" in value:
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from origins_in(inner)


def text_of(origin: dict[str, Any]) -> str:
    return str(origin["text" if "text" in origin else "quote"])


def _found_again(before: _Tokens, after: _Tokens, start: int, end: int) -> tuple[int, int, bool]:
    """The span in the new text, and whether it says the same. It is empty if nothing like it is left."""
    tokens, quote = before.within(start, end), before.text[start:end]
    if not (spans := after.spans_of(tokens)):
        return *_most_like(quote, after.text), False
    # A sentence may stand more than once.
    earlier = before.spans_of(tokens)
    nth = min(sum(span[0] < start for span in earlier), len(earlier) - 1)
    first, last = spans[nth] if len(spans) == len(earlier) else min(spans, key=lambda span: abs(span[0] - start))
    opening, closing = before.text[start : earlier[nth][0]], before.text[earlier[nth][1] : end]
    first -= len(opening) * after.text.endswith(opening, 0, first)
    last += len(closing) * after.text.startswith(closing, last)
    return first, last, _boxes_around(after.text, first, last) <= _boxes_around(before.text, start, end)


def _boxes_around(text: str, start: int, end: int) -> int:
    line_ends = text.find("\n", end)
    return text.count(UNTICKED, text.rfind("\n", 0, start) + 1, len(text) if line_ends < 0 else line_ends)


def _most_like(quote: str, text: str) -> tuple[int, int]:
    lines, count = [line.span() for line in re.finditer(r".+", text)], len(re.findall(r".+", quote)) or 1
    runs = [(start, lines[at : at + count][-1][1]) for at, (start, _) in enumerate(lines)]
    texts = [text[start:end] for start, end in runs]
    if whole := process.extractOne(quote, texts, scorer=fuzz.ratio, score_cutoff=_LIKE_ENOUGH):
        return runs[whole[2]]
    part = fuzz.partial_ratio_alignment(quote, text, score_cutoff=_LIKE_ENOUGH)
    return (part.dest_start, part.dest_end) if part else (0, 0)
