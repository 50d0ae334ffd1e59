"""Which part of the loop lost an answer."""

from collections.abc import Callable, Iterator, Sequence

from citewell.answerers.assurance import usable
from citewell.ask.state import AskState
from citewell.confidence.calibration import Ladder
from citewell.domain import YesNo
from citewell.evaluation.keys import Labelled, Typed
from citewell.evaluation.results import Cause
from citewell.language.words import words
from citewell.retrieval.search import Hit, best_first

# Gives the passages that best match some words.
LookUp = Callable[[str], Sequence[Hit]]

_PASSAGES_READ = 3


def cause_of_miss(label: Labelled, updates: Sequence[AskState], ladder: Ladder, look_up: LookUp) -> Cause:
    """The gate, if there was a right draft or none could be. Reading, if the evidence was read. Else retrieval."""
    if label.key is None or any(rung.is_right for rung in ladder):
        return "gate"
    if any(label.accepts(text, yes_no) and _rests_on(label, hit) for text, yes_no, hit in _drafts(updates)):
        return "gate"
    found = {key: hit for update in updates for key, hit in update.get("found", {}).items()}
    read = {key for update in updates for key in update.get("already_read", ())}
    if not label.evidence:
        return "unknown" if read else "retrieval"
    if any(_holds_evidence(label, hit) for key, hit in found.items() if key in read):
        return "reading"
    # One of the best passages goes unread only if gate 1 drops it.
    is_dropped = any(_holds_evidence(label, hit) for hit in best_first(found.values())[:_PASSAGES_READ])
    if is_dropped:
        return "gate"
    # An answer as a person words it may stand in no document, and then no search could have brought it.
    places = (hit for typed in label.evidence for hit in [*found.values(), *look_up(typed)])
    is_stated = not isinstance(label.key, Typed) or any(_holds_evidence(label, hit) for hit in places)
    return "retrieval" if is_stated else "unknown"


def _drafts(updates: Sequence[AskState]) -> Iterator[tuple[str, YesNo | None, Hit | None]]:
    for update in updates:
        lookup = update.get("lookup")
        for draft in [*update.get("drafts", []), *([lookup.draft] if lookup else [])]:
            yield draft.text, draft.yes_no, draft.hit
        for candidate in usable(update.get("candidates") or [])[:_PASSAGES_READ]:
            yield f"Yes. {candidate.statement.text}", "yes", candidate.statement.hit
        if written := update.get("written"):
            verdict = written.writing.yes_no
            text = " ".join(claim.text for claim in written.writing.claims)
            yield text, None if verdict == "neither" else verdict, None


def _rests_on(label: Labelled, hit: Hit | None) -> bool:
    """A "Yes" from another passage is right only by luck."""
    return hit is None or not label.evidence or _holds_evidence(label, hit)


def _holds_evidence(label: Labelled, hit: Hit) -> bool:
    if label.source and not f"/{hit.excerpt.source}".endswith(f"/{label.source}"):
        return False
    said = [f" {' '.join(words(text))} " for text in (hit.excerpt.text, hit.excerpt.with_topic)]
    quotes = [f" {' '.join(words(quote))} " for quote in label.evidence]
    return any(quote in text or text in quote for quote in quotes for text in said)
