"""With no chat model: what a student's request is about, and the passages that teach it."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz import fuzz

from citewell.documents.excerpt import Excerpt
from citewell.language.words import content_words, stem, stems, words
from citewell.models.local import Embedder, LocalModels, Reader
from citewell.retrieval.search import Searcher
from citewell.store.index import Snapshot

_WHAT_TOPIC = "What topic does the student want to study?"
_PASSAGES_FOUND, _HEADINGS_TRIED = 10, 3
_IN_CAPITALS = re.compile(r"\b[A-Z]{2,}\b")
_LONGEST_NAME, _SHORT_PASSAGE, _MISSPELLED, _FAR_BEHIND = 3, 200, 78, 2.0
_ASKINGS = "explain", "teach", "review", "summarise", "understand", "define"
_LIKE_AN_ASKING, _SURELY_AN_ASKING = 0.45, 0.65  # cosines


class Signs(NamedTuple):
    """That a passage teaches what a request asks for."""

    request_logit: float
    name_logit: float
    cosine_lead: float
    share_of_heading_said: float
    has_its_capitals: float
    is_of_another_kind: float
    log_length: float


# From benchmarks/tutor_notes.py --fit.
_WEIGHTS, _ENOUGH = Signs(0.41, 0.13, 10.15, 2.0, 1.12, -0.55, 0.32), 0.04


class Topic(NamedTuple):
    """`passages` come best first. `name` is empty if the request only describes the topic."""

    name: str
    passages: list[Excerpt]


def topic_of(request: str, snapshot: Snapshot, searcher: Searcher, models: LocalModels) -> Topic:
    name, weighed = candidates(request, snapshot, searcher, models)
    fit = {each: sum(map(math.prod, zip(_WEIGHTS, signs, strict=True))) for each, signs in weighed}
    least = max(_ENOUGH, max(fit.values(), default=0) - _FAR_BEHIND)
    passages = sorted((each for each in fit if fit[each] > least), key=lambda each: -fit[each])
    passages += [each for each, signs in weighed if each not in passages and _goes_on(each, signs, passages[:1], name)]
    return Topic(name if _names(name, passages) else "", passages)


def candidates(
    request: str, snapshot: Snapshot, searcher: Searcher, models: LocalModels
) -> tuple[str, list[tuple[Excerpt, Signs]]]:
    """The reader picks the topic's name out of the request. It can miss, so the whole request is searched too."""
    if not (found := searcher.search(snapshot, request, _PASSAGES_FOUND)):
        return "", []
    name = _without_verb(_name_in(request, found, models.reader), found, models.embedder)
    named = searcher.search(snapshot, name, _PASSAGES_FOUND) if name else found

    def with_the_rest(query: str, own: list[Excerpt], others: list[Excerpt]) -> list[Excerpt]:
        return own + searcher.rank(query, [each for each in others if all(each.key != x.key for x in own)])

    name_logits = {each.key: each.logit for each in with_the_rest(name, named, found)}
    found = with_the_rest(request, found, named)
    # A small collection counts as filled up with unrelated passages.
    usual = sum(each.cosine for each in found) / max(len(found), _PASSAGES_FOUND)
    capitals = set() if request.isupper() else {*_IN_CAPITALS.findall(name or request)}  # ACID is no acid

    def signs(passage: Excerpt) -> Signs:
        heading = content_words(" ".join(passage.headings[-1:]))
        return Signs(
            passage.logit,
            name_logits[passage.key],
            passage.cosine - usual,
            sum(_is_said(word, request) for word in heading) / max(len(heading), 1),
            bool(capitals) and capitals <= {*_IN_CAPITALS.findall(passage.with_topic)},
            _is_of_another_kind(name, passage),
            math.log(max(len(passage.plain), _SHORT_PASSAGE)),
        )

    return name, [(each, signs(each)) for each in found]


def _goes_on(passage: Excerpt, signs: Signs, best: Sequence[Excerpt], name: str) -> bool:
    """Where a whole document or section is on the topic, no passage of it has a lead over the rest."""
    if not (best and stems(name)) or passage.version != best[0].version:
        return False
    is_under_it = any(stems(name) <= stems(heading) for heading in passage.headings)
    is_beside_it = passage.headings == best[0].headings and signs.name_logit > 0
    return is_under_it or (is_beside_it and stems(name) <= stems(passage.plain))


def _is_said(word: str, request: str) -> bool:
    is_misspelled = len(word) > 4 and any(fuzz.ratio(word, each) >= _MISSPELLED for each in content_words(request))
    return is_misspelled or stem(word) in stems(request)


def _name_in(request: str, found: Sequence[Excerpt], reader: Reader) -> str:
    """If the passages have nothing of what the reader picks, it may be chatter. Then a heading's words are taken."""
    said, text = stems(" ".join(each.with_topic for each in found)), f'A student wrote: "{request}"'
    span = reader.read(_WHAT_TOPIC, text, text.index('"') + 1, lambda name: bool(stems(name) & said))
    name = text[span.start : span.end].strip('" ') if span else ""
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


def _names(name: str, passages: Sequence[Excerpt]) -> bool:
    return len(content_words(name)) <= _LONGEST_NAME + 1 and any(
        stems(name) & stems(x.with_topic) for x in passages[:1]
    )
