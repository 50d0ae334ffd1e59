"""A reviewer's edits and approvals over HTTP. The latest decision stands."""

import io
from itertools import count

import pytest
from conftest import Served, cells
from test_api_questionnaires import filled

pytestmark = pytest.mark.slow

NOTICE = "How long is the notice period?"
TERMS = b"The notice period is 30 days.\n\nCustomer data is encrypted at rest with AES-256.\n"
NUMBERS = count(1)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Served(tmp_path_factory.mktemp("decisions") / "home") as running:
        yield running


@pytest.fixture
def api(served):
    served.upload({"terms.txt": TERMS})
    yield served.api
    for answer in served.api.get("approvals").json():
        served.api.delete(f"approvals/{answer['id']}?forget=true")


@pytest.fixture
def form(served):
    return lambda *lines: filled(served, f"form{next(NUMBERS)}.csv", "\n".join(lines).encode())


def first(api, path):
    return api.get(f"{path}/rows/0").json()


def approved(api, path, answer=None):
    if answer:
        api.put(f"{path}/rows/0", json={"answer": answer})
    assert api.post(f"{path}/approve").json()["approved"] == 1
    return path


def in_use(api):
    return {each["question"]: each["answer"] for each in api.get("approvals").json() if not each["withdrawn_at"]}


def test_an_older_questionnaire_does_not_overwrite_a_correction(api, form):
    older = approved(api, form("Question,Answer", NOTICE))
    newer = form("Question,Answer", NOTICE)
    assert first(api, newer)["basis"] == "approved"
    assert len(api.put(f"{newer}/rows/0", json={"answer": "60 days"}).json()["withdrew"]) == 1
    assert in_use(api) == {}
    approved(api, newer)
    assert first(api, older).items() >= {"is_approved": False, "flag": 'this answer was replaced by "60 days"'}.items()
    assert (api.post(f"{older}/approve").json()["approved"], in_use(api)) == (0, {NOTICE: "60 days"})
    api.post(f"{older}/approve", json={"overrule": True})
    assert in_use(api) == {NOTICE: "30 days"}


def test_a_withdrawn_answer_comes_back_only_by_its_own_row(api, form):
    own, reusing = approved(api, form("Question,Answer", NOTICE)), form("Question,Answer", NOTICE)
    api.delete(f"{own}/rows/0/approval")
    fresh = form("Question,Answer", NOTICE)
    for path in own, reusing, fresh:
        assert ("withdrawn" in first(api, path)["flag"], api.post(f"{path}/approve").json()["approved"]) == (True, 0)
    assert api.post(f"{own}/approve", json={"rows": [0]}).json()["approved"] == 1


def test_correcting_an_answer_that_was_reused_for_other_words_withdraws_it_until_that_is_undone(api, form):
    approved(api, form("Question,Answer", "Do you require multi-factor authentication?"), "Yes")
    path = form("Question,Answer", "Do you require MFA?")
    api.put(f"{path}/rows/0", json={"answer": "No"})
    assert in_use(api) == {}
    assert (api.delete(f"{path}/rows/0/edit").json()["flag"], len(in_use(api))) == (None, 1)


def test_a_reused_row_waits_for_review_and_a_wording_for_one_customer_is_not_reused(api, form):
    approved(api, form("Question,Answer", NOTICE))
    path = form("Question,Answer", NOTICE)
    assert [first(api, path)["is_approved"], first(api, approved(api, path))["is_approved"]] == [False, True]
    assert not api.delete(f"{path}/rows/0/approval?only_here=true").json()["is_approved"]
    api.put(f"{path}/rows/0", json={"answer": "30 days, for Beta"})
    api.post(f"{path}/rows/0/alone")
    api.put(f"{path}/rows/0", json={"answer": "30 days, for Beta Corp"})
    api.post(f"{path}/approve")
    assert (first(api, path)["is_accepted"], in_use(api)) == (True, {NOTICE: "30 days"})


def test_an_approval_that_is_undone_leaves_no_trace(api, form):
    path = approved(api, form("Question,Answer", NOTICE))
    assert (api.delete(f"{path}/rows/0/approval?only_here=true").json()["flag"], api.get("approvals").json()) == (
        None,
        [],
    )


def test_rows_are_flagged_once_their_quote_has_changed(served, api, form):
    unapproved, own = form("Question,Answer", NOTICE), approved(api, form("Question,Answer", NOTICE))
    served.upload({"terms.txt": TERMS.replace(b"30", b"45")})
    assert first(api, unapproved)["flag"].startswith("its quote in terms.txt has changed")
    assert first(api, own)["flag"].endswith('It says: "The notice period is 45 days."')
    assert api.post(f"{own}/approve").json()["approved"] == 0


def test_nothing_unseen_is_approved_or_overwritten(api, form):
    path = form("Question,Answer", NOTICE)
    seen = first(api, path)["version"]
    api.put(f"{path}/rows/0", json={"answer": "Another's", "seen": seen})
    assert api.put(f"{path}/rows/0", json={"answer": "Mine", "seen": seen}).status_code == 409
    report = api.post(f"{path}/approve", json={"rows": [0], "seen": {0: seen}}).json()
    assert (report["skipped"], first(api, path)["answer"]) == (
        [["row 2", "it has changed since you saw it"]],
        "Another's",
    )


