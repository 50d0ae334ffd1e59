"""The commands that keep running: the server, a worker and the MCP server."""

import os
import threading
from typing import Annotated, Any

import typer

from citewell.cli.console import out, reporting, say
from citewell.cli.options import (
    Collection,
    Docs,
    Home,
    MaxError,
    Model,
    Validator,
    Web,
    bring_up_to_date,
    chosen_collection,
    opened,
)
from citewell.errors import missing_extra


def serve(
    host: Annotated[
        str,
        typer.Option(
            metavar="ADDRESS", help="The address to listen on. Any but this machine's needs users or CITEWELL_TOKEN."
        ),
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65_535, help="0 takes any free one.")] = 8000,
    browser: Annotated[bool, typer.Option(help="In a terminal, open the workspace in your browser.")] = True,
    docs: Docs = None,
    max_error: MaxError = None,
    model: Model = None,
    validator: Validator = None,
    web: Web = None,
    collection: Collection = None,
    home: Home = None,
) -> None:
    """Serve the web app and the HTTP API. With --docs or a named collection, no other can be reached."""

    def announce(url: str) -> None:
        say(out, "citewell is at ", (url, "bold"), " (the API's documentation is at /docs). Stop it with Ctrl-C.")
        if browser and out.is_terminal:
            typer.launch(url)

    with reporting():
        from citewell.jobs.workspace import Workspace
        from citewell.jobs.workspaces import Workspaces
        from citewell.server import serving
        from citewell.settings import load_settings

        collection = chosen_collection(collection, docs)
        is_named = "collection" in load_settings(collection=collection).model_fields_set
        services: dict[str, Any] = {"model": model, "validator": validator, "web": web, "max_error": max_error}
        workspace = Workspace.open(home=home, collection=collection, **services)
        with workspace, Workspaces(workspace, offers_all=not is_named, folder=docs) as workspaces:
            listener = serving.listen(workspaces, host, port)  # before a long ingest, rather than after it
            if docs:
                bring_up_to_date(workspace.client, docs, quiet=False)
            serving.serve(workspaces, listener, announce)
    # Python would wait for a request that still hangs on a chat model. All else is stored and closed by now.
    if any(thread.name.startswith("request") for thread in threading.enumerate()):
        os._exit(0)


def worker(
    threads: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="The cores that the local models use.", show_default="all, up to 8"),
    ] = None,
    concurrency: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=64, help="Tasks at once.", show_default="2, or 8 with a chat model"),
    ] = None,
    model: Model = None,
    validator: Validator = None,
    web: Web = None,
    home: Home = None,
) -> None:
    """Read the servers' uploads and fill their questionnaires, for every collection in PostgreSQL."""
    with reporting():
        from citewell.jobs.workspace import Workspace
        from citewell.jobs.workspaces import Workspaces
        from citewell.models.encoder import limit_threads
        from citewell.server.logs import log_as_json

        if threads:
            limit_threads(threads)
        with Workspace.open(home=home, model=model, validator=validator, web=web) as workspace:
            queue = (workspaces := Workspaces(workspace)).queue()
            with missing_extra("postgres", "A worker"):
                from citewell.jobs.worker import work
            log_as_json()
            work(workspaces, queue, concurrency)


def mcp(
    docs: Docs = None,
    max_error: MaxError = None,
    model: Model = None,
    validator: Validator = None,
    web: Web = None,
    collection: Collection = None,
    home: Home = None,
) -> None:
    """Offer ask, search and verify to an assistant, over the Model Context Protocol on stdin and stdout."""
    with reporting(), missing_extra("mcp", "citewell mcp"):
        from citewell.server.mcp import serve_tools
    with opened(
        home, collection, model=model, validator=validator, web=web, max_error=max_error, docs=docs, update=False
    ) as citewell:
        serve_tools(citewell, lambda: bring_up_to_date(citewell, docs, quiet=True) if docs else None)
