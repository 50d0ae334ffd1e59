"""The FAQ format, reflection with a closed book, and long runs."""

import json
import shutil
import signal
import subprocess
import sys
import threading
import time
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from conftest import EXAMPLES, cli, questions
from loopback import Http, groq_error, judging, writing

from citewell import Citewell, CitewellError

NOTICE = "How long is the notice period?"
CLOSED_BOOK = "citewell faq --closed-book --model groq --validator ollama"
SOUND = {"remarks": "Correct and complete.", "is_correct": True}
MANY = [f"What is thing {number}?" for number in range(24)]


def recalled(data):
    return {"answer": f"About {data['question']}", "confidence": "high"}


def read(name="out.json"):
    return json.loads(Path(name).read_text("utf-8"))


@pytest.fixture
def from_memory(server, waits):
    server.script(Recall=recalled, Assessment=SOUND)
    with Citewell(model="groq") as citewell:
        yield lambda name, **options: citewell.faq(name, "out.json", closed_book=True, **options)


@pytest.mark.slow
def test_with_no_arguments_the_faq_format_is_read_and_written_exactly(cw):
    cw.ingest(EXAMPLES)
    Path("inputs").mkdir()
    questions(NOTICE, "What is TensorFlow?", name="inputs/input.json")
    result = cli("faq")
    written = read("outputs/output.json")
    assert (result.exit_code, [*written], written["totalQuestions"]) == (
        0,
        ["totalQuestions", "processedAt", "results"],
        2,
    )
    assert datetime.fromisoformat(written["processedAt"]).utcoffset() == timedelta(0)
    answered, unanswered = written["results"]
    assert " ".join(answered) == (
        "faqQuestion Question iterationCount status Answer checkedAnswer remarks confidence basis citations"
        " score calibrated"
    )
    assert [*answered.values()][:6] == [1, NOTICE, 1, "answered", "30 days", True]
    assert (answered["confidence"], answered["basis"]) == (
        "HIGH" if answered["score"] >= 0.95 else "MEDIUM",
        "documents",
    )
    assert answered["citations"][0]["quote"] == "The notice period is 30 days."
    assert [*unanswered.values()][2:6] == [3, "no_answer", "-", False]
    assert unanswered["remarks"].startswith("No passage answers the question.")
    assert f"✅ 1  {NOTICE} (answered; 1 attempt)" in result.stdout
    assert "❌ 2  What is TensorFlow? (unanswered; 3 attempts)" in result.stdout
    for shown in "2 questions in a JSON list", "attempt 3:", "2/2":
        assert shown in result.stderr
    assert json.loads(cli("faq", "--json", "--quiet").stdout)["results"] == written["results"]


def test_the_documented_closed_book_command_writes_with_groq_and_judges_with_ollama(server):
    shutil.copytree(EXAMPLES.parent / "inputs", "inputs")
    empty = cli("faq")
    assert (empty.exit_code, CLOSED_BOOK in empty.stderr, Path("outputs/output.json").exists()) == (1, True, False)
    server.script(Recall=recalled, Assessment=SOUND)
    assert cli(*CLOSED_BOOK.split()[1:]).exit_code == 0
    first = read("outputs/output.json")["results"][0]
    assert (first["Answer"], first["basis"], first["citations"]) == ("About What is TensorFlow?", "model", [])
    assert first["remarks"].startswith("Correct and complete.")
    assert {body["model"] for body in server.bodies("Recall")} == {"openai/gpt-oss-120b"}
    assert server.bodies("Assessment") == server.bodies("/api/chat") != []


def test_a_rejected_answer_is_written_again_with_the_validators_remarks(server):
    wrong = {"remarks": "It is no database.", "is_correct": False}
    server.script(
        Recall=[{"answer": "A database.", "confidence": "low"}, {"answer": "A library."}], Assessment=[wrong, SOUND]
    )
    result = cli("faq", questions("What is TensorFlow?"), "-o", "out.json", "--closed-book", "-m", "groq")
    row = read()["results"][0]
    assert (row["Answer"], row["iterationCount"], row["confidence"]) == ("A library.", 2, "MEDIUM")
    assert server.told("Recall")[1]["rejected"] == {"answer": "A database.", "remarks": "It is no database."}
    shown = " ".join(result.stderr.split())
    assert "attempt 1: groq:openai/gpt-oss-120b wrote from memory, with low confidence" in shown
    assert "attempt 2:" in shown


