"""The commands that look inside: history, doctor and graph."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from citewell.cli.console import err, say, show_json
from citewell.cli.options import MODELS, STORE, Flags, taking


class Workflow(StrEnum):
    ask = "ask"
    explain = "explain"


@taking(*STORE)
def history(
    flags: Flags,
    limit: Annotated[
        int | None, typer.Option("--limit", "-n", metavar="N", min=1, help="Only the newest questions.")
    ] = None,
) -> None:
    """Show every question with its rewrites, checks and outcome, in all collections or in one."""
    with flags.opened() as citewell:
        from citewell.cli import views

        (show_json if flags.as_json else views.show_history)(
            citewell.history(limit, all_collections=flags.collection is None)
        )


@taking(*MODELS, "web", "home", "as_json")
def doctor(
    flags: Flags,
    download: Annotated[bool, typer.Option("--download", help="Fetch the models that are missing.")] = False,
) -> None:
    """Check the store, models, keys and services, and say how to mend each."""
    with flags.opened() as citewell:
        from citewell.cli import views

        findings = citewell.doctor(download=download)
        (show_json if flags.as_json else views.show_findings)(findings)
    raise typer.Exit(any(finding.status == "failed" for finding in findings))


@taking("as_json")
def graph(
    flags: Flags,
    workflow: Annotated[Workflow, typer.Argument(help="Which graph.")] = Workflow.ask,
    output: Annotated[
        list[Path] | None, typer.Option("--output", "-o", metavar="FILE", help="A .png, .mmd or .md file.")
    ] = None,
) -> None:
    """Print a workflow's graph as Mermaid, or write it as Mermaid and PNG files, drawn on this machine."""
    with flags.opened() as citewell:
        from citewell.cli.drawing import mermaid, save_drawing

        drawn = citewell.graph if workflow == Workflow.ask else citewell._engine.tutor
        for path in sorted(output or [], key=lambda path: path.suffix.lower() == ".png"):  # a PNG may be refused
            for note in save_drawing(drawn, path):
                say(err, note)
            say(err, f"Wrote {path}")
        if flags.as_json:
            show_json({"workflow": workflow, "mermaid": mermaid(drawn)})
        elif not output:
            print(mermaid(drawn))
