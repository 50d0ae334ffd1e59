"""What is remembered of a folder, what is passed over in it, and what happens when it moves."""

import json
import os
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import openpyxl
import pytest
from conftest import cli, pdf, questions
from older_stores import BACK_TO_0006

from citewell import Citewell, CitewellError
from citewell.client import collection_of
from citewell.ingest import folders
from citewell.jobs.workspace import Workspace
from citewell.store.jobs import File
from citewell.store.tables import documents

pytestmark = pytest.mark.slow

FILES = {
    "a.txt": "Refunds take 14 days.",
    "b.txt": "Parking is free.",
    "hr/c.txt": "Leave is 25 days.",
    "hr/private/pay.txt": "The bonus is $900.",
}
PUBLIC = ["a.txt", "b.txt", "hr/c.txt"]
REFUNDS = "How long do refunds take?"


def sources(cw):
    return [document.source for document in cw.documents()]


def mirrored(folder):
    assert cli("search", "bonus", "--docs", folder).exit_code == 0
    with Citewell(collection=collection_of(Path(folder))) as mirror:
        return sources(mirror)


@pytest.mark.parametrize("again", ["docs", ".", "docs/hr", "docs/hr/private", "docs/hr/private/pay.txt"])
@pytest.mark.parametrize("pattern", ["hr/private", "docs/hr/private/"])
def test_an_exclusion_holds_however_the_folder_is_reached(cw, write, again, pattern):
    cw.ingest(write(FILES), exclude=pattern)
    assert 'Applied --exclude "hr/private"' in " ".join(cw.ingest(again).warnings)
    assert sources(cw) == PUBLIC


def test_patterns_hold_for_docs_and_across_an_export_until_they_are_cleared(either_store, cw, write):
    assert mirrored(write(FILES)) == [*FILES]
    cli("ingest", "docs", "--exclude", "private")
    assert (mirrored("docs"), mirrored("docs/hr")) == (PUBLIC, ["c.txt"])
    shutil.copytree("docs", "there")
    for number, which in enumerate([("-c", "default"), ("--docs", "docs")]):
        cli("export", f"backup{number}", *which)
        with Citewell(database_url=f"sqlite:///new{number}.db", collection="in") as new:
            new.import_from(f"backup{number}", folder="there")
            assert (new.ingest("there").unchanged, sources(new)) == (PUBLIC, PUBLIC)
    assert "No longer applied" in cli("ingest", "docs", "--forget-patterns").stdout
    assert (cw.ingest().warnings, sources(cw), mirrored("docs")) == ([], [*FILES], [*FILES])


def test_an_include_is_remembered_and_a_bad_one_changes_nothing(knowing, write):
    cw = knowing(FILES)
    cw.ingest(include="hr", exclude="private")
    with pytest.raises(CitewellError, match="No file matches"):
        cw.ingest(include="*.pfd", exclude="hr")
    report = cw.ingest(write({"a.txt": "Refunds take 30 days.", "new.txt": "New.", "hr/new.txt": "New too."}))
    assert (report.added, report.updated, report.removed) == (["hr/new.txt"], ["a.txt"], [])
    assert 'Nothing matches "privat".' in cw.ingest(exclude=["privat", "private"]).warnings


def test_an_exclusion_holds_for_the_paths_that_a_shell_lists(cw, write):
    cw.ingest(*write(FILES).glob("hr/*"), exclude="private")
    assert (sources(cw), cw.ingest("docs/hr").added) == (["c.txt"], [])


def test_a_link_does_not_bring_in_an_excluded_file(cw, write):
    (write(FILES) / "link.txt").symlink_to("hr/private/pay.txt")
    assert cw.ingest(exclude="private").added == PUBLIC


def copy_and_delete(old, new):
    """As a move to another drive does."""
    shutil.copytree(old, new)
    shutil.rmtree(old)


@pytest.mark.parametrize("ingested", ["new/place", "new"])
def test_a_moved_folder_is_recognised_with_its_patterns_and_its_changes(either_store, cw, write, ingested):
    cw.ingest(write(FILES), exclude="private")
    write({"a.txt": "Refunds take 30 days."})
    Path("new").mkdir()
    Path("docs").rename("new/place")
    Path("new/place/b.txt").unlink()
    assert "has moved to" in cw.ingest(ingested).warnings[0]
    assert [each.path for each in cw.documents()] == [
        str(Path("new/place", n).absolute()) for n in ("a.txt", "hr/c.txt")
    ]
    assert cw.ask(REFUNDS).text == "30 days"
    assert cw.ingest(ingested).added == []


