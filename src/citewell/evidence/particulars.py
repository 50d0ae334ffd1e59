"""Numbers, dates, times and names: what a claim may spell differently from its source, but never change."""

import calendar
import re
from collections.abc import Callable, Iterator, Set
from typing import NamedTuple

from citewell.language.words import NUMBER_WORDS, STOP_WORDS, stem, words
from citewell.models.local import Checker
from citewell.unicode import unaccented

_SPELLED = {word: int(value) for word, value in NUMBER_WORDS.items()}
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
# Words in a source that a claim may give as a figure.
_IMPLIED = {word: [f"#{value}"] for value, word in enumerate(_ORDINALS.split(), 1)} | {
    **{"once": ["#1"], "single": ["#1"], "twice": ["#2"], "both": ["#2"], "double": ["#2"], "dozen": ["#12"]},
    **{"half": ["#50", "#50 %", "#0.5"], "noon": ["#12:00"], "midnight": ["#0:00"], "fortnight": ["#336 h"]},
    **{"hourly": ["#1 h"], "daily": ["#24 h"], "weekly": ["#168 h"], "monthly": ["#720 h"]},
    **{"quarterly": ["#2160 h"], "yearly": ["#8640 h"], "annually": ["#8640 h"], "annual": ["#8640 h"]},
}
_SCALES = {"hundred": 1e2, "thousand": 1e3, "k": 1e3, "million": 1e6, "m": 1e6, "billion": 1e9, "bn": 1e9}
_SIZES: dict[str, dict[str, float]] = {
    "h": {
        "second sec": 1 / 3600,
        "minute min": 1 / 60,
        "hour hr": 1,
        "day": 24,
        "week": 168,
        "month": 720,
        "year": 8640,
    },
    "%": {"% percent": 1},
    "$": {"$ dollar usd": 1},
    "€": {"€ euro eur": 1},
    "£": {"£ gbp": 1},
    "MB": {"kb": 1e-3, "mb megabyte": 1, "gb gigabyte": 1e3, "tb terabyte": 1e6},
    "g": {"mcg microgram": 1e-6, "mg milligram": 1e-3, "g gram": 1, "kg kilogram": 1e3},
    "km": {"km kilometre kilometer": 1, "mile": 1.609},
}
_UNITS = {
    name: (dimension, size)
    for dimension, sizes in _SIZES.items()
    for names, size in sizes.items()
    for name in names.split()
}
_MONTHS = {name.lower(): number for number, name in enumerate(calendar.month_name) if name}
_MONTHS |= {name[:3]: number for name, number in _MONTHS.items()} | {"sept": 9}

_FIGURE = re.compile(
    r"\b(?P<year>\d{4})-(?P<month>[01]\d)-(?P<day>[0-3]\d)\b"
    r"|\b(?P<hour>[012]?\d)(?:[:.](?P<minute>[0-5]?\d))?\s?(?P<half>[ap])\.?m\b"
    r"|\b(?P<clock>[012]?\d):(?P<past>[0-5]?\d)\b"
    rf"|(?-i:\b(?P<named>{'|'.join(name.capitalize() for name in _MONTHS)})\b)(?<!^May)"
    r"|(?:(?P<sign>[$€£])\s?)?(?:(?P<digits>\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)*)"
    rf"|\b(?P<word>{'|'.join(_SPELLED)})\b(?:(?<=ty)[ -](?P<ones>one|two|three|four|five|six|seven|eight|nine)\b)?)"
    r"(?:\s?(?P<scale>hundred|thousand|million|billion|bn|(?<=\d)k|(?(sign)m|(?!)))\b)?"
    rf"(?:\)?[ -]?(?:(?P<working>business |working )|calendar )?"
    rf"(?P<unit>{'|'.join(map(re.escape, _UNITS))})s?(?![^\W_]))?",
    re.IGNORECASE,
)
_NAME = re.compile(r"\b[A-Z][^\W\d_]+")
_NO_NAMES = STOP_WORDS | _MONTHS.keys() | {"am", "pm", "celsius", "fahrenheit"}
_ADDRESS = re.compile(r"(?:https?://|www\.)\S+|[\w.+-]+@[\w-]+\.[\w.-]+|\b[\w-]+\.(?:com|org|net|io|gov|edu)\b\S*")
_ENDING = re.compile(r"(?<=\w{4})(?:ians?|ans?|ese|ish|ia|[aeiy]|s)$")
_SMALL_COUNT = 10


