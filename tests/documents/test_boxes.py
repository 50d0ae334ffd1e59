"""What a form's boxes say, whatever format they came from."""

import pytest
from conftest import DATA, questions
from loopback import judging, writing
from samples import statements

CHECKLIST = (DATA / "faults/checklist.md").read_text("utf-8")
ISO = "We hold an ISO 27001 certificate."
ASKED = "Do we hold an ISO 27001 certificate?"
UNTICKED = [
    CHECKLIST,
    f"☑ We encrypt customer data at rest.\n☐ {ISO}",
    f"☑ We encrypt customer data at rest. ☐ {ISO}",
    f"[X] We encrypt customer data at rest.\n[  ] {ISO}",
    f"❌ {ISO}",
    f"1. [ ] It was audited in May. {ISO}",
    f"{ISO} ☐",
    f"{ISO} Yes ☐ No ☐",
    f"{ISO} ☐ Yes ☐ No ☒ N/A",
    f"- [ ] Done this year:\n  - {ISO}",
    f'- <input type="checkbox"> {ISO}',
    f"| Control | In place |\n|---|---|\n| {ISO} | ☐ |\n| We encrypt data. | ☑ |",
    f"| Control | Yes | No |\n|---|---|---|\n| {ISO} | | |\n| We encrypt data. | X | |",
    "ISO 27001 certificate held: ________",
    f"{ASKED} Yes / No",
    f"_X_ We encrypt customer data at rest.\n___ {ISO}",
    f"- :white_check_mark: We encrypt data.\n- :x: {ISO}",
    f"- [-] {ISO}",
    f"We encrypt customer data at rest. __X__\n{ISO} _____",
    f"| Done | Control |\n|---|---|\n| ✓ | We encrypt data. |\n| | {ISO} |",
]
DENIED = [
    f"{ISO} Yes ☐ No ☑",
    f"{ASKED} ☐ Yes ☒ No",
    f"{ASKED} ( ) Yes (x) No",
    f"{ASKED}  ○ Yes  ● No",
    f"{ASKED}\n  ○ Yes\n  ● No",
    f"{ASKED}  Yes ___  No _X_",
    f"{ISO}\n\nYes ☐ No ☑",
    f"{ISO}\n\n- [ ] Yes\n- [x] No",
    f"## {ASKED}\n\n☐ Yes\n☑ No",
    f"Do we encrypt data? Yes ☑ No ☐ {ASKED} Yes ☐ No ☑",
    f"| Control | Reply |\n|---|---|\n| {ISO} | Yes ☐ No ☑ |",
    f"| Control | Yes | No |\n|---|---|---|\n| {ISO} | ☐ | ☑ |",
    f"| Control | Yes | No |\n|---|---|---|\n| {ISO} | | X |",
]
TICKED = [
    f"- [x] {ISO}\n- [ ] We encrypt customer data at rest.",
    f"☐ We encrypt customer data at rest. ☒ {ISO}",
    f"{ASKED} Yes ☑ No ☐",
    f"{ASKED} ● Yes ○ No",
    f"{ISO}\n\n☑ Yes\n☐ No",
    f"| Control | In place |\n|---|---|\n| {ISO} | ☑ |\n| We encrypt data. | ☐ |",
    f"| Control | Yes | No |\n|---|---|---|\n| {ASKED} | X | |\n| Do we encrypt data? | | X |",
]


def verdicts(cw):
    """Those of ask, faq and verify."""
    row = cw.faq(questions("Do you hold an ISO 27001 certificate?")).results[0]
    return cw.ask(ASKED).yes_no, row.Answer.partition(".")[0], cw.verify(ISO).supported


@pytest.mark.parametrize("form", UNTICKED)
def test_what_is_not_ticked_supports_nothing(knowing, form):
    assert verdicts(knowing({"form.md": form})) == (None, "-", False)


@pytest.mark.parametrize("form", DENIED)
def test_a_ticked_no_is_a_no(knowing, form):
    cw = knowing({"form.md": form})
    assert verdicts(cw) == ("no", "No", False)
    assert any(box in cw.ask(ASKED).claims[0].citations[-1].quote for box in "☑☒●xX")


@pytest.mark.parametrize("form", TICKED)
def test_what_is_ticked_is_a_yes_whose_quote_has_the_box(knowing, form):
    cw = knowing({"form.md": form})
    assert verdicts(cw) == ("yes", "Yes", True)
    assert any(box in cw.ask(ASKED).claims[0].citations[-1].quote for box in "☑☒●xX")


def test_the_closest_text_shows_the_empty_box(knowing):
    assert f"[ ] {ISO}" in knowing({"checklist.md": CHECKLIST}).ask(ASKED).leads[0].text


