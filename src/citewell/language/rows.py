"""Reads a questionnaire's row as the separate things that it asks, each worded to stand alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from citewell.domain import YesNo
from citewell.language.grammar import opens_predicate
from citewell.language.limits import ASIDE_ON_LENGTH
from citewell.language.parties import addressed_to_you, is_personal, names_the_company
from citewell.language.question import parse_question
from citewell.language.subjects import REQUEST_VERBS, lacks_subject, standing_alone
from citewell.language.words import AUXILIARIES, PREPOSITIONS, WH_WORDS, content_words, sentence_spans, stems, words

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
_SCOPE = re.compile(
    r"(?: contained)? (?:within|for|to|of|on|in) (?:(?:the )?(?:in-scope|scoped|applicable|relevant) (?:information )?"
    r"|the information )(?:systems?|services?|work)\b(?=[?.,]| (?:to|prior|before)\b)"
    r"|(?<=\w )(?:in-scope|scoped|organi[sz]ational) (?=\w)"
)
_NEXT_QUESTION = re.compile(
    r"(?<=\?)\*?\s+|(?:,? and|;|,? and,?(?= if (?:so|yes|not)\b)) (?=if (?:so|yes|not)\b"
    r"|(?:wh(?:at|o|en|ere|y|ich)|how)(?: \w+){0,2} (?:is|are|do|does|did|can|must|should|will)\b"
    r"|(?<=, and )(?:who|what) \w+ \w|(?:do|have) (?:you|they|I|we)\b|(?:does|is|are|has|can|will) (\w+) \w)"
)
# Whether something will be handed over is the company's to decide, and no document says it.
_HANDING_OVER = re.compile(
    r"\b(?:available|shared|provided|supplied) (?:to us )?(?:up)?on request\b"
    r"|^(?:can|could|will|would) you (?:please )?(?:provide|share|send|supply|attach) "
    r"(?:us )?(?:with )?(?:a )?cop(?:y|ies)\b",
    re.IGNORECASE,
)
_SHARED_WORDS = 2
_FIELD_WORDS = stems("amount company date details duration frequency information length name number period time type")


class Part(NamedTuple):
    """`typed` is as the row has it. A part with a `condition` applies only after that answer to the one before.

    One that `elaborates` asks for a description of what the first part asks about.
    """

    typed: str
    text: str
    condition: YesNo | None = None
    examples: str = ""
    elaborates: bool = False
    is_of_a_row: bool = True


class RowReading(NamedTuple):
    """`requests`, such as "Please attach it", and any sentence that asks nothing, are for a person."""

    parts: list[Part]
    requests: list[Part]


def condition_of(row: str) -> YesNo | None:
    """The answer that the row before must have, for a row that opens with "If so" or "If not"."""
    found = _CONDITION.match(_NUMBERING.sub("", row.strip()))
    return None if not found else "no" if found["no"] else "yes"


def leans_on_row_before(row: str) -> bool:
    """Whether the row opens with "If so", or names no subject."""
    return bool(condition_of(row)) or lacks_subject(_NUMBERING.sub("", row))


def with_row_before(row: str, before: str | None) -> str:
    return f"{before.rstrip('?.* ')}? {row}" if before else row


def read_row(row: str, before: str | None = None) -> RowReading:
    """`before` is the row that "If so" refers to."""
    row = _NUMBERING.sub("", ASIDE_ON_LENGTH.sub("", row)).rstrip("*: ") or row
    earlier = read_row(before).parts[0].text if before else None
    parts: list[Part] = []
    requests: list[Part] = []
    pieces = [*_pieces(_ASIDE.sub(r"? \1?", _EXAMPLES.sub("", row)).replace("??", "?").replace(".?", "."))]
    for typed in pieces:
        bare = _CONDITION.sub("", typed, count=1) if (condition := condition_of(typed)) else typed
        bare = _DEMAND.sub(r"Does it \1?", bare) if parts else bare
        is_request = next((word for word in words(bare) if word != "please"), "") in REQUEST_VERBS
        asks_for_a_thing = is_request and not re.search(r"\b(?:how|whether|what|which)\b", bare)
        if parts and (asks_for_a_thing or _HANDING_OVER.search(bare)):
            requests.append(Part(typed, typed, condition))
        elif is_request or _is_question(bare) or not any(map(_is_question, pieces)):
            about = parts[0].text if parts else earlier
            text = addressed_to_you(_as_question(_SCOPE.sub("", bare)))
            text = standing_alone(text, about) if about else text
            examples = "" if parts else " ".join(_EXAMPLES.findall(row)).strip()
            elaborates = bool(parts) and _elaborates(text, parts[0].text, is_tied=is_request or bool(condition))
            parts.append(Part(typed, text, condition, examples, elaborates))
        else:
            requests.append(Part(typed, typed))
    # "I lost my laptop. Who do I tell?" needs its first sentence.
    if not parts or (len(parts) == 1 and not parts[0].condition and is_personal(row)):
        return RowReading([Part(row, row)], [])
    return RowReading(parts, requests)


def parts_of(question: str) -> list[Part]:
    """The things that a person asks at once, each with any sentence that sets the scene. Empty if there is only one."""
    pieces = [*_pieces(question)]
    asked = [piece for piece in pieces if _is_question(piece)]
    if len(asked) < 2 or not all(content_words(piece) or WH_WORDS & set(words(piece)) for piece in asked):
        return []
    scene = "".join(f"{piece} " for piece in pieces[: pieces.index(asked[0])])
    parts = [Part(asked[0], scene + asked[0], is_of_a_row=False)]
    for typed in asked[1:]:
        bare = _CONDITION.sub("", typed, count=1) if (condition := condition_of(typed)) else typed
        parts.append(Part(typed, scene + standing_alone(bare, asked[0]), condition, is_of_a_row=False))
    return parts


def label_terms(row: str) -> set[str]:
    """What a bare label, such as "Office location", names. It has no verb to show that a near text is on the point."""
    if _is_question(row) or set(words(row)) & (WH_WORDS | REQUEST_VERBS | {"please"}):
        return set()
    return stems(re.sub(r"\(.*?\)", "", row)) - _FIELD_WORDS


def _elaborates(text: str, first: str, *, is_tied: bool) -> bool:
    asks_for_kinds = bool(re.match(r"what (?:kind|type|sort)s? of", text, re.IGNORECASE))
    is_open = asks_for_kinds or parse_question(text).shape in ("steps", "reason", "list")
    is_about_first = is_tied or len(stems(text) & stems(first)) >= _SHARED_WORDS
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
