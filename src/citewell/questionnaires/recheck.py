"""Finds the answers of an earlier output whose quotes have since changed or gone, or that newer text contradicts."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from citewell.addresses import is_web_address
from citewell.answerers.approved import ApprovedAnswers
from citewell.documents.isolated import read_file
from citewell.documents.outline import Outline
from citewell.domain import Citation, HistoryEntry, QuoteChange, RecheckReport, Skipped, StaleAnswer
from citewell.errors import CitewellError, DocumentError
from citewell.evidence.wording_now import Change, change_in, change_to
from citewell.questionnaires.context import standing_alone
from citewell.questionnaires.fill import described
from citewell.questionnaires.provenance import Provenance
from citewell.sheets.form import Form, Row
from citewell.sheets.placing import whole_answer
from citewell.store.approvals import SOURCE_MARK, Approval, key_of, quotes_behind, reused_in
from citewell.store.history import History
from citewell.store.index import how_to_fill
from citewell.store.purging import PURGED

Stores = Callable[[str], ApprovedAnswers]


def recheck(form: Form, history: History, collection: str, stores_of: Stores, timeout_s: float) -> RecheckReport:
    """Each answer is held to the collection that gave it, or to `collection` if the history does not know it."""
    provenance, today = Provenance(history, form.rows), _Today(cache(stores_of), timeout_s, [*form.warnings])
    current, stale, unchecked, others = 0, [], [], set[str]()
    for row, question in (pair for pair in zip(form.rows, standing_alone(form), strict=True) if pair[0].answer):
        entry = provenance.behind(row)
        cited = [*row.citations] or [each for claim in (entry.claims if entry else []) for each in claim.citations]
        name = entry.collection if entry else collection
        others |= provenance.collections_behind(row) - {name}
        cited = [each for each in dict.fromkeys(cited) if not is_web_address(each.source) or today.has(name, each)]
        if changes := [change for each in cited if (change := today.change_to(name, each))]:
            status = "gone" if all(change.new is None for change in changes) else "changed"
            stale.append(StaleAnswer.model_validate(dict(described(row), status=status, changes=changes)))
        elif change := today.contradiction_of(name, row, question, entry):
            stale.append(StaleAnswer(**dict(described(row)), status="contradicted", changes=[change]))
        elif not cited:
            reason = "it has no quote from the documents" if entry else "this store has no record of writing it"
            unchecked.append(Skipped(row.label, reason))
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
        return self.stores_of(collection).shelf.stored(citation.source) is not None

    def contradiction_of(
        self, collection: str, row: Row, question: str, entry: HistoryEntry | None
    ) -> QuoteChange | None:
        """Only text that came after the answer was written, or approved, counts."""
        approved, reused, answer = self.stores_of(collection), reused_in(entry), whole_answer(row)
        own = approved.approvals.to_question(question)
        if not (own and key_of(own.answer) == key_of(answer)):
            own = approved.approvals.to_question(reused.place.section or "") if reused else None
        if not own and entry and entry.basis == "documents":
            own = Approval(question, answer, "", "", None, 0, None, entry.asked_at, citations=quotes_behind(entry))
        doubt = own and approved.doubt_on(own)
        return doubt.change if doubt and doubt.news == "contradicts" else None

    def change_to(self, collection: str, citation: Citation) -> QuoteChange | None:
        shelf, approvals = self.stores_of(collection).shelf, self.stores_of(collection).approvals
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
        if path not in self._edited and Path(path).is_absolute():  # a web page or an upload is on no disk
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
