"""How often an approved answer is reused for the same question in other words, and for one that only looks alike.

python benchmarks/reuse.py DATA
"""

import json
import tempfile
from pathlib import Path

from scoring import read_rows
from sets import OWN, argument_parser

from citewell import Citewell
from citewell.answerers.same_question import find_approval
from citewell.evaluation.results import share_of


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--part", choices=["fit", "report"], default="report")
    groups = read_rows(OWN / "question_pairs.jsonl")[parser.parse_args().part == "report" :: 2]
    with tempfile.TemporaryDirectory() as home, Citewell(home) as citewell:
        Path(home, "approved.json").write_text(json.dumps(groups), "utf-8")
        citewell.approve(Path(home, "approved.json"))

        def reused(question: str) -> str | None:
            approval = find_approval(citewell._engine.models, None, citewell._engine.approvals, question)
            return approval and approval.question

        for label, at in ("light rewordings", 0), ("free rewordings", 1):
            found = [reused(group["same"][at]) == group["question"] for group in groups]
            print(f"{label} reused: {share_of(sum(found), len(found))}")
        mistaken = [reused(other) == group["question"] for group in groups for other in group["different"]]
        print(f"look-alikes reused: {share_of(sum(mistaken), len(mistaken))}")


if __name__ == "__main__":
    main()
