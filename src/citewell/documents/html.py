"""Reads the main text of a web page, without its menus, banners and comments."""

import trafilatura

from citewell.documents.outline import Outline
from citewell.documents.text import decode_text, outline_of


def read_html(data: bytes) -> Outline:
    page = decode_text(data)
    text = trafilatura.extract(page, output_format="markdown", include_comments=False) or ""
    if text and not text.startswith("# ") and (title := trafilatura.extract_metadata(page).title):
        text = f"# {' '.join(title.split())}\n\n{text}"
    return outline_of(text, markdown=True)
