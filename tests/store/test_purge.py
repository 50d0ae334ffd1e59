"""A purge leaves no byte of the text, wherever it had gone. Every test runs on both stores."""

import io
import json
import zipfile
from pathlib import Path

import pytest
from conftest import cli, questions
from loopback import judging, writing
from postgres import execute

from citewell import Citewell
from citewell.documents.isolated import Readers
from citewell.jobs.questionnaires import Choices
from citewell.jobs.workspace import Workspace
from citewell.jobs.workspaces import Workspaces
from citewell.questionnaires.edits import Edit
from citewell.sheets.form import Overrides
from citewell.store.jobs import File

SECRET = "# Vault\n\nThe vault password is zanzibar.\n"
OPEN = {"open.txt": "Refunds take 14 days."}
VAULT, REFUNDS = "What is the vault password?", "How long do refunds take?"


@pytest.fixture
def workspace(either_store):
    with Workspace.open() as opened:
        yield opened


@pytest.fixture
def cw(workspace):
    return workspace.client


@pytest.fixture
def traces(cw, home, either_store, request):
    """The files of the store, and of an export made now, that hold a word."""

    def holding(word="zanzibar"):
        files = [Path(cw.export_to("after.citewell").path), *home.rglob("*")]
        if either_store == "postgres":
            url, cluster = request.getfixturevalue("postgres"), request.getfixturevalue("cluster")
            execute(url, "CHECKPOINT")
            tables = "SELECT oid, reltoastrelid FROM pg_class WHERE relnamespace = 'citewell'::regnamespace"
            own = f"SELECT oid FROM ({tables}) t UNION SELECT reltoastrelid FROM ({tables}) t"
            paths = execute(url, f"SELECT pg_relation_filepath(oid) FROM ({own}) own")
            files += [cluster.folder / "data" / path for (path,) in paths if path]
        return [file.name for file in files if file.is_file() and word.encode() in file.read_bytes().lower()]

    return holding


def test_a_renamed_and_edited_file_goes_with_its_past_and_its_copies(workspace, knowing, traces):
    cw = knowing({"a.md": SECRET.replace("zanzibar", "timbuktu"), **OPEN})
    kept = cw.ask(REFUNDS)
    cw.ask(VAULT)
    knowing({"a.md": SECRET}).ask(VAULT)
    Path("docs/a.md").rename("docs/b.md")
    knowing({"a.md": "Parking is free."}).ask("Is parking free?")
    Path("docs").rename("moved")
    for name in "b.md", "copy.md":
        Path("moved", name).write_text(SECRET + "\nIt changes yearly.")
    cw.ingest("moved")
    assert traces()
    assert cw.remove("b.md", purge=True) == ["b.md", "copy.md"]
    assert traces() == []
    assert [each.source for each in cw.documents()] == ["a.md", "open.txt"]
    assert cw.history()[0].status == "answered"
    assert workspace.entry(kept.id).model_dump(include={*kept.model_dump()}) == kept.model_dump()
    assert traces("timbuktu") == []


def test_a_file_that_was_edited_and_renamed_at_once_is_known_by_its_text(knowing, traces):
    cw = knowing({"a.md": SECRET, **OPEN})
    cw.ask(VAULT)
    Path("docs/a.md").unlink()
    knowing({"b.md": SECRET + "\nIt changes yearly."}).remove("b.md", purge=True)
    assert traces() == []


def test_a_renamed_file_is_known_though_the_quoted_sentence_was_edited(knowing, traces):
    rest = "\n# Visitors\n\nVisitors sign in at the desk. They wear a badge at all times."
    cw = knowing({"a.md": SECRET + rest, **OPEN})
    cw.ask(VAULT)
    cw.ask(REFUNDS)
    for name in "a.md", "open.txt":
        Path("docs", name).unlink()
    knowing({"b.md": SECRET.replace("zanzibar", "unset") + rest, "c.md": "Parking is free."}).remove("b.md", purge=True)
    assert ([entry.status for entry in cw.history()], traces()) == (["answered", "no_answer"], [])


