"""`Citewell`, the one way in for every front end. What only one call needs is imported by that call."""

import logging
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack, get_args

from citewell.ask.state import AskInput, Request
from citewell.assembly import Services
from citewell.domain import (
    Activity,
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
from citewell.engine import Engine
from citewell.errors import UsageError
from citewell.language.question import validate
from citewell.lesson import Card, Lesson, Level, QuizQuestion, QuizResult
from citewell.settings import load_settings
from citewell.sheets.form import Form, LayoutHints, Overrides
from citewell.store.activity import recent_activity
from citewell.store.folders import collection_of as collection_of
from citewell.store.opening import open_database
from citewell.store.removal import drop_collection
from citewell.store.shelf import collection_sizes
from citewell.store.users import Users
from citewell.unicode import well_formed

if TYPE_CHECKING:
    from citewell.ask.graph import AskGraph
    from citewell.evaluation.evaluator import Evaluator
    from citewell.evaluation.results import CalibrationReport, EvalReport
    from citewell.ingest.intake import OnProgress

PathLike = str | os.PathLike[str]

DEFAULT_INPUT = "inputs/input.json"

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
        max_attempts: int | None = None,
        max_error: float | None = None,
        database_url: str | None = None,
    ) -> None:
        self._engine = open_engine(
            home=home,
            database_url=database_url,
            collection=collection,
            model=model,
            validator=validator,
            web=web,
            max_attempts=max_attempts,
            max_error=max_error,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._engine.services.close()
        self._engine.database.close()

    @property
    def collection(self) -> str:
        return self._engine.settings.collection

    def ingest(
        self,
        *paths: PathLike,
        password: str | None = None,
        include: str | Sequence[str] | None = None,
        exclude: str | Sequence[str] | None = None,
        encoding: str | None = None,
        on_progress: "OnProgress | None" = None,
    ) -> IngestReport:
        """Bring the collection up to date with files, local or remote folders and web pages, or else with `./docs`.

        `password` opens protected PDFs. `include` and `exclude` are globs for the files in a folder, and `encoding`
        is for text that is not Unicode. Those three are remembered until changed. An empty value clears one.
        """
        from citewell.documents.isolated import Readers
        from citewell.ingest.choices import Choice
        from citewell.ingest.intake import Intake
        from citewell.ingest.sources import ingest

        if encoding:
            from citewell.documents.decoding import checked_encoding

            encoding = checked_encoding(encoding)
        choice = Choice(_patterns(include), _patterns(exclude), encoding)
        engine = self._engine

        def tell(done: float, total: int, source: str) -> None:
            if source and not done and not engine.services.embedder:
                engine.models.embedder.encoder.source.prepare()  # so that a download is no part of the progress
            (on_progress or _ignore)(done, total, source)

        with Readers(engine.settings.read_timeout, password) as readers:
            intake = Intake(engine.shelf, engine.searcher.embed, readers, tell)
            return ingest(_sources_or_docs(paths), choice, engine.shelf, intake, engine.settings)

    def watch(
        self,
        *paths: PathLike,
        password: str | None = None,
        include: str | Sequence[str] | None = None,
        exclude: str | Sequence[str] | None = None,
        encoding: str | None = None,
        on_progress: "OnProgress | None" = None,
        stop: threading.Event | None = None,
    ) -> Iterator[IngestReport]:
        """Ingest, and again whenever the files change, until `stop` is set. Gives each report that has news."""
        from citewell.ingest.watching import watch

        choices: dict[str, Any] = {"include": include, "exclude": exclude, "encoding": encoding}

        def once(sources: Sequence[str], is_first: bool) -> IngestReport:
            # The choices are remembered from the first time, and another ingest may change them.
            return self.ingest(*sources, password=password, on_progress=on_progress, **(choices if is_first else {}))

        return watch(_sources_or_docs(paths), once, stop)

    def reindex(self) -> IngestReport:
        """Embed the stored text again, after a change of embedder."""
        self._engine.approvals.reembed(self._engine.models.embedder.embed)
        self._engine.shelf.reembed(self._engine.searcher.embed)
        return IngestReport(updated=[document.source for document in self.documents()])

    def documents(self) -> list[DocumentInfo]:
        """The stored documents, then the files whose answers were approved."""
        return self._engine.shelf.describe() + self._engine.approvals.describe()

    def collections(self) -> dict[str, int]:
        """Every collection in the store, with its number of documents."""
        return collection_sizes(self._engine.database)

    def remove(self, *sources: str, purge: bool = False) -> list[str]:
        """Remove documents by name, path or glob. `purge` also wipes all that was made from their text.

        What a purge cannot reach is logged as a warning.
        """
        removal = self._engine.removal
        removed, notes = removal.remove(removal.named_by(sources, purge=purge), purge=purge)
        _warn_of(notes)
        return removed

    def search(self, query: str, k: int = 10, sources: str | Sequence[str] | None = None) -> list[Passage]:
        """The `k` best passages. `sources` narrows the search to documents that match a glob."""
        query = validate(query, "query")
        if not 1 <= k <= _MAX_RESULTS:
            raise UsageError(f"Cannot give {k} results. Ask for 1 to {_MAX_RESULTS}.")
        with self._engine.index.snapshot(_globs(sources)) as snapshot:
            passages = self._engine.searcher.search(snapshot, query, max(k, _FEWEST_RERANKED))
        return [passage.as_passage() for passage in passages[:k]]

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
        max_error = self._engine.rate(max_error)
        self._engine.warm_up()
        asked = AskInput(question=question, sources=_globs(sources), request=Request(history or (), max_error))
        answer, _ = self._engine.ask(asked, on_step)
        return answer

    def explain(
        self,
        question: str,
        level: str | None = None,
        on_step: Callable[[Step], None] | None = None,
        *,
        history: Sequence[Lesson] | None = None,
        on_card: Callable[[str, Card], None] | None = None,
    ) -> Lesson:
        """A lesson from the tutor's five agents, or study notes if there is no chat model.

        With a `history`, oldest first, it follows that up. An agent that fails is marked in its own card.
        """
        from citewell.tutor.previews import Previews
        from citewell.tutor.screening import checked

        checked(question)
        if not all(isinstance(each, Lesson) for each in history or ()):
            raise UsageError("The history has something that is no lesson. Give what explain returned, in a list.")
        if (level := level and level.strip().lower()) and level not in get_args(Level):
            raise UsageError("That is no level. Give beginner, intermediate or advanced.")
        if self._engine.services.writer:
            self._engine.services.check_chat_settings()
        self._engine.hint_at_unused_key()
        asked = {"question": question, "level": level, "history": [*(history or ())]}
        lesson: Lesson = self._engine.run(self._engine.tutor, asked, on_step, on_card and Previews(on_card).take)[
            "lesson"
        ]
        claims = [*lesson.explanation.claims, *lesson.example.claims]
        outdated = self._engine.index.outdated({each.source for claim in claims for each in claim.citations})
        return lesson.model_copy(update={"warnings": [*lesson.warnings, *outdated]})

    def lessons(self, up_to: str | None = None) -> list[Lesson]:
        """The conversation that ends with the lesson of this id, or else with the latest. Oldest first."""
        return [*self._engine.history.lessons(up_to)]

    def save_lessons(self, lessons: Sequence[Lesson], path: PathLike) -> list[str]:
        """Write them as Markdown, with their sources. Gives a note if an earlier file was kept as a copy."""
        from citewell.outputs import write_output
        from citewell.tutor.saving import as_markdown

        if not lessons:
            raise UsageError("There is no lesson to save. Give a list of them.")
        return write_output(Path(path).expanduser(), as_markdown(lessons).encode(), f"lesson {lessons[0].id}")

    def quiz(self, lesson: Lesson | None = None) -> list[QuizQuestion]:
        """Up to five questions on a lesson or, with none given, those that were missed on earlier days."""
        with self._engine.services.tracer.tracing():
            return self._engine.quizzer.on(self.lessons(lesson.id)) if lesson else self._engine.quizzer.due()

    def quiz_reply(self, question_id: str, reply: str) -> QuizResult:
        """Judge a reply by its meaning."""
        with self._engine.services.tracer.tracing():
            return self._engine.quizzer.reply(question_id, reply)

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
        each_document: bool = False,
        sources: str | Sequence[str] | None = None,
        style: str | None = None,
        **layout: Unpack[LayoutHints],
    ) -> FaqReport:
        """Answer every open row of a file, and write a filled copy. A row that fails has the status "error".

        With `each_document`, every question is asked of each document alone, or of those that match `sources`.
        """
        from citewell.questionnaires.checklist import fill_checklist, for_each
        from citewell.questionnaires.fill import fill, preview_of

        if workers is not None and workers < 1:
            raise UsageError(f"Cannot run {workers} rows at once. Give 1 or more.")
        if sources and not each_document:
            raise UsageError("--source chooses the documents for --each-document. Give both, or neither.")
        form, tell = _read(input, layout), on_event or _ignore
        if each_document:
            form = for_each(form, self._engine.documents_to_ask(_globs(sources), closed_book=closed_book))
        for line in preview_of(form).found:
            tell(FaqEvent(kind="note", text=line))
        job = self._engine.faq_job(form, closed_book, tell, max_error, style, fresh=fresh, workers=workers)
        named = None if output is None else Path(output).expanduser()
        if each_document:
            return fill_checklist(job, form, named, evidence=evidence)
        return fill(job, form, Overrides(**layout), named, self._recheck, evidence=evidence)

    def preview(self, input: PathLike = DEFAULT_INPUT, **layout: Unpack[LayoutHints]) -> FormPreview:
        """How `faq` would read a file. Nothing is asked or written."""
        from citewell.questionnaires.fill import preview_of

        return preview_of(_read(input, layout))

    def approve(self, path: PathLike, *, overrule: bool = False, **layout: Unpack[LayoutHints]) -> ApprovalReport:
        """Take the answers of a reviewed file into the collection, to be reused for the same questions.

        An answer that a later decision speaks against is skipped, unless you `overrule` that.
        """
        return self._engine.approver.approve_file(_read(path, layout), overrule=overrule)

    def recheck(self, path: PathLike, **layout: Unpack[LayoutHints]) -> RecheckReport:
        """Which answers of an earlier output rest on text that has since changed, gone or been contradicted."""
        return self._recheck(_read(path, layout))

    def _recheck(self, form: "Form") -> RecheckReport:
        from citewell.questionnaires.recheck import recheck

        engine = self._engine
        engine.catch_up()
        return recheck(form, engine.history, self.collection, engine.approved_in, engine.settings.read_timeout)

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
        return self._evaluator.evaluate(
            file, self._engine.thresholds.for_rate(self._engine.rate(max_error)), page, on_progress or _ignore
        )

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
        """Fit this collection's threshold on a labelled file, or else on the reviews and approved answers."""
        from citewell.evaluation.evaluator import LabelFile

        path = None if questions is None else Path(questions).expanduser()
        file = LabelFile(path, Overrides(**layout), limit, as_rows) if path else None
        return self._evaluator.calibrate(file, self._engine.rate(max_error), on_progress or _ignore)

    def reset_calibration(self) -> None:
        """Go back to the default threshold, and drop the random sample. The reviews stay."""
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

        In `context`, a string is a source's text and a `Path` is a file. A chat model takes part only if it is named
        as the validator.
        """
        from citewell.verify.verifying import Verifier, claims_to_verify

        engine, claims = self._engine, claims_to_verify(text)
        if context is not None and sources:
            raise UsageError("Sources narrow the collection, which a context replaces. Give one of the two.")
        engine.models.checker.encoder.open_ahead()
        verifier = Verifier(engine.models, engine.services.validator if engine.settings.validator else None)
        with engine.services.tracer.tracing():
            if context is not None:
                contexts = [context] if isinstance(context, str | os.PathLike) else context
                return verifier.in_context(claims, contexts, engine.settings.read_timeout)
            with engine.index.snapshot(_globs(sources)) as snapshot:
                return verifier.in_collection(claims, snapshot, engine.searcher)

    def history(self, limit: int | None = None, *, all_collections: bool = False) -> list[HistoryEntry]:
        """Earlier answers with their steps, newest first."""
        return self._engine.history.entries(limit, all_collections=all_collections)

    def activity(self, limit: int | None = None) -> list[Activity]:
        """Who approved, edited, removed or purged what, newest first."""
        return recent_activity(self._engine.database, self.collection, limit)

    @property
    def users(self) -> Users:
        """The people who may use a server on this store: `add`, `all`, `change`, `renew` and `remove`."""
        return Users(self._engine.database, self.collection)

    def export_to(self, path: PathLike) -> TransferReport:
        """Write the whole collection into one file, which either kind of store can import."""
        from citewell.store.transfer import export_collection

        return export_collection(self._engine.database, self.collection, Path(path).expanduser())

    def import_from(self, path: PathLike, *, replace: bool = False, folder: PathLike | None = None) -> TransferReport:
        """Take in an export, whole or not at all. It keeps its name, unless a collection was named.

        `folder` is where its documents are on this machine, so that an ingest of that knows them.
        """
        from citewell.store.transfer import import_collection

        name = self.collection if "collection" in self._engine.settings.model_fields_set else None
        file, moved_to = Path(path).expanduser(), Path(folder).expanduser().resolve() if folder else None
        return import_collection(
            file, self._engine.database, name, self._engine.embedder_name, moved_to, replace=replace
        )

    def drop_collection(self) -> None:
        """Delete the collection, with its history, approved answers, calibration and jobs."""
        _warn_of(drop_collection(self._engine.database, self.collection))

    def doctor(self, *, download: bool = False) -> list[Finding]:
        """Check the store, the models, keys and services. `download` fetches the models that are missing."""
        from citewell.doctor import examine

        return examine(self._engine, download=download)

    @property
    def graph(self) -> Any:
        """The compiled ask graph."""
        self._engine.catch_up()
        return self._engine.graph

    def graph_builder(self) -> "AskGraph":
        """A new, uncompiled ask graph, to add a node to."""
        return self._engine.graph_builder()

    @cached_property
    def _evaluator(self) -> "Evaluator":
        from citewell.evaluation.setup import evaluator_of

        return evaluator_of(self._engine)


class EngineClient(Citewell):
    """A `Citewell` on an engine that its maker also holds."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine


