"""The chat model that is chosen once and kept, and where its key may go."""

import stat
import sys

import pytest
from conftest import KEY, cli
from loopback import Http, Loopback

from citewell import Citewell, CitewellError
from citewell.doctor import _services
from citewell.services import choosing
from citewell.services.saved import file_of, saved_choice
from citewell.settings import load_settings

HELLO = {"words": [], "is_greeting": True}


@pytest.fixture
def servers(waits):
    both = Loopback(), Loopback()
    for each in both:
        each.script(Greeting=HELLO)
    yield both
    for each in both:
        each.close()


def keys_sent(server):
    return [{name.lower(): value for name, value in each.headers.items()}.get("authorization") for each in server.seen]


def greeted(**settings):
    """What the doctor says of each chat model, once it has called it."""
    with Citewell(**settings) as citewell:
        return [each.detail for each in _services(citewell._engine.services, None) if each.name == "chat model"]


def test_setup_keeps_a_key_for_this_user_alone_and_flags_and_variables_go_first(servers, monkeypatch):
    monkeypatch.setenv("GROQ_BASE_URL", servers[0].url)
    monkeypatch.setenv("OLLAMA_BASE_URL", servers[1].url)
    done = cli("setup", "Groq:small", typed=f"{KEY}\n")
    assert (done.exit_code, "groq:small replied" in done.output, KEY in done.output) == (0, True, False)
    assert sys.platform == "win32" or stat.S_IMODE(file_of(load_settings()).stat().st_mode) == 0o600
    assert [greeted(), greeted(model="groq:large"), greeted(model="none")] == [["groq:small"], ["groq:large"], []]
    monkeypatch.setenv("GROQ_API_KEY", "gsk_other")
    greeted()
    assert keys_sent(servers[0]) == [f"Bearer {KEY}"] * 3 + ["Bearer gsk_other"]
    monkeypatch.setenv("CITEWELL_MODEL", "ollama:own")
    assert (greeted(), keys_sent(servers[1])) == (["ollama:own"], [None])
    assert "goes first" in cli("setup", "none").output
    assert not [*file_of(load_settings()).parent.iterdir()]


def test_setup_asks_and_offers_ollamas_models(servers):
    servers[0].script({"/api/tags": {"models": [{"model": "gemma3:4b"}, {"model": "nomic-embed-text"}]}})
    done = cli("setup", typed=f"ollama\n{servers[0].url}\n\n")
    assert ("Ollama has: gemma3:4b\n" in done.output, "runs on this machine" in done.output) == (True, True)
    assert greeted() == ["ollama:gemma3:4b"]


def test_a_saved_key_never_goes_to_a_changed_address(servers, monkeypatch):
    first, second = servers
    monkeypatch.setenv("GROQ_BASE_URL", first.url)
    choosing.choose(load_settings(), "groq", key=KEY)
    monkeypatch.setenv("GROQ_BASE_URL", second.url)
    assert greeted() == ["Groq needs a key"]
    with pytest.raises(CitewellError, match="needs a key"):
        choosing.choose(load_settings(), "groq")
    for address, key in (first.url, KEY), (first.url, ""), (second.url, ""):
        choosing.choose(load_settings(), "compatible", "own", address, key)
    assert (keys_sent(first), keys_sent(second)) == ([f"Bearer {KEY}"] * 3, ["Bearer none"])


def test_a_typed_address_gets_nothing_that_the_environment_meant_for_another(servers, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", servers[1].url)
    for name in "OPENAI_API_KEY", "OPENAI_ORG_ID":
        monkeypatch.setenv(name, "sk-ofTheEnvironment")
    monkeypatch.setenv("CITEWELL_EMBEDDER", "openai")
    choosing.choose(load_settings(), "compatible", "own", servers[0].url)
    greeted()
    assert "ofTheEnvironment" not in str(servers[0].seen)
    assert [[each.path for each in server.seen] for server in servers] == [["/chat/completions"] * 2, ["/embeddings"]]


@pytest.mark.parametrize(
    ("service", "name", "address", "cause"),
    [
        ("compatible", "", "http://127.0.0.1:9", "has no name"),
        ("compatible", "own", "127.0.0.1:9", "no address"),
        ("compatible", "own", "http://me:secret@127.0.0.1:9", "no password"),
        ("groq", "", "http://127.0.0.1:9", "Leave the address empty"),
    ],
)
def test_a_bad_choice_is_refused_before_anything_is_sent(service, name, address, cause):
    with pytest.raises(CitewellError, match=cause):
        choosing.choose(load_settings(), service, name, address, KEY)


def test_a_choice_that_fails_its_test_leaves_the_one_before(servers):
    choosing.choose(load_settings(), "compatible", "own", servers[0].url)
    servers[1].script(Greeting=Http(401))
    with pytest.raises(CitewellError, match="401"):
        choosing.choose(load_settings(), "compatible", "other", servers[1].url, KEY)
    assert saved_choice(load_settings()).name == "own"


def test_a_damaged_file_chooses_nothing_and_shows_no_key(servers, caplog):
    choosing.choose(load_settings(), "compatible", "own", servers[0].url, KEY)
    file_of(load_settings()).write_text(file_of(load_settings()).read_text()[:-1])
    assert (greeted(), "is damaged" in caplog.text, KEY in caplog.text) == ([], True, False)


def test_ollama_downloads_a_model_with_progress(servers):
    lines = '{"status":"a","total":2e9,"completed":5e8}\n{"status":"b","total":9,"completed":9}\n{"error":"no space"}\n'
    servers[0].script({"/api/pull": lines})
    seen = []
    with pytest.raises(CitewellError, match=r"could not download tiny \(no space\)"):
        choosing.pull(load_settings(), servers[0].url, "tiny", lambda *progress: seen.append(progress))
    assert seen == [(500, 2000)]
