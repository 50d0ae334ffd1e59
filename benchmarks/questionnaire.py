"""Wrong share, coverage and evidence of `Citewell.faq` with no chat model.

python benchmarks/questionnaire.py DATA [SET ...]
"""

import json
from collections import Counter
from pathlib import Path

from accuracy import examined, report_curve, report_kinds, summary
from questionnaire_sets import filled, load_questionnaire
from sets import argument_parser, indexed

from citewell import Answer
from citewell.evaluation.results import share_of


def has_evidence(row: dict, answer: Answer) -> bool:
    quotes = [claim.citations[-1].quote for claim in answer.claims]
    shown = [" ".join(text.split()) for text in [*quotes, *(lead.text for lead in answer.leads)]]
    marked = [" ".join(entry["quote"].split()) for entry in row["evidence"]]
    return any(text in quote or quote in text for text in shown for quote in marked)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("sets", nargs="*", default=["customer"])
    parser.add_argument("--save", type=Path, help="a folder for every answer, as JSON")
    options = parser.parse_intermixed_args()
    for name in options.sets:
        docs, rows = load_questionnaire(name, options.data)
        with indexed(docs) as citewell:
            everything = list(zip(rows, filled(citewell, rows, workers=1), strict=True))
            trials = examined(citewell, rows, as_rows=True)
        if options.save:
            saved = [[row, answer.model_dump(mode="json")] for row, answer in everything]
            (options.save / f"{name}.json").write_text(json.dumps(saved), "utf-8")
        results = [(row, answer) for row, answer in everything if row["answerable"] is not None]
        print(f"{name}: {len(results)} rows")
        summary("all", results)
        report_curve(trials)
        report_kinds(results)
        found = [has_evidence(row, answer) for row, answer in results if row["answerable"]]
        print(f"  evidence among the quotes or the closest text: {share_of(sum(found), len(found))}")
        print("  refusals:", dict(Counter(answer.reason for _, answer in results if answer.reason)))
        arguable = Counter(answer.reason or "filled" for row, answer in everything if row["answerable"] is None)
        print("  partly covered or arguable rows:", dict(arguable), flush=True)


if __name__ == "__main__":
    main()
