"""`Citewell` builds the parts from the settings, and is the one way in for every front end."""

import hashlib
import logging
import os
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack, get_args

from citewell.assembly import Services, fingerprint, unused_key_hint
from citewell.checks.cut import Cuts
from citewell.checks.wording_now import WordingNow
from citewell.doctor import examine, examine_services
from citewell.documents.isolated import Readers
from citewell.domain import (
    Answer,
    AnswerReview,
    ApprovalReport,
    DocumentInfo,
    FaqEvent,
    FaqReport,
    Finding,
    FormPreview,
    HistoryEntry,
    IngestReport,
    Passage,
    RecheckReport,
    Step,
    TransferReport,
    Verdict,
)
from citewell.errors import UsageError
from citewell.lesson import Lesson, Level
from citewell.models.encoder import Encoder, remembering_outputs
from citewell.models.local import shared_models
from citewell.questions.question import validate
from citewell.retrieval.search import Hit, Searcher, best_first
from citewell.settings import Settings, load_settings, share_from
from citewell.sheets.form import Form, LayoutHints, Overrides
from citewell.store.approvals import Approvals
from citewell.store.calibrations import Calibrations
from citewell.store.database import Database
from citewell.store.history import History
from citewell.store.index import Index, matches
from citewell.store.jobs import Jobs
from citewell.store.opening import open_database
from citewell.store.reviews import Reviews
from citewell.store.shelf import Shelf, collection_sizes
from citewell.support.sources import Statement, context_statements, statements_and_orders_in
from citewell.workflows.ask.parts import Parts
from citewell.workflows.ask.state import AskInput, RowRequest
from citewell.workflows.ingest.folders import Choice
from citewell.workflows.ingest.intake import Intake, OnProgress
from citewell.workflows.ingest.sources import ingest
from citewell.workflows.tutor.screening import checked
from citewell.workflows.verify import claims_to_verify, verify

if TYPE_CHECKING:
    from citewell.evaluation.evaluator import Evaluator
    from citewell.evaluation.results import CalibrationReport, EvalReport
    from citewell.workflows.ask.graph import AskGraph
    from citewell.workflows.faq.run import Job, OnEvent

PathLike = str | os.PathLike[str]

