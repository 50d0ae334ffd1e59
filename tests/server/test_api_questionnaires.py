"""Questionnaires over HTTP, and background work across a restart."""

import io
import signal
import threading
from pathlib import Path

import pytest
from conftest import EXAMPLES, Served, cells, with_model, workbook

from citewell.errors import OverloadError
from citewell.store.jobs import File, Jobs
from citewell.store.sqlite.database import SqliteDatabase

pytestmark = pytest.mark.slow

NOTICE, PARKING = "How long is the notice period?", "Where is the bicycle shed?"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Served(tmp_path_factory.mktemp("forms") / "home", "--docs", EXAMPLES) as running:
        yield running


def filled(served, name, data, **options):
    sent = served.api.post("questionnaires", files={"file": (name, data)}, data=options)
    assert sent.status_code == 202, sent.text
    path = sent.headers["Location"].removeprefix("/api/")
    assert served.until(path)["status"] == "done"
    return path


def downloaded(served, path, sheet=None, **params):
    return cells(io.BytesIO(served.api.get(f"{path}/download", params=params).content), sheet)


def test_a_workbook_is_filled_edited_approved_and_downloaded(served):
    api, name = served.api, workbook([["Question", "Answer"], [NOTICE], [PARKING], ["Who are you?", "Larchway"]])
    path = filled(served, "Kunde ü.xlsx", Path(name).read_bytes())
    rows = api.get(f"{path}/rows").json()
    assert [(row["status"], row["answer"]) for row in rows] == [
        ("answered", "30 days"),
        ("no answer", ""),
        ("kept", "Larchway"),
    ]
    assert rows[0]["citations"][0]["quote"] == "The notice period is 30 days."

    assert api.put(f"{path}/rows/1", json={"answer": "=Behind the gate"}).json()["status"] == "edited"
    assert api.put(f"{path}/rows/2", json={"answer": ""}).json()["status"] == "cleared"
    assert [line[1] for line in downloaded(served, path)] == ["Answer", "30 days", "=Behind the gate", ""]
    assert "A reviewer wrote this answer" in str(downloaded(served, path, "Evidence and gaps"))
    with pytest.raises(KeyError):
        downloaded(served, path, "Evidence and gaps", evidence=False)
    as_csv = api.get(f"{path}/download?format=csv&evidence=false")
    assert ("'=Behind the gate" in as_csv.text, "Larchway" in as_csv.text) == (True, False)
    assert api.get(f"{path}/download").headers["Content-Disposition"].endswith("-with-evidence.xlsx")
    assert as_csv.headers["Content-Disposition"].endswith("Kunde%20%C3%BC-filled.csv")
    assert [each["Answer"] for each in api.get(f"{path}/download?format=json").json()["results"]] == [
        "30 days",
        "=Behind the gate",
        "-",
    ]

    assert api.post(f"{path}/approve", json={"rows": [1]}).json().items() >= {"approved": 1, "skipped": []}.items()
    assert [row["is_approved"] for row in api.get(f"{path}/rows").json()] == [False, True, False]
    reused = api.post("ask", json={"question": PARKING}).json()
    assert (reused["basis"], reused["text"]) == ("approved", "=Behind the gate")
    assert not api.delete(f"{path}/rows/1/edit").json()["is_approved"]
    assert api.post("ask", json={"question": PARKING}).json()["status"] == "no_answer"
    api.post(f"{path}/approve")
    assert not api.delete(f"{path}/rows/0/approval").json()["is_approved"]
    assert api.delete(f"{path}/rows/2/edit").json()["answer"] == "Larchway"
    assert [api.delete(path).status_code, api.get(f"{path}/rows").status_code] == [204, 404]


def test_an_edit_must_fit_the_rows_drop_down(served):
    def dress(_, sheet):
        sheet.data_validation("B2", {"validate": "list", "source": ["Yes", "No", "N/A"]})

    name = workbook([["Question", "Answer", "Notes"], ["Do you own a zeppelin?"]], dress=dress)
    path = filled(served, name, Path(name).read_bytes())
    assert "Yes, No, N/A" in served.api.put(f"{path}/rows/0", json={"answer": "Maybe"}).json()["detail"]
    served.api.put(f"{path}/rows/0", json={"answer": "n/a", "notes": "We fly nothing."})
    assert downloaded(served, path)[1][1:] == ["N/A", "We fly nothing."]
    assert served.api.put(f"{path}/rows/1", json={"answer": "No"}).status_code == 404


