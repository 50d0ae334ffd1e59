"""Puts in place of each field and control of an OpenDocument text what it shows."""

from typing import Any

from citewell.documents.forms import TICKED, UNTICKED
from citewell.documents.opendocument import NAMESPACES, tag
from citewell.documents.word.fields import filled_or_empty
from citewell.documents.word.story import PAGE_NUMBER

_FIXED = {
    tag("text:page-number"): PAGE_NUMBER,
    tag("text:page-count"): PAGE_NUMBER,
    tag("text:placeholder"): filled_or_empty(""),
    tag("text:note-ref"): "",
}
_TYPED_IN = tag("text:text-input"), tag("text:drop-down"), tag("loext:content-control")
_NO_FIELDS = "button", "image", "image-frame", "hidden", "password", "grid"


def show_fields(root: Any) -> None:
    controls = {
        each.get(tag("form:id")) or each.get(tag("xml:id")): each
        for each in root.iterfind("office:forms//form:*", NAMESPACES)
    }
    for element in [*root.iter(*_FIXED, *_TYPED_IN, tag("draw:control"), f"{{{NAMESPACES['field']}}}*")]:
        if element.tag == tag("draw:control"):
            control = controls.get(element.get(tag("draw:control")))
            _show(element, "" if control is None else f" {_control(control)} ")
        elif element.tag in _FIXED:
            _show(element, _FIXED[element.tag])
        elif element.tag in _TYPED_IN:
            is_prompt = element.get(tag("loext:showing-place-holder")) == "true"
            text = "" if is_prompt and not element.get(tag("loext:checkbox")) else "".join(element.itertext())
            if filled_or_empty(text) != text:
                _show(element, filled_or_empty(""))
        elif shown := _word_field(element):
            _show(element, shown)


def _show(element: Any, text: str) -> None:
    element.clear(keep_tail=True)
    # A control may be anchored to the page, outside any paragraph.
    element.tag, element.text = tag("text:p" if element.getparent().tag == tag("office:text") else "text:span"), text


def _control(control: Any) -> str:
    def own(*names: str) -> str:
        return next((said for name in names if (said := control.get(tag(f"form:{name}"))) is not None), "")

    kind = control.tag.rpartition("}")[2]
    if kind in ("checkbox", "radio"):
        is_on = own("current-state", "current-selected") in ("checked", "true")
        return f"{TICKED if is_on else UNTICKED} {own('label')}"
    if kind == "listbox":
        chosen = control.xpath("form:option[@form:current-selected='true']/@form:label", namespaces=NAMESPACES)
        return filled_or_empty(", ".join(chosen))
    if kind in ("fixed-text", "frame"):
        return own("label")
    return "" if kind in _NO_FIELDS else filled_or_empty(own("current-value", "value") or "".join(control.itertext()))


def _word_field(mark: Any) -> str:
    """A form field that came from Word. Empty where its text already stands after the mark."""
    kind = mark.get(tag("field:type"), "").rpartition(".")[2]
    given = [(each.get(tag("field:name")), each.get(tag("field:value"), "")) for each in mark]
    if kind == "FORMCHECKBOX":
        return TICKED if dict(given).get("Checkbox_Checked") == "true" else UNTICKED
    if kind == "FORMDROPDOWN":
        entries = dict(enumerate(said for name, said in given if name == "Dropdown_ListEntry"))
        return filled_or_empty(entries.get(int(dict(given).get("Dropdown_Selected", 0)), ""))
    if kind != "FORMTEXT":
        return ""
    typed = mark.tail or ""
    for following in mark.itersiblings():
        if following.tag == tag("field:fieldmark-end"):
            return "" if typed.strip() else filled_or_empty("")
        typed += "".join(following.itertext()) + (following.tail or "")
    return ""
