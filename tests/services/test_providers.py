"""Each provider's real client against a loopback server that gives the service's real errors."""

import json
import logging
import traceback

import numpy as np
import pytest
from conftest import EXAMPLES, KEY, cli, free_port
from loopback import CutOff, Http, grading, groq_error, writing

from citewell import Citewell, CitewellError
from citewell.answerers.chat import Rewrite, Writing

NOTICE, TRUE = "How long is the notice period?", "The notice period is 30 days."
PROVIDERS = "groq", "openai", "ollama"
RATE_LIMIT = groq_error(429, "rate_limit_exceeded", "Rate limit reached")


@pytest.fixture(autouse=True)
def _answers(server):
    server.script(Writing=writing(TRUE))


def test_groq_writes_and_ollama_judges_with_the_defaults(opened, server):
    assert opened(model="groq", validator="ollama").ask(NOTICE).text == TRUE
    assert [seen.path for seen in server.seen] == ["/openai/v1/chat/completions"] * 2 + ["/api/chat"]
    grade, draft, judge = (seen.body for seen in server.seen)
    assert (draft["model"], draft["temperature"], draft["max_completion_tokens"]) == ("openai/gpt-oss-120b", 0.3, 1024)
    assert draft["response_format"]["json_schema"]["strict"] is True
    assert (grade["temperature"], judge["model"], judge["options"]["temperature"]) == (0.1, "llama3.1:8b", 0.1)
    assert (judge["truncate"], judge["shift"], judge["think"]) == (False, False, False)
    assert KEY not in str(server.seen[2])


def test_with_only_a_local_model_named_every_role_uses_it(opened, server):
    opened(model="ollama").ask(NOTICE)
    assert {(seen.path, seen.body["model"]) for seen in server.seen} == {("/api/chat", "qwen3:1.7b")}


def test_names_temperatures_and_the_cap_can_be_set(opened, server, monkeypatch):
    for name, value in {"TEMPERATURE": "0", "VALIDATOR_TEMPERATURE": "0.2", "MAX_TOKENS": "300"}.items():
        monkeypatch.setenv(f"CITEWELL_{name}", value)
    monkeypatch.delenv("OPENAI_API_KEY")
    opened(model="OpenAI:org/llama:8b").ask(NOTICE)
    draft = server.bodies("Writing")[0]
    assert (draft["model"], draft["temperature"], draft["max_tokens"]) == ("org/llama:8b", 0, 300)
    assert server.bodies("Judging")[0]["temperature"] == 0.2


def test_keys_and_models_are_read_from_dotenv(opened, server, monkeypatch, tmp_path):
    monkeypatch.delenv("GROQ_API_KEY")
    (tmp_path / ".env").write_text("CITEWELL_MODEL=groq\nGROQ_API_KEY=from-file\n")
    assert opened(model=None).ask(NOTICE).usage.calls == 3
    assert server.seen[0].headers["Authorization"] == "Bearer from-file"
    assert opened(model="none").ask(NOTICE).usage.calls == 0


def test_a_key_alone_changes_nothing_but_prints_one_line(server):
    result = cli("chat", "--docs", EXAMPLES, typed=f"{NOTICE}\n{NOTICE}\n")
    assert result.stderr.count("CITEWELL_MODEL") == 1
    assert server.seen == []


def test_schemas_meet_the_strict_rules():
    def objects(schema):
        return [
            schema,
            *(found for part in schema.get("properties", {}).values() for found in objects(part.get("items", part))),
        ]

    schema = Writing.strict_schema()
    assert not {"$ref", "default"} & set(json.dumps(schema).split('"'))
    for part in (part for part in objects(schema) if part["type"] == "object"):
        assert (part["required"], part["additionalProperties"]) == (list(part["properties"]), False)


@pytest.mark.parametrize(
    "reply",
    [
        '<think>Maybe {"query": "wrong"} or {x}.</think>\n{"query": "right"}',
        'so {"query": "wrong"} is bad</think>{"query": "right"}',
        'Here you are:\n```json\n{"query": "right"}\n```',
        '{"query": "right", "why": "it has <think> in it"}',
    ],
)
def test_a_decision_is_found_in_a_real_reply(reply):
    assert Rewrite.read(reply).query == "right"


@pytest.mark.parametrize("reply", ["", "[]", '{"query": "cut', '{"query": "a"} or {"query": "b"}', "{" * 5000])
def test_anything_else_is_no_decision(reply):
    with pytest.raises(ValueError, match="JSON"):
        Rewrite.read(reply)


