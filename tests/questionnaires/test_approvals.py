"""Approved answers, and answers that have gone stale."""

import json
import re
from pathlib import Path

import openpyxl
import pytest
from conftest import cli, questions, workbook

from citewell import CitewellError

pytestmark = pytest.mark.slow

AT_REST = "Is customer data encrypted at rest?"
NOTICE, REFUNDS = "How long is the notice period?", "How long do refunds take?"
TERMS = "The notice period is 30 days.\n\nRefunds take 14 days.\n"


def approved(cw, text, name="reviewed.csv"):
    Path(name).write_text("Question,Answer\n" + text, "utf-8")
    return cw.approve(name)


def test_an_approved_answer_serves_the_same_question_and_no_look_alike(cw):
    approved(
        cw, f"{AT_REST},Yes. With AES-256.\nDo you require multi-factor authentication?,Yes\nIs TLS 1.2 enabled?,No"
    )
    same = [
        "is customer data ENCRYPTED at rest",
        "Does the vendor encrypt customer data at rest?",
        "Do you require MFA?",
    ]
    alike = [
        "Is customer data encrypted in transit?",
        "Is customer data encrypted at rest with customer-managed keys?",
        f"{AT_REST} Are the keys rotated?",
        "Is TLS 1.3 enabled?",
        "Is TLS 1.2 disabled?",
    ]
    rows = cw.faq(questions(*same, *alike), "out.json").results
    assert [row.Answer for row in rows] == ["Yes. With AES-256."] * 2 + ["Yes"] + ["-"] * len(alike)
    cited = rows[1].citations[0]
    assert (rows[1].basis, cited.source, cited.place.row) == ("approved", "reviewed.csv (approved)", 2)
    assert (cw.ask(AT_REST).basis, cw.ask(AT_REST).yes_no) == ("approved", "yes")


def test_the_latest_approval_wins_and_can_be_removed(cw):
    approved(cw, f"{AT_REST},No")
    assert "replaces" in approved(cw, f"{AT_REST},Yes", "later.csv").warnings[0]
    assert (cw.ask(AT_REST).text, [each.source for each in cw.documents()]) == ("Yes", ["later.csv (approved)"])
    cw.remove("later.csv", purge=True)
    assert (cw.ask(AT_REST).status, cw.history()[1].text) == ("no_answer", "[purged]")


def test_what_cannot_be_reused_is_skipped_with_its_reason(cw):
    rows = (
        "Do you sell data?,\nDo you host?,N/A\nWho is the DPO?,TBD\nIs SSO free?,Yes\nIs SSO free?,No\nDo you log?,Yes"
    )
    report = approved(cw, rows)
    assert (report.approved, [each.source for each in report.skipped]) == (
        1,
        ["row 2", "row 3", "row 4", "row 5, row 6"],
    )
    with pytest.raises(CitewellError, match="no answer to approve"):
        approved(cw, "Do you sell data?,")


def test_if_so_is_approved_with_its_own_row_before(cw):
    approved(
        cw, 'Do you test backups?,Yes\n"If so, how often?",Weekly\nDo you train staff?,Yes\n"If so, how often?",Yearly'
    )
    asked = "Do you train staff?", "If so, how often?", "Do you rotate keys?", "If so, how often?"
    assert [row.Answer for row in cw.faq(questions(*asked), "out.json").results] == ["Yes", "Yearly", "-", "-"]


def test_a_text_list_of_questions_and_answers_can_be_approved():
    Path("list.txt").write_text(
        "Q: Where is the office?\nA: In Leeds,\nby the station.\n\nQ: Is there parking?\nA: No.\n"
    )
    assert "Approved 2 answers" in cli("approve", "list.txt").stdout
    assert "In Leeds, by the station." in cli("ask", "Where is the office?").stdout


def test_a_reviewers_note_does_not_cut_an_answer_from_its_quote(knowing):
    cw = knowing({"terms.txt": TERMS})
    cw.faq(questions(NOTICE), "out.json")
    cw.approve(workbook([["Question", "Answer", "Notes"], [NOTICE, "30 days", "Confirmed by HR"]]))
    assert cw.ask(NOTICE).text == "30 days. Confirmed by HR"
    knowing({"terms.txt": TERMS.replace("30", "60")})
    assert (cw.ask(NOTICE).text, len(cw.recheck("in.xlsx").stale)) == ("60 days", 1)


