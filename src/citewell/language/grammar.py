"""Splits a question's subject from its predicate, by function words and common verbs alone."""

import re

from citewell.language.words import AUXILIARIES, DETERMINERS, PREPOSITIONS, PRONOUNS, STOP_WORDS, word_set

BE = word_set("am is are was were")
POSSESSIVES = word_set("my our your its their his her")

# Common verbs that seldom stand inside a noun phrase.
_VERBS = word_set(
    """accept add affect agree allow appear apply approve ask attend be become begin believe belong bring build
    buy cancel carry cause choose collect come conduct connect consist contain continue cost count cover create
    decide define delete depend describe develop die do earn eat enable encrypt enforce enter establish exist
    expect expire fall find follow get give go grow handle happen have hold include install involve join keep
    know last lead learn let live look lose maintain make manage mean meet move need notify occur offer operate
    own pay perform prevent produce protect provide publish put reach receive refer remain remove renew require
    retain run say see sell send serve share ship show sit speak spend stand start stay stop submit take tell
    think undergo use want wear win work write"""
)
_PARTICIPLES = word_set(
    """been born bought brought built chosen done drawn found given held hidden kept known led left lost made
    meant paid put run seen sent set shown sold spent taken taught told withheld won worn written"""
)


def predicate_start(auxiliary: str, tokens: list[str]) -> int:
    """Where the predicate starts in the words that follow an auxiliary; their count if there is none."""
    lowered = [token.lower().strip(",") for token in tokens]
    if not lowered or lowered[0] in PRONOUNS:
        return min(1, len(lowered))
    if lowered[0] in ("this", "that") and lowered[1:] and opens_predicate(auxiliary, lowered[1]):
        return 1
    free = [index for index in range(1, len(lowered)) if lowered[index - 1] not in STOP_WORDS]
    for index in free:
        if opens_predicate(auxiliary, lowered[index]) and tokens[index].islower():
            return index
    for index in free:
        word = lowered[index]
        if word in DETERMINERS | POSSESSIVES or (word in PREPOSITIONS and word != "of"):
            return index if auxiliary in BE else max(index - 1, 1)
    # Only the last noun of a phrase is plural, so the verb follows it: "contractors access production systems".
    plurals = [index for index in free if re.search(r"[a-z]{2}[^su]s$", lowered[index - 1])]
    if plurals and auxiliary not in BE:
        return plurals[0]
    return len(lowered) if auxiliary in BE else max(len(lowered) - 1, 1)


def statement(auxiliary: str, tokens: list[str]) -> list[str]:
    """Undo a question's inversion: "can", "guests park" gives "guests can park"."""
    split = predicate_start(auxiliary, tokens)
    if auxiliary in BE and split == len(tokens) > 1 and tokens[-1].islower():
        split -= tokens[-1].endswith(("al", "ive", "ent", "ant", "ic", "ous", "ory"))
    return [*tokens[:split], *([] if auxiliary == "do" else [auxiliary]), *tokens[split:]]


def noun_phrase(text: str) -> str | None:
    """What a question is about: its subject, or else its first noun phrase."""
    tokens = text.rstrip("?.! ").split()
    lowered = [token.lower() for token in tokens]
    at = next((index for index, word in enumerate(lowered) if word in AUXILIARIES), None)
    if at is not None and lowered[at + 1 :]:
        rest = tokens[at + 1 :]
        split = predicate_start(lowered[at], rest)
        if rest[0].lower() not in PRONOUNS:
            subject = rest[:split]
            names = [word.lower() for word in subject]
            return " ".join(subject[names.index("of") + 1 :] if "of" in names[:-1] else subject)
        tokens = rest[split + 1 :]
    elif lowered and lowered[0] in ("who", "what", "which"):
        tokens = tokens[2:]
    phrase: list[str] = []
    for token in tokens:
        if token.lower() not in STOP_WORDS or (not phrase and token.lower() in DETERMINERS | POSSESSIVES):
            phrase.append(token)
        elif phrase:
            break
    return " ".join(phrase) or None


def opens_predicate(auxiliary: str, word: str) -> bool:
    if word == "not" or (word.endswith("ly") and word not in ("family", "supply", "assembly")):
        return True
    if auxiliary in BE or auxiliary in ("has", "have", "had"):
        return word in _PARTICIPLES or word.endswith(("ed", "able", "ible"))
    return word in _VERBS
