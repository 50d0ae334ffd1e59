"""Writes an evaluation as one HTML page, which needs no script and no network."""

import math
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import jinja2

from citewell.errors import UsageError
from citewell.evaluation.results import EvalReport
from citewell.language.words import percent
from citewell.outputs import check_output, write_output


class Loss(NamedTuple):
    name: str
    meaning: str


CAUSES = {
    "retrieval": Loss("retrieval", "the search did not bring the evidence among the passages read"),
    "reading": Loss("reading", "the evidence was read, but no draft was right"),
    "gate": Loss("the checks", "a check refused a right draft, or passed a wrong one"),
    "unknown": Loss("unknown", "retrieval or reading; the label names no evidence, or its words are in no document"),
}


def check_report_path(path: Path, labels: Path) -> None:
    """Before the work, rather than after it."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"The report is a web page. End its name with .html, not {path.name}.")
    check_output(path, labels)


def write_report(report: EvalReport, labels: Path, collection: str, path: Path) -> list[str]:
    """Returns a note on the copy that was kept of an earlier file, if one was."""
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters["percent"] = percent
    template = environment.from_string(files(__package__).joinpath("report.html").read_text("utf-8"))
    # The first few answers swing the share wildly, so the axis goes by the rest.
    settled = [point.wrong_share for point in report.curve[len(report.curve) // 10 :]]
    top = min(math.ceil(max([1.5 * report.max_error, report.wrong_share.value or 0, *settled]) * 10) / 10, 1)
    page = template.render(r=report, title=labels.name, top=top, causes=CAUSES)
    return write_output(path, page.encode(errors="replace"), f"{labels.resolve()} in {collection}")