def test_an_approved_answer_is_not_reused_once_its_quote_has_changed(knowing):
    cw = knowing({"terms.txt": TERMS})
    cw.faq(questions(NOTICE), "out.json")
    cw.approve("out.json")
    assert [cited.source for cited in cw.ask(NOTICE).claims[0].citations] == ["terms.txt", "out.json (approved)"]
    knowing({"terms.txt": TERMS.replace("30", "60")})
    answer = cw.ask(NOTICE)
    assert (answer.text, answer.basis, "was not reused" in answer.warnings[0]) == ("60 days", "documents", True)


@pytest.mark.parametrize("output", ["out.json", "out.csv", "out.xlsx"])
def test_recheck_gives_the_old_and_the_new_wording(knowing, output):
    cw = knowing({"terms.txt": TERMS, "office.txt": "The office is in Leeds."})
    cw.faq(questions(NOTICE, REFUNDS, "Where is the office?"), output, evidence=output != "out.xlsx")
    assert (cw.recheck(output).current, cw.recheck(output).stale) == (3, [])
    Path("docs/office.txt").unlink()
    knowing({"terms.txt": "Welcome.\n\n" + TERMS.replace("30", "60").replace("take 14", "take\n14")})
    report = cw.recheck(output)
    assert [(each.question, each.status, each.changes[0].old, each.changes[0].new) for each in report.stale] == [
        (NOTICE, "changed", "The notice period is 30 days.", "The notice period is 60 days."),
        ("Where is the office?", "gone", "The office is in Leeds.", None),
    ]
    shown = cli("recheck", output).stdout
    assert ("Now: The notice period is 60 days." in shown, "2 stale, 1 current" in shown) == (True, True)


@pytest.mark.parametrize("draft", ["draft.xlsx", "draft.csv", "draft.json"])
def test_faq_names_the_stale_answers_that_it_keeps(knowing, draft):
    cw = knowing({"terms.txt": f"{TERMS}\n☑ Customer data is encrypted at rest"})
    cw.faq(questions(NOTICE, REFUNDS, AT_REST), draft)
    assert cw.faq(draft, "early.xlsx", evidence=False).warnings == []
    knowing({"terms.txt": f"{TERMS.replace('30', '60')}\n☐ Customer data is encrypted at rest"})
    report = cw.faq(draft, "customer.xlsx", evidence=False)
    assert report.results[0].Answer == "30 days"
    assert re.match(r"Stale answers were kept in 2 rows \((1, 3|row 2, row 4)\)", report.warnings[0])


def test_recheck_follows_a_renamed_file_and_sees_a_new_exception_before_any_ingest(knowing):
    cw = knowing({"terms.txt": TERMS})
    cw.faq(questions(REFUNDS), "out.json")
    Path("docs/terms.txt").write_text(TERMS.replace("14 days.", "14 days. This does not apply to gift cards."))
    report = cw.recheck("out.json")
    assert ("gift cards" in report.stale[0].changes[0].new, "citewell ingest" in report.warnings[0]) == (True, True)
    Path("docs/terms.txt").unlink()
    knowing({"new.txt": "Hello.\n\n" + TERMS})
    assert cw.recheck("out.json").current == 1


