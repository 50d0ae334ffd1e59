"""Tells what raised text is: an exponent, cents, a fraction, or the mark of a footnote, which is not text."""

import re

from citewell.documents.markup.tree import Element, rewrite, set_text, surround, text_after, text_before, texts_with

_LINKED_MARKS = (
    "//sup[.//a or contains(@class, 'reference')][string-length(normalize-space()) < 30]"
    "|//a[sup][normalize-space() = normalize-space(sup)]"
    "|//a[contains(@role, 'noteref') or contains(@role, 'backlink') or contains(@class, 'footnote')"
    " or contains(@class, 'noteref') or contains(@class, 'fnanchor') or @*[name() = 'epub:type'] = 'noteref']"
    "[string-length(normalize-space()) < 6]|//a[starts-with(@href, '#')][starts-with(., '[')][string-length() < 6]"
)
_MARK = re.compile(r"\[[^\]]{1,30}\]|\(?(?:\d{1,3}|[a-z]|[*†‡§]+)\)?(?:\s*[,–]\s*(?:\d{1,3}|[a-z]))*")
_MONEY = re.compile(r"(?:[$€£¥₹]|\b(?:USD|EUR|GBP|CHF))\s?\d[\d,.]*$")
_CENTS = re.compile(r"\d[059]")
_NUMBER = re.compile(r"(?<![\w.,])(?:\d{1,3}(?:\.\d+)?|1000|1024)$")
_SYMBOL = re.compile(
    r"(?<![^\W\d])(?:[^\W\d_]|[kcdmnµμ]m|ft|in|yd|mi|mc|kg|mol|min|sec|sin|cos|tan|log|(?:kilo|centi|milli)?met(?:er|re)s?)$"
    r"|[-+−*/][^()]{1,12}\)$|\d\w?$(?<=\d[^\W\d])|π\w$"
)
_RAISED_DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_RAISED_DIGIT = re.compile("[⁰¹²³⁴-⁹]")
_RAISED_AFTER_A_FIGURE = re.compile(r"(\S{0,20}[\d%])([⁰¹²³⁴-⁹]+)(?![/⁄])")


def settle_raised_text(root: Element) -> None:
    for mark in root.xpath(_LINKED_MARKS):
        set_text(mark, " " * text_after(mark)[:1].isalnum())
        mark.tag = "span"
    raised = [(each, each.text_content().strip()) for each in root.iter("sup")]
    notes = {text for each, text in raised if not text_before(each).strip()}
    for element, text in raised:
        if element.getparent() is not None:
            shown = _as_shown(element, text, is_noted=text in notes)
            set_text(element, shown)
            element.tag = "span"
    for text in texts_with(root, _RAISED_DIGIT.search):
        rewrite(text, _RAISED_AFTER_A_FIGURE.sub(_unless_a_mark, text))
    for power in root.xpath("//msup/*[2]"):
        surround(power, "^")
    for divisor in root.xpath("//mfrac/*[2]"):
        surround(divisor, "/")


def _unless_a_mark(found: re.Match[str]) -> str:
    return found[0] if _is_exponent(found[1], found[2].translate(_RAISED_DIGITS), is_noted=False) else found[1]


def _as_shown(element: Element, text: str, *, is_noted: bool) -> str:
    before, after = text_before(element), text_after(element)
    if not any(map(str.isalnum, text)) and not _MARK.fullmatch(text):
        return text
    if text in ("o", "0") and re.match(r"[CF]\b", after):
        return "°"
    if text.isdigit() and re.match(r"[/⁄]\d", after):
        return " " * before[-1:].isdigit() + text
    if not before.strip():
        # The footnote itself, or a verse. Its number must not run into its text.
        is_isotope = re.match(r"[A-Z][a-z]?\b(?! [a-z])", after) and len(text) > 1
        return f"({text}) " if text.isdigit() and after.strip() and not is_isotope else text + " " * (not is_isotope)
    if before[-1].isspace() and after[:1].isalnum():
        return text + " " * bool(re.match(r"\w{3}", after))
    if _MONEY.search(before) and _CENTS.fullmatch(text) and not is_noted and not re.search(r"\.\d+$", before):
        return "." * (before[-1] != ".") + text
    if re.match(r"[-−–+]\s?\w", text) and before[-1].isalnum():
        return f"^{text}"
    if _is_exponent(before, text, is_noted=is_noted):
        return f"^({text})" if re.search(r"[-+−/ ]", text) else f"^{text}"
    # As in the French "2e", or in "No".
    is_ending = (
        text in ("e", "o", "a") and not is_noted and re.search(r"(?<![\w$€£.,])(?:\d{1,2}|[Nn]|[IVX]+)$", before)
    )
    return " " * after[:1].isalnum() if _MARK.fullmatch(text) and not is_ending else text


def _is_exponent(before: str, text: str, *, is_noted: bool) -> bool:
    """`is_noted` says that a footnote of the page starts with this text."""
    if not re.fullmatch(r"\d+(?:\.\d+)?|[ijkmnptxy]|[\w.]{1,3}\s?[-+−/]\s?\w{1,3}|\d[a-z]", text) or _MONEY.search(
        before
    ):
        return False
    if number := _NUMBER.search(before):
        return number[0] == "10" or (text != "1" and (not is_noted or number[0] == "2"))
    return bool(_SYMBOL.search(before)) and text != "1" and (not is_noted or text in ("2", "3"))
