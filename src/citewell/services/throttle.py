"""Lets as many calls to one model run at once as its service bears, which no service states in advance."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from citewell.services.calls import BusyError, Result, with_retries

MOST_AT_ONCE = 16

_AT_FIRST = 4
# A server that takes one request at a time queues the rest, and shows it only by slow replies.
_QUICK_S, _SLOW_S = 10, 30


class _Crowded(Exception):
    """The call was turned away while others of ours were running, so it spends none of its attempts."""


class Throttle:
    def __init__(self) -> None:
        self.limit: float = _AT_FIRST
        self._changed = threading.Condition()
        self._running = self._started = 0
        self._paused_until = 0.0
        self._has_backed_off = False

    def run(self, call: Callable[[], Result]) -> Result:
        while True:
            with suppress(_Crowded), self._turn():
                return with_retries(lambda: self._attempt(call))

    @contextmanager
    def _turn(self) -> Iterator[None]:
        with self._changed:
            while (pause := self._paused_until - time.monotonic()) > 0 or self._running + 1 > self.limit:
                self._changed.wait(pause if pause > 0 else None)
            self._running += 1
            self._started += 1
        try:
            yield
        finally:
            with self._changed:
                self._running -= 1
                self._changed.notify_all()

    def _attempt(self, call: Callable[[], Result]) -> Result:
        began, started_before, had_company = time.monotonic(), self._started, self._running > 1
        try:
            result = call()
        except BusyError as exc:
            with self._changed:
                self.limit, self._has_backed_off = max(self.limit / 2, 1), True
                if had_company or self._started > started_before:
                    self._paused_until = max(self._paused_until, time.monotonic() + (exc.wait_s or 1))
                    raise _Crowded from None
            raise
        with self._changed:
            if (took := time.monotonic() - began) > _SLOW_S:
                self.limit = max(self.limit / 2, 1)
            elif took < _QUICK_S:
                self.limit = min(self.limit + (0.25 / self.limit if self._has_backed_off else 1), MOST_AT_ONCE)
        return result
