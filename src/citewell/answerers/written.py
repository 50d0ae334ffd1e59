"""Answers in a chat model's words. Code cuts the quotes that it cites, and works out the figures that it names."""

import re
from collections.abc import Sequence

from citewell.answerers.candidate import Candidate, Task, answerer
from citewell.answerers.chat import CalculatedWriting, Written, WrittenClaim
from citewell.calculating.figures import CalculationError
from citewell.calculating.requests import RESULT, Calculator
from citewell.documents.excerpt import Excerpt
from citewell.evidence.claims import Assertion
from citewell.evidence.drafts import CitedClaim, Draft
from citewell.evidence.framing import asserted
from citewell.evidence.validator import conflict_in
from citewell.language.question import Question, parse_question
from citewell.language.replies import OPENING_VERDICT, verdict_of
from citewell.language.restating import restated
from citewell.language.words import AUXILIARIES, WH_WORDS, counted, sentence_spans, stems, words
from citewell.unicode import well_formed

_LONGEST_FRAGMENT = 4
_LIST_MARK = re.compile(r"^(?:[-*•#>|]+|\d{1,2}[.)])\s+")
_IDS = re.compile(r"\s*[\[(]s\d+(?:, ?s\d+)*[\])]")


@answerer("written")
def propose(task: Task) -> list[Candidate]:
    assert task.writer
    written = task.writer.draft(task.asked, task.material, task.failures, task.missing, task.brief)
    writing = written.writing
    opening = writing.claims[0].text if writing.claims else ""
    yes_no = verdict_of(opening) if writing.yes_no == "neither" else writing.yes_no
    return [
        Candidate(
            "written",
            claims=[],
            group="written",
            yes_no=yes_no if _may_take_a_verdict(task.asked) else None,
            draft=draft_of(task.question, written, task.asked),
            layout=writing.layout,
            remark=counted(len(writing.claims), "claim"),
        )
    ]


def draft_of(question: Question, written: Written, asked: str = "") -> Draft:
    writing, text = written
    calculator = Calculator(writing.calculations if isinstance(writing, CalculatedWriting) else [], text, asked)
    claims = [cited for claim in writing.claims if (cited := _cited(claim, written, calculator))]
    # "30 days" is in the passage whatever it is said of, so it is checked as the answer to the question.
    if len(claims) == 1 and question.shape == "value" and _is_a_fragment(bare := claims[0].claim.bare, question):
        claims = [claims[0]._replace(claim=claims[0].claim._replace(statement=restated(question, bare.rstrip("."))))]
    return Draft(claims, text, writing.missing, conflict_in(text, writing.conflict))


def _may_take_a_verdict(asked: str) -> bool:
    """ "Do you …? If so, how?" takes one, though its last question does not."""
    questions = [parse_question(asked[slice(*span)]) for span in sentence_spans(asked, 0, len(asked))]
    opens_with_wh = WH_WORDS & set(words(parse_question(asked).clause)[:1])
    return not opens_with_wh or any(
        each.shape == "yes_no" and words(each.clause)[0] in AUXILIARIES for each in questions
    )


def _is_a_fragment(claim: str, question: Question) -> bool:
    return len(words(claim)) <= _LONGEST_FRAGMENT and not stems(claim) & stems(question.text)


def _cited(claim: WrittenClaim, written: Written, calculator: Calculator) -> CitedClaim | None:
    sentences = written.text.sentences
    if not (text := _tidied(claim.text)):
        return None
    if unknown := [name for name in claim.sentences if name not in sentences]:
        return CitedClaim(_assertion(text), [], flaw=f"there is no sentence {unknown[0][:20]}")
    try:
        results = {number: calculator.result(int(number)) for number in RESULT.findall(text)}
    except CalculationError as exc:
        return CitedClaim(_assertion(text), [], flaw=f"its calculation failed: {exc}")
    quotes = [sentences[name] for name in claim.sentences] + [each for one in results.values() for each in one.quotes]
    return CitedClaim(
        _assertion(RESULT.sub(lambda found: results[found[1]].worked.bare, text)),
        _in_order(quotes),
        working="; ".join(dict.fromkeys(step for result in results.values() for step in result.steps)),
    )


def _tidied(typed: str) -> str:
    """Without a list's mark, a verdict, or words that only frame it. Code keeps its lines."""
    text = _LIST_MARK.sub("", _IDS.sub("", well_formed(typed)).strip())
    text = text[verdict.end() :] if (verdict := OPENING_VERDICT.match(text)) else text
    if "`" not in text:
        text = " ".join(text.split())
        sentences = [text[start:end] for start, end in sentence_spans(text, 0, len(text))]
        kept = (each if words(bare := asserted(each)) == words(each) else bare for each in sentences)
        text = " ".join(filter(None, kept))
    if not (text := text.rstrip(":;, ")):
        return ""
    text = text[0].upper() + text[1:] if text.split()[0].isalpha() and text.split()[0].islower() else text
    return text if text.rstrip("\"'”’)")[-1:] in ".!?。" or text.endswith("```") else f"{text}."


def _assertion(text: str) -> Assertion:
    return Assertion(text, (0, len(text)), text, text)


def _in_order(quotes: Sequence[Excerpt]) -> list[Excerpt]:
    distinct = {(each.version, each.start): each for each in quotes}
    versions = [each.version for each in quotes]
    return sorted(distinct.values(), key=lambda each: (versions.index(each.version), each.start))
