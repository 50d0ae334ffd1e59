"""Restates a question as a statement, which the checker can judge."""

import re

from citewell.language.grammar import BE, opens_predicate, predicate_start, statement
from citewell.language.question import Question, parse_question
from citewell.language.words import AUXILIARIES, PREPOSITIONS, PRONOUNS, WH_WORDS, as_sentence, words


def restated(question: Question, answer: str = "") -> str:
    """The statement that is true if `answer` is right or, for a yes/no question, if the answer is yes."""
    tokens = question.clause.split()
    lowered = [token.lower() for token in tokens]
    if question.shape == "yes_no":
        said = statement(lowered[0], tokens[1:]) if lowered[0] in AUXILIARIES else tokens
    else:
        said = _with_answer(tokens, lowered, answer)
    sentence = " ".join(said)
    return sentence[:1].upper() + sentence[1:] + "."


def negated(question: Question) -> str:
    """The statement that is true if the answer to a yes/no question is no."""
    auxiliary, *rest = question.clause.split()
    if auxiliary.lower() not in AUXILIARIES:
        return f"It is not true that {question.clause}."
    split = predicate_start(auxiliary.lower(), rest)
    return " ".join([*rest[:split], auxiliary.lower(), "not", *rest[split:]]) + "."


def claim_of(posed: str) -> str:
    """What a "Yes" affirms, to a document's own question or to a statement on a form."""
    posed = re.sub(r"^Q\w*[:.] ", "", posed).rstrip(": ")
    question = parse_question(posed)
    return restated(question) if question.shape == "yes_no" else as_sentence(posed.rstrip("?"))


def _with_answer(tokens: list[str], lowered: list[str], answer: str) -> list[str]:
    at = next((index for index, word in enumerate(lowered) if word in WH_WORDS), None)
    if at is None:
        return [*tokens, "is", answer]
    verb = next((index for index in range(at + 1, len(tokens)) if lowered[index] in AUXILIARIES), None)
    fronted = at == 0 or (at == 1 and lowered[0] in PREPOSITIONS)
    # In "who said that it was late?" the auxiliary belongs to another clause.
    if not fronted or verb is None or verb > 6 or {"that", "the", "a"} & set(lowered[at + 1 : verb][:2]):
        return [*tokens[:at], answer, *tokens[_after_question_words(lowered, at, answer) :]]
    auxiliary, rest = lowered[verb], tokens[verb + 1 :]
    if at == 0 and lowered[0] in ("what", "which", "who") and _lacks_subject(auxiliary, rest):
        return [answer, *tokens[verb:]]
    link = lowered[:at] or {"where": ["in"], "when": ["in"], "why": ["because of"]}.get(lowered[0], [])
    if answer.split()[0].lower() in PREPOSITIONS | {"because", "every"}:
        link = []
    if lowered[at + 1] in ("year", "century", "decade", "month") and not link:
        link = ["in"]
    if rest and rest[-1].lower() in PREPOSITIONS:
        link = []
    counted = tokens[at + 2 : verb] if lowered[at + 1] == "many" and len(answer.split()) == 1 else []
    return [*statement(auxiliary, rest), *link, answer, *counted]


def _after_question_words(lowered: list[str], at: int, answer: str) -> int:
    """Where the words that the answer stands for end, as in "what kind of" or "how many"."""
    following = lowered[at + 1 : at + 3]
    if following[1:] == ["of"] and following[0] in ("kind", "type", "sort", "kinds", "types"):
        return at + 3
    is_named = bool(following) and following[0] in [*words(answer), "year", "date"]
    return at + (2 if lowered[at] == "how" or is_named else 1)


def _lacks_subject(auxiliary: str, rest: list[str]) -> bool:
    """Whether the question word is itself the subject, as in "Who can approve it?"."""
    first = rest[0].lower() if rest else ""
    if first in PRONOUNS or (rest and rest[-1].lower() in PREPOSITIONS):
        return False
    if auxiliary in BE or auxiliary in ("has", "have", "had"):
        return (
            opens_predicate(auxiliary, first)
            or first.endswith("ing")
            or first in PREPOSITIONS | {"not"}
            or len(rest) > 6
        )
    return auxiliary not in ("do", "does", "did") and first not in ("the", "a", "an", "my", "our", "your")
