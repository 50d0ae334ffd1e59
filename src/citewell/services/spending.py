"""Counts the calls to chat models that a whole run makes, on any thread, even if it then fails."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from citewell.services.provider import Reply


@dataclass(eq=False)
class Tally:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


_open: set[Tally] = set()
_lock = threading.Lock()


@contextmanager
def tallied() -> Iterator[Tally]:
    with _lock:
        _open.add(tally := Tally())
    try:
        yield tally
    finally:
        with _lock:
            _open.remove(tally)


def count(reply: Reply) -> None:
    with _lock:
        for tally in _open:
            tally.calls += 1
            tally.input_tokens += reply.input_tokens
            tally.output_tokens += reply.output_tokens
