import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import EXAMPLES, pdf

from citewell import Citewell, CitewellError
from citewell.ask import searching


def step_names(answer):
    return [step.name for step in answer.steps]


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("How long is the notice period?", "30 days"),
        ("notice period", "30 days"),
        ("HOW LONG ARE BACKUPS KEPT", "Backups are made every night and are kept for 35 days."),
        (
            "How many days of paid holiday do full-time employees get?",
            "Full-time employees get 27 days of paid holiday each year.",
        ),
        ("How much storage does the Pro plan have?", "500 GB"),
        ("What is the RTO?", "The recovery time objective (RTO) for the hosted service is four hours."),
        ("What does SSO stand for?", "single sign-on"),
        ("What is garden leave?", "Garden leave: paid time away from work after an employee has resigned."),
        ("Is customer data encrypted at rest?", "Yes. Customer data is encrypted at rest with AES-256."),
        ("Are shared accounts allowed?", "No. Shared accounts are not allowed."),
        ("Does Larchway reimburse parking fines?", "No. Larchway does not reimburse: parking fines"),
        (
            "Which payment methods do you accept?",
            "We accept these payment methods:\n- credit card\n- bank transfer\n- direct debit",
        ),
    ],
)
def test_an_answer_has_the_shape_of_its_question_and_exact_quotes(examples, question, text):
    answer = examples.ask(question, max_error=0.15)  # a list is close to the default threshold
    assert (answer.status, answer.text) == ("answered", text)
    assert answer.yes_no == {"Yes": "yes", "No": "no"}.get(text.partition(".")[0])
    assert answer.claims[0].citations
    for citation in answer.claims[0].citations:
        assert (EXAMPLES / citation.source).read_text("utf-8")[citation.start : citation.end] == citation.quote


def test_how_gets_the_steps_in_order(examples):
    lines = examples.ask("How do I book a holiday?").text.splitlines()
    assert [line[:8] for line in lines[1:]] == ["1. Check", "2. Enter", "3. Wait "]


def test_a_list_that_spans_passages_is_given_whole(knowing):
    cities = [f"the Town{number} depot, beside the northern railway yard" for number in range(22)]
    cw = knowing({"a.md": "Parcels can be collected at these depots:\n\n" + "".join(f"- {city}\n" for city in cities)})
    answer = cw.ask("At which depots can parcels be collected?")
    assert cw.documents()[0].passages > 1
    assert all(city in answer.text for city in cities)


@pytest.mark.parametrize(
    ("sentence", "condition"),
    [
        ("The notice period is 30 days, unless the contract says otherwise.", "unless the contract says otherwise"),
        ("The notice period is 30 days, except during probation.", "except during probation"),
        ("If you have passed probation, the notice period is 30 days.", "If you have passed probation"),
        ("The notice period is at least 30 days.", "at least"),
    ],
)
def test_a_condition_stays_in_the_answer(knowing, sentence, condition):
    text = knowing({"a.txt": sentence}).ask("How long is the notice period?").text
    assert "30 days" in text
    assert condition in text


def test_an_exception_in_the_next_sentence_is_kept_or_turns_the_answer(knowing):
    cw = knowing({"a.txt": "You can return an item within 30 days. This does not apply to sale items."})
    assert cw.ask("How long do I have to return an item?").text.endswith("30 days. This does not apply to sale items.")
    excepted = cw.ask("Can I return a sale item within 30 days?")
    assert (excepted.yes_no, excepted.text.endswith("This does not apply to sale items.")) == ("no", True)


def test_the_questions_own_verb_beats_a_noun_of_the_same_stem(knowing):
    text = "# Servers\n\nAll servers are patched every month.\n\n# Audits\n\nServer patching is audited every year."
    assert knowing({"a.md": text}).ask("How often are servers patched?").text == "every month"


def test_a_former_state_is_no_yes(knowing):
    cw = knowing({"a.txt": "Deploys used to run on Mondays. Now they run on Thursdays."})
    assert cw.ask("Do deploys run on Mondays?").yes_no != "yes"


