"""Answers an uploaded questionnaire's rows, all in one go or a chain at a time."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from citewell.errors import StoreUnavailableError
from citewell.jobs.questionnaires import Questionnaires
from citewell.questionnaires.context import Plan, plan_of
from citewell.questionnaires.run import FAILURES_IN_A_ROW, Job, OnEvent, RowOutcome, Run
from citewell.store.jobs import Jobs, Settlement

_PLANS_KEPT = 8
_WAIT_FOR_UPLOADS_S = 1
# A row is asked again if one of its documents is removed meanwhile.
_ROUNDS = 3

_log = logging.getLogger("citewell.jobs")


class Filling:
    def __init__(self, questionnaires: Questionnaires, uploads: Jobs) -> None:
        self._questionnaires, self._jobs, self._uploads = questionnaires, questionnaires.jobs, uploads
        self._plan: Callable[[str], Plan] = lru_cache(_PLANS_KEPT)(
            lambda job_id: plan_of(questionnaires.form_of(job_id).rows)
        )

    def answer_all(self, job_id: str, check_in: Callable[[], None]) -> None:
        self._answer(job_id, self._plan(job_id).chains, lambda news: check_in() if news.kind == "row" else None)
        self._jobs.end(job_id)  # one with no open row has not ended yet

    def split(self, job_id: str) -> None:
        """Hands out the rows, once the documents that may hold their answers are read."""
        if not self._jobs.is_unfinished(job_id):
            return
        if self._uploads.has_unfinished():
            self._jobs.postpone(job_id, _WAIT_FOR_UPLOADS_S)
        elif chains := self._plan(job_id).chains:
            self._job(job_id, lambda _: None)  # raises if no row could be answered
            self._jobs.begin(job_id, chains)
        else:
            self._jobs.end(job_id)

    def answer(self, job_id: str, chain: Sequence[int]) -> None:
        if not self._jobs.is_unfinished(job_id):
            return
        outcomes = self._answer(job_id, [list(chain)], lambda _: None)
        if outage := next((each.error for each in outcomes if each.is_outage), None):
            self._end_if_all_fail(job_id, outage)

    def give_up(self, job_id: str, chain: Sequence[int], reason: str) -> None:
        for at in chain:
            self._settle(job_id, at, RowOutcome(error=reason))

    def _answer(self, job_id: str, chains: list[list[int]], on_event: OnEvent) -> list[RowOutcome]:
        """A chain's settled rows are taken from the history, for the sake of those that follow them."""
        outcomes: dict[int, RowOutcome] = {}
        for rounds_left in reversed(range(_ROUNDS)):
            settled = self._jobs.settled_rows(job_id, [at for chain in chains for at in chain])
            chains = [chain for chain in chains if not settled.issuperset(chain)]
            if not (chains and self._jobs.is_unfinished(job_id)):
                break
            job = self._job(job_id, on_event)
            settle = partial(self._settle, job_id, revision=job.revision if rounds_left else None)
            outcomes |= Run(replace(job, on_outcome=settle), self._plan(job_id)._replace(chains=chains)).outcomes()
            for at in (at for at, outcome in outcomes.items() if outcome.error):  # after an outage, some were not tried
                settle(at, outcomes[at])
        if errors := [outcome.error for outcome in outcomes.values() if outcome.error]:
            _log.warning("Rows failed", extra={"job_id": job_id, "rows": len(errors), "error": errors[0]})
        return [*outcomes.values()]

    def _job(self, job_id: str, on_event: OnEvent) -> Job:
        options, form = self._jobs.options(job_id), self._questionnaires.form_of(job_id)
        rate, style = options.get("max_error"), options.get("style")
        return self._questionnaires.filling(form, options["closed_book"], on_event, rate, style)

    def _settle(self, job_id: str, at: int, outcome: RowOutcome, revision: str | None = None) -> None:
        if isinstance(outcome.cause, StoreUnavailableError):
            raise outcome.cause  # the row is tried again
        self._jobs.settle_row(job_id, at, Settlement(outcome.answer, outcome.key, outcome.error), revision)

    def _end_if_all_fail(self, job_id: str, outage: str) -> None:
        """No worker sees a run of failures by itself."""
        stored = self._jobs.rows(job_id).all()
        rows = sorted(at for chain in self._plan(job_id).chains for at in chain)
        marks = "".join("x" if stored[at].is_settled and stored[at].error else " " for at in rows)
        if "x" * FAILURES_IN_A_ROW in marks:
            for at in (at for at in rows if not stored[at].is_settled):
                self._settle(job_id, at, RowOutcome.untried(outage))
