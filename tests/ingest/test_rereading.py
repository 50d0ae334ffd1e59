"""What an earlier reader stored is read again before the collection answers."""

import logging
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from conftest import pdf, questions, run_citewell

from citewell.documents import formats
from citewell.documents.dispatch import read_document
from citewell.documents.isolated import Readers
from citewell.jobs.workspace import Workspace
from citewell.store.jobs import File

TEXT = "Our terms, for all.\n\nThe uptime target is 99.9%.\n\nRefunds take 14 days.\n\n☐ We hold a certificate.\n"
MISREAD = TEXT.replace("Our terms, for all.\n\n", "").replace("99.9", "9990.0").replace("☐ ", "")
UPTIME, REFUNDS = "What is the uptime target?", "How long do refunds take?"
CERTIFICATE = "Do we hold a certificate?"

pytestmark = pytest.mark.usefixtures("either_store")


@contextmanager
def earlier_readers():
    read = Readers.read

    def misread(readers, name, data, *rest):
        return read_document(name, MISREAD.encode()) if data == TEXT.encode() else read(readers, name, data, *rest)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(formats, "READER_VERSION", formats.READER_VERSION - 1)
        patch.setattr(Readers, "read", misread)
        with Workspace.open() as workspace:
            yield workspace


@pytest.mark.parametrize("way", ["upload", "deleted", "import", "ingest"])
def test_old_text_stops_answering_and_the_history_keeps_its_place(write, caplog, way):
    with earlier_readers() as old:
        if way == "upload":
            old.uploads.read_all(old.upload([File("a.txt", TEXT.encode())]).id, lambda: None)
        else:
            old.client.ingest(write({"a.txt": TEXT, "copy.txt": TEXT}))
        old.client.faq(questions(UPTIME, REFUNDS, CERTIFICATE), "out.json")
        assert old.client.approve("out.json").approved == 3
        old.client.review(old.client.ask(REFUNDS).id, True)
        before = old.client.history(), old.reviews.all(), old.client.documents()[0]
        old.client.export_to("backup")
    with (
        Workspace.open(collection="new" if way == "import" else None) as workspace,
        caplog.at_level(logging.INFO, "citewell"),
    ):
        if way == "import":
            workspace.client.import_from("backup")
        elif way == "deleted":
            shutil.rmtree("docs")
        elif way == "ingest":
            assert workspace.client.ingest().updated == ["a.txt", "copy.txt"]
        assert workspace.client.ask(UPTIME).text == "99.9%"
        assert (workspace.client.ask(REFUNDS).basis, workspace.client.ask(CERTIFICATE).basis) == (
            "approved",
            "documents",
        )
        assert caplog.text.count("again, as this citewell") == (way != "ingest")
        earlier = workspace.client.history()[3:]
        assert ([each.text for each in earlier], len(workspace.reviews.all())) == ([each.text for each in before[0]], 1)
        quotes = {entry.question: entry.claims[0].citations[0] for entry in earlier}
        assert {
            question: workspace.showing.around(at.version, at.start, at.end).quote for question, at in quotes.items()
        } == {
            UPTIME: "The uptime target is 99.9%.",
            REFUNDS: "Refunds take 14 days.",
            CERTIFICATE: "We hold a certificate.",
        }
        assert "2 answers" in workspace.client.documents()[-1].warnings[0]
        assert workspace.client.documents()[0].ingested_at == before[2].ingested_at


def test_a_file_that_cannot_be_read_again_keeps_its_text_and_says_so(write, monkeypatch):
    with earlier_readers() as old:
        old.client.ingest(write({"a.pdf": pdf(["Refunds take 14 days."], password="key")}), password="key")
    with Workspace.open() as workspace:
        answer = workspace.client.ask(REFUNDS)
        assert (answer.text, "earlier citewell" in answer.warnings[0]) == ("14 days", True)
        assert "password" in workspace.client.documents()[0].warnings[0]
    with Workspace.open() as workspace:
        with monkeypatch.context() as patch:
            patch.setattr(Readers, "read", lambda *_: pytest.fail("tried again"))
            assert "earlier citewell" in workspace.client.verify("Refunds take 14 days.").warnings[0]
        assert workspace.client.ingest(password="key").updated == ["a.pdf"]
        assert (workspace.client.ask(REFUNDS).warnings, workspace.client.documents()[0].warnings) == ([], [])


@pytest.mark.slow
def test_several_processes_may_read_again_at_once(write):
    with earlier_readers() as old:
        old.client.ingest(write({"z.txt": TEXT} | {f"{n}.txt": f"Machine {n} is in the hall." for n in range(40)}))
        old.client.ask(REFUNDS)
        before = old.client.documents()
    with ThreadPoolExecutor(2) as pool:
        runs = [*pool.map(lambda _: run_citewell("search", "uptime", "-k", 1), range(2))]
    assert [("99.9%" in run.stdout, run.returncode) for run in runs] == [(True, 0)] * 2
    with Workspace.open() as workspace:
        at = workspace.client.history()[0].claims[0].citations[0]
        assert (workspace.client.documents(), workspace.showing.around(at.version, at.start, at.end).quote) == (
            before,
            at.quote,
        )
