"""Who may use the server, and what it does when too many do."""

import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest
from conftest import Served, cli, with_model
from loopback import LESSON, Http
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from citewell.server.access import Access
from citewell.server.limits import Limits

pytestmark = pytest.mark.slow

TOKEN = {"Authorization": "Bearer s3cret"}
FRIEND = "https://tools.example"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    variables = {"CITEWELL_TOKEN": "s3cret", "ALLOWED_ORIGINS": f'["{FRIEND}/"]'}
    with Served(tmp_path_factory.mktemp("access") / "home", **variables) as running:
        yield running


def test_every_route_but_the_probes_needs_the_token(served):
    paths = served.api.get(f"{served.url}/openapi.json").json()["paths"]
    for path, methods in paths.items():
        for method in methods:
            reply = served.api.request(method, served.url + path, headers={"Authorization": "Bearer wrong"})
            assert (reply.status_code == 401) == (path not in ("/api/health", "/api/ready")), path
    assert len(paths) > 15
    assert (served.api.get("history").status_code, served.api.get("history", headers=TOKEN).status_code) == (401, 200)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "other.example"}, 400),
        ({"Host": "127.0.0.1.other.example"}, 400),
        ({"Host": "localhost:1"}, 200),
        ({"Host": "tools.example"}, 200),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Origin": FRIEND, "Sec-Fetch-Site": "cross-site"}, 200),
    ],
)
def test_another_sites_page_is_turned_away(served, headers, status):
    assert served.api.get("documents", headers=TOKEN | headers).status_code == status


@pytest.mark.parametrize(("origin", "allowed"), [(FRIEND, FRIEND), ("https://other.example", None)])
def test_cors_follows_the_allowed_origins(served, origin, allowed):
    asking = {
        "Origin": origin,
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization",
    }
    assert served.api.options("ask", headers=asking).headers.get("Access-Control-Allow-Origin") == allowed


def test_on_a_network_the_server_answers_to_addresses_but_not_to_others_names():
    access = Access("0.0.0.0", "s3cret", [])
    assert [*map(access.knows_host, ["192.0.2.7:8000", socket.gethostname(), "other.example"])] == [True, True, False]


def test_an_empty_collection_says_so(served):
    reply = served.api.post("ask", json={"question": "Why?"}, headers=TOKEN)
    assert (reply.status_code, "is empty" in reply.json()["detail"]) == (409, True)


@pytest.mark.parametrize(
    ("host", "origins", "cause"),
    [
        ("0.0.0.0", "[]", "set CITEWELL_TOKEN"),
        ("", "[]", "set CITEWELL_TOKEN"),
        ("127.0.0.1", "https://tools.example", "no JSON list"),
        ("127.0.0.1", '["tools.example"]', "no origin"),
        ("127.0.0.1", '["*"]', "any site"),
    ],
)
def test_an_unsafe_start_is_refused(monkeypatch, host, origins, cause):
    monkeypatch.setenv("ALLOWED_ORIGINS", origins)
    done = cli("serve", "--host", host)
    assert (done.exit_code, cause in done.stderr) == (2, True)
    assert cli("docs").exit_code == 0


def test_a_port_in_use_is_named(served):
    done = cli("serve", "--port", served.url.rpartition(":")[2])
    assert (done.exit_code, "Give another --port" in done.stderr) == (1, True)


def test_overload_is_refused_at_once_and_a_failing_agent_leaves_the_server_up(home, server):
    released = threading.Event()
    server.script(StudentIntent=lambda _: (released.wait(60), LESSON["StudentIntent"])[1], Retelling=Http(400))
    with Served(home, **with_model(server)) as served, ThreadPoolExecutor(36) as pool:
        replies = as_completed([pool.submit(served.api.post, "explain", json={"question": "Force"}) for _ in range(36)])
        refused = [next(replies).result() for _ in range(4)]
        assert served.api.get("health").status_code == 200
        released.set()
        assert {(reply.status_code, reply.headers["Retry-After"]) for reply in refused} == {(429, "5")}
        lessons = [reply.result().json() for reply in replies]
        assert {(each["simplification"]["status"], each["example"]["status"]) for each in lessons} == {("failed", "ok")}
        assert len(served.api.get("history").json()) == 32


def test_ctrl_c_does_not_wait_for_a_model_that_hangs(home, server):
    server.script(StudentIntent=Http(200, hangs=True))
    with Served(home, **with_model(server)) as served:
        with served.api.stream("POST", "explain", json={"question": "Force", "stream": True}) as reply:
            next(reply.iter_lines())
        served.process.send_signal(signal.SIGINT)
        assert served.process.wait(60) == 0


@pytest.mark.parametrize(("path", "status"), [("/api/documents", 503), ("/api/health", 200)])
def test_past_the_limit_of_requests_only_the_probes_get_in(path, status):
    reply = TestClient(Limits(PlainTextResponse("ok"), under_way=128)).get(path)
    assert (reply.status_code, "Retry-After" in reply.headers) == (status, status == 503)
