"""With no chat model: what a student's request is about, and the passages that teach it."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from citewell.documents.excerpt import Excerpt
from citewell.language.words import content_words, stem, stems, words
from citewell.models.local import Embedder, LocalModels, Reader
from citewell.retrieval.search import Searcher
from citewell.store.index import Snapshot

_WHAT_TOPIC = "What topic does the student want to study?"
_PASSAGES_FOUND, _HEADINGS_TRIED = 10, 3
_IN_CAPITALS = re.compile(r"\b[A-Z]{2,}\b")
_LOGITS_A_COSINE, _IN_A_HEADING, _IN_ITS_CAPITALS, _FAR_BEHIND = 25, 4.0, 10.0, 6.0
_DESCRIBES, _FAINT_LOGIT = 0.4, -9.5
_LONGEST_NAME = 3
_ASKINGS = "explain", "teach", "review", "summarise", "understand", "define"
_LIKE_AN_ASKING, _SURELY_AN_ASKING = 0.45, 0.65  # cosines


class Topic(NamedTuple):
    """`passages` come best first. `name` is empty if the request only describes the topic."""

    name: str
    passages: list[Excerpt]


def topic_of(request: str, snapshot: Snapshot, searcher: Searcher, models: LocalModels) -> Topic:
    """The reader picks the topic's name out of the request. It can miss, so the whole request is searched too."""
    found = searcher.search(snapshot, request, _PASSAGES_FOUND)
    if not (name := _without_verb(_name_in(request, found, models.reader), found, models.embedder)):
        return Topic("", [])
    by_name = {each.key: each for each in searcher.search(snapshot, name, _PASSAGES_FOUND)}
    more = searcher.rank(request, [each for each in by_name.values() if all(each.key != x.key for x in found)])

    def logit(passage: Excerpt) -> float:
        return max(passage.logit, by_name.get(passage.key, passage).logit)

    def has_its_capitals(passage: Excerpt) -> bool:
        """ACID is no acid, and HAVING is no common word."""
        terms = set() if request.isupper() else {*_IN_CAPITALS.findall(name)}
        return bool(terms) and terms <= {*_IN_CAPITALS.findall(passage.with_topic)}

    def fit(passage: Excerpt) -> float:
        headed = len(stems(name) & stems(" ".join(passage.headings[-1:]))) / len(stems(name))
        marked = _IN_A_HEADING * headed + _IN_ITS_CAPITALS * has_its_capitals(passage)
        return (logit(passage) + passage.logit) / 2 + _LOGITS_A_COSINE * passage.cosine + marked

    def teaches(passage: Excerpt) -> bool:
        is_named = (stems(name) <= stems(passage.with_topic) or has_its_capitals(passage)) and (
            passage.cosine > _DESCRIBES / 2
        )
        tries = passage, by_name.get(passage.key, passage)  # a request's chatter weakens its scores
        is_described = any(each.cosine > _DESCRIBES and each.logit > _FAINT_LOGIT for each in tries)
        is_near = is_named or (is_described and not _shares_only_a_modifier(name, passage))
        return (logit(passage) > 0 or is_near) and not _is_of_another_kind(name, passage)

    ranked = sorted([*found, *more], key=fit, reverse=True)
    passages = [each for each in ranked if fit(each) > fit(ranked[0]) - _FAR_BEHIND and teaches(each)]
    return Topic(name if _names(name, passages) else "", passages)


def _name_in(request: str, found: Sequence[Excerpt], reader: Reader) -> str:
    """If the passages have nothing of what the reader picks, it may be chatter. Then a heading's words are taken."""
    said, text = stems(" ".join(each.with_topic for each in found)), f'A student wrote: "{request}"'
    span = reader.read(_WHAT_TOPIC, text, text.index('"') + 1, lambda name: bool(stems(name) & said))
    name = text[span.start : span.end].strip('" ') if span and found else ""
    headed = stems(" ".join(heading for each in found[:_HEADINGS_TRIED] for heading in each.headings[-1:]))
    if not stems(name) & headed and (others := [word for word in content_words(request) if stem(word) in headed]):
        return name if len(stems(name)) > 1 or stems(name) & stems(found[0].with_topic) else " ".join(others)
    return name if stems(name) else ""


def _without_verb(name: str, found: Sequence[Excerpt], embedder: Embedder) -> str:
    """The reader may take "revise osmosis" whole, which would read as a kind of osmosis."""
    first, _, rest = name.partition(" ")
    if not stems(rest) or any(name.casefold() in each.with_topic.casefold() for each in found):
        return name
    word, *askings = embedder.embed([first.lower(), *_ASKINGS])
    is_a_heading = any(stems(rest) <= stems(" ".join(each.headings)) for each in found)
    least = _LIKE_AN_ASKING if is_a_heading else _SURELY_AN_ASKING
    return rest if max(word @ each for each in askings) > least else name


def _is_of_another_kind(name: str, passage: Excerpt) -> bool:
    """A passage on leave is not one on parental leave."""
    has, wanted = {*map(stem, words(passage.with_topic))}, content_words(name)
    narrowed = (pair for pair in pairwise(words(re.sub(r"['’]s\b", "", name))) if {*pair} <= {*wanted})
    return len(wanted) <= _LONGEST_NAME and any(stem(kind) not in has and stem(of) in has for kind, of in narrowed)


def _shares_only_a_modifier(name: str, passage: Excerpt) -> bool:
    """Random search is not random forests. A proper name, as in "Berlin airlift", does tell the topic."""
    *modifiers, head = content_words(name)
    common = stems(" ".join(re.findall(r"\b[a-z]+\b", passage.plain)))
    return len(modifiers) == 1 and stem(modifiers[0]) in common and stem(head) not in stems(passage.with_topic)


def _names(name: str, passages: Sequence[Excerpt]) -> bool:
    return len(content_words(name)) <= _LONGEST_NAME + 1 and any(
        stems(name) & stems(x.with_topic) for x in passages[:1]
    )
