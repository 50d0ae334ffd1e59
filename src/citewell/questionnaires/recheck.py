"""Finds the answers of an earlier output whose quotes have since changed or gone."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from citewell.documents.isolated import read_file
from citewell.documents.outline import Outline
from citewell.domain import Citation, QuoteChange, RecheckReport, Skipped, StaleAnswer
from citewell.errors import CitewellError, DocumentError
from citewell.evidence.wording_now import Change, change_in, change_to
from citewell.questionnaires.fill import described
from citewell.questionnaires.provenance import Provenance
from citewell.services.calls import is_web_address
from citewell.sheets.form import Form
from citewell.store.approvals import SOURCE_MARK, Approvals
from citewell.store.history import History
from citewell.store.index import how_to_fill
from citewell.store.purging import PURGED
from citewell.store.shelf import Shelf

Stores = Callable[[str], tuple[Shelf, Approvals]]


def recheck(form: Form, history: History, collection: str, stores_of: Stores, timeout_s: float) -> RecheckReport:
    """Each answer is held to the collection that gave it, or to `collection` if the history does not know it."""
    provenance, today = Provenance(history, form.rows), _Today(stores_of, timeout_s, [*form.warnings])
    current, stale, unchecked, others = 0, [], [], set[str]()
    for row in (row for row in form.rows if row.answer):
        entry = provenance.behind(row)
        cited = [*row.citations] or [each for claim in (entry.claims if entry else []) for each in claim.citations]
        name = entry.collection if entry else collection
        others |= provenance.collections_behind(row) - {name}
        cited = [each for each in dict.fromkeys(cited) if not is_web_address(each.source) or today.has(name, each)]
        if not cited:
            reason = "it has no quote from the documents" if entry else "this store has no record of writing it"
            unchecked.append(Skipped(row.label, reason))
        elif changes := [change for each in cited if (change := today.change_to(name, each))]:
            status = "gone" if all(change.new is None for change in changes) else "changed"
            stale.append(StaleAnswer.model_validate(dict(described(row), status=status, changes=changes)))
        else:
            current += 1
    if not (current or stale or unchecked):
        raise DocumentError(f"{form.path} has no answers. Name the file that citewell faq wrote.")
    if others:
        names = ", ".join(f"'{name}'" for name in sorted(others))
        today.warnings.append(f"The same answers also came from {names}. If this file did, name it with --collection.")
    return RecheckReport(current=current, stale=stale, unchecked=unchecked, warnings=today.warnings)


@dataclass
class _Today:
    """The documents as they are now. A file that was edited after its last ingest is read from the disk."""

    stores_of: Stores
    timeout_s: float
    warnings: list[str] = field(default_factory=list)
    _edited: dict[str, Outline | None] = field(default_factory=dict)

    def has(self, collection: str, citation: Citation) -> bool:
        return self.stores_of(collection)[0].stored(citation.source) is not None

    def change_to(self, collection: str, citation: Citation) -> QuoteChange | None:
        shelf, approvals = self.stores_of(collection)
        stored = shelf.stored(citation.source)
        change: Change | None
        if citation.quote == PURGED:
            change = Change(citation.source, None)
        elif citation.source.endswith(SOURCE_MARK) and not stored:
            now = approvals.to_question(citation.place.section or "")
            wording = now.answer if now else None
            change = None if wording == citation.quote else Change(citation.source, wording)
        elif stored and (outline := self._edited_file(citation.source, *stored)):
            change = change_in(outline, citation.source, citation.quote)
        elif not stored and not shelf.exists():
            raise CitewellError(f"The collection '{collection}' is empty. {how_to_fill(collection)}")
        else:
            change = change_to(shelf, citation)
        return change and QuoteChange(source=change.source, old=citation.quote, new=change.wording)

    def _edited_file(self, source: str, path: str, version: str) -> Outline | None:
        if path not in self._edited and not is_web_address(path):
            self._edited[path] = None
            try:
                if hashlib.sha256(Path(path).read_bytes()).hexdigest() != version:
                    self._edited[path] = read_file(Path(path), self.timeout_s)
                    self.warnings.append(
                        f"{source} was edited after it was ingested. "
                        "Run citewell ingest on its folder again, or give --docs if you used that."
                    )
            except (OSError, DocumentError):
                self.warnings.append(
                    f"Cannot read {path}, so its stored text was used. If it was moved or deleted, "
                    "run citewell ingest on its folder again."
                )
        return self._edited.get(path)
