"""Which step of the loop lost an answer."""

from collections.abc import Callable, Iterator, Sequence

from citewell.ask.state import AskState
from citewell.confidence.calibration import Ladder
from citewell.documents.excerpt import Excerpt
from citewell.domain import YesNo
from citewell.evaluation.keys import Labelled, Typed
from citewell.evaluation.results import Cause
from citewell.evidence.relevance import worth_reading
from citewell.language.words import words
from citewell.retrieval.search import best_first

# Gives the passages that best match some words.
LookUp = Callable[[str], Sequence[Excerpt]]


def cause_of_miss(label: Labelled, updates: Sequence[AskState], ladder: Ladder, look_up: LookUp) -> Cause:
    """A check, if there was a right draft or none could be. Reading, if the evidence was read. Else retrieval."""
    if label.key is None or any(rung.is_right for rung in ladder):
        return "gate"
    if any(label.accepts(text, yes_no) and _rests_on(label, passage) for text, yes_no, passage in _drafts(updates)):
        return "gate"
    searches = [update["search"] for update in updates if "search" in update]
    found = {key: passage for search in searches for key, passage in search.found.items()}
    read = {key for search in searches for key in search.read}
    if not label.evidence:
        return "unknown" if read else "retrieval"
    if any(_holds_evidence(label, passage) for key, passage in found.items() if key in read):
        return "reading"
    # One of the best passages goes unread only if the relevance check drops it.
    is_dropped = any(_holds_evidence(label, passage) for passage in worth_reading(best_first(found.values())))
    if is_dropped:
        return "gate"
    # An answer as a person words it may stand in no document, and then no search could have brought it.
    places = (passage for typed in label.evidence for passage in [*found.values(), *look_up(typed)])
    is_stated = not isinstance(label.key, Typed) or any(_holds_evidence(label, passage) for passage in places)
    return "retrieval" if is_stated else "unknown"


def _drafts(updates: Sequence[AskState]) -> Iterator[tuple[str, YesNo | None, Excerpt | None]]:
    for each in (candidate for update in updates for candidate in update.get("candidates", [])):
        if each.draft:
            yield " ".join(cited.claim.bare for cited in each.draft.claims), each.yes_no, None
        else:
            yield each.text, each.yes_no, each.quote.whole


def _rests_on(label: Labelled, passage: Excerpt | None) -> bool:
    """A "Yes" from another passage is right only by luck."""
    return passage is None or not label.evidence or _holds_evidence(label, passage)


def _holds_evidence(label: Labelled, passage: Excerpt) -> bool:
    if label.source and not f"/{passage.source}".endswith(f"/{label.source}"):
        return False
    said = [f" {' '.join(words(text))} " for text in (passage.text, passage.with_topic)]
    quotes = [f" {' '.join(words(quote))} " for quote in label.evidence]
    return any(quote in text or text in quote for quote in quotes for text in said)
