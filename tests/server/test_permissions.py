"""Every route of the OpenAPI schema, as each role, on an own and on another's collection."""

import re
from types import SimpleNamespace

import pytest
from conftest import Served, pdf
from team import client_of, finished, token_of

pytestmark = pytest.mark.slow

ROLES = "reader", "editor", "admin"
PROBES = "/api/health", "/api/ready"
# The least role for each route. A new route fails the tests until it is listed here.
LEAST = {
    "reader": """POST ask, DELETE runs/{key}, POST verify, POST search, GET history, DELETE history, GET history/{id},
        POST explain, GET lessons/{id}/markdown, POST lessons/{id}/quiz, GET quiz, POST quiz/{id}, GET documents,
        GET sources/{version}, GET sources/{version}/parts, GET sources/{version}/parts/{number},
        GET sources/{version}/matches, GET sources/{version}/pages/{number}, GET sources/{version}/pages/{number}/boxes,
        GET workspace, GET collections, POST work/models, POST sign-out,
        GET /v1/models, GET /v1/models/{model}, POST /v1/chat/completions""",
    "editor": """POST documents, POST documents/unlock, DELETE documents/{source}, GET uploads, GET uploads/{id},
        DELETE uploads/{id}, POST work/folder, DELETE work/{kind}, POST questionnaires, POST questionnaires/preview,
        GET questionnaires, GET questionnaires/{id}, DELETE questionnaires/{id}, POST questionnaires/{id}/refill,
        GET questionnaires/{id}/rows, GET questionnaires/{id}/rows/{position}, PUT questionnaires/{id}/rows/{position},
        DELETE questionnaires/{id}/rows/{position}/edit, DELETE questionnaires/{id}/rows/{position}/approval,
        POST questionnaires/{id}/rows/{position}/alone, POST questionnaires/{id}/approve,
        POST questionnaires/{id}/assign, GET questionnaires/{id}/download, GET approvals, PUT approvals/{id},
        DELETE approvals/{id}, POST approvals/{id}/restore, PUT history/{id}/review, GET reviews, GET unanswered,
        GET editors, GET activity""",
    "admin": """POST reviews/sample, GET calibration, POST calibration, DELETE calibration, POST collections,
        DELETE collections/{name}, GET settings/model, PUT settings/model, DELETE settings/model, POST settings/ollama,
        POST settings/ollama/pull, GET users, POST users, PUT users/{name}, DELETE users/{name},
        POST users/{name}/token, GET /metrics""",
}
ROUTES = {tuple(route.split()): role for role, routes in LEAST.items() for route in routes.split(",")}
# Any other route is sent a body that it refuses, so that no model is chosen and no service is called.
BODIES = {
    "ask": {"question": "How long is the notice period?"},
    "explain": {"question": "notice period"},
    "search": {"query": "notice period"},
    "verify": {"text": "The notice period is 30 days."},
    "quiz/{id}": {"reply": "30"},
    "approvals/{id}": {"answer": "Never."},
    "history/{id}/review": {"right": False},
    "questionnaires/{id}/rows/{position}": {"answer": "Never."},
    "questionnaires/{id}/approve": {},
    "questionnaires/{id}/assign": {"rows": [0], "assignee": None},
    "documents/unlock": {"source": "locked.pdf", "password": "open"},
}
SECRET = "zanzibar"
KINDS = "history", "lessons", "quiz", "uploads", "questionnaires", "approvals", "sources", "documents"
NOTHING = dict.fromkeys(KINDS, "0" * 32)


def furnish(api, word):
    """Gives the id of one thing of each kind, by the first step of its routes' paths."""
    text = pdf([f"# {word}", f"The notice period at {word} is 30 days."])
    ids = {"documents": f"{word}.pdf", "uploads": finished(api, "documents", files=(f"{word}.pdf", text))}
    question = f"How long is the notice period at {word}?"
    ids["questionnaires"] = finished(api, "questionnaires", file=(f"{word}.txt", question))
    api.post(f"questionnaires/{ids['questionnaires']}/approve").raise_for_status()
    return ids | {
        "approvals": api.get("approvals").json()[0]["id"],
        "sources": api.get("documents").json()[0]["version"],
    }


def ask_and_learn(api, word):
    answer = api.post("ask", json={"question": f"Who founded {word}?"}).json()["id"]
    lesson = api.post("explain", json={"question": "notice period"}).json()["id"]
    return {"history": answer, "lessons": lesson, "quiz": api.post(f"lessons/{lesson}/quiz").json()[0]["id"]}


@pytest.fixture(scope="module")
def team(tmp_path_factory, examples, model):
    """The server's own collection is the one that is not theirs."""
    home = tmp_path_factory.mktemp("team") / "home"
    tokens = {role: token_of(home, role, role, "ours") for role in ROLES}
    with Served(home, OLLAMA_BASE_URL=model.url) as served:
        stranger = client_of(served, token_of(home, f"{SECRET} editor", "editor", "default"))
        yield SimpleNamespace(
            served=served,
            tokens=tokens,
            home=home,
            stranger=stranger,
            theirs=furnish(stranger, SECRET) | ask_and_learn(stranger, SECRET),
            ours=furnish(client_of(served, tokens["editor"]), "Acme"),
        )


def send(api, route, ids, collection):
    method, template = route
    blanks = {"number": 1, "position": 0, "kind": "folder", "key": "k", "name": "nobody", "model": collection}
    path = re.sub(r"{(\w+)}", lambda blank: str(blanks.get(blank[1], ids.get(template.partition("/")[0]))), template)
    chat = {"model": collection, "messages": [{"role": "user", "content": BODIES["ask"]["question"]}]}
    body = chat if "chat" in path else BODIES.get(template, {"unknown": 1})
    params = {"start": 0, "end": 4, "q": ""} | ({"collection": collection} if collection else {})
    url = api.base_url.join(path)
    return api.request(method, url, params=params, json=None if method in ("GET", "DELETE") else body)


