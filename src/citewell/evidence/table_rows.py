"""Which cells of a table's row a question names. A name or an id counts only if it is given whole."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple

from citewell.documents.excerpt import Excerpt
from citewell.documents.tables import is_figure
from citewell.language.question import Question
from citewell.language.words import STOP_WORDS, stem, word_set
from citewell.unicode import unaccented

_WORD = re.compile(r"\d{1,3}(?:,\d{3})+|[^\W_]+[+#]*")
_ASIDE = re.compile(r"\([^()]*\)|\^\S+")
_LEGAL_FORMS = word_set("the inc llc ltd limited gmbh plc corp corporation co company ag sa lp llp")
_RELATION = re.compile(
    r"\b(?:to|by|from|with|on|of|for)$|\b(?:manager|supervisor|boss|owner|lead|head|approver|reviewer|assignee|parent"
    r"|backup|deputy|successor|predecessor|replaces|supersedes|requires|follows)\b",
    re.IGNORECASE,
)
_LONGEST_NAME = 5
_ROWS_SAMPLED = 100


class Token(NamedTuple):
    """`is_particular` is for a name or a figure. `is_attached` is for a further part of an id, as the B of 10-B."""

    key: str
    word: str
    is_particular: bool
    is_attached: bool


def tokens_of(text: str) -> list[Token]:
    plain = unaccented(text)
    tokens = []
    for found in _WORD.finditer(plain):
        word, before = found[0].lower().replace(",", ""), plain[: found.start()]
        is_name = found[0][0].isupper() and found[0] != "I" and bool(re.search(r"[\w,]\W*$", before[-4:]))
        is_attached = bool(re.search(r"\w[-./_]$", before[-2:]))
        key = word if not word.isalpha() or len(word) < 4 else stem(word)
        tokens.append(Token(key, word, is_name or any(map(str.isdigit, word)), is_attached))
    return tokens


def keys_of(text: str) -> set[str]:
    return {token.key for token in tokens_of(text) if token.word not in STOP_WORDS}


def label_keys(header: str) -> set[str]:
    """Without a unit or a footnote's mark in brackets."""
    return keys_of(_ASIDE.sub(" ", header)) or keys_of(header)


