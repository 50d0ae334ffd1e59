"""The tutor with no chat model: the student's intent from their words, and study notes in the documents' own."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from citewell.answerers.candidate import QuotedClaim
from citewell.documents.excerpt import Excerpt
from citewell.domain import Citation, Claim
from citewell.evidence.applies import Inquiry
from citewell.evidence.statements import Statement, statements_in
from citewell.language.question import Question
from citewell.language.words import content_words, stem, stems
from citewell.lesson import Help, Intent, Level
from citewell.tutor.definitions import definitions_in
from citewell.tutor.topics import Topic

Name = TypeVar("Name")

_PASSAGES = 3
_MOST_SENTENCES = 16

_LEVELS: dict[Level, str] = {
    "beginner": r"like I.?m|simpl[ey]|plain (?:terms|words|english)|beginner|new to|basics?|eli5",
    "advanced": r"rigorous\w*|prove|proof|derive|derivation|formally|in depth|advanced",
}
_HELPS: dict[Help, str] = {
    "comparison": r"differ\w*|compare\w*|versus|vs",
    "debugging": r"bug|traceback|exception|(?:not|n.t) work\w*",
    "problem": r"solve|calculate|compute",
}
_EXAMPLE_OPENS = re.compile(
    r"\W*(?:for (?:example|instance)|(?:an? |worked |as an )?example|e\.g|suppose|imagine)\b", re.I
)
_EXAMPLE_WITHIN = re.compile(r"\b(?:for (?:example|instance)|e\.g\.|such as)", re.IGNORECASE)


class Notes(NamedTuple):
    """`unmentioned` are the topic's words that the notes lack."""

    definition: Claim | None
    explanation: list[Claim]
    examples: list[Claim]
    unmentioned: list[str]


def read_intent(typed: str, question: Question) -> Intent:
    level: Level | None = _cued(_LEVELS, typed)
    cued: Help | None = _cued(_HELPS, typed)
    by_shape: dict[str, Help] = {"definition": "definition", "steps": "procedure"}
    subject = question.term or " ".join(dict.fromkeys(content_words(question.text)))
    return Intent(
        subject=subject[:100], level=level or "intermediate", help=cued or by_shape.get(question.shape, "concept")
    )


def take_notes(question: Question, topic: Topic, shown: Sequence[Citation] = ()) -> Notes:
    """What the student was `shown` before is left out, and further passages take its place."""

    def is_new(quote: Excerpt) -> bool:
        return not any(each.version == quote.version and each.start <= quote.start < each.end for each in shown)

    covering = [each for each in topic.passages if any(map(is_new, each.statements()))]
    if not (chosen := covering[:_PASSAGES]):
        return Notes(None, [], [], [])
    inquiry = Inquiry(replace(question, shape="steps"), covering)  # as in steps, a blank is the student's to fill in
    found = definitions_in(Question(question.text, "", "definition", term=topic.name), covering) if topic.name else []
    defined = [QuotedClaim(text, [quote]) for quote, text in found if is_new(quote) and not inquiry.objection(quote)]
    statements = [each for each in statements_in(chosen) if _bears_on(each, stems(topic.name)) and is_new(each.quote)]
    statements = [each for each in statements if not replace(inquiry, claim=question.text).objection(each.quote)]
    examples = [each for each in _examples(statements_in(covering)) if is_new(each.quote)]
    taken = {each.quote for each in examples}
    if defined:
        taken |= {*defined[0].quotes[0].statements()}
    body = [each for each in statements if each.quote not in taken][:_MOST_SENTENCES]
    if not (body or defined or shown):
        body, examples = examples, []
    said = stems(" ".join(passage.with_topic for passage in chosen))
    return Notes(
        defined[0].as_claim() if defined else None,
        _as_claims(body),
        _as_claims(examples or [each for each in body if _EXAMPLE_WITHIN.search(each.text)]),
        [word for word in content_words(topic.name) if stem(word) not in said],
    )


def _cued(cues: Mapping[Name, str], typed: str) -> Name | None:
    return next((name for name, cue in cues.items() if re.search(rf"\b(?:{cue})\b", typed, re.IGNORECASE)), None)


def _bears_on(statement: Statement, wanted: set[str]) -> bool:
    """A passage may also hold its neighbours, as in a glossary. Their paragraphs do not name the topic."""
    excerpt = statement.quote
    block = excerpt.outline.blocks[excerpt.block]
    is_named_alone = wanted <= stems(excerpt.whole.with_topic) and wanted
    return not is_named_alone or bool(wanted & stems(excerpt.narrowed((block.start, block.end)).with_topic))


def _examples(statements: Sequence[Statement]) -> list[Statement]:
    """An example runs from its opening words to the end of its paragraph or list, or fills its section."""
    found: list[Statement] = []
    for before, each in zip([None, *statements], statements, strict=False):
        goes_on = (
            found
            and before is found[-1]
            and (before.quote.key, before.quote.block) == (each.quote.key, each.quote.block)
        )
        is_announced = any(re.search(r"\bexamples?\b", text, re.IGNORECASE) for text in each.setting)
        if goes_on or is_announced or each.quote.kind == "code" or _EXAMPLE_OPENS.match(each.text):
            found.append(each)
    return found[:_MOST_SENTENCES]


def _as_claims(statements: Sequence[Statement]) -> list[Claim]:
    """Statements that follow each other are one quote, which keeps a list's numbers."""
    runs: list[Excerpt] = []
    for quote in (each.quote for each in statements):
        if (
            runs
            and runs[-1].key == quote.key
            and "code" not in (runs[-1].kind, quote.kind)
            and not re.search(r"\w{3}", quote.outline.text[runs[-1].end : quote.start])
        ):
            runs[-1] = quote.narrowed((runs[-1].start, quote.end))
        else:
            runs.append(quote)
    claims, quoted = [], list[Citation]()
    for run in runs:
        citations = run.citations()
        # A lead-in may carry a negation, so it comes along unless the notes have just had it.
        citations = [each for each in citations if not any(_holds(other, each) for other in quoted)] or citations[-1:]
        quoted += citations
        last = f"```\n{run.code}\n```" if run.kind == "code" else citations[-1].quote
        claims.append(Claim(text="\n".join([*(each.quote for each in citations[:-1]), last]), citations=citations))
    return claims


def _holds(whole: Citation, part: Citation) -> bool:
    return whole.version == part.version and whole.start <= part.start and part.end <= whole.end
