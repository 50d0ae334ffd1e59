"""Builds Word files from pieces of their XML."""

import subprocess

from samples import zipped

from citewell.documents.dispatch import read_document

MAIN = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
NAMESPACES = (
    f'xmlns:w="{MAIN}" xmlns:r="{RELATIONS}" xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math" xmlns:v="urn:schemas-microsoft-com:vml" '
    'xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" '
    'xmlns:c="http://schemas.openxmlformats.org/drawingml/2006/chart"'
)
_ROOTS = {"header": "hdr", "footer": "ftr", "chart": "chartSpace", "diagramData": "dataModel"}


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def font(name):
    return f'<w:rFonts w:ascii="{name}" w:hAnsi="{name}"/>'


def para(*pieces, style="", own=""):
    inside = "".join(each if each.startswith("<") else run(each) for each in pieces)
    styled = f'<w:pStyle w:val="{style}"/>' if style else ""
    return f"<w:p><w:pPr>{styled}{own}</w:pPr>{inside}</w:p>"


def numbered(use, level=0):
    return f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{use}"/></w:numPr>'


def item(text, use=1, level=0, style=""):
    return para(text, style=style, own=numbered(use, level))


def level(at, pattern, kind="decimal", start=1, more="", look=""):
    return (
        f'<w:lvl w:ilvl="{at}"><w:start w:val="{start}"/><w:numFmt w:val="{kind}"/>{more}<w:lvlText w:val="{pattern}"/>'
        f'<w:pPr><w:ind w:left="{720 * (at + 1)}" w:hanging="720"/></w:pPr><w:rPr>{look}</w:rPr></w:lvl>'
    )


def lists(*definitions, more=""):
    """The first is list 1, and so on."""
    numbers = range(1, len(definitions) + 1)
    return (
        "".join(f'<w:abstractNum w:abstractNumId="{n}">{definitions[n - 1]}</w:abstractNum>' for n in numbers)
        + "".join(f'<w:num w:numId="{n}"><w:abstractNumId w:val="{n}"/></w:num>' for n in numbers)
        + more
    )


def style(name, own="", look="", base="", kind="paragraph"):
    based = f'<w:basedOn w:val="{base}"/>' if base else ""
    return (
        f'<w:style w:type="{kind}" w:styleId="{name.title().replace(" ", "")}"><w:name w:val="{name}"/>{based}'
        f"<w:pPr>{own}</w:pPr><w:rPr>{look}</w:rPr></w:style>"
    )


def table(*rows):
    """A cell is its text, or its XML."""
    cells = [[f"<w:tc>{cell if cell.startswith('<') else para(cell)}</w:tc>" for cell in row] for row in rows]
    columns = '<w:gridCol w:w="2000"/>' * max(map(len, rows))
    inside = "".join(f"<w:tr>{''.join(row)}</w:tr>" for row in cells)
    return f"<w:tbl><w:tblGrid>{columns}</w:tblGrid>{inside}</w:tbl>"


def field(instruction, result=None, form=""):
    def mark(kind, inside=""):
        return f'<w:r><w:fldChar w:fldCharType="{kind}">{inside}</w:fldChar></w:r>'

    data = f'<w:ffData><w:name w:val=""/><w:enabled/>{form}</w:ffData>' if form else ""
    shown = "" if result is None else mark("separate") + run(result)
    return f"{mark('begin', data)}<w:r><w:instrText> {instruction} </w:instrText></w:r>{shown}{mark('end')}"


def control(settings, inside):
    return f"<w:sdt><w:sdtPr>{settings}</w:sdtPr><w:sdtContent>{inside}</w:sdtContent></w:sdt>"


def word_file(*body, main="document.xml", section="", **parts):
    """A part such as `header2` is related to the main one under that name, as a header."""
    kinds = {name: name.rstrip("0123456789") for name in parts}
    kind_of = "application/vnd.openxmlformats-officedocument.wordprocessingml.{}+xml".format
    types = {main: kind_of("document.main")} | {f"{name}.xml": kind_of(kind) for name, kind in kinds.items()}

    def relations(entries):
        listed = "".join(f'<Relationship Id="{n}" Type="{RELATIONS}/{k}" Target="{t}"/>' for n, k, t in entries)
        return f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{listed}</Relationships>'

    def xml(root, inside):
        return f'<?xml version="1.0" encoding="UTF-8"?><w:{root} {NAMESPACES}>{inside}</w:{root}>'

    files = {
        "[Content_Types].xml": '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        + "".join(f'<Override PartName="/word/{name}" ContentType="{kind}"/>' for name, kind in types.items())
        + "</Types>",
        "_rels/.rels": relations([("main", "officeDocument", f"/word/{main}")]),
        f"word/_rels/{main}.rels": relations((name, kind, f"{name}.xml") for name, kind in kinds.items()),
        f"word/{main}": xml("document", f"<w:body>{''.join(body)}<w:sectPr>{section}</w:sectPr></w:body>"),
    }
    return zipped(files | {f"word/{name}.xml": xml(_ROOTS.get(kinds[name], name), parts[name]) for name in parts})


