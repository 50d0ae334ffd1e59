"""Fits the score of an answer in the documents' own words, and writes src/citewell/confidence/answers.json.

    python benchmarks/fit_answers.py DATA --cache outputs.db

Each fitting question runs through the real graph with a check that records every candidate, and passes only a sure one.
"""

import json
from itertools import groupby
from pathlib import Path
from unittest.mock import patch

import numpy as np
from curve_fit import fit_curves, write_weights
from scipy.optimize import brentq
from scipy.special import expit, logit
from scoring import is_answerable, is_right, quotes_evidence
from sets import FITTED, argument_parser, indexed, load_set

from citewell.answerers.signals import MOST_SCORED, costly_signals, free_signals, is_worth_scoring, model_for
from citewell.ask.check import Check, Decision
from citewell.confidence.scores import chance_from, fitted
from citewell.settings import DEFAULT_MAX_ERROR

SHARED = """+fused -passage_behind +overlap -missing_name -missing_number -missing_negation -other_bound
    ~conversational"""
VALUE = f"""{SHARED} +margin +focus -rival_margin -in_list -one_item ~wants_list +enumerates -wrong_type
    ~length -unnamed -polarity_differs -fragment +stands_out"""
PASSAGE = f"""{SHARED} +logit +head_cosine -item_overlap ~is_list +announced +numbered_steps -one_item +defines
    +enumerates -polarity_differs -overlong ~wants_steps ~wants_list -fragment +read_there"""
YES_NO = f"""{SHARED} +cosine +support -opposition -behind ~says_no -against_polarity +head_overlap -opposed
    -outmatched"""
SOFT = "+answers +soft_mean +soft_min"
SIGNALS = {
    "value": {
        "quick": f"{VALUE} +passage_logit +passage_cosine",
        "full": f"{VALUE} {SOFT} +logit +cosine +support -opposition",
    },
    "passage": {"quick": PASSAGE, "full": f"{PASSAGE} {SOFT} +margin"},
    "yes_no": {"quick": YES_NO, "full": f"{YES_NO} {SOFT} +negated_support +affirmed_support"},
}
SIGNALS["formal_value"] = SIGNALS["value"]
FOLDS = 5
LIKELY, SURE = 0.3, 0.9
# The invented organisations are easier than real documents, so their threshold aims at this much of the rate.
MARGIN = 0.8
# For each error rate, the lowest threshold. Easy questions would otherwise pay for answers that are mostly wrong.
FLOORS = {0.01: 0.9, 0.02: 0.8, 0.05: 0.65, 0.1: 0.5, 0.15: 0.42, 0.2: 0.35, 0.3: 0.25, 0.5: 0.1}
THRESHOLDS = np.arange(0.1, 0.995, 0.005).round(3)


def record(name: str, data: Path) -> list[dict]:
    docs, rows = load_set(name, data)
    questions = []

    class Recording(Check):
        def decide(self, candidates):
            task, is_sure = self.task, False
            extracts = [each for each in candidates if each.kind != "cell" and not task.objection_to(each)]
            for each in extracts:
                signals, model = free_signals(task, each, extracts), model_for(task.question, each)
                stages = fitted("answers")[model]
                # Wider than the answerers' own choice, so that the fit also sees candidates just beyond it.
                if is_measured := is_worth_scoring(model, 2 * chance_from(stages["quick"], signals)):
                    signals |= costly_signals(task, each)
                    is_sure |= chance_from(stages["full"], signals) > SURE
                right = is_right(row, each.text, each.yes_no)
                # The right verdict from another sentence may be luck, so it teaches nothing either way.
                lucky = right and each.kind == "yes_no" and not quotes_evidence(row, [each.claims[0].as_claim()])
                entry = {"model": model, "group": each.group, "attempt": len(checks), "signals": signals}
                found.append(entry | {"measured": is_measured, "right": right, "lucky": lucky})
            if len(named := [each for each in candidates if each.kind == "cell"]) == 1 and not cells:
                cells.append({"signals": named[0].signals, "right": is_right(row, named[0].text, None)})
            checks.append(candidates)
            return super().decide(candidates) if is_sure or cells else Decision("no_candidate", "recorded")

    with indexed(docs) as citewell, patch("citewell.ask.answering.Check", Recording):
        for row in rows:
            found, checks, cells = [], [], []
            citewell.ask(row["question"])
            questions.append({"set": name, "answerable": is_answerable(row), "drafts": found, "cells": cells})
    return questions


def fit_models(questions: list[dict]) -> dict:
    def examples(model: str, stage: str) -> list[dict]:
        # Conversational questions are few, so their model learns from the formal ones too.
        models = {model, "formal_value"} if model == "value" else {model}
        return [
            draft
            for question in questions
            for draft in question["drafts"]
            if draft["model"] in models and not draft["lucky"] and (draft["measured"] or stage == "quick")
        ]

    return {
        model: {stage: fit_curves(examples(model, stage), names) for stage, names in stages.items()}
        for model, stages in SIGNALS.items()
    }


