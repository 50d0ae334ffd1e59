"""Fits the score of a claim, and writes src/citewell/confidence/claims.json.

python benchmarks/fit_claims.py DATA --cache outputs.db
"""

import hashlib
import json
from pathlib import Path

import numpy as np
from curve_fit import fit_curves, write_weights
from grounding_sets import OWN, is_unsupported, load_responses, rates
from sets import argument_parser

from citewell.confidence.scores import chance_from
from citewell.evidence.applies import Inquiry
from citewell.evidence.claims import split_claims
from citewell.evidence.supports import ClaimChecker
from citewell.models.local import shared_models
from citewell.settings import load_settings
from citewell.verify.contexts import read_contexts

# FaithBench is left out: its licence is non-commercial.
FITTED = "ragtruth_qa", "ragtruth_summary", "ragtruth_data2txt", "wice", OWN
SIGNALS = """+entails -contradicts +cosine -unsourced_share -unquoted -out_of_place ~leads_in
    -short_doubt -close_doubt -added_detail"""
# Answers to questions are citewell's own work. Write-ups of JSON are the furthest from it.
WEIGHTS = {"ragtruth_qa": 2, "ragtruth_summary": 0.5, "ragtruth_data2txt": 0.25}
LONG_TEXT = 10
FOLDS = 5
THRESHOLDS = np.arange(0.5, 0.96, 0.01).round(2)
NEARLY = 0.01
MOST_LOST = 0.14


def record(name: str, data: Path) -> list[dict]:
    models, rows = shared_models(load_settings()), load_responses(name, data, "fit")
    for row in rows:
        passages, statements = read_contexts([row["context"]])
        judge = ClaimChecker(models, statements, "verify")
        claims = split_claims(row["response"])
        # Our own claims are single sentences. They are fitted as if in a long text, where fewer rules help.
        length = LONG_TEXT if name == OWN else len(claims)
        row["rulings"] = [
            {"signals": ruling.signals, "chance": ruling.chance, "right": not is_unsupported(row, ruling.claim.span)}
            for ruling in filter(
                None, (judge.rule(claim, Inquiry.about(claim.statement, passages), length) for claim in claims)
            )
        ]
    return rows


def examples(sets: dict[str, list[dict]], folds: set[int]) -> list[dict]:
    """The claims that the score decides, rather than a rule."""
    return [
        ruling
        for rows in sets.values()
        for row in rows
        for ruling in row["rulings"]
        if ruling["signals"] and hashlib.md5(str(row["source_id"]).encode()).digest()[0] % FOLDS in folds
    ]


def outcome(rows: list[dict], threshold: float) -> dict[str, float]:
    return rates(rows, [any(ruling["chance"] < threshold for ruling in row["rulings"]) for row in rows])


def fit_thresholds(sets: dict[str, list[dict]]) -> dict[str, float]:
    """The strictest: to verify, at nearly the best mean balanced accuracy; for drafts, at few good ones lost."""
    means = [
        np.mean([outcome(rows, threshold)["balanced accuracy"] for rows in sets.values()]) for threshold in THRESHOLDS
    ]
    smoothed = np.convolve(np.pad(means, 4, mode="edge"), np.ones(9) / 9, mode="valid")
    good = [ruling["chance"] for row in sets["ragtruth_qa"] for ruling in row["rulings"] if ruling["right"]]
    return {
        "verify": THRESHOLDS[smoothed >= smoothed.max() - NEARLY][-1],
        "draft": round(np.quantile(good, MOST_LOST), 2),
    }


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--records", type=Path, help="a folder that keeps the recorded claims, to fit again quickly")
    options = parser.parse_args()
    sets = {}
    for name in FITTED:
        kept = options.records and options.records / f"{name}.json"
        sets[name] = json.loads(kept.read_bytes()) if kept and kept.exists() else record(name, options.data)
        if kept:
            kept.write_text(json.dumps(sets[name]), "utf-8")
        for row in sets[name]:
            for ruling in row["rulings"]:
                ruling["weight"] = WEIGHTS.get(name, 1)
    # The thresholds are chosen on scores from models that did not see the source.
    for fold in range(FOLDS):
        model = fit_curves(examples(sets, set(range(FOLDS)) - {fold}), SIGNALS)
        for ruling in examples(sets, {fold}):
            ruling["chance"] = chance_from(model, ruling["signals"])
    thresholds = fit_thresholds(sets)
    for name, rows in sets.items():
        print(
            f"{name:18} cross-validated:",
            *(f"{key} {value:.3f}" for key, value in outcome(rows, thresholds["verify"]).items()),
        )
    print("thresholds", thresholds)
    model = fit_curves(examples(sets, set(range(FOLDS))), SIGNALS)
    write_weights({"model": model, "thresholds": thresholds}, "claims")


if __name__ == "__main__":
    main()
