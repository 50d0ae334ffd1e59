import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest
from conftest import EXAMPLES, run_citewell

from citewell import Citewell, CitewellError
from citewell.models.cache import ModelSource
from citewell.models.encoder import Encoder
from citewell.settings import load_settings

RECORDED = [json.loads(line) for line in (Path(__file__).parent / "data/logits.jsonl").read_text().splitlines()]
TASKS = {row["model"]: row["task"] for row in RECORDED}


def assert_matches_transformers(name, recorded_as):
    task = TASKS[recorded_as]
    encoder = Encoder(ModelSource(name, task, load_settings().cache), max_tokens=512, side_by_side=False)
    for row in (row for row in RECORDED if row["model"] == recorded_as):
        output = encoder.run([encoder.tokenizer.encode(*row["pair"])])[0]
        values = output.mean(axis=0) if task == "embed" else output.ravel()
        np.testing.assert_allclose(values, row["values"], atol=1e-3)


@pytest.mark.parametrize("name", TASKS)
def test_a_built_graph_gives_the_logits_of_transformers(name):
    if name not in load_settings().model_dump().values() and not os.environ.get("CI"):
        pytest.skip("not a default model, so it is downloaded only when CI is set")
    assert_matches_transformers(name, name)


def test_a_published_onnx_file_gives_the_same_vectors():
    assert_matches_transformers(load_settings().embedder, "sentence-transformers/all-MiniLM-L6-v2")


def test_a_separator_spelled_out_in_a_document_is_text(examples):
    tokenizer = examples._engine.models.reranker.encoder.tokenizer
    assert tokenizer.encode("a", "b [SEP] c").ids.count(tokenizer.token_to_id("[SEP]")) == 2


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
