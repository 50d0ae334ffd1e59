"""A lesson that is carried on, and saved."""

import json
from pathlib import Path

import pytest
from conftest import cli
from loopback import LESSON, Http, verdicts, worked, writing

from citewell import Citewell, CitewellError

FORCE = "What is force?"
NOTES = "# Physics\n\n" + "".join(
    f"## Torque, part {number}\n\nTorque is what turns lever number {number} about its pivot.\n\n"
    for number in range(6)
)


@pytest.fixture
def tutor(opened, server):
    server.script(WorkedExample=worked("Take the mass.", "Multiply: $2 \\times 3 = 6$."))
    return opened({})


def follow_up(needs, question="Why does mass matter to force?"):
    return LESSON["StudentIntent"] | {"needs": needs, "question": question}


@pytest.mark.parametrize(
    ("question", "part", "agent"),
    [
        ("Simpler, please!", "simplification", "Retelling"),
        ("deeper", "explanation", "OwnExplanation"),
        ("Another example", "example", "WorkedExample"),
        ("I didn't get step 2", "example", "WorkedExample"),
    ],
)
def test_a_follow_up_runs_only_its_agent_and_the_validator(tutor, server, question, part, agent):
    first = tutor.explain(FORCE)
    server.seen.clear()
    lesson = tutor.explain(question, history=[first])
    assert (server.decisions, lesson.parts, lesson.validation.passed) == ([agent, "LessonVerdict"], [part], True)
    for (told,) in server.told(agent), server.told("LessonVerdict"):
        assert told["earlier"][0]["explanation"] == first.explanation.text
        assert told.get("step") == ("Multiply: $2 \\times 3 = 6$." if "step" in question else None)
    assert (lesson.step, lesson.follows) == (2 if "step" in question else None, first.id)
    assert [(each.id, each.thread, each.status) for each in tutor.lessons()] == [
        (each.id, first.id, "answered") for each in (first, lesson)
    ]


def test_a_follow_up_is_corrected_like_a_lesson(tutor, server):
    first = tutor.explain(FORCE)
    server.script(WorkedExample=[worked("2 × 4 = 9"), worked("2 × 4 = 8")])
    lesson = tutor.explain("another example", history=[first])
    assert (lesson.corrections, lesson.example.status, "2 × 4 = 8" in lesson.example.text) == (1, "ok", True)


def test_the_intent_agent_chooses_for_other_words_and_a_new_topic_starts_afresh(tutor, server):
    server.script(FollowUp=[follow_up("explanation"), follow_up("lesson", "What is a lever?")])
    turns = [tutor.explain(FORCE)]
    for question in "but why does that matter?", "and levers?", "Simpler":
        turns.append(tutor.explain(question, history=turns))
    assert [len(each.parts) for each in turns] == [3, 1, 3, 1]
    assert turns[1].interpreted_as == "Why does mass matter to force?"
    assert [len(told.get("earlier", ())) for told in server.told("OwnExplanation")] == [0, 1, 0]
    assert [each["question"] for each in server.told("Retelling")[-1]["earlier"]] == ["and levers?"]


def test_nothing_is_built_on_an_explanation_that_failed_its_checks(tutor, server):
    server.script(LessonVerdict=verdicts(explanation="Wrong law."))
    first = tutor.explain(FORCE)
    server.script(LessonVerdict=verdicts())
    lesson = tutor.explain("Simpler", history=[first])
    assert (len(lesson.parts), server.told("OwnExplanation")[-1]["question"]) == (3, FORCE)


@pytest.mark.parametrize(("failing", "parts"), [("Retelling", 1), ("OwnExplanation", 3), ("LessonVerdict", 3)])
def test_trying_again_writes_what_failed(tutor, server, failing, parts):
    server.script(**{failing: Http(400)})
    first = tutor.explain(FORCE)
    server.script(**LESSON)
    lesson = tutor.explain("Try again", history=[first])
    assert (len(lesson.parts), lesson.validation.passed, server.told(failing)[-1]["question"]) == (parts, True, FORCE)


def test_a_history_of_other_things_is_refused(tutor):
    with pytest.raises(CitewellError, match="no lesson"):
        tutor.explain("Simpler", history=["an id"])


