"""Writes an equation on one line, so that 1 over 2 does not read as 12."""

import re
from typing import Any

# By the element's name in Office's markup or in MathML. Each field is one of its arguments, in the file's order.
_FORMS = {
    **dict.fromkeys(("f", "mfrac"), "{0}/{1}"),
    **dict.fromkeys(("sSup", "msup", "limUpp", "mover"), "{0}^{1}"),
    **dict.fromkeys(("sSub", "msub", "limLow", "munder"), "{0}_{1}"),
    **dict.fromkeys(("sSubSup", "msubsup", "munderover"), "{0}_{1}^{2}"),
    "mroot": "{0}^(1/{1})",
}
_JOINTS = {"mr": ", ", "mtr": ", ", "m": "; ", "mtable": "; ", "eqArr": "; ", "oMathPara": "; ", "func": " "}
_UNSHOWN = "del", "annotation", "annotation-xml", "phant", "mphantom"


def equation_text(element: Any) -> str:
    name = _name(element)
    inner = [each for each in element.iterchildren("*") if not _name(each).endswith("Pr")]
    if name in _UNSHOWN or not inner:
        return "" if name in _UNSHOWN else (element.text or "").strip("\n")
    parts = [*map(equation_text, inner)]
    if name in _FORMS:
        return _FORMS[name].format(*map(_grouped, [*parts, "", ""]))
    if name == "d":
        return _sign(element, "begChr", "(") + _sign(element, "sepChr", "|").join(parts) + _sign(element, "endChr", ")")
    if name == "rad" and len(parts) > 1 and parts[0]:
        return _FORMS["mroot"].format(_grouped(parts[1]), parts[0])
    if name in ("rad", "msqrt"):
        return f"√{_grouped(''.join(parts))}"
    if name == "nary":
        limits = "".join(sign + _grouped(part) for sign, part in zip("_^", parts[:-1], strict=False) if part)
        return f"{_sign(element, 'chr', '∫')}{limits} {parts[-1]}"
    return _JOINTS.get(name, "").join(parts)


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _sign(element: Any, name: str, default: str) -> str:
    given = element.find(f"*/{{*}}{name}")
    return default if given is None else "".join(given.values())


def _grouped(text: str) -> str:
    return text if re.fullmatch(r"[\d.]*|[^\W\d]+|\([^()]*\)|.", text) else f"({text})"
