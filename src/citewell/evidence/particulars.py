"""Figures, addresses and names: what a claim may spell differently from its source, but never change."""

import re
from typing import NamedTuple

from citewell.language.quantities import MONTHS, frequencies, stated, unstated
from citewell.language.words import STOP_WORDS, stem, stems, words
from citewell.models.local import Checker
from citewell.unicode import unaccented

_NAME = re.compile(r"\b[A-Z][^\W\d_]+")
_NO_NAMES = STOP_WORDS | MONTHS.keys() | {"am", "pm", "celsius", "fahrenheit"}
_ADDRESS = re.compile(r"(?:https?://|www\.)\S+|[\w.+-]+@[\w-]+\.[\w.-]+|\b[\w-]+\.(?:com|org|net|io|gov|edu)\b\S*")

_CAPITALISED = re.compile(r"(?<=[\w,] )[A-Z][^\W\d_]+")
_BOUND = re.compile(
    r"\b(?:at (?:least|most)|up to|over|(?:more|less|fewer) than|(?:min|max)imum of)(?= [$€£]?\d)"
    r"|\d+(?:\+|(?: \w+)? (?:at (?:least|most)|or (?:more|less|fewer|longer))\b)"
)
_ANY_BOUND = re.compile(
    r"\b(?:least|most|up to|than|more|less|fewer|min|max|minim\w+|maxim\w+|over|under|above|below|within|exceed\w*"
    r"|limit\w*|cap\w*|until|between|beyond|before|after|requir\w+|allow\w*)\b|[<>≤≥+]|\d ?(?:[-–]|to) ?\W?\d",
    re.IGNORECASE,
)
_CODE = re.compile(r"```\w*\n(.+?)```|`([^`]+)`|((?<!\\)\b\w+_\w+|(?<!\S)--\w[\w-]*)", re.DOTALL)


class Missing(NamedTuple):
    text: str
    reason: str


def missing_particular(claim: str, quoted: str, sources: str, checker: Checker) -> Missing | None:
    """The first figure that the quotes lack, or address or name that the sources lack."""
    for figure in unstated(claim, quoted):
        if not figure.may_be_counted:
            return Missing(figure.text, f'the source does not give "{figure.text}" for this')
    for address in (found.rstrip(".,;:!?)\"'") for found in _ADDRESS.findall(claim)):
        if address.lower() not in sources.lower():
            return Missing(address, f'the sources do not have "{address}"')
    for found in _NAME.finditer(claim):
        name = found[0]
        is_adverb = claim[: found.start()].rstrip()[-1:] in ".:!?" and claim[found.end() :].startswith(",")
        is_name = name.lower() not in _NO_NAMES and checker.commonness(name) > checker.commonness(name.lower())
        if is_name and not is_adverb and not stems(name) <= stems(quoted) and not _is_named_in(name, claim, sources):
            return Missing(name, f'the sources do not name "{name}"')
    return None


def changed_particular(claim: str, quoted: str, checker: Checker, *, is_calculated: bool = False) -> str | None:
    """Stricter, for a writer that can try again: counts, periods, bounds, titles and code must be in the quotes too."""
    if missing := missing_particular(claim, quoted, quoted, checker):
        return missing.reason
    periods = [each for each in frequencies(claim) if frequencies(quoted) and not each.is_among(stated(quoted))]
    bounds = [] if _ANY_BOUND.search(quoted) else _BOUND.findall(claim)
    names = [name for name in _CAPITALISED.findall(claim) if name.lower() not in _NO_NAMES]
    squeezed = "".join(quoted.split())
    lines = [line for found in _CODE.findall(claim) for line in "".join(found).splitlines()]
    changed = [
        *(each.text for each in [*unstated(claim, quoted), *periods * (not is_calculated)]),
        *bounds,
        *(name for name in names if not _is_named_in(name, claim, quoted)),
        *(line.strip() for line in lines if "".join(line.split()) not in squeezed),
    ]
    return f'its quotes do not give "{changed[0][:80]}"' if changed else None


def _is_named_in(name: str, claim: str, source: str) -> bool:
    """Whether a source has the name, perhaps abbreviated on either side."""
    joined = re.search(rf"(?:\w+-)*{re.escape(name)}(?:-\w+)*", claim)
    if re.search(rf"\b{re.escape(name)}\d|\b{re.escape(name.removesuffix('s'))}s?\b", source):  # "SOC2", "ReLUs"
        return True
    if joined and "-" in joined[0] and joined[0].replace("-", "").lower() in source.lower():
        return True
    whole = re.search(rf"(?:[A-Z]\w+ )*{re.escape(name)}(?: [A-Z]\w+)*", claim)
    names = whole[0].removeprefix("The ").split() if whole else [name]
    short_forms = {"".join(each[0] for each in names), name[:2].upper()} if len(name) > 2 else set()
    if any(len(form) > 1 and re.search(rf"\b{'[.]?'.join(form)}s?\b", source) for form in short_forms):
        return True
    known = words(unaccented(source))
    initials = "".join(word[0] for word in known if word not in STOP_WORDS or len(word) == 1)
    is_acronym = name.removesuffix("s").isupper() and name.removesuffix("s").lower() in initials
    return is_acronym or stem(words(unaccented(name))[0]) in map(stem, known)
