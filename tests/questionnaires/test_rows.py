"""What a questionnaire's row may be answered with."""

from pathlib import Path

import pytest
from conftest import questions
from loopback import judging, writing

from citewell import Citewell, CitewellError

POLICY = """# Acme security policy

## Encryption

Acme encrypts all customer data at rest with AES-256.

## Recovery

Acme maintains a documented disaster recovery plan. The disaster recovery plan is tested annually.

## Access

Acme will enforce multi-factor authentication for all staff.

Acme does not allow shared accounts.

## Devices

Customers are responsible for installing antivirus software on workstations.

## Logs

Audit logs are retained for [NUMBER] days.

## Staff

Acme performs background checks on all employees.

Staff should complete security awareness training.

Access rights are reviewed quarterly.

## Payment

We do not accept:

- cheques
- cryptocurrency

## Backups

Backups are taken daily.

## Leaving

If a customer does not reply within 30 days, Acme deletes the customer's data.

## Subcontractors

Subcontractor Insurance Agreements. Each one is kept by the legal team.

## Employee work equipment

All employee workstations are owned by Acme.

## Planned for next year

Laptops are encrypted.
"""
AT_REST, PLAN = "Do you encrypt customer data at rest?", "Do you have a disaster recovery plan?"


@pytest.fixture(scope="module")
def policy(examples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("policy")
    (folder / "policy.md").write_text(POLICY)
    with Citewell(folder / "home") as citewell:
        citewell.ingest(folder / "policy.md")
        yield citewell


@pytest.fixture
def fill(policy):
    return lambda *asked: policy.faq(questions(*asked), "out.json").results


@pytest.mark.parametrize(
    "question",
    [AT_REST, "Does the vendor encrypt our data at rest?", "The supplier must encrypt customer data at rest."],
)
def test_a_supported_row_gets_yes_and_its_quote(fill, question):
    (row,) = fill(question)
    assert row.Answer == "Yes. Acme encrypts all customer data at rest with AES-256."
    assert [cited.quote for cited in row.citations] == ["Acme encrypts all customer data at rest with AES-256."]


def test_a_denial_gets_no_and_silence_gets_nothing(fill):
    denied, silent, alike = fill(
        "Do you allow shared accounts?", "Do you run a bug bounty?", "Do you encrypt data in transit?"
    )
    assert (denied.Answer, silent.Answer, alike.Answer) == ("No. Acme does not allow shared accounts.", "-", "-")


@pytest.mark.parametrize(
    ("question", "remark"),
    [
        ("Do you enforce multi-factor authentication for staff?", "will or should"),
        ("Do staff complete security awareness training?", "will or should"),
        ("Do you install antivirus software on workstations?", "another party's duty"),
        ("Are audit logs retained?", "placeholder"),
        ("How long are audit logs retained?", ""),
        ("Are laptops encrypted?", "only planned"),
    ],
)
def test_a_plan_a_customers_duty_and_a_blank_are_no_answer(fill, question, remark):
    (row,) = fill(question)
    assert (row.status, row.Answer) == ("no_answer", "-")
    assert remark in row.remarks


@pytest.mark.parametrize(
    ("question", "supported", "missing"),
    [
        ("Do you encrypt customer data at rest and in transit?", "AES-256", "in transit"),
        ("Do you perform background checks on employees and contractors?", "all employees", "contractors"),
        (f"{PLAN} Do you carry cyber insurance?", "disaster recovery plan", "cyber insurance"),
        (f"{AT_REST} If so, how often are the keys rotated?", "AES-256", "keys rotated"),
        ("Do you perform background checks? This must include drug screening.", "all employees", "drug screening"),
        ("Do you perform background checks (if so, are they repeated)?", "all employees", "repeated"),
        ("Do you perform background checks, such as credit checks, on all contractors?", "", ""),
        ("Do you encrypt customer data, i.e. at rest and in transit?", "", ""),
        ("Do you perform background checks annually?", "", ""),
        ("Are backups encrypted?", "", ""),
        ("Do you accept cryptocurrency?", "", ""),
    ],
)
def test_a_row_that_is_covered_in_part_gets_no_plain_yes(fill, question, supported, missing):
    (row,) = fill(question)
    assert row.Answer == ("No. We do not accept: cryptocurrency" if "cryptocurrency" in question else "-")
    if missing:
        covered, _, gap = row.remarks.partition("Missing:")
        assert (covered.startswith("Partial."), supported in covered, missing in gap) == (True, True, True)


def test_a_negation_in_a_condition_denies_nothing(fill):
    (row,) = fill("At the end of the contract, is the customer's data deleted?")
    assert row.Answer.startswith("Yes. If a customer does not reply")


def test_a_run_in_title_is_not_quoted_as_a_statement(fill):
    (row,) = fill("Do you have insurance agreements with subcontractors?")
    assert [cited.quote for cited in row.citations] == ["Each one is kept by the legal team."]


def test_a_bare_label_is_answered_only_from_text_that_names_it(fill):
    named, unnamed = fill("Backup frequency", "Employee Work Locations (all)")
    assert ("daily" in named.Answer, unnamed.Answer) == (True, "-")


@pytest.mark.slow
def test_a_filled_row_shows_the_plainest_sentence_before_the_checkers_own(tmp_path):
    aside, plain = "Lost keys are reported at once.", "Physical security is enforced with smart locks."
    (tmp_path / "site.md").write_text(f"# Physical security controls\n\n{aside} {plain}")
    with Citewell(tmp_path / "site") as citewell:
        citewell.ingest(tmp_path / "site.md")
        (row,) = citewell.faq(questions("Do you have physical security controls?"), "out.json").results
    assert row.Answer.startswith(f"Yes. {plain}")


def test_a_row_whose_parts_are_all_covered_answers_each(fill):
    (row,) = fill(f"{PLAN} If so, how often is it tested? Please attach it.")
    assert row.Answer.startswith("Yes.")
    assert "?" not in row.Answer
    assert ("annually" in row.Answer, 'Left for a person: "Please attach it."' in row.remarks) == (True, True)


def test_whether_it_can_be_handed_over_is_left_for_a_person(fill):
    (row,) = fill(f"{PLAN} Is it available upon request?")
    assert (row.Answer[:4], 'Left for a person: "Is it available upon request?"' in row.remarks) == ("Yes.", True)


@pytest.mark.parametrize("asked", ["If so, which algorithm?", "If yes, what cipher?", "If so, which?"])
def test_a_bare_which_is_not_answered_with_the_companys_name(fill, asked):
    row = fill(AT_REST, asked)[1]
    assert row.Answer == "-" or "AES-256" in row.Answer


def test_a_note_has_no_words_that_point_at_other_text(knowing):
    cw = knowing({"a.md": "# Backups\n\nBackups run daily. Additionally, all backups are encrypted (see section 4)."})
    (row,) = cw.faq(questions("Are backups encrypted?"), "out.json").results
    assert (row.Answer, row.citations[0].quote[:12]) == ("Yes. All backups are encrypted.", "Additionally")


def test_a_chat_model_is_told_the_style_and_writes_again_what_is_too_long(opened, server):
    long, short = "Acme encrypts all customer data at rest with AES-256.", "We encrypt customer data at rest."
    server.script(Writing=[writing(long, yes_no="yes"), writing(short, yes_no="yes")])
    asked = questions(f"{AT_REST} (max. 40 characters)")
    (row,) = opened({"policy.md": POLICY}).faq(asked, "out.json", style="Warm").results
    first, second = server.told("Writing")
    assert (row.Answer, first["style"], first["limit"]) == (f"Yes. {short}", "Warm", "40 characters")
    assert "longer than" in second["rejected"][0]["reason"]


@pytest.mark.slow
def test_a_style_needs_a_chat_model(policy):
    with pytest.raises(CitewellError, match="needs a chat model"):
        policy.faq(questions(AT_REST), "out.json", style="Warm")


@pytest.mark.parametrize(("verdicts", "basis"), [((True, False), "approved"), ((False, False), "documents")])
def test_the_validator_decides_whether_other_words_ask_the_same(opened, server, verdicts, basis):
    cw = opened({"policy.md": POLICY})
    Path("old.csv").write_text(f"Question,Answer\n{AT_REST},Yes")
    cw.approve("old.csv")
    server.script(Comparing=dict(zip(("q1", "q2"), verdicts, strict=True)))
    assert cw.ask("Is our data encrypted while it is at rest?").basis == basis


def test_a_longer_period_is_no_yes(fill):
    assert fill("Is the disaster recovery plan tested quarterly?")[0].Answer in (
        "-",
        "No. The disaster recovery plan is tested annually.",
    )


def test_a_shorter_period_meets_the_one_asked_for(fill):
    assert (
        fill("Are access rights reviewed at least annually?")[0].Answer == "Yes. Access rights are reviewed quarterly."
    )


def test_a_pronoun_stands_for_the_subject_of_the_row_before(fill):
    rows = fill("Do you have a whistleblowing hotline?", "Is it tested annually?", PLAN, "Is it tested annually?")
    assert [row.Answer[:3] for row in rows] == ["-", "-", "Yes", "Yes"]


def test_if_so_is_read_with_the_row_before(fill):
    rows = fill(
        PLAN, "If so, how often is it tested?", "If not, why not?", "Do you allow shared accounts?", "If so, describe."
    )
    assert [row.Answer for row in rows][1:3] == ["annually", "-"]
    assert "the row before is answered Yes" in rows[2].remarks
    assert (rows[4].Answer, "the row before is answered No" in rows[4].remarks) == ("-", True)


def test_a_chat_model_cannot_turn_a_plan_or_a_part_into_yes(opened, server):
    cw = opened({"policy.md": POLICY})
    server.script(Writing=writing("Acme will enforce multi-factor authentication for all staff.", yes_no="yes"))
    planned = cw.faq(questions("Do you enforce multi-factor authentication?"), "out.json").results[0]
    assert (planned.Answer, "will or should" in server.told("Judging")[0]["doubts"][-1]) == ("-", True)
    server.script(
        Writing=writing("Acme encrypts all customer data at rest with AES-256.", yes_no="yes"),
        Judging=lambda data: judging(missing="in transit" * ("transit" in data["question"]))(data),
    )
    whole, part = cw.faq(questions(AT_REST, "Do you encrypt customer data at rest and in transit?"), "out.json").results
    assert (whole.Answer[:9], part.Answer, part.remarks[:8]) == ("Yes. Acme", "-", "Partial.")


def test_a_chat_models_verdict_stays_when_the_row_goes_on_to_ask_how(opened, server):
    server.script(Writing=writing("Acme encrypts all customer data at rest with AES-256.", yes_no="yes"))
    rows = questions(f"{AT_REST} If so, what algorithm is used?", "What algorithm encrypts data at rest?")
    assert [row.Answer[:4] for row in opened({"policy.md": POLICY}).faq(rows, "out.json").results] == ["Yes.", "Acme"]
