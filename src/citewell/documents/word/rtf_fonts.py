"""The fonts of an RTF file, each of which may have a code page of its own."""

from collections.abc import Iterator

from citewell.documents.glyphs import symbol_font
from citewell.documents.symbols import in_font
from citewell.documents.word.rtf_syntax import Group, Word

_CODE_PAGES = {77: 10000, 128: 932, 129: 949, 130: 1361, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258}
_CODE_PAGES |= {177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250, 254: 437, 255: 850}
_CODECS = {10000: "mac_roman", 10007: "mac_cyrillic", 10029: "mac_latin2", 28591: "cp1252"}
_UTF_8 = 65001
_FAMILIES = {"mac": 10000, "pc": 437, "pca": 850}


class Fonts:
    """`named` is the user's encoding, for a file that declares none."""

    def __init__(self, root: Group, named: str | None) -> None:
        settings = Group(each for each in root if isinstance(each, Word)).numbers()
        page = settings.get("ansicpg") or next((page for name, page in _FAMILIES.items() if name in settings), 0)
        self._usual_font = settings.get("deff", 0)
        self._usual_codec = _codec(page) if page else named or "cp1252"
        self._fonts: dict[int, tuple[str, str]] = {}
        # As in Word, a Western font is in Windows-1252 whatever the document's code page is.
        western = {0: 1252} if page and page != _UTF_8 else {}
        for entry in (each for table in root.groups("fonttbl") for each in _entries(table)):
            own = entry.numbers()
            page = own.get("cpg") or (_CODE_PAGES | western).get(own.get("fcharset", 1), 0)
            self._fonts[own.get("f", 0)] = entry.own_text(), _codec(page) if page else ""

    def name(self, font: int | None) -> str:
        return self._font(font)[0]

    def decoded(self, text: bytes, font: int | None) -> str:
        name, codec = self._font(font)
        if symbol_font(name):
            return in_font(text.decode("latin-1"), name)
        return text.decode(codec or self._usual_codec, "replace")

    def _font(self, font: int | None) -> tuple[str, str]:
        return self._fonts.get(self._usual_font if font is None else font, ("", ""))


def _codec(page: int) -> str:
    return _CODECS.get(page, f"cp{page}")


def _entries(table: Group) -> Iterator[Group]:
    """Each font has a group, or else they follow one another."""
    entry = Group()
    for each in table:
        if isinstance(each, Group) and not each.is_optional:
            yield each
            continue
        entry.append(each)
        if isinstance(each, bytes) and b";" in each:
            if "f" in entry.numbers():
                yield entry
            entry = Group()
