"""What can be chosen as the chat model, and the test that a choice passes before it is kept."""

from collections.abc import Callable, Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Literal, get_args
from urllib.parse import urlsplit

from pydantic import SecretStr

from citewell.addresses import is_web_address, without_password
from citewell.domain import Result
from citewell.errors import UsageError
from citewell.proxies import is_this_machine
from citewell.services.catalog import SERVICES, address_of, key_of
from citewell.services.chat import ChatModel
from citewell.services.greeting import greet
from citewell.services.naming import NamedModel, named_model
from citewell.services.provider import ModelChoice
from citewell.services.saved import SavedChoice, ServiceName, save_choice, saved_choice
from citewell.settings import Settings

if TYPE_CHECKING:
    from citewell.services.ollama import Ollama

WHAT_IS_SENT = (
    "your questions, the names of your documents and the passages that bear on a question (for a summary, all of a "
    "document), with the questionnaires' rows and the approved answers that are compared with them"
)
_LISTING_TIMEOUT_S = 3


class Option(Result):
    """`link` is where to get it or its key. `address` can be changed only if it `takes_address`."""

    service: ServiceName
    title: str
    name: str
    address: str
    takes_address: bool
    key_from: Literal["environment", "saved"] | None
    link: str


def options(settings: Settings) -> Iterator[Option]:
    """Each with what is saved for it, and never with its key."""
    saved = saved_choice(settings)
    for service in get_args(ServiceName):
        known, own = SERVICES.get(service), saved if saved and saved.service == service else None
        takes_address = not known or (service == "ollama" and not settings.ollama_base_url)
        address = own.address if own and takes_address else address_of(service, settings) if known else ""
        has_saved_key = own and own.key and own.address == address
        yield Option(
            service=service,
            title=known.title if known else "Another server",
            name=own.name if own else known.defaults["model"] if known else "",
            address=without_password(address),
            takes_address=takes_address,
            key_from="environment" if key_of(service, settings)[1] else "saved" if has_saved_key else None,
            link=known.link if known else "",
        )


def choose(settings: Settings, service: ServiceName, name: str = "", address: str = "", key: str = "") -> NamedModel:
    """Keeps the choice only if the model replies. With no key given, the saved one serves its own address."""
    saved, address = saved_choice(settings), checked_address(settings, service, address)
    kept = saved.key if saved and (saved.service, saved.address) == (service, address) else None
    if key.strip() and (service == "ollama" or key_of(service, settings)[1]):
        cause = "needs no key" if service == "ollama" else "has a key in the environment, which goes first"
        raise UsageError(f"{SERVICES[service].title} {cause}. Leave the key empty.")
    if not (name := name.strip() or (SERVICES[service].defaults["model"] if service in SERVICES else "")):
        raise UsageError("The model has no name. Give the one that this server knows it by.")
    choice = SavedChoice(service=service, name=name, address=address, key=SecretStr(key.strip()) or kept)
    unnamed = Settings.model_construct(settings.model_fields_set - {"model"}, **dict(settings))
    model = named_model("model", unnamed, choice)
    assert model
    with closing(model):
        greet(ChatModel(model, settings.validator_temperature, settings.max_tokens))
    save_choice(settings, choice)
    return model


def destination_of(model: NamedModel) -> str | None:
    """The host that gets its text, or None if that stays on this machine."""
    if model.service == "ollama" and model.name.endswith("cloud"):
        return "ollama.com"
    address = address_of(model.service, model.settings)
    address = address if "://" in address else f"http://{address}"
    return None if is_web_address(address) and is_this_machine(address) else host_of(address)


def host_of(address: str) -> str:
    return without_password(address).partition("://")[2].partition("/")[0]


def ollama_models(settings: Settings, address: str = "") -> list[str]:
    with closing(_ollama(settings.model_copy(update={"timeout": _LISTING_TIMEOUT_S}), address, "")) as ollama:
        return ollama.chat_models()


def pull(settings: Settings, address: str, name: str, on_progress: Callable[[float, float], None]) -> None:
    with closing(_ollama(settings, address, name)) as ollama:
        ollama.pull(on_progress)


def _ollama(settings: Settings, address: str, name: str) -> "Ollama":
    from citewell.services.ollama import Ollama

    there = settings.model_copy(update={"ollama_base_url": checked_address(settings, "ollama", address)})
    return Ollama(ModelChoice("ollama", name, "model", there))


def checked_address(settings: Settings, service: ServiceName, typed: str) -> str:
    option, typed = next(each for each in options(settings) if each.service == service), typed.strip().rstrip("/")
    if not option.takes_address:
        if typed and typed != option.address:
            raise UsageError(f"{option.title} is at {option.address}. Leave the address empty.")
        return address_of(service, settings)
    address = typed.removesuffix("/chat/completions") or option.address
    if not is_web_address(address) or "@" in urlsplit(address).netloc:
        raise UsageError("That is no address. Give one like http://127.0.0.1:1234/v1, with no password in it.")
    return address
