"""Reads a mail: who sent it and when, its body, and its attachments."""

import re
from collections.abc import Sequence
from dataclasses import replace
from email.errors import CloseBoundaryNotFoundDefect
from email.message import Message

from citewell.documents.composer import Composer, with_attachments
from citewell.documents.decoding import decoded
from citewell.documents.dispatch import read_attachment, read_document
from citewell.documents.formats import Reading
from citewell.documents.mail.headers import Headers, charset_of
from citewell.documents.mail.parts import (
    attached_mail,
    inner_parts,
    is_encrypted,
    payload_of,
    shown_parts,
    text_bytes_of,
    with_suffix,
)
from citewell.documents.mail.plain import as_earlier, plain_outline, unflowed, with_quoted_marked
from citewell.documents.markup import decoded_markup, drop_unseen, parsed, write_markup
from citewell.documents.outline import Block, Outline
from citewell.errors import DocumentError

_PEOPLE = "From", "To", "Cc", "Bcc"
_BODIES = re.compile(
    r"text/(?:plain|html|rtf|rfc822-headers)|multipart/.*|message/(?:delivery-status|disposition-notification)"
)
_REPLY_BEGINS = re.compile(r"\W*Original Message|On .{5,120} wrote:", re.IGNORECASE | re.DOTALL)
_OUTLOOK_QUOTES = re.compile(r"From: .{1,120}\s+Sent: ")
_ENCRYPTED = "encrypted, so only its recipient's mail program can open it. Open it there, and save it as PDF"
_DEEPEST_MAIL = 5


def read_mail(message: Message, reading: Reading) -> Outline:
    if reading.depth > _DEEPEST_MAIL:
        raise DocumentError("it lies too deep within other mails. Save it as a file")
    reading.on_progress()
    return _Mail(message, reading).outline()


class _Mail:
    def __init__(self, message: Message, reading: Reading) -> None:
        self._message, self._reading = message, reading
        self._warnings: list[str] = []
        self._headers = Headers(message, reading.encoding, self._warnings)
        self._bodies: list[Outline] = []
        self._invitations: dict[str, Outline] = {}
        self._attachments: list[tuple[str, Outline]] = []

    def outline(self) -> Outline:
        parts = [*shown_parts(self._message)]
        for part in parts:
            inner = attached_mail(part)
            name = self._headers.file_name(part) if inner is None else self._name_of(inner)
            try:
                if inner is None:
                    self._read(part, name)
                else:
                    self._attachments.append(
                        (name, read_mail(inner, self._reading._replace(depth=self._reading.depth + 1)))
                    )
            except DocumentError as exc:
                what = f"the attachment {name}" if name else f"a part of the type {part.get_content_type()}"
                self._warnings.append(f"{what} was not read: {exc}")
        if any(map(is_encrypted, parts)) and not any(each.blocks for each in self._bodies) and not self._attachments:
            raise DocumentError(_ENCRYPTED)
        if any(isinstance(each, CloseBoundaryNotFoundDefect) for each in self._message.defects):
            self._warnings.append("the mail is cut off, so its end may be missing. Save it again")
        body = _with_earlier_mail_marked(_joined(self._bodies))
        whole = _joined([self._envelope(), *self._invitations.values(), body], self._headers["Subject"])
        whole.warnings = [*dict.fromkeys([*self._warnings, *whole.warnings])]
        return with_attachments(whole, self._attachments)

    def _envelope(self) -> Outline:
        composer = Composer()
        for name in _PEOPLE:
            if people := self._headers.addresses(name):
                composer.paragraph(f"{name}: {people}")
        if sent := self._headers.date():
            composer.paragraph(f"Date: {sent}")
        return composer.outline()

    def _read(self, part: Message, name: str) -> None:
        kind = part.get_content_type()
        if is_encrypted(part):
            raise DocumentError(_ENCRYPTED)
        if with_suffix(name, kind).lower().endswith(".ics"):
            from citewell.documents.mail.invitations import invitation_outline

            # A calendar sends its invitation twice: to show, and to save.
            invitation = invitation_outline(self._text(part))
            self._invitations[invitation.text] = invitation
        elif _BODIES.fullmatch(kind) and not name and part.get_content_disposition() != "attachment":
            self._bodies.append(self._body(part))
        else:
            name, data = with_suffix(name, kind), payload_of(part)
            # Only the mail knows the charset, so the reader gets Unicode.
            if kind.startswith("text/") and charset_of(part) and not re.search(rb"\0|^%PDF|^{\\rtf", data):
                data = self._text(part).encode()
            self._attachments.append((name, read_attachment(name, data, self._reading)))

    def _name_of(self, inner: Message) -> str:
        return f"{Headers(inner, self._reading.encoding, [])['Subject'] or 'Forwarded mail'}.eml"

    def _body(self, part: Message) -> Outline:
        kind = part.get_content_type()
        if kind == "text/rtf":
            return read_document("rtf", payload_of(part), self._reading)
        if kind == "text/html":
            markup, _, warnings = decoded_markup(text_bytes_of(part), self._reading.encoding, charset_of(part))
            root, composer = parsed(markup), Composer()
            composer.warnings += [*warnings, *drop_unseen(root)]
            quoted = "".join(root.xpath("//blockquote[@type='cite' or contains(@class, '_quote')]//text()"))
            write_markup(root, composer)
            return with_quoted_marked(composer.outline(), quoted)
        if kind.startswith("message/"):
            return plain_outline(
                "\n".join(f"{name}: {value}" for each in inner_parts(part) for name, value in each.items())
            )
        text = self._text(part)
        if str(part.get_param("format")).lower() == "flowed":
            text = unflowed(text, drops_space=str(part.get_param("delsp")).lower() == "yes")
        return plain_outline(text)

    def _text(self, part: Message) -> str:
        text, _, warnings = decoded(text_bytes_of(part), self._reading.encoding, charset_of(part))
        self._warnings += warnings
        return text


def _joined(outlines: Sequence[Outline], heading: str = "") -> Outline:
    text, blocks, headings = heading, list[Block](), (heading[:200],) * bool(heading)
    for outline in filter(lambda each: each.text, outlines):
        text += "\n\n" * bool(text)
        shift, first = len(text), len(blocks)
        text += outline.text
        for each in outline.blocks:
            parent = None if each.parent is None else first + each.parent
            start, end = shift + each.start, shift + each.end
            blocks.append(replace(each, start=start, end=end, headings=headings + each.headings, parent=parent))
    blocks = blocks or [Block("paragraph", 0, len(heading))] * bool(heading)
    return Outline(text, blocks, warnings=[warning for each in outlines for warning in each.warnings])


def _with_earlier_mail_marked(outline: Outline) -> Outline:
    """All that follows the line with which a mail program announces it."""
    starts = (
        at
        for at, block in enumerate(outline.blocks)
        if _REPLY_BEGINS.match(outline.text, block.start, block.end) or _OUTLOOK_QUOTES.match(outline.text, block.start)
    )
    first = next(starts, len(outline.blocks))
    outline.blocks[first:] = map(as_earlier, outline.blocks[first:])
    return outline
