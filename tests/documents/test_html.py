"""A page is stored as a browser shows it."""

import pytest
from conftest import DATA
from samples import place_of, said, zipped

from citewell.documents.dispatch import read_document
from citewell.documents.formats import Reading

HIDDEN = ["hidden text was not read"]
MENU = "<nav>" + "".join(f'<a href="/{n}">Page {n}</a>' for n in range(12)) + "</nav>"
PROSE = "".join(
    f"<p>Paragraph {n} tells at some length how the firm grew from one shop into many.</p>" for n in range(6)
)


def read(body, css=""):
    page = f"<!doctype html><html><head><style>{css}</style><script>go()</script></head><body>{body}</body></html>"
    return read_document("html", page.encode())


def lines(body, css=""):
    return [line for line in read(body, css).text.split("\n") if line]


@pytest.mark.parametrize(
    ("css", "attributes"),
    [
        (".a {display: none}", 'class="a"'),
        ("/* } */ BODY > P#x.a:not(.b), h9 {DISPLAY : NONE}", 'class="a" id="x"'),
        ("[data-old] {visibility: hidden}", "data-old"),
        ("p + p {opacity: 0.0}", ""),
        ("p::-moz-focus-inner, p:odd-one, .a {display: none}", 'class="a"'),
        (".a {display: none !important} #x {display: block}", 'class="a" id="x" style="display: block"'),
        ("#x {display: none} .a {display: block}", 'class="a" id="x"'),
        (".a {display: none} @media print {.a {display: block}}", 'class="a"'),
        (".a {display: none} @media (max-width: 600px) {.a {display: block}}", 'class="a"'),
        ("@media only screen and (min-width: 48em) {.a {display: none}}", 'class="a"'),
        ("@media not print {@supports (color: red) {.a {display: none}}}", 'class="a"'),
        ("@media (width >= 40rem) {.a {display: none}}", 'class="a"'),
        ("@layer x {#x {display: block}} .a {display: none}", 'class="a" id="x"'),
        ("body { .a {display: none} }", 'class="a"'),
        ("", "hidden"),
        *(("", f'class="{names}"') for names in ("hidden", "d-none", "sr-only", "invisible", "block lg:hidden")),
        *(("", f'class="{names}"') for names in ("d-block d-md-none", "hidden print:block", "visually-hidden")),
        *(
            ("", f'style="{style}"')
            for style in (
                *("font-size: 0", "font: 0/0 a", "font-size: 1px; line-height: 1px", "text-indent: -9999px"),
                *("position: absolute; left: -9999px", "position: fixed; top: -100em", "transform: scale(0)"),
                *("height: 0; overflow: hidden", "max-height: 0px; overflow-y: hidden; mso-hide: all"),
                *("position: absolute; clip: rect(0 0 0 0)", "color: transparent", "color: #fff"),
                "color: navy; background: #000080",
            )
        ),
    ],
)
def test_hidden_text_is_left_out_with_a_warning(css, attributes):
    outline = read(f"<p>It costs $49.</p><p {attributes}>It costs <b>$19</b> for staff.</p>", css)
    assert (outline.text, outline.warnings) == ("It costs $49.", HIDDEN)


@pytest.mark.parametrize(
    ("css", "attributes"),
    [
        (".a {display: none} .a.on {display: block}", 'class="a on"'),
        (".a {display: none}", 'class="a" style="display: block"'),
        (".a {display: block}", 'class="a" hidden'),
        ("@media print {.a {display: none}}", 'class="a"'),
        ("@media (max-width: 600px) {.a {display: none}}", 'class="a"'),
        (".a:hover, div .a, .a::after {display: none}", 'class="a"'),
        (".hidden {color: gray}", 'class="hidden"'),
        ("body {opacity: 0}", ""),
        (".a {opacity: 0; animation: appear 1s forwards}", 'class="a"'),
        ("[data-aos] {opacity: 0}", 'data-aos="fade-up"'),
        ("body {font-size: 0} p {font-size: 14px}", ""),
        ("body {background: url(night.jpg)} p {color: white}", ""),
        ("body {position: relative} body::before {content: ''; background: black} p {color: white}", ""),
        ("p {color: transparent; background: linear-gradient(red, blue)}", ""),
        *(("", f'class="{names}"') for names in ("hidden md:block", "d-none d-lg-flex", "hidden-xs", "d-print-none")),
        *(("", f'class="{names}"') for names in ("overflow-hidden", "max-md:hidden", "sr-only md:not-sr-only")),
        *(("", f'style="{style}"') for style in ("height: 0", "opacity: 0.5", "left: -9999px", "font-size: .8em")),
        ("", 'aria-hidden="true"'),
    ],
)
def test_text_that_shows_stays(css, attributes):
    outline = read(f"<p {attributes}>It costs $49.</p>", css)
    assert (outline.text, outline.warnings) == ("It costs $49.", [])


