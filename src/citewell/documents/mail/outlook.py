"""Reads the properties that an Outlook file holds for a mail, a recipient or an attachment ([MS-OXMSG])."""

import struct
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from citewell.documents.decoding import decoded

PROPERTIES = "__properties_version1.0"
_CODE_PAGE, _INTERNET_CODE_PAGE = 0x3FFD, 0x3FDE
_NAMED_FROM = 0x8000
_LABELS = {
    **{28590 + part: f"iso-8859-{part}" for part in range(1, 16)},
    **dict.fromkeys((50220, 50221, 50222), "iso-2022-jp"),
    **{20866: "koi8-r", 21866: "koi8-u", 51932: "euc-jp", 51949: "euc-kr", 54936: "gb18030", 65001: "utf-8"},
}
# The Windows code page that goes with a charset of the Internet.
_WINDOWS = {28591: 1252, 28592: 1250, 28595: 1251, 20866: 1251, 28597: 1253, 28599: 1254, 28605: 1252, 50220: 932}


class Storage:
    """A folder of the file. `header_bytes` stand before its properties of fixed size."""

    def __init__(
        self, file: Any, path: list[str], header_bytes: int, named: str | None, outer: "Storage | None"
    ) -> None:
        self._file, self._path, self._named = file, path, named
        self.warnings: list[str] = outer.warnings if outer else []
        table = (self._stream(PROPERTIES) or b"")[header_bytes:]
        self._fixed = {tag >> 16: value for tag, _, value in struct.iter_unpack("<IIQ", table[: len(table) // 16 * 16])}
        internet = self.number(_INTERNET_CODE_PAGE)
        page = self.number(_CODE_PAGE) or _WINDOWS.get(internet, internet if internet < 1300 else 0)
        self._charset: str | None = _label(page) or (outer._charset if outer else None)
        self.html_charset = _label(internet)

    def number(self, key: int) -> int:
        return int(self._fixed.get(key, 0) & 0xFFFFFFFF)

    def time(self, key: int) -> datetime | None:
        seconds = self._fixed.get(key, 0) // 10**7
        # Outlook writes a day in the year 4501 for "none".
        return datetime(1601, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds) if 0 < seconds < 9e10 else None

    def binary(self, key: int) -> bytes | None:
        return self._stream(f"__substg1.0_{key:04X}0102")

    def text(self, *keys: int) -> str:
        """Of the first key that has any."""
        for key in keys:
            if wide := self._stream(f"__substg1.0_{key:04X}001F"):
                return wide.decode("utf-16-le", "replace").replace("\0", "")
            if narrow := (self._stream(f"__substg1.0_{key:04X}001E") or b"").replace(b"\0", b""):
                text, _, warnings = decoded(narrow, self._named, self._charset)
                self.warnings += warnings
                return text
        return ""

    def key_of(self, name: int) -> int:
        """Each file gives its own keys to the properties of a meeting. 0 for one that it lacks."""
        path = ["__nameid_version1.0", "__substg1.0_00030102"]
        table = self._file.openstream(path).read() if self._file.exists(path) else b""
        entries = struct.iter_unpack("<IHH", table[: len(table) // 8 * 8])
        return next((_NAMED_FROM + at for number, kind, at in entries if number == name and not kind & 1), 0)

    def within(self, prefix: str, header_bytes: int = 8) -> Iterator["Storage"]:
        entry = self._file.root
        for name in self._path:
            entry = entry.kids_dict[name.lower()]
        for name in sorted(each.name for each in entry.kids if each.name.lower().startswith(prefix.lower())):
            if self._file.exists([*self._path, name, PROPERTIES]):
                yield Storage(self._file, [*self._path, name], header_bytes, self._named, self)

    def _stream(self, name: str) -> bytes | None:
        path = [*self._path, name]
        return bytes(self._file.openstream(path).read()) if self._file.exists(path) else None


def _label(code_page: int) -> str | None:
    return _LABELS.get(code_page, f"cp{code_page}") if code_page not in (0, 1200, 20127) else None
