"""Restates a follow-up so that it stands alone."""

import re
from collections.abc import Sequence
from functools import reduce

from citewell.domain import Answer
from citewell.language.grammar import noun_phrase
from citewell.language.quantities import YEAR
from citewell.language.question import parse_question
from citewell.language.words import (
    AUXILIARIES,
    DETERMINERS,
    PREPOSITIONS,
    WH_WORDS,
    content_words,
    stems,
    word_set,
    words,
)

_ELLIPSIS = re.compile(r"(?:(?:and |but |ok,? )?(?:what|how) about|and) (.+?)\W*", re.IGNORECASE)
_PRONOUN = re.compile(
    r"\b(?:[Ii]t|[Ii]ts|[Tt]hey|them|their|[Hh]e|[Ss]he|him|his|her|(?:that|this) one)\b(?!['’])"
    r"|\b(?:that|this|those|these)(?=\W*$| (?:\w+ed|include|cost|apply|mean|cover|take|for|be|have|come)\b)"
)
# The "it" of "is it safe to …" or "how long does it take to …" stands for nothing.
_EMPTY_IT = re.compile(r"\bit (?:\w+ ){1,2}(?:to|that|if|for \w+ to)\b", re.IGNORECASE)
_QUALIFIERS = word_set("in for of at on during")
_PHRASE_START = re.compile(rf" (?=(?:{'|'.join(sorted(_QUALIFIERS))}) )")
_ASIDES = stems("ok okay one mean meant")
_NAME = re.compile(r"(?<=\s)(?!I\b)[A-Z][\w-]*(?: [A-Z][\w-]*)*")
_TURNS_REPLAYED = 100
_LONGEST_REPLY = 6  # words

# How an answer ends that asks back. A short turn after it is the reply.
SAY_WHICH = "so say which one you mean."


def restate(question: str, history: Sequence[Answer]) -> str | None:
    """The question with what it leaves out filled in from the last turn, or None if it needs nothing.

    No word of its own is lost, or the earlier question would be answered in its place.
    """
    if not history or (restated := _filled_in(question, history)) is None:
        return None
    lost = [word for word in question.split() if stems(word) - stems(restated) - _ASIDES]
    return f"{restated.rstrip('?')} {' '.join(lost).rstrip('?.! ')}?" if lost else restated


def _filled_in(question: str, history: Sequence[Answer]) -> str | None:
    last = history[-1]
    if not words(earlier := last.interpreted_as or last.question):
        return None
    ellipsis = _ELLIPSIS.fullmatch(question)
    subject = ellipsis[1] if ellipsis else question.rstrip("?.! ")
    was_asked_back = last.text.endswith(SAY_WHICH) or (last.reason == "conflict" and not ellipsis)
    is_new_subject = ellipsis and _is_no_question(subject)
    is_phrase = is_new_subject or not (WH_WORDS | AUXILIARIES) & set(words(subject))
    if was_asked_back and is_phrase and 0 < len(words(subject)) <= _LONGEST_REPLY:
        subject = re.sub(r"^(?:I meant? |the one )+| one$", "", subject, flags=re.IGNORECASE)
        link = "" if subject.split()[0].lower() in PREPOSITIONS else "in " if YEAR.fullmatch(subject) else "for "
        return f"{earlier.rstrip('?.! ')} {link}{subject}?"
    if is_new_subject:
        return reduce(_with_new_subject, _PHRASE_START.split(subject), earlier.rstrip("?.! ")) + "?"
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


def _is_no_question(subject: str) -> bool:
    return not WH_WORDS & set(words(subject)) and parse_question(subject).shape != "yes_no"


def _after_question_word(clause: str) -> str:
    return re.sub(r"^(?:how \w+|wh\w+|how) (?=is|are|do|does|did|can|was|were)", "", clause, flags=re.IGNORECASE)


def _with_new_subject(earlier: str, subject: str) -> str:
    """Put `subject` in the place of what it contrasts with."""
    tokens, first = earlier.split(), subject.split()[0].lower()
    if (year := YEAR.search(subject)) and set(words(subject)) <= {year[0], *PREPOSITIONS} and YEAR.search(earlier):
        return YEAR.sub(year[0], earlier, count=1)
    if first in PREPOSITIONS:
        at = max((index for index, token in enumerate(tokens) if token.lower() == first), default=len(tokens))
        end = next((index for index in range(at + 2, len(tokens)) if tokens[index].lower() in _QUALIFIERS), len(tokens))
        return " ".join([*tokens[:at], subject, *tokens[end:]])
    # In "the sales of Nespresso", "the profit" stands for the sales, and a name for Nespresso.
    measured = re.search(r"\bthe (?:[a-z]+ ){1,3}?(?=of [A-Z])", earlier)
    if measured and subject.islower():
        return f"{earlier[: measured.start()]}the {subject.removeprefix('the ')} {earlier[measured.end() :]}"
    topic = noun_phrase(parse_question(earlier).clause) or ""
    shares_noun = stems(subject) & stems(topic)
    names, new = _NAME.findall(earlier), _NAME.search(" " + subject)
    if names and new and not shares_noun and stems(subject) <= stems(f"{new[0]} {earlier}"):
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
