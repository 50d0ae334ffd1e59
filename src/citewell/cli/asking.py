"""The commands that take a question or a text: ask, chat, verify and search."""

from typing import Annotated, Any

import typer

from citewell.cli.console import err, reporting, say, show_json
from citewell.cli.options import (
    AsJson,
    Collection,
    Docs,
    Home,
    MaxError,
    Model,
    Quiet,
    Sources,
    Validator,
    Web,
    opened,
)
from citewell.errors import UsageError


def ask(
    question: Annotated[list[str], typer.Argument(help="The question, in quotes.", metavar="QUESTION")],
    docs: Docs = None,
    source: Sources = None,
    max_error: MaxError = None,
    model: Model = None,
    validator: Validator = None,
    web: Web = None,
    collection: Collection = None,
    home: Home = None,
    as_json: AsJson = False,
    quiet: Quiet = False,
) -> None:
    """Answer one question, with its quote and its place."""
    with reporting():
        from citewell.cli import views
        from citewell.language.question import validate

        validate(asked := " ".join(question))  # before a long ingest, rather than after it
    services: dict[str, Any] = {"model": model, "validator": validator, "web": web, "max_error": max_error}
    with opened(home, collection, docs, quiet, **services) as citewell:
        answer = citewell.ask(asked, sources=source, on_step=None if quiet else views.narrate)
        (show_json if as_json else views.show_answer)(answer)


def chat(
    docs: Docs = None,
    max_error: MaxError = None,
    model: Model = None,
    validator: Validator = None,
    web: Web = None,
    collection: Collection = None,
    home: Home = None,
    as_json: AsJson = False,
    quiet: Quiet = False,
) -> None:
    """Ask questions and follow-ups, one after another."""
    services: dict[str, Any] = {"model": model, "validator": validator, "web": web, "max_error": max_error}
    with opened(home, collection, docs, quiet, **services) as citewell:
        from citewell.cli.chat import chat

        chat(citewell, docs, quiet=quiet, as_json=as_json)


def verify(
    text: Annotated[str, typer.Argument(help="The text in quotes, its file, or - to read it from a pipe.")] = "-",
    context: Annotated[
        list[str] | None,
        typer.Option(metavar="SOURCE", help="A source's file or text, to use in place of the collection."),
    ] = None,
    docs: Docs = None,
    source: Sources = None,
    validator: Validator = None,
    collection: Collection = None,
    home: Home = None,
    as_json: AsJson = False,
    quiet: Quiet = False,
) -> None:
    """Check any text claim by claim: supported, contradicted or not found, each with its quote."""
    with reporting():
        from citewell.cli import inputs, views

        if context and (docs or collection):
            raise UsageError("--context takes the place of the collection. Leave out --docs and --collection.")
        content, contexts = inputs.text_from(text), [*map(inputs.file_or_text, context)] if context else None
    with opened(home, collection, docs, quiet, validator=validator) as citewell:
        (show_json if as_json else views.show_verdict)(citewell.verify(content, contexts, source))


def search(
    query: Annotated[list[str], typer.Argument(help="Words or a question.", metavar="QUERY")],
    limit: Annotated[int, typer.Option("--limit", "-k", metavar="N", help="How many passages.")] = 10,
    source: Sources = None,
    docs: Docs = None,
    collection: Collection = None,
    home: Home = None,
    as_json: AsJson = False,
) -> None:
    """List the passages that best match a query."""
    with opened(home, collection, docs) as citewell:
        from citewell.cli import views

        passages = citewell.search(" ".join(query), k=limit, sources=source)
        (show_json if as_json else views.show_passages)(passages)
        if not passages:
            say(err, "No passage matches.")
