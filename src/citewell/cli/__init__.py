"""The `citewell` command. It holds no logic: each command calls `Citewell` and shows the result."""

import io
import sys


def main() -> None:
    from citewell.cli.commands import app

    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            # A console that lacks a character of a quote must not end the run.
            stream.reconfigure(errors="replace")
    app()
