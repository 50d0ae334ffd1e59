"""Turns text that is not in the store, such as a web result, into passages like any other."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from citewell.documents.outline import Outline
from citewell.documents.passages import Excerpt, cut_passages
from citewell.documents.text import outline_of
from citewell.retrieval.search import Hit
from citewell.services.web_search import WebResult
from citewell.unicode import well_formed

_LONGEST_TITLE = 120


def hits_in_text(source: str, text: str, title: str = "") -> list[Hit]:
    """Offsets count in `text`, and the version is its hash."""
    text = well_formed(text)
    outline = outline_of(text, markdown=True)
    if title := " ".join(well_formed(title).split())[:_LONGEST_TITLE]:
        outline = Outline(
            text, [replace(block, headings=(title, *block.headings)) for block in outline.blocks], markdown=True
        )
    version = hashlib.sha256(text.encode()).hexdigest()
    return [
        Hit.unranked(Excerpt(outline, source, *span), version, chunk)
        for chunk, span in enumerate(cut_passages(outline), 1)
    ]


def hits_in_results(results: Sequence[WebResult]) -> list[Hit]:
    hits = [replace(hit, from_web=True) for url, title, text in results for hit in hits_in_text(url, text, title)]
    return list({hit.key: hit for hit in reversed(hits)}.values())[::-1]
