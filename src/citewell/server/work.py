"""Runs the slow part of a request off the event loop, a bounded number at a time, and streams its steps."""

import asyncio
import json
import threading
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from typing import TypeVar

from pydantic import BaseModel
from sse_starlette import EventSourceResponse, ServerSentEvent

from citewell.domain import Step
from citewell.errors import OverloadError
from citewell.server.errors import described

Outcome = TypeVar("Outcome")
OnStep = Callable[[Step], None]

MOST_ADMITTED = 32


class _ClientLeft(Exception):
    pass


class Desk:
    """`width` requests run at once, and the rest of those admitted wait their turn."""

    def __init__(self, width: int) -> None:
        self._pool = ThreadPoolExecutor(width, "request")
        self._places = threading.Semaphore(MOST_ADMITTED)

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)

    def run(self, work: Callable[[], Outcome]) -> "asyncio.Future[Outcome]":
        if not self._places.acquire(blocking=False):
            raise OverloadError(f"The server is busy with {MOST_ADMITTED} requests. Try again in a few seconds.")
        future = self._pool.submit(work)
        future.add_done_callback(lambda _: self._places.release())
        return asyncio.wrap_future(future)

    def stream(self, work: Callable[[OnStep], BaseModel]) -> EventSourceResponse:
        """A "step" event for each step, then one "result" or "error"."""
        progress = self.follow(work)

        async def events() -> AsyncIterator[ServerSentEvent]:
            try:
                async with aclosing(progress):
                    async for news in progress:
                        kind = "step" if isinstance(news, Step) else "result"
                        yield ServerSentEvent(news.model_dump_json(), event=kind, sep="\n")
            except Exception as exc:
                status, detail = described(exc)
                yield ServerSentEvent(json.dumps({"status": status, "detail": detail}), event="error", sep="\n")

        return EventSourceResponse(events(), sep="\n")

    def follow(self, work: Callable[[OnStep], Outcome]) -> AsyncGenerator[Step | Outcome, None]:
        """Starts the work, and gives its steps and then its result. Closing it stops the run."""
        loop, has_left = asyncio.get_running_loop(), threading.Event()
        steps: asyncio.Queue[Step | None] = asyncio.Queue()

        def on_step(step: Step) -> None:
            if has_left.is_set():
                raise _ClientLeft
            loop.call_soon_threadsafe(steps.put_nowait, step)

        result = self.run(lambda: work(on_step))
        result.add_done_callback(lambda _: steps.put_nowait(None))

        async def progress() -> AsyncGenerator[Step | Outcome, None]:
            try:
                while step := await steps.get():
                    yield step
                yield result.result()
            finally:
                has_left.set()
                result.cancel()

        return progress()
