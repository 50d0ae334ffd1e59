import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa
from conftest import pdf

from citewell import Citewell, CitewellError
from citewell.documents import formats

pytestmark = pytest.mark.slow


def query(home, statement):
    with closing(sqlite3.connect(home / "citewell.db")) as connection, connection:
        return connection.execute(statement).fetchall()


def numbered_files(count, paragraphs=1):
    def paragraph(file, number):
        return f"# Part {number}\n\nMachine {file} is serviced by crew {number} in the east hall.\n\n"

    return {f"{file:03}.md": "".join(paragraph(file, n) for n in range(paragraphs)) for file in range(count)}


def start_ingest(folder):
    command = [sys.executable, "-m", "citewell", "ingest", str(folder)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_an_edit_and_a_deletion_reach_the_answers_and_leave_nothing_behind(knowing, home):
    question = "How long do refunds take?"
    assert knowing({"refunds.txt": "Refunds take 14 days"}).ask(question).text == "14 days"
    cw = knowing({"refunds.txt": "Refunds take 30 days"})
    assert cw.ask(question).text == "30 days"
    Path("docs/refunds.txt").unlink()
    assert cw.ingest().removed == ["refunds.txt"]
    assert cw.ask(question).status == "no_answer"
    for table in "keywords", "passages", "terms", "contents", "documents":
        assert query(home, f"SELECT count(*) FROM {table}") == [(0,)]


def test_a_second_run_opens_only_what_changed(cw, write, monkeypatch):
    folder = write({"a.txt": "One.", "sub/b.md": "Two."})
    for path in folder.rglob("*.*"):
        os.utime(path, (1e9, 1e9))
    assert cw.ingest(folder).added == ["a.txt", "sub/b.md"]
    write({"a.txt": "Uno."})
    opened, read_bytes = [], type(folder).read_bytes
    monkeypatch.setattr(type(folder), "read_bytes", lambda path: opened.append(path.name) or read_bytes(path))
    report = cw.ingest(folder)
    assert (report.updated, report.unchanged, opened) == (["a.txt"], ["sub/b.md"], ["a.txt"])


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_ingest_carries_on(cw, write, stop):
    folder = write(numbered_files(20, paragraphs=40))
    assert cw.documents() == []
    process = start_ingest(folder)
    while len(cw.documents()) < 10 and process.poll() is None:
        time.sleep(0.02)
    process.send_signal(stop)
    _, errors = process.communicate()
    if stop == signal.SIGINT:
        assert (process.returncode, "Stopped" in errors, "Traceback" in errors) == (130, True, False)
    finished = [document.source for document in cw.documents()]
    assert 10 <= len(finished) < 20
    assert cw.ingest(folder).unchanged == finished
    assert [document.passages for document in cw.documents()] == [40] * 20


def test_an_identical_copy_is_cited_once_and_outlives_the_original(knowing):
    cw = knowing({"a.txt": "Refunds take 14 days.", "copy.txt": "Refunds take 14 days."})
    assert len(cw.search("refunds")) == 1
    assert [len(claim.citations) for claim in cw.ask("How long do refunds take?").claims] == [1]
    cw.remove("a.txt")
    assert [passage.source for passage in cw.search("refunds")] == ["copy.txt"]


def test_a_missing_folder_removes_nothing(knowing):
    cw = knowing({"a.txt": "Refunds take 14 days."})
    shutil.move("docs", "elsewhere")
    with pytest.raises(CitewellError, match="mounted"):
        cw.ingest("docs")
    assert len(cw.documents()) == 1


def test_the_empty_mount_point_of_a_drive_removes_nothing(knowing, home):
    cw = knowing({"a.txt": "Refunds take 14 days."})
    query(home, "UPDATE documents SET device = 'another drive'")
    Path("docs/a.txt").unlink()
    with pytest.raises(CitewellError, match="Mount the drive"):
        cw.ingest("docs")
    assert len(cw.documents()) == 1


def test_a_folder_that_is_suddenly_empty_removes_nothing(knowing):
    cw = knowing({"a.txt": "One.", "b.txt": "Two."})
    shutil.move("docs", "elsewhere")
    Path("docs").mkdir()
    with pytest.raises(CitewellError, match="Mount the drive"):
        cw.ingest("docs")
    assert len(cw.documents()) == 2


def test_bad_files_are_listed_and_the_good_ones_indexed(cw, write):
    bad = {"cut.pdf": pdf(["Text."])[:300], "binary.txt": bytes(range(256)) * 9, "empty.md": "", "photo.jpg": "x"}
    folder = write(bad | {"good.MD": "Fine.", "good.pdf": pdf(["Fine too."]), ".git/hidden.txt": "No."})
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe.txt")
    report = cw.ingest(folder)
    assert report.added == ["good.MD", "good.pdf"]
    reasons = dict(report.skipped)
    assert reasons.keys() == {*bad, "pipe.txt"}
    assert "damaged" in reasons["cut.pdf"]
    assert "binary" in reasons["binary.txt"]


def test_a_file_that_became_damaged_keeps_its_earlier_version(knowing, write):
    cw = knowing({"a.pdf": pdf(["Refunds take 14 days."])})
    assert "earlier version" in cw.ingest(write({"a.pdf": b"%PDF-"})).skipped[0].reason
    assert cw.ask("How long do refunds take?").text == "14 days"


def test_a_file_that_was_emptied_is_dropped(knowing, write):
    assert knowing({"a.txt": "Text."}).ingest(write({"a.txt": ""})).removed == ["a.txt"]


def test_a_file_past_the_limit_is_refused_unread(cw, write):
    folder = write({"huge.txt": ""})
    os.truncate(folder / "huge.txt", formats.MAX_TEXT_BYTES + 1)
    assert "the limit is 20 MB" in cw.ingest(folder).skipped[0].reason


def test_files_of_the_same_name_are_told_apart(cw, write):
    folder = write({"a/readme.md": "Apples.", "b/readme.md": "Bananas."})
    assert cw.ingest(folder / "a", folder / "b").added == ["readme.md", "b/readme.md"]
    assert cw.ingest(folder / "a").removed == []


def test_a_file_goes_in_whole_or_not_at_all(knowing, write, monkeypatch):
    cw = knowing({"a.txt": "Refunds take 14 days."})
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(cw._engine.shelf._finder, "add", lambda *_: 1 / 0)
        cw.ingest(write({"a.txt": "Refunds take 30 days."}))
    assert [passage.text for passage in cw.search("refunds")] == ["Refunds take 14 days."]


def test_a_full_disk_is_named_and_loses_nothing(knowing, write):
    cw = knowing({"a.txt": "Refunds take 14 days."})
    cw.close()
    sa.event.listen(cw._engine.database._engine, "connect", lambda db, _: db.execute("PRAGMA max_page_count=1"))
    with pytest.raises(CitewellError, match="disk is full"):
        cw.ingest(write(numbered_files(1, paragraphs=40)))
    answers = [cw.ask("How long do refunds take?") for _ in range(6)]
    assert {answer.text for answer in answers} == {"14 days"}
    assert "Not saved in the history" in answers[-1].warnings[0]


def test_asking_beside_an_ingest_meets_no_lock_and_no_half_file(knowing, write):
    cw = knowing({"refunds.txt": "Refunds take 14 days."})
    process = start_ingest(write(numbered_files(200, paragraphs=3)))
    asked = 0
    while process.poll() is None:
        assert cw.ask("How long do refunds take?").text == "14 days"
        assert {document.passages for document in cw.documents() if document.source != "refunds.txt"} <= {3}
        asked += 1
    assert process.returncode == 0, process.communicate()
    assert (len(cw.documents()), len(cw.history())) == (201, asked)


def test_collections_are_separate(knowing):
    knowing({"a.txt": "Refunds take 14 days."})
    with Citewell(collection="other") as other:
        assert other.documents() == []
        with pytest.raises(CitewellError, match=r"is empty.*citewell ingest"):
            other.ask("How long do refunds take?")


def test_a_refusal_warns_of_what_is_missing_and_not_of_an_encoding(knowing):
    text = "The office is in Düsseldorf, on the Königsallee, next to the café.".encode("cp1252")
    cw = knowing({"a.txt": text, "a.png": "x", "z.pdf": "?"})
    knowing({"b.txt": text})  # a copy takes the stored reading
    assert [each.warnings[0][:8] for each in cw.documents()] == ["read as "] * 2
    assert [each.partition(":")[0] for each in cw.ask("Who won the cup?").warnings] == ["z.pdf", "a.png"]
