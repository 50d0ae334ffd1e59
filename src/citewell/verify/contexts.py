"""Sources that a caller hands over, as texts or files, and that are not in the store."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from citewell.documents.decoding import decoded
from citewell.documents.formats import MAX_TEXT_BYTES, check_size
from citewell.documents.isolated import DEFAULT_TIMEOUT_S, read_file
from citewell.documents.orders import gives_orders
from citewell.documents.outline import Block, Outline
from citewell.documents.passages import Excerpt, cut_passages
from citewell.documents.text import outline_of
from citewell.errors import UsageError, reading
from citewell.evidence.statements import Statement, statements_of, with_full_stop
from citewell.retrieval.search import Hit
from citewell.unicode import well_formed
from citewell.verify.records import fields_of, is_json


def context_statements(
    contexts: Sequence[str | os.PathLike[str]], timeout_s: float = DEFAULT_TIMEOUT_S
) -> list[Statement]:
    """A text is cited as "context 1", and so on."""
    found: list[Statement] = []
    for number, context in enumerate(contexts, 1):
        source = f"context {number}" if isinstance(context, str) else Path(context).name
        outline = _outline(context) if isinstance(context, str) else _file(Path(context), timeout_s)
        version = hashlib.sha256(outline.text.encode()).hexdigest()
        if is_json(outline.text):
            whole = Outline(outline.text, [Block("code", 0, len(outline.text))], outline.marks)
            hit = Hit.unranked(Excerpt(whole, source, 0, len(whole.text)), version, 1)
            found += [
                Statement(hit, span, with_full_stop(said), (f"{path}:",) * bool(path), is_order=gives_orders(said))
                for span, path, said in fields_of(whole.text)
            ]
            continue
        for chunk, span in enumerate(cut_passages(outline), 1):
            found += statements_of(Hit.unranked(Excerpt(outline, source, *span), version, chunk), has_own_name=False)
    if not any(os.fspath(context).strip() for context in contexts):
        raise UsageError("The context is empty. Give the sources' text, or leave it out to use the collection.")
    return found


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
