"""Finds the parts of a mail that a mail program shows or offers to open."""

import mimetypes
import re
from collections.abc import Iterator
from email.message import Message
from pathlib import PurePosixPath
from typing import Any

from citewell.documents.mail.headers import parsed_mail

_SIGNATURES = re.compile(r"application/(?:(?:x-)?pkcs7-signature|pgp-signature|applefile)")
_SMIME = re.compile(r"application/(?:x-)?pkcs7-mime")
_ENCRYPTED = re.compile(
    r"multipart/encrypted|application/(?:pgp-encrypted|x-microsoft-rpmsg-message|(?:x-)?pkcs7-mime)"
)
_PGP_MESSAGE = re.compile(rb"(?m)^-----BEGIN PGP MESSAGE-----")
_NO_WORDS = re.compile(rb"(?is)<(style|title)\b[^<]*</\1>|<[^<>]*>|&nbsp;|\s")
# Python's own table, since the system's differs from one machine to the next.
_TYPES = mimetypes.MimeTypes()
_OFFICE = {"wordprocessingml.document": ".docx", "spreadsheetml.sheet": ".xlsx", "presentationml.presentation": ".pptx"}
_SUFFIXES = {
    **{f"application/vnd.openxmlformats-officedocument.{kind}": suffix for kind, suffix in _OFFICE.items()},
    **{"text/markdown": ".md", "text/rtf": ".rtf", "application/rtf": ".rtf", "application/vnd.ms-outlook": ".msg"},
    **{"text/calendar": ".ics", "application/ics": ".ics", "application/octet-stream": "", "message/rfc822": ".eml"},
}


def shown_parts(part: Message) -> Iterator[Message]:
    """In their order. An attached mail is one part."""
    kind, inner = part.get_content_type(), inner_parts(part)
    if _SMIME.fullmatch(kind) and (content := _signed_content(payload_of(part))):
        yield from shown_parts(parsed_mail(content))
    elif not inner or part.get_content_maintype() != "multipart" or is_encrypted(part):
        # A picture within the body is a logo or a signature.
        is_logo = kind.startswith("image/") and part["Content-ID"] and part.get_content_disposition() != "attachment"
        if not is_logo and not _SIGNATURES.fullmatch(kind):
            yield part
    elif kind == "multipart/alternative":
        versions = [[*shown_parts(each)] for each in inner]
        best = max(reversed(versions), key=_richness)
        yield from best
        others = (each for version in versions if version is not best for each in version)
        yield from (
            each
            for each in others
            if each.get_content_type() == "text/calendar" or not each.get_content_type().startswith("text/")
        )
    else:
        for each in inner:
            yield from shown_parts(each)


def attached_mail(part: Message) -> Message | None:
    if part.get_content_type() not in ("message/rfc822", "message/global") or not inner_parts(part):
        return None
    inner = inner_parts(part)[0]
    # Against the rules, some programs encode an attached mail as they would a file.
    if str(part["Content-Transfer-Encoding"]).lower() == "base64" and not inner.keys():
        inner["Content-Transfer-Encoding"] = "base64"
        return parsed_mail(payload_of(inner))
    return inner


def inner_parts(part: Message) -> list[Message]:
    payload: Any = part.get_payload() if part.is_multipart() else []
    return [*payload]


def payload_of(part: Message) -> bytes:
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def text_bytes_of(part: Message) -> bytes:
    """A mail program shows a text that has a stray NUL."""
    data = payload_of(part)
    is_wide = data.startswith((b"\xff\xfe", b"\xfe\xff")) or part.get_content_charset("").startswith("utf-16")
    return data if is_wide else data.replace(b"\0", b"")


def is_encrypted(part: Message) -> bool:
    kind = part.get_content_type()
    return bool(_ENCRYPTED.fullmatch(kind) or (kind.startswith("text/") and _PGP_MESSAGE.search(payload_of(part))))


def with_suffix(name: str, kind: str) -> str:
    """The type says what a part is whose name does not."""
    suffix = _SUFFIXES.get(kind, _TYPES.guess_extension(kind) or "")
    return name if re.fullmatch(r"\.[a-zA-Z]\w{1,7}", PurePosixPath(name).suffix) else (name or "attachment") + suffix


def _richness(version: list[Message]) -> int:
    """The plain copy of a mail loses its tables. But the other may be only a picture."""
    kinds = {each.get_content_type(): each for each in version}
    is_worded = "text/html" in kinds and _NO_WORDS.sub(b"", payload_of(kinds["text/html"]))
    return 2 if is_worded else int("text/plain" in kinds)


def _signed_content(data: bytes) -> bytes | None:
    """S/MIME may wrap a mail in its signature. None for a mail that it encrypts."""
    from asn1crypto.cms import ContentInfo

    try:
        wrapped = ContentInfo.load(data)
        is_signed = wrapped["content_type"].native == "signed_data"
        return wrapped["content"]["encap_content_info"]["content"].native if is_signed else None
    except (ValueError, TypeError):
        return None
