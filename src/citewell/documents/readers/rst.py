"""Reads reStructuredText as Sphinx shows it."""

import csv
import re
import textwrap
from collections.abc import Iterator, Sequence

from docutils import nodes
from docutils.statemachine import StringList

from citewell.documents.decoding import decoded
from citewell.documents.formats import Reading
from citewell.documents.outline import Outline
from citewell.documents.readers.rst_inline import Inline
from citewell.documents.readers.rst_parsing import Directive, Node, first_line, numbered, parsed_rst
from citewell.documents.sourced import (
    INCLUDED,
    SWITCHED_OFF,
    Cell,
    Piece,
    Pieces,
    SourceWriter,
    joined,
    list_number,
    one_after_another,
    shown_html,
    with_colon,
)
from citewell.errors import DocumentError
from citewell.language.words import word_set

_NOT_TEXT = word_set("comment target substitution_definition label system_message")
_UNSEEN = word_set(
    """toctree index contents meta title highlight default-role default-domain role tabularcolumns target-notes image
    currentmodule program sectionauthor moduleauthor codeauthor testsetup testcleanup todo todolist graphviz digraph
    graph mermaid uml spelling spelling:word-list"""
)
_CODE = word_set(
    "code code-block sourcecode doctest testcode testoutput productionlist math ipython prompt code-tab jupyter-execute"
)
# Their argument is for the builder, and only what stands in them shows.
_WRAPPERS = word_set("container figure module py:module rst-class cssclass only grid hlist tabs tab-set glossary")
_PROSE = word_set("epigraph highlights pull-quote compound header footer centered")
_ADMONITIONS = {
    name: name.title() for name in word_set("attention caution danger error hint important note tip warning")
}
_ADMONITIONS["seealso"] = "See also"
_VERSIONS = {
    "versionadded": "Added in",
    "versionchanged": "Changed in",
    "versionremoved": "Removed in",
    "versiondeprecated": "Deprecated since",
    "deprecated": "Deprecated since",
    "deprecatedremoved": "Deprecated since",
}
_DESCRIBED = re.compile(
    r".+:.+|.*(?:function|method)|auto\w+|class|exception|attribute|property|data|decorator|type|(?:cmd)?option|envvar"
    r"|confval|setting|describe|object"
)
_BUILD_FIELDS = word_set("orphan tocdepth nosearch no-search nocomments")
_FIELD_NAMES = {"param": "Parameter", "arg": "Parameter", "rtype": "Return type", "type": "Type of"}
_BELOW_SECTIONS = 20


def read_rst(data: bytes, reading: Reading) -> Outline:
    text, _, warnings = decoded(data, reading.encoding)
    writer = SourceWriter(warnings)
    try:
        document = parsed_rst(text)
        _Walker(writer, document).write(document.children, 0)
    except RecursionError:
        raise DocumentError("its lists or blocks are nested too deeply. Flatten them") from None
    return writer.outline()


