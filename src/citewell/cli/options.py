"""The flags that commands share, and the `Citewell` that they open."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from citewell.cli.console import err, reporting
from citewell.errors import CitewellError, EmptyCollectionError, UsageError
from citewell.remedies import OTHER_COLLECTIONS

if TYPE_CHECKING:
    from citewell.client import Citewell

Collection = Annotated[
    str | None, typer.Option("--collection", "-c", metavar="NAME", help="A named collection of documents.")
]
Home = Annotated[Path | None, typer.Option(metavar="FOLDER", help="The folder that holds the store.")]
Docs = Annotated[
    Path | None,
    typer.Option(metavar="FOLDER", help="Use the documents in this folder. Only new and changed ones are read."),
]
DocsOf = Annotated[Path | None, typer.Option(metavar="FOLDER", help="The collection that --docs made for this folder.")]
Sources = Annotated[
    list[str] | None, typer.Option("--source", "-s", metavar="GLOB", help="Only documents that match this glob.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Hide the narration and the progress bar.")]


def completing(*choices: str) -> Callable[[str], list[str]]:
    def starting_so(incomplete: str) -> list[str]:
        return [choice for choice in choices if choice.startswith(incomplete)]

    return starting_so


_PROVIDERS = completing("anthropic", "gemini", "groq", "ollama", "openai", "openrouter")
Model = Annotated[
    str | None,
    typer.Option(
        "--model",
        "-m",
        metavar="PROVIDER",
        autocompletion=_PROVIDERS,
        help="The chat model that writes: anthropic, gemini, groq, ollama, openai or openrouter, or PROVIDER:NAME.",
    ),
]
Validator = Annotated[
    str | None,
    typer.Option(
        metavar="PROVIDER",
        autocompletion=_PROVIDERS,
        help="The chat model that judges, named as for --model.",
        show_default="the writer's",
    ),
]
MaxError = Annotated[
    str | None,
    typer.Option(
        metavar="SHARE", help="The largest share of answers that may be wrong, as 0.05 or 5%.", show_default="0.1"
    ),
]
Web = Annotated[bool | None, typer.Option("--web/--no-web", help="Search the web when the documents fall short.")]


@contextmanager
def opened(
    home: Path | None,
    collection: str | None,
    docs: Path | None = None,
    quiet: bool = False,
    *,
    update: bool = True,
    **services: Any,
) -> Iterator["Citewell"]:
    with reporting():
        from citewell import Citewell
        from citewell.cli.costs import ending_with_the_cost

        collection = chosen_collection(collection, docs)
        with ending_with_the_cost(quiet=quiet), Citewell(home=home, collection=collection, **services) as citewell:
            if docs and update:
                bring_up_to_date(citewell, docs, quiet=quiet)
            try:
                yield citewell
            except EmptyCollectionError as exc:
                # Only here, since a server's users must not learn of each other's collections.
                if others := ", ".join(citewell.collections()):
                    raise EmptyCollectionError(f"{exc}\n{OTHER_COLLECTIONS(others)}") from exc
                raise


def chosen_collection(collection: str | None, docs: Path | None) -> str | None:
    from citewell.client import collection_of

    if docs and collection:
        raise UsageError("--docs has a collection of its own. Give --docs or --collection, not both.")
    if docs and re.match(r"[a-z][a-z0-9+]+:/", docs.as_posix(), re.IGNORECASE):
        raise UsageError("--docs takes a folder on this machine. Read any other first, with: citewell ingest ADDRESS")
    return collection_of(docs) if docs else collection


def bring_up_to_date(citewell: "Citewell", docs: Path, *, quiet: bool) -> None:
    from citewell.cli import views

    with views.ingest_progress(quiet=quiet, transient=True) as on_progress:
        report = citewell.ingest(docs, on_progress=on_progress)
    views.show_report(report, err, summary=not quiet)
    if citewell.collection not in citewell.collections():
        raise CitewellError(f"{docs} holds no file that can be read. Name a folder that does.")
