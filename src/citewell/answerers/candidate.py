"""A proposed answer, before it is checked."""

from dataclasses import dataclass, field, replace
from typing import Literal

from citewell.documents.outline import Span
from citewell.documents.passages import Excerpt
from citewell.domain import Claim, Passage, YesNo
from citewell.retrieval.search import Hit

DraftKind = Literal["value", "passage", "yes_no"]


@dataclass(frozen=True)
class Draft:
    """`value` is the bare answer within `text`. `signals` are what the drafter saw, for the check to weigh."""

    kind: DraftKind
    hit: Hit
    evidence: Excerpt
    text: str
    value: str = ""
    yes_no: YesNo | None = None
    signals: dict[str, float] = field(default_factory=dict)

    def claim(self) -> Claim:
        """The text with its quotes: the evidence, after each lead-in that it hangs from."""
        spans: list[Span] = [*self.evidence.lead_ins, (self.evidence.start, self.evidence.end)]
        return Claim(text=self.text, citations=[self.hit.cite(*span) for span in spans])

    def passage(self) -> Passage:
        """The evidence alone, as a lead."""
        return replace(self.hit, excerpt=self.evidence).passage()
