"""Connects the evaluator to a collection's engine."""

from functools import partial

from citewell.documents.excerpt import Excerpt
from citewell.engine import Engine
from citewell.evaluation.evaluator import Evaluator
from citewell.evaluation.trials import Examiner
from citewell.questionnaires.setup import rows_at_once

_PASSAGES_LOOKED_UP = 200


def evaluator_of(engine: Engine) -> Evaluator:
    stores = engine.history, engine.approvals, engine.reviews, engine.calibrations
    return Evaluator(engine.collection, *stores, partial(_examiner, engine))


def _examiner(engine: Engine) -> Examiner:
    with engine.index.snapshot(None):  # refuses an empty collection
        engine.services.check_chat_settings()
    engine.warm_up()
    run, sources = partial(engine.updates, engine.graph), [document.source for document in engine.shelf.describe()]
    has_writer, width = engine.services.writer is not None, rows_at_once(engine.services, None)
    return Examiner(run, partial(_look_up, engine), sources, has_writer, width)


def _look_up(engine: Engine, words: str) -> list[Excerpt]:
    with engine.index.snapshot(None) as snapshot:
        return [*map(snapshot.passage, snapshot.by_keywords(words, _PASSAGES_LOOKED_UP))]
