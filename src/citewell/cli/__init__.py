"""The `citewell` command. It holds no logic: each command calls `Citewell` and shows the result."""

import io
import sys


def main() -> None:
    from citewell.cli.commands import app

    for stream in sys.stdin, sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            # Windows would give a pipe its old code page. A terminal that lacks a character must not end the run.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    app()
