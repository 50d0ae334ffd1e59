"""What code decides about a chat model's draft, and what the validator does."""

import re

import pytest
from conftest import cli
from loopback import approving_everything, citing, judging, writing

from citewell.server.chat_text import as_markdown

POLICY = {
    "policy.md": """# Access policy

MFA is required to access production environments. Contractors do not get access to customer data.

Maria Keller approves each new administrator. Accounts are locked after 5 failed attempts.

Penetration tests are run every year by an outside firm. Rotate a key with `vault rotate --all`.

Logs are kept for 400 days.
"""
}
CORNERS = "lower right", "lower left", "top left", "top right"
TESTS = "Penetration tests are run every year by an outside firm."


@pytest.mark.parametrize("validator", [approving_everything, judging(overrules=True)], ids=["careless", "lenient"])
@pytest.mark.parametrize(
    ("lie", "cited"),
    [
        ("Accounts are locked after 3 failed attempts.", "locked"),
        ("Accounts are locked after three failed attempts.", "locked"),
        ("Logs are kept for at least 400 days.", "Logs"),
        ("Logs are kept for 400 days or more.", "Logs"),
        ("Accounts are never locked after 5 failed attempts.", "locked"),
        ("Penetration tests are run every month by an outside firm.", "Penetration"),
        ("Maria Weber approves each new administrator.", "Keller"),
        ("Contractors get access to customer data.", "Contractors"),
        ("MFA is not required to access production environments.", "MFA"),
        ("Accounts are locked after 5 failed attempts, and the manager is told.", "locked"),
        ("Accounts are locked and deleted after 5 failed attempts.", "locked"),
        ("Penetration tests are run every year by an outside firm because insurers demand it.", "Penetration"),
        ("Accounts are locked after 5 failed attempts, see https://example.org/terms.", "locked"),
        ("Rotate a key with `vault rotate --force`.", "Rotate"),
        ("Departing staff receive a farewell bonus.", "Contractors"),
    ],
)
def test_no_validator_can_pass_a_changed_or_added_fact(opened, server, validator, lie, cited):
    server.script(Writing=writing((lie, cited)), Judging=validator)
    answer = opened(POLICY).ask("What are the rules on access?")
    assert (answer.status, answer.reason, answer.attempts, answer.claims) == ("no_answer", "unsupported", 3, [])
    assert lie not in answer.model_dump_json()


@pytest.mark.parametrize(
    ("question", "claim", "yes_no"),
    [
        ("Do contractors get access to customer data?", "Contractors do not get access to customer data.", "yes"),
        ("Is MFA required to access production?", "MFA is required to access production environments.", "no"),
    ],
)
def test_no_validator_can_pass_a_verdict_that_its_own_claim_denies(opened, server, question, claim, yes_no):
    server.script(Writing=writing(claim, yes_no=yes_no), Judging=judging(overrules=True))
    assert opened(POLICY).ask(question).reason == "unsupported"


def test_a_true_claim_passes_beside_quotes_that_look_alike(opened, server):
    steps = [f"Fold the {corner} corner toward the centre, along the bias." for corner in CORNERS]
    claim = "Fold the top right corner toward the centre, keeping to the bias."
    server.script(Writing=writing((claim, "Fold")), Judging=judging(overrules=True))
    assert opened({"a.md": " ".join(steps)}).ask("What is done with the top right corner?").text == claim


def test_a_verdict_in_other_words_is_the_validators_to_judge(opened, server):
    claim = "MFA is required to access production environments."
    server.script(Writing=writing(claim, yes_no="yes"), Judging=judging(overrules=True))
    answer = opened(POLICY).ask("Do I need 2FA to get into production?")
    assert (answer.text, answer.yes_no, answer.confidence) == (f"Yes. {claim}", "yes", "HIGH")


@pytest.mark.parametrize(("overrules", "status"), [(True, "answered"), (False, "no_answer")])
def test_a_local_doubt_is_told_to_the_validator_which_settles_it(opened, server, overrules, status):
    claim = "Audit logs are kept for 90 days."
    server.script(Writing=writing(claim), Judging=judging(overrules=overrules))
    assert opened({"a.md": f"# Planned for next year\n\n{claim}"}).ask("How long are logs kept?").status == status
    assert "plan" in server.told("Judging")[0]["claims"]["c1"]["doubt"]


@pytest.mark.parametrize(
    ("text", "claim"),
    [
        ("Should the audit detect a fault, the owner is told within a day.", "The owner is told within a day."),
        ("Faults go to [Owner name]. The owner is told within a day.", "The owner is told within a day."),
    ],
)
def test_a_condition_is_no_plan_and_a_placeholder_nearby_is_no_flaw(opened, server, text, claim):
    server.script(Writing=writing(claim))
    assert opened({"a.md": text}).ask("How soon is the owner told of a fault?").text == claim


