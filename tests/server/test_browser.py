"""The web app in real Chromium."""

import os
import re
import threading
from pathlib import Path

import pytest
from browsing import MARKUP, PHONE, fits_every_screen, send
from conftest import EXAMPLES, Served, cells, pdf, with_model, workbook
from loopback import LESSON, Http, grading, posed, verdicts, worked, writing
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

CARDS = "Explanation", "Simplification", "Example"
NOTICE = "How long is the notice period?"


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    with Served(tmp_path_factory.mktemp("local") / "home") as served:
        served.upload({file.name: file.read_bytes() for file in EXAMPLES.iterdir()})
        yield served


@pytest.fixture(scope="module")
def written(tmp_path_factory, model):
    with Served(tmp_path_factory.mktemp("written") / "home", "--docs", EXAMPLES, **with_model(model)) as served:
        yield served


def test_ask_follow_up_open_the_source_and_restore(visit, local):
    page = visit(local)
    send(page, "What does the Pro plan cost?")
    expect(page.get_by_text("High confidence.")).to_be_visible()
    send(page, "Does it include SSO?")
    expect(page.get_by_text("Read as: Does the Pro plan include SSO?")).to_be_visible()
    page.get_by_text("Details").last.click()
    expect(page.get_by_text("relevance check passed").last).to_be_visible()
    fits_every_screen(page, "answers")
    page.get_by_text("Details").last.click()

    quote = page.get_by_role("button", name=re.compile("plans.md")).last
    quote.focus()
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog", name="Source").locator("mark")).to_contain_text("SSO")
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder, "workspace.png"))
    page.keyboard.press("Escape")
    expect(quote).to_be_focused()

    page.goto(local.url + "/documents/")
    page.get_by_role("searchbox", name="Search the history").fill("what pro PLAN cost")
    expect(page.get_by_role("navigation", name="History").get_by_role("link")).to_have_count(1)
    page.get_by_role("navigation", name="History").get_by_role("link").click()
    expect(page.get_by_role("article").get_by_role("heading")).to_have_text(
        ["What does the Pro plan cost?", "Does it include SSO?"]
    )


def test_on_a_phone_a_pdfs_quote_is_marked_on_its_page(visit, local):
    local.upload(
        {"ferry.pdf": pdf(["Welcome aboard."], ["# Timetable", "Tickets are sold on board. The ferry leaves at noon."])}
    )
    page = visit(local)
    page.set_viewport_size(PHONE)
    send(page, "When does the ferry leave?")
    page.get_by_role("button", name="Open ferry.pdf · page 2").click()
    picture = page.get_by_role("img", name="Page 2")
    expect(picture).to_have_js_property("naturalHeight", 1800)
    expect(picture.locator("+ mark")).to_be_in_viewport()
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder, "pdf-phone.png"))
    page.get_by_role("button", name="Close the source").click()
    page.get_by_role("button", name="Open the menu").click()
    page.get_by_role("link", name="Tutor").click()
    expect(page.get_by_role("heading", name="What is unclear?")).to_be_visible()
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_markup_in_a_question_and_a_document_stays_text(visit, local):
    local.upload({"<b>kiosk.txt": f"The kiosk {MARKUP} opens at 7 am.".encode()})
    page = visit(local)
    send(page, f"When does the kiosk open? {MARKUP}")
    expect(page.get_by_role("article").get_by_role("heading")).to_contain_text(MARKUP)
    page.get_by_role("button", name=re.compile("<b>kiosk.txt")).last.click()
    expect(page.get_by_role("dialog").locator("mark")).to_contain_text(MARKUP)
    expect(page.get_by_role("navigation", name="History")).to_contain_text(MARKUP)
    local.api.delete("documents/<b>kiosk.txt")


