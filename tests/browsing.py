"""Real Chromium, and what every view is held to. With SCREENSHOTS set to a folder, each view is saved there."""

import os
import re
import shutil
from pathlib import Path

import pytest
from programs import cannot_run, require

MARKUP = "<img src=x onerror=window.ran=1><script>window.ran=1</script><b>bold</b>"
DESKTOP, PHONE = {"width": 1440, "height": 900}, {"width": 375, "height": 760}
FOR_A_TERMINAL = re.compile(
    r"(?<![\w-])--[a-z]{2}|\b[A-Z]{2,}_[A-Z_]{3,}\b|\.env\b|pip install|ollama (?:pull|serve)|the command"
    r"|citewell (?:approve|ask|calibrate|docs|doctor|eval|export|faq|history|import|ingest|recheck|serve|setup"
    r"|users|worker)\b"
)

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
_AXE = Path(__file__).parent.parent / "web/node_modules/axe-core/axe.min.js"
_FINDINGS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter(each => ["serious", "critical"].includes(each.impact))
    .flatMap(each => each.nodes.map(node => `${each.id}: ${node.html.slice(0, 150)} ${node.failureSummary}`))"""


@pytest.fixture(scope="module")
def browser():
    require("chromium")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens a page. Afterwards no markup may have run, no script may have failed, and no other host been asked."""
    context, faults = browser.new_context(viewport=DESKTOP, permissions=["clipboard-read", "clipboard-write"]), []
    page = context.new_page()
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
    page.on("dialog", lambda dialog: dialog.accept())

    def open_page(served, path="/", friend="data:"):
        page.on(
            "request", lambda sent: served.url in sent.url or sent.url.startswith(friend) or faults.append(sent.url)
        )
        page.goto(served.url + path)
        return page

    yield open_page
    planted = page.locator("img[src=x], b:text-is('bold')").count()
    assert (faults, page.evaluate("window.ran"), planted) == ([], None, 0), faults
    context.close()
    if not _AXE.exists():
        cannot_run("axe-core is not installed, so the views were not checked with it. Run: make web/node_modules")


def send(page, question):
    page.locator("main textarea").fill(question)
    page.keyboard.press("Enter")


def fits_every_screen(page, name):
    """It is no wider than the screen, axe-core finds nothing serious in it, and it names no flag or variable."""
    assert not (named := FOR_A_TERMINAL.findall(page.locator("body > div:has(main)").text_content())), named
    if _AXE.exists() and not page.evaluate("'axe' in window"):
        page.evaluate(_AXE.read_text("utf-8"))
    for screen, size, scheme in ("phone", PHONE, "light"), ("dark", DESKTOP, "dark"), ("desktop", DESKTOP, "light"):
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], f"too wide: {screen}"
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{name}-{screen}.png"), full_page=True)
        if _AXE.exists():
            # Against a gradient it cannot judge contrast.
            plain = page.add_style_tag(content="body::before { display: none }")
            assert not (findings := page.evaluate(_FINDINGS)), "\n".join([screen, *findings])
            plain.evaluate("style => style.remove()")
