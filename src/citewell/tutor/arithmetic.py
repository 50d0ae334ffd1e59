"""Checks the equations of numbers in an example. They are parsed and worked out here, and never executed."""

import ast
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal, localcontext
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from citewell.language.words import word_set
from citewell.lesson import Calculation
from citewell.tutor.formulas import with_backslashes
from citewell.tutor.notation import Line, Token, lines_of

_OPERATIONS: dict[type, Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}
_LETTERS = {"number": "n", "operator": "o", "word": "w", "other": "x", "stop": "."}
# A side, in those letters: numbers with at most a unit each, joined by operators or brackets.
_SIDE = r"o?(?:[(√]o?)*n(?:[%)]|w(?=[o)]))*(?:(?:oo?|(?<=\))|(?=[(√n]))(?:[(√]o?)*n(?:[%)]|w(?=[o)]))*)*+"
_LEFT = re.compile(rf"(?:^|(?<=\.)|(?<=w)(?!o))({_SIDE}w?)$")
_RIGHT = re.compile(rf"({_SIDE}w?)(?:$|\.|w|(?<=w)(?=[x(]))")
_OTHER_BASES = re.compile(r"\b(?:octal|hex(?:adecimal)?|base[- ]\d+|bitwise|modul(?:o|ar))\b", re.IGNORECASE)
_OF_WHOLE_NUMBERS = re.compile(
    r"`|\b(?:int(?:eger)?s?|floor\w*|truncat\w*|round\w*|whole|quotient|ind(?:ex|ices)|mid\w*|full)\b", re.IGNORECASE
)
_ROUNDS = re.compile(r"\bs\.? ?f\b|\b(?:sig\w*\.? fig|round|nearest|approx|roughly|about|estimat)", re.IGNORECASE)
_BINARY = re.compile(r"\b(?:binary|boolean)\b", re.IGNORECASE)
_NOT_MEANT = re.compile(r"\b(?:mistake\w*|wrong\w*|incorrect\w*|tempting|remainder|left over)\b", re.IGNORECASE)
# Among these no factor hides in a change of unit.
_COHERENT_UNITS = word_set("m s kg N J W V A K Ω Pa Hz C mol")
_MEASURE = re.compile(
    r"\w{1,3}|\w*(?:met(?:er|re)|gram|lit(?:er|re)|second|byte)|minute|hour|week|month|year|inche?|f[eo]+t|mile"
    r"|pound|ounce|cent|dollar"
)
_CONVERSIONS = [Decimal(factor) for factor in ("1", "60", "3600", "3.6", "24", "7", "12", "52", "365", "8", "1024")]
_MOST_TOKENS = 200
_ROUNDED_WHOLE, _ROUGHLY = Decimal("0.02"), Decimal("0.05")


class _Side(NamedTuple):
    """`slack` is how far the value may be off through the rounding of its decimals."""

    tokens: Sequence[Token]
    value: Decimal
    slack: Decimal

    @property
    def units(self) -> set[str]:
        names = (name for token in self.tokens if token.kind == "word" for name in re.findall(r"[^\W\d]+", token.text))
        return {unit for name in names if _MEASURE.fullmatch(unit := name if len(name) < 3 else name.removesuffix("s"))}

    @property
    def is_plain(self) -> bool:
        return sum(token.kind in ("number", "√") for token in self.tokens) == 1

    def has(self, *signs: str) -> bool:
        return any(token.text in signs for token in self.tokens)


def check_arithmetic(markdown: str) -> list[Calculation]:
    """An equation with a variable, a function or a change of units cannot be checked, and is not listed."""
    in_other_base, in_binary = _OTHER_BASES.search(markdown), _BINARY.search(markdown)
    with localcontext(prec=60, Emax=999, Emin=-999):
        found = [
            calculation
            for line in lines_of(with_backslashes(markdown))
            for calculation in _calculations(line, markdown)
        ]
    return [
        each
        for each in dict.fromkeys(found)
        if each.is_right or not (in_other_base or (in_binary and not re.search("[2-9]", each.text)))
    ]