def test_every_route_of_the_schema_is_listed(team):
    paths = team.served.api.get(f"{team.served.url}/openapi.json").json()["paths"]
    found = {(verb.upper(), path.removeprefix("/api/")) for path in paths.keys() - {*PROBES} for verb in paths[path]}
    assert found | {("GET", "/metrics")} == ROUTES.keys()


@pytest.mark.parametrize("token", ["", "wrong", "cw_wrong"])
def test_no_route_but_the_probes_answers_a_stranger_even_on_loopback(team, token):
    api = client_of(team.served, token) if token else team.served.api
    assert {send(api, route, team.theirs, "default").status_code for route in ROUTES} == {401}
    assert api.get("health").status_code == 200


@pytest.mark.parametrize("role", ROLES[:2])
def test_anothers_collection_is_as_one_that_does_not_exist(team, role):
    def state():
        lists = "documents", "history", "approvals", "reviews", "activity", "questionnaires", "uploads"
        return [team.stranger.get(each).json() for each in lists]

    api, before = client_of(team.served, team.tokens[role]), state()
    for route in ROUTES:
        theirs, none = send(api, route, team.theirs, "default"), send(api, route, NOTHING, "nowhere")
        assert (theirs.status_code, theirs.text) == (none.status_code, none.text), route
        is_about_none = route[1] in ("collections", "/v1/models", "work/models", "sign-out")
        assert (theirs.status_code in (403, 404)) != (is_about_none and ROUTES[route] == "reader"), route
        # Nor do its ids open anything through a collection of one's own.
        for collection in "ours", None:
            reply = send(api, route, team.theirs, collection)
            assert SECRET not in reply.text.lower() and "default" not in reply.text, route
            if re.search("{(id|version|source)}", route[1]):
                assert reply.status_code in (403, 404), route
    assert state() == before


@pytest.mark.parametrize("role", ROLES)
def test_in_their_own_collection_each_role_may_do_just_what_is_listed(team, role):
    api = client_of(team.served, team.tokens[role], "ours")
    ids = team.ours | ask_and_learn(api, "Acme")
    for route in sorted(ROUTES, key=lambda route: route[0] != "GET"):
        is_allowed = ROLES.index(role) >= ROLES.index(ROUTES[route])
        if route == ("POST", "work/folder"):  # which is that of the server's own collection
            is_allowed = role == "admin"
        status = send(api, route, NOTHING if is_allowed and route[0] != "GET" else ids, "ours").status_code
        expected = {403} if not is_allowed else {200} if route[0] == "GET" else {200, 204, 404, 422}
        assert status in expected, route


def test_within_a_collection_each_has_their_own_history(team):
    one, other = (client_of(team.served, token_of(team.home, name, "editor", "ours")) for name in ("one", "other"))
    ids = NOTHING | ask_and_learn(one, "Quokka")
    reused = one.post("ask", json={"question": "How long is the notice period at Acme?"}).json()
    one.put(f"history/{ids['history']}/review", json={"right": False, "correction": "Quokka"}).raise_for_status()
    for route in (each for each in ROUTES if re.match("(history|lessons|quiz)/", each[1])):
        assert send(other, route, ids, "ours").status_code == 404, route
    assert other.post("ask", json={"question": "And why?", "history": [ids["history"]]}).status_code == 404
    assert other.post("explain", json={"question": "Why?", "history": [ids["lessons"]]}).status_code == 404
    assert other.delete("history", params={"thread": ids["history"]}).status_code == 404
    assert (other.get("history", params={"q": "quokka"}).json(), other.get("reviews").json()) == ([], [])
    assert [len(api.get("approvals").json()[0]["uses"]) for api in (one, other)] == [1, 0]
    follow_up = other.post("ask", json={"question": "Who built it?", "history": [reused]}).json()
    assert other.get(f"history/{follow_up['id']}").json()["thread"] == follow_up["id"]
    other.delete("history").raise_for_status()
    assert len(one.get("history", params={"kind": ["ask", "explain"]}).json()) == 3
    chief = client_of(team.served, team.tokens["admin"], "ours")
    assert chief.get("history", params={"q": "quokka"}).json() == []


def test_one_persons_key_does_not_take_up_anothers_run(team):
    for role in "reader", "editor":
        body = {"question": f"Who is the {role}?", "stream": True}
        reply = client_of(team.served, team.tokens[role]).post("ask", json=body, headers={"Idempotency-Key": "same"})
        assert body["question"] in reply.text


def test_neither_an_error_nor_a_purge_names_anothers_collection(team):
    api = client_of(team.served, token_of(team.home, "loner", "editor", "fresh"))
    refusal = api.post("ask", json={"question": "Why?"})
    assert (refusal.status_code, "ours" in refusal.text) == (409, False)
    for each in api, team.stranger:
        finished(each, "documents", files=("shared.md", "Parking is free."))
    assert api.delete("documents/shared.md", params={"purge": True}).json()["warnings"] == []


def test_a_new_collection_of_a_deleted_ones_name_is_not_open_to_its_users(team):
    chief = client_of(team.served, team.tokens["admin"])
    chief.post("collections", json={"name": "Bids"}).raise_for_status()
    api = client_of(team.served, token_of(team.home, "bidder", "reader", "bids"))
    assert api.get("workspace").json()["collection"] == "Bids"
    chief.delete("collections/Bids").raise_for_status()
    chief.post("collections", json={"name": "Bids"}).raise_for_status()
    assert [api.get("workspace", params=each).status_code for each in ({}, {"collection": "Bids"})] == [403, 404]
