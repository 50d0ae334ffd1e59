"""Wrong share, coverage and calibration with no chat model, as `citewell eval` measures them.

python benchmarks/accuracy.py DATA [SET ...] --cache outputs.db
"""

from dataclasses import replace

from scoring import is_answerable, is_right, quotes_evidence
from sets import REPORTED, argument_parser, indexed, load_set

from citewell import Answer, Citewell
from citewell.confidence.calibration import Rung
from citewell.confidence.thresholds import Threshold
from citewell.evaluation.labels import labelled_item
from citewell.evaluation.measures import calibration_error, measure, reliability
from citewell.evaluation.results import share_of
from citewell.evaluation.trials import Trial

Results = list[tuple[dict, Answer]]


def summary(label: str, results: Results) -> None:
    given = [(row, answer) for row, answer in results if answer.status == "answered"]
    right = sum(is_right(row, answer.text, answer.yes_no) for row, answer in given)
    wrong, answerable = share_of(len(given) - right, len(given)), sum(is_answerable(row) for row, _ in results)
    print(f"  {label:22} wrong {wrong!s:36} coverage {share_of(right, answerable)}", flush=True)


def report_kinds(results: Results) -> None:
    for kind in sorted({row["kind"] for row, _ in results}):
        summary(kind, [(row, answer) for row, answer in results if row["kind"] == kind])
    yes_no = [(row, answer) for row, answer in results if row["kind"] == "yesno"]
    summary('"No" rows', [(row, answer) for row, answer in yes_no if row["verdict"] == "no"])
    print(f"  always Yes: wrong {share_of(sum(row['verdict'] != 'yes' for row, _ in yes_no), len(yes_no))}")
    quoted = [quotes_evidence(row, a.claims) for row, a in results if a.status == "answered" and row["answerable"]]
    print(f"  quote overlaps the evidence: {share_of(sum(quoted), len(quoted))}")


def examined(citewell: Citewell, rows: list[dict], *, as_rows: bool = False) -> list[Trial]:
    labels = [replace(labelled_item(number, row), is_row=as_rows) for number, row in enumerate(rows)]
    return citewell._evaluator.examiner().examine(labels, Threshold(), lambda *_: None)


def report_curve(trials: list[Trial]) -> None:
    report = measure(trials, Threshold(), "")
    for rate in 0.05, 0.1, 0.2:
        best = max(
            (point for point in report.curve if point.wrong_share <= rate), key=lambda p: p.coverage, default=None
        )
        print(f"  best threshold for {rate:.0%}, picked after the fact: {best}")
    given = [Rung(t.answer.score, t.is_right) for t in trials if t.answer.score and not t.label.is_arguable]
    of_given = calibration_error(reliability(given))
    print(f"  calibration error: {report.calibration_error:.3f} at any threshold, {of_given:.3f} of the answers given")
    print("  misses:", report.misses, flush=True)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("sets", nargs="*", default=REPORTED)
    options = parser.parse_intermixed_args()
    for name in options.sets:
        docs, rows = load_set(name, options.data)
        rows = [row for row in rows if row.get("answerable", True) is not None]
        print(f"{name}: {len(rows)} questions")
        with indexed(docs) as citewell:
            trials = examined(citewell, rows)
            results = [(row, trial.answer) for row, trial in zip(rows, trials, strict=True)]
            summary("default, 10%", results)
            report_curve(trials)
            for rate in (0.05, 0.2) if name != "policyqa" else ():
                summary(f"default, {rate:.0%}", [(row, citewell.ask(row["question"], max_error=rate)) for row in rows])
        if name == "everyday":
            summary("even-numbered rows", [(row, answer) for row, answer in results if int(row["id"][1:]) % 2 == 0])
        if "kind" in rows[0]:
            report_kinds(results)


if __name__ == "__main__":
    main()
