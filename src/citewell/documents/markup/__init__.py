"""Reads HTML as a browser shows it: a web page, a mail's body, a book's chapter or a converted document."""

from citewell.documents.markup.showing import drop_unseen
from citewell.documents.markup.tree import Element, decoded_markup, parsed
from citewell.documents.markup.writing import text_of, write_markup

__all__ = ["Element", "decoded_markup", "drop_unseen", "parsed", "text_of", "write_markup"]