def test_an_edit_moves_the_tick(served):
    path = filled(served, "ticks.csv", b"Question,Yes,No\nDo you own a zeppelin?,X,\n")
    served.api.put(f"{path}/rows/0", json={"answer": "No"})
    assert served.api.get(f"{path}/download?evidence=false").text.splitlines()[1] == "Do you own a zeppelin?,,X"


def test_a_refill_uses_new_documents_and_keeps_the_edits(served):
    path = filled(served, "list.txt", b"When does the canteen close?\nWho feeds the cat?\n")
    served.api.put(f"{path}/rows/1", json={"answer": "Nobody"})
    served.api.post("documents", files={"files": ("canteen.txt", b"The canteen closes at 3 pm.")})
    served.api.post(f"{path}/refill")
    served.until(path)
    assert [line[2].removeprefix("at ") for line in downloaded(served, path)[1:]] == ["3 pm", "Nobody"]


@pytest.mark.parametrize(("name", "cause"), [("a.png", "not a JSON"), ("a.xlsx", "Cannot read a.xlsx")])
def test_a_file_that_is_no_questionnaire_is_refused_at_once(served, name, cause):
    reply = served.api.post("questionnaires", files={"file": (name, b"junk")})
    assert (reply.status_code, cause in reply.json()["detail"]) == (422, True)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_a_questionnaire_carries_on_after_a_restart(home, server, stop):
    restarted = threading.Event()

    def recall(told):
        if "slow" in told["question"]:
            restarted.wait(120)
        return {"answer": f"About {told['question']}"}

    server.script(Recall=recall, Assessment={"remarks": "Sound.", "is_correct": True})
    with Served(home, **with_model(server)) as served:
        form = {"files": {"file": ("q.txt", b"What is quick?\nWhat is slow?\n")}, "data": {"closed_book": True}}
        path = f"questionnaires/{served.api.post('questionnaires', **form).json()['id']}"
        served.until(path, lambda job: job["done"] == 1)
        assert served.api.get(f"{path}/download").headers["Content-Disposition"].endswith("-unfinished.xlsx")
        served.process.send_signal(stop)
        assert served.process.wait(60) == (0 if stop == signal.SIGTERM else -stop)
    restarted.set()
    with Served(home, **with_model(server)) as served:
        assert served.until(path)["status"] == "done"
        answers = [row["answer"] for row in served.api.get(f"{path}/rows").json()]
    assert answers == ["About What is quick?", "About What is slow?"]
    assert [told["question"] for told in server.told("Recall")].count("What is quick?") == 1


def test_an_upload_that_a_dead_server_left_is_read_by_the_next(home):
    jobs = Jobs(SqliteDatabase(home / "citewell.db"), "default", "upload")
    poison, left = (jobs.add(name, [File(name, b"Some words.")], 1) for name in ("poison.txt", "left.txt"))
    assert [jobs.claim() for _ in range(4)] == [poison] * 3 + [left]
    with Served(home) as served:
        assert served.until(f"uploads/{left}")["report"]["added"] == ["left.txt"]
        assert "given up" in served.until(f"uploads/{poison}")["error"]


def test_the_queue_has_a_limit(home):
    jobs = Jobs(SqliteDatabase(home / "citewell.db"), "default", "upload")
    for _ in range(100):
        jobs.add("a.txt", [File("a.txt", b"")], 1)
    with pytest.raises(OverloadError, match="100 uploads are waiting"):
        jobs.add("a.txt", [File("a.txt", b"")], 1)


def test_a_checklist_is_asked_of_each_document_and_is_never_approved(served):
    path = filled(served, "list.txt", NOTICE.encode(), each_document=True, sources=["handbook.md", "plans.md"])
    rows = served.api.get(f"{path}/rows").json()
    assert [(row["document"], row["answer"]) for row in rows] == [("handbook.md", "30 days"), ("plans.md", "")]
    assert served.api.put(f"{path}/rows/1", json={"answer": "None"}).json()["status"] == "edited"
    assert [line[1] for line in downloaded(served, path)[1:]] == ["30 days", "None"]
    report = served.api.post(f"{path}/approve").json()
    assert (report["approved"], "about one document" in report["skipped"][0][1]) == (0, True)
