"""`Citewell` builds the parts from the settings, and is the one way in for every front end."""

import hashlib
import logging
import os
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from citewell.assembly import Services, unused_key_hint
from citewell.doctor import examine, examine_services
from citewell.domain import Answer, DocumentInfo, Finding, HistoryEntry, IngestReport, Passage, Step, Verdict
from citewell.errors import UsageError
from citewell.models.local import shared_models
from citewell.questions.question import validate
from citewell.retrieval.search import Searcher, best_first
from citewell.settings import load_settings
from citewell.store.database import Database
from citewell.store.history import History
from citewell.store.index import Index, matches
from citewell.store.shelf import Shelf, collection_sizes
from citewell.support.sources import Statement, context_statements, statements_and_orders_in
from citewell.workflows.ask.parts import Parts
from citewell.workflows.ingest import OnProgress, ingest
from citewell.workflows.verify import claims_to_verify, verify

if TYPE_CHECKING:
    from citewell.workflows.ask.graph import AskGraph

PathLike = str | os.PathLike[str]

_MAX_RESULTS = 200
_FEWEST_RERANKED = 16
_PASSAGES_FOR_A_CLAIM = 4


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
        self._settings = settings = load_settings(
            home=home, collection=collection, model=model, validator=validator, web=web
        )
        self._services = services = Services.named_in(settings)
        self._models = models = shared_models(settings, has_served_embedder=services.embedder is not None)
        self._embed = (services.embedder or models.embedder).embed
        self._hint = unused_key_hint(settings)
        self._embedder_name = embedder = (
            services.embedder.identity if services.embedder else models.embedder.encoder.source.identity
        )
        self._database = Database(settings.home)
        self._shelf = Shelf(self._database, settings.collection, embedder)
        self._index = Index(self._database, settings.collection, embedder)
        self._history = History(self._database, settings.collection)
        self._searcher = Searcher(models.embedder, models.reranker, services.embedder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._services.close()
        self._database.close()

    @property
    def collection(self) -> str:
        return self._settings.collection

    def ingest(self, *paths: PathLike, on_progress: OnProgress | None = None) -> IngestReport:
        """Bring the collection up to date with files, folders and web pages, or with `./docs` if none is named."""
        if not paths and not Path("docs").is_dir():
            raise UsageError("There is no ./docs folder here. Name a file or a folder: citewell ingest PATH")
        sources = [os.fspath(path) for path in paths or ["docs"]]
        return ingest(sources, self._shelf, self._embed, on_progress or (lambda *_: None), self._settings.timeout)

    def reindex(self) -> IngestReport:
        """Embed the stored text again, after a change of embedder."""
        self._shelf.reembed(self._embed)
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
        if self._hint:
            logging.getLogger("citewell").info(self._hint)
            self._hint = None
        # Opening the large models takes as long as importing LangGraph and searching, so do both at once.
        self._models.checker.encoder.open_ahead()
        if not self._services.writer:
            self._models.reader.encoder.open_ahead()
        request = {"question": question, "history": history, "sources": _globs(sources), "max_error": max_error}
        with self._services.tracer.tracing():
            for mode, event in self.graph.stream(request, stream_mode=["custom", "values"]):
                if mode == "values":
                    state = event
                elif on_step:
                    on_step(event)
        answer: Answer = state["answer"]
        return answer

    def verify(
        self,
        text: str,
        context: PathLike | Sequence[PathLike] | None = None,
        sources: str | Sequence[str] | None = None,
    ) -> Verdict:
        """Check each claim of a text against `context`, or else the collection.

        In `context`, a string is a source's text and a `Path` is a file.
        """
        claims = claims_to_verify(text)
        if context is not None and sources:
            raise UsageError("Sources narrow the collection, which a context replaces. Give one of the two.")
        self._models.checker.encoder.open_ahead()
        if context is not None:
            statements = context_statements([context] if isinstance(context, str | os.PathLike) else context)
            return verify(claims, lambda _: statements, self._models)
        with self._index.snapshot(_globs(sources)) as snapshot:

            def found_for(claim: str) -> list[Statement]:
                hits = best_first(self._searcher.search_further(snapshot, claim, claim, []))
                return statements_and_orders_in(hits[:_PASSAGES_FOR_A_CLAIM])

            return verify(claims, found_for, self._models, snapshot.warnings())

    def history(self, limit: int | None = None, *, all_collections: bool = False) -> list[HistoryEntry]:
        """Earlier answers with their steps, newest first."""
        return self._history.entries(limit, all_collections=all_collections)

    def doctor(self, *, download: bool = False) -> list[Finding]:
        return examine(self._database, self._embedder_name, self._models, download=download) + examine_services(
            self._services, unused_key_hint(self._settings)
        )

    @cached_property
    def graph(self) -> Any:
        """The compiled ask graph."""
        return self.graph_builder().compile(name="ask")

    def graph_builder(self) -> "AskGraph":
        """A new, uncompiled ask graph, to add a node to."""
        from citewell.workflows.ask.graph import build_ask_graph

        services = self._services
        parts = Parts(
            self._index,
            self._models,
            self._searcher,
            self._settings.max_attempts,
            services.writer,
            services.validator,
            services.web,
        )
        return build_ask_graph(parts, self._history)


def collection_of(folder: Path) -> str:
    """The name of the collection that mirrors one folder."""
    resolved = folder.expanduser().resolve()
    label = "".join(character if character.isalnum() else "-" for character in resolved.name)[:40]
    return f"docs-{label}-{hashlib.sha256(os.fsencode(resolved)).hexdigest()[:8]}"


def _globs(sources: str | Sequence[str] | None) -> Sequence[str] | None:
    return [sources] if isinstance(sources, str) else sources
