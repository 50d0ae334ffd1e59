"""Reads the equations in Markdown, LaTeX and code comments as plain tokens."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from citewell.language.words import word_set

_FENCE = re.compile(r"(```.*?(?:```|\Z))", re.DOTALL)
_GROUP = r"\s*\{([^{}]*)\}"
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
# Applied again and again, so that the innermost braces go first.
_NESTED = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        # A unit's power is its own, and not that of the number before it.
        (r"\\(?:text|textrm|mathrm)\s*\{([^{}]*?)\s*\}\s*\^\s*\{?(-?\d)\}?", r" \1^(\2) "),
        (rf"\\(?:text|textrm|mathrm|operatorname){_GROUP}", r" \1 "),
        (rf"\\(?:boxed|mathbf|textbf){_GROUP}", r"\1"),
        (rf"\^{_GROUP}", r"^(\1)"),
        (rf"(?<![\d}}])\\[dt]?frac{_GROUP}{_GROUP}", r"((\1)/(\2))"),
        (rf"\\sqrt{_GROUP}", r"√(\1)"),
    )
]
_PLAIN = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"\*\*(?=[^\s*])([^*\n]+)(?<=\S)\*\*(?![\d(])", r"\1"),
        (r"^\s*(?:[-*•>]|\d+[.)]|Step \d+ ?[-–—])\s+", ""),
        (r"\\(?:overline|bar|dot|l?dots)\b|…", "0x"),  # the digits go on
        (r"\\Omega\b", "Ω"),
        (r"\\(?:begin|end)\{\w+\*?\}|\\\\", "\n"),
        (r"\\(?:left|right)\b|[&`]|\\?[$€£]|\\[()\[\]]", ""),
        (r"(?<=\d)(?:\\,|[ \u202f\u00a0])(?=\d{3}\b)", ","),
        (r"\\[,;:! ]|~(?!\d)", " "),
        (r"\\q?quad\b", ";"),
        (r"\\times\b|\\cdot\b|[×·⋅]|(?<=[\d)] )x(?= [\d(])|\btimes\b|\bmultiplied by\b", "*"),
        (r"\\div\b|÷|\bdivided by\b", "/"),
        (r"\bplus\b", "+"),
        (r"[−–]|\bminus\b", "-"),
        # In "5 and -3 * 2", the word is no unit and the minus no operator.
        (r"(?<=[^\W\d]{2}) +(?=-[\d(])", " ; "),
        (r"\\approx\b|= ?~", "≈"),
        (r"\bequals\b", "="),
        (r"\\pi\b", "π"),
        (r"\bsqrt(?=\()", "√"),
        (r"\\?\s?%", "%"),
        (r"% of\b", "% *"),
        (r"\*\*", "^"),
        (r"(?<=[^\W\d]) +/ *(?=[^\W\d])", "/"),
        (r"\s*\n\s*(?=[=≈])", " "),
    )
]
_PRINTED = re.compile(r"(?:print(?:ln)?|console\.log)\((.+)\);?\s*(?:#|//)\s*(?:(?i:output|prints?|result):?|[=-]>)?")
_TOKEN = re.compile(
    r"(?P<number>(?<![\w.:])(?<!\d,)(?:\d{1,3}(?:,\d{3})+|\d+|(?=\.\d))(?:\.\d+)?(?:[eE][-+]?\d+)?(?![\w!]|[.:,]\d)|π)"
    r"|(?P<other>[=!<>]=+|[=-]>|//|\.\.\.|\d[\w.:,!]*\w|\d!|\\\w+|[^\W\d]\w*(?=\())"
    r"|(?P<equals>[=≈])|(?P<operator>[-+*/^])|(?P<mark>[()√%])"
    r"|(?P<word>[^\W\d]\w*(?:\^\(?-?\d\)?)?(?:/[^\W\d]\w*(?:\^\(?-?\d\)?)?)*)"
    r"|(?P<stop>[.,:;?!|#→⇒—\"“”])|\S"
)
_UNIT_LETTERS = word_set("m s g h L N J W V A K Ω")
# A word that works on the numbers beside it.
_OPERATES = re.compile(
    r"of|twice|half|double|sum|mod|modulo|remainder|R|squared|cubed|factorial|percent|choose|over|by|root"
    r"|(?:arc)?(?:sin|cos|tan)|log\w*|ln|exp|hundred|thousand|[mb]illion|dozen|point|pi|AND|OR|XOR"
)


class Token(NamedTuple):
    """A "word" may be a unit or prose. Anything "other", such as a variable, makes its side of an equation unknown."""

    kind: str
    text: str


class Line(NamedTuple):
    tokens: list[Token]
    text: str


def lines_of(markdown: str) -> Iterator[Line]:
    for at, piece in enumerate(_FENCE.split(markdown)):
        if at % 2:  # in code, ^ may be XOR and % is a remainder
            piece = _PRINTED.sub(r"\1 = ", piece.replace("^", "@").replace("%", "@")).replace("**", "^")
        for line in _plain(piece).splitlines():
            yield Line([*map(_token, _TOKEN.finditer(line))], line)


def _plain(text: str) -> str:
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda power: f"^({power[0].translate(_SUPERSCRIPTS)})", text.replace("{,}", ","))
    before = None
    while text != before:
        before = text
        for pattern, replacement in _NESTED:
            text = pattern.sub(replacement, text)
    # The end of a formula ends its equation, whatever follows it.
    text = re.sub(r"\$\$|\\[\[\]]", "\n", text)
    for pattern, replacement in _PLAIN:
        text = pattern.sub(replacement, text)
    return text


def _token(found: re.Match[str]) -> Token:
    kind, text = found.lastgroup or "other", found[0]
    if kind == "word":
        name = re.split(r"[/^]", text)[0]
        is_variable = "_" in text or (len(name) == 1 and name not in _UNIT_LETTERS)
        kind = "other" if is_variable or _OPERATES.fullmatch(name) else kind
    return Token(text if kind == "mark" else kind, text)
