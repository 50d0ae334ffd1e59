"""Tells the answers in a file that citewell wrote from those of a person, by the history."""

from collections.abc import Sequence

from citewell.domain import HistoryEntry
from citewell.language.replies import verdict_of, without_verdict
from citewell.language.words import words
from citewell.sheets.form import Row
from citewell.sheets.placing import whole_answer
from citewell.store.history import History, ReviewersEntry
from citewell.unicode import well_formed


class Provenance:
    def __init__(self, history: History, rows: Sequence[Row]) -> None:
        self._entries = history.answers_to({well_formed(row.question) for row in rows})

    def written(self, row: Row) -> HistoryEntry | None:
        """The run whose answer the row holds, unedited."""

        def is_held(entry: HistoryEntry) -> bool:
            has_own_notes = words(row.notes) in ([], words(without_verdict(entry.text)))
            is_bare_verdict = len(words(row.answer)) == 1 and entry.yes_no and verdict_of(row.answer) == entry.yes_no
            return has_own_notes and bool(is_bare_verdict or words(row.answer) == words(entry.text))

        return next(filter(is_held, self._answered(row)), None)

    def behind(self, row: Row) -> HistoryEntry | None:
        """The run whose answer the row holds, even with a reviewer's additions."""

        def agrees(entry: HistoryEntry) -> bool:
            holds_text = f" {' '.join(words(entry.text))} " in f" {' '.join(words(whole_answer(row)))} "
            return holds_text or bool(entry.yes_no and verdict_of(row.answer) == entry.yes_no)

        return self.written(row) or next(filter(agrees, self._answered(row)), None)

    def latest(self, row: Row) -> HistoryEntry | None:
        """The last run on its question, whatever the row holds now."""
        runs = self._entries.get(well_formed(row.question), [])
        return next((entry for entry in runs if not isinstance(entry, ReviewersEntry)), None)

    def is_latest(self, entry: HistoryEntry) -> bool:
        return self._entries[entry.question][0] is entry

    def collections_behind(self, row: Row) -> set[str]:
        """Every collection that has given the row's answer."""
        entry = self.behind(row)
        return {other.collection for other in self._answered(row) if entry and other.text == entry.text}

    def _answered(self, row: Row) -> list[HistoryEntry]:
        entries = self._entries.get(well_formed(row.question), []) if row.answer else []
        return [entry for entry in entries if entry.status == "answered"]
