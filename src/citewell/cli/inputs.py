"""Arguments that may be a text or the file that holds it."""

import os
import re
import sys
from pathlib import Path

from citewell.documents.decoding import decode_text
from citewell.documents.excerpt import Excerpt
from citewell.documents.formats import FORMATS, MAX_TEXT_BYTES
from citewell.documents.isolated import read_file
from citewell.errors import DocumentError, UsageError
from citewell.settings import load_settings

_FILE_NAME = re.compile(
    r"\S+\.[A-Za-z]{2,8}|(?:.*[/\\].*|[\w -]{1,60})\.(?:txt|md|pdf|jsonl?|ya?ml|rst|adoc)", re.IGNORECASE
)


def file_or_text(argument: str) -> Path | str:
    """A mistyped file name is an error, since checking it as a text would give a result that means nothing."""
    if re.fullmatch(r"https?://\S+", argument):
        raise UsageError("That is a web address. Store its page first, with: citewell ingest URL")
    if os.path.isdir(argument):  # noqa: PTH112 (pathlib raises on a text too long for a name)
        raise UsageError(f"{argument} is a folder. To check a text against it, give it with --docs.")
    return Path(argument) if os.path.exists(argument) or _FILE_NAME.fullmatch(argument) else argument  # noqa: PTH110


def text_from(argument: str) -> str:
    if argument != "-":
        given = file_or_text(argument)
        return given if isinstance(given, str) else _text_in(given)
    if sys.stdin.isatty():
        raise UsageError('There is no text to check. Give one, as in: citewell verify "Refunds take 14 days."')
    try:
        return decode_text(sys.stdin.buffer.read(MAX_TEXT_BYTES))
    except DocumentError as exc:
        raise UsageError(f"The input is {exc}.") from exc


def _text_in(path: Path) -> str:
    """In JSON and YAML, a value is a claim together with its keys, which claim nothing by themselves."""
    outline = read_file(path, load_settings().read_timeout)
    if FORMATS.get(path.suffix.lower()) not in ("json", "yaml"):
        return outline.text
    parts = [Excerpt(outline, "", block.start, block.end) for block in outline.blocks]
    said = [part.with_topic if part.is_row and part.topic else part.plain for part in parts if part.plain]
    return "\n\n".join(said)
