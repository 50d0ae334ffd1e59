"""Fits the score of an answer in the documents' own words, and writes src/citewell/confidence/answers.json.

    python benchmarks/fit_answers.py DATA --cache outputs.db

Each question runs through the real graph, with a check that records every candidate and passes none.
The figures that are printed, and the thresholds, come from scores that were fitted with that collection left out.
"""

import json
import random
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from cases import Case, Collections, cases_of, with_a_matcher_new_to_them
from curve_fit import fit_curves, write_weights
from sets import argument_parser

from citewell import Answer
from citewell.answerers.signals import score_from
from citewell.ask.check import Check
from citewell.ask.decision import Decision
from citewell.confidence.thresholds import BELOW_HIGH, HIGH, Threshold
from citewell.settings import DEFAULT_MAX_ERROR

# How many questions of each set are used, and how much each counts. A conversation's key judges only the source.
SETS = {"real": (480, 1), "everyday": (120, 1), "conversations": (221, 0.1), "squad2-fit": (800, 1)}
SETS |= {"contracts": (153, 0.5), "invented": (260, 0.5)}
SHARED = """+match -match_behind +evidence +passage_logit +passage_cosine +fused -passage_behind +stands_out +logit
    +cosine +soft_mean +soft_min +overlap
    +has_every_word -missing_name -missing_number -missing_negation -fragment ~conversational
    +support -opposition -question_words -passage_words"""
TEXT = f"""{SHARED} +margin +focus +read_there +announced -wrong_type ~words ~wants_list ~wants_steps ~wants_reason
    ~wants_definition -words_of_a_fact -compares"""
SIGNALS = {
    "text": TEXT,
    "formal": TEXT,
    "verdict": f"{SHARED} -opposed +decided ~says_no -yes_from_a_denial -no_without_a_denial",
}
# Formal questions have the most examples, and need the least.
RIDGES = {"text": 40, "formal": 15, "verdict": 40}
# The set on which each group's thresholds must hold.
GROUPS = {"formal": "squad2-fit", "narrowed": "contracts", "other": "real"}
# Other documents differ from these, so a threshold aims at this much of its rate.
MARGIN = 0.9
# For each error rate, the lowest threshold. Easy questions would otherwise pay for answers that are mostly wrong.
FLOORS = {0.01: 0.9, 0.02: 0.8, 0.05: 0.65, 0.1: 0.5, 0.15: 0.42, 0.2: 0.35, 0.3: 0.25, 0.5: 0.1}
THRESHOLDS = np.arange(0.1, 0.995, 0.005).round(3)


def record(case: Case, collections: Collections) -> dict:
    """For each attempt its candidates, each with the mark that the question would get if that one were the best."""
    attempts, cells = [], []

    def mark_with(candidate, task, others) -> str:
        chosen = [replace(candidate, score=1), *(replace(each, score=0) for each in others if each is not candidate)]
        decision = Check(task, Threshold.at(0)).decide(chosen)
        if not (given := decision.candidate):
            return "conflict" if decision.conflict else "refused"
        fields = {"text": given.text, "yes_no": given.yes_no, "claims": [each.as_claim() for each in given.claims]}
        answer = Answer(id="", question="", status="answered", confidence="HIGH", max_error=0, attempts=1, **fields)
        return case.judge(answer).mark

    class Recording(Check):
        def decide(self, candidates):
            scored = [each for each in candidates if each.kind in SIGNALS and each.score]
            cells.extend(each for each in candidates if each.kind not in SIGNALS)
            attempts.append(
                [
                    {"kind": each.kind, "signals": each.signals, "mark": mark_with(each, self.task, candidates)}
                    | {"text": each.text, "group": each.group}
                    for each in scored
                ]
            )
            is_sure = cells or any(each.signals["match"] > 3 for each in scored)
            return Decision("passed" if is_sure else "no_candidate", "recorded")

    with patch("citewell.ask.answering.Check", Recording), patch("citewell.ask.endings.closest_text", lambda *_: []):
        answer = case.ask(collections.of(case.docs))
    # The handbook and the guidance share files, so they are left out together.
    collection = case.id.partition(" ")[0].replace("guidance", "handbook")
    # Only SQuAD has questions that are made to mislead, so half of it is left out at a time.
    collection += str(len(case.question) % 2) * (collection == "squad2")
    is_plain = not cells and all(step.name != "next_part" for step in answer.steps)
    question = {"id": case.id, "question": case.question, "collection": collection, "answerable": case.answerable}
    return question | {"attempts": attempts if is_plain else []}


