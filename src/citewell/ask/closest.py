"""The closest text: where no answer passed, the sentences that bear most on the question."""

from citewell.ask.state import Search
from citewell.documents.excerpt import Excerpt
from citewell.documents.orders import is_under_orders
from citewell.evidence.amendments import amendment_of
from citewell.evidence.matching import matched
from citewell.evidence.relevance import is_related, most_promising_first, worth_reading
from citewell.language.words import content_words, stems, words
from citewell.models.local import LocalModels

MOST_SHOWN = 3
# A passage that promises less than this, or lies so far behind the best, is only noise.
_JUNK = -8.0
_FAR_BEHIND = 9.0
_FEWEST_WORDS = 2


def closest_text(models: LocalModels, search: Search) -> list[Excerpt]:
    """One sentence of each passage, best first. Empty if nothing that was found bears on the question."""
    if not content_words(search.question.typed):
        return []
    related = [each for each in most_promising_first(search.ranked) if is_related(each.logit, each.cosine)]
    # A passage that an answerer has read costs nothing more.
    first = len(worth_reading(related))
    passages = [each for at, each in enumerate(related) if at < first or each.key in search.read]
    found = filter(None, (matched(models.matcher, search.question, each) for each in passages))
    ranked = sorted(found, key=lambda each: -each.promise)
    least = max([_JUNK, *(each.promise - _FAR_BEHIND for each in ranked[:1])])
    sentences = [each.best for each in ranked if each.promise > least and len(words(each.best.plain)) >= _FEWEST_WORDS]
    # What an amendment has changed comes after that amendment.
    sentences = [x for each in sentences for x in (amendment_of(each, search.ranked), each) if x]
    said = [each.plain for each in sentences]
    return [each for at, each in enumerate(sentences) if each.plain not in said[:at]][:MOST_SHOWN]


def closest_by_words(search: Search) -> list[Excerpt]:
    """For text that the English models cannot judge, and for clauses that were looked up."""
    asked = stems(search.asked)
    quotable = ([each for each in passage.statements() if not is_under_orders(each)] for passage in search.ranked)
    return [max(own, key=lambda each: len(asked & stems(each.plain))) for own in quotable if own][:MOST_SHOWN]
