"""Reads an Outlook file, by making of it the mail that it stands for."""

import io
import re
from collections.abc import Iterator
from email.message import Message
from email.utils import format_datetime

import compressed_rtf
import olefile

from citewell.documents.formats import Reading
from citewell.documents.mail.headers import AS_BYTES, parsed_mail
from citewell.documents.mail.outlook import PROPERTIES, Storage
from citewell.documents.mail.reader import read_mail
from citewell.documents.mail.wrapped_html import wrapped_html, wraps_html
from citewell.documents.markup import decoded_markup
from citewell.documents.outline import Outline
from citewell.errors import DocumentError

_CLASS, _SUBJECT, _HEADERS, _SUBMITTED, _DELIVERED = 0x001A, 0x0037, 0x007D, 0x0039, 0x0E06
_PLAIN, _RTF, _HTML = 0x1000, 0x1009, 0x1013
# A person's name, and then the keys of the address. The author differs from the sender if that is a delegate.
_AUTHOR, _SENDER, _RECIPIENT = (0x0042, 0x5D02, 0x0065), (0x0C1A, 0x5D01, 0x0C1F), (0x3001, 0x39FE, 0x3003)
_KIND_OF_RECIPIENT = 0x0C15
# Each header, with its kind of recipient and the key of the names that Outlook shows.
_RECIPIENTS = ("To", 1, 0x0E04), ("Cc", 2, 0x0E03), ("Bcc", 3, 0x0E02)
_CONTENT, _MEDIA_TYPE, _CONTENT_ID, _IS_HIDDEN, _FILE_NAMES = 0x3701, 0x370E, 0x3712, 0x7FFE, (0x3707, 0x3704, 0x3001)
_STARTS, _ENDS, _LOCATION, _RECURRENCE = 0x820D, 0x820E, 0x8208, 0x8232
_FILE_HEADER_BYTES, _EMBEDDED_HEADER_BYTES = 32, 24


def read_msg(data: bytes, reading: Reading) -> Outline:
    if not data.startswith(olefile.MAGIC) and parsed_mail(data)["From"]:  # other programs save plain mail as .msg
        return read_mail(parsed_mail(data), reading)
    file = olefile.OleFileIO(io.BytesIO(data))
    if not file.exists(PROPERTIES):
        raise DocumentError("not an Outlook mail. Save it from Outlook again")
    stored = Storage(file, [], _FILE_HEADER_BYTES, reading.encoding, None)
    if other := re.match(r"IPM\.(Contact|DistList)", stored.text(_CLASS)):
        raise DocumentError(f"an Outlook item of the kind {other[1]}, not a mail. Save it as PDF or text")
    mail = _as_mail(stored, reading)
    # The library gives what there is of a stream, and only notes that the rest is missing.
    if file.parsing_issues and any(
        "incomplete" in issue or "out of range" in issue for _, issue in file.parsing_issues
    ):
        raise DocumentError("damaged: a part of it is missing. Save it from Outlook again")
    outline = read_mail(mail, reading)
    outline.warnings = [*dict.fromkeys([*stored.warnings, *outline.warnings])]
    return outline


def _as_mail(stored: Storage, reading: Reading) -> Message:
    mail, body = _part("multipart/mixed"), _body(stored, reading)
    # A mail that came over the Internet keeps its headers, which have the sender's time zone.
    received = parsed_mail(re.sub(r"^Microsoft Mail.*\n", "", stored.text(_HEADERS)).encode())
    for name, value in _headers(stored):
        if value := next((raw for key, raw in received.raw_items() if key.title() == name), value):
            mail[name] = value
    mail["Subject"] = stored.text(_SUBJECT)
    shown = body.get_payload(decode=True)
    attachments = (
        _attachment(each, reading, shown if isinstance(shown, bytes) else b"") for each in stored.within("__attach")
    )
    is_signed = "smime" in stored.text(_CLASS).lower()  # then the attachment is the whole mail
    parts = [*_invitation(stored), *attachments]
    for part in parts if is_signed and len(parts) == 1 and not parts[0].get_filename() else [body, *parts]:
        mail.attach(part)
    return mail