def _calculations(line: Line, whole: str) -> Iterator[Calculation]:
    tokens = _without_lone_brackets(line.tokens)
    signs = [-1, *(at for at, token in enumerate(tokens) if token.kind == "equals"), len(tokens)]
    for (start, at), end in zip(pairwise(signs), signs[2:], strict=False):
        before, after = tokens[start + 1 : at][-_MOST_TOKENS:], tokens[at + 1 : end][:_MOST_TOKENS]
        left = _side(before, _LEFT.search(_letters(before)))
        right = _side(after, _RIGHT.match(_letters(after)))
        if left and right and not (left.is_plain and right.is_plain):
            is_right = _agree(left, right, is_rough=tokens[at].text == "≈")
            if is_right or not (_has_an_excuse(left, right, line) or _is_another_reading(left, right, whole)):
                text = _shown([*left.tokens, tokens[at], *right.tokens])
                yield Calculation(text=text, value=f"{float(left.value):,.10g}", is_right=is_right)


def _letters(tokens: Sequence[Token]) -> str:
    return "".join(_LETTERS.get(token.kind, token.kind) for token in tokens)


def _without_lone_brackets(tokens: Sequence[Token]) -> list[Token]:
    """A bracket around a whole equation, or one that opens with a word, belongs to the prose."""
    kept, opened = [*tokens], list[int]()
    for at, token in enumerate(tokens):
        if token.kind == "(":
            opened.append(at)
        elif token.kind == ")" and opened:
            inside = tokens[(start := opened.pop()) + 1 : at]
            if any(each.kind == "equals" for each in inside) or _letters(inside).startswith("ww"):
                kept[start] = kept[at] = Token("stop", "")
    return kept


def _side(tokens: Sequence[Token], found: re.Match[str] | None) -> _Side | None:
    if not found or (
        found.start() and tokens[found.start() - 1].kind == "word" and "n" in found.string[: found.start()][-2:]
    ):
        return None
    tokens = tokens[slice(*found.span(1))]
    numbers = [token.text.replace(",", "") for token in tokens if token.kind == "number"]
    values = [Decimal("3.14159265358979323846" if number == "π" else number) for number in numbers]
    with suppress(SyntaxError, ArithmeticError, KeyError, RecursionError, MemoryError):
        tree = ast.parse(_expression(tokens), mode="eval").body
        value, slack = _value(tree, values), Decimal(0)
        for at, number in enumerate(numbers):
            if "." in number:
                half = Decimal(5).scaleb(int(values[at].as_tuple().exponent) - 1)
                slack += abs(_value(tree, [*values[:at], values[at] + half, *values[at + 1 :]]) - value)
        return _Side(tokens, value, slack) if value.is_finite() else None
    return None


def _expression(tokens: Sequence[Token]) -> str:
    """The side's shape in Python's syntax. Each number is only named, as n0, n1 and so on."""
    pieces, count, before = [], 0, ""
    for token in tokens:
        if token.kind == "word":
            continue
        if before in ("number", ")", "%") and (token.kind in ("(", "√") or token.text == "π"):
            pieces.append("*")
        pieces.append(f"n{count}" if token.kind == "number" else token.text)
        count, before = count + (token.kind == "number"), token.kind
    # Python's ~ and an attribute bind as tightly as a root and a percent sign do.
    return " ".join(pieces).replace("^", "**").replace("√", "~").replace(" %", ".percent")


def _value(node: ast.expr, numbers: Sequence[Decimal]) -> Decimal:
    match node:
        case ast.Name(id=name):
            return numbers[int(name[1:])]
        case ast.Attribute(value=inner):
            return _value(inner, numbers) / 100
        case ast.UnaryOp(op=sign, operand=inner):
            value = _value(inner, numbers)
            return value.sqrt() if isinstance(sign, ast.Invert) else -value if isinstance(sign, ast.USub) else value
        case ast.BinOp(left=left, op=sign, right=right):
            return _OPERATIONS[type(sign)](_value(left, numbers), _value(right, numbers))
    raise SyntaxError


