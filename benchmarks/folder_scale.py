"""Time and memory for 100 and for 1,000 files, and the time for those 1,000 again, unchanged.

python benchmarks/folder_scale.py DATA
"""

import argparse
import html
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import docx
from fpdf import FPDF
from scoring import read_rows

ABSTRACTS_IN_A_FILE = 2
INGEST = """
import json, resource, sys, time
from citewell import Citewell
with Citewell(sys.argv[1]) as citewell:
    started = time.perf_counter()
    assert not citewell.ingest(sys.argv[2]).skipped
    seconds = time.perf_counter() - started
peak = sum(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
print(json.dumps({"ingest": seconds, "MB": peak / 1024}))
"""


def write(path: Path, paragraphs: list[str]) -> None:
    if path.suffix == ".pdf":
        document = FPDF()
        document.add_page()
        document.set_font("Helvetica", size=11)
        document.multi_cell(0, 5, "\n\n".join(paragraphs).encode("latin-1", "replace").decode("latin-1"))
        document.output(path)
    elif path.suffix == ".docx":
        document = docx.Document()
        for paragraph in paragraphs:
            document.add_paragraph(paragraph)
        document.save(path)
    elif path.suffix == ".html":
        path.write_text("".join(f"<p>{html.escape(paragraph)}</p>" for paragraph in paragraphs), "utf-8")
    else:
        path.write_text("\n\n".join(paragraphs), "utf-8")


def ingest(folder: Path) -> dict[str, float]:
    started = time.perf_counter()
    measured = json.loads(subprocess.check_output([sys.executable, "-c", INGEST, f"{folder}-store", folder]))
    return measured | {"process": time.perf_counter() - started}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    abstracts = [row["text"] for row in read_rows(parser.parse_args().data / "scifact/corpus.jsonl")]
    with tempfile.TemporaryDirectory() as scratch:
        small, large = Path(scratch, "100"), Path(scratch, "1000")
        for folder in small, large:
            folder.mkdir()
            for number in range(int(folder.name)):
                suffix = ("md", "html", "pdf", "docx")[number % 4]
                write(folder / f"{number}.{suffix}", abstracts[number * ABSTRACTS_IN_A_FILE :][:ABSTRACTS_IN_A_FILE])
        few, many, again = ingest(small), ingest(large), ingest(large)
    for name in few:
        print(f"{name}: {few[name]:.1f} for 100 files, {many[name]:.1f} for 1,000, ratio {many[name] / few[name]:.2f}")
    for name in "ingest", "process":
        print(f"unchanged, {name}: {again[name]:.2f} s, {again[name] / many[name]:.2%} of the first")


if __name__ == "__main__":
    main()
