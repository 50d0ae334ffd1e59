"""In real Chromium: all that someone does who never opens a terminal."""

import io
import re
import threading

import pptx
import pytest
from browsing import MARKUP, PHONE, fits_every_screen, send
from conftest import KEY, Served, pdf
from loopback import Http, grading, groq_error, judging, writing
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

NOTICE = "How long is the notice period?"
HELLO = {"words": [], "is_greeting": True}
GUIDE = f"""# Guide

The **gate code** is 4711, says [the porter](http://127.0.0.1:9/porter). ![map](http://127.0.0.1:9/map.png)

{MARKUP}

```python
def enter():
    return 4711
```
""" + "".join(f"\n## Room {number}\n\nRoom {number} is painted white.\n" for number in range(1, 200))


def slides():
    deck = pptx.Presentation()
    for title, text in ("Welcome", "We sell kites."), ("Welcome", "Kites fly in March."):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, text
    deck.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.fixture(scope="module")
def served(tmp_path_factory, model):
    rows = "".join(f"Depot {number},2020,{number},0\n" for number in range(150))
    with Served(tmp_path_factory.mktemp("alone") / "home", GROQ_BASE_URL=model.url, OLLAMA_BASE_URL=model.url) as own:
        own.upload(
            {
                "guide.md": GUIDE.encode(),
                "staff.csv": f"Office,Year,Staff,Budget\n{rows}Leeds,2022,41,41\nLeeds,2023,55,55\n".encode(),
                "kites.pptx": slides(),
                "terms.txt": b"The notice period is 30 days.\n\nRefunds take 14 days.\n\nParking is free.",
                "old/terms.txt": b"Refunds take 21 days.",
            }
        )
        yield own


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_the_samples_get_a_collection_of_their_own(visit, served):
    page = visit(served, "/documents/")
    button(page, "New collection").click()
    page.get_by_label("Its name").fill("Büro 2")
    button(page, "Create").click()
    expect(page.get_by_role("complementary")).to_contain_text("0 documents in Büro 2")
    page.get_by_role("link", name="Ask").click()
    send(page, NOTICE)
    expect(page.get_by_text("is now empty. Add documents.")).to_be_visible()
    page.get_by_text("Details").click()
    fits_every_screen(page, "no-documents")
    page.get_by_role("link", name="New question").click()
    button(page, "Or try three sample documents").click()
    button(page, NOTICE).click()
    expect(page.get_by_role("article")).to_contain_text("samples/handbook.md")
    page.get_by_role("link", name="Documents", exact=True).click()
    button(page, "Delete this collection").click()
    expect(page.get_by_role("complementary").get_by_label("Collection")).to_have_text("defaultBüro 2")
    expect(page.get_by_role("heading", name="5 documents")).to_be_visible()


def test_which_is_meant_is_a_click_and_its_cell_is_marked_under_its_header(visit, served):
    page = visit(served)
    send(page, "What is the budget of Leeds?")
    expect(page.get_by_role("heading", name="Which do you mean?")).to_be_visible()
    fits_every_screen(page, "which")
    button(page, "2023").click()
    page.get_by_role("button", name="Open staff.csv · row 153").click()
    source = page.get_by_role("dialog", name="Source")
    expect(source.locator("td:last-child mark")).to_be_in_viewport()
    expect(source.locator("mark")).to_have_text(["55"])
    expect(source.get_by_role("columnheader", name="Budget").last).to_be_in_viewport()
    fits_every_screen(page, "table")
    page.locator("main textarea").focus()
    page.keyboard.press("Escape")
    expect(source).to_have_count(0)


def test_a_conflict_is_copied_with_its_quotes_and_narrowed_to_one_document(visit, served):
    page = visit(served)
    send(page, "How long do refunds take?")
    button(page, "Copy the answer").click()
    assert {*re.findall(r"\d+ days", page.evaluate("navigator.clipboard.readText()"))} == {"14 days", "21 days"}
    fits_every_screen(page, "conflict")
    button(page, "All documents").click()
    page.get_by_role("checkbox", name="terms.txt", exact=True).check()
    fits_every_screen(page, "picker")
    button(page, "Done").click()
    send(page, "How long do refunds take?")
    expect(page.get_by_role("article").nth(1)).to_contain_text("Asked of terms.txt alone14 days[1]")
    button(page, "Ask all documents again").click()
    send(page, "How long is the notice period, and who founded the company?")
    expect(page.get_by_role("heading", name="Partly answered")).to_be_visible()
    fits_every_screen(page, "partial")
    button(page, "Ask this alone").click()
    expect(page.get_by_role("heading", name="No answer")).to_be_visible()


