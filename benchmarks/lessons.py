"""Thirty doubts through the relay: what the checks do to right lessons, and to ones with an error planted.

    python benchmarks/lessons.py DATA FOLDER            writes FOLDER/drafts.jsonl, and the lessons as Markdown
    python benchmarks/lessons.py DATA FOLDER --planted  takes FOLDER/planted.jsonl in place of one draft of each

A line of planted.jsonl has a doubt's "id", the "key" of a draft, the altered "reply", and the "wrong" words in it.
Each lesson is then opened in Chromium, where its formulas and its code must render.
"""

import argparse
import json
import os
import re
import shutil
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from playwright.sync_api import sync_playwright
from relay import Relay

from citewell import Citewell, Lesson
from citewell.lesson import WRITTEN_CARDS
from citewell.tutor.formulas import CODE, FORMULA

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from browsing import QUIET
from conftest import Served

SETS = Path(__file__).parent / "data" / "tutor"
DRAFTS = "LongWriting", "OwnExplanation", "Retelling", "WorkedExample"
UNRENDERED = """() => [...document.querySelectorAll("main section")].map(card => {
    const copy = card.cloneNode(true);
    copy.querySelectorAll(".katex, pre, code, table").forEach(each => each.remove());
    return copy.textContent;
}).join(" ").match(/\\\\[a-zA-Z(\\[]+|\\$\\$|```|\\$[^$\\s]*[_^=][^$\\s]*\\$/g) ?? []"""


def lines_of(file: Path) -> list[dict]:
    return [json.loads(line) for line in file.read_text("utf-8").splitlines() if line.strip()]


def collection_of(doubt: dict) -> str:
    return "course" if doubt["group"] == "course" else "default"


def teach(doubts: list[dict], home: Path, relay: Relay, folder: Path) -> list[Lesson]:
    def lesson_on(doubt: dict) -> Lesson:
        with Citewell(home, collection_of(doubt)) as citewell:
            citewell.save_lessons([lesson := citewell.explain(doubt["question"])], folder / f"{doubt['id']}.md")
        return lesson

    with ThreadPoolExecutor(len(doubts)) as pool:
        lessons = [pool.submit(lesson_on, doubt) for doubt in doubts]
        while wait(lessons, timeout=10).not_done:
            relay.read_replies()
            relay.write_requests()
    return [each.result() for each in lessons]


def faults_by_code(doubt: dict, relay: Relay) -> list[str]:
    """Those of the first drafts, as the writer was told them."""
    told = [call.data for call in relay.calls if call.data.get("question") == doubt["question"]]
    rejected = [f"{each['text']} ({each['reason']})" for data in told for each in data.get("rejected", ())]
    return rejected + [data["criticism"] for data in told if "The arithmetic is wrong" in data.get("criticism", "")]


def rendering(doubts: list[dict], lessons: list[Lesson], home: Path) -> None:
    tally = Counter[str]()
    with Served(home) as served, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET).new_page()
        page.goto(served.url)
        for doubt, lesson in zip(doubts, lessons, strict=True):
            page.evaluate("name => sessionStorage.collection = name", collection_of(doubt))
            page.goto(f"{served.url}/tutor/?id={lesson.id}", wait_until="networkidle")
            text = "\n".join(getattr(lesson, part).text for part in WRITTEN_CARDS)
            pieces = [found[0] for found in re.finditer(f"{CODE}|{FORMULA}", text)]
            tally["formulas written"] += sum(not each.startswith("`") for each in pieces)
            tally["code blocks written"] += (blocks := sum(each.startswith("```") for each in pieces))
            tally["code blocks not shown"] += max(blocks - page.locator("main .prose pre").count(), 0)
            tally["formulas shown, in quotes and diffs too"] += page.locator("main .katex").count()
            tally["pieces of raw markup"] += len(raw := page.evaluate(UNRENDERED))
            print(*[f"  {doubt['id']}: {raw}"] * bool(raw), end="\n" * bool(raw))
    print(dict(tally))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--planted", action="store_true")
    parser.add_argument("--set", choices=["design", "unseen"], default="unseen")
    options = parser.parse_args()
    doubts, relay = lines_of(SETS / options.set / "doubts.jsonl"), Relay(options.folder, waits=True)
    planted = {each["id"]: each for each in lines_of(options.folder / "planted.jsonl")} if options.planted else {}
    relay.planted = {each["key"]: each["reply"] for each in planted.values()}
    os.environ["CITEWELL_TIMEOUT"] = "86400"
    with tempfile.TemporaryDirectory() as scratch:
        with Citewell(home := Path(scratch, "home"), "course") as citewell:
            citewell.ingest(options.data / "real/course/docs")
            lessons = teach(doubts, home, relay, options.folder / ("planted" if planted else "lessons"))
        tally = Counter[str]()
        for doubt, lesson in zip(doubts, lessons, strict=True):
            faults = faults_by_code(doubt, relay)
            turned_down = [each.criticism for each in lesson.validation.reviews if each.criticism]
            tally.update(["from the documents"] * (lesson.explanation.basis == "documents"))
            tally.update(["faulted by code"] * bool(faults) + ["validated"] * lesson.validation.passed)
            tally["corrected"] += lesson.corrections
            if wrong := planted.get(doubt["id"], {}).get("wrong"):
                cards = [getattr(lesson, part) for part in WRITTEN_CARDS]
                is_missed = not lesson.corrections or any(wrong in x.text and x.status == "ok" for x in cards)
                tally["missed" if is_missed else "caught"] += 1
                print(*[f"  {doubt['id']}: missed {wrong!r}"] * is_missed, end="\n" * is_missed)
            elif faults or turned_down:
                print(f"  {doubt['id']}:", *faults, *turned_down, sep="\n    ")
        print(dict(tally))
        rendering(doubts, lessons, home)
    if not planted:
        ids = {doubt["question"]: doubt["id"] for doubt in doubts}
        first = [call for call in relay.calls if call.decision in DRAFTS and "criticism" not in call.data]
        drafts = [
            {"id": ids.get(x.data["question"]), "key": x.key, "kind": x.decision, "reply": x.reply} for x in first
        ]
        lines = sorted(json.dumps(each, ensure_ascii=False) for each in drafts)
        (options.folder / "drafts.jsonl").write_text("\n".join(lines), "utf-8")


if __name__ == "__main__":
    main()
