"""With no chat model, an answer is whole, applies to what was asked, and is the one in force."""

import pytest

SETTINGS = "# Settings\n\nThe defaults are:\n\n```\nlisten_port = 5432\nmax_connections = 100\nidle_timeout = 30\n```\n"
STEPS = """# Manual

## Restoring a backup

To restore a backup:

1. Stop the service.
2. Unpack the archive:

   ```sh
   cd /srv/data
   tar xf backup.tar --strip-components 1
   ```

3. Start the service again.
"""
DEFENCE = (
    "# Indemnity\n\nWe will defend you against any claim that the product infringes a patent. You must tell us of the "
    "claim promptly. This obligation does not apply to free products."
)
SALES = "| Brand | Year | Sales |\n|-|-|-|\n| Brisa | 2022 | 61 |\n| Brisa | 2023 | 64 |\n| Norte | 2022 | 18 |\n"


def sources(answer):
    return [citation.source for claim in answer.claims for citation in claim.citations]


def test_a_value_comes_in_its_sentence_where_that_says_more(knowing):
    sentence = "Permanent staff in the Leeds office give 30 days of notice in writing."
    assert knowing({"a.md": sentence}).ask("How much notice do staff give?").text == sentence


def test_an_option_is_answered_by_its_own_line(knowing):
    assert knowing({"a.md": SETTINGS}).ask("What is the default for max_connections?").text == "max_connections = 100"


def test_steps_come_from_the_first_with_their_code_as_written(knowing):
    text = knowing({"a.md": STEPS}).ask("How do I restore a backup?").text
    assert "1. Stop the service.\n" in text
    assert "\n   cd /srv/data\n   tar xf backup.tar --strip-components 1\n3. Start" in text


def test_a_command_comes_with_the_sentence_that_announces_it(knowing):
    text = "# Cache\n\nTo empty the cache, run:\n\n    tool cache clear \\\n      --all\n\nThis takes a minute."
    assert "run:\ntool cache clear \\\n  --all" in knowing({"a.md": text}).ask("How do I empty the cache?").text


def test_an_exception_further_on_in_the_paragraph_counts(knowing):
    cw = knowing({"terms.md": DEFENCE})
    excepted = cw.ask("Will they defend us if we use the free product?")
    assert excepted.yes_no != "yes"
    assert "free products" in (excepted.text if excepted.claims else excepted.leads[0].text)
    assert cw.ask("Will they defend us against a patent claim?").text.endswith("does not apply to free products.")


def test_a_pasted_error_message_is_answered(knowing):
    text = '# Errors\n\n## "bind: address already in use"\n\nAnother program holds the port. Stop it.'
    assert "holds the port" in knowing({"a.md": text}).ask("bind: address already in use").text


def test_an_error_message_with_a_verb_gets_its_remedy_and_no_verdict(knowing):
    message = "Error: could not acquire lock on data directory"
    answer = knowing({"a.md": f"# Errors\n\n## {message}\n\nAnother server is running. Stop it."}).ask(message)
    assert (answer.text, answer.yes_no) == ("Another server is running. Stop it.", None)


def test_an_option_in_a_list_is_answered_by_its_own_item(knowing):
    text = (
        "# Options\n\n- `max_connections`: The most clients. Default: 100.\n- `shared_buffers`: Cache. Default: 128MB."
    )
    answer = knowing({"a.md": text}).ask("What is the default for max_connections?")
    assert answer.text == "max_connections: The most clients. Default: 100."


def test_an_equivalent_that_one_sentence_states(knowing):
    text = "# Coming from Git\n\nThe `shelve` command does the job of `git stash`. History is never rewritten."
    assert "shelve" in knowing({"a.md": text}).ask("What's the equivalent of git stash?").text


def test_a_word_that_only_looks_alike_is_no_answer(knowing):
    text = "# Pay\n\nPayroll deductions are taken twice a month, and include tax and your pension contribution."
    assert knowing({"a.md": text}).ask("What's the deductible?").status == "no_answer"


@pytest.mark.parametrize(("question", "verdict"), [("sick note needed?", "yes"), ("parking free", "no")])
def test_a_terse_question_gets_a_verdict(knowing, question, verdict):
    text = (
        "# Sickness\n\nYou must bring a sick note from your doctor.\n\n# Parking\n\nParking is not free: it costs £5."
    )
    assert knowing({"a.md": text}).ask(question).yes_no == verdict


