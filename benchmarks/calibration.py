"""Whether `citewell calibrate` keeps its promise, over random splits of labelled questions.

python benchmarks/calibration.py DATA --cache outputs.db
"""

import random
from statistics import fmean

from sets import argument_parser, indexed, load_set

from citewell.confidence.calibration import Calibration, Point, risk_curve
from citewell.confidence.thresholds import Threshold
from citewell.evaluation.labels import labelled_item

LABELS, SPLITS = 300, 200
# The key of PolicyQA counts most answers as wrong, so only loose rates can be shown there.
RATES = {"squad2": (0.1, 0.2), "policyqa": (0.7, 0.75, 0.8)}


def report(ladders: list, rates: tuple[float, ...]) -> None:
    for rate in rates:
        draw, outcomes = random.Random(0), []
        for _ in range(SPLITS):
            shuffled = draw.sample(ladders, len(ladders))
            rest = risk_curve(shuffled[LABELS:])
            best = max([1, *(point.right for point in rest if point.wrong <= rate * point.given)])
            fitted = Calibration(shuffled[:LABELS], True).certified(rate)
            got = [Point(1, 0, 0), *(point for point in rest if fitted and point.threshold >= fitted.threshold)][-1]
            outcomes.append((got.wrong <= rate * got.given, fitted is None, got.right / best))
        holds, refused, coverage = map(fmean, zip(*outcomes, strict=True))
        print(
            f"{rate:.0%}: holds on the other {len(ladders) - LABELS} in {holds:.1%} of the splits, at {coverage:.1%} "
            f"of their best threshold's coverage. "
            f"None was certified in {refused:.1%}, which count as holding with none."
        )


def main() -> None:
    options = argument_parser(__doc__).parse_args()
    for name, rates in RATES.items():
        docs, rows = load_set(name, options.data)
        with indexed(docs) as citewell:
            print(name, flush=True)
            labels = [labelled_item(number, row) for number, row in enumerate(rows)]
            trials = citewell._evaluator.examiner().examine(labels, Threshold(), lambda *_: None)
            report([trial.ladder for trial in trials], rates)


if __name__ == "__main__":
    main()
