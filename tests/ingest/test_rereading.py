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
        with Workspace() as cw:
            yield cw


@pytest.mark.parametrize("way", ["upload", "deleted", "import", "ingest"])
def test_old_text_stops_answering_and_the_history_keeps_its_place(write, caplog, way):
    with earlier_readers() as old:
        if way == "upload":
            old.uploads.read_all(old.upload([File("a.txt", TEXT.encode())]).id, lambda: None)
        else:
            old.ingest(write({"a.txt": TEXT, "copy.txt": TEXT}))
        old.faq(questions(UPTIME, REFUNDS, CERTIFICATE), "out.json")
        assert old.approve("out.json").approved == 3
        old.review(old.ask(REFUNDS).id, True)
        before = old.history(), old.reviews.all(), old.documents()[0]
        old.export_to("backup")
    with Workspace(collection="new" if way == "import" else None) as cw, caplog.at_level(logging.INFO, "citewell"):
        if way == "import":
            cw.import_from("backup")
        elif way == "deleted":
            shutil.rmtree("docs")
        elif way == "ingest":
            assert cw.ingest().updated == ["a.txt", "copy.txt"]
        assert cw.ask(UPTIME).text == "99.9%"
        assert (cw.ask(REFUNDS).basis, cw.ask(CERTIFICATE).basis) == ("approved", "documents")
        assert caplog.text.count("again, as this citewell") == (way != "ingest")
        earlier = cw.history()[3:]
        assert ([each.text for each in earlier], len(cw.reviews.all())) == ([each.text for each in before[0]], 1)
        quotes = {entry.question: entry.claims[0].citations[0] for entry in earlier}
        assert {question: cw.source(at.version, at.start, at.end).quote for question, at in quotes.items()} == {
            UPTIME: "The uptime target is 99.9%.",
            REFUNDS: "Refunds take 14 days.",
            CERTIFICATE: "We hold a certificate.",
        }
        assert "2 answers" in cw.documents()[-1].warnings[0]
        assert cw.documents()[0].ingested_at == before[2].ingested_at


def test_a_file_that_cannot_be_read_again_keeps_its_text_and_says_so(write, monkeypatch):
    with earlier_readers() as old:
        old.ingest(write({"a.pdf": pdf(["Refunds take 14 days."], password="key")}), password="key")
    with Workspace() as cw:
        answer = cw.ask(REFUNDS)
        assert (answer.text, "earlier citewell" in answer.warnings[0]) == ("14 days", True)
        assert "password" in cw.documents()[0].warnings[0]
    with Workspace() as cw:
        with monkeypatch.context() as patch:
            patch.setattr(Readers, "read", lambda *_: pytest.fail("tried again"))
            assert "earlier citewell" in cw.verify("Refunds take 14 days.").warnings[0]
        assert cw.ingest(password="key").updated == ["a.pdf"]
        assert (cw.ask(REFUNDS).warnings, cw.documents()[0].warnings) == ([], [])


def test_several_processes_may_read_again_at_once(write):
    with earlier_readers() as old:
        old.ingest(write({"z.txt": TEXT} | {f"{n}.txt": f"Machine {n} is in the hall." for n in range(40)}))
        old.ask(REFUNDS)
        before = old.documents()
    with ThreadPoolExecutor(2) as pool:
        runs = [*pool.map(lambda _: run_citewell("search", "uptime", "-k", 1), range(2))]
    assert [("99.9%" in run.stdout, run.returncode) for run in runs] == [(True, 0)] * 2
    with Workspace() as cw:
        at = cw.history()[0].claims[0].citations[0]
        assert (cw.documents(), cw.source(at.version, at.start, at.end).quote) == (before, at.quote)