def test_a_move_to_another_drive_is_known_by_files_that_are_all_the_same(either_store, cw, write):
    cw.ingest(write(FILES), exclude="private")
    copy_and_delete("docs", "new")
    report = cw.ingest("new")
    assert ("has moved to" in report.warnings[0], report.unchanged, sources(cw)) == (True, PUBLIC, PUBLIC)


def client(name, **own):
    Path(name).mkdir()
    for file, text in ({"terms": "Standard terms apply.", "nda": "Secrets stay secret."} | own).items():
        Path(name, f"{file}.md").write_text(text)


@pytest.mark.parametrize(
    ("own", "was_there"),
    [({"fee": "It is $2."}, False), ({"fee": "It is $1.", "more": "More."}, False), ({"fee": "It is $1."}, True)],
)
def test_another_clients_folder_is_no_move(cw, own, was_there):
    client("acme", fee="It is $1.")
    if was_there:
        client("beta", **own)
    cw.ingest("acme")
    if not was_there:
        client("beta", **own)
    Path("acme").rename("archive")
    report = cw.ingest("beta")
    assert (len(report.added), report.updated, report.removed) == (2 + len(own), [], [])
    assert f'docs remove "{Path("acme").absolute()}"' in report.warnings[0]


def test_approved_answers_follow_no_folder_that_only_has_the_same_files(cw):
    client("acme")
    Path("q.csv").write_text("Question,Answer\nWhat discount do we get?,40% for Acme\n")
    cli("approve", "q.csv", "--docs", "acme")
    Path("acme").rename("archive")
    client("beta")
    said = cli("ask", "What discount do we get?", "--docs", "beta").output
    assert ("40%" in said, "moved.citewell" in said) == (False, True)
    cli("export", "moved.citewell", "--docs", "acme")
    cli("import", "moved.citewell", "--docs", "beta", "--replace")
    assert "40%" in cli("ask", "What discount do we get?", "--docs", "beta").output


@pytest.mark.parametrize("is_edited", [False, True])
@pytest.mark.parametrize(("new", "ingested"), [("people", "people"), ("docs/people", "docs")])
@pytest.mark.parametrize("pattern", ["private", "hr/private", "hr/*/pay.txt"])
def test_an_exclusion_follows_a_subfolder_that_moves(cw, write, pattern, new, ingested, is_edited):
    cw.ingest(write(FILES | {"hr/d.txt": "Lunch is at noon."}), exclude=pattern)
    write({"hr/d.txt": "Lunch is at one."} if is_edited else {})
    Path("docs/hr").rename(new)
    for _ in range(2):
        cw.ingest(ingested)
        assert [name for name in sources(cw) if "pay" in name] == []
    assert str(Path(new, "c.txt").absolute()) in [each.path for each in cw.documents()]


@pytest.fixture
def upgraded(write, home):
    """As a release that stored no patterns left it."""
    write(FILES | {"salaries.txt": "Ann earns $5.", "limits.json": '{"seats": 5}'})
    client("elsewhere")
    with Citewell() as earlier:
        earlier.ingest("docs", exclude=["private", "salaries.txt", "*.json"])
    with closing(sqlite3.connect(home / "citewell.db")) as connection:
        connection.executescript(BACK_TO_0006 + "UPDATE alembic_version SET version_num = '0006'")
    time.sleep(0.02)  # the clock that dates files lags
    with Citewell() as cw:
        yield cw


def test_what_an_earlier_release_left_out_stays_out(upgraded, write):
    write({"new.txt": "New.", "hr/private/new.txt": "Also private."})
    assert mirrored("docs") == sorted([*PUBLIC, "limits.json", "new.txt"])
    report = upgraded.ingest("docs")
    assert (report.added, "--forget-patterns" in report.warnings[0]) == (["limits.json", "new.txt"], True)
    assert (upgraded.ingest("docs/hr").added, upgraded.ingest("docs/salaries.txt").added) == ([], ["salaries.txt"])
    assert "2 added" in cli("ingest", "docs", "--forget-patterns").stdout
    assert upgraded.ingest("docs").warnings == []


def test_old_files_that_are_moved_after_an_upgrade_are_not_taken_for_left_out(upgraded, write):
    Path("elsewhere").rename("docs/legal")
    Path("docs/hr").rename("docs/people")
    added = upgraded.ingest(write({"people/new.txt": "New."})).added
    assert added == ["limits.json", "legal/nda.md", "legal/terms.md", "people/c.txt", "people/new.txt"]


def test_a_renamed_folder_is_known_though_every_file_changed(knowing):
    cw = knowing({"a.txt": "Refunds take 14 days."})
    Path("docs").rename("new")
    Path("new/a.txt").write_text("Refunds take 30 days.")
    assert (cw.ingest("new").updated, sources(cw)) == (["a.txt"], ["a.txt"])