class Figure(NamedTuple):
    """`forms` are the source terms that would state it. A small count in words may come from counting."""

    text: str
    forms: frozenset[str]
    may_be_counted: bool


class Missing(NamedTuple):
    text: str
    reason: str


def missing_particular(claim: str, quoted_terms: Set[str], sources: str, checker: Checker) -> Missing | None:
    """The first figure that the quotes lack, or address or name that the sources lack."""
    for figure in claimed_figures(claim):
        if not figure.forms & quoted_terms and not figure.may_be_counted:
            return Missing(figure.text, f'the source does not give "{figure.text}" for this')
    for identifier in identifiers(claim):
        if identifier.lower() not in sources.lower():
            return Missing(identifier, f'the sources do not have "{identifier}"')
    for name in claimed_names(claim, lambda word: checker.commonness(word) > checker.commonness(word.lower())):
        if stem(words(name)[0]) not in quoted_terms and not is_named_in(name, claim, sources):
            return Missing(name, f'the sources do not name "{name}"')
    return None


def meets_bound(claim: str, figure: str, quoted_terms: Set[str]) -> bool:
    """Whether the quotes do better than the claim's "within 24 hours" or "at least 12 months"."""
    bound = re.search(rf"\b(?:(within|at most|no (?:more|later) than)|at least|minimum of) {re.escape(figure)}", claim)
    asked = [form for each in claimed_figures(figure) for form in each.forms if kind_of(form) == "h"]
    given = [_size(term) for term in quoted_terms if term[0] == "#" and kind_of(term) == "h"]
    if not (bound and asked and given):
        return False
    is_ceiling = bound[1] or re.search(r"\b(?:once|every)\b", claim)
    return max(given) <= _size(asked[0]) if is_ceiling else min(given) >= _size(asked[0])


def _size(form: str) -> float:
    return float(form[1:].split()[0])


def unmet_frequency(claim: str, quoted_terms: Set[str]) -> str | None:
    """The claim's "annually" or the like, unless the quotes give that period or a shorter one."""
    given = [_size(term) for term in quoted_terms if term[0] == "#" and kind_of(term) == "h"]
    for word in words(claim):
        period = _IMPLIED.get(word, [""])[0]
        if word.endswith(("ly", "al")) and period and not any(hours <= float(period[1:-2]) for hours in given):
            return word
    return None


def claimed_figures(text: str) -> list[Figure]:
    figures = []
    for found in _FIGURE.finditer(text):
        is_count = bool(found["word"]) and not (found["unit"] or found["scale"] or found["ones"])
        if not (is_count and found["word"].lower() == "one"):
            may_be_counted = is_count and _SPELLED[found["word"].lower()] <= _SMALL_COUNT
            figures += [Figure(found[0].strip(), frozenset(forms), may_be_counted) for forms, _ in _readings(found)]
    return figures


def stated_figures(text: str) -> set[str]:
    """Every form in which a claim may give one of the text's figures."""
    stated = {form for found in _FIGURE.finditer(text) for _, forms in _readings(found) for form in forms}
    for word in words(text):
        stated.update(_IMPLIED.get(word, ()))
        if word in _MONTHS and len(word) > 3:
            stated.add(f"#month {_MONTHS[word]}")
    for unit in re.findall(r"\b(?:an?|each|every|per) (hour|day|week|month|year)\b", text):
        stated.add(f"#{_UNITS[unit][1]} h")
    for parts in re.findall(r"\b(\d\d?)[/.](\d\d?)[/.]\d{2,4}\b", text):
        stated.update(form for part in parts for form in (f"#month {int(part)}", f"#{int(part)}"))
    return stated


def respelled(text: str) -> str:
    """The text with its ISO dates and clock times as people say them, which is how the checker learnt them."""

    def spoken(found: re.Match[str]) -> str:
        if found["year"] and 1 <= int(found["month"]) <= 12:
            return f"{calendar.month_name[int(found['month'])]} {int(found['day'])}, {found['year']}"
        hour, minute = int(found["clock"] or found["hour"] or 0), int(found["past"] or found["minute"] or 0)
        if not 0 < hour <= 24:
            return found[0]
        half = " pm" if 12 <= hour < 24 else " am" if hour == 24 else ""
        half = f" {found['half'].lower()}m" if found["half"] and hour <= 12 else half
        return f"{hour % 12 or 12}:{minute:02}{half}"

    return _FIGURE.sub(spoken, text)


