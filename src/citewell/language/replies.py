"""The "Yes", "No" or "N/A" that a reply opens with."""

import re

from citewell.domain import YesNo

SPELLINGS: dict[YesNo, tuple[str, ...]] = {"yes": ("yes", "y", "true"), "no": ("no", "n", "false")}

OPENING_VERDICT = re.compile(r"(yes|no)\b(?:[.,:;!]|\s[-–—]|\s*$)\s*", re.IGNORECASE)
_NOT_APPLICABLE = re.compile(r"\W*(?:n\W?a|not applicable)\b", re.IGNORECASE)


def verdict_of(reply: str) -> YesNo | None:
    opening = OPENING_VERDICT.match(reply.strip())
    word = (opening[1] if opening else reply.strip()).lower()
    return next((verdict for verdict, spellings in SPELLINGS.items() if word in spellings), None)


def without_verdict(reply: str) -> str:
    rest = reply[opening.end() :] if (opening := OPENING_VERDICT.match(reply)) else reply
    return rest[0].upper() + rest[1:] if opening and rest.partition(" ")[0].islower() else rest


def is_not_applicable(reply: str) -> bool:
    return bool(_NOT_APPLICABLE.match(reply))
