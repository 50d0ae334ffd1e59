"""Runs the ask graph for each open row, several at once, and never twice for the same row."""

import hashlib
import json
import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import NamedTuple

from citewell.answerers.chat import Brief
from citewell.ask.state import RowRequest
from citewell.domain import Answer, FaqEvent, Step, YesNo
from citewell.errors import CitewellError, TooLongError, UsageError
from citewell.language.replies import verdict_of
from citewell.language.rows import condition_of
from citewell.questionnaires.context import Plan
from citewell.sheets.form import Row
from citewell.store.history import History

# Gives the answer, and any failure behind a refusal.
AskRow = Callable[[str, RowRequest, Callable[[Step], None]], tuple[Answer, str | None]]
OnEvent = Callable[[FaqEvent], None]

FAILURES_IN_A_ROW = 10
_GRACE_S = 8


class RowOutcome(NamedTuple):
    """`is_outage` is for an error that other rows would meet too. `key` is what the answer is filed under."""

    answer: Answer | None = None
    error: str | None = None
    was_saved: bool = False
    is_outage: bool = False
    key: str | None = None
    cause: CitewellError | None = None

    @classmethod
    def untried(cls, outage: str | None) -> "RowOutcome":
        return cls(error=f"Not tried, since {FAILURES_IN_A_ROW} rows in a row had failed. {outage}")


class _Cancelled(Exception):
    pass


@dataclass(frozen=True)
class Job:
    """`setup` stands for all, besides a row itself, that its answer depends on. `width` is how many may run now.

    With an `on_outcome`, that files each answer in the history, and the graph does not.
    """

    ask: AskRow
    history: History
    setup: str
    revision: str | None
    closed_book: bool
    fresh: bool
    width: Callable[[], int]
    on_event: OnEvent
    # Of each document that a checklist asks, so that one new document does not make it ask all the others again.
    versions: Mapping[str, str]
    style: str
    on_outcome: Callable[[int, RowOutcome], None] | None = None


