"""A real Ollama with a tiny model. This proves the plumbing, and says nothing of a model's quality."""

import json
import os
import shutil
import subprocess
import time
from contextlib import ExitStack, suppress

import httpx
import pytest
from conftest import EXAMPLES, downloading, free_port, require
from huggingface_hub import snapshot_download
from programs import Unusable, cannot_run, last_words, run

from citewell import Citewell, CitewellError
from citewell.answerers.chat import Rewrite
from citewell.errors import TooLongError
from citewell.lesson import cards_of

pytestmark = pytest.mark.slow

# How a model is imported, and what so small a one replies, change from one version to the next.
VERSION = "0.24."
CHAT = '''FROM .
TEMPLATE """{{- range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop "<|im_end|>"
PARAMETER seed 1
'''


def download(name, folder):
    files = ["*.json", "*.txt", "model.safetensors"]
    try:
        with downloading():
            return shutil.copytree(snapshot_download(name, allow_patterns=files), folder)
    except Exception as exc:  # the client raises its own errors, its HTTP library's and the system's
        raise Unusable(f"{name} could not be downloaded ({exc})") from exc


def edit_json(file, change):
    file.write_text(json.dumps(change(json.loads(file.read_text()))))


def tiny_models(folder):
    chat = download("HuggingFaceTB/SmolLM2-135M-Instruct", folder / "tiny")
    (chat / "Modelfile").write_text(CHAT)
    edit_json(chat / "config.json", lambda config: config | {"max_position_embeddings": 2048})
    embedder = download("sentence-transformers/all-MiniLM-L6-v2", folder / "minilm")
    (embedder / "Modelfile").write_text("FROM .")
    # The importer flattens folders, so the pooling settings must join the model's own.
    shutil.rmtree(embedder / "1_Pooling")
    edit_json(embedder / "config.json", lambda config: config | {"pooling_mode_mean_tokens": True})
    edit_json(
        embedder / "modules.json",
        lambda parts: [part | {"path": "."} if "Pool" in part["path"] else part for part in parts],
    )
    return chat, embedder


@pytest.fixture(scope="module")
def ollama_url(tmp_path_factory):
    require("ollama")
    folder, host = tmp_path_factory.mktemp("ollama"), f"127.0.0.1:{free_port()}"
    environment = os.environ | {
        "OLLAMA_HOST": host,
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_MODELS": str(folder / "models"),
        "HOME": str(folder),
    }
    with ExitStack() as stack:
        try:
            log = stack.enter_context((folder / "log").open("w"))
            serving = subprocess.Popen(["ollama", "serve"], env=environment, stdout=log, stderr=log)
            stack.enter_context(serving)
            stack.callback(serving.terminate)
            if not (version := version_at(host, serving, folder / "log")).startswith(VERSION):
                raise Unusable(f"it is version {version}, and these tests are written for {VERSION}x")
            for model in tiny_models(folder):
                run("ollama", "create", model.name, "-f", model / "Modelfile", env=environment)
            # An install may lack the programs that run a model.
            httpx.post(f"http://{host}/api/generate", json={"model": "tiny"}, timeout=300).raise_for_status()
        except (Unusable, OSError, httpx.HTTPError) as exc:
            cannot_run(f"ollama cannot be used here: {exc}")
        yield f"http://{host}"


def version_at(host, serving, log):
    for _ in range(120):
        if serving.poll() is not None:
            break
        with suppress(httpx.TransportError):
            return httpx.get(f"http://{host}/api/version").raise_for_status().json()["version"]
        time.sleep(0.5)
    raise Unusable(f"its server does not start ({last_words(log.read_text(errors='replace'))})")


@pytest.fixture(autouse=True)
def _addresses(ollama_url, monkeypatch):
    monkeypatch.setenv("OLLAMA_BASE_URL", ollama_url)
    monkeypatch.setenv("OPENAI_BASE_URL", ollama_url + "/v1")
    monkeypatch.setenv("CITEWELL_TEMPERATURE", "0")
    monkeypatch.setenv("CITEWELL_VALIDATOR_TEMPERATURE", "0")
    monkeypatch.setenv("CITEWELL_MAX_ATTEMPTS", "1")  # retries take minutes, and the scripted models cover them


@pytest.mark.parametrize("model", ["ollama:tiny", "openai:tiny"])
def test_the_whole_loop_runs(write, model, monkeypatch, tmp_path):
    # So small a model copies an example, and loses its way in the full instructions.
    example = {"claims": [{"text": "The notice period is 30 days.", "sentences": ["s1"]}], "yes_no": "neither"}
    (tmp_path / "draft.txt").write_text(f"Give one claim, like this: {json.dumps(example)}")
    monkeypatch.setenv("CITEWELL_PROMPTS", str(tmp_path))
    with Citewell(model=model) as cw:
        cw.ingest(write({"terms.txt": "The notice period is 30 days."}))
        answer = cw.ask("How long is the notice period?")
    print(answer.model_dump_json(indent=1))
    assert {"grade", "draft"} <= {step.name for step in answer.steps if step.input_tokens and step.output_tokens}
    assert not any("could not run" in warning for warning in answer.warnings)
    # Whatever so small a model writes, only what the document says may come out.
    assert answer.text == "I don't know." or "30 days" in answer.text


def test_every_agent_of_the_tutor_runs(monkeypatch, tmp_path):
    replies = {
        "explain": {"text": "Force is mass times acceleration."},
        "simplify": {"analogy": "A cart", "text": "A heavy cart needs a hard push."},
        "example": {"problem": "Push 2 kg at 3 m/s2.", "steps": ["2 * 3 = 6"], "result": "6 N"},
    }
    for name, reply in replies.items():
        (tmp_path / f"{name}.txt").write_text(f"Reply like this: {json.dumps(reply)}")
    monkeypatch.setenv("CITEWELL_PROMPTS", str(tmp_path))
    with Citewell(model="ollama:tiny") as cw:
        lesson = cw.explain("What is force?")
    print(lesson.model_dump_json(indent=1))
    assert all(card.output_tokens and card.status in ("ok", "not_validated") for card in cards_of(lesson).values())


def test_the_validator_judges(examples):
    with Citewell(examples._engine.settings.home, validator="ollama:tiny") as cw:
        answer = cw.ask("How long is the notice period?")
    assert next(step for step in answer.steps if step.name == "check").output_tokens > 0
    assert answer.warnings == []


def test_a_prompt_longer_than_the_models_window_is_never_cut_in_silence():
    with Citewell(model="ollama:tiny") as cw, pytest.raises(TooLongError):
        cw._engine.services.writer.author.decide(Rewrite, "Rewrite it.", {"question": "word " * 5000})


def test_a_model_that_is_not_pulled_names_the_command(examples):
    with (
        Citewell(examples._engine.settings.home, model="ollama") as cw,
        pytest.raises(CitewellError, match=r"ollama pull qwen3"),
    ):
        cw.ask("How long is the notice period?")


@pytest.mark.parametrize("embedder", ["ollama:minilm", "openai:minilm"])
def test_embeddings_are_served(monkeypatch, embedder):
    monkeypatch.setenv("CITEWELL_EMBEDDER", embedder)
    with Citewell() as cw:
        cw.ingest(EXAMPLES)
        assert "holiday" in cw.search("vacation allowance", k=1)[0].text


def test_a_chat_model_is_refused_as_an_embedder(monkeypatch):
    monkeypatch.setenv("CITEWELL_EMBEDDER", "ollama:tiny")
    with Citewell() as cw, pytest.raises(CitewellError, match="no embedding model"):
        cw.ingest(EXAMPLES)
