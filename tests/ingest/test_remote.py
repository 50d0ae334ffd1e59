"""Remote folders follow the rules of a local one."""

import itertools
import os
import re
import threading
import time
import uuid
from contextlib import ExitStack
from types import SimpleNamespace

import fsspec
import pytest
from conftest import cli, free_port, pdf
from fsspec.implementations.memory import MemoryFileSystem
from programs import require
from remote_servers import PASSWORD, seaweed, sftp, webdav

from citewell import CitewellError
from citewell.addresses import Address
from citewell.cli.console import show_error
from citewell.errors import UsageError
from citewell.ingest import watching
from citewell.ingest.backends import url_of
from citewell.ingest.remote import RemoteFolder

pytestmark = pytest.mark.slow

NOTICE = "How long is the notice period?"
ODD = "a b/café #1 100%.md"
FILES = {"terms.md": "The notice period is 30 days.", ODD: "Parking is free.", "private/pay.md": "Pay is secret."}


@pytest.fixture(scope="module")
def s3_server(tmp_path_factory):
    require("weed")
    require("s3fs")
    with seaweed(tmp_path_factory.mktemp("s3")) as server:
        yield server


@pytest.fixture
def s3(s3_server, monkeypatch):
    keys = {"AWS_ENDPOINT_URL": s3_server.url, "AWS_ACCESS_KEY_ID": "ci", "AWS_SECRET_ACCESS_KEY": PASSWORD}
    for name, value in keys.items():
        monkeypatch.setenv(name, value)
    return folder_at(f"s3://team/{uuid.uuid4().hex}", s3_server.files)


def folder_at(address, files):
    def put(contents):
        files.pipe({f"{address}/{name}": x.encode() if isinstance(x, str) else x for name, x in contents.items()})

    return SimpleNamespace(address=address, put=put, delete=lambda name: files.rm_file(f"{address}/{name}"))


@pytest.fixture(params=["s3", "sftp", "webdav"])
def remote(request, tmp_path, monkeypatch, write):
    if request.param == "s3":
        yield request.getfixturevalue("s3")
        return
    require("sshfs" if request.param == "sftp" else "webdav4")
    times = itertools.count(time.time() - 1000, 5)

    def put(contents):
        for name in contents:
            os.utime(write({name: contents[name]}) / name, (when := next(times), when))

    with ExitStack() as stack:
        for name in "HOME", "USERPROFILE":
            monkeypatch.setenv(name, str(tmp_path))
        monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)
        server = sftp(tmp_path, tmp_path / ".ssh/known_hosts") if request.param == "sftp" else webdav(tmp_path)
        address = stack.enter_context(server) + "/docs"
        yield SimpleNamespace(address=address, put=put, delete=lambda name: (tmp_path / "docs" / name).unlink())


@pytest.fixture
def memory():
    folder = folder_at(f"memory://{uuid.uuid4().hex}", fsspec.filesystem("memory"))
    folder.put(FILES)
    return folder


@pytest.fixture
def downloads(monkeypatch):
    names, download = [], RemoteFolder._download
    monkeypatch.setattr(
        RemoteFolder, "_download", lambda self, path, size: names.append(path) or download(self, path, size)
    )
    return names


def sources(cw):
    return {each.source for each in cw.documents()}


def test_changes_and_deletions_are_followed_and_nothing_else_is_downloaded(cw, remote, downloads, home):
    locked = pdf(["Lunch is at noon."], password="open")
    remote.put(FILES | {"broken.pdf": "?", "locked.pdf": locked, ".hidden.md": "No.", "movie.mp4": "?"})
    report = cw.ingest(remote.address, exclude="private")
    assert (sorted(report.added), len(report.skipped)) == ([ODD, "terms.md"], 3)
    (citation,) = cw.ask(NOTICE).claims[0].citations
    assert (
        citation.url == remote.address.replace(f":{PASSWORD}", "").replace("webdav+http://ci@", "http://") + "/terms.md"
    )

    downloads.clear()
    assert (len(cw.ingest(remote.address + "/").unchanged), downloads) == (2, [])

    remote.put({"terms.md": "The notice period is 60 days."})
    remote.delete(ODD)
    report = cw.ingest(remote.address, password="open")
    assert (report.added, report.updated, report.removed, len(downloads)) == (["locked.pdf"], ["terms.md"], [ODD], 1)
    assert cw.ask(NOTICE).text == "60 days"
    assert not any(PASSWORD.encode() in file.read_bytes() for file in home.rglob("*") if file.is_file())
    assert sorted(cw.remove(remote.address)) == ["broken.pdf", "locked.pdf", "terms.md"]