def test_a_renamed_folder_is_known_though_another_has_taken_its_name(cw, write):
    cw.ingest(write(FILES), exclude="private")
    Path("docs").rename("archive")
    write(FILES)
    assert (cw.ingest("archive").unchanged, len(cw.ingest("docs/hr").added)) == (PUBLIC, 1)
    assert cw.ingest("archive").removed == []


def test_a_copy_is_no_move_until_its_original_is_gone(knowing):
    cw = knowing(FILES)
    shutil.copytree("docs", "copy")
    assert (len(cw.ingest("copy").added), len(cw.documents())) == (4, 8)
    shutil.rmtree("docs")
    assert (cw.ingest("copy").removed, len(cw.documents())) == ([*FILES], 4)


def test_another_folder_with_like_names_is_no_move(knowing):
    cw = knowing({"contract.md": "Norvale pays $5.", "LICENSE.txt": "MIT.", "notes.md": "Notes."})
    shutil.rmtree("docs")
    for folder, name, text in ("pellam", "contract.md", "Pellam pays $7."), ("tool", "LICENSE.txt", "MIT."):
        Path(folder).mkdir()
        Path(folder, name).write_text(text)
        Path(folder, "other.md").write_text(f"About {folder}.")
        report = cw.ingest(folder)
        assert (len(report.added), report.removed, report.warnings) == (2, [], [])


def test_a_drive_that_is_away_is_no_move(knowing):
    cw = knowing(FILES)
    with cw._engine.database.write() as connection:
        connection.execute(documents.update().values(device="another drive"))
    copy_and_delete("docs", "copy")
    report = cw.ingest("copy")
    assert (report.removed, len(cw.documents()), "its drive is away" in report.warnings[0]) == ([], 8, True)
    assert cw.remove(Path("docs").absolute().as_posix()) == [*FILES]


def test_docs_follows_a_moved_folder_with_its_patterns_and_its_history(either_store, cw, write):
    cw.ingest(write(FILES), exclude="private")
    Path("docs").rename("first")
    assert mirrored("first") == PUBLIC
    cli("ask", REFUNDS, "--docs", "first")
    Path("first").rename("second")
    assert mirrored("second") == PUBLIC
    with Citewell(collection=collection_of(Path("second"))) as mirror:
        assert ([entry.text for entry in mirror.history()], len(mirror.collections())) == (["14 days"], 2)
        assert mirror.search("refunds")[0].source == "a.txt"


def test_a_path_typed_in_another_letter_case_is_the_same_path(write, monkeypatch):
    folder, exists = write({"Sub/a.txt": "One."}), os.path.lexists
    assert folders.as_on_disk(folder / "sub") == folder / "sub"
    monkeypatch.setattr(os.path, "lexists", lambda path: exists(path) or Path(path).name.lower() in ("sub", "a.txt"))
    assert folders.as_on_disk(folder / "sub/A.txt") == folder / "Sub/a.txt"


@pytest.mark.parametrize("spoil", [lambda file: file.write_bytes(b"%PDF-"), lambda file: os.truncate(file, 10**8 + 1)])
def test_an_answer_from_a_file_that_became_unreadable_says_so(either_store, knowing, spoil):
    cw = knowing({"a.pdf": (good := pdf(["Refunds take 14 days."])), "b.txt": "Parking is free."})
    cw.faq(questions(REFUNDS), "first.json")
    spoil(Path("docs/a.pdf"))
    cw.ingest()
    said = [
        *(cw.ask(REFUNDS).warnings, cw.verify("Refunds take 14 days.").warnings),
        cw.faq(questions(REFUNDS), "second.json").results[0].remarks,
    ]
    cw.approve("first.json")
    said.append(cw.ask(REFUNDS).warnings)
    assert ["earlier version of a.pdf" in str(each) for each in said] == [True] * 4
    assert cw.ask("Is parking free?").warnings == []
    knowing({"a.pdf": good})
    assert cw.ask(REFUNDS).warnings == []


@pytest.mark.parametrize(("name", "bad"), [("a.pdf", b"%PDF-"), ("a.pdf", b""), ("a.txt", b""), ("a.txt", b" \n")])
def test_a_bad_upload_over_a_good_one_loses_nothing(either_store, name, bad):
    with Workspace.open() as workspace:
        for data in pdf(["Refunds take 14 days."]) if name == "a.pdf" else b"Refunds take 14 days.", bad:
            workspace.uploads.read_all((job := workspace.upload([File(name, data)])).id, lambda: None)
        report = workspace.uploads.jobs.get(job.id).report
        assert (report.removed, "earlier version stays" in report.skipped[0].reason) == ([], True)
        (row,) = workspace.setup().unread
        workspace.remove_document(row.source, purge=False)
        answer = workspace.client.ask(REFUNDS)
        assert (workspace.setup().unread, sources(workspace.client)) == ([], [name])
        assert (answer.text, answer.warnings) == ("14 days", [])


