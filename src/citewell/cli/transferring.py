"""The commands that carry a collection from store to store."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from citewell.cli.console import err, out, say, show_json, show_notes
from citewell.cli.options import STORE, Flags, taking

if TYPE_CHECKING:
    from citewell.domain import TransferReport


@taking(*STORE, "docs_of")
def export(
    flags: Flags,
    file: Annotated[
        Path | None, typer.Argument(help="The file to write.", show_default="COLLECTION.citewell, here")
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="The same, as a flag.")] = None,
) -> None:
    """Write a collection into one file, with its history, approved answers and calibration. It is the backup."""
    with flags.opened() as citewell:
        with err.status("Exporting"):
            report = citewell.export_to(file or output or Path())
        show_json(report) if flags.as_json else _show(report, f"Exported '{report.collection}' to {report.path}")


@taking("home", "as_json")
def import_(
    flags: Flags,
    file: Annotated[Path, typer.Argument(help="A file that citewell export wrote.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Put it in the place of a collection of that name, history included.")
    ] = False,
    collection: Annotated[
        str | None,
        typer.Option("--collection", "-c", metavar="NAME", help="The name to give it.", show_default="its own"),
    ] = None,
    docs: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER", help="Where its documents are now. With no --collection, it becomes that folder's."
        ),
    ] = None,
) -> None:
    """Take an exported collection into this store, whole or not at all."""
    with Flags(home=flags.home, collection=collection, docs_of=None if collection else docs).opened() as citewell:
        with err.status("Importing"):
            report = citewell.import_from(file, replace=replace, folder=docs)
        show_json(report) if flags.as_json else _show(report, f"Imported {report.path} as '{report.collection}'")


def _show(report: "TransferReport", heading: str) -> None:
    from citewell.language.words import counted

    nouns = {"history": "earlier question", "approved": "approved answer"}
    counts = [counted(count, nouns.get(name, name[:-1])) for name, count in report if count and isinstance(count, int)]
    say(out, f"{heading}: {', '.join(counts) or 'nothing but its uploads'}.")
    show_notes(out, report.warnings)
