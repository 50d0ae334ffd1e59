"""Keyword and vector search, fused, then reranked."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from citewell.documents.passages import Excerpt
from citewell.domain import Citation, Passage
from citewell.language.foreign import is_foreign, is_multilingual
from citewell.language.words import is_other_script, words
from citewell.models.local import Embedder, Reranker
from citewell.models.runtime import Floats
from citewell.services.embeddings import ServedEmbedder
from citewell.store.index import Snapshot, StoredPassage

_FIRST_STAGE = 40
_CANDIDATES, _MORE_CANDIDATES, _ALWAYS_RERANKED = 8, 4, 4
_PLAINLY_RELEVANT = 2.0
_NEAR_COSINE, _FAIRLY_NEAR_COSINE = 0.1, 0.15
_RANK_DAMPING = 10
_LOGITS_A_COSINE = 10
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
    from_web: bool = False

    @classmethod
    def unranked(cls, excerpt: Excerpt, version: str, chunk: int) -> "Hit":
        """A passage that no search found."""
        return cls(excerpt, version, chunk, fused=0.5, cosine=0, logit=0)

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
    """With a `served` embedder the index holds its vectors. Cosines stay the local one's, which the gates know."""

    def __init__(self, embedder: Embedder, reranker: Reranker, served: ServedEmbedder | None) -> None:
        self.is_multilingual = is_multilingual(served.identity if served else embedder.encoder.source.name)
        self._embedder = embedder
        self._reranker = reranker
        self._served = served

    def embed(self, texts: Sequence[str]) -> Floats:
        """As the index does."""
        return (self._served or self._embedder).embed(texts)

    def rank(self, question: str, hits: Sequence[Hit]) -> list[Hit]:
        """Passages from outside the index, best first."""
        return best_first(self._reranked(question, self._with_cosines(question, hits)))

    def search(self, snapshot: Snapshot, query: str, limit: int) -> list[Hit]:
        """The best passages, best first."""
        return best_first(self._reranked(query, self._candidates(snapshot, query, query, limit, ())))

    def search_further(
        self,
        snapshot: Snapshot,
        query: str,
        question: str,
        known: Sequence[Hit],
        doubted: Collection[tuple[str, int]] = (),
    ) -> list[Hit]:
        """New passages that `query` finds, ranked against `question`.

        In a later search, or once a passage is plainly relevant, the reranker sees only rows, and the passages that
        the embedder puts near the best. A `doubted` passage sets no such standard.
        """
        limit = _MORE_CANDIDATES if known else _CANDIDATES
        candidates = self._candidates(snapshot, query, question, limit, {hit.key for hit in known})
        first = 0 if known else _ALWAYS_RERANKED
        hits = self._reranked(question, candidates[:first])
        standing = best_first(hit for hit in [*known, *hits] if hit.key not in doubted)
        least_cosine = -math.inf
        if standing and standing[0].logit > _PLAINLY_RELEVANT:
            least_cosine = standing[0].cosine - _NEAR_COSINE
        elif standing and known:
            least_cosine = standing[0].cosine - _FAIRLY_NEAR_COSINE
        rest = [hit for hit in candidates[first:] if hit.excerpt.is_row or hit.cosine > least_cosine]
        return hits + self._reranked(question, rest)

    def _candidates(
        self, snapshot: Snapshot, query: str, question: str, limit: int, skip: Collection[tuple[str, int]]
    ) -> list[Hit]:
        if self._served:
            vector = question_vector = self._served.embed_query(query)
        else:
            vector, question_vector = self._embedder.embed(list(dict.fromkeys([query, question])))[[0, -1]]
        depth = max(_FIRST_STAGE, 2 * limit)
        rankings = [snapshot.by_keywords(query, depth)]
        if words(query) and (self._served or self.is_multilingual or not is_other_script(query)):
            rankings.append(snapshot.by_vector(vector, depth))
        hits = [
            Hit(stored.excerpt, stored.version, stored.chunk, fused, float(stored.vector @ question_vector), logit=0)
            for stored, fused in _distinct(snapshot, _fuse(rankings), limit, skip)
        ]
        return self._with_cosines(question, hits) if self._served else hits

    def _with_cosines(self, question: str, hits: Sequence[Hit]) -> list[Hit]:
        asked, *vectors = self._embedder.embed([question, *(hit.excerpt.with_topic for hit in hits)])
        return [replace(hit, cosine=float(vector @ asked)) for hit, vector in zip(hits, vectors, strict=True)]

    def _reranked(self, question: str, hits: list[Hit]) -> list[Hit]:
        if self.is_multilingual and any(map(is_foreign, [question, *(hit.excerpt.plain for hit in hits)])):
            # The reranker reads only English, so the first stage's order stands.
            return [replace(hit, logit=0 if self._served else _LOGITS_A_COSINE * (hit.cosine - 0.5)) for hit in hits]
        if is_other_script(question):
            return hits
        logits = self._reranker.score(question, [hit.excerpt.with_topic for hit in hits])
        return [replace(hit, logit=logit) for hit, logit in zip(hits, logits, strict=True)]


def best_first(hits: Iterable[Hit]) -> list[Hit]:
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
