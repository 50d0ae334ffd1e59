import json
import os
import pty
import re
import subprocess
import sys

import pytest
from conftest import EXAMPLES, cli, require, run_citewell
from typer.testing import CliRunner

from citewell.cli.commands import app

NOTICE = "How long is the notice period?"


@pytest.mark.slow
def test_ask_marks_the_answering_words_and_narrates_on_stderr():
    result = cli("ask", NOTICE, "--docs", EXAMPLES)
    assert result.exit_code == 0
    assert "The notice period is «30 days»." in result.stdout
    for part in "handbook.md", "Leaving", "chunk ", "relevance ", "Confidence: ":
        assert part in result.stdout
    assert "answer check passed" in result.stderr
    assert "gate" not in result.stdout
    assert cli("ask", NOTICE, "--docs", EXAMPLES, "--quiet").stderr == ""


@pytest.mark.slow
def test_the_json_answer_has_the_public_fields():
    answer = json.loads(cli("ask", NOTICE, "--docs", EXAMPLES, "--json").stdout)
    assert " ".join(answer) == (
        "id question interpreted_as status text yes_no confidence score max_error calibrated basis reason attempts "
        "claims missing choices sources leads warnings steps usage remarks"
    )
    citation = answer["claims"][0]["citations"][0]
    assert " ".join(citation) == "source version chunk relevance place quote start end url"
    assert " ".join(citation["place"]) == "page section slide sheet row line"


@pytest.mark.slow
def test_docs_has_a_collection_of_its_own(write):
    write({"a.txt": "The notice period is 90 days."})
    assert "1 added" in cli("ingest").stdout
    assert "30 days" in cli("ask", NOTICE, "--docs", EXAMPLES).stdout
    assert "90 days" in cli("ask", NOTICE).stdout
    assert cli("docs", "remove", "plans.md", "--docs", EXAMPLES).stdout == "Removed plans.md\n"


@pytest.mark.slow
def test_ingest_shows_its_progress_unless_quiet():
    assert "3/3" in cli("ingest", EXAMPLES).stderr
    assert "3/3" not in cli("ingest", EXAMPLES, "--quiet").stderr


@pytest.mark.slow
def test_i_dont_know_exits_0_and_shows_leads():
    result = cli("ask", "Who pays for garden leave insurance?", "--docs", EXAMPLES)
    assert result.exit_code == 0
    assert "I don't know" in result.stdout
    assert "Closest text, not confirmed" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["ask", NOTICE], 1, "citewell ingest"),
        (["ask", " "], 2, "question is empty"),
        (["ask", NOTICE, "--docs", "nowhere"], 1, "Cannot find nowhere"),
        (["ask", NOTICE, "--docs", "."], 1, "holds no file that"),
        (["ask", NOTICE, "--docs", ".", "-c", "x"], 2, "not both"),
        (["ask", NOTICE, "-c", "../x"], 2, "not a valid collection"),
        (["ingest"], 2, "no ./docs folder"),
        (["ingest", "."], 1, "Nothing was ingested"),
        (["search", "x", "-k", "0"], 2, "1 to 200"),
        (["graph", "-o", "graph.gif"], 2, ".png"),
    ],
)
def test_bad_input_names_its_cause(arguments, code, message):
    result = cli(*arguments)
    assert result.exit_code == code
    assert message in result.stderr


@pytest.mark.slow
def test_a_documents_text_cannot_style_the_terminal(write):
    folder = write({"[red]a.txt": "Refunds take [bold]14 days[/nothing] \x9b2J :smile: at the shop counter."})
    output = cli("search", "refunds", "--docs", folder).stdout
    assert "[bold]14 days[/nothing]" in output
    assert "[red]a.txt" in output
    assert "\x9b" not in output


@pytest.mark.slow
def test_docs_lists_and_removes_in_the_named_collection():
    for collection in "default", "work":
        cli("ingest", EXAMPLES, "-c", collection)
    assert cli("docs", "-c", "work", "remove", "*.md").stdout == "Removed handbook.md\nRemoved plans.md\n"
    assert [entry["source"] for entry in json.loads(cli("docs", "list", "-c", "work", "--json").stdout)] == [
        "security.txt"
    ]
    assert "plans.md" in cli("docs").stdout


@pytest.mark.slow
def test_history_is_the_audit_trail():
    cli("ask", "how long are bakcups kpet", "--docs", EXAMPLES)
    shown = cli("history").stdout
    for part in "bakcups", "rewrite", "relevance check", "answer check passed", "35 days":
        assert part in shown
    (entry,) = json.loads(cli("history", "--json").stdout)
    assert (entry["text"], entry["attempts"], entry["asked_at"][-1]) == (
        "Backups are made every night and are kept for 35 days.",
        2,
        "Z",
    )


