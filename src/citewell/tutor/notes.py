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
from citewell.language.words import content_words, stem, stems, word_set
from citewell.lesson import Help, Intent, Level
from citewell.tutor.definitions import definitions_in

Name = TypeVar("Name")

_PASSAGES = 3
_MOST_SENTENCES = 16
_FAR_BEHIND = 6.0
_FEW_WORDS = 3
_ON_TOPIC_COSINE = 0.3

_REQUEST = re.compile(
    r"\b(?:(?:can|could|would) you |please )*(?:explain(?: to me)?|describe|teach me(?: about)?|tell me about"
    r"|help me (?:(?:to )?understand|with)|I(?: still)? (?:do not|don.?t) (?:understand|get)"
    r"|I.?m (?:confused|stuck) (?:about|by|on)|I need help with)\b:? ?",
    re.IGNORECASE,
)
_MANNER = re.compile(
    r"\b(?:like I.?m \w+|(?:in )?(?:simple|plain) (?:terms|words|english)|simply|in (?:detail|depth)"
    r"|for (?:a )?beginners?|rigorously|step by step|with an example|please)\b",
    re.IGNORECASE,
)
_LEVELS: dict[Level, str] = {
    "beginner": r"like I.?m|simpl[ey]|plain (?:terms|words|english)|beginner|new to|basics?|eli5",
    "advanced": r"rigorous\w*|prove|proof|derive|derivation|formally|in depth|advanced",
}
_HELPS: dict[Help, str] = {
    "comparison": r"differ\w*|compare\w*|versus|vs",
    "debugging": r"bug|traceback|exception|(?:not|n.t) work\w*",
    "problem": r"solve|calculate|compute",
}
_VAGUE = frozenset(
    map(
        stem,
        word_set(
            "work mean happen difference compare need use thing rule policy concept idea "
            "important matter useful purpose"
        ),
    )
)
_EXAMPLE_OPENS = re.compile(
    r"\W*(?:for (?:example|instance)|(?:an? |worked |as an )?example|e\.g|suppose|imagine)\b", re.I
)
_EXAMPLE_WITHIN = re.compile(r"\b(?:for (?:example|instance)|e\.g\.|such as)", re.IGNORECASE)


class Notes(NamedTuple):
    """`unmentioned` are the question's words that the notes lack."""

    definition: Claim | None
    explanation: list[Claim]
    examples: list[Claim]
    unmentioned: list[str]


def without_request(question: str) -> str:
    """What asks, without words such as "Please explain", which no passage would have."""
    sentences = re.findall(r"[^\n]+?(?:[.?!]+(?=\s|$)|$)", question, re.MULTILINE)
    asking = [each for each in sentences if _REQUEST.search(each) or each.endswith("?")]
    for candidate in " ".join(asking), question:
        topic = " ".join(_MANNER.sub("", _REQUEST.sub("", candidate)).split())
        if stems(topic) - _VAGUE:
            return re.sub(r"[\s,]+(?=[?.!]*$)", "", topic)
    return " ".join(question.split())


def read_intent(typed: str, question: Question) -> Intent:
    level: Level | None = _cued(_LEVELS, typed)
    cued: Help | None = _cued(_HELPS, typed)
    by_shape: dict[str, Help] = {"definition": "definition", "steps": "procedure"}
    subject = question.term or " ".join(_topic_words(question))
    return Intent(
        subject=subject[:100], level=level or "intermediate", help=cued or by_shape.get(question.shape, "concept")
    )


def take_notes(question: Question, passages: Sequence[Excerpt]) -> Notes:
    """`passages` come best first. Those that only share a word with the question give no notes."""
    wanted = _topic_words(question)
    inquiry = Inquiry(replace(question, shape="steps"), passages)  # as in steps, a blank is the student's to fill in
    covering = [passage for passage in passages if _covers(passage, {*map(stem, wanted)})]
    chosen = [passage for passage in covering if passage.merit > covering[0].merit - _FAR_BEHIND][:_PASSAGES]
    if not chosen:
        return Notes(None, [], [], [])
    term = question.term or " ".join(wanted)
    found = definitions_in(Question(question.text, "", "definition", term=term), covering)
    defined = [QuotedClaim(text, [quote]) for quote, text in found if not inquiry.objection(quote)]
    statements = [each for each in statements_in(chosen) if _bears_on(each, {*map(stem, wanted)})]
    statements = [each for each in statements if not replace(inquiry, claim=question.text).objection(each.quote)]
    examples = _examples(
        statements_in([*chosen, *(passage for passage in passages if _illustrates(passage, chosen, covering))])
    )
    taken = {each.quote for each in examples}
    if defined:
        taken |= {*defined[0].quotes[0].statements()}
    body = [each for each in statements if each.quote not in taken][:_MOST_SENTENCES]
    if not (body or defined):
        body, examples = examples, []
    said = stems(" ".join(passage.with_topic for passage in chosen))
    return Notes(
        defined[0].as_claim() if defined else None,
        _as_claims(body),
        _as_claims(examples or [each for each in body if _EXAMPLE_WITHIN.search(each.text)]),
        [word for word in wanted if stem(word) not in said],
    )


def _cued(cues: Mapping[Name, str], typed: str) -> Name | None:
    return next((name for name, cue in cues.items() if re.search(rf"\b(?:{cue})\b", typed, re.IGNORECASE)), None)


def _topic_words(question: Question) -> list[str]:
    found = [*dict.fromkeys(content_words(question.text))]
    return [word for word in found if stem(word) not in _VAGUE] or found


def _covers(passage: Excerpt, wanted: set[str]) -> bool:
    """A short topic must be named whole: a passage on leave is not one on parental leave."""
    missing = wanted - stems(passage.with_topic)
    if not missing:
        return passage.logit > 0 or passage.cosine > _ON_TOPIC_COSINE
    return passage.logit > 0 and len(wanted) >= _FEW_WORDS and 2 * len(missing) <= len(wanted)


def _bears_on(statement: Statement, wanted: set[str]) -> bool:
    """A passage may also hold its neighbours, as in a glossary. Their paragraphs do not name the topic."""
    excerpt = statement.quote
    block = excerpt.outline.blocks[excerpt.block]
    return bool(wanted & stems(excerpt.narrowed((block.start, block.end)).with_topic))


def _illustrates(passage: Excerpt, chosen: Sequence[Excerpt], covering: Sequence[Excerpt]) -> bool:
    """Whether a further passage may hold an example: it is on the topic, or in a section that was quoted."""
    headings = passage.headings
    return passage not in chosen and (
        passage in covering
        or any(
            each.version == passage.version and each.headings in (headings, headings[:-1])
            for each in chosen
            if headings
        )
    )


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
            and not re.search(r"\w{3}", quote.outline.text[runs[-1].end : quote.start])
        ):
            runs[-1] = quote.narrowed((runs[-1].start, quote.end))
        else:
            runs.append(quote)
    claims, quoted = [], list[Citation]()
    for citations in (run.citations() for run in runs):
        # A lead-in may carry a negation, so it comes along unless the notes have just had it.
        citations = [each for each in citations if not any(_holds(other, each) for other in quoted)] or citations[-1:]
        quoted += citations
        claims.append(Claim(text="\n".join(each.quote for each in citations), citations=citations))
    return claims


def _holds(whole: Citation, part: Citation) -> bool:
    return whole.version == part.version and whole.start <= part.start and part.end <= whole.end