@pytest.mark.parametrize("attempts", [1, 3, 5])
def test_an_answer_that_never_passes_is_not_shown(server, attempts):
    server.script(Recall={"answer": "A database."}, Assessment={"remarks": "Wrong.", "is_correct": False})
    result = cli(
        "faq", questions("What is it?"), "-o", "out.json", "--closed-book", "-m", "groq", "--max-attempts", attempts
    )
    row = read()["results"][0]
    assert (result.exit_code, row["status"], row["iterationCount"]) == (0, "no_answer", attempts)
    assert ("Wrong." in row["remarks"], "database" in json.dumps(row), len(server.decisions)) == (
        True,
        False,
        2 * attempts,
    )


def test_a_writer_that_does_not_know_is_not_pressed(from_memory, server):
    server.script(Recall={"answer": ""})
    row = from_memory(questions("Who is our auditor?")).results[0]
    assert (row.status, row.remarks, server.decisions) == ("no_answer", "The writer does not know.", ["Recall"])


def test_a_validator_that_cannot_be_read_is_an_error_and_is_tried_again(from_memory, server):
    server.script(Assessment="Looks fine to me!")
    assert from_memory(questions("What is SQL?")).results[0].status == "error"
    server.script(Assessment=SOUND)
    assert from_memory("in.json").results[0].status == "answered"


def test_with_documents_the_remarks_are_the_validators_and_reach_the_next_draft(opened, server):
    server.script(
        Writing=[
            writing("Laptops have to be handed back on the last working day."),
            writing("The notice period is 30 days."),
        ],
        Judging=[judging(addresses=False, remarks="It gives no period."), judging(remarks="Sound and whole.")],
    )
    row = opened().faq(questions(NOTICE), "out.json", fresh=True).results[0]
    assert (row.Answer, row.iterationCount, row.remarks) == ("The notice period is 30 days.", 2, "Sound and whole.")
    assert server.told("Writing")[1]["missing"] == "It gives no period."


def test_what_would_fail_every_row_is_said_once_before_any_work(server, monkeypatch):
    assert cli("faq", questions("What is SQL?"), "--closed-book").exit_code == 2
    monkeypatch.delenv("GROQ_API_KEY")
    result = cli("faq", "in.json", "--closed-book", "-m", "groq")
    assert (result.exit_code, result.stderr.count("export GROQ_API_KEY"), server.seen) == (1, 1, [])
    assert "examples/inputs/input.json" in cli("faq").stderr


def test_one_failed_row_stops_no_other_and_only_it_is_paid_for_again(server, waits):
    refusal = groq_error(400, "bad", "Refused")
    server.script(Recall=lambda data: refusal if "2" in data["question"] else recalled(data), Assessment=SOUND)
    command = "faq", questions(*MANY[:4], " ", "x" * 1001), "-o", "out.json", "--closed-book", "-m", "groq"
    assert cli(*command).exit_code == 1
    rows = read()["results"]
    assert [row["status"] for row in rows] == ["answered", "answered", "error", "answered", "error", "error"]
    assert ("Refused" in rows[2]["remarks"], rows[2]["Answer"], "limit is 1,000" in rows[5]["remarks"]) == (
        True,
        "-",
        True,
    )
    server.seen.clear()
    server.script(Recall=recalled)
    cli(*command)
    assert [data["question"] for data in server.told("Recall")] == [MANY[2]]


def test_a_spent_quota_ends_the_run_early_and_the_same_call_carries_on(from_memory, server):
    spent = groq_error(429, "rate_limit_exceeded", "Tokens per day", [("Retry-After", "7200")])
    server.script(Recall=[recalled] * 3 + [spent])
    first = from_memory(questions(*MANY), workers=1)
    assert [row.status for row in first.results] == ["answered"] * 3 + ["error"] * 21
    assert (len(server.told("Recall")), "Not tried" in first.results[-1].remarks) == (13, True)
    server.seen.clear()
    server.script(Recall=recalled)
    assert [row.Answer for row in from_memory("in.json").results] == [f"About {each}" for each in MANY]
    assert sorted(data["question"] for data in server.told("Recall")) == sorted(MANY[3:])


