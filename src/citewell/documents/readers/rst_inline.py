"""The text that Sphinx shows for the inline markup of reStructuredText."""

import html
import re

from docutils import nodes

from citewell.documents.readers.rst_parsing import Node
from citewell.documents.sourced import Piece, Pieces, joined, raised, shown_html
from citewell.language.words import word_set

_STRUCK = word_set("strike strikethrough strikeout del s")
_AS_TYPED = word_set("code literal math kbd command program regexp emphasis strong abbr dfn sub subscript") | {""}
_PREFIXES = {"pep": "PEP ", "rfc": "RFC ", "cve": "CVE-", "cwe": "CWE-"}
_CODE_OBJECTS = word_set("func meth class mod attr data exc obj const type member macro any")
_TITLED = re.compile(r"(.+?)\s*<[^<>]+>", re.DOTALL)
_CHARACTER_CODE = re.compile(r"(?:0x|x|\\x|U\+?|\\u|&#x)([0-9a-f]{1,5});?|(\d{1,5})", re.IGNORECASE)
_LONGEST_SUBSTITUTION = 5_000


class Inline:
    def __init__(self, document: Node) -> None:
        self._document = document
        self._substituted: dict[str, str] = {}
        self._titles: dict[str, str] = {}
        labels: list[str] = []
        for node in document.children:
            if node.tagname == "title":
                self._titles |= dict.fromkeys(labels, node.astext())
            labels = labels + node["names"] + node["dupnames"] if node.tagname == "target" else []

    def pieces(self, element: Node, line: int) -> Pieces:
        pieces: Pieces = []
        for child in element.children:
            if child.tagname == "footnote_reference" and pieces:
                pieces[-1] = pieces[-1]._replace(text=pieces[-1].text.rstrip())
            shown = self._shown(child)
            if child.tagname == "inline" and child["role"] in ("sup", "superscript"):
                shown = raised(joined(pieces[-2:]), shown)
            pieces.append(Piece(line, shown))
            # A link's address is a target of its own, besides being part of the link.
            typed = child if isinstance(child, nodes.Text) else child.rawsource * bool(child.children)
            line += typed.count("\n")
        return pieces

    def _shown(self, node: Node) -> str:
        if node.tagname in ("footnote_reference", "system_message"):
            return ""
        if node.tagname == "substitution_reference":
            return self._substitution(node["refname"])
        if node.tagname == "reference":
            return "".join(map(self._shown, node.children))
        return self._role(node["role"], node.astext()) if node.tagname == "inline" else str(node.astext())

    def _role(self, role: str, text: str) -> str:
        role = role.rpartition(":")[2]
        if role in _STRUCK or role in ("raw-latex", "footcite"):
            return ""
        if role in ("raw-html", "html"):
            return shown_html(text) or " "
        if role in ("samp", "file"):
            return re.sub(r"\{([^{}]*)\}", r"\1", text)
        if role in ("menuselection", "guilabel"):
            return re.sub(r"&(?=[\w&])", "", text).replace("-->", "→")
        if role in _AS_TYPED:
            return text
        if titled := _TITLED.fullmatch(text):
            return titled[1]
        if role in _CODE_OBJECTS:
            name = text.rpartition(".")[2].lstrip("~") if text.lstrip("!").startswith("~") else text.lstrip("!.")
            return name + "()" * (role in ("func", "meth") and not name.endswith(")"))
        if role in ("ref", "numref"):
            return self._titles.get(text.lower(), text)
        return _PREFIXES.get(role, "") + text.removeprefix("!")

    def _substitution(self, name: str) -> str:
        """One that conf.py or an included file defines stays as it is typed, unless it names a character."""
        if name not in self._substituted:
            entity = html.entities.html5.get(f"{name};")
            self._substituted[name] = entity or f"|{name}|"  # also ends a definition that uses itself
            definitions = self._document.substitution_defs
            if found := definitions.get(name) or definitions.get(self._document.substitution_names.get(name.lower())):
                self._substituted[name] = self._defined(found[0]["directive"]).replace("\n", " ")[
                    :_LONGEST_SUBSTITUTION
                ]
        return self._substituted[name]

    def _defined(self, directive: Node) -> str:
        if directive.name == "replace":
            said = directive.parse(directive.head + directive.body)
            return " ".join(joined(self.pieces(each, 0)) for each in said if each.tagname == "paragraph")
        if directive.name == "unicode":
            codes = directive.argument.partition(" .. ")[0].split()
            return "".join(_CHARACTER_CODE.sub(_character, code, count=1) for code in codes)
        if directive.name == "raw":
            return (shown_html("\n".join(directive.body)) if "html" in directive.argument else "") or " "
        return str(directive.option("alt"))


def _character(code: re.Match[str]) -> str:
    return chr(int(code[1], 16) if code[1] else int(code[2])) if code[0] == code.string else code[0]