def recorded(name: str, data: Path, kept: Path | None) -> list[dict]:
    if kept and kept.exists():
        return json.loads(kept.read_bytes())
    cases = [case for case in cases_of(name, data) if case.answerable is not None]
    sample = random.Random(0).sample(cases, min(SETS[name][0], len(cases)))
    own = {"set": name} | ({"collection": name} if name == "invented" else {})
    questions = [record(case, collections) | own for case, collections in with_a_matcher_new_to_them(sample)]
    if kept:
        kept.write_text(json.dumps(questions), "utf-8")
    return questions


def fit_models(questions: list[dict]) -> dict:
    examples = [
        {**each, "right": each["mark"] == "right", "weight": SETS[question["set"]][1]}
        for question in questions
        for attempt in question["attempts"]
        for each in attempt
        if each["mark"] in ("right", "wrong")
    ]
    return {
        kind: fit_curves([x for x in examples if x["kind"] == kind], names, RIDGES[kind])
        for kind, names in SIGNALS.items()
    }


def score_left_out(questions: list[dict]) -> None:
    for collection in {question["collection"] for question in questions}:
        models = fit_models([question for question in questions if question["collection"] != collection])
        for question in (question for question in questions if question["collection"] == collection):
            for number, attempt in enumerate(question["attempts"]):
                for each in attempt:
                    each["score"] = min(score_from(models[each["kind"]], each["signals"]), BELOW_HIGH if number else 1)


def given_at(question: dict, thresholds: Mapping[str, float]) -> dict | None:
    def passes(candidate: dict) -> bool:
        return candidate["score"] >= thresholds[candidate["group"]]

    for attempt in filter(None, question["attempts"]):
        best = max(attempt, key=lambda each: (passes(each), each["score"]))
        if best["mark"] == "conflict":
            return None
        if passes(best) and best["mark"] != "refused":
            return best
    return None


def outcome(questions: list[dict], thresholds: Mapping[str, float]) -> tuple[float, float, float]:
    """The wrong share, the one that the scores predict, and the coverage."""
    given = [*filter(None, (given_at(question, thresholds) for question in questions))]
    right, count = sum(each["mark"] == "right" for each in given), max(len(given), 1)
    answerable = sum(question["answerable"] for question in questions)
    return (len(given) - right) / count, sum(1 - each["score"] for each in given) / count, right / answerable


def fit_thresholds(questions: list[dict], name: str) -> list[list[float]]:
    """The lowest at which the set keeps each rate.

    At a strict threshold few answers are wrong, so their noisy count is averaged with what the scores predict.
    """
    own = [question for question in questions if question["set"] == name]
    outcomes = np.array([outcome(own, dict.fromkeys(GROUPS, threshold)) for threshold in THRESHOLDS])
    wrong = outcomes[:, :2].mean(axis=1)
    holding = [
        THRESHOLDS[(wrong <= MARGIN * rate) & (floor <= THRESHOLDS) & ((outcomes[:, 0] <= rate) | (rate < 0.05))]
        for rate, floor in FLOORS.items()
    ]
    return [[0, *FLOORS], [1, *(float(min(each, default=THRESHOLDS[-1])) for each in holding)]]


def report(questions: list[dict], defaults: Mapping[str, float]) -> None:
    groups = {name: [each for each in questions if each["set"] == name] for name in SETS}
    for name in sorted({question["collection"] for question in groups["real"]}):
        groups[f"  {name}"] = [each for each in groups["real"] if each["collection"] == name]
    for name, own in groups.items():
        figures = (outcome(own, least) for least in (defaults, dict.fromkeys(GROUPS, HIGH)))
        print(f"{name:14} left out: " + "; HIGH: ".join(f"wrong {x[0]:5.1%}, coverage {x[2]:5.1%}" for x in figures))


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument(
        "--records", type=Path, help="a folder that keeps the recorded candidates, to fit again quickly"
    )
    parser.add_argument("--dry-run", action="store_true", help="print the figures, and leave the weights as they are")
    options = parser.parse_args()
    kept = {name: options.records and options.records / f"{name}.json" for name in SETS}
    questions = [question for name in SETS for question in recorded(name, options.data, kept[name])]
    score_left_out(questions)
    thresholds = {group: fit_thresholds(questions, name) for group, name in GROUPS.items()}
    for group, (_, least) in thresholds.items():
        print(f"thresholds, {group}:", *least)
    report(questions, {group: float(np.interp(DEFAULT_MAX_ERROR, *curve)) for group, curve in thresholds.items()})
    if not options.dry_run:
        write_weights(fit_models(questions) | {"thresholds": thresholds}, "answers")


if __name__ == "__main__":
    main()