def test_a_child_may_show_within_an_invisible_parent_and_a_cell_keeps_its_place():
    assert lines('<p style="visibility: hidden">Old <i style="visibility: visible">New</i> old</p>') == ["New"]
    table = '<table><tr><th>Plan<th>Cost<th>Price<tr><td>Pro<td style="opacity: 0">3<td>9</table>'
    assert said("html", table) == ["Plan: Pro, Price: 9."]


def test_hidden_menus_and_second_copies_give_no_warning():
    menus = """<a class="sr-only" href="#m">Skip to content</a><ul hidden><li><a href="/a">About us</a></ul>
    <div class="mobile-menu" hidden>Menu</div><p class="md:hidden">It costs $49.</p><input type=hidden value=x>"""
    assert read(f"{menus}<p>It costs $49.</p>").warnings == []


@pytest.mark.parametrize(
    "fold",
    [
        "<details><summary>Refunds</summary><div>{}</div></details>",
        '<button aria-expanded="false" aria-controls="p">Refunds</button><p>Also</p><div id="p" hidden>{}</div>',
        '<h3><button aria-expanded="false">Refunds</button></h3><div class="x">{}</div>',
        '<a data-bs-toggle="collapse" data-bs-target="#p">Refunds</a><div id="p" class="collapse">{}</div>',
        '<a data-toggle="tab" href="#p">Refunds</a><div><div id="p" class="tab-pane fade x">{}</div></div>',
        '<button class="accordion">Refunds</button><div style="max-height: 0; overflow: hidden">{}</div>',
        '<div><h3 class="q">Can I get a refund?</h3><div class="faq-answer x">{}</div></div>',
        """<b onclick="show('p')">Refunds</b><hr><div id="p" style="visibility: hidden"><p>{}</p></div>""",
        '<p>We are fair. <span class="x">{}</span></p><button>Read more</button>',
        '<div><input type="checkbox" id="c" hidden><label for="c">Refunds</label><div class="x">{}</div></div>',
    ],
)
def test_what_a_person_unfolds_is_read(fold):
    css = ".x, .collapse:not(.show) {display: none} .fade {opacity: 0} input:checked ~ .x {display: block}"
    outline = read(fold.format("Refunds take 14 days. <i hidden>Or 99.</i>"), css)
    assert "Refunds take 14 days." in outline.text
    assert not any(each in outline.text for each in ("99", "☐"))


@pytest.mark.parametrize(
    "page",
    [
        '<button hidden aria-controls="p">Staff</button><p>Hello</p><div id="p" hidden>$19</div>',
        '<button>Buy</button><div class="old-price" hidden>$19</div>',
        '<p>Hello</p><div role="region" hidden>$19</div>',
        '<div class="faq-item">Why?</div><div class="faq-item hidden">$19</div>',
    ],
)
def test_a_panel_without_a_control_that_shows_stays_hidden(page):
    assert "$19" not in read(page).text


def test_a_tab_names_its_panel():
    page = """<h1>Prices</h1><div role="tablist"><button role="tab" aria-controls="m">Monthly</button>
    <button role="tab" id="t">Yearly</button></div><div role="tabpanel" id="m">It costs $10.</div>
    <div role="tabpanel" aria-labelledby="t" hidden>It costs $100.</div><p>Tax is extra.</p>"""
    sections = [place_of("html", page, words)["section"] for words in ("$10.", "$100", "Tax")]
    assert sections == ["Prices > Monthly", "Prices > Yearly", "Prices"]


