"""Restates a follow-up so that it stands alone."""

import re
from collections.abc import Sequence

from citewell.domain import Answer
from citewell.language.grammar import noun_phrase
from citewell.language.question import parse_question
from citewell.language.words import DETERMINERS, PREPOSITIONS, WH_WORDS, content_words, stems, words

_ELLIPSIS = re.compile(r"(?:(?:and |but |ok,? )?(?:what|how) about|and) (.+?)\W*", re.IGNORECASE)
_PRONOUN = re.compile(
    r"\b(?:[Ii]t|[Ii]ts|[Tt]hey|them|their|[Hh]e|[Ss]he|him|his|her|(?:that|this) one)\b(?!['’])"
    r"|\b(?:that|this|those|these)(?=\W*$| (?:\w+ed|include|cost|apply|mean|cover|take|for|be|have|come)\b)"
)
# The "it" of "is it safe to …" or "how long does it take to …" stands for nothing.
_EMPTY_IT = re.compile(r"\bit (?:\w+ ){1,2}(?:to|that|if|for \w+ to)\b", re.IGNORECASE)
_NAME = re.compile(r"(?<=\s)(?!I\b)[A-Z][\w-]*(?: [A-Z][\w-]*)*")
_TURNS_REPLAYED = 100


def restate(question: str, history: Sequence[Answer]) -> str | None:
    """The question with what it leaves out filled in from the last turn, or None if it needs nothing."""
    if not history:
        return None
    last = history[-1]
    if not words(earlier := last.interpreted_as or last.question):
        return None
    ellipsis = _ELLIPSIS.fullmatch(question)
    if ellipsis and not WH_WORDS & set(words(ellipsis[1])) and parse_question(ellipsis[1]).shape != "yes_no":
        return _with_new_subject(earlier.rstrip("?.! "), ellipsis[1]) + "?"
    asked = parse_question(earlier)
    topic = asked.term or noun_phrase(asked.clause)
    if not content_words(question) and len(words(question)) <= 3 and words(question)[:1] in _BARE_QUESTIONS:
        return f"{question.rstrip('?.! ')} {_after_question_word(asked.clause)}?"
    pronoun = _PRONOUN.search(question)
    if not pronoun or _EMPTY_IT.match(question, pronoun.start()) or len(content_words(question[: pronoun.start()])) > 1:
        return None
    names_a_person = pronoun[0].lower() in ("he", "she", "him", "his", "her", "they")
    if names_a_person and asked.value_type == "who" and last.status == "answered" and len(last.text.split()) <= 6:
        topic = last.text
    if not topic:
        return None
    topic += "'s" if pronoun[0].lower() in ("its", "their", "his") else ""
    return question[: pronoun.start()] + topic + question[pronoun.end() :]


def needs_the_documents(question: str, history: Sequence[Answer]) -> bool:
    """Whether a follow-up, once restated, may hold words of the documents.

    The conversation is played again with nothing but the questions as they were typed, and what the web answered.
    Only if that gives the same restatement is it known to owe nothing to the documents.
    """
    if (restated := restate(question, history)) is None:
        return False
    public: list[Answer] = []
    for turn in history[-_TURNS_REPLAYED:]:
        read_as = restate(" ".join(turn.question.split()), public)
        answer = {} if _is_from_the_web(turn) else {"status": "no_answer", "text": ""}
        public = [turn.model_copy(update={"interpreted_as": read_as, **answer})]
    return restated != restate(question, public)


def borrows_from_the_documents(restated: str, question: str, history: Sequence[Answer]) -> bool:
    """Whether a chat model's restatement has a word that nobody typed and that the web did not answer."""
    public = [
        question,
        *(turn.question for turn in history),
        *(turn.text for turn in history if _is_from_the_web(turn)),
    ]
    return not stems(restated) <= stems(" ".join(public))


def _is_from_the_web(answer: Answer) -> bool:
    """An answer that rests on the web may rest on documents too."""
    citations = [citation for claim in answer.claims for citation in claim.citations]
    quoted = {word for citation in citations for word in words(citation.quote)}
    return answer.basis == "web" and len({each.source for each in citations}) == 1 and set(words(answer.text)) <= quoted


_BARE_QUESTIONS = [[word] for word in WH_WORDS]


def _after_question_word(clause: str) -> str:
    return re.sub(r"^(?:how \w+|wh\w+|how) (?=is|are|do|does|did|can|was|were)", "", clause, flags=re.IGNORECASE)


def _with_new_subject(earlier: str, subject: str) -> str:
    """Put `subject` in the place of what it contrasts with."""
    tokens, first = earlier.split(), subject.split()[0].lower()
    if first in PREPOSITIONS:
        at = max((index for index, token in enumerate(tokens) if token.lower() == first), default=len(tokens))
        return " ".join([*tokens[:at], subject])
    topic = noun_phrase(parse_question(earlier).clause) or ""
    shares_noun = stems(subject) & stems(topic)
    if not shares_noun and (names := _NAME.findall(earlier)) and (new := _NAME.search(" " + subject)):
        alike = [name for name in names if name.isupper() == new[0].isupper()] or names
        return earlier.replace(alike[-1], new[0], 1)
    qualified = re.search(r"\b(?:for|in|on|at) (?=\S+(?: \S+){0,2}$)", earlier)
    if qualified and not shares_noun:
        return earlier[: qualified.end()] + subject
    if topic and topic in earlier:
        article = topic.split()[0] + " " if topic.split()[0].lower() in DETERMINERS and first not in DETERMINERS else ""
        is_group = not shares_noun and article and subject.endswith("s")
        return f"{earlier} for {subject}" if is_group else earlier.replace(topic, article + subject, 1)
    return f"{earlier} for {subject}"
