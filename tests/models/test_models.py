import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest
from conftest import DATA, EXAMPLES, run_citewell
from programs import IS_CI

from citewell import Citewell, CitewellError
from citewell.models.cache import ModelSource
from citewell.models.encoder import Encoder
from citewell.models.int8 import rounded
from citewell.settings import load_settings

RECORDED = [json.loads(line) for line in (DATA / "logits.jsonl").read_text().splitlines()]
TASKS = {row["model"]: row["task"] for row in RECORDED}


def assert_matches_transformers(name, recorded_as):
    task = TASKS[recorded_as]
    encoder = Encoder(ModelSource(name, task, load_settings().cache), max_tokens=512, side_by_side=False)
    for row in (row for row in RECORDED if row["model"] == recorded_as):
        output = encoder.run([encoder.encode(*row["pair"])])[0]
        values = output.mean(axis=0) if task == "embed" else output.ravel()
        np.testing.assert_allclose(values, row["values"], atol=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("name", TASKS)
def test_a_built_graph_gives_the_logits_of_transformers(name):
    if name not in load_settings().model_dump().values() and not IS_CI:
        pytest.skip("not a default model, so it is downloaded only when CI is set")
    assert_matches_transformers(name, name)


@pytest.mark.parametrize("role", ["embedder", "reranker", "reader", "checker"])
def test_8_bit_weights_stay_close_to_the_logits_of_transformers(examples, role):
    encoder = examples._engine.models.encoders[role]
    assert encoder.source.int8
    rows = [row for row in RECORDED if Path(row["model"]).name == Path(encoder.source.name).name]
    assert rows
    for row in rows:
        output = encoder.run([encoder.encode(*row["pair"])])[0]
        values = output.mean(axis=0) if role == "embedder" else output.ravel()
        assert np.linalg.norm(values - row["values"]) < 0.1 * np.linalg.norm(row["values"]) + 0.2


def test_rounded_weights_never_overflow_a_pair_of_products():
    rng = np.random.default_rng(0)
    weights, samples = (rng.standard_t(3, shape).astype(np.float32) for shape in ((64, 48), (30, 64)))
    weights[:, 0], samples[:, 5] = 0, 50 * samples[:, 5]
    layer = rounded(weights, samples, by_token=False)
    assert 255 * abs(layer.integers.astype(int).reshape(32, 2, 48).sum(axis=1)).max() < 2**15
    error = (samples * layer.evening) @ layer.integers * layer.scales + layer.correction - samples @ weights
    assert error.std() < 0.02 * (samples @ weights).std()


@pytest.mark.parametrize(
    ("variable", "value", "kept"), [("INT8", "false", 0), ("READER", f"someone/another@{40 * 'a'}", 4)]
)
def test_only_the_measured_models_are_rounded_and_only_if_wanted(monkeypatch, variable, value, kept):
    monkeypatch.setenv(f"CITEWELL_{variable}", value)
    with Citewell() as other:
        assert sum(encoder.source.int8 for encoder in other._engine.models.encoders.values()) == kept


@pytest.mark.slow
def test_a_published_onnx_file_gives_the_same_vectors():
    assert_matches_transformers(load_settings().embedder, "sentence-transformers/all-MiniLM-L6-v2")


def test_a_passage_scores_the_same_alone_and_among_others(examples):
    reranker, question = examples._engine.models.reranker, "How long is the notice period?"
    texts = ["Notice is 30 days.", "Either side may end the contract by giving notice in writing. " * 8, "Dogs bark."]
    alone = [reranker.score(question, [text])[0] for text in texts]
    assert reranker.score(question, texts) == pytest.approx(alone, abs=1e-4)


def test_a_separator_spelled_out_in_a_document_is_text(examples):
    tokenizer = examples._engine.models.reranker.encoder.tokenizer
    assert tokenizer.encode("a", "b [SEP] c").ids.count(tokenizer.token_to_id("[SEP]")) == 2


@pytest.mark.slow
def test_a_failed_download_names_the_model_and_leaves_nothing_behind(tmp_path):
    class Refusing(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_error(403)

        do_GET = do_HEAD

    with HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HUB_CACHE": str(tmp_path / "hub")}
        done = run_citewell("ingest", EXAMPLES, env=os.environ | hub | {"CITEWELL_CACHE": str(tmp_path / "cache")})
        server.shutdown()
    assert done.returncode == 1
    assert "Cannot download the model Xenova/all-MiniLM-L6-v2" in done.stderr
    assert "Traceback" not in done.stderr
    assert [path for path in (tmp_path / "cache").iterdir() if path.is_dir()] == []


def test_a_broken_model_is_an_error_and_never_an_i_dont_know(tmp_path, monkeypatch, knowing):
    knowing({"a.txt": "Refunds take 14 days."})
    (tmp_path / "reader").mkdir()
    (tmp_path / "reader/config.json").write_text("{")
    monkeypatch.setenv("CITEWELL_READER", str(tmp_path / "reader"))
    with Citewell() as citewell, pytest.raises(CitewellError, match="damaged"):
        citewell.ask("How long do refunds take?")
