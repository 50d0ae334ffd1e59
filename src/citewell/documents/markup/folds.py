"""Finds what a person unfolds with a control: tabs, accordions and "Read more"."""

import re
from collections import defaultdict
from collections.abc import Callable

from citewell.documents.markup.tree import Element, classes_of

_NAMES_ITS_TARGET = "aria-controls", "data-target", "data-bs-target", "data-tab", "data-tab-target", "onclick"
_HEAD_OF_A_FOLD = re.compile(r"accordion|collaps|expand|toggle|question|faq[-_]*(?:q|title|head)", re.IGNORECASE)
_BODY_OF_A_FOLD = re.compile(r"answer|panel|content|body|collaps", re.IGNORECASE)
_MORE = re.compile(r"\W*(?:read|show|see|view) (?:more|all|details|(?:the )?answer)\W*", re.IGNORECASE)
_LONGEST_CONTROL = 300


class Folds:
    def __init__(self, root: Element, is_shown: Callable[[Element], bool]) -> None:
        self._is_shown = is_shown
        self._by_id = {each.get("id"): each for each in root.xpath("//*[@id]")}
        self._controls: dict[str, list[Element]] = defaultdict(list)
        naming = " or ".join(f"@{name}" for name in _NAMES_ITS_TARGET)
        for control in root.xpath(f"//*[{naming} or starts-with(@href, '#')]"):
            said = [control.get(name, "") for name in _NAMES_ITS_TARGET[:-1]]
            said += re.findall(r"""['"]([#.]?[\w-]+)['"]""", control.get("onclick", ""))
            said += re.findall(r"^#.+", control.get("href", ""))
            for target in re.findall(r"[^\s,#]+", " ".join(said)):
                self._controls[target].append(control)

    def control_of(self, panel: Element) -> Element | None:
        """The control that names it, or that it names, if a person can see that."""
        names = [panel.get("id", ""), *(f".{name}" for name in classes_of(panel))]
        found = [control for name in names for control in self._controls.get(name, ())]
        labels = (self._by_id.get(name) for name in panel.get("aria-labelledby", "").split())
        found += [each for each in labels if each is not None and (_opens(each) or each.get("role") == "tab")]
        return next((each for each in found if panel not in each.iterancestors() and self._is_shown(each)), None)

    def unfolds(self, panel: Element) -> bool:
        if panel.get("role") in ("menu", "listbox", "tooltip"):
            return False
        if panel.get("role") == "tabpanel" or panel.get("hidden") == "until-found":
            return True
        if self.control_of(panel) is not None:
            return True
        # Without ARIA, a script finds the panel by its place next to the control.
        before, parent = panel.getprevious(), panel.getparent()
        beside = [each for each in (before, panel.getnext(), parent.getnext()) if _may_be_control(each)]
        if any(_MORE.fullmatch(each.text_content().strip()) and self._is_shown(each) for each in beside):
            return True
        if not _may_be_control(before) or before.get("class") == panel.get("class", "") or not self._is_shown(before):
            return False
        is_button = bool(before.xpath("descendant-or-self::*[self::button or @role='button' or @onclick]"))
        is_named_so = bool(_BODY_OF_A_FOLD.search(panel.get("class", "")))
        return bool(
            any(_opens(each) and not each.get("aria-controls") for each in before.iter("*"))
            or (_HEAD_OF_A_FOLD.search(before.get("class", "")) and (is_button or is_named_so))
            or (_HEAD_OF_A_FOLD.search(parent.get("class", "")) and is_named_so)
            or (
                before.text_content().strip(" \n\t+▾▼›").endswith("?")
                and (is_button or is_named_so or panel.tag == "dd")
            )
        )


def _opens(element: Element) -> bool:
    return element.get("aria-expanded") is not None


def _may_be_control(element: Element | None) -> bool:
    return element is not None and len(element) < 9 and len(element.text_content().strip()) <= _LONGEST_CONTROL
