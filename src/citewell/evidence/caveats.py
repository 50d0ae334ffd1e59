"""What, near a quote, keeps it from answering as it stands."""

import re

from citewell.documents.orders import is_under_orders
from citewell.documents.outline import EARLIER_MESSAGE
from citewell.documents.passages import Excerpt
from citewell.evidence.row_keys import is_neighbouring_row
from citewell.language.question import Question
from citewell.language.words import AUXILIARIES, stems, words

_EXCEPTION = re.compile(
    r"(?:However, |But )?(?:(?:this|that|it|these|they)(?: \w+)? (?:(?:does|do|will|shall) ?n[o'’]t (?:apply|cover)"
    r"|excludes?|(?:applies|apply) only|only (?:applies|apply))|except\b|(?:the (?:only )?|an |one )exception)",
    re.IGNORECASE,
)
_FORMER = re.compile(r"^(?:formerly|previously|in the past)\b|\bused to\b", re.IGNORECASE)
_CORRECTS = re.compile(
    r"\b(?:correction|now|instead|changed?|moved|updated?|actually|no longer|postponed)\b|^no\b[,.]", re.I
)
_PRESENT = frozenset(("is", "are", "do", "does", "can"))


def exception_after(evidence: Excerpt) -> Excerpt | None:
    """The next sentence, if it makes an exception to this one."""
    following = evidence.next_sentence
    return following if following and _EXCEPTION.match(following.sentence) else None


def is_set_aside(question: Question, evidence: Excerpt) -> bool:
    """Whether the quote orders an AI about, is unticked or out of date, is another row, or excepts the case asked."""
    if any(map(is_under_orders, evidence.statements())) or is_neighbouring_row(question, evidence):
        return True
    if _was_corrected(evidence) or _is_unticked(question, evidence):
        return True
    asked = stems(question.clause)
    if (exception := exception_after(evidence)) and asked & stems(exception.sentence) - stems(evidence.with_topic):
        return True
    # With an auxiliary beside it, or in a long sentence, "used to" mostly means "employed to".
    said = words(evidence.sentence)
    is_former = _FORMER.search(evidence.sentence) and len(said) <= 12 and not (_PRESENT | {"be"}) & set(said)
    return bool(is_former) and next((w for w in words(question.clause) if w in AUXILIARIES), "") in _PRESENT


def _is_unticked(question: Question, evidence: Excerpt) -> bool:
    """A list shows its boxes, and a ticked "No" answers a yes/no question."""
    states = [each.state for each in evidence.statements()]
    if len(evidence.blocks) > 1:
        items = [
            state
            for each, state in zip(evidence.statements(), states, strict=True)
            if not each.outline.children(each.block)
        ]
        return "yes" not in items and question.shape != "steps"
    return "open" in states or ("no" in states and question.shape != "yes_no")


def _was_corrected(evidence: Excerpt) -> bool:
    """Whether the quote is from a mail that is quoted in a reply which changes something, or says it anew."""
    outline = evidence.outline
    if EARLIER_MESSAGE not in outline.blocks[evidence.block].headings:
        return False
    own = [outline.text[block.start : block.end] for block in outline.blocks if EARLIER_MESSAGE not in block.headings]
    said, signs = stems(evidence.sentence), {*evidence.sentence} & {*"$€£¥%"}
    # Another amount of the same kind may well take its place.
    return any(_CORRECTS.search(text) or 2 * len(said & stems(text)) > len(said) or signs & {*text} for text in own)
