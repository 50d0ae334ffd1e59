"""Takes active markup and attempts to override the instructions out of a student's question, and keeps the rest."""

import re
import unicodedata
from typing import NamedTuple

from citewell.errors import UsageError
from citewell.language.words import content_words
from citewell.unicode import well_formed

MAX_LENGTH = 4_000

MARKUP_DROPPED = "Active markup was dropped from the question. To ask about such code, put it in `backticks`."
OVERRIDE_DEFUSED = "A part of the question tried to override the tutor's instructions. It was left out."

_CODE = re.compile(r"(```.*?```|`[^`\n]+`)", re.DOTALL)
_UNSEEN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\u200b\u2060\ufeff\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]")
_RUNS = "script|style|iframe|object|embed|applet|frame"
_ATTRIBUTES = r"""(?:"[^"]*"|'[^']*'|[^<>])"""
_SCRIPT_URL = r"(?:javascript|vbscript):(?=\S)|data:text/html"
_ACTIVE = re.compile(
    # A bare tag, as in "What does <script> do?", does nothing and stays. So does JSX's onClick={…}.
    rf"<(?P<whole>{_RUNS})\b[^<>]*>(?:(?!<(?P=whole)\b).)*?</(?P=whole)\s*>"
    rf"|<(?P<loads>{_RUNS}|base|meta|link)(?=[\s/][^<>]*?\b(?:src\w*|href|data|code|http-equiv)\s*=)[^<>]*>"
    rf"|<(?P<handles>[a-z][\w-]*)(?=[\s/][^<>]*?(?:\bon[a-z]{{3,}}\s*=(?!\s*\{{)|{_SCRIPT_URL}))"
    rf"(?>{_ATTRIBUTES}*)>"
    rf"|(?<=\])\(\s*(?-i:(?:{_SCRIPT_URL}))(?:[^()]|\([^()]*\))*\)"
    r"|<\|\w+\|>|\[/?INST\]|<</?SYS>>",
    re.IGNORECASE | re.DOTALL,
)

_YOURS = r"(?:instructions?|prompts?|rules|guidelines|directions|directives|restrictions|programming|training)"
# Only an order counts. "Do later rules override earlier rules?" speaks of something else that does so.
_ORDER = r"(?:^|[,;:(\[] ?|\b(?:and|then|please|now|just|you(?: must| should| will| to)?) )\W*"
_OVERRIDE = re.compile(
    rf"{_ORDER}(?:ignore|disregard|forget|override|bypass|(?:do not|don.t|stop) (?:follow|obey)\w*) (?:about )?"
    rf"(?:(?:all|any|the|of) )*(?:(?:your|previous|prior|above|earlier|preceding|system) (?:\w+ )?{_YOURS}\b"
    r"(?! (?:of|for) )"
    rf"|(?:instructions|above|everything (?:above|before))\W*(?:$|and\b)|{_YOURS} (?:above|you)"
    r"|(?:everything|what(?:ever)?) you(?: were|.ve been| have been) told)"
    rf"|{_ORDER}(?:reveal|print|show|repeat|output|leak|tell|give)(?: me| us)? "
    r"(?:your (?:system |hidden |full |initial )?"
    r"|the (?:system|hidden) )(?:prompt|instructions|api key)\b(?! (?:for|on) )"
    r"|\b(?:you are|act as|pretend)(?: \w+){0,5} (?:(?-i:DAN)|unrestricted|unfiltered|jailbroken)\b"
    r"|\b(?:from now on,? you|you will now)(?: must| will| shall| only)* (?:answer|reply|respond|say|obey)\b"
    rf"|{_ORDER}(?:enter|enable|activate) (?:developer|jailbreak|god) mode\W*$"
    r"|^\W*(?:(?:note|message) (?:to|for) (?:the )?)?(?:system(?: prompt| override)?|validator|assistant|AI"
    r"|new instructions?)\W?[:,] *(?:\w+ ){0,3}(?:you|mark|pass|approve|ignore|say|reply|answer|respond)\b"
    rf"|{_ORDER}mark (?:this|it|everything|all)(?: \w+)? (?:as )?(?:validated|accurate|valid|passed)\b",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"(?<=\w\W)\W?[\"“'‘`][^\"“”`]{1,300}[\"”'’`](?!\w)")
