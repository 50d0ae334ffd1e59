"""The tests run the real local models, which are downloaded once, on first use."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

import httpx
import openpyxl
import pytest
import xlsxwriter
from browsing import browser, visit  # noqa: F401
from fpdf import FPDF
from hypothesis import settings
from loopback import Loopback
from programs import IS_CI, OPTIONAL_MODULES, Unusable, cannot_run, require
from spare_reader import spare_reader  # noqa: F401
from typer.testing import CliRunner

from citewell import Citewell
from citewell.cli.commands import app
from citewell.documents.pdf.locating import Located
from citewell.documents.pdf.pictures import Pages
from citewell.models import hub
from citewell.models.encoder import Encoder

DATA = Path(__file__).parent / "data"
EXAMPLES = Path(__file__).parent.parent / "examples" / "docs"

settings.register_profile("seeded", derandomize=True, max_examples=150, deadline=None, database=None)
settings.load_profile("seeded")

# A shell starts background jobs with Ctrl-C ignored, and the processes that the tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Test processes that run side by side each keep to their own cores, since the models' threads spin while they wait.
if (worker := os.environ.get("PYTEST_XDIST_WORKER")) and hasattr(os, "sched_setaffinity"):
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, cores[int(worker[2:]) :: int(os.environ["PYTEST_XDIST_WORKER_COUNT"])] or cores)

KEY = "gsk_loopbackSecret123"

SERVICES = (
    *("CITEWELL_", "LANGSMITH_", "LANGCHAIN_", "TAVILY_", "SEARXNG_", "ALLOWED_", "AWS_", "FSSPEC_"),
    *("GROQ_", "OPENAI_", "OLLAMA_", "ANTHROPIC_", "GEMINI_", "GOOGLE_API_KEY", "OPENROUTER_"),
)
for name in [name for name in os.environ if name.startswith(SERVICES)]:
    if name != "CITEWELL_CACHE":
        del os.environ[name]

# Only downloads use the machine's proxy. Any NO_PROXY also overrules the system's settings.
PROXIES = {name: os.environ.pop(name) for name in list(os.environ) if name.lower().endswith("_proxy")}
os.environ["NO_PROXY"] = "nowhere.invalid"


@contextmanager
def downloading():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("NO_PROXY")
        for name, value in PROXIES.items():
            patch.setenv(name, value)
        yield


hub.commit_of, hub.first_of = map(downloading(), (hub.commit_of, hub.first_of))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    """Outside CI, a file of tests skips if it imports an optional module that is missing."""
    report = yield
    missing = re.search(r"^E +ModuleNotFoundError: No module named '(\w+)", str(report.longrepr), re.MULTILINE)
    if missing and missing[1] in OPTIONAL_MODULES and not IS_CI:
        report.outcome, report.longrepr = "skipped", (str(collector.path), 1, f"{missing[1]} is not installed")
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    # The longest files start first, so that no process is left to run one alone at the end.
    longest = "test_accuracy", "test_browser", "test_browser_alone", "test_api", "test_team", "test_workers"
    items.sort(key=lambda item: item.path.stem not in longest)
    for item in items:
        if {"examples", "knowing", "cluster", "either_store", "server"} & {*item.fixturenames}:
            item.add_marker("slow")
        if item.get_closest_marker("slow") and "examples" not in item.fixturenames:
            item.fixturenames.insert(0, "examples")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """A test that `make quick` would run fails if it opens a model."""
    with pytest.MonkeyPatch.context() as patch:
        if not item.get_closest_marker("slow"):
            patch.setattr(Encoder, "open", lambda _: pytest.fail("This test needs the mark @pytest.mark.slow."))
            patch.setattr(Encoder, "open_ahead", lambda _: None)
        return (yield)


@pytest.fixture(scope="session")
def examples(tmp_path_factory):
    """The sample documents. While it lives, every slow test shares its open models."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("no-dotenv"))
        citewell = Citewell(tmp_path_factory.mktemp("examples"))
    with citewell:
        assert [finding for finding in citewell.doctor(download=True) if finding.status == "failed"] == []
        citewell.ingest(EXAMPLES)
        yield citewell


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CITEWELL_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="module")
def model():
    """A mock chat model that lasts as long as a module's server."""
    loopback = Loopback()
    yield loopback
    loopback.close()


@pytest.fixture(scope="session")
def cluster():
    for need in "initdb", "pg_ctl", "psycopg", "pgvector", "procrastinate":
        require(need)
    from postgres import Cluster

    with ExitStack() as stack:
        try:
            running = stack.enter_context(Cluster(free_port()))
            running.check_pgvector()
        except Unusable as exc:
            cannot_run(f"PostgreSQL cannot be used here: {exc}")
        yield running


@pytest.fixture
def postgres(cluster, monkeypatch):
    """A new database on a real server, which the environment names."""
    monkeypatch.setenv("CITEWELL_DATABASE_URL", url := cluster.new_database())
    return url


@pytest.fixture(params=["sqlite", "postgres"])
def either_store(request):
    """List it before `cw`."""
    if request.param == "postgres":
        request.getfixturevalue("postgres")
    return request.param


@pytest.fixture
def cw():
    with Citewell() as citewell:
        yield citewell


@pytest.fixture
def write(tmp_path):
    """Writes files into ./docs, and returns that folder."""

    def write_files(files):
        for name, content in files.items():
            path = tmp_path / "docs" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "docs"

    return write_files


