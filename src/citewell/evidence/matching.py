"""Whether a passage settles a question, and with which of its statements."""

from typing import NamedTuple

from citewell.documents.context import in_context
from citewell.documents.excerpt import Excerpt
from citewell.documents.orders import is_under_orders
from citewell.evidence.relevance import promise_of
from citewell.language.question import Question
from citewell.models.matcher import Match, Matcher

_SEARCH_WEIGHT = 0.3


class Matched(NamedTuple):
    """`evidence` holds the log-odds that each statement is a part of the answer, in the passage's order."""

    passage: Excerpt
    match: Match
    evidence: dict[Excerpt, float]

    @property
    def promise(self) -> float:
        """Ranks it among the others. The search has seen what the matcher has not: the rest of the collection."""
        return self.match.settles + _SEARCH_WEIGHT * promise_of(self.passage)

    @property
    def best(self) -> Excerpt:
        return max(self.evidence, key=self.evidence.__getitem__)


def matched(matcher: Matcher, question: Question, passage: Excerpt) -> Matched | None:
    """None if nothing in it can be quoted. The model never sees an order to an AI, which could sway it."""
    text, spans = in_context(passage)
    for order in [*filter(is_under_orders, spans)]:
        start, end = spans.pop(order)
        text = text[:start] + " " * (end - start) + text[end:]
    if not spans:
        return None
    match = matcher.match(question.typed, text, [*spans.values()])
    return Matched(passage, match, dict(zip(spans, match.evidence, strict=True)))
