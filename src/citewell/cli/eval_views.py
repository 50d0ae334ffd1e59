"""How an evaluation, a calibration and the review of a sample look in a terminal."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Column, Table

from citewell.cli import views
from citewell.cli.console import err, out, say, show_json, show_notes, text
from citewell.client import Citewell
from citewell.domain import HistoryEntry
from citewell.evaluation.report import CAUSES
from citewell.evaluation.results import CalibrationReport, EvalReport
from citewell.language.words import counted, percent

_WRONG_SHOWN = 5


@contextmanager
def progress(*, quiet: bool) -> Iterator[Callable[[int, int], None]]:
    columns = TextColumn("Asking"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, console=err, disable=quiet or not err.is_terminal, transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def show_evaluation(report: EvalReport) -> None:
    threshold = f"the {'calibrated' if report.calibrated else 'default'} threshold"
    say(out, f"{counted(report.questions, 'question')}, at {threshold} for {percent(report.max_error)} wrong.\n")
    table = Table(Column("Kind", overflow="fold"), "Wrong share", "Coverage", box=None, pad_edge=False)
    table.add_row("all", str(report.wrong_share), str(report.coverage), style="bold")
    for kind, tally in report.by_kind.items():
        table.add_row(text(kind), str(tally.wrong_share), str(tally.coverage))
    out.print(table)
    say(out, ("In brackets: the counts, and the 95% interval.\n", "dim"))
    if report.always_yes.of:
        say(out, f'Always saying "Yes" would be wrong on {report.always_yes}.')
    if report.arguable_answered.of:
        arguable = report.arguable_answered
        say(out, f"Not scored, as arguable: {counted(arguable.of, 'question')}, of which {arguable.count} answered.")
    if report.calibration_error is not None:
        say(out, f"The score's expected calibration error is {report.calibration_error:.3f}.")
    for cause, count in report.misses.items():
        say(out, (f"Lost by {CAUSES[cause].name}: {count}", "bold"), (f" ({CAUSES[cause].meaning})", "dim"))
    wrong = sorted((each for each in report.results if each.outcome == "wrong"), key=lambda each: -(each.score or 0))
    for each in wrong[:_WRONG_SHOWN]:
        given, expected = (
            views.opening_of(" ".join(said.split())) for said in (each.text, each.expected or "no answer")
        )
        say(out, ("Wrong ", "red"), f"{each.question}\n", (f"  given: {given}\n  expected: {expected}", "dim"))
    show_notes(out, report.warnings)
    say(out, f"Every miss, the risk–coverage curve and the reliability plot are in {report.report}")


def show_calibration(report: CalibrationReport) -> None:
    rate = percent(report.max_error)
    fitted = f"Calibrated '{report.collection}' on {counted(report.labels, 'label')}."
    say(out, (fitted, "bold"), f" At {rate}, an answer needs a score of {report.cut:.2f}.")
    say(out, f"On those labels: wrong share {report.wrong_share}, coverage {report.coverage}.")
    if report.guaranteed:
        say(
            out,
            f"With {report.confidence:.0%} confidence, at most {rate} of the answers are wrong, as long as the "
            "labelled questions are a random sample of those that will be asked.",
        )
    if report.lowest_max_error:
        say(out, f"The same labels serve any other --max-error, down to {percent(report.lowest_max_error)}.")
    show_notes(out, report.warnings)


def review_sample(citewell: Citewell, waiting: Sequence[HistoryEntry], *, as_json: bool) -> bool:
    """Returns whether the reviewer came to the end. As JSON, the answers that wait are only listed."""
    if as_json:
        show_json(waiting)
        return False
    for number, entry in enumerate(waiting, 1):
        say(out, (f"\n{number} of {len(waiting)}  ", "cyan"), (entry.question, "bold"))
        views.show_evidence(entry)
        asked = "Is it right?" if entry.status == "answered" else "Is it right that the documents do not say?"
        try:
            while (reply := _reply(f"{asked} [y]es, [n]o, [s]kip, [q]uit: ").lower()[:1]) not in ("y", "n", "s", "q"):
                pass
            correction = _reply("The right answer, if there is one: ") if reply == "n" else ""
        except EOFError:
            reply, correction = "q", ""
        if reply == "q":
            say(err, "\nYour reviews are saved. Carry on with the same command, or under Review in citewell serve.")
            say(err, "To fit the threshold on those so far, run it without --sample.")
            return False
        if reply != "s":
            citewell.review(entry.id, reply == "y", correction)
    return True


def _reply(prompt: str) -> str:
    err.print(prompt, end="")
    return input().strip()