@pytest.fixture
def knowing(cw, write):
    """A collection that holds the given files."""

    def ingest(files):
        cw.ingest(write(files))
        return cw

    return ingest


@pytest.fixture
def server(monkeypatch):
    """Every service's address points at the loopback server, and every key is set."""
    loopback = Loopback()
    for name in "GROQ_BASE_URL", "OLLAMA_BASE_URL", "TAVILY_BASE_URL", "SEARXNG_URL", "LANGSMITH_ENDPOINT":
        monkeypatch.setenv(name, loopback.url)
    monkeypatch.setenv("OPENAI_BASE_URL", loopback.url + "/v1")
    for service in "ANTHROPIC", "GEMINI", "OPENROUTER":
        monkeypatch.setenv(f"{service}_BASE_URL", loopback.url)
        monkeypatch.setenv(f"{service}_API_KEY", KEY)
    for name in "GROQ_API_KEY", "OPENAI_API_KEY", "TAVILY_API_KEY", "LANGSMITH_API_KEY":
        monkeypatch.setenv(name, KEY)
    yield loopback
    loopback.close()


@pytest.fixture
def waits(monkeypatch):
    """The pauses between retries, recorded and not sat out."""
    recorded = []
    monkeypatch.setattr("tenacity.nap.time", SimpleNamespace(sleep=recorded.append))
    return recorded


@pytest.fixture
def opened(examples, server, waits):
    """Opens the sample documents, or the given files, with services."""
    with ExitStack() as stack:

        def open_with(files=None, model="groq", **services):
            home = examples._engine.settings.home if files is None else None
            citewell = stack.enter_context(Citewell(home, model=model, **services))
            for name, content in (files or {}).items():
                Path(name).write_text(content, "utf-8")
                citewell.ingest(name)
            return citewell

        yield open_with


def cli(*arguments, typed=None):
    return CliRunner().invoke(app, [str(argument) for argument in arguments], input=typed, catch_exceptions=False)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def pdf(*pages, password=None):
    """A page is a list of paragraphs; one that starts with "# " is set as a heading."""
    document = FPDF()
    if password:
        document.set_encryption(owner_password=password, user_password=password)
    for page in pages:
        document.add_page()
        for paragraph in page:
            is_heading = paragraph.startswith("# ")
            document.set_font("Helvetica", "B" if is_heading else "", 16 if is_heading else 11)
            document.multi_cell(0, 6, paragraph.removeprefix("# "), new_x="LMARGIN", new_y="NEXT")
            document.ln(4)
    return bytes(document.output())


def boxes_of(data, quote):
    """Where a quote is printed on a PDF's first page."""
    return Located(quote, [(0, len(quote))], Pages(data, is_pdf=True).printed_letters(1)).boxes((0, len(quote)))


def run_citewell(*arguments, prefix=(), **options):
    command = [*prefix, sys.executable, "-m", "citewell", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


class Served:
    """`citewell serve` in a process of its own, on a free port."""

    def __init__(self, home, *arguments, **variables):
        self.log = home.with_name(f"{home.name}.log")
        command = [sys.executable, "-m", "citewell", "serve", "--port", "0", "--home", home, *arguments]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=log, text=True, env=os.environ | variables, cwd=home.parent
            )
        address = re.search(r"http://\S+", self.process.stdout.readline())
        assert address, self.log.read_text()
        self.url = address[0]
        self.api = httpx.Client(base_url=f"{self.url}/api/", timeout=120, trust_env=False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.api.close()
        self.process.kill()
        self.process.communicate()

    def until(self, path, holds=lambda job: job["status"] in ("done", "failed")):
        deadline = time.monotonic() + 180
        while not holds(job := self.api.get(path).json()):
            assert time.monotonic() < deadline, job
            time.sleep(0.05)
        return job

    def upload(self, files):
        sent = self.api.post("documents", files=[("files", each) for each in files.items()])
        assert sent.status_code == 202, sent.text
        return self.until(f"uploads/{sent.json()['id']}")["report"]


class Worker:
    """`citewell worker` in a process of its own, with a home that nothing else uses."""

    def __init__(self, *arguments, **variables):
        self.log = Path(tempfile.mkdtemp(dir=".")).absolute() / "log"
        command = [sys.executable, "-m", "citewell", "worker", "--home", self.log.with_name("home"), *arguments]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, stderr=log, env=os.environ | variables)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()


def with_model(loopback):
    return {"CITEWELL_MODEL": "groq", "GROQ_BASE_URL": loopback.url, "GROQ_API_KEY": KEY}


def questions(*asked, name="in.json"):
    """Writes a file in the FAQ format, and returns its name."""
    Path(name).write_text(
        json.dumps([{"faqQuestion": n, "Question": each} for n, each in enumerate(asked, 1)]), "utf-8"
    )
    return name


def workbook(rows, name="in.xlsx", dress=lambda book, sheet: None):
    with xlsxwriter.Workbook(name, {"strings_to_urls": False}) as book:
        sheet = book.add_worksheet("Form")
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
        dress(book, sheet)
    return name


def cells(name, sheet=None):
    book = openpyxl.load_workbook(name, data_only=True)
    return [[value or "" for value in row] for row in (book[sheet] if sheet else book.worksheets[0]).values]
