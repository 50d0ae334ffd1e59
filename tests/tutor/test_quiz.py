"""Check yourself."""

from datetime import date, timedelta

import pytest
from conftest import cli
from loopback import Http, posed, verdicts, writing

from citewell import Citewell, CitewellError

NOTES = """# Cells

## Osmosis

Osmosis is the movement of water across a membrane. A cell in pure water swells within 30 minutes.
In salt water the vacuole of a plant shrinks.

## Words

A vacuole is a sac that stores the sap.
"""


@pytest.fixture
def asked(opened, server):
    """A tutor, and its one question."""
    server.script(Quizzing={"questions": [posed()]}, QuizCheck={"q1": True})
    tutor = opened({})
    (question,) = tutor.quiz(tutor.explain("What is force?"))
    return tutor, question


def later(monkeypatch, days):
    class Later(date):
        @classmethod
        def today(cls):
            return date.today() + timedelta(days)

    monkeypatch.setattr("citewell.quiz.quizzing.date", Later)


def test_a_letter_or_an_options_text_needs_no_call(asked, server):
    tutor, question = asked
    right, wrong = ("ABC"[question.options.index(each)] for each in ("Force", "Mass"))
    replies = right, right.lower(), f"({right})", f"option {right}.", f"{right}) force", " FORCE. ", wrong, "mass"
    assert [tutor.quiz_reply(question.id, each).outcome for each in replies] == ["right"] * 6 + ["wrong"] * 2
    assert "ReplyJudging" not in server.decisions
    assert tutor.quiz_reply(question.id, wrong).reason == "A newton is a unit of force."


def test_a_reply_that_may_be_a_letter_or_a_text_is_asked_for_again(opened, server):
    server.script(Quizzing={"questions": [posed(answer="A", wrong_options=["C", "B"])]}, QuizCheck={"q1": True})
    tutor = opened({})
    (question,) = tutor.quiz(tutor.explain("Which grade is best?"))
    unclear = next(each for at, each in enumerate(question.options) if each != "ABC"[at])
    whole = f"{'ABC'[question.options.index('A')]}) A"
    assert [tutor.quiz_reply(question.id, each).outcome for each in (unclear, whole)] == ["unjudged", "right"]


@pytest.mark.parametrize(
    ("reply", "outcome"), [({"outcome": "asked", "feedback": "A unit."}, "asked"), (Http(500), "unjudged")]
)
def test_a_question_or_a_failed_call_marks_nobody_wrong(asked, server, monkeypatch, reply, outcome):
    tutor, question = asked
    server.script(ReplyJudging=reply)
    result = tutor.quiz_reply(question.id, "What is a newton?")
    later(monkeypatch, 5)
    assert (result.outcome, result.answer, tutor.quiz()) == (outcome, None, [])


def test_a_miss_comes_back_on_a_later_day_until_it_is_answered_then(either_store, asked, monkeypatch):
    tutor, question = asked
    assert [tutor.quiz_reply(question.id, each).due_on for each in ("Mass", "Force")] == [
        date.today() + timedelta(1)
    ] * 2
    assert tutor.quiz() == []
    later(monkeypatch, 1)
    tutor.export_to("all.citewell")
    with Citewell(collection="copy") as copy:
        copy.import_from("all.citewell")
        assert [each.text for each in copy.quiz()] == [each.text for each in tutor.quiz()] == [question.text]
    assert (tutor.quiz_reply(question.id, "force").due_on, tutor.quiz()) == (None, [])


def test_each_question_rests_on_another_quote_passes_the_validator_and_goes_with_a_purge(opened, server, home):
    facts = "The vault code is zebrafish.", "The vault opens at noon."
    questions = [posed(claim=claim, answer="zebrafish") for claim in ("c1", "c1", "c9", "", "c2")]
    server.script(Writing=writing(*facts), Quizzing={"questions": questions}, QuizCheck={"q1": True, "q2": False})
    tutor = opened({"vault.txt": " ".join(facts)})
    lesson = tutor.explain("Explain the vault")
    (question,) = tutor.quiz(lesson)
    assert (tutor.quiz(lesson), server.decisions.count("Quizzing")) == ([question], 1)
    assert [each.quote for each in tutor.quiz_reply(question.id, "Mass").citations] == [facts[0]]
    tutor.remove("vault.txt", purge=True)
    assert not any(b"zebrafish" in file.read_bytes() for file in home.rglob("*") if file.is_file())
    with pytest.raises(CitewellError, match="no such question"):
        tutor.quiz_reply(question.id, "Mass")


def test_a_lesson_that_was_not_validated_gets_no_questions(opened, server):
    server.script(LessonVerdict=verdicts(explanation="Wrong law."))
    tutor = opened({})
    with pytest.raises(CitewellError, match="no validated explanation"):
        tutor.quiz(tutor.explain("What is force?"))


def test_with_no_model_the_questions_are_gaps_in_the_notes(knowing):
    cw = knowing({"cells.md": NOTES})
    _, swells, shrinks = questions = cw.quiz(cw.explain("Help me revise osmosis"))
    for question in questions:
        result = cw.quiz_reply(question.id, "no idea")
        (quote,) = result.citations
        assert question.text.replace("[…]", result.answer) == quote.quote == NOTES[quote.start : quote.end]
    replies = {"30 minutes": "right", "thirty minutes": "right", "30": "right", "30 hours": "wrong", "3": "wrong"}
    assert {each: cw.quiz_reply(swells.id, each).outcome for each in replies} == replies
    replies = {"the Vacuoles": "right", "vacuol": "right", "not the vacuole": "wrong", "leaf": "wrong"}
    assert {each: cw.quiz_reply(shrinks.id, each).outcome for each in replies} == replies
    meaning = cw.quiz_reply(swells.id, "What does vacuole mean?")
    assert (meaning.outcome, meaning.feedback) == ("asked", "A vacuole is a sac that stores the sap.")


def test_a_gap_in_a_bullet_takes_a_hedged_reply_but_not_the_opposite_word(knowing):
    notes = "# Osmosis\n\n- In osmosis a plant cell in pure water becomes turgid, as its wall holds the water\n"
    cw = knowing({"cells.md": notes})
    (question,) = cw.quiz(cw.explain("osmosis"))
    replies = {"i think its turgid": "right", "flaccid": "wrong", "limp": "wrong", "whats a cell": "asked"}
    assert {each: cw.quiz_reply(question.id, each).outcome for each in replies} == replies
    assert cw.quiz_reply(question.id, "hint").feedback == 'It starts with "t".'


def test_the_terminal_asks_until_a_reply_is_judged(server, waits):
    server.script(Quizzing={"questions": [posed()]}, QuizCheck={"q1": True})
    server.script(ReplyJudging={"outcome": "asked", "feedback": "It is a unit."})
    assert "citewell quiz -c physics" in cli("explain", "What is force?", "--model", "groq", "-c", "physics").stderr
    shown = cli("quiz", "--model", "groq", "-c", "physics", typed="what is a newton\nMass\n").stdout
    assert all(each in shown for each in ("It is a unit.", "The answer is: Force", "0 of 1 right. What you missed"))
    assert "Nothing is due" in cli("quiz", "--due", "-c", "physics").stdout