@pytest.mark.parametrize(
    "form",
    [
        "Payment method: ☐ Card ☑ Bank transfer ☐ Cash",
        "Payment method: Card ☐ Bank transfer ☑ Cash ☐",
        "Payment method: Card ☐ Bank transfer ☑ Cash ☐ (tick one)",
        "Payment method:\n\n- [ ] Card\n- [x] Bank transfer\n- [ ] Cash",
    ],
)
def test_only_the_ticked_option_is_given(knowing, form):
    cw = knowing({"order.md": form})
    text = cw.ask("What is the payment method?").text
    assert "Bank transfer" in text
    assert "Card" not in text.replace("[ ] Card", "")
    (claim,) = cw.verify("The payment method is card.").claims
    assert claim.label == ("not_found" if "\n" in form else "contradicted")


def test_a_checklist_of_steps_is_given_with_its_boxes(knowing):
    cw = knowing({"release.md": "To publish a release:\n\n- [ ] Run the tests\n- [ ] Tag the commit\n- [ ] Upload it"})
    assert "[ ] Tag the commit" in cw.ask("How do I publish a release?").text


def test_an_empty_field_gives_no_value(knowing):
    cw = knowing({"lease.txt": "The lease starts on ____.\n\nThe monthly rent is $900, payable to ____ in advance."})
    assert cw.ask("When does the lease start?").status == "no_answer"
    assert "$900" in cw.ask("How much is the monthly rent?").text


def test_a_chat_model_cannot_rest_a_claim_on_an_empty_box(opened, server):
    server.script(Writing=writing(ISO, yes_no="yes"), Judging=judging(overrules=True))
    answer = opened({"checklist.md": CHECKLIST}).ask(ASKED)
    assert (answer.status, "unticked box" in answer.remarks) == ("no_answer", True)
    graded = str(server.told("Grading"))
    assert "We encrypt customer data" in graded
    assert graded.count(ISO) == graded.count(f"[ ] {ISO}") > 0


@pytest.mark.parametrize(
    "text",
    [
        "Read grid[ ] and row[x] first.",
        "Logs are kept for [X] days.",
        "The duties are (ix) audits and (x) reports.",
        "■ Backups run nightly.",
        "❌ Never share your password.",
        "Pay within ___ days of the invoice.",
        "☑ No smoking is allowed.",
        "```\nitems = [ ]\n```",
    ],
)
def test_other_brackets_and_bullets_are_no_empty_boxes(text):
    assert [each.state for each in statements("markdown", text)] == ["yes"]


@pytest.mark.parametrize("before", [ISO, f"☑ {ISO}", f"- [x] {ISO}"])
def test_an_answer_is_stale_once_its_box_is_empty(knowing, before):
    cw = knowing({"form.md": before})
    output = cw.faq(questions("Do you hold an ISO 27001 certificate?")).output
    knowing({"form.md": f"☐ {ISO}"})
    assert [change.new for stale in cw.recheck(output).stale for change in stale.changes] == [f"☐ {ISO}"]


@pytest.mark.parametrize(
    ("format_name", "form"),
    [
        ("csv", f"Control,Done\nWe encrypt our data.,x\n{ISO},\n"),
        ("csv", f"Control,Implemented\nWe encrypt our data.,√\n{ISO},–\n"),
        ("html", f'<ul><li><span class="material-icons">close</span> {ISO}</ul>'),
        ("csv", f"No.,Control,Owner,In place\n1,{ISO},Ann,\n2,We encrypt our data.,Bo,✓\n"),
        ("html", f"<table><tr><td>Control<td>Held<tr><td>We encrypt our data.<td>✓<tr><td>{ISO}<td></table>"),
        ("html", f'<ul><li><i class="fa fa-check"></i> We encrypt our data.<li><i class="fa fa-times"></i> {ISO}</ul>'),
        ("html", f'<table><tr><th>Control<th>Held<tr><td>{ISO}<td><i class="bi bi-x-circle"></i></table>'),
    ],
)
def test_a_missing_tick_or_a_cross_is_an_empty_box(format_name, form):
    found = statements(format_name, form)
    assert [each.state for each in found if ISO in each.plain] == ["open"]
    assert all(each.state == "yes" for each in found if "encrypt" in each.plain)


def test_a_column_that_marks_some_rows_takes_nothing_from_the_others():
    table = "Product,Price,Colour,New\nKettle,25,red,x\nFan,35,blue,\n"
    assert [each.state for each in statements("csv", table)] == ["yes", "yes"]


def test_a_no_denies_only_its_own_question(knowing):
    fee = "The yearly fee for the hall and for its kitchen is 900 euros."
    cw = knowing({"lines.txt": f"{fee}\nInsured? Yes ☐ No ☑", "line.txt": f"It was audited. {ISO} Yes ☐ No ☑"})
    assert [cw.verify(claim).supported for claim in (fee, ISO)] == [True, False]