def test_the_tutor_shows_its_steps_cards_and_diffs(visit, written, model):
    released = threading.Event()
    text = f"It costs $5 or $10. Force is \\(F = ma\\), in a <div>.\n\n{MARKUP}"
    text += "\n\n| Size | Unit |\n|-|-|\n| $|F|$ | newton |\n\n$ E = mc^2 $ and $\\ce{H2O}$"
    text += f"\n\n![x]({model.url}/x.png) [go](javascript:ran=1)"
    text += "\n\n\\begin{align*}\na &= 1 \\\\\nb &= 2\n\\end{align*}"
    text += "\n\n- So\n  $$\n  x_1 + x_2\n  $$\n\n> $$\n> y^2\n> $$\n\n3*4*5"
    steps = (
        "Use Newton's law:\n$$F = 2 \\times 3 = 6$$",
        "```python\ndef force(mass, rate):\n    return mass * rate\n```",
    )
    model.script(
        OwnExplanation={"text": text},
        WorkedExample=[worked("$2 \\times 3 = 7$"), worked(*steps)],
        LessonVerdict=lambda _: (released.wait(60), verdicts())[1],
    )
    page = visit(written, "/tutor/")
    page.get_by_label("Level").select_option("advanced")
    send(page, "What is force?")
    expect(page.get_by_role("region", name="Example")).to_contain_text("Not validated yet")
    page.reload()
    expect(page.get_by_role("region", name="Simplification")).to_contain_text("Not validated yet")
    released.set()
    expect(page.get_by_role("region", name="Validation")).to_be_visible()

    explanation, example = (page.get_by_role("region", name=name) for name in ("Explanation", "Example"))
    for shown in MARKUP, "in a <div>", "It costs $5 or $10.", "own knowledge", "100 + 20 tokens":
        expect(explanation).to_contain_text(shown)
    expect(explanation.locator(".katex")).to_have_count(7)
    expect(explanation.locator("li .katex-display, blockquote .katex-display")).to_have_count(2)
    expect(explanation).to_contain_text("3*4*5")
    expect(explanation.get_by_role("cell").last).to_have_text("newton")
    expect(explanation.locator("a, img")).to_have_count(0)
    expect(example.locator(".prose .katex-display")).to_be_visible()
    expect(example.locator("pre .hljs-keyword").first).to_have_text("def")
    expect(page.get_by_role("region", name="Intent")).to_contain_text("Advanced")
    example.get_by_role("button", name="Corrected: see the change").click()
    expect(example.locator("del .katex").last).to_be_visible()
    expect(example.locator("del").last).to_contain_text("7")
    page.get_by_role("button", name="Copy the explanation").click()
    assert page.evaluate("navigator.clipboard.readText()") == text
    fits_every_screen(page, "tutor")
    page.reload()
    expect(page.locator("ins").first).to_contain_text("like")
    model.script(**LESSON)


def test_a_reader_keeps_their_place_when_a_lesson_or_its_follow_up_is_validated(visit, written, model):
    released = threading.Semaphore(0)
    model.script(LessonVerdict=lambda _: (released.acquire(timeout=60), verdicts())[1])
    model.script(OwnExplanation={"text": "Force moves a mass.\n\n" * 30})
    page = visit(written, "/tutor/")
    page.set_viewport_size(PHONE)
    for turns, question in enumerate(["What is force?", "Another example"], 1):
        send(page, question)
        example = page.get_by_role("region", name="Example").nth(turns - 1)
        expect(example).to_contain_text("Not validated yet")
        if turns > 1:
            expect(example).to_be_in_viewport(ratio=0.5)
        example.evaluate("card => card.scrollIntoView()")
        released.release()
        expect(page.get_by_role("button", name="Deeper")).to_be_attached()
        expect(example).to_be_in_viewport()
    model.script(**LESSON)


def test_notes_show_a_table_whole_and_a_formula_that_a_quote_cuts_into(visit, tmp_path):
    notes = "# Rock types\n\n| Rock type | Sample |\n|-|-|\n| Igneous | Granite |\n| Sedimentary | Chalk |\n\n"
    notes += "# Distance\n\nThe distance has this form:\n\n$$\nd_2 = \\sqrt{\\sum_{p} x_p^2}\n$$\n"
    with Served(tmp_path / "home") as served:
        served.upload({"notes.md": notes.encode()})
        page = visit(served, "/tutor/")
        send(page, "rock types")
        expect(page.get_by_role("table")).to_have_text(re.compile("Sample.*Chalk"))
        expect(page.get_by_role("button", name="Deeper")).to_be_visible()
        send(page, "Explain distance")
        expect(page.locator("q .katex")).to_have_count(1)


