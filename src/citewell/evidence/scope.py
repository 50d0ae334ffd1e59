"""Whether a passage is about a sibling of the thing asked about, as annual leave is of sick leave."""

from collections.abc import Iterable
from typing import NamedTuple

from citewell.documents.passages import Excerpt
from citewell.language.question import Question
from citewell.language.words import content_words, stem, stems, word_set

# "Laptop policy" and "Security policy" are no siblings: one may well cover the other's subject.
_KINDS_OF_TEXT = word_set(
    """policy policies standard standards procedure procedures process guide guidelines handbook manual runbook
    rules requirements controls management overview summary notes information questions faq"""
)


class Heading(NamedTuple):
    """The stems of a heading's first word, which narrows its subject, and of the rest."""

    qualifier: str
    subject: tuple[str, ...]


def qualified_headings(passages: Iterable[Excerpt]) -> set[Heading]:
    names = {name for passage in passages for name in passage.topic.split(", ")}
    stemmed = ([stem(word) for word in content_words(name) if word not in _KINDS_OF_TEXT] for name in names)
    return {Heading(parts[0], tuple(parts[1:])) for parts in stemmed if len(parts) > 1}


def is_about_a_sibling(question: Question, passage: Excerpt, others: set[Heading]) -> bool:
    """Whether another heading is this one but for one qualifier, which the question has and the passage lacks.

    The checker takes "Staging backups: databases are backed up weekly" for proof about production.
    """
    asked = stems(question.text)
    lacked = asked - stems(passage.with_topic)
    own = {heading.subject for heading in qualified_headings([passage]) if heading.qualifier not in asked}
    return any(other.subject in own and other.qualifier in lacked for other in others)