class Run:
    def __init__(self, job: Job, plan: Plan) -> None:
        self._job = job
        self._rows, self._contexts, self._chains = plan
        self._open = sorted(at for chain in plan.chains for at in chain)
        self._outcomes: dict[int, RowOutcome] = {}
        # Workers send events, the position of each finished row, and None when they end.
        self._news: SimpleQueue[FaqEvent | int | None] = SimpleQueue()
        self._running = self._done = 0
        self._stopping, self._cancelled = threading.Event(), threading.Event()

    def outcomes(self) -> dict[int, RowOutcome]:
        """By the row's position. Events reach `on_event` on the calling thread."""
        waiting, outage = deque(self._chains), None
        try:
            self._job.on_event(FaqEvent(kind="row", total=len(self._open)))
            while self._running or (waiting and not outage):
                while waiting and not outage and self._running < self._job.width():
                    # A daemon, so that a call which hangs cannot keep the process from ending.
                    threading.Thread(target=self._work, args=[waiting.popleft()], daemon=True).start()
                    self._running += 1
                try:
                    news = self._news.get(timeout=1)  # on Windows, Ctrl-C does not end a wait without one
                except Empty:
                    continue
                outage = self._take_news(news) or outage
        except KeyboardInterrupt:
            self._job.on_event(FaqEvent(kind="note", text="Stopping. The rows under way get a few seconds to finish."))
            raise
        finally:
            self._wind_down()
        return {at: self._outcomes.get(at, RowOutcome.untried(outage)) for at in self._open}

    def _take_news(self, news: FaqEvent | int | None) -> str | None:
        if news is None:
            self._running -= 1
        elif isinstance(news, FaqEvent):
            self._job.on_event(news)
        else:
            self._done += 1
            label, outcome = self._rows[news].label, self._outcomes[news]
            total = len(self._open)
            if self._job.on_outcome:
                self._job.on_outcome(news, outcome)
            self._job.on_event(FaqEvent(kind="row", ref=label, text=outcome.error or "", done=self._done, total=total))
            if outcome.is_outage and self._longest_outage() >= FAILURES_IN_A_ROW:
                self._stopping.set()
                return outcome.error
        return None

    def _longest_outage(self) -> int:
        marks = "".join("x" if self._outcomes.get(at, RowOutcome()).is_outage else " " for at in self._open)
        return max(map(len, marks.split()))

    def _wind_down(self) -> None:
        self._stopping.set()
        deadline = time.monotonic() + _GRACE_S
        try:
            with suppress(Empty):
                while self._running:
                    self._running -= self._news.get(timeout=max(deadline - time.monotonic(), 0)) is None
        finally:
            self._cancelled.set()

    def _work(self, chain: Sequence[int]) -> None:
        answered: dict[str, tuple[Answer, str | None]] = {}
        try:
            for at in chain:
                if not self._stopping.is_set():
                    self._outcomes[at] = self._outcome(at, answered)
                    self._news.put(at)
        finally:
            self._news.put(None)

    def _outcome(self, at: int, answered: dict[str, tuple[Answer, str | None]]) -> RowOutcome:
        row, context, job = self._rows[at], self._contexts[at], self._job
        if context and (earlier := self._outcomes.get(context.at)) and earlier.error:
            return RowOutcome(error="It depends on the row before, which failed.", is_outage=earlier.is_outage)
        before, verdict = (context.question, self._verdict(context.at)) if context else (None, None)
        document = [row.document, job.versions.get(row.document)] if row.document else []
        brief = None if row.document else Brief(job.style, row.limit)
        identity = [job.setup, row.question, before, verdict, brief, *document]
        key = hashlib.sha256(json.dumps(identity).encode()).hexdigest()
        try:
            saved = None if job.fresh or key in answered else job.history.filed_under(key)
            if not saved and key not in answered:
                is_filed = job.on_outcome is None
                request = RowRequest(before, verdict, job.closed_book, key, is_filed, row.document, brief)
                answered[key] = job.ask(row.question, request, self._narrator(row))
        except CitewellError as exc:
            return RowOutcome(error=str(exc), is_outage=not isinstance(exc, UsageError | TooLongError), cause=exc)
        except Exception as exc:  # a fault in one row must not cost the others
            logging.getLogger("citewell").debug("Row %s failed", row.label, exc_info=True)
            return RowOutcome(error=f"citewell failed on this row ({exc!r}). Reword it, or answer it yourself.")
        answer, failure = (saved, None) if saved else answered[key]
        return RowOutcome(answer, failure, was_saved=saved is not None, key=None if failure else key)

    def _verdict(self, at: int) -> YesNo | None:
        answer = self._outcomes.get(at, RowOutcome()).answer
        own = answer.yes_no if answer else verdict_of(self._rows[at].answer)
        # What follows from a row that does not apply does not apply either.
        is_moot = (context := self._contexts[at]) and condition_of(self._rows[at].question) == "yes"
        return own or ("no" if context and is_moot and self._verdict(context.at) == "no" else None)

    def _narrator(self, row: Row) -> Callable[[Step], None]:
        attempt, last = 1, Step(name="", detail="", ms=0)

        def tell(detail: str) -> None:
            self._news.put(FaqEvent(kind="attempt", ref=row.label, text=f"attempt {attempt}: {detail}"))

        def narrate(step: Step) -> None:
            nonlocal attempt, last
            if self._cancelled.is_set():
                raise _Cancelled
            if last.name == "grade" and step.name != "draft":  # the attempt got no further
                tell(last.detail)
            attempt += step.name == "rewrite" or (last.name, step.name) == ("check", "draft")
            if step.name in ("check", "reuse"):
                tell(f"{last.detail}; {step.detail}" if last.calls else step.detail)
            last = step

        return narrate