def test_a_wrong_password_changes_nothing_and_is_not_repeated(cw, remote, monkeypatch):
    remote.put(FILES)
    cw.ingest(remote.address)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong-guess")
    done = cli("ingest", remote.address.replace(PASSWORD, "wrong-guess"))
    assert (done.exit_code, "Nothing was changed" in done.stderr, "wrong-guess" in done.output) == (1, True, False)
    assert sources(cw) == FILES.keys()


@pytest.mark.parametrize("remote", ["sftp"], indirect=True)
def test_an_unknown_ssh_host_is_not_trusted(cw, remote, tmp_path):
    remote.put(FILES)
    (tmp_path / ".ssh/known_hosts").unlink()
    with pytest.raises(CitewellError, match="not trusted"):
        cw.ingest(remote.address)


def test_of_a_thousand_unchanged_files_none_is_downloaded(cw, s3, monkeypatch):
    import s3fs

    s3.put({f"{number}.txt": f"Room {number}." for number in range(1005)})  # S3 lists 1,000 at a time
    assert len(cw.ingest(s3.address).added) == 1005
    calls, call = [], s3fs.S3FileSystem._call_s3

    def noting(self, method, *arguments, **keywords):
        calls.append(method)
        return call(self, method, *arguments, **keywords)

    monkeypatch.setattr(s3fs.S3FileSystem, "_call_s3", noting)
    assert len(cw.ingest(s3.address).unchanged) == 1005
    assert 0 < len(calls) < 10 and "get_object" not in calls


def test_an_outage_or_an_emptied_folder_removes_nothing(cw, s3, monkeypatch):
    s3.put(FILES)
    cw.ingest(s3.address)
    for name in FILES:
        s3.delete(name)
    with pytest.raises(CitewellError, match=r"Nothing was changed.*citewell docs remove"):
        cw.ingest(s3.address)
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")
    assert "Cannot read s3://" in cli("ingest", s3.address).stderr
    assert sources(cw) == FILES.keys()


@pytest.mark.parametrize("fault", ["error", "silence"])
def test_a_half_listed_folder_removes_nothing(cw, memory, monkeypatch, fault):
    def ls(self, path, **keywords):
        if path.endswith("private") and fault == "error":
            raise TimeoutError
        return [each for each in listing(self, path, **keywords) if not each["name"].endswith("terms.md")]

    cw.ingest(memory.address)
    listing = MemoryFileSystem.ls
    monkeypatch.setattr(MemoryFileSystem, "ls", ls)
    report = cw.ingest(memory.address)
    assert (report.removed, sources(cw), len(report.skipped)) == ([], FILES.keys(), fault == "error")


def test_an_outage_during_the_downloads_ends_the_run_and_keeps_what_was_read(cw, memory, monkeypatch):
    def cut_off(*_):
        raise ConnectionError("reset by https://host.example/file?signature=hush")

    def last_download(self, path):
        patch.setattr(MemoryFileSystem, "cat_file", cut_off)
        patch.setattr(MemoryFileSystem, "info", cut_off)
        return b"Everything has changed."

    cw.ingest(memory.address)
    memory.put(dict.fromkeys(FILES, "Everything has changed."))
    with monkeypatch.context() as patch, pytest.raises(CitewellError, match=r"by https://host.example/file\).*is up"):
        patch.setattr(MemoryFileSystem, "cat_file", last_download)
        cw.ingest(memory.address)
    assert (sources(cw), len(cw.ingest(memory.address).updated)) == (FILES.keys(), 2)


def test_files_that_are_denied_or_misnamed_hold_up_no_other(cw, memory, monkeypatch):
    def cat_file(self, path):
        if "denied" in path:
            raise RuntimeError("received 403 (Forbidden)")
        return download(self, path)

    memory.put(dict.fromkeys((f"caf{chr(0xDCE9)}.md", *(f"denied{number}.md" for number in range(5))), "Secret."))
    download = MemoryFileSystem.cat_file
    monkeypatch.setattr(MemoryFileSystem, "cat_file", cat_file)
    assert (len(cw.ingest(memory.address).skipped), sources(cw)) == (6, FILES.keys())


@pytest.mark.parametrize("remote", ["sftp"], indirect=True)
def test_a_folder_is_the_same_however_it_is_spelled(cw, remote):
    remote.put(FILES)
    cw.ingest(remote.address, exclude="private")
    for spelling in "//docs", "/~/docs", "/docs/private/..":
        assert cw.ingest(remote.address.replace("/docs", spelling)).added == []
    assert Address.typed_as("SSH://Ann:hush@Files.Example:22/Docs/").plain == "sftp://Ann@files.example/Docs"


