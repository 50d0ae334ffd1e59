"""What the names of Word's own styles say, in DOCX and in RTF alike. They are English in every language."""

import re
from collections.abc import Sequence

_HEADING = re.compile(r"heading ?([1-9])")
_CONTENTS = re.compile(r"(?:toc|index|contents) ?(?:\d|heading)|table of figures")
_BODY_TEXT = 9


def heading_level(lineage: Sequence[str], outline_level: int | None) -> int:
    """A company's template names its headings as it likes, but gives them a level of the outline."""
    if lineage[0] == "title":
        return 1
    if outline_level is not None:
        return outline_level + 2 if 0 <= outline_level < _BODY_TEXT else 0
    named = next(filter(None, map(_HEADING.fullmatch, lineage)), None)
    return int(named[1]) + 1 if named else 0


def is_contents(style: str) -> bool:
    return bool(_CONTENTS.fullmatch(style))
