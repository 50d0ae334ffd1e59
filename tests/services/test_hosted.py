"""What sets the services apart, through the real clients and a loopback server that gives each one's own bodies."""

import json
import logging
import re
import subprocess
import sys
from contextlib import ExitStack

import pytest
from conftest import cli, free_port
from loopback import CutOff, Http
from pydantic import Field

from citewell import Citewell, CitewellError
from citewell.assembly import Services, fingerprint, unused_key_hint
from citewell.errors import TooLongError
from citewell.proxies import connectable
from citewell.services.catalog import SERVICES
from citewell.services.chat import ChatModel, metered
from citewell.services.decisions import ChatReply, shape_of, without_bounds
from citewell.services.naming import named_model
from citewell.settings import load_settings

NEW = "anthropic", "gemini", "openrouter"
FINE = {"words": ["yes"]}


class Listing(ChatReply):
    words: list[str] = Field(json_schema_extra={"maxItems": 3})


@pytest.fixture
def chat(server, waits):
    server.script(Listing=FINE)
    with ExitStack() as stack:

        def chat_with(choice):
            model = named_model("model", load_settings(model=choice))
            stack.callback(model.close)
            return ChatModel(model, 0.1, 512)

        yield chat_with


def decide(model, text="Say yes."):
    return model.decide(Listing, "List the words.", {"text": text}).words


def bearer(seen):
    return {name.lower(): value for name, value in seen.headers.items()}["authorization"]


def completion(message, ending="stop", **usage):
    choice = {"index": 0, "finish_reason": ending} | ({"message": {"content": message}} if message is not None else {})
    return Http(200, {"choices": [choice], "usage": usage})


def from_gemini(status, message, *details):
    return Http(status, [{"error": {"code": status, "message": message, "status": "X", "details": details}}])


def passed_on(code, message, status=None):
    raw = json.dumps({"type": "error", "error": {"type": "invalid_request_error", "message": message}})
    error = {"message": "Provider returned error", "code": code, "metadata": {"raw": raw, "provider_name": "Anthropic"}}
    return Http(status or code, {"error": error})


def plain(status, message):
    return Http(status, {"error": {"message": message, "code": status}})


@pytest.mark.parametrize(
    ("service", "path", "name"),
    [
        ("anthropic", "/v1/chat/completions", "claude-sonnet-5-6"),
        ("gemini", "/v1beta/openai/chat/completions", "gemini-3.8-flash"),
        ("openrouter", "/api/v1/chat/completions", "openai/gpt-5.4-mini"),
    ],
)
def test_a_service_gets_its_own_key_and_nothing_of_another(chat, server, monkeypatch, service, path, name):
    monkeypatch.setenv(f"{service.upper()}_API_KEY", "its-own")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer secret\napi-key: secret")
    for variable in "API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID":
        monkeypatch.setenv(f"OPENAI_{variable}", "secret")
    assert decide(chat(service)) == ["yes"]
    (seen,) = server.seen
    assert (seen.path, seen.body["model"], bearer(seen)) == (path, name, "Bearer its-own")
    assert "secret" not in str(seen)
    schema = seen.body["response_format"]["json_schema"]
    assert (schema["strict"], "maxItems" in str(schema), "max_completion_tokens" in seen.body) == (True, False, False)
    assert seen.body.get("reasoning_effort") == ("low" if service == "gemini" else None)


@pytest.mark.parametrize("service", NEW)
def test_no_other_key_or_address_stands_in_for_a_missing_one(chat, server, monkeypatch, service):
    monkeypatch.delenv(f"{service.upper()}_BASE_URL")
    assert str(chat(service).model.provider._client.base_url).rstrip("/") == SERVICES[service].url
    monkeypatch.setenv(f"{service.upper()}_BASE_URL", server.url)
    monkeypatch.delenv(f"{service.upper()}_API_KEY")
    with pytest.raises(CitewellError, match=f"needs a key. Put {service.upper()}_API_KEY"):
        decide(chat(service))
    assert server.seen == []


