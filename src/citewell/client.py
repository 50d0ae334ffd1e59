"""`Citewell` builds the parts from the settings, and is the one way in for every front end."""

import hashlib
import os
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from citewell.checks.gate import AnswerGate
from citewell.doctor import examine
from citewell.domain import Answer, DocumentInfo, Finding, HistoryEntry, IngestReport, Passage, Step
from citewell.drafting.drafter import LocalDrafter
from citewell.errors import UsageError
from citewell.models.local import shared_models
from citewell.questions.question import validate
from citewell.retrieval.search import Searcher
from citewell.settings import load_settings
from citewell.store.database import Database
from citewell.store.history import History
from citewell.store.index import Index, matches
from citewell.store.shelf import Shelf, collection_sizes
from citewell.workflows.ask.nodes import AskNodes
from citewell.workflows.ingest import OnProgress, ingest

if TYPE_CHECKING:
    from citewell.workflows.ask.graph import AskGraph

PathLike = str | os.PathLike[str]

_MAX_RESULTS = 200
_FEWEST_RERANKED = 16


class Citewell:
    """One collection of documents. Keywords override the environment. Safe to share between threads."""

    def __init__(
        self,
        home: PathLike | None = None,
        collection: str | None = None,
        model: str | None = None,
        validator: str | None = None,
        web: str | bool | None = None,
    ) -> None:
        if model or validator or web:
            raise UsageError("This release answers with its local models only. Leave out model, validator and web.")
        self._settings = settings = load_settings(home=home, collection=collection)
        self._models = models = shared_models(settings)
        embedder = models.embedder.encoder.source.identity
        self._database = Database(settings.home)
        self._shelf = Shelf(self._database, settings.collection, embedder)
        self._index = Index(self._database, settings.collection, embedder)
        self._history = History(self._database, settings.collection)
        self._searcher = Searcher(models.embedder, models.reranker)
        self._nodes = AskNodes(self._index, models, self._searcher, LocalDrafter(models), AnswerGate(models))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    @property
    def collection(self) -> str:
        return self._settings.collection

    def ingest(self, *paths: PathLike, on_progress: OnProgress | None = None) -> IngestReport:
        """Bring the collection up to date with files and folders, or with `./docs` if none is named."""
        if not paths and not Path("docs").is_dir():
            raise UsageError("There is no ./docs folder here. Name a file or a folder: citewell ingest PATH")
        if any(not os.fspath(path) or "://" in os.fspath(path) for path in paths):
            raise UsageError("Only files and folders on this machine can be ingested. Give the path of one.")
        chosen = [Path(path) for path in paths or ["docs"]]
        return ingest(chosen, self._shelf, self._models.embedder, on_progress or (lambda *_: None))

    def reindex(self) -> IngestReport:
        """Embed the stored text again, after a change of embedder."""
        self._shelf.reembed(self._models.embedder.embed)
        return IngestReport(updated=[document.source for document in self.documents()])

    def documents(self) -> list[DocumentInfo]:
        return self._shelf.describe()

    def collections(self) -> dict[str, int]:
        """Every collection in the store, with its number of documents."""
        return collection_sizes(self._database)

    def remove(self, *sources: str, purge: bool = False) -> list[str]:
        """Remove documents by name, path or glob. `purge` also wipes their quotes from the history."""
        stored = self.documents()
        known = {document.source for document in stored} | (self._history.quoted_sources() if purge else set())
        chosen: set[str] = set()
        for name in sources:
            path = Path(name).expanduser().resolve()
            exact = {name} & known or {document.source for document in stored if Path(document.path) == path}
            named = exact or {source for source in known if matches(source, name)}
            if not named:
                raise UsageError(f"No document in '{self.collection}' matches {name}. List them with: citewell docs")
            chosen |= named
        self._shelf.remove([document.path for document in stored if document.source in chosen])
        if purge:
            self._history.purge(chosen)
            self._index.forget()
            self._database.wipe_deleted_text()
        return sorted(chosen)

    def search(self, query: str, k: int = 10, sources: str | Sequence[str] | None = None) -> list[Passage]:
        """The `k` best passages. `sources` narrows the search to documents that match a glob."""
        query = validate(query, "query")
        if not 1 <= k <= _MAX_RESULTS:
            raise UsageError(f"Cannot give {k} results. Ask for 1 to {_MAX_RESULTS}.")
        with self._index.snapshot(_globs(sources)) as snapshot:
            hits = self._searcher.search(snapshot, query, max(k, _FEWEST_RERANKED))
        return [hit.passage() for hit in hits[:k]]

    def ask(
        self,
        question: str,
        history: Sequence[Answer] | None = None,
        sources: str | Sequence[str] | None = None,
        max_error: float | None = None,
        on_step: Callable[[Step], None] | None = None,
    ) -> Answer:
        """A checked answer, or "I don't know". An exception from `on_step` ends the run."""
        validate(question)
        if max_error is not None and not 0 < max_error < 1:
            raise UsageError(f"max_error is {max_error}. Give a share between 0 and 1, such as 0.1.")
        # Opening the large models takes as long as importing LangGraph and searching, so do both at once.
        self._models.checker.encoder.open_ahead()
        self._models.reader.encoder.open_ahead()
        request = {"question": question, "history": history, "sources": _globs(sources), "max_error": max_error}
        for mode, event in self.graph.stream(request, stream_mode=["custom", "values"]):
            if mode == "values":
                state = event
            elif on_step:
                on_step(event)
        answer: Answer = state["answer"]
        return answer

    def history(self, limit: int | None = None, *, all_collections: bool = False) -> list[HistoryEntry]:
        """Earlier answers with their steps, newest first."""
        return self._history.entries(limit, all_collections=all_collections)

    def doctor(self, *, download: bool = False) -> list[Finding]:
        return examine(self._database, self._models, download=download)

    @cached_property
    def graph(self) -> Any:
        """The compiled ask graph."""
        return self.graph_builder().compile(name="ask")

    def graph_builder(self) -> "AskGraph":
        """A new, uncompiled ask graph, to add a node to."""
        from citewell.workflows.ask.graph import build_ask_graph

        return build_ask_graph(self._nodes, self._history, self._settings.max_attempts)


def collection_of(folder: Path) -> str:
    """The name of the collection that mirrors one folder."""
    resolved = folder.expanduser().resolve()
    label = "".join(character if character.isalnum() else "-" for character in resolved.name)[:40]
    return f"docs-{label}-{hashlib.sha256(os.fsencode(resolved)).hexdigest()[:8]}"


def _globs(sources: str | Sequence[str] | None) -> Sequence[str] | None:
    return [sources] if isinstance(sources, str) else sources
