"""The check's decision on candidates that are made by hand, with no model."""

import pytest

from citewell.answerers.candidate import Candidate, QuotedClaim, Task
from citewell.ask.check import Check
from citewell.confidence.thresholds import Threshold
from citewell.evidence.applies import Inquiry
from citewell.language.question import parse_question
from citewell.retrieval.unstored import passages_in_text

STORAGE = "How much storage is there?"


def candidate(text, score=0.9, kind="value", **fields):
    quote = passages_in_text("a.md", text)[0].statements()[0]
    return Candidate(kind, [QuotedClaim(quote.sentence, [quote])], score, **fields)


def decide(*candidates, question=STORAGE, max_error=0.1):
    task = Task("extract", question, Inquiry(parse_question(question)), [], models=None)
    return Check(task, Threshold(max_error)).decide(candidates)


@pytest.mark.parametrize(
    ("candidates", "conclusion"),
    [
        ([], "no_candidate"),
        ([candidate("There is 5 GB.", score=0)], "no_candidate"),
        ([candidate("There is 5 GB.")], "passed"),
        ([candidate("There is 5 GB.", score=0.3)], "unsure"),
        ([candidate("# Superseded\n\nThere is 5 GB.")], "does_not_apply"),
        ([candidate("There is 5 GB.", value="5 GB"), candidate("There is 5 TB.", 0, value="5 TB")], "contradicted"),
        ([candidate("There is 1 TB.", value="1 TB"), candidate("There is 1000 GB.", value="1000 GB")], "passed"),
        ([candidate("Ann: 5", kind="cell", value="5"), candidate("Ann: 6", kind="cell", value="6")], "ambiguous"),
        ([candidate("Ann: 5", kind="cell", value="5"), candidate("Ann has 6.", value="6")], "contradicted"),
    ],
)
def test_each_finding(candidates, conclusion):
    decision = decide(*candidates)
    assert (decision.conclusion, decision.candidate is not None) == (conclusion, conclusion == "passed")


def test_a_candidate_that_does_not_apply_neither_wins_nor_conflicts():
    old, new = (
        candidate("# Superseded\n\nThere is 5 GB.", 0.99, value="5 GB"),
        candidate("There is 9 GB.", value="9 GB"),
    )
    assert decide(old, new).candidate.text == "There is 9 GB."


def test_only_a_no_may_rest_on_the_questions_figure_in_another_unit():
    findings = [
        decide(candidate("There is 5 GB.", yes_no=each), question="Is there 5 TB?").conclusion for each in ("yes", "no")
    ]
    assert findings == ["unsupported", "passed"]


def test_the_error_rate_sets_the_threshold():
    assert [decide(candidate("There is 5 GB."), max_error=rate).conclusion for rate in (0.1, 0.01)] == [
        "passed",
        "unsure",
    ]


def test_an_exception_joins_the_answer_and_its_quote():
    (claim,) = decide(candidate("There is 5 GB. This does not apply to trials.")).candidate.claims
    assert claim.text == claim.as_claim().citations[0].quote == "There is 5 GB. This does not apply to trials."
