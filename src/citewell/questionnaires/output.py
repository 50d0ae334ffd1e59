"""The file that a run writes, and what a reviewer has done to the one that is already there."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from citewell.errors import CitewellError, DocumentError, UsageError
from citewell.outputs import check_output, digest, record_of, write_output
from citewell.sheets.form import WITH_CELLS, Form, Format, Overrides, Row
from citewell.sheets.reading import FORMATS, parse_form, read_form
from citewell.sheets.writing import converted

_SUFFIXES = ".json", ".csv", ".tsv", ".xlsx", ".xlsm", ".docx"


class _Memo(NamedTuple):
    """Digests of what a run wrote, by which the next one tells a reviewer's edits from changes to the input.

    `rows` has each row's answer and notes before any edit. `holds_more` is for edits to other cells and sheets.
    """

    input: str
    rows: dict[str, list[str]]
    has_evidence: bool
    holds_more: bool


@dataclass(frozen=True)
class Earlier:
    """The output that is there. `edits` are the input's rows as a reviewer left them, by position.

    Where it `is_base`, the answers are written into it, so that all else a reviewer did to it stays too.
    """

    form: Form | None = None
    edits: dict[int, Row] = field(default_factory=dict)
    is_base: bool = False


class Output:
    def __init__(self, given: Form, overrides: Overrides, named: Path | None, *, evidence: bool) -> None:
        self.path = _path_for(given, named)
        check_output(self.path, given.path)
        self.format: Format = FORMATS[self.path.suffix.lower()]
        self.form = converted(given, self.format, "\t" if self.path.suffix.lower() == ".tsv" else ",")
        self._has_evidence = evidence
        layout = overrides if self.format == given.format else Overrides()
        self._layout = layout._replace(encoding=self.form.encoding)
        self._subject, content = str(given.path.resolve()), digest(given.data)
        self._input = content + digest(repr(overrides))
        self._record = record_of(self.path)
        self._memo = _memo_of(self.path)
        # Customers send the same questions, in files of the same name. Notes for one must not reach the next.
        is_same_path = self._record and self._record.is_about(self._subject)
        self._takes_edits = bool(is_same_path and self._memo and self._memo.input.startswith(content))

    def earlier(self) -> Earlier:
        try:
            there = read_form(self.path, self._layout)
        except (DocumentError, UsageError):
            return Earlier()
        if not self._takes_edits or there.data == self.form.data:
            return Earlier(there)
        edits = {}
        positions = {key: at for at, key in enumerate(_keys(self.form.rows))}
        for key, row in zip(_keys(there.rows), there.rows, strict=True):
            if key in positions and self._is_edited(key, row, given := self.form.rows[positions[key]]):
                was_cleared = row.was_cleared or _was_deleted(key, row, self._memo)
                notes = row.notes or given.notes
                edits[positions[key]] = replace(given, answer=row.answer, notes=notes, was_cleared=was_cleared)
        is_same_form = self._memo and self._memo.input == self._input and _keys(there.rows) == [*positions]
        # A sheet that a reviewer added to a draft is not for the customer.
        may_hold_more = self._memo and (self._has_evidence or not self._memo.has_evidence)
        return Earlier(there, edits, bool(is_same_form and may_hold_more and self.format != "json"))

    def since(self, earlier: Earlier) -> Earlier:
        """With the edits that were saved while the run was going."""
        with suppress(OSError):
            if earlier.form and self.path.read_bytes() == earlier.form.data:
                return earlier
        if record_of(self.path) != self._record:  # another run wrote it
            return Earlier(edits=earlier.edits)
        now = self.earlier()
        return replace(now, edits=earlier.edits | now.edits)

    def write(self, data: bytes, earlier: Earlier, carried: Sequence[int]) -> list[str]:
        """`carried` are the positions of the edits that `data` holds."""
        rows: list[Row] = []
        with suppress(DocumentError, UsageError):
            rows = parse_form(self.path, data, self._layout).rows
        before, keys = self._memo or _Memo("", {}, self._has_evidence, False), _keys(self.form.rows)
        unedited = {key: _digests(row) for key, row in zip(_keys(rows), rows, strict=True)}
        unedited |= {keys[at]: before.rows.get(keys[at], ["", ""]) for at in carried}
        is_touched = bool(earlier.form and self._record and digest(earlier.form.data) != self._record.content)
        memo = _Memo(self._input, unedited, self._has_evidence, earlier.is_base and (before.holds_more or is_touched))
        loses_more = (before.holds_more and not earlier.is_base) or (before.has_evidence and not self._has_evidence)
        answered = {key for key, row in zip(_keys(rows), rows, strict=True) if row.answer}
        there = earlier.form.rows if earlier.form else []
        loses_answers = any(row.answer and key not in answered for key, row in zip(_keys(there), there, strict=True))
        left = [] if self._takes_edits else self._left_behind(earlier.form)
        keep_copy = loses_more or loses_answers or bool(left) or len(carried) < len(earlier.edits)
        try:
            copied = write_output(self.path, data, self._subject, memo, keep_copy=keep_copy)
        except CitewellError as exc:
            raise CitewellError(f"{exc} The answers are saved, so running the command again is quick.") from exc
        return copied and left + copied

    def write_evidence(self, workbook: bytes) -> list[str]:
        """Beside a Word file."""
        path = self.path.with_suffix(".evidence.xlsx")
        return [*write_output(path, workbook, self._subject), f"The evidence and the gaps are in {path}."]

    def _left_behind(self, there: Form | None) -> list[str]:
        rows, written = there.rows if there else [], self._memo.rows if self._memo else {}
        if all(_digests(row) == written.get(key, ["", ""]) for key, row in zip(_keys(rows), rows, strict=True)):
            return []
        return [
            f"No edits were carried over from {self.path}, since it is not known to come from this very input. "
            "They are in its copy. To go on with them, give that copy as the input."
        ]

    def _is_edited(self, key: str, row: Row, given: Row) -> bool:
        if (row.answer, row.notes, row.was_cleared) == (given.answer, given.notes, given.was_cleared):
            return bool(given.is_open and _was_deleted(key, row, self._memo))
        return bool(self._memo and _digests(row) != self._memo.rows.get(key))


def with_deletions(form: Form) -> Form:
    """An input that citewell wrote shows which answers a reviewer deleted, even once its evidence is gone."""
    memo = _memo_of(form.path) if any(row.answer for row in form.rows) else None
    rows = zip(_keys(form.rows), form.rows, strict=True)
    return replace(
        form, rows=[replace(row, was_cleared=True) if _was_deleted(key, row, memo) else row for key, row in rows]
    )


def _path_for(form: Form, named: Path | None) -> Path:
    name = form.path.name if form.format in WITH_CELLS else "output.json"
    name = f"{form.path.stem}.xlsx" if form.format == "pdf" else name
    path = Path("outputs", name) if named is None else named / name if named.is_dir() else named
    suffix, own_suffix = path.suffix.lower(), form.path.suffix.lower()
    if suffix not in _SUFFIXES:
        raise UsageError(f"Cannot write {path}. End its name with .json, .csv or .xlsx, or .docx for a Word form.")
    if ".xlsm" in (suffix, own_suffix) and FORMATS[suffix] == "xlsx" and suffix != own_suffix:
        fitting = own_suffix if form.format == "xlsx" else ".xlsx"
        raise UsageError(f"Excel would not open {path} with that suffix. End its name with {fitting}.")
    return path


def _memo_of(path: Path) -> _Memo | None:
    record = record_of(path) if path.exists() else None
    return _Memo(*record.memo) if record and record.memo else None


def _was_deleted(key: str, row: Row, memo: _Memo | None) -> bool:
    return bool(memo and not row.answer and not row.is_unticked and memo.rows.get(key, [""])[0])


def _digests(row: Row) -> list[str]:
    return [text and digest(" ".join(text.split())) for text in (row.answer, row.notes)]


def _keys(rows: Sequence[Row]) -> list[str]:
    """A row is known by its question and by how often that was asked before, since rows may have been moved."""
    seen = Counter[str]()
    keys = []
    for row in rows:
        question = " ".join(row.question.split())
        keys.append(digest(f"{seen[question]} {question}"))
        seen[question] += 1
    return keys
