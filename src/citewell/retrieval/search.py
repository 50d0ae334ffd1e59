"""Keyword and vector search, fused, then reranked."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from citewell.documents.passages import Excerpt
from citewell.domain import Citation, Passage
from citewell.english import is_other_script, words
from citewell.models.local import Embedder, Reranker
from citewell.store.index import Snapshot, StoredPassage

_FIRST_STAGE = 40
_RANK_DAMPING = 10
_TYPICAL_CHARACTERS = 600
# How far, in the reranker's logits, the first stage's favourite is ahead of a passage that it barely found.
_FIRST_STAGE_WEIGHT = 3.0


@dataclass(frozen=True)
class Hit:
    """`fused` is 1 for a passage that both searches put first. `logit` is the reranker's."""

    excerpt: Excerpt
    version: str
    chunk: int
    fused: float
    cosine: float
    logit: float

    @property
    def merit(self) -> float:
        return self.logit + _FIRST_STAGE_WEIGHT * (self.fused - 0.5)

    @property
    def relevance(self) -> float:
        return round(1 / (1 + math.exp(-self.merit / 3)), 4)

    @property
    def key(self) -> tuple[str, int]:
        return self.version, self.chunk

    def passage(self) -> Passage:
        excerpt = self.excerpt
        return Passage(
            source=excerpt.source,
            version=self.version,
            chunk=self.chunk,
            relevance=self.relevance,
            place=excerpt.outline.place(excerpt.start),
            text=excerpt.text,
            start=excerpt.start,
            end=excerpt.end,
        )

    def cite(self, start: int, end: int) -> Citation:
        outline = self.excerpt.outline
        origin = self.passage().model_dump(include={"source", "version", "chunk", "relevance"})
        return Citation(**origin, place=outline.place(start), quote=outline.text[start:end], start=start, end=end)


class Searcher:
    def __init__(self, embedder: Embedder, reranker: Reranker) -> None:
        self._embedder = embedder
        self._reranker = reranker

    def search(
        self,
        snapshot: Snapshot,
        query: str,
        limit: int,
        *,
        judged_by: str | None = None,
        skip: Collection[tuple[str, int]] = (),
    ) -> list[Hit]:
        """The best passages, best first. `query` finds them, and `judged_by` ranks them if it is given."""
        question = judged_by or query
        vector, question_vector = self._embedder.embed(list(dict.fromkeys([query, question])))[[0, -1]]
        depth = max(_FIRST_STAGE, 2 * limit)
        rankings = [snapshot.by_keywords(query, depth)]
        readable = not is_other_script(query)
        if readable and words(query):
            rankings.append(snapshot.by_vector(vector, depth))
        found = _distinct(snapshot, _fuse(rankings), limit, skip)
        texts = [stored.excerpt.with_topic for stored, _ in found]
        logits = self._reranker.score(question, texts) if readable else [0.0] * len(texts)
        hits = [
            Hit(stored.excerpt, stored.version, stored.chunk, fused, float(stored.vector @ question_vector), logit)
            for (stored, fused), logit in zip(found, logits, strict=True)
        ]
        return sorted(hits, key=lambda hit: -hit.merit)


def _fuse(rankings: Sequence[Sequence[int]]) -> list[tuple[int, float]]:
    """Fuse by rank, because keyword and vector scores share no scale."""
    scores: dict[int, float] = defaultdict(float)
    for ranking in rankings:
        for rank, passage_id in enumerate(ranking):
            scores[passage_id] += _RANK_DAMPING / (_RANK_DAMPING + rank) / len(rankings)
    return sorted(scores.items(), key=lambda item: -item[1])


def _distinct(
    snapshot: Snapshot, ranked: list[tuple[int, float]], limit: int, skip: Collection[tuple[str, int]]
) -> list[tuple[StoredPassage, float]]:
    """The first passages of a ranking, taking one from each set of identical files.

    Short passages cost the reranker little, so up to twice `limit` of them are taken.
    """
    found: list[tuple[StoredPassage, float]] = []
    seen, characters = set(), 0
    for passage_id, score in ranked:
        if len(found) >= limit and (characters >= limit * _TYPICAL_CHARACTERS or len(found) >= 2 * limit):
            break
        stored = snapshot.passage(passage_id)
        if (stored.version, stored.chunk) not in seen and (stored.version, stored.chunk) not in skip:
            seen.add((stored.version, stored.chunk))
            found.append((stored, score))
            characters += stored.excerpt.end - stored.excerpt.start
    return found