def test_documents_open_as_they_look_and_are_searched_whole(visit, served):
    page = visit(served, "/documents/")
    page.get_by_role("searchbox", name="Find by name").fill("PPTX kites")
    expect(page.get_by_role("listitem")).to_have_count(1)
    button(page, "kites.pptx").click()
    document = page.get_by_role("document", name="The document")
    expect(document).to_have_text(re.compile("Slide 1Welcome.?We sell kites.Slide 2Welcome.?Kites fly"))
    page.get_by_role("searchbox", name="Find by name").fill("")
    button(page, "guide.md").click()
    expect(document.locator("p").first).to_have_text("The gate code is 4711, says the porter. [picture: map]")
    expect(document.get_by_text("gate code")).to_have_css("font-weight", "600")
    assert document.locator("pre").text_content() == "def enter():\n    return 4711"
    expect(document.locator("a, img, script")).to_have_count(0)
    fits_every_screen(page, "markdown")
    page.get_by_role("searchbox", name="Search this document").fill("ROOM 199")
    expect(page.get_by_text("1 of 2")).to_be_visible()
    expect(document.get_by_role("heading", name="Room 199").locator("mark")).to_be_in_viewport()


def test_a_locked_pdf_takes_its_password_and_back_closes_it_on_a_phone(visit, served):
    served.upload({"pay.pdf": pdf(["The bonus is paid in June."], password="sésame"), "photo.heic": b"?"})
    page = visit(served, "/documents/")
    unread = page.get_by_role("region", name="Not read")
    expect(unread).to_contain_text("photo.heicnot a format")
    for password in "wrong", "sésame":
        page.get_by_label("Password of pay.pdf").fill(password)
        page.keyboard.press("Enter")
        if password == "wrong":
            expect(unread.get_by_role("alert")).to_contain_text("the password is wrong")
            fits_every_screen(page, "locked")
    expect(button(page, "pay.pdf")).to_be_visible()
    page = visit(served)
    page.set_viewport_size(PHONE)
    send(page, "When is the bonus paid?")
    page.get_by_role("button", name="Open pay.pdf").click()
    page.get_by_label("Password of pay.pdf").fill("sésame")
    page.keyboard.press("Enter")
    expect(page.get_by_role("img", name="Page 1").locator("+ mark")).to_be_in_viewport()
    page.go_back()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.get_by_role("article")).to_contain_text("June")
    for name in "pay.pdf", "photo.heic":
        served.api.delete(f"documents/{name}")


def test_the_history_opens_at_the_hit_says_what_has_changed_and_is_deleted(visit, served):
    served.upload({"ferry.txt": b"The ferry leaves at noon from Quayside."})
    turns = [served.api.post("ask", json={"question": "When does the ferry leave?"}).json()["id"]]
    for _ in range(3):
        turns.append(served.api.post("ask", json={"question": NOTICE, "history": turns}).json()["id"])
    served.upload({"ferry.txt": b"The ferry leaves at dawn."})
    page = visit(served)
    history = page.get_by_role("navigation", name="History")
    history.get_by_role("searchbox").fill("quayside ferry.txt")
    expect(history.get_by_role("link")).to_have_count(1)
    history.get_by_role("link").click()
    expect(page.get_by_role("article")).to_have_count(4)
    expect(page.get_by_text("Changed or removed since this answer: ferry.txt")).to_be_in_viewport()
    button(page, "Delete: When does the ferry leave?").click()
    expect(history).to_contain_text("Nothing matches")
    expect(page.get_by_role("article")).to_have_count(0)
    assert served.api.get(f"history/{turns[-1]}").status_code == 404


