"""The commands that keep running: the server, a worker and the MCP server."""

import os
import threading
from dataclasses import replace
from typing import Annotated

import typer

from citewell.cli.console import out, say
from citewell.cli.options import ASKING, MODELS, Flags, taking
from citewell.errors import missing_extra


@taking(*ASKING, "collection", "home")
def serve(
    flags: Flags,
    host: Annotated[
        str,
        typer.Option(
            metavar="ADDRESS", help="The address to listen on. Any but this machine's needs users or CITEWELL_TOKEN."
        ),
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65_535, help="0 takes any free one.")] = 8000,
    browser: Annotated[bool, typer.Option(help="In a terminal, open the workspace in your browser.")] = True,
) -> None:
    """Serve the web app and the HTTP API. With --docs or a named collection, no other can be reached."""
    from citewell.jobs.workspace import Workspace
    from citewell.jobs.workspaces import Workspaces
    from citewell.server import serving

    def announce(url: str) -> None:
        say(out, "citewell is at ", (url, "bold"), " (the API's documentation is at /docs). Stop it with Ctrl-C.")
        if browser and out.is_terminal:
            typer.launch(url)

    workspace = Workspace.open(**flags.keywords)
    is_named = "collection" in workspace.engine.settings.model_fields_set
    with workspace, Workspaces(workspace, offers_all=not is_named, folder=flags.docs) as workspaces:
        listener = serving.listen(workspaces, host, port)  # before a long ingest, rather than after it
        flags.bring_up_to_date(workspace.client)
        serving.serve(workspaces, listener, announce)
    # Python would wait for a request that still hangs on a chat model. All else is stored and closed by now.
    if any(thread.name.startswith("request") for thread in threading.enumerate()):
        os._exit(0)


@taking(*MODELS, "web", "home")
def worker(
    flags: Flags,
    threads: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="The cores that the local models use.", show_default="all, up to 8"),
    ] = None,
    concurrency: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=64, help="Tasks at once.", show_default="2, or 8 with a chat model"),
    ] = None,
) -> None:
    """Read the servers' uploads and fill their questionnaires, for every collection in PostgreSQL."""
    from citewell.jobs.workspace import Workspace
    from citewell.jobs.workspaces import Workspaces
    from citewell.models.encoder import limit_threads
    from citewell.server.logs import log_as_json

    if threads:
        limit_threads(threads)
    with Workspace.open(**flags.keywords) as workspace:
        queue = (workspaces := Workspaces(workspace)).queue()
        with missing_extra("postgres", "A worker"):
            from citewell.jobs.worker import work
        log_as_json()
        work(workspaces, queue, concurrency)


@taking(*ASKING, "collection", "home")
def mcp(flags: Flags) -> None:
    """Offer ask, search and verify to an assistant, over the Model Context Protocol on stdin and stdout."""
    with missing_extra("mcp", "citewell mcp"):
        from citewell.server.mcp import serve_tools
    # The folder is read at each call, since an assistant would not wait for it at the start.
    with replace(flags, docs=None, docs_of=flags.docs).opened() as citewell:
        serve_tools(citewell, lambda: replace(flags, quiet=True).bring_up_to_date(citewell))
