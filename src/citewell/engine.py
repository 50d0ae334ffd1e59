"""What serves one collection, built from the settings, and the running of its graphs."""

import logging
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from citewell.answerers.approved import ApprovedAnswers
from citewell.ask.state import AskInput, AskState, Request, RowRequest, Tools
from citewell.assembly import Services, fingerprint, unused_key_hint
from citewell.confidence.thresholds import Thresholds
from citewell.domain import Answer, Step
from citewell.errors import UsageError
from citewell.importing import without_collecting
from citewell.ingest.rereading import Rereading
from citewell.models.encoder import Encoder, remembering_outputs
from citewell.models.local import shared_models
from citewell.retrieval.search import Searcher
from citewell.settings import Settings, share_from
from citewell.store.approvals import Approvals
from citewell.store.calibrations import Calibrations
from citewell.store.database import Database
from citewell.store.history import History
from citewell.store.index import Exactly, Index, matches
from citewell.store.quizzes import Quizzes
from citewell.store.readings import Readings
from citewell.store.removal import Removal
from citewell.store.reviews import Reviews
from citewell.store.shelf import Shelf

if TYPE_CHECKING:
    from citewell.ask.graph import AskGraph
    from citewell.questionnaires.approve import Approver
    from citewell.questionnaires.run import Job, OnEvent
    from citewell.quiz.quizzing import Quizzer
    from citewell.sheets.form import Form

OnStep = Callable[[Step], None]