def test_a_cited_lesson_with_a_failed_agent(visit, written, model):
    model.script(
        Grading=grading("notice period"), Writing=writing("The notice period is 30 days."), Retelling=Http(400)
    )
    page = visit(written, "/tutor/")
    send(page, "Explain the notice period")
    expect(page.get_by_role("region", name="Simplification")).to_contain_text("could not be written")
    fits_every_screen(page, "tutor-failed")
    page.get_by_role("button", name=re.compile("Open handbook.md")).click()
    expect(page.get_by_role("dialog").locator("mark")).to_have_text("The notice period is 30 days.")
    page.keyboard.press("Escape")
    model.script(**LESSON)
    for turns, name in enumerate(["Try again", "Explain step 1"], 2):
        page.get_by_role("button", name=name).click()
        expect(page.get_by_role("article")).to_have_count(turns)
    cards = page.get_by_role("article").locator("h3")
    expect(cards).to_have_text(["Intent", *CARDS, "Validation", CARDS[1], "Validation", CARDS[2], "Validation"])

    model.script(Quizzing={"questions": [posed(claim="c1")]}, QuizCheck={"q1": True})
    page.get_by_role("button", name="Check yourself").click()
    quiz = page.get_by_role("region", name="Check yourself")
    quiz.get_by_role("button", name="Mass").click()
    expect(quiz.get_by_role("status")).to_contain_text("The answer is: Force")
    expect(quiz.locator("q")).to_have_text("The notice period is 30 days.")
    fits_every_screen(page, "quiz")
    page.keyboard.press("Enter")
    expect(quiz).to_contain_text("0 of 1 right. What you missed comes back tomorrow.")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save as Markdown").click()
    assert "> The notice period is 30 days." in download.value.path().read_text("utf-8")


def started(page, name):
    page.locator("input[type=file]").set_input_files(name)
    page.get_by_role("button", name="Fill it").click()
    expect(page.get_by_text("answered.")).to_be_visible()
    return page.get_by_role("region", name="Open row")


def test_a_questionnaire_is_corrected_in_its_preview_and_reviewed_by_keys(visit, tmp_path):
    keys = "Are the keys for encrypting customer data rotated?"
    lines = [
        ["Topic", "Question", "Old question", "Answer"],
        ["People", NOTICE, "Is it A?"],
        ["Data", keys, "Is it B?"],
    ]
    with Served(tmp_path / "own") as served:
        served.upload({"terms.txt": b"The notice period is 30 days.\n\nCustomer data is encrypted with AES-256."})
        page = visit(served, "/questionnaires/")
        page.locator("input[type=file]").set_input_files(
            workbook([*lines, ["Site", f"Where is the shed? {MARKUP}", "Is it C?"]])
        )
        expect(page.get_by_text("several columns that may hold the questions")).to_be_visible()
        expect(page.get_by_role("button", name="Fill it")).to_be_disabled()
        page.get_by_role("button", name="Questions in column B").click()
        expect(page.get_by_text("3 questions found.")).to_be_visible()
        fits_every_screen(page, "preview")
        page.get_by_role("button", name="Fill it").click()
        expect(page.get_by_text("1 of 3 questions answered.")).to_be_visible()
        row, source = (page.get_by_role("region", name=name) for name in ("Open row", "Source"))
        expect(source.locator("mark")).to_have_text("The notice period is 30 days.")
        fits_every_screen(page, "questionnaire")

        page.keyboard.press("a")
        expect(row.get_by_role("heading", name=keys)).to_be_in_viewport()
        fits_every_screen(page, "gap")
        page.keyboard.type("1na")
        page.keyboard.type("eBehind the gate")
        page.keyboard.press("Control+Enter")
        expect(page.get_by_role("button", name="Approved 3")).to_be_visible()
        page.keyboard.press("u")
        expect(page.get_by_role("button", name="Approved 2")).to_be_visible()
        page.keyboard.type("e, left")
        with page.expect_download() as download:
            page.get_by_role("button", name="Download for the customer").click()
        assert download.value.suggested_filename == "in-filled.xlsx"
        download.value.save_as("out.xlsx")
        answers = ["30 days", "No. Customer data is encrypted with AES-256.", "Behind the gate, left"]
        assert [line[3] for line in cells("out.xlsx")[1:]] == answers

        served.upload({"terms.txt": b"The notice period is 60 days.\n\nCustomer data is encrypted with AES-256."})
        page.get_by_role("link", name="Approved answers").click()
        expect(page.get_by_role("article", name=keys).locator("q")).to_contain_text("AES-256")
        fits_every_screen(page, "library")
        page.get_by_role("searchbox", name="Search the approved answers").fill("NOTICE")
        expect(page.get_by_role("article")).to_contain_text("It now says: “The notice period is 60 days.”")
        page.get_by_role("button", name="Edit").click()
        page.get_by_role("textbox", name="Answer").fill("60 days")
        page.get_by_role("button", name="Approve this").click()
        expect(page.get_by_role("button", name="Flagged 0")).to_be_visible()
        page.get_by_role("button", name="Withdraw", exact=True).click()
        expect(page.get_by_role("button", name="In use 0")).to_be_visible()


