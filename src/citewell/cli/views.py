"""How each result looks in a terminal."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby

from rich.console import Console
from rich.padding import Padding
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Column, Table
from rich.text import Text

from citewell.cli.console import err, out, say, show_notes, text
from citewell.domain import (
    Answer,
    Citation,
    DocumentInfo,
    Finding,
    HistoryEntry,
    IngestReport,
    Passage,
    Step,
    Verdict,
    whereabouts,
)
from citewell.ingest.intake import OnProgress
from citewell.language.words import counted, percent
from citewell.promise import promise_of
from citewell.settings import DEFAULT_MAX_ERROR
from citewell.store.index import how_to_fill

_COLOURS = {"HIGH": "green", "MEDIUM": "yellow", "LOW": "red", "ok": "green", "note": "yellow", "failed": "red"}
_REASONS = {
    "not_found": "the closest text does not answer this",
    "unsupported": "the closest text does not support an answer",
    "conflict": "conflict between the two quotes",
    "partial": "only a part is answered",
    "language": "the English models cannot judge this language",
}
_LABELS = {
    "supported": ("✓ supported", "green"),
    "contradicted": ("✗ contradicted", "red"),
    "not_found": ("? not found", "yellow"),
}
_OPENING_CHARACTERS = 320
_SKIPPED_SHOWN = 50


def narrate(step: Step, console: Console = err) -> None:
    cost = f" ({step.input_tokens:,} + {step.output_tokens:,} tokens, {step.ms / 1000:.1f} s)" if step.calls else ""
    say(console, (f"  {step.name:<11}", "cyan"), (step.detail + cost, "dim"))


def show_evidence(answer: Answer) -> None:
    if answer.interpreted_as:
        say(out, (f"Read as: {answer.interpreted_as}", "italic"))
    say(out, "\n", (answer.text, "bold"), "\n")
    for claim in answer.claims:
        if len(answer.claims) > 1:
            say(out, (claim.text, "italic"))
        show_citations(claim.citations, re.sub(r"^(?:Yes|No)\. ", "", claim.text))
    if answer.leads and answer.reason != "conflict":
        say(out, ("Closest text, not confirmed as an answer:", "yellow"), "\n")
    for lead in answer.leads:
        before, quote, after = lead.parted()
        _show_quote(text(lead.text) if answer.reason == "conflict" else _marked(before, quote, after), lead)


def show_answer(answer: Answer) -> None:
    show_evidence(answer)
    why = f"score {answer.score:.2f}" if answer.score is not None else _REASONS.get(answer.reason or "", "")
    if answer.status == "answered" and answer.score is None:
        why = "an approved answer" if answer.basis == "approved" else "every sentence checked against its quotes"
    if answer.reason == "not_found" and not answer.leads:
        why = "nothing found in the documents"
    if answer.reason == "unsupported" and answer.max_error < DEFAULT_MAX_ERROR:
        why = f"no answer is sure enough for at most {percent(answer.max_error)} wrong"
    if answer.reason == "unsupported" and not answer.leads:
        why = "no answer passed the check"
    if answer.basis == "web":
        say(out, ("This answer rests on the web, not on your documents alone.", "yellow"))
    confidence = answer.confidence, f"bold {_COLOURS[answer.confidence]}"
    say(out, "Confidence: ", confidence, f" ({why}; {counted(answer.attempts, 'attempt')})")
    footnote = answer.remarks if answer.reason == "unsupported" else promise_of(answer)
    if footnote not in answer.text:
        say(out, (footnote, "dim"))
    show_notes(out, answer.warnings)


def show_verdict(verdict: Verdict) -> None:
    for claim in verdict.claims:
        label, colour = _LABELS[claim.label]
        say(out, (label, f"bold {colour}"), " ", (" ".join(claim.text.split()), "bold"))
        if claim.reason:
            say(out, (f"  {claim.reason[0].upper()}{claim.reason[1:]}.", colour), "" if claim.citations else "\n")
        show_citations(claim.citations, "", ranked=False)
    if verdict.claims:
        counts = Counter[str](claim.label for claim in verdict.claims)
        tally = ", ".join(f"{counts[label]} {label.replace('_', ' ')}" for label in _LABELS if counts[label])
        say(out, ("Supported", "bold green") if verdict.supported else ("Not supported", "bold red"), f": {tally}")
    show_notes(out, verdict.warnings)


def show_passages(passages: Sequence[Passage], *, whole: bool = True) -> None:
    for passage in passages:
        body = passage.text if whole else opening_of(passage.text)
        _show_quote(text(body), passage)


def opening_of(content: str) -> str:
    return content if len(content) <= _OPENING_CHARACTERS else content[:_OPENING_CHARACTERS].rsplit(" ", 1)[0] + " …"


def show_citations(citations: Sequence[Citation], answering: str, *, ranked: bool = True) -> None:
    for _, together in groupby(citations, key=lambda citation: (citation.source, citation.chunk)):
        _show_passage_quotes(list(together), answering, ranked)


def _show_passage_quotes(citations: Sequence[Citation], answering: str, ranked: bool) -> None:
    quote = "\n".join(citation.quote for citation in citations)
    # Between the answer's words the quote may have line breaks and markup.
    pattern = r"(?:\]\(\S*?\)|[\W_])*?".join(re.escape(word) for word in re.findall(r"[$€£]?[^\W_]+%?", answering))
    found = list(re.finditer(rf"(?<![^\W_]){pattern}(?![^\W_])", quote)) if pattern and "\n" not in answering else []
    body = text(quote)
    if found:
        own = len(quote) - len(citations[-1].quote)
        start, end = next((match for match in found if match.end() > own), found[0]).span()
        end += quote[end : end + 1] == ")" and quote.count("(", start, end) > quote.count(")", start, end)
        body = _marked(quote[:start], quote[start:end], quote[end:])
    _show_quote(body, citations[-1], ranked)


def _marked(before: str, marked: str, after: str) -> Text:
    opening, closing = ("", "") if (out.color_system and not out.no_color) or not marked else ("«", "»")
    return Text.assemble(text(before), text(opening + marked + closing, "bold underline yellow"), text(after))


def _show_quote(body: Text, origin: Passage | Citation, ranked: bool = True) -> None:
    where = [*whereabouts(origin), f"chunk {origin.chunk}"]
    where += [f"relevance {origin.relevance:.2f}"] if ranked else []
    if out.is_terminal:
        out.print(Padding(body, (0, 2), expand=False))
    else:
        out.print(Text("\n").join(Text("  ") + line for line in body.split()), soft_wrap=True)
    say(out, (f"  — {', '.join(where)}", "dim"))
    out.print(text(f"    {origin.url}\n" if origin.url else "", "dim"), soft_wrap=True)


@contextmanager
def ingest_progress(*, quiet: bool, transient: bool) -> Iterator[OnProgress]:
    source = TextColumn("{task.description}", markup=False, table_column=Column(max_width=36, no_wrap=True))
    columns = TextColumn("Reading"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), source
    hidden = quiet or (transient and not err.is_terminal)
    progress = Progress(*columns, console=err, disable=hidden, transient=transient)
    task = progress.add_task("", total=None)

    def show(done: float, total: int, name: str) -> None:
        progress.update(task, completed=done, total=total, description=text(name).plain)
        progress.start()  # only now, since a model's download may have had the line

    try:
        yield show
    finally:
        if progress.live.is_started:
            progress.stop()


def show_report(report: IngestReport, console: Console = out, *, summary: bool = True) -> None:
    if summary:
        names = "added", "updated", "removed", "unchanged", "skipped"
        say(console, ", ".join(f"{len(getattr(report, name))} {name}" for name in names))
    for source, reason in report.skipped[:_SKIPPED_SHOWN]:
        say(console, ("Skipped ", "yellow"), f"{source}: {reason}")
    if (hidden := len(report.skipped) - _SKIPPED_SHOWN) > 0:
        say(console, f"… and {hidden} more. For the whole list, run: citewell ingest --json")
    show_notes(console, report.warnings)


def show_documents(documents: Sequence[DocumentInfo], collection: str, sizes: dict[str, int]) -> None:
    if documents:
        table = Table(Column("Source", overflow="fold"), Column("Passages", justify="right"), "Ingested", box=None)
        for document in documents:
            when = f"{document.ingested_at.astimezone():%Y-%m-%d %H:%M}"
            table.add_row(text("\n".join([document.source, *document.warnings])), str(document.passages), when)
        out.print(table)
    else:
        say(out, f"The collection '{collection}' is empty. {how_to_fill(collection)}")
    if others := [f"{name} ({size})" for name, size in sizes.items() if name != collection]:
        say(err, (f"Other collections, for --collection: {', '.join(others)}", "dim"))


def show_history(entries: Sequence[HistoryEntry]) -> None:
    if not entries:
        say(out, "No questions yet.")
    for entry in reversed(entries):
        when = f"{entry.asked_at.astimezone():%Y-%m-%d %H:%M}  {entry.collection}  {entry.id}"
        say(out, (when, "dim"), "\n", (entry.question, "bold"))
        for step in entry.steps:
            narrate(step, out)
        outcome = f"  {entry.confidence:<11}", _COLOURS[entry.confidence]
        say(out, outcome, opening_of(entry.text), "\n")


def show_findings(findings: Sequence[Finding]) -> None:
    for finding in findings:
        say(out, (f"{finding.status:<7}", _COLOURS[finding.status]), f"{finding.name:<12}{finding.detail}")
        if finding.fix:
            say(out, " " * 19, (finding.fix, "bold"))