def lines_of(format_name, data):
    return [line.strip() for line in read_document(format_name, data).text.splitlines() if line]


def saved_by_libreoffice(source, *suffixes):
    """The bytes of each copy."""
    profile = f"-env:UserInstallation={(source.parent / 'profile').as_uri()}"
    for suffix in suffixes:
        command = ["soffice", profile, "--headless", "--convert-to", suffix, "--outdir", source.parent, source]
        subprocess.run(command, check=True, capture_output=True, timeout=300)
    return [source.with_suffix(f".{suffix}").read_bytes() for suffix in suffixes]


def lease():
    """A little of everything that a word processor draws rather than stores as text."""
    box = "<w:checkBox><w:sizeAuto/><w:default w:val='0'/>{}</w:checkBox>".format
    terms = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="monthly"/><w:listEntry w:val="yearly"/></w:ddList>'
    raised, mono = '<w:vertAlign w:val="superscript"/>', font("Courier New")
    return word_file(
        para("Lease", style="Title"),
        para("Premises", style="Heading1"),
        para("The hall has 90 m", run("2", raised), " in Łódź.", style="Heading2"),
        para("It is let bare", run(" for now", "<w:vanish/>"), run(" or furnished", "<w:strike/>"), "."),
        para("The Tenant of the hall must not:", style="Heading2"),
        para("sublet it; or", style="Heading3"),
        para("paint it.", style="Heading3"),
        para("Rent", style="Heading1"),
        para("The rent is $250", '<w:r><w:footnoteReference w:id="2"/></w:r>', " a week.", style="Heading2"),
        para("It is paid ", field("FORMDROPDOWN", form=terms), "."),
        para("Deposit: ", field("FORMTEXT", "900 euros", "<w:textInput/>")),
        para("Guarantor: ", field("FORMTEXT", "\u2002" * 5, "<w:textInput/>")),
        para(
            "Pets? Yes ", field("FORMCHECKBOX", form=box("")), " No ", field("FORMCHECKBOX", form=box("<w:checked/>"))
        ),
        para('<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>', " Keys were handed over"),
        item("Meters were read", 2),
        para("Dust is ", run("\uf0a3", font("Symbol")), " 5 ", run("m", font("Symbol")), "g."),
        table(
            [para(run(each, "<w:b/>")) for each in ("Room", "Use", "Seats")],
            ['<w:tcPr><w:vMerge w:val="restart"/></w:tcPr>' + para("Hall"), item("Talks", 3), "80"],
            ["<w:tcPr><w:vMerge/></w:tcPr>" + para(), item("Meals", 3), "40"],
            ['<w:tcPr><w:gridSpan w:val="2"/></w:tcPr>' + para("Yard"), "12"],
        ),
        para("To open the gate, type:"),
        *(para(run(line, mono)) for line in ("gate open", "  --code 12")),
        item("Notices", 4),
        section="".join(f'<w:{kind}Reference w:type="default" r:id="{kind}"/>' for kind in ("header", "footer")),
        header=para("Contract L-77"),
        footer=para("Page ", field("PAGE", "1"), " of ", field("NUMPAGES", "1")) + para("Oakline Ltd"),
        footnotes=f'<w:footnote w:id="2">{para("<w:r><w:footnoteRef/></w:r>", "Heating is extra.")}</w:footnote>',
        styles=style("Title")
        + "".join(style(f"heading {n + 1}", numbered(1, n) + f'<w:outlineLvl w:val="{n}"/>') for n in range(3)),
        numbering=lists(
            level(0, "%1.") + level(1, "%1.%2") + level(2, "(%3)", "lowerLetter"),
            level(0, "\uf0a8", "bullet", look=font("Wingdings")),
            level(0, "%1)", "upperLetter"),
            level(0, "Article %1", "upperRoman", start=4),
        ),
    )