def test_a_purge_names_the_documents_that_repeat_its_sentences(workspace, knowing):
    knowing({"a.md": SECRET, "notes.csv": "Who,Said\nAnn,“The vault password is zanzibar.” — a.md\n", **OPEN})
    assert "Some of its sentences also stand in notes.csv. " in workspace.remove_document("a.md", purge=True)[1][0]


def test_a_sentence_that_was_moved_from_another_document_goes_alone(knowing, traces):
    shared = "Visitors sign in at the desk."
    cw = knowing({"a.md": f"{SECRET}\n# Refunds\n\n{OPEN['open.txt']}\n\n# Visitors\n\n{shared}"})
    for question in VAULT, REFUNDS, "Where do visitors sign in?":
        cw.ask(question)
    knowing({"a.md": f"Refunds take 30 days.\n\n{shared}", "b.md": f"{SECRET}\n{shared}"}).remove("b.md", purge=True)
    assert ([entry.status for entry in cw.history()], traces()) == (["answered", "answered", "no_answer"], [])


def test_the_old_name_of_a_renamed_file_purges_it(knowing, traces):
    cw = knowing({"a.md": SECRET, **OPEN})
    Path("docs/a.md").rename("docs/b.md")
    cw.ingest()
    assert (cw.remove("a.md", purge=True), traces()) == (["a.md", "b.md"], [])


@pytest.mark.parametrize("removed_earlier", [False, True])
def test_words_that_other_answers_borrowed_go(knowing, traces, removed_earlier):
    cw = knowing({"a.md": "The vault is managed by Anna Zanzibar.", "b.md": "The office is in Leeds.", **OPEN})
    first = cw.ask("Who manages the vault?")
    follow_up = cw.ask("Where does she sit?", history=[first])
    assert "Zanzibar" in follow_up.interpreted_as
    cw.review(follow_up.id, False, "Zanzibar has none")
    assert "zanzibar" in str(cw.ask("Does zanzibr give refunds?", max_error=0.01).warnings)
    cw.explain("the vault")
    cw.sample(10)
    if removed_earlier:
        cw.remove("a.md")
    cw.remove("a.md", purge=True)
    assert traces() == []
    cw.ask("Where does she sit?", history=[first])  # the caller still has its own copy
    assert traces() == []


def test_approvals_reviews_and_questionnaires_lose_it_and_keep_the_rest(workspace, knowing, traces):
    cw = knowing({"a.md": SECRET, **OPEN})
    asked = File("q.txt", f"{VAULT}\n{REFUNDS}\nWho painted the hall?\n".encode())
    job = workspace.upload_questionnaire(asked, Overrides(), Choices())
    workspace.filling.answer_all(job.id, lambda: None)
    untouched = workspace.upload_questionnaire(asked, Overrides(), Choices())
    workspace.filling.answer_all(untouched.id, lambda: None)
    workspace.questionnaires.reviewing(job.id).edit(0, Edit(answer="Type zanzibar, in lower case."), None)
    workspace.questionnaires.reviewing(job.id).edit(2, Edit(answer="A firm that also fits vault doors."), None)
    workspace.questionnaires.reviewing(job.id).approve(None, {}, overrule=False)
    Path("own.csv").write_text("Question,Answer\nHow do I open the safe?,The vault password is zanzibar.\n")
    cw.approve("own.csv")
    reused = cw.ask("How do I open the safe?")
    assert reused.basis == cw.ask(VAULT).basis == "approved"
    cw.review(reused.id, False, "It is zanzibar, twice")
    cw.review(cw.ask(REFUNDS).id, True)
    cw.remove("a.md", purge=True)
    assert traces() == []
    for id in job.id, untouched.id:
        row = workspace.questionnaires.reviewing(id).rows()[0]
        assert (row.status, row.answer, row.is_approved) == ("no answer", "", False)
    assert [row.is_approved for row in workspace.questionnaires.reviewing(job.id).rows()[1:]] == [True, True]
    assert [review.right for review in workspace.reviews.all()] == [True]
    assert cw.ask(VAULT).status == workspace.entry(reused.id).status == "no_answer"


