"""Reads a mail's headers, whichever way their letters were encoded."""

import email
import re
from datetime import date, datetime
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.policy import Compat32
from email.utils import parsedate_to_datetime

from citewell.documents.composer import tidied
from citewell.documents.decoding import decoded
from citewell.errors import DocumentError

# Python's own parser gives nothing for a list with one flaw, such as the comma in: Lee, Ann <ann@example.org>
_ADDRESS = re.compile(r'"[^"]*"|<([^<>]*)>|(?<![^\s,;])([^\s"<>,;@]++@[^\s"<>,;]++)(?!\s*<)')


class _AsBytes(Compat32):
    """Gives each byte of a header as one letter. Python's own policies decode them in ways of their own."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value.encode("utf-8", "surrogateescape").decode("latin-1")


AS_BYTES = _AsBytes()


def parsed_mail(data: bytes) -> Message:
    return email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=AS_BYTES)


def charset_of(part: Message) -> str | None:
    """Programs put "us-ascii" on whatever they do not know."""
    return charset if (charset := part.get_content_charset()) != "us-ascii" else None


def shown_time(moment: date) -> str:
    day = f"{moment:%A}, {moment.day} {moment:%B %Y}"
    return f"{day} at {moment:%H:%M} {moment.tzname() or ''}".strip() if isinstance(moment, datetime) else day


class Headers:
    """Letters that a header does not label are taken to be in the charset of the mail's body."""

    def __init__(self, message: Message, named: str | None, warnings: list[str]) -> None:
        self._message, self._named, self._warnings = message, named, warnings
        self._charset = next(filter(None, map(charset_of, message.walk())), None)

    def __getitem__(self, name: str) -> str:
        return ", ".join(filter(None, map(self._text, self._message.get_all(name, []))))

    def addresses(self, header: str) -> str:
        return ", ".join(
            f"{name} <{address}>" if name and address else name or address for name, address in self.people(header)
        )

    def people(self, header: str) -> list[tuple[str, str]]:
        """Names and addresses, either of which may be empty."""
        text, people, at = self[header], [], 0
        for found in _ADDRESS.finditer(text):
            if found.lastindex:
                name, address = (
                    text[at : found.start()].strip(" ,;\"'").replace("\\", ""),
                    found[found.lastindex].strip(),
                )
                people.append(("" if name == address else name, address))
                at = found.end()
        return [*filter(any, [*people, (text[at:].strip(' ,;"'), "")])]

    def date(self) -> str:
        """In the sender's time zone."""
        try:
            return shown_time(parsedate_to_datetime(self["Date"]))
        except ValueError:
            return self["Date"]

    def file_name(self, part: Message) -> str:
        name = part.get_param("filename", "", "content-disposition") or part.get_param("name", "")
        if isinstance(name, tuple):
            return tidied(self._decoded(name[2].encode("latin-1"), name[0]))
        return self._text(name)

    def _text(self, raw: str) -> str:
        raw = re.sub(r"\r?\n", "", raw)
        try:
            pieces = decode_header(raw)
        except HeaderParseError:
            pieces = [(raw, None)]
        texts = (
            self._decoded(each if isinstance(each, bytes) else each.encode("latin-1"), label) for each, label in pieces
        )
        return tidied("".join(texts))

    def _decoded(self, data: bytes, label: str | None) -> str:
        if data.isascii() and b"\x1b" not in data and b"\0" not in data:
            return data.decode()
        try:
            text, _, warnings = decoded(data, self._named, label.partition("*")[0] if label else self._charset)
        except DocumentError:
            return ""
        self._warnings += warnings
        return text
