"""What the well-known class names do, for a saved page that lacks its stylesheet."""

import re

from citewell.language.words import word_set

_HIDING = word_set(
    """d-none display-none hidden hide is-hidden js-hidden ng-hide u-hidden w3-hide uk-hidden slds-hide
    hidden-lg hidden-desktop is-hidden-desktop is-hidden-tablet hide-for-large hide-for-medium hide-on-desktop
    visible-xs visible-xs-block visible-xs-inline show-for-small-only visible-print visible-print-block print-only
    govuk-!-display-none"""
)
_OUT_OF_SIGHT = word_set(
    """sr-only sr-only-focusable is-sr-only visually-hidden visually-hidden-focusable visuallyhidden
    screen-reader-text screen-reader-only show-for-sr element-invisible offscreen usa-sr-only slds-assistive-text
    govuk-visually-hidden"""
)
_SHOWN = "block|inline|inline-block|flex|inline-flex|grid|inline-grid|table|table-row|table-cell|contents|list-item"
_PLAIN = {
    **{name: {"display": "none"} for name in _HIDING},
    **{name: {"clip-path": "inset(50%)"} for name in _OUT_OF_SIGHT},
    "flex-col": {"flex-direction": "column"},
    "flex-column": {"flex-direction": "column"},
    "not-sr-only": {"clip-path": "none"},
    "invisible": {"visibility": "hidden"},
    "is-invisible": {"visibility": "hidden"},
    "visible": {"visibility": "visible"},
    "opacity-0": {"opacity": "0"},
    "opacity-100": {"opacity": "1"},
    "line-through": {"text-decoration": "line-through"},
    "text-decoration-line-through": {"text-decoration": "line-through"},
}
# From the narrowest screen to a desktop's. Each overrides those before it.
_WIDTHS = "", "sm", "md", "lg", "xl"
_BOOTSTRAP = re.compile(r"^d-(sm|md|lg|xl)-")


def utility_style(classes: list[str]) -> dict[str, str]:
    """So "hidden md:block" shows, and "d-block d-lg-none" does not."""
    found = []
    for name in classes:
        width, _, name = _BOOTSTRAP.sub(r"\1:d-", name).rpartition(":")
        shown = re.fullmatch(rf"(?:d-)?({_SHOWN})", name := name.strip("!"))
        if width in _WIDTHS and (style := {"display": shown[1]} if shown else _PLAIN.get(name)):
            # At one width, hiding wins.
            found.append((_WIDTHS.index(width), not shown, style))
    return {name: value for *_, style in sorted(found, key=lambda each: each[:2]) for name, value in style.items()}
