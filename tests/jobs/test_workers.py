"""Real workers and servers on a real PostgreSQL."""

import os
import signal
import threading
import time
from collections import Counter
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from conftest import Served, Worker, cli, with_model
from loopback import groq_error
from postgres import execute

from citewell.errors import StoreUnavailableError
from citewell.jobs import tasks
from citewell.jobs.questionnaires import Choices
from citewell.jobs.workspace import Workspace
from citewell.jobs.workspaces import Workspaces
from citewell.sheets.form import Overrides
from citewell.store.jobs import File

NOTICE = "How long is the notice period?"
SOUND = {"remarks": "Sound.", "is_correct": True}


def sent(served, questions, **options):
    reply = served.api.post("questionnaires", files={"file": ("q.txt", "\n".join(questions))}, data=options)
    return f"questionnaires/{reply.json()['id']}"


def test_a_worker_needs_postgresql():
    done = cli("worker")
    assert (done.exit_code, "CITEWELL_DATABASE_URL" in done.stderr) == (2, True)


def test_a_worker_with_another_embedder_does_not_start(postgres, knowing, server, monkeypatch):
    knowing({"a.txt": "Words."})
    monkeypatch.setenv("CITEWELL_EMBEDDER", "openai")
    assert "Give this worker the servers' CITEWELL_EMBEDDER" in cli("worker").stderr


@pytest.mark.slow
def test_a_worker_leaves_a_store_that_a_newer_release_has_migrated(workspace):
    with Worker() as worker:
        while not workspace.setup().workers:
            assert worker.process.poll() is None
            time.sleep(0.1)
        execute(os.environ["CITEWELL_DATABASE_URL"], "UPDATE citewell.alembic_version SET version_num = '9999'")
        assert (worker.process.wait(60), "newer citewell" in worker.log.read_text()) == (1, True)


def test_one_server_takes_the_work_and_another_gives_the_result(postgres, tmp_path):
    with Served(tmp_path / "one", "-c", "team") as one:
        files = [("terms.txt", b"The notice period is 30 days."), ("terms.txt", b"Other."), ("x.pdf", b"junk")]
        upload = one.api.post("documents", files=[("files", each) for each in files]).json()
        path = sent(one, [NOTICE, "Do you own a zeppelin?", NOTICE])
        assert (one.api.get("workspace").json()["workers"], one.api.get(path).json()["status"]) == (0, "queued")
    assert "No worker is running" in one.log.read_text()
    with Served(tmp_path / "two", "-c", "team") as two, Worker("--threads", "1") as worker:
        report = two.until(f"uploads/{upload['id']}")["report"]
        assert (report["added"], [name for name, _ in report["skipped"]]) == (["terms.txt"], ["terms.txt", "x.pdf"])
        assert two.until(path).items() >= {"status": "done", "done": 3}.items()
        assert [row["answer"] for row in two.api.get(f"{path}/rows").json()] == ["30 days", "", "30 days"]
        two.upload({"terms.txt": b"The notice period is 60 days."})
        two.api.post(f"{path}/refill")
        two.until(path)
        assert two.api.get(f"{path}/rows").json()[0]["answer"] == "60 days"
        worker.process.terminate()
        assert (worker.process.wait(60), two.api.get("workspace").json()["workers"]) == (0, 0)
    assert not [*tmp_path.glob("one"), *tmp_path.glob("two"), *tmp_path.glob("*/home")]
    assert execute(postgres, "SELECT count(*) FROM citewell.procrastinate_jobs") == [(0,)]


def test_no_row_is_lost_or_doubled_by_a_kill_a_freeze_or_a_crash_of_the_database(postgres, cluster, home, server):
    questions, gate, in_hand = [f"What is item {n}?" for n in range(24)], threading.Event(), threading.Semaphore(0)

    def recall(told):
        in_hand.release()
        gate.wait(120)
        time.sleep(0.3)
        return {"answer": f"About {told['question']}"}

    server.script(Recall=recall, Assessment=SOUND)
    options = "--concurrency", "2"
    with (
        Worker(*options, **with_model(server)) as killed,
        Worker(*options, **with_model(server)) as frozen,
        Worker(*options, **with_model(server)) as steady,
        Served(home, **with_model(server)) as served,
    ):
        path = sent(served, questions, closed_book=True)
        assert all(in_hand.acquire(timeout=120) for _ in range(6))
        killed.process.kill()
        frozen.process.send_signal(signal.SIGSTOP)
        gate.set()
        served.until(path, lambda job: job["done"] >= 4)
        cluster.stop()
        try:
            assert [served.api.get(probe).status_code for probe in ("ready", "health", path)] == [503, 200, 503]
            time.sleep(2)
        finally:
            cluster.start()
        assert served.until(path).items() >= {"status": "done", "done": 24}.items()
        # It wakes with two rows in hand that another worker has answered since.
        frozen.process.send_signal(signal.SIGCONT)
        frozen.process.terminate()
        assert (frozen.process.wait(60), steady.process.poll()) == (0, None)
        assert [row["answer"] for row in served.api.get(f"{path}/rows").json()] == [f"About {q}" for q in questions]
        assert Counter(entry["question"] for entry in served.api.get("history").json()) == Counter(questions)


@pytest.fixture
def workspace(postgres):
    with Workspace.open() as opened:
        yield opened


def attempt(number):
    return SimpleNamespace(job=SimpleNamespace(attempts=number - 1, task_name="task", task_kwargs={}))


def test_a_file_that_keeps_killing_workers_ends_with_its_reason(workspace):
    job = workspace.upload([File("poison.txt", b"Bad."), File("fine.txt", b"Good words.")])
    tasks.Tasks(Workspaces(workspace)).read_file(attempt(tasks.ATTEMPTS + 1), "default", job.id, 0)
    tasks.Tasks(Workspaces(workspace)).read_file(attempt(1), "default", job.id, 1)
    ended = workspace.uploads.jobs.get(job.id)
    assert (ended.status, ended.report.added) == ("failed", ["fine.txt"])
    assert "poison.txt: Given up, since its worker died" in ended.error


@pytest.mark.parametrize("fault", [ZeroDivisionError("by zero"), StoreUnavailableError("The disk is full.")])
def test_a_fault_is_tried_again_and_then_named(workspace, write, monkeypatch, fault):
    workspace.client.ingest(write({"a.txt": "Words."}))
    job = workspace.upload_questionnaire(File("q.txt", NOTICE.encode()), Overrides(), Choices())
    monkeypatch.setattr(workspace.filling, "answer", Mock(side_effect=fault))
    with pytest.raises(type(fault)):
        tasks.Tasks(Workspaces(workspace)).answer_rows(attempt(1), "default", job.id, [0])
    tasks.Tasks(Workspaces(workspace)).answer_rows(attempt(tasks.ATTEMPTS), "default", job.id, [0])
    ended = workspace.questionnaires.get(job.id)
    assert (ended.status, ended.failed, str(fault) in ended.error) == ("failed", 1, True)


def test_an_outage_of_the_chat_model_ends_the_questionnaire_early(postgres, server, waits):
    server.script(Recall=groq_error(401, "invalid_api_key", "Invalid API Key"))
    with Workspace.open(model="groq") as workspace:
        text = "\n".join(f"What is item {n}?" for n in range(30)).encode()
        job = workspace.upload_questionnaire(File("q.txt", text), Overrides(), Choices(closed_book=True))
        for at in range(30):
            workspace.filling.answer(job.id, [at])
        ended = workspace.questionnaires.get(job.id)
    assert (ended.status, "GROQ_API_KEY" in ended.error, len(server.told("Recall"))) == ("failed", True, 10)
