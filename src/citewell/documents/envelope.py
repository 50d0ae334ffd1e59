"""Puts a mail's headers in words for the models, which find no answer to "Who sent it?" after a bare "From:"."""

import re
from collections.abc import Iterator

from citewell.documents.markdown import Edit

_HEADER = re.compile(r"(From|To|Date|Sent): ")
_ENVELOPE = re.compile(r"^From: (?P<sender>[^<\n]*)[^\n]*@[^\n]*(?:\n+(?:To|Cc|Bcc|Date|Sent): [^\n]*)+", re.MULTILINE)
_REACH = 2000
_IN_WORDS = {"From": "This email was sent by ", "To": "This email was sent to "}


def header_in_words(text: str, start: int) -> Iterator[Edit]:
    """For a block that starts at that offset, if it is one of a mail's headers."""
    if not (header := _HEADER.match(text, start)):
        return
    for envelope in _ENVELOPE.finditer(text, max(start - _REACH, 0), start + _REACH):
        if envelope.start() <= start < envelope.end():
            by = f" by {sender}" if (sender := envelope["sender"].strip()) else ""
            yield *header.span(), _IN_WORDS.get(header[1], f"This email was sent{by} on ")
