"""Where a lesson's text has code and formulas."""

import re

CODE = r"(?s:```.*?(?:```|\Z))|`[^`\n]+`"
FORMULA = (
    r"(?s:\$\$.+?\$\$|\\\[.+?\\\]|\\begin\{(?P<environment>\w+\*?)\}.+?\\end\{(?P=environment)\})|\\\(.+?\\\)"
    # A lone $ must hug its formula, and no digit may follow its partner, so that "$5 or $10" stays money.
    # So does "$10 or 5$".
    r"|(?<!\\)\$(?! |\d[\d.,]* [^$\n\\^=_]*[a-z]{2} \d+\$)(?:\\.|[^$\n\\])+(?<! )\$(?!\d)"
)
_LOST = re.compile(r"[\f\b\t\r](?=[a-z])")


def with_backslashes(text: str) -> str:
    r"""For reading only. In JSON, a model that writes \frac or \times with one backslash sends a control character."""

    def mended(found: re.Match[str]) -> str:
        letters = {"\f": "f", "\b": "b", "\t": "t", "\r": "r"}
        return found[0] if found["code"] else _LOST.sub(lambda lost: f"\\{letters[lost[0]]}", found[0])

    return re.sub(f"(?P<code>{CODE})|{FORMULA}", mended, text)
