"""The kind of value that a question wants, and whether a value is of that kind."""

import re
from typing import Literal

from citewell.language.words import NUMBER_WORDS

ValueType = Literal["period", "extent", "number", "time", "who", "where", "thing"]

_VALUE_TYPES: list[tuple[ValueType, re.Pattern[str]]] = [
    ("period", re.compile(r"\bhow (?:often|soon|quickly|frequently)\b|\b(?:deadline|frequency)\b", re.IGNORECASE)),
    ("extent", re.compile(r"\bhow (?:long|fast)\b", re.IGNORECASE)),
    ("number", re.compile(r"\bhow (?:many|much|old|big|large|far|high)\b|\bwhat (?:percent|number)", re.IGNORECASE)),
    ("time", re.compile(r"^(?:\w+ )?(?:when|(?:what|which) (?:year|date|day|month|time|century))\b", re.IGNORECASE)),
    ("who", re.compile(r"^(?:\w+ )?whom?\b", re.IGNORECASE)),
    ("where", re.compile(r"^where\b", re.IGNORECASE)),
]
_PERIOD = (
    r"\b(?:second|minute|hour|day|night|week|month|quarter|year|decade|centur|millenni|annual|daily|bi-|bia|biw|semi"
    r"|immediat|every|each|once|twice|times|until|since|always|never|continu|indefinite|regular|period|as soon"
    r"|as long|before|after|upon|prior|real.time|rare|often|frequent)"
)
_NUMBER = rf"\d|\b(?:{'|'.join(NUMBER_WORDS)}|hundred|thousand|[mb]illion|dozen|half|third|quarter)"
_VALUE_FORMS = {
    "period": re.compile(rf"{_PERIOD}|\d(?:st|nd|rd|th|\s?[ap]m|:\d| [A-Z])|[a-z] \d+$", re.IGNORECASE),
    "extent": re.compile(rf"{_PERIOD}|{_NUMBER}", re.IGNORECASE),
    "number": re.compile(rf"{_NUMBER}|\b(?:free|unlimited|no|none|nothing|all|full|twice|double|most|few)\b", re.I),
}
_CONTACTS = [
    (re.compile(r"^what is (?:\S+ ){0,5}(?:tele)?phone number\b", re.IGNORECASE), re.compile(r"\d[\d ().-]{2,}\d")),
    (re.compile(r"^what is (?:\S+ ){0,5}e-?mail(?: address\b|$)", re.IGNORECASE), re.compile("@")),
]


def wanted_type(clause: str) -> ValueType:
    for name, pattern in _VALUE_TYPES:
        if pattern.search(clause):
            return name
    return "thing"


def fits(clause: str, value: str) -> bool:
    """Whether a value may be the kind of thing asked for."""
    wanted = wanted_type(clause)
    for asked, form in _CONTACTS:
        if wanted == "thing" and asked.search(clause):
            return bool(form.search(value))
    if wanted == "extent" and re.match(r"(?:every|each|once|twice)\b", value, re.IGNORECASE):
        return False
    if wanted in _VALUE_FORMS:
        return bool(_VALUE_FORMS[wanted].search(value))
    return not (wanted == "who" and re.match(r"\W*\d", value))