def test_a_question_in_two_parts_gets_both(examples):
    answer = examples.ask("How long is the notice period and how long do refunds take?")
    assert answer.status == "answered"
    assert "30 days" in answer.text
    assert "14 days" in answer.text


def test_a_part_with_no_answer_makes_it_partial(examples):
    answer = examples.ask("How long is the notice period, and who is the head chef?")
    assert (answer.reason, answer.missing) == ("partial", ["Who is the head chef?"])
    assert "30 days" in answer.text


def test_a_summary_needs_a_chat_model(examples):
    answer = examples.ask("Summarise the handbook")
    assert (answer.status, answer.warnings) == ("no_answer", [])
    assert "needs a chat model" in answer.text


@pytest.mark.parametrize("party", ["Norvale", "Pellam"])
def test_a_documents_path_says_what_it_is_about(knowing, party):
    cw = knowing({"Norvale/contract.md": "The fee is $400 a month.", "Pellam/contract.md": "The fee is $900 a month."})
    assert sources(cw.ask(f"What is the fee in the {party} contract?")) == [f"{party}/contract.md"]


def test_an_amendment_wins_and_the_answer_says_so(knowing):
    files = {
        "lease.md": "# Lease\n\nThe monthly rent is $900.",
        "addendum.md": "# Addendum to the lease\n\nFrom 1 May the monthly rent is raised to $950.",
    }
    answer = knowing(files).ask("How much is the rent?")
    assert (sources(answer), answer.warnings) == (["addendum.md"], ["This replaces what lease.md says."])


@pytest.mark.parametrize(
    ("heading", "one", "other", "question"),
    [
        (
            "Term",
            "This agreement renews automatically each year.",
            "This agreement ends on 31 May 2027 and does not renew.",
            "Does the agreement renew automatically?",
        ),
        (
            "Assignment",
            "The Supplier may assign this agreement.",
            "Neither party may transfer its rights.",
            "Can the supplier assign the agreement?",
        ),
    ],
)
def test_a_verdict_on_which_two_contracts_differ_is_not_taken_from_one(knowing, heading, one, other, question):
    clauses = {"Norvale": one, "Pellam": other}
    cw = knowing(
        {f"{name}.md": f"# Supply agreement with {name}\n\n## {heading}\n\n{text}" for name, text in clauses.items()}
    )
    answer = cw.ask(question)
    assert (answer.reason, {lead.source for lead in answer.leads}) == ("conflict", {"Norvale.md", "Pellam.md"})


def test_values_that_differ_by_scope_are_each_given_with_it(knowing):
    files = {
        "a.md": "# Silver support\n\nWe reply within 8 hours.",
        "b.md": "# Gold support\n\nWe reply within 1 hour.",
    }
    answer = knowing(files).ask("How quickly does support reply?")
    assert {claim.text for claim in answer.claims} == {
        "Silver support: We reply within 8 hours.",
        "Gold support: We reply within 1 hour.",
    }


@pytest.mark.parametrize(
    ("one", "other", "question", "said"),
    [
        ("Room 12 has 19 seats.", "Room 5 has 12 seats.", "How many seats does Room 12 have?", "19"),
        (
            "The timeout is 30 seconds by default.",
            "For example, --timeout 90 sets it to 90 seconds.",
            "What is the timeout?",
            "30",
        ),
    ],
)
def test_another_thing_or_an_example_is_no_conflict(knowing, one, other, question, said):
    assert said in knowing({"a.md": one, "b.md": other}).ask(question).text


@pytest.mark.parametrize("other", ["Messages are erased after 90 days.", "Email is deleted after 90 days."])
def test_a_conflict_is_found_in_other_words(knowing, other):
    files = {"a.md": "# Mail\n\nMail is kept for two years.", "b.md": f"# IT\n\n{other}"}
    assert knowing(files).ask("How long is mail kept?").reason == "conflict"


