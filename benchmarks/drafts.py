"""What code alone lets through of a chat model's drafts, as if the validator approved of everything.

python benchmarks/drafts.py DATA
"""

import re
import tempfile
from collections import Counter

from grounding_sets import OWN, is_unsupported, load_responses, overlaps
from sets import argument_parser

from citewell import Citewell
from citewell.answerers.chat import Writing, Written
from citewell.answerers.written import draft_of
from citewell.documents.numbered import NumberedText
from citewell.evidence.applies import Inquiry
from citewell.evidence.drafts import passed_and_failed, rule_on_draft
from citewell.evidence.validator import ToJudge, Validator
from citewell.language.question import parse_question
from citewell.language.words import sentence_spans, words
from citewell.retrieval.unstored import passages_in_text

LINE = re.compile(r"^[ \t]*(?:(?:[-*•]|\d+[.)])[ \t]+)?(.*\w.*)$", re.MULTILINE)


def checked(citewell: Citewell, row: dict, claims: list[str], validator: Validator | None = None) -> tuple[list, list]:
    """The claims that are shown, and those that fail. Each cites every sentence of the row's context."""
    text, question = NumberedText(passages_in_text("", row["context"])), row.get("question", "What is the rule?")
    written = Written(Writing(claims=[{"text": claim, "sentences": [*text.sentences]} for claim in claims]), text)
    inquiry = Inquiry(parse_question(question), text.excerpts)
    rulings = rule_on_draft(citewell._engine.models, inquiry, draft_of(inquiry.question, written))
    passed, failures = passed_and_failed(rulings)
    holds = [True] * len(passed)
    if validator and passed:
        judgement = validator.judge(question, [ToJudge(each.shown, each.quotes, each.doubt) for each in passed], [], {})
        holds = judgement.grounded
    pairs = [*zip((each.claim.bare for each in passed), holds, strict=True)]
    failed = [*(each.sentence for each in failures), *(claim for claim, is_held in pairs if not is_held)]
    return [claim for claim, is_held in pairs if is_held], failed


def replayed(citewell: Citewell, row: dict, validator: Validator | None = None) -> Counter:
    """Each sentence of the response is a claim."""
    response = row["response"]
    spans = [span for line in LINE.finditer(response) for span in sentence_spans(response, *line.span(1))]
    passed, failures = checked(citewell, row, [response[slice(*span)] for span in spans], validator)
    shown = [span for span in spans if is_among(response[slice(*span)], passed)]
    failed = [span for span in spans if is_among(response[slice(*span)], failures)]
    supported = (span for span in spans if not is_unsupported(row, span))
    counts = Counter("shown" if span in shown else "failed" if span in failed else "connecting" for span in supported)
    reached = sum(any(overlaps(span, marked) for span in shown) for marked in row["spans"])
    return counts + Counter(spans=len(row["spans"]), reached=reached)


def report_replay(counts: Counter) -> None:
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
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, Citewell(home) as citewell:
        rows = load_responses(OWN, options.data, options.part)
        kinds = ["true" if row["supported"] else row["kind"] for row in rows]
        shown = Counter(kind for kind, row in zip(kinds, rows, strict=True) if checked(citewell, row, [row["text"]])[0])
        print(
            "let through:",
            ", ".join(f"{kind} {shown[kind]} of {count}" for kind, count in Counter(kinds).most_common()),
        )
        responses = load_responses("ragtruth_qa", options.data, options.part)
        report_replay(sum((replayed(citewell, row) for row in responses), Counter()))


if __name__ == "__main__":
    main()
