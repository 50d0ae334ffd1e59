"""Fits the answer score and its cuts, and writes src/citewell/checks/weights.json.

    python benchmarks/fit.py DATA --cache outputs.db

Each fitting question runs through the real graph with a gate that records every draft, and passes only a sure one.
"""

import json
from itertools import groupby
from pathlib import Path
from unittest.mock import patch

import numpy as np
from citewell.checks import score
from curve_fit import fit_curves, write_weights
from scipy.optimize import brentq
from scipy.special import expit, logit
from scoring import is_answerable, is_right, quotes_evidence
from sets import FITTED, argument_parser, indexed, load_set

from citewell.answerers.signals import model_signals, wording_signals
from citewell.ask.extracts import review_extracts
from citewell.ask.check import MAX_CHECKED
from citewell.ask.review import Review
from citewell.settings import DEFAULT_MAX_ERROR

SHARED = """+fused -passage_behind +overlap -missing_name -missing_number -missing_negation -other_bound
    ~conversational"""
VALUE = f"""{SHARED} +margin +focus -rival_margin -in_list -one_item ~wants_list +enumerates +right_type -wrong_type
    ~length -unnamed -polarity_differs -fragment ~asks_which +stands_out"""
PASSAGE = f"""{SHARED} +logit +head_cosine -item_overlap ~is_list +announced +numbered_steps -one_item +defines
    +enumerates -polarity_differs -overlong ~wants_steps ~wants_list -fragment +read_there"""
YES_NO = f"""{SHARED} +cosine +support -opposition -behind ~says_no -against_polarity +head_overlap +seconded -opposed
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
# The invented organisations are easier than real documents, so a cut fitted on them aims at this much of the rate.
MARGIN = 0.8
# For each error rate, the lowest cut allowed. Easy questions would otherwise pay for answers that are mostly wrong.
FLOORS = {0.01: 0.9, 0.02: 0.8, 0.05: 0.65, 0.1: 0.5, 0.15: 0.42, 0.2: 0.35, 0.3: 0.25, 0.5: 0.1}
CUTS = np.arange(0.1, 0.995, 0.005).round(3)


def record(name: str, data: Path) -> list[dict]:
    docs, rows = load_set(name, data)
    questions = []

    def review(parts, state):
        question, drafts, is_sure = state["reading"], state["drafts"], False
        for draft in drafts:
            signals = wording_signals(question, draft, drafts, [*state["found"].values()])
            model = score.model_for(question, draft)
            # Wider than the gate's own choice, so that the fit also sees drafts just beyond it.
            if is_measured := score.is_worth_checking(model, 2 * score.chance(model, "quick", signals)):
                signals |= model_signals(parts.models, question, draft)
                is_sure |= score.chance(model, "full", signals) > SURE
            right = is_right(row, draft.text, draft.yes_no)
            # The right verdict from another sentence may be luck, so it teaches nothing either way.
            lucky = right and draft.kind == "yes_no" and not quotes_evidence(row, [draft.claim()])
            entry = {
                "model": model,
                "group": score.cut_group(question, draft),
                "attempt": len(checks),
            }
            found.append(entry | {"signals": signals, "measured": is_measured, "right": right, "lucky": lucky})
        if (lookup := state["lookup"]) and not lookup.rival and lookup.draft.value and not cells:
            cells.append({"signals": lookup.draft.signals, "right": is_right(row, lookup.draft.text, None)})
        checks.append(drafts)
        return review_extracts(parts, state) if is_sure or cells else Review("recorded")

    with indexed(docs) as citewell, patch("citewell.ask.answering.review_extracts", review):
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
    score._fitted = lambda: models
    for draft in (draft for question in questions for draft in question["drafts"]):
        draft["quick"] = score.chance(draft["model"], "quick", draft["signals"])
        draft["full"] = score.chance(draft["model"], "full", draft["signals"]) if draft["measured"] else 0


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


def outcome(questions: list[dict], cuts: dict[str, float]) -> tuple[float, float, float]:
    """The wrong share, the one that the scores predict, and the coverage at these cuts, conflicts apart."""
    given = []
    for question in (question for question in questions if not question["cells"]):
        for _, drafts in groupby(question["drafts"], key=lambda draft: draft["attempt"]):
            checked = sorted(drafts, key=lambda draft: -draft["quick"])[:MAX_CHECKED]
            passed = [
                draft
                for draft in checked
                if score.is_worth_checking(draft["model"], draft["quick"]) and draft["full"] >= cuts[draft["group"]]
            ]
            if passed:
                given.append(max(passed, key=lambda draft: draft["full"]))
                break
    right, count = sum(draft["right"] for draft in given), max(len(given), 1)
    answerable = sum(question["answerable"] and not question["cells"] for question in questions)
    return (len(given) - right) / count, sum(1 - draft["full"] for draft in given) / count, right / answerable


def fit_cuts(questions: list[dict]) -> dict:
    """SQuAD, whose unanswerable questions are made to mislead, sets the cut for formal fact questions.

    At a strict cut few answers are wrong, and their count is noisy. So it is averaged with what the scores predict.
    """
    cuts = {}
    for group in "formal_fact", "other":
        chosen = [question for question in questions if question["set"].startswith("squad") == (group != "other")]
        wrong = [sum(outcome(chosen, {"formal_fact": cut, "other": cut})[:2]) / 2 for cut in CUTS]
        wrong = [share / (MARGIN if group == "other" else 1) for share in wrong]
        lowest = [
            next((cut for cut, share in zip(CUTS, wrong, strict=True) if share <= rate and cut >= floor), CUTS[-1])
            for rate, floor in FLOORS.items()
        ]
        cuts[group] = [[0, *FLOORS], [1, *map(float, lowest)]]
    return cuts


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
    # The cuts are chosen on scores from models that did not see the question.
    for fold in range(FOLDS):
        others = [question for index, question in enumerate(questions) if index % FOLDS != fold]
        apply_models(fit_models(others), questions[fold::FOLDS])
    shifts = fit_shifts(questions)
    for draft in (draft for question in questions for draft in question["drafts"]):
        draft["full"] = float(expit(logit(draft["full"]) + shifts[draft["group"]]))
    cuts = fit_cuts(questions)
    defaults = {group: float(np.interp(DEFAULT_MAX_ERROR, *curve)) for group, curve in cuts.items()}
    for name in FITTED[:-1]:
        wrong, _, coverage = outcome([question for question in questions if question["set"] == name], defaults)
        print(f"{name:12} cross-validated: wrong {wrong:.1%}, coverage {coverage:.1%}")
    cells = [cell for question in questions for cell in question["cells"]]
    print("shifts", shifts, "\ncuts", cuts, f"\ncells: {sum(cell['right'] for cell in cells)} right of {len(cells)}")
    # One imagined miss, so that no run of luck makes a cell certain.
    cell = fit_curves([*cells, {"signals": {}, "right": False}], "-is_loose")
    if options.without:
        return
    models = fit_models(questions)
    for stages in models.values():
        stages["full"]["curves"]["formal_fact"] = [[0, 1], [shifts["other"], shifts["formal_fact"]]]
    write_weights(models | {"cell": cell, "cuts": cuts}, Path(score.__file__).with_name("weights.json"))


if __name__ == "__main__":
    main()
