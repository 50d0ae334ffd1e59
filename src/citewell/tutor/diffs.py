"""The differences between two texts, word by word. A formula or a piece of code counts as one word."""

import re
from difflib import SequenceMatcher

from citewell.lesson import Diff, WordRun
from citewell.tutor.formulas import CODE, FORMULA

_WORD = re.compile(rf"(?:{CODE}|{FORMULA}|\S)+\s*")
_WORTH_KEEPING = 4  # letters


def diff(name: str, before: str, after: str) -> Diff:
    """Each word keeps the spaces after it, so the runs can be joined as they are."""
    old, new = ([found[0] for found in _WORD.finditer(f"{text.rstrip()} ")] for text in (before, after))
    # The junk heuristic would take common words out of a long text, and show whole sentences as changed.
    matcher = SequenceMatcher(None, [*map(str.rstrip, old)], [*map(str.rstrip, new)], autojunk=False)
    runs, removed, added, edits = list[WordRun](), "", "", matcher.get_opcodes()
    for at, (tag, old_start, old_end, new_start, new_end) in enumerate(edits):
        was, now = "".join(old[old_start:old_end]), "".join(new[new_start:new_end])
        # A lone "the" between two changes would only cut them to pieces.
        if tag != "equal" or (0 < at < len(edits) - 1 and len(now.strip()) < _WORTH_KEEPING and "\n" not in now):
            removed, added = removed + was, added + now
        else:
            runs += _change(removed, added)
            runs.append(WordRun(kind="kept", text=now))
            removed = added = ""
    runs += _change(removed, added)
    return Diff(name=name, runs=[run for run in runs if run.text])


def _change(removed: str, added: str) -> list[WordRun]:
    """At a paragraph's end, the new words still stand beside the old."""
    if removed and added and "\n" not in removed.rstrip() + added.rstrip():
        removed = f"{removed.rstrip()} "
    return [WordRun(kind="removed", text=removed), WordRun(kind="added", text=added)]
