"""Asks labelled questions, at one threshold and at every other."""

import glob
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import NamedTuple

from citewell.ask.state import AskInput, AskState, Request, RowRequest
from citewell.confidence.calibration import Rung
from citewell.confidence.thresholds import Threshold
from citewell.domain import Answer
from citewell.errors import DocumentError, ServiceError
from citewell.evaluation.causes import LookUp, cause_of_miss
from citewell.evaluation.keys import Labelled
from citewell.evaluation.results import Cause
from citewell.models.encoder import remembering_outputs
from citewell.questionnaires.context import Context, contexts_of
from citewell.sheets.form import Row

OnProgress = Callable[[int, int], None]

LOOSEST = 0.05
_NEXT_SCORE = 1e-4


class Trial(NamedTuple):
    """`answer` is what the threshold in force gave. `cause` says what lost it, if it is a miss."""

    label: Labelled
    answer: Answer
    is_right: bool
    cause: Cause | None
    ladder: list[Rung]


@dataclass(frozen=True)
class Examiner:
    """`updates_of` runs the ask graph, and gives what each of its steps changed."""

    updates_of: Callable[[AskInput], Iterator[AskState]]
    look_up: LookUp
    sources: Sequence[str]
    has_writer: bool
    width: int

    def examine(self, labels: Sequence[Labelled], threshold: Threshold, on_progress: OnProgress) -> list[Trial]:
        confined = [self._sources_of(label) for label in labels]
        contexts = contexts_of([Row(at, label.question) for at, label in enumerate(labels)])
        futures: list[Future[Trial]] = []

        def trial(label: Labelled, sources: list[str] | None, context: Context | None) -> Trial:
            row = RowRequest(context.question, futures[context.at].result().answer.yes_no) if context else RowRequest()
            with remembering_outputs():
                request = Request(row=row if label.is_row else None)
                return self._trial(
                    label, AskInput(question=label.question, sources=sources, request=request), threshold
                )

        pool = ThreadPoolExecutor(self.width)
        try:
            for task in zip(labels, confined, contexts, strict=True):
                futures.append(pool.submit(trial, *task))
            for done, future in enumerate(futures):
                on_progress(done, len(futures))
                while not wait([future], timeout=1).done:
                    pass  # on Windows, Ctrl-C does not end a wait without a timeout
                future.result()
            on_progress(len(futures), len(futures))
        finally:
            pool.shutdown(cancel_futures=True)
        return [future.result() for future in futures]

    def _sources_of(self, label: Labelled) -> list[str] | None:
        if not (label.is_confined and label.source):
            return None
        if named := [source for source in self.sources if f"/{source}".endswith(f"/{label.source}")]:
            return [*map(glob.escape, named)]
        raise DocumentError(f"{label.id} is about {label.source}, which is not in the collection. Ingest it first.")

    def _trial(self, label: Labelled, asked: AskInput, threshold: Threshold) -> Trial:
        answer, updates = self._run(asked, Threshold.at(LOOSEST))
        ladder = []
        if self.has_writer:
            # A second run would cost calls, and be written differently.
            if answer.score is not None:
                ladder.append(Rung(answer.score, label.accepts(answer.text, answer.yes_no)))
                answer = _held_to(threshold, answer, answer.score)
        else:
            while answer.score is not None:
                ladder.append(Rung(answer.score, label.accepts(answer.text, answer.yes_no)))
                answer, _ = self._run(asked, Threshold.at(round(answer.score + _NEXT_SCORE, 4)))
            answer, updates = self._run(asked, threshold)
        is_given = answer.status == "answered"
        is_right = is_given and label.accepts(answer.text, answer.yes_no)
        is_miss = not label.is_arguable and not is_right and (is_given or label.key is not None)
        return Trial(
            label, answer, is_right, cause_of_miss(label, updates, ladder, self.look_up) if is_miss else None, ladder
        )

    def _run(self, asked: AskInput, threshold: Threshold) -> tuple[Answer, list[AskState]]:
        updates = [*self.updates_of(asked | {"request": asked["request"]._replace(trial=threshold)})]
        answer = updates[-1]["answer"]
        if failure := updates[-1]["failure"]:
            raise ServiceError(f'Stopped at "{answer.question}", since its result would not be a true one. {failure}')
        return answer, updates


def _held_to(threshold: Threshold, answer: Answer, strength: float) -> Answer:
    if threshold.passes("written", strength):
        return answer.model_copy(update={"score": threshold.shown("written", strength)})
    refusal = {"status": "no_answer", "text": "I don't know.", "reason": "unsupported", "score": None, "yes_no": None}
    return answer.model_copy(update=refusal)
