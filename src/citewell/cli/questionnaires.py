"""The commands for files of questions: faq, approve and recheck."""

from pathlib import Path
from typing import Annotated

import typer

from citewell.cli.console import show_json
from citewell.cli.options import ASKING, LAYOUT, STORE, Flags, taking
from citewell.errors import UsageError


@taking(*LAYOUT, *ASKING, *STORE, "source", "quiet")
def faq(
    flags: Flags,
    questions: Annotated[
        str, typer.Argument(help="A JSON, TXT, CSV, XLSX, DOCX or PDF file.", metavar="IN")
    ] = "inputs/input.json",
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="The filled copy.", show_default="outputs/output.json, or outputs/IN"
        ),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say how the file is read, and stop.")] = False,
    no_evidence: Annotated[bool, typer.Option("--no-evidence", help="Make the copy for the customer.")] = False,
    closed_book: Annotated[bool, typer.Option("--closed-book", help="Answer from the model's own knowledge.")] = False,
    each_document: Annotated[
        bool, typer.Option("--each-document", help="Ask every question of each document alone.")
    ] = False,
    style: Annotated[
        str | None, typer.Option(metavar="TEXT", help='How a chat model words the answers, as in "formal, British".')
    ] = None,
    max_attempts: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=10, help="Tries for each row.", show_default="3")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="The most rows at once.", show_default="16")
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Ask again what an earlier run has answered.")] = False,
) -> None:
    """Answer a file of questions, and write it back filled, with the evidence and the gaps."""
    from citewell.cli import faq_views
    from citewell.cli.costs import show_json_with_usage
    from citewell.services.spending import tallied

    if closed_book and flags.max_error:
        raise UsageError("A closed book's answers have no threshold. Leave out --max-error or --closed-book.")
    if dry_run or flags.docs:  # a file that cannot be read is refused before a long ingest
        if closed_book and flags.docs:
            raise UsageError("--closed-book uses no documents. Give --closed-book or --docs, not both.")
        with Flags(home=flags.home).opened() as citewell:
            preview = citewell.preview(questions, **flags.layout)
        if dry_run:
            return (show_json if flags.as_json else faq_views.show_preview)(preview)
    with flags.opened(max_attempts=max_attempts) as citewell:
        with tallied() as spent, faq_views.progress(quiet=flags.quiet) as on_event:
            report = citewell.faq(
                questions,
                output,
                closed_book,
                evidence=not no_evidence,
                fresh=fresh,
                workers=workers,
                on_event=on_event,
                each_document=each_document,
                sources=flags.source,
                style=style,
                **flags.layout,
            )
        if flags.as_json:
            from citewell.questionnaires.fill import without_evidence

            show_json_with_usage(without_evidence(report) if no_evidence else report, spent)
        else:
            faq_views.show_results(report)
        faq_views.show_closing(report)
    raise typer.Exit(any(result.status == "error" for result in report.results))


@taking(*LAYOUT, *STORE, "docs")
def approve(
    flags: Flags,
    file: Annotated[Path, typer.Argument(help="A reviewed questionnaire, or any list of questions and answers.")],
    overrule: Annotated[
        bool, typer.Option("--overrule", help="Approve even what was withdrawn or changed since.")
    ] = False,
) -> None:
    """Take reviewed answers into the collection, to be reused when the same thing is asked again."""
    with flags.opened() as citewell:
        from citewell.cli import faq_views

        report = citewell.approve(file, overrule=overrule, **flags.layout)
        if flags.as_json:
            show_json(report)
        else:
            faq_views.show_approval(report, citewell.collection)


@taking(*LAYOUT, *STORE, "docs")
def recheck(
    flags: Flags, file: Annotated[Path, typer.Argument(help="A file that citewell faq wrote.", metavar="OUT")]
) -> None:
    """Tell which earlier answers rest on text that has since changed, gone or been contradicted."""
    with flags.opened() as citewell:
        from citewell.cli import faq_views

        report = citewell.recheck(file, **flags.layout)
        (show_json if flags.as_json else faq_views.show_recheck)(report)
