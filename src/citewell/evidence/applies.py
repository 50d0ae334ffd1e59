"""What keeps a sentence from saying that the company does a thing: a plan, another's duty, or a template's blank."""

import re

from citewell.documents.passages import Excerpt
from citewell.language.parties import is_personal, names_the_company
from citewell.language.words import STOP_WORDS

_PLACEHOLDER = re.compile(
    r"\[(?!\W?\]|\w\]|\d+(?:, ?\d+)*\](?! ?(?:day|hour|week|month|year|%))|sic\]|citation)[^\[\]]{1,80}\]"
    r"|\[[XN]\] \w+s\b"
    r"|\{\{[^{}]{1,80}\}\}|\$?\{[A-Za-z_ .]{2,40}\}|<<?(?:[A-Z][A-Za-z_]*(?: \w+)*|insert [^<>]*)>|_{3,}"
    r"|\b(?:TB[DC]|TODO|XX+|[Tt]o be (?:determined|decided|confirmed|defined))\b"
)
_INTENT = re.compile(
    r"\b(?:will|should|ought to|would|(?:plans?|planning|intends?|aims?|hopes?|expects?|going|strives?) to"
    r"|(?:is|are) (?:planned|considering|evaluating|recommended|encouraged|advised)|on (?:the|our) roadmap)\b|'ll\b"
)
_NOT_IN_FORCE = re.compile(
    r"\b(?:roadmap|not yet|no longer|future (?:work|plans?|state|improvements)|planned (?:for|improvements|controls))\b"
    r"|(?:^|\()\W*(?:planned|proposed|withdrawn|superseded|obsolete|deprecated)\W*$",
    re.IGNORECASE,
)
_WITHDRAWN = re.compile(
    r"(?:However, |But )?(?:this|that|it|these)(?: \w+)? (?:(?:was|were|is|are|has been|have been) (?:now )?"
    r"(?:withdrawn|suspended|superseded|discontinued|no longer|not yet)|no longer)\b",
    re.IGNORECASE,
)
_LOOKS_AHEAD = re.compile(r"\b(?:will|should|would|plan(?:ning)? to|intend|roadmap|commit|agree)\b", re.IGNORECASE)
_SUBORDINATE = re.compile(r"(?<=\w) (?:that|which|who|so|because|if|when|where|how|what)\b")
_PARTIES = (
    r"customer|client|tenant|subscriber|licensee|merchant",
    r"partner|vendor|supplier|subcontractor|sub-?processor|third[ -]part(?:y|ie)|(?:hosting|cloud|service) provider",
)
_DUTY = (
    r"(?:^|[:,;.] )(?:(?:all|each|every|any|the|our) )?(?:(?-i:[A-Z])\w+ ){{0,2}}(?:{0})s? (?:(?:is|are) (?:\w+ly )?"
    r"(?:responsible|required|expected|obliged)|must(?! be \w+ed)|shall(?! be \w+ed)|agrees?|needs? to|ha(?:s|ve) to)\b"
    r"|\b(?:{0})s?(?:['’]s?)? (?:\w+ )?(?:responsibilit|obligation|dut(?:y|ies))"
    r"|\bresponsibility of (?:\w+ ){{0,2}}(?:{0})"
    r"|(?:^|: )(?:(?:all|each|the|our) )?(?:{0})s "
    r"(?!are|can|may|have|receive|get|must|shall|will|and|or|who|that|with)[a-z]+ "
)


def has_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.search(text))


def is_not_in_force(quote: Excerpt) -> bool:
    """Whether its heading, or the next sentence, says that it is only planned or no longer holds."""
    outline = quote.outline
    is_withdrawn = (following := quote.next_sentence) and _WITHDRAWN.match(following.sentence)
    return bool(is_withdrawn) or any(map(_NOT_IN_FORCE.search, outline.blocks[quote.block].headings))


def objection(asked: str, quote: Excerpt, *, is_verdict: bool) -> str | None:
    """Why the quote cannot answer a questionnaire's row, if it cannot. `asked` is the row as it was typed."""
    said = quote.plain
    if has_placeholder(said):
        return "holds an unfilled placeholder"
    if is_not_in_force(quote) and not _LOOKS_AHEAD.search(asked):
        return "is only planned, or no longer in force"
    if is_personal(asked) or not (is_verdict or names_the_company(asked)):
        return None
    if not _LOOKS_AHEAD.search(asked) and _INTENT.search(_main_clauses(said)):
        return "says what will or should be done, not what is done"
    heading = "".join(quote.outline.blocks[quote.block].headings[-1:])
    for party in _PARTIES:
        if re.search(_DUTY.format(party), f"{heading}: {said}", re.IGNORECASE) and not _asks_about(party, asked):
            return "states another party's duty"
    return None


def _main_clauses(text: str) -> str:
    return " ".join(_SUBORDINATE.split(clause)[0] for clause in re.split(r"[,;:.] ", text))


def _asks_about(party: str, asked: str) -> bool:
    """In "customer data", the customer only says whose the data is."""
    return any(
        found[1]
        or found[2] in STOP_WORDS
        or not found[2]
        or re.search(r"\b(?:the|an?) $", asked[: found.start()], re.I)
        for found in re.finditer(rf"\b(?:{party})(s)?\b(?: (\w+))?", asked, re.IGNORECASE)
        if found[2] not in ("data", "information", "records")
    )
