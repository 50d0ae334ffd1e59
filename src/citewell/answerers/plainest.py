"""The checker reads a sentence under its heading, so its favourite may say little as a quote alone."""

from collections.abc import Sequence

from citewell.answerers.assurance import Candidate, usable
from citewell.evidence.statements import Statement, premise_of
from citewell.language.question import Question
from citewell.language.statements import restated
from citewell.language.words import denies
from citewell.models.local import LocalModels
from citewell.retrieval.ranking import match_texts

_CLEARLY_CLOSER = 3.0


def with_plainest(
    models: LocalModels, question: Question, candidates: Sequence[Candidate], quotes: Sequence[Statement]
) -> Sequence[Statement]:
    """The quotes of a "Yes", after any sentence whose own words are clearly closer to the question."""
    offered, claim = usable(candidates), restated(question)
    alone = match_texts(models, question.text, [each.statement.text for each in offered])
    merits = {each.statement: each.match.merit + own.merit for each, own in zip(offered, alone, strict=True)}
    plainest = max(merits, key=merits.__getitem__)
    if any(merits[plainest] < merits[quote] + _CLEARLY_CLOSER for quote in quotes):
        return quotes
    if denies(plainest.excerpt.plain) != denies(claim):
        return quotes
    return quotes if models.checker.infer(premise_of([plainest]), claim).contradicts > 0 else [plainest, *quotes]
