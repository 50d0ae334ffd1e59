"""The commands for files of questions: faq, approve and recheck."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from citewell.cli.console import reporting, show_json
from citewell.cli.options import AsJson, Collection, Docs, Home, MaxError, Model, Quiet, Sources, Validator, Web, opened
from citewell.errors import UsageError

if TYPE_CHECKING:
    from citewell.sheets.form import LayoutHints

_COLUMN = "if not found: a header, a letter or a number."

Sheets = Annotated[list[str] | None, typer.Option("--sheet", metavar="NAME", help="Only this sheet. May be repeated.")]
HeaderRow = Annotated[
    int | None, typer.Option(metavar="N", min=1, help="The header's row, if not found. The first is 1.")
]
QuestionColumn = Annotated[str | None, typer.Option(metavar="COLUMN", help=f"The questions' column, {_COLUMN}")]
AnswerColumn = Annotated[str | None, typer.Option(metavar="COLUMN", help=f"The answers' column, {_COLUMN}")]
NotesColumn = Annotated[str | None, typer.Option(metavar="COLUMN", help=f"The notes' column, {_COLUMN}")]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="The file's encoding, if it is not Unicode, as in windows-1250.")
]


def faq(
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
    source: Sources = None,
    style: Annotated[
        str | None, typer.Option(metavar="TEXT", help='How a chat model words the answers, as in "formal, British".')
    ] = None,
    max_error: MaxError = None,
    max_attempts: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=10, help="Tries for each row.", show_default="3")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="The most rows at once.", show_default="16")
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Ask again what an earlier run has answered.")] = False,
    sheet: Sheets = None,
    header_row: HeaderRow = None,
    question_column: QuestionColumn = None,
    answer_column: AnswerColumn = None,
    notes_column: NotesColumn = None,
    encoding: Encoding = None,
    docs: Docs = None,
    model: Model = None,
    validator: Validator = None,
    web: Web = None,
    collection: Collection = None,
    home: Home = None,
    as_json: AsJson = False,
    quiet: Quiet = False,
) -> None:
    """Answer a file of questions, and write it back filled, with the evidence and the gaps."""
    layout = layout_hints(sheet, header_row, question_column, answer_column, notes_column, encoding)
    if closed_book and max_error:
        with reporting():
            raise UsageError("A closed book's answers have no threshold. Leave out --max-error or --closed-book.")
    if dry_run or docs:  # a file that cannot be read is refused before a long ingest
        with opened(home, None) as citewell:
            from citewell.cli import faq_views

            if closed_book and docs:
                raise UsageError("--closed-book uses no documents. Give --closed-book or --docs, not both.")
            preview = citewell.preview(questions, **layout)
        if dry_run:
            return (show_json if as_json else faq_views.show_preview)(preview)
    services: dict[str, Any] = {
        "model": model,
        "validator": validator,
        "web": web,
        "max_attempts": max_attempts,
        "max_error": max_error,
    }
    with opened(home, collection, docs, quiet, **services) as citewell:
        from citewell.cli import faq_views
        from citewell.cli.costs import show_json_with_usage
        from citewell.services.spending import tallied

        with tallied() as spent, faq_views.progress(quiet=quiet) as on_event:
            report = citewell.faq(
                questions,
                output,
                closed_book,
                evidence=not no_evidence,
                fresh=fresh,
                workers=workers,
                on_event=on_event,
                each_document=each_document,
                sources=source,
                style=style,
                **layout,
            )
        if as_json:
            from citewell.questionnaires.fill import without_evidence

            show_json_with_usage(without_evidence(report) if no_evidence else report, spent)
        else:
            faq_views.show_results(report)
        faq_views.show_closing(report)
    raise typer.Exit(any(result.status == "error" for result in report.results))


def approve(
    file: Annotated[Path, typer.Argument(help="A reviewed questionnaire, or any list of questions and answers.")],
    overrule: Annotated[
        bool, typer.Option("--overrule", help="Approve even what was withdrawn or changed since.")
    ] = False,
    sheet: Sheets = None,
    header_row: HeaderRow = None,
    question_column: QuestionColumn = None,
    answer_column: AnswerColumn = None,
    notes_column: NotesColumn = None,
    encoding: Encoding = None,
    docs: Docs = None,
    collection: Collection = None,
    home: Home = None,
    as_json: AsJson = False,
) -> None:
    """Take reviewed answers into the collection, to be reused when the same thing is asked again."""
    with opened(home, collection, docs) as citewell:
        from citewell.cli import faq_views

        layout = layout_hints(sheet, header_row, question_column, answer_column, notes_column, encoding)
        report = citewell.approve(file, overrule=overrule, **layout)
        if as_json:
            show_json(report)
        else:
            faq_views.show_approval(report, citewell.collection)


def recheck(
    file: Annotated[Path, typer.Argument(help="A file that citewell faq wrote.", metavar="OUT")],
    sheet: Sheets = None,
    header_row: HeaderRow = None,
    question_column: QuestionColumn = None,
    answer_column: AnswerColumn = None,
    notes_column: NotesColumn = None,
    encoding: Encoding = None,
    docs: Docs = None,
    collection: Collection = None,
    home: Home = None,
    as_json: AsJson = False,
) -> None:
    """Tell which earlier answers rest on text that has since changed, gone or been contradicted."""
    with opened(home, collection, docs) as citewell:
        from citewell.cli import faq_views

        report = citewell.recheck(
            file, **layout_hints(sheet, header_row, question_column, answer_column, notes_column, encoding)
        )
        (show_json if as_json else faq_views.show_recheck)(report)


def layout_hints(
    sheet: list[str] | None,
    header_row: int | None,
    question: str | None,
    answer: str | None,
    notes: str | None,
    encoding: str | None,
) -> "LayoutHints":
    return {
        "sheet": sheet,
        "header_row": header_row,
        "question_column": question,
        "answer_column": answer,
        "notes_column": notes,
        "encoding": encoding,
    }
