"""Runs the readers in a process of their own, so that one which hangs or crashes costs only its file."""

import faulthandler
import os
import pickle
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

from citewell import remedies
from citewell.documents.dispatch import read_document
from citewell.documents.formats import FORMATS, Reading, check_size
from citewell.documents.outline import Outline
from citewell.errors import DocumentError, ReaderDiedError, reading

DEFAULT_TIMEOUT_S = 120

_MOST_MEMORY_BYTES = 6_000_000_000
# -P keeps a file in the user's folder, such as csv.py, from being imported.
_COMMAND = "-P", "-c", f"from {__name__} import _serve; _serve()"


class Readers:
    """For one thread. The process starts on first need, and again after it has died."""

    def __init__(self, timeout_s: float = DEFAULT_TIMEOUT_S, password: str | None = None) -> None:
        self.password = password
        self.timeout_s = timeout_s
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            with suppress(OSError):
                process.communicate()

    def read(self, format_name: str, data: bytes, encoding: str | None = None) -> Outline:
        process, started = self._process or self._start(), time.monotonic()
        assert process.stdin and process.stdout
        try:
            pickle.dump((format_name, data, self.password, encoding, self.timeout_s), process.stdin)
            process.stdin.flush()
            outcome: Outline | DocumentError = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            is_overdue = process.wait() == 1 and time.monotonic() - started >= self.timeout_s
            self.close()
            if is_overdue:
                late = f"its reader made no progress in {self.timeout_s:g} seconds"
                raise DocumentError(f"{late}. {remedies.READ_LONGER()}") from None
            raise ReaderDiedError("its reader crashed. Save it again, or as a PDF") from None
        if isinstance(outcome, DocumentError):
            raise outcome
        return outcome

    def _start(self) -> "subprocess.Popen[bytes]":
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        pipe = subprocess.PIPE
        # In a session of its own, so that Ctrl-C for the server is not taken for a crash of the reader.
        self._process = subprocess.Popen(
            [sys.executable, *_COMMAND],
            stdin=pipe,
            stdout=pipe,
            stderr=subprocess.DEVNULL,
            env=environment,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # the same, on Windows
        )
        return self._process


def read_file(path: Path, timeout_s: float) -> Outline:
    """A file that is read but not stored. One of an unknown format is taken for text."""
    with reading(path):
        name = FORMATS.get(path.suffix.lower(), "markdown")
        check_size(name, path.expanduser().stat().st_size)
        with Readers(timeout_s) as readers:
            return readers.read(name, path.expanduser().read_bytes())


def _serve() -> None:
    """The other process. It ends when its parent closes the pipe, or dies."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a parser may print
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY_BYTES, _MOST_MEMORY_BYTES))
    while True:
        pickle.dump(_read_in_time(*pickle.load(sys.stdin.buffer)), replies)
        replies.flush()


def _read_in_time(
    format_name: str, data: bytes, password: str | None, encoding: str | None, timeout_s: float
) -> Outline | DocumentError:
    def wind_up() -> None:
        # This watchdog is a thread in C, so it fires even while a parser holds the interpreter.
        faulthandler.dump_traceback_later(timeout_s, exit=True)

    wind_up()
    try:
        return read_document(format_name, data, Reading(password, wind_up, encoding=encoding))
    except DocumentError as exc:
        return exc
    finally:
        faulthandler.cancel_dump_traceback_later()
