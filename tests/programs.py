"""Whether this machine has what a test needs. Each program is tried once, since it may be there only in part."""

import os
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import pytest

# These have no wheels for some platforms, or, as termios, are no part of Python there.
OPTIONAL_MODULES = (
    *("mcp", "mermaidx", "pgvector", "playwright", "procrastinate", "psycopg", "rapidocr", "termios"),
    *("authlib", "joserfc", "s3fs", "sshfs", "webdav4"),
)
IS_CI = os.environ.get("CI", "").lower() not in ("", "0", "false")

_FLAT_DOCUMENT = """<?xml version="1.0"?>
<office:document xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0" office:version="1.2"
 office:mimetype="application/vnd.oasis.opendocument.{0}"><office:body><office:{0}/></office:body></office:document>"""
_OFFICE_PARTS = {"writer": ("fodt", "text"), "calc": ("fods", "spreadsheet"), "impress": ("fodp", "presentation")}
_OPEN_A_PAGE = """
import shutil
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page().set_content("<p>Hello")
"""


class Unusable(Exception):
    pass


def require(name):
    """`name` is a program or one of the optional modules."""
    if hindrance := _hindrance(name):
        cannot_run(hindrance)


def cannot_run(reason):
    (pytest.fail if IS_CI else pytest.skip)(reason)


def run(*command, **options):
    """What the command prints. Any failure is `Unusable`, with the command's last words."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=300, **options)
    except (OSError, LookupError, subprocess.TimeoutExpired) as exc:
        raise Unusable(str(exc)) from exc
    if done.returncode:
        raise Unusable(last_words(done.stderr or done.stdout) or f"exit status {done.returncode}")
    return done.stdout


def last_words(output):
    return " ".join(output.split())[-300:]


@cache
def _hindrance(name):
    if name not in OPTIONAL_MODULES and not shutil.which(name):
        return f"{name} is not installed"
    try:
        if name in OPTIONAL_MODULES:
            run(sys.executable, "-c", f"import {name}", env=os.environ | {"ORT_DISABLE_TELEMETRY": "1"})
        elif name in _TRIALS:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                _TRIALS[name](Path(folder))
    except Unusable as exc:
        return f"{name} cannot be used here: {exc}"
    return None


def _convert_each_kind(folder):
    for part, (suffix, kind) in _OFFICE_PARTS.items():
        (folder / f"{part}.{suffix}").write_text(_FLAT_DOCUMENT.format(kind))
    profile, files = f"-env:UserInstallation={(folder / 'profile').as_uri()}", sorted(folder.iterdir())
    said = run("soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", folder, *files)
    # It exits with 0 whatever happened, and Writer opens as plain text what no other part can.
    if missing := [part.title() for part in _OFFICE_PARTS if f"{part}_pdf_Export" not in said]:
        raise Unusable(f"LibreOffice has no working {' or '.join(missing)}")


def _trace(folder):
    run("strace", "-f", "-qq", "--seccomp-bpf", "-e", "trace=execve", "-o", folder / "calls", sys.executable, "-V")
    if not ((folder / "calls").exists() and "execve" in (folder / "calls").read_text()):
        raise Unusable("it may not trace")


def _open_a_page(_folder):
    run(sys.executable, "-c", _OPEN_A_PAGE)


_TRIALS = {"soffice": _convert_each_kind, "strace": _trace, "chromium": _open_a_page}
