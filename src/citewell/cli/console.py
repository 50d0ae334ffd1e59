"""The terminal: results go to stdout, narration to stderr, and users' text is never markup."""

import json
import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import typer
from rich.console import Console
from rich.text import Text

from citewell.errors import CitewellError, UsageError

out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# A password may hold slashes, and an address that was taken for a file's path has only one after its scheme.
_LOGIN = re.compile(r"(?<=\w:/)(/?)[^\s:\[]*:(?!\d+/)\S*@")


def text(content: str, style: str = "") -> Text:
    """Text that cannot move the cursor or recolour the screen."""
    return Text(_CONTROLS.sub("\ufffd", content), style)


def say(console: Console, *parts: str | tuple[str, str]) -> None:
    """One line. It is wrapped for a terminal, and left whole for a pipe."""
    pieces = (text(part) if isinstance(part, str) else text(*part) for part in parts)
    console.print(Text.assemble(*pieces), soft_wrap=not console.is_terminal)


def show_notes(console: Console, warnings: Iterable[str]) -> None:
    for warning in warnings:
        say(console, ("Note: ", "yellow"), warning)


def show_json(result: Any) -> None:
    print(json.dumps(result, indent=2, default=lambda model: model.model_dump(mode="json")))


def show_error(error: Exception) -> None:
    say(err, ("Error: ", "bold red"), _LOGIN.sub(r"\1…@", str(error)))


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(err, (record.getMessage(), "dim"))


@contextmanager
def reporting() -> Iterator[None]:
    """Shows the library's notices, and turns a failure into a message and an exit code."""
    logger, notices = logging.getLogger("citewell"), _Notices()
    logger.setLevel(logging.INFO)
    logger.addHandler(notices)
    try:
        yield
    except BrokenPipeError:
        raise
    except (CitewellError, OSError) as exc:
        show_error(exc)
        raise typer.Exit(2 if isinstance(exc, UsageError) else 1) from exc
    except KeyboardInterrupt:
        say(err, "Stopped. Files that were read and rows that were answered are kept for the next run.")
        raise typer.Exit(130) from None
    finally:
        logger.removeHandler(notices)
