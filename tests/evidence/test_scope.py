import pytest

from citewell.evidence.applies import Inquiry
from citewell.language.question import parse_question
from citewell.retrieval.unstored import passages_in_text

BACKUPS = {
    "a.md": "# Production backup standard\n\nDatabases are backed up every hour. Restores are tested quarterly.",
    "b.md": "# Staging backup standard\n\nDatabases are backed up every week.",
}
LEAVE = {
    "leave.md": "# Handbook\n\n## Annual leave\n\nUnused days can be carried over.\n\n"
    "## Sick leave\n\nTell your manager by 9 am."
}


@pytest.mark.parametrize(
    ("files", "question"),
    [
        (BACKUPS, "Are staging restores tested quarterly?"),
        (BACKUPS, "How often are staging restores tested?"),
        (LEAVE, "Can unused sick days be carried over?"),
    ],
)
def test_a_passage_under_a_sibling_heading_gives_no_answer(knowing, files, question):
    assert knowing(files).ask(question).text == "I don't know."


@pytest.mark.parametrize(("scope", "source"), [("production", "a.md"), ("staging", "b.md")])
def test_each_sibling_answers_for_itself(knowing, scope, source):
    answer = knowing(BACKUPS).ask(f"How often are {scope} databases backed up?")
    assert [citation.source for claim in answer.claims for citation in claim.citations] == [source]


def test_a_verdict_comes_from_the_sibling_that_was_asked_about(knowing):
    answer = knowing(BACKUPS).ask("Are production databases backed up every week?")
    assert answer.yes_no != "yes"
    assert all(citation.source == "a.md" for claim in answer.claims for citation in claim.citations)


def test_two_policies_are_no_siblings():
    (security,) = passages_in_text("a.md", "# Security policy\n\nAll devices are encrypted with AES-256.")
    (laptops,) = passages_in_text("b.md", "# Laptop policy\n\nLaptops are replaced every three years.")
    assert Inquiry(parse_question("Are laptop devices encrypted?"), [security, laptops]).objection(security) is None
