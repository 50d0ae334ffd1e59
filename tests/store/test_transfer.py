"""Export and import."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa
from conftest import cli, pdf, questions
from older_stores import BACK_TO_0006

from citewell import Citewell, CitewellError
from citewell.jobs.questionnaires import Choices
from citewell.jobs.workspace import Workspace
from citewell.jobs.workspaces import Workspaces
from citewell.sheets.form import Overrides
from citewell.store.jobs import File

NOTICE = "How long is the notice period?"


@pytest.fixture
def full(write):
    """A collection with something of every kind."""
    with Workspace.open(collection="team") as workspace:
        workspace.client.ingest(
            write({"terms.pdf": pdf(["The notice period is 30 days."]), "café.md": "Parking is free.", "x.pdf": "?"})
        )
        first = workspace.client.ask(NOTICE)
        workspace.client.ask("How long is it?", history=[first])
        workspace.client.explain("notice period")
        workspace.client.review(first.id, True)
        workspace.client.faq(questions(NOTICE), "out.json")
        workspace.client.approve("out.json")
        workspace.engine.calibrations.save([[(0.5, True)]] * 100, is_random=True)
        job = workspace.upload_questionnaire(File("q.txt", b"Is parking free?\n"), Overrides(), Choices())
        workspace.filling.answer_all(job.id, lambda: None)
        yield workspace


def everything(workspace):
    (job,) = workspace.questionnaires.newest()
    return [
        *(
            workspace.client.documents(),
            workspace.client.history(),
            workspace.reviews.all(),
            workspace.engine.approvals.all(),
            workspace.engine.calibrations.load(),
        ),
        *(
            job,
            workspace.questionnaires.reviewing(job.id).rows(),
            workspace.setup().unread,
            workspace.client.search("notice"),
            workspace.client.search("parking"),
        ),
        workspace.engine.shelf.content(workspace.client.search("notice")[0].version)[1],
    ]


def changed(path, statement):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(statement)


def test_a_collection_goes_to_postgresql_and_back_whole(full, cluster):
    url = cluster.new_database()
    sent = full.client.export_to("one.citewell")
    assert (sent.documents, sent.history, sent.approved, sent.calibrations, sent.questionnaires) == (2, 5, 1, 1, 1)
    with (
        Workspace.open(database_url=url, collection="team") as shared,
        Workspace.open(home="laptop", collection="team") as back,
    ):
        assert shared.client.import_from("one.citewell") == sent
        shared.client.export_to("two.citewell")
        back.client.import_from("two.citewell")
        assert everything(full) == everything(shared) == everything(back)
        for workspace in shared, back:
            assert workspace.client.ask(NOTICE).claims[0].citations[0].source == "terms.pdf"
            assert workspace.client.ask("Is parking free?").calibrated
            assert len(workspace.client.ingest("docs").unchanged) == 2


def test_a_backup_is_restored_only_when_told_to(either_store, full):
    assert cli("export", "-c", "team").exit_code == 0
    before = everything(full)
    full.client.remove("café.md")
    full.client.ask("Is parking free?")
    refused = cli("import", "team.citewell")
    assert (refused.exit_code, "--replace" in refused.stderr, len(full.client.history())) == (2, True, 6)
    restored = json.loads(cli("import", "team.citewell", "--replace", "--json").stdout)
    assert "the place of 1 document, 6 earlier questions" in restored["warnings"][0]
    assert everything(full) == before

    assert "as 'copy': 2 documents" in cli("import", "team.citewell", "-c", "copy").stdout
    assert everything(full) == before
    copy = Workspaces(full).of("copy")
    follow_up, first = copy.client.history()[-2:]
    assert follow_up.thread == first.id == copy.reviews.all()[0].answer_id != full.client.history()[-1].id
    assert copy.questionnaires.reviewing(copy.questionnaires.newest()[0].id).rows()[0].status == "answered"

    assert (cli("docs", "drop", "-c", "copy", typed="n\n").exit_code, len(full.client.collections())) == (1, 2)
    assert cli("docs", "drop", "-c", "copy", "--yes").exit_code == 0
    assert ([*full.client.collections()], copy.client.history(), everything(full)) == (["team"], [], before)


@pytest.mark.slow
def test_a_folder_that_moved_is_known_again(write):
    cli("search", "refunds", "--docs", write({"sub/a.txt": "Refunds take 14 days."}))
    cli("export", "backup", "--docs", "docs")
    Path("docs").rename("moved")
    assert cli("import", "backup", "--docs", "moved", "--home", "new").exit_code == 0
    with Citewell("new") as cw, Citewell("new", *cw.collections()) as moved:
        assert moved.ingest("moved").unchanged == [each.source for each in moved.documents()] == ["sub/a.txt"]


def test_an_import_that_fails_half_way_changes_nothing(either_store, knowing):
    cw = knowing({"a.txt": "Refunds take 14 days."})
    cw.export_to("backup")
    changed("backup", "DROP TABLE reviews; CREATE TABLE reviews (collection)")
    with pytest.raises(CitewellError, match="no such column"):
        cw.import_from("backup", replace=True)
    assert cw.search("refunds")[0].source == "a.txt"


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: changed(path, "UPDATE alembic_version SET version_num = '9999'"), "newer citewell"),
        (lambda path: path.write_bytes(path.read_bytes()[:20_000]), "damaged"),
        (lambda path: path.write_text("question,answer"), "no export"),
        (lambda path: changed(path, "DROP TABLE reviews"), "damaged"),
        (lambda path: path.write_text(""), "no export"),
    ],
)
def test_a_file_that_cannot_be_imported_is_refused_untouched(knowing, spoil, cause):
    knowing({"a.txt": "Refunds take 14 days."}).export_to(path := Path("out/backup"))
    spoil(path)
    before = path.read_bytes()
    done = cli("import", path, "--home", "new")
    assert (done.exit_code, cause in done.stderr) == (1, True)
    assert (path.read_bytes(), [*path.parent.iterdir()], Path("new").exists()) == (before, [path], False)


def test_an_export_of_an_earlier_format_is_migrated_in_a_copy(knowing):
    knowing({"a.txt": "Refunds take 14 days."}).export_to("old")
    changed("old", f"{BACK_TO_0006} UPDATE alembic_version SET version_num = '0006'")
    before = Path("old").read_bytes()
    with Citewell("new") as cw:
        assert cw.import_from("old").documents == 1
    assert Path("old").read_bytes() == before


@pytest.mark.parametrize(("store", "name"), [("home", "other"), ("new", "default")])
def test_an_export_keeps_a_copy_of_a_backup_that_it_does_not_supersede(knowing, store, name):
    cw = knowing({"a.txt": "Refunds take 14 days."})
    cw.ask("How long do refunds take?")
    cw.export_to("backup.citewell")
    cw.ask("Who pays?")
    assert cw.export_to("backup.citewell").warnings == []
    before = Path("backup.citewell").read_bytes()
    with Citewell(store, name) as other:
        other.ingest("docs")
        (warning,) = other.export_to("backup.citewell").warnings
    (kept,) = Path().glob("backup.before-*.citewell")
    assert (kept.read_bytes(), kept.name in warning) == (before, True)


@pytest.mark.slow
@pytest.mark.parametrize(
    "loss",
    [
        *(f"DELETE FROM {table}" for table in ("approvals", "reviews", "calibrations", "jobs")),
        "UPDATE approvals SET answer = 'Another'",
        "UPDATE documents SET path = '/' || path WHERE path LIKE 'uploads/%'",
    ],
)
def test_an_export_keeps_the_only_backup_of_any_work(full, loss):
    full.uploads.read_all(full.upload([File("sent.txt", b"Lunch is at noon.")]).id, lambda: None)
    full.client.export_to("backup.citewell")
    assert full.client.export_to("backup.citewell").warnings == []
    before = Path("backup.citewell").read_bytes()
    with full.engine.database.write() as connection:
        connection.execute(sa.text(loss))
    full.client.export_to("backup.citewell")
    assert [each.read_bytes() for each in Path().glob("backup.before-*")] == [before]


def test_an_export_replaces_only_an_export(knowing, home):
    cw = knowing({"a.txt": "Refunds take 14 days."})
    assert cw.export_to("backup") == cw.export_to("backup")
    for precious in "docs/a.txt", home / "citewell.db":
        with pytest.raises(CitewellError, match="is no export"):
            cw.export_to(precious)
    assert "the store has: default" in cli("export", "-c", "typo").stderr
