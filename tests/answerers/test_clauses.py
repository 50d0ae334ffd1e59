"""Questions that ask for a clause, a section or a step by its number."""

import pytest
from conftest import DATA, pdf
from loopback import sentences_in, writing
from word_files import lease

from citewell.answerers.references import reference_in

FAULTS = DATA / "faults"
SUPPLY = """SUPPLY AGREEMENT

Contents
1. Goods ........ 1
2. Price ........ 2

1. Goods

1.1 The Seller shall deliver the goods as clause 2.2 and
clause 9.9 provide.

1.2 The Buyer must not:

(a) resell the goods, whether
(i) by post; or
(ii) in a shop; or

(b) copy them.

2. Price

2.1 The price is 40 euros a crate, for no more than
4.2 million crates.

2.2 Payment is (a) by card or (b) in cash.

This does not apply to samples.

IN WITNESS of which the parties have signed.
"""
CHARTER = """# Charter

## Article I: Name

The club is called Oakline.

## Article II: Members

**Section 2.1** Anyone over 16 may join.

**Section 2.2** Dues are 20 euros a year.

## Contact

Write to the secretary.
"""


def fault(name):
    return {name: (FAULTS / name).read_bytes()}


def quotes(answer):
    return [citation.quote for claim in answer.claims for citation in claim.citations]


def test_a_word_clause_is_quoted_under_its_number(knowing):
    cw = knowing(fault("agreement.docx") | fault("steps.docx"))
    answer = cw.ask("What does clause 4.2 say?")
    assert [answer.text] == quotes(answer) == ["4.2 The Supplier may terminate at once if the Customer is insolvent."]
    assert answer.claims[0].citations[0].place.section == "Services agreement > 4. Termination"
    assert cw.ask("Show me section 2.1").text == "2.1 The Customer shall pay $900 each month.\nThe fee excludes VAT."
    whole = cw.ask("what does clause 3 say")
    assert (
        whole.text == "3. Liability\n3.1 Liability is capped at $50,000.\n3.2 Neither party is liable for lost profits."
    )
    assert whole.claims[0].citations[0].place.section == "Services agreement > 3. Liability"
    assert quotes(cw.ask("What is step 3?")) == ["3. Delete the old database."]
    capped = cw.ask("What is liability capped at?")
    assert (capped.text, quotes(capped)) == (
        "3.1 Liability is capped at $50,000.",
        ["3.1 Liability is capped at $50,000."],
    )


def test_steps_go_on_past_a_note(knowing):
    answer = knowing(fault("steps.docx")).ask("What are the steps of the restore procedure?")
    assert answer.text.splitlines() == [
        "1. Stop the service.",
        "2. Copy the backup to the server.",
        "3. Delete the old database.",
        "4. Start the service.",
    ]


def test_typed_clauses_come_with_their_items_and_what_leads_into_them(knowing):
    cw = knowing({"supply.txt": SUPPLY})
    lead, first = "1.2 The Buyer must not:", "(a) resell the goods, whether"
    for number, lines in {
        "1.2": [lead, first, "(i) by post; or", "(ii) in a shop; or", "(b) copy them."],
        "1.2(b)": [lead, "(b) copy them."],
        "1.2 (a)(ii)": [lead, first, "(ii) in a shop; or"],
        "2.1": ["2.1 The price is 40 euros a crate, for no more than 4.2 million crates."],
        "2.2(b)": ["2.2 Payment is (a) by card or (b) in cash.", "This does not apply to samples."],
    }.items():
        assert cw.ask(f"What does clause {number} say?").text.splitlines() == lines
    assert cw.ask("What does clause 2 say?").text.startswith("2. Price\n2.1 The price")


def test_a_number_that_no_clause_has_is_not_answered(knowing):
    cw = knowing({"supply.txt": SUPPLY})
    for name in "clause 4.2", "clause 9.9", "clause 7", "clause 1.2(c)", "step 2", "clause 2.1 of the Pellam lease":
        assert cw.ask(f"What does {name} say?").status == "no_answer", name


