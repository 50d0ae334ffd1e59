"""Scores a candidate in the documents' own words. The matcher's word counts most, and the other models check it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import median_high
from typing import Any

from citewell.answerers.candidate import TOSS_UP, Candidate, Task
from citewell.confidence.scores import Signals, chance_from, fitted
from citewell.documents.context import setting_of
from citewell.language.quantities import unstated
from citewell.language.replies import without_verdict
from citewell.language.restating import restated
from citewell.language.value_types import fits
from citewell.language.words import NEGATION, content_words, denies, stems
from citewell.retrieval.ranking import match_texts

_NAME = re.compile(r"(?<=[\w,] )(?!I\b)[A-Z]\w+")
_FEWEST_TO_COMPARE, _UNRELATED_COSINE = 4, 0.25
_DOUBTED = 0.5


def scored(task: Task, candidate: Candidate, others: Sequence[Candidate]) -> Candidate:
    said = f"{candidate.quote.topic}: {' '.join(each.plain for each in candidate.quotes)}"
    signals = {**candidate.signals, **_of_the_search(task, candidate), **_of_the_wording(task, candidate, said)}
    signals["opposed"] = max(
        [-2, *(each.signals["match"] for each in others if {each.yes_no, candidate.yes_no} == {"yes", "no"})]
    )
    signals["match_behind"] = max(each.signals["match"] for each in others) - signals["match"]
    if candidate.yes_no or candidate.value:
        is_terse = candidate.yes_no and task.question.shape != "yes_no"
        claim = task.question.typed[:-1] + "." if is_terse else restated(task.question, candidate.value)
        inference = task.models.checker.infer(said, claim)
        signals["support"], signals["opposition"] = inference[:: -1 if candidate.yes_no == "no" else 1]
    return replace(candidate, signals=signals, score=score_from(fitted("answers")[candidate.kind], signals))


def score_from(model: Mapping[str, Any], signals: Signals) -> float:
    """In a tiny collection every passage stands out, which must not outweigh the doubt of both matcher and reader."""
    is_doubted = signals["match"] < _DOUBTED and signals.get("margin", 0) < 0
    return min(chance_from(model, signals), TOSS_UP if is_doubted else 1)


def _of_the_search(task: Task, candidate: Candidate) -> Signals:
    quote, found = candidate.quote, task.inquiry.nearby
    # In a tiny collection a passage has no others to stand out from, which must not count against it.
    usual_cosine = median_high(each.cosine for each in found) if len(found) >= _FEWEST_TO_COMPARE else _UNRELATED_COSINE
    return {
        "passage_logit": quote.logit,
        "passage_cosine": quote.cosine,
        "fused": quote.fused,
        "passage_behind": max(each.merit for each in found) - quote.merit,
        # A paraphrase has a low cosine with everything, but its passage still stands out from the rest.
        "stands_out": quote.cosine - usual_cosine,
    }


def _of_the_wording(task: Task, candidate: Candidate, said: str) -> Signals:
    question, quote, models = task.question, candidate.quote, task.models
    around, asked = f"{setting_of(quote)} {quote.whole.plain} {said}", stems(question.clause) or stems(question.text)
    closeness = models.embedder.word_matches(question.text, said, lambda word: bool(content_words(word))) or [0]
    logit, cosine = match_texts(models, question.text, [said])[0]
    is_denial = denies(without_verdict(candidate.text)) != denies(question.typed)
    return {
        "logit": logit,
        "cosine": cosine,
        "soft_mean": sum(closeness) / len(closeness),
        "soft_min": min(closeness),
        "overlap": len(asked & stems(around)) / max(len(asked), 1),
        "missing_name": bool(stems(" ".join(_NAME.findall(question.clause))) - stems(around)),
        "missing_number": bool(unstated(question.clause, around)),
        "missing_negation": bool(NEGATION.search(question.clause) and not NEGATION.search(said)),
        "fragment": quote.is_fragment and len(candidate.quotes) == 1 and len(quote.blocks) == 1,
        "wrong_type": not candidate.yes_no and not fits(question.clause, candidate.text),
        # A question that only looks answered needs a long passage to hide in.
        "passage_words": len(quote.whole.plain.split()),
        "words": len(candidate.text.split()),
        "says_no": candidate.yes_no == "no",
        # The matcher's wrong verdicts mostly go against the plain sense of their sentence.
        "yes_from_a_denial": candidate.yes_no == "yes" and is_denial,
        "no_without_a_denial": candidate.yes_no == "no" and not is_denial,
        "conversational": question.conversational,
        "compares": question.compares,
        "question_words": len(question.text.split()),
        **{f"wants_{shape}": question.shape == shape for shape in ("list", "steps", "reason", "definition")},
    }
