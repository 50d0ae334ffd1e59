"""What a question asks for, however it was typed."""

import re
from dataclasses import dataclass
from typing import Literal

from citewell.errors import UsageError
from citewell.language.foreign import is_foreign
from citewell.language.value_types import ValueType, wanted_type
from citewell.language.words import (
    AUXILIARIES,
    PERSONAL,
    PREPOSITIONS,
    PRONOUNS,
    WH_WORDS,
    content_words,
    sentence_spans,
    word_set,
    words,
)
from citewell.unicode import well_formed

MAX_QUESTION_LENGTH = 1_000

Shape = Literal["value", "reason", "steps", "list", "definition", "yes_no"]


_SPELLED_OUT = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"’", "'"),
        (r"\b(what|who|where|when|how)'?s\b", r"\1 is"),
        (r"\b(what|who)'re\b", r"\1 are"),
        (r"^(?:(?:hi|hello|hey|please|so|also|ok|okay|and|but)\b[,!]?\s+)+(?=\w)", ""),
        (r"^(?:(?:can|could|would) you (?:please )?(?:tell me|say)|tell me|do you know) (?=wh[^e]|whe[nr]|how)", ""),
        (r"^(?:can|could|would) you (?:please )?(?=list|explain|describe|define|name|walk|tell)", ""),
        (r"^(is|are|does|do|was|were)n'?t\b", r"\1"),
        (r"(?-i:\bi\b)(?![.)])", "I"),
    )
]
_STEPS = re.compile(
    r"^how (?:to|do|does|can|could|should|would|will|is|are|must|I|we)\b|\b(?:walk|talk) \w+ through\b"
    r"|^what (?:\w+ ){0,4}(?:steps|process|procedure)\b(?! of)|^(?:steps|process|procedure) (?:to|for)\b"
    r"|\bwhat (?:do|should|must|can) (?:I|we|you) (?:need to |have to )?do\b"
    r"|\bwhat (?:to do|now|next)\b|^what happens\b"
    r"|^(?:describe|explain) how\b|\b(?:steps|process|procedure)$",
    re.IGNORECASE,
)
_DEFINITIONS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"what (?:do (?:you|we|they) mean by|is meant by|counts as"
        r"|is (?:considered|the (?:definition|meaning) of)) (.+)",
        r"what (?:does|do) (?:the (?:term|word) )?(.+?) (?:mean|stand for)\b.*",
        r"(?:define|(?:definition|meaning) of) (.+)",
        r"(\S+(?: \S+){0,2}) (?:definition|meaning)",
        r"what (?:exactly )?(?:is|are) (?!(?:the|my|our|your|in|on) )(\S+(?: \S+){0,3})",
    )
]
_LIST = re.compile(
    r"^(?:list|name|(?:kinds|sorts|types) of)\b|^(?:what|who|which) (?:are|were) "
    r"|^(?:(?:at|in|on|to|from) )?(?:what|which) (?:\w+ )?(?!(?:was|has|does) )\w+[^su\W]s "
    r"(?!(?:the|a|an|is|was|does)\b)|\b(?:include[sd]?|consists? of|made up of)$|^who (?:is|sits) (?:on|in)\b",
    re.IGNORECASE,
)
# A pasted message has verbs like a question's, and asks for its cause.
_ERROR_MESSAGE = re.compile(
    r"\W*(?:(?:\w+ )?\w*(?:error|exception|fatal|warning)(?: \w+)?:"
    r"|(?:could not|couldn.t|cannot|unable to|failed to) (?!(?:I|we|you|they|an?|the|my|our)\b))",
    re.IGNORECASE,
)
_SUMMARY = re.compile(
    r"\W*(?:please |(?:can|could) you )*(?:summari[sz]e|sum up|tl;?dr"
    r"|(?:give me |write )?(?:an? )?(?:\w+ )?summary of)\b",
    re.IGNORECASE,
)
_YES_NO_WORDS = word_set(
    "allowed available encrypted included mandatory necessary needed ok okay permitted possible required supported"
)
_COMPARES = word_set("difference differences differ differs vs versus compare")
_ALTERNATIVES = re.compile(r"^(?:is|are|was|were)\b.*\b(\w+ly|\d+)(?: \w+)? or (\w+ly|\d+)(?: \w+)?$", re.IGNORECASE)


