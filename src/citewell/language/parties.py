"""Who is who in a questionnaire: "the vendor" is the one who answers, and "us" is the customer."""

import re

_OURS = r"(?:organi[sz]ation|company|vendor|supplier|(?:service |solution )?provider|firm|bidder|respondent)"
_COMPANY = rf"(?:(?:the|your) {_OURS}|your (?:business|entity|institution))"
_AS_YOU = {"does": "do", "is": "are", "has": "have", "was": "were"}
_SUBJECT = re.compile(rf"\b(does|is|has|was|can|will|do|did|would|may|must|shall) {_COMPANY}\b(?!['’-])", re.I)
_OWNER = re.compile(rf"\b{_COMPANY}['’]s\b", re.IGNORECASE)
_DEMAND = re.compile(rf"(?:{_COMPANY}|{_OURS}|you) (?:must|shall|should|is required to|needs? to) (?!not\b)", re.I)
_NUMERAL = re.compile(r"\b(?:type|part|phase|level|tier|class|title|schedule|annex|stage|war) I\b", re.IGNORECASE)
_CUSTOMER = {
    r"\b(?:our|the institution['’]s|institutional)\b": "customer",
    r"\b(?:(?-i:us)|the institution)\b": "customers",
}


def is_personal(text: str) -> bool:
    """Whether someone asks about their own case, as in an FAQ, rather than about the company's practice."""
    return bool(re.search(r"\b(?:I|i(?= )|[Mm]y|me)\b", _NUMERAL.sub("", text)))


def names_the_company(text: str) -> bool:
    return bool(re.search(rf"\b(?:{_COMPANY}|your?)\b", text, re.IGNORECASE))


def is_about_the_company(clause: str) -> bool:
    """As "Do you encrypt backups?" and "We encrypt backups" are, but not "Do we get paid?"."""
    us = rf"(?:we(?! get| pay)|{_COMPANY})"
    opening = rf"(?:(?:do|does|are|is|have|has) (?:you|{us})|{us})\b(?! need| have to| allowed)"
    return bool(re.match(opening, clause, re.IGNORECASE)) and not is_personal(clause)


def as_the_company(text: str) -> str:
    """A row's "you" and a policy's "we" are one party, which the checker must be told."""
    text = re.sub(r"\b(?:[Tt]he (?:[Cc]ompany|[Oo]rgani[sz]ation)|[Ww]e|[Yy]ou)\b", "the company", text)
    return re.sub(r"\b(?:[Oo]ur|[Yy]our)\b", "the company's", text)


def addressed_to_you(sentence: str) -> str:
    """The sentence as a question to "you", whatever it calls the company, and even if it is put as a demand."""
    if demand := _DEMAND.match(sentence):
        rest = sentence[demand.end() :].rstrip(".")
        sentence = f"Are you {rest[3:]}?" if rest.startswith("be ") else f"Do you {rest}?"
    text = _SUBJECT.sub(lambda found: f"{_AS_YOU.get(found[1].lower(), found[1].lower())} you", sentence)
    if text != sentence or re.match(r"\w+ you\b", text):
        text = re.sub(r"\bits\b", "your", text)
    text = re.sub(rf"\bby {_COMPANY}\b(?=\W*$)", "by you", _OWNER.sub("your", text), flags=re.IGNORECASE)
    # Beside "you", "we" is the asker. Alone, it is the company itself.
    if re.search(r"\byour?\b", text, re.IGNORECASE) or "the institution" in text:
        for pattern, word in _CUSTOMER.items():
            text = re.sub(pattern, word, text, flags=re.IGNORECASE)
    return text[:1].upper() + text[1:] if sentence[:1].isupper() else text