def test_a_chat_model_is_chosen_and_nothing_typed_is_lost_while_it_writes(visit, served, model):
    model.script({"/api/tags": {"models": [{"model": "llama3.1:8b"}, {"model": "nomic-embed-text:latest"}]}})
    model.script(Greeting=[groq_error(401, "invalid_api_key", f"Bad key {KEY}"), HELLO])
    page = visit(served, "/tutor/")
    page.get_by_role("link", name="Choose a chat model").click()
    page.get_by_role("radio", name="Found, and running").check()
    expect(page.get_by_role("group", name="Ollama's models")).to_have_text("llama3.1:8b")
    fits_every_screen(page, "ollama")
    page.get_by_role("radio", name="Groq").check()
    page.get_by_label("Key", exact=True).fill(KEY)
    button(page, "Test and use").click()
    expect(page.locator("main").get_by_role("alert")).to_have_text("Groq answered 401 (Bad key [key]). Check the key.")
    fits_every_screen(page, "settings")
    button(page, "Test and use").click()
    expect(page.get_by_role("heading", name="groq:openai/gpt-oss-120b writes the answers")).to_be_visible()

    released = threading.Event()
    model.script(
        Grading=lambda data: (released.wait(60), grading("Parking")(data))[1],
        Writing=writing("The notice period is 30 days.", "Parking is free."),
        Judging=judging(),
    )
    page.get_by_role("link", name="Ask").click()
    page.locator("main textarea").fill("What are the notice period and the price of parking?")
    button(page, "Send").dblclick()
    page.keyboard.type("And refunds?")
    expect(page.get_by_role("status", name="Progress")).to_contain_text("retrieve")
    page.reload()
    page.get_by_role("link", name="Documents", exact=True).click()
    page.get_by_role("link", name="Working on: What are").click()
    expect(page.get_by_role("status", name="Progress")).to_contain_text("retrieve")
    released.set()
    expect(page.get_by_role("article")).to_contain_text(re.compile(r"is 30 days\.\[1\] Parking is free\.\[2\]"))
    expect(page.locator("main textarea")).to_have_value("And refunds?")
    assert model.decisions.count("Grading") == 1
    fits_every_screen(page, "written")

    model.script(Grading=Http(404, {"error": {"code": "model_not_found", "message": "Gone"}}))
    send(page, NOTICE)
    expect(page.locator("main").get_by_role("alert")).to_contain_text("(Gone). Choose another model.")
    fits_every_screen(page, "failed")
    page.get_by_role("link", name="Open Settings").click()
    page.get_by_role("radio", name="None").check()
    button(page, "Use no chat model, and delete its key").click()
    expect(page.get_by_text("No text leaves this machine.")).to_be_visible()
    assert KEY not in served.log.read_text()


def test_a_sample_is_marked_with_a_key_each_and_calibrated_with_a_button(visit, served):
    served.api.delete("history")
    for number in range(9):
        served.api.post("ask", json={"question": f"What is the staff of Depot {number + 11}?"})
    page = visit(served)
    page.get_by_label("Error rate").select_option("0.3")
    page.get_by_role("link", name="Accuracy").click()
    button(page, "Draw a random sample").click()
    for number, key in enumerate("wrr", 1):
        expect(page.get_by_text(f"{number} of 9. Is this right?")).to_be_visible()
        expect(button(page, "Right")).to_be_enabled()
        page.keyboard.press(key)
    so_far = page.get_by_role("region", name="So far")
    expect(so_far).to_contain_text("33% wrong1 of 3 answers")
    expect(button(page, "Calibrate")).to_be_disabled()
    fits_every_screen(page, "marking")
    for _ in range(3):
        page.keyboard.press("ArrowLeft")
    for number in range(1, 10):
        expect(page.get_by_text(f"{number} of 9. Is this right?")).to_be_visible()
        expect(button(page, "Right")).to_be_enabled()
        page.keyboard.press("r")
    expect(so_far).to_contain_text("Enough marks")
    button(page, "Calibrate").click()
    expect(page.get_by_text("This collection is calibrated for at most 30% wrong.")).to_be_visible()
    expect(page.get_by_role("region", name="Stricter or looser")).to_contain_text("≤ 30%100% rightly, 0% wrongly")
    fits_every_screen(page, "accuracy")
    button(page, "Reset").click()
    expect(button(page, "Draw a random sample")).to_be_visible()
