"""What has become of a quote since it was cited."""

import re
from typing import NamedTuple

from rapidfuzz import fuzz, process, utils

from citewell.documents.excerpt import Excerpt
from citewell.documents.forms import has_box
from citewell.documents.outline import Outline
from citewell.domain import Citation
from citewell.evidence.applies import exception_after, is_not_in_force
from citewell.language.words import sentence_spans, words
from citewell.store.shelf import Shelf

_LIKE_ENOUGH = 62
# A longer sentence is quoted in pieces, so its other words are no news.
_LONG_SENTENCE = 300


class Change(NamedTuple):
    """`wording` is None when nothing like the quote is left."""

    source: str
    wording: str | None


def change_to(shelf: Shelf, citation: Citation) -> Change | None:
    """None if the collection still has the quote. It may have moved, or its file may have a new name."""
    stored, outlines = shelf.stored(citation.source), [*shelf.outlines(citation.source)]
    # A later reader may make another text of the very same file.
    if stored and stored[1] == citation.version and any(_stands(citation, outline) for _, outline in outlines):
        return None
    own = [change_in(outline, source, citation.quote) for source, outline in outlines]
    if own and (own[0] is None or own[0].wording):
        return own[0]
    for source, outline in shelf.outlines():
        if _pattern(citation.quote).search(outline.text):
            return change_in(outline, source, citation.quote)
    return Change(citation.source, None)


def _stands(citation: Citation, outline: Outline) -> bool:
    excerpt = Excerpt(outline, citation.source, citation.start, citation.end)
    return outline.text[citation.start : citation.end] == citation.quote and not _lacks_its_box(excerpt, citation.quote)


def _lacks_its_box(excerpt: Excerpt, quote: str) -> bool:
    return not has_box(quote) and bool(excerpt.field) and excerpt.state != "yes"


def change_in(outline: Outline, source: str, quote: str) -> Change | None:
    """Words added to the quote's sentence, or an exception added after it, change what it says."""
    sentences = [span for block in range(len(outline.blocks)) for span in outline.sentences(block)]
    grown = []
    for found in _pattern(quote).finditer(outline.text):
        touched = [span for span in sentences if span[0] < found.end() and span[1] > found.start()] or [found.span()]
        start, end = min(touched[0][0], found.start()), max(touched[-1][1], found.end())
        if end - start > _LONG_SENTENCE + len(quote):
            start, end = found.span()
        excerpt = Excerpt(outline, source, start, end)
        if is_not_in_force(excerpt):
            block = outline.blocks[excerpt.block]
            grown.append(": ".join([*block.headings[-1:], outline.text[start : block.end]]))
        else:
            exception = exception_after(excerpt)
            grown.append(outline.text[start : exception.end if exception else end])
        if words(grown[-1]) == words(quote) and not _lacks_its_box(excerpt, quote):
            return None
    if grown:
        return Change(source, min(grown, key=len))
    count = len([*sentence_spans(quote, 0, len(quote))]) + len(re.findall(r"\n\s*(?:[-*•|]|\d+[.)])", quote))
    runs = [outline.text[start : sentences[at : at + count][-1][1]] for at, (start, _) in enumerate(sentences)]
    closest = process.extractOne(quote, runs, scorer=fuzz.ratio, processor=utils.default_process)
    if closest is None or closest[1] < _LIKE_ENOUGH:
        return Change(source, None)
    return None if _bare(closest[0]) == _bare(quote) else Change(source, closest[0])


def _pattern(quote: str) -> re.Pattern[str]:
    return re.compile(r"\s+".join(map(re.escape, quote.split())))


def _bare(text: str) -> list[str]:
    """The text without its emphasis, bullets and line breaks."""
    return re.sub(r"[*_`]|^\s*[-•]\s", "", text, flags=re.MULTILINE).split()
