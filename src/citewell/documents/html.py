"""Reads the main text of a web page, without its menus, banners and comments."""

from typing import Any

import trafilatura

from citewell.documents.outline import Outline
from citewell.documents.text import decode_text, outline_of


def read_html(data: bytes) -> Outline:
    page = decode_text(data)
    tree = trafilatura.load_html(page)
    if tree is None:
        return outline_of("", markdown=True)
    for details in list(tree.iter("details")):
        _unfold(details)
    text = trafilatura.extract(tree, output_format="markdown", include_comments=False, prune_xpath="//noscript") or ""
    if text and not text.startswith("# ") and (title := trafilatura.extract_metadata(page).title):
        text = f"# {' '.join(title.split())}\n\n{text}"
    return outline_of(text, markdown=True)


def _unfold(details: Any) -> None:
    """FAQ pages fold their answers away, often as bare text, which the extractor would drop."""
    summary = details.find("summary")
    if summary is not None and not details.xpath("p|div|ul|ol|table"):
        answer = details.makeelement("p")
        answer.text, summary.tail = summary.tail, None
        answer.extend(list(summary.itersiblings()))
        details.append(answer)
