"""Keyword and vector search, fused, then reranked."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from citewell.documents.excerpt import Excerpt, PassageKey
from citewell.language.foreign import is_foreign, is_multilingual
from citewell.language.words import is_other_script, words
from citewell.models.local import Embedder, Reranker
from citewell.models.runtime import Floats
from citewell.services.embeddings import ServedEmbedder
from citewell.store.index import Snapshot

_FIRST_STAGE = 40
_CANDIDATES, _MORE_CANDIDATES, _ALWAYS_RERANKED = 10, 4, 4
_PLAINLY_RELEVANT = 2.0
_NEAR_COSINE, _FAIRLY_NEAR_COSINE = 0.1, 0.15
_RANK_DAMPING = 10
_LOGITS_A_COSINE = 10
_TYPICAL_CHARACTERS = 600


class Searcher:
    """With a `served` embedder the index holds its vectors. Cosines stay the local one's, which the checks know."""

    def __init__(self, embedder: Embedder, reranker: Reranker, served: ServedEmbedder | None) -> None:
        self.is_multilingual = is_multilingual(served.identity if served else embedder.encoder.source.name)
        self._embedder = embedder
        self._reranker = reranker
        self._served = served

    def embed(self, texts: Sequence[str]) -> Floats:
        """As the index does."""
        return (self._served or self._embedder).embed(texts)

    def rank(self, question: str, passages: Sequence[Excerpt]) -> list[Excerpt]:
        """Passages from outside the index, best first."""
        return best_first(self._reranked(question, self._with_cosines(question, passages)))

    def search(self, snapshot: Snapshot, query: str, limit: int) -> list[Excerpt]:
        """The best passages, best first."""
        return best_first(self._reranked(query, self._candidates(snapshot, query, query, limit, ())))

    def search_further(
        self,
        snapshot: Snapshot,
        query: str,
        question: str,
        known: Sequence[Excerpt],
        doubted: Collection[PassageKey] = (),
    ) -> list[Excerpt]:
        """New passages that `query` finds, ranked against `question`.

        In a later search, or once a passage is plainly relevant, the reranker sees only rows, and the passages that
        the embedder puts near the best. A `doubted` passage sets no such standard.
        """
        limit = _MORE_CANDIDATES if known else _CANDIDATES
        candidates = self._candidates(snapshot, query, question, limit, {passage.key for passage in known})
        first = 0 if known else _ALWAYS_RERANKED
        passages = self._reranked(question, candidates[:first])
        standing = best_first(passage for passage in [*known, *passages] if passage.key not in doubted)
        least_cosine = -math.inf
        if standing and standing[0].logit > _PLAINLY_RELEVANT:
            least_cosine = standing[0].cosine - _NEAR_COSINE
        elif standing and known:
            least_cosine = standing[0].cosine - _FAIRLY_NEAR_COSINE
        rest = [passage for passage in candidates[first:] if passage.is_row or passage.cosine > least_cosine]
        return passages + self._reranked(question, rest)

    def _candidates(
        self, snapshot: Snapshot, query: str, question: str, limit: int, skip: Collection[PassageKey]
    ) -> list[Excerpt]:
        if self._served:
            vector = question_vector = self._served.embed_query(query)
        else:
            vector, question_vector = self._embedder.embed(list(dict.fromkeys([query, question])))[[0, -1]]
        depth = max(_FIRST_STAGE, 2 * limit)
        rankings = [snapshot.by_keywords(query, depth)]
        if words(query) and (self._served or self.is_multilingual or not is_other_script(query)):
            rankings.append(snapshot.by_vector(vector, depth))
        passages = [
            replace(passage, cosine=float(own @ question_vector))
            for passage, own in _distinct(snapshot, _fuse(rankings), limit, skip)
        ]
        return self._with_cosines(question, passages) if self._served else passages

    def _with_cosines(self, question: str, passages: Sequence[Excerpt]) -> list[Excerpt]:
        asked, *vectors = self._embedder.embed([question, *(passage.with_topic for passage in passages)])
        return [
            replace(passage, cosine=float(vector @ asked)) for passage, vector in zip(passages, vectors, strict=True)
        ]

    def _reranked(self, question: str, passages: list[Excerpt]) -> list[Excerpt]:
        if self.is_multilingual and any(map(is_foreign, [question, *(passage.plain for passage in passages)])):
            # The reranker reads only English, so the first stage's order stands.
            return [
                replace(passage, logit=0 if self._served else _LOGITS_A_COSINE * (passage.cosine - 0.5))
                for passage in passages
            ]
        if is_other_script(question):
            return passages
        logits = self._reranker.score(question, [passage.with_topic for passage in passages])
        return [replace(passage, logit=logit) for passage, logit in zip(passages, logits, strict=True)]


def best_first(passages: Iterable[Excerpt]) -> list[Excerpt]:
    return sorted(passages, key=lambda passage: -passage.merit)


def _fuse(rankings: Sequence[Sequence[int]]) -> list[tuple[int, float]]:
    """Fuse by rank, because keyword and vector scores share no scale."""
    scores: dict[int, float] = defaultdict(float)
    for ranking in rankings:
        for rank, passage_id in enumerate(ranking):
            scores[passage_id] += _RANK_DAMPING / (_RANK_DAMPING + rank) / len(rankings)
    return sorted(scores.items(), key=lambda item: -item[1])


def _distinct(
    snapshot: Snapshot, ranked: list[tuple[int, float]], limit: int, skip: Collection[PassageKey]
) -> Iterator[tuple[Excerpt, Floats]]:
    """The first passages of a ranking with their vectors, taking one from each set of identical files.

    Short passages cost the reranker little, so up to twice `limit` of them are taken.
    """
    seen, characters = set[PassageKey](), 0
    for passage_id, score in ranked:
        if len(seen) >= limit and (characters >= limit * _TYPICAL_CHARACTERS or len(seen) >= 2 * limit):
            break
        passage, vector = snapshot.passage_with_vector(passage_id)
        if passage.key not in seen and passage.key not in skip:
            seen.add(passage.key)
            characters += passage.end - passage.start
            yield replace(passage, fused=score), vector
