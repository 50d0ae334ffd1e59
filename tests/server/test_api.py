"""The HTTP API of a real server."""

import io
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import EXAMPLES, Served, pdf
from PIL import Image

pytestmark = pytest.mark.slow

NOTICE = "How long is the notice period?"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Served(tmp_path_factory.mktemp("api") / "home", "--docs", EXAMPLES) as running:
        yield running


@pytest.fixture
def api(served):
    return served.api


def events(reply):
    assert reply.headers["content-type"].startswith("text/event-stream")
    blocks = [dict(line.split(": ", 1) for line in block.split("\n")) for block in reply.text.strip().split("\n\n")]
    return [(block["event"], json.loads(block["data"])) for block in blocks if "event" in block]


def test_an_answer_is_the_same_as_in_python(api, examples):
    over_http, direct = api.post("ask", json={"question": NOTICE}).json(), examples.ask(NOTICE).model_dump(mode="json")
    assert over_http | {"id": "", "steps": []} == direct | {"id": "", "steps": []}
    assert api.get(f"history/{over_http['id']}").json().items() >= over_http.items()


@pytest.mark.parametrize("route", ["ask", "explain"])
@pytest.mark.parametrize(("body", "headers"), [({"stream": True}, {}), ({}, {"Accept": "text/event-stream"})])
def test_steps_are_streamed_before_the_result(api, route, body, headers):
    *steps, (name, result) = events(api.post(route, json={"question": NOTICE, **body}, headers=headers))
    assert name == "result"
    assert sorted(step["name"] for _, step in steps) == sorted(step["name"] for step in result["steps"])
    assert "30 days" in result.get("explanation", result)["text"]


def test_a_failure_ends_the_stream_with_its_message(api):
    name, problem = events(api.post("ask", json={"question": NOTICE, "sources": "nothing.txt", "stream": True}))[-1]
    assert (name, problem["status"]) == ("error", 422)
    assert "No document matches" in problem["detail"]


@pytest.mark.parametrize("by_id", [True, False])
def test_a_follow_up_joins_its_conversation(api, by_id):
    first = api.post("ask", json={"question": "What does the Pro plan cost?"}).json()
    second = api.post("ask", json={"question": "Does it include SSO?", "history": [first["id"] if by_id else first]})
    assert "Pro plan" in second.json()["interpreted_as"]
    turns = api.get("history", params={"thread": first["id"]}).json()
    assert [turn["id"] for turn in turns] == [second.json()["id"], first["id"]]


def test_the_history_is_searched_by_words_and_restores_a_lesson(api):
    lesson = api.post("explain", json={"question": "Explain the ÉCLAIR rule of 100%"}).json()

    def found(**params):
        return [line["id"] for line in api.get("history", params=params).json()]

    assert found(q="rule éclair") == found(q="0%") == found(kind="explain", limit=1) == [lesson["id"]]
    assert found(q="éclair", kind="ask") == found(q="_clair") == []
    assert api.get(f"history/{lesson['id']}").json().items() >= lesson.items()


def test_verify_and_search(api):
    assert api.post("verify", json={"text": "The notice period is 30 days."}).json()["supported"]
    assert "30 days" in api.post("search", json={"query": "notice period", "k": 1}).json()[0]["text"]


def test_a_clients_text_is_never_read_as_a_path_or_fetched(served, api, tmp_path, server):
    (secret := tmp_path / "secret.txt").write_text("The vault code is 4711.")
    for name in str(secret), secret.as_uri(), f"{server.url}/page":
        verdict = api.post("verify", json={"text": "The vault code is 4711.", "context": [name]}).json()
        assert [claim["label"] for claim in verdict["claims"]] == ["not_found"]
        assert api.post("documents", json={"files": [name]}).status_code == 422
        assert api.post("documents", data={"files": name}).status_code == 422
    assert api.delete(f"documents/{EXAMPLES / 'plans.md'}").status_code == api.delete("documents/*").status_code == 404
    assert server.seen == []
    assert served.api.get(f"{served.url}/%2e%2e/app.py").status_code == 404


def test_uploads_are_added_replaced_skipped_and_removed(served, api):
    report = served.upload({"kiosk.txt": b"The kiosk opens at 7 am.", "cut.pdf": b"%PDF-1.4", "a.exe": b"MZ"})
    assert report["added"] == ["kiosk.txt"]
    assert [(name, reason[:9]) for name, reason in report["skipped"]] == [
        ("cut.pdf", "damaged, "),
        ("a.exe", "not a for"),
    ]
    assert [name for name, _ in api.get("workspace").json()["unread"]] == ["a.exe", "cut.pdf"]
    api.delete("documents/a.exe")
    assert (api.delete("documents/cut.pdf").status_code, api.get("workspace").json()["unread"]) == (200, [])
    assert served.upload({"kiosk.txt": b"The kiosk opens at 9 am."})["updated"] == ["kiosk.txt"]
    answer = api.post("ask", json={"question": "When does the kiosk open?"}).json()
    assert "9 am" in answer["text"]
    assert api.delete("documents/kiosk.txt", params={"purge": True}).json()["removed"] == ["kiosk.txt"]
    assert "kiosk.txt" not in api.get("documents").text
    assert not any(b"9 am" in file.read_bytes() for file in served.log.parent.rglob("*") if file.is_file())