@pytest.mark.parametrize("remote", ["sftp"], indirect=True)
def test_removing_an_address_takes_only_that_users_documents(cw, remote):
    remote.put(FILES)
    cw.ingest(remote.address)
    for other in re.sub("//[^@]*@", "//nobody@", remote.address), remote.address.replace("/docs", "/~/docs"):
        with pytest.raises(CitewellError, match=r"Those from that server are under sftp://\S+/docs\.$"):
            cw.remove(other)
    cw.remove(remote.address.replace("sftp", "SSH") + "/")
    assert sources(cw) == set()


@pytest.mark.parametrize("remote", ["webdav"], indirect=True)
def test_what_another_user_sees_at_an_address_removes_nothing(cw, remote):
    remote.put(FILES)
    cw.ingest(remote.address)
    remote.delete("terms.md")
    report = cw.ingest(remote.address.replace("//ci:", "//other:"))
    assert (report.removed, "another user" in report.warnings[0]) == ([], True)
    assert cw.ingest(remote.address).removed == ["terms.md"]


def test_a_folder_leaves_its_neighbour_and_local_files_alone(cw, memory, write):
    memory.put({"private2/plan.md": "The plan is simple."})
    cw.ingest(f"{memory.address}/private2", f"{memory.address}/terms.md", write({"own.md": "Lunch is at noon."}))
    assert cw.ingest(f"{memory.address}/private").removed == []
    assert sources(cw) == {"plan.md", "terms.md", "own.md", "pay.md"}


def test_watching_polls_and_outlasts_a_folder_that_is_away(cw, memory, monkeypatch):
    monkeypatch.setattr(watching, "_REMOTE_POLL_S", 0.05)
    reports = cw.watch(f"{memory.address}/private", f"{memory.address}/a b", stop=(stop := threading.Event()))
    assert len(next(reports).added) == 2
    memory.delete("private/pay.md")
    memory.put({"a b/new.md": "Lunch is at noon."})
    assert next(reports).added == ["new.md"]
    stop.set()
    assert list(reports) == []


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("s3://key:hush@bucket/docs", "AWS_ACCESS_KEY_ID"),
        ("s3://", "no bucket"),
        ("sftp://me:hu/sh@host.invalid/docs", "CITEWELL_REMOTE_PASSWORD"),
        ("sftp://me:2024/hush@host.invalid/docs", "CITEWELL_REMOTE_PASSWORD"),
        ("sftp://me:a@b/hush@host.invalid/docs", "CITEWELL_REMOTE_PASSWORD"),
        ("pigeon://me:hush@loft/docs", "cannot read pigeon://"),
    ],
)
def test_a_wrong_address_is_refused_without_repeating_it(address, cause):
    assert "hu" not in cli("docs", "remove", address).output
    done = cli("ingest", address)
    assert (done.exit_code, cause in done.stderr, "hush" in done.output) == (2, True, False)


@pytest.mark.parametrize("password", ["hush", "hu/sh"])
def test_an_address_in_the_place_of_a_file_loses_its_password(password):
    shown = cli("faq", f"sftp://me:{password}@host.invalid/q.xlsx").stderr
    assert "Cannot read sftp:/…@host.invalid" in shown.replace("\\", "/")


@pytest.mark.parametrize("start", ["https://me:zebra", "webdav://me@corp:2024", " sftp://me:zebra", "sftp:/me:zebra"])
@pytest.mark.parametrize("rest", ["/hush", "/x hush"])
def test_an_address_that_names_no_document_is_not_repeated_with_its_password(start, rest):
    shown = cli("docs", "remove", f"{start}{rest}@host.invalid/docs").stderr
    assert ("matches that address" in shown, "zebra" in shown, "hush" in shown) == (True, False, False)


def test_a_port_in_an_error_is_not_taken_for_a_password(capsys):
    show_error(UsageError("Cannot read webdav://host.invalid:8443/team@2"))
    assert "webdav://host.invalid:8443/team@2" in capsys.readouterr().err


def test_a_link_leads_to_the_services_own_page():
    assert url_of("gdrive://team/a.pdf", {"id": "1x"}) == "https://drive.google.com/file/d/1x/view"
    assert url_of("msgd://site/lib/a.pdf", {"weburl": "https://x.example/a.pdf"}) == "https://x.example/a.pdf"
    assert url_of("webdav://x.example/a #1.pdf", {}) == "https://x.example/a%20%231.pdf"
