"""Tells a questionnaire's headers, questions and instructions apart by their words."""

import re
from typing import Literal

from citewell.language.subjects import REQUEST_VERBS
from citewell.language.words import AUXILIARIES, WH_WORDS, words

Role = Literal["ref", "question", "requirement", "answer", "verdict", "notes", "yes", "no", "n/a", "partly"]

MARKS = "x", "✓", "✔", "☑", "☒", "true"
UNTICKED = "", "☐", "□", "false", "0"

_LONGEST_HEADER, _SHORTEST_SENTENCE = 120, 6
_ASIDE = re.compile(r"\(.*|\[.*|\n.*| [-–—] .*|[*:?]", re.DOTALL)
_OTHERS = re.compile(
    r"\b(?:analyst|reviewer?|assessor|auditor|evaluator|internal|customer|client|buyer|office use|guidance|expected"
    r"|compliant (?:answer|response)|desired|preferred"
    r"|example|sample|previous|prior|last|type|format|options?|score|weight|date|owner|required$|for question)\b"
)
RESERVED = re.compile(
    r"\buse only\b|\b(?:by|for) (?:the )?(?:assessor|analyst|reviewer|auditor|evaluator)"
    r"|^\W*(?:assessor|analyst|reviewer)\b",
    re.IGNORECASE,
)
_HEADERS: dict[Role, str] = {
    "ref": r"(?:(?:question|control|item|requirement|req|q|faq|s|sr) ?)?(?:id|ref|reference|#|nr|no|num|number|code)"
    r"|faq ?question",
    "question": r"(?:\w+ ){0,2}questions?(?: (?:text|description|asked|details?|\w+ \w+))?|q|query|queries|faqs?",
    "verdict": r"(?:\w+ )?(?:yes (?:or )?no|y n)(?: (?:or )?(?:n a|na|partial\w*))*|compl(?:y|ies|iant|iance)|in place",
    "answer": r"(?:\w+ ){0,3}(?:answers?|responses?|reply)(?: (?:text|\d+|\w+ \d+))?|a",
    "notes": r"(?:\w+ ){0,3}(?:notes?|comments?|remarks?|explanations?|explain|details|justification|evidence"
    r"|rationale|elaboration)(?: \w+){0,3}|(?:additional|further|supporting|more) info\w*|implementation description",
    "requirement": r"(?:\w+ )?(?:requirements?|controls?|items?|criteria|criterion|statement|prompt)"
    r"(?: (?:text|description|specification))?|description",
    "yes": r"yes|y",
    "n/a": r"n a|na|not applicable",
    "partly": r"part(?:ial|ially|ly)|in part|in progress|planned|unknown|unsure|don t know|other",
}
_INSTRUCTION = re.compile(
    r"\W*(?:(?:notes?|instructions?|important|guidance|n\.?b\.?)\s*[:.-]|copyright\b|©|thank you|end of\b"
    r"|(?:please )?(?:answer|complete(?! \w+ of)|fill|return|respond to|skip|tick|mark|read|do not (?:edit|change))\b"
    r"|(?:this|the following) (?:section|sheet|tab|questionnaire|questions)\b|all (?:questions|fields)\b)",
    re.IGNORECASE,
)


def role_of(header: str) -> Role | None:
    """What a column with this header holds. The columns of the form's own readers have no role."""
    if len(header) > _LONGEST_HEADER:
        return None
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|['’]s\b", " ", _ASIDE.sub("", header.strip()))
    name = " ".join(re.findall(r"[^\W_]+|#", spaced.lower()))
    role = next((role for role, pattern in _HEADERS.items() if re.fullmatch(pattern, name)), None)
    is_sentence = " " in name and name.split()[0] in AUXILIARIES | WH_WORDS
    is_for_others = role in ("answer", "verdict", "notes") and _OTHERS.search(header.lower().partition("(")[0].strip())
    return None if is_sentence or is_for_others else "no" if name in ("no", "n") and "." not in header else role


def asks(text: str) -> bool:
    opens_so = len(words(text)) > 2 and bool(_opening(text) & (AUXILIARIES | WH_WORDS | REQUEST_VERBS | {"if"}))
    return "?" in text or "？" in text or opens_so


def asks_for_words(question: str) -> bool:
    """As "How many …?" and "Describe …" do, which no Yes or No can answer."""
    return bool(_opening(question) & (WH_WORDS | REQUEST_VERBS - {"confirm", "indicate", "state"}))


def asks_yes_or_no(question: str) -> bool:
    return bool(_opening(question) & AUXILIARIES)


def _opening(text: str) -> set[str]:
    return {*[word for word in words(text)[:4] if word.isalpha() and word != "please"][:1]}


def is_sentence(text: str) -> bool:
    return len(words(text)) >= _SHORTEST_SENTENCE and not text.isupper() and not text.istitle()


def is_instruction(text: str) -> bool:
    return bool(_INSTRUCTION.match(text)) and "?" not in text
