"""How well `verify` finds unsupported responses with the local models alone.

python benchmarks/grounding.py DATA
"""

import tempfile
from statistics import mean

from grounding_sets import OWN, PUBLIC, load_responses, rates
from sets import argument_parser

from citewell import Citewell


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--part", choices=["fit", "report"], default="report")
    parser.add_argument("--only", nargs="+", choices=[*PUBLIC, OWN], default=[*PUBLIC, OWN])
    options = parser.parse_args()
    accuracies = {}
    with tempfile.TemporaryDirectory() as home, Citewell(home) as citewell:
        for name in options.only:
            rows = load_responses(name, options.data, options.part)
            found = rates(rows, [not citewell.verify(row["response"], [row["context"]]).supported for row in rows])
            print(
                f"{name:18} {len(rows)} rows:",
                ", ".join(f"{key} {value:.3f}" for key, value in found.items()),
                flush=True,
            )
            accuracies[name] = found["balanced accuracy"]
    if set(PUBLIC) <= accuracies.keys():
        print(f"mean balanced accuracy of the public sets: {mean(accuracies[name] for name in PUBLIC):.3f}")


if __name__ == "__main__":
    main()