DEFAULT_INPUT = "inputs/input.json"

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
        max_attempts: int | None = None,
        max_error: float | None = None,
        database_url: str | None = None,
    ) -> None:
        settings = load_settings(
            home=home,
            database_url=database_url,
            collection=collection,
            model=model,
            validator=validator,
            web=web,
            max_attempts=max_attempts,
            max_error=max_error,
        )
        self._assemble(settings, Services.named_in(settings), open_database(settings))

    def _assemble(self, settings: Settings, services: Services, database: Database) -> None:
        self._settings, self._services, self._database = settings, services, database
        self._models = models = shared_models(settings, has_served_embedder=services.embedder is not None)
        self._embed = (services.embedder or models.embedder).embed
        self._hint = unused_key_hint(settings)
        self._embedder_name = embedder = (
            services.embedder.identity if services.embedder else models.embedder.encoder.source.identity
        )
        self._shelf = Shelf(self._database, settings.collection, embedder)
        self._index = Index(self._database, settings.collection, embedder)
        self._approvals = Approvals(self._database, settings.collection, embedder)
        self._history = History(self._database, settings.collection)
        self._uploads = Jobs(self._database, settings.collection, "upload")
        self._reviews = Reviews(self._database, settings.collection)
        self._calibrations = Calibrations(self._database, settings.collection, fingerprint(settings, services))
        self._cuts = Cuts(self._calibrations, settings.max_error)
        self._searcher = Searcher(models.embedder, models.reranker, services.embedder)

    def _sibling(self, collection: str) -> Self:
        """Another collection, on the same connections and services. Closing one closes both."""
        other = object.__new__(type(self))
        other._assemble(self._settings.model_copy(update={"collection": collection}), self._services, self._database)
        return other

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

    def ingest(
        self,
        *paths: PathLike,
        password: str | None = None,
        include: str | Sequence[str] | None = None,
        exclude: str | Sequence[str] | None = None,
        on_progress: OnProgress | None = None,
    ) -> IngestReport:
        """Bring the collection up to date with files, folders and web pages, or with `./docs` if none is named.

        `password` opens protected PDFs. `include` and `exclude` are globs for the files in a folder.
        """
        choice = Choice(_globs(include) or (), _globs(exclude) or ())
        with Readers(self._settings.read_timeout, password) as readers:
            intake = Intake(self._shelf, self._embed, readers, on_progress or _ignore)
            return ingest(_sources_or_docs(paths), choice, intake, self._settings.timeout)

    def watch(
        self,
        *paths: PathLike,
        password: str | None = None,
        include: str | Sequence[str] | None = None,
        exclude: str | Sequence[str] | None = None,
        on_progress: OnProgress | None = None,
        stop: threading.Event | None = None,
    ) -> Iterator[IngestReport]:
        """Ingest, and again whenever the files change, until `stop` is set. Gives each report that has news."""
        from citewell.workflows.ingest.watching import watch

        def once() -> IngestReport:
            return self.ingest(*paths, password=password, include=include, exclude=exclude, on_progress=on_progress)

        return watch(_sources_or_docs(paths), once, stop)

    def reindex(self) -> IngestReport:
        """Embed the stored text again, after a change of embedder."""
        self._approvals.reembed(self._models.embedder.embed)
        self._shelf.reembed(self._embed)
        return IngestReport(updated=[document.source for document in self.documents()])

    def documents(self) -> list[DocumentInfo]:
        """The stored documents, then the files whose answers were approved."""
        return self._shelf.describe() + self._approvals.describe()

    def collections(self) -> dict[str, int]:
        """Every collection in the store, with its number of documents."""
        return collection_sizes(self._database)

    def remove(self, *sources: str, purge: bool = False) -> list[str]:
        """Remove documents by name, path or glob. `purge` also wipes their quotes from the history."""
        stored = self.documents()
        known, chosen = self._removable(purge=purge), set[str]()
        for name in sources:
            path = Path(name).expanduser().resolve()
            exact = {name} & known or {document.source for document in stored if Path(document.path) == path}
            named = exact or {source for source in known if matches(source, name)}
            if not named:
                raise UsageError(f"No document in '{self.collection}' matches {name}. List them with: citewell docs")
            chosen |= named
        return self._remove(chosen, purge=purge)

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
        max_error = self._rate(max_error)
        self._warm_up()
        request = AskInput(question=question, history=history or [], sources=_globs(sources), max_error=max_error)
        return self._run(request, on_step)

    def explain(self, question: str, level: str | None = None, on_step: Callable[[Step], None] | None = None) -> Lesson:
        """A lesson from the tutor's five agents, or study notes if there is no chat model.

        An agent that fails is marked in its own card, and raises nothing.
        """
        checked(question)
        if (level := level and level.strip().lower()) and level not in get_args(Level):
            raise UsageError("That is no level. Give beginner, intermediate or advanced.")
        if self._services.writer:
            self._services.check_chat_settings()
        self._hint_at_unused_key()
        lesson: Lesson = self._stream(self._tutor, {"question": question, "level": level}, on_step)["lesson"]
        return lesson

    def faq(
        self,
        input: PathLike = DEFAULT_INPUT,
        output: PathLike | None = None,
        closed_book: bool = False,
        *,
        evidence: bool = True,
        fresh: bool = False,
        workers: int | None = None,
        max_error: float | None = None,
        on_event: Callable[[FaqEvent], None] | None = None,
        **layout: Unpack[LayoutHints],
    ) -> FaqReport:
        """Answer every open row of a file, and write a filled copy. A row that fails has the status "error"."""
        from citewell.workflows.faq.fill import fill, preview_of

        if workers is not None and workers < 1:
            raise UsageError(f"Cannot run {workers} rows at once. Give 1 or more.")
        form, tell = _read(input, layout), on_event or _ignore
        for line in preview_of(form).found:
            tell(FaqEvent(kind="note", text=line))
        job = self._faq_job(form, closed_book, tell, max_error, fresh=fresh, workers=workers)
        return fill(
            job, form, Overrides(**layout), None if output is None else Path(output).expanduser(), evidence=evidence
        )

    def preview(self, input: PathLike = DEFAULT_INPUT, **layout: Unpack[LayoutHints]) -> FormPreview:
        """How `faq` would read a file. Nothing is asked or written."""
        from citewell.workflows.faq.fill import preview_of

        return preview_of(_read(input, layout))

    def approve(self, path: PathLike, **layout: Unpack[LayoutHints]) -> ApprovalReport:
        """Take the answers of a reviewed file into the collection, to be reused for the same questions."""
        form = _read(path, layout)
        return self._approve(form, str(form.path.resolve()))

    def recheck(self, path: PathLike, **layout: Unpack[LayoutHints]) -> RecheckReport:
        """Which answers of an earlier output rest on text that has since changed or gone."""
        from citewell.workflows.faq.recheck import recheck

        def stores_of(collection: str) -> tuple[Shelf, Approvals]:
            place = self._database, collection, self._embedder_name
            return Shelf(*place), Approvals(*place)

        return recheck(_read(path, layout), self._history, self.collection, stores_of)

    def evaluate(
        self,
        questions: PathLike,
        report: PathLike | None = None,
        *,
        max_error: float | None = None,
        limit: int | None = None,
        as_rows: bool = False,
        on_progress: Callable[[int, int], None] | None = None,
        **layout: Unpack[LayoutHints],
    ) -> "EvalReport":
        """Score a file of labelled questions, and write the HTML `report` if one is named. Nothing is stored."""
        from citewell.evaluation.evaluator import LabelFile

        file = LabelFile(Path(questions).expanduser(), Overrides(**layout), limit, as_rows)
        page = None if report is None else Path(report).expanduser()
        return self._evaluator.evaluate(file, self._cuts.for_rate(self._rate(max_error)), page, on_progress or _ignore)

    def calibrate(
        self,
        questions: PathLike | None = None,
        *,
        max_error: float | None = None,
        limit: int | None = None,
        as_rows: bool = False,
        on_progress: Callable[[int, int], None] | None = None,
        **layout: Unpack[LayoutHints],
    ) -> "CalibrationReport":
        """Fit this collection's cut on a labelled file, or else on the reviews and approved answers."""
        from citewell.evaluation.evaluator import LabelFile

        path = None if questions is None else Path(questions).expanduser()
        file = LabelFile(path, Overrides(**layout), limit, as_rows) if path else None
        return self._evaluator.calibrate(file, self._rate(max_error), on_progress or _ignore)

    def reset_calibration(self) -> None:
        """Go back to the default cut, and drop the random sample. The reviews stay."""
        self._evaluator.forget()

    def sample(self, size: int = 300) -> list[HistoryEntry]:
        """Draw earlier questions at random until the sample has this size. Gives those that wait for a review."""
        return self._evaluator.sample(size)

    def review(self, answer_id: str, right: bool | None, correction: str = "") -> AnswerReview:
        """Mark an answer, or a refusal, as right or wrong. None takes the mark back."""
        return self._evaluator.review(answer_id, right, correction)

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

    def export_to(self, path: PathLike) -> TransferReport:
        """Write the whole collection into one file, which either kind of store can import."""
        from citewell.store.transfer import export_collection

        return export_collection(self._database, self.collection, Path(path).expanduser())

    def import_from(self, path: PathLike, *, replace: bool = False, folder: PathLike | None = None) -> TransferReport:
        """Take in an export, whole or not at all. It keeps its name, unless a collection was named.

        `folder` is where its documents are on this machine, so that an ingest of that knows them.
        """
        from citewell.store.transfer import import_collection

        name = self.collection if "collection" in self._settings.model_fields_set else None
        file, moved_to = Path(path).expanduser(), Path(folder).expanduser().resolve() if folder else None
        return import_collection(file, self._database, name, self._embedder_name, moved_to, replace=replace)

    def drop_collection(self) -> None:
        """Delete the collection, with its history, approved answers, calibration and jobs."""
        from citewell.store.transfer import drop_collection

        drop_collection(self._database, self.collection)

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
            self._approvals,
            WordingNow(self._shelf),
            self._models,
            self._searcher,
            self._settings.max_attempts,
            self._cuts,
            services.writer,
            services.validator,
            services.web,
        )
        return build_ask_graph(parts, self._history)

    def _removable(self, *, purge: bool) -> set[str]:
        listed = {each.source for each in self.documents()} | {
            each.source for each in self._shelf.unread.all().values()
        }
        listed |= self._uploads.waiting_names()
        return listed | (self._history.quoted_sources() if purge else set())

    def _remove(self, chosen: set[str], *, purge: bool) -> list[str]:
        self._uploads.withdraw({name for source in chosen for name in (source, source.removeprefix("uploads/"))})
        self._approvals.remove(chosen)
        self._shelf.unread.forget([each.path for each in self._shelf.unread.all().values() if each.source in chosen])
        self._shelf.remove([document.path for document in self._shelf.describe() if document.source in chosen])
        if purge:
            self._history.purge(chosen)
            self._index.forget()
            self._database.wipe_deleted_text()
        return sorted(chosen)

    def _faq_job(
        self,
        form: Form,
        closed_book: bool,
        tell: "OnEvent",
        max_error: float | None,
        *,
        fresh: bool = False,
        workers: int | None = None,
    ) -> "Job":
        from citewell.workflows.faq.run import Job
        from citewell.workflows.faq.setup import check_ready, rows_at_once, setup_of

        services, max_error = self._services, self._rate(max_error)
        if any(row.is_open for row in form.rows):
            is_empty = not (self._index.has_documents() or self._approvals.describe())
            check_ready(services, self.collection, is_empty=is_empty, closed_book=closed_book)

        def ask_row(question: str, row: RowRequest, on_step: Callable[[Step], None]) -> Answer:
            if not closed_book:
                self._warm_up()
            return self._run(AskInput(question=question, row=row, max_error=max_error), on_step)

        revision = None if closed_book else self._shelf.revision()
        setup = setup_of(self._settings, services, revision, self._cuts.for_rate(max_error), closed_book=closed_book)
        width = partial(rows_at_once, services, workers)
        return Job(ask_row, self._history, setup, revision, closed_book, fresh, width, tell)

    def _approve(self, form: Form, path: str) -> ApprovalReport:
        from citewell.workflows.faq.approve import approve

        return approve(form, path, self._approvals, self._history, WordingNow(self._shelf), self._models.embedder.embed)

    @cached_property
    def _evaluator(self) -> "Evaluator":
        from citewell.evaluation.evaluator import Evaluator
        from citewell.evaluation.trials import Examiner
        from citewell.workflows.faq.setup import rows_at_once

        def look_up(words: str) -> list[Hit]:
            with self._index.snapshot(None) as snapshot:
                found = map(snapshot.passage, snapshot.by_keywords(words, _MAX_RESULTS))
                return [Hit.unranked(each.excerpt, each.version, each.chunk) for each in found]

        def examiner() -> Examiner:
            with self._index.snapshot(None):  # refuses an empty collection
                self._services.check_chat_settings()
            self._warm_up()
            graph, sources = self.graph, [document.source for document in self._shelf.describe()]
            has_writer, width = self._services.writer is not None, rows_at_once(self._services, None)
            return Examiner(lambda request: self._updates(graph, request), look_up, sources, has_writer, width)

        return Evaluator(self.collection, self._history, self._approvals, self._reviews, self._calibrations, examiner)

    def _rate(self, max_error: float | None) -> float:
        return self._settings.max_error if max_error is None else share_from(max_error, "error rate")

    @cached_property
    def _tutor(self) -> Any:
        from citewell.workflows.tutor.graph import build_tutor_graph
        from citewell.workflows.tutor.state import TutorParts

        services, logs = self._services, self._settings.home / "logs"
        parts = TutorParts(self._index, self._models, self._searcher, services.writer, services.tutors, logs)
        return build_tutor_graph(parts, self._history)

    def _hint_at_unused_key(self) -> None:
        if hint := self._hint:
            self._hint = None
            logging.getLogger("citewell").info(hint)

    def _warm_up(self) -> None:
        self._hint_at_unused_key()
        # Opening the large models takes as long as importing LangGraph and searching, so do both at once.
        for encoder in self._large_models():
            encoder.open_ahead()

    def _large_models(self) -> list[Encoder]:
        models = self._models
        drafting = [] if self._services.writer else [models.reader.encoder, models.matcher.encoder]
        return [models.checker.encoder, *drafting]

    def _run(self, request: AskInput, on_step: Callable[[Step], None] | None) -> Answer:
        answer: Answer = self._stream(self.graph, request, on_step)["answer"]
        return answer

    def _stream(self, graph: Any, request: object, on_step: Callable[[Step], None] | None) -> Any:
        """Returns the last node's update."""
        with closing(self._updates(graph, request)) as updates:
            for update in updates:
                if on_step and update:
                    on_step(*update["steps"])
        return update

    def _updates(self, graph: Any, request: object) -> Generator[Any, None, None]:
        with self._services.tracer.tracing(), remembering_outputs():
            # In this mode a lone node runs on the calling thread, so Ctrl-C need not wait for a service.
            for event in graph.stream(request, stream_mode="updates"):
                yield from event.values()


def collection_of(folder: Path) -> str:
    """The name of the collection that mirrors one folder."""
    resolved = folder.expanduser().resolve()
    label = "".join(character if character.isalnum() else "-" for character in resolved.name)[:40]
    return f"docs-{label}-{hashlib.sha256(os.fsencode(resolved)).hexdigest()[:8]}"


def _sources_or_docs(paths: Sequence[PathLike]) -> list[str]:
    if not paths and not Path("docs").is_dir():
        raise UsageError("There is no ./docs folder here. Name a file or a folder: citewell ingest PATH")
    return [os.fspath(path) for path in paths or ["docs"]]


def _read(path: PathLike, layout: LayoutHints) -> Form:
    from citewell.sheets.reading import read_form  # the libraries for workbooks are slow to import

    if path == DEFAULT_INPUT and not Path(path).exists():
        raise UsageError(f"There is no {path} here. Name a file of questions, as in: citewell faq examples/{path}")
    return read_form(Path(path).expanduser(), Overrides(**layout))


def _ignore(*_: object) -> None:
    pass


def _globs(sources: str | Sequence[str] | None) -> Sequence[str] | None:
    return [sources] if isinstance(sources, str) else sources
