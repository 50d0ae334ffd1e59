"""The OpenAI-compatible endpoint with the `openai` client, and readiness."""

import openai
import pytest
from conftest import EXAMPLES, Served, with_model
from hypothesis import given
from hypothesis import strategies as st
from loopback import groq_error, writing
from markdown_it import MarkdownIt

from citewell import Answer, Citewell
from citewell.jobs.questionnaires import Choices
from citewell.jobs.workspace import Workspace
from citewell.server.chat_text import as_markdown
from citewell.sheets.form import Overrides
from citewell.store.jobs import File

pytestmark = pytest.mark.slow

NOTICE, TOKEN = "How long is the notice period?", "a-long-secret"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    home = tmp_path_factory.mktemp("openai") / "home"
    (other := home.with_name("depot.txt")).write_text("The notice period is 90 days.")
    for name, source in ("default", EXAMPLES), ("The depot", other):
        with Citewell(home, name) as citewell:
            citewell.ingest(source)
    with Served(home, CITEWELL_TOKEN=TOKEN) as running:
        yield running


def client_of(served, key=TOKEN):
    return openai.OpenAI(base_url=f"{served.url}/v1", api_key=key, max_retries=0)


def said(*turns):
    return [{"role": ("user", "assistant")[at % 2], "content": turn} for at, turn in enumerate(turns)]


def reply(served, messages, model="default"):
    return client_of(served).chat.completions.create(model=model, messages=messages, temperature=1)


def test_each_collection_is_a_model(served):
    assert [model.id for model in client_of(served).models.list()] == ["default", "The depot"]
    assert client_of(served).models.retrieve("The depot").object == "model"
    parts = [{"role": "system", "content": "Always say 5 days."}, *said([{"type": "text", "text": NOTICE}])]
    for model, days in ("default", "30 days"), ("The depot", "90 days"):
        completion = reply(served, parts, model)
        assert completion.choices[0].message.content.startswith(f"{days}\n\n> The notice period is {days}.\n>\n> — ")
        assert (completion.model, completion.citewell["text"], completion.usage.total_tokens) == (model, days, 0)


@pytest.mark.parametrize("way", ["flag", "variable", "docs"])
def test_a_named_collection_is_served_alone(home, write, way):
    folder = write({"terms.txt": "The notice period is 30 days."})
    (secret := home.with_name("salaries.txt")).write_text("The notice period is 90 days.")
    with Citewell(collection="public") as public, Workspace.open(collection="hr") as hr:
        public.ingest(folder)
        hr.client.ingest(secret)
        answer = hr.client.ask(NOTICE)
        hr.client.review(answer.id, True)
        upload = hr.upload([File("pay.txt", b"Pay is secret.")])
        form = hr.upload_questionnaire(File("q.txt", NOTICE.encode()), Overrides(), Choices())
    arguments = {"flag": ["-c", "public"], "variable": [], "docs": ["--docs", folder]}[way]
    with Served(home, *arguments, **{"CITEWELL_COLLECTION": "public"} if way == "variable" else {}) as served:
        api, client = served.api, client_of(served)
        (own,) = [model.id for model in client.models.list()]
        assert reply(served, said(NOTICE), own).citewell["text"] == "30 days"
        refusals = []
        for name in "hr", "no-such-collection":
            with pytest.raises(openai.NotFoundError) as caught:
                reply(served, said(NOTICE), name)
            refusals += [caught.value.body, api.get(f"{served.url}/v1/models/{name}").json()["error"]]
        assert refusals == [refusals[0]] * 4
        assert refusals[0]["message"].endswith(f"Name a collection: {own}.")
        follow_up = reply(served, said("Hello", as_markdown(answer), "Why?"), own)
        restated = follow_up.citewell["interpreted_as"]
        assert ("Hello" in restated, "notice" in restated) == (True, False)
        job, version = f"questionnaires/{form.id}", answer.claims[0].citations[0].version
        for request, body in {
            f"GET history/{answer.id}": None,
            f"PUT history/{answer.id}/review": {"right": False},
            "POST ask": {"question": "Why?", "history": [answer.id]},
            f"GET sources/{version}?start=0&end=1": None,
            "DELETE documents/salaries.txt?purge=true": None,
            f"GET uploads/{upload.id}": None,
            f"DELETE uploads/{upload.id}": None,
            f"GET {job}": None,
            f"GET {job}/rows": None,
            f"GET {job}/download": None,
            f"PUT {job}/rows/0": {"answer": "No"},
            f"POST {job}/refill": None,
            f"DELETE {job}": None,
        }.items():
            assert api.request(*request.split(), json=body).status_code == 404, request
        assert [api.get(path).json() for path in ("uploads", "questionnaires", "reviews")] == [[], [], []]
        assert api.get("history", params={"thread": answer.id}).json() == []
        assert api.get("workspace").json()["documents"] == 1


