"""The commands under `citewell docs`."""

from typing import Annotated

import typer

from citewell.cli.console import out, say, show_json
from citewell.cli.options import STORE, Flags, go_to_subcommand, taking

docs_app = typer.Typer(rich_markup_mode=None)


@docs_app.callback(invoke_without_command=True)
@taking(*STORE, "docs_of")
def _docs(flags: Flags, context: typer.Context) -> None:
    """List the stored documents, or remove some."""
    go_to_subcommand(context, list_documents, flags)


@docs_app.command("list")
@taking(*STORE, "docs_of")
def list_documents(flags: Flags) -> None:
    """List the stored documents."""
    with flags.opened() as citewell:
        from citewell.cli import views

        if flags.as_json:
            show_json(citewell.documents())
        else:
            views.show_documents(citewell.documents(), citewell.collection, citewell.collections())


@docs_app.command()
@taking(*STORE, "docs_of")
def remove(
    flags: Flags,
    sources: Annotated[list[str], typer.Argument(help="Names as listed, paths or globs.")],
    purge: Annotated[bool, typer.Option("--purge", help="Also wipe all that was made from their text.")] = False,
) -> None:
    """Remove documents from the collection. Your files are not touched."""
    with flags.opened() as citewell:
        removed = citewell.remove(*sources, purge=purge)
        if flags.as_json:
            show_json({"removed": removed, "purged": purge})
        else:
            say(out, "\n".join(f"{'Removed and purged' if purge else 'Removed'} {source}" for source in removed))


@docs_app.command()
@taking(*STORE, "docs_of")
def drop(flags: Flags, yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False) -> None:
    """Delete a whole collection, with its history, approved answers and calibration. Your files are not touched."""
    with flags.opened() as citewell:
        if not yes:
            typer.confirm(f"Delete '{citewell.collection}' and all its history?", abort=True, err=True)
        citewell.drop_collection()
        show_json({"dropped": citewell.collection}) if flags.as_json else say(out, f"Deleted '{citewell.collection}'")
