"""Reads JSON and YAML: fields under the keys that lead to them, like records as a table, and long texts as prose."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product

from citewell.documents.decoding import decoded
from citewell.documents.formats import Reading
from citewell.documents.forms import EMPTY_FIELD
from citewell.documents.outline import SWITCHED_OFF, Outline
from citewell.documents.readers.record_strings import is_long, write_string
from citewell.documents.readers.record_values import Value, json_values, yaml_values
from citewell.documents.sourced import Cell, Piece, Pieces, SourceWriter, joined, one_after_another
from citewell.documents.tables import is_figure
from citewell.errors import DocumentError

_NAMING_KEYS = "title", "name", "label", "term", "id", "key"
_QUESTION_KEYS, _ANSWER_KEYS = ("question", "q"), ("answer", "a", "response", "acceptedanswer")
_PROSE_KEYS = "description", "summary", "text", "body", "content", "answer"
# Under a question, as the checks know a reply.
_REPLIES = {"yes": "Yes", "no": "No", "true": "Yes – true", "false": "No – false"}
_SWITCHED_OFF = {*product(("enabled", "enable"), ("false", "no", "off")), ("disabled", "true")}
_NOTHING = "null", "Null", "NULL", "~"
_IDENTIFIER = re.compile(r"[^\W\d][\w.-]*")
_WORD_BREAK = re.compile(r"(?<=[^\W_][a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_SETTING = re.compile(r"\W*[\w.\"'/-]+\s*[:=](?:\s|$)|- |[{}\[\]]")
_QUOTED = re.compile(r"""(?<=[\s\[,:])(?:"(?:\\.|[^"\\])*"|'[^']*')(?=\s*(?:[,\]:#/]|$))""")
_MOST_COLUMNS = 40
_MOST_COMMENT_LINES = 5
_LONGEST_LIST_IN_A_CELL = _LONGEST_NOTE = 200
_LONGEST_NAME = 80
_LONGEST_PATH = 200
_LONGEST_BRAND = 8  # such as PayPal

Path = tuple[str, ...]


def read_json(data: bytes, reading: Reading) -> Outline:
    text, _, warnings = decoded(data, reading.encoding)
    return _Records(SourceWriter(warnings), text, "//").outline(json_values(text))


def read_yaml(data: bytes, reading: Reading) -> Outline:
    text, _, warnings = decoded(data, reading.encoding)
    (documents, unwritten), writer = yaml_values(text), SourceWriter(warnings)
    for alias in unwritten:
        writer.leave_out("aliases that repeat too much were not written out: {}", alias)
    return _Records(writer, text, "#").outline(documents)


