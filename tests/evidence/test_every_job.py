"""A safeguard holds alike for a question, a row, a chat model's answer, `verify` and the tutor."""

import re
from pathlib import Path

import pytest
from conftest import EXAMPLES, questions
from loopback import writing

from citewell.answerers.candidate import ANSWERERS
from citewell.evidence.applies import SAFEGUARDS

LOGS, KEPT = "How long are audit logs kept?", "Audit logs are kept for 90 days."
WEEKLY = "Databases are backed up every week."
SIBLINGS = {"a.md": f"# Staging backups\n\n{WEEKLY}", "b.md": "# Production backups\n\nRestores are tested in May."}
STORAGE = "The Team plan includes {} of storage."


def ask(opened, _server, files, question, _claim):
    return opened(files, model=None).ask(question).status == "answered"


def row(opened, _server, files, question, _claim):
    return opened(files, model=None).faq(questions(question), "out.json", fresh=True).results[0].status == "answered"


def written(opened, server, files, question, claim):
    server.script(Writing=writing(claim, yes_no="yes"))
    answer = opened(files).ask(question)
    return answer.yes_no == "yes" if question.startswith("Do") else answer.status == "answered"


def verify(opened, _server, files, question, claim):
    # With no question, the claim itself must say what it is about.
    claim = claim.replace("Databases", "Production databases") if "production" in question else claim
    return opened(files, model=None).verify(claim).supported


def tutor(opened, server, files, question, claim):
    server.script(Writing=writing(claim))
    explanation = opened(files).explain(question).explanation
    return bool(explanation.claims) and not explanation.conflict


JOBS = ask, row, written, verify, tutor


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize(
    ("files", "question", "claim", "is_given"),
    [
        ({"a.md": f"# Logging\n\n{KEPT}"}, LOGS, KEPT, True),
        ({"a.md": f"# Planned for next year\n\n{KEPT}"}, LOGS, KEPT, False),
        ({"a.md": f"# Superseded\n\n{KEPT}"}, LOGS, KEPT, False),
        ({"a.md": KEPT, "b.md": f"# Superseded\n\n{KEPT.replace('90', '7')}"}, LOGS, KEPT, True),
        (SIBLINGS, "How often are staging databases backed up?", WEEKLY, True),
        (SIBLINGS, "How often are production databases backed up?", WEEKLY, False),
        ({"a.md": KEPT, "b.md": KEPT.replace("90 days", "90 business days")}, LOGS, KEPT, False),
        ({"a.md": KEPT, "b.md": KEPT.replace("90 days", "three months")}, LOGS, KEPT, True),
    ],
    ids=["in force", "planned", "superseded", "replaced", "own heading", "sibling", "other unit", "same period"],
)
def test_every_job_agrees(opened, server, job, files, question, claim, is_given):
    assert job(opened, server, files, question, claim) == is_given


@pytest.mark.parametrize("job", [ask, row, written])
def test_no_job_says_yes_to_another_unit(opened, server, job):
    if job(
        opened,
        server,
        {"a.md": STORAGE.format("5 GB")},
        "Does the Team plan include 5 TB of storage?",
        STORAGE.format("5 GB"),
    ):
        assert opened({}, model=None).history(1)[0].yes_no == "no"


def test_the_examples_in_the_docs_work(knowing):
    """A safeguard and an answerer, each added as the page on architecture shows."""
    cw = knowing({"a.md": f"# Draft\n\n{KEPT}", "b.md": "# Help desk\n\nWrite to help@example.org when you are stuck."})
    before = [cw.ask(each).text for each in (LOGS, "help desk mail")]
    examples = re.findall(
        r"```python\n(.*?)```", Path(EXAMPLES.parent.parent, "docs/architecture.md").read_text(), re.S
    )
    with pytest.MonkeyPatch.context() as patch:
        known = dict(SAFEGUARDS), dict(ANSWERERS)
        patch.setattr("citewell.evidence.applies.SAFEGUARDS", known[0])
        patch.setattr("citewell.answerers.candidate.ANSWERERS", known[1])
        for code in examples:
            exec(f"from citewell.evidence.applies import *\n{code}", {})
        after = [cw.ask(each) for each in (LOGS, "help desk mail")]
    assert (before[0], "the closest text is only a draft" in after[0].remarks) == ("90 days", True)
    assert (after[1].text, after[1].score) == ("help@example.org", 0.99)
