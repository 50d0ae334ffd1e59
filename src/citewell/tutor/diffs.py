"""The differences between two texts, word by word."""

import re
from difflib import SequenceMatcher

from citewell.lesson import Diff, WordRun


def diff(name: str, before: str, after: str) -> Diff:
    """Each word keeps one space or line break after it, so the runs can be joined as they are."""
    old, new = (re.findall(r"\S+\s", re.sub(r"\s*\n\s*", "\n", text) + " ") for text in (before, after))
    # The junk heuristic would take common words out of a long text, and show whole sentences as changed.
    matcher = SequenceMatcher(None, [*map(str.strip, old)], [*map(str.strip, new)], autojunk=False)
    runs = []
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if tag != "equal":
            runs.append(WordRun(kind="removed", text="".join(old[old_start:old_end])))
        runs.append(WordRun(kind="kept" if tag == "equal" else "added", text="".join(new[new_start:new_end])))
    return Diff(name=name, runs=[run for run in runs if run.text])
