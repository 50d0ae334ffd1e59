"""`citewell setup`: chooses the chat model, as the web app's settings do."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from citewell.cli.console import err, out, say
from citewell.cli.options import Flags, taking
from citewell.errors import ServiceError, UsageError

if TYPE_CHECKING:
    from citewell.services.choosing import Option
    from citewell.settings import Settings


@taking("home")
def setup(
    flags: Flags,
    model: Annotated[
        str | None,
        typer.Argument(help="PROVIDER or PROVIDER:NAME, compatible:NAME for another server, or none. Else it asks."),
    ] = None,
    address: Annotated[str, typer.Option(metavar="URL", help="Where Ollama, or another server, is.")] = "",
) -> None:
    """Choose the chat model that writes, test it and keep it. A key is asked for, or read from stdin."""
    from citewell.services import choosing
    from citewell.services.saved import file_of, save_choice
    from citewell.settings import load_settings

    settings = load_settings(home=flags.home)
    offered = {each.service: each for each in choosing.options(settings)}
    service, _, name = (model or _asked_service([*offered.values()])).strip().partition(":")
    if service.lower() == "none":
        save_choice(settings, None)
        say(out, "No chat model is chosen, and no key is kept.")
    elif option := next((each for each in offered.values() if each.service == service.lower()), None):
        if option.takes_address and not (model or address):
            address = _asked_address(settings, option)
        if not (model or name):
            name = _asked_name(settings, option, address)
        chosen = choosing.choose(settings, option.service, name, address, _asked_key(option))
        host = choosing.destination_of(chosen)
        say(out, (str(chosen), "bold"), f" replied, and now writes the answers. It is kept in {file_of(settings)}")
        say(out, f"{host} will be sent {choosing.WHAT_IS_SENT}." if host else "It runs on this machine.")
    else:
        raise UsageError(f"That is no provider. Give one of {', '.join(offered)}, or none.")
    if settings.model:
        say(err, ("Note: ", "yellow"), f"CITEWELL_MODEL is {settings.model}, and goes first. Unset it.")


def _asked_service(offered: list["Option"]) -> str:
    rows = {each.service: f"{each.title}  {each.link}" for each in offered} | {"none": "Only the local models"}
    say(err, "A chat model writes fuller answers. A hosted one is sent your questions and passages of your documents.")
    for service, about in rows.items():
        say(err, (f"  {service:12}", "bold"), about)
    while (typed := str(typer.prompt("Which one", err=True))).partition(":")[0].strip().lower() not in rows:
        say(err, f"Type one of {', '.join(rows)}.")
    return typed


def _asked_address(settings: "Settings", option: "Option") -> str:
    from citewell.services.choosing import checked_address

    while True:
        try:
            return checked_address(settings, option.service, typer.prompt("Address", option.address or None, err=True))
        except UsageError as exc:
            say(err, str(exc))


def _asked_name(settings: "Settings", option: "Option", address: str) -> str:
    from citewell.services.choosing import ollama_models

    usual = option.name
    if option.service == "ollama":
        if not (installed := ollama_models(settings, address)):
            raise ServiceError(f"Ollama has no chat model yet. Run: ollama pull {usual}")
        say(err, f"Ollama has: {', '.join(installed)}")
        usual = usual if usual in installed else installed[0]
    typed: str = typer.prompt("Model", usual or None, err=True)
    return typed


def _asked_key(option: "Option") -> str:
    """It is no flag, since a command's words are kept in the shell's history."""
    if option.service == "ollama" or option.key_from == "environment":
        return ""
    if not sys.stdin.isatty():
        return sys.stdin.readline()
    hint = (
        "Enter keeps the saved one" if option.key_from else f"from {option.link}" if option.link else "if it needs one"
    )
    typed: str = typer.prompt(f"Key ({hint})", "", hide_input=True, show_default=False, err=True)
    return typed