def test_the_question_must_choose_among_documents_that_share_a_number(knowing):
    cw = knowing({"supply.txt": SUPPLY, "club/charter.md": CHARTER, "hall.docx": lease()})
    unsure = cw.ask("What does section 2.1 say?")
    assert unsure.status == "no_answer"
    assert "more than one section 2.1 (club/charter.md; hall.docx; supply.txt)" in unsure.warnings[0]
    assert cw.ask("What does section 2.1 of the charter say?").text == "Section 2.1 Anyone over 16 may join."
    assert "$250 a week" in cw.ask("What does the lease say in clause 2.1?").text
    assert "40 euros" in cw.ask("What does clause 2.1 say about the price?").text
    assert "40 euros" in cw.ask("What does clause 2.1 say?", sources=["supply.txt"]).text
    assert cw.ask("What is in Article 2 of the charter?").text.splitlines() == [
        "Article II: Members",
        "Section 2.1 Anyone over 16 may join.",
        "Section 2.2 Dues are 20 euros a year.",
    ]


def test_a_clause_in_a_pdf_is_cited_by_its_page(knowing):
    first = ["# 6. Notices", "6.1 Notices shall be in writing.\n6.2 They go to the head office."]
    second = [
        "# 7. Law",
        "7.1 The Supplier shall obey:",
        "(a) Dutch law; and",
        "(b) its licence.",
        "7.2 Courts decide.",
    ]
    cw = knowing({"terms.pdf": pdf(first, second)})
    answer = cw.ask("What does clause 7.1 say?")
    assert answer.text == "7.1 The Supplier shall obey:\n(a) Dutch law; and\n(b) its licence."
    assert answer.claims[0].citations[0].place.page == 2
    assert cw.ask("What does clause 6.1 say?").text == "6.1 Notices shall be in writing."
    assert cw.ask("What does clause 6.2 say?").text == "6.2 They go to the head office."
    assert cw.ask("What does clause 7 say?").claims[0].citations[0].place.page == 2


def test_a_clause_is_quoted_with_its_boxes(knowing):
    cw = knowing({"order.md": "# Order\n\n1.1 Goods come by post.\n\n1.2 The Buyer wants: ☐ insurance ☑ tracking\n"})
    assert cw.ask("What does clause 1.2 say?").text == "1.2 The Buyer wants: ☐ insurance ☑ tracking"


def test_a_chat_model_writes_from_that_clause_alone(opened, server):
    server.script(Writing=writing("The price is 40 euros a crate."))
    assert "40 euros" in opened({"supply.txt": SUPPLY}).ask("What does clause 2.1 say?").text
    (sentence,) = sentences_in(server.told("Writing")[0]).values()
    assert sentence == "2.1 The price is 40 euros a crate, for no more than 4.2 million crates."


def test_a_text_about_another_documents_chapter_still_answers(knowing):
    cw = knowing({"notes.md": "Chapter 11 is a form of bankruptcy that lets a firm carry on.\n"})
    assert "bankruptcy" in cw.ask("What is Chapter 11?").text


@pytest.mark.parametrize(
    ("question", "numbers", "scope"),
    [
        ("What's in § 4.02?", ("4", "2"), ""),
        ("Quote Art. IV of the charter, please", ("4",), "the charter"),
        ("In the lease, what does sub-clause 4.2(i) provide?", ("4", "2", "i"), "the lease"),
        ("What does Pellam's paragraph 7a say?", ("7", "a"), "Pellam"),
        ("what does 4.2 say", ("4", "2"), ""),
        ("clause 12", ("12",), ""),
    ],
)
def test_ways_to_ask_for_a_clause(question, numbers, scope):
    reference = reference_in(question)
    assert (reference.numbers, reference.scope) == (numbers, scope)


@pytest.mark.parametrize(
    "question",
    [
        "What is the fee in clause 4.2?",
        "What is a Section 125 plan?",
        "Does step 2 take long?",
        "What is 4.2?",
        "Parts",
    ],
)
def test_other_questions_are_not_taken_for_one(question):
    assert reference_in(question) is None


def test_a_clause_under_a_roman_article(knowing):
    lease = "Article I Rent\n\nI.1 The rent is $900.\n\nArticle II Notice\n\nII.1 It is 60 days.\n\nII.2 It is written."
    assert knowing({"lease.txt": lease}).ask("What does clause II.2 say?").text == "II.2 It is written."
