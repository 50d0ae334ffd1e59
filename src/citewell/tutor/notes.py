"""The tutor with no chat model: the student's intent from their words, and study notes in the documents' own."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

from citewell.answerers.definitions import draft_definitions
from citewell.domain import Citation, Claim
from citewell.evidence.statements import Statement, statements_in
from citewell.language.question import Question
from citewell.language.words import content_words, stem, stems, word_set
from citewell.lesson import Help, Intent, Level
from citewell.retrieval.search import Hit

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


def take_notes(question: Question, hits: Sequence[Hit]) -> Notes:
    """`hits` come best first. Those that only share a word with the question give no notes."""
    wanted = _topic_words(question)
    covering = [hit for hit in hits if _covers(hit, {*map(stem, wanted)})]
    chosen = [hit for hit in covering if hit.merit > covering[0].merit - _FAR_BEHIND][:_PASSAGES]
    if not chosen:
        return Notes(None, [], [], [])
    term = question.term or " ".join(wanted)
    defined = draft_definitions(Question(question.text, "", "definition", term=term), covering)
    statements = [each for each in statements_in(chosen) if _bears_on(each, {*map(stem, wanted)})]
    examples = _examples(statements_in([*chosen, *(hit for hit in hits if _illustrates(hit, chosen, covering))]))
    taken = {(each.hit.version, each.span) for each in examples}
    if defined:
        taken |= {(defined[0].hit.version, (each.start, each.end)) for each in defined[0].evidence.statements()}
    body = [each for each in statements if (each.hit.version, each.span) not in taken][:_MOST_SENTENCES]
    if not (body or defined):
        body, examples = examples, []
    said = stems(" ".join(hit.excerpt.with_topic for hit in chosen))
    return Notes(
        defined[0].claim() if defined and statements_in([defined[0].hit]) else None,
        _as_claims(body),
        _as_claims(examples or [each for each in body if _EXAMPLE_WITHIN.search(each.text)]),
        [word for word in wanted if stem(word) not in said],
    )


def _cued(cues: Mapping[Name, str], typed: str) -> Name | None:
    return next((name for name, cue in cues.items() if re.search(rf"\b(?:{cue})\b", typed, re.IGNORECASE)), None)


def _topic_words(question: Question) -> list[str]:
    found = [*dict.fromkeys(content_words(question.text))]
    return [word for word in found if stem(word) not in _VAGUE] or found


def _covers(hit: Hit, wanted: set[str]) -> bool:
    """A short topic must be named whole: a passage on leave is not one on parental leave."""
    missing = wanted - stems(hit.excerpt.with_topic)
    if not missing:
        return hit.logit > 0 or hit.cosine > _ON_TOPIC_COSINE
    return hit.logit > 0 and len(wanted) >= _FEW_WORDS and 2 * len(missing) <= len(wanted)


def _bears_on(statement: Statement, wanted: set[str]) -> bool:
    """A passage may also hold its neighbours, as in a glossary. Their paragraphs do not name the topic."""
    excerpt = statement.excerpt
    block = excerpt.outline.blocks[excerpt.block]
    return bool(wanted & stems(excerpt.narrowed((block.start, block.end)).with_topic))


def _illustrates(hit: Hit, chosen: Sequence[Hit], covering: Sequence[Hit]) -> bool:
    """Whether a further passage may hold an example: it is on the topic, or in a section that was quoted."""
    headings = _headings(hit)
    return hit not in chosen and (
        hit in covering
        or any(
            each.version == hit.version and _headings(each) in (headings, headings[:-1]) for each in chosen if headings
        )
    )


def _headings(hit: Hit) -> tuple[str, ...]:
    return hit.excerpt.outline.blocks[hit.excerpt.block].headings


def _examples(statements: Sequence[Statement]) -> list[Statement]:
    """An example runs from its opening words to the end of its paragraph or list, or fills its section."""
    found: list[Statement] = []
    for before, each in zip([None, *statements], statements, strict=False):
        block = each.excerpt.outline.blocks[each.excerpt.block]
        goes_on = (
            found and before is found[-1] and before.hit is each.hit and before.excerpt.block == each.excerpt.block
        )
        is_announced = any(re.search(r"\bexamples?\b", text, re.IGNORECASE) for text in each.setting)
        if goes_on or is_announced or block.kind == "code" or _EXAMPLE_OPENS.match(each.text):
            found.append(each)
    return found[:_MOST_SENTENCES]


def _as_claims(statements: Sequence[Statement]) -> list[Claim]:
    """Statements that follow each other are one quote, which keeps a list's numbers."""
    runs: list[list[Statement]] = []
    for each in statements:
        last = runs[-1][-1] if runs else None
        is_next = (
            last
            and last.hit is each.hit
            and not re.search(r"\w{3}", each.excerpt.outline.text[last.span[1] : each.span[0]])
        )
        runs[-1:] = [runs[-1] + [each]] if is_next else [*runs[-1:], [each]]
    claims, quoted = [], list[Citation]()
    for first, *_, last in ([run[0], *run] for run in runs):
        citations = [first.hit.cite(*span) for span in (*first.lead_ins, (first.span[0], last.span[1]))]
        # A lead-in may carry a negation, so it comes along unless the notes have just had it.
        citations = [each for each in citations if not any(_holds(other, each) for other in quoted)] or citations[-1:]
        quoted += citations
        claims.append(Claim(text="\n".join(each.quote for each in citations), citations=citations))
    return claims


def _holds(whole: Citation, part: Citation) -> bool:
    return whole.version == part.version and whole.start <= part.start and part.end <= whole.end
