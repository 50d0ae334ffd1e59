"""Tells what a command's calls to chat models came to."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from citewell.cli.console import err, say, show_json
from citewell.domain import Result
from citewell.language.words import counted
from citewell.services.spending import Tally, tallied


@contextmanager
def ending_with_the_cost(*, quiet: bool) -> Iterator[None]:
    with tallied() as spent:
        try:
            yield
        finally:
            if spent.calls and not quiet:
                tokens = f"{spent.input_tokens:,} tokens in and {spent.output_tokens:,} out"
                say(err, (f"In all: {counted(spent.calls, 'call')} to chat models, {tokens}.", "dim"))


def show_json_with_usage(report: Result, spent: Tally) -> None:
    """The field is that of an answer. It counts this run alone, so a row from an earlier run adds nothing."""
    show_json(report.model_dump(mode="json") | {"usage": asdict(spent)})
