"""Collections, settings, long work and runs that outlive their connection."""

import json
import threading
import time
from pathlib import Path

import pytest
from conftest import KEY, Served, pdf, questions
from loopback import Loopback, grading, writing

from citewell import CitewellError
from citewell.errors import ModelError
from citewell.jobs.workspace import Workspace
from citewell.jobs.workspaces import Workspaces
from citewell.models import hub
from citewell.models.cache import ModelSource
from citewell.store.jobs import File

pytestmark = pytest.mark.slow

NOTICE = "How long is the notice period?"
TERMS = b"The notice period is 30 days."


@pytest.fixture(scope="module")
def model():
    loopback = Loopback()
    loopback.script(Greeting={"words": [], "is_greeting": True}, Writing=writing(TERMS.decode()))
    yield loopback
    loopback.close()


@pytest.fixture(scope="module")
def served(tmp_path_factory, model):
    with Served(tmp_path_factory.mktemp("all") / "home", GROQ_BASE_URL=model.url, OLLAMA_BASE_URL=model.url) as own:
        own.upload({"terms.txt": TERMS})
        yield own


def eventually(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_collection_is_created_filled_and_deleted(served):
    api, there = served.api, {"collection": "Büro"}
    names = "Büro", " büro ", "DEFAULT", "../x", ""
    assert [api.post("collections", json={"name": name}).status_code for name in names] == [201, 422, 422, 422, 422]
    sent = api.post("documents", params=there, files={"files": ("a.txt", b"The notice period is 90 days.")})
    served.until(f"uploads/{sent.json()['id']}?collection=Büro")
    assert [api.post("ask", params=each, json={"question": NOTICE}).json()["text"] for each in (there, {})] == [
        "90 days",
        "30 days",
    ]
    assert api.delete("collections/Büro").status_code == 200
    assert api.get("documents", params=there).status_code == 404
    assert api.get("collections").json() == [{"name": "default", "documents": 1}]


def test_a_server_for_one_collection_tells_of_no_other_and_reads_its_folder_again(cw, write, home):
    cw.ingest(folder := write({"a.txt": TERMS}))
    with Served(home, "--docs", folder) as served:
        api = served.api
        assert len(api.get("collections").json()) == 1
        refused = api.get("documents?collection=default"), api.post("collections", json={"name": "new"})
        assert [each.status_code for each in (*refused, api.delete("collections/default"))] == [404, 422, 422]
        write({"b.txt": "Parking is free."})
        api.post("work/folder")
        served.until("workspace", lambda state: state["documents"] == 2 and not state["work"])


@pytest.mark.parametrize("headers", [{"X-Forwarded-For": "10.0.0.7"}, {"Forwarded": "for=10.0.0.7"}, {"Via": "1.1 a"}])
def test_a_caller_behind_a_proxy_changes_no_setting_and_no_collection(served, headers):
    requests = "GET settings/model", "DELETE settings/model", "POST settings/ollama", "DELETE collections/default"
    assert {served.api.request(*each.split(), headers=headers, json={}).status_code for each in requests} == {403}
    assert served.api.get("workspace", headers=headers).json()["is_administrator"] is False


def test_a_choice_serves_at_once_and_a_run_is_taken_up_again_or_stopped_by_its_key(served, model):
    api, released = served.api, threading.Event()
    chosen = api.put("settings/model", json={"service": "groq", "key": KEY})
    assert [each["key_from"] for each in chosen.json()["options"] if each["key_from"]] == ["saved"]
    model.script(Grading=lambda data: (released.wait(60), grading()(data))[1])
    for key in "kept", "stopped":
        with api.stream("POST", "ask", json={"question": NOTICE, "stream": True}, headers={"Idempotency-Key": key}):
            pass
    eventually(lambda: model.decisions.count("Grading") == 2)
    api.delete("runs/stopped")
    released.set()
    again = api.post("ask", json={"question": NOTICE, "stream": True}, headers={"Idempotency-Key": "kept"}).text
    assert '"name":"route"' in again
    assert json.loads(again.rpartition("data: ")[2])["text"] == TERMS.decode()
    assert [model.decisions.count(name) for name in ("Grading", "Writing")] == [2, 1]
    assert KEY not in chosen.text + served.log.read_text() + api.put("settings/model", json={"key": KEY}).text
    assert api.delete("settings/model").json()["recipients"] == []


def test_a_failure_has_its_cause_and_its_remedy(served):
    problem = served.api.post("ask", json={"question": NOTICE, "documents": ["*.txt"]}).json()
    assert (problem["cause"], problem["control"]) == ("No document matches *.txt.", "documents")
    assert "citewell docs" in problem["detail"]


def test_a_question_beside_an_upload_is_told_of_it(either_store):
    with Workspace.open() as workspace:
        first = workspace.upload([File("a.txt", b"Parking is free.")])
        with pytest.raises(CitewellError, match="1 file was still being read"):
            workspace.client.ask(NOTICE)
        workspace.uploads.read_all(first.id, lambda: None)
        workspace.upload([File("b.txt", TERMS), File("c.txt", b"Dogs are welcome.")])
        assert "2 files were still being read" in workspace.client.ask(NOTICE).warnings[0]
        assert [(each.kind, each.total) for each in Workspaces(workspace).work_in(workspace)] == [("upload", 2)]


def test_a_locked_file_of_a_folder_is_unlocked_once(either_store, write):
    with Workspace.open() as workspace:
        workspace.client.ingest(folder := write({"pay.pdf": pdf(["The bonus is paid in June."], password="open")}))
        assert workspace.uploads.unlock("pay.pdf", "open").added == ["pay.pdf"]
        assert (workspace.client.ingest(folder).unchanged, workspace.setup().unread) == (["pay.pdf"], [])


def test_the_history_is_searched_in_full_and_deleted_without_its_approvals(either_store, write):
    with Workspace.open() as workspace:
        client = workspace.client
        client.ingest(write({"Straße.md": "# Ölweg\n\nThe notice period is 30 days, or 100% of a month."}))
        answer = client.ask(NOTICE)
        lesson = client.explain("notice period")
        client.review(answer.id, True)

        def found(words):
            return len(workspace.entries.lines(words=words, kinds=(), thread=None, limit=None, offset=0))

        assert [*map(found, ["STRASSE.md", "ölweg 100%", "how month", "relevance", "_"])] == [2, 2, 1, 0, 0]
        Path("in.csv").write_text(f'Question,Answer\n{NOTICE},"{answer.text}"\n')
        client.approve("in.csv")
        client.faq(questions("Is there a month?"), "out.json")
        workspace.engine.removal.delete_history(lesson.id)
        assert [each.kind for each in client.history()] == ["row", "ask"]
        workspace.engine.removal.delete_history(None)
        assert ([each.kind for each in client.history()], workspace.reviews.all()) == (["row"], [])
        assert client.ask(NOTICE).claims[0].citations[0].source == "Straße.md"


def test_the_download_of_the_models_shows_its_progress_and_its_failure(monkeypatch, tmp_path):
    def stall(source):
        hub.received[source.name] = 45_000_000
        released.wait(60)
        raise ModelError("Cannot download it.")

    released = threading.Event()
    monkeypatch.setenv("CITEWELL_CACHE", str(tmp_path / "empty"))
    monkeypatch.setattr(ModelSource, "prepare", stall)
    monkeypatch.setattr(hub, "received", type(hub.received)())
    with Workspace.open() as workspace:
        workspaces = Workspaces(workspace)
        workspaces.readiness.fetch_models()
        eventually(lambda: [(each.done, each.total) for each in workspaces.work_in(workspace)] == [(45, 890)])
        released.set()
        eventually(lambda: workspaces.work_in(workspace)[0].error == "Cannot download it.")
