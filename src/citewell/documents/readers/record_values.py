"""Parses JSON and YAML into one kind of tree, whose values are as they were typed and know their lines."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import yaml

from citewell.errors import DocumentError
from citewell.unicode import well_formed

_DEEPEST = 100
# One that is never closed matches too, so that it is scanned only once.
_STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"?'
_COMMENT = re.compile(rf"({_STRING})|//.*|/\*(?s:.*?)(?:\*/|\Z)")
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[}}\]])")
_TOKEN = re.compile(rf"{_STRING}|[{{}}\[\]\n]|[^\s,:{{}}\[\]\"]+")
_VISIBLE = re.compile(r"\S")
# YAML refuses most of these, and takes the rest for line breaks, which editors do not.
_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")
# How many characters aliases may add to a file, beyond its own length, and how many the least value counts for.
_REPEATED_AT_MOST, _LEAST_SIZE = 500_000, 16


@dataclass(slots=True)
class Value:
    """`line` is its key's. A text stands on `lines`, and `is_bare` if it has no quotes. `size` counts characters."""

    kind: Literal["text", "list", "record"]
    line: int
    text: str = ""
    lines: range = range(0)
    is_bare: bool = False
    key: str = ""
    parts: list["Value"] = field(default_factory=list)
    size: int = _LEAST_SIZE


class _Tree:
    def __init__(self) -> None:
        self.open = [Value("list", 1)]
        self._keys: list[Value | None] = [None]

    def start(self, kind: Literal["list", "record"], line: int) -> None:
        if len(self.open) > _DEEPEST:
            raise _too_deep()
        self.open.append(Value(kind, line))
        self._keys.append(None)

    def end(self) -> Value:
        self._keys.pop()
        return self.open.pop()

    def add(self, value: Value) -> None:
        parent, key = self.open[-1], self._keys[-1]
        parent.size += value.size
        if parent.kind == "record" and key is None:
            self._keys[-1] = value
            return
        if key:
            value.key, value.line = key.text or ", ".join(part.text for part in key.parts), key.line
            self._keys[-1] = None
        parent.parts.append(value)


def json_values(text: str) -> list[Value]:
    """One for JSON, and one to a line for JSON Lines. Comments and trailing commas are allowed."""
    text = _as_meant(text).replace("\t", " ")  # people type tabs in strings, though JSON forbids it
    for unwanted in _COMMENT, _TRAILING_COMMA:
        text = unwanted.sub(lambda found: found[1] or re.sub(".", " ", found[0]), text)
    _check_json(text)
    # Python's parser gives neither lines nor numbers as typed, so the tokens of the checked text are walked.
    tree, line = _Tree(), 1
    for token in map(re.Match.group, _TOKEN.finditer(text)):
        if token == "\n":
            line += 1
        elif token in "{[":
            tree.start("record" if token == "{" else "list", line)
        elif token in "}]":
            tree.add(tree.end())
        elif token[0] == '"':
            typed = well_formed(json.loads(token)) if "\\" in token else token[1:-1]
            tree.add(Value("text", line, typed, range(line, line + 1)))
        else:
            tree.add(Value("text", line, token, range(line, line + 1), is_bare=True))
    return tree.open[0].parts


def _check_json(text: str) -> None:
    decoder, at = json.JSONDecoder(parse_int=str), 0
    try:
        while start := _VISIBLE.search(text, at):
            at = decoder.raw_decode(text, start.start())[1]
    except json.JSONDecodeError as exc:
        is_unclosed = exc.msg.startswith("Unterminated") or text[exc.pos : exc.pos + 1] == "\n"
        problem = "a string is not closed" if is_unclosed else exc.msg.removesuffix(" at")
        raise _invalid("JSON", exc.lineno, problem) from None
    except RecursionError:
        raise _too_deep() from None


def yaml_values(text: str) -> tuple[list[Value], list[str]]:
    """One for each document, and the aliases that were too large to write out. No tag is ever acted on."""
    tree, allowance = _Tree(), len(text) + _REPEATED_AT_MOST
    anchors: dict[str, Value | None] = {}
    open_anchors: list[str] = []
    unwritten: list[str] = []
    for event in _yaml_events(text):
        line, anchor = event.start_mark.line + 1, getattr(event, "anchor", None) or ""
        if isinstance(event, yaml.CollectionStartEvent):
            tree.start("record" if isinstance(event, yaml.MappingStartEvent) else "list", line)
            open_anchors.append(anchor)
            anchors[anchor] = None
        elif isinstance(event, yaml.CollectionEndEvent):
            anchors[open_anchors.pop()] = value = _merged(tree.end())
            tree.add(value)
        elif isinstance(event, yaml.ScalarEvent):
            anchors[anchor] = value = _scalar(event)
            tree.add(value)
        elif isinstance(event, yaml.AliasEvent):
            if anchor not in anchors:
                raise _invalid("YAML", line, f"no anchor is named {anchor[:40]}")
            if (named := anchors[anchor]) and named.size <= allowance:
                allowance -= named.size
                tree.add(replace(named, key="", line=line))
            else:
                unwritten.append(f"*{anchor}")
                tree.add(Value("text", line, f"*{anchor}", range(line, line + 1)))
    return tree.open[0].parts, unwritten


def _yaml_events(text: str) -> Iterator[Any]:
    try:
        yield from yaml.parse(_CONTROL.sub(" ", _as_meant(text)), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.MarkedYAMLError as exc:
        # A key without its colon, or a string without its end, is only noticed further down.
        mark = exc.context_mark if "scanning a" in (exc.context or "") else exc.problem_mark
        lines = text.split("\n")
        at = min(mark.line if mark else 0, len(lines) - 1)
        problem = "it is indented with a tab" if re.match(" *\t", lines[at]) else exc.problem or ""
        raise _invalid("YAML", at + 1, problem) from None


def _scalar(event: Any) -> Value:
    first, last = event.start_mark.line + 1, event.end_mark.line + 1
    lines = range(first + (event.style in ("|", ">")), last + 1)
    # A tag of the file's own, as in "!Ref Bucket", is part of what the value says.
    text = f"{event.tag} {event.value}" if re.match(r"!\w", event.tag or "") else event.value
    return Value("text", first, text, lines, is_bare=not event.style, size=max(len(text), _LEAST_SIZE))


def _merged(record: Value) -> Value:
    """A record's own keys win over those that "<<" brings, and an earlier source over a later one."""
    merges = [part for part in record.parts if part.key == "<<" and part.kind != "text"]
    if merges:
        record.parts = [part for part in record.parts if part.key != "<<" or part.kind == "text"]
        for source in (each for merge in merges for each in (merge.parts if merge.kind == "list" else [merge])):
            taken = {part.key for part in record.parts}
            record.parts += [part for part in source.parts if part.key not in taken]
    return record


def _as_meant(text: str) -> str:
    """What is pasted from a chat or a web page may come in a fence, or with no-break spaces."""
    fenced = re.fullmatch(r"(\s*)```\w*(\n.*\n)```\s*", text, re.DOTALL)
    return (fenced[1] + fenced[2] if fenced else text).replace("\xa0", " ")


def _invalid(name: str, line: int, problem: str) -> DocumentError:
    return DocumentError(f"not valid {name} at line {line:,}: {problem[:1].lower()}{problem[1:]}. Correct that line")


def _too_deep() -> DocumentError:
    return DocumentError(f"nested more than {_DEEPEST} levels deep, which is the limit. Flatten it")
