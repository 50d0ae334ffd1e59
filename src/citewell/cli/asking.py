"""The commands that take a question or a text: ask, chat, verify and search."""

from typing import Annotated

import typer

from citewell.cli.console import err, say, show_json
from citewell.cli.options import ASKING, STORE, Flags, taking
from citewell.errors import UsageError


@taking(*ASKING, *STORE, "source", "quiet")
def ask(
    flags: Flags, question: Annotated[list[str], typer.Argument(help="The question, in quotes.", metavar="QUESTION")]
) -> None:
    """Answer one question, with its quote and its place."""
    from citewell.cli import views
    from citewell.language.question import validate

    validate(asked := " ".join(question))  # before a long ingest, rather than after it
    with flags.opened() as citewell:
        answer = citewell.ask(asked, sources=flags.source, on_step=None if flags.quiet else views.narrate)
        (show_json if flags.as_json else views.show_answer)(answer)


@taking(*ASKING, *STORE, "quiet")
def chat(flags: Flags) -> None:
    """Ask questions and follow-ups, one after another."""
    with flags.opened() as citewell:
        from citewell.cli.chat import chat

        chat(citewell, flags.docs, quiet=flags.quiet, as_json=flags.as_json)


@taking(*STORE, "docs", "source", "validator", "quiet")
def verify(
    flags: Flags,
    text: Annotated[str, typer.Argument(help="The text in quotes, its file, or - to read it from a pipe.")] = "-",
    context: Annotated[
        list[str] | None,
        typer.Option(metavar="SOURCE", help="A source's file or text, to use in place of the collection."),
    ] = None,
) -> None:
    """Check any text claim by claim: supported, contradicted or not found, each with its quote."""
    from citewell.cli import inputs, views

    if context and (flags.docs or flags.collection):
        raise UsageError("--context takes the place of the collection. Leave out --docs and --collection.")
    content, contexts = inputs.text_from(text), [*map(inputs.file_or_text, context)] if context else None
    with flags.opened() as citewell:
        (show_json if flags.as_json else views.show_verdict)(citewell.verify(content, contexts, flags.source))


@taking(*STORE, "source", "docs")
def search(
    flags: Flags,
    query: Annotated[list[str], typer.Argument(help="Words or a question.", metavar="QUERY")],
    limit: Annotated[int, typer.Option("--limit", "-k", metavar="N", help="How many passages.")] = 10,
) -> None:
    """List the passages that best match a query."""
    with flags.opened() as citewell:
        from citewell.cli import views

        passages = citewell.search(" ".join(query), k=limit, sources=flags.source)
        (show_json if flags.as_json else views.show_passages)(passages)
        if not passages:
            say(err, "No passage matches.")
