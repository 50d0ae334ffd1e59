"""Embeddings for the index, from Ollama or an OpenAI-compatible server."""

from collections.abc import Sequence

import numpy as np

from citewell.errors import ServiceError, TooLongError
from citewell.models.runtime import Floats
from citewell.services.calls import with_retries
from citewell.services.naming import NamedModel

_BATCH = 32
_SHORTEST_SPLIT = 40


class ServedEmbedder:
    def __init__(self, model: NamedModel) -> None:
        self.model = model
        self.identity = str(model).removesuffix(":latest")
        # These models were trained to see which side of a search a text is on.
        has_prefixes = "nomic-embed-text" in model.name
        self._document_prefix, self._query_prefix = (
            ("search_document: ", "search_query: ") if has_prefixes else ("", "")
        )

    def embed(self, texts: Sequence[str]) -> Floats:
        batches = ([*texts[start : start + _BATCH]] for start in range(0, len(texts), _BATCH))
        return np.concatenate([self._embed(batch, self._document_prefix) for batch in batches])

    def embed_query(self, query: str) -> Floats:
        vector: Floats = self._embed([query], self._query_prefix)[0]
        return vector

    def _embed(self, texts: list[str], prefix: str) -> Floats:
        try:
            served = with_retries(lambda: self.model.provider.embed([prefix + text for text in texts]))
        except TooLongError:
            if len(texts) > 1:
                return np.concatenate([self._embed([text], prefix) for text in texts])
            if (middle := len(texts[0]) // 2) < _SHORTEST_SPLIT:
                raise
            served = [self._embed([texts[0][:middle], texts[0][middle:]], prefix).mean(axis=0).tolist()]
        is_even = len(served) == len(texts) and len({len(vector) for vector in served}) == 1
        vectors = np.array(served if is_even else [[0]], np.float32)
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        if not (np.isfinite(lengths) & (lengths > 0)).all():
            raise ServiceError(
                f"The embedder {self.model} did not give one vector for each text. Check CITEWELL_EMBEDDER."
            )
        vectors /= lengths
        return vectors
