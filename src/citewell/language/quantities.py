"""The one reader of numbers, amounts, periods, dates and times. "Two weeks" is 14 days, and 5 GB is not 5 TB."""

import calendar
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from citewell.language.words import NUMBER_WORDS, words

_SIZES: dict[str, dict[str, float]] = {
    "hours": {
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
    name: (kind, size) for kind, sizes in _SIZES.items() for names, size in sizes.items() for name in names.split()
}
_SCALES = {"hundred": 1e2, "thousand": 1e3, "k": 1e3, "million": 1e6, "m": 1e6, "billion": 1e9, "bn": 1e9}
MONTHS = {name.lower(): number for number, name in enumerate(calendar.month_name) if name}
MONTHS |= {name[:3]: number for name, number in MONTHS.items()} | {"sept": 9}

_PERIODS = {"hour": 1, "day": 24, "dai": 24, "week": 168, "month": 720, "quarter": 2160, "year": 8640, "annual": 8640}
_FREQUENCY = re.compile(
    rf"\b(?:(?P<times>twice|semi|half|\w+(?= times))(?: times)?[ -]?)?(?:(?:an?|each|every|per) |(?=\w+ly\b|annual))"
    rf"(?P<period>(?a:{'|'.join(_PERIODS)}))(?:ly)?\b",
    re.IGNORECASE,
)
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
# Words in a source that a claim may give as a figure.
_IMPLIED = {
    **{word: str(value) for value, word in enumerate(_ORDINALS.split(), 1)},
    **{"once": "1", "single": "1", "twice": "2", "both": "2", "double": "2", "dozen": "12", "half": "50% or 0.5"},
    **{"noon": "12 pm", "midnight": "12 am", "fortnight": "2 weeks"},
    **{name: name.capitalize() for name in MONTHS if len(name) > 3},
}
YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_SHORT_DATE = re.compile(r"\b(\d\d?)[/.](\d\d?)[/.]\d{2,4}\b")
# Words that are looked up are matched as ASCII, since the "i" of "five" also matches Turkish letters.
_FIGURE = re.compile(
    r"\b(?P<year>\d{4})-(?P<month>[01]\d)-(?P<day>[0-3]\d)\b"
    r"|\b(?P<hour>[012]?\d)(?:[:.](?P<minute>[0-5]\d))?\s?(?P<half>[ap])\.?m\b"
    r"|\b(?P<clock>[012]?\d):(?P<past>[0-5]?\d)\b"
    rf"|(?-i:\b(?P<named>{'|'.join(name.capitalize() for name in MONTHS)})\b)(?<!^May)"
    r"|(?:(?P<sign>[$€£])\s?)?(?:(?P<digits>\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)*)"
    rf"|\b(?P<word>(?a:{'|'.join(NUMBER_WORDS)}))\b"
    r"(?:(?<=ty)[ -](?P<ones>(?a:one|two|three|four|five|six|seven|eight|nine))\b)?)"
    r"(?:\s?(?P<scale>(?a:hundred|thousand|million|billion|bn|(?<=\d)k|(?(sign)m|(?!))))\b)?"
    r"(?:(?: \(\d+)?\)?[ -]?(?:(?P<working>business |working )|calendar |consecutive )?"
    rf"(?P<unit>(?a:{'|'.join(map(re.escape, _UNITS))}))s?(?![^\W_]))?",
    re.IGNORECASE,
)
_BOUND = re.compile(r"\b(?:(?P<under>under|below|(?:less|fewer|shorter) than)|over|above|(?:more|longer) than) ")
_LONGEST_NUMBER = 15
_SMALL_COUNT = 10


class Quantity(NamedTuple):
    """`number` is without its unit. `size` is in the unit of its `kind`, which is empty for a bare number."""

    text: str
    number: float | str | None
    kind: str = ""
    size: float = 0

    @property
    def may_be_counted(self) -> bool:
        """A writer can arrive at "three" by counting, with no source that says it."""
        return not self.kind and int(NUMBER_WORDS.get(self.text.lower(), _SMALL_COUNT + 1)) <= _SMALL_COUNT

    def is_among(self, others: Sequence["Quantity"]) -> bool:
        """A bare number matches any unit: in "3 to 5 days", the 3 stands alone."""
        return any(
            (self.kind, self.size) == (other.kind, other.size)
            if self.kind and other.kind
            else self.number == other.number
            for other in others
        )


def claimed(text: str) -> list[Quantity]:
    """The quantities that a text spells out. "One" is too often no number to count."""
    return [each for each in _quantities(text) if each.text.lower() != "one"]


def stated(text: str) -> list[Quantity]:
    """Those that it implies too, as "daily" and "a dozen" do."""
    implied = [_IMPLIED[word] for word in words(text) if word in _IMPLIED]
    dates = [int(number) for pair in _SHORT_DATE.findall(text) for number in pair]
    either = [each for number in dates for each in (_month("", number), Quantity("", number))]
    return [*_quantities(text), *_quantities("; ".join(implied)), *either, *frequencies(text)]


def frequencies(text: str) -> list[Quantity]:
    """Each as the time from one to the next: "twice a year" is six months."""
    found = []
    for each in _FREQUENCY.finditer(text):
        times = next(_quantities(each["times"]), Quantity("", 2)).number if each["times"] else 1
        hours = _PERIODS[each["period"].lower()] / (times if isinstance(times, float | int) and times else 1)
        found.append(Quantity(each[0], None, "hours", hours))
    return found


def unstated(claim: str, source: str) -> list[Quantity]:
    given = stated(source)
    return [each for each in claimed(claim) if not each.is_among(given)]


def differ(one: str, other: str) -> bool | None:
    """None unless both texts spell out a quantity."""
    first, second = (claimed(text) + frequencies(text) for text in (one, other))
    if not (first and second):
        return None
    # "March 1990" only says more than "1990" does.
    return not any(all(each.is_among(rest) for each in own) for own, rest in ((first, second), (second, first)))


def in_another_unit(claim: str, source: str) -> Quantity | None:
    """A quantity whose number the source has, but only as something else: 30 days beside 30 business days."""
    numbers = {each.number for each in claimed(source) if each.kind}
    return next((each for each in unstated(claim, source) if each.number in numbers - {None}), None)


def with_its_unit(value: str, following: str) -> str:
    """The value, with the unit that follows it if it ends in a bare figure."""
    longer = (found for found in _FIGURE.finditer(value + following) if found.start() < len(value) < found.end())
    return next(((value + following)[: found.end()] for found in longer), value)


def meets_bound(claim: str, figure: str, source: str) -> bool:
    """Whether the source does better than the claim's "within 24 hours" or "at least 12 months"."""
    bound = re.search(rf"\b(?:(within|at most|no (?:more|later) than)|at least|minimum of) {re.escape(figure)}", claim)
    asked, given = hours_in(figure), hours_in(source)
    if not (bound and asked and given):
        return False
    is_ceiling = bound[1] or re.search(r"\b(?:once|every)\b", claim)
    return max(given) <= asked[0] if is_ceiling else min(given) >= asked[0]


def is_out_of_bounds(asked: str, subject: str) -> bool:
    """Whether a subject such as "flights under six hours" leaves out the one amount that is asked about."""
    for bound in _BOUND.finditer(subject):
        figure = _FIGURE.match(subject, bound.end())
        limit = next(_quantities(figure[0]), None) if figure else None
        sizes = [each.size for each in claimed(asked) if limit and limit.kind and each.kind == limit.kind]
        if limit and len(sizes) == 1 and (sizes[0] > limit.size if bound["under"] else sizes[0] < limit.size):
            return True
    return False


def unmet_frequency(claim: str, source: str) -> str | None:
    """The claim's "annually" or the like, unless the source gives that period or a shorter one."""
    unmet = (each.text for each in frequencies(claim) if all(hours > each.size for hours in hours_in(source)))
    return next(unmet, None)


def hours_in(text: str) -> list[float]:
    return [each.size for each in stated(text) if each.kind.endswith("hours")]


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


def _quantities(text: str) -> Iterator[Quantity]:
    for found in _FIGURE.finditer(text):
        written = found[0].strip()
        if found["year"]:
            yield Quantity(written, int(found["year"]))
            yield _month(written, int(found["month"]))
            yield Quantity(written, int(found["day"]))
        elif found["named"]:
            yield _month(written, MONTHS[found["named"].lower()])
        elif found["hour"] or found["clock"]:
            hour, minute = int(found["hour"] or found["clock"]), int(found["minute"] or found["past"] or 0)
            of_day = hour % 12 + 12 * (found["half"].lower() == "p") if found["half"] and hour <= 12 else hour % 24
            yield Quantity(written, None if minute else hour, "time of day", 60 * of_day + minute)
        else:
            yield _amount(written, found)


def _month(written: str, number: int) -> Quantity:
    return Quantity(written, None, "month", number)


def _amount(written: str, found: re.Match[str]) -> Quantity:
    digits = (found["digits"] or "").replace(",", "")
    if digits.count(".") > 1 or len(digits) > _LONGEST_NUMBER:  # a version or an id
        return Quantity(written, digits)
    spelled = sum(int(NUMBER_WORDS[word.lower()]) for word in found.group("word", "ones") if word)
    number = round(float(digits or spelled) * _SCALES.get((found["scale"] or "").lower(), 1), 12)
    if not (unit := found["sign"] or found["unit"]):
        return Quantity(written, number)
    kind, size = _UNITS[unit.lower()]
    # A year is 12 months of 30 days here, and 365 days in a document.
    size = 8640 if (kind, number * size) == ("hours", 8760) else float(f"{number * size:.12g}")
    return Quantity(written, number, f"working {kind}" if found["working"] else kind, size)
