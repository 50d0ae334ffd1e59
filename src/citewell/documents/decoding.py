"""Turns the bytes of a text file into text."""

import codecs
import re
from typing import NamedTuple

import chardet
import webencodings

from citewell import remedies
from citewell.documents.outline import Aside
from citewell.errors import DocumentError, UsageError

# Unrestricted, chardet takes short Western texts for rare encodings.
_ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp125{digit}" for digit in range(8)),
    *("iso8859-9", "cp874", "cp932", "cp949", "gb18030", "big5"),
]
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class Decoded(NamedTuple):
    """`encoding` is Python's name for it. `warnings` name one that is not Unicode and that the file did not declare."""

    text: str
    encoding: str
    warnings: tuple[str, ...] = ()


def decoded(data: bytes, named: str | None = None, declared: str | None = None) -> Decoded:
    """Bytes that are plainly Unicode are read so. Next comes what the file `declared`, then what the user `named`."""
    sample = data.replace(b"\x1b", b"")  # chardet takes a text with many colour codes for binary
    found = chardet.detect(sample, include_encodings=_ENCODINGS, max_bytes=len(data) or 1)["encoding"]
    guess, own = _codec(found), _codec(declared)
    if found and data.isascii() and b"\0" not in data:
        guess = "" if own.startswith("iso2022") else "utf-8"  # Japanese mail only seems to be ASCII
    is_unicode = guess.startswith("utf")
    encoding = guess if is_unicode else own or _codec(named) or guess
    text = data.decode(encoding, errors="replace") if encoding else "\0"
    if "\0" in text:
        raise DocumentError("not text: it is binary, or in an unknown encoding. Save it as UTF-8")
    warnings: tuple[str, ...] = ()
    if not is_unicode and (not own or "\ufffd" in text):
        label = re.sub(r"^cp(?=125|874)", "Windows-", encoding)
        warnings = (Aside(f"read as {label}. {remedies.NAME_ENCODING()}"),)
    return Decoded(re.sub(r"\r\n?", "\n", _TERMINAL_CODE.sub("", text.removeprefix("\ufeff"))), encoding, warnings)


def decode_text(data: bytes) -> str:
    return decoded(data).text


def checked_encoding(name: str) -> str:
    """Python's name for an encoding that the user typed."""
    if not (codec := _codec(name)):
        raise UsageError(f"{name[:40]!r} is no encoding. Give one such as windows-1250, shift_jis or cp850.")
    return codec


def _codec(label: str | None) -> str:
    """As browsers and mail programs take a label: "iso-8859-1" means Windows-1252. Empty for an unknown one."""
    web = webencodings.lookup(label or "")
    # The web's "utf-16" has a fixed byte order, and its "replacement" reads nothing.
    name = web.codec_info.name if web and not web.name.startswith(("utf", "replacement", "x-")) else label
    try:
        codec = codecs.lookup(name or "").name
        " ".encode(codec)  # not every codec is for text
    except (LookupError, ValueError):
        return ""
    return codec
