"""Where no answer passes, the closest text is shown: marked, whole, and labelled as unconfirmed."""

import json

import pytest
from conftest import questions

from citewell import Answer
from citewell.cli import views
from citewell.server.chat_text import as_markdown

FILLER = "The equipment desk keeps a list of every item that it has handed out, and checks it from time to time. "
CLOSEST = "Laptops are replaced when the manager agrees that they are worn out."
PARAGRAPH = f"{FILLER * 4}{CLOSEST} Ask at the desk for a form."
FILES = {"kit.md": f"# Equipment\n\n{PARAGRAPH}\n\n# Canteen\n\nSoup is served from noon."}
ASKED = "After how many years are laptops replaced?"


def test_the_closest_sentence_is_marked_in_its_whole_paragraph(knowing):
    answer = knowing(FILES).ask(ASKED)
    assert (answer.status, answer.yes_no, answer.claims) == ("no_answer", None, [])
    assert [(lead.quote, lead.text) for lead in answer.leads] == [(CLOSEST, PARAGRAPH)]


def test_every_surface_shows_it(knowing, capsys, tmp_path):
    cw = knowing(FILES)
    answer = cw.ask(ASKED)
    views.show_answer(answer)
    shown = " ".join(capsys.readouterr().out.split())
    assert shown.startswith("I don't know. Closest text, not confirmed")
    assert f"«{CLOSEST}» Ask at the desk for a form." in shown
    assert f"not confirmed as an answer:*\n\n> {FILLER * 4}**{CLOSEST}** Ask" in as_markdown(answer)
    (tmp_path / "in.csv").write_text(f"Question,Answer\n{ASKED},\n")
    cw.faq(tmp_path / "in.csv", tmp_path / "out.csv")
    assert f"<<{CLOSEST}>>" in (tmp_path / "out.csv").read_text("utf-8-sig")
    assert cw.faq(questions(ASKED), "out.json").results[0].Answer == "-"


@pytest.mark.parametrize("question", ["What is the capital of Peru?", "How do volcanoes form?"])
def test_nothing_found_shows_no_junk(examples, capsys, question):
    answer = examples.ask(question)
    views.show_answer(answer)
    assert (answer.reason, answer.leads) == ("not_found", [])
    assert "nothing found in the documents" in capsys.readouterr().out
    assert "Nothing was found" in as_markdown(answer)


def test_a_purge_wipes_the_sentence_and_its_paragraph(knowing):
    cw = knowing(FILES)
    cw.ask(ASKED)
    cw.remove("kit.md", purge=True)
    stored = cw.history(1)[0].model_dump_json()
    assert "worn out" not in stored
    assert "handed out" not in stored


def test_a_lead_that_was_stored_with_no_quote_still_opens(knowing):
    stored = json.loads(knowing(FILES).ask(ASKED).model_dump_json())
    del stored["leads"][0]["quote"]
    assert Answer(**stored).leads[0].parted() == (PARAGRAPH, "", "")
