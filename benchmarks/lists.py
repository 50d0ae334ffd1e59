"""The web app's lists and searches in Chromium, with 2,000 documents and 5,000 questions against 20 and 50.

python benchmarks/lists.py DATA
"""

import argparse
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Page, sync_playwright
from sets import load_set

from citewell.jobs.workspace import Workspace

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from browsing import QUIET
from conftest import Served

ROUNDS = 5


def fill(home: Path, data: Path, documents: int, questions: int) -> None:
    """The entries are copies of real answers, each with a question of its own."""
    policies, rows = load_set("everyday", data)
    (folder := home.with_name(f"{home.name}-docs")).mkdir()
    for number in range(documents):
        (folder / f"note-{number:04}.txt").write_text(f"Locker {number} is on floor {number % 9}.")
    with Workspace.open(home=home) as workspace:
        workspace.client.ingest(policies, folder)
        answers = [workspace.client.ask(row["question"]) for row in rows[:10]]
        for number in range(questions):
            answer = answers[number % len(answers)]
            own = {"id": f"{number:032}", "question": f"{answer.question} case{number:04}"}
            workspace.entries.add(answer.model_copy(update=own), None)


def timings(page: Page, url: str) -> dict[str, float]:
    history = page.get_by_role("navigation", name="History")

    def searching(words: str, result: str) -> Callable[[], object]:
        return lambda: (history.get_by_role("searchbox").fill(words), history.get_by_text(result).first.wait_for())

    def finding() -> None:
        page.get_by_role("searchbox", name="Find by name").fill("note 0019")
        page.get_by_role("button", name="note-0001.txt", exact=True).wait_for(state="detached")

    def opening() -> None:
        page.goto(f"{url}/documents/")
        page.get_by_role("button", name="note-0001.txt", exact=True).wait_for()
        history.get_by_role("link").first.wait_for()

    actions = {
        "open the list of documents": opening,
        "find a document": finding,
        "search the history for nothing that it has": searching("zebra", "Nothing matches"),
        "search it for its oldest question": searching("case0000", "case0000"),
        "search it for a word that only its JSON has": searching("relevance", "Nothing matches"),
    }
    seconds: dict[str, list[float]] = {name: [] for name in actions}
    for name, action in [*actions.items()] * ROUNDS:
        started = time.perf_counter()
        action()
        seconds[name].append(time.perf_counter() - started)
    return {name: statistics.median(each) for name, each in seconds.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    results = []
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        for size in 20, 2_000:
            fill(store := Path(scratch, str(size)), parser.parse_args().data, size, size * 5 // 2)
            with Served(store) as served:
                results.append(timings(browser.new_page(), served.url))
    for label, small in results[0].items():
        print(f"{label}: {results[1][label]:.2f} s against {small:.2f} s, ratio {results[1][label] / small:.1f}")
