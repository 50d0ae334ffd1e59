"""The services that the settings name."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from citewell.answerers.chat import Writer
from citewell.evidence.validator import Validator
from citewell.models.cache import ModelSource
from citewell.services.catalog import SERVICES, key_of, own_address
from citewell.services.chat import ChatModel
from citewell.services.embeddings import ServedEmbedder
from citewell.services.naming import NamedModel, named_model
from citewell.services.prompts import load_prompts
from citewell.services.saved import saved_choice, saved_text
from citewell.services.tracing import Tracer
from citewell.services.web_search import WebSearch, chosen_web_search
from citewell.settings import Settings
from citewell.tutor.agents import Agents

_LEAST_JUDGING_TOKENS = 512
# The packages that decide what is answered, and with what score.
_ANSWERING_FILES = ".py", ".json", ".safetensors"
_ANSWERING = "answerers", "ask", "calculating", "confidence", "evidence", "language", "models", "retrieval"


@dataclass(frozen=True)
class Services:
    """Nothing here connects, or needs its key, until it is used."""

    writer: Writer | None
    validator: Validator | None
    embedder: ServedEmbedder | None
    web: WebSearch | None
    tracer: Tracer

    @classmethod
    def named_in(cls, settings: Settings) -> "Services":
        saved = saved_choice(settings)
        writing, embedding = named_model("model", settings, saved), named_model("embedder", settings)
        judging = named_model("validator", settings, saved) or writing
        prompts = load_prompts(settings.prompts) if judging else {}

        def as_judge(model: NamedModel) -> ChatModel:
            # Groq counts the cap against its limit for the minute, and a judgement is short.
            return ChatModel(
                model, settings.validator_temperature, max(settings.max_tokens // 2, _LEAST_JUDGING_TOKENS)
            )

        author = writing and ChatModel(writing, settings.temperature, settings.max_tokens)
        return cls(
            writer=Writer(author, as_judge(author.model), prompts) if author else None,
            validator=Validator(as_judge(judging), prompts) if judging else None,
            embedder=ServedEmbedder(embedding) if embedding else None,
            web=chosen_web_search(settings),
            tracer=Tracer(settings),
        )

    @property
    def chat_models(self) -> list[ChatModel]:
        """One for each model that is named."""
        chats = [*([self.writer.grader] if self.writer else []), *([self.validator.model] if self.validator else [])]
        return list({str(chat.model): chat for chat in reversed(chats)}.values())[::-1]

    @property
    def tutors(self) -> Agents | None:
        """A lesson is longer than an answer, and so is its verdict."""
        if not (self.writer and self.validator):
            return None
        author, judge = (replace(chat, room=2) for chat in (self.writer.author, self.validator.model))
        return Agents(author, self.writer.grader, judge, self.writer.prompts)

    def check_chat_settings(self) -> None:
        for user in self.writer and self.writer.author, self.validator and self.validator.model:
            if user:
                _ = user.model.provider  # making it checks the key and the address

    def close(self) -> None:
        for user in self.writer and self.writer.author, self.validator and self.validator.model, self.embedder:
            if user:
                user.model.close()
        self.tracer.close()


def fingerprint(settings: Settings, services: Services) -> str:
    """Stands for the models' revisions, the code, prompts and settings that answers and their scores depend on."""
    names = settings.embedder, settings.reranker, settings.reader, settings.checker
    local = [ModelSource(name, "classify", settings.cache).exact_name for name in names]
    chats = [str(each.model) for each in services.chat_models]
    # One name may stand for another model at another address. Ollama's names are the same everywhere.
    hosted = {each.model.service: each.model.settings for each in services.chat_models}
    own_server = [own_address(service, hosted[service]) for service in sorted(hosted.keys() - {"ollama"})]
    temperatures = settings.temperature, settings.validator_temperature
    chat = services.validator and [chats, bool(services.writer), own_server, temperatures, services.validator.prompts]
    code = answer_version(Path(__file__).parent)
    return hashlib.sha256(json.dumps([local, settings.int8, chat, code, settings.max_attempts]).encode()).hexdigest()


@cache
def answer_version(package: Path) -> str:
    """A digest of the answering code and its fitted weights. A number that is raised by hand would be forgotten."""
    paths = [path for name in _ANSWERING for path in (package / name).rglob("[!.]*") if path.suffix in _ANSWERING_FILES]
    paths += package.glob("documents/context.py")  # it words what the matcher reads
    names = sorted(path.relative_to(package).as_posix() for path in paths)
    # A checkout on Windows may have other line ends.
    return hashlib.sha256(b"".join((package / name).read_bytes() for name in names).replace(b"\r", b"")).hexdigest()


def unused_key_hint(settings: Settings) -> str | None:
    """A key alone changes nothing, which may surprise someone who has just set one."""
    for service in SERVICES if not (settings.model or settings.validator or saved_text(settings)) else ():
        variable, key = key_of(service, settings)
        if key:
            return f"{variable} is set, but no model is named. To write with it, set CITEWELL_MODEL={service}."
    return None
