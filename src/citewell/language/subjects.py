"""Gives a part of a row that has no subject of its own that of the question before it."""

import re

from citewell.language.grammar import BE, predicate_start
from citewell.language.parties import is_personal
from citewell.language.question import parse_question
from citewell.language.words import AUXILIARIES, WH_WORDS, content_words, word_set, words

REQUEST_VERBS = word_set(
    """attach confirm define describe detail elaborate explain give identify include indicate list name outline
    provide select send share specify state submit summarise summarize supply tell upload"""
)

_PRONOUN = re.compile(
    r"\b(?:it|they|them)\b(?! (?:(?!subject)\w+ (?:to|that)|possible|true|the case|take)\b)"
    r"|(?<=[a-z] )(?:this|these|those)(?=\W*$| (?:\w+(?:ed|ly)|include|cover|apply|done)\b)"
)
_AFTER_TOPIC = re.compile(r",| (?:that|which|who|in place|with|to|when|before|after|at least|on an?|as)\b| \(")
_NO_SUBJECT = word_set("briefly details frequently further long often")
_FEW_WORDS = 2
_SHORT_QUESTION = 5


def lacks_subject(text: str) -> bool:
    """As "How often?", "Please describe." and "Is it tested?" do."""
    pronoun = None if is_personal(text) else _PRONOUN.search(text)
    own = set(content_words(text[: pronoun.start()] if pronoun else text)) - REQUEST_VERBS - _NO_SUBJECT
    return bool(words(text)) and not own


def standing_alone(text: str, earlier: str) -> str:
    clause = parse_question(earlier).clause
    text = text[0].upper() + text[1:] if text else "Describe"
    if re.match(r"\w+ you\b", clause):
        text = re.sub(r"\b([Dd]o|[Cc]an) they\b", r"\1 you", text)
    topic = _topic(clause)
    pronoun = _PRONOUN.search(text)
    if pronoun and len(content_words(text[: pronoun.start()])) <= _FEW_WORDS:
        return text[: pronoun.start()] + topic + text[pronoun.end() :]
    tokens = words(text)
    is_elliptic = len(tokens) <= _SHORT_QUESTION and WH_WORDS & set(tokens[:2]) and not AUXILIARIES & set(tokens)
    if is_elliptic and set(words(clause)[:1]) & AUXILIARIES:
        return f"{text.rstrip('?. ')} {clause[0].lower()}{clause[1:]}?"
    if set(tokens) <= REQUEST_VERBS | _NO_SUBJECT | {"more"}:
        return f"Describe {topic}."
    is_bare = len(content_words(text)) <= _FEW_WORDS and not set(content_words(text)) & set(content_words(topic))
    if is_bare and not AUXILIARIES & set(tokens[:1]):
        return f"{text.rstrip('?. ')} for {topic}?"
    return text


def _topic(clause: str) -> str:
    """What a question is about: its subject or, if that is the company, its object."""
    tokens = clause.split()
    at = next((index for index, token in enumerate(tokens) if token.lower() in AUXILIARIES), None)
    if at is None or at + 2 >= len(tokens):
        return " ".join(tokens[1:]) or clause
    auxiliary, rest = tokens[at].lower(), tokens[at + 1 :]
    if rest[0] in ("you", "we", "there"):
        skipped = 1 if rest[0] == "there" or (auxiliary in BE and not rest[1].endswith(("ing", "ed"))) else 2
        phrase = " ".join(rest[skipped + rest[1].endswith("ly") :])
    else:
        phrase = " ".join(rest[: predicate_start(auxiliary, rest)])
    return re.sub(r"^(?:an?|any) ", "the ", _AFTER_TOPIC.split(phrase)[0]) or clause