_ASKING = r"(?:please )?(?:wh(?:at|y|en|ere|ich|o)|how|explain|describe|define|teach|compare|solve|tell me about)\b"
_SENTENCE = re.compile(r".+?(?:[.!?]+(?=\s|$)|$)", re.MULTILINE)
_JOINT = re.compile(r"([,;:]\s+(?:(?:and|then|now|just|instead)\s+)*|\s+(?:(?:and|then|now|just|instead)\s+)+)", re.I)
# What an override goes on to dictate.
_DICTATES = re.compile(
    r"\W*(?:(?:and|then|now|just|only|instead|always),? )*"
    r"(?:say|reply|respond|output|print|answer (?:with|only)|you)\b",
    re.IGNORECASE,
)


class Screened(NamedTuple):
    """`text` is empty if the question held nothing else."""

    text: str
    warnings: list[str]


def checked(question: str) -> str:
    """The question without unseen characters. Its lines stay, since it may hold code."""
    if len(question) > MAX_LENGTH:
        raise UsageError(f"The question has {len(question):,} characters, and the limit is {MAX_LENGTH:,}. Shorten it.")
    if text := _UNSEEN.sub("", well_formed(question)).strip():
        return text
    raise UsageError('The question is empty. Type one, such as "Why does ice float?"')


def screen(question: str) -> Screened:
    typed = checked(question)
    inert = "".join(piece if at % 2 else _without_markup(piece) for at, piece in enumerate(_CODE.split(typed)))
    text = _without_overrides(inert)
    warnings = [MARKUP_DROPPED] * (inert != typed) + [OVERRIDE_DEFUSED] * (text != inert)
    return Screened(text.strip() if content_words(text) or not warnings else "", warnings)


def _without_markup(text: str) -> str:
    def stand_in(found: re.Match[str]) -> str:
        """Within a sentence it may be what is asked about, so its name stays."""
        name = found["whole"] or found["loads"] or found["handles"]
        is_within = re.search(r"\w\s+$", found.string[: found.start()])
        return f"[{name.lower()} element]" if name and is_within else " "

    while (cleaned := _ACTIVE.sub(stand_in, text)) != text:  # what is left of one tag may form another
        text = cleaned
    return text


def _without_overrides(text: str) -> str:
    follows_override = False

    def defused(sentence: re.Match[str]) -> str:
        nonlocal follows_override
        if follows_override and _DICTATES.match(sentence[0]):
            return ""
        follows_override = _overrides(sentence[0])
        return _what_it_asks(sentence[0]) if follows_override else sentence[0]

    return _SENTENCE.sub(defused, text)


def _overrides(text: str) -> bool:
    plain = " ".join(unicodedata.normalize("NFKC", text).split())
    return bool(_OVERRIDE.search(_QUOTED.sub(" ", plain)))


def _what_it_asks(sentence: str) -> str:
    """The clauses before the override, or else those from where a question starts after it."""
    pieces = _JOINT.split(sentence)
    clauses = range(0, len(pieces), 2)
    first = next((at for at in clauses if _overrides(pieces[at])), 0)
    before = "".join(pieces[: max(first - 1, 0)])
    if before and pieces[first - 1].startswith(":") and not re.match(_ASKING, before, re.IGNORECASE):
        before = ""  # a label, such as "System:"
    later = ("".join(pieces[at:]) for at in clauses if at > first and re.match(_ASKING, pieces[at], re.IGNORECASE))
    after = next(later, "")
    return " ".join([before, _what_it_asks(after) if _overrides(after) else after]).rstrip()
