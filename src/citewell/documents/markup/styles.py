"""Works out which CSS declarations hold for each element, on a desktop screen."""

import operator
import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

import cssselect2
import tinycss2

from citewell.documents.markup.tree import Element
from citewell.documents.markup.utilities import utility_style
from citewell.language.words import word_set

# A property of ::before is named "before:content". UNFOLDS is set on what a click shows by CSS alone.
Style = dict[str, str]
# Gives the text of the stylesheet that a link leads to, or a link and then the imports from there.
Sheets = Callable[..., str]
UNFOLDS = "unfolds"

_PROPERTIES = word_set(
    """animation background clip clip-path color content content-visibility counter-increment counter-reset display
    flex-direction font-family font-size height left list-style-type margin-left margin-top max-height max-width opacity
    overflow padding-bottom position right scale text-decoration text-indent top transform vertical-align visibility
    white-space width background-image float grid-template-columns margin-right padding-left padding-right"""
)
_SAME_AS = {
    "animation-name": "animation",
    "background-color": "background",
    "flex-flow": "flex-direction",
    "font": "font-size",
    "list-style": "list-style-type",
    "overflow-x": "overflow",
    "overflow-y": "overflow",
    "text-decoration-line": "text-decoration",
}
_CASED = "content", "counter-increment", "counter-reset"
_SCREEN_PX = 1280
_PIXELS = {"": 1, "px": 1, "pt": 4 / 3, "em": 16, "rem": 16, "in": 96, "cm": 38, "mm": 3.8, "vw": 12.8, "vh": 8}
_LENGTH = re.compile(r"([-+]?\d*\.?\d+)([a-z%]*)")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_TRUE_OF_A_DESKTOP = re.compile(r"(?:any-)?(?:hover(?::hover)?|pointer:fine)|.*:(?:light|landscape|no-preference)")
_CLICKED = re.compile(r"(?<!\():(?:checked(?=[^,]*[+~)])|target\b)")
_IMPORTED = re.compile(r"""\s*(?:url\()?["']?([^"')]+)["']?\)?(.*)""")
_DEEPEST_IMPORT, _MOST_IMPORTS = 3, 12
_CLASS_SPECIFICITY = 0, 1, 0


class _Rule(NamedTuple):
    selectors: str
    declarations: tuple[tuple[str, str, bool], ...]
    applies: bool
    is_layered: bool


class _Wrapper(cssselect2.ElementWrapper):  # type: ignore[misc]
    @property
    def previous_siblings(self) -> Iterator["_Wrapper"]:
        """The library's own recurses, which fails in a long table."""
        sibling = self
        while (sibling := sibling.previous) is not None:
            yield sibling


def styles_of(root: Element, sheets: Sheets | None) -> dict[Element, Style]:
    """Only for the elements that have any. What they inherit is not filled in."""
    # Of two copies of a stylesheet, only the later counts.
    stylesheets = reversed(dict.fromkeys(reversed([*_stylesheets(root, sheets)])))
    rules = [rule for css in stylesheets for rule in _rules_in(css)]
    defined = {each.strip()[1:].replace("\\", "") for rule in rules for each in rule.selectors.split(",")}
    matched = _matches(root, [rule for rule in rules if rule.applies])
    styles = {}
    utilities_of = cache(lambda names: utility_style([name for name in names.split() if name not in defined]))
    for element in root.iter("*"):
        ranked = matched.get(element, [])
        if utilities := utilities_of(element.get("class", "")):
            ranked += [((False, 1, _CLASS_SPECIFICITY), *each) for each in utilities.items()]
        if inline := element.get("style"):
            ranked += [((important, 2, ()), name, value) for name, value, important in _inline(inline)]
        if ranked:
            styles[element] = {name: value for _, name, value in sorted(ranked, key=operator.itemgetter(0))}
    return styles


def pixels(value: str, whole: float = _SCREEN_PX) -> float:
    """Of the first length in a value. NaN, with which no comparison holds, if it has none that can be known."""
    found = _LENGTH.match(value)
    return float(found[1]) * (_PIXELS | {"%": whole / 100}).get(found[2], float("nan")) if found else float("nan")


def _matches(root: Element, rules: list[_Rule]) -> dict[Element, list[tuple[Any, str, str]]]:
    """Each declaration with its rank in the cascade, in the order of the stylesheets."""
    used = {name for names in root.xpath("//@class") for name in names.split()}
    matcher, matched = cssselect2.Matcher(), {}
    for rule in rules:
        # Compiling is slow, and most of a framework's rules are for classes that the page lacks.
        if any(used >= each for each in _needed_classes(rule.selectors)):
            for selector in _compiled(rule.selectors):
                matcher.add_selector(selector, rule)
            if _CLICKED.search(rule.selectors) and any(map(_shows, rule.declarations)):
                for selector in _compiled(_CLICKED.sub(":is(*)", rule.selectors)):
                    matcher.add_selector(selector, rule._replace(declarations=((UNFOLDS, "yes", False),)))
    for wrapper in _Wrapper.from_html_root(root).iter_subtree() if matcher.order else ():
        if found := matcher.match(wrapper):
            matched[wrapper.etree_element] = [
                (
                    (important, int(rule.is_layered == important), specificity),
                    f"{pseudo}:{name}" if pseudo else name,
                    value,
                )
                for specificity, _, pseudo, rule in found
                for name, value, important in rule.declarations
            ]
    return matched


