"""What a form's boxes say. Readers store a box where it shows, and a field that was left empty as a line."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from citewell.language.words import trimmed

TICKED, UNTICKED = "☑", "☐"
EMPTY_FIELD = "____"

Span = tuple[int, int]
# "open" is whatever affirms nothing: no box is ticked, or "N/A" is, or the ticks cannot be told apart.
State = Literal["yes", "no", "open"]

_ON = (
    r"[☑☒⊠✅✓✔🗹🗷🗸]\ufe0f?|(?<![\w\]])\[ ?[xX✓✔] ?\](?![(\[])|(?<!\S)_+[xX✓]_+(?!\S)"
    r"|:(?:white_check_mark|heavy_check_mark|ballot_box_with_check):"
)
# In "❌ Never share it", the cross only stresses the sentence.
_CROSS = r"(?:[❌❎✗✘✖]\ufe0f?+|:(?:x|heavy_multiplication_x|negative_squared_cross_mark):)"
_CROSS += r"(?![\s*_]*(?i:do not|don['’]t|never|not?|avoid)\b)"
_OFF = (
    rf"[☐□▢◻⬜]\ufe0f?|(?<![\w\]])\[[ _\xa0]{{1,2}}\](?![(\[])|(?<!\w)\( \)|◯|{_CROSS}|^(?:\[[-~/?]?\]|_{{2,3}})(?= )"
    r"|(?<=\w[.?] )_{2,12}$|:(?:white_(?:large|medium)_square|(?:black|white)_square_button):"
)
# These are also bullets, list numbers and blanks, so they count only beside other boxes.
_DOUBTFUL = "■◉●○"
_BOX = re.compile(rf"(?P<on>{_ON}|[■◉●]|(?<!\w)\([xX•*]\))|{_OFF}|○|(?<!\S)_{{2,3}}(?!\S)")
_MAY_BE_BOX = re.compile(r"[\[(_\u2200-\U0001f5ff]|:[a-z]")  # far quicker to look for
_SURE_BOX = re.compile(rf"{_OFF}|[☑☒⊠🗹🗷]|^(?:{_ON})|[.?:] (?:{_ON})|[?:]\s+(?:○[^●]*●|●[^○]*○)")
_YES = r"yes|y|true"
_NO = r"no|n|false"
_NEITHER = r"n/?a|not applicable|partial(?:ly)?|partly|in progress|planned|unknown|not sure|don['’]t know"
_REPLY = rf"\b(?:{_NEITHER}|{_YES}|{_NO})\b(?![/'’-])"
_REPLY_WORD = re.compile(_REPLY, re.IGNORECASE)
_ANY = _BOX.pattern.replace("?P<on>", "?:")
_GAP = r"[\s/,;|*_-]{0,40}"
# "☐ No smoking" is a statement, and no reply.
_ENDS_REPLY = rf"(?=[^\w ]|{_GAP}(?:{_ANY}|$|\n)| +(?-i:[A-Z(])| {{2}})"
_REPLIES = re.compile(
    rf"(?:{_ANY})\s*{_REPLY}{_ENDS_REPLY}(?:{_GAP}(?:{_ANY})\s*{_REPLY})*"
    rf"|{_REPLY}:?\s*(?:{_ANY})(?:{_GAP}{_REPLY}:?\s*(?:{_ANY}))*",
    re.IGNORECASE,
)
_LABEL = re.compile(r".*[:?]", re.DOTALL)
_BLANK = re.compile(r"(?:\\?_){3,}")
_LEFT_EMPTY = re.compile(rf"[^:]{{0,80}}:?[^:\w]*{_BLANK.pattern}[\W_]*")
_DENYING_CELL = re.compile(
    r"(?:^|(?<=, ))([^:,]+): (?:no|false|off|disabled|not included|[✗✘❌])(?=[,.](?: |$))", re.IGNORECASE
)
_UNDECIDED = re.compile(r"\byes\W{1,12}no(?:\W{1,12}n/a)?\W*$", re.IGNORECASE)
_OF_PROGRESS = re.compile(
    r"\W*|.*\?|done|complete\w*|in place|status|implemented|included|compliant|met|present|checked|appli\w+|available",
    re.IGNORECASE,
)
_CELL_TICK = re.compile(rf"[xX√]|{_ON}")
_NOTHING = " -–—"


class Field(NamedTuple):
    """A label with its boxes. `label` is what a "Yes" or "No" replies to. `unsaid` are the ticks and what lacks one."""

    span: Span
    state: State
    label: Span | None = None
    unsaid: Sequence[Span] = ()


def fields_in(text: str, start: int, end: int) -> list[Field]:
    """The parts of a paragraph or list item that has boxes. Empty for one that has none."""
    block = text[start:end]
    groups = [*_REPLIES.finditer(block)] if has_box(block) else None
    if groups is None or not (_SURE_BOX.search(block) or any(len(_BOX.findall(each[0])) > 1 for each in groups)):
        return []
    found, at = [], 0
    for replies in groups:
        found.append(_replied(block, at, replies))
        at = replies.end()
    if any(map(str.isalnum, block[at:])) or not found:
        found.append(_chosen(block, *trimmed(block, at, len(block))))

    def shifted(span: Span) -> Span:
        return start + span[0], start + span[1]

    return [
        Field(shifted(each.span), each.state, each.label and shifted(each.label), [*map(shifted, each.unsaid)])
        for each in found
    ]


def has_box(text: str) -> bool:
    return bool(_MAY_BE_BOX.search(text) and _BOX.search(text))


def is_only_replies(line: str) -> bool:
    """Whether a line has nothing but options such as "☐ Yes ☑ No", which belong to the text before it."""
    return has_box(line) and bool(_REPLIES.fullmatch(line.strip(" \t>*+-•.")))


def starts_unticked(text: str) -> bool:
    return bool((box := _BOX.match(text)) and not box["on"])


def is_left_empty(sentence: str) -> bool:
    """Whether it is only a label with a line to write on, or with a "Yes / No" of which neither was chosen."""
    return bool(("_" in sentence and _LEFT_EMPTY.fullmatch(sentence)) or _UNDECIDED.search(sentence[-60:]))


def cell_as_said(header: str, cell: str) -> str | None:
    """What a cell with boxes or a blank line says, beside its header. None for any other cell."""
    if cell and cell in _DOUBTFUL:
        return None
    if _BLANK.fullmatch(cell) or ((box := _BOX.fullmatch(cell)) and not box["on"]):
        return ""
    if _REPLY_WORD.fullmatch(header):
        return header if _CELL_TICK.fullmatch(cell) else None
    return f"{header}: yes".removeprefix(": ") if box else None


def denied_in(row: str) -> list[str]:
    """The labels, in a row as running text, whose cell says no."""
    return _DENYING_CELL.findall(row)


def with_plain_denials(row: str) -> str:
    """The checker overlooks the "No" of "SSO: No", but not that of "no SSO"."""
    return _DENYING_CELL.sub(r"no \1", row)


def has_replies(headers: Sequence[str], cells: Sequence[str]) -> bool:
    """Whether a row is answered by one tick for "Yes" or "No", in a cell or under such a header."""
    under = [cell for header, cell in zip(headers, cells, strict=False) if _REPLY_WORD.fullmatch(header)]
    return sum(map(bool, [*map(_CELL_TICK.fullmatch, under), *map(is_only_replies, cells)])) == 1


def tick_columns(rows: Iterable[Sequence[str]]) -> set[int]:
    """Those that hold ticks and nothing else but boxes, so that an empty cell there is a box without its tick."""
    ticked, other = set[int](), set[int]()
    for at, cell in (each for row in rows for each in enumerate(row) if each[1].strip(_NOTHING)):
        if _CELL_TICK.fullmatch(cell):
            ticked.add(at)
        elif not _BOX.fullmatch(cell):
            other.add(at)
    return ticked - other


def state_of_row(headers: Sequence[str], cells: Sequence[str], ticked: Collection[int] = ()) -> State:
    """The cells are as they are stored, and `ticked` are the table's `tick_columns`."""
    cells = [cell if cell.strip(_NOTHING) else "" for cell in cells]
    # In a wide table, a column such as "New" marks some rows and takes nothing from the others.
    is_checklist = sum(map(bool, cells)) < 3 or any(
        _OF_PROGRESS.fullmatch("".join(headers[at : at + 1])) for at in ticked
    )
    if ticked and is_checklist and not any("".join(cells[at : at + 1]) for at in ticked):
        return "open"
    states: list[State] = []
    for header, cell in zip([*headers, *[""] * len(cells)], cells, strict=False):
        if _REPLY_WORD.fullmatch(header) and (not cell or cell_as_said(header, cell) is not None):
            states += [_state_of([header])] if _CELL_TICK.fullmatch(cell) else []
            if _state_of([header]) != "yes" and _CELL_TICK.fullmatch(cell):
                return states[-1] if sum(map(bool, map(_CELL_TICK.fullmatch, cells))) == 1 else "open"
            states.append("open")
        elif fields := fields_in(cell, 0, len(cell)):
            if fields[0].label and fields[0].state != "yes":
                return fields[0].state
            states += [each.state for each in fields]
    if not states:
        filled = [cell for cell in cells if cell and not _BLANK.fullmatch(cell)]
        return "open" if len(filled) < 2 and any(map(_BLANK.fullmatch, cells)) else "yes"
    return "yes" if "yes" in states else "open"