@pytest.mark.parametrize(
    ("form", "stored"),
    [
        ("<p>MFA enforced? Yes☐ No☒</p>", ["MFA enforced? Yes ☐ No ☑"]),
        ("<label><input type=checkbox>We hold ISO 27001</label>", ["☐ We hold ISO 27001"]),
        ("<b>☐ SOC 2</b><p>More.</p>", ["☐ SOC 2", "More."]),
        ("MFA? <input type=radio name=m>Yes <input type=RADIO name=m checked>No", ["MFA? ☐ Yes ☑ No"]),
        ("<input type=checkbox id=a checked style='opacity: 0'><label for=a>Audited</label>", ["☑ Audited"]),
        ("<div><div><input type=checkbox></div><div>Audited</div></div>", ["☐ Audited"]),
        ("<div><div>Audited</div><div><input type=checkbox checked></div></div><p>Next.</p>", ["Audited ☑", "Next."]),
        ("<div role=checkbox aria-checked=false>Audited</div>", ["☐ Audited"]),
        ("<div><button role=switch aria-checked=true></button><p>Audited</p></div>", ["☑ Audited"]),
        ("<ul><li><input type=checkbox disabled> Audit<li data-list=checked>Train</ul>", ["- ☐ Audit", "- ☑ Train"]),
        ("<li><input type=checkbox checked><span class=line-through>Audit</span>", ["- ☑ Audit"]),
        ("<p><span style='font-family: Wingdings'>¨</span> Audited</p>", ["☐ Audited"]),
        ("<table role=presentation><tr><td><input type=checkbox><td>Audited</table>", ["☐ Audited"]),
        ("<table><tr><th>Item<th>Yes<th>No"
         "<tr><td>MFA<td><input type=radio><td><input type=radio checked></table>",
         ["| Item | Yes | No |", "| MFA | ☐ | ☑ |"]),
        ("<label for=n>Notice</label><input id=n value='35 days'>", ["Notice: 35 days"]),
        ("<div><label for=n>Notice *</label></div><div><input id=n value='35 days'></div>", ["Notice: 35 days"]),
        ("<div><input id=n value=Ann><label for=n>Name</label></div>", ["Name: Ann"]),
        ("<label for=n>Notice</label><input id=n value=35><small>In days</small>", ["Notice: 35", "In days"]),
        ("<pre><input type=checkbox checked>go()<button>Copy</button></pre><input name=q>", ["go()"]),
        ("<label>Pay within <input value=30> days.</label>", ["Pay within 30 days."]),
        ("<label>Name:</label><input value=Ann> <label>Age:</label><input>", ["Name: Ann", "Age: ____"]),
        ("<label>Notice <input placeholder='30 days'></label>", ["Notice: ____"]),
        ("<p>How often?</p><textarea>Daily.\nAnd weekly.</textarea>", ["How often? Daily.", "And weekly."]),
        ("<p>Notes</p><textarea placeholder=None></textarea>", ["Notes: ____"]),
        ("Key <input type=password value=x9><input type=hidden value=y9><input type=submit value=Go>", ["Key"]),
        ("Region: <select><option>US<optgroup><option selected>EU</select>", ["Region: EU"]),
        ("Region: <select><option>US<option>EU</select>", ["Region: US"]),
        ("Region: <select><option value=''>Any<option>EU</select>", ["Region: ____"]),
        ("Region: <select><option>-- Please select --<option>EU</select>", ["Region: ____"]),
        ("Sites: <select multiple><option selected>A<option>B<option selected>C</select>", ["Sites: A, C"]),
    ],
)  # fmt: skip
def test_a_form_is_stored_as_it_is_filled(form, stored):
    assert lines(form) == stored


@pytest.mark.parametrize(
    ("attributes", "second", "labels"),
    [
        ("start=4", "", "4. 5. 6."),
        ("", "value=7", "1. 7. 8."),
        ("reversed", "", "3. 2. 1."),
        ("type=a start=26", "", "z. aa. ab."),
        ("type=I start=3", "", "III. IV. V."),
        ("style='list-style: lower-roman inside'", "", "i. ii. iii."),
        ("style='list-style: none'", "", "- - -"),
        ("", "hidden", "1. 2."),
        ("", "style='text-decoration: line-through'", "1. 3."),
    ],
)
def test_a_list_is_numbered_as_it_shows(attributes, second, labels):
    stored = lines(f"<ol {attributes}><li>One<li {second}>Two<li>Three</ol>")
    assert " ".join(line.split()[0] for line in stored) == labels