def apply_models(models: dict, questions: list[dict]) -> None:
    for draft in (draft for question in questions for draft in question["drafts"]):
        draft["quick"] = chance_from(models[draft["model"]]["quick"], draft["signals"])
        draft["full"] = chance_from(models[draft["model"]]["full"], draft["signals"]) if draft["measured"] else 0


def fit_shifts(questions: list[dict]) -> dict[str, float]:
    """A question's best draft is not right as often as any draft with its score. This corrects for that, by group."""
    best = {"other": [], "formal_fact": []}
    for question in questions:
        so_far = LIKELY
        for _, drafts in groupby(question["drafts"], key=lambda draft: draft["attempt"]):
            if (draft := max(drafts, key=lambda draft: draft["full"]))["full"] > so_far:
                best[draft["group"]].append(draft)
                so_far = draft["full"]

    def excess(shift: float, drafts: list[dict]) -> float:
        return sum(expit(logit(draft["full"]) + shift) - draft["right"] for draft in drafts)

    return {group: round(brentq(excess, -3, 3, args=(drafts,)), 3) for group, drafts in best.items()}


def outcome(questions: list[dict], thresholds: dict[str, float]) -> tuple[float, float, float]:
    """The wrong share, the one that the scores predict, and the coverage at these thresholds, conflicts apart."""
    given = []
    for question in (question for question in questions if not question["cells"]):
        for _, drafts in groupby(question["drafts"], key=lambda draft: draft["attempt"]):
            checked = sorted(drafts, key=lambda draft: -draft["quick"])[:MOST_SCORED]
            passed = [
                draft
                for draft in checked
                if is_worth_scoring(draft["model"], draft["quick"]) and draft["full"] >= thresholds[draft["group"]]
            ]
            if passed:
                given.append(max(passed, key=lambda draft: draft["full"]))
                break
    right, count = sum(draft["right"] for draft in given), max(len(given), 1)
    answerable = sum(question["answerable"] and not question["cells"] for question in questions)
    return (len(given) - right) / count, sum(1 - draft["full"] for draft in given) / count, right / answerable


def fit_thresholds(questions: list[dict]) -> dict:
    """SQuAD, whose unanswerable questions are made to mislead, sets the threshold for formal fact questions.

    At a strict threshold few answers are wrong, so their noisy count is averaged with what the scores predict.
    """
    thresholds = {}
    for group in "formal_fact", "other":
        chosen = [question for question in questions if question["set"].startswith("squad") == (group != "other")]
        wrong = [
            sum(outcome(chosen, {"formal_fact": threshold, "other": threshold})[:2]) / 2 for threshold in THRESHOLDS
        ]
        wrong = [share / (MARGIN if group == "other" else 1) for share in wrong]
        lowest = [
            next(
                (
                    threshold
                    for threshold, share in zip(THRESHOLDS, wrong, strict=True)
                    if share <= rate and threshold >= floor
                ),
                THRESHOLDS[-1],
            )
            for rate, floor in FLOORS.items()
        ]
        thresholds[group] = [[0, *FLOORS], [1, *map(float, lowest)]]
    return thresholds


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--records", type=Path, help="a folder that keeps the recorded drafts, to fit again quickly")
    parser.add_argument("--without", nargs="+", default=[], help="signals to leave out; nothing is then written")
    options = parser.parse_args()
    for stages in SIGNALS.values():
        for stage, names in stages.items():
            stages[stage] = " ".join(name for name in names.split() if name[1:] not in options.without)
    questions = []
    for name in FITTED:
        kept = options.records and options.records / f"{name}.json"
        recorded = json.loads(kept.read_bytes()) if kept and kept.exists() else record(name, options.data)
        if kept:
            kept.write_text(json.dumps(recorded), "utf-8")
        questions += recorded
    # The thresholds are chosen on scores from models that did not see the question.
    for fold in range(FOLDS):
        others = [question for index, question in enumerate(questions) if index % FOLDS != fold]
        apply_models(fit_models(others), questions[fold::FOLDS])
    shifts = fit_shifts(questions)
    for draft in (draft for question in questions for draft in question["drafts"]):
        draft["full"] = float(expit(logit(draft["full"]) + shifts[draft["group"]]))
    thresholds = fit_thresholds(questions)
    defaults = {group: float(np.interp(DEFAULT_MAX_ERROR, *curve)) for group, curve in thresholds.items()}
    for name in FITTED[:-1]:
        wrong, _, coverage = outcome([question for question in questions if question["set"] == name], defaults)
        print(f"{name:12} cross-validated: wrong {wrong:.1%}, coverage {coverage:.1%}")
    cells = [cell for question in questions for cell in question["cells"]]
    print(
        "shifts", shifts, "\ncuts", thresholds, f"\ncells: {sum(cell['right'] for cell in cells)} right of {len(cells)}"
    )
    # One imagined miss, so that no run of luck makes a cell certain.
    cell = fit_curves([*cells, {"signals": {}, "right": False}], "-is_loose")
    if options.without:
        return
    models = fit_models(questions)
    for stages in models.values():
        stages["full"]["curves"]["formal_fact"] = [[0, 1], [shifts["other"], shifts["formal_fact"]]]
    write_weights(models | {"cell": cell, "thresholds": thresholds}, "answers")


if __name__ == "__main__":
    main()
