"""Writes a command's file: whole or not at all, and never over anyone's work without a copy of it."""

import hashlib
import json
import os
import shutil
import tempfile
import uuid
from contextlib import ExitStack, suppress
from datetime import date
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock
from platformdirs import user_cache_path

from citewell.errors import CitewellError, UsageError

_RECORDS_KEPT = 1_000
_LONGEST_STEM = 60


class Record(NamedTuple):
    """What was last written to a path, as digests. Losing a record costs one needless copy, so they are a cache."""

    content: str
    subject: str
    memo: Any

    def is_about(self, subject: str) -> bool:
        return self.subject == digest(subject)


def check_output(path: Path, made_from: Path) -> None:
    """Before the work, rather than after it."""
    try:
        if path.exists() and path.samefile(made_from):
            raise UsageError(f"The output {path} is the input, which is never changed. Name another file with -o.")
        _check_is_a_file(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.resolve().parent).close()
        if path.exists():
            path.open("ab").close()
    except OSError as exc:
        raise CitewellError(f"Cannot write {path} ({exc.strerror}). Close it, or name another place with -o.") from exc


def write_output(path: Path, data: bytes, subject: str, memo: Any = None, *, keep_copy: bool = False) -> list[str]:
    """Returns a note on the copy, if one was kept.

    Only an untouched output about the same `subject` is replaced without one. `memo` is JSON for the next run.
    """
    target, copy = path.resolve(), None
    # Not in a temporary folder: on Windows the file would keep its owner-only rights.
    draft = target.with_name(f".citewell-{uuid.uuid4().hex}")
    try:
        _check_is_a_file(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        with _one_run_at_a_time():
            if target.exists():
                shutil.copymode(target, draft)
                there, record = target.read_bytes(), record_of(path)
                is_ours = record and record.content == digest(there) and record.is_about(subject)
                if there not in (data, b"") and (keep_copy or not is_ours):
                    copy = _copied(path, there)
            draft.replace(target)
            _remember(path, Record(digest(data), digest(subject), memo))
    except OSError as exc:
        raise CitewellError(f"Cannot write {path} ({exc.strerror}). Close it, or name another place with -o.") from exc
    finally:
        with suppress(OSError):
            draft.unlink()
    return [f"There was an earlier {path}. A copy of it is {copy}."] if copy else []


def record_of(path: Path) -> Record | None:
    try:
        return Record(*json.loads(_record_file(path).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def digest(content: bytes | str) -> str:
    data = content.encode(errors="surrogatepass") if isinstance(content, str) else content
    return hashlib.blake2b(data, digest_size=16).hexdigest()


def _check_is_a_file(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise UsageError(f"The output {path} is a folder or a device. Name a file with -o.")


def _copied(path: Path, content: bytes) -> Path:
    names = (f"{path.stem[:_LONGEST_STEM]}.before-{date.today()}-{number}{path.suffix}" for number in count(1))
    while True:
        with suppress(FileExistsError), (copy := path.with_name(next(names))).open("xb") as file:
            shutil.copymode(path, copy)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
            return copy


def _records() -> Path:
    return user_cache_path("citewell", appauthor=False) / "written"


def _record_file(path: Path) -> Path:
    return _records() / f"{digest(os.path.normcase(path.resolve()))}.json"


def _one_run_at_a_time() -> ExitStack:
    held = ExitStack()
    with suppress(OSError):  # a cache that cannot be written must not cost the output
        _records().mkdir(mode=0o700, parents=True, exist_ok=True)
        held.enter_context(FileLock(_records() / "lock"))
    return held


def _remember(path: Path, record: Record) -> None:
    with suppress(OSError):
        _record_file(path).write_text(json.dumps(record), "utf-8")
        for old in sorted(_records().glob("*.json"), key=os.path.getmtime)[:-_RECORDS_KEPT]:
            old.unlink()
