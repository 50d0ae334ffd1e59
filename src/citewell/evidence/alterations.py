"""The checks on a written claim that no model can overrule: nothing changed, nothing denied, nothing added."""

import re
from collections.abc import Sequence

from citewell.documents.excerpt import Excerpt
from citewell.documents.numbered import marker_of
from citewell.domain import YesNo
from citewell.evidence.claims import Assertion
from citewell.evidence.finding import Evidence, EvidenceFinder
from citewell.evidence.particulars import changed_particular
from citewell.evidence.statements import Statement, premise_of
from citewell.language.question import Question
from citewell.language.restating import restated
from citewell.language.words import content_words, denies, stem, stems
from citewell.models.local import Checker, Inference, LocalModels

SILENT_ON, DENIED_BY_QUOTES = "its quotes say nothing of", "its quotes say otherwise"

# In log-odds.
_SURELY_ENTAILED, _ENTAILED, _DOUBTED, _NOT_ENTAILED, _DENIED = 2.0, 1.0, -1.0, -2.0, 2.0
_SAME_WORDS, _NEARLY_THE_SAME_WORDS, _ALL_THE_SAME_WORDS = 0.6, 0.8, 0.9
_ALIKE, _CLEAR_LAG = 0.5, 0.4
_LONGEST_PREMISE, _TRIED_ALONE = 1_500, 3
_EXCEPTION = re.compile(r"\b(?:unless|without|except|only|if|but|other than|until|before|will|plans?|should|may be)\b")
_CLAUSE_BREAK = re.compile(
    r"[,;:()]\s|\s[(–—]|[.!]\s|\b(?:and|but|or|plus|because|since|which|who|unless|if|so|while|when|after|before|with"
    r"|without|including|provided|except|as (?:well|long) as)\b"
)


def alteration(
    models: LocalModels, claim: Assertion, quotes: Sequence[Excerpt], statements: Sequence[Statement], working: str = ""
) -> str | None:
    """What the claim plainly gets wrong about its quotes, which read as `statements`. `working` is a calculation's."""
    source, said = " ".join([premise_of(statements), working, *dict.fromkeys(map(_setting_of, quotes))]), claim.bare
    if changed := changed_particular(said, source, models.checker, is_calculated=bool(working)):
        return changed
    finder = EvidenceFinder(models.embedder, statements)
    evidence = finder.find(claim.statement)
    assert evidence
    new = _new_words(said, evidence, source)
    if working:  # the checker cannot follow a calculation
        return "its quotes deny nothing" if denies(said) and not denies(source) else _new_clause(said, new)
    inference = _best_inference(models, claim.statement, evidence, statements)
    is_denied = _is_plainly_denied(claim.statement, evidence, inference)
    is_added = new and inference.entails < _NOT_ENTAILED
    if not (is_denied or is_added) or _is_entailed_by_one(models, claim.statement, finder, statements):
        return None
    return DENIED_BY_QUOTES if is_denied else f'{SILENT_ON} "{", ".join(new)}"'


def denial(models: LocalModels, claim: str, statements: Sequence[Statement]) -> bool:
    """Whether the statements plainly say otherwise."""
    finder = EvidenceFinder(models.embedder, statements)
    evidence = finder.find(claim)
    assert evidence
    is_denied = _is_plainly_denied(claim, evidence, _best_inference(models, claim, evidence, statements))
    return is_denied and not _is_entailed_by_one(models, claim, finder, statements)


def belies(checker: Checker, question: Question, verdict: YesNo, claims: Sequence[str]) -> bool:
    """Whether an answer's only claim is the opposite of its verdict, in the question's words and with no exception."""
    said = " ".join(claims)
    if len(claims) > 1 or question.shape != "yes_no" or denies(question.text) or _EXCEPTION.search(said):
        return False
    if not stems(question.clause) <= stems(said) or denies(said) != (verdict == "yes"):
        return False
    inference = checker.infer(said, restated(question))
    return (inference.contradicts if verdict == "yes" else inference.entails) > _DENIED


def _is_entailed_by_one(
    models: LocalModels, claim: str, finder: EvidenceFinder, statements: Sequence[Statement]
) -> bool:
    """Beside sentences that look alike, such as the steps of a list, the checker loses sight of the right one."""
    closest = [statements[at] for at in finder.closest(claim)[:_TRIED_ALONE]] if len(statements) > 1 else []
    return any(models.checker.infer(premise_of([each]), claim).entails > _SURELY_ENTAILED for each in closest)


def _is_plainly_denied(claim: str, evidence: Evidence, inference: Inference) -> bool:
    """The checker also "contradicts" what is only unrelated, so the words must match too."""
    if inference.entails > _ENTAILED:
        return False
    said = evidence.share_said(together=True)
    is_flipped = denies(claim) != denies(premise_of(evidence.statements)) and said > _NEARLY_THE_SAME_WORDS
    is_reshuffled = evidence.figure_lag > _CLEAR_LAG or (said > _ALL_THE_SAME_WORDS and inference.entails < _DOUBTED)
    return said > _SAME_WORDS and inference.contradicts > (0 if is_flipped or is_reshuffled else _DENIED)


def _best_inference(models: LocalModels, claim: str, evidence: Evidence, statements: Sequence[Statement]) -> Inference:
    premises = premise_of(evidence.statements), premise_of(statements)[:_LONGEST_PREMISE]
    found = [models.checker.infer(premises[0], claim)]
    if found[0].entails <= _ENTAILED and premises[1] != premises[0]:
        found.append(models.checker.infer(premises[1], claim))
    return Inference(max(each.entails for each in found), min(each.contradicts for each in found))


def _new_words(claim: str, evidence: Evidence, source: str) -> list[str]:
    """Those that the quotes lack, even in other forms or as synonyms."""
    alike = {stem(word) for word, row in zip(evidence.words, evidence.matches, strict=True) if row[2] > _ALIKE}
    known = stems(source) | alike
    return [word for word in dict.fromkeys(content_words(claim)) if stem(word) not in known]


def _new_clause(claim: str, new: Sequence[str]) -> str | None:
    for clause in _CLAUSE_BREAK.split(claim):
        own = content_words(clause)
        if 2 * sum(word in new for word in own) > max(len(own), 2):
            return f'its quotes do not say "{clause.strip(" .")}"'
    return None


def _setting_of(quote: Excerpt) -> str:
    """A claim may name the document, the section and the clause that it comes from."""
    return "; ".join([quote.source, *quote.headings, marker_of(quote)])