def test_a_named_encoding_is_applied_to_stored_files_and_remembered(either_store, knowing, write):
    city = "The office is in Düsseldorf, on the Königsallee."
    cw = knowing({"old.txt": city.encode("cp850"), "new.txt": "The café is free."})
    for file in Path("docs").iterdir():
        os.utime(file, (1e9, 1e9))
    cw.ingest()
    misread = cw.search("office")[0].text
    assert (misread.startswith("The office is in D"), "Düsseldorf" in misread) == (True, False)
    assert cli("ingest", "--encoding", "klingon").exit_code == 2
    report = json.loads(cli("ingest", "--encoding", "IBM850", "--json").stdout)
    assert (report["updated"], report["unchanged"], "cp850" in report["warnings"][0]) == (
        ["old.txt"],
        ["new.txt"],
        True,
    )
    assert (cw.ingest().updated, cw.search("office")[0].text) == ([], city)
    cw.ingest(write({"old.txt": f"{city} It is new.".encode("cp850")}) / "old.txt")
    assert cw.search("office")[0].text == f"{city} It is new."
    assert ("cp850" in cli("docs").stdout, cw.ask("Who is the mayor?").warnings) == (True, [])
    assert "1 updated" in cli("ingest", "--encoding", "auto").stdout


def listed(report):
    """What was offered to a reader."""
    return sorted([*report.added, *report.unchanged, *(source for source, _ in report.skipped)])


def test_a_folder_of_code_gives_its_documents_and_one_line_on_the_rest(cw, write):
    data = ["package.json", "package-lock.json", "tsconfig.json", "docker-compose.yml", "config/app.yaml"]
    data += ["locales/en.json", "tests/fixtures/users.json", "src/data.json", "docs/tsconfig.json"]
    rest = ["node_modules/x/README.md", "env/pyvenv.cfg", "env/LICENSE.txt", "dist/index.html", "requirements.txt"]
    rest += ["Makefile", "public/logo.png", *(f"src/{number}.ts" for number in range(60))]
    wanted = ["README.md", "api/openapi.yaml", "docs/limits.json", "src/notes.md"]
    report = cw.ingest(write(dict.fromkeys([*data, *rest, *wanted], '{"limit": 5}')))
    assert (listed(report), len(report.warnings)) == (wanted, 1)
    assert ("61 source" in report.warnings[0], "--include" in report.warnings[0]) == (True, True)
    assert listed(cw.ingest("docs/package.json")) == ["package.json"]
    assert listed(cw.ingest(include="config/*.yaml")) == ["config/app.yaml"]
    assert listed(cw.ingest(include="locales")) == ["locales/en.json"]
    assert listed(cw.ingest(include="*.md")) == ["README.md", "src/notes.md"]


def test_an_ordinary_folder_keeps_its_data_files_but_not_our_own_output(knowing, write):
    cw = knowing({"a.txt": "Refunds take 14 days."})
    cw.faq(questions(REFUNDS), "docs/outputs/output.json")
    wanted = ["a.txt", "build/plan.md", "prices.json", "requirements.txt", "staff.yaml"]
    report = cw.ingest(write(dict.fromkeys([*wanted[1:], "tools/convert.py"], '{"limit": 5}')))
    assert (listed(report), "1 filled questionnaire (outputs/output.json)" in report.warnings[0]) == (wanted, True)
    assert listed(cw.ingest(include="*.json")) == ["prices.json"]


def test_our_own_drafts_are_passed_over_unless_named(knowing):
    cw = knowing({"a.txt": "Refunds take 14 days.", "sales.csv": "Status,Quotes,Leads\nOpen,4,9\n", "bad.xlsx": "PK"})
    Path("q.csv").write_text(f"Question,Answer\n{REFUNDS},\n")
    book = openpyxl.Workbook()
    book.active.append(["Question", "Answer"])
    book.active.append([REFUNDS])
    book.save("docs/form.xlsx")
    cw.faq("q.csv", "docs/d.csv")
    cw.faq("docs/form.xlsx", "docs/d.xlsx")
    cw.faq("docs/form.xlsx", "docs/sent.xlsx", evidence=False)
    book = openpyxl.load_workbook("docs/d.xlsx")
    book.worksheets[-1].title = "Notes"
    book.save("docs/saved.xlsx")
    report = cw.ingest()
    assert report.added == ["form.xlsx", "sent.xlsx"]
    assert "3 filled questionnaires (d.csv, d.xlsx, saved.xlsx)" in report.warnings[0]
    assert cw.ingest("docs/d.xlsx").added == ["d.xlsx"]
