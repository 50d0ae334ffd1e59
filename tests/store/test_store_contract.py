"""What a store must do. Every test runs on SQLite and on a real PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from conftest import EXAMPLES, pdf, questions

from citewell import Citewell, CitewellError, IngestReport
from citewell.jobs.questionnaires import Choices
from citewell.jobs.workspace import Workspace
from citewell.sheets.form import Overrides
from citewell.store.database import FORMAT
from citewell.store.jobs import File, Jobs, Settlement
from citewell.store.tables import metadata

pytestmark = pytest.mark.usefixtures("either_store")

NOTICE = "How long is the notice period?"


def by_keywords(cw, query, sources=None, limit=40):
    with cw._engine.index.snapshot(sources) as snapshot:
        return [snapshot.passage(id).source for id in snapshot.by_keywords(query, limit)]


def test_the_migrations_build_todays_tables(cw):
    with cw._engine.database.read() as connection:
        options = {
            "include_name": lambda name, kind, _: kind != "table" or not name.startswith(("keywords", "procrastinate")),
            "compare_type": lambda _, __, ___, found, declared: False if isinstance(declared, sa.Text) else None,
        }
        context = MigrationContext.configure(connection, opts=options)
        assert compare_metadata(context, metadata) == []
        assert context.get_current_revision() == FORMAT


def test_several_clients_may_create_the_store_at_once():
    def listed(_):
        with Citewell() as citewell:
            return citewell.documents()

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(listed, range(6))) == [[]] * 6


def test_a_store_from_a_newer_release_is_refused_untouched(knowing):
    cw = knowing({"a.txt": "Refunds take 14 days."})
    with cw._engine.database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with Citewell() as older:
        for action in older.documents, older.ingest, lambda: older.ask(NOTICE), lambda: older.export_to("out"):
            with pytest.raises(CitewellError, match="newer citewell"):
                action()
    with pytest.raises(CitewellError, match="newer citewell"):
        cw.remove("a.txt")  # it was open before the change
    with cw._engine.database._transaction("read") as connection:
        assert connection.exec_driver_sql("SELECT version_num FROM alembic_version, documents").all() == [("9999",)]


@pytest.mark.parametrize("question", [NOTICE, "How long is the notise period?", "Who is the king of Spain?"])
def test_the_answers_are_those_of_the_sample_store(cw, examples, question):
    cw.ingest(EXAMPLES)
    ours, theirs = cw.ask(question), examples.ask(question)
    assert (ours.text, ours.attempts, ours.warnings) == (theirs.text, theirs.attempts, theirs.warnings)
    assert [each.quote for claim in ours.claims for each in claim.citations] == [
        each.quote for claim in theirs.claims for each in claim.citations
    ]
    (entry,) = cw.history()
    assert entry.model_dump().items() >= ours.model_dump().items()
    assert abs(entry.asked_at - datetime.now(UTC)) < timedelta(minutes=5)


def test_a_rare_word_counts_for_more_than_a_common_one(knowing):
    files = {f"common{n}.txt": f"Backup backup backup number {n}." for n in range(8)}
    cw = knowing(files | {"rare.txt": "A zeppelin flies over the long and winding river."})
    assert by_keywords(cw, "backups zeppelins")[0] == "rare.txt"
    assert by_keywords(cw, "backups zeppelins", ["common3*"]) == ["common3.txt"]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Meet at the Café Zürich.", "cafe zurich"),
        ("退款需要十四天。", "退款"),
        ("Возврат занимает две недели.", "ВОЗВРАТ"),
        ("Use multi-factor login.", "multi-factor' | !(x) <-> y:* \\ \" %s :limit"),
        ("Code " + "x" * 3000, "code"),
    ],
    ids=["accents", "chinese", "case", "syntax", "long word"],
)
def test_keywords_are_found_however_they_are_written(knowing, text, query):
    assert by_keywords(knowing({"hit.txt": text, "other.txt": "Nothing to see."}), query) == ["hit.txt"]


def test_the_index_follows_edits_and_removals(knowing):
    cw = knowing({"a.txt": "Refunds take 14 days.", "b.txt": "Parking is free."})
    knowing({"a.txt": "Returns need a receipt."})
    assert (by_keywords(cw, "refunds"), by_keywords(cw, "receipt")) == ([], ["a.txt"])
    cw.remove("a.txt")
    assert [passage.source for passage in cw.search("receipt")] == ["b.txt"]
    cw.remove("b.txt")
    assert cw.search("parking") == []


def test_collections_share_a_file_but_never_a_result(knowing, write):
    cw = knowing({"a.txt": "Refunds take 14 days."})
    with Citewell(collection="Other one") as other:
        other.ingest(write({"b.txt": "Refunds for shoes are slow."}))
        assert [passage.source for passage in cw.search("refunds")] == ["a.txt"]
        cw.remove("a.txt")
        assert {passage.source for passage in other.search("refunds")} == {"a.txt", "b.txt"}
        assert other.collections() == {"Other one": 2, "default": 0}


def test_better_matches_in_another_collection_hide_nothing(knowing, tmp_path):
    cw = knowing({"a.txt": "Ask at the front desk on any working day about refunds."})
    (folder := tmp_path / "crowd").mkdir()
    for n in range(9):
        (folder / f"{n}.txt").write_text(f"Refunds, refunds {n}.", "utf-8")
    with Citewell(collection="crowd") as crowd:
        crowd.ingest(folder)
        assert len(by_keywords(crowd, "refunds", limit=2)) == 2
    assert by_keywords(cw, "refunds", limit=2) == ["a.txt"]


def test_spellings_come_from_the_documents_searched_commonest_first(knowing, tmp_path):
    cw = knowing({"a.txt": "Zebra zoo zinc.", "b.txt": "Zoo zulu, yak."})
    (tmp_path / "other.txt").write_text("Zeppelin zinc zinc zinc.", "utf-8")
    with Citewell(collection="other") as other:
        other.ingest(tmp_path / "other.txt")
    with cw._engine.index.snapshot() as snapshot:
        assert snapshot.commonest_words("z", lambda word: word != "zulu") == ["zoo", "zebra", "zinc"]
        assert snapshot.commonest_words("q", bool) == []
    with cw._engine.index.snapshot(["b.txt"]) as snapshot:
        assert snapshot.commonest_words("z", bool) == ["zoo", "zulu"]


def test_two_ingests_at_once_store_each_file_once(cw, write):
    folder = write({f"{n}.txt": f"Gate {n} opens at dawn." for n in range(12)})
    with Citewell() as other, ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda each: each.ingest(folder), [cw, other]))
    assert len(cw.documents()) == len(by_keywords(cw, "dawn")) == len(cw.search("dawn", 50)) == 12


def test_a_pdf_comes_back_byte_for_byte(knowing):
    data = pdf(["Refunds take 14 days."])
    cw = knowing({"a.pdf": data})
    assert cw._engine.shelf.content(cw.documents()[0].version)[1] == data


def test_the_history_is_searched_as_text_in_any_case(knowing):
    cw = knowing({"a.txt": "Refunds take 14 days."})
    for question in "Is the ÉCOLE open?", "Is 100% of a_b.* paid \\u0000\0?":
        assert cw.ask(question).warnings == []

    def found(words):
        return len(cw._engine.history.lines(words=words, kinds=(), thread=None, limit=None, offset=0))

    assert [*map(found, ["école OPEN", "100% a_b.*", "\\u0000", "%_", "[", "is"])] == [1, 1, 1, 0, 0, 2]


def test_removing_keeps_the_historys_quotes_and_purging_wipes_them(knowing):
    cw = knowing({"a.txt": "Refunds take 14 days."})
    cw.ask("How long do refunds take?")
    assert cw.remove("a.txt") == ["a.txt"]
    assert cw.history()[0].claims[0].citations[0].quote == "Refunds take 14 days."
    cw.remove("a.txt", purge=True)
    (entry,) = cw.history()
    assert (entry.text, "14 days" in entry.model_dump_json()) == ("[purged]", False)


def test_a_questionnaire_is_filled_approved_reused_and_rechecked(knowing):
    cw = knowing({"terms.txt": "The notice period is 30 days.", "broken.pdf": b"%PDF-junk"})
    cw.faq(questions(NOTICE), "out.json")
    assert cw.approve("out.json").approved == 1
    assert cw.ask(NOTICE.lower()).basis == "approved"
    assert [each.source for each in cw.documents()] == ["terms.txt", "out.json (approved)"]
    assert "broken.pdf" in " ".join(cw.ask("Who won the cup?").warnings)
    knowing({"terms.txt": "The notice period is 60 days."})
    assert len(cw.recheck("out.json").stale) == 1


def test_reviews_and_a_calibration_are_kept(knowing):
    cw = knowing({"terms.txt": "The notice period is 30 days."})
    answer = cw.ask(NOTICE)
    assert [entry.id for entry in cw.sample(5)] == [answer.id]
    assert cw.review(answer.id, True).in_sample
    assert cw.sample(5) == []
    cw._engine.calibrations.save([[(0.5, True)]] * 100, is_random=True)
    with Citewell() as other:
        assert other.ask(NOTICE).calibrated


def test_a_row_that_several_workers_answer_is_settled_once(knowing):
    cw = knowing({"terms.txt": "The notice period is 30 days."})
    jobs, answer = Jobs(cw._engine.database, "default", "questionnaire"), cw.ask(NOTICE)
    job_id = jobs.add("q.txt", [File("q.txt", b"")], 3, {}, rows=3)

    def settle(attempt):
        jobs.settle_row(job_id, attempt % 3, Settlement(answer.model_copy(update={"id": f"try{attempt}"}), None, None))

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(settle, range(12)))
    assert (jobs.get(job_id).status, jobs.get(job_id).done) == ("done", 3)
    settled = jobs.rows(job_id).all()
    assert sorted(row.answer_id for row in settled) == sorted(e.id for e in cw.history() if e.kind == "row")


def test_an_uploads_report_is_in_the_order_of_its_files(cw):
    jobs = Jobs(cw._engine.database, "default", "upload")
    job_id = jobs.add("2 files", [File("a", b"1"), File("b", b"2")], 2)
    for position, name in (1, "b"), (1, "again"), (0, "a"):
        jobs.settle_file(job_id, position, IngestReport(added=[name]))
    assert (jobs.get(job_id).report.added, jobs.file(job_id, 0)) == (["a", "b"], None)


def test_a_row_in_hand_during_a_purge_is_asked_again(write, monkeypatch):
    with Workspace.open() as workspace:
        workspace.client.ingest(write({"terms.txt": "The notice period is 30 days.", "other.txt": "Parking is free."}))
        job = workspace.upload_questionnaire(File("q.txt", NOTICE.encode()), Overrides(), Choices())
        run = workspace.engine.ask

        def run_then_purge(*arguments):
            answer, failure = run(*arguments)
            if answer.status == "answered":
                workspace.client.remove("terms.txt", purge=True)
            return answer, failure

        monkeypatch.setattr(workspace.engine, "ask", run_then_purge)
        workspace.filling.answer(job.id, [0])
        assert workspace.questionnaires.get(job.id).status == "done"
        assert [each.status for each in workspace.client.history()] == ["no_answer"]


def test_a_removed_document_does_not_come_back_with_a_waiting_upload():
    with Workspace.open() as workspace:
        job = workspace.upload([File("a.txt", b"A secret."), File("b.txt", b"Some words.")])
        assert workspace.remove_document("a.txt", purge=True).sources == ["a.txt"]
        workspace.uploads.read_all(job.id, lambda: None)
        assert workspace.uploads.jobs.get(job.id).status == "done"
        assert [each.source for each in workspace.client.documents()] == ["b.txt"]


def test_the_doctor_names_the_store(cw, either_store, home):
    store = cw.doctor()[0]
    assert store.status == "ok"
    assert ("pgvector" in store.detail) == (either_store == "postgres") != Path(home).exists()
