"""The Haystack pipeline that speed.py runs beside citewell, in an environment of its own."""

import time
from pathlib import Path

from haystack import Document, Pipeline
from haystack.components.joiners import DocumentJoiner
from haystack.components.retrievers.in_memory import InMemoryBM25Retriever, InMemoryEmbeddingRetriever
from haystack.document_stores.in_memory import InMemoryDocumentStore
from haystack_integrations.components.embedders.sentence_transformers import (
    SentenceTransformersDocumentEmbedder,
    SentenceTransformersTextEmbedder,
)
from haystack_integrations.components.rankers.sentence_transformers import SentenceTransformersSimilarityRanker
from haystack_integrations.components.readers.transformers import TransformersExtractiveReader

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"


def ingest(docs: Path, home: Path) -> float:
    """Seconds to index one passage for each paragraph, with the model already open."""
    embedder = SentenceTransformersDocumentEmbedder(model=EMBEDDER, progress_bar=False)
    embedder.warm_up()
    started = time.perf_counter()
    paragraphs = [text for file in sorted(docs.iterdir()) for text in file.read_text("utf-8").split("\n\n")]
    documents = [Document(content=text, meta={"n": n}) for n, text in enumerate(paragraphs) if text.strip()]
    store = InMemoryDocumentStore()
    store.write_documents(embedder.run(documents)["documents"])
    seconds = time.perf_counter() - started
    store.save_to_disk(str(home / "store.json"))
    return seconds


def asker(home: Path):
    store = InMemoryDocumentStore.load_from_disk(str(home / "store.json"))
    parts = {
        "embed": SentenceTransformersTextEmbedder(model=EMBEDDER, progress_bar=False),
        "vectors": InMemoryEmbeddingRetriever(store, top_k=8),
        "keywords": InMemoryBM25Retriever(store, top_k=8),
        "fuse": DocumentJoiner(join_mode="reciprocal_rank_fusion", top_k=8),
        "rerank": SentenceTransformersSimilarityRanker(model="cross-encoder/ms-marco-MiniLM-L6-v2", top_k=3),
        "read": TransformersExtractiveReader(model="deepset/roberta-base-squad2", top_k=1),
    }
    pipeline = Pipeline()
    for name, part in parts.items():
        pipeline.add_component(name, part)
    pipeline.connect("embed.embedding", "vectors.query_embedding")
    for sender, receiver in ("vectors", "fuse"), ("keywords", "fuse"), ("fuse", "rerank"), ("rerank", "read"):
        pipeline.connect(f"{sender}.documents", f"{receiver}.documents")

    def ask(question: str) -> None:
        queries = {name: {"query": question} for name in ("keywords", "rerank", "read")}
        pipeline.run({"embed": {"text": question}, **queries})

    return ask
