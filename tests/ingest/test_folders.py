"""Folders that change, and files that take their reader down."""

import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from conftest import cli

from citewell import Citewell
from citewell.documents.isolated import Readers

pytestmark = pytest.mark.slow

FILES = {"a.txt": "One.", "b.MD": "Two.", "hr/drafts/c.txt": "Three.", "hr/d.txt": "Four."}


def sources(cw):
    return [document.source for document in cw.documents()]


@pytest.mark.parametrize(
    ("flags", "kept"),
    [
        (["--include", "*.md"], ["b.MD"]),
        (["--exclude", "drafts"], ["a.txt", "b.MD", "hr/d.txt"]),
        (["--exclude", "**/drafts/**", "--exclude", "a.*"], ["b.MD", "hr/d.txt"]),
        (["--include", "hr/", "--exclude", "c.txt"], ["hr/d.txt"]),
    ],
)
def test_patterns_choose_the_files(cw, write, flags, kept):
    assert cli("ingest", write(FILES), *flags).exit_code == 0
    assert sources(cw) == kept


def test_a_pattern_that_matches_nothing_is_named(write):
    done = cli("ingest", write(FILES), "--include", "*.pfd")
    assert (done.exit_code, "No file matches *.pfd" in done.stderr) == (2, True)


def test_an_excluded_file_is_dropped_but_one_that_is_only_not_included_stays(knowing):
    cw = knowing(FILES)
    assert cw.ingest(include="*.md", exclude="hr").removed == ["hr/d.txt", "hr/drafts/c.txt"]
    assert sources(cw) == ["a.txt", "b.MD"]


def test_lock_files_hidden_folders_and_link_loops_are_passed_over(cw, write, tmp_path):
    clutter = ["~$a.docx", ".~lock.a.docx#", "~WRL1.tmp", "a.txt~", "Thumbs.db", ".git/a.txt", "__MACOSX/a.txt"]
    folder = write(dict.fromkeys([*clutter, "sub/a.txt"], "Words."))
    (tmp_path / "elsewhere").mkdir()
    for name, target in {
        "sub/up": folder,
        "self": "self",
        "twin": folder / "sub",
        "out": tmp_path / "elsewhere",
    }.items():
        (folder / name).symlink_to(target)
    report = cw.ingest(folder)
    assert (report.added, [source for source, _ in report.skipped]) == (["sub/a.txt"], ["out"])


def test_a_renamed_file_and_an_unchanged_bad_one_are_not_read_again(cw, write, monkeypatch):
    folder = write({"a.txt": "Refunds take 14 days.", "bad.docx": "junk"})
    os.utime(folder / "bad.docx", (1e9, 1e9))
    skipped = cw.ingest(folder).skipped
    (folder / "a.txt").rename(folder / "b.txt")
    monkeypatch.setattr(Readers, "read", lambda *_: pytest.fail("read again"))
    report = cw.ingest(folder)
    assert (report.added, report.removed, report.skipped) == (["b.txt"], ["a.txt"], skipped)
    assert "bad.docx: damaged" in cw.ask("Who is the mayor?").warnings[0]
    (folder / "bad.docx").unlink()
    cw.ingest(folder)
    assert cw.ask("Who is the mayor?").warnings == []


@pytest.mark.parametrize(
    ("parser", "cause"),
    [("import re; re.match('(a+)+b', 'a' * 99)", "no progress in 3 seconds"), ("import os; os.abort()", "crashed")],
)
def test_a_parser_that_hangs_or_crashes_costs_only_its_file(write, tmp_path, monkeypatch, parser, cause):
    (tmp_path / "lxml.py").write_text(parser)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("CITEWELL_READ_TIMEOUT", "3")
    with Citewell() as cw:
        report = cw.ingest(write({"a.txt": "One.", "b.docx": "x", "c.txt": "Two."}))
    assert report.added == ["a.txt", "c.txt"]
    assert [(source, cause in reason) for source, reason in report.skipped] == [("b.docx", True)]


def test_watching_follows_edits_renames_deletions_and_a_folder_that_comes_back(cw, write):
    folder, stop = write({"a.txt": "Refunds take 14 days.", "keep.txt": "Kept."}), threading.Event()
    (deadline := threading.Timer(120, stop.set)).start()
    reports = cw.watch(folder, stop=stop)
    assert next(reports).added == ["a.txt", "keep.txt"]
    write({"a.txt": "Refunds take 30 days."})
    assert next(reports).updated == ["a.txt"]
    (folder / "a.txt").rename(folder / "b.txt")
    assert (next(reports).removed, cw.search("refunds")[0].source) == (["a.txt"], "b.txt")
    folder.rename("away")
    Path("away/b.txt").unlink()
    threading.Timer(2, Path("away").rename, [folder]).start()
    assert next(reports).removed == ["b.txt"]
    stop.set()
    deadline.cancel()
    assert [*reports] == []


def test_the_watch_command_prints_each_report_and_ends_with_ctrl_c(write):
    command = [sys.executable, "-m", "citewell", "ingest", write({"a.txt": "One."}), "--watch", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert json.loads(process.stdout.readline())["added"] == ["a.txt"]
            write({"new/b.txt": "Two."})
            assert json.loads(process.stdout.readline())["added"] == ["new/b.txt"]
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0
