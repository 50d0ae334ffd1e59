"""A filled CSV file differs from its input only in the cells that were filled."""

import codecs
import csv
import io
from pathlib import Path

import pytest
from conftest import DATA, cli
from forms import CITY, SELL, SSO, saved
from forms import known as known
from hypothesis import given
from hypothesis import strategies as st

from citewell import CitewellError
from citewell.sheets.delimited import read_delimited, write_delimited

pytestmark = pytest.mark.slow

POLISH = DATA / "faults" / "questions-cp1250.csv"
ADDRESS = "Łódź, ulica Świętokrzyska"


@pytest.mark.parametrize("encoding", [None, "windows-1250", "cp1251"])
def test_a_persons_own_answer_keeps_its_bytes_even_under_a_wrong_encoding(examples, encoding):
    report = examples.faq(POLISH, "out.csv", evidence=False, encoding=encoding)
    assert Path("out.csv").read_bytes() == POLISH.read_bytes().replace(b"?,\r\n", b"?,30 days\r\n")
    assert "read as Windows-125" in report.warnings[0]
    examples.faq(POLISH, "draft.csv", encoding=encoding)
    examples.faq("draft.csv", "customer.csv", evidence=False, encoding=encoding)
    assert Path("customer.csv").read_bytes() == Path("out.csv").read_bytes()


@pytest.mark.parametrize(
    ("encoding", "own"),
    [
        ("utf-8", "Łódź".encode()),
        ("cp1252", b"caf\xe9 \x81\x9d"),
        ("cp932", "ポイント".encode("cp932") + b"\x87\x90\xed\x40"),
        ("utf-16-le", "\u010a\u2c00".encode("utf-16-le")),
        ("utf-16-be", "Łódź".encode("utf-16-be")),
    ],
)
def test_quoting_line_ends_and_odd_bytes_stay(known, encoding, own):
    def file(answer):
        mark = "\ufeff" * encoding.startswith("utf")
        start = f'{mark}Question; "Answer"\r\n"Who are ""you""?";"one\r\ntwo\n'
        return start.encode(encoding) + own + f'"\n\r\n{SSO};{answer}'.encode(encoding)

    known.faq(saved("in.csv", file("")), "out.csv", evidence=False, encoding=encoding)
    assert Path("out.csv").read_bytes() == file("Yes. By SAML.")


@given(st.lists(st.text(' ,"\r\nał', max_size=6), min_size=1, max_size=4), st.text(' ,"\nał', max_size=6))
def test_any_cell_can_be_filled_beside_any_other(others, answer):
    csv.writer(text := io.StringIO()).writerows([["Question", "Answer"], [SSO, ""], *([SELL, each] for each in others)])
    before = text.getvalue().replace(", ", ",").encode()
    after = write_delimited(read_delimited(before, None), {(2, 2): answer}, {}, ())
    assert after.endswith(before.partition(b"?,")[2])
    assert read_delimited(after, None).lines[1] == [SSO, answer]


def test_an_answer_that_the_encoding_cannot_hold_is_left_out_and_named(known):
    content = f'Question,Answer\nWhere are you?,"{ADDRESS}"\n{CITY},\n'.encode("cp1250")
    report = known.faq(saved("in.csv", content), "out.csv", encoding="cp1250")
    rows = [*csv.reader(io.StringIO(Path("out.csv").read_text("cp1250")))]
    assert ([row[1] for row in rows[1:]], "In [U+6E0B][U+8C37]" in rows[2][4]) == ([ADDRESS, ""], True)
    assert (report.results[1].status, "In 渋谷" in report.results[1].remarks) == ("no_answer", True)
    assert (
        "Left blank in 1 row (row 3): the answer has letters that this file's encoding, cp1250, lacks"
        in report.warnings[1]
    )
    known.faq("in.csv", "out.xlsx", encoding="cp1250")
    assert [each.answer for each in known.preview("out.xlsx").questions] == [ADDRESS, "In 渋谷"]


def test_a_plain_file_that_gains_other_letters_tells_excel_so(known):
    known.faq(saved("in.csv", f"Question,Answer\n{CITY},\n"), "out.csv", evidence=False)
    assert Path("out.csv").read_bytes() == codecs.BOM_UTF8 + f"Question,Answer\n{CITY},In 渋谷\n".encode()


def test_the_commands_take_an_encoding_and_name_it(cw):
    assert "read as Windows-1250" in cli("faq", POLISH, "--dry-run", "--encoding", "windows-1250").stdout
    for command in "approve", "recheck":
        assert "read as Windows-1250" in cli(command, POLISH, "--encoding", "windows-1250").stdout
    assert cw.ask("Where is your head office?").text == ADDRESS
    listed = saved("list.txt", f"Where are you?\nA: {ADDRESS}\n".encode("cp852"))
    assert cw.preview(listed, encoding="cp852").questions[0].answer == ADDRESS
    with pytest.raises(CitewellError, match="is no encoding"):
        cw.preview(POLISH, encoding="polish")
