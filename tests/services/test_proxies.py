"""What goes through a proxy. The proxies are mocks on loopback, and only they see the name of the outside host."""

import os
import socket
import socketserver
import threading
from contextlib import suppress

import pytest
from conftest import EXAMPLES, free_port, run_citewell
from loopback import Http, Loopback, writing

from citewell import Citewell, CitewellError, proxies
from citewell.proxies import is_this_machine, proxy_for

NOTICE, OUTSIDE = "How long is the notice period?", "http://outside.invalid"
PAGE = Http(200, "Refunds take 14 days.", [("Content-Type", "text/plain")])
ADDRESSES = {"groq": "GROQ_BASE_URL", "openai": "OPENAI_BASE_URL", "ollama": "OLLAMA_BASE_URL"}


@pytest.fixture
def behind(monkeypatch):
    def name_proxy(url):
        for name in "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY":
            monkeypatch.setenv(name, url)

    return name_proxy


@pytest.fixture
def proxy(behind):
    mock = Loopback()
    behind(mock.url)
    yield mock
    mock.close()


@pytest.fixture
def socks(behind):
    """Starts a SOCKS 5 proxy that greets as it is told to, and then plays the site itself."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            body = PAGE.body.encode()
            page = b"HTTP/1.0 200 OK\r\nContent-Type: text/plain\r\n\r\n" + body
            for reply in self.server.greeting, b"\5\0\0\1" + socket.inet_aton("127.0.0.1") + b"\0\0", page:
                with suppress(OSError):
                    if self.request.recv(4096):
                        self.request.sendall(reply)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as mock:
        mock.daemon_threads = True
        threading.Thread(target=mock.serve_forever, args=[0.01], daemon=True).start()

        def start(scheme, greeting=b"\5\0"):
            mock.greeting = greeting
            behind(f"{scheme}://127.0.0.1:{mock.server_address[1]}")

        yield start
        mock.shutdown()


@pytest.mark.parametrize(
    "host", ["localhost", "LOCALHOST.", "llm.localhost", "127.0.0.1", "127.8.9.1", "127.1", "0.0.0.0", "[::1]", "[::]"]
)
def test_each_name_of_this_machine_is_known(host):
    assert is_this_machine(f"http://me:secret@{host}:11434/v1")
    assert not is_this_machine(f"http://{host.strip('[]:.')}.outside.invalid/")


def test_the_systems_proxy_counts_but_not_for_this_machine(monkeypatch):
    monkeypatch.setattr(proxies, "getproxies", lambda: {"http": "gate.invalid:3128"})
    monkeypatch.setattr(proxies, "proxy_bypass", lambda host: host == "inside.invalid")
    assert proxy_for(OUTSIDE).url == "http://gate.invalid:3128"
    assert [proxy_for(f"http://{host}:80") for host in ("inside.invalid", "[::ffff:127.0.0.1]")] == [None, None]


@pytest.mark.parametrize("scheme", ["http", "socks5", "socks4"])
@pytest.mark.parametrize(("model", "web"), [("groq", "tavily"), ("openai", "searxng"), ("ollama", None)])
def test_no_service_on_loopback_is_proxied(server, proxy, behind, monkeypatch, scheme, model, web):
    behind(proxy.url.replace("http", scheme))
    monkeypatch.setenv("CITEWELL_TIMEOUT", "5")
    monkeypatch.setenv("CITEWELL_EMBEDDER", "ollama" if model == "ollama" else "openai")
    server.script({"/terms": PAGE, "/search": {"results": []}}, Greeting={"words": [], "is_greeting": True})
    server.script({"/v1/embeddings": {"data": [{"embedding": [1, 0]}]}})
    server.script({"/api/show": {"model_info": {}}, "/api/embed": {"embeddings": [[1, 0]]}})
    with Citewell(model=model, web=web) as citewell:
        assert citewell.ingest(server.url + "/terms").added
        assert [finding for finding in citewell.doctor() if finding.status == "failed"] == []
    assert (len(server.seen), proxy.seen) == (4 + bool(web) + (model == "ollama"), [])


@pytest.mark.slow
def test_traces_for_loopback_are_not_proxied(server, proxy, write):
    server.script({"/info": {"version": "0.12"}, "/runs/multipart": {}})
    folder = write({"terms.txt": "The notice period is 30 days."})
    done = run_citewell("ask", NOTICE, "--docs", folder, env=os.environ | {"LANGSMITH_TRACING": "true"})
    assert "30 days" in done.stdout, done.stderr
    assert (bool(server.bodies("/runs/multipart")), proxy.seen) == (True, [])


@pytest.mark.parametrize("model", ADDRESSES)
def test_an_outside_service_goes_through_the_proxy(opened, proxy, monkeypatch, model):
    monkeypatch.setenv(ADDRESSES[model], OUTSIDE)
    proxy.script(Writing=writing("The notice period is 30 days."))
    assert "30 days" in opened(model=model).ask(NOTICE).text
    assert {seen.headers["Host"] for seen in proxy.seen} == {"outside.invalid"}


def test_each_step_of_a_redirect_goes_its_own_way(cw, server, proxy):
    server.script({"/out": Http(302, headers=[("Location", f"{OUTSIDE}/back")]), "/terms": PAGE})
    proxy.script({"/back": Http(302, headers=[("Location", f"{server.url}/terms")])})
    assert cw.ingest(server.url + "/out").added
    assert [[seen.path for seen in each.seen] for each in (server, proxy)] == [["/out", "/terms"], ["/back"]]


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks"])
def test_a_socks_proxy_works(cw, socks, scheme):
    socks(scheme)
    assert cw.ingest(f"{OUTSIDE}/terms").added


@pytest.mark.parametrize("greeting", [b"HTTP/1.1 400 Bad Request\r\n\r\n", b"", b"\5"])
def test_what_is_no_socks_proxy_is_named(cw, socks, waits, monkeypatch, greeting):
    monkeypatch.setattr(proxies, "_GREETING_S", 0.2)
    socks("socks5", greeting)
    assert "through the proxy socks5://127.0.0.1" in cw.ingest(f"{OUTSIDE}/terms").skipped[0].reason


@pytest.mark.parametrize("model", ADDRESSES)
@pytest.mark.parametrize(
    ("scheme", "has_socksio", "fix"),
    [("socks5", True, "Check the proxy"), ("socks5", False, "pip install socksio"), ("socks4", True, "Set HTTP_PROXY")],
)
def test_a_proxy_that_cannot_be_used_is_named(opened, behind, monkeypatch, model, scheme, has_socksio, fix):
    behind(f"{scheme}://me:hunter2@127.0.0.1:{free_port()}")
    monkeypatch.setenv(ADDRESSES[model], OUTSIDE)
    monkeypatch.setattr(proxies, "find_spec", lambda _: has_socksio)
    with pytest.raises(CitewellError, match=f"the proxy {scheme}://127.0.0.1.*{fix}") as caught:
        opened(model=model).ask(NOTICE)
    assert "hunter2" not in str(caught.value)


def test_traces_are_not_lost_to_a_proxy_that_cannot_be_used(opened, behind, monkeypatch):
    behind(f"socks5://127.0.0.1:{free_port()}")
    monkeypatch.setenv("LANGSMITH_ENDPOINT", OUTSIDE)
    monkeypatch.setattr(proxies, "find_spec", lambda _: False)
    citewell = opened(model=None)
    monkeypatch.setattr(citewell._engine.services.tracer, "is_on", True)
    with pytest.raises(CitewellError, match="pip install pysocks"):
        citewell.ask(NOTICE)


@pytest.mark.slow
@pytest.mark.parametrize(("scheme", "is_mirrored"), [("socks4", False), ("socks5", False), ("socks5", True)])
def test_a_download_names_its_proxy_and_a_mirror_on_loopback_needs_none(server, behind, tmp_path, scheme, is_mirrored):
    behind(f"{scheme}://127.0.0.1:{free_port()}")
    hub = {"HF_ENDPOINT": server.url if is_mirrored else OUTSIDE, "HF_HUB_CACHE": str(tmp_path / "hub")}
    own = {"CITEWELL_CACHE": str(tmp_path / "cache"), "CITEWELL_EMBEDDER": "someone/model"}
    done = run_citewell("ingest", EXAMPLES, env=os.environ | hub | own)
    assert (done.returncode, "Cannot download" in done.stderr, "Traceback" in done.stderr) == (1, True, False)
    assert (f"proxy {scheme}://" in " ".join(done.stderr.split()), bool(server.seen)) == (not is_mirrored, is_mirrored)
