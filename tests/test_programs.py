"""A program that is there only in part makes its tests skip with the reason, or fail in CI."""

import os
import sys

import programs
import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are shell scripts")


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(programs, "_hindrance", programs._hindrance.__wrapped__)

    def install(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)

    return install


@pytest.mark.parametrize(("is_ci", "outcome"), [(False, pytest.skip.Exception), (True, pytest.fail.Exception)])
@pytest.mark.parametrize(
    ("name", "script", "reason"),
    [
        ("soffice", "echo using filter : calc_pdf_Export", "no working Writer or Impress"),
        ("strace", "echo 'ptrace: Operation not permitted' >&2; exit 1", "not permitted"),
        ("strace", "exit 0", "may not trace"),
        ("chromium", "exit 1", "chromium cannot be used here"),
    ],
)
def test_a_half_installed_program_is_named(stand_in, monkeypatch, name, script, reason, is_ci, outcome):
    stand_in(name, script)
    monkeypatch.setattr(programs, "IS_CI", is_ci)
    with pytest.raises(outcome, match=reason):
        programs.require(name)
