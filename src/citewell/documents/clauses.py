"""Finds a document's numbered clauses, sections and steps in its text, whether they were typed or automatic."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from citewell.documents.numerals import numeral
from citewell.documents.outline import Outline
from citewell.language.words import trimmed

# From the widest division to the narrowest.
NOUNS = "schedule|annex|appendix|exhibit|part|chapter|article|rule|section|clause|paragraph|step|item"
Numbers = tuple[str, ...]

_ROMAN = {numeral(number, "lowerRoman"): number for number in range(1, 60)}
_LABEL = re.compile(
    rf"(?:^[ \t\xa0>#*_|]*|(?<=[^\d\s][.:;] )(?=\d+\.\d+\.? [A-Z]))(?P<label>"
    rf"(?:(?P<noun>(?i:{NOUNS})|§)[ \xa0]*)?(?P<open>\()?"
    r"(?P<number>(?:\d{1,3}|[IVX]{1,6}(?=\.\d))(?:\.\d{1,3})*|[ivxIVX]{2,6}|[A-Za-z])"
    r"(?![^\W_]|[.,]\d)(?P<close>[.)]?))(?=[\s*_:–—-]|[A-Z(]|$)",
    re.MULTILINE,
)
_GOES_ON = re.compile(r"[ \t\xa0*_|]*[a-z%]")
_ENDED = re.compile(r"(?:[.:;]\W{0,3}|[;,] (?:and|or|and/or))\s*$")
_LEGAL = re.compile(r"\b(?:shall|hereby|agreement|parties)\b", re.IGNORECASE)
_SIGNATURES = re.compile(
    r"\n\W*(?:(?:in|as) witness|signed (?:by|for)|signatures?\b|executed (?:as|by))", re.IGNORECASE
)
_TITLE = re.compile(r"[\s*_]+[A-Z][^\d.]{2,60}")
_OPENING = 5_000
_WORDS_OF_A_TITLE = 8


class _Count(NamedTuple):
    """A label as the `value`th of a list in some `style`."""

    style: tuple[object, ...]
    value: int


@dataclass(eq=False)
class Clause:
    """`own` are the numbers that its label shows. It runs from its label to the end of its last sub-item."""

    start: int
    noun: str
    own: Numbers
    count: _Count
    is_heading: bool
    indent: int
    parent: "Clause | None" = None
    end: int = 0
    is_in_sequence: bool = False
    children: "list[Clause]" = field(default_factory=list)

    @property
    def lineage(self) -> "list[Clause]":
        return [*(self.parent.lineage if self.parent else []), self]

    @property
    def is_bracketed(self) -> bool:
        return bool(self.count.style[1])

    @property
    def numbers(self) -> Numbers:
        """In full, as in "4.2(a)"."""
        return self.numbers_from(None)

    def numbers_from(self, outer: "Clause | None") -> Numbers:
        """Without those of what stands above `outer`."""
        is_first = self is outer or len(self.own) > 1
        return self.own if is_first or self.parent is None else self.parent.numbers_from(outer) + self.own


def plain_number(written: str, *, is_roman: bool = False) -> str:
    """ "4.02" is "4.2", and Article IV is Article 4."""
    number = written.lower()
    return str(int(number) if number.isdecimal() else _ROMAN.get(number, number) if is_roman else number)


def is_legal(outline: Outline) -> bool:
    return bool(_LEGAL.search(outline.text, 0, _OPENING))


def clauses_in(outline: Outline) -> list[Clause]:
    found: list[Clause] = []
    for label in _LABEL.finditer(outline.text) if outline.blocks else ():
        if clause := _clause(outline, label, found[-1].lineage if found else []):
            found.append(clause)
    # A figure or an initial that happens to open a line has no neighbour.
    found = [each for each in found if each.is_in_sequence or each.noun or each.is_heading or each.parent]
    following: dict[Clause, Clause] = {}
    for at, clause in enumerate(found[1:]):
        following |= {ended: clause for ended in found[at].lineage if ended not in clause.lineage}
    for clause in reversed(found):
        clause.end = _end(outline, clause, following.get(clause))
    return found


def _clause(outline: Outline, label: re.Match[str], opened: list[Clause]) -> Clause | None:
    text, start, number, noun = outline.text, label.start("label"), label["number"], (label["noun"] or "").lower()
    block, first = outline.blocks[outline.block_at(start)], outline.blocks[_block_from(outline, start)]
    line_end = end if (end := text.find("\n", start)) >= 0 else len(text)
    opens_block = block.start <= start < block.end and not text[block.start : start].strip(" *_#|>")
    is_inside = block.start <= start < block.end and not opens_block
    is_heading = (first.start > line_end and bool(first.headings)) or "#" in label[0]
    is_sure = is_heading or (opens_block and block.numbered)
    if (is_inside and not _ENDED.search(text, max(start - 20, 0), start)) or (
        block.kind == "code" and start < block.end
    ):
        return None
    is_wordy = not label["close"] and not is_sure and _GOES_ON.match(text, label.end())
    if not (label["close"] or noun or "." in number):
        # A bare number is a label only before a title. On its own it is a page's.
        is_title = block.kind != "row" and _TITLE.fullmatch(text, label.end(), line_end)
        if not (number.isdigit() and (is_title or (is_sure and not is_wordy and label.end() < line_end))):
            return None
    counts = [*_counts(label)]
    # The item after "(h)" is a letter, though "(i)" is more often a Roman number.
    pairs = [(outer, count) for outer in opened[::-1] for count in counts if outer.count == (count[0], count[1] - 1)]
    before, count = min(pairs, key=lambda pair: pair[0].is_heading != is_heading, default=(None, counts[0]))
    is_roman = count.style[-1] == "roman" and (bool(noun) or (number.isupper() and not label["open"]))
    own = tuple(plain_number(each, is_roman=is_roman or "." in number) for each in number.split("."))
    own = own[:-1] if own[1:] == ("0",) else own
    clause = Clause(start, noun.replace("§", "section"), own, count, is_heading, start - label.start())
    clause.parent = before.parent if before else _parent(outline, clause, opened)
    if is_wordy and (noun or not (before or clause.parent)):
        return None  # "Section 4 shall survive" and "4.2 million" are no labels
    near = (each for each in opened if each.count.style == count.style and 0 < count.value - each.count.value < 4)
    if neighbour := before or next(near, clause.parent if count.value == 1 and len(own) > 1 else None):
        neighbour.is_in_sequence = clause.is_in_sequence = True
    if clause.parent:
        clause.parent.children.append(clause)
    return clause


def _counts(label: re.Match[str]) -> Iterator[_Count]:
    """The likelier reading first."""
    *outer, last = label["number"].removesuffix(".0").split(".")
    style = (label["noun"] or "").lower(), label["close"] == ")", *map(plain_number, outer), last.isupper()
    readings = [_Count((*style, "roman"), _ROMAN[last.lower()])] if last.lower() in _ROMAN else []
    if last.isdigit():
        yield _Count((*style, "digits"), int(last))
    elif len(last) == 1:
        readings.insert(last in "iI" or bool(label["noun"]), _Count((*style, "letter"), ord(last.lower()) - 96))
    yield from readings or [_Count(style, 0)]


def _parent(outline: Outline, clause: Clause, opened: list[Clause]) -> Clause | None:
    """Of a clause that is not simply the next of its list."""
    if len(clause.own) > 1:
        fits = (each for each in opened[::-1] if each.own == clause.own[: len(each.own)] and each.own != clause.own)
        return next(fits, None) or next((each for each in opened[:1] if each.noun and len(each.own) == 1), None)
    is_figure, block = clause.own[0].isdigit(), _block_from(outline, clause.start)
    for at, outer in enumerate(opened):
        is_deeper = clause.indent > outer.indent if outer.is_heading == clause.is_heading else outer.is_heading
        has_ended = block >= _section_end(outline, outer) and not (
            outer.noun and outer.count.style != clause.count.style
        )
        is_alike = outer.count.style == clause.count.style or (
            is_figure and not outer.own[0].isdigit() and not outer.noun
        )
        is_stray = is_figure and not (outer.noun or outer.is_in_sequence or outer.count.value == 1)
        if has_ended or is_stray or _outranks(clause, outer) or (is_alike and not is_deeper):
            return opened[at - 1] if at else None
    return opened[-1] if opened else None


def _outranks(clause: Clause, other: Clause) -> bool:
    if clause.noun and other.noun:
        return NOUNS.index(clause.noun) < NOUNS.index(other.noun)
    is_division = clause.noun not in ("", "step", "item")
    return not other.noun and (is_division or (clause.is_heading and not other.is_heading))


def _block_from(outline: Outline, offset: int) -> int:
    """The block that holds an offset, or else the next."""
    index = outline.block_at(offset)
    return min(index + (outline.blocks[index].end <= offset), len(outline.blocks) - 1)


def _section_end(outline: Outline, clause: Clause) -> int:
    """The first block that stands under another heading."""
    blocks, index = outline.blocks, _block_from(outline, clause.start)
    headings = blocks[index].headings
    if clause.is_heading:
        title = outline.text[clause.start : clause.start + 300].partition("\n")[0]
        headings = headings[: next((at + 1 for at, each in enumerate(headings) if each[:4] == title[:4]), None)]
    while index < len(blocks) and blocks[index].headings[: len(headings)] == headings:
        if not clause.is_heading and blocks[index].kind != "row" and blocks[index].headings != headings:
            break
        index += 1
    return index


def _end(outline: Outline, clause: Clause, following: Clause | None) -> int:
    blocks, index = outline.blocks, _block_from(outline, clause.start)
    limit = following.start if following else len(outline.text)
    if following and following.is_in_sequence and (following.count.value > 1 or len(following.own) > 1):
        last = outline.block_at(limit - 1)
    elif clause.is_heading or len(clause.own) > 1 or (clause.own[0].isdigit() and is_legal(outline)):
        last = _section_end(outline, clause) - 1
        if signatures := _SIGNATURES.search(outline.text, blocks[index].end, limit):
            limit = signatures.start()
    else:
        # What follows the last item of a list is mostly no part of it.
        said = outline.text[clause.start : blocks[index].end]
        is_title = len(said.split()) <= _WORDS_OF_A_TITLE and not said.endswith((".", ";"))
        last = max([index + (is_title or outline.announces(index)), *outline.descendants(index)])
        last = min(last, _section_end(outline, clause) - 1)
    last = max(min(last, outline.block_at(limit - 1)), index)
    if last > index and not any(map(str.isalnum, outline.text[blocks[last].start : min(blocks[last].end, limit)])):
        last -= 1  # only the bar or the stars before the next label
    return max(
        [
            trimmed(outline.text, clause.start, min(blocks[last].end, limit))[1],
            *(each.end for each in clause.children[-1:]),
        ]
    )
