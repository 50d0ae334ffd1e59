"""Reads JSON, such as a tool's output, as statements that a language model can judge."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from citewell.documents.outline import Span
from citewell.language.words import sentence_spans

_TOKEN = re.compile(r'("(?:[^"\\]|\\.)*")(\s*:)?|[{}\[\]]|[^\s,{}\[\]"]+')
_LONGEST_VALUE = 160


class Field(NamedTuple):
    """`path` is the key of the object that holds the field."""

    span: Span
    path: str
    text: str


def is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict | list)
    except (ValueError, RecursionError):
        return False


def fields_of(text: str) -> Iterator[Field]:
    """The values of valid JSON, each with its key and place. A null says nothing, so it is left out."""
    path: list[str] = []
    key, key_start = "", None
    for token in _TOKEN.finditer(text):
        if token[2]:
            key, key_start = _in_words(json.loads(token[1])), token.start()
            continue
        if token[0] in ("{", "["):
            path.append(key)
        elif token[0] in ("}", "]"):
            path.pop()
        elif token[0] == "false" and key_start is not None:
            yield Field((key_start, token.end()), path[-1], f"no {key.lower()}")
        elif token[0] != "null":
            label = f"{key}: " if key else ""
            for span, value in _values(token):
                is_whole = span == token.span() and key_start is not None
                yield Field((key_start or 0, span[1]) if is_whole else span, path[-1], label * is_whole + value)
        key, key_start = "", None


def _values(token: re.Match[str]) -> Iterator[tuple[Span, str]]:
    if not token[1]:
        yield token.span(), "yes" if token[0] == "true" else token[0]
    elif len(token[1]) <= _LONGEST_VALUE:
        yield token.span(), json.loads(token[1])
    else:
        # Escaped line breaks become spaces of the same length, so the offsets hold.
        content = re.sub(r"\\(.)", lambda escape: "  " if escape[1] in "nrt" else escape[0], token[1][1:-1])
        offset = token.start() + 1
        for start, end in sentence_spans(content, 0, len(content)):
            yield (offset + start, offset + end), json.loads(f'"{content[start:end]}"')


def _in_words(key: str) -> str:
    return re.sub(r"(?<=[a-z]{2})(?=[A-Z])|_", " ", key)