@pytest.mark.parametrize("entry", ["Q: {}\nA: {}\n\n", "## {}\n\n{}\n\n"])
def test_a_documents_own_yes_and_no_answer_the_same_question(knowing, entry):
    cw = knowing({"a.md": entry.format("Do you ship to Canada?", "Yes.") + entry.format("Do you ship to Peru?", "No.")})
    assert [cw.ask(f"Do you ship to {land}?").yes_no for land in ("Canada", "Peru", "Japan")] == ["yes", "no", None]
    assert cw.ask("Do you ship furniture?").yes_no is None


def test_a_negated_lead_in_is_quoted_with_its_item(examples):
    quotes = [citation.quote for citation in examples.ask("Does Larchway reimburse alcohol?").claims[0].citations]
    assert quotes == ["Larchway does not reimburse:", "alcohol"]


@pytest.mark.parametrize(
    "question",
    [
        "What is the capital of Peru?",
        "How long is parental leave?",
        "What does the Enterprise plan cost?",
        "Do you accept Bitcoin?",
        "Does the Pro plan include phone support?",
        "Is customer data stored in Germany?",
        "What is a sabbatical?",
        "How do I reset my password?",
    ],
)
def test_silence_is_i_dont_know_and_never_no(examples, question):
    answer = examples.ask(question)
    assert (answer.status, answer.text, answer.confidence) == ("no_answer", "I don't know.", "LOW")
    assert (answer.yes_no, answer.claims) == (None, [])
    assert all(lead.quote and lead.quote in lead.text for lead in answer.leads)


def test_a_term_in_a_list_of_references_is_no_yes(knowing):
    cw = knowing({"a.md": "# Standards cited\n\n- 10.b - Penetration Testing\n- 10.c - Key Management\n"})
    assert cw.ask("Do you do penetration testing?").status == "no_answer"


def test_a_first_time_pass_takes_six_steps(examples):
    answer = examples.ask("How long is the notice period?")
    assert (answer.status, answer.attempts) == ("answered", 1)
    assert step_names(answer) == ["route", "retrieve", "grade", "draft", "check", "finish"]
    assert answer.claims[0].citations[0].place.section == "Larchway staff handbook > Leaving"


def test_a_citation_names_the_page_of_its_own_quote(knowing):
    cw = knowing({"a.pdf": pdf(["Welcome to the company."], ["The notice period is 30 days."])})
    assert cw.ask("How long is the notice period?").claims[0].citations[0].place.page == 2


@pytest.mark.parametrize(
    ("question", "text", "rewritten"),
    [
        ("how long are bakcups kpet", "35 days", "backups kept"),
        ("How often are the acess rihgts reveiwed?", "every quarter", "access rights reviewed"),
    ],
)
def test_healing_uses_the_collections_own_words(examples, question, text, rewritten):
    answer = examples.ask(question)
    assert (text in answer.text, answer.confidence, answer.attempts) == (True, "MEDIUM", 2)
    assert rewritten in next(step.detail for step in answer.steps if step.name == "rewrite")
    assert answer.warnings[0].startswith("Read ")


def test_healing_spells_out_an_acronym_that_the_documents_never_use(knowing):
    text = "The Quarterly Business Review is chaired by the treasurer. The Annual Staff Meeting is chaired by the dean."
    answer = knowing({"a.txt": text}).ask("Who chairs the QBR?")
    assert (answer.text, answer.confidence) == ("the treasurer", "MEDIUM")
    assert answer.warnings == ['Read "QBR" as "quarterly business review".']


def test_a_grader_that_always_says_no_ends_within_the_budget(examples, monkeypatch):
    monkeypatch.setattr(searching, "relevant", lambda *_: [])
    answer = examples.ask("How long is the notice period?")
    assert (answer.reason, answer.attempts) == ("not_found", 3)
    assert step_names(answer) == ["route", *["retrieve", "grade", "rewrite"] * 2, "retrieve", "grade", "decline"]
    assert len({step.detail for step in answer.steps if step.name == "rewrite"}) == 2


