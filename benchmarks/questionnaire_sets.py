"""The labelled questionnaires, and their answers by `Citewell.faq`."""

import json
import tempfile
from pathlib import Path

from scoring import read_rows
from sets import OWN, QuestionSet

from citewell import Answer, Citewell

FITTED = "security", "college", "payments", "hecvat"


def load_questionnaire(name: str, data: Path) -> QuestionSet:
    policies = data / "questionnaire/policies"
    if name == "customer":
        return QuestionSet(policies, read_rows(data / "questionnaire/customer-security-key.jsonl"))
    if name != "hecvat":
        return QuestionSet(OWN / name / "docs", read_rows(OWN / name / "questionnaire.jsonl"))
    # The key holds only ids and line numbers, so that neither the workbook nor the policies are copied.
    with tempfile.TemporaryDirectory() as home, Citewell(home) as citewell:
        asked = {
            each.ref: each.question for each in citewell.preview(data / "questionnaire/hecvat-4.1.4.xlsx").questions
        }
    lines = {file.name: file.read_text("utf-8").split("\n") for file in policies.iterdir()}
    rows = [
        row
        | {"question": asked[row["id"]], "points": []}
        | {"evidence": [{"doc": doc, "quote": lines[doc][line - 1].strip(" *")} for doc, line in row["evidence"]]}
        for row in read_rows(OWN / "hecvat_key.jsonl")
        if row["id"] in asked and row["kind"] == "yesno"
    ]
    return QuestionSet(policies, rows)


def filled(citewell: Citewell, rows: list[dict], **options) -> list[Answer]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.json").write_text(json.dumps([row["question"] for row in rows]), "utf-8")
        report = citewell.faq(Path(folder, "in.json"), Path(folder, "out.json"), fresh=True, **options)
    if failed := [result.remarks for result in report.results if result.status == "error"]:
        raise SystemExit(failed[0])
    answers = {entry.question: entry for entry in reversed(citewell.history(len(rows)))}
    return [answers[row["question"]] for row in rows]