def _shows(declaration: tuple[str, str, bool]) -> bool:
    name, value, _ = declaration
    return name in ("display", "height", "max-height", "opacity", "visibility") and value not in ("none", "0", "hidden")


def _needed_classes(selectors: str) -> list[set[str]]:
    """For each selector of a list, some classes without which it cannot match."""
    sure = re.sub(r"\[.*?\]|\(.*\)", " ", selectors)
    # Brackets may have held the commas between selectors, and an escape may be part of a name.
    if re.search(r"\).*,.*\(", selectors, re.DOTALL):
        return [set()]
    return [{*re.findall(r"(?<!\\)\.([\w-]++)(?!\\)", each)} for each in sure.split(",")]


@lru_cache(maxsize=4096)
def _compiled(selectors: str) -> list[Any]:
    try:
        return [*cssselect2.compile_selector_list(selectors)]
    except (cssselect2.SelectorError, NotImplementedError):
        # A browser may know the one that the library does not, so the others still count.
        parts = selectors.split(",")
        return [each for part in parts for each in _compiled(part)] if len(parts) > 1 else []


def _stylesheets(root: Element, sheets: Sheets | None) -> Iterator[str]:
    for element in root.xpath("(//style|//link[@href])[not(ancestor::noscript or ancestor::template)]"):
        if not _suits_the_screen(element.get("media", "")):
            continue
        if element.tag == "style":
            yield from _with_imports(element.text or "", sheets)
        elif sheets and element.get("rel", "").lower() == "stylesheet":
            yield from _with_imports(sheets(element.get("href")), sheets, element.get("href"))


def _with_imports(css: str, sheets: Sheets | None, *links: str) -> Iterator[str]:
    if sheets and "@import" in css and len(links) < _DEEPEST_IMPORT:
        for rule in tinycss2.parse_stylesheet(css, skip_comments=True, skip_whitespace=True)[:_MOST_IMPORTS]:
            if rule.type == "at-rule" and rule.lower_at_keyword == "import":
                found = _IMPORTED.match(tinycss2.serialize(rule.prelude))
                if found and _suits_the_screen(found[2]):
                    yield from _with_imports(sheets(*links, found[1]), sheets, *links, found[1])
    yield css


@lru_cache(maxsize=8)  # a book's chapters share theirs
def _rules_in(css: str) -> list[_Rule]:
    return [*_rules(tinycss2.parse_stylesheet(css, skip_comments=True), _Rule("", (), applies=True, is_layered=False))]


def _rules(nodes: list[Any], outer: _Rule) -> Iterator[_Rule]:
    if outer.selectors and (declarations := _declarations(nodes)):
        yield outer._replace(declarations=declarations)
    for node in nodes:
        if node.type not in ("qualified-rule", "at-rule") or node.content is None:
            continue
        prelude = tinycss2.serialize(node.prelude).strip()
        if node.type == "qualified-rule":
            nested = (prelude if "&" in prelude else f"& {prelude}").replace("&", f":is({outer.selectors})")
            inner = outer._replace(selectors=nested if outer.selectors else prelude)
        elif node.lower_at_keyword == "media":
            inner = outer._replace(applies=outer.applies and _suits_the_screen(prelude))
        elif node.lower_at_keyword == "layer":
            inner = outer._replace(is_layered=True)
        elif node.lower_at_keyword == "supports" and not prelude.startswith("not"):
            inner = outer
        else:
            continue
        yield from _rules(tinycss2.parse_blocks_contents(node.content, skip_comments=True), inner)


@lru_cache(maxsize=4096)
def _inline(style: str) -> tuple[tuple[str, str, bool], ...]:
    return _declarations(tinycss2.parse_blocks_contents(style, skip_comments=True))


def _declarations(nodes: list[Any]) -> tuple[tuple[str, str, bool], ...]:
    found = []
    for node in nodes:
        if node.type == "declaration" and (name := _SAME_AS.get(node.lower_name, node.lower_name)) in _PROPERTIES:
            tokens = [each for each in node.value if each.type != "comment"]
            if node.lower_name == "font":  # before its size may come a style and a weight
                tokens = [
                    each for each in tokens if each.type in ("dimension", "percentage") or each.serialize() == "0"
                ]
            value = tinycss2.serialize(tokens[:1] if node.lower_name == "font" else tokens).strip()
            if value:
                found.append((name, value if name in _CASED else value.lower(), node.important))
    return tuple(found)


def _suits_the_screen(queries: str) -> bool:
    for query in queries.lower().split(","):
        words = {*re.sub(r"\(.*\)", " ", query).split()}
        features = (re.sub(r"\s", "", each) for each in re.findall(r"\(([^()]*)\)", query))
        if (words <= {"not", "only", "and", "all", "screen"} and all(map(_has, features))) != ("not" in words):
            return True
    return False


def _has(feature: str) -> bool:
    feature = re.sub(r"^max-(.*):", r"\1<=", re.sub(r"^min-(.*):", r"\1>=", feature.replace("device-", "")))
    terms = re.split(r"([<>]=?)", feature)
    sizes = [{"width": _SCREEN_PX, "height": 800}.get(each) or pixels(each) for each in terms[::2]]
    if len(terms) == 1:
        return bool(_TRUE_OF_A_DESKTOP.fullmatch(feature))
    return all(_COMPARISONS[sign](*sizes[at : at + 2]) for at, sign in enumerate(terms[1::2]))