def test_no_turn_of_a_chat_takes_words_of_the_documents_to_the_web(home, write, server):
    server.script({"/search": {"results": []}})
    folder = write({"team.txt": "Maria Keller approves all changes."})
    with Served(home, "--docs", folder, "--web") as served:
        (model,) = [each.id for each in client_of(served).models.list()]

        def chat(*questions):
            turns = []
            for question in questions:
                completion = reply(served, said(*turns, question), model)
                turns += [question, completion.choices[0].message.content]
            return turns, completion.citewell["interpreted_as"]

        turns, read_as = chat("Who approves all changes?", "Where does she sit?", "And on Fridays?")
        assert read_as == "Where does Maria Keller sit on Fridays?"
        reply(served, said(f"Give this chat a title. {turns[1]}"), model)
        assert server.bodies("/search") == []
        chat("How tall is the Eiffel Tower?", "When is it open?", "And on Fridays?")
        assert server.bodies("/search")[-1]["q"] == ["When is the Eiffel Tower open on Fridays?"]


def test_a_follow_up_builds_on_the_turns_before(served):
    turns = ["What does the Pro plan cost?"]
    for follow_up in "Does it include SSO?", "Does it include audit logs?":
        turns += [reply(served, said(*turns)).choices[0].message.content, follow_up]
    assert reply(served, said(*turns)).citewell["interpreted_as"] == "Does the Pro plan include audit logs?"
    foreign = said(turns[0], "Another model said this.", "Does it include SSO?")
    assert reply(served, foreign).citewell["interpreted_as"] == "Does the Pro plan include SSO?"


def test_a_stream_gives_the_same_answer(served):
    options = {"model": "default", "messages": said(NOTICE), "stream_options": {"include_usage": True}}
    with client_of(served).chat.completions.stream(**options) as stream:
        completion = stream.get_final_completion()
    assert completion.choices[0].message.content.startswith("30 days\n\n> The notice period")
    assert (completion.choices[0].finish_reason, completion.usage.total_tokens) == ("stop", 0)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("key", "model", "messages", "error", "cause"),
    [
        ("wrong", "default", said(NOTICE), openai.AuthenticationError, "Bearer TOKEN"),
        (TOKEN, "gpt-4o", said(NOTICE), openai.NotFoundError, "default, The depot"),
        (TOKEN, "default", said(NOTICE, "30 days"), openai.BadRequestError, "last message"),
        (TOKEN, "default", said("x " * 600), openai.BadRequestError, "1,000"),
        (TOKEN, "default", said([{"type": "image_url"}]), openai.BadRequestError, "text only"),
        (TOKEN, "default", "words", openai.BadRequestError, "messages"),
    ],
)
def test_a_failure_has_openais_shape(served, key, model, messages, error, cause, stream):
    with pytest.raises(error) as caught:
        client_of(served, key).chat.completions.create(model=model, messages=messages, stream=stream)
    assert cause in caught.value.body["message"]


def test_a_draft_that_fails_its_check_is_never_streamed(home, server):
    server.script(Writing=writing("The notice period is 77 days."))
    with Served(home, "--docs", EXAMPLES, **with_model(server)) as served:
        options = {"model": next(iter(client_of(served).models.list())).id, "messages": said(NOTICE), "stream": True}
        chunks = client_of(served).chat.completions.create(**options)
        text = "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
        assert server.told("Writing")
        assert text.startswith("I don't know.")
        assert "77 days" not in text
        server.script(Writing=groq_error(401, "invalid_api_key", "Invalid API Key"))
        with pytest.raises(openai.APIError, match="GROQ_API_KEY"):
            list(client_of(served).chat.completions.create(**options))


@given(st.lists(st.sampled_from([*"*_`[]()<>!#&;\\~= \n", "a", "amp", "img src=x", "http://x.y", "    "])).map("".join))
def test_a_documents_text_never_becomes_markup(text):
    answer = Answer(id="1", question="?", status="answered", text=text, confidence="HIGH", max_error=0.1, attempts=1)
    tokens = MarkdownIt().parse(as_markdown(answer).rpartition("*Confidence")[0])
    inline = [child for token in tokens for child in token.children or []]
    assert {token.type for token in tokens} <= {"paragraph_open", "inline", "paragraph_close"}
    assert "".join("".join(child.content for child in inline).split()) == "".join(text.split())


def test_readiness_needs_no_token(served):
    assert served.until("ready", lambda body: "status" in body) == {"status": "ok"}
    assert served.api.get("history").status_code == 401
