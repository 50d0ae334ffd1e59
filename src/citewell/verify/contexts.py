"""Sources that a caller hands over, as texts or files, and that are not in the store."""

import os
from collections.abc import Sequence
from pathlib import Path

from citewell.documents.decoding import decoded
from citewell.documents.excerpt import Excerpt
from citewell.documents.formats import MAX_TEXT_BYTES, check_size
from citewell.documents.isolated import DEFAULT_TIMEOUT_S, read_file
from citewell.documents.orders import gives_orders
from citewell.documents.outline import Block, Outline
from citewell.documents.text import outline_of
from citewell.errors import UsageError, reading
from citewell.evidence.statements import Statement, statements_in, with_full_stop
from citewell.retrieval.unstored import passages_of
from citewell.unicode import well_formed
from citewell.verify.records import fields_of, is_json


def read_contexts(
    contexts: Sequence[str | os.PathLike[str]], timeout_s: float = DEFAULT_TIMEOUT_S
) -> tuple[list[Excerpt], list[Statement]]:
    """Their passages and their statements. A text is cited as "context 1", and so on."""
    if not any(os.fspath(context).strip() for context in contexts):
        raise UsageError("The context is empty. Give the sources' text, or leave it out to use the collection.")
    passages, statements = [], []
    for number, context in enumerate(contexts, 1):
        source = f"context {number}" if isinstance(context, str) else Path(context).name
        outline = _outline(context) if isinstance(context, str) else _file(Path(context), timeout_s)
        fields = [*fields_of(outline.text)] if is_json(outline.text) else None
        if fields is not None:  # a block for each field, so that an order in one does not bar the rest
            outline = Outline(outline.text, [Block("code", *each.span) for each in fields], outline.marks)
        passages += (own := passages_of(outline, source))
        statements += (
            statements_in(own, is_named=False)
            if fields is None
            else [
                Statement(own[0].narrowed(span), with_full_stop(said), (f"{path}:",) * bool(path))
                for span, path, said in fields
                if not gives_orders(said)
            ]
        )
    return passages, statements


def _file(path: Path, timeout_s: float) -> Outline:
    """A JSON file is judged as its text would be, and quoted as it is typed."""
    if path.suffix.lower() == ".json":
        with reading(path):
            check_size("text", path.expanduser().stat().st_size)
            if is_json(text := decoded(path.expanduser().read_bytes()).text):
                return Outline(text, [], [(0, {"line": 1})])
    return read_file(path, timeout_s)


def _outline(context: str) -> Outline:
    if len(context) > MAX_TEXT_BYTES:
        raise UsageError(f"A context has {len(context):,} characters, and the limit is {MAX_TEXT_BYTES:,}. Shorten it.")
    return outline_of(well_formed(context), markdown=True)
