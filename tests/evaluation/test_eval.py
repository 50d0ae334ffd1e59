"""`citewell eval`: reading labels, judging answers, and the report."""

import json
from pathlib import Path

import pytest
from conftest import EXAMPLES, cli, workbook
from loopback import Http, grading, writing

from citewell import CitewellError
from citewell.evaluation.keys import Points, Spans, Typed
from citewell.evaluation.labels import read_labels
from citewell.evaluation.results import share_of
from citewell.sheets.form import Overrides

NOTICE, CUP = "How long is the notice period?", "Who won the cup?"
LABELS = f"Question,Answer\n{NOTICE},30 days\n{CUP},\nWhat does the Pro plan cost?,$99\n"


def saved(name, content):
    Path(name).write_text(content if isinstance(content, str) else "\n".join(map(json.dumps, content)), "utf-8")
    return Path(name)


def outcomes(report):
    return [(each.outcome, each.cause) for each in report.results]


def test_it_counts_the_wrong_share_and_the_coverage_and_stores_nothing(examples):
    before = len(examples.history())
    report = examples.evaluate(saved("labels.csv", LABELS))
    assert [each.outcome for each in report.results] == ["right", "rightly_refused", "wrong"]
    assert (report.wrong_share.count, report.wrong_share.of, report.coverage.value) == (1, 2, 0.5)
    assert report.wrong_share.low < 0.5 < report.wrong_share.high
    assert report.by_kind["fact"].questions == 3
    assert (report.curve[-1].given, report.calibrated, report.report) == (2, False, None)
    assert len(examples.history()) == before


def test_the_interval_is_wilsons():
    share = share_of(5, 50)
    assert (round(share.low, 4), round(share.high, 4)) == (0.0435, 0.2136)
    assert share_of(0, 0).value is None


def test_each_miss_names_what_lost_it(examples):
    rows = [
        {"question": NOTICE, "answers": ["seventeen fortnights"]},
        {"question": NOTICE, "kind": "fact", "points": [["90"]], "evidence": [{"quote": "notice period is 30 days"}]},
        {"question": NOTICE, "answers": []},
        {"question": NOTICE, "kind": "fact", "answerable": None},
    ]
    report = examples.evaluate(saved("labels.jsonl", rows))
    assert outcomes(report) == [("wrong", "retrieval"), ("wrong", "reading"), ("wrong", "gate"), ("arguable", None)]
    assert (report.questions, report.misses) == (3, {"retrieval": 1, "reading": 1, "gate": 1})
    strict = examples.evaluate(saved("one.csv", f"Question,Answer\n{NOTICE},30 days"), max_error=1e-6)
    assert outcomes(strict) == [("refused", "gate")]


@pytest.mark.parametrize("max_error", [0.02, 0.3])
def test_it_reports_what_ask_gives(examples, max_error):
    asked = [NOTICE, "Who reviews access rights?", "how long do refnds take", "Can I get a refund after 60 days?"]
    report = examples.evaluate(
        saved("l.jsonl", [{"question": q, "answers": ["x"]} for q in asked]), max_error=max_error
    )
    answers = [examples.ask(question, max_error=max_error) for question in asked]
    assert [(each.text, each.score) for each in report.results] == [(each.text, each.score) for each in answers]


def test_an_approved_answer_does_not_answer_its_own_question(knowing):
    cw = knowing({"terms.txt": "The notice period is 30 days."})
    cw.approve(saved("labels.csv", f"Question,Answer\n{CUP},Brazil\n"))
    assert cw.ask(CUP).text == "Brazil"
    assert outcomes(cw.evaluate("labels.csv")) == [("refused", "unknown")]


def test_a_question_about_one_document_is_asked_of_that_alone(knowing):
    cw = knowing({"a.txt": "The notice period is 30 days.", "b[1].txt": "The notice period is 60 days."})
    rows = [{"question": NOTICE, "answers": ["60"], "doc": "b[1].txt", "paragraphs": [0]}]
    assert outcomes(cw.evaluate(saved("labels.jsonl", rows))) == [("right", None)]
    with pytest.raises(CitewellError, match=r"c\.txt, which is not in the collection"):
        cw.evaluate(saved("labels.jsonl", [rows[0] | {"doc": "c.txt"}]))


def test_rows_are_asked_as_faq_asks_them(knowing):
    cw = knowing({"policy.txt": "We test our backups every quarter."})
    labels = saved("key.csv", 'Question,Answer\nDo you test your backups?,Yes\n"If so, how often?",every quarter\n')
    report = cw.evaluate(labels, as_rows=True)
    assert outcomes(report) == [("right", None)] * 2
    assert (report.always_yes.count, report.always_yes.of) == (0, 1)


def test_a_writer_is_called_once_for_a_question_and_its_failure_is_no_refusal(opened, server):
    server.script(Grading=grading("notice period"), Writing=writing("The notice period is 30 days."))
    cw, labels = opened(), saved("labels.csv", f"Question,Answer\n{NOTICE},30 days")
    assert outcomes(cw.evaluate(labels)) == [("right", None)]
    assert server.decisions == ["Grading", "Writing", "Judging"]
    assert outcomes(cw.evaluate(labels, max_error=1e-6)) == [("refused", "gate")]
    server.script(Grading=Http(401))
    with pytest.raises(CitewellError, match="GROQ_API_KEY"):
        cw.evaluate(labels)