def test_a_list_sent_as_a_string_is_repaired():
    claims = json.dumps([{"text": TRUE, "sentences": '[1, "S2"]'}])
    read = Writing.read(json.dumps({"claims": claims, "yes_no": None, "layout": "STEPS"}))
    assert (read.claims[0].sentences, read.yes_no, read.layout) == (["s1", "s2"], "neither", "steps")


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize("failure", [RATE_LIMIT, Http(503, {"error": "busy"}), Http(0)])
def test_a_passing_failure_is_tried_three_times_in_all(opened, server, waits, provider, failure):
    server.script(Grading=[failure, failure, grading(), failure])
    cw = opened(model=provider)
    answer = cw.ask(NOTICE)
    assert (answer.text, answer.attempts, answer.usage.calls, waits) == (TRUE, 1, 3, [1, 2])
    with pytest.raises(CitewellError):
        cw.ask(NOTICE)
    assert server.decisions.count("Grading") == 6


@pytest.mark.parametrize(("header", "wait"), [("7", 7), ("90", 90), ("0.5", 0.5), ("Wed, 21 Oct 2015 07:28:00 GMT", 0)])
def test_retry_after_is_obeyed(opened, server, waits, header, wait):
    server.script(Grading=[RATE_LIMIT._replace(headers=[("Retry-After", header)]), grading()])
    assert (opened().ask(NOTICE).text, waits) == (TRUE, [wait])


@pytest.mark.parametrize(
    ("provider", "failure", "message"),
    [
        ("groq", groq_error(401, "invalid_api_key", f"Invalid API Key {KEY}"), "export GROQ_API_KEY="),
        ("groq", groq_error(404, "model_not_found", "The model does not exist"), "export CITEWELL_MODEL=groq:NAME"),
        ("groq", groq_error(400, "model_decommissioned", "decommissioned"), "does not serve"),
        ("groq", RATE_LIMIT._replace(headers=[("Retry-After", "3600")]), "in 60 minutes"),
        ("openai", groq_error(429, "insufficient_quota", "You exceeded your current quota"), "billing"),
        ("openai", groq_error(429, "project_spend_limit_exceeded", "Limit"), "billing"),
        ("openai", groq_error(401, "invalid_api_key", "Incorrect API key: sk-ab***123"), r"\[key\].*OPENAI_API_KEY"),
        ("openai", Http(200, {"choices": [{"message": {"refusal": "No."}, "finish_reason": "stop"}]}), "refused"),
        ("openai", Http(200, {"choices": [{"message": {}, "finish_reason": "content_filter"}]}), "refused"),
        ("openai", Http(200, "<html>Log in</html>"), r"address \(OPENAI_BASE_URL"),
        ("openai", Http(200, {"choices": []}), r"address \(OPENAI_BASE_URL"),
        ("ollama", Http(404, {"error": "model 'qwen3:1.7b' not found"}), "ollama pull qwen3:1.7b"),
        ("openai", Http(200, {"error": {"code": 402, "message": "No funds"}}), "^The OpenAI-compatible .*No funds"),
        ("ollama", Http(500, {"error": "model requires more system memory (9 GiB)"}), "a smaller model"),
        ("ollama", Http(200, "<html>Log in</html>"), r"address \(OLLAMA_BASE_URL"),
    ],
)
def test_a_lasting_failure_is_named_at_once_without_the_key(opened, server, caplog, provider, failure, message):
    server.script(Grading=failure)
    with caplog.at_level(logging.DEBUG, "citewell"), pytest.raises(CitewellError, match=message) as raised:
        opened(model=provider).ask(NOTICE)
    assert len(server.seen) == 1
    assert KEY not in "".join(traceback.format_exception(raised.value)) + caplog.text


def test_no_key_is_stored(opened, server, home):
    server.script({"/search": Http(401, {"detail": {"error": f"Unauthorized: {KEY}"}})}, Grading=grading(None))
    cw = opened({"a.txt": TRUE}, web="tavily")
    assert "TAVILY_API_KEY" in cw.ask(NOTICE).warnings[0]
    assert not any(KEY.encode() in file.read_bytes() for file in home.rglob("*") if file.is_file())


@pytest.mark.parametrize(("key", "message"), [("", "export GROQ_API_KEY="), ("gsk_“x”", "Copy it again")])
def test_a_missing_key_stops_a_question_but_not_an_ingest(server, monkeypatch, key, message):
    monkeypatch.setenv("GROQ_API_KEY", key)
    monkeypatch.setenv("CITEWELL_MODEL", "groq")
    assert cli("ingest", EXAMPLES).exit_code == 0
    result = cli("ask", NOTICE)
    assert (result.exit_code, message in result.stderr, server.seen) == (1, True, [])


def test_a_stopped_ollama_names_the_command_that_starts_it(opened, monkeypatch):
    monkeypatch.setenv("OLLAMA_BASE_URL", f"http://me:hunter2@127.0.0.1:{free_port()}")
    with pytest.raises(CitewellError, match="ollama serve") as raised:
        opened(model="ollama").ask(NOTICE)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_every_call_has_a_timeout(opened, server, monkeypatch, provider):
    monkeypatch.setenv("CITEWELL_TIMEOUT", "0.1")
    server.script(Grading=Http(200, hangs=True))
    with pytest.raises(CitewellError, match="CITEWELL_TIMEOUT"):
        opened(model=provider).ask(NOTICE)


