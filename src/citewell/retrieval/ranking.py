"""Ranks sentences and lists against a question."""

from collections.abc import Sequence
from typing import NamedTuple

from citewell.documents.excerpt import Excerpt
from citewell.language.words import stems
from citewell.models.local import LocalModels

_MAX_SENTENCES = 14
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


def rank_sentences(models: LocalModels, question: str, passages: Sequence[Excerpt]) -> list[tuple[Excerpt, Match]]:
    """Best first."""
    asked = stems(question)
    found = [sentence for passage in passages for sentence in passage.statements() if sentence.plain]
    found = sorted(found, key=lambda sentence: -len(asked & stems(sentence.plain)))[:_MAX_SENTENCES]
    matches = match_texts(models, question, [sentence.with_topic for sentence in found])
    return sorted(zip(found, matches, strict=True), key=lambda entry: -entry[1].merit)
