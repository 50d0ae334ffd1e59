"""Reads a questionnaire's row as the separate things that it asks, each worded to stand alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from citewell.domain import YesNo
from citewell.english import AUXILIARIES, PREPOSITIONS, WH_WORDS, content_words, sentence_spans, stems, word_set, words
from citewell.questions.grammar import BE, opens_predicate, predicate_start
from citewell.questions.parties import addressed_to_you, is_personal, names_the_company
from citewell.questions.question import parse_question

REQUEST_VERBS = word_set(
    """attach confirm define describe detail elaborate explain give identify include indicate list name outline
    provide select send share specify state submit summarise summarize supply tell upload"""
)

_CONDITION = re.compile(
    r"(?:if (?:(?:the answer is|you answered|answered|your answer is) )?\W?(?:(?P<yes>so|yes)|(?P<no>not|no))\W?"
    r"(?: (?:to )?(?:the )?(?:above|previous question|Q?[\d.]+))?|(?P<also>if (?:you|they|it) do(?:es)?))"
    r"(?:\s*[,:;–—-]\s*|\s+(?=(?:please|how|wh\w+|is|are|do|does|describe|explain|provide|list)\b))",
    re.IGNORECASE,
)
_NUMBERING = re.compile(r"^(?:\(?(?:\d{1,3}|[a-z])[.)]|\d+(?:\.\d+)+\.?)\s+")
_EXAMPLES = re.compile(
    r"\s*\((?:e\.?g\b|i\.?e\b(?![^()]* and )|ex\b|such as|for (?:example|instance)|see )[^()]*\)|\s*\([^()]*\betc\.?\)"
    r"|,? \(?(?:if|where) (?:applicable|relevant|any)\b(?:\)|,|(?=\?))"
    # Without brackets, examples end where the sentence takes up again.
    r"|,? (?:e\.g\.|such as|for example),? [^?]*?(?:,(?= (?:and )?(?:for|on|in|at|to|of|with|across|before|after) )"
    r"|(?=\?|$))",
    re.IGNORECASE,
)
_ASIDE = re.compile(r"\??\s*\(((?:if (?:so|yes|not|no)\b|please )[^()]*)\)\??", re.IGNORECASE)
_DEMAND = re.compile(r"^(?:this|it|these|they) (?:must|should|shall|needs? to) (?!not\b|be\b)(.*?)\.?$", re.IGNORECASE)
# Questionnaires say this of everything, and documents of nothing.
_SCOPE = re.compile(r"(?<=\w )(?:in-scope|scoped) (?=\w)")
_HOW_OFTEN = re.compile(
    r"\bhow (?:often|frequently)\b|\bwhat (?:is the )?(?:frequency|cadence|intervals?)\b", re.IGNORECASE
)
_NEXT_QUESTION = re.compile(
    r"(?<=\?)\*?\s+|(?:,? and|;|,? and,?(?= if (?:so|yes|not)\b)) (?=if (?:so|yes|not)\b"
    r"|wh(?:at|o|en|ere|y) (?:is|are|do|does)\b"
    r"|how (?:\w+ )?(?:is|are|do|does)\b|(?:do|have) (?:you|they)\b|(?:does|is|are|has|can|will) (\w+) \w)"
)
_PRONOUN = re.compile(
    r"\b(?:it|they|them)\b(?! (?:(?!subject)\w+ (?:to|that)|possible|true|the case|take)\b)"
    r"|(?<=[a-z] )(?:this|these|those)(?=\W*$| (?:\w+(?:ed|ly)|include|cover|apply|done)\b)"
)
_AFTER_TOPIC = re.compile(r",| (?:that|which|who|in place|with|to|when|before|after|at least|on an?|as)\b| \(")
_NO_SUBJECT = word_set("briefly details frequently further long often")
_FEW_WORDS = 2


class Part(NamedTuple):
    """`typed` is as the row has it. A part with a `condition` applies only after that answer to the one before.

    One that `elaborates` asks for a description of what the first part asks about.
    """

    typed: str
    text: str
    condition: YesNo | None = None
    examples: str = ""
    elaborates: bool = False


class RowReading(NamedTuple):
    """`requests`, such as "Please attach it", and any sentence that asks nothing, are for a person."""

    parts: list[Part]
    requests: list[Part]


def condition_of(row: str) -> YesNo | None:
    """The answer that the row before must have, for a row that opens with "If so" or "If not"."""
    found = _CONDITION.match(_NUMBERING.sub("", row.strip()))
    return None if not found else "no" if found["no"] else "yes"


def leans_on_row_before(row: str) -> bool:
    """Whether the row opens with "If so", or names no subject, as "How often?" and "Is it tested?" do."""
    bare = _NUMBERING.sub("", row)
    pronoun = None if is_personal(bare) else _PRONOUN.search(bare)
    own = set(content_words(bare[: pronoun.start()] if pronoun else bare)) - REQUEST_VERBS - _NO_SUBJECT
    return bool(condition_of(row) or (words(row) and not own))


def with_row_before(row: str, before: str | None) -> str:
    return f"{before.rstrip('?.* ')}? {row}" if before else row


def read_row(row: str, before: str | None = None) -> RowReading:
    """`before` is the row that "If so" refers to."""
    row = _NUMBERING.sub("", row).rstrip("*: ") or row
    earlier = read_row(before).parts[0].text if before else None
    parts: list[Part] = []
    requests: list[Part] = []
    pieces = [*_pieces(_ASIDE.sub(r"? \1?", _EXAMPLES.sub("", row)).replace("??", "?").replace(".?", "."))]
    for typed in pieces:
        bare = _CONDITION.sub("", typed, count=1) if (condition := condition_of(typed)) else typed
        bare = _DEMAND.sub(r"Does it \1?", bare) if parts else bare
        is_request = next((word for word in words(bare) if word != "please"), "") in REQUEST_VERBS
        if is_request and parts and not re.search(r"\b(?:how|whether|what|which)\b", bare):
            requests.append(Part(typed, typed, condition))
        elif is_request or _is_question(bare) or not any(map(_is_question, pieces)):
            about = parts[0].text if parts else earlier
            text = _standing_alone(
                addressed_to_you(_as_question(_SCOPE.sub("", bare))), about, is_dependent=bool(before or parts)
            )
            examples = "" if parts else " ".join(_EXAMPLES.findall(row)).strip()
            elaborates = bool(parts) and _elaborates(text, parts[0].text, is_tied=is_request or bool(condition))
            parts.append(Part(typed, text, condition, examples, elaborates))
        else:
            requests.append(Part(typed, typed))
    # "I lost my laptop. Who do I tell?" needs its first sentence.
    if not parts or (len(parts) == 1 and not parts[0].condition and is_personal(row)):
        return RowReading([Part(row, row)], [])
    return RowReading(parts, requests)


def asks_only_how_often(part: Part) -> bool:
    rest = _HOW_OFTEN.sub("", _CONDITION.sub("", part.typed, count=1))
    return bool(_HOW_OFTEN.search(part.typed)) and not set(content_words(rest)) - {"done", "performed", "conducted"}


def _elaborates(text: str, first: str, *, is_tied: bool) -> bool:
    is_open = parse_question(text).shape in ("steps", "reason", "list") or bool(
        re.match(r"what (?:kind|type|sort)s? of", text, re.I)
    )
    is_about_first = is_tied or len(stems(text) & stems(first)) >= _FEW_WORDS
    return is_open and is_about_first and parse_question(first).shape == "yes_no"


def _pieces(row: str) -> Iterator[str]:
    for start, end in sentence_spans(row, 0, len(row)):
        for split in _NEXT_QUESTION.finditer(row, start, end):
            # In "a plan that is owned and is tested", no new question starts.
            if not (split[1] and (opens_predicate("is", split[1]) or split[1] in PREPOSITIONS | {"a", "an", "be"})):
                yield row[start : split.start()].rstrip("?") + "?"
                start = split.end()
        if words(row[start:end]):
            yield row[start:end] if row[start].isupper() or start == 0 else row[start].upper() + row[start + 1 : end]


def _is_question(sentence: str) -> bool:
    return sentence.rstrip("*").endswith("?") or bool(set(words(sentence)[:1]) & (AUXILIARIES | WH_WORDS))


def _as_question(sentence: str) -> str:
    sentence = re.sub(r"^please,? ", "", sentence, flags=re.IGNORECASE)
    if re.match(r"if [^,]+, \w+ they\b", sentence, re.IGNORECASE) and names_the_company(sentence.partition(",")[0]):
        sentence = re.sub(r"\bthey\b", "you", sentence, count=1)
    sentence = re.sub(r"^(?:confirm (?:that|whether)?|(?:state|indicate) whether) ?", "", sentence, flags=re.IGNORECASE)
    sentence = re.sub(r"^(?:state|specify|indicate|explain|describe) (?=how|wh)", "", sentence, flags=re.IGNORECASE)
    return re.sub(r"^(?:state|specify|indicate) (?=the|your)", "What is ", sentence, flags=re.IGNORECASE)


def _standing_alone(text: str, earlier: str | None, *, is_dependent: bool) -> str:
    if not earlier or not is_dependent:
        return text
    clause = parse_question(earlier).clause
    text = text[0].upper() + text[1:] if text else "Describe"
    if re.match(r"\w+ you\b", clause):
        text = re.sub(r"\b([Dd]o|[Cc]an) they\b", r"\1 you", text)
    topic = _topic(clause)
    pronoun = _PRONOUN.search(text)
    if pronoun and len(content_words(text[: pronoun.start()])) <= _FEW_WORDS:
        return text[: pronoun.start()] + topic + text[pronoun.end() :]
    tokens = words(text)
    if (
        len(tokens) <= 5
        and not AUXILIARIES & set(tokens)
        and WH_WORDS & set(tokens[:2])
        and set(words(clause)[:1]) & AUXILIARIES
    ):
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
