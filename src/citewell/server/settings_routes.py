"""The routes that choose the chat model. None gives a key back."""

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field, SecretStr

from citewell.errors import ServiceError
from citewell.jobs.workspaces import Workspaces
from citewell.server.wiring import TheWorkspaces
from citewell.services import choosing
from citewell.services.saved import ServiceName, save_choice, saved_choice

router = APIRouter(prefix="/settings")


class Recipient(BaseModel):
    """A service in use, and what it is sent. With no `host`, it runs on the server's machine."""

    name: str
    host: str | None
    gets: str


class ChatSettings(BaseModel):
    """If it `is_fixed`, a flag or the environment names the model, and that goes before what is `chosen`."""

    chosen: ServiceName | None
    is_fixed: bool
    options: list[choosing.Option]
    what_is_sent: str
    recipients: list[Recipient]


class _Place(BaseModel):
    model_config = ConfigDict(extra="forbid")

    address: str = Field("", max_length=2000, description="Of Ollama or another server.")


class ChatChoice(_Place):
    service: ServiceName
    name: str = Field("", max_length=300)
    key: SecretStr = Field(SecretStr(""), max_length=4000, description="Empty keeps the saved one, at its address.")


class Pull(_Place):
    name: str = Field(min_length=1, max_length=300)


class OllamaState(BaseModel):
    is_running: bool
    models: list[str]


@router.get("/model")
def chat_settings(workspaces: TheWorkspaces) -> ChatSettings:
    """What is chosen, what can be, and what is sent where."""
    settings = workspaces.settings
    return ChatSettings(
        chosen=saved.service if (saved := saved_choice(settings)) else None,
        is_fixed="model" in settings.model_fields_set,
        options=[*choosing.options(settings)],
        what_is_sent=choosing.WHAT_IS_SENT,
        recipients=_recipients(workspaces),
    )


@router.put("/model")
def choose_model(choice: ChatChoice, workspaces: TheWorkspaces) -> ChatSettings:
    """Test a chat model with a greeting and, if it replies, use it from now on."""
    choosing.choose(workspaces.settings, choice.service, choice.name, choice.address, choice.key.get_secret_value())
    return chat_settings(workspaces)


@router.delete("/model")
def choose_no_model(workspaces: TheWorkspaces) -> ChatSettings:
    """Use no chat model, and delete the saved key."""
    save_choice(workspaces.settings, None)
    return chat_settings(workspaces)


@router.post("/ollama")
def find_ollama(place: _Place, workspaces: TheWorkspaces) -> OllamaState:
    """Whether Ollama runs there, and its chat models."""
    try:
        return OllamaState(is_running=True, models=choosing.ollama_models(workspaces.settings, place.address))
    except ServiceError:
        return OllamaState(is_running=False, models=[])


@router.post("/ollama/pull", status_code=204)
def pull_model(pull: Pull, workspaces: TheWorkspaces) -> None:
    """Have Ollama download a model, in the background."""
    settings, name = workspaces.settings, pull.name.strip()
    workspaces.shared_chores.start("pull", lambda tell: choosing.pull(settings, pull.address, name, tell), name)


def _recipients(workspaces: Workspaces) -> list[Recipient]:
    services = workspaces.own.engine.services
    models = [(each.model, choosing.WHAT_IS_SENT) for each in services.chat_models]
    models += (
        [(services.embedder.model, "all of your documents' text, and your questions")] if services.embedder else []
    )
    found = [Recipient(name=str(model), host=choosing.destination_of(model), gets=gets) for model, gets in models]
    endpoints = [(services.web.endpoint, "the questions that your documents do not answer")] if services.web else []
    endpoints += [(services.tracer.endpoint, "your questions, passages and answers")] if services.tracer.is_on else []
    return found + [Recipient(name=each.name, host=choosing.host_of(each.url), gets=gets) for each, gets in endpoints]
