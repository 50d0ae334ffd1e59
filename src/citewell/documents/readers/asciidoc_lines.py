"""The lines of an AsciiDoc file that count, with attributes filled in and without comments or false conditionals."""

import operator
import re
from collections.abc import Iterator

from citewell.documents.sourced import INCLUDED, SWITCHED_OFF, Piece, SourceWriter
from citewell.errors import DocumentError

_FENCE = re.compile(r"-{4,}|\.{4,}|\+{4,}|/{4,}|```(?: ?[\w+#,-]+)?")
BLOCK_ATTRIBUTES = re.compile(r"\[(?:\[[^\[\]]+\]|(?:[\w.#%,\"'{].*)?)\]")
# Stands for a line that sets or unsets the numbering of sections, which depends on where it is.
NUMBERING = {"[:sectnums:]": True, "[:sectnums!:]": False}

_CONDITIONAL = re.compile(r"(ifdef|ifndef|ifeval|endif)::([^\[\s]*)\[(.*)\]")
_INCLUDE = re.compile(r"include::([^\[\s][^\[]*)\[.*\]")
_ENTRY = re.compile(r":(!?)(\w[\w -]*)(!?):(?:\s+(.*))?")
_REFERENCE = re.compile(r"(?<!\w)(\++)(?=\S)[^+]{1,200}\1|pass:\[[^\]]{0,200}\]|\\?\{(?:counter:)?(\w[\w-]*)\}")
_COMPARISON = re.compile(r"(.*?)\s*([=!<>]=|[<>])\s*(.*)")
_OPERATORS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_UNDERLINES = "=-~^+"
_LONGEST_VALUE = 5_000
_MOST_GROWTH = 20_000_000
_CHARACTERS = {
    **dict.fromkeys(("empty", "blank", "zwsp", "wj"), "\u200b"),
    **dict(zip(["sp", "nbsp", "apos", "quot", "lsquo", "rsquo", "ldquo", "rdquo", "deg"], "  '\"‘’“”°", strict=True)),
    **dict(zip(["plus", "brvbar", "vbar", "amp", "lt", "gt", "startsb", "endsb"], "+¦|&<>[]", strict=True)),
    **dict(zip(["caret", "asterisk", "tilde", "backslash", "backtick"], "^*~\\`", strict=True)),
    **{"two-colons": "::", "two-semicolons": ";;", "cpp": "C++", "cxx": "C++", "pp": "++"},
}
_OF_AN_HTML_BUILD = {
    **dict.fromkeys(("asciidoctor", "backend-html5", "basebackend-html"), ""),
    **{"backend": "html5", "basebackend": "html", "doctype": "article", "outfilesuffix": ".html"},
}


def as_entities(text: str) -> str:
    """So that no later step takes it for markup."""
    return re.sub(r"[^\w\n]|_", lambda character: f"&#{ord(character[0])};", text)


def is_fence(line: str) -> bool:
    return bool(_FENCE.fullmatch(line))