def _headers(stored: Storage) -> Iterator[tuple[str, str]]:
    yield "From", _person(stored, *_AUTHOR) or _person(stored, *_SENDER)
    recipients = [*stored.within("__recip")]
    for name, kind, shown in _RECIPIENTS:
        people = (_person(each, *_RECIPIENT) for each in recipients if each.number(_KIND_OF_RECIPIENT) & 3 == kind)
        yield name, ", ".join(people) or stored.text(shown)
    sent = stored.time(_SUBMITTED) or stored.time(_DELIVERED)
    yield "Date", format_datetime(sent) if sent else ""


def _person(stored: Storage, name_key: int, *address_keys: int) -> str:
    # Within a company, Exchange has addresses of its own, which no person is shown.
    address = next((each for each in map(stored.text, address_keys) if "@" in each and each[0] != "/"), "")
    name = stored.text(name_key).strip("' ")
    return f"{name} <{address}>" if address and name not in ("", address) else address or name


def _body(stored: Storage, reading: Reading) -> Message:
    html, plain = stored.text(_HTML), stored.text(_PLAIN)
    if data := stored.binary(_HTML):
        html, _, warnings = decoded_markup(data.rstrip(b"\0"), reading.encoding, stored.html_charset)
        stored.warnings += warnings
    if not html and (packed := stored.binary(_RTF)):
        try:
            rtf = compressed_rtf.decompress(packed)
        except Exception:  # the library raises nothing narrower
            if not plain:
                raise DocumentError("damaged: its text cannot be unpacked. Save it from Outlook again") from None
        else:
            if wraps_html(rtf):
                html = wrapped_html(rtf)
            elif not plain or b"\\fromtext" not in rtf[:200]:
                return _part("text/rtf", rtf.rstrip(b"\0"))
    return _part(f"text/{'html' if html else 'plain'}; charset=utf-8", (html or plain).encode())


def _invitation(stored: Storage) -> Iterator[Message]:
    if starts := stored.time(stored.key_of(_STARTS)):
        from icalendar import Calendar, Event

        calendar, event, kind = Calendar(), Event(), stored.text(_CLASS).lower()
        calendar.add("method", "CANCEL" if "cancel" in kind else "REPLY" if ".resp" in kind else "REQUEST")
        event.start, event.end = starts, max(stored.time(stored.key_of(_ENDS)) or starts, starts)
        event.add("summary", stored.text(_SUBJECT))
        event.add("location", stored.text(stored.key_of(_LOCATION)))
        if recurrence := stored.text(stored.key_of(_RECURRENCE)):
            event.add("description", f"Recurrence: {recurrence}")
        calendar.add_component(event)
        yield _part("text/calendar; charset=utf-8", calendar.to_ical())


def _attachment(stored: Storage, reading: Reading, body: bytes) -> Message:
    for embedded in stored.within(f"__substg1.0_{_CONTENT:04X}000D", _EMBEDDED_HEADER_BYTES):
        part = _part("message/rfc822")
        part.attach(_as_mail(embedded, reading))
        return part
    data, kind, name = stored.binary(_CONTENT), stored.text(_MEDIA_TYPE).lower(), stored.text(*_FILE_NAMES)
    if data is None:
        stored.warnings.append(
            f"the attachment {name or 'without a name'} was not read: "
            "it is a link or an embedded object. Save it as a file"
        )
        return _part("text/plain", b"")
    if kind == "multipart/signed":
        return parsed_mail(data)
    if name.lower() == "smime.p7m":
        return _part("application/pkcs7-mime", data)
    is_picture = kind.startswith("image/") or name.lower().endswith((".png", ".jpg", ".jpeg", ".gif", ".emz", ".wmz"))
    identifier = stored.text(_CONTENT_ID)
    if is_picture and (stored.number(_IS_HIDDEN) & 1 or (identifier and f"cid:{identifier}".encode() in body)):
        return _part("text/plain", b"")
    part = _part(kind if re.fullmatch(r"(?!m)[\w.+-]+/[\w.+-]+", kind) else "application/octet-stream", data)
    part.add_header("Content-Disposition", "attachment", filename=("utf-8", "", name))
    return part


def _part(kind: str, content: bytes | None = None) -> Message:
    part = Message(AS_BYTES)
    part["Content-Type"] = kind
    if content is not None:
        part.set_payload(content)
    return part