@pytest.mark.parametrize(
    ("question", "claim", "status"),
    [
        (
            "After how many failed attempts is an account locked?",
            "Accounts are locked after 5 failed attempts.",
            "answered",
        ),
        ("How long is a locked account kept?", "Accounts are locked after 5 failed attempts.", "no_answer"),
    ],
)
@pytest.mark.parametrize("validator", [approving_everything, judging(addresses_other=True)], ids=["denial", "decoy"])
def test_behind_a_careless_validator_the_local_models_must_agree(opened, server, validator, question, claim, status):
    server.script(Writing=writing(claim), Judging=validator)
    answer = opened(POLICY).ask(question)
    assert answer.status == status
    assert "approved what is plainly wrong" in answer.warnings[0]


def test_a_validator_that_was_caught_twice_is_not_believed_when_it_passes_by_chance(opened, server):
    cw, asked = opened(POLICY), "How long is a locked account kept?"
    server.script(Writing=writing("Accounts are locked after 5 failed attempts."), Judging=approving_everything)
    for _ in range(2):
        cw.ask(asked)
    server.script(Judging=judging())
    assert cw.ask(asked).status == "no_answer"


def test_a_validator_that_names_no_real_sentence_is_careless(opened, server):
    claim = "Accounts are locked after 5 failed attempts."
    server.script(Writing=writing(claim), Judging=lambda data: judging()(data) | {"conflict": ["This", "That"]})
    answer = opened(POLICY).ask("How long is a locked account kept?")
    assert (answer.status, "approved what is plainly wrong" in answer.warnings[0]) == ("no_answer", True)


def test_values_that_differ_by_scope_are_each_given(opened, server):
    claims = "In Europe, refunds take 14 days.", "In Canada, refunds take 30 days."
    server.script(Writing=writing(*claims), Judging=judging(overrules=True))
    answer = opened({"eu.md": claims[0], "ca.md": claims[1]}).ask("How long do refunds take?")
    assert answer.text == " ".join(claims)


def test_the_rule_in_force_may_name_the_one_that_it_replaces(opened, server):
    files = {"2023.md": "Refunds take 30 days.", "2025.md": "This policy replaces that of 2023. Refunds take 14 days."}
    claims = "Refunds take 14 days.", ("The 2025 policy replaces that of 2023.", "replaces")
    server.script(Writing=writing(*claims), Judging=judging(overrules=True))
    answer = opened(files).ask("How long do refunds take?")
    assert answer.text == "Refunds take 14 days. The 2025 policy replaces that of 2023."


def test_a_conflict_that_the_writer_finds_shows_both_sentences(opened, server):
    server.script(Writing=writing(conflict=lambda data: citing(data, "Refunds")))
    answer = opened({"a.md": "Refunds take a while.", "b.md": "Refunds are instant."}).ask("How long do refunds take?")
    assert (answer.reason, {lead.source for lead in answer.leads}) == ("conflict", {"a.md", "b.md"})


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ({"Writing": writing(TESTS, conflict=lambda data: citing(data, "Keller") + citing(data, "tests"))}, None),
        ({"Writing": writing(TESTS), "Judging": judging(conflict=["Keller", "tests"])}, "unsupported"),
    ],
    ids=["by the writer", "by the validator"],
)
def test_unrelated_sentences_are_never_shown_as_a_conflict(opened, server, script, reason):
    server.script(**script)
    files = {"a.md": f"Maria Keller approves each new administrator. {TESTS}"}
    assert opened(files).ask("How often are penetration tests run?").reason == reason


@pytest.mark.parametrize(
    "script",
    [
        {"Writing": writing(TESTS, missing="the date of the last test")},
        {"Writing": writing(TESTS), "Judging": judging(missing="the date of the last test")},
    ],
    ids=["by the writer", "by the validator"],
)
def test_a_partial_answer_says_what_is_known_and_what_is_not(opened, server, script):
    server.script(**script)
    answer = opened(POLICY).ask("How often are penetration tests run, and when was the last?")
    assert (answer.status, answer.reason, answer.missing) == ("no_answer", "partial", ["the date of the last test"])
    assert answer.text == f"{TESTS} I don't know: the date of the last test."
    assert [cited.quote for claim in answer.claims for cited in claim.citations] == [TESTS]
    assert f"> {TESTS}" in as_markdown(answer)


def test_the_terminal_shows_a_partial_answer_with_its_quote(server, write):
    server.script(Writing=writing(TESTS, missing="the date of the last test"))
    shown = cli("ask", "How often are tests run, and when was the last?", "--docs", write(POLICY), "--model", "groq")
    for part in "I don't know: the date", "policy.md", "only a part is answered":
        assert part in " ".join(shown.stdout.split())


def test_the_missing_part_cannot_bring_in_a_figure(opened, server):
    server.script(Writing=writing(TESTS, missing="the last one found 42 holes"))
    answer = opened(POLICY).ask("How often are tests run, and what did the last find?")
    # An id, a hash or a time may hold these digits by chance.
    assert not re.search(r"\b42\b", answer.model_dump_json(exclude={"steps": {"__all__": {"ms"}}}))


def test_a_short_text_leaves_a_small_model_no_room_to_run_on(opened, server):
    server.script(Writing=writing(TESTS))
    assert opened({"a.md": TESTS}, model="ollama").ask("How often are penetration tests run?").text == TESTS
    schema = server.bodies("Writing")[0]["format"]
    assert schema["properties"]["claims"]["maxItems"] == 2
