"""A model's revision is pinned, or noted when it is fetched. The hub is a mock on loopback."""

import hashlib
import shutil
from pathlib import Path

import pytest
from huggingface_hub import constants
from loopback import Http

import citewell
from citewell import Citewell, CitewellError
from citewell.assembly import answer_version
from citewell.models.cache import ModelSource
from citewell.settings import DEFAULT_EMBEDDER, DEFAULT_MODELS

NAME, OLD, NEW = "someone/model", 40 * "a", 40 * "b"
PINNED = DEFAULT_MODELS[DEFAULT_EMBEDDER].commit


@pytest.fixture
def publish(server, tmp_path, monkeypatch):
    """Puts a commit on the hub's main branch. Its files are not those of a model that runs, and hold its name."""
    monkeypatch.setattr(constants, "ENDPOINT", server.url)
    monkeypatch.setattr(
        constants, "HUGGINGFACE_CO_URL_TEMPLATE", server.url + "/{repo_id}/resolve/{revision}/{filename}"
    )
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setenv("CITEWELL_CACHE", str(tmp_path / "cache"))

    def add(name, commit, branch="main"):
        for file in "config.json", "tokenizer.json", "onnx/model.onnx":
            body = f'{{"commit": "{commit}"}}'
            headers = {"X-Repo-Commit": commit, "ETag": commit + file[:4], "Content-Length": str(len(body))}
            server.script({f"/{name}/resolve/{at}/{file}": Http(200, body, headers.items()) for at in (commit, branch)})

    return add


def source(name, cache="cache", **options):
    return ModelSource(name, "embed", Path(cache).absolute(), **options)


def fetched(name, cache="cache"):
    return (source(name, cache).prepare() / "model.onnx").read_text()


def unpinned_folder(name, int8):
    """Where a converted model lies if it was fetched with no revision."""
    digest = hashlib.sha256(f"{name} embed {int8} 2".encode()).hexdigest()[:10]
    return Path("cache", f"{Path(name).name}-{digest}").absolute()


def test_a_default_model_stays_at_its_revision_when_the_publisher_moves_on(publish):
    publish(DEFAULT_EMBEDDER, PINNED)
    publish(DEFAULT_EMBEDDER, NEW)
    assert PINNED in fetched(DEFAULT_EMBEDDER)
    assert NEW in fetched(f"{DEFAULT_EMBEDDER}@main")
    names = DEFAULT_EMBEDDER, f"{DEFAULT_EMBEDDER}@{PINNED}", f"{DEFAULT_EMBEDDER}@main"
    assert [source(name).identity for name in names] == [DEFAULT_EMBEDDER] * 2 + [f"{DEFAULT_EMBEDDER}@{NEW}"]
    assert [source(name).is_default for name in names] == [True, True, False]


def test_files_that_are_here_already_are_not_announced_as_a_download(publish, caplog):
    publish(DEFAULT_EMBEDDER, PINNED)
    with caplog.at_level("INFO", "citewell"):
        fetched(DEFAULT_EMBEDDER)
        fetched(DEFAULT_EMBEDDER, "another cache")
    assert [record.message for record in caplog.records if record.name == "citewell"] == [
        f"Fetching the model {DEFAULT_EMBEDDER} (90 MB; first use only)",
        f"Preparing the model {DEFAULT_EMBEDDER} (first use only)",
    ]


def test_a_named_model_keeps_the_revision_that_was_fetched(publish, server):
    publish(NAME, OLD)
    publish(NAME, OLD, "v1")
    assert OLD in fetched(NAME)
    publish(NAME, NEW)
    shutil.rmtree("hub")
    server.seen.clear()
    assert (OLD in fetched(NAME), source(NAME).exact_name, server.seen) == (True, f"{NAME}@{OLD}", [])
    assert NEW in fetched(NAME, "another machine")
    assert [OLD in fetched(f"{NAME}@{revision}", "a third") for revision in (OLD, "v1")] == [True, True]
    with pytest.raises(CitewellError, match="revision"):
        fetched(f"{NAME}@no-such-tag")


def test_vectors_and_calibrations_are_filed_under_the_revision_before_any_download(publish, monkeypatch):
    def filed_under():
        with Citewell() as opened:
            return opened._engine.embedder_name, opened._engine.calibrations

    monkeypatch.setenv("CITEWELL_EMBEDDER", NAME)
    publish(NAME, OLD)
    name, calibrations = filed_under()
    calibrations.save([], is_random=True)
    fetched(NAME)
    assert (name, filed_under()[1].stamp()[0] is not None) == (f"{NAME}@{OLD}", True)
    publish(NAME, NEW)
    for folder in "hub", "cache":
        shutil.rmtree(folder)
    name, calibrations = filed_under()
    assert (name, calibrations.stamp()) == (f"{NAME}@{NEW}", (None, True))


def test_an_unpinned_copy_is_kept_only_if_it_is_of_the_pinned_revision(examples, tmp_path, monkeypatch):
    converted = examples._engine.models.embedder.encoder.source.folder
    copy = shutil.copytree(converted, unpinned_folder(DEFAULT_EMBEDDER, int8=True))
    assert source(DEFAULT_EMBEDDER, int8=True).prepare() == copy
    assert not source(f"{DEFAULT_EMBEDDER}@{NEW}", int8=True).ready
    (tmp_path / "other").mkdir()
    monkeypatch.chdir(tmp_path / "other")
    retrained = shutil.copytree(converted, unpinned_folder(DEFAULT_EMBEDDER, int8=True))
    with (retrained / "weights.bin").open("r+b") as weights:
        weights.write(b"other weights")
    assert not source(DEFAULT_EMBEDDER, int8=True).ready


def test_an_unpinned_copy_of_a_named_model_goes_on_serving_its_collections(publish, server):
    unpinned_folder(NAME, int8=False).mkdir(parents=True)
    source(NAME).look_up()
    assert (source(NAME).ready, source(NAME).identity, server.seen) == (True, NAME, [])


@pytest.mark.parametrize(
    ("file", "counts"),
    [
        ("confidence/answers.json", True),
        ("answerers/text.py", True),
        ("language/words.py", True),
        ("cli/views.py", False),
    ],
)
def test_the_answer_code_and_its_weights_have_a_version(tmp_path, file, counts):
    package = Path(citewell.__file__).parent
    changed = shutil.copytree(package, tmp_path / "citewell", ignore=shutil.ignore_patterns("static", "__pycache__"))
    (changed / file).write_bytes((package / file).read_bytes() + b" ")
    assert (answer_version(changed) != answer_version(package)) == counts