def test_nothing_typed_in_a_row_is_lost_and_nothing_unseen_is_approved(visit, local):
    page = visit(local, "/questionnaires/")
    row = started(page, workbook([["Question", "Answer"], ["Where is the shed?"], ["Who feeds the cat?"]]))
    path, answer = "questionnaires/" + page.url.partition("id=")[2], row.get_by_role("textbox", name="Answer")
    held = []
    page.route("**/rows/0", held.append)
    answer.fill("Behind")
    with page.expect_request("**/rows/0"):
        pass
    answer.press_sequentially(" the gate ")
    held.pop().continue_()
    page.get_by_role("link", name="Documents", exact=True).click()
    page.unroute_all(behavior="ignoreErrors")
    page.route("**/rows/0", lambda route: route.abort())
    expect(page.get_by_role("heading", name="Documents", exact=True)).to_be_visible()
    page.go_back()
    expect(row).to_be_visible()
    page.reload()
    expect(answer).to_have_value(re.compile("Behind the gate"))
    page.unroute_all()
    expect(row.get_by_text("Edited", exact=True)).to_be_visible()
    row.get_by_role("button", name="Undo my edit").click()
    expect(answer).to_have_value("")
    page.reload()
    row.get_by_role("button", name="Bring it back").click()
    expect(row.get_by_text("Edited", exact=True)).to_be_visible()

    local.api.put(f"{path}/rows/0", json={"answer": "In the yard"})
    row.get_by_role("button", name="Approve").click()
    expect(page.get_by_text("it has changed since you saw it")).to_be_visible()
    page.get_by_role("button", name="Where is the shed?").click()
    local.api.put(f"{path}/rows/0", json={"answer": "On the roof"})
    answer.fill("By the pond")
    expect(row.get_by_text("edited elsewhere, to: On the roof")).to_be_visible()
    row.get_by_role("button", name="Keep mine").click()
    expect(row.get_by_text("Edited", exact=True)).to_be_visible()
    assert (local.api.get(f"{path}/rows/0").json()["answer"], local.api.get("approvals").json()) == ("By the pond", [])


def test_rows_are_filtered_searched_and_approved_in_bulk_and_gaps_go_by_topic(visit, tmp_path):
    gaps = [["Site", "Where is the shed?"], ["Pets", "Who feeds the cat?"], ["Site", "Is there a pond?"]]
    lines = [["Topic", "Question", "Answer"], ["Us", "Company name?", "Larchway"], ["Us", "Which bank?", "Oak"], *gaps]
    with Served(tmp_path / "own") as served:
        served.upload({"terms.txt": b"Refunds take 14 days."})
        page = visit(served, "/questionnaires/")
        started(page, workbook(lines))
        listed = page.get_by_role("list", name="Rows")
        page.get_by_role("button", name="Gaps 3").click()
        expect(listed.get_by_role("heading")).to_have_text(["Site (2)", "Pets (1)"])
        page.get_by_role("button", name="All 5").click()
        page.get_by_role("searchbox", name="Search the rows").fill("LARCHWAY")
        expect(listed.get_by_role("listitem")).to_have_count(1)
        page.get_by_role("button", name="Approve these 1").click()
        expect(page.get_by_text("Approve these 0")).to_be_visible()
        served.until("approvals", bool)
        assert [each["answer"] for each in served.api.get("approvals").json()] == ["Larchway"]


def test_a_checklist_is_a_grid_whose_cells_open_their_quotes(visit, local):
    page = visit(local, "/questionnaires/")
    page.locator("input[type=file]").set_input_files(workbook([["Question"], [NOTICE], ["Is wine reimbursed?"]]))
    page.get_by_label("Ask each document separately").check()
    page.get_by_label("Only in").fill("*.md")
    page.get_by_role("button", name="Fill it").click()
    page.get_by_role("row", name="handbook.md").get_by_role("button", name="30 days").click()
    expect(page.get_by_role("region", name="Source").locator("mark")).to_have_text("The notice period is 30 days.")
    expect(page.get_by_role("button", name="Approve")).to_have_count(0)
    fits_every_screen(page, "checklist")