class _Records:
    def __init__(self, writer: SourceWriter, text: str, comment_sign: str) -> None:
        self._writer = writer
        self._source = ["", *text.split("\n")]
        self._sign = comment_sign
        self._heading: Path = ()

    def outline(self, documents: list[Value]) -> Outline:
        try:
            if len(documents) < 2 or not self._table(Value("list", 1, parts=documents), ()):
                for document in documents:
                    if (title := _title_of(document)) or len(documents) > 1:
                        self._writer.heading(1, [Piece(document.line, title)])
                        self._heading = ()
                    self._write(document, ())
        except RecursionError:
            raise DocumentError("its aliases are nested too deeply. Flatten it") from None
        return self._writer.outline()

    def _write(self, value: Value, path: Path) -> None:
        if _is_field(value):
            if value.text or value.parts or path:
                self._under(path, value.line)
                reply = _REPLIES.get(value.text.lower()) if path != _keys_of(path) else None
                self._writer.paragraph([Piece(value.line, reply)] if reply else _shown(value))
        elif value.kind == "text":
            self._under(path, value.line)
            write_string(self._writer, value, self._source, is_prose=value.key.lower() in _PROSE_KEYS)
        elif answered := _answered(value):
            question, answer = answered
            path = *path, " ".join(question.text.split())
            self._under(path, question.line)
            self._write(replace(answer, key="answer"), path)
            self._record([part for part in value.parts if part is not question and part is not answer], path)
        elif self._table(value, path):
            pass
        elif value.kind == "record":
            self._record(value.parts, path)
        else:
            self._list(value, path)

    def _record(self, parts: Sequence[Value], path: Path) -> None:
        """A record's own fields come first, so that they stand together."""
        if path and any((part.key.lower(), part.text.lower()) in _SWITCHED_OFF for part in parts):
            path = *path[:-1], f"{path[-1]} {SWITCHED_OFF}"  # or its other settings would seem to show that it is
        for part in sorted(parts, key=lambda part: not (_is_field(part) or _is_prose(part))):
            if _is_prose(part):
                self._under(path, part.line)
                write_string(self._writer, part, self._source, is_prose=True)
            elif _is_field(part) and not part.key.endswith("?"):
                self._under(path, part.line)
                self._field(part)
            else:
                self._write(part, (*path, _label(part.key)))

    def _field(self, field: Value) -> None:
        """Its comments stay in its row, since "Enables SSO" on its own would belie a false."""
        above, beside = self._comments(field)
        note = _aside(above if is_figure(field.text) else f"{above} {beside}")
        self._writer.table([[Cell([Piece(field.line, _label(field.key) + note)]), Cell(self._with_unit(field))]])

    def _with_unit(self, field: Value, *, in_a_table: bool = False) -> Pieces:
        """The comment beside a figure is mostly its unit. In a table, the one above it has no label to go with."""
        shown = _shown(field)
        if not is_figure(field.text):
            return shown
        above, beside = self._comments(field)
        return [Piece(shown[0].line, shown[0].text + _aside(beside or above * in_a_table))]

    def _list(self, value: Value, path: Path) -> None:
        if all(is_figure(part.text) for part in value.parts):
            self._under(path, value.line)
            self._writer.paragraph(_shown(value))
            return
        for number, part in enumerate(value.parts, 1):
            if _is_field(part):
                self._under(path, part.line)
                self._writer.marker = "-"
                self._writer.paragraph(_shown(part), 1)
            elif part.kind == "text" or _answered(part):
                self._write(part, path)
            else:
                self._write(part, (*path, _name_of(part) or f"item {number}"))

    def _table(self, value: Value, path: Path) -> bool:
        """Writes the parts as a table, if they are records with much the same short fields."""
        if len(value.parts) < 2:
            return False
        if value.kind == "list" and all(part.kind == "list" and _all_texts(part) for part in value.parts):
            self._under(path, value.line)
            self._writer.table([[Cell(_shown(each)) for each in part.parts] for part in value.parts])
            return True
        rows: list[dict[str, Value]] = []
        for part in value.parts:
            fields = [*_fields(part, "")] if part.kind == "record" and not _answered(part) else []
            if not fields or len(dict(fields)) < len(fields) or not all(_is_field(field) for _, field in fields):
                return False
            name = {"": Value("text", part.line, _label(part.key))} if value.kind == "record" else {}
            rows.append(name | dict(fields))
        columns = Counter(key for row in rows for key in row)
        shared = columns.total() - len(rows) * (value.kind == "record")
        is_alike = shared > 0.6 * len(rows) * (len(columns) - (value.kind == "record"))
        if not is_alike or not 2 <= len(columns) <= _MOST_COLUMNS:
            return False
        self._under(path, value.line)
        keys = sorted(columns, key=lambda key: key.lower() not in ("", "name", "title"))  # a row is known by its first
        line = min(each.line for each in rows[0].values())
        header = [Cell([Piece(line, key or (path[-1] if path else "name"))]) for key in keys]
        cells = [
            [Cell(self._with_unit(row[key], in_a_table=True) if key in row else []) for key in keys] for row in rows
        ]
        self._writer.table([header, *cells], header_rows=1)
        return True

    def _under(self, path: Path, line: int) -> None:
        """One heading holds the whole path, since search sees only a passage's first and last heading."""
        keys = _keys_of(path)
        if path != self._heading and (keys == path or keys != _keys_of(self._heading)):
            self._writer.heading(2, [Piece(line, " > ".join(keys)[-_LONGEST_PATH:])])
        if path != self._heading and keys != path:
            self._writer.heading(3, [Piece(line, path[-1])])
        self._heading = path

    def _comments(self, field: Value) -> tuple[str, str]:
        """Those right above a field that has a line to itself, and the one beside it."""
        own = self._source[field.line]
        if len(own) > 2 * _LONGEST_NOTE or not own.lstrip(" \t-\"'").startswith(field.key):
            return "", ""
        above: list[str] = []
        while (line := self._source[field.line - 1 - len(above)].strip()).startswith(self._sign):
            said = line.lstrip(self._sign).strip().removeprefix("-- ")
            if _SETTING.match(said) or len(above) == _MOST_COMMENT_LINES:
                return "", self._beside(own)  # they are about a setting that was switched off, or the whole file
            above.insert(0, said if re.search(r"[^\W_]", said) else "")
        return " ".join(above), self._beside(own)

    def _beside(self, line: str) -> str:
        return _QUOTED.sub("", line).partition(f" {self._sign}")[2].lstrip(self._sign)