def test_the_reply_to_which_one_picks_the_row(knowing):
    cw = knowing({"a.md": SALES})
    asked_back = cw.ask("What were the sales of Brisa?")
    assert asked_back.text.endswith("say which one you mean.")
    answer = cw.ask("2023", history=[asked_back])
    assert answer.text == "64"
    assert cw.ask("What about Norte in 2022?", history=[asked_back, answer]).text == "18"
    assert cw.ask("And the profit of Norte?", history=[asked_back, answer]).status == "no_answer"


def test_high_is_a_first_time_pass_with_a_score_of_95(examples):
    asked = [
        "Are shared accounts allowed?",
        "Is customer data encrypted at rest?",
        "how long are bakcups kpet",
        "Does Larchway reimburse wine?",
    ]
    answers = [answer for answer in map(examples.ask, asked) if answer.score]
    assert {answer.confidence for answer in answers} == {"HIGH", "MEDIUM"}
    assert all((answer.confidence == "HIGH") == (answer.score >= 0.95) for answer in answers)


AGREEMENT = """# Services Agreement

This agreement is between Quillon Ltd and {} GmbH.

1.1 The Customer shall pay each invoice within 30 days of receipt.

1.2 Late payments bear interest at 2% per month.

1.3 This agreement is governed by the laws of Germany.
"""
AMENDMENT = """# Amendment No. 1

This amendment between Quillon Ltd and Brightfreight GmbH takes effect on 1 June 2024.

1. In clause 1.1, "30" is replaced by "60".
2. Clause 1.2 is deleted.
"""


def test_a_deleted_clause_gives_no_verdict(knowing):
    cw = knowing({"a.md": AGREEMENT.format("Brightfreight"), "b.md": AMENDMENT})
    answer = cw.ask("Do late payments bear interest?")
    assert (answer.reason, answer.leads[0].quote) == ("conflict", "Clause 1.2 is deleted.")
    assert "An amendment changes this clause" in answer.text
    assert cw.ask("Is the agreement governed by German law?").yes_no == "yes"


def test_a_clause_that_is_amended_by_its_number_comes_after_the_amendment(knowing):
    cw = knowing({"a.md": AGREEMENT.format("Brightfreight"), "b.md": AMENDMENT})
    answer = cw.ask("Within how many days must the Customer pay an invoice?")
    assert answer.text.startswith('In clause 1.1, "30" is replaced by "60".')
    assert answer.warnings == ["This replaces what a.md says."]


def test_the_closest_text_has_an_amendment_before_the_clause_that_it_changes(knowing):
    cw = knowing({"a.md": AGREEMENT.format("Brightfreight"), "b.md": AMENDMENT})
    answer = cw.ask("In which currency must the Customer pay each invoice?")
    assert [lead.source for lead in answer.leads[:2]] == ["b.md", "a.md"]


def test_an_amendment_leaves_another_partys_agreement_alone(knowing):
    cw = knowing({"a.md": AGREEMENT.format("Orchard"), "b.md": AMENDMENT})
    assert cw.ask("Do late payments bear interest?").yes_no == "yes"


def test_a_list_may_be_made_of_sections(knowing):
    text = "# Data\n\n## Classification\n\nAll data falls into one of these classification levels:\n\n"
    text += "### Restricted\n\nOnly named staff see it.\n\n### Public\n\nAnyone may see it.\n\n## Labels\n\nUse them."
    answer = knowing({"a.md": text}).ask("What are the classification levels?")
    assert answer.text.endswith("levels:\n- Restricted: Only named staff see it.\n- Public: Anyone may see it.")


def test_steps_come_with_the_warning_above_them(knowing):
    text = STEPS.replace("To restore", "**Warning:** this erases all current data.\n\nTo restore")
    assert knowing({"a.md": text}).ask("How do I restore a backup?").text.startswith("Warning: this erases")


@pytest.mark.parametrize("question", ["Who built Egret?", "Which company built Egret?"])
def test_a_year_in_a_table_is_no_answer_to_who(knowing, question):
    rows = [f"{name},Ulstein Yard {at},198{at}" for at, name in enumerate(["Albatross", "Borealis", "Egret"])]
    answer = knowing({"fleet.csv": "\n".join(["Vessel,Builder,Year built", *rows])}).ask(question)
    assert answer.status == "no_answer" or "Ulstein Yard 2" in answer.text