@pytest.mark.parametrize(
    ("key", "text", "is_right"),
    [
        (Spans(["the 10th century"]), "In the 10th century, they say.", True),
        (Spans(["France"]), "Normandy", False),
        (Spans(["France"]), "France " + "and so on " * 14, False),
        (Points([["VPN", "tunnel"], ["bastion"], ["MFA"]], is_fact=False), "A tunnel and mfa.", True),
        (Points([["VPN"], ["bastion"]], is_fact=False), "VPNs and a bastion", False),
        (Typed(["30 days"]), "The notice period is thirty days.", True),
        (Typed(["Staff must give 30 days of notice, in writing."]), "30 days", True),
        (Typed(["30 days"]), "60 days", False),
        (Typed(["30 days"]), "30 months", False),
        (Typed(["10GB"]), "10 GB", True),
        (Typed(["24.00"]), "$24 per user", True),
        (Typed(["4h"]), "four hours", True),
        (Typed(["€9"]), "$9", False),
        (Typed(["1,000"]), "1000 euros", True),
        (Typed(["The Security Officer"]), "The Privacy Officer", False),
        (Typed(["Refunds are not given"]), "Refunds are given.", False),
        (Typed(["Ann, Bo, Cy and Di"]), "Ann", False),
        (Typed(["30 days"], rejected="up to 30 days"), "up to 30 days", False),
    ],
)
def test_what_counts_as_right(key, text, is_right):
    assert key.accepts(text, None) is is_right


def test_labels_read_the_same_however_they_were_saved():
    rows = [["Question", "Answer"], [NOTICE, "30 days | one month"], [CUP, "n/a"], ["Is parking free?", "no"]]
    files = [
        saved("plain.csv", "\n".join(map(",".join, rows))),
        saved(
            "titled.csv", "\ufeffOur labels\n\n" + "\r\n\r\n".join(map(";".join, [["QUESTION", "answer"], *rows[1:]]))
        ),
        saved("expected.tsv", "\n".join(map("\t".join, [["question", "expected"], *rows[1:]]))),
        saved("list.json", json.dumps([{"Question": q, "Answer": a} for q, a in rows[1:]])),
        Path(workbook(rows)),
    ]
    read = [[(label.question, label.key) for label in read_labels(file, Overrides())[0]] for file in files]
    assert read == [read[0]] * len(files)
    assert [key and key.accepts("One month", "no") for _, key in read[0]] == [True, None, True]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("blank.csv", f"Question,Answer\n{NOTICE},\n", "no answers"),
        ("keyless.jsonl", [{"question": NOTICE, "answerable": True}], "item 1 has no key"),
        ("typed.jsonl", [{"question": NOTICE, "answers": []}, {"question": CUP, "answers": 3}], '"answers" of item 2'),
        ("empty.jsonl", [{"id": "q7", "question": " ", "answers": []}], "q7.*empty"),
        ("broken.jsonl", '{"question": ', "not valid JSON"),
        ("later.jsonl", '{"question": "Why?"}\n\n{"question": "How?"}\n{"question": ', "line 4 is not valid JSON"),
        ("labels.png", "", "not a JSON"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(examples, name, content, cause):
    with pytest.raises(CitewellError, match=cause):
        examples.evaluate(saved(name, content))


@pytest.mark.slow
def test_the_command_writes_one_page_in_which_text_stays_text():
    labels = saved("labels.csv", LABELS.replace("$99", "<script>alert(1)</script>"))
    result = cli("eval", labels, "--docs", EXAMPLES)
    assert result.exit_code == 0
    assert "50.0% (1 of 2" in result.stdout
    page = Path("outputs/eval.html").read_text("utf-8")
    assert (page.count("<svg"), "<script" in page, "&lt;script&gt;" in page, "http" in page.replace("http-", "")) == (
        2,
        False,
        True,
        False,
    )
    assert cli("eval", labels, "--docs", EXAMPLES, "-o", labels).exit_code == 2


@pytest.mark.parametrize(("flags", "code"), [("0.5", 0), ("49%", 1), ("0.5 --max-error 0.000001", 1), ("50", 2)])
def test_fail_above_is_a_gate_that_fails_when_nothing_was_answered(examples, flags, code):
    home, labels = examples._engine.settings.home, saved("labels.csv", LABELS)
    result = cli("eval", labels, "--home", home, "--json", "--fail-above", *flags.split())
    assert result.exit_code == code
    assert code == 2 or json.loads(result.stdout)["questions"] == 3


@pytest.mark.parametrize("header", ["ground_truth", "Expected-Answer", "Right answer"])
def test_the_key_is_not_taken_from_a_column_of_given_answers(header):
    labels, notes = read_labels(saved("both.csv", f"question,answer,{header}\n{NOTICE},1,2\n"), Overrides())
    assert (labels[0].expected, "read from the column" in notes[-1]) == ("2", True)


def test_a_doubtful_label_is_pointed_out(examples):
    Path("loose.jsonl").write_text(json.dumps({"question": NOTICE, "answers": ["60 days"]}))
    assert "1 answer with another figure" in examples.evaluate("loose.jsonl").warnings[-1]
    assert examples.evaluate(saved("odd.csv", f"Question,Answer\n{NOTICE},720 hours\n")).misses == {"unknown": 1}


def test_rows_that_were_not_taken_for_questions_are_named(tmp_path):
    (path := tmp_path / "labels.json").write_text('[{"Question": "Why?", "Answer": "So.", "more": ["How?"]}]')
    (note,) = read_labels(path, Overrides())[1]
    assert "the questions inside more" in note
