"""Answers in a chat model's words, of which only the sentences that pass the check are kept."""

import re
from collections.abc import Sequence
from dataclasses import replace

from citewell.answerers.assurance import unsaid_conjuncts
from citewell.answerers.candidate import Candidate, QuotedClaim, Task, answerer
from citewell.answerers.chat import Written
from citewell.evidence.claims import split_claims
from citewell.evidence.drafts import Draft, Failure, passed_and_failed
from citewell.evidence.supports import Ruling, verdict_from
from citewell.language.foreign import is_foreign
from citewell.language.question import Question
from citewell.language.replies import OPENING_VERDICT, verdict_of
from citewell.language.restating import restated
from citewell.language.words import counted, stems, words
from citewell.unicode import well_formed

_PASSAGES_OFFERED, _EARLIER_KEPT = 8, 3
_LONGEST_FRAGMENT = 4
_LIST_MARK = re.compile(r"^(?:[-*•#>|]+|\d{1,2}[.)])\s+")
_UNSETTLED = "The quotes do not settle this as a plain yes or no."
_IN_OWN_WORDS = "The checker reads only English, so this answer is in the document's own words."


@answerer("written")
def propose(task: Task) -> list[Candidate]:
    assert task.writer
    # New passages go first. The best of the earlier ones stay, as an answer may need both.
    kept = task.earlier[:_EARLIER_KEPT]
    ranked = [*task.passages[: _PASSAGES_OFFERED - len(kept)], *kept, *task.passages, *task.earlier]
    offered = [*{passage.key: passage for passage in ranked}.values()][:_PASSAGES_OFFERED]
    writing, passages = written = task.writer.draft(task.asked, offered, task.failures, task.missing)
    opening = writing.claims[0].text if writing.claims else ""
    yes_no = verdict_of(opening) if writing.yes_no == "neither" else writing.yes_no
    lost = f"The writer had room for only {len(passages)} of {len(offered)} passages."
    return [
        Candidate(
            "written",
            claims=[],
            group="written",
            yes_no=yes_no if task.question.shape == "yes_no" else None,
            warnings=[lost] if len(passages) < len(offered) else [],
            draft=draft_of(task.question, written),
            layout=writing.layout,
            remark=f"{counted(len(writing.claims), 'claim')}, with {writing.confidence} confidence",
        )
    ]


def draft_of(question: Question, written: Written) -> Draft:
    """The claims are read as one paragraph, for their pronouns."""
    paragraph, owners = "", []
    for claim in written.writing.claims:
        text = _LIST_MARK.sub("", " ".join(well_formed(claim.text).split()))
        text = text[verdict.end() :] if (verdict := OPENING_VERDICT.match(text)) else text
        if text := text.rstrip(":;, "):
            text = text[0].upper() + text[1:] if text.split()[0].islower() else text
            owners += [(len(paragraph), len(paragraph) + len(text), name) for name in claim.passages]
            paragraph += text + (" " if text.rstrip("\"'”’)")[-1:] in ".!?。" else ". ")
    sentences = split_claims(paragraph)
    # "30 days" is in the passage whatever it is said of, so it is checked as the answer to the question.
    if len(sentences) == 1 and question.shape == "value" and len(words(bare := sentences[0].bare)) <= _LONGEST_FRAGMENT:
        is_fragment = not stems(bare) & stems(question.text)
        sentences = (
            [sentences[0]._replace(statement=restated(question, bare.rstrip(".")))] if is_fragment else sentences
        )
    cited = [
        frozenset(name for start, end, name in owners if start < each.span[1] and end > each.span[0])
        for each in sentences
    ]
    return Draft([*zip(sentences, cited, strict=True)], written.passages)


def as_ruled(task: Task, written: Candidate, rulings: Sequence[Ruling]) -> Candidate:
    """The sentences that are supported, with the verdict that follows from them."""
    passed, failures = passed_and_failed(rulings)
    if not passed:
        return replace(written, failures=failures)
    question, is_english = task.question, not any(is_foreign(ruling.claim.bare) for ruling in passed)
    claimed = written.yes_no if is_english else None
    yes_no = claimed and verdict_from(task.models.checker, question, passed)
    evidence = [statement for ruling in passed for statement in ruling.evidence]
    if claimed and yes_no:
        affirmed, closest = restated(question), max(evidence, key=lambda each: len(each.terms & stems(question.text)))
        objection = yes_no == "yes" and replace(task.inquiry, claim=affirmed).objection(closest.quote)
        if objection or yes_no != claimed:
            reason = f"its quote {objection}" if objection else "the claims say the opposite"
            return replace(written, failures=[*failures, Failure(claimed.capitalize(), reason)])
    warnings = [*written.warnings, *([_UNSETTLED] if claimed and not yes_no else [] if is_english else [_IN_OWN_WORDS])]
    if failures:
        warnings.append(
            f"Left out {counted(len(failures), 'sentence')} that failed the check, so this may be incomplete."
        )
    gaps = []
    if task.inquiry.row and question.shape == "yes_no" and yes_no != "no":
        gaps = unsaid_conjuncts(task.models, restated(question), evidence) if yes_no else ["a plain yes or no"]
    claims = [QuotedClaim(ruling.claim.bare, [each.quote for each in ruling.evidence]) for ruling in passed]
    # Only a ranking: the weakest claim, and how well the best passage bears on the question.
    score = min(ruling.chance for ruling in passed) * max(each.quote.relevance for each in evidence) ** 0.5
    return replace(written, claims=claims, score=score, yes_no=yes_no, gaps=gaps, warnings=warnings, failures=failures)