class Preprocessor:
    def __init__(self, writer: SourceWriter) -> None:
        self._writer = writer
        self._attributes = dict(_OF_AN_HTML_BUILD)
        self._growth = 0

    def lines(self, text: str) -> list[Piece]:
        kept: list[Piece] = []
        fence, fills_in, opened = "", True, 0
        examples: set[str] = set()  # the fences of those that are open, which look like underlines
        source = self._unconditional(text)
        for number, line in source:
            if fence.startswith("/"):
                fence *= line != fence
            elif included := _INCLUDE.fullmatch(line):
                self._writer.leave_out(INCLUDED, self._filled(included[1]))
            elif fence:
                kept.append(Piece(number, self._filled(line) if fills_in else line))
                fence *= line != fence
            elif line not in examples and _underlines(line, kept):
                kept[-1] = kept[-1]._replace(text=f"{'=' * (_UNDERLINES.index(line[0]) + 1)} {kept[-1].text}")
            elif is_fence(line):
                fence, opened = line[:3] if line[0] == "`" else line, number
                fills_in = any(re.match(r"\[.*subs=.*(attributes|normal)", above.text) for above in kept[-3:])
                kept.append(Piece(number, "" if line[0] == "/" else fence))
            elif entry := _ENTRY.fullmatch(line):
                kept += self._set(number, entry, source)
            elif not re.match(r"//(?!/)", line):
                examples ^= {line} if re.fullmatch("={4,}", line) else set()
                kept.append(Piece(number, self._filled(line)))
        if fence.startswith("/"):
            self._writer.leave_out("the comment at line {} is never closed, so all after it was left out", opened)
        return kept

    def _unconditional(self, text: str) -> Iterator[Piece]:
        """Lazily, since a condition depends on the attributes that were set above it."""
        depth, off_at, off_line = 0, 0, 0
        for number, line in enumerate(map(str.rstrip, text.split("\n")), 1):
            if not (found := _CONDITIONAL.fullmatch(line)):
                if not off_at:
                    yield Piece(number, line)
                elif line[:1] not in ("", ":", "/"):
                    self._writer.leave_out(SWITCHED_OFF, off_line)
            elif found[1] == "endif":
                depth, off_at = max(depth - 1, 0), off_at * (off_at < depth)
            elif found[3] and found[1] != "ifeval":
                if not off_at and self._holds(*found.groups()):
                    yield Piece(number, found[3])
            else:
                depth += 1
                if not off_at and not self._holds(*found.groups()):
                    off_at, off_line = depth, number

    def _holds(self, kind: str, names: str, expression: str) -> bool:
        if kind != "ifeval":
            are_set = [name in self._attributes for name in re.split("[,+]", names.lower())]
            return (all if "+" in names else any)(are_set) == (kind == "ifdef")
        if not (found := _COMPARISON.fullmatch(expression.strip())):
            return False
        sides = [re.sub(r"\{[\w-]+\}", "", self._filled(found[at])).strip("\"'") for at in (1, 3)]
        are_numbers = all(re.fullmatch(r"-?\d+(\.\d+)?", side) for side in sides)
        if not are_numbers and not all(sides) and found[2] not in ("==", "!="):
            return False
        compare = _OPERATORS[found[2]]
        return bool(compare(*map(float, sides)) if are_numbers else compare(*sides))

    def _set(self, number: int, entry: re.Match[str], source: Iterator[Piece]) -> list[Piece]:
        name, value, is_unset = entry[2].lower(), entry[4] or "", bool(entry[1] or entry[3])
        while value.endswith(" \\") and len(value) < _LONGEST_VALUE:
            value = value[:-1] + next(source, Piece(0, "")).text.strip()
        if is_unset:
            self._attributes.pop(name, None)
        else:
            self._attributes[name] = self._filled(value)[:_LONGEST_VALUE]
        return [Piece(number, f"[:sectnums{'!' * is_unset}:]")] if name in ("sectnums", "numbered") else []

    def _filled(self, line: str) -> str:
        return _REFERENCE.sub(self._value, line) if "{" in line else line

    def _value(self, reference: re.Match[str]) -> str:
        """An attribute that the file does not set stays as it is typed."""
        name = (reference[2] or "").lower()
        if reference[0].startswith("\\"):
            return reference[0][1:]
        if reference[0].startswith("{counter:"):
            count = self._attributes.get(name, "")
            self._attributes[name] = str(int(count) + 1 if re.fullmatch(r"\d{1,9}", count) else 1)
        value = self._attributes.get(name, as_entities(_CHARACTERS[name]) if name in _CHARACTERS else reference[0])
        self._growth += len(value)
        if self._growth > _MOST_GROWTH:
            raise DocumentError(
                f"its attributes fill in more than {_MOST_GROWTH:,} characters, which is the limit. Split it"
            )
        return value


def _underlines(line: str, kept: list[Piece]) -> bool:
    """The older way to mark a heading: a rule under it, of its own length."""
    if len(line) < 2 or line[0] not in _UNDERLINES or line.strip(line[0]) or not kept:
        return False
    title, above = kept[-1].text, kept[-2].text if len(kept) > 1 else ""
    is_text = re.match(r"(?![.=\s]).*[^\W_]", title) and not BLOCK_ATTRIBUTES.fullmatch(title)
    starts_block = not above or bool(re.match(r"\[|=+ ", above)) or is_fence(above)
    return bool(is_text) and starts_block and abs(len(title) - len(line)) < 2
