"""Fits text to an encoding that has only some letters."""

import re
import unicodedata
from contextlib import suppress

# Marks that say the same in their plain form.
_PLAIN = str.maketrans(
    {
        **dict.fromkeys("“”„", '"'),
        **dict.fromkeys("‘’‚", "'"),
        **dict.fromkeys("‐‑‒–—−•", "-"),
        **dict.fromkeys("\u00a0\u2009\u202f", " "),
        **{"…": "...", "≤": "<=", "≥": ">=", "→": "->", "☑": "[x]", "☐": "[ ]", "«": "<<", "»": ">>"},
    }
)


def plain(text: str) -> str:
    return unicodedata.normalize("NFC", text).translate(_PLAIN)


def fitted(text: str, encoding: str | None) -> str | None:
    """The text as the encoding can hold it, or None if it lacks a letter. No encoding means Unicode."""
    if encoding is None:
        return text
    # Plain marks come first, since they read the same even if the encoding is a wrong guess.
    with suppress(UnicodeError):
        if (text := plain(text)).encode(encoding).decode(encoding) == text:
            return text
    return None


def spelled_out(text: str, encoding: str) -> str:
    """With each letter that the encoding lacks as its number, as in [U+0141]."""
    return re.sub(
        r"[^\x00-\x7f]", lambda letter: fitted(letter[0], encoding) or f"[U+{ord(letter[0]):04X}]", plain(text)
    )