def test_geminis_key_may_have_googles_name(chat, server, monkeypatch):
    monkeypatch.setenv("GOOGLE_API_KEY", "googles")
    decide(chat("gemini"))
    monkeypatch.delenv("GEMINI_API_KEY")
    server.script(Listing=from_gemini(400, "Please pass a valid API key"))
    with pytest.raises(CitewellError, match=r"refused the key.*GOOGLE_API_KEY"):
        decide(chat("gemini"))
    assert [bearer(seen) == "Bearer googles" for seen in server.seen] == [False, True]


@pytest.mark.parametrize("path", ["/gateway", "/gateway/v1/"])
def test_anthropics_address_may_have_its_version_or_not(chat, server, monkeypatch, path):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url + path)
    decide(chat("Anthropic:claude-haiku-4-5"))
    assert (server.seen[0].path, server.seen[0].body["model"]) == ("/gateway/v1/chat/completions", "claude-haiku-4-5")


@pytest.mark.parametrize(("variable", "service"), [*((name.upper(), name) for name in NEW), ("GOOGLE", "gemini")])
def test_an_unused_key_is_hinted_at(monkeypatch, variable, service):
    monkeypatch.setenv(f"{variable}_API_KEY", "a-key")
    assert re.match(f"{variable}_API_KEY is set.*CITEWELL_MODEL={service}", unused_key_hint(load_settings()))
    assert unused_key_hint(load_settings(model="ollama")) is None


@pytest.mark.parametrize("service", NEW)
def test_a_calibration_holds_for_one_address(monkeypatch, service):
    def current():
        settings = load_settings(validator=service)
        return fingerprint(settings, Services.named_in(settings))

    before = current()
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1")
    assert current() == before
    monkeypatch.setenv(f"{service.upper()}_BASE_URL", "http://127.0.0.1:1")
    assert current() != before


def test_the_help_names_every_service():
    shown = cli("ask", "--help").stdout
    assert [service for service in SERVICES if service not in shown] == []


@pytest.mark.parametrize(
    ("service", "address", "room"),
    [
        *((service, "", 100_000) for service in ("openai", *NEW)),
        ("openai", "https://openrouter.ai/api/v1", 100_000),
        ("openai", "http://127.0.0.1:8000/v1", 14_000),
        ("groq", "", 14_000),
        ("ollama", "", 14_000),
    ],
)
def test_the_room_for_documents_follows_the_service(monkeypatch, service, address, room):
    monkeypatch.setenv("OPENAI_BASE_URL", address)
    assert ChatModel(named_model("model", load_settings(model=service)), 0, 512).prompt_room == room


def test_a_shape_is_short_and_a_field_may_be_named_like_a_bound():
    class Limits(ChatReply):
        minimum: int = Field(ge=0)
        inner: Listing | None

    schema = Limits.strict_schema()
    assert shape_of(schema) == '{"minimum":integer,"inner":{"words":[string]}|null}'
    assert without_bounds(schema)["properties"]["minimum"] == {"type": "integer"}
    assert "maxItems" not in str(without_bounds(schema))


@pytest.mark.parametrize(
    "cut_off",
    [
        completion(None, "length", prompt_tokens=50, completion_tokens=0, total_tokens=562),
        completion("", "length", prompt_tokens=50, completion_tokens=512),
        completion("", "length", completion_tokens=512, completion_tokens_details={"reasoning_tokens": 512}),
        completion('{"words": [', "length"),
        CutOff("<think>" + "Let me see. " * 500),
    ],
)
def test_the_cap_grows_for_a_model_that_thinks_and_then_stays(chat, server, cut_off):
    server.script(Listing=[cut_off, cut_off, FINE])
    model = chat("openai:thinker")
    assert decide(model) == decide(model) == ["yes"]
    assert [seen.body["max_tokens"] for seen in server.seen] == [512, 1536, 4608, 4608]