def test_a_newcomer_gives_the_token_and_drops_documents(visit, home):
    with Served(home, CITEWELL_TOKEN="s3cret") as served:
        page = visit(served)
        for token, shown in ("wrong", "That token is wrong"), ("s3cret", "Start with your documents"):
            page.get_by_label("Token").fill(token)
            page.keyboard.press("Enter")
            expect(page.get_by_text(shown)).to_be_visible()
        fits_every_screen(page, "empty")
        page.get_by_role("link", name="Documents").click()
        expect(page.get_by_text("No documents yet")).to_be_visible()
        dropped = page.evaluate_handle(
            """names => {
                const transfer = new DataTransfer();
                names.forEach(name => transfer.items.add(new File(["Refunds take 14 days."], name)));
                return transfer;
            }""",
            ["terms.txt", "<img src=x onerror=window.ran=1>.md", "photo.heic"],
        )
        page.get_by_text("Drop files").dispatch_event("drop", {"dataTransfer": dropped})
        expect(page.get_by_text("2 added, 0 updated, 0 unchanged, 1 skipped")).to_be_visible()
        expect(page.get_by_role("region", name="Not read")).to_contain_text("photo.heicnot a format")
        fits_every_screen(page, "documents")
        page.get_by_role("button", name="Remove terms.txt").click()
        stored = page.get_by_role("region", name="Stored documents").get_by_role("listitem")
        expect(stored).to_have_text([re.compile("<img src=x")])
        page.get_by_role("link", name="Ask").click()
        expect(page.get_by_role("heading", name="What do you need to know?")).to_be_visible()
    send(page, "How long do refunds take?")
    expect(page.get_by_text("Cannot reach the server").first).to_be_visible()
    expect(page.locator("main textarea")).to_have_value("How long do refunds take?")


def test_a_purge_wipes_the_history_and_shows_what_it_left(visit, tmp_path):
    with Served(tmp_path / "own") as served:
        served.upload({"terms.txt": b"Refunds take 14 days.", "copy.txt": b"Refunds take 14 days."})
        page = visit(served, "/")
        send(page, "How long do refunds take?")
        expect(page.locator("main")).to_contain_text("14 days")
        page.get_by_role("link", name="Documents", exact=True).click()
        page.get_by_role("button", name="Purge terms.txt").click()
        expect(page.get_by_text("Purged too, as identical copies: copy.txt")).to_be_visible()
        page.get_by_role("navigation", name="History").get_by_role("link").first.click()
        expect(page.locator("main")).to_contain_text("How long do refunds take?")
        expect(page.locator("main")).not_to_contain_text("14 days")


def test_binning_a_bad_upload_keeps_the_good_document_and_its_quote_has_a_line(visit, tmp_path):
    with Served(tmp_path / "own") as served:
        served.upload({"terms.txt": b"Our terms.\n\nRefunds take 14 days.\n"})
        served.upload({"terms.txt": b""})
        page = visit(served, "/documents/")
        page.get_by_role("button", name="Remove terms.txt (not read)").click()
        stored = page.get_by_role("region", name="Stored documents").get_by_role("listitem")
        expect(stored).to_have_text([re.compile("terms.txt1 passage")])
        page.get_by_role("link", name="Ask").click()
        send(page, "How long do refunds take?")
        expect(page.get_by_text("terms.txt · line 3")).to_be_visible()


def test_documents_lists_what_went_unanswered(visit, local):
    for _ in range(2):
        local.api.post("ask", json={"question": f"Who waters the orchids? {MARKUP}"})
    page = visit(local, "/documents/")
    page.get_by_text("What the documents leave unanswered").click()
    expect(page.get_by_role("main").get_by_role("listitem").filter(has_text="Asked 2 times")).to_contain_text(MARKUP)
    fits_every_screen(page, "unanswered")


def test_the_chosen_theme_is_kept(visit, local):
    page = visit(local)
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.get_by_role("button", name="Switch between light and dark").click()
    page.reload()
    expect(page.locator("body")).not_to_have_css("background-color", light)


def test_the_apis_documentation_needs_no_other_host(visit, local):
    expect(visit(local, "/docs").get_by_text("/api/explain")).to_be_visible()


def test_the_error_rate_is_chosen_and_an_answer_is_marked(visit, tmp_path):
    with Served(tmp_path / "marked", "--docs", EXAMPLES) as served:
        page = visit(served)
        page.get_by_label("Error rate").select_option("0.2")
        send(page, NOTICE)
        expect(page.locator("details")).to_contain_text("aims for at most 20% wrong answers, which has not been")
        page.get_by_role("button", name="Wrong").click()
        page.get_by_label("The right answer").fill(MARKUP)
        page.keyboard.press("Enter")
        expect(page.get_by_role("button", name="Saved")).to_be_visible()
        assert [(each["right"], each["correction"]) for each in served.api.get("reviews").json()] == [(False, MARKUP)]
        page.reload()
        expect(page.get_by_label("Error rate")).to_have_value("0.2")
        expect(page.get_by_role("button", name="Wrong")).to_have_attribute("aria-pressed", "true")
        fits_every_screen(page, "marked")

        page.get_by_role("link", name="Questionnaire").click()
        started(page, workbook([["Question", "Answer"], [NOTICE, ""]]))
        assert served.api.get(f"questionnaires/{page.url.partition('id=')[2]}/rows/0").json()["max_error"] == 0.2
