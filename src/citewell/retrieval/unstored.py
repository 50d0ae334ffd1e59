"""Turns text that is not in the store, such as a web result, into passages like any other."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from citewell.documents.excerpt import Excerpt
from citewell.documents.outline import Outline
from citewell.documents.passages import cut_passages
from citewell.documents.text import outline_of
from citewell.services.web_search import WebResult
from citewell.unicode import well_formed

_LONGEST_TITLE = 120


def passages_in_text(source: str, text: str, title: str = "") -> list[Excerpt]:
    text = well_formed(text)
    outline = outline_of(text, markdown=True)
    if title := " ".join(well_formed(title).split())[:_LONGEST_TITLE]:
        outline = Outline(
            text, [replace(block, headings=(title, *block.headings)) for block in outline.blocks], markdown=True
        )
    return passages_of(outline, source)


def passages_of(outline: Outline, source: str) -> list[Excerpt]:
    """Offsets count in the outline's text, and the version is its hash."""
    version = hashlib.sha256(outline.text.encode()).hexdigest()
    return [Excerpt(outline, source, *span, version, chunk) for chunk, span in enumerate(cut_passages(outline), 1)]


def passages_in_results(results: Sequence[WebResult]) -> list[Excerpt]:
    found = [
        replace(each, from_web=True) for url, title, text in results for each in passages_in_text(url, text, title)
    ]
    return list({each.key: each for each in reversed(found)}.values())[::-1]
