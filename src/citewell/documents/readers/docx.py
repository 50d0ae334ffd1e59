"""Reads a Word file as it stands with all changes accepted."""

import io
import zipfile
from typing import Any

import mammoth
from lxml import etree

from citewell.documents.archive import opened_archive
from citewell.documents.composer import Composer
from citewell.documents.formats import Reading
from citewell.documents.markup import Element, drop_unseen, parsed, write_markup
from citewell.documents.outline import Outline

_WORD = {"w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main"}
_UNSEEN = "w:rPr/*[self::w:vanish or self::w:strike or self::w:dstrike][not(@w:val='0' or @w:val='false')]"
_LIST_LEVELS = 5
_STYLES = [
    "p[style-name='Title'] => h1:fresh",
    *(f"p[style-name='Heading {level}'] => h{min(level + 1, 6)}:fresh" for level in range(1, 10)),
    "p[style-name^='toc '] => !",
    *(
        f"p[style-name='List {name} {level}'] => {'ul|ol > li > ' * (level - 1)}{tag} > li:fresh"
        for name, tag in (("Bullet", "ul"), ("Number", "ol"))
        for level in range(2, _LIST_LEVELS + 1)
    ),
]


def read_docx(data: bytes, reading: Reading) -> Outline:
    archive = opened_archive(data)
    styles = "\n".join([*_STYLES, *_own_heading_styles(archive)])
    options = {"style_map": styles, "include_embedded_style_map": False, "convert_image": lambda _: []}
    root, composer = parsed(mammoth.convert_to_html(_as_shown(archive), **options).value), Composer()
    _bring_notes_up(root)
    drop_unseen(root)
    write_markup(root, composer)
    return composer.outline()


def _part(archive: zipfile.ZipFile, name: str) -> Any:
    return etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False, huge_tree=True))


def _styles(archive: zipfile.ZipFile) -> list[Any]:
    return (
        [*_part(archive, "word/styles.xml").iterchildren("{*}style")] if "word/styles.xml" in archive.namelist() else []
    )


def _own_heading_styles(archive: zipfile.ZipFile) -> list[str]:
    """A company's template names its headings as it likes, but gives them a level of the outline."""
    levels = {
        style.xpath("string(w:name/@w:val)", namespaces=_WORD): style.xpath(
            "string(w:pPr/w:outlineLvl/@w:val | w:basedOn/@w:val[starts-with(., 'Heading')])", namespaces=_WORD
        )
        for style in _styles(archive)
    }
    return [
        f"p[style-name='{name}'] => h{min(int(level[-1]) + 1 + level.isdigit(), 6)}:fresh"
        for name, level in levels.items()
        if level[-1:].isdigit() and level != "9" and not {*name} & {*"'\\\n"} and not name.lower().startswith("toc")
    ]


def _as_shown(archive: zipfile.ZipFile) -> io.BytesIO:
    """Mammoth would read hidden text, and miss a field's result and a text box that has no copy for old Words."""
    body, shown = _part(archive, "word/document.xml"), io.BytesIO()
    unseen = {
        style.get(f"{{{_WORD['w']}}}styleId") for style in _styles(archive) if style.xpath(_UNSEEN, namespaces=_WORD)
    }
    styled = "w:rPr/w:rStyle/@w:val | ancestor::w:p[1]/w:pPr/w:pStyle/@w:val"
    for run in body.xpath("//w:r", namespaces=_WORD):
        if run.xpath(_UNSEEN, namespaces=_WORD) or (unseen and unseen & {*run.xpath(styled, namespaces=_WORD)}):
            run.getparent().remove(run)
    has_no_copy = "//w:drawing//w:txbxContent[not(ancestor::*[local-name()='Choice'])]"
    for box in body.xpath(has_no_copy, namespaces=_WORD):
        anchor = box.xpath("ancestor::w:p[1]", namespaces=_WORD)[0]
        for block in reversed(box):
            anchor.addnext(block)
    etree.strip_tags(body, f"{{{_WORD['w']}}}fldSimple")
    with zipfile.ZipFile(shown, "w") as copy:
        for name in archive.namelist():
            if name.endswith((".xml", ".rels")):
                copy.writestr(name, etree.tostring(body) if name == "word/document.xml" else archive.read(name))
    return shown


def _bring_notes_up(root: Element) -> None:
    """A footnote goes right after the paragraph that it qualifies, so that the two are found together."""
    notes = {note.get("id"): note for note in root.xpath("//li[contains(@id, 'note-')]")}
    for mark in root.xpath("//a[contains(@id, 'note-ref-')]"):
        block = next(mark.iterancestors("p", "li", "td", "th", *(f"h{level}" for level in range(1, 7))), None)
        if block is None or (note := notes.pop(mark.get("href")[1:], None)) is None:
            continue
        for way_back in note.xpath(".//a[contains(@href, 'note-ref-')]"):
            way_back.drop_tree()
        note.drop_tree()
        note.tag, note.tail = "div", None
        if block.tag in ("li", "td", "th"):
            block.append(note)
        else:
            block.addnext(note)
