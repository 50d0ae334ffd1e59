"""Takes purged text out of every table that may hold something made from it, in one transaction."""

import copy
import hashlib
from collections import defaultdict
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from citewell.language.words import words
from citewell.store.approvals import SOURCE_MARK, key_of
from citewell.store.offsets import origins_in, text_of
from citewell.store.purging import PURGED
from citewell.store.purging.entries import wipe_entry
from citewell.store.purging.forms import without_purged_cells
from citewell.store.purging.lineage import Lineage, lineage_of, quoting, repeating
from citewell.store.purging.traces import Traces
from citewell.store.tables import (
    EDIT,
    activity,
    approvals,
    collections,
    contents,
    documents,
    former,
    history,
    job_files,
    job_rows,
    jobs,
    reviews,
)


class Sweep:
    """Make it while the documents are still stored, then remove those of its `lineage`, and then `wipe`."""

    def __init__(self, connection: sa.Connection, collection: str, chosen: set[str]) -> None:
        self._connection, self._collection = connection, collection
        # Answers that are filed from now on wait for the end of this transaction.
        connection.execute(sa.select(collections.c.name).filter_by(name=collection).with_for_update())
        # An approved answer's quotes may be in another collection's history.
        quoted = history.c.id.in_(sa.select(approvals.c.answer_id).filter_by(collection=collection))
        entries = sa.select(history).where((history.c.collection == collection) | quoted)
        self._entries = connection.execute(entries.order_by(history.c.position)).all()
        self._approvals = connection.execute(sa.select(approvals).filter_by(collection=collection)).all()
        self.lineage, self._traces = self._traced(chosen)
        # What was wiped, for the user to be told.
        self.lessons: list[str] = []
        self.withdrawn: list[str] = []
        self.dropped_forms: list[str] = []
        self._drawn_on: set[str] = set()
        self._lost: dict[str, Any] = {}

    def wipe(self) -> None:
        self._wipe_approvals()
        self._wipe_history()
        self._wipe_reviews()
        self._wipe_jobs()
        self._wipe_activity()
        now = datetime.now(UTC)
        self._connection.execute(collections.update().filter_by(name=self._collection).values(purged_at=now))
        mine = former.c.collection == self._collection
        for version in self.lineage.versions:
            marked = former.update().where(mine, former.c.version == version).values(purged_at=now)
            if not self._connection.execute(marked).rowcount:
                row = {"collection": self._collection, "source": "", "version": version, "purged_at": now}
                self._connection.execute(former.insert().values(row))

    def repeating_questions(self) -> int:
        """How many of the users' own questions have a word that only the purged text had."""
        self._traces.typed = set()
        return len(
            {question for row in self._entries if self._traces.has_purged_word(question := row.answer["question"])}
        )

    def repeating_documents(self) -> list[str]:
        """Those that stay, and have a sentence of the purged text."""
        stored = sa.select(documents.c.source, contents.c.hash).join(contents)
        held = self._connection.execute(stored.where(documents.c.collection == self._collection)).all()
        others = ((name, self._text_of(version)) for name, version in held if name not in self.lineage.kept)
        return repeating(self._traces.texts, others)

    def _traced(self, chosen: set[str]) -> tuple[Lineage, Traces]:
        stored = sa.select(documents.c.source, contents.c.hash).join(contents)
        held = dict(self._connection.execute(stored.where(documents.c.collection == self._collection)).all())
        origins = [origin for row in self._entries for origin in origins_in([row.answer, row.lesson])]
        origins = [origin for origin in origins if not origin["source"].endswith(SOURCE_MARK)]
        removed = sa.select(*former.c["source", "version"]).filter_by(collection=self._collection)
        past = [(origin["source"], origin["version"]) for origin in origins]
        past += [tuple(row) for row in self._connection.execute(removed.order_by(former.c.position)) if row.source]
        lineage, today = lineage_of(chosen, past, held), set(held.values())
        known = {version: self._text_of(version) for version in lineage.versions & today}
        alike = quoting([*known.values()], [origin for origin in origins if origin["version"] not in today])
        # Only its text tells a file that was edited and renamed between two ingests.
        earlier = [(min(chosen), each["version"]) for each in alike if each["source"] not in held]
        lineage = lineage_of(chosen, [*earlier, *past], held)
        # Or the text was moved out of a document that stays.
        moved = set[str]()
        for name in {each["source"] for each in alike} & held.keys() - lineage.names:
            own = [each for each in alike if each["source"] == name]
            moved |= {*map(text_of, own)} - {*map(text_of, quoting([self._text_of(held[name])], own))}
        texts = [*known.values(), *(each.answer for each in self._approvals if each.source in chosen)]
        texts += {text_of(each) for each in origins if each["version"] in lineage.versions}
        typed = {word for row in self._entries for word in words(row.answer["question"])}
        texts = [text for text in texts if text != PURGED]
        is_known = lineage.versions <= known.keys()
        return lineage, Traces(
            self._connection,
            self._collection,
            lineage.versions,
            texts,
            is_known,
            quotes=moved,
            names=chosen,
            typed=typed,
        )

    def _text_of(self, version: str) -> str:
        return "\n\n".join(self._connection.scalars(sa.select(contents.c.text).filter_by(hash=version)))

    def _wipe_approvals(self) -> None:
        traces = self._traces
        resting = [row for row in self._entries if any(map(traces.covers, origins_in(row.answer["claims"])))]
        ids, asked = {row.id for row in resting}, {key_of(row.answer["question"]) for row in resting}
        for each in self._approvals:
            is_reworded = each.key in asked and traces.has_purged_word(each.answer)
            if each.answer_id in ids or is_reworded or traces.is_echoed_by(each.answer, each.question):
                delete = approvals.delete().filter_by(collection=self._collection, key=each.key)
                self.withdrawn += [each.question] * self._connection.execute(delete).rowcount
                traces.approved.add(each.key)

    def _wipe_history(self) -> None:
        typed: dict[str, set[str]] = defaultdict(set)
        purged_threads = set()
        for row in self._entries:
            answer, lesson = copy.deepcopy((row.answer, row.lesson))
            typed[row.thread] |= set(words(answer["question"]))
            if wipe_entry(answer, lesson, self._traces, typed[row.thread] if row.thread in purged_threads else None):
                self._drawn_on.add(row.id)
                self.lessons += [row.id] * bool(lesson)
            if PURGED in (answer["text"], answer["interpreted_as"]):
                purged_threads.add(row.thread)
                self._lost[row.id] = row.answer
            if (answer, lesson) != (row.answer, row.lesson):
                wiped = history.update().filter_by(id=row.id).values(answer=answer, lesson=lesson, row_key=None)
                self._connection.execute(wiped)

    def _wipe_reviews(self) -> None:
        for row in self._connection.execute(sa.select(reviews).filter_by(collection=self._collection)).all():
            # Its key is the question as it was restated.
            if self._is_derived(row.answer_id, row.correction):
                self._connection.execute(reviews.delete().filter_by(collection=self._collection, key=row.key))

    def _wipe_activity(self) -> None:
        """An approved answer is named by its question, which may be a sentence of the purged text."""
        acts = activity.c.act.in_(["approved", "withdrew", "restored", "deleted the approved answer"])
        mine = acts & (activity.c.collection == self._collection)
        for subject in self._connection.scalars(sa.select(activity.c.subject).where(mine).distinct()).all():
            if self._traces.is_echoed_by(subject):
                self._connection.execute(
                    activity.update().where(mine).filter_by(subject=subject).values(subject=PURGED)
                )

    def _wipe_jobs(self) -> None:
        edits = {row.id for row in self._entries if row.kind == EDIT and self._is_derived(row.id, row.answer["text"])}
        for job in self._connection.execute(sa.select(jobs).filter_by(collection=self._collection)).all():
            if job.report and (report := self._without_warnings(job.report)) != job.report:
                self._connection.execute(jobs.update().filter_by(id=job.id).values(report=report))
            for row in self._connection.execute(sa.select(job_rows).filter_by(job_id=job.id)).all():
                typed = "\n\n".join(row.edit.get(name, "") for name in ("answer", "notes")) if row.edit else ""
                if row.edit and (row.edit_id in edits or self._is_derived(row.answer_id, typed)):
                    edits.add(row.edit_id)
                    update = job_rows.update().filter_by(job_id=job.id, position=row.position)
                    self._connection.execute(update.values(edit=None, edit_id=None, edited_by=None, edited_at=None))
            for file in self._connection.execute(sa.select(job_files).filter_by(job_id=job.id)).all():
                self._wipe_file(job, file)
        self._connection.execute(history.delete().where(history.c.id.in_(edits - {None})))

    def _wipe_file(self, job: sa.Row[Any], file: sa.Row[Any]) -> None:
        update = job_files.update().filter_by(job_id=job.id, position=file.position)
        if job.kind == "upload":
            if file.report:
                self._connection.execute(update.values(report=self._without_warnings(file.report)))
        elif hashlib.sha256(file.data).hexdigest() in self.lineage.versions:
            # The document itself was uploaded as a questionnaire, so its sentences became the questions.
            asked = sa.select(job_rows.c.answer_id).filter_by(job_id=job.id)
            self._connection.execute(reviews.delete().where(reviews.c.answer_id.in_(asked)))
            self._connection.execute(history.delete().where(history.c.id.in_(asked)))
            self._connection.execute(history.delete().filter_by(kind=EDIT, thread=job.id))
            self._connection.execute(jobs.delete().filter_by(id=job.id))
            self.dropped_forms.append(job.name)
        elif (data := without_purged_cells(file.name, file.data, self._is_purged_cell)) != file.data:
            self._connection.execute(update.values(data=data))

    def _is_purged_cell(self, cell: str) -> bool:
        if cell.rstrip().endswith("?") or not self._traces.has_purged_word(cell):
            return False
        was_answer = any(key_of(answer["text"]) in key_of(cell) for answer in self._lost.values() if answer["claims"])
        # On the evidence sheet, a quote is followed by its place.
        return was_answer or self._traces.is_echoed_by(cell.replace("” — ", "\n\n"))

    def _is_derived(self, answer_id: str | None, written: str) -> bool:
        """Whether what a person wrote beside an answer rests on purged text."""
        saw_it = answer_id in self._drawn_on and self._traces.has_purged_word(written)
        question = next((row.answer["question"] for row in self._entries if written and row.id == answer_id), "")
        return answer_id in self._lost or saw_it or self._traces.is_echoed_by(written, question)

    def _without_warnings(self, report: dict[str, Any]) -> dict[str, Any]:
        """A reader's warning may name a sheet or a column."""
        about = tuple(f"{name}: " for name in self.lineage.names)
        return report | {"warnings": [each for each in report["warnings"] if not each.startswith(about)]}
