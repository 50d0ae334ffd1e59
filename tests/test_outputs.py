"""No command writes over a person's work without a copy, and none piles up copies of its own."""

import json
import os
import shutil
from pathlib import Path

import openpyxl
import pytest
from conftest import cells, questions, workbook
from forms import EVIDENCE, SELL, SSO, UNKNOWN, VERSION, edited, saved
from forms import known as known

from citewell import CitewellError

pytestmark = pytest.mark.slow

FORM = [["Question", "Answer", "Owner"], [SSO], [SELL], [UNKNOWN]]


def copies():
    return sorted(Path().rglob("*.before-*"))


def answers(name):
    return [row[1] for row in cells(name)[1:]]


def with_a_note_and_a_sheet(name):
    with edited(name) as book:
        book["Form"]["C2"] = "Ask Dana"
        book.create_sheet("Mine")["A1"] = "Call on Friday"


def test_a_note_and_a_sheet_stay_in_the_output_and_in_one_copy(known):
    known.faq(workbook(FORM), "out.xlsx")
    with_a_note_and_a_sheet("out.xlsx")
    reviewed = Path("out.xlsx").read_bytes()
    warnings = known.faq("in.xlsx", "out.xlsx").warnings
    known.faq("in.xlsx", "out.xlsx")
    assert ([path.read_bytes() for path in copies()], str(copies()[0]) in warnings[-1]) == ([reviewed], True)
    assert (cells("out.xlsx")[1], cells("out.xlsx", "Mine")) == (
        [SSO, "Yes. By SAML.", "Ask Dana"],
        [["Call on Friday"]],
    )


def test_what_was_carried_over_is_copied_when_the_input_changes(known):
    known.faq(workbook(FORM), "out.xlsx")
    with_a_note_and_a_sheet("out.xlsx")
    known.faq("in.xlsx", "out.xlsx")
    copies()[0].unlink()
    known.faq(workbook([*FORM, [VERSION]]), "out.xlsx")
    assert (answers("out.xlsx")[-1], cells(copies()[0], "Mine")) == ("1.10", [["Call on Friday"]])


def test_an_answer_in_a_reviewed_output_still_follows_the_documents(knowing):
    cw = knowing({"terms.txt": "The notice period is 30 days."})
    cw.faq(workbook([FORM[0], ["How long is the notice period?"]]), "out.xlsx")
    with_a_note_and_a_sheet("out.xlsx")
    for text, answer in ("The notice period is 45 days.", "45 days"), ("The office is in Leeds.", ""):
        knowing({"terms.txt": text}).faq("in.xlsx", "out.xlsx")
        assert cells("out.xlsx")[1][1:] == [answer, "Ask Dana"]


@pytest.mark.parametrize("second", ["in.json", "other.json"])
def test_two_lists_filled_with_the_default_output_both_survive(known, second):
    known.faq(questions(SSO))
    known.faq(questions(SELL, name=second))
    assert [json.loads(path.read_text())["results"][0]["Question"] for path in copies()] == [SSO]


def test_one_customers_edits_do_not_reach_anothers_file_of_the_same_name(known):
    for customer in "a", "b":
        Path(customer).mkdir()
        known.faq(workbook(FORM, f"{customer}/form.xlsx"))
        assert answers("outputs/form.xlsx")[2] == ""
        with edited("outputs/form.xlsx") as book:
            book["Form"]["B4"] = f"Only for {customer}"
    assert answers(copies()[0])[2] == "Only for a"


@pytest.mark.parametrize("change", ["path", "content", "record"])
def test_a_note_for_one_customer_stays_out_of_the_next_ones_copy(known, change):
    form = [["Question", "Answer", "Comments"], [SSO], [UNKNOWN]]
    known.faq(workbook(form, "acme.xlsx"), "draft.xlsx")
    with edited("draft.xlsx") as book:
        book["Form"]["C3"] = "Acme gets 40% off"
    known.faq("acme.xlsx", "draft.xlsx")
    copies()[0].unlink()
    output = Path("draft.xlsx").rename("mailed.xlsx") if change == "record" else "draft.xlsx"
    beta = workbook([*form, [SELL]], "acme.xlsx") if change == "content" else shutil.copy("acme.xlsx", "beta.xlsx")
    assert "No edits were carried over" in known.faq(beta, output).warnings[-2]
    assert (cells(output)[2][2], cells(copies()[0])[2][2]) == ("", "Acme gets 40% off")


