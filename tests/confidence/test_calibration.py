"""The error rate that a user chooses: its threshold, the calibration behind it, and the reviews behind that."""

import json
import random
from pathlib import Path

import pytest
from conftest import cells, cli, questions
from loopback import grading, writing
from scipy.stats import binom

from citewell import Citewell, CitewellError, assembly
from citewell.confidence.calibration import RISK, Calibration, Point, Rung, most_wrong, risk_curve
from citewell.confidence.thresholds import threshold_from
from citewell.models.cache import ModelSource
from citewell.settings import DEFAULT_MODELS, Pin

NOTICE = "How long is the notice period?"
PLANS = ["Amber", "Birch", "Cedar", "Delta", "Ember", "Fjord", "Grove", "Haven"]
PRICES = {f"What does the {plan} plan cost?": f"${11 + at}" for at, plan in enumerate(PLANS)}
FILES = {"plans.txt": "\n\n".join(f"The {plan} plan costs ${11 + at} a month." for at, plan in enumerate(PLANS))}
ASKED = next(iter(PRICES))
RATE = 0.4


def labels(prices=PRICES, name="labels.csv"):
    Path(name).write_text("\n".join(["Question,Answer", *map(",".join, prices.items())]), "utf-8")
    return name


@pytest.fixture
def plans(knowing):
    return knowing(FILES)


@pytest.mark.parametrize(("given", "rate"), [(0, 0.1), (21, 0.1), (22, 0.1), (300, 0.05), (20_000, 0.3), (9, 0.9)])
def test_the_bound_is_the_exact_binomial_one(given, rate):
    wrong = most_wrong(given, rate, 0.1)
    assert binom.cdf(wrong, given, rate) <= 0.1 < binom.cdf(wrong + 1, given, rate)


def test_a_stricter_threshold_gets_the_answer_that_healing_finds():
    ladders = [[Rung(0.6, False), Rung(0.9, True)], [Rung(0.7, False)], []]
    assert risk_curve(ladders) == [Point(0.9, 1, 0), Point(0.7, 2, 1), Point(0.6, 2, 2)]


@pytest.mark.parametrize(
    "wrong_above", [lambda threshold: 0.101, lambda threshold: (1 - threshold) / 2], ids=["flat", "rising"]
)
def test_a_threshold_that_does_not_hold_is_seldom_certified(wrong_above):
    draw, failures = random.Random(0), 0
    for _ in range(300):
        scores = [draw.random() for _ in range(300)]
        ladders = [[Rung(score, draw.random() > wrong_above(2 * score - 1))] for score in scores]
        point = Calibration(ladders, True).certified(0.1)
        failures += point is not None and wrong_above(point.threshold) > 0.1
    assert failures <= RISK * 300


def test_the_score_is_corrected_to_the_labels_and_keeps_its_order():
    overconfident = Calibration([[Rung(0.8 + at / 2000, at % 2 == 0)] for at in range(300)], True)
    assert 0.4 < overconfident.chance(0.8) < overconfident.chance(0.95) < 0.6


def test_reviews_that_people_picked_can_only_tighten_the_threshold():
    ladders = [[Rung(0.2, True)]] * 100
    assert threshold_from(Calibration(ladders, True), 0.1).passes("other", 0.2)
    assert not threshold_from(Calibration(ladders, False), 0.1).passes("other", 0.2)


@pytest.mark.parametrize("typed", ["5", "0", "1", "nan", "-0.1", "lots", "100%"])
def test_a_rate_that_is_no_share_is_refused(typed):
    result = cli("ask", NOTICE, "--max-error", typed)
    assert (result.exit_code, "between 0 and 1" in result.stderr) == (2, True)


