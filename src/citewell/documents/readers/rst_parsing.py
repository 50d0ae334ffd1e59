"""Parses reStructuredText with docutils, but runs none of its directives or roles.

So no document can make it read a file or fetch an address, and what Sphinx adds is no error.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser, states
from docutils.statemachine import StringList

Node = Any

_OPTION = re.compile(r":([\w-]+):(?:\s+(.*)|$)")
# What docutils takes for line breaks, and editors do not.
_OTHER_BREAKS = re.compile("[\x1c-\x1e\x85\u2028\u2029]")
_SILENT = 5


@dataclass
class Directive:
    """`head` is what stands before its options or first blank line, and `body` what follows them."""

    name: str
    line: int
    head: StringList
    options: dict[str, tuple[int, str]]
    body: StringList
    memo: Any

    @property
    def argument(self) -> str:
        return " ".join(" ".join(self.head).split())

    def option(self, name: str) -> str:
        return self.options.get(name, (0, ""))[1]

    def parse(self, block: StringList) -> list[Node]:
        holder = nodes.Element()
        holder.document = self.memo.document
        if block:
            machine: Any = states.NestedStateMachine(_STATES, "Body")
            machine.run(block, first_line(block) - 1, self.memo, holder, match_titles=True)
        return holder.children

    def inline(self, lines: Iterable[str]) -> Node:
        return nodes.paragraph("", "", *self.memo.inliner.parse("\n".join(lines), self.line, self.memo, None)[0])


class _Inert:
    """Overrides for each of the parser's states. A title or a directive becomes a plain element that describes it."""

    memo: Any
    parent: Any
    state_machine: Any
    nested_parse: Any
    nested_sm_cache: list[Any] = []  # noqa: RUF012 (the parser's own pool would hold machines without these overrides)

    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        self.nested_sm_kwargs = {"state_classes": _STATES, "initial_state": "Body"}

    def section(self, title: str, source: str, style: object, lineno: int, messages: object) -> None:
        styles = self.memo.title_styles
        styles += [style] * (style not in styles)
        heading = nodes.title(title, "", *self.memo.inliner.parse(title, lineno, self.memo, self.parent)[0])
        heading["level"], heading.line = styles.index(style) + 1, lineno
        self.parent += heading

    def malformed_table(self, block: StringList, *_: object, **__: object) -> list[Node]:
        """A table whose edges are uneven is kept as it is typed."""
        typed = nodes.literal_block("", "\n".join(block).replace("\0", ""))
        typed.line = first_line(block)
        return [typed]

    def run_directive(self, directive: object, match: object, name: str, presets: object) -> tuple[list[Node], bool]:
        return self.unknown_directive(name)

    def unknown_directive(self, name: str) -> tuple[list[Node], bool]:
        machine = self.state_machine
        line, start = machine.abs_line_number(), machine.line.index(name) + len(name)
        block, _, _, ends_blank = machine.get_first_known_indented(machine.line.index("::", start) + 2, strip_top=False)
        block = numbered([block[0].strip(), *block[1:]], line)
        head_end = next((at for at, text in enumerate(block) if (at and not text) or _OPTION.match(text)), len(block))
        options: dict[str, tuple[int, str]] = {}
        at, last = head_end, ""
        while at < len(block) and ((found := _OPTION.match(block[at])) or (last and block[at].startswith(" "))):
            last = found[1] if found else last
            number, before = options.get(last, (line + at, ""))
            options[last] = number, f"{before} {(found[2] or '') if found else block[at].strip()}".strip()
            at += 1
        element = nodes.inline()  # the only kind that a substitution may hold
        element["directive"] = Directive(name.lower(), line, block[:head_end], options, block[at:], self.memo)
        return [element], ends_blank


_STATES = [type(state.__name__, (_Inert, state), {}) for state in states.state_classes]


def parsed_rst(text: str) -> Node:
    """The document's tree, untransformed. These settings come from no configuration file."""
    settings = frontend.get_default_settings(Parser)
    settings.report_level = settings.halt_level = _SILENT
    settings.line_length_limit = len(text) * 8
    inliner: Any = states.Inliner()
    inliner.interpreted = lambda raw, text, role, line: ([nodes.inline(raw, text, role=role.lower())], [])
    inliner.implicit_inline = lambda text, line: [nodes.Text(text)] if text else []  # bare addresses are just text
    parser: Any = Parser(inliner=inliner)
    parser.state_classes = _STATES
    document = utils.new_document("", settings)
    parser.parse(_OTHER_BREAKS.sub(" ", text), document)
    return document


def numbered(lines: list[str], first: int) -> StringList:
    return StringList(lines, items=[("", first - 1 + at) for at in range(len(lines))])


def first_line(block: StringList) -> int:
    return (block.offset(0) or 0) + 1
