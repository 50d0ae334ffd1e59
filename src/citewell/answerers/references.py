"""Recognises a question that asks for a clause by its number, such as "What does clause 4.2 say?"."""

import re
from typing import NamedTuple

from citewell.documents.clauses import NOUNS, Numbers, plain_number

_SHORT = {"§": "section", "sec": "section", "art": "article", "para": "paragraph", "cl": "clause", "point": "item"}
_SAYS = r"(?:says?|said|states?|provides?|stipulates?|covers?|contains?|reads?|requires?|specify|means?|written)"
_QUESTION = re.compile(
    r"(?:(?:in|per|according to) (?P<first>[^,]+), )?(?:(?:can|could|would) you )?(?:please )?"
    rf"(?:what do(?:es)? (?:it|(?P<subject>.+?)) (?:{_SAYS}|have) (?:in|at|under) |what (?:exactly )?(?:do|does|did) "
    rf"|what(?: is| are|'?s) (?:{_SAYS} )?(?:in |under )?|(?:show|give|tell|read)(?: me)?(?: about| what)? "
    r"|(?:quote|explain|describe|summari[sz]e) )?(?:the (?:full )?(?:text|wording|contents?) of )?"
    r"(?:(?P<owner>[\w -]+)'s )?"
    rf"(?P<name>(?:(?:sub-?)?(?P<noun>{NOUNS}|{'|'.join(_SHORT)})\.? ?(?:no\.? |number |#)?|(?=\d+\.\d+\S* says?))"
    r"(?P<number>\d{1,3}(?:\.\d{1,3})*|(?<= )(?:[ivx]{2,6}|[a-z])(?:\.\d{1,3})*)\.?(?P<items>(?: ?\(\w{1,4}\))*|[a-z]))"
    rf"(?: (?:of|in|from) (?P<scope>.+?))??(?: {_SAYS}(?: in (?P<last>.+?))?)?"
    r"(?: about| (?:about|on|regarding) (?P<topic>.+))?(?:,? (?:please|exactly))?",
    re.IGNORECASE,
)


class Reference(NamedTuple):
    """`name` is as it was typed. `scope` names a document or its section, and `topic` is what to look for there."""

    name: str
    noun: str
    numbers: Numbers
    scope: str
    topic: str


def reference_in(question: str) -> Reference | None:
    found = _QUESTION.fullmatch(question.replace("’", "'").strip("?!. "))
    if found is None:
        return None
    noun = _SHORT.get(noun := (found["noun"] or "clause").lower(), noun)
    numbers = [plain_number(each, is_roman=True) for each in found["number"].removesuffix(".0").split(".")]
    numbers += map(plain_number, re.findall(r"\w+", found["items"]))
    scope = " ".join(filter(None, found.group("first", "subject", "owner", "scope", "last")))
    return Reference(found["name"], noun, tuple(numbers), scope, found["topic"] or "")
