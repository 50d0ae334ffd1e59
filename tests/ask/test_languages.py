import pytest
from loopback import grading, writing

from citewell import Citewell

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
GERMAN, RUSSIAN = "Die Kündigungsfrist beträgt drei Monate.", "Столовая открывается в 8 утра."
FILES = {"vertrag.txt": GERMAN, "ru.txt": RUSSIAN, "zh.txt": "退款需要14天。", "en.txt": "Parking is free."}


@pytest.mark.parametrize(
    ("question", "source"),
    [
        ("Wie lang ist die Kündigungsfrist?", "vertrag.txt"),
        ("What is the Kündigungsfrist?", "vertrag.txt"),
        ("退款需要多久？", "zh.txt"),
    ],
)
def test_the_english_models_find_other_languages_but_do_not_guess(knowing, question, source):
    answer = knowing(FILES).ask(question)
    assert (answer.reason, answer.leads[0].source) == ("language", source)


def test_a_claim_is_not_verified_in_another_language(cw):
    assert not cw.verify("Die Kündigungsfrist beträgt nicht drei Monate.", [GERMAN]).supported
    assert cw.verify(GERMAN, [GERMAN]).supported


@pytest.mark.parametrize(
    ("question", "written", "quote"),
    [
        ("Wie lange vorher muss ich kündigen?", "Man muss drei Monate vorher kündigen.", GERMAN),
        ("How long is the notice period?", "The notice period is three months.", GERMAN),
        ("Wie lange vorher muss ich kündigen?", "Die Kündigungsfrist beträgt nicht drei Monate.", GERMAN),
        ("When does the canteen open?", "The canteen opens at 8 in the morning.", RUSSIAN),
        ("When does the canteen open?", "The canteen opens at 9 in the morning.", None),
    ],
)
def test_a_multilingual_set_up_answers_in_the_documents_words(opened, server, monkeypatch, question, written, quote):
    monkeypatch.setenv("CITEWELL_EMBEDDER", MULTILINGUAL)
    server.script(Grading=grading(quote or RUSSIAN), Writing=writing(written))
    citewell = opened(FILES)
    assert citewell.search(question, k=1)[0].text == (quote or RUSSIAN)
    assert citewell.ask(question).text == (quote or "I don't know.")


def test_changing_the_embedder_needs_only_the_stored_text(knowing, write, monkeypatch):
    knowing(FILES).close()
    write({}).rename("gone")
    monkeypatch.setenv("CITEWELL_EMBEDDER", MULTILINGUAL)
    with Citewell() as cw:
        assert len(cw.reindex().updated) == 4
        assert cw.search("How long do refunds take?", k=1)[0].source == "zh.txt"
        assert cw.ask("Wie lang ist die Kündigungsfrist?").reason == "language"


def test_foreign_names_do_not_make_a_table_foreign(knowing):
    cw = knowing({"staff.csv": "Name,City,Status\nJosé de la Peña,San Sebastián,active\n"})
    assert cw.ask("Which city is José de la Peña in?").text == "San Sebastián"