def test_numbers_and_words_that_a_stylesheet_adds_are_read():
    css = """ol {counter-reset: item; list-style: none}
    li::before {counter-increment: item; content: counters(item, ".")}
    .price::before {content: "$"} .price::after {content: " a " attr(data-per)} p::after {content: "\\f101"}"""
    page = "<ol><li>Term<li>Fees<ol><li>Due<li>Late</ol><li>Law</ol><p><a class=price data-per=year>40</a></p>"
    assert lines(page, css) == [*("1 Term", "2 Fees", "  2.1 Due", "  2.2 Late", "3 Law", "$40 a year")]


@pytest.mark.parametrize(
    ("markup", "stored"),
    [
        ("It is $250<sup>1</sup> a year.", "It is $250 a year."),
        ("It is <b>$250</b><sup><a href='#n'>2</a></sup>.", "It is $250."),
        ("It is $250<a href='#n'><sup>2</sup></a>.", "It is $250."),
        ("It is $250<span style='vertical-align: super'>2</span>.", "It is $250."),
        ("It is $250¹ for 10² m².", "It is $250 for 10² m²."),
        ("Up 5%<sup>2,3</sup> in 2019<sup>4</sup> in 30 days<sup>a</sup>.<sup>[5]</sup>", "Up 5% in 2019 in 30 days."),
        ("It has 250<sup>1</sup> seats.", "It has 250 seats."),
        ("10<sup>2</sup>, 2<sup>32</sup>, 2<sup>n</sup>, 10<sup>−3</sup>", "10^2, 2^32, 2^n, 10^−3"),
        ("40 m<sup>2</sup>, 5cm<sup>3</sup>, (a+b)<sup>2</sup>", "40 m^2, 5cm^3, (a+b)^2"),
        ("The 1<sup>st</sup> Acme<sup>®</sup> is $19<sup>99</sup>.", "The 1st Acme® is $19.99."),
        ("Add 1<sup>1</sup>/<sub>2</sub> cups.", "Add 1 1/2 cups."),
        ("<math><msup><mn>10</mn><mn>2</mn></msup><annotation>10^{2}</annotation></math>", "10^2"),
    ],
)
def test_a_footnotes_mark_is_no_text_but_an_exponent_is(markup, stored):
    assert lines(f"<p>{markup}</p>") == [stored]


def test_a_footnote_tells_its_mark_from_an_exponent():
    assert said("html", "<p>It seats 40<sup>2</sup>.</p><p><sup>2</sup>30 in winter.</p>") == [
        *("It seats 40.", "30 in winter.")
    ]


@pytest.mark.parametrize(
    "code",
    [
        "<pre><code>if a:\n    b()\n</code></pre>",
        "<pre><div>if a:</div><div>    b()</div></pre>",
        "<pre><span class=linenos>1</span>if a:\n<span class=linenos>2</span>    b()</pre>",
        "<table><tr><td class=linenos><pre>1\n2</pre><td><pre>if a:\n    b()</pre></table>",
        "<div style='white-space: pre'>if a:\n    b()</div>",
        "<p><code>if a:<br>&nbsp;&nbsp;&nbsp;&nbsp;b()</code></p>",
    ],
)
def test_code_keeps_its_lines(code):
    outline = read(code)
    assert (outline.text, [block.kind for block in outline.blocks]) == ("if a:\n    b()", ["code"])


@pytest.mark.parametrize(
    ("markup", "stored"),
    [
        ("<div style='display: flex'><span>Seats</span><span>12</span></div>", ["Seats 12"]),
        ("<div style='display: flex'><div>Seats</div><div>12</div></div>", ["Seats 12"]),
        ("<span style='display: block'>Room 1</span><span>2 seats</span>", ["Room 1", "2 seats"]),
        ("<p style='white-space: pre-line'>Room 1\n2 seats</p>", ["Room 1", "2 seats"]),
        ("<p>$250<sup>1</sup>5 seats<span style='margin-left: 8px'>New</span>", ["$250 5 seats New"]),
        ("<div style='display: grid; grid-template-columns: 1fr 2fr'><p>Seats<p>12<p>Rooms<p>3</div>",
         ["Seats 12", "Rooms 3"]),
        ("<div role=table><div role=row><b role=cell>Oslo</b><b role=cell>12</b></div></div>", ["| Oslo | 12 |"]),
        ("<table><tr><td>Steps<td><ol start=3><li>Sign<li>Pay</ol></table>", ["| Steps | 3. Sign; 4. Pay |"]),
        ("<p>Seen.</p><video>No video.</video><iframe>No frames.</iframe>", ["Seen."]),
        ("<p>Seen.</p></body></html><p>Added.</p>", ["Seen.", "Added."]),
        ("<p>One\x0b<b hidden>x</b>two&#8;.</p>", ["One two ."]),
        ("<svg><title>Icon</title><text>Sales 40%</text></svg>", ["Sales 40%"]),
        ("<table><tr><th>Plan<th>SSO<th>Fee<tr><td>Pro<td><img alt=Included><td>9</table>",
         ["| Plan | SSO | Fee |", "| Pro | Included | 9 |"]),
    ],
)  # fmt: skip
def test_lines_and_words_are_those_that_show(markup, stored):
    assert lines(markup) == stored


