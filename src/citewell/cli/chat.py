"""The interactive mode."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from citewell.cli import views
from citewell.cli.console import err, say, show_error, show_json
from citewell.client import Citewell
from citewell.domain import Answer
from citewell.errors import CitewellError

_HELP = "Ask a question, or type: ingest [PATH], new (to forget earlier turns), help, quit"


def chat(citewell: Citewell, folder: Path | None, *, quiet: bool, as_json: bool) -> None:
    say(err, (f"citewell, collection '{citewell.collection}'. {_HELP}", "dim"))
    turns: list[Answer] = []
    for line in typed_lines():
        command, _, argument = line.removeprefix("/").partition(" ")
        command, argument = command.lower(), argument.strip().strip("\"'")
        try:
            if command == "ingest" and not line.endswith("?"):
                with views.ingest_progress(quiet=quiet, transient=True) as on_progress:
                    paths = [argument] if argument else [str(folder)] if folder else []
                    report = citewell.ingest(*paths, on_progress=on_progress)
                (show_json if as_json else views.show_report)(report)
            elif command in ("quit", "exit") and not argument:
                return
            elif command in ("help", "?") and not argument:
                say(err, _HELP)
            elif command == "new" and not argument:
                turns.clear()
            else:
                turns.append(citewell.ask(line, history=turns, on_step=None if quiet else views.narrate))
                (show_json if as_json else views.show_answer)(turns[-1])
        except CitewellError as exc:
            show_error(exc)
        except KeyboardInterrupt:
            say(err, "Stopped.")


def typed_lines() -> Iterator[str]:
    """Those that are not empty, until the input ends."""
    if sys.stdin.isatty():
        with suppress(ImportError):  # Windows edits lines by itself
            import readline  # noqa: F401
    try:
        while True:
            yield from filter(None, [input("\n> " if sys.stdin.isatty() and sys.stdout.isatty() else "").strip()])
    except (EOFError, KeyboardInterrupt):
        say(err)
