"""The commands under `citewell docs`."""

from typing import Annotated

import typer

from citewell.cli.console import out, say, show_json
from citewell.cli.options import (
    AsJson,
    Collection,
    DocsOf,
    Home,
    opened,
)

docs_app = typer.Typer(rich_markup_mode=None)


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
    purge: Annotated[bool, typer.Option("--purge", help="Also wipe all that was made from their text.")] = False,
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
