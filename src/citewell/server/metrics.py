"""Figures for Prometheus. Every label is a word of citewell's own, and none is a user's."""

from collections.abc import Iterator
from typing import get_args

from fastapi import APIRouter, Depends, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from citewell.domain import Answer, EntryKind, Reason
from citewell.jobs.workspaces import Workspaces
from citewell.server.permissions import check_route
from citewell.server.work import Desk
from citewell.store.jobs import JobKind, backlog

_SECONDS = 0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120

router = APIRouter()


@router.get("/metrics", include_in_schema=False, dependencies=[Depends(check_route)])
def metrics(request: Request) -> Response:
    return Response(generate_latest(request.app.state.metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)


class Metrics(Collector):
    """Counts what this process answers. The queues are read at each scrape."""

    def __init__(self, workspaces: Workspaces, desk: Desk) -> None:
        self._desk, self._database = desk, workspaces.own.engine.database
        self._collection = None if workspaces.offers_all else workspaces.own.collection
        self.registry = registry = CollectorRegistry()
        self._questions = Counter("citewell_questions", "Questions by outcome.", ["kind", "outcome"], registry=registry)
        self._tokens = Counter("citewell_tokens", "Tokens of chat models.", ["direction"], registry=registry)
        self._steps = Histogram(
            "citewell_step_seconds", "Time by step.", ["kind", "step"], buckets=_SECONDS, registry=registry
        )
        # A rate needs its series to start at 0.
        for kind in get_args(EntryKind):
            for outcome in "answered", *get_args(Reason):
                self._questions.labels(kind, outcome)
        self._tokens_in, self._tokens_out = self._tokens.labels("input"), self._tokens.labels("output")
        registry.register(self)
        self._database.on_answer = self._count

    def collect(self) -> Iterator[GaugeMetricFamily]:
        yield GaugeMetricFamily("citewell_requests_admitted", "Requests at work or waiting.", self._desk.admitted)
        waiting = GaugeMetricFamily("citewell_queue_depth", "Files or rows that jobs have yet to do.", labels=["kind"])
        left = backlog(self._database, self._collection)
        for kind in get_args(JobKind):
            waiting.add_metric([kind], left.get(kind, 0))
        yield waiting

    def _count(self, kind: EntryKind, answer: Answer) -> None:
        self._questions.labels(kind, "answered" if answer.status == "answered" else answer.reason or "not_found").inc()
        self._tokens_in.inc(max(answer.usage.input_tokens, 0))
        self._tokens_out.inc(max(answer.usage.output_tokens, 0))
        for step in answer.steps:
            self._steps.labels(kind, step.name).observe(step.ms / 1000)
