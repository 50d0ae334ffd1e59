"""What the routes for questions and lessons share: their bodies' fields, and a reply that is whole or streamed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Header
from pydantic import BaseModel, ConfigDict, Field

from citewell.jobs.workspace import Workspace
from citewell.people import acting
from citewell.server.wiring import TheDesk, TheWorkspace
from citewell.server.work import Desk, OnNews

MOST_ROWS = 2**31

_EVENTS = "text/event-stream"
MAY_STREAM: dict[int | str, dict[str, Any]] = {
    200: {"content": {_EVENTS: {}}, "description": 'When streamed: "step" events, then one "result" or "error".'}
}
_KEY = "A streamed run then outlives its connection, and the same key takes it up again."

# A length makes Pydantic refuse half a surrogate pair, which the store could not take.
Name = Annotated[str, Field(max_length=1000)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Streamable(Body):
    stream: bool = Field(False, description=f"Send each step as it happens. `Accept: {_EVENTS}` does the same.")


@dataclass(frozen=True)
class Delivery:
    desk: Desk
    accepts_events: bool
    key: object

    async def of(self, work: Callable[[OnNews], BaseModel], *, is_streamed: bool) -> Any:
        if is_streamed or self.accepts_events:
            return self.desk.stream(work, self.key)
        return await self.desk.run(lambda: work(lambda _: None))


def run_key(workspace: Workspace, key: str) -> object:
    """Two people may happen on the same key."""
    return workspace.collection, acting().id, key


async def _delivery(
    desk: TheDesk,
    workspace: TheWorkspace,
    accept: Annotated[str, Header(include_in_schema=False)] = "",
    idempotency_key: Annotated[str | None, Header(max_length=100, description=_KEY)] = None,
) -> Delivery:
    return Delivery(desk, _EVENTS in accept, idempotency_key and run_key(workspace, idempotency_key))


TheDelivery = Annotated[Delivery, Depends(_delivery)]
