"""Fits the answer score and its cuts, and writes src/citewell/checks/weights.json.

    python benchmarks/fit.py DATA --cache outputs.db

Each fitting question runs through the real graph with a gate that records every draft and passes none.
"""

import json
from itertools import groupby
from pathlib import Path

import numpy as np
from curve_fit import fit_curves, write_weights
from scoring import is_answerable, is_right, quotes_evidence
from sets import FITTED, argument_parser, indexed, load_set

from citewell.checks import score
from citewell.checks.gate import MAX_CHECKED, AnswerGate, GateResult
from citewell.checks.signals import model_signals, wording_signals

SHARED = "+fused -passage_behind +overlap -missing_name -missing_number -missing_negation -other_bound ~conversational"
VALUE = f"""{SHARED} +margin +focus -rival_margin -in_list -one_item ~wants_list +enumerates +right_type -wrong_type
    ~length -unnamed -polarity_differs -fragment"""
PASSAGE = f"""{SHARED} +logit +head_cosine -item_overlap ~is_list +announced +numbered_steps -one_item +defines
    +enumerates -polarity_differs -overlong ~wants_steps ~wants_list -fragment"""
YES_NO = f"{SHARED} +cosine +support -opposition -behind ~says_no -against_polarity +head_overlap +seconded -opposed"
SOFT = "+soft_mean +soft_min"
SIGNALS = {
    "value": {
        "quick": f"{VALUE} +passage_logit +passage_cosine",
        "full": f"{VALUE} {SOFT} +logit +cosine +support -opposition +context_support -context_opposition",
    },
    "passage": {"quick": PASSAGE, "full": f"{PASSAGE} {SOFT} +margin"},
    "yes_no": {"quick": YES_NO, "full": f"{YES_NO} {SOFT} +margin +negated_support +affirmed_support"},
}
SIGNALS["formal_value"] = SIGNALS["value"]
FOLDS = 5
ERRORS = [0.02, 0.05, 0.1, 0.15, 0.2]
# An answer that is more likely wrong than right is never given.
CUTS = np.arange(0.5, 0.995, 0.005)


def record(name: str, data: Path) -> list[dict]:
    docs, rows = load_set(name, data)
    questions = []

    def check(gate, question, drafts, best_merit, _):
        for draft in drafts:
            signals = wording_signals(question, draft, drafts, best_merit)
            is_measured = draft.kind != "value" or signals["margin"] > (-4 if "answers" in row else -15)
            if is_measured:
                signals |= model_signals(gate._models, question, draft)
            right = is_right(row, draft.text, draft.yes_no)
            # The right verdict from another sentence may be luck, so it teaches nothing either way.
            lucky = right and draft.kind == "yes_no" and not quotes_evidence(row, [draft.claim()])
            entry = {
                "model": score.model_for(question, draft),
                "group": score.cut_group(question, draft),
                "attempt": len(checks),
            }
            found.append(entry | {"signals": signals, "measured": is_measured, "right": right, "lucky": lucky})
        checks.append(drafts)
        return GateResult(False, "recorded")

    AnswerGate.check = check
    with indexed(docs) as citewell:
        for row in rows:
            found, checks = [], []
            citewell.ask(row["question"])
            questions.append({"set": name, "answerable": is_answerable(row), "drafts": found})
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


def outcome(questions: list[dict], cuts: dict[str, float]) -> tuple[float, float]:
    """Wrong share and coverage, as the gate would give them at these cuts, conflicts apart."""
    given = []
    for question in questions:
        for _, drafts in groupby(question["drafts"], key=lambda draft: draft["attempt"]):
            checked = sorted(drafts, key=lambda draft: -draft["quick"])[:MAX_CHECKED]
            passed = [
                draft
                for draft in checked
                if score.is_worth_checking(draft["quick"], cuts[draft["group"]])
                and draft["full"] >= cuts[draft["group"]]
            ]
            if passed:
                given.append(max(passed, key=lambda draft: draft["full"])["right"])
                break
    return given.count(False) / max(len(given), 1), sum(given) / sum(question["answerable"] for question in questions)


def fit_cuts(questions: list[dict]) -> dict:
    """SQuAD, whose unanswerable questions are made to mislead, sets the cut for formal fact questions."""
    cuts = {}
    for group in "formal_fact", "other":
        chosen = [question for question in questions if question["set"].startswith("squad") == (group != "other")]
        wrong = [outcome(chosen, {"formal_fact": cut, "other": cut})[0] for cut in CUTS]
        lowest = [next((c for c, w in zip(CUTS, wrong, strict=True) if w <= e), CUTS[-1]) for e in ERRORS]
        cuts[group] = [ERRORS, np.round(lowest, 3).tolist()]
    return cuts


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--records", type=Path, help="a folder that keeps the recorded drafts, to fit again quickly")
    options = parser.parse_args()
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
    cuts = fit_cuts(questions)
    defaults = {group: float(np.interp(score.DEFAULT_MAX_ERROR, *curve)) for group, curve in cuts.items()}
    for name in FITTED:
        wrong, coverage = outcome([question for question in questions if question["set"] == name], defaults)
        print(f"{name:12} cross-validated: wrong {wrong:.1%}, coverage {coverage:.1%}")
    print("cuts", cuts)
    write_weights(fit_models(questions) | {"cuts": cuts}, Path(score.__file__).with_name("weights.json"))


if __name__ == "__main__":
    main()
