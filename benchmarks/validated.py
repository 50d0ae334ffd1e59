"""RAGTruth's QA responses with a capable validator behind the relay: replayed as drafts, and given to `verify`.

python benchmarks/validated.py DATA FOLDER --cache outputs.db
"""

import random
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

from cases import Case, Collections
from drafts import replayed, report_replay
from grounding_sets import load_responses, rates
from relay import Relay
from sets import argument_parser
from written import rounds

from citewell import Citewell

RESPONSES = 100


def replay(row: dict, citewell: Citewell) -> Counter:
    return replayed(citewell, row, citewell._engine.services.validator)


def is_flagged(row: dict, citewell: Citewell) -> bool:
    return not citewell.verify(row["response"], [row["context"]]).supported


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("folder", type=Path, help="for the requests and replies; keep it outside the repository")
    parser.add_argument("--part", choices=["fit", "report"], default="report")
    options = parser.parse_args()
    rows = random.Random(1).sample(load_responses("ragtruth_qa", options.data, options.part), RESPONSES)
    cases = [
        Case(f"{job.__name__} {row['id']}", "", True, {}, partial(job, row), lambda result: result)
        for job in (is_flagged, replay)
        for row in rows
    ]
    with tempfile.TemporaryDirectory() as folder:
        results = {
            case.id: result for case, result, _ in rounds(Relay(options.folder), cases, Collections(Path(folder)))
        }
    report_replay(sum((results[f"replay {row['id']}"] for row in rows), Counter()))
    found = rates(rows, [results[f"is_flagged {row['id']}"] for row in rows])
    print("verify:", ", ".join(f"{key} {value:.3f}" for key, value in found.items()))


if __name__ == "__main__":
    main()
