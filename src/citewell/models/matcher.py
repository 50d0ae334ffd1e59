"""The matcher: the checker's base model with an adapter of our own, which reads a passage against a question."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, get_args

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Encoding

from citewell.models.cache import ModelSource
from citewell.models.encoder import Encoder
from citewell.models.runtime import Floats, Vocabulary

ADAPTER = Path(__file__).with_name("matcher.safetensors")
MAX_TOKENS = 384

# How two answers to one question relate. "first" and "second" name the one that has replaced the other.
Relation = Literal["agree", "conflict", "scope", "first", "second"]
VERDICTS = "none", "answer", "yes", "no"
RELATIONS: tuple[Relation, ...] = get_args(Relation)
SAME_QUESTION = "Do A and B ask exactly the same?"


class Match(NamedTuple):
    """Logits: that the text does not settle the question, answers it, says yes, or says no.

    `evidence` holds, for each span that was asked about, the log-odds that it is a part of the answer.
    """

    none: float
    answer: float
    yes: float
    no: float
    evidence: list[float]

    @property
    def settles(self) -> float:
        """Log-odds."""
        return float(np.logaddexp.reduce([self.answer, self.yes, self.no]) - self.none)


class Matcher:
    def __init__(self, source: ModelSource, vocabulary: Vocabulary | None) -> None:
        self.encoder = Encoder(source, max_tokens=MAX_TOKENS, side_by_side=False, vocabulary=vocabulary)

    def match(self, question: str, text: str, spans: Sequence[tuple[int, int]] = ()) -> Match:
        encoding = self.encoder.encode(text, question)
        hidden = self.encoder.run([encoding])[0]
        by_token = self._head("evidence", hidden)[:, 0]
        # A span that was cut off was not read.
        evidence = [float(by_token[at].mean()) if (at := tokens_in(encoding, span)) else -20 for span in spans]
        none, answer, yes, no = map(float, self._head("labels", hidden[0])[: len(VERDICTS)])
        return Match(none, answer, yes, no, evidence)

    def relate(self, question: str, quotes: str) -> dict[Relation, float]:
        """The chance of each relation between two quotes."""
        hidden = self.encoder.run([self.encoder.encode(quotes, question)])[0]
        logits = self._head("labels", hidden[0])[len(VERDICTS) :]
        return dict(zip(RELATIONS, map(float, np.exp(logits - np.logaddexp.reduce(logits))), strict=True))

    def sameness(self, one: str, other: str) -> float:
        """Log-odds that two questions ask the same."""
        match = self.match(SAME_QUESTION, as_a_pair(one, other))
        return match.yes - match.none

    def _head(self, name: str, hidden: Floats) -> Floats:
        logits: Floats = np.einsum("...d,ld->...l", hidden, self._heads[f"{name}.weight"]) + self._heads[f"{name}.bias"]
        return logits

    @cached_property
    def _heads(self) -> dict[str, Floats]:
        return {name: each.astype(np.float32) for name, each in load_file(ADAPTER).items() if "layer" not in name}


def as_a_pair(one: str, other: str) -> str:
    return f"[A] {one} [B] {other}"


def tokens_in(encoding: Encoding, span: tuple[int, int]) -> list[int]:
    """The positions of the first text's tokens that end in the span."""
    places = enumerate(zip(encoding.sequence_ids, encoding.offsets, strict=True))
    return [at for at, (sequence, (_, end)) in places if sequence == 0 and span[0] < end <= span[1]]