def test_a_plain_document_keeps_its_footer_and_its_side_notes():
    contents = "".join(f'<li><a href="#s{n}">Part {n}</a>' for n in range(12))
    page = f"<ul>{contents}</ul><main>{PROSE}</main><aside>Dogs are welcome.</aside><footer>VAT no. 123</footer>"
    assert lines(page)[-2:] == ["Dogs are welcome.", "VAT no. 123"]


def test_a_site_keeps_every_article_and_none_of_its_surroundings():
    page = f"""{MENU}<div><p>We are closed on 1 May.</p></div><main><article>{PROSE}</article>
    <article><h2>Fees</h2><div>Setup: $90</div><label><input type=checkbox> Audited</label></article>
    <div class="comments"><p>I heard that it is free.</p></div></main><main><p>Returns take 9 days.</p></main>
    <aside><p>Buy our book for $5.</p></aside><footer><p>Copyright 2020.</p></footer>"""
    stored = [line for line in lines(page) if not line.startswith("Paragraph")]
    assert stored == ["We are closed on 1 May.", "Fees", "Setup: $90", "☐ Audited", "Returns take 9 days."]


@pytest.mark.parametrize(
    ("head", "encoding", "words"),
    [
        ('<meta http-equiv="Content-Type" content="text/html; charset=ISO-8859-2">', "iso8859-2", "Świnoujście"),
        ('<?xml version="1.0" encoding="koi8-r"?><title/>', "koi8-r", "Омск"),
        ("<!-- <meta charset=koi8-r> --><meta charset=iso-8859-1>", "cp1252", "5 €"),
        ("<meta charset=windows-874>", "cp874", "กรุงเทพ"),
        ("<meta charset=windows-1250>", "utf-8", "Łódź"),
        ("<meta charset=utf-16>", "utf-8", "Łódź"),
    ],
)
def test_a_declared_encoding_is_used(head, encoding, words):
    outline = read_document("html", f"{head}<p>In {words}.</p>".encode(encoding))
    assert (outline.text, outline.warnings) == (f"In {words}.", [])


def test_an_encoding_is_declared_or_named_or_else_guessed_with_a_warning():
    declared = (DATA / "faults/declared-cp1250.html").read_bytes()
    assert said("html", declared) == ["The warehouse is in Łódź."]
    unknown = declared.replace(b"windows-1250", b"x-own")
    assert read_document("html", unknown, Reading(encoding="cp1250")).text == "The warehouse is in Łódź."
    assert "read as" in read_document("html", unknown).warnings[0]


def test_a_book_is_read_with_its_stylesheets_and_encodings():
    chapter = """<?xml version="1.0" encoding="iso-8859-2"?><html><head><link rel="stylesheet" href="../css/a.css"/>
    <link rel="stylesheet" href="lost.css"/></head><body><p class="key">Answer: 7.</p><ol class="r"><li>Świt
    costs $5<a epub:type="noteref" href="n.xhtml#n">1</a>.</li></ol></body></html>"""
    item = '<item id="a" href="text/a.xhtml" media-type="application/xhtml+xml"/>'
    files = {
        "META-INF/container.xml": '<container><rootfile full-path="p.opf"/></container>',
        "p.opf": f'<package>{item}<itemref idref="a"/></package>',
        "text/a.xhtml": chapter.encode("iso8859-2"),
        "css/a.css": '@import url("b.css"); .r {list-style-type: lower-roman}',
        "css/b.css": '@import "a.css"; p.key {display: none}',
    }
    outline = read_document("epub", zipped(files))
    assert (outline.text, outline.warnings) == ("i. Świt costs $5.", HIDDEN)
