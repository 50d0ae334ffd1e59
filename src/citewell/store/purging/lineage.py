"""Finds all that a document has been: its earlier names, its earlier versions and its identical copies."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from citewell.language.words import words
from citewell.store.offsets import text_of
from citewell.store.purging.traces import sentences_of

_TELLING_WORDS = 4


class Lineage(NamedTuple):
    """`kept` are other documents that hold an earlier version, or have grown out of one. They stay."""

    names: set[str]
    versions: set[str]
    kept: set[str]


def lineage_of(chosen: set[str], past: Sequence[tuple[str, str]], held: Mapping[str, str]) -> Lineage:
    """`past` are names with the versions that they had, oldest first. `held` is today's version of each name."""
    latest = {version for name, version in (dict(past) | dict(held)).items() if name in chosen}
    names = chosen | {name for name, version in held.items() if version in latest}
    staying = {name: version for name, version in held.items() if name not in names}
    order = {pair: at for at, pair in enumerate([*past, *held.items()])}
    versions: set[str] = set()
    until: dict[str, int] = {}
    while (
        more := {version for (name, version), at in order.items() if name in names or at < until.get(name, 0)}
        - versions
    ):
        versions |= more
        shared = {pair: at for pair, at in order.items() if pair[1] in more}
        names |= {name for name, _ in shared if name not in staying}
        # Of a name that another document has today, only what came before belongs to this one.
        for (name, version), at in shared.items():
            if name in staying and version not in staying.values():
                until[name] = max(at, until.get(name, 0))
    kept = {name for name, version in staying.items() if version in versions}
    return Lineage(names, versions - set(staying.values()), kept)


def repeating(texts: Sequence[str], documents: Iterable[tuple[str, str]]) -> list[str]:
    """The names of the documents that hold a sentence of these texts. The one with the most comes first."""
    by_opening = defaultdict(set)
    for said in (tuple(words(sentence)) for text in texts for sentence in sentences_of(text)):
        if len(said) >= _TELLING_WORDS:
            by_opening[said[:_TELLING_WORDS]].add(said)
    counts = Counter[str]()
    for name, text in documents if by_opening else ():
        own = tuple(words(text))
        alike = ((at, each) for at in range(len(own)) for each in by_opening.get(own[at : at + _TELLING_WORDS], ()))
        counts[name] = len({each for at, each in alike if own[at : at + len(each)] == each})
    return [name for name, count in counts.most_common() if count]


def quoting(texts: Sequence[str], origins: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """The citations and passages whose text mostly stands in these texts."""
    whole = f" {' '.join(word for text in texts for word in words(text))} " if origins else ""

    @cache
    def stands(quote: str) -> bool:
        said = [words(sentence) for sentence in sentences_of(quote)]
        shared = sum(len(each) for each in said if len(each) >= _TELLING_WORDS and f" {' '.join(each)} " in whole)
        return bool(shared) and 2 * shared >= sum(map(len, said))

    return [origin for origin in origins if stands(text_of(origin))]