@pytest.mark.parametrize("name", ["out.json", "out.csv", "out.xlsx"])
def test_a_filled_file_that_was_uploaded_again_loses_those_cells(workspace, knowing, traces, name):
    cw = knowing({"a.md": SECRET, **OPEN})
    cw.faq(questions(VAULT, REFUNDS), name)
    job = workspace.upload_questionnaire(File(name, Path(name).read_bytes()), Overrides(), Choices())
    assert workspace.questionnaires.reviewing(job.id).rows()[0].answer == "zanzibar"
    cw.remove("a.md", purge=True)
    data = workspace.questionnaires.jobs.file(job.id, 0).data
    if name.endswith(".xlsx"):
        with zipfile.ZipFile(io.BytesIO(data)) as book:
            data = b"".join(map(book.read, book.namelist()))
    assert (b"zanzibar" in data, traces()) == (False, [])
    assert [row.answer for row in workspace.questionnaires.reviewing(job.id).rows()] == ["[purged]", "14 days"]


@pytest.mark.parametrize("call", ["ask", "explain", "faq"])
def test_an_answer_under_way_does_not_store_it_again(knowing, traces, monkeypatch, call):
    cw = knowing({"a.md": SECRET, **OPEN})
    history = cw._engine.history

    def after_a_purge(file):
        def late(*arguments, **keywords):
            with Citewell() as other:
                other.remove("a.md", purge=True)
            file(*arguments, **keywords)

        return late

    for name in "add", "add_row", "add_lesson":
        monkeypatch.setattr(history, name, after_a_purge(getattr(history, name)))
    getattr(cw, call)(questions(VAULT) if call == "faq" else VAULT)
    assert ([entry.status for entry in cw.history()], traces()) == (["no_answer"], [])


def test_a_file_that_is_being_read_or_waits_under_another_name_does_not_come_in(
    workspace, knowing, traces, monkeypatch
):
    cw = knowing({"a.md": SECRET, **OPEN})
    job = workspace.upload([File("in hand.txt", SECRET.encode()), File("waiting.md", SECRET.encode())])
    read = Readers.read
    monkeypatch.setattr(Readers, "read", lambda *given: cw.remove("a.md", purge=True) and read(*given))
    workspace.uploads.read_all(job.id, lambda: None)
    assert ([each.source for each in cw.documents()], traces()) == (["open.txt"], [])


def test_a_purged_file_that_is_ingested_again_answers_as_any_other(workspace, knowing):
    cw = knowing({"a.md": SECRET})
    cw.remove("a.md", purge=True)
    cw.ingest()
    assert workspace.entry(cw.ask(VAULT).id).text == "zanzibar"


def test_a_chat_models_remark_on_a_passage_that_it_did_not_cite_goes(either_store, opened, server, traces):
    cw = opened({"a.md": SECRET, **OPEN})
    server.script(Writing=writing(OPEN["open.txt"]), Judging=judging("refunds", remarks="Zanzibar is beside the point"))
    assert "Zanzibar" in cw.ask(REFUNDS).remarks
    cw.remove("a.md", purge=True)
    assert (cw.history()[0].status, traces()) == ("answered", [])


def test_the_command_says_what_it_cannot_reach(workspace, knowing, either_store):
    cw = knowing({"a.md": SECRET, "b.md": "Parking is free.", **OPEN})
    cw.ask("Is zanzibar the password?")
    Workspaces(workspace).of("copy").client.ingest("docs/a.md")
    said = cli("docs", "remove", "a.md", "--purge").stderr
    for part in "next ingest", "Typed questions stay", '--collection "copy"':
        assert part in said
    assert ("write-ahead log" in said, "VACUUM" in said) == (either_store == "postgres", False)
    Path("docs/b.md").unlink()
    done = cli("docs", "remove", "b.md", "--purge", "--json")
    assert (json.loads(done.stdout)["removed"], "ingest" in done.stderr, "copy" in done.stderr) == (
        ["b.md"],
        False,
        False,
    )


def test_a_dropped_collection_leaves_no_byte(workspace, knowing, traces):
    knowing(OPEN)
    other = Workspaces(workspace).of("other").client
    Path("a.md").write_text(SECRET)
    other.ingest("a.md")
    other.ask(VAULT)
    other.drop_collection()
    assert traces() == []
