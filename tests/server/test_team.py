"""Users and their tokens, who did what, and many people at once."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from browsing import fits_every_screen
from conftest import Served, Worker, cli
from team import client_of, finished, token_of

from citewell import Citewell
from citewell.errors import ChangedMeanwhileError
from citewell.jobs.questionnaires import Choices
from citewell.jobs.workspace import Workspace
from citewell.questionnaires.edits import Edit
from citewell.server.access import Access
from citewell.settings import load_settings
from citewell.sheets.form import Overrides
from citewell.store.jobs import File

slow = pytest.mark.slow


def test_a_token_is_printed_once_and_stored_only_as_a_hash(home):
    added = json.loads(cli("users", "add", "Ana", "--role", "Editor", "-c", "hr,legal", "--json").stdout)
    assert (added["role"], added["collections"], len(added["token"]) > 40) == ("editor", ["hr", "legal"], True)
    assert "Ana  editor of hr, legal" in cli("users", "list").stdout
    assert "token" not in json.loads(cli("users", "list", "--json").stdout)[0]
    assert not any(added["token"].encode() in file.read_bytes() for file in home.rglob("*") if file.is_file())
    assert "reader of hr, legal" in cli("users", "change", "ana", "--role", "reader").stdout
    assert cli("users", "remove", " ANA ").stdout == "Removed Ana.\n"
    acts = [each["act"] for each in json.loads(cli("activity", "--json").stdout)]
    assert acts == ["removed the user", "changed the user", "added the user"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["add", "ANA"], "already"),
        (["add", " "], "no name"),
        (["add", "a\x1b[2J"], "no name"),
        (["add", "Administrator"], "whoever runs the server"),
        (["add", "Bo", "--role", "owner"], "reader, editor or admin"),
        (["add", "Bo", "-c", "*"], "no name for a collection"),
        (["remove", "Bo"], "citewell users list"),
    ],
)
def test_a_bad_user_is_refused_with_the_cause(arguments, cause):
    cli("users", "add", "Ana")
    done = cli("users", *arguments)
    assert (done.exit_code, cause in done.stderr, len(Citewell().users.all())) == (2, True, 1)


def test_users_are_enough_to_serve_a_network():
    assert Access.of(load_settings(), "0.0.0.0", has_users=True).is_locked


@slow
def test_the_first_user_locks_a_running_server_and_removing_the_last_does_not_open_it(home):
    with Served(home) as served:
        assert client_of(served, "sk-any").get("workspace").json()["is_shared"] is False
        first = served.api.post("users", json={"name": "Ana", "role": "admin"}).json()["token"]
        assert served.api.get("workspace").status_code == 401
        second = client_of(served, first).post("users/Ana/token").json()["token"]
        assert [client_of(served, each).get("users").status_code for each in (first, second)] == [401, 200]
        assert "yourself" in client_of(served, second).delete("users/Ana").text
        cli("users", "remove", "Ana")
        assert [api.get("workspace").status_code for api in (client_of(served, second), served.api)] == [401, 401]
    assert '"user": "Ana"' in served.log.read_text() and second not in served.log.read_text()


@pytest.fixture(scope="module")
def office(tmp_path_factory, examples):
    home = tmp_path_factory.mktemp("office") / "home"
    with Served(home, CITEWELL_TOKEN="s3cret") as served:
        ana, bo = (client_of(served, token_of(home, name, "editor")) for name in ("Ana", "Bo"))
        finished(ana, "documents", files=("terms.md", "The notice period is 30 days."))
        yield SimpleNamespace(served=served, home=home, ana=ana, bo=bo, chief=client_of(served, "s3cret"))


def form_in(office, question):
    return f"questionnaires/{finished(office.ana, 'questionnaires', file=('form.txt', question))}"


@slow
def test_the_servers_own_token_stays_an_administrators(office):
    assert [each["name"] for each in office.chief.get("users").json()][:2] == ["Ana", "Bo"]


@slow
def test_a_new_user_of_a_removed_ones_name_has_no_history(office):
    for _ in range(2):
        api = client_of(office.served, office.chief.post("users", json={"name": "Cy"}).json()["token"])
        assert api.get("history").json() == []
        api.post("ask", json={"question": "How long is the notice period?"}).raise_for_status()
        office.chief.delete("users/Cy").raise_for_status()
        assert api.get("history").status_code == 401


@slow
def test_approvals_edits_removals_and_purges_name_the_person(office):
    ana, bo, form = office.ana, office.bo, form_in(office, "Is parking free?")
    for typed in "Yes", "Yes, always.":
        ana.put(f"{form}/rows/0", json={"answer": typed}).raise_for_status()
    ana.post(f"{form}/assign", json={"rows": [0], "assignee": "bo"}).raise_for_status()
    bo.post(f"{form}/approve").raise_for_status()
    row = ana.get(f"{form}/rows/0").json()
    assert (row["edited_by"], row["assignee"], row["approved_by"]) == ("Ana", "Bo", "Bo")
    assert row["edited_at"] < row["approved_at"]
    ana.delete(f"{form}/rows/0/approval").raise_for_status()
    (approval,) = ana.get("approvals", params={"q": "parking"}).json()
    assert (approval["approved_by"], approval["withdrawn_by"]) == ("Bo", "Ana")
    finished(ana, "documents", files=("old.md", "Lunch is at noon."))
    bo.delete("documents/old.md").raise_for_status()
    office.chief.delete("documents/old.md", params={"purge": True}).raise_for_status()
    assert [(x["person"], x["act"], x["subject"]) for x in bo.get("activity", params={"limit": 8}).json()] == [
        ("administrator", "purged", "old.md"),
        ("Bo", "removed", "old.md"),
        ("Ana", "uploaded", "old.md"),
        ("Ana", "withdrew", "Is parking free?"),
        ("Bo", "approved", "Is parking free?"),
        ("Ana", "assigned", "form.txt, row 1, to Bo"),
        ("Ana", "edited", "form.txt, row 1"),
        ("Ana", "uploaded", "form.txt"),
    ]
    assert "No editor" in ana.post(f"{form}/assign", json={"rows": [0], "assignee": "Nobody"}).text


@slow
def test_nobody_replaces_a_colleagues_words_unseen(office):
    ana, bo, form = office.ana, office.bo, form_in(office, "Is lunch free?")
    before = bo.get(row := f"{form}/rows/0").json()["version"]
    after = ana.put(row, json={"answer": "Yes.", "seen": before}).json()["version"]
    for seen in {"seen": before}, {}:
        for refusal in bo.put(row, json={"answer": "No.", **seen}), bo.delete(f"{row}/edit", params=seen):
            assert (refusal.status_code, "Ana" in refusal.text) == (409, True)
    assert bo.put(row, json={"answer": "No.", "seen": after}).json()["edited_by"] == "Bo"
    bo.post(f"{form}/approve").raise_for_status()
    (seen,) = ana.get("approvals", params={"q": "lunch"}).json()
    changes = [
        api.put(f"approvals/{seen['id']}", json={"answer": text, "seen": seen["version"]})
        for api, text in [(bo, "Never on Sundays."), (ana, "Yes, on Mondays.")]
    ]
    assert [each.status_code for each in changes] == [204, 409]
    assert ana.delete(f"approvals/{seen['id']}", params={"seen": seen["version"]}).status_code == 409


@slow
def test_nobody_withdraws_a_colleagues_approval_unseen(office):
    ana, bo, form = office.ana, office.bo, form_in(office, "Is coffee free?")
    first = ana.put(row := f"{form}/rows/0", json={"answer": "Yes, always."}).json()["version"]
    ana.post(f"{form}/approve").raise_for_status()
    assert "approved by Ana" in bo.put(row, json={"answer": "No.", "seen": first}).text
    bo.put(row, json={"answer": "No, never.", "seen": bo.get(row).json()["version"]}).raise_for_status()
    bo.post(f"{form}/approve").raise_for_status()
    assert ana.delete(f"{row}/approval", params={"seen": first}).status_code == 409
    as_bo_left_it = bo.get(row).json()
    assert as_bo_left_it["approved_by"] == "Bo"
    ana.delete(f"{row}/approval").raise_for_status()
    ana.post(f"{form}/approve", json={"rows": [0]}).raise_for_status()
    assert "approved by Ana" in bo.delete(f"{row}/approval", params={"seen": as_bo_left_it["version"]}).text


def test_of_two_edits_at_the_same_moment_the_second_is_refused(either_store, write):
    with Workspace.open() as workspace:
        workspace.client.ingest(write({"terms.md": "The notice period is 30 days."}))
        job = workspace.upload_questionnaire(File("form.txt", b"Is parking free?"), Overrides(), Choices())
        one, other = (workspace.questionnaires.reviewing(job.id) for _ in range(2))
        seen = one.rows()[0].version
        one.edit(0, Edit(answer="Yes."), seen)
        with pytest.raises(ChangedMeanwhileError):
            other.edit(0, Edit(answer="No."), seen)
        assert workspace.questionnaires.reviewing(job.id).rows()[0].answer == "Yes."


def test_twenty_clients_of_five_users_beside_an_ingest_get_no_error_and_nothing_of_anothers(either_store, home, write):
    homes = {"alder": "north", "birch": "north", "cedar": "north", "elder": "south", "maple": "south"}
    notice = {"north": "30 days", "south": "90 days"}
    tokens = {name: token_of(home, name, "editor" if name == "alder" else "reader", homes[name]) for name in homes}
    for name, period in notice.items():
        with Citewell(collection=name) as citewell:
            citewell.ingest(write({f"{name}/terms.md": f"The notice period is {period}."}) / name)
    done = threading.Event()

    def keep_ingesting():
        with Citewell(collection="north") as citewell:
            for number in range(1000):
                citewell.ingest(write({f"more/{number}.md": f"Room {number} has a whiteboard."}) / "more")
                if done.wait(0.5):
                    return

    def use(name):
        api = client_of(served, tokens[name])
        answer = api.post("ask", json={"question": "How long is the notice period?"}).raise_for_status().json()
        chat = {"model": homes[name], "messages": [{"role": "user", "content": f"Who planted the {name}?"}]}
        api.post(f"{served.url}/v1/chat/completions", json=chat).raise_for_status()
        if name == "alder":
            finished(api, "documents", files=(f"{answer['id']}.md", "Parking is free."))
        seen = "".join(api.get(each).raise_for_status().text for each in ("history", "workspace", "collections"))
        assert answer["text"] == notice[homes[name]]
        assert {word for word in (*homes, *notice) if word in seen} == {name, homes[name]}

    with ExitStack() as stack, ThreadPoolExecutor(21) as pool:
        served = stack.enter_context(Served(home))
        if either_store == "postgres":
            stack.enter_context(Worker())
        ingesting = pool.submit(keep_ingesting)
        try:
            list(pool.map(use, [*homes] * 4))
        finally:
            done.set()
        ingesting.result()
        assert [len(client_of(served, token).get("history").json()) for token in tokens.values()] == [8] * 5


@slow
def test_in_a_browser_one_person_opens_the_server_to_a_team(home, visit):
    def add(button, name, role=None):
        people.get_by_role("button", name=button).click()
        people.get_by_label("Name").fill(name)
        if role:
            people.get_by_role("radio", name=role).check()
        people.get_by_role("button", name="Add", exact=True).click()
        people.get_by_text(f"This is the token of {name}.").wait_for()
        return people.locator("code").inner_text()

    with Served(home) as served:
        finished(served.api, "documents", files=("terms.md", "The notice period is 30 days."))
        form = finished(served.api, "questionnaires", file=("form.txt", "Is parking free?\nIs lunch free?"))
        page = visit(served, "/settings/")
        people = page.get_by_role("region", name="People")
        ana, token = client_of(served, add("Add yourself", "Ana")), add("Add a person", "Bo", "Editor")
        fits_every_screen(page, "people")
        ana.post(f"questionnaires/{form}/assign", json={"rows": [0], "assignee": "Bo"}).raise_for_status()

        page.get_by_role("button", name="Sign out").click()
        page.get_by_label("Token", exact=True).fill(token)
        page.keyboard.press("Enter")
        page.get_by_role("complementary").get_by_text("Bo editor").wait_for()
        assert not page.get_by_role("link", name="Settings").count()
        page.goto(f"{served.url}/questionnaires/?id={form}")
        page.get_by_role("button", name="Mine 1").click()
        ana.put(f"questionnaires/{form}/rows/0", json={"answer": "No."}).raise_for_status()
        page.get_by_role("button", name="Yes", exact=True).click()
        page.get_by_text("This row was edited by Ana").wait_for()
        fits_every_screen(page, "shared-row")
        page.get_by_role("button", name="Keep mine").click()
        page.get_by_text("Edited by Bo").wait_for()


@slow
def test_in_a_browser_neither_undo_nor_an_old_draft_undoes_a_colleagues_decision(home, visit):
    ana_token, bo_token = (token_of(home, name, "admin") for name in ("Ana", "Bo"))
    with Served(home) as served:
        ana = client_of(served, ana_token)
        finished(ana, "documents", files=("terms.md", "The notice period is 30 days."))
        form = f"questionnaires/{finished(ana, 'questionnaires', file=('form.txt', 'Is parking free?'))}"
        page = visit(served, "/" + form.replace("/", "/?id="))
        page.get_by_label("Token", exact=True).fill(bo_token)
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Yes", exact=True).click()
        page.get_by_text("Edited by Bo").wait_for()
        ana.post(f"{form}/approve").raise_for_status()
        page.keyboard.press("a")  # before this tab knows of her approval
        page.get_by_text("Approved by Ana").wait_for()
        for _ in "approval", "edit":
            page.keyboard.press("u")
        page.get_by_text("Not undone, since Ana has approved this row.").wait_for()

        page.goto(f"{served.url}/approved/")
        page.get_by_role("button", name="Edit", exact=True).click()
        page.get_by_label("Answer", exact=True).fill("Yes, for staff.")
        approval = f"approvals/{ana.get('approvals').json()[0]['id']}"
        ana.put(approval, json={"answer": "Yes, on Mondays."}).raise_for_status()
        page.reload()
        page.get_by_text("It was changed by Ana meanwhile, to: Yes, on Mondays.").wait_for()
        ana.delete(approval).raise_for_status()
        page.get_by_role("button", name="Approve mine all the same").click()
        page.get_by_text("It was withdrawn by Ana meanwhile.").wait_for()
        (search := page.get_by_role("searchbox", name="Search the approved answers")).fill("lunch")
        search.fill("")
        page.keyboard.type("park")
        assert (search.input_value(), page.get_by_label("Answer", exact=True).input_value()) == (
            "park",
            "Yes, for staff.",
        )
        ana.delete(approval, params={"forget": True}).raise_for_status()
        page.get_by_role("button", name="Approve mine all the same").click()
        notice = page.get_by_role("alert").filter(has_text="park")
        notice.get_by_text("deleted meanwhile. You wrote: Yes, for staff.").wait_for()
        with page.expect_event("dialog") as asked:
            page.once("dialog", lambda dialog: dialog.dismiss())
            page.get_by_role("button", name="Sign out").click()
        assert "not saved" in asked.value.message
