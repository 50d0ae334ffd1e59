import pytest
from conftest import pdf
from hypothesis import given
from hypothesis import strategies as st

from citewell.documents.dispatch import read_document
from citewell.documents.excerpt import Excerpt
from citewell.documents.lexicon import defined_acronyms
from citewell.documents.passages import cut_passages
from citewell.errors import DocumentError
from citewell.language.words import sentence_spans
from citewell.store.index import matches


def passages(content, format_name="markdown"):
    outline = read_document(format_name, content.encode() if isinstance(content, str) else content)
    return [Excerpt(outline, "file", *span) for span in cut_passages(outline)]


def statement(content, word, format_name="markdown"):
    statements = (found for passage in passages(content, format_name) for found in passage.statements())
    return next(found for found in statements if word in found.outline.text[found.start : found.end])


def section(excerpt):
    return excerpt.outline.place(excerpt.start).section


def test_a_passage_knows_its_heading_path():
    found = passages("# Handbook\n\n## Leave\n\nTake it.\n\nPay\n---\n\nEarn it.\n\n**Bonus**\n\nMaybe.")
    assert [section(passage) for passage in found] == ["Handbook > Leave", "Handbook > Pay", "Handbook > Pay > Bonus"]


def test_a_no_break_space_after_a_marker_is_a_space():
    assert [section(passage) for passage in passages("#\xa0Pay\xa0day\n\nIt is Friday.")] == ["Pay day"]


def test_a_comment_in_a_code_fence_is_no_heading():
    assert [section(passage) for passage in passages("# Setup\n\n```sh\n# install\nmake\n```\n\nDone.")] == ["Setup"]


def test_plain_text_headings_are_recognised_but_a_short_fact_is_kept():
    found = passages("STAFF RULES\n\nNotice Period\n\nRefunds take 14 days\n\nAsk first.", "text")
    assert [(section(p), p.text) for p in found] == [
        ("STAFF RULES > Notice Period", "Refunds take 14 days\n\nAsk first.")
    ]


def test_a_heading_with_nothing_under_it_stays_searchable():
    assert "Closed on Friday" in passages("# Closed on Friday")[0].text


@pytest.mark.parametrize("marker", ["- ", "* ", "  * ", "      - ", "\t• ", "1. ", "1) ", "(a) "])
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("format_name", ["markdown", "text"])
def test_an_item_keeps_its_lead_in_however_it_is_marked(marker, gap, format_name):
    content = f"Staff must not:{gap}{marker}smoke\n{marker}gamble\n"
    assert statement(content, "gamble", format_name).plain == "Staff must not: gamble"


def test_irregular_nesting_follows_the_look_of_the_list():
    content = "1. Never share:\n  1. passwords\n   2. badges\n2. Always lock:\n- doors\n3. Be kind."
    assert statement(content, "badges").plain == "Never share: badges"
    assert statement(content, "doors").plain == "Always lock: doors"
    assert statement(content, "kind").plain == "Be kind."


def test_another_kind_of_marker_ends_the_lead_in():
    assert statement("The tenant must:\n(a) clean;\n(b) air.\n\n4. Smoking is banned.", "Smoking").lead_ins == []


def test_struck_text_is_not_read():
    assert passages("The limit is ~~10 MB~~ 50 MB.")[0].plain == "The limit is 50 MB."


def test_every_passage_of_a_long_list_has_the_lead_in():
    found = passages("Never bring:\n\n" + "".join(f"- dangerous article number {n} of the list\n" for n in range(80)))
    assert len(found) > 3
    assert all(passage.text.startswith("Never bring:") for passage in found)


def test_a_wrapped_number_starts_no_list():
    content = "The number of days that an employee has in which to make a claim is\n30. Late claims fail."
    assert statement(content, "30", "text").plain.endswith("to make a claim is 30.")


def test_a_table_row_is_read_with_its_headers():
    content = "| Plan | Seats | Price |\n|--|--|--|\n| Free | | $0 |\n| Pro | 9 | $5 |"
    assert statement(content, "Pro").plain == "Plan: Pro, Seats: 9, Price: $5."
    assert statement(content, "Free").plain == "Plan: Free, Price: $0."


def test_markup_is_hidden_from_the_models_and_kept_in_the_text():
    (passage,) = passages("See **the [form](http://x.example/a_(b))** for `snake_case`, 2 * 3.")
    assert passage.plain == "See the form for snake_case, 2 * 3."
    assert "**" in passage.text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_give_the_same_text(encoding, newline):
    text = "# Café\n\nThe fee is €5 – it’s payable at the café on arrival.\n"
    assert read_document("markdown", text.replace("\n", newline).encode(encoding)).text == text


def test_a_pdf_gives_pages_headings_and_whole_sentences():
    wrapped = "The notice period that applies to every permanent employee of the company " * 2 + "is 30 days."
    data = pdf(["# Joining", "Welcome aboard, and enjoy the work."], ["# Leaving", wrapped, "Return your badge."])
    found = statement(data, "30 days", "pdf")
    assert found.plain == wrapped
    assert (found.outline.place(found.start).page, section(found)) == (2, "Leaving")


@pytest.mark.parametrize(
    ("data", "cause"),
    [(pdf(["Text."])[:300], "damaged"), (pdf(["Text."], password="x"), "password")],
    ids=["truncated", "encrypted"],
)
def test_an_unreadable_pdf_names_the_cause(data, cause):
    with pytest.raises(DocumentError, match=cause):
        read_document("pdf", data)


def test_sentences_do_not_end_at_abbreviations_or_numbers():
    text = 'Ask Dr. Lee, e.g. Monday. It costs $1.50. "Fine." 你好。再见'
    found = [text[start:end] for start, end in sentence_spans(text, 0, len(text))]
    assert found == ["Ask Dr. Lee, e.g. Monday.", "It costs $1.50.", '"Fine."', "你好。", "再见"]


def test_a_clauses_number_in_bold_is_no_sentence():
    text = "**4.3.** To send spam. Or worse."
    assert [text[slice(*span)] for span in sentence_spans(text, 0, len(text))] == [text[:22], "Or worse."]


def test_acronyms_are_found_where_they_are_defined():
    text = "Use multi-factor authentication (MFA) at the Office of Data Safety (ODS), on Mondays (UTC)."
    assert list(defined_acronyms(text)) == [("MFA", "multi-factor authentication"), ("ODS", "Office of Data Safety")]


PIECES = [
    "word",
    "Word.",
    "x" * 700,
    " ",
    "\n",
    "\n\n",
    "# ",
    "- ",
    "  1. ",
    ":",
    "|",
    "|-|",
    "```",
    "**",
    "> ",
    "---",
    "😀",
]


@given(st.lists(st.sampled_from(PIECES), max_size=40), st.sampled_from(["markdown", "text"]))
def test_passages_are_ordered_bounded_slices_of_any_text(pieces, format_name):
    position = 0
    for passage in passages("".join(pieces), format_name):
        assert position <= passage.start < passage.end <= passage.start + 1100
        position = passage.end
        plain, offsets = passage.plain_with_offsets
        assert len(plain) == len(offsets)
        assert all(passage.start <= found.start < found.end <= passage.end for found in passage.statements())


def test_a_glob_matches_a_name_as_macos_spells_it():
    assert matches("docs/cafe\u0301.md", "café*")