@pytest.mark.parametrize(
    ("provider", "failure"),
    [
        ("groq", groq_error(413, "rate_limit_exceeded", "Request too large for model")),
        ("groq", groq_error(400, None, "Please reduce the length of the messages or completion.")),
        ("openai", groq_error(400, "context_length_exceeded", "Too many tokens")),
        ("ollama", Http(400, {"error": "the input length exceeds the context length"})),
    ],
)
def test_a_prompt_that_is_too_long_is_made_to_fit_and_says_so(opened, server, waits, provider, failure):
    server.script(Grading=lambda data: failure if len(data["passages"]) > 2 else grading()(data))
    answer = opened(model=provider).ask(NOTICE)
    assert (answer.text, waits) == (TRUE, [])
    assert "room to grade only" in answer.warnings[0]
    server.script(Grading=failure)
    with pytest.raises(CitewellError, match=r"too large|does not fit"):
        opened(model=provider).ask(NOTICE)


def test_options_that_a_model_refuses_are_dropped_once_and_for_all(opened, server):
    refusals = [
        groq_error(400, "unsupported_parameter", "Use 'max_completion_tokens' instead.", param="max_tokens"),
        groq_error(400, "unsupported_value", "Only the default is supported.", param="temperature"),
        groq_error(400, None, "response_format type json_schema is unavailable"),
    ]
    server.script(Grading=[*refusals, grading()])
    assert opened(model="openai:o4-mini").ask(NOTICE).text == TRUE
    (draft,) = server.bodies("Writing")
    assert not {"temperature", "max_tokens"} & draft.keys()
    assert (draft["max_completion_tokens"], draft["response_format"]) == (1024, {"type": "json_object"})


@pytest.mark.parametrize(
    "failure", [groq_error(400, "json_validate_failed", "Failed to generate"), CutOff('{"claims": []}')]
)
def test_a_bad_generation_is_asked_for_again(opened, server, failure):
    server.script(Writing=[failure, writing(TRUE)])
    assert opened().ask(NOTICE).confidence == "HIGH"


@pytest.mark.parametrize(("choice", "message"), [("gpt-4", "gemini, groq, ollama"), (KEY, "provider")])
def test_a_model_without_a_provider_is_wrong_usage(choice, message):
    result = cli("ask", NOTICE, "--model", choice)
    assert (result.exit_code, message in result.stderr, KEY in result.stderr) == (2, True, False)


def vectors(body):
    return [[1.0, 9.0 * ("notice" in text), 9.0 * ("Refund" in text)] for text in body["input"]]


def serve_embeddings(server):
    server.script(
        {
            "/api/show": {"capabilities": ["embedding"], "model_info": {}},
            "/api/embed": lambda body: {"embeddings": vectors(body)},
            "/v1/embeddings": lambda body: {
                "data": [{"index": n, "embedding": v} for n, v in enumerate(vectors(body))]
            },
        }
    )


@pytest.mark.parametrize(
    ("embedder", "path", "prefixes"),
    [("ollama", "/api/embed", ("search_document: ", "search_query: ")), ("openai:e5", "/v1/embeddings", ("", ""))],
)
def test_embeddings_may_come_from_a_server(opened, server, monkeypatch, embedder, path, prefixes):
    serve_embeddings(server)
    monkeypatch.setenv("CITEWELL_EMBEDDER", embedder)
    cw = opened({"a.txt": TRUE, "b.txt": "Refunds take 14 days."}, model=None)
    assert cw.ask(NOTICE).text == "30 days"
    assert [body["input"] for body in server.bodies(path)][::2] == [[f"{prefixes[0]}a: {TRUE}"], [prefixes[1] + NOTICE]]
    monkeypatch.delenv("CITEWELL_EMBEDDER")
    with Citewell() as local, pytest.raises(CitewellError, match="--reindex"):
        local.ask(NOTICE)


def test_a_text_too_long_for_the_embedder_is_embedded_in_parts(opened, server, monkeypatch):
    serve_embeddings(server)
    too_long = Http(400, {"error": "the input length exceeds the context length"})
    server.script(
        {"/api/embed": lambda body: too_long if len(body["input"][0]) > 200 else {"embeddings": vectors(body)}}
    )
    monkeypatch.setenv("CITEWELL_EMBEDDER", "ollama:small")
    (vector,) = opened({}, model=None)._engine.searcher.embed(["word " * 60 + "notice"])
    assert vector[1] > 0.5
    assert np.isclose(np.linalg.norm(vector), 1)


def test_the_doctor_tries_each_named_service(server):
    server.script(
        {"/search": {"results": []}},
        Greeting=[{"words": [], "is_greeting": True}, Http(404, {"error": "model not found"})],
    )
    result = cli("doctor", "--model", "groq", "--validator", "ollama", "--web")
    assert result.exit_code == 1
    for part in "ok     chat model  groq:", "ollama pull llama3.1:8b", "ok     web search":
        assert part in result.stdout
