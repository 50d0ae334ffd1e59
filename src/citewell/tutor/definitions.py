"""Finds the sentence that defines a term."""

import re
from collections.abc import Sequence

from citewell.documents.excerpt import Excerpt
from citewell.documents.lexicon import defined_acronyms
from citewell.language.question import Question
from citewell.language.words import stems
from citewell.retrieval.search import Searcher
from citewell.store.index import Index

_DEFINING = re.compile(
    r"(?P<term>.{1,80}?)(?:(?P<label>\s*:(?=\s)|\s+[-–—]\s|\.$)"
    r"|[\"”']?,?\s+(?:(?P<verb>means|shall mean|refers? to|denotes"
    r"|stands for|(?:is|are) defined as)"
    r"|(?:is|are|was|were) (?:an?|the|any|when|where|those|one|\w+ \w+ (?:that|which|who))))(?:\b|\s|$)",
    re.IGNORECASE,
)
_LONGEST_ENTRY = 3000
_ACRONYM_IN_BRACKETS = re.compile(r"\(([^()]{1,60})\)")


def definitions_in(question: Question, passages: Sequence[Excerpt]) -> list[tuple[Excerpt, str]]:
    """The best sentence and its words, if there is one that has the form of a definition of this very term."""
    wanted, wants_long_form = _names(question.term), "stand for" in question.clause.lower()
    definitions, long_forms = list[tuple[Excerpt, str]](), list[tuple[Excerpt, str]]()
    for quote in (sentence for passage in passages for sentence in passage.statements()):
        for acronym, phrase in defined_acronyms(quote.sentence):
            if stems(acronym) in wanted and stems(question.term) != stems(phrase):
                long_forms.append((quote, phrase if wants_long_form else quote.sentence))
        if (found := _DEFINING.match(quote.sentence)) and any(name in wanted for name in _names(found["term"])):
            whole, is_explicit = _with_the_rest(quote) if found["label"] else quote, found["label"] or found["verb"]
            if (is_explicit or not wants_long_form) and len(whole.sentence) > found.end() + 3:
                definitions.insert(0 if is_explicit else len(definitions), (whole, whole.sentence))
    ranked = long_forms + definitions if wants_long_form else definitions + long_forms
    return ranked[:1]


def definition_of(index: Index, searcher: Searcher, term: str) -> str | None:
    if not (stems(term) and index.has_documents()):
        return None
    with index.snapshot() as snapshot:
        found = definitions_in(Question(term, "", "definition", term=term), searcher.search(snapshot, term, 10))
    return found[0][1] if found else None


def _names(term: str) -> list[set[str]]:
    """ "Long form (LF)" goes by two names."""
    return [name for piece in _ACRONYM_IN_BRACKETS.split(term) if (name := stems(piece))]


def _with_the_rest(statement: Excerpt) -> Excerpt:
    """A glossary entry runs to the end of its paragraph, and through any list that it announces."""
    outline, index = statement.outline, statement.block
    last = outline.descendants(index)[-1] if outline.announces(index) and outline.children(index) else index
    end = outline.blocks[last].end
    return statement.narrowed((statement.start, end)) if end - statement.start <= _LONGEST_ENTRY else statement
