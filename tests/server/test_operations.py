"""What an operator and an editor learn from the questions."""

import httpx
from conftest import Served, with_model
from loopback import grading, writing
from prometheus_client.parser import text_string_to_metric_families

from citewell.store.jobs import File, Jobs, backlog

NOTICE, PARKING = "How long is the notice period?", "Where can visitors park?"
HANDBOOK = {"handbook.md": b"The notice period is 30 days."}


def scraped(served):
    text = httpx.get(f"{served.url}/metrics", headers=served.api.headers, trust_env=False).raise_for_status().text
    families = text_string_to_metric_families(text)
    return text, {(each.name, *sorted(each.labels.values())): each.value for x in families for each in x.samples}


def test_metrics_count_outcomes_steps_and_tokens_with_no_users_text(tmp_path, server):
    server.script(Grading=grading("notice period"), Writing=writing("The notice period is 30 days."))
    with Served(tmp_path / "home", "-c", "secrets", CITEWELL_TOKEN="sesame", **with_model(server)) as served:
        assert httpx.get(f"{served.url}/metrics", trust_env=False).status_code == 401
        served.api.headers["Authorization"] = "Bearer sesame"
        served.upload(HANDBOOK)
        answers = [served.api.post("ask", json={"question": NOTICE}).json() for _ in range(2)]
        server.script(Grading=grading("parking"))
        answers.append(served.api.post("ask", json={"question": PARKING}).json())
        sent = served.api.post("questionnaires", files={"file": ("q.txt", PARKING.encode())}).json()
        served.until(f"questionnaires/{sent['id']}")
        text, values = scraped(served)
    assert values["citewell_questions_total", "answered", "ask"] == 2
    assert values["citewell_questions_total", "ask", answers[-1]["reason"]] == 1
    assert [values["citewell_questions_total", each, "row"] for each in ("answered", "not_found")] == [0, 1]
    assert values["citewell_step_seconds_count", "ask", "route"] == 3
    assert values["citewell_tokens_total", "input"] >= sum(each["usage"]["input_tokens"] for each in answers) > 0
    assert (values["citewell_queue_depth", "upload"], values[("citewell_requests_admitted",)]) == (0, 0)
    assert not any(word in text for word in ("notice", "visitors", "handbook", "secrets", "sesame"))


def test_the_queues_depth_is_the_files_that_wait(either_store, knowing):
    database = knowing({"a.txt": "A is a letter."})._engine.database
    Jobs(database, "default", "upload").add("two", [File("b.txt", b"B."), File("c.txt", b"C.")], 2)
    assert (backlog(database, None), backlog(database, "other")) == ({"upload": 2}, {})


def test_unanswered_questions_are_ranked_and_go_once_they_are_answered(either_store, knowing, home):
    knowing({"handbook.md": "The notice period is 30 days."})
    with Served(home) as served:

        def listed():
            return {each["question"]: each["count"] for each in served.api.get("unanswered").json()}

        plans = "What does the Pro plan cost?", "What does the Team plan cost?"
        for question in (
            NOTICE,
            "hello",
            *plans,
            "Where can our visitors park, please?",
            "where can visitors park",
            PARKING,
        ):
            served.api.post("ask", json={"question": question})
        served.api.post("ask", json={"question": "Who audits us?", "documents": ["handbook.md"]})
        assert [*listed().items()] == [(PARKING, 3), (plans[1], 1), (plans[0], 1)]
        knowing({"plans.md": "The Pro plan costs $24 a month."})
        assert served.api.post("ask", json={"question": "what does pro plan cost"}).json()["status"] == "answered"
        assert plans[0] not in listed()
        served.api.delete("history")
        assert listed() == {}
