"""The flags that commands share, and the `Citewell` that they open."""

import inspect
import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from citewell.cli.console import err, reporting
from citewell.errors import CitewellError, EmptyCollectionError, UsageError
from citewell.remedies import OTHER_COLLECTIONS

if TYPE_CHECKING:
    from citewell.client import Citewell
    from citewell.sheets.form import LayoutHints

# Names of the fields of `Flags` that mostly go together.
STORE = "collection", "home", "as_json"
MODELS = "model", "validator"
ASKING = "docs", "max_error", *MODELS, "web"
COLUMNS = "sheet", "header_row", "question_column", "answer_column", "encoding"
LAYOUT = *COLUMNS, "notes_column"

Command = Callable[..., None]


def completing(*choices: str) -> Callable[[str], list[str]]:
    def starting_so(incomplete: str) -> list[str]:
        return [choice for choice in choices if choice.startswith(incomplete)]

    return starting_so


def _provider(*names: str, **more: Any) -> Any:
    choices = completing("anthropic", "gemini", "groq", "ollama", "openai", "openrouter")
    return typer.Option(*names, metavar="PROVIDER", autocompletion=choices, **more)


def _column(whose: str) -> Any:
    return typer.Option(metavar="COLUMN", help=f"The {whose}' column, if not found: a header, a letter or a number.")


@dataclass(frozen=True)
class Flags:
    """`docs` brings its folder up to date, where `docs_of` only stands for that folder's collection."""

    source: Annotated[
        list[str] | None, typer.Option("--source", "-s", metavar="GLOB", help="Only documents that match this glob.")
    ] = None
    sheet: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this sheet. May be repeated.")] = None
    header_row: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="The header's row, if not found. The first is 1.")
    ] = None
    question_column: Annotated[str | None, _column("questions")] = None
    answer_column: Annotated[str | None, _column("answers")] = None
    notes_column: Annotated[str | None, _column("notes")] = None
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The file's encoding, if it is not Unicode, as in windows-1250.")
    ] = None
    docs: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Use the documents in this folder. Only new and changed ones are read."),
    ] = None
    docs_of: Annotated[
        Path | None, typer.Option("--docs", metavar="FOLDER", help="The collection that --docs made for this folder.")
    ] = None
    max_error: Annotated[
        str | None,
        typer.Option(
            metavar="SHARE", help="The largest share of answers that may be wrong, as 0.05 or 5%.", show_default="0.1"
        ),
    ] = None
    model: Annotated[
        str | None,
        _provider(
            "--model",
            "-m",
            help="The chat model that writes: anthropic, gemini, groq, ollama, openai or openrouter, or PROVIDER:NAME.",
        ),
    ] = None
    validator: Annotated[
        str | None, _provider(help="The chat model that judges, named as for --model.", show_default="the writer's")
    ] = None
    web: Annotated[
        bool | None, typer.Option("--web/--no-web", help="Search the web when the documents fall short.")
    ] = None
    collection: Annotated[
        str | None, typer.Option("--collection", "-c", metavar="NAME", help="A named collection of documents.")
    ] = None
    home: Annotated[Path | None, typer.Option(metavar="FOLDER", help="The folder that holds the store.")] = None
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Hide the narration and the progress bar.")] = False

    @property
    def layout(self) -> "LayoutHints":
        return cast("LayoutHints", {name: getattr(self, name) for name in LAYOUT})

    @property
    def chosen_collection(self) -> str | None:
        from citewell.client import collection_of

        if not (folder := self.docs or self.docs_of):
            return self.collection
        if self.collection:
            raise UsageError("--docs has a collection of its own. Give --docs or --collection, not both.")
        if re.match(r"[a-z][a-z0-9+]+:/", folder.as_posix(), re.IGNORECASE):
            raise UsageError(
                "--docs takes a folder on this machine. Read any other first, with: citewell ingest ADDRESS"
            )
        return collection_of(folder)

    @property
    def for_the_same_collection(self) -> str:
        """What a suggested command must end with."""
        given = {"--docs": self.docs, "-c": self.collection, "--home": self.home}
        return "".join(f" {flag} {shlex.quote(str(value))}" for flag, value in given.items() if value)

    @property
    def keywords(self) -> dict[str, Any]:
        """Those of `Citewell`."""
        named = {name: getattr(self, name) for name in ("home", "max_error", *MODELS, "web")}
        return named | {"collection": self.chosen_collection}

    @contextmanager
    def opened(self, **more: Any) -> Iterator["Citewell"]:
        from citewell import Citewell
        from citewell.cli.costs import ending_with_the_cost

        with ending_with_the_cost(quiet=self.quiet), Citewell(**self.keywords, **more) as citewell:
            self.bring_up_to_date(citewell)
            try:
                yield citewell
            except EmptyCollectionError as exc:
                # Only here, since a server's users must not learn of each other's collections.
                if others := ", ".join(citewell.collections()):
                    raise EmptyCollectionError(f"{exc}\n{OTHER_COLLECTIONS(others)}") from exc
                raise

    def bring_up_to_date(self, citewell: "Citewell") -> None:
        if not self.docs:
            return
        from citewell.cli import views

        with views.ingest_progress(quiet=self.quiet, transient=True) as on_progress:
            report = citewell.ingest(self.docs, on_progress=on_progress)
        views.show_report(report, err, summary=not self.quiet)
        if citewell.collection not in citewell.collections():
            raise CitewellError(f"{self.docs} holds no file that can be read. Name a folder that does.")


def taking(*names: str) -> Callable[[Command], Command]:
    """Gives a command those of the shared flags, as its first argument, and turns its failures into messages."""

    def with_flags(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            with reporting():
                command(Flags(**{name: given.pop(name) for name in names if name in given}), **given)

        _, *own = inspect.signature(command).parameters.values()
        shared = [
            inspect.Parameter(each.name, inspect.Parameter.KEYWORD_ONLY, default=each.default, annotation=each.type)
            for each in fields(Flags)
            if each.name in names
        ]
        # Typer reads both.
        run.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in [*own, *shared]}
        return run

    return with_flags


def go_to_subcommand(context: typer.Context, listing: Command, flags: Flags) -> None:
    """Flags typed before it count too: ignoring one would remove from the wrong collection."""
    if context.invoked_subcommand is None:
        listing(**{name: getattr(flags, name) for name in context.params})
    else:
        context.default_map = {context.invoked_subcommand: context.params}
