"""The file that a run writes. It is never the input, never half-written, and never costs a person's work."""

import os
import shutil
import uuid
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from itertools import count
from pathlib import Path

from citewell.errors import CitewellError, DocumentError, UsageError
from citewell.sheets.form import Form, Format, Overrides, Row
from citewell.sheets.reading import FORMATS, read_form
from citewell.store.history import History
from citewell.workflows.faq.provenance import Provenance

_SUFFIXES = ".json", ".csv", ".tsv", ".xlsx", ".xlsm"


class Output:
    def __init__(self, form: Form, named: Path | None) -> None:
        name = form.path.name if form.format in ("csv", "xlsx") else "output.json"
        path = Path("outputs", name) if named is None else named / name if named.is_dir() else named
        suffix, own_suffix = path.suffix.lower(), form.path.suffix.lower()
        if suffix not in _SUFFIXES:
            raise UsageError(f"Cannot write {path}. End its name with .json, .csv or .xlsx.")
        if ".xlsm" in (suffix, own_suffix) and FORMATS[suffix] == "xlsx" and suffix != own_suffix:
            fitting = own_suffix if form.format == "xlsx" else ".xlsx"
            raise UsageError(f"Excel would not open {path} with that suffix. End its name with {fitting}.")
        if path.exists() and path.samefile(form.path):
            raise UsageError(f"The output {path} is the input, which is never changed. Name another file with -o.")
        self.path = path
        self.format: Format = FORMATS[suffix]
        self._safe_to_replace: bytes | None = None
        self._answered: set[str] = set()

    def reviewed_rows(self, form: Form, overrides: Overrides, history: History) -> dict[int, Row]:
        """The form's rows that a person has worked on in an earlier output, as they left them."""
        try:
            earlier = read_form(self.path, overrides)
        except (DocumentError, UsageError):
            return {}
        provenance, reviewed, has_own_work = Provenance(history, earlier.rows), {}, False
        positions = {key: at for at, key in enumerate(_keys(form.rows))}
        for key, row in zip(_keys(earlier.rows), earlier.rows, strict=True):
            given = form.rows[positions[key]] if key in positions else replace(row, answer="", notes="")
            is_as_given = (row.answer, row.notes, row.was_cleared) == (given.answer, given.notes, given.was_cleared)
            if is_as_given or provenance.written(row, given.notes):
                continue
            has_own_work = True
            if key in positions and provenance.knows_the_questions:
                notes = row.notes or given.notes
                reviewed[positions[key]] = replace(given, answer=row.answer, notes=notes, was_cleared=row.was_cleared)
        self._safe_to_replace = None if has_own_work else earlier.data
        self._answered = {row.question for row in earlier.rows if row.answer}
        return reviewed

    def write(self, data: bytes, failed: Collection[str]) -> Path | None:
        """Returns the copy that was kept of the file here, if it held a person's work or answers to `failed`."""
        target, backup = self.path.resolve(), None
        expendable = self._safe_to_replace if self._answered.isdisjoint(failed) else None
        # Not in a temporary folder: on Windows the file would keep its owner-only rights.
        draft = target.with_name(f".citewell-{uuid.uuid4().hex}")
        try:
            with draft.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
                if target.read_bytes() not in (expendable, data, b""):
                    stems = (f"{self.path.stem}.before-{date.today()}-{number}" for number in count(1))
                    backup = next(path for path in map(self.path.with_stem, stems) if not path.exists())
                    shutil.copy2(target, backup)
            draft.replace(target)
        except OSError as exc:
            raise CitewellError(
                f"Cannot write {self.path} ({exc.strerror}). If it is open, close it. "
                "The answers are saved, so running the command again is quick."
            ) from exc
        finally:
            with suppress(OSError):
                draft.unlink()
        return backup


def _keys(rows: Sequence[Row]) -> list[tuple[str, int]]:
    """A row is known by its question and by how often that was asked before, since rows may have been moved."""
    seen = Counter[str]()
    keys = []
    for row in rows:
        keys.append((question := " ".join(row.question.split()), seen[question]))
        seen[question] += 1
    return keys
