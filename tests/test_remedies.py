"""No message that can reach the web app names a flag, a variable or a command there."""

import ast
import re
from pathlib import Path

import pytest
from browsing import FOR_A_TERMINAL

import citewell
from citewell import remedies
from citewell.errors import ServiceError
from citewell.server.errors import Problem

PACKAGE = Path(citewell.__file__).parent
# What only a command or a Python program does, or what stops a server from starting.
NOT_IN_THE_APP = re.compile(
    r"cli/|remedies|client|doctor|settings|assembly|server/(serving|access|provider)|store/(transfer|opening|postgres/address)"
    r"|ingest/(backends|folders|remote|remembering|watching)|evaluation/labels|questionnaires/(fill|recheck|output)"
)
ONLY_FOR_FILES_OR_LOGS = (
    "add --overrule",
    "with --answer-column",
    "has no calibration",
    "OLLAMA_CONTEXT",
    "re-indexed",
    "A worker needs",
)


def in_the_app(message):
    problem = Problem.of(message)
    return f"{problem.cause} {problem.remedy}".strip()


def sentences_in(path):
    tree = ast.parse(path.read_text("utf-8"))
    passed_over = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if isinstance(node, ast.JoinedStr):
            passed_over.update(map(id, node.values))
            yield "".join(getattr(part, "value", "") if isinstance(part, ast.Constant) else "x" for part in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and id(node) not in passed_over:
            yield node.value


def test_no_message_in_the_source_names_a_flag_or_a_variable_in_the_app():
    paths = [path for path in PACKAGE.rglob("*.py") if not NOT_IN_THE_APP.match(path.relative_to(PACKAGE).as_posix())]
    messages = [text for path in paths for text in sentences_in(path) if len(text.split()) > 4]
    wanted = [text for text in messages if not any(words in text for words in ONLY_FOR_FILES_OR_LOGS)]
    assert len(wanted) > 500
    assert [text for text in wanted if FOR_A_TERMINAL.search(text) and FOR_A_TERMINAL.search(in_the_app(text))] == []


def test_the_apps_own_words_name_none():
    sources = [*(Path(__file__).parent.parent / "web").glob("[ac]*/**/*.tsx")]
    said = [
        text for path in sources for text in re.findall(r'"([A-Z][^"\n]+)"|>([^<>{}=(&]+)<', path.read_text("utf-8"))
    ]
    assert [text for pair in said for text in pair if FOR_A_TERMINAL.search(text)] == []
    assert said or not sources


@pytest.mark.parametrize(
    "remedy", [each for each in remedies.PATTERNS if each.in_terminal], ids=lambda x: x.in_terminal
)
def test_a_remedy_is_known_again_within_another_message(remedy):
    said = remedy(*["export GROQ_API_KEY=your-key"] * 2).removesuffix(".")
    error = ServiceError(f"Row 3 of MY_FILE --v2.xlsx failed. {said}. Nothing was changed.")
    assert (error.cause, error.remedies) == ("Row 3 of MY_FILE --v2.xlsx failed. Nothing was changed.", [remedy])
    assert not FOR_A_TERMINAL.search(remedy.in_app)


def test_a_setting_of_the_server_is_left_to_whoever_runs_it():
    problem = Problem.of("Cannot write to /a.b: full. Free some space, or set CITEWELL_CACHE to another folder.")
    assert (problem.cause, problem.remedy) == ("Cannot write to /a.b: full.", remedies.OPERATOR.in_app)