def open_engine(**keywords: Any) -> Engine:
    settings = load_settings(**keywords)
    return Engine(settings, Services.named_in(settings), open_database(settings))


def _sources_or_docs(paths: Sequence[PathLike]) -> list[str]:
    if not paths and not Path("docs").is_dir():
        raise UsageError("There is no ./docs folder here. Name a file or a folder: citewell ingest PATH")
    return [os.fspath(path) for path in paths or ["docs"]]


def _read(path: PathLike, layout: LayoutHints) -> Form:
    from citewell.sheets.reading import read_form  # the libraries for workbooks are slow to import

    if path == DEFAULT_INPUT and not Path(path).exists():
        raise UsageError(f"There is no {path} here. Name a file of questions, as in: citewell faq examples/{path}")
    return read_form(Path(path).expanduser(), Overrides(**layout))


def _warn_of(notes: Sequence[str]) -> None:
    for note in notes:
        logging.getLogger("citewell").warning("%s", note)


def _patterns(globs: str | Sequence[str] | None) -> Sequence[str] | None:
    return None if globs is None else tuple(well_formed(glob) for glob in _globs(globs) or () if glob.strip())


def _ignore(*_: object) -> None:
    pass


def _globs(sources: str | Sequence[str] | None) -> Sequence[str] | None:
    return [sources] if isinstance(sources, str) else sources