def test_the_budget_can_be_lowered(knowing, monkeypatch):
    knowing({"a.txt": "Refunds take 14 days."})
    monkeypatch.setenv("CITEWELL_MAX_ATTEMPTS", "1")
    assert "rewrite" not in step_names(Citewell().ask("Who is the president?"))


def test_a_checker_that_fails_gives_no_answer_at_all(examples, monkeypatch):
    def broken(*_):
        raise CitewellError("The checker failed.")

    monkeypatch.setattr(examples._engine.models.checker, "infer", broken)
    with pytest.raises(CitewellError, match="checker failed"):
        examples.ask("How long is the notice period?")


@pytest.mark.parametrize(
    ("one", "other", "question"),
    [
        ("Refunds take 14 days.", "Refunds take 30 days.", "How long do refunds take?"),
        ("Logs are reviewed weekly.", "The security team reviews the logs monthly.", "How often are logs reviewed?"),
        ("Backups are kept for 30 days.", "We retain each backup for 90 days.", "How long are backups kept?"),
        ("Access is reviewed quarterly.", "Managers review access monthly.", "How often is access reviewed?"),
        ("Pay comes on the first Monday.", "Pay comes on the first Friday.", "When does pay come?"),
        ("Data is stored in Frankfurt.", "The company stores its data in Dublin.", "Where is data stored?"),
        ("The head office is in Oslo.", "Our head office is located in Lisbon.", "Where is the head office?"),
        ("The security officer is Jane Hill.", "The security officer is Raj Patel.", "Who is the security officer?"),
        ("Dogs are allowed in the office.", "Dogs are not allowed in the office.", "Are dogs allowed in the office?"),
        ("Refunds take 14 days.", "Refunds take 30 days.", "Do refunds take 14 days?"),
    ],
)
def test_documents_that_disagree_are_both_quoted(knowing, one, other, question):
    answer = knowing({"a.txt": one, "b.txt": other}).ask(question)
    assert (answer.status, answer.reason) == ("no_answer", "conflict")
    assert {lead.source: lead.text for lead in answer.leads} == {"a.txt": one, "b.txt": other}


def test_two_paragraphs_that_fit_alike_do_not_give_one_bare_value(knowing):
    text = "Engineers have a probation of 6 months.\n\nDrivers have a probation of 3 months."
    answer = knowing({"a.md": text}).ask("How long is probation?")
    shown = answer.text if answer.claims else answer.leads[0].text
    assert "Engineers" in shown
    assert "Drivers" in shown


def test_sections_that_disagree_are_a_conflict_though_one_ranks_well_behind(knowing):
    text = "# Rules\n\n## One\n\nThe deposit is $500.\n\n## Two\n\nTenants pay a deposit of $800."
    assert knowing({"a.md": text}).ask("How much is the deposit?").reason == "conflict"


@pytest.mark.parametrize(
    ("other", "question"),
    [
        ("Refunds for the Pro plan take fourteen days.", "How long do refunds take?"),
        ("Refunds for the Pro plan take two weeks.", "How long do refunds take?"),
        ("Refunds for the Starter plan take 30 days.", "How long do refunds take for the Pro plan?"),
        ("Deliveries for the Pro plan take 30 days.", "How long do refunds take?"),
    ],
)
def test_the_same_value_or_another_scope_is_no_conflict(knowing, other, question):
    answer = knowing({"a.txt": "Refunds for the Pro plan take 14 days.", "b.txt": other}).ask(question)
    assert any(each in answer.text for each in ("14 days", "fourteen days", "two weeks"))
    assert "30 days" not in answer.text


def test_a_follow_up_is_answered_for_the_earlier_subject(examples):
    first = examples.ask("What does the Pro plan cost?")
    second = examples.ask("Does it include SSO?", history=[first])
    assert (second.interpreted_as, second.yes_no) == ("Does the Pro plan include SSO?", "yes")
    third = examples.ask("What about Starter?", history=[first, second])
    assert (third.interpreted_as, third.yes_no) == ("Does the Starter plan include SSO?", "no")