@pytest.mark.slow
def test_chat_ingests_follows_up_survives_errors_and_quits():
    lines = [NOTICE, f"ingest {EXAMPLES}", "What does the Pro plan cost?", "Does it include SSO?", "quit", NOTICE]
    result = cli("chat", typed="\n".join(lines))
    assert "is empty" in result.stderr
    for part in "3 added", "$24", "Read as: Does the Pro plan include SSO?", "Yes.":
        assert part in result.stdout
    assert "30 days" not in result.stdout


@pytest.mark.slow
def test_a_bare_citewell_chats_in_a_terminal_and_helps_elsewhere():
    assert "Usage" in cli().stdout
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"quit\n")
    assert "Ask a question" in run_citewell(stdin=terminal).stderr


def test_doctor_says_how_to_get_missing_models_and_shows_no_key(tmp_path, monkeypatch):
    monkeypatch.setenv("CITEWELL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("GROQ_API_KEY", "gsk-secret")
    output = cli("doctor").stdout
    assert "citewell doctor --download" in output
    assert "GROQ_API_KEY" in output
    assert "gsk-secret" not in output


def test_a_flag_beats_the_environment_which_beats_dotenv(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("CITEWELL_COLLECTION=from-file\nOTHER=1\n")
    assert "from-file" in cli("docs").stdout
    monkeypatch.setenv("CITEWELL_COLLECTION", "from-environment")
    assert "from-environment" in cli("docs").stdout
    assert "from-flag" in cli("docs", "-c", "from-flag").stdout


@pytest.mark.slow
def test_help_loads_no_heavy_library():
    code = "import sys, citewell.cli.commands; print({'numpy', 'sqlalchemy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.slow
@pytest.mark.parametrize("arguments", [["ask", NOTICE, "--docs", EXAMPLES], ["graph", "-o", "graph.png"], ["doctor"]])
def test_with_models_cached_no_connection_is_attempted(tmp_path, arguments):
    require("strace")
    if "graph.png" in arguments:
        require("mermaidx")
    trace = ["strace", "-f", "-qq", "--seccomp-bpf", "-e", "trace=connect,sendto,sendmmsg,execve", "-o", "calls.txt"]
    done = run_citewell(*arguments, prefix=trace, env=os.environ | {"OPENAI_API_KEY": "unused"})
    assert done.returncode == 0, done.stderr
    calls = (tmp_path / "calls.txt").read_text()
    assert "execve" in calls
    assert "AF_INET" not in calls


@pytest.mark.slow
def test_the_graph_is_written_as_mermaid_and_png(tmp_path):
    require("mermaidx")
    assert "grade -.-> rewrite" in cli("graph").stdout
    cli("graph", "ask", "-o", "out/graph.png", "-o", "out/graph.mmd")
    assert (tmp_path / "out/graph.png").read_bytes().startswith(b"\x89PNG")
    assert "check -.-> finish" in (tmp_path / "out/graph.mmd").read_text()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["help", "faq"], 0, "--closed-book"),
        (["--docs", "folder", "ask", "why"], 2, "Flags follow the command"),
        ([NOTICE], 2, "A question goes after a command"),
        (["ask", NOTICE, "--docs", EXAMPLES, "--max-error", "0.1%"], 0, "sure enough for at most 0.1% wrong"),
    ],
)
def test_a_newcomers_mistake_gets_its_fix(arguments, code, said):
    result = cli(*arguments)
    assert (result.exit_code, said in result.output) == (code, True)


def test_the_shell_completes_a_provider():
    typed = {"_CITEWELL_COMPLETE": "complete_bash", "COMP_WORDS": "citewell ask --model ol", "COMP_CWORD": "3"}
    assert CliRunner().invoke(app, prog_name="citewell", env=typed).output.split() == ["ollama"]


@pytest.mark.slow
def test_the_links_between_the_docs_lead_somewhere():
    root = EXAMPLES.parent.parent
    for page in [root / "README.md", *root.glob("docs/*.md")]:
        for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], page.name


def test_a_graph_replaces_no_other_file_without_a_copy(tmp_path):
    (tmp_path / "notes.md").write_text("Mine.")
    assert cli("graph", "-o", "notes.md").exit_code == 0
    assert [copy.read_text() for copy in tmp_path.glob("notes.before-*.md")] == ["Mine."]
