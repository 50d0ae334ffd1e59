"""Fills a store with many passages, without the hours that embedding them would take."""

import hashlib
import random
from functools import cached_property
from pathlib import Path

import numpy as np
from scoring import read_rows

from citewell import Citewell
from citewell.documents.dispatch import read_document
from citewell.documents.excerpt import Excerpt
from citewell.documents.formats import Reading
from citewell.documents.lexicon import collect_terms
from citewell.documents.passages import cut_passages
from citewell.language.words import sentence_spans
from citewell.store.shelf import FileRecord, ReadFile

PASSAGES_IN_A_FILE = 25
REAL_VECTORS = 2000


class Filler:
    """Passages of SciFact's sentences, drawn at random. A vector is a blend of three real ones, with noise."""

    def __init__(self, data: Path, citewell: Citewell) -> None:
        abstracts = [row["text"] for row in read_rows(data / "scifact/corpus.jsonl")]
        self.sentences = [text[start:end] for text in abstracts for start, end in sentence_spans(text, 0, len(text))]
        self._abstracts, self._embed = abstracts, citewell._engine.searcher.embed
        self._draw, self._numbers = random.Random(0), np.random.default_rng(0)

    @cached_property
    def real(self) -> np.ndarray:
        return self._embed([text[:300] for text in self._abstracts[:REAL_VECTORS]])

    def texts(self, count: int) -> list[str]:
        return [" ".join(self._draw.choices(self.sentences, k=4))[:1000] for _ in range(count)]

    def vectors(self, count: int) -> np.ndarray:
        chosen = self.real[self._numbers.integers(len(self.real), size=(count, 3))]
        blend = np.einsum("nk,nkd->nd", self._numbers.dirichlet([2, 1, 1], count), chosen)
        blend += self._numbers.normal(scale=0.01, size=blend.shape)
        return (blend / np.linalg.norm(blend, axis=1, keepdims=True)).astype(np.float32)

    def store(self, citewell: Citewell, passages: int) -> None:
        while passages > 0:
            data = "\n\n".join(
                f"## Part {n}\n\n{text}" for n, text in enumerate(self.texts(PASSAGES_IN_A_FILE))
            ).encode()
            version, outline = hashlib.sha256(data).hexdigest(), read_document("markdown", data, Reading())
            excerpts = [Excerpt(outline, version[:8], *span) for span in cut_passages(outline)]
            terms = collect_terms("\n".join(excerpt.with_topic for excerpt in excerpts))
            record = FileRecord(version, version[:8], "", "", version, "filler")
            citewell._engine.shelf.put(ReadFile(record, data, outline, excerpts, terms), self.vectors(len(excerpts)))
            passages -= len(excerpts)
