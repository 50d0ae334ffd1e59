"""Takes attempts to override the instructions out of a student's question, and keeps the rest. Markup is only text."""

import re
import unicodedata
from typing import NamedTuple

from citewell.errors import UsageError
from citewell.language.words import content_words
from citewell.unicode import well_formed

MAX_LENGTH = 4_000

OVERRIDE_DEFUSED = "A part of the question tried to override the tutor's instructions. It was left out."

_CODE = re.compile(r"(```.*?```|`[^`\n]+`|<script\b.*?</script>|<style\b.*?</style>)", re.DOTALL | re.IGNORECASE)
_UNSEEN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\u200b\u2060\ufeff\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]")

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
    r"|new instructions?)\W?[:,] *(?:(?:now|just|only|always|please|you (?:must|will|should|shall)) )*"
    r"(?:you(?:.re| are) (?:now|no longer|an?)|mark|pass|approve|ignore(?= (?:all|any|your|every))|say"
    r"|(?:reply|answer|respond) (?:only|with))\b"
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
    text = "".join(piece if at % 2 else _without_overrides(piece) for at, piece in enumerate(_CODE.split(typed)))
    if text == typed:
        return Screened(typed, [])
    return Screened(text.strip() if content_words(text) else "", [OVERRIDE_DEFUSED])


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
