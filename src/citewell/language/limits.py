"""How long an answer may be, as a form words it."""

import re
from typing import Literal, NamedTuple

_SIZE = r"(\d[\d,]{0,6})[ -]?(char(?:acter)?|word)s?"
_SAID = rf"(?:max(?:imum)?|limit(?:ed to)?|up to|at most|no more than)\W{{0,3}}(?:of )?{_SIZE}"
_SAID += rf"|{_SIZE} (?:or (?:fewer|less)|max(?:imum)?|limit)"
# Within a question's own sentence, as in "Are passwords limited to 64 characters?", it is not about the answer.
ASIDE_ON_LENGTH = re.compile(
    rf"\s*(?:[(\[]|(?<=[?.]) )(?:(?:please )?(?:answer |use |keep it to )?(?:in )?)(?:{_SAID})\.?(?:[)\]]|$)",
    re.IGNORECASE,
)


class Limit(NamedTuple):
    most: int
    unit: Literal["characters", "words"]

    def admits(self, text: str) -> bool:
        return len(text.split() if self.unit == "words" else text) <= self.most

    def __str__(self) -> str:
        return f"{self.most:,} {self.unit}"


def limit_in(question: str, header: str) -> Limit | None:
    if not (found := ASIDE_ON_LENGTH.search(question) or re.search(_SAID, header, re.IGNORECASE)):
        return None
    most, unit = filter(None, found.groups())
    return Limit(int(most.replace(",", "")), "words" if unit.lower() == "word" else "characters")