@pytest.mark.parametrize("name", ["out.json", "out.csv", "out.xlsx"])
def test_an_untouched_output_is_not_copied_and_every_other_file_is(known, name):
    for asked in [SSO], [SSO], [SSO, SELL]:
        known.faq(questions(*asked), name)
    assert copies() == []
    touched = [Path(name).read_bytes()[:20], b"my notes"]
    for content in touched:
        known.faq("in.json", saved(name, content))
    assert [path.read_bytes() for path in copies()] == touched


def test_an_edit_that_is_saved_during_the_run_is_kept(known):
    known.faq(workbook(FORM), "out.xlsx")

    def edit(event):
        if event.kind == "row" and event.done == 1:
            with edited("out.xlsx") as book:
                book["Form"]["B2"] = "Only on Pro"

    known.faq("in.xlsx", "out.xlsx", on_event=edit)
    assert [answers(name)[0] for name in ("out.xlsx", *copies())] == ["Only on Pro"] * 2


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_link_to_the_input_is_no_output(examples, link):
    link(saved("in.csv", f"Question,Answer\n{SSO},Yes\n"), "out.csv")
    link("in.csv", "out.html")
    for command, output in (examples.faq, "out.csv"), (examples.evaluate, "out.html"):
        with pytest.raises(CitewellError, match="is the input"):
            command("in.csv", output)


def test_evals_report_replaces_only_its_own(examples):
    saved("a.csv", "Question,Answer\nHow long is the notice period?,30 days\n")
    assert "A copy of it" in examples.evaluate("a.csv", saved("report.html", "mine")).warnings[-1]
    examples.evaluate("a.csv", "report.html", max_error=0.2)
    assert [path.read_text() for path in copies()] == ["mine"]


def test_the_customers_copy_has_the_reviewers_corrections_and_not_their_sheet(known):
    known.faq(workbook(FORM), "out.xlsx")
    with_a_note_and_a_sheet("out.xlsx")
    with edited("out.xlsx") as book:
        book["Form"]["B2"], book["Form"]["B3"] = "Only on Pro", None
    for _ in range(2):
        known.faq("in.xlsx", "out.xlsx", evidence=False)
        assert (answers("out.xlsx"), openpyxl.load_workbook("out.xlsx").sheetnames) == (
            ["Only on Pro", "", ""],
            ["Form"],
        )
    assert len(copies()) == 1


def test_an_answer_taken_out_of_the_input_is_not_taken_for_an_edit(known):
    for answer in "Leeds", "":
        known.faq(workbook([FORM[0], [SSO], [UNKNOWN, answer]]), "out.xlsx")
        assert answers("out.xlsx")[1] == answer
    assert answers(copies()[0])[1] == "Leeds"


def test_a_deleted_answer_stays_out_though_the_evidence_was_deleted_too(known):
    known.faq(workbook(FORM), "draft.xlsx")
    with edited("draft.xlsx") as book:
        book["Form"]["B2"] = None
        del book[EVIDENCE]
    known.faq("draft.xlsx", "customer.xlsx", evidence=False)
    assert answers("customer.xlsx") == ["", "No", ""]


@pytest.mark.parametrize("deleted", ['"Answer": "",', ""])
def test_an_answer_deleted_from_json_stays_out(known, deleted):
    known.faq(questions(SSO, SELL), "draft.json")
    saved("sent.json", Path("draft.json").read_text().replace('"Answer": "Yes. By SAML.",', deleted))
    assert [row.Answer for row in known.faq("sent.json", "customer.json", evidence=False).results] == ["-", "No"]


def test_eval_counts_another_figure_as_wrong(examples):
    saved("a.jsonl", json.dumps({"question": "How long is the notice period?", "answers": ["60 days"]}))
    assert examples.evaluate("a.jsonl").wrong_share.value == 1
