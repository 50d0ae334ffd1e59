"""Drafts the sentence that defines a term."""

import re
from collections.abc import Sequence

from citewell.answerers.candidate import Draft
from citewell.documents.lexicon import defined_acronyms
from citewell.documents.passages import Excerpt
from citewell.language.question import Question
from citewell.language.words import stems
from citewell.retrieval.search import Hit

_DEFINING = re.compile(
    r"(?P<term>.{1,80}?)(?:(?P<label>\s*:(?=\s)|\s+[-–—]\s|\.$)"
    r"|[\"”']?,?\s+(?:(?P<verb>means|shall mean|refers? to|denotes"
    r"|stands for|(?:is|are) defined as)"
    r"|(?:is|are|was|were) (?:an?|the|any|when|where|those|one|\w+ \w+ (?:that|which|who))))(?:\b|\s|$)",
    re.IGNORECASE,
)
_LONGEST_ENTRY = 3000
_ACRONYM_IN_BRACKETS = re.compile(r"\(([^()]{1,60})\)")


def draft_definitions(question: Question, hits: Sequence[Hit]) -> list[Draft]:
    """Drafts from sentences that have the form of a definition of this very term."""
    wanted = _names(question.term)
    wants_long_form = "stand for" in question.clause.lower()
    definitions, long_forms = list[Draft](), list[Draft]()
    for hit in hits:
        for statement in hit.excerpt.statements():
            sentence = statement.sentence
            for acronym, phrase in defined_acronyms(sentence):
                if stems(acronym) in wanted and stems(question.term) != stems(phrase):
                    long_forms.append(
                        Draft(
                            "passage", hit, statement, phrase if wants_long_form else sentence, signals={"defines": 1}
                        )
                    )
            found = _DEFINING.match(sentence)
            if (
                found
                and (found["label"] or found["verb"] or not wants_long_form)
                and any(name in wanted for name in _names(found["term"]))
            ):
                whole = _with_the_rest(statement) if found["label"] else statement
                text = whole.sentence
                if len(text) > found.end() + 3:
                    draft = Draft("passage", hit, whole, text, signals={"defines": 1})
                    definitions.insert(0 if found["label"] or found["verb"] else len(definitions), draft)
    return (long_forms + definitions if wants_long_form else definitions + long_forms)[:1]


def _names(term: str) -> list[set[str]]:
    """ "Long form (LF)" goes by two names."""
    return [name for part in _ACRONYM_IN_BRACKETS.split(term) if (name := stems(part))]


def _with_the_rest(statement: Excerpt) -> Excerpt:
    """A glossary entry runs to the end of its paragraph, and through any list that it announces."""
    outline, index = statement.outline, statement.block
    last = outline.descendants(index)[-1] if outline.announces(index) and outline.children(index) else index
    end = outline.blocks[last].end
    return statement.narrowed((statement.start, end)) if end - statement.start <= _LONGEST_ENTRY else statement
