"""Finds the few statements that, between them, say the most of what a claim says."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from citewell.evidence.statements import Statement, premise_of
from citewell.language.quantities import Quantity, claimed, respelled
from citewell.language.words import content_words, stem, stems
from citewell.models.local import Embedder, Words
from citewell.models.runtime import Floats

_CANDIDATES = 24
_MOST_STATEMENTS = 6
# In characters. It keeps a premise, however long the sources are, well inside the checker's window.
_PREMISE_SIZE = 640
_LEAST_GAIN = 0.5
_FIGURE_WEIGHT = 1.5
_NEAR = 4
_LIKE_A_WORD, _LIKE_A_NAME = 0.9, 0.4
_CAPITALISED = re.compile(r"(?<=[\w,] )[A-Z]\w+")
_UNRELATED, _ALIKE = 0.35, 0.8


class Evidence(NamedTuple):
    """`matches` has a row for each content word of the claim: how well the best statement, these statements
    and all the sources match it, from 0 to 1. `figure_lag` is above 0 when a figure seems to be another thing's."""

    best: Statement
    statements: list[Statement]
    words: list[str]
    matches: Floats
    cosine: float
    figure_lag: float

    def share_said(self, *, together: bool = False) -> float:
        """How much of the claim's wording the best statement has, or all these statements have."""
        return float(self.matches[:, int(together)].mean()) if self.words else 0


class EvidenceFinder:
    """Serves the claims of one text, so that each statement is embedded at most once."""

    def __init__(self, embedder: Embedder, statements: Sequence[Statement], most: int = _MOST_STATEMENTS) -> None:
        self._embedder = embedder
        self._most = most
        self.statements = statements
        self._embedded: dict[int, Words] = {}
        self._counts = Counter(term for statement in statements for term in statement.terms)

    def has_term(self, term: str) -> bool:
        return term in self._counts

    @cached_property
    def whole_text(self) -> str:
        return premise_of(self.statements)

    def copy_of(self, claim: str) -> Statement | None:
        """A statement that is the claim, letter for letter, and hangs from no lead-in."""
        return self._standalone.get(_bare(claim))

    def are_near(self, term: str, other: str) -> bool:
        """Whether the sources anywhere have the two terms within a few words of each other."""
        places = self._places.get(other, set())
        return any(at + step in places for at in self._places.get(term, ()) for step in range(-_NEAR, _NEAR + 1))

    def closest(self, claim: str) -> list[int]:
        """The positions of the statements, by how much of the claim's wording each has."""
        terms, figures = stems(claim), claimed(claim)
        shared = [
            math.fsum(map(self._rarity, terms & each.terms))
            + sum(figure.is_among(each.quantities) for figure in figures)
            for each in self.statements
        ]
        return sorted(range(len(shared)), key=lambda position: -shared[position])

    def find(self, claim: str, admits: Callable[[Statement], bool] = bool) -> Evidence | None:
        figures = claimed(claim)
        positions = [*islice((at for at in self.closest(claim) if admits(self.statements[at])), _CANDIDATES)]
        if not positions:
            return None
        candidates = [self.statements[position] for position in positions]
        asked, given = self._embed(respelled(claim), positions)
        # Two names, or two weekdays, are close in meaning, but one is no evidence for the other.
        named = {word.lower() for word in _CAPITALISED.findall(claim)}
        likeness = np.array([_LIKE_A_NAME if word in named else _LIKE_A_WORD for word in asked.words], np.float32)
        cosines = np.array([asked.sentence @ words.sentence for words in given])
        matches = np.array([_match(asked, likeness, *pair) for pair in zip(given, candidates, strict=True)])
        has_figure = np.array(
            [[figure.is_among(each.quantities) for figure in figures] for each in candidates], np.float32
        )
        weights = [self._rarity(stem(word)) for word in asked.words] + [_FIGURE_WEIGHT] * len(figures)
        worth = np.hstack([matches, has_figure]) * np.array(weights, np.float32)
        chosen = _cover(candidates, worth, cosines, self._most)
        anywhere = np.maximum(matches.max(axis=0), [self.has_term(stem(word)) for word in asked.words])
        return Evidence(
            best=candidates[chosen[0]],
            statements=[candidates[at] for at in sorted(chosen, key=positions.__getitem__)],
            words=asked.words,
            matches=np.column_stack([matches[chosen[0]], matches[chosen].max(axis=0), anywhere]),
            cosine=float(cosines.max()),
            figure_lag=_figure_lag(
                figures, candidates, worth[:, : len(asked.words)] @ [word.isalpha() for word in asked.words]
            ),
        )

    @cached_property
    def _standalone(self) -> dict[str, Statement]:
        return {
            _bare(statement.text): statement for statement in reversed(self.statements) if not statement.quote.lead_ins
        }

    @cached_property
    def _places(self) -> dict[str, set[int]]:
        places: dict[str, set[int]] = {}
        for at, word in enumerate(content_words(self.whole_text)):
            places.setdefault(stem(word), set()).add(at)
        return places

    def _rarity(self, term: str) -> float:
        return 1 / (1 + 0.35 * math.log(self._counts[term] or 1))

    def _embed(self, claim: str, positions: list[int]) -> tuple[Words, list[Words]]:
        new = [position for position in positions if position not in self._embedded]
        asked, *given = self._embedder.embed_words([claim, *(self.statements[at].in_setting for at in new)])
        self._embedded.update(zip(new, given, strict=True))
        return asked, [self._embedded[position] for position in positions]


def _bare(sentence: str) -> str:
    return " ".join(sentence.casefold().rstrip(".!。 ").split())


def _match(asked: Words, likeness: Floats, given: Words, statement: Statement) -> Floats:
    """For each word of the claim: 1 if the statement has it, and less for a word of like meaning."""
    closest = np.einsum("qd,td->qt", asked.vectors, given.vectors).max(axis=1, initial=0)
    alike = likeness * np.clip((closest - _UNRELATED) / (_ALIKE - _UNRELATED), 0, 1)
    match: Floats = np.maximum(alike, [stem(word) in statement.terms for word in asked.words], dtype=np.float32)
    return match


def _figure_lag(figures: Sequence[Quantity], candidates: Sequence[Statement], worded: Floats) -> float:
    """How much better the claim's words fit a statement with another such figure than any with the claim's own."""
    lags = [0.0]
    for figure in figures:
        own = [fit for fit, each in zip(worded, candidates, strict=True) if figure.is_among(each.quantities)]
        rivals = [
            fit
            for fit, each in zip(worded, candidates, strict=True)
            if figure.kind in {other.kind for other in each.quantities} - {""}
            and not any(other.is_among(each.quantities) for other in figures)
        ]
        if own and rivals:
            lags.append(float(max(rivals) - max(own)))
    return max(lags)


def _cover(candidates: Sequence[Statement], worth: Floats, cosines: Floats, most: int) -> list[int]:
    """Greedily, each next statement adds the most that is not yet covered. Closeness in meaning breaks ties."""
    chosen = [int(np.argmax(worth.sum(axis=1) + 3 * cosines))]
    while len(chosen) < most:
        gains = np.clip(worth - worth[chosen].max(axis=0), 0, None).sum(axis=1)
        fitting = (
            int(index)
            for index in np.argsort(-(gains + cosines), kind="stable")
            if gains[index] >= _LEAST_GAIN
            and len(premise_of([candidates[each] for each in [*chosen, index]])) <= _PREMISE_SIZE
        )
        if (index := next(fitting, None)) is None:
            break
        chosen.append(index)
    return chosen