@dataclass(frozen=True)
class AskedRow:
    question: Question
    row: Excerpt

    @cached_property
    def asked(self) -> list[Token]:
        return tokens_of(self.question.text)

    @cached_property
    def cells(self) -> list[str]:
        return [*map(self.row.outline.plain, self.row.outline.cells(self.row.block))]

    @cached_property
    def headers(self) -> list[str]:
        return (self.row.headers + [""] * len(self.cells))[: len(self.cells)]

    @cached_property
    def title(self) -> str:
        return " ".join(self.row.headings[-1:])

    @cached_property
    def setting(self) -> set[str]:
        """The words of its headings and its file's name."""
        return keys_of(" ".join([*self.row.headings, PurePath(self.row.source).stem]))

    @cached_property
    def named(self) -> dict[int, range]:
        """For each cell that the question names, the question's tokens that do."""
        found = {at: place for at, cell in enumerate(self.cells) if (place := next(self._places(at, cell), None))}
        # A figure in a name, such as the 2 of "Unit 2", does not name a cell that holds 2.
        return {at: own for at, own in found.items() if not any({*own} < {*other} for other in found.values())}

    def is_a_neighbour(self) -> bool:
        """Whether the question gives a name or an id that is not this row's."""
        own = {token.word for cell in self.cells for token in tokens_of(cell)} | STOP_WORDS
        context = self.setting | {token.key for header in self.headers for token in tokens_of(header)}
        if any(token.is_particular and token.word not in own and token.key not in context for token in self.asked):
            return True
        if self.named:
            is_only_mentioned = all(self._refers_to_others(at) and not self.is_introduced(at) for at in self.named)
            return (
                is_only_mentioned
                or any(map(self._runs_on, self.named.values()))
                or self._is_reversed()
                or self._heads_a_group()
            )
        wanted = {token.key for token in self.asked if token.word not in STOP_WORDS} - context
        return any(_is_name(cell) and wanted & keys_of(cell) for cell in self.cells)

    def is_introduced(self, column: int, place: range | None = None) -> bool:
        """Whether the column's header stands right before what names a cell: "from Rome", "extension is 204"."""
        place = place or self.named[column]
        label = [token.word for token in tokens_of(_ASIDE.sub(" ", self.headers[column]))]
        before = [token.word for token in self.asked[: place.start]]
        if before[-1:] in (["is"], ["the"]) or (before[-1:] == ["of"] and self.asked[place.start].word.isdigit()):
            before.pop()
        return bool(label) and before[-len(label) :] == label

    def _is_reversed(self) -> bool:
        """ "From Rome" does not name a row that has Rome under "To"."""
        return any(
            self.is_introduced(other, place) and self._refers_to_others(other) and not self.is_introduced(at)
            for at, place in self.named.items()
            for other in range(len(self.cells))
        )

    def _refers_to_others(self, column: int) -> bool:
        """A name under "Manager" or "Replaces" is not what the row is about."""
        if _RELATION.search(self.headers[column]):
            return column > 0 or self.headers[column].lower() in STOP_WORDS
        outline = self.row.outline
        parent = outline.blocks[self.row.block].parent
        rows = [outline.cells(at) for at in outline.children(-1 if parent is None else parent)[:_ROWS_SAMPLED]]
        own = {outline.text[slice(*cells[column])] for cells in rows if column < len(cells)}
        earlier = {outline.text[slice(*cell)] for cells in rows for cell in cells[:column]}
        return sum(_is_name(value) and len(value) > 3 and not is_figure(value) for value in own & earlier) > 1

    def _heads_a_group(self) -> bool:
        """A label that is written only once stands for the rows below it too."""
        blocks, at = self.row.outline.blocks, self.row.block + 1
        if at == len(blocks) or blocks[at].kind != "row" or blocks[at].parent != blocks[at - 1].parent:
            return False
        below = [*map(self.row.outline.plain, self.row.outline.cells(at))]
        is_another = any(_is_name(cell) and not is_figure(cell) and "total" not in cell.lower() for cell in below)
        return {*self.named} == {0} and not below[0] and is_another

    def _runs_on(self, place: range) -> bool:
        """Whether what names the cell is only a part of a longer id."""
        ends = self.asked[place.start : place.start + 1] + self.asked[place.stop : place.stop + 1]
        has_digits = any(not token.word.isalpha() for token in self.asked[place.start : place.stop])
        return has_digits and any(token.is_attached for token in ends)

    def _places(self, column: int, cell: str) -> Iterator[range]:
        whole, bare = tokens_of(cell), tokens_of(_ASIDE.sub(" ", cell))
        labels = keys_of(self.headers[column])
        short = [token for token in bare if token.word not in _LEGAL_FORMS and token.key not in labels]
        for form in whole, bare, short:
            # "No" and "a" are in many questions, but "IT" and "US" may be names.
            is_common = all(token.word in STOP_WORDS for token in form)
            if not form or (
                is_common and not (cell.isupper() and re.search(rf"\w {re.escape(cell)}\b", self.question.text))
            ):
                continue
            is_proper = len(form) > 1 and _is_name(cell)
            for start in range(len(self.asked) - len(form) + 1):
                window = self.asked[start : start + len(form)]
                # "Smith, John" is "John Smith".
                is_turned = "," in cell and sorted(t.word for t in window) == sorted(
                    t.word for t in form if t.word.isalpha()
                )
                if is_turned or all(_is_same(*pair, is_proper) for pair in zip(window, form, strict=True)):
                    yield range(start, start + len(form))


def _is_same(asked: Token, own: Token, is_proper: bool) -> bool:
    """A thing may be asked for in the plural, but "Roberts" is not "Robert"."""
    is_plural = asked.key == own.key and asked.word.endswith("s") != own.word.endswith("s")
    return asked.word == own.word or (is_plural and not (is_proper or asked.is_particular))


def _is_name(cell: str) -> bool:
    pieces = [piece for piece in cell.split() if piece not in STOP_WORDS]
    return 0 < len(pieces) <= _LONGEST_NAME and not any(piece[0].islower() for piece in pieces)
