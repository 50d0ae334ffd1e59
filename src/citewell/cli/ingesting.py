"""The command that reads documents."""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any

import typer

from citewell.cli.console import err, say, show_json
from citewell.cli.options import STORE, Flags, taking
from citewell.errors import CitewellError

if TYPE_CHECKING:
    from citewell.client import Citewell


@taking(*STORE, "quiet")
def ingest(
    flags: Flags,
    paths: Annotated[
        list[str] | None,
        typer.Argument(
            help="Files, folders, web pages, and addresses such as s3://BUCKET/FOLDER.", show_default="./docs"
        ),
    ] = None,
    include: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Of a folder, read only what matches. It is remembered.")
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Leave out, and drop, what matches. It is remembered.")
    ] = None,
    forget_patterns: Annotated[
        bool, typer.Option("--forget-patterns", help="Clear the folder's remembered --include and --exclude.")
    ] = False,
    encoding: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Of text that is not Unicode, as windows-1250, or auto. It is remembered."),
    ] = None,
    password: Annotated[
        str | None,
        typer.Option(metavar="TEXT", envvar="CITEWELL_PASSWORD", help="Opens protected PDFs. It is not stored."),
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Follow edits, renames and deletions until Ctrl-C.")] = False,
    reindex: Annotated[bool, typer.Option("--reindex", help="Embed the stored text again.")] = False,
) -> None:
    """Read PDF, Office, text, data, mail and EPUB files, and web pages. A second run reads only what changed."""
    unnamed: list[str] | None = [] if forget_patterns else None
    choices: dict[str, Any] = {"include": include or unnamed, "exclude": exclude or unnamed}
    choices |= {"password": password, "encoding": "" if encoding == "auto" else encoding}
    with flags.opened() as citewell:
        from citewell.cli import views

        if reindex:
            say(err, f"Re-indexing '{citewell.collection}' from its stored text")
            report = citewell.reindex()
        if watch:
            return _watch(citewell, paths or [], choices, as_json=flags.as_json, quiet=flags.quiet)
        if paths or not reindex:
            with views.ingest_progress(quiet=flags.quiet, transient=False) as on_progress:
                report = citewell.ingest(*paths or [], on_progress=on_progress, **choices)
        (show_json if flags.as_json else views.show_report)(report)
        if not (report.added or report.updated or report.removed or report.unchanged):
            raise CitewellError("Nothing was ingested. Name a file that can be read, its folder, or a web page.")
    return None


def _watch(citewell: "Citewell", paths: list[str], choices: dict[str, Any], *, as_json: bool, quiet: bool) -> None:
    from citewell.cli import views

    reports = citewell.watch(*paths, **choices)
    if not quiet:
        say(err, ("Reading, and then watching for changes. Stop with Ctrl-C.", "dim"))
    with suppress(KeyboardInterrupt):
        for report in reports:
            if as_json:
                print(report.model_dump_json(), flush=True)
            else:
                views.show_report(report)
