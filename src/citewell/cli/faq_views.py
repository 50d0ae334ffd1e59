"""How the work on a file of questions looks in a terminal."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from citewell.cli.console import err, out, say, show_notes
from citewell.domain import ApprovalReport, FaqEvent, FaqReport, FaqResult, FormPreview, RecheckReport, Skipped
from citewell.language.words import counted

_QUESTION_WIDTH = 90
_ROWS_NAMED = 8
_KINDS = "answered", "kept", "partial", "in conflict", "unanswered", "failed"


def show_preview(preview: FormPreview) -> None:
    for line in preview.found:
        say(out, (line, "bold"))
    for each in preview.questions:
        place = f"{each.sheet}, row {each.row}" if each.sheet else f"row {each.row}"
        ref = "" if each.ref in (None, each.row) else f"{each.ref}  "
        say(out, (f"  {place}: ", "dim"), ref, _short(each.question), ("  (answered)" * bool(each.answer), "dim"))


@contextmanager
def progress(*, quiet: bool) -> Iterator[Callable[[FaqEvent], None]]:
    columns = TextColumn("Answering"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    bar = Progress(*columns, console=err, disable=quiet)
    task = bar.add_task("")

    def show(event: FaqEvent) -> None:
        if quiet:
            return
        if event.kind == "row":
            bar.update(task, completed=event.done, total=event.total)
            bar.start()
        if event.kind == "note":
            say(err, event.text)
        elif event.text:
            say(err, (f"  {event.ref}  ", "cyan"), (event.text, "dim" if event.kind == "attempt" else "red"))

    try:
        yield show
    finally:
        if bar.live.is_started:
            bar.stop()


def show_results(report: FaqReport) -> None:
    for document, results in groupby(report.results, lambda result: result.document):
        if document:
            say(out, (document, "cyan"), f"  {_tally(results)}")
            continue
        for result in results:
            mark = "✅" if result.status == "answered" else "❌"
            say(out, f"{mark} {result.faqQuestion}  {_short(result.Question)} ", (f"({_outcome(result)})", "dim"))
    _show_gaps([each for each in report.results if each.status == "no_answer" and not each.document])
    total = f"{counted(report.totalQuestions, 'question')}: {_tally(report.results)}."
    say(out, "\n", (total, "bold"), f" Wrote {report.output}")


def _show_gaps(gaps: Sequence[FaqResult]) -> None:
    if len({each.topic for each in gaps}) > 1:
        say(out, "\n", ("Gaps by topic", "bold"))
        for topic, rows in _by_reason([Skipped(str(each.faqQuestion), each.topic) for each in gaps]):
            say(out, (f"  {topic}: ", "cyan"), f"{'no. ' * rows[0].isdigit()}{rows}")


def _tally(results: Iterable[FaqResult]) -> str:
    counts = Counter(map(_kind, results))
    return ", ".join(f"{counts[kind]} {kind}" for kind in _KINDS if counts[kind])


def show_closing(report: FaqReport) -> None:
    show_notes(err, report.warnings)
    failed = [Skipped(str(each.faqQuestion), each.remarks) for each in report.results if each.status == "error"]
    for reason, rows in _by_reason(failed):
        say(err, ("Error: ", "bold red"), f"{rows}: {reason or 'failed.'}")
    if 0 < len(failed) < len(report.results):
        say(err, "The other rows are saved. Run the same command again to try only these.")


def show_approval(report: ApprovalReport, collection: str) -> None:
    say(out, (f"Approved {counted(report.approved, 'answer')}", "bold"), f" into '{collection}', as {report.source}")
    for reason, rows in _by_reason(report.skipped):
        say(out, ("Skipped ", "yellow"), f"{'no. ' * rows[0].isdigit()}{rows}: {reason}.")
    show_notes(out, report.warnings)


def show_recheck(report: RecheckReport) -> None:
    for stale in report.stale:
        label = f"row {stale.row}" if stale.ref is None else stale.ref
        say(out, (f"{stale.status} ", "bold red"), (f"{label}  {stale.question}", "bold"))
        say(out, f"  Answer: {_short(stale.answer)}")
        for change in stale.changes:
            say(out, ("  Was: ", "red"), " ".join(change.old.split()), (f"  — {change.source}", "dim"))
            say(out, ("  Now: ", "green"), " ".join(change.new.split()) if change.new else "(gone)")
        say(out, "")
    say(out, (f"{len(report.stale)} stale, {report.current} current, {len(report.unchecked)} not checked", "bold"))
    for reason, rows in _by_reason(report.unchecked):
        say(out, ("Not checked ", "yellow"), f"{rows}: {reason}.")
    show_notes(out, report.warnings)


def _kind(result: FaqResult) -> str:
    if result.status == "answered":
        return "answered" if result.checkedAnswer else "kept"
    if result.status == "error":
        return "failed"
    return {"partial": "partial", "conflict": "in conflict"}.get(result.reason or "", "unanswered")


def _outcome(result: FaqResult) -> str:
    kind = "approved answer" if result.checkedAnswer and result.basis == "approved" else _kind(result)
    return f"{kind}; {counted(result.iterationCount, 'attempt')}" if result.iterationCount else kind


def _by_reason(skipped: Sequence[Skipped]) -> Iterator[tuple[str, str]]:
    groups = defaultdict(list)
    for label, reason in skipped:
        groups[reason].append(label)
    for reason, labels in groups.items():
        more = f" and {len(labels) - _ROWS_NAMED} more" if len(labels) > _ROWS_NAMED else ""
        yield reason, ", ".join(labels[:_ROWS_NAMED]) + more


def _short(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _QUESTION_WIDTH else text[: _QUESTION_WIDTH - 1] + "…"
