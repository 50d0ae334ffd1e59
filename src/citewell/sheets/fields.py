"""A CSV file as its fields stand in it, with their quotation marks and line ends, so that no byte need change."""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_COLOUR = r"\x1b\[[0-9;?]*[A-Za-z]"


@dataclass
class Line:
    fields: list[str]
    ending: str


@dataclass(frozen=True)
class Fields:
    """`view` is the codec of `lines`: the file's `encoding` or, where that would alter a byte, one letter a byte."""

    mark: bytes
    lines: list[Line]
    separator: str
    encoding: str
    view: str

    def field(self, text: str, *, is_quoted: bool) -> str:
        if is_quoted or text != text.strip() or re.search(rf'["\r\n{re.escape(self.separator)}]', text):
            text = '"' + text.replace('"', '""') + '"'
        return text.encode(self.encoding, "replace").decode(self.view)

    def joined(self, lines: list[Line]) -> bytes:
        text = "".join(self.separator.join(line.fields) + line.ending for line in lines)
        return self.mark + text.encode(self.view, _errors(self.view))


def split_fields(data: bytes, encoding: str, separator: str) -> Fields:
    mark = next((mark for mark in _MARKS if encoding.startswith("utf") and data.startswith(mark)), b"")
    encoding, body = _MARKS.get(mark, encoding), data[len(mark) :]
    view, text = "latin-1", body.decode("latin-1")
    with suppress(UnicodeError):
        own = body.decode(encoding, _errors(encoding))
        # Shift JIS, for one, has letters with two spellings.
        if own.encode(encoding, _errors(encoding)) == body:
            view, text = encoding, own
    end = re.escape(separator)
    field = re.compile(rf'((?:(?: |{_COLOUR})*"(?:[^"]|"")*+"?)?(?:{_COLOUR}|[^{end}\r\n])*+)({end}|\r\n?|\n|\Z)')
    lines, fields = list[Line](), list[str]()
    for found in field.finditer(text):
        if found[0] or fields:
            fields.append(found[1])
        if fields and found[2] != separator:
            lines.append(Line(fields, found[2]))
            fields = []
    return Fields(mark, lines, separator, encoding, view)


def _errors(encoding: str) -> str:
    """These carry a byte that is no letter through decoding and back."""
    return "surrogatepass" if encoding.startswith(("utf-16", "utf-32")) else "surrogateescape"
