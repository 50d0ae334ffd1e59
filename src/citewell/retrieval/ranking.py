"""Ranks sentences and lists against a question."""

from collections.abc import Sequence
from typing import NamedTuple

from citewell.documents.passages import Excerpt
from citewell.language.words import stems
from citewell.models.local import LocalModels
from citewell.retrieval.search import Hit

_MAX_STATEMENTS = 14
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


def rank_statements(models: LocalModels, question: str, hits: Sequence[Hit]) -> list[tuple[Hit, Excerpt, Match]]:
    """The passages' sentences, best first."""
    asked = stems(question)
    found = [(hit, statement) for hit in hits for statement in hit.excerpt.statements() if statement.plain]
    found = sorted(found, key=lambda pair: -len(asked & stems(pair[1].plain)))[:_MAX_STATEMENTS]
    matches = match_texts(models, question, [statement.with_topic for _, statement in found])
    ranked = [(hit, statement, match) for (hit, statement), match in zip(found, matches, strict=True)]
    return sorted(ranked, key=lambda entry: -entry[2].merit)
