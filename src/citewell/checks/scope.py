"""Whether a passage is about a sibling of the thing asked about, as annual leave is of sick leave."""

from collections.abc import Sequence

from citewell.documents.passages import Excerpt
from citewell.english import content_words, stem, stems, word_set
from citewell.questions.question import Question

# "Laptop policy" and "Security policy" are no siblings: one may well cover the other's subject.
_KINDS_OF_TEXT = word_set(
    """policy policies standard standards procedure procedures process guide guidelines handbook manual runbook
    rules requirements controls management overview summary notes information questions faq"""
)


def is_about_a_sibling(question: Question, passage: Excerpt, others: Sequence[Excerpt]) -> bool:
    """Whether another heading is this one but for one qualifier, which the question has and the passage lacks.

    The checker takes "Staging backups: databases are backed up weekly" for proof about production.
    """
    asked = stems(question.text)
    lacked = asked - stems(passage.with_topic)
    own = {subject for subject, qualifier in _qualified(passage) if qualifier not in asked}
    return any(subject in own and qualifier in lacked for other in others for subject, qualifier in _qualified(other))


def _qualified(passage: Excerpt) -> list[tuple[tuple[str, ...], str]]:
    """For each heading of two words or more, the stems of its subject and of the first word, which narrows it."""
    headings = [
        [stem(word) for word in content_words(heading) if word not in _KINDS_OF_TEXT]
        for heading in passage.topic.split(", ")
    ]
    return [(tuple(heading[1:]), heading[0]) for heading in headings if len(heading) > 1]