@dataclass(frozen=True)
class Question:
    """`text` is tidied for the models. `clause` is the clause that asks, without any words of context."""

    text: str
    clause: str
    shape: Shape
    value_type: ValueType = "thing"
    term: str = ""
    conversational: bool = False
    # Words that `text` was given so as to be a whole question.
    added: str = ""

    @property
    def typed(self) -> str:
        """`text` as terse as it was typed. "Sick note needed?" shows that it wants a verdict only so."""
        return self.text.removeprefix(self.added)

    @property
    def compares(self) -> bool:
        return bool(_COMPARES & set(words(self.text)))


def validate(question: str, noun: str = "question") -> str:
    """The question on one line. Refuses an empty or an overlong one."""
    if len(question) > MAX_QUESTION_LENGTH:
        raise UsageError(
            f"The {noun} has {len(question):,} characters, and the limit is {MAX_QUESTION_LENGTH:,}. Shorten it."
        )
    printable = "".join(c for c in well_formed(question) if c >= " " or c.isspace())
    if not printable.strip():
        raise UsageError(f'The {noun} is empty. Type one, such as "How long is the notice period?"')
    return " ".join(printable.split())


def asks_for_a_summary(question: str) -> bool:
    return bool(_SUMMARY.match(question))


def parse_question(typed: str) -> Question:
    text = typed.lower() if typed.isupper() and len(typed.split()) > 2 else typed
    for pattern, replacement in _SPELLED_OUT:
        text = pattern.sub(replacement, text)
    text = text.rstrip("?!. ") or text
    text = re.sub(r"^any\b", "Is there any", text, flags=re.IGNORECASE)
    clause = _asking_clause(text)
    shape, term = _shape(clause)
    is_terse = not (WH_WORDS | AUXILIARIES) & set(words(text))
    added = "What is the " if shape == "value" and is_terse and not is_foreign(text) else ""
    if added:
        text = clause = added + text.removeprefix("the ")
    if shape == "definition" and not WH_WORDS & set(words(text)):
        text = f"What is {term}"
    conversational = bool(PERSONAL & set(words(text))) or is_terse or (typed[0].islower() and typed[-1] != "?")
    return Question(text[0].upper() + text[1:] + "?", clause, shape, wanted_type(clause), term, conversational, added)


def _asking_clause(text: str) -> str:
    """The last sentence that opens like a question, from the point where it does."""
    sentences = [text[start:end].rstrip("?!.") for start, end in sentence_spans(text, 0, len(text))]
    for sentence in reversed(sentences):
        if _opens_question(sentence) and not re.match(r"when (?:I|we|you|an?|the|my|some\w+)\b", sentence, re.I):
            return sentence
        for opening in re.finditer(
            r"[,;:.] (?:and |but |so )?| (?=(?:what|how|who|where) (?:\w+ )?(?:do|can|should)\b)"
            r"| (?=(?:do|can|will|am|should) (?:I|we|you)\b)",
            sentence,
        ):
            rest = sentence[opening.end() :]
            if _opens_question(rest) and len(rest.split()) > 2 and not WH_WORDS & set(words(sentence)[-1:]):
                earlier = set(words(sentence[: opening.start()])[1:])
                if rest.split()[0].lower() in WH_WORDS or not earlier & WH_WORDS:
                    return rest
    return sentences[-1] if sentences and sentences[-1] else text


def _opens_question(text: str) -> bool:
    first, second, *_ = [*words(text), "", ""]
    return first in WH_WORDS | AUXILIARIES or (first in PREPOSITIONS and second in WH_WORDS)


def _shape(clause: str) -> tuple[Shape, str]:
    tokens = [*words(clause), ""]
    if _ERROR_MESSAGE.match(clause):
        return "reason", ""
    if tokens[0] in AUXILIARIES:
        return ("value" if _ALTERNATIVES.match(clause) else "yes_no"), ""
    if _STEPS.search(clause):
        return "steps", ""
    for pattern in _DEFINITIONS:
        if found := pattern.fullmatch(clause):
            term = re.sub(r"^(?:an?|the) ", "", found[1], flags=re.IGNORECASE).strip("\"'“”‘’")
            if not content_words(term):
                return "reason", ""
            if pattern is not _DEFINITIONS[-1] or not (PREPOSITIONS - {"of"}) & set(words(term)):
                return "definition", term
    if _LIST.search(clause):
        return "list", ""
    if tokens[0] in ("why", "describe", "explain") or _COMPARES & set(tokens):
        return "reason", ""
    asks_nothing = not WH_WORDS & set(tokens)
    states = AUXILIARIES & set(tokens) or tokens[0] in PRONOUNS or (len(tokens) > 2 and _YES_NO_WORDS & set(tokens[1:]))
    return ("yes_no" if asks_nothing and states else "value"), ""