def test_the_rate_reaches_ask_and_faq_and_each_answer_says_what_it_promises(plans, monkeypatch):
    assert "Check the quote: the error rate has not been" in cli("ask", ASKED, "--max-error", "5%").stdout
    assert "Check the quote" not in (refusal := cli("ask", ASKED, "--max-error", "0.000001").stdout)
    assert "I don't know" in refusal
    cli("faq", questions(ASKED), "-o", "out.xlsx")
    assert cells("out.xlsx", "Evidence and gaps")[-1][6].endswith("; check the quote")
    strict = json.loads(cli("faq", questions(ASKED), "--max-error", "0.000001", "--json").stdout)["results"][0]
    assert (strict["status"], strict["calibrated"]) == ("no_answer", False)
    monkeypatch.setenv("CITEWELL_MAX_ERROR", "0,2")
    assert json.loads(cli("ask", ASKED, "--json").stdout)["max_error"] == 0.2


def test_a_cell_has_a_score_and_meets_the_threshold(knowing):
    cw = knowing({"staff.csv": "Name,Extension\nAnn Lee,204\nBo Chen,305\n"})
    assert 0.5 < cw.ask("What is the extension of Bo Chen?").score < 1
    assert cw.ask("What is the extension of Bo Chen?", max_error=1e-6).status == "no_answer"


def is_uncalibrated(cw):
    answer = cw.ask(ASKED, max_error=RATE)
    return answer.status == "answered" and not answer.calibrated


def test_a_calibration_serves_its_own_collection_and_models_until_it_is_reset(plans, write):
    result = cli("calibrate", labels(), "--max-error", RATE, "--json")
    report = json.loads(result.stdout)
    assert (report["labels"], report["guaranteed"], report["wrong_share"]["count"]) == (8, True, 0)
    answer = plans.ask(ASKED, max_error=RATE)
    assert (answer.calibrated, answer.warnings, answer.score >= report["cut"]) == (True, [], True)
    assert "Calibrated on your documents for at most 40% wrong." in cli("ask", ASKED, "--max-error", RATE).stdout
    assert plans.faq(questions(ASKED), max_error=RATE).results[0].calibrated
    assert "figures flatter" in plans.evaluate(labels(), max_error=RATE).warnings[-1]

    unproven = plans.ask(ASKED, max_error=0.05)
    assert (unproven.calibrated, "do not show that 5% holds" in unproven.warnings[0]) == (False, True)
    with Citewell(collection="other") as other:
        other.ingest(write(FILES))
        assert is_uncalibrated(other)

    assert cli("calibrate", "--reset").exit_code == 0
    assert is_uncalibrated(plans)


def test_a_change_of_model_voids_it_and_a_writer_gets_its_own(plans, server):
    def price(data):
        plan = data["question"].split()[3]
        return writing(f"The {plan} plan costs {PRICES[data['question']]} a month.")(data)

    plans.calibrate(labels(), max_error=RATE)
    server.script(Grading=grading(), Writing=price)
    with Citewell(model="groq", max_error=RATE) as writer:
        void = writer.ask(ASKED)
        assert (void.calibrated, void.score, "calibrated with other models" in void.warnings[0]) == (False, None, True)
        assert writer.ask(ASKED, max_error=1e-6).reason == "unsupported"
        writer.calibrate(labels())
        assert (writer.ask(ASKED).calibrated, writer.ask(ASKED).score > 0.5) == (True, True)
    assert plans.ask(ASKED, max_error=RATE).calibrated


@pytest.mark.parametrize("change", ["revision", "code"])
def test_another_revision_or_other_code_voids_it_and_the_saved_rows(plans, monkeypatch, change):
    plans.calibrate(labels(), max_error=RATE)
    form = questions(ASKED, name="form.json")
    plans.faq(form, "first.json", max_error=RATE)
    assert "earlier run" in str(plans.faq(form, "second.json", max_error=RATE).warnings)
    if change == "code":
        monkeypatch.setattr(assembly, "answer_version", lambda _: "later")
    else:  # the reader is another, with the same files
        source = plans._engine.models.reader.encoder.source
        kept = source.folder
        monkeypatch.setitem(DEFAULT_MODELS, source.name, Pin(40 * "a", 1))
        folder = ModelSource.folder.fget
        monkeypatch.setattr(ModelSource, "folder", property(lambda each: kept if each == source else folder(each)))
    with Citewell(max_error=RATE) as later:
        answer, report = later.ask(ASKED), later.faq(form, "third.json")
        assert "Run citewell calibrate again." in [finding.fix for finding in later.doctor()]
    assert (answer.calibrated, "calibrate again" in answer.warnings[-1]) == (False, True)
    assert "earlier run" not in str(report.warnings)
    assert "calibrate again" in report.results[0].remarks