@pytest.mark.parametrize(("question", "cause"), [("", "empty"), (" \n\0", "empty"), ("why " * 300, "limit is 1,000")])
def test_a_bad_question_is_refused(examples, question, cause):
    with pytest.raises(CitewellError, match=cause):
        examples.ask(question)


def test_a_stricter_error_rate_refuses_what_the_default_gives(examples):
    question = "Is wine reimbursed?"
    assert examples.ask(question).status == "answered"
    strict = examples.ask(question, max_error=0.01)
    assert (strict.status, strict.max_error) == ("no_answer", 0.01)


def test_steps_are_reported_and_a_run_can_be_cancelled_between_them(examples):
    seen = []
    answer = examples.ask("How long do refunds take?", on_step=seen.append)
    assert seen == answer.steps == examples.history(1)[0].steps
    with pytest.raises(ZeroDivisionError):
        examples.ask("How long is the notice period?", on_step=lambda _: 1 / 0)
    assert examples.history(1)[0].id == answer.id


def test_threads_may_share_one_client(examples):
    questions = ["How long is the notice period?", "How long do refunds take?"] * 4
    with ThreadPoolExecutor(4) as pool:
        assert [answer.text for answer in pool.map(examples.ask, questions)] == ["30 days", "14 days"] * 4


def test_the_graph_runs_by_itself(examples):
    state = examples.graph.invoke({"question": "How long is the notice period?"})
    assert state.keys() == {"question", "generation", "documents", "web_search", "answer"}
    assert state["generation"] == state["answer"].text == "30 days"
    narrowed = examples.graph.invoke({"question": "How long is the notice period?", "sources": ["plans.md"]})
    assert narrowed["generation"] == "I don't know."


def test_a_node_of_ones_own_can_filter_the_documents(examples):
    builder = examples.graph_builder()
    builder.add_node("drop", lambda state: {"documents": [d for d in state["documents"] if d.source != "handbook.md"]})
    builder.edges.remove(("retrieve", "grade"))
    builder.add_edge("retrieve", "drop").add_edge("drop", "grade")
    assert builder.compile().invoke({"question": "How long is the notice period?"})["answer"].status == "no_answer"


@pytest.mark.slow
def test_the_example_of_an_added_node_runs():
    root = EXAMPLES.parent.parent
    run = subprocess.run([sys.executable, "examples/extend_graph.py"], cwd=root, capture_output=True, text=True)
    assert run.stdout.splitlines() == ["30 days", "I don't know."]
    assert (root / "examples/extend_graph.py").read_text().partition("\n\n")[2] in (
        root / "docs/extending.md"
    ).read_text()


def test_a_passage_that_a_users_node_adds_is_checked_and_cited(examples):
    def add_notice(state):
        notice = {"source": "noticeboard", "text": "The canteen closes at 3 pm on Fridays."}
        return {"documents": [*state["documents"], state["documents"][0].model_copy(update=notice)]}

    builder = examples.graph_builder()
    builder.add_node(add_notice)
    builder.edges.remove(("retrieve", "grade"))
    builder.add_edge("retrieve", "add_notice")
    builder.add_edge("add_notice", "grade")
    answer = builder.compile().invoke({"question": "When does the canteen close on Fridays?"})["answer"]
    assert "3 pm" in answer.text
    assert answer.claims[0].citations[0].source == "noticeboard"


def test_a_figure_of_the_right_unit_about_another_thing_is_no_answer(examples):
    assert examples.ask("How many sick days do I get?").status == "no_answer"


@pytest.mark.parametrize(
    ("question", "verdict"),
    [
        ("Do you accept PayPal?", None),
        ("Do you accept cash?", None),
        ("Do you accept credit cards?", "yes"),
        ("Does Larchway reimburse hotels?", None),
        ("Does Larchway reimburse taxis?", None),
        ("Does Larchway reimburse wine?", "no"),
    ],
)
def test_a_list_settles_only_what_it_names(examples, question, verdict):
    assert examples.ask(question).yes_no == verdict
