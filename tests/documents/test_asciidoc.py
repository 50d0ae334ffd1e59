"""AsciiDoc, as Asciidoctor shows it."""

import pytest
from samples import place_of, said

from citewell.documents.dispatch import read_document
from citewell.errors import DocumentError


def read(text):
    return read_document("asciidoc", text.encode())


def lines(text):
    return [line for line in read(text).text.split("\n") if line]


GUIDE = """\
= Guide
:product: Parcel

== Limits

{product} listens on one port.footnote:[The port
is fixed.] Ask *the
// a comment
desk* first. Backups run
ifdef::cloud[]
in the cloud and
endif::[]
at night. Restores take an hour.

.Prices
[cols="2,1,1",options="header"]
|===
|Plan |Seats |Fee

|Starter
|5
.2+|$10

|Pro
a|* 50 named
* 10 guests

|Free 2+|None
|===

. Write this:
+
[source,python]
----
def start():  # <1>
ifdef::cloud[]
    connect()
endif::[]
    if ready:

        serve("{product}")
----
. Run it.
"""


@pytest.mark.parametrize("words", ["The port", "Ask", "Backups", "Restores", "Starter", "Pro ", "50 named", "serve("])
def test_text_is_cited_by_the_line_that_it_stands_on(words):
    outline = read(GUIDE)
    assert words.strip() in GUIDE.split("\n")[outline.place(outline.text.index(words)).line - 1]


def test_tables_code_and_footnotes_are_as_they_show():
    statements = said("asciidoc", GUIDE)
    assert statements[:3] == ["Parcel listens on one port.", "Ask the desk first.", "Backups run at night."]
    assert "Plan: Pro, Seats: 50 named; 10 guests, Fee: $10." in statements
    assert "Plan: Free, Seats: None, Fee: None." in statements
    assert read(GUIDE).text.endswith('def start():\n    if ready:\n\n        serve("{product}")\n2. Run it.')
    assert place_of("asciidoc", GUIDE, "Starter") == {"section": "Guide > Limits > Prices", "line": 20}


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        (
            "*Bold*, _thin_, `max_user_count` and 2 * 3 * 4, C++ or C++.",
            ["Bold, thin, max_user_count and 2 * 3 * 4, C++ or C++."],
        ),
        ("Use `+*.{ext}+`, \\*this* and 10^2^.", ["Use *.{ext}, *this* and 10^2."]),
        ("It costs [.line-through]#$20# $15^1^.", ["It costs $15."]),
        ("See https://example.org/a_b_[the site^] or link:a.pdf[a file,window=_blank].", ["See the site or a file."]),
        (
            "See <<fees>>, <<fees,here>>, xref:a.adoc[there].\n\n[#fees]\n== Our fees",
            ["See Our fees, here, there.", "Our fees"],
        ),
        ("Press kbd:[Ctrl+S] in menu:File[Save](((saving))).", ["Press Ctrl+S in File > Save."]),
        (":a: one \\\n  two\n:b: {a}{nbsp}three\n\n{b} {unknown}\n\n:b!:\n\n{b}", ["one two three {unknown}", "{b}"]),
        ("* [ ] Audited\n* [x] Insured\n** [*] Fire", ["- ☐ Audited", "- ☑ Insured", "  - ☑ Fire"]),
        ("[start=4]\n. Mix\n.. Slowly\n. Bake", ["4. Mix", "  a. Slowly", "5. Bake"]),
        ("Shard::\nSlice::\n  A part.\nPort:: 80", ["- Shard, Slice:", "A part.", "- Port:", "80"]),
        ("WARNING: It is hot.\n\n[TIP]\n====\nWait.\n====", ["Warning: It is hot.", "Tip: Wait."]),
        ("Run:\n\n  make\n    all", ["Run:", "make", "  all"]),
        (':v: 2\n\n[source,subs="+attributes"]\n----\nget {v}\n// kept\n----', ["get 2", "// kept"]),
        ("Fees\n----\n\nPay.\n\nLate\n~~~~\nPay more.", ["Fees", "Pay.", "Late", "Pay more."]),
        (":sectnums:\n\n== Fees\n\n=== Late\n\nPay.", ["1. Fees", "1.1. Late", "Pay."]),
        (',===\nCity,Staff\n\n"Lyon, France",7\n,===', ["| City | Staff |", "| Lyon, France | 7 |"]),
        ("|===\n|Plan |SSO\n\n|Pro |icon:check[]\n|===", ["| Plan | SSO |", "| Pro | ☑ |"]),
        ("////\nOld.\n////\n// Older.\n[comment]\nOldest.\n\nimage::a.png[Alt]\n\nNew.", ["New."]),
        (":v: 3\n\nifeval::[{v} > 10]\nHigh.\nendif::[]\nifndef::x[Low.]", ["Low."]),
        (
            ":a:\n\nifdef::a+b[]\nifdef::a[]\nBoth.\nendif::[]\nStill.\nendif::[]\nifdef::a,b[]\nAny.\nendif::[]",
            ["Any."],
        ),
    ],
)
def test_markup_shows_as_in_asciidoctor(typed, shown):
    assert lines(typed) == shown


def test_what_is_left_out_is_named(tmp_path):
    (other := tmp_path / "other.adoc").write_text("A secret.")
    outline = read(f"Own.\n\ninclude::{other}[]\n\nifdef::internal[]\nThe margin.\nendif::[]\n\n////\nThe rest.")
    assert outline.text == "Own."
    for warning, words in zip(outline.warnings, ["includes was not read", "at line 5", "never closed"], strict=True):
        assert words in warning


def test_attributes_cannot_blow_a_file_up():
    with pytest.raises(DocumentError, match="attributes fill in more than"):
        read(":a: xxxx\n" + ":a: {a}{a}{a}\n" * 40 + "{a}" * 5_000)
