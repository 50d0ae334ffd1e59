import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell import Answer
from citewell.language.follow_up import SAY_WHICH, restate
from citewell.language.question import parse_question
from citewell.language.restating import restated
from citewell.language.words import stems


@pytest.mark.parametrize(
    ("typed", "shape"),
    [
        ("How long is the notice period?", "value"),
        ("min password length", "value"),
        ("Is access reviewed monthly or yearly?", "value"),
        ("Do you know when payday is?", "value"),
        ("how do i book a holiday", "steps"),
        ("I lost my badge what do i do", "steps"),
        ("Can you tell me how to claim?", "steps"),
        ("Which payment methods do you accept?", "list"),
        ("whos on the board", "list"),
        ("What is garden leave?", "definition"),
        ("what does SSO stand for", "definition"),
        ("I am new. Can I work from home?", "yes_no"),
        ("When I travel, do I get lunch?", "yes_no"),
        ("any parking?", "yes_no"),
        ("dogs allowed?", "yes_no"),
        ("IS DATA ENCRYPTED", "yes_no"),
        ("Why are logs kept?", "reason"),
    ],
)
def test_the_shape_of_a_question(typed, shape):
    assert parse_question(typed).shape == shape


@pytest.mark.parametrize(
    ("question", "answer", "statement"),
    [
        ("How long is the notice period?", "30 days", "The notice period is 30 days."),
        ("Who approves expenses?", "the CFO", "The CFO approves expenses."),
        ("Where are backups stored?", "Oslo", "Backups are stored in Oslo."),
        ("Is customer data encrypted at rest?", "", "Customer data is encrypted at rest."),
        ("Can contractors access production systems?", "", "Contractors can access production systems."),
        ("Do you have a SOC 2 Type I report?", "", "You have a SOC 2 Type I report."),
        ("Can my team share one login?", "", "My team can share one login."),
    ],
)
def test_a_question_is_restated_with_its_answer(question, answer, statement):
    assert restated(parse_question(question), answer) == statement


SALES = "What were the sales of Nespresso in 2023?"


def turn(question, text="something"):
    return Answer(id="1", question=question, status="answered", text=text, confidence="HIGH", max_error=0.1, attempts=1)


@pytest.mark.parametrize(
    ("earlier", "follow_up", "reading"),
    [
        ("What does the Pro plan cost?", "Does it include SSO?", "Does the Pro plan include SSO?"),
        ("What does the Pro plan cost?", "What about Starter?", "What does the Starter plan cost?"),
        ("What does the Pro plan cost?", "and the Starter plan?", "What does the Starter plan cost?"),
        ("What is the price of the Pro plan?", "What is its storage?", "What is the Pro plan's storage?"),
        ("How often are backups made?", "How long are they kept?", "How long are backups kept?"),
        ("What is the notice period for staff?", "And for interns?", "What is the notice period for interns?"),
        ("How often are backups made?", "Why?", "Why are backups made?"),
        (SALES, "What about PetCare in 2022?", "What were the sales of PetCare in 2022?"),
        (SALES, "And the profit of PetCare?", "What were the profit of PetCare in 2023?"),
        (SALES, "and 2022?", "What were the sales of Nespresso in 2022?"),
        (SALES, "What about PetCare?", "What were the sales of PetCare in 2023?"),
        ("What does the Pro plan cost?", "How long do refunds take?", None),
        ("What does the Pro plan cost?", "Is it possible to pay by card?", None),
        ("What does the Pro plan cost?", "I lost my laptop. Who replaces it?", None),
    ],
)
def test_a_follow_up_is_restated_to_stand_alone(earlier, follow_up, reading):
    assert restate(follow_up, [turn(earlier)]) == reading


@pytest.mark.parametrize(
    ("reply", "ending"), [("2023", " in 2023?"), ("the Leeds one", " for the Leeds?"), ("for interns", " for interns?")]
)
def test_a_short_turn_is_the_reply_to_which_one(reply, ending):
    asked_back = turn("What is the fee?", f"I don't know. Several rows fit, {SAY_WHICH}")
    assert restate(reply, [asked_back]) == "What is the fee" + ending
    assert restate("Who signs?", [asked_back]) is None


def test_a_person_who_was_the_answer_can_be_referred_to():
    assert restate("Where does she sit?", [turn("Who signs?", "the CFO")]) == "Where does the CFO sit?"


WORDS = "what how who is do can it the of and about many which mean I in to Pro ? . , ( \\ ’ 5 any".split(" ")  # noqa: SIM905
typed_questions = st.lists(st.sampled_from(WORDS), min_size=1, max_size=7).map(" ".join)


@given(typed_questions, typed_questions)
def test_any_words_can_be_parsed_and_restated(first, second):
    assert restated(parse_question(first), "an answer").endswith(".")
    assert parse_question(restate(second, [turn(first)]) or second).text.endswith("?")


@given(typed_questions, typed_questions)
def test_a_follow_up_keeps_every_word(first, second):
    assert stems(second) - stems("mean") <= stems(restate(second, [turn(first)]) or second)
