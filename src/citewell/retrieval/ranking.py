"""Rates short texts against a question."""

from collections.abc import Sequence
from typing import NamedTuple

from citewell.models.local import LocalModels

# The span of the reranker's logits, over the span of useful cosines.
_COSINE_WEIGHT = 15


class Match(NamedTuple):
    logit: float
    cosine: float

    @property
    def merit(self) -> float:
        return self.logit + _COSINE_WEIGHT * self.cosine


def match_texts(models: LocalModels, question: str, texts: Sequence[str]) -> list[Match]:
    vectors = models.embedder.embed([question, *texts])
    logits = models.reranker.score(question, texts)
    return [Match(logit, float(vector @ vectors[0])) for logit, vector in zip(logits, vectors[1:], strict=True)]
