"""What can be measured about a draft: does its quote support it, and does it address the question?"""

import math
import re
from collections.abc import Sequence
from statistics import median_high

from citewell.answerers.candidate import Draft
from citewell.answerers.values import read
from citewell.confidence.curves import Signals
from citewell.confidence.scores import cut_group
from citewell.documents.passages import Excerpt
from citewell.evidence.conflicts import values_differ
from citewell.language.question import Question
from citewell.language.statements import negated, restated
from citewell.language.value_types import fits
from citewell.language.words import NEGATION, affirmed, content_words, denies, numbers, stems
from citewell.models.local import LocalModels
from citewell.retrieval.ranking import match_texts
from citewell.retrieval.search import Hit

_NAME = re.compile(r"(?<=[\w,] )(?!I\b)[A-Z]\w+")
_MOST = re.compile(r"\b(?:max|maximum|at most|up to|not? (?:\w+ )?(?:more|longer) than|exceed)\b", re.IGNORECASE)
_LEAST = re.compile(r"\b(?:min|minimum|at least|not? (?:\w+ )?(?:fewer|less|shorter) than)\b", re.IGNORECASE)
_WHICH = re.compile(r"(?:which|what) (?!(?:is|are|do|does|was|were|did|can|should|if|happens)\b)\w", re.IGNORECASE)
_NO_SPAN_MARGIN = -20.0
_FEWEST_TO_COMPARE, _UNRELATED_COSINE = 4, 0.25


def wording_signals(question: Question, draft: Draft, drafts: Sequence[Draft], found: Sequence[Hit]) -> Signals:
    """The signals that need no further model. `found` are all the passages that the searches gave."""
    evidence, asked = draft.evidence.with_topic, stems(question.clause) or stems(question.text)
    in_passage = stems(draft.hit.excerpt.with_topic) | stems(evidence)
    best_merit = max(hit.merit for hit in found)
    signals = {
        **draft.signals,
        "passage_logit": draft.hit.logit,
        "passage_cosine": draft.hit.cosine,
        "fused": draft.hit.fused,
        # The reranker's doubt about a long passage does not count against a sentence with all the question's words.
        "passage_behind": 0 if draft.signals.get("has_every_word") else best_merit - draft.hit.merit,
        # A paraphrase has a low cosine with everything, but its passage still stands out from the rest.
        "stands_out": draft.hit.cosine - _usual_cosine(found),
        "outmatched": _outmatched(asked, draft),
        "read_there": any(other.kind != draft.kind and _overlap(draft, other) for other in drafts),
        "overlap": len(asked & stems(evidence)) / max(len(asked), 1),
        "missing_name": bool(stems(" ".join(_NAME.findall(question.clause))) - in_passage),
        "missing_number": bool(numbers(question.clause) - numbers(evidence)),
        "missing_negation": bool(NEGATION.search(question.clause) and not NEGATION.search(evidence)),
        "other_bound": _gives_the_other_bound(question.clause, evidence),
        "fragment": draft.evidence.is_fragment,
        "formal_fact": cut_group(question, draft) == "formal_fact",
        "conversational": question.conversational,
        "wants_list": question.shape == "list",
        "wants_steps": question.shape == "steps",
        "enumerates": question.shape == "list" and bool(re.search(r",.*\b(?:and|or)\b", draft.text)),
    }
    return signals | _value_signals(question, draft, drafts) if draft.kind == "value" else signals


def model_signals(models: LocalModels, question: Question, draft: Draft) -> Signals:
    """The signals that cost a model's run."""
    evidence = draft.evidence.with_topic
    closeness = models.embedder.word_matches(question.text, evidence, lambda word: bool(content_words(word))) or [0]
    signals = {"soft_mean": sum(closeness) / len(closeness), "soft_min": min(closeness)}
    signals["answers"] = models.matcher.answers(question.text, evidence)
    if draft.kind == "value":
        match = match_texts(models, question.text, [evidence])[0]
        context = _with_sentence_before(draft.evidence).with_topic
        inference = models.checker.infer(context, restated(question, draft.value))
        return signals | {
            "logit": match.logit,
            "cosine": match.cosine,
            "support": inference.entails,
            "opposition": inference.contradicts,
        }
    if draft.yes_no == "no":
        # Contradiction also fires on a quote about something else. A true "No" denies this very thing.
        signals["negated_support"] = models.checker.infer(evidence, negated(question)).entails
        if denies(draft.evidence.plain):
            signals["affirmed_support"] = models.checker.infer(affirmed(evidence), restated(question)).entails
    if draft.kind == "yes_no":
        return signals
    found = read(models.reader, question, draft.evidence)
    return signals | {"margin": found[1].margin if found else _NO_SPAN_MARGIN}


def _value_signals(question: Question, draft: Draft, drafts: Sequence[Draft]) -> Signals:
    evidence = draft.evidence
    is_item = evidence.outline.blocks[evidence.block].kind == "item"
    own_words = stems(evidence.sentence) - stems(evidence.with_topic.removesuffix(evidence.sentence))
    rivals = [other for other in drafts if other.kind == "value" and values_differ(draft, other)]
    wants_name = question.clause.lower().startswith(("which", "who"))
    return {
        "right_type": fits(question.clause, draft.value) is True,
        "wrong_type": fits(question.clause, draft.value) is False,
        "unnamed": wants_name and not re.search(r"[A-Z\d]", draft.value),
        "asks_which": bool(_WHICH.match(question.clause)),
        "length": math.log(len(draft.value.split())),
        "rival_margin": max([0, *(r.signals["margin"] - max(draft.signals["margin"], 0) + 4 for r in rivals)]),
        "one_item": is_item and question.shape in ("list", "steps"),
        # If only the lead-in matches the question, the other items answer it just as well.
        "in_list": is_item
        and bool(evidence.lead_ins)
        and question.value_type in ("thing", "who")
        and not stems(question.clause) & own_words,
        "polarity_differs": denies(evidence.with_topic) != denies(question.clause),
    }


def _usual_cosine(found: Sequence[Hit]) -> float:
    """In a tiny collection a passage has no others to stand out from, which must not count against it."""
    return median_high(hit.cosine for hit in found) if len(found) >= _FEWEST_TO_COMPARE else _UNRELATED_COSINE


def _outmatched(asked: set[str], draft: Draft) -> int:
    """How many more of the question's words another sentence of the passage has."""
    quote = draft.evidence
    others = [each for each in draft.hit.excerpt.statements() if each.end <= quote.start or each.start >= quote.end]
    return max([0, *(len(asked & stems(each.plain)) for each in others)]) - len(asked & stems(quote.plain))


def _overlap(one: Draft, other: Draft) -> bool:
    first, second = one.evidence, other.evidence
    return one.hit.version == other.hit.version and first.start < second.end and second.start < first.end


def _gives_the_other_bound(asked: str, evidence: str) -> bool:
    return any(
        wanted.search(asked) and other.search(evidence) and not wanted.search(evidence)
        for wanted, other in ((_MOST, _LEAST), (_LEAST, _MOST))
    )


def _with_sentence_before(evidence: Excerpt) -> Excerpt:
    earlier = [start for start, _ in evidence.outline.sentences(evidence.block) if start < evidence.start]
    return evidence.narrowed((earlier[-1], evidence.end)) if earlier else evidence