def _agree(left: _Side, right: _Side, *, is_rough: bool) -> bool:
    # "10 / 40 * 100 = 25%" has its hundred already.
    scales = (1, 100) if right.has("%") and left.has("100") else (1,)
    # A float's last digits are noise, and π is often taken as 3.14.
    noise = Decimal("6e-4") if left.has("π") else Decimal("1e-15") if right.slack else 0
    if abs(left.value - right.value) <= abs(left.value) * noise:
        return True
    if left.is_plain:
        return _is_rounding_of(right.value, left, 1, is_rough)
    return any(_is_rounding_of(left.value, right, scale, is_rough) for scale in scales)


def _is_rounding_of(exact: Decimal, stated: _Side, scale: Decimal | int, is_rough: bool) -> bool:
    value, slack = stated.value * scale, stated.slack * scale
    gap, size = abs(exact - value), abs(exact)
    if gap <= max(slack, size * (_ROUGHLY if is_rough else Decimal("1e-40"))):
        return True
    if slack:
        return stated.is_plain and abs(value) < size and gap < 2 * slack  # cut short rather than rounded
    half = Decimal("0.5") * scale / (100 if stated.has("%") else 1)
    return stated.is_plain and gap <= half and (is_rough or gap <= size * _ROUNDED_WHOLE)


def _has_an_excuse(left: _Side, right: _Side, line: Line) -> bool:
    """Whether sides that differ may still be right: as a shown mistake, or by their units."""
    if _NOT_MEANT.search(line.text):
        return True
    if left.has("%") and left.has("+", "-") and not right.has("%"):  # "80 + 25% = 100"
        return True
    if len(units := left.units | right.units) < 2 or units <= _COHERENT_UNITS or not (left.value and right.value):
        return False
    if len(left.units) > 1 and left.has("+", "-"):
        return True
    factors = [*_CONVERSIONS, *(1 / factor for factor in _CONVERSIONS), *(Decimal(10) ** n for n in range(-9, 10))]
    return any(_is_rounding_of(left.value * factor, right, 1, is_rough=False) for factor in factors)


def _is_another_reading(left: _Side, right: _Side, whole: str) -> bool:
    """Whether it holds as a program reads it, or to fewer significant figures. `whole` is all of the example."""
    if not (right.is_plain and right.value == right.value.to_integral()):
        return False
    if left.has("/") and _OF_WHOLE_NUMBERS.search(whole) and abs(left.value - right.value) < 1:
        return True
    if re.fullmatch(r"\d{1,9}(?: \^ \d{1,9})+", said := " ".join(token.text for token in left.tokens)):
        return reduce(operator.xor, map(int, said.split(" ^ "))) == right.value or _is_rounded(left, right, whole)
    return _is_rounded(left, right, whole)


def _is_rounded(left: _Side, right: _Side, whole: str) -> bool:
    """A measurement may be, unsaid, and any figure if the example says so."""
    last_place = Decimal(1).scaleb(int(right.value.normalize().as_tuple().exponent))
    is_measured = (left.slack or right.units) and abs(right.value) >= 10 * last_place
    return bool(is_measured or _ROUNDS.search(whole)) and 2 * abs(left.value - right.value) <= last_place


def _shown(tokens: Sequence[Token]) -> str:
    """Without the brackets that were put around a power, a root's or a fraction's number when it was read."""
    text = " ".join(token.text for token in tokens).replace("*", "×")
    text = re.sub(r"(?<=[(√^]) | (?=[)%^])|(?<=[\d)]) (?=\()", "", text)
    return re.sub(r"(?<=\()\(([\d.,]+)\)(?= / \()|(?:(?<=[√^])|(?<=/ ))\((-?[\d.,]+)\)", r"\1\2", text)
