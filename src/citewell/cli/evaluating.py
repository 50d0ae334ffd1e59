"""The commands that measure and calibrate a collection: eval and calibrate."""

from pathlib import Path
from typing import Annotated

import typer

from citewell.cli.console import err, say, show_json
from citewell.cli.options import COLUMNS, MODELS, STORE, Flags, taking
from citewell.errors import CitewellError, UsageError

_FILE = "A CSV or XLSX file of questions and their right answers, or JSON Lines."

Limit = Annotated[
    int | None, typer.Option("--limit", "-n", metavar="N", min=1, help="Only a seeded sample of so many questions.")
]
AsRows = Annotated[bool, typer.Option("--rows", help="Ask them as faq does, as the rows of a questionnaire.")]


@taking(*COLUMNS, *MODELS, *STORE, "max_error", "docs", "quiet")
def evaluate(
    flags: Flags,
    questions: Annotated[Path, typer.Argument(help=_FILE)],
    output: Annotated[Path, typer.Option("--output", "-o", "--report", metavar="FILE", help="The HTML report.")] = Path(
        "outputs/eval.html"
    ),
    fail_above: Annotated[
        str | None, typer.Option(metavar="SHARE", help="Exit with 1 if the wrong share is above this, as in 0.1.")
    ] = None,
    limit: Limit = None,
    as_rows: AsRows = False,
) -> None:
    """Score labelled questions: the wrong share, the coverage, and what lost each miss."""
    from citewell.cli import eval_views
    from citewell.cli.costs import show_json_with_usage
    from citewell.services.spending import tallied
    from citewell.settings import share_from

    most = None if fail_above is None else share_from(fail_above, "share for --fail-above", may_be_zero=True)
    with flags.opened() as citewell:
        with tallied() as spent, eval_views.progress(quiet=flags.quiet) as on_progress:
            report = citewell.evaluate(
                questions, output, limit=limit, as_rows=as_rows, on_progress=on_progress, **flags.layout
            )
        show_json_with_usage(report, spent) if flags.as_json else eval_views.show_evaluation(report)
        wrong = report.wrong_share.value
        if most is not None and wrong is None:
            raise CitewellError("No question got an answer, so there is no wrong share to check. See the report.")
        if most is not None and wrong is not None and wrong > most:
            raise CitewellError(f"The wrong share, {wrong:.1%}, is above --fail-above {fail_above}. See {output}.")


@taking(*COLUMNS, *MODELS, *STORE, "max_error", "docs", "quiet")
def calibrate(
    flags: Flags,
    questions: Annotated[Path | None, typer.Argument(help=f"{_FILE} Without one, the reviews are used.")] = None,
    sample: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Draw so many earlier questions at random, and review them first."),
    ] = None,
    reset: Annotated[
        bool, typer.Option("--reset", help="Go back to the default threshold, and drop the sample.")
    ] = False,
    limit: Limit = None,
    as_rows: AsRows = False,
) -> None:
    """Fit the threshold to a collection, so that --max-error is shown to hold on its documents."""
    from citewell.cli import eval_views
    from citewell.cli.costs import show_json_with_usage
    from citewell.services.spending import tallied

    if sum(map(bool, (questions, sample, reset))) > 1:
        raise UsageError("Give only one of a file, --sample and --reset.")
    if not questions and (limit or as_rows or any(flags.layout.values())):
        raise UsageError("--limit, --rows and the layout's flags are for a file. Name one, or leave them out.")
    with flags.opened() as citewell:
        if reset:
            citewell.reset_calibration()
            done = f"The collection '{citewell.collection}' now uses the default threshold."
            return (
                show_json({"collection": citewell.collection, "calibrated": False}) if flags.as_json else say(err, done)
            )
        if sample and not eval_views.review_sample(citewell, citewell.sample(sample), as_json=flags.as_json):
            return None
        with tallied() as spent, eval_views.progress(quiet=flags.quiet) as on_progress:
            report = citewell.calibrate(
                questions, limit=limit, as_rows=as_rows, on_progress=on_progress, **flags.layout
            )
        return show_json_with_usage(report, spent) if flags.as_json else eval_views.show_calibration(report)