def _keys_of(path: Path) -> Path:
    """A question is a heading of its own, as in any list of questions and answers."""
    return path[:-1] if path and path[-1].endswith("?") else path


def _aside(comment: str) -> str:
    return f" ({said})" if 0 < len(said := comment.strip(" .")) <= _LONGEST_NOTE else ""


def _all_texts(value: Value) -> bool:
    return all(part.kind == "text" and not is_long(part) for part in value.parts)


def _is_field(value: Value) -> bool:
    """Whether it fits a cell."""
    if value.kind == "list":
        return _all_texts(value) and sum(len(part.text) + 2 for part in value.parts) <= _LONGEST_LIST_IN_A_CELL
    return not value.parts and not is_long(value)


def _is_prose(value: Value) -> bool:
    return value.key.lower() in _PROSE_KEYS and value.text.count(" ") > 2


def _shown(field: Value) -> Pieces:
    if field.parts:
        return one_after_another([_shown(part) for part in field.parts], ", ")
    text = " ".join(field.text.split())
    is_empty = not text or (field.is_bare and text in _NOTHING)
    return [Piece(field.lines.start or field.line, EMPTY_FIELD if is_empty else text)]


def _fields(record: Value, outer: str) -> Iterator[tuple[str, Value]]:
    """A record within a record adds its fields as columns."""
    for part in record.parts:
        if part.kind == "record" and part.parts and not outer:
            yield from _fields(part, f"{_label(part.key)} ")
        else:
            yield outer + _label(part.key), part


@lru_cache(maxsize=10_000)
def _label(key: str) -> str:
    """A key in camel case is also given in words. Search takes the other cases apart by itself."""
    words = _WORD_BREAK.split(key) if _IDENTIFIER.fullmatch(key) else []
    if len(words) < 2 or (key[0].isupper() and len(key) <= _LONGEST_BRAND):
        return key
    return " ".join(word if word.isupper() else word.lower() for word in words) + f" ({key})"


def _member(record: Value, keys: Sequence[str]) -> Value | None:
    by_key = {part.key.lower(): part for part in record.parts} if record.kind == "record" else {}
    return next((by_key[key] for key in keys if key in by_key), None)


def _name_of(record: Value) -> str:
    name = _member(record, _NAMING_KEYS)
    return joined(_shown(name)) if name and 0 < len(name.text) <= _LONGEST_NAME else ""


def _title_of(document: Value) -> str:
    """OpenAPI keeps it under "info", and Kubernetes under "metadata"."""
    return _name_of(document) or _name_of(_member(document, ("info", "metadata")) or document)


def _answered(record: Value) -> tuple[Value, Value] | None:
    question, answer = _member(record, _QUESTION_KEYS), _member(record, _ANSWER_KEYS)
    return (question, answer) if question and answer and re.search(r"\s|[^\0-\x7f]", question.text) else None
