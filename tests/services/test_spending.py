"""A run says how many calls it made to chat models, and how many tokens they took."""

import json
from pathlib import Path

import pytest
from conftest import cli

from citewell.cli.options import Flags
from citewell.services.provider import Reply
from citewell.services.spending import count

QUESTION = "How long is the notice period?"


@pytest.fixture
def run(write):
    folder = write({"terms.txt": "The notice period is 30 days."})
    rows = [f"How long is the notice period of team {n}?,30 days" for n in range(12)]
    Path("labels.csv").write_text("\n".join(["Question,Answer", *rows]))
    Path("form.csv").write_text(f"Question,Answer\n{QUESTION},\n")
    arguments = {
        "ask": [QUESTION],
        "chat": [],
        "explain": [QUESTION],
        "faq": ["form.csv"],
        "eval": ["labels.csv", "--limit", "2"],
        "calibrate": ["labels.csv", "--max-error", "0.5"],
    }
    return lambda command, *more: cli(command, *arguments[command], "--docs", folder, *more, typed=f"{QUESTION}\n" * 2)


def usage_of(calls):
    return {"calls": calls, "input_tokens": 100 * calls, "output_tokens": 20 * calls}


@pytest.mark.parametrize("command", ["ask", "chat", "explain", "faq", "eval", "calibrate"])
def test_each_command_ends_with_its_calls_and_tokens(server, run, command):
    result = run(command, "--model", "gemini")
    calls = len(server.decisions)
    last = [line for line in result.stderr.splitlines() if not line.startswith("Error:")][-1]
    assert last.startswith(f"In all: {calls} call")
    assert last.endswith(f"to chat models, {100 * calls:,} tokens in and {20 * calls:,} out.")
    assert "In all" not in result.stdout


@pytest.mark.parametrize("command", ["ask", "explain", "faq", "eval"])
def test_the_totals_are_in_the_json_even_of_a_quiet_run(server, run, command):
    result = run(command, "--model", "gemini", "--json", "--quiet")
    assert server.decisions
    assert json.loads(result.stdout)["usage"] == usage_of(len(server.decisions))
    assert "In all" not in result.stderr


def test_rows_from_an_earlier_run_cost_nothing(server, run):
    run("faq", "--model", "gemini", "-o", "first.csv")
    again = run("faq", "--model", "gemini", "-o", "second.csv", "--json")
    assert json.loads(again.stdout)["usage"] == usage_of(0)


@pytest.mark.slow
def test_the_local_models_cost_nothing(run):
    endings = "now", "here", "today", "then", "exactly", "in all", "in days", "again", "please", "normally"
    rows = [f"{QUESTION[:-1]} {ending}?,30 days" for ending in endings]
    Path("labels.csv").write_text("\n".join(["Question,Answer", *rows]))
    result = run("calibrate", "--json")
    assert (json.loads(result.stdout)["usage"], "In all" in result.stderr) == (usage_of(0), False)


def test_a_run_that_fails_still_reports_what_it_spent(capsys):
    with pytest.raises(RuntimeError), Flags().opened():
        count(Reply("", False, 1000, 20))
        count(Reply("", True, 500, 512))
        raise RuntimeError
    assert capsys.readouterr().err == "In all: 2 calls to chat models, 1,500 tokens in and 532 out.\n"