def test_a_reply_that_runs_on_gets_one_more_call_and_the_advice_gives_the_settings_own_value(chat, server):
    server.script(Listing=CutOff('{"words": [' + '"and", ' * 500))
    with pytest.raises(CitewellError, match=r"cut off at 1,024 tokens\. Raise CITEWELL_MAX_TOKENS from 1024 to 2048"):
        decide(chat("openai:small"))
    assert len(server.seen) == 2


def test_gemini_has_room_to_think_at_once_and_its_thinking_is_counted(chat, server):
    server.script(Listing=completion(json.dumps(FINE), prompt_tokens=50, completion_tokens=10, total_tokens=760))
    with metered() as outer, metered() as replies:
        decide(chat("gemini"))
    assert (server.seen[0].body["max_tokens"], replies[0].output_tokens, outer) == (4608, 710, replies)


@pytest.mark.parametrize("status", [400, 200])
def test_bounds_that_a_provider_behind_a_gateway_refuses_go_and_the_schema_stays(chat, server, status):
    refusal = passed_on(400, "output_format.schema: For 'array' type, property 'maxItems' is not supported", status)
    server.script(Listing=[refusal, FINE])
    model = chat("openai:anthropic/claude")
    assert decide(model) == decide(model) == ["yes"]
    schemas = [str(seen.body["response_format"]["json_schema"]) for seen in server.seen]
    assert ["maxItems" in schema for schema in schemas] == [True, False, False]


def test_each_option_that_anthropic_refuses_goes_in_turn(chat, server):
    refusals = (
        "`temperature` is deprecated for this model.",
        "The compiled grammar is too large",
        "response_format.type: Input should be 'json_schema'",
    )
    server.script(Listing=[*(plain(400, each) for each in refusals), f"Here it is:\n```json\n{json.dumps(FINE)}\n```"])
    assert decide(chat("anthropic")) == ["yes"]
    last = server.seen[-1].body
    assert not {"temperature", "response_format"} & last.keys()
    assert last["messages"][0]["content"].endswith('a Listing: {"words":[string]}')


@pytest.mark.parametrize(
    ("service", "failure", "message"),
    [
        ("openrouter", plain(402, "This request requires more credits"), "^OpenRouter has no credit.*billing"),
        ("openrouter", plain(402, "Insufficient credits")._replace(status=200), "no credit"),
        (
            "openrouter",
            passed_on(400, "Something else is wrong"),
            r"Anthropic: Something else is wrong\)\. Name another",
        ),
        ("openrouter", plain(400, "x/y is not a valid model ID"), "CITEWELL_MODEL=.?openrouter:NAME"),
        ("openrouter", plain(404, "No endpoints found for x/y."), "does not serve"),
        ("openrouter", plain(403, "It requires moderation. Your input was flagged"), "refused to work"),
        ("anthropic", plain(400, "Your credit balance is too low"), "no credit"),
        ("anthropic", plain(404, "model: claude-2"), "does not serve"),
        ("anthropic", plain(401, "Invalid key sk-ant-abc"), r"\[key\].*ANTHROPIC_API_KEY"),
        ("gemini", from_gemini(404, "models/gemini-1 is not found"), "does not serve"),
        ("gemini", from_gemini(403, "Consumer 'api_key:AIzaSyAbc' has been suspended"), r"\[key\].*GEMINI_API_KEY"),
        ("gemini", completion(None, "content_filter: PROHIBITED_CONTENT"), "refused to work"),
        (
            "gemini",
            from_gemini(429, "Quota", {"violations": [{"quotaId": "RequestsPerDayPerProject"}]}, {"retryDelay": "9s"}),
            "daily quota",
        ),
    ],
)
def test_a_lasting_failure_is_named_at_once(chat, server, service, failure, message):
    server.script(Listing=failure)
    with pytest.raises(CitewellError, match=message) as raised:
        decide(chat(service))
    assert (len(server.seen), "BASE_URL" in str(raised.value)) == (1, False)