@pytest.mark.slow
@pytest.mark.parametrize(("how", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_run_that_is_killed_carries_on_and_leaves_no_half_written_output(server, how, code):
    server.script(Recall=[recalled] * 3 + [Http(0, hangs=True)], Assessment=SOUND)
    command = ["faq", questions(*MANY[:6]), "-o", "out.json", "--closed-book", "-m", "groq", "--workers", "1"]
    given = Path("in.json").read_bytes()
    with subprocess.Popen(
        [sys.executable, "-m", "citewell", *command],
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while len(server.told("Recall")) < 4 and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(how)
    assert (process.returncode, Path("out.json").exists()) == (code, False)
    server.seen.clear()
    server.script(Recall=recalled)
    assert cli(*command).exit_code == 0
    assert [data["question"] for data in server.told("Recall")] == MANY[3:6]
    assert (len(read()["results"]), Path("in.json").read_bytes()) == (6, given)


def test_a_repeated_question_is_paid_for_once_unless_asked_afresh(from_memory, server):
    assert from_memory(questions("What is SQL?", "What is SQL?")).totalQuestions == 2
    assert "--fresh" in from_memory("in.json").warnings[0]
    assert len(server.told("Recall")) == 1
    from_memory("in.json", fresh=True)
    assert len(server.told("Recall")) == 2


def test_a_saved_answer_does_not_outlive_its_documents(knowing):
    cw = knowing({"terms.txt": "The notice period is 30 days."})
    assert cw.faq(questions(NOTICE), "out.json").results[0].Answer == "30 days"
    knowing({"terms.txt": "The notice period is 45 days."})
    assert cw.faq("in.json", "out.json").results[0].Answer == "45 days"
    assert [path.name for path in Path().glob("out*")] == ["out.json"]


def test_rows_run_side_by_side(from_memory, server):
    together = threading.Barrier(4, timeout=30)
    server.script(Recall=lambda data: together.wait() * 0 or recalled(data))
    assert [row.Answer for row in from_memory(questions(*MANY[:4])).results] == [f"About {each}" for each in MANY[:4]]


def test_a_service_that_takes_one_call_at_a_time_fails_no_row(from_memory, server):
    busy = threading.Lock()

    def one_at_a_time(data):
        if not busy.acquire(blocking=False):
            return groq_error(429, "rate_limit_exceeded", "Slow down", [("Retry-After", "0.05")])
        time.sleep(0.03)
        busy.release()
        return recalled(data)

    server.script(Recall=one_at_a_time)
    assert {row.status for row in from_memory(questions(*MANY)).results} == {"answered"}
    assert len(MANY) < len(server.told("Recall")) < 2 * len(MANY)


@pytest.mark.parametrize(
    ("output", "message"),
    [("in.json", "is the input"), ("out.pdf", "End its name"), ("in.json/out.json", "another place")],
)
def test_an_output_that_cannot_be_used_is_refused_before_the_work(opened, server, output, message):
    with pytest.raises(CitewellError, match=message):
        opened().faq(questions(NOTICE), output)
    assert server.seen == []


def test_a_run_that_fails_keeps_a_copy_of_the_answers_that_it_replaces(from_memory, server):
    from_memory(questions("What is SQL?"))
    server.script(Recall=Http(401))
    assert from_memory("in.json", fresh=True).results[0].status == "error"
    assert "About What is SQL?" in next(Path().glob("out.before-*.json")).read_text()


def test_a_file_that_citewell_did_not_write_is_kept_as_a_copy(from_memory):
    Path("out.json").write_text("my notes")
    assert "A copy of it" in from_memory(questions("What is SQL?")).warnings[0]
    assert next(Path().glob("out.before-*.json")).read_text() == "my notes"


def test_excels_line_that_names_the_separator_is_followed_and_kept(examples):
    Path("in.csv").write_text("sep=|\nQuestion|Answer\nHow long is the notice period?|\n", "utf-8")
    examples.faq("in.csv", "out.csv", evidence=False)
    assert Path("out.csv").read_text("utf-8") == "sep=|\nQuestion|Answer\nHow long is the notice period?|30 days\n"
