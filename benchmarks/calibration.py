"""Whether `citewell calibrate` keeps its promise, over random splits of the questions that accuracy.py asked.

python benchmarks/calibration.py FOLDER/squad2.json 0.1
"""

import argparse
import json
import random
from pathlib import Path
from statistics import fmean

from citewell.confidence.calibration import Calibration, Point, risk_curve

LABELS, SPLITS = 300, 200


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ladders", type=Path)
    parser.add_argument("rates", type=float, nargs="+")
    options = parser.parse_args()
    ladders = Calibration.of(json.loads(options.ladders.read_bytes()), True).ladders
    for rate in options.rates:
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


if __name__ == "__main__":
    main()
