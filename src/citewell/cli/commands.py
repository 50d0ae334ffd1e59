"""The commands and their flags. Imports wait until a command runs, which keeps `--help` quick."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from citewell.cli import evaluating, ingesting, questionnaires, serving, transferring
from citewell.cli.console import err, out, reporting, say, show_json
from citewell.cli.options import (
    AsJson,
    Collection,
    Docs,
    DocsOf,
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

app = typer.Typer(pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]})
docs_app = typer.Typer()
app.add_typer(docs_app, name="docs")


class Workflow(StrEnum):
    ask = "ask"
    explain = "explain"


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """Checked, quoted answers from your own documents, or "I don't know"."""
    if version:
        from importlib import metadata

        say(out, f"citewell {metadata.version('citewell')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        if sys.stdin.isatty():
            chat()
        else:
            typer.echo(context.get_help())


@app.command()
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
        from citewell.questions.question import validate

        validate(asked := " ".join(question))  # before a long ingest, rather than after it
    services = {"model": model, "validator": validator, "web": web, "max_error": max_error}
    with opened(home, collection, docs, quiet, update=True, **services) as citewell:
        answer = citewell.ask(asked, sources=source, on_step=None if quiet else views.narrate)
        (show_json if as_json else views.show_answer)(answer)


@app.command()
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
    services = {"model": model, "validator": validator, "web": web, "max_error": max_error}
    with opened(home, collection, docs, quiet, update=True, **services) as citewell:
        from citewell.cli.chat import chat

        chat(citewell, docs, quiet=quiet, as_json=as_json)


@app.command()
def explain(
    question: Annotated[list[str], typer.Argument(help="A topic or a doubt, in quotes.", metavar="QUESTION")],
    level: Annotated[
        str | None, typer.Option(help="beginner, intermediate or advanced.", show_default="from the question")
    ] = None,
    diff: Annotated[bool, typer.Option("--diff", help="Also show what changed, word by word.")] = False,
    docs: Docs = None,
    model: Model = None,
    validator: Validator = None,
    collection: Collection = None,
    home: Home = None,
    as_json: AsJson = False,
    quiet: Quiet = False,
) -> None:
    """Teach a topic: an explanation, an analogy and a worked example, validated. With no model, cited study notes."""
    with reporting():
        from citewell.cli import lesson_views, views
        from citewell.workflows.tutor.screening import checked

        checked(asked := " ".join(question))
    with opened(home, collection, docs, quiet, model=model, validator=validator) as citewell:
        lesson = citewell.explain(asked, level, on_step=None if quiet else views.narrate)
        show_json(lesson) if as_json else lesson_views.show_lesson(lesson, with_diffs=diff)
    raise typer.Exit(any(card.status == "failed" for card in lesson.cards.values()))


for command in ingesting.ingest, questionnaires.faq, questionnaires.approve, questionnaires.recheck, serving.serve:
    app.command()(command)
app.command("eval")(evaluating.evaluate)
app.command()(evaluating.calibrate)
app.command()(serving.mcp)
app.command()(serving.worker)
app.command()(transferring.export)
app.command("import")(transferring.import_)


@app.command()
def verify(
    text: Annotated[str, typer.Argument(help="The text in quotes, its file, or - to read it from a pipe.")] = "-",
    context: Annotated[
        list[str] | None, typer.Option(help="A source's file or text, to use in place of the collection.")
    ] = None,
    docs: Docs = None,
    source: Sources = None,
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
    with opened(home, collection, docs, quiet) as citewell:
        (show_json if as_json else views.show_verdict)(citewell.verify(content, contexts, source))


@app.command()
def search(
    query: Annotated[list[str], typer.Argument(help="Words or a question.", metavar="QUERY")],
    limit: Annotated[int, typer.Option("--limit", "-k", help="How many passages.")] = 10,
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


@docs_app.callback(invoke_without_command=True)
def _docs(
    context: typer.Context,
    docs: DocsOf = None,
    collection: Collection = None,
    home: Home = None,
    as_json: AsJson = False,
) -> None:
    """List the stored documents, or remove some."""
    if context.invoked_subcommand is None:
        list_documents(docs, collection, home, as_json)
    else:
        # Flags typed before the subcommand count too: ignoring one would remove from the wrong collection.
        context.default_map = {context.invoked_subcommand: context.params}


@docs_app.command("list")
def list_documents(
    docs: DocsOf = None, collection: Collection = None, home: Home = None, as_json: AsJson = False
) -> None:
    """List the stored documents."""
    with opened(home, collection, docs, update=False) as citewell:
        from citewell.cli import views

        if as_json:
            show_json(citewell.documents())
        else:
            views.show_documents(citewell.documents(), citewell.collection, citewell.collections())


@docs_app.command()
def remove(
    sources: Annotated[list[str], typer.Argument(help="Names as listed, paths or globs.")],
    purge: Annotated[bool, typer.Option("--purge", help="Also wipe their quotes from the history.")] = False,
    docs: DocsOf = None,
    collection: Collection = None,
    home: Home = None,
    as_json: AsJson = False,
) -> None:
    """Remove documents from the collection. Your files are not touched."""
    with opened(home, collection, docs, update=False) as citewell:
        removed = citewell.remove(*sources, purge=purge)
        if as_json:
            show_json({"removed": removed, "purged": purge})
        else:
            say(out, "\n".join(f"{'Removed and purged' if purge else 'Removed'} {source}" for source in removed))


@docs_app.command()
def drop(
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    docs: DocsOf = None,
    collection: Collection = None,
    home: Home = None,
    as_json: AsJson = False,
) -> None:
    """Delete a whole collection, with its history, approved answers and calibration. Your files are not touched."""
    with opened(home, collection, docs, update=False) as citewell:
        if not yes:
            typer.confirm(f"Delete '{citewell.collection}' and all its history?", abort=True, err=True)
        citewell.drop_collection()
        show_json({"dropped": citewell.collection}) if as_json else say(out, f"Deleted '{citewell.collection}'")


@app.command()
def history(
    limit: Annotated[int | None, typer.Option("--limit", "-n", min=1, help="Only the newest questions.")] = None,
    collection: Collection = None,
    home: Home = None,
    as_json: AsJson = False,
) -> None:
    """Show every question with its rewrites, gate decisions and outcome, in all collections or in one."""
    with opened(home, collection) as citewell:
        from citewell.cli import views

        (show_json if as_json else views.show_history)(citewell.history(limit, all_collections=collection is None))


@app.command()
def doctor(
    download: Annotated[bool, typer.Option("--download", help="Fetch the models that are missing.")] = False,
    model: Model = None,
    validator: Validator = None,
    web: Web = None,
    home: Home = None,
    as_json: AsJson = False,
) -> None:
    """Check the store, models, keys and services, and say how to mend each."""
    with opened(home, None, model=model, validator=validator, web=web) as citewell:
        from citewell.cli import views

        findings = citewell.doctor(download=download)
        (show_json if as_json else views.show_findings)(findings)
    raise typer.Exit(any(finding.status == "failed" for finding in findings))


@app.command()
def graph(
    workflow: Annotated[Workflow, typer.Argument()] = Workflow.ask,
    output: Annotated[list[Path] | None, typer.Option("--output", "-o", help="A .png, .mmd or .md file.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print a workflow's graph as Mermaid, or write it as Mermaid and PNG files, drawn on this machine."""
    with opened(None, None) as citewell:
        from citewell.workflows.drawing import mermaid, save_drawing

        drawn = citewell.graph if workflow == Workflow.ask else citewell._tutor
        for path in output or []:
            save_drawing(drawn, path)
            say(err, f"Wrote {path}")
        if as_json:
            show_json({"workflow": workflow, "mermaid": mermaid(drawn)})
        elif not output:
            print(mermaid(drawn))