class _Walker:
    def __init__(self, writer: SourceWriter, document: Node) -> None:
        self._writer = writer
        self._inline = Inline(document)
        self._level = _BELOW_SECTIONS
        self._caption = ""
        levels = [node["level"] for node in document.children if node.tagname == "title"]
        names = {node["directive"].name for node in document.children if "directive" in node}
        # A lone top section is the document's title, which has no number.
        self._unnumbered = int(levels.count(1) == 1) if names & {"sectnum", "section-numbering"} else _BELOW_SECTIONS

    def write(self, blocks: Sequence[Node], depth: int) -> None:
        for node in blocks:
            if "directive" in node:
                self._directive(node["directive"], depth)
            elif node.tagname not in _NOT_TEXT:
                self._block(node, depth)

    def _block(self, node: Node, depth: int) -> None:
        writer, kind = self._writer, node.tagname
        if kind == "title":
            below = node["level"] - self._unnumbered
            number = [Piece(node.line, f"{writer.next_section_number(below)} ")] if below > 0 else []
            writer.heading(node["level"], number + self._text(node))
        elif kind in ("paragraph", "line", "attribution"):
            writer.paragraph(self._text(node), depth)
        elif kind in ("literal_block", "doctest_block"):
            writer.code([Piece(node.line, node.astext())], depth)
        elif kind in ("bullet_list", "enumerated_list"):
            writer.flush(depth)
            for count, item in enumerate(node.children, node.get("start", 1)):
                shown = list_number(count, node.get("enumtype", ""))
                writer.marker = f"{node['prefix']}{shown}{node['suffix']}" if "enumtype" in node else "-"
                self.write(item.children, depth + 1)
                writer.flush(depth + 1)
        elif kind in ("definition_list_item", "field", "option_list_item"):
            if node[0].astext() not in _BUILD_FIELDS:
                self._under(self._term(node), node[-1].children, depth)
        elif kind == "table":
            rows = [row for part in node[0].children if part.tagname != "colspec" for row in part.children]
            cells = [
                [Cell(self._flat(at.children), at.get("morecols", 0) + 1, at.get("morerows", 0) + 1) for at in row]
                for row in rows
            ]
            self._table(cells, sum(row.parent.tagname == "thead" for row in rows), depth)
        else:
            self.write(node.children, depth)

    def _text(self, node: Node) -> Pieces:
        return self._inline.pieces(node, node.line or node.parent.line)

    def _term(self, item: Node) -> Pieces:
        if item.tagname == "option_list_item":
            line = next((each.line for each in item[-1].findall(nodes.paragraph)), 1)
            return [Piece(item.line or line, item[0].astext())]
        term = one_after_another([self._inline.pieces(each, item.line) for each in item.children[:-1]], ", ")
        first, space, rest = joined(term).partition(" ")
        is_of_code = item.tagname == "field" and first in _FIELD_NAMES and bool(rest) != (first == "rtype")
        return [Piece(item.line, _FIELD_NAMES[first] + space + rest)] if is_of_code else term

    def _under(self, term: Pieces, blocks: Sequence[Node], depth: int) -> None:
        self._writer.term(term, depth + 1)
        self.write(blocks, depth + 1)
        self._writer.flush(depth + 1)

    def _flat(self, blocks: Sequence[Node]) -> Pieces:
        return one_after_another([*self._texts(blocks)])

    def _texts(self, blocks: Sequence[Node]) -> Iterator[Pieces]:
        for node in blocks:
            if directive := node.get("directive"):
                if directive.name in _CODE:
                    yield [_verbatim(directive.body or directive.head)]
                elif not self._is_left_out(directive):
                    yield self._label(directive) + self._flat(_content(directive))
            elif node.tagname in ("paragraph", "line", "literal_block", "doctest_block"):
                yield self._text(node)
            elif node.tagname in ("definition_list_item", "field", "option_list_item"):
                yield with_colon(self._term(node)) + self._flat(node[-1].children)
            elif node.tagname not in _NOT_TEXT:
                yield from self._texts(node.children) if not isinstance(node, nodes.TextElement) else ()

    def _table(self, rows: Sequence[Sequence[Cell]], header_rows: int, depth: int) -> None:
        self._writer.flush(depth)
        self._writer.table(rows, self._caption, header_rows)

    def _is_left_out(self, directive: Directive) -> bool:
        name, argument = directive.name, directive.argument
        if source := argument if name.endswith("include") else directive.option("file") or directive.option("url"):
            if not source.startswith("<"):  # those of docutils only name characters
                self._writer.leave_out(INCLUDED, source)
            return True
        if name == "only" and not _holds_for_html(argument):
            self._writer.leave_out(SWITCHED_OFF, directive.line)
            return True
        if name.startswith("auto"):
            self._writer.leave_out("what Sphinx takes from docstrings was not read: {}", argument or name)
        is_hidden = "hide" in directive.options or (name == "raw" and "html" not in argument)
        return is_hidden or name in _UNSEEN or name in ("sectnum", "section-numbering", "autosummary")

    def _label(self, directive: Directive) -> Pieces:
        if said := _VERSIONS.get(directive.name.replace("-", "")):
            version, removed, *_ = [*directive.argument.split(), "", ""]
            said += f" version {version}" + f", removed in version {removed}" * (directive.name == "deprecated-removed")
        said = said or _ADMONITIONS.get(directive.name)
        return [Piece(directive.line, said + (": " if any(_own_lines(directive)) else "."))] if said else []

    def _directive(self, directive: Directive, depth: int) -> None:
        writer, name = self._writer, directive.name
        if self._is_left_out(directive):
            return
        if caption := directive.options.get("caption") or directive.options.get("synopsis"):
            writer.paragraph(self._flat(directive.parse(numbered([caption[1]], caption[0]))), depth)
        if name in _CODE:
            writer.code([_verbatim(directive.body if any(directive.body) else directive.head[name != "math" :])], depth)
        elif name == "parsed-literal":
            block = directive.head + directive.body
            writer.code([Piece(first_line(block), joined(self._inline.pieces(directive.inline(block), 0)))], depth)
        elif name == "raw":
            start = _verbatim(directive.body).line
            writer.paragraph([Piece(start, shown_html("\n".join(directive.body)))], depth)
        elif name in ("table", "list-table", "csv-table", "flat-table"):
            self._caption = joined(self._title(directive))
            self._table_directive(directive, depth)
            self._caption = ""
        elif name == "rubric":
            writer.heading(self._level, self._title(directive))
        elif (label := self._label(directive)) or name in _WRAPPERS or name in _PROSE or not directive.argument:
            content = _content(directive)
            if content and content[0].tagname == "paragraph":
                writer.label += joined(label)
            elif label:
                writer.paragraph(label, depth)
            self.write(content, depth)
            writer.flush(depth)
        elif _DESCRIBED.fullmatch(name):
            self._described(directive)
        elif any(directive.body):
            self._under(self._title(directive), directive.parse(directive.body), depth)
        else:
            self.write(directive.parse(directive.head), depth)

    def _title(self, directive: Directive) -> Pieces:
        return self._inline.pieces(directive.inline(directive.head), directive.line)

    def _described(self, directive: Directive) -> None:
        """A function, an option or a setting is a section of its own, under its name."""
        domain, _, verb = directive.name.partition(":")
        signatures = "\n".join(directive.head).replace("\\\n", "\n").replace("\\", "")
        names = dict.fromkeys(re.sub(r"\([^)]*\)?.*", "", signatures).strip().split("\n"))
        self._level += 1
        title = f"{verb.upper()} " * (domain == "http") + ", ".join(names)
        self._writer.heading(self._level, [Piece(directive.line, title)])
        if re.search(r"\([^)]", signatures):
            self._writer.code([Piece(directive.line, signatures)])
        for option in "type", "default", "value":
            if found := directive.options.get(option):
                self._under([Piece(found[0], option.title())], directive.parse(numbered([found[1]], found[0])), 0)
        self.write(directive.parse(directive.body), 0)
        self._writer.heading(self._level, [])
        self._level -= 1

    def _table_directive(self, directive: Directive, depth: int) -> None:
        count = directive.option("header-rows")
        header_rows = int(count) if count.isdecimal() else 0
        if directive.name == "csv-table":
            line, header = directive.options.get("header", (0, ""))
            above = [*self._csv_rows(directive, numbered([header], line), ",")]
            delimiter = {"tab": "\t", "space": " "}.get(given := directive.option("delim"), given[:1] or ",")
            self._table(
                [*above, *self._csv_rows(directive, directive.body, delimiter)], len(above) + header_rows, depth
            )
            return
        blocks = directive.parse(directive.body)
        items = [item for block in blocks if block.tagname == "bullet_list" for item in block.children]
        rows = [[cell for each in item.children if each.tagname == "bullet_list" for cell in each] for item in items]
        if rows and all(rows):
            self._table([[Cell(self._flat(cell.children)) for cell in row] for row in rows], header_rows, depth)
            blocks = [block for block in blocks if block.tagname != "bullet_list"]
        self.write(blocks, depth)

    def _csv_rows(self, directive: Directive, block: StringList, delimiter: str) -> Iterator[list[Cell]]:
        lines = [re.sub(" {2,}", "\t", line) if delimiter == "\t" else line for line in block]  # tabs were expanded
        quote = directive.option("quote")[:1] or '"'
        reader = csv.reader(
            (f"{line}\n" for line in lines), delimiter=delimiter, quotechar=quote, skipinitialspace=True
        )
        done = 0
        for row in reader:
            line, done = first_line(block) + done, reader.line_num
            if row:
                yield [Cell(self._inline.pieces(directive.inline(cell.split("\n")), line)) for cell in row]


def _own_lines(directive: Directive) -> StringList:
    """For those that take no argument, what stands in its place is their text. A version comes before theirs."""
    if directive.name in _WRAPPERS or not directive.argument:
        return directive.body
    head = [*directive.head]
    if directive.name.replace("-", "") in _VERSIONS:
        head[0] = re.sub(r"^\S+\s*" + r"\S*\s*" * (directive.name == "deprecated-removed"), "", head[0])
    gap = [""] * (first_line(directive.body) - directive.line - len(head)) if directive.body else []
    return numbered([*head, *gap, *directive.body], directive.line)


def _content(directive: Directive) -> list[Node]:
    return directive.parse(_own_lines(directive))


def _verbatim(block: StringList) -> Piece:
    blank = next((at for at, line in enumerate(block) if line), 0)
    return Piece(first_line(block) + blank if block else 0, textwrap.dedent("\n".join(block[blank:])))


def _holds_for_html(tags: str) -> bool:
    """For the expression of an "only" directive, with no tag set but the HTML builder's."""
    return any(
        all(("html" in term) != term.strip("( ").startswith("not ") for term in choice.split(" and "))
        for choice in tags.split(" or ")
    )
