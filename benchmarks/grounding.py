"""How well `verify` finds unsupported responses, and what gets through when they are replayed as a writer's drafts.

python benchmarks/grounding.py DATA
"""

import re
import tempfile
from collections import Counter
from statistics import mean

from grounding_sets import OWN, PUBLIC, is_unsupported, load_responses, overlaps, rates
from sets import argument_parser

from citewell import Citewell
from citewell.answerers.chat import Writing, Written
from citewell.answerers.written import draft_of
from citewell.evidence.applies import Inquiry
from citewell.evidence.drafts import passed_and_failed, rule_on_draft
from citewell.language.question import parse_question
from citewell.language.words import sentence_spans, words
from citewell.retrieval.unstored import passages_in_text

LINE = re.compile(r"^[ \t]*(?:(?:[-*•]|\d+[.)])[ \t]+)?(.*\w.*)$", re.MULTILINE)


def replay(citewell: Citewell, rows: list[dict]) -> None:
    """Each sentence is a claim that cites every passage. The validator is left out, as if it passed everything."""
    counts = Counter()
    for row in rows:
        response = row["response"]
        spans = [span for line in LINE.finditer(response) for span in sentence_spans(response, *line.span(1))]
        passages = {f"p{number}": passage for number, passage in enumerate(passages_in_text("", row["context"]), 1)}
        claims = [{"text": response[slice(*span)], "passages": [*passages]} for span in spans]
        written = Written(Writing(claims=claims), passages)
        inquiry = Inquiry(parse_question(row["question"]), [*passages.values()])
        rulings = rule_on_draft(citewell._engine.models, inquiry, draft_of(inquiry.question, written))
        passed, failures = passed_and_failed(rulings)
        shown = [span for span in spans if is_among(response[slice(*span)], [ruling.claim.bare for ruling in passed])]
        failed = [span for span in spans if is_among(response[slice(*span)], [each.sentence for each in failures])]
        counts["spans"] += len(row["spans"])
        counts["reached"] += sum(any(overlaps(span, marked) for span in shown) for marked in row["spans"])
        for span in spans:
            if not is_unsupported(row, span):
                counts["shown" if span in shown else "failed" if span in failed else "connecting"] += 1
    claiming = counts["shown"] + counts["failed"]
    print(f"replay: {counts['reached'] / counts['spans']:.1%} of {counts['spans']} unsupported spans reach the user")
    print(f"replay: {counts['failed'] / claiming:.1%} of {claiming} supported sentences are lost")
    print(f"replay: {counts['connecting']} more sentences claim nothing, and are left out")


def is_among(sentence: str, bare_sentences: list[str]) -> bool:
    """Whether one of them is this sentence without its framing, or holds it whole."""
    said = words(sentence)
    for bare in map(words, bare_sentences):
        remaining = iter(said)
        is_bare_form = all(word in remaining for word in bare) and 3 * len(bare) >= len(said)
        if is_bare_form or (len(said) > 4 and " ".join(said) in " ".join(bare)):
            return True
    return False


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--part", choices=["fit", "report"], default="report")
    parser.add_argument("--only", nargs="+", choices=[*PUBLIC, OWN, "replay"], default=[*PUBLIC, OWN, "replay"])
    options = parser.parse_args()
    accuracies = {}
    with tempfile.TemporaryDirectory() as home, Citewell(home) as citewell:
        for name in options.only:
            if name == "replay":
                replay(citewell, load_responses("ragtruth_qa", options.data, options.part))
                continue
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
