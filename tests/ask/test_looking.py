"""Questions that need more than one look, with a chat model."""

import pytest
from loopback import citing, grading, sentences_in, writing

from citewell.ask import looking

FILLER = "The garden is watered by the caretaker, who also sweeps the yard and trims the hedge along the road. "


def long_text(sections):
    return "\n\n".join(
        f"## Part {n}\n\nRule {n} is that door {n} stays shut. {FILLER * 6}" for n in range(1, sections + 1)
    )


def read_by(server, decision="Writing"):
    return " ".join(sentences_in(server.told(decision)[-1]).values())


def test_the_model_restates_a_follow_up(opened, server):
    server.script(Writing=writing("The Pro plan costs $24 per user each month."))
    cw = opened()
    first = cw.ask("What does the Pro plan cost?")
    server.script(Restating={"question": "What does the Starter plan cost?"})
    assert cw.ask("and the cheap one?", history=[first]).interpreted_as == "What does the Starter plan cost?"
    assert server.told("Restating")[0]["earlier"] == [{"question": first.question, "answer": first.text}]


def test_a_restatement_that_drops_a_figure_is_not_used(opened, server):
    cw = opened()
    first = cw.ask("What does the Pro plan cost?")
    server.script(Restating={"question": "What does the Pro plan cost for 3 users?"})
    cw.ask("What does it cost for 30 users?", history=[first])
    assert "30 users" in server.told("Grading")[-1]["question"]


def test_each_side_of_a_comparison_gets_its_own_search(opened, server):
    files = {f"{n}.txt": f"Vans of depot {n} are cheaper or dearer to hire. " * 12 for n in range(12)}
    files |= {"a.txt": "A Sprinter costs $80 a day.", "b.txt": "A Transit costs $70 a day."}
    server.script(
        Grading=[grading(None, enough=False, search=["Sprinter price", "Transit price"]), grading("costs")],
        Writing=writing(files["a.txt"], files["b.txt"]),
    )
    answer = opened(files).ask("Which of the vans is cheaper to hire?")
    assert answer.text == "A Sprinter costs $80 a day. A Transit costs $70 a day."
    assert server.decisions == ["Grading", "Grading", "Writing", "Judging"]


def test_the_model_may_read_on_in_a_section(opened, server):
    between = f"{FILLER * 5}\n\n" * 5
    text = f"# Leaving\n\nHand in your badge when you resign.\n\n{between}Then you sign form Q7 and leave."

    def read_on(data):
        first = next(each["id"] for each in data["passages"] if "badge" in each["text"])
        return grading("badge", section=[first])(data)

    server.script(Grading=read_on, Writing=writing("Then you sign form Q7 and leave."))
    answer = opened({"a.md": text}).ask("What do I hand in when I resign, and then?")
    assert answer.text == "Then you sign form Q7 and leave."


def test_a_summary_reads_the_whole_document(opened, server):
    server.script(Grading=grading(document=["rules.md"]), Writing=writing("Rule 15 is that door 15 stays shut."))
    answer = opened({"rules.md": long_text(15), "other.md": "Zebras are striped."}).ask("Summarise the rules")
    assert all(f"Rule {n} is" in read_by(server) for n in range(1, 16))
    assert "Zebras" not in read_by(server)
    assert (answer.status, answer.claims[0].citations[0].quote) == ("answered", "Rule 15 is that door 15 stays shut.")


@pytest.mark.parametrize(("most", "reason"), [(20, None), (2, "partial")])
def test_a_long_document_is_read_in_pieces_and_what_was_not_read_is_said(opened, server, monkeypatch, most, reason):
    monkeypatch.setattr(looking, "MOST_SKIMS", most)
    server.script(
        Grading=grading(document=["rules.md"]),
        Skimming=lambda data: {"sentences": citing(data, "stays shut"), "complete": True},
        Writing=writing("Rule 1 is that door 1 stays shut."),
    )
    steps = []
    answer = opened({"rules.md": long_text(70)}).ask("List all the rules", on_step=steps.append)
    assert answer.reason == reason
    assert ("Rule 70 is" in read_by(server)) == (not reason)
    assert ("too long to read" in answer.text) == bool(reason)
    assert [step.detail for step in steps if step.name == "skim"][1].startswith("read piece 2 of")


def test_a_comparison_of_versions_shows_the_sentences_that_differ(opened, server):
    old = f"# Terms\n\n{FILLER}Refunds take 30 days."
    server.script(
        Grading=grading(changes=["old.md", "new.md"]),
        Writing=writing(("Refunds take 14 days, where they took 30 days.", "Refunds")),
    )
    opened({"old.md": old, "new.md": old.replace("30", "14")}).ask("What changed between old.md and new.md?")
    assert sorted(sentences_in(server.told("Writing")[0]).values()) == [
        "Refunds take 14 days.",
        "Refunds take 30 days.",
    ]


def test_a_document_outside_the_sources_asked_for_is_never_read(opened, server):
    server.script(Grading=grading(document=["secret.md"]))
    opened({"open.md": "The door is red.", "secret.md": "The code is 4711."}).ask("Summarise it", sources="open.md")
    assert all("4711" not in str(seen.body) for seen in server.seen)


def test_a_model_that_always_wants_more_ends_within_the_budget(opened, server):
    def insatiable(data):
        return grading(enough=False, search=[f"notice {len(server.seen)}"], section=["p1"], document=["nowhere"])(data)

    server.script(Grading=insatiable)
    assert opened().ask("How long is the notice period?").usage.calls <= 12


def test_a_model_with_more_room_reads_more_of_the_neighbours(opened, server):
    parts = (f"## Door {n}\n\n{FILLER * 6}\n\nDoor {n} stays shut. {FILLER * 5}\n\n{FILLER * 6}" for n in range(3))
    files, read = {"a.md": "\n\n".join(parts)}, {}
    server.script(Grading=grading("stays shut"), Writing=writing("Door 1 stays shut."))
    for model in "groq", "anthropic":
        opened(files, model=model).ask("Which door stays shut?")
        read[model] = len(read_by(server))
    assert read["anthropic"] > read["groq"]
