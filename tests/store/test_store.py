"""The SQLite file, and a change of embedder. What both stores must do is in test_store_contract.py."""

import shutil

import numpy as np
import pytest
from conftest import run_citewell
from onnx import TensorProto, helper, numpy_helper

from citewell import Citewell, CitewellError


@pytest.mark.slow
def test_a_damaged_store_is_named_by_the_doctor(home):
    home.mkdir()
    (home / "citewell.db").write_bytes(b"not a database" * 99)
    done = run_citewell("doctor")
    assert done.returncode == 1
    assert "Restore a backup" in done.stdout


def test_a_damaged_vector_file_is_made_again(knowing, home):
    before = knowing({"a.txt": "Refunds take 14 days."}).search("money back")
    (matrix,) = (home / "vectors").iterdir()
    matrix.write_bytes(b"junk")
    assert Citewell().search("money back") == before != []


def lookup_embedder(folder, size, tokenizer):
    """A model folder whose embedder is one random table."""
    table = np.random.default_rng(0).random((tokenizer.get_vocab_size(), size), dtype=np.float32)
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["vectors"])],
        "lookup",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, None])],
        [helper.make_tensor_value_info("vectors", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(table, "table")],
    )
    (folder / "onnx").mkdir(parents=True)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    (folder / "onnx/model.onnx").write_bytes(model.SerializeToString())
    (folder / "config.json").write_text('{"model_type": "lookup"}')
    tokenizer.save(str(folder / "tokenizer.json"))
    return str(folder)


@pytest.mark.parametrize("size", [16, 384])
def test_another_embedder_is_noticed_and_reindexing_mends_it(
    either_store, knowing, tmp_path, monkeypatch, request, size
):
    cw = knowing({"a.txt": "Refunds take 14 days."})
    monkeypatch.setenv(
        "CITEWELL_EMBEDDER", lookup_embedder(tmp_path / "tiny", size, cw._engine.models.embedder.encoder.tokenizer)
    )
    other = Citewell()
    request.addfinalizer(lambda: shutil.rmtree(other._engine.models.embedder.encoder.source.folder))
    for action in other.ingest, lambda: other.search("refunds"), lambda: other.ask("Refunds?"):
        with pytest.raises(CitewellError, match=r"all-MiniLM-L6-v2.*tiny.*citewell ingest --reindex"):
            action()
    (tmp_path / "docs/a.txt").unlink()
    assert run_citewell("ingest", "--reindex").returncode == 0
    assert other.search("refunds")[0].text == "Refunds take 14 days."


@pytest.mark.parametrize("removed_earlier", [False, True])
def test_purging_leaves_no_byte_of_the_text(knowing, home, removed_earlier):
    cw = knowing({"secret.md": "# Quokka\n\nThe vault password is zanzibar.", "open.txt": "Refunds take 14 days."})
    for question in "What is the vault password?", "Who painted the vault?", "How long do refunds take?":
        cw.ask(question)
    assert "zanzibar" in cw.history()[-1].text
    if removed_earlier:
        cw.remove("secret.md")
    cw.remove("secret.md", purge=True)
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file()).lower()
    assert b"zanzibar" not in stored
    assert b"quokka" not in stored
    assert [entry.text for entry in cw.history()] == ["14 days", "I don't know.", "[purged]"]


def test_an_unknown_name_removes_nothing(knowing):
    cw = knowing({"a.txt": "Text."})
    with pytest.raises(CitewellError, match=r"matches b\.txt"):
        cw.remove("a.txt", "b.txt")
    assert len(cw.documents()) == 1
