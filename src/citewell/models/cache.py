"""Turns a model's name into a ready folder: fetched once, converted once, then opened with no network."""

import hashlib
import json
import logging
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from citewell.errors import ModelError
from citewell.models import hub, unpinned
from citewell.models.task import Task
from citewell.settings import DEFAULT_MODELS

_GRAPH_VERSION = 2
_FAMILIES = ("bert", "roberta", "xlm-roberta", "electra", "deberta-v2")
_WEIGHTS = "model.safetensors", "onnx/model.onnx"
_COMMIT = re.compile(r"[0-9a-f]{40}")


@dataclass(frozen=True)
class ModelSource:
    """A folder or a Hugging Face name, perhaps as NAME@REVISION, and where its ready copy is kept."""

    name: str
    task: Task
    cache: Path
    int8: bool = False
    # A file of low-rank changes to its weights.
    adapter: Path | None = None

    @property
    def exact_name(self) -> str:
        """Differs whenever the weights may differ. A model of the hub has its commit in it, once that is known."""
        if folder := self._given_folder:
            weights = sorted([*folder.glob("*.safetensors"), *folder.glob("onnx/model.onnx")])
            stamps = "".join(f"{path.stat().st_size}:{path.stat().st_mtime_ns};" for path in weights)
            return f"{folder.resolve()} ({_digest(stamps)})"
        return f"{self._repository}@{commit}" if (commit := self._commit) else self.name

    @property
    def identity(self) -> str:
        """What a collection records of its embedder. Where it has a default's bare name, that means one revision."""
        return self._repository if (exact := self.exact_name) in unpinned.DIGESTS else exact

    @property
    def is_default(self) -> bool:
        pin = DEFAULT_MODELS.get(self._repository)
        return pin is not None and self.exact_name == f"{self._repository}@{pin.commit}"

    @property
    def folder(self) -> Path:
        exact = self.exact_name
        own, earlier = self._folder_for(exact), self._folder_for(self._repository)
        return earlier if not own.is_dir() and earlier.is_dir() and unpinned.is_copy_of(earlier, exact) else own

    @property
    def ready(self) -> bool:
        return self.folder.is_dir()

    @property
    def download_mb(self) -> int:
        """0 where it is not known."""
        return DEFAULT_MODELS[self.name].download_mb if self.name in DEFAULT_MODELS else 0

    @property
    def downloaded_mb(self) -> float:
        return self.download_mb if self.ready else min(hub.received[self._repository] / 1e6, self.download_mb)

    def look_up(self) -> None:
        """Notes the commit that a name without one stands for now. It stays, whatever the publisher does later."""
        if self._given_folder or self._commit or self.ready:
            return
        commit = hub.commit_of(self._repository, self.name.partition("@")[2] or None)
        with self._writing(self._note):
            if not self._commit:
                self._note.write_text(commit, "utf-8")

    def prepare(self) -> Path:
        """The ready folder. It appears whole or not at all, so an interrupted run leaves nothing broken."""
        if self.ready:
            return self.folder
        logging.getLogger("citewell").info(self._notice)
        self.look_up()
        draft = self.folder.with_name(self.folder.name + ".partial")
        with self._writing(self.folder):
            if not self.ready:
                try:
                    draft.mkdir(exist_ok=True)
                    self._convert(draft)
                    draft.rename(self.folder)
                finally:
                    shutil.rmtree(draft, ignore_errors=True)
        return self.folder

    @property
    def _given_folder(self) -> Path | None:
        return folder if (folder := Path(self.name).expanduser()).is_dir() else None

    @property
    def _repository(self) -> str:
        return self.name if self._given_folder else self.name.partition("@")[0]

    @property
    def _commit(self) -> str | None:
        if self.name in DEFAULT_MODELS:
            return DEFAULT_MODELS[self.name].commit
        if _COMMIT.fullmatch(revision := self.name.partition("@")[2].lower()):
            return revision
        with suppress(OSError, ValueError):
            return noted if _COMMIT.fullmatch(noted := self._note.read_text("utf-8").strip()) else None
        return None

    @property
    def _note(self) -> Path:
        return self.cache / f"{self._label}-{_digest(self.name)}.revision"

    @property
    def _label(self) -> str:
        return re.sub(r"[^\w.-]", "-", Path(self._repository).name)

    def _folder_for(self, name: str) -> Path:
        adapted = f" {_digest_of(self.adapter)}" if self.adapter else ""
        return self.cache / f"{self._label}-{_digest(f'{name} {self.task} {self.int8} {_GRAPH_VERSION}{adapted}')}"

    @property
    def _notice(self) -> str:
        if self._given_folder or any(hub.kept(file, self._repository, self._commit or "main") for file in _WEIGHTS):
            return f"Preparing the model {self.name}{' with its adapter' * bool(self.adapter)} (first use only)"
        size = f"{self.download_mb} MB; " * bool(self.download_mb)
        return f"Fetching the model {self.name} ({size}first use only)"

    @contextmanager
    def _writing(self, path: Path) -> Iterator[None]:
        from filelock import FileLock

        try:
            self.cache.mkdir(parents=True, exist_ok=True)
            with FileLock(path.with_name(path.name + ".lock")):
                yield
        except OSError as exc:
            raise ModelError(
                f"Cannot write the model {self.name} to {self.cache}: {exc.strerror or exc}. "
                "Free some space, or set CITEWELL_CACHE to another folder."
            ) from exc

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
        own = tensors.adapted(read(weights), self.adapter) if self.adapter else read(weights)
        build_graph(own, config, self.task, draft, int8=self.int8)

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
        """The first of `files` that the model has."""
        if folder := self._given_folder:
            found = next((folder / file for file in files if (folder / file).is_file()), None)
        else:
            found = hub.first_of(files, self._repository, self._commit or "main")
        if found is None:
            raise ModelError(f"The model {self.name} has no {' or '.join(files)}. Check its name, revision or folder.")
        return found


@cache
def _digest_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]
