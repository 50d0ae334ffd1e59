"""Times and meters one step of a workflow."""

import time
from collections.abc import Callable
from typing import TypeVar

from citewell.domain import Step
from citewell.services.chat import metered
from citewell.unicode import well_formed

Update = TypeVar("Update")


def narrated(name: str, work: Callable[[], tuple[Update, str]]) -> tuple[Update, Step]:
    """`work` gives what it changes, and one line that says what it did."""
    started = time.perf_counter()
    with metered() as replies:
        update, detail = work()
    return update, Step(
        name=name,
        detail=well_formed(detail),
        ms=round(1000 * (time.perf_counter() - started)),
        calls=len(replies),
        input_tokens=sum(reply.input_tokens for reply in replies),
        output_tokens=sum(reply.output_tokens for reply in replies),
    )