def test_recheck_does_not_vouch_for_a_persons_answer(knowing):
    cw = knowing({"terms.txt": TERMS})
    cw.faq(workbook([["Question", "Answer"], [NOTICE], [REFUNDS]]), "out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    book.active["B2"] = "Two months"
    book.save("out.xlsx")
    report = json.loads(cli("recheck", "out.xlsx", "--json").stdout)
    assert (report["current"], [row for row, _ in report["unchecked"]]) == (1, ["row 2"])


def test_recheck_sees_that_an_approved_answer_was_replaced(cw):
    approved(cw, f"{AT_REST},No")
    cw.faq(questions(AT_REST), "out.json")
    approved(cw, f"{AT_REST},Yes")
    assert [(change.old, change.new) for change in cw.recheck("out.json").stale[0].changes] == [("No", "Yes")]


@pytest.mark.parametrize(
    ("asked", "answer", "before", "now", "given"),
    [
        (NOTICE, "One month", "The notice period is 30 days.", "The notice period is 60 days.", "60 days"),
        (NOTICE, "Two months", "The notice period is 60 days.", "The notice period is 30 days.", "30 days"),
        (AT_REST, "Yes", "We are in Leeds.", "Customer data is not encrypted at rest.", "No"),
        (AT_REST, "Yes", "We are in Leeds.", "Previously data was encrypted at rest, but it is not now.", "No"),
        (AT_REST, "Yes", "We are in Leeds.", "Customer data is encrypted at rest. This was discontinued.", "No"),
        (AT_REST, "Yes", "We are in Leeds.", "Customer data will no longer be encrypted at rest.", "I don't"),
        (AT_REST, "No", "We are in Leeds.", "All customer data is encrypted at rest.", "Yes"),
        (AT_REST, "Yes", "☑ Customer data is encrypted at rest", "☐ Customer data is encrypted at rest", "I don't"),
        ("Where is your head office?", "Leeds", "Welcome.", "Our head office is in Bristol.", "Bristol"),
    ],
)
def test_a_persons_answer_is_set_aside_once_the_documents_contradict_it(knowing, asked, answer, before, now, given):
    approved(cw := knowing({"terms.txt": before}), f"{asked},{answer}")
    assert cw.faq(questions(asked), "out.json").results[0].basis == "approved"
    knowing({"terms.txt": now})
    found, row = cw.ask(asked), cw.faq("in.json", "out.json").results[0]
    why = "The answer in reviewed.csv (approved) was not reused, since terms.txt is newer and contradicts it."
    assert (found.basis, given in found.text, why in found.warnings[0]) == ("documents", True, True)
    assert (row.basis, why in row.remarks) == ("documents", True)
    cw.approve("reviewed.csv")
    assert cw.ask(asked).text == answer


FACTS = [
    ("Who is your insurer?", "Our insurer is {}.", "Allianz", "Hiscox"),
    ("Which bank do you use?", "We bank with {}.", "Coutts", "Barclays"),
    ("Who is the CEO?", "{} is the chief executive.", "Tom Baker", "Anna Weiss"),
    ("Where is customer data hosted?", "Customer data is hosted in {}.", "Virginia", "Frankfurt"),
    ("How long are backups retained?", "Backups are retained for {}.", "45 days", "90 days"),
    ("How many employees do you have?", "We employ {} people.", "120", "85"),
    ("Where is your head office?", "The company is headquartered in {}.", "Leeds", "Bristol"),
    ("Which identity provider do you use?", "Staff sign in through {}.", "Okta", "Entra ID"),
]


def test_one_sentence_of_a_long_file_sets_an_answer_aside_and_its_neighbours_do_not(knowing):
    def bases(version, *others):
        facts = [fact[1].format(fact[version]) for fact in FACTS]
        rooms = [f"Room {number} seats {number + 4} people." for number in range(20)]
        cw = knowing({"facts.md": "\n\n".join(["# Company facts", *facts, *others, *rooms])})
        return cw, [cw.ask(fact[0]).basis == "approved" for fact in FACTS]

    approved(bases(2)[0], "\n".join(f"{asked},{answer}" for asked, _, answer, _ in FACTS))
    unrelated = "Logs are retained for 30 days.", "The CFO is Raj Patel.", "We close on bank holidays."
    assert bases(2, *unrelated)[1] == [True] * 8
    assert bases(3)[1] == [False] * 8
    assert bases(3, "Allianz, Coutts and Tom Baker sent cards from Virginia.")[1] == [False] * 8


def test_a_new_document_can_contradict_an_answer_whose_quote_is_unchanged(knowing):
    cw = knowing({"terms.txt": TERMS})
    cw.faq(questions(NOTICE), "out.json")
    cw.approve("out.json")
    answer = knowing({"update.txt": "The notice period is 60 days."}).ask(NOTICE)
    assert (answer.reason, "update.txt is newer and contradicts it" in answer.warnings[0]) == ("conflict", True)


@pytest.mark.parametrize(
    ("news", "warnings"),
    [
        ("Refunds take 7 days. The probation period is 6 months.", 0),
        ("The notice period is 90 days.", 0),
        ("During the notice period, staff keep their 25 days of holiday.", 1),
    ],
)
def test_an_answer_that_overruled_the_documents_stands_through_other_news(knowing, news, warnings):
    approved(knowing({"terms.txt": TERMS}), f"{NOTICE},90 days")
    answer = knowing({"news.txt": news}).ask(NOTICE)
    assert (answer.text, answer.basis, len(answer.warnings)) == ("90 days", "approved", warnings)


def test_an_answer_that_cannot_be_compared_with_newer_text_on_it_is_set_aside(cw, knowing):
    approved(cw, f"{(asked := 'Wie lang ist die Kündigungsfrist?')},30 Tage")
    assert knowing({"a.txt": "Unser Büro liegt in der Nähe des Bahnhofs von Köln."}).ask(asked).text == "30 Tage"
    answer = knowing({"b.txt": "Die Kündigungsfrist beträgt für alle Mitarbeiter 60 Tage."}).ask(asked)
    assert (answer.status, "cannot compare the two" in answer.warnings[0]) == ("no_answer", True)


def test_an_overruled_sentence_is_no_news_when_its_file_is_edited_or_renamed(either_store, knowing):
    approved(knowing({"terms.txt": TERMS}), f"{NOTICE},90 days")
    assert knowing({"terms.txt": TERMS.replace("14", "7")}).ask(NOTICE).text == "90 days"
    Path("docs/terms.txt").unlink()
    assert knowing({"new.txt": f"Hello.\n\n{TERMS}"}).ask(NOTICE).text == "90 days"
    assert knowing({"new.txt": TERMS.replace("30", "45")}).ask(NOTICE).text == "45 days"


def test_an_older_file_does_not_bring_back_an_answer_that_was_replaced(knowing):
    cw = knowing({"terms.txt": TERMS})
    cw.faq(questions(NOTICE, REFUNDS), "draft.csv")
    approved(cw, f"{NOTICE},90 days")
    assert ("--overrule" in cw.approve("draft.csv").skipped[0].reason, cw.ask(NOTICE).text) == (True, "90 days")
    approved(cw, f"{NOTICE},60 days", "later.csv")
    Path("reviewed.csv").touch()
    with pytest.raises(CitewellError, match='"60 days"'):
        cw.approve("reviewed.csv")
    approved(cw, f"{NOTICE},90 days", "new.csv")
    assert cw.ask(NOTICE).text == "90 days"
    cli("approve", "draft.csv", "--overrule")
    assert cw.ask(NOTICE).text == "30 days"


def test_a_correction_of_a_reused_answer_withdraws_it(cw):
    approved(cw, f"{(full := 'Do you require multi-factor authentication?')},Yes")
    cw.faq(questions("Do you require MFA?"), "draft.csv")
    assert "is withdrawn" in approved(cw, "Do you require MFA?,No", "draft.csv").warnings[0]
    assert (cw.ask("Do you require MFA?").text, cw.ask(full).yes_no != "yes") == ("No", True)


def test_recheck_finds_new_text_that_contradicts_an_answer(knowing):
    cw = knowing({"terms.txt": TERMS})
    cw.faq(questions(NOTICE, REFUNDS), "out.json")
    approved(cw, "Where is your head office?,Leeds")
    knowing({"news.txt": "The notice period is 60 days.\n\nOur head office is in Bristol."})
    stale = [*cw.recheck("out.json").stale, *cw.recheck("reviewed.csv").stale]
    assert [(each.status, each.changes[0].new) for each in stale] == [
        ("contradicted", "The notice period is 60 days."),
        ("contradicted", "Our head office is in Bristol."),
    ]


def test_a_free_rewording_is_reused_and_a_question_on_another_thing_is_not(cw):
    approved(cw, "How long are audit logs retained?,One year")
    asked = (
        "What is the retention period for audit logs?",
        "How long are reports summarizing audit activities retained?",
    )
    assert [row.Answer for row in cw.faq(questions(*asked), "out.json").results] == ["One year", "-"]


def test_the_terminal_names_a_conflict_and_lists_the_gaps_by_topic(knowing):
    knowing({"a.txt": "The notice period is 30 days.", "b.txt": "The notice period is 60 days."})
    Path("form.csv").write_text(f"Topic,Question,Answer\nPeople,{NOTICE},\nSite,Where is the shed?,\n")
    shown = cli("faq", "form.csv").stdout
    assert "1 in conflict, 1 unanswered" in shown
    assert ("People: no. 1" in shown, "Site: no. 2" in shown) == (True, True)
