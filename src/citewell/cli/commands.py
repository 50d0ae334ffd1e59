"""The table of commands. Their imports wait until one runs, which keeps `--help` quick."""

import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from citewell.cli import (
    asking,
    choosing,
    evaluating,
    ingesting,
    inspecting,
    questionnaires,
    serving,
    team,
    transferring,
    tutoring,
)
from citewell.cli.console import out, say
from citewell.cli.documents import docs_app

_FIRST_STEPS = """\b
To start:
  citewell ask "How long is the notice period?" --docs FOLDER
  citewell faq questionnaire.xlsx --docs FOLDER
  citewell serve
"""

_COMMANDS: dict[str, tuple[Callable[..., None], str]] = {
    "ask": (asking.ask, "Answer one question, with its quote and its place."),
    "chat": (asking.chat, "Ask questions and follow-ups, one after another."),
    "faq": (questionnaires.faq, "Fill a FAQ or a questionnaire, with evidence."),
    "explain": (tutoring.explain, "Teach a topic, with an analogy and an example."),
    "quiz": (tutoring.quiz, "Check yourself on the latest lesson."),
    "verify": (asking.verify, "Check any text, claim by claim."),
    "serve": (serving.serve, "Serve the web app and the HTTP API."),
    "setup": (choosing.setup, "Choose the chat model that writes."),
    "ingest": (ingesting.ingest, "Read files, folders and web pages into a collection."),
    "search": (asking.search, "List the passages that best match a query."),
    "history": (inspecting.history, "Show earlier questions, and how each was answered."),
    "activity": (team.activity, "Show who approved, edited or removed what."),
    "approve": (questionnaires.approve, "Keep reviewed answers, to be reused."),
    "recheck": (questionnaires.recheck, "Find answers whose sources have changed."),
    "eval": (evaluating.evaluate, "Measure how often the answers are wrong."),
    "calibrate": (evaluating.calibrate, "Make --max-error hold on your documents."),
    "export": (transferring.export, "Back up a collection into one file."),
    "import": (transferring.import_, "Take an exported collection into this store."),
    "mcp": (serving.mcp, "Offer ask, search and verify to an assistant."),
    "worker": (serving.worker, "Run background jobs from PostgreSQL."),
    "doctor": (inspecting.doctor, "Check the store, models, keys and services."),
    "graph": (inspecting.graph, "Draw a workflow's graph."),
}


class _Commands(TyperGroup):
    """Says what to type after the usual first mistakes."""

    def parse_args(self, context: Any, arguments: list[str]) -> list[str]:
        first = arguments[0] if arguments else ""
        if first == "help":
            arguments = [*arguments[1:], "--help"]
        elif " " in first and not first.startswith("-"):
            context.fail('A question goes after a command, as in: citewell ask "QUESTION" --docs FOLDER')
        elif first.startswith("-") and not any(first in each.opts for each in self.get_params(context)):
            context.fail('Flags follow the command, as in: citewell ask "QUESTION" --docs FOLDER')
        return super().parse_args(context, arguments)


# Typer's Rich help shows a type beside each switch, as if it took a value, and is slow to import.
app = typer.Typer(
    cls=_Commands,
    epilog=_FIRST_STEPS,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for name, (command, summary) in _COMMANDS.items():
    app.command(name, short_help=summary)(command)
app.add_typer(docs_app, name="docs")
app.add_typer(team.users_app, name="users")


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
            asking.chat()
        else:
            typer.echo(context.get_help())
