"""Runs the slow part of a request off the event loop, a bounded number at a time, and streams its steps."""

import asyncio
import threading
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import aclosing
from contextvars import copy_context
from typing import Any, Generic, TypeVar

from pydantic import BaseModel
from sse_starlette import EventSourceResponse, ServerSentEvent

from citewell.domain import Step
from citewell.errors import OverloadError, UsageError
from citewell.server.errors import StreamedProblem, described

Outcome = TypeVar("Outcome")


class CardNews(BaseModel):
    name: str
    card: dict[str, Any]


News = Step | CardNews
OnNews = Callable[[News], None]
_EVENTS: dict[type, str] = {Step: "step", CardNews: "card"}

MOST_ADMITTED = 32
# The local models use every core, so more at once would only make each wait longer.
_LOCAL_WIDTH = 3
# Long enough for a page to load again.
_KEPT_S = 60


class Desk:
    """Those admitted wait their turn, unless the work `waits_for_services` and so leaves the cores idle."""

    def __init__(self, waits_for_services: Callable[[], bool]) -> None:
        self._pools = ThreadPoolExecutor(_LOCAL_WIDTH, "request"), ThreadPoolExecutor(MOST_ADMITTED, "request")
        self._waits_for_services = waits_for_services
        self._admitted: set[Future[Any]] = set()
        self._kept: dict[object, _Run[BaseModel]] = {}

    @property
    def admitted(self) -> int:
        return len(self._admitted)

    def close(self) -> None:
        for pool in self._pools:
            pool.shutdown(wait=False, cancel_futures=True)

    def run(self, work: Callable[[], Outcome]) -> "asyncio.Future[Outcome]":
        pool = self._pools[self._waits_for_services()]
        if self.admitted >= MOST_ADMITTED:  # only the event loop admits, so no other can slip in
            raise OverloadError(f"The server is busy with {MOST_ADMITTED} requests. Try again in a few seconds.")
        self._admitted.add(future := pool.submit(copy_context().run, work))  # as the same person
        future.add_done_callback(self._admitted.discard)
        return asyncio.wrap_future(future)

    def follow(self, work: Callable[[OnNews], Outcome]) -> AsyncGenerator[News | Outcome, None]:
        """Starts the work, and gives its steps and then its result. Closing it stops the run."""
        return _Run(self, work).progress(stops=True)

    def stream(self, work: Callable[[OnNews], BaseModel], key: object = None) -> EventSourceResponse:
        """A "step" event for each step, then one "result" or "error".

        A run with a `key` outlives its connection, and the same key takes it up again from its first step.
        """
        if key and key not in self._kept:
            self._kept[key] = run = _Run(self, work)
            run.result.add_done_callback(lambda done: done.get_loop().call_later(_KEPT_S, self.stop, key))
        progress = self._kept[key].progress(stops=False) if key else self.follow(work)

        async def events() -> AsyncIterator[ServerSentEvent]:
            try:
                async with aclosing(progress):
                    async for news in progress:
                        kind = _EVENTS.get(type(news), "result")
                        yield ServerSentEvent(news.model_dump_json(), event=kind, sep="\n")
            except Exception as exc:
                status, detail = described(exc)
                failure = StreamedProblem.of(detail, status=status)
                yield ServerSentEvent(failure.model_dump_json(), event="error", sep="\n")

        return EventSourceResponse(events(), sep="\n")

    def stop(self, key: object) -> None:
        if run := self._kept.pop(key, None):
            run.stop()


class _Stopped(Exception):
    pass


class _Run(Generic[Outcome]):
    def __init__(self, desk: Desk, work: Callable[[OnNews], Outcome]) -> None:
        loop, self._is_stopped = asyncio.get_running_loop(), threading.Event()
        self._steps, self._news = list[News](), asyncio.Event()

        def on_step(step: News) -> None:
            if self._is_stopped.is_set():
                raise _Stopped
            loop.call_soon_threadsafe(self._tell, step)

        self.result = desk.run(lambda: work(on_step))
        self.result.add_done_callback(lambda _: self._tell())

    def stop(self) -> None:
        self._is_stopped.set()
        if not self.result.cancel() and not self.result.cancelled():
            self.result.exception()  # or a failure that nobody waited for is logged as never retrieved

    async def progress(self, *, stops: bool) -> AsyncGenerator[News | Outcome, None]:
        told = 0
        try:
            while told < len(self._steps) or not self.result.done():
                if told < len(self._steps):
                    yield self._steps[(told := told + 1) - 1]
                else:
                    await self._news.wait()
            if self.result.cancelled():
                raise UsageError("It was stopped. Ask again.")
            yield self.result.result()
        finally:
            if stops:
                self.stop()

    def _tell(self, *steps: News) -> None:
        self._steps += steps
        self._news.set()
        self._news.clear()
