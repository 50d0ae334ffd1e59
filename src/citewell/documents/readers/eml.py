"""Reads a mail: who sent it and when, its body, and its attachments."""

import email
import email.policy
import re
from collections.abc import Iterator
from dataclasses import replace
from email.message import EmailMessage
from typing import Any

from citewell.documents.composer import Composer, tidied, with_attachments
from citewell.documents.decoding import decode_text
from citewell.documents.dispatch import read_attachment
from citewell.documents.formats import Reading
from citewell.documents.markup import drop_unseen, parsed, write_markup
from citewell.documents.outline import EARLIER_MESSAGE, Outline
from citewell.documents.text import outline_of
from citewell.errors import DocumentError

_HEADERS = "From", "To", "Cc", "Date"
_EARLIER = re.compile(r"\W*Original Message|On .{5,120} wrote:|From: .{3,120}\sSent: ", re.IGNORECASE | re.DOTALL)


def read_eml(data: bytes, reading: Reading) -> Outline:
    message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default)
    if not any(message[name] for name in (*_HEADERS, "Subject")):
        raise DocumentError("not a mail: it has no sender and no subject. Save it from your mail program again")
    composer, attachments = Composer(), []
    composer.heading(1, str(message["Subject"] or ""))
    for name in filter(message.get, _HEADERS):
        composer.paragraph(f"{name}: {message[name]}")
    # The plain copy of a mail loses its tables.
    body: Any = message.get_body(("html", "plain"))
    if body and body.get_content_subtype() == "html":
        root = parsed(_text(body))
        drop_unseen(root)
        write_markup(root, composer)
    elif body:
        _write_plain(_text(body), composer)
    for name, content in _attached(message, body):
        try:
            attachments.append((name, read_attachment(name, content, reading)))
        except DocumentError as exc:
            composer.warnings.append(f"the attachment {name} was not read: {exc}")
    return with_attachments(_with_earlier_mail_marked(composer.outline()), attachments)


def _with_earlier_mail_marked(outline: Outline) -> Outline:
    """A reply may overrule what it quotes, so a citation must show which of the two it is from."""
    starts = (
        at for at, block in enumerate(outline.blocks) if at and _EARLIER.match(outline.text, block.start, block.end)
    )
    first = next(starts, len(outline.blocks))
    outline.blocks[first:] = [
        replace(each, headings=(*each.headings, EARLIER_MESSAGE)) for each in outline.blocks[first:]
    ]
    return outline


def _text(part: Any) -> str:
    if part.get_content_charset() in (None, "us-ascii"):
        return decode_text(part.get_payload(decode=True))
    try:
        return str(part.get_content())
    except LookupError:
        raise DocumentError("its character set is unknown. Save it as PDF") from None


def _write_plain(text: str, composer: Composer) -> None:
    """A reply's quoted lines are read without their marks."""
    unquoted = "\n".join(line.lstrip("> ") if line.startswith(">") else line for line in text.splitlines())
    outline = outline_of(unquoted, markdown=False)
    headings: tuple[str, ...] = ()
    for at, block in enumerate(outline.blocks):
        for heading in block.headings if block.headings != headings else ():
            if heading != outline.text[block.start : block.end]:
                composer.paragraph(heading)
        headings, said = block.headings, outline.text[block.start : block.end]
        if block.kind == "item":
            depth = sum(outline.blocks[outline.block_at(start)].kind == "item" for start, _ in outline.lead_ins(at))
            composer.item(said, depth, outline.siblings(at).index(at) + 1 if block.numbered else None)
        else:
            composer.paragraph(said)


def _attached(part: Any, body: EmailMessage | None) -> Iterator[tuple[str, bytes]]:
    if part.get_content_type() == "message/rfc822":
        inner = part.get_payload(0)
        yield f"{tidied(str(inner['Subject'] or 'Forwarded mail'))}.eml", inner.as_bytes()
    elif part.is_multipart():
        for each in part.iter_parts():
            yield from _attached(each, body)
    # A picture within the body is a logo or a signature.
    elif part is not body and part.get_filename() and (part.is_attachment() or not part["Content-ID"]):
        yield tidied(part.get_filename()), part.get_payload(decode=True)