class Engine:
    """Collections may share their services and their database."""

    def __init__(self, settings: Settings, services: Services, database: Database) -> None:
        self.settings, self.services, self.database = settings, services, database
        self.collection = collection = settings.collection
        self.models = models = shared_models(settings, has_served_embedder=services.embedder is not None)
        self.embedder_name = (services.embedder or models.embedder.encoder.source).identity
        self.searcher = Searcher(models.embedder, models.reranker, services.embedder)
        self.approved = approved = self.approved_in(collection)
        self.shelf, self.approvals, self.index = approved.shelf, approved.approvals, approved.index
        self.history = History(database, collection)
        self.reviews = Reviews(database, collection)
        self.calibrations = Calibrations(database, collection, fingerprint(settings, services))
        self.thresholds = Thresholds(self.calibrations, settings.max_error)
        self.removal = Removal(database, self.shelf, self.approvals, self.index, settings.home / "logs")
        self.catch_up = Rereading(
            Readings(database, collection, self.embedder_name), self.searcher.embed, settings.read_timeout
        ).catch_up
        self.index.before_search = self.catch_up
        self._hint = unused_key_hint(settings)

    def approved_in(self, collection: str) -> ApprovedAnswers:
        place = self.database, collection, self.embedder_name
        stores = Approvals(*place), Shelf(*place), Index(*place)
        return ApprovedAnswers(*stores, self.searcher, self.models, self.services.validator)

    def rate(self, max_error: float | None) -> float:
        return self.settings.max_error if max_error is None else share_from(max_error, "error rate")

    @cached_property
    def graph(self) -> Any:
        return self.graph_builder().compile(name="ask")

    def graph_builder(self) -> "AskGraph":
        with without_collecting():
            from citewell.ask.graph import build_ask_graph

        tools = Tools(
            self.index,
            self.history,
            self.approved,
            self.models,
            self.searcher,
            self.thresholds,
            self.settings.max_attempts,
            self.services.writer,
            self.services.validator,
            self.services.web,
        )
        return build_ask_graph(tools)

    @cached_property
    def tutor(self) -> Any:
        from citewell.tutor.graph import build_tutor_graph
        from citewell.tutor.state import TutorTools

        services, logs = self.services, self.settings.home / "logs"
        tools = TutorTools(
            self.index, self.models, self.searcher, services.writer, services.tutors, services.validator, logs
        )
        return build_tutor_graph(tools, self.history)

    @cached_property
    def quizzer(self) -> "Quizzer":
        from citewell.quiz.quizzing import Quizzer
        from citewell.tutor.definitions import definition_of

        quizzes, define = Quizzes(self.database, self.collection), partial(definition_of, self.index, self.searcher)
        return Quizzer(quizzes, self.services.tutors, self.models.checker, define)

    def hint_at_unused_key(self) -> None:
        if hint := self._hint:
            self._hint = None
            logging.getLogger("citewell").info(hint)

    def warm_up(self) -> None:
        """Opens the models on other threads, while this one imports LangGraph."""
        self.hint_at_unused_key()
        for encoder in self.encoders_for_asking():
            encoder.open_ahead()

    def encoders_for_asking(self) -> list[Encoder]:
        """A chat model needs no reader, which is a download of its own."""
        encoders = self.models.encoders
        return [encoders[role] for role in encoders if role != "reader" or not self.services.writer]

    def ask(self, asked: AskInput, on_step: OnStep | None) -> tuple[Answer, str | None]:
        """The answer and, for a refusal, any failure that kept the run from looking or judging."""
        self.catch_up()  # an approved answer is reused without a search
        ending: AskState = self.run(self.graph, asked, on_step)
        return ending["answer"], ending["failure"]

    def run(
        self, graph: Any, request: object, on_step: OnStep | None, on_update: Callable[[Any], None] | None = None
    ) -> Any:
        """Returns the last node's update."""
        with closing(self.updates(graph, request)) as updates:
            for update in updates:
                if on_step and update:
                    on_step(*update["steps"])
                if on_update and update:
                    on_update(update)
        return update

    def updates(self, graph: Any, request: object) -> Generator[Any, None, None]:
        with self.services.tracer.tracing(), remembering_outputs():
            # In this mode a lone node runs on the calling thread, so Ctrl-C need not wait for a service.
            for event in graph.stream(request, stream_mode="updates"):
                yield from event.values()

    def faq_job(
        self,
        form: "Form",
        closed_book: bool,
        tell: "OnEvent",
        max_error: float | None,
        style: str | None,
        *,
        fresh: bool = False,
        workers: int | None = None,
    ) -> "Job":
        from citewell.questionnaires.run import Job
        from citewell.questionnaires.setup import check_ready, checked_style, rows_at_once, setup_of

        services, max_error = self.services, self.rate(max_error)
        style = checked_style(style, self.settings, services)
        if any(row.is_open for row in form.rows):
            is_empty = not (self.index.has_documents() or self.approvals.describe())
            check_ready(services, self.collection, is_empty=is_empty, closed_book=closed_book)

        def ask_row(question: str, row: RowRequest, on_step: OnStep) -> tuple[Answer, str | None]:
            if not closed_book:
                self.warm_up()
            sources = [Exactly(row.document)] if row.document else None
            request = Request(row=row, max_error=max_error)
            return self.ask(AskInput(question=question, sources=sources, request=request), on_step)

        self.catch_up()
        revision = None if closed_book else self.shelf.revision()
        versions = {each.source: each.version for each in self.shelf.describe()} if form.is_a_checklist else {}
        threshold = self.thresholds.for_rate(max_error)
        setup = setup_of(self.settings, services, None if versions else revision, threshold, closed_book=closed_book)
        width = partial(rows_at_once, services, workers)
        return Job(ask_row, self.history, setup, revision, closed_book, fresh, width, tell, versions, style)

    def documents_to_ask(self, sources: Sequence[str] | None, *, closed_book: bool) -> list[str]:
        """For a checklist."""
        if closed_book:
            raise UsageError("A closed book uses no documents, so it cannot ask each of them. Choose one of the two.")
        with self.index.snapshot(sources):  # it refuses an empty collection, and globs that match nothing
            names = [each.source for each in self.shelf.describe()]
        return [name for name in names if not sources or any(matches(name, glob) for glob in sources)]

    @cached_property
    def approver(self) -> "Approver":
        from citewell.questionnaires.approve import Approver

        return Approver(self.approved, self.history, self.catch_up)