def _state_of(ticked: Sequence[str]) -> State:
    reply = " ".join(ticked).lower()
    return "yes" if re.fullmatch(_YES, reply) else "no" if re.fullmatch(_NO, reply) else "open"


def _replied(block: str, start: int, replies: re.Match[str]) -> Field:
    boxes, words = ([*each.finditer(block, *replies.span())] for each in (_BOX, _REPLY_WORD))
    words = [word for word in words if not any(box.start() <= word.start() < box.end() for box in boxes)]
    ticked = [word for box, word in zip(boxes, words, strict=False) if box["on"]]
    span, label = trimmed(block, start, replies.end()), trimmed(block, start, replies.start())
    if len(ticked) != 1 or _BOX.search(block, *label):
        return Field(span, "open", label)
    unsaid = [(replies.start(), ticked[0].start()), (ticked[0].end(), replies.end())]
    return Field(span, _state_of([ticked[0][0]]), label, unsaid)


def _chosen(block: str, start: int, end: int) -> Field:
    """Options of any wording, each with its box before it or after it."""
    boxes = [*_BOX.finditer(block, start, end)]
    if not boxes:
        return Field((start, end), "yes")
    opening = block[start : boxes[0].start()].rstrip(" \t\n*_")
    label = _LABEL.match(opening)
    is_last = not any(map(str.isalnum, block[boxes[-1].end() : end]))
    is_first = not opening or (opening[-1] in ":?." and not is_last)
    if not any(box["on"] for box in boxes) or (is_first and is_last and len(boxes) > 1):
        return Field((start, end), "open")
    if is_last or (label and not is_first):
        edges = [start + (label.end() if label else 0), *(box.end() for box in boxes)]
    else:
        edges = [*(box.start() for box in boxes), end]
    return Field((start, end), "yes", None, [*_unsaid(boxes, edges)])


def _unsaid(boxes: Sequence[re.Match[str]], edges: Sequence[int]) -> Iterator[Span]:
    for box, option in zip(boxes, pairwise(edges), strict=True):
        yield box.span() if box["on"] else option