def test_labels_that_do_not_suffice_say_why_and_change_nothing(plans):
    result = cli("calibrate", labels())
    assert (result.exit_code, "there are 8. It needs at least" in result.stderr) == (1, True)
    half_wrong = {question: price if at % 4 else "$99" for at, (question, price) in enumerate(PRICES.items())}
    with pytest.raises(CitewellError, match=r"needs about \d+ like them"):
        plans.calibrate(labels(half_wrong), max_error=RATE)
    with pytest.raises(CitewellError, match="No threshold holds 40%"):
        plans.calibrate(labels(dict.fromkeys(PRICES, "$99")), max_error=RATE)
    Path("same.csv").write_text("Question,Answer\n" + f"{ASKED},$11\n" * 50, "utf-8")
    with pytest.raises(CitewellError, match="there are 1"):
        plans.calibrate("same.csv")
    assert is_uncalibrated(plans)


def test_approved_answers_calibrate_without_a_guarantee_and_never_answer_themselves(plans):
    plans.approve(labels(dict.fromkeys(PRICES, "$99")))
    with pytest.raises(CitewellError, match="No threshold holds"):
        plans.calibrate(max_error=RATE)
    plans.approve(labels())
    report = plans.calibrate(max_error=RATE)
    assert (report.labels, report.guaranteed, "--sample" in report.warnings[0]) == (8, False, True)
    assert "not drawn at random" in plans.ask(NOTICE, max_error=RATE).warnings[0]


def test_a_sample_is_reviewed_in_the_terminal_over_two_sittings(plans):
    assert "Ask some first" in cli("calibrate", "--sample", 8).stderr
    for question in [*PRICES, ASKED]:
        plans.ask(question)
    first = cli("calibrate", "--sample", 8, "--max-error", RATE, typed="what\ny\nY\nq\n")
    assert (first.exit_code, "reviews are saved" in first.stderr, len(plans.sample(8))) == (0, True, 6)
    second = cli("calibrate", "--sample", 8, "--max-error", RATE, typed="y\n" * 6)
    assert "on 8 labels" in second.stdout
    assert "With 90% confidence" in second.stdout
    assert plans.ask(ASKED, max_error=RATE).warnings == []


def test_a_wrong_mark_and_a_question_passed_over_both_count_as_wrong(plans):
    for question in PRICES:
        plans.ask(question)
    _skipped, wrong, *rest, _waiting = plans.sample(8)
    plans.review(wrong.id, False, "$99")
    for entry in rest:
        plans.review(entry.id, True)
    report = plans.calibrate(max_error=0.9)
    assert report.labels == 7
    assert [warning.partition(",")[0] for warning in report.warnings[1:]] == [
        "Passed over in the sample",
        "Not yet reviewed",
    ]
    assert report.warnings[0].startswith("These labels also set the threshold for the default rate of 10%.")
    assert sorted(ladder[0][1] for ladder in plans._engine.calibrations.load()[0]) == [False] * 2 + [True] * 5


def test_a_review_can_be_changed_and_taken_back(plans):
    answer = plans.ask(ASKED)
    assert plans.review(answer.id, False, " $12 ").correction == "$12"
    assert plans.review(answer.id, None).right is None
    with pytest.raises(CitewellError, match="Only a wrong answer"):
        plans.review(answer.id, True, "$12")
    with pytest.raises(CitewellError, match="no answer with that id"):
        plans.review("nothing", True)