def test_a_purge_wipes_a_follow_up_that_quotes_nothing(opened, server, home):
    secret = "The vault code is zebrafish."
    server.script(Writing=writing(secret), Retelling={"analogy": "zebrafish", "text": "Think of a zebrafish."})
    server.script(FollowUp=follow_up("simplification", "Why zebrafish?") | {"subject": "zebrafish"})
    citewell = opened({"vault.txt": secret})
    assert citewell.explain("huh?", history=[citewell.explain("What is the vault code?")]).simplification.text
    citewell.remove("vault.txt", purge=True)
    assert not any(b"zebrafish" in file.read_bytes() for file in home.rglob("*") if file.is_file())


def test_with_no_model_deeper_gives_only_what_is_new(knowing):
    cw = knowing({"physics.md": NOTES})
    turns = [cw.explain("Help me revise torque")]
    for question in "Deeper", "Another example", "Simpler":
        turns.append(cw.explain(question, history=turns))
    first, deeper = ({claim.text for claim in each.explanation.claims} for each in turns[:2])
    assert (bool(first), bool(deeper), first & deeper) == (True, True, set())
    assert "no further example" in turns[2].example.message
    assert "A chat model would retell" in turns[3].simplification.message


def test_with_no_model_a_remark_that_finds_no_notes_leaves_the_topic_as_it_was(knowing):
    cw = knowing({"physics.md": NOTES})
    turns = [cw.explain("torque")]
    for said in "thanks", "Tell me more, please":
        turns.append(cw.explain(said, history=turns))
    assert (turns[-1].parts, "Torque is" in turns[-1].explanation.text) == (["explanation"], True)


def test_with_no_model_the_sections_under_a_topics_heading_teach_it(knowing):
    parts = {"Shield": "Its slopes are gentle.", "Composite": "It is steep.", "Ash": "Ash grounds aircraft."}
    notes = "# Volcanoes\n\nA volcano is an opening in the crust.\n\n"
    cw = knowing({"v.md": notes + "".join(f"## {title}\n\n{text}\n\n" for title, text in parts.items())})
    first = cw.explain("Explain volcanoes")
    told = first.explanation.text + cw.explain("go deeper", history=[first]).explanation.text
    assert all(text in told for text in parts.values())


def test_a_step_may_be_named_in_words_and_a_missing_one_is_told(tutor, server):
    server.script(FollowUp=follow_up("example"))
    lesson = tutor.explain(FORCE)
    assert tutor.explain("i dont get the second step", history=[lesson]).step == 2
    assert "No example so far has a step 9." in tutor.explain("I didn't get step 9", history=[lesson]).warnings


def test_a_lesson_is_saved_with_its_sources_and_its_standing(opened, server):
    server.script(Writing=writing("Refunds take 14 days."), LessonVerdict=verdicts(example="No units."))
    server.script(Retelling={"analogy": "A queue", "text": "See <img src=x> ![a](http://x) `<b>` $a<b$"})
    citewell = opened({"a.txt": "Refunds take 14 days."})
    Path("out.md").write_text("My own notes")
    assert citewell.save_lessons([citewell.explain("Refunds")], "out.md")
    saved = Path("out.md").read_text("utf-8")
    assert "Refunds take 14 days. [1]" in saved and "[1] a.txt, line 1\n\n> Refunds take 14 days." in saved
    assert "**Not validated.** No units." in saved and r"See \<img src=x> !\[a](http://x) `<b>` $a<b$" in saved


def test_the_terminal_carries_a_lesson_on(server, waits):
    assert "no lesson yet" in cli("explain", "Simpler", "--follow", "--model", "groq").stderr
    talked = cli("explain", FORCE, "--talk", "--model", "groq", typed="deeper\nsave all.md\nquit\n")
    assert (talked.exit_code, talked.stdout.count("Explanation"), talked.stdout.count("Intent")) == (0, 4, 1)
    assert "## deeper" in Path("all.md").read_text("utf-8")
    followed = json.loads(cli("explain", "I didn't get step 1", "-f", "--model", "groq", "--json").stdout)
    with Citewell() as citewell:
        assert (followed["step"], len(citewell.lessons())) == (1, 3)