def test_an_uploads_name_is_only_a_label(served, tmp_path):
    names = {"../../up.txt": "up.txt", f"{tmp_path}/abs.txt": f"{tmp_path}/abs.txt"[1:], "plans.md": "uploads/plans.md"}
    assert served.upload(dict.fromkeys(names, b"Some words."))["added"] == [*names.values()]
    assert [*tmp_path.parent.rglob("up.txt"), *tmp_path.rglob("abs.txt")] == []
    assert [served.api.delete(f"documents/{name}").status_code for name in names.values()] == [200] * 3


def test_a_quote_is_found_in_its_text_and_on_its_page(served, api):
    pages = ["Welcome."], ["The ferry leaves at noon.", "Tickets are cheap.", "The ferry leaves at noon."]
    served.upload({"ferry.pdf": pdf(*pages)})
    version = next(each["version"] for each in api.get("documents").json() if each["source"] == "ferry.pdf")
    text = api.get(f"sources/{version}", params={"start": 0, "end": 0}).json()["after"]
    tops = []
    for start in text.index(pages[1][0]), text.rindex(pages[1][0]):
        view = api.get(f"sources/{version}", params={"start": start, "end": start + 25}).json()
        assert (view["quote"], [page["number"] for page in view["pages"]]) == (pages[1][0], [2])
        ((left, top, width, height),) = view["pages"][0]["boxes"]
        picture = Image.open(io.BytesIO(api.get(f"sources/{version}/pages/2").content)).convert("L")
        box = [
            share * side for share, side in zip((left, top, left + width, top + height), picture.size * 2, strict=True)
        ]
        assert picture.crop(box).getextrema()[0] < 100
        tops.append(top)
    assert tops[0] < tops[1]
    assert api.get(f"sources/{version}/pages/3").status_code == 404


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ('{"question": " "}', 422, "empty"),
        ('{"questoin": "Why?"}', 422, "question: Field required"),
        ('{"question": "Why?", "history": ["\\ud800"]}', 422, "history"),
        ('{"question": "Why?", "history": ["unknown"]}', 404, "no entry"),
        ("{", 422, "JSON"),
        pytest.param(" " * 5_000_001, 413, "limit of 5 MB", id="large"),
    ],
)
def test_a_bad_request_gets_one_message(api, body, status, cause):
    reply = api.post("ask", content=body, headers={"Content-Type": "application/json"})
    assert (reply.status_code, cause in reply.json()["detail"]) == (status, True)


def test_an_upload_past_the_limit_is_refused_even_with_no_declared_length(api):
    def endless():
        yield b'--b\r\nContent-Disposition: form-data; name="files"; filename="a.txt"\r\n\r\n'
        yield from [b"x" * 1_000_000] * 102

    reply = api.post("documents", content=endless(), headers={"Content-Type": "multipart/form-data; boundary=b"})
    assert reply.status_code == 413


def test_concurrent_clients_lose_no_history_row(served, api):
    with ThreadPoolExecutor(20) as pool:
        ingest = pool.submit(served.upload, {f"n/{n}.txt": f"Locker {n} is blue.".encode() for n in range(30)})
        replies = list(pool.map(lambda n: api.post("ask", json={"question": f"Who was zebra {n}?"}), range(40)))
    assert ({reply.status_code for reply in replies}, len(ingest.result()["added"])) == ({200}, 30)
    assert {line["id"] for line in api.get("history?q=zebra").json()} == {reply.json()["id"] for reply in replies}


def test_the_log_is_json_without_the_users_words(served, api):
    request_id = api.get("history?q=confidential").headers["X-Request-ID"]
    api.get("health")
    records = [json.loads(line) for line in served.log.read_text().splitlines() if request_id in line]
    assert [(each["level"], each["path"], each["status"]) for each in records] == [("INFO", "/api/history", 200)]
    assert "confidential" not in served.log.read_text()


def test_schemathesis_finds_no_server_error(home):
    options = ["--checks", "not_a_server_error", "--max-examples", "15", "--seed", "1", "--generation-database", "none"]
    # Without a token, the first user that it makes up would lock it out of every other route.
    options += ["--header", "Authorization: Bearer fuzzing", "--phases", "examples,coverage,fuzzing"]
    # These routes would make the server call the providers, and whatever address was made up.
    options += ["--exclude-path-regex", "^/api/settings/"]
    with Served(home, "--docs", EXAMPLES, CITEWELL_TOKEN="fuzzing") as served:
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{served.url}/openapi.json", *options]
        done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert '"status": 500' not in served.log.read_text()


def test_a_review_is_kept_for_its_question_and_a_bad_one_is_refused(api):
    answer = api.post("ask", json={"question": "How long do refunds take?", "max_error": 0.2}).json()
    assert (answer["max_error"], answer["calibrated"]) == (0.2, False)
    review = api.put(f"history/{answer['id']}/review", json={"right": False, "correction": "A week"}).json()
    assert review in api.get("reviews").json()
    assert review | {"in_sample": True} in api.post("reviews/sample", json={"size": 20_000}).json()
    assert api.put(f"history/{answer['id']}/review", json={"right": True, "correction": "x"}).status_code == 422
    assert api.put("history/nothing/review", json={"right": True}).status_code == 404
