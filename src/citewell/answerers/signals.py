"""Scores a candidate in the documents' own words: does its quote support it, and does it address the question?"""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from statistics import median_high

from citewell.answerers.candidate import Candidate, Task
from citewell.answerers.values import read
from citewell.confidence.scores import Signals, chance_from, fitted
from citewell.evidence.conflicts import values_differ
from citewell.evidence.relevance import is_related
from citewell.language.quantities import unstated
from citewell.language.question import Question
from citewell.language.restating import negated, restated
from citewell.language.value_types import fits
from citewell.language.words import NEGATION, affirmed, content_words, denies, stems
from citewell.retrieval.ranking import match_texts

MOST_SCORED = 3

_NAME = re.compile(r"(?<=[\w,] )(?!I\b)[A-Z]\w+")
_MOST = re.compile(r"\b(?:max|maximum|at most|up to|not? (?:\w+ )?(?:more|longer) than|exceed)\b", re.IGNORECASE)
_LEAST = re.compile(r"\b(?:min|minimum|at least|not? (?:\w+ )?(?:fewer|less|shorter) than)\b", re.IGNORECASE)
_NO_SPAN_MARGIN = -20.0
_FEWEST_TO_COMPARE, _UNRELATED_COSINE = 4, 0.25


def scored(task: Task, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Most promising first. The costly models are run only for the few that may pass, and the rest score 0."""
    applying = [each for each in candidates if not task.objection_to(each)]
    signals = {each: free_signals(task, each, applying) for each in candidates}
    models = {each: fitted("answers")[model_for(task.question, each)] for each in candidates}
    ranked = sorted(candidates, key=lambda each: -chance_from(models[each]["quick"], signals[each]))
    scores = {}
    for each in [each for each in ranked if each in applying][:MOST_SCORED]:
        # A rival lowers the score, but must not hide both sides of a conflict from the check.
        unrivalled = chance_from(models[each]["quick"], signals[each] | {"rival_margin": 0, "opposed": 0})
        if is_worth_scoring(model_for(task.question, each), unrivalled):
            measured = signals[each] | costly_signals(task, each)
            # The reader sees no answer, and the quote itself is not relevant. The fit saw too few of these to say.
            is_far_fetched = (
                each.value and measured["margin"] < 0 and not is_related(measured["logit"], measured["cosine"])
            )
            scores[each] = 0 if is_far_fetched else chance_from(models[each]["full"], measured)
    return [
        replace(each, score=scores.get(each, 0), group="formal_fact" if signals[each]["formal_fact"] else "other")
        for each in ranked
    ]


def model_for(question: Question, candidate: Candidate) -> str:
    return "formal_value" if candidate.kind == "value" and not question.conversational else candidate.kind


def is_worth_scoring(model: str, quick_chance: float) -> bool:
    """It does not depend on the threshold, so a run takes the same steps at each until an answer passes."""
    return quick_chance >= (0.2 if model == "formal_value" else 0.03)


def free_signals(task: Task, candidate: Candidate, others: Sequence[Candidate]) -> Signals:
    question, quote, found = task.question, candidate.quote, task.inquiry.nearby
    said, asked = quote.with_topic, stems(question.clause) or stems(question.text)
    is_fact = candidate.kind != "yes_no" and not candidate.signals.keys() & {"is_list", "defines"}
    beside = [each for each in quote.whole.statements() if each.end <= quote.start or each.start >= quote.end]
    # In a tiny collection a passage has no others to stand out from, which must not count against it.
    usual_cosine = median_high(each.cosine for each in found) if len(found) >= _FEWEST_TO_COMPARE else _UNRELATED_COSINE
    signals = {
        **candidate.signals,
        "passage_logit": quote.logit,
        "passage_cosine": quote.cosine,
        "fused": quote.fused,
        # The reranker's doubt about a long passage does not count against a sentence with all the question's words.
        "passage_behind": 0 if candidate.signals.get("has_every_word") else max(p.merit for p in found) - quote.merit,
        # A paraphrase has a low cosine with everything, but its passage still stands out from the rest.
        "stands_out": quote.cosine - usual_cosine,
        "outmatched": max([0, *(len(asked & stems(each.plain)) for each in beside)]) - len(asked & stems(quote.plain)),
        "read_there": any(
            other.kind != candidate.kind and other.quote.version == quote.version
            for other in others
            if quote.start < other.quote.end and other.quote.start < quote.end
        ),
        "overlap": len(asked & stems(said)) / max(len(asked), 1),
        "missing_name": bool(
            stems(" ".join(_NAME.findall(question.clause))) - stems(f"{quote.whole.with_topic} {said}")
        ),
        "missing_number": bool(unstated(question.clause, said)),
        "missing_negation": bool(NEGATION.search(question.clause) and not NEGATION.search(said)),
        "other_bound": any(
            wanted.search(question.clause) and other.search(said) and not wanted.search(said)
            for wanted, other in ((_MOST, _LEAST), (_LEAST, _MOST))
        ),
        "fragment": quote.is_fragment,
        "formal_fact": is_fact and not question.conversational,
        "conversational": question.conversational,
        "wants_list": question.shape == "list",
        "wants_steps": question.shape == "steps",
        "enumerates": question.shape == "list" and bool(re.search(r",.*\b(?:and|or)\b", candidate.text)),
    }
    return signals | _value_signals(question, candidate, others) if candidate.kind == "value" else signals


def costly_signals(task: Task, candidate: Candidate) -> Signals:
    models, question, quote, said = task.models, task.question, candidate.quote, candidate.quote.with_topic
    closeness = models.embedder.word_matches(question.text, said, lambda word: bool(content_words(word))) or [0]
    signals = {"soft_mean": sum(closeness) / len(closeness), "soft_min": min(closeness)}
    signals["answers"] = models.matcher.answers(question.text, said)
    if candidate.kind == "value":
        before = [start for start, _ in quote.outline.sentences(quote.block) if start < quote.start]
        context = quote.narrowed((max(before, default=quote.start), quote.end)).with_topic
        signals["support"], signals["opposition"] = models.checker.infer(context, restated(question, candidate.value))
        signals["logit"], signals["cosine"] = match_texts(models, question.text, [said])[0]
    elif candidate.kind == "passage":
        found = read(models.reader, question, quote)
        signals["margin"] = found[1].margin if found else _NO_SPAN_MARGIN
    elif candidate.yes_no == "no":
        # Contradiction also fires on a quote about something else. A true "No" denies this very thing.
        signals["negated_support"] = models.checker.infer(said, negated(question)).entails
        if denies(quote.plain):
            signals["affirmed_support"] = models.checker.infer(affirmed(said), restated(question)).entails
    return signals


def _value_signals(question: Question, candidate: Candidate, others: Sequence[Candidate]) -> Signals:
    quote, value, margin = candidate.quote, candidate.value, candidate.signals["margin"]
    own_words = stems(quote.sentence) - stems(quote.with_topic.removesuffix(quote.sentence))
    rivals = [other for other in others if other.kind == "value" and values_differ(value, other.value)]
    is_item = quote.kind == "item"
    return {
        "wrong_type": not fits(question.clause, value),
        "unnamed": question.clause.lower().startswith(("which", "who")) and not re.search(r"[A-Z\d]", value),
        "length": math.log(len(value.split())),
        "rival_margin": max([0, *(rival.signals["margin"] - max(margin, 0) + 4 for rival in rivals)]),
        "one_item": is_item and question.shape in ("list", "steps"),
        # If only the lead-in matches the question, the other items answer it just as well.
        "in_list": bool(is_item and quote.lead_ins)
        and question.value_type in ("thing", "who")
        and not stems(question.clause) & own_words,
        "polarity_differs": denies(quote.with_topic) != denies(question.clause),
    }
