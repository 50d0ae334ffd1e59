"""Wipes a document's words out of the history's entries."""

from typing import Any

from citewell.domain import Answer

PURGED = "[purged]"


def sources_of(answer: Answer) -> set[str]:
    cited = {citation.source for claim in answer.claims for citation in claim.citations}
    return cited | {lead.source for lead in answer.leads}


def wiped_answer(answer: dict[str, Any], sources: set[str]) -> dict[str, Any]:
    answer["remarks"] = PURGED
    if _wipe_quotes(answer["claims"], answer["leads"], sources):
        answer["text"] = PURGED
    for step in answer["steps"]:
        # A rewrite borrows words from the passages, and so may a chat model's remark.
        if step["name"] == "rewrite" or (step["name"] == "check" and answer["usage"]["calls"]):
            step["detail"] = PURGED
    return answer


def wiped_lesson(lesson: dict[str, Any], sources: set[str]) -> dict[str, Any]:
    """Every agent worked from the explanation, so all that they wrote goes."""
    explanation = lesson["explanation"]
    _wipe_quotes([*explanation["claims"], *lesson["example"]["claims"]], explanation["conflict"], sources)
    for holder in explanation, lesson["simplification"], lesson["example"], *lesson["validation"]["reviews"]:
        holder |= {name: PURGED for name in ("text", "definition", "analogy", "criticism") if holder.get(name)}
    explanation["rejected"] = lesson["example"]["calculations"] = lesson["diffs"] = []
    return lesson


def _wipe_quotes(claims: list[dict[str, Any]], passages: list[dict[str, Any]], sources: set[str]) -> bool:
    """Returns whether a claim rested on one of the sources."""
    cited = [(claim, each) for claim in claims for each in claim["citations"] if each["source"] in sources]
    for claim, citation in cited:
        citation["quote"] = claim["text"] = PURGED
        citation["place"]["section"] = None
    for passage in passages:
        if passage["source"] in sources:
            passage["text"], passage["place"]["section"] = PURGED, None
    return bool(cited)
