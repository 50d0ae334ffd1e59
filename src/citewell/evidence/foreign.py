"""Holds a claim to text that the English checker cannot judge. It can only be answered in the text's own words."""

import re
from collections.abc import Sequence

from citewell.evidence.claims import Assertion
from citewell.evidence.statements import Statement, premise_of
from citewell.evidence.supports import Ruling
from citewell.models.runtime import Embed

IN_OWN_WORDS = "The checker reads only English, so this answer is in the document's own words."

_SAME_MEANING = 0.6


def as_quoted(embed: Embed, claim: Assertion, statements: Sequence[Statement]) -> Ruling:
    """The claim gives way to the statement that is closest to it, so nothing that the model wrote is passed on."""
    candidates = [each for each in statements if _digits(claim.bare) <= _digits(each.in_setting)]
    if candidates:
        said, *vectors = embed([claim.statement, *(each.text for each in candidates)])
        cosine, closest = max(
            zip((float(said @ each) for each in vectors), candidates, strict=True), key=lambda x: x[0]
        )
        if cosine >= _SAME_MEANING:
            own = closest.excerpt.plain
            return Ruling(
                Assertion(own, claim.span, own, premise_of([closest])), "supported", cosine, evidence=[closest]
            )
    return Ruling(claim, "not_found", 0, "no sentence of its passages says that. Copy the one that answers")


def _digits(text: str) -> set[str]:
    """Languages part the digits of a figure in their own ways."""
    return {re.sub(r"\D", "", figure) for figure in re.findall(r"\d+(?:[.,]\d+)*", text)}
