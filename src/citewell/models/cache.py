"""Turns a model's name into a ready folder: fetched once, converted once, then opened with no network."""

import errno
import hashlib
import json
import logging
import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from citewell.errors import ModelError
from citewell.models.task import Task
from citewell.settings import DEFAULT_MODELS

_GRAPH_VERSION = 2
_FAMILIES = ("bert", "roberta", "xlm-roberta", "electra", "deberta-v2")


@dataclass(frozen=True)
class ModelSource:
    """A Hugging Face name or a folder, and where its ready copy is kept."""

    name: str
    task: Task
    cache: Path
    int8: bool = False

    @property
    def identity(self) -> str:
        """Differs whenever the weights may differ."""
        folder = Path(self.name).expanduser()
        if not folder.is_dir():
            return self.name
        weights = sorted([*folder.glob("*.safetensors"), *folder.glob("onnx/model.onnx")])
        stamps = "".join(f"{path.stat().st_size}:{path.stat().st_mtime_ns};" for path in weights)
        return f"{folder.resolve()} ({_digest(stamps)})"

    @property
    def folder(self) -> Path:
        label = re.sub(r"[^\w.-]", "-", Path(self.name).name)
        return self.cache / f"{label}-{_digest(f'{self.identity} {self.task} {self.int8} {_GRAPH_VERSION}')}"

    @property
    def ready(self) -> bool:
        return self.folder.is_dir()

    def prepare(self) -> Path:
        """The ready folder. It appears whole or not at all, so an interrupted run leaves nothing broken."""
        if self.ready:
            return self.folder
        from filelock import FileLock

        logging.getLogger("citewell").info(_notice(self.name))
        draft = self.folder.with_name(self.folder.name + ".partial")
        try:
            self.cache.mkdir(parents=True, exist_ok=True)
            with FileLock(self.folder.with_name(self.folder.name + ".lock")):
                if not self.ready:
                    try:
                        draft.mkdir(exist_ok=True)
                        self._convert(draft)
                        draft.rename(self.folder)
                    finally:
                        shutil.rmtree(draft, ignore_errors=True)
        except OSError as exc:
            raise ModelError(
                f"Cannot write the model {self.name} to {self.cache}: {exc.strerror or exc}. "
                "Free some space, or set CITEWELL_CACHE to another folder."
            ) from exc
        return self.folder

    def _convert(self, draft: Path) -> None:
        try:
            config = json.loads(self._fetch("config.json").read_bytes())
            self._write_tokenizer(draft / "tokenizer.json")
            self._write_graph(config, draft)
        except (ModelError, OSError):
            raise
        except Exception as exc:  # safetensors and tokenizers raise plain exceptions
            raise ModelError(
                f"The files of the model {self.name} are damaged, or not those of a model that can "
                f"{self.task} ({type(exc).__name__}: {exc}). Download it again, or name another."
            ) from exc
        (draft / "config.json").write_text(json.dumps(config), encoding="utf-8")

    def _write_graph(self, config: dict[str, Any], draft: Path) -> None:
        buildable = config.get("model_type") in _FAMILIES and config.get("hidden_act") == "gelu"
        buildable = buildable and config.get("embedding_size") in (None, config.get("hidden_size"))
        weights = self._fetch(*["model.safetensors"] * buildable, "onnx/model.onnx")
        if weights.suffix == ".onnx" and not self.int8:
            shutil.copyfile(weights, draft / "model.onnx")
            return
        from citewell.models import tensors
        from citewell.models.onnx_builder import build_graph

        logging.getLogger("citewell").info("  converting, which takes a few seconds")
        read = tensors.from_export if weights.suffix == ".onnx" else tensors.from_safetensors
        build_graph(read(weights), config, self.task, draft, int8=self.int8)

    def _write_tokenizer(self, target: Path) -> None:
        found = self._fetch("tokenizer.json", "merges.txt")
        if found.suffix == ".json":
            shutil.copyfile(found, target)
            return
        from tokenizers import Tokenizer, models, pre_tokenizers, processors

        tokenizer = Tokenizer(models.BPE.from_file(str(self._fetch("vocab.json")), str(found)))
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        end, start = ((token, tokenizer.get_vocab()[token]) for token in ("</s>", "<s>"))
        tokenizer.post_processor = processors.RobertaProcessing(end, start, add_prefix_space=False)
        target.write_text(tokenizer.to_str(), encoding="utf-8")

    def _fetch(self, *files: str) -> Path:
        """The first of `files` that the model has. One that is on this machine goes before a download."""
        folder = Path(self.name).expanduser()
        if folder.is_dir():
            found = next((folder / file for file in files if (folder / file).is_file()), None)
        else:
            found = _from_hub(self.name, files)
        if found is None:
            raise ModelError(f"The model {self.name} has no {' or '.join(files)}. Check its name or folder.")
        return found


def _notice(name: str) -> str:
    if name not in DEFAULT_MODELS:
        return f"Fetching the model {name} (first use only)"
    number, total = [*DEFAULT_MODELS].index(name) + 1, sum(DEFAULT_MODELS.values()) / 1000
    size = f"{DEFAULT_MODELS[name]} MB, of {total:.1f} GB; first use only"
    return f"Fetching model {number} of {len(DEFAULT_MODELS)}, {name} ({size})"


def _from_hub(name: str, files: Sequence[str]) -> Path | None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub as hub
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        """The hub's own label can be an address that fills the line."""

        def __init__(self, *arguments: Any, **keywords: Any) -> None:
            super().__init__(*arguments, **keywords | {"desc": "  downloading", "leave": False})  # type: ignore[no-untyped-call]

    try:
        for file in files:
            if isinstance(cached := hub.try_to_load_from_cache(name, file), str):
                return Path(cached)
        for file in files:
            try:
                return Path(hub.hf_hub_download(name, file, tqdm_class=Bar))
            except Exception as exc:
                # A mirror's plain 404 arrives as the cause of a connection error.
                response = getattr(exc, "response", None) or getattr(exc.__cause__, "response", None)
                if getattr(response, "status_code", None) != 404:
                    raise
    except Exception as exc:  # the client raises its own errors, its HTTP library's and the system's
        cause = str(exc.__cause__ or exc).partition("\n")[0]
        fix = "Check its name, the connection and the free disk space"
        if isinstance(exc, OSError) and exc.errno in (errno.EACCES, errno.EROFS):
            fix = "Set HF_HOME to a folder that you can write to"
        raise ModelError(
            f"Cannot download the model {name} from Hugging Face ({cause}). "
            f"{fix}, then run the command again: finished files are kept."
        ) from exc
    return None


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]