def kind_of(form: str) -> str:
    """What a figure measures, such as "h" or "$". Empty for a bare number."""
    kind = "month" if form.startswith("#month") else "time" if ":" in form else "".join(form.split()[1:2])
    return "" if kind == "alone" else kind


def _readings(found: re.Match[str]) -> Iterator[tuple[list[str], list[str]]]:
    """For each figure in a match: the terms that would back it in a claim, and those that it gives in a source."""
    if found["year"]:
        for form in f"#{found['year']}", f"#month {int(found['month'])}", f"#{int(found['day'])}":
            yield [form], [form]
    elif found["named"]:
        form = f"#month {_MONTHS[found['named'].lower()]}"
        yield [form], [form]
    elif found["hour"] or found["clock"]:
        hour, minute = int(found["hour"] or found["clock"]), int(found["minute"] or found["past"] or 0)
        of_day = hour % 12 + 12 * (found["half"].lower() == "p") if found["half"] and hour <= 12 else hour % 24
        time = f"#{of_day}:{minute:02}"
        unsure = [] if found["half"] else [f"#{(hour + 12) % 24}:{minute:02}"]
        yield [time, *unsure, *[f"#{hour} alone"] * (not minute)], [time, f"#{hour}"]
    else:
        yield _amount(found)


def _amount(found: re.Match[str]) -> tuple[list[str], list[str]]:
    digits = (found["digits"] or "").replace(",", "")
    if digits.count(".") > 1 or len(digits) > 15:
        return [f"#{digits}"], [f"#{digits}"]
    value = float(digits) if digits else sum(_SPELLED[word.lower()] for word in found.group("word", "ones") if word)
    value *= _SCALES.get((found["scale"] or "").lower(), 1)
    number, unit = f"#{value:.15g}", (found["sign"] or found["unit"] or "").lower()
    if not unit:
        return [number], [number, f"{number} alone"]
    dimension, size = _UNITS[unit]
    # A year is 12 months of 30 days here, and 365 days in a document.
    measure = f"#{8640 if (value * size, dimension) == (8760, 'h') else value * size:.12g} {dimension}"
    measure += " working" if found["working"] else ""
    # In "3 to 5 days", the 3 stands alone.
    return [measure, f"{number} alone"], [measure, number]


def claimed_names(text: str, is_name: Callable[[str], bool]) -> list[str]:
    """The capitalised words that name something. `is_name` tells those that are seldom written in lower case."""
    names = []
    for found in _NAME.finditer(text):
        is_adverb = text[: found.start()].rstrip()[-1:] in ".:!?" and text[found.end() :].startswith(",")
        if found[0].lower() not in _NO_NAMES and not is_adverb and is_name(found[0]):
            names.append(found[0])
    return list(dict.fromkeys(names))


def identifiers(text: str) -> list[str]:
    """Web and mail addresses, in which every character counts."""
    return [found.rstrip(".,;:!?)\"'") for found in _ADDRESS.findall(text)]


def is_named_in(name: str, claim: str, source: str) -> bool:
    """Whether a source has the name, in another form ("Chinese", "China"), or abbreviated on either side."""
    joined = re.search(rf"(?:\w+-)*{re.escape(name)}(?:-\w+)*", claim)
    if joined and "-" in joined[0] and joined[0].replace("-", "").lower() in source.lower():
        return True
    whole = re.search(rf"(?:[A-Z]\w+ )*{re.escape(name)}(?: [A-Z]\w+)*", claim)
    parts = whole[0].removeprefix("The ").split() if whole else [name]
    short_forms = {"".join(part[0] for part in parts), name[:2].upper()} if len(name) > 2 else set()
    if any(len(form) > 1 and re.search(rf"\b{'[.]?'.join(form)}s?\b", source) for form in short_forms):
        return True
    known = words(unaccented(source))
    if stem(words(name)[0]) in map(stem, known):
        return True
    if (acronym := name.removesuffix("s")).isupper():
        return acronym.lower() in "".join(word[0] for word in known if word not in STOP_WORDS or len(word) == 1)
    roots = _roots(unaccented(name).lower())
    return any(roots & _roots(word) for word in set(known))


def _roots(word: str) -> set[str]:
    return {word, _ENDING.sub("", word)}
