"""Takes the HTML out of the RTF in which Outlook wraps a mail's body ([MS-OXRTFEX])."""

import re
from itertools import groupby
from typing import NamedTuple

from citewell.documents.decoding import decoded

_TOKEN = re.compile(rb"\\([a-z]+)(-?\d+)? ?|\\'([0-9a-fA-F]{2})|\\(.)|([{}])|([^\\{}\r\n]+)", re.DOTALL)
_NO_TEXT = {b"fonttbl", b"colortbl", b"stylesheet", b"info", b"pict", b"pntext", b"listtext"}
_SIGNS = {
    **{b"par": "\n", b"line": "\n", b"tab": "\t", b"emdash": "—", b"endash": "–", b"bullet": "•"},
    **{b"lquote": "‘", b"rquote": "’", b"ldblquote": "“", b"rdblquote": "”"},
    **{b"~": "\xa0", b"_": "-"},
}
_FONT = re.compile(rb"\\f(\d+)[^;{}]*\\fcharset(\d+)")
_CODE_PAGES = {
    128: 932,
    129: 949,
    134: 936,
    136: 950,
    161: 1253,
    162: 1254,
    177: 1255,
    178: 1256,
    186: 1257,
    204: 1251,
    222: 874,
    238: 1250,
}


class _Group(NamedTuple):
    code_page: int
    is_skipped: bool = False
    is_only_rtf: bool = False
    stand_ins: int = 1


def wraps_html(rtf: bytes) -> bool:
    return b"\\fromhtml1" in rtf[:200]


def wrapped_html(rtf: bytes) -> str:
    default = int(found[1]) if (found := re.search(rb"\\ansicpg(\d+)", rtf[:200])) else 1252
    fonts = {font: _CODE_PAGES.get(int(charset), default) for font, charset in _FONT.findall(rtf)}
    groups, to_skip = [_Group(default)], 0
    # Bytes come with their code page, and Unicode with 0.
    pieces: list[tuple[int, bytes]] = []
    for word, number, byte, sign, brace, run in _TOKEN.findall(rtf):
        group, text = groups[-1], ""
        if brace:
            groups, to_skip = [*groups, group] if brace == b"{" else groups[:-1] or groups, 0
        elif sign == b"*" or word in _NO_TEXT:
            groups[-1] = group._replace(is_skipped=True)
        elif word == b"htmltag":
            groups[-1] = _Group(default, stand_ins=group.stand_ins)
        elif word == b"htmlrtf":
            groups[-1] = group._replace(is_only_rtf=number != b"0")
        elif word == b"f":
            groups[-1] = group._replace(code_page=fonts.get(number, default))
        elif word == b"uc":
            groups[-1] = group._replace(stand_ins=int(number or 1))
        elif group.is_skipped or group.is_only_rtf:
            continue
        elif word == b"u":
            text, to_skip = chr(int(number or 32) % 0x10000), group.stand_ins
        elif data := run or bytes.fromhex(byte.decode()):
            pieces += [(group.code_page, data[to_skip:])] * (len(data) > to_skip)
            to_skip = max(to_skip - len(data), 0)
        elif sign in (b"\\", b"{", b"}"):
            pieces.append((group.code_page, sign))  # it may be the second byte of a Japanese letter
        else:
            text = _SIGNS.get(word or sign, "")
        pieces += [(0, text.encode("utf-16-le", "surrogatepass"))] * bool(text)
    runs = ((page, b"".join(data for _, data in run)) for page, run in groupby(pieces, key=lambda piece: piece[0]))
    return "".join(_text(data, page) for page, data in runs)


def _text(data: bytes, code_page: int) -> str:
    if not code_page:
        return data.decode("utf-16-le", "replace")
    return data.decode() if data.isascii() else decoded(data.replace(b"\0", b""), declared=f"cp{code_page}").text
