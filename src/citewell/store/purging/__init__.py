"""Wipes a document's words out of all that was made from them."""

from citewell.store.tables import PURGED

__all__ = ["PURGED"]