@pytest.mark.parametrize(
    "failure",
    [
        passed_on(400, "prompt is too long: 210000 tokens > 200000 maximum"),
        from_gemini(400, "The input token count (9) exceeds the maximum number of tokens allowed (8)."),
    ],
)
def test_a_prompt_that_is_too_long_is_known_as_such(chat, server, failure):
    server.script(Listing=failure)
    with pytest.raises(TooLongError):
        decide(chat("openrouter"))


@pytest.mark.parametrize(
    ("failure", "wait"),
    [
        (from_gemini(429, "Check your plan and billing details.", {"@type": "RetryInfo", "retryDelay": "41s"}), 41),
        (from_gemini(429, "Quota exceeded. Please retry in 12.5s."), 12.5),
        (Http(200, {"choices": [{"finish_reason": "error", "error": {"code": 502, "message": "Lost"}}]}), 1),
    ],
)
def test_a_passing_failure_in_the_body_is_waited_out(chat, server, waits, failure, wait):
    server.script(Listing=[failure, FINE])
    assert (decide(chat("gemini")), waits) == (["yes"], [wait])


@pytest.mark.parametrize(("counted", "warns"), [(2048, True), (5000, False), (0, False)])
def test_a_server_that_counts_far_fewer_tokens_than_were_sent_is_warned_of_once(chat, server, caplog, counted, warns):
    server.script(Listing=completion(json.dumps(FINE), prompt_tokens=counted))
    model = chat("openai:local")
    with caplog.at_level(logging.WARNING, "citewell"):
        for _ in range(2):
            decide(model, "word " * 5000)
    assert caplog.text.count("OLLAMA_CONTEXT_LENGTH") == warns


@pytest.mark.parametrize(
    ("given", "used"),
    [
        ("0.0.0.0", "http://127.0.0.1:11434"),
        ("0.0.0.0:8080", "http://127.0.0.1:8080"),
        ("http://0.0.0.0:11434/", "http://127.0.0.1:11434"),
        ("[::]:11434", "http://[::1]:11434"),
        ("::", "http://[::1]:11434"),
        (":11434", "http://127.0.0.1:11434"),
    ],
)
def test_an_address_to_listen_on_stands_for_loopback(monkeypatch, given, used):
    monkeypatch.setenv("OLLAMA_HOST", given)
    model = named_model("model", load_settings(model="ollama"))
    assert model.provider._endpoint.url == used
    model.close()


@pytest.mark.parametrize("given", ["::", "127.0.0.1:port"])
def test_an_address_that_ollamas_library_cannot_parse_does_not_stop_its_import(monkeypatch, given):
    monkeypatch.setenv("OLLAMA_HOST", given)
    code = "import os, citewell.services.ollama; print(os.environ['OLLAMA_HOST'])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == given


@pytest.mark.parametrize("address", ["http://10.0.0.0:80", "http://0.0.0.0.example", "http://example.org/0.0.0.0"])
def test_any_other_address_is_left_alone(address):
    assert connectable(address) == address


@pytest.mark.parametrize("program", [None, "ollama"])
def test_a_user_without_ollama_is_told_where_to_get_it(chat, monkeypatch, program):
    monkeypatch.setenv("OLLAMA_BASE_URL", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setattr("shutil.which", lambda _: program)
    with pytest.raises(CitewellError, match="ollama serve") as raised:
        decide(chat("ollama"))
    assert ("https://ollama.com/download" in str(raised.value)) == (program is None)


def test_the_doctor_sends_a_schema_that_can_be_refused_as_a_real_one_is(server):
    server.script(Greeting=[{"words": [{"text": "Hello", "kind": "Greeting"}], "is_greeting": True}, plain(402, "No")])
    with Citewell(model="openai", validator="openrouter") as cw:
        found = [(each.status, each.fix) for each in cw.doctor() if each.name == "chat model"]
    assert [status for status, _ in found] == ["ok", "failed"]
    assert "billing" in found[1][1]
    words = server.seen[0].body["response_format"]["json_schema"]["schema"]["properties"]["words"]
    assert (words["maxItems"], words["items"]["properties"]["kind"]["enum"]) == (3, ["greeting", "other"])
