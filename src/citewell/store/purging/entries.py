"""Wipes an entry of the history, in its JSON. The question, the decisions and their costs stay."""

import re
from typing import Any

from citewell.language.words import words
from citewell.store.offsets import origins_in
from citewell.store.purging import PURGED
from citewell.store.purging.traces import Traces

_Json = dict[str, Any]

# A step or a warning puts what it borrows in quotation marks.
_BORROWED = re.compile(r'"(.*)"', re.DOTALL)
_NO_LONGER_ANSWERED = {
    "status": "no_answer",
    "reason": "not_found",
    "confidence": "LOW",
    "text": PURGED,
    "yes_no": None,
    "score": None,
}


def wipe_entry(answer: _Json, lesson: _Json | None, traces: Traces, typed_before: set[str] | None) -> bool:
    """Returns whether it drew on purged text.

    `typed_before` are the words of its conversation's questions, if an earlier answer there was purged.
    """
    quoted = [origin for origin in origins_in([answer, lesson]) if traces.covers(origin)]
    cited = [claim for claim in answer["claims"] if any(map(traces.covers, claim["citations"]))]
    is_echo = answer["basis"] == "approved" and traces.is_echoed_by(answer["text"], answer["question"])
    # A follow-up's agents were shown the lessons before it.
    is_retold = bool(lesson and (quoted or typed_before is not None))
    restated = "" if lesson else answer["interpreted_as"] or ""
    is_borrowed = traces.has_stray_word(restated) or bool(typed_before and set(words(restated)) - typed_before)
    for claim in answer["claims"] if is_echo else cited:
        claim["text"] = PURGED
        # An approved answer is its own last quote.
        quoted += claim["citations"][-1:] if answer["basis"] == "approved" else []
    for origin in quoted:
        origin |= dict.fromkeys(origin.keys() & {"quote", "text"}, PURGED)
        origin["place"] |= {"section": None, "sheet": None}
    if cited or is_echo or is_retold:
        answer |= _NO_LONGER_ANSWERED
    if drew_on_it := bool(quoted) or is_borrowed or is_retold:
        answer |= {"missing": [], "choices": []}
    if is_borrowed:
        answer["interpreted_as"] = PURGED
    for holder in filter(None, (answer, lesson)):
        _wipe_narration(holder, traces, is_whole=drew_on_it)
    if lesson and is_retold:
        _wipe_lesson(lesson, answer)
    return drew_on_it


def _wipe_narration(entry: _Json, traces: Traces, *, is_whole: bool) -> None:
    """A run may have borrowed from a passage that it did not end up citing."""

    def wiped(text: str, *, is_remark: bool = False) -> str:
        is_models = is_remark and entry["usage"]["calls"]
        test = traces.has_purged_word if traces.knows_all_text else traces.has_stray_word
        borrowed = " ".join(piece for each in _BORROWED.findall(text) for piece in each.split('"')[::2])
        return PURGED if is_whole or traces.has_stray_word(borrowed) or (is_models and test(text)) else text

    for step in entry["steps"]:
        step["detail"] = wiped(step["detail"], is_remark=step["name"] == "check")
    entry["warnings"] = [warning for warning in entry["warnings"] if wiped(warning) != PURGED]
    if "attempts" in entry and (is_whole or entry.get("remarks")):
        entry["remarks"] = wiped(entry.get("remarks", ""), is_remark=True)


def _wipe_lesson(lesson: _Json, answer: _Json) -> None:
    """Every agent worked from the explanation, so all that they wrote goes."""
    explanation, example, validation = lesson["explanation"], lesson["example"], lesson["validation"]
    cards = explanation, lesson["simplification"], example, validation
    for holder in *cards, *validation["reviews"], *explanation["claims"], *example["claims"]:
        holder |= {
            name: PURGED for name in ("text", "definition", "analogy", "criticism", "message") if holder.get(name)
        }
    explanation["rejected"] = example["calculations"] = lesson["diffs"] = lesson["quiz"] = []
    lesson["due_on"] = None
    if lesson.get("follows"):
        lesson["intent"]["subject"] = PURGED
        lesson["interpreted_as"] = answer["interpreted_as"] = None
    for claim in answer["claims"]:
        claim["text"] = PURGED