def test_a_close_sentence_becomes_the_evidence_and_is_reused_with_its_citation(api, form):
    path = form("Question,Answer", "Are the keys for encrypting customer data rotated?")
    row = first(api, path)
    sentence = row["closest"][0]
    assert (row["answer"], sentence["text"]) == ("", "Customer data is encrypted at rest with AES-256.")
    forged = sentence["citations"][0] | {"start": 1}
    edit = {"answer": f"No. {sentence['text']}", "evidence": [*sentence["citations"], forged]}
    assert api.put(f"{path}/rows/0", json=edit).json()["citations"] == sentence["citations"]
    approved(api, path)
    api.delete(path)
    reused = api.post("ask", json={"question": row["question"]}).json()
    assert [each["quote"] for each in reused["claims"][0]["citations"]] == [sentence["text"], edit["answer"]]


@pytest.mark.parametrize(("typed", "quotes"), [("It is 30 days.", 1), ("90 days", 0)])
def test_an_edit_keeps_its_evidence_but_is_approved_with_it_only_if_that_says_so(api, form, typed, quotes):
    path = approved(api, form("Question,Answer", NOTICE), typed)
    sheet = cells(io.BytesIO(api.get(f"{path}/download?format=xlsx").content), "Evidence and gaps")
    assert (len(first(api, path)["citations"]), "The notice period is 30 days." in sheet[1][8]) == (1, True)
    assert len(api.get("approvals").json()[0]["citations"]) == quotes
    assert all(each["question"] != typed for each in api.get("history").json())


def test_an_answer_in_the_comments_can_be_edited_and_approved_and_n_a_is_accepted(api, form):
    path = form("Question,Yes/No,Comments", NOTICE, "Do you own a zeppelin?")
    assert first(api, path).items() >= {"status": "answered", "answer": "", "notes": "30 days"}.items()
    assert api.put(f"{path}/rows/0", json={"answer": "", "notes": "One month"}).json()["status"] == "edited"
    api.put(f"{path}/rows/1", json={"answer": "N/A"})
    api.post(f"{path}/approve")
    rows = api.get(f"{path}/rows").json()
    assert [(row["is_approved"], row["is_accepted"]) for row in rows] == [(True, False), (False, True)]
    assert (in_use(api), api.get("workspace").json()["documents"]) == ({NOTICE: "One month"}, 1)


def test_the_library_lists_searches_flags_changes_and_withdraws(served, api, form):
    approved(api, form("Question,Answer", NOTICE))
    reusing = form("Question,Answer", NOTICE)
    (answer,) = api.get("approvals?q=NOTICE days").json()
    assert (answer["citations"][0]["source"], answer["flag"], api.get("approvals?q=zeppelin").json()) == (
        "terms.txt",
        None,
        [],
    )
    assert reusing.endswith(answer["uses"][0]["questionnaire_id"])

    served.upload({"terms.txt": TERMS.replace(b"30", b"45")})
    flag, own = api.get("approvals").json()[0]["flag"], f"approvals/{answer['id']}"
    assert (flag["is_still_reused"], flag["change"]["new"]) == (False, "The notice period is 45 days.")
    assert api.put(own, json={"answer": "TBD"}).status_code == 422
    api.put(own, json={"answer": "45 days"})
    assert (api.get("approvals").json()[0]["flag"], api.post("ask", json={"question": NOTICE}).json()["basis"]) == (
        None,
        "approved",
    )
    assert first(api, reusing)["flag"] == 'the approved answer that it reused was changed to "45 days"'
    assert first(api, reusing)["newer"] == "45 days"
    api.delete(own)
    assert (in_use(api), api.post(f"{own}/restore").status_code, in_use(api)) == ({}, 204, {NOTICE: "45 days"})


def test_a_preview_shows_a_doubt_and_takes_its_correction(api):
    file = {"file": ("two.csv", b"Question,Follow-up question,Answer\nIs it red?,Is it dark?,\n")}
    before = len(api.get("questionnaires").json())
    doubt = api.post("questionnaires/preview", files=file).json()
    assert ("several columns" in doubt["problem"], "--" in doubt["problem"]) == (True, False)
    assert doubt["sheets"][0]["lines"][1]["cells"] == ["Is it red?", "Is it dark?", "", ""]
    chosen = api.post("questionnaires/preview", files=file, data={"by_sheet": '{"": {"question_column": "2"}}'}).json()
    assert (chosen["first_questions"], chosen["sheets"][0]["answer_columns"]) == (["Is it dark?"], [3])
    assert api.post("questionnaires/preview", files=file, data={"by_sheet": "[]"}).status_code == 422
    policy = (
        b"All staff must lock their screens.\nVisitors are escorted at all times.\nBadges are worn on the premises."
    )
    warnings = api.post("questionnaires/preview", files={"file": ("policy.txt", policy)}).json()["warnings"]
    assert ("looks like a document" in warnings[0], len(api.get("questionnaires").json())) == (True, before)
