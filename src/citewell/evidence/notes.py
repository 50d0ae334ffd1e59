"""The documents' own words as a note that a customer can read with nothing else in view."""

import re

# Words that only tie a sentence to the text around it.
_TIE = re.compile(
    r"(?:^|(?<=[.:] ))(?:(?:Additionally|Also|Finally|Further(?:more)?|In addition|Likewise|Moreover|Similarly),"
    r"|(?:Please n|N)ote that|Step \d+[.:]) (\w)"
)
_POINTER = re.compile(
    r" ?\((?:see|hereafter|hereinafter|refer to|as (?:described|defined) (?:in|above|below))\b[^()]*\)", re.IGNORECASE
)


def as_a_note(text: str) -> str:
    return text if "\n" in text else _TIE.sub(lambda found: found[1].upper(), _POINTER.sub("", text))
