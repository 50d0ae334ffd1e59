"""What reaches LangSmith, through its real client. Each run is a new process, as LangSmith caches the environment."""

import os

import pytest
from conftest import KEY, run_citewell
from loopback import writing

pytestmark = pytest.mark.slow

FILLER = "".join(f"# Part {n}\n\nThe notice board in room {n} is cleared after a long period.\n\n" for n in range(40))


def traced(server, write, tmp_path, dotenv, **environment):
    folder = write({"a.md": f"The notice period is 30 days.\n\n{FILLER}# Kitchen\n\nSaffron is in the drawer."})
    server.script(
        {"/info": {"version": "0.12"}, "/runs/multipart": {}}, Writing=writing("The notice period is 30 days.")
    )
    (tmp_path / ".env").write_text(dotenv)
    done = run_citewell(
        "ask", "How long is the notice period?", "--docs", folder, "-m", "ollama", env=os.environ | environment
    )
    assert "30 days" in done.stdout, done.stderr
    return "".join(str(seen.body) for seen in server.seen if seen.path.startswith("/runs"))


def test_steps_and_model_calls_are_traced_but_no_whole_document_or_key(server, write, tmp_path):
    sent = traced(server, write, tmp_path, "LANGSMITH_TRACING=true\nLANGSMITH_PROJECT=mine\n")
    for part in "How long is the notice period?", "is 30 days", '"check"', '"Judging"', '"llm"', "mine", "input_tokens":
        assert part in sent
    assert "Saffron" not in sent
    assert KEY not in sent


def test_text_can_be_kept_out_of_a_trace(server, write, tmp_path):
    sent = traced(
        server, write, tmp_path, "LANGSMITH_TRACING=true\nLANGSMITH_HIDE_INPUTS=true\nLANGSMITH_HIDE_OUTPUTS=true"
    )
    assert '"check"' in sent
    assert "notice" not in sent


@pytest.mark.parametrize("environment", [{}, {"LANGSMITH_TRACING": "false", "LANGCHAIN_TRACING_V2": "true"}])
def test_nothing_is_traced_unless_turned_on(server, write, tmp_path, environment):
    traced(server, write, tmp_path, "", **environment)
    assert {seen.path for seen in server.seen} == {"/api/chat"}
