"""The tutor's commands: explain and quiz."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from citewell.cli.console import err, out, say, show_error, show_json, show_notes
from citewell.cli.options import MODELS, STORE, Flags, completing, taking
from citewell.errors import CitewellError, UsageError

if TYPE_CHECKING:
    from citewell.client import Citewell
    from citewell.lesson import Lesson, QuizQuestion

_HELP = "Follow it up, or type: simpler, deeper, another example, quiz, save FILE, quit"


@taking(*MODELS, *STORE, "docs", "quiet")
def explain(
    flags: Flags,
    question: Annotated[list[str], typer.Argument(help="A topic or a doubt, in quotes.", metavar="QUESTION")],
    level: Annotated[
        str | None,
        typer.Option(
            metavar="LEVEL",
            autocompletion=completing("beginner", "intermediate", "advanced"),
            help="beginner, intermediate or advanced.",
            show_default="from the question",
        ),
    ] = None,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Follow up the latest lesson.")] = False,
    talk: Annotated[bool, typer.Option("--talk", "-t", help="Stay, for follow-ups and a quiz.")] = False,
    diff: Annotated[bool, typer.Option("--diff", help="Also show what changed, word by word.")] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Also save it as Markdown, with its sources.")
    ] = None,
) -> None:
    """Teach a topic: an explanation, an analogy and a worked example, validated. With no model, cited study notes."""
    from citewell.cli import lesson_views, views
    from citewell.cli.chat import typed_lines
    from citewell.lesson import cards_of
    from citewell.tutor.screening import checked

    checked(asked := " ".join(question))

    def teach(asked: str) -> None:
        turns.append(citewell.explain(asked, level, None if flags.quiet else views.narrate, history=turns))
        show_json(turns[-1]) if flags.as_json else lesson_views.show_lesson(turns[-1], with_diffs=diff)
        if output:
            _save(citewell, turns, output)

    with flags.opened() as citewell:
        turns = _latest(citewell) if follow else []
        teach(asked)
        onward = f"To follow it up, add --follow. To check yourself, run: citewell quiz{flags.for_the_same_collection}"
        say(err, (_HELP if talk else onward, "dim"))
        for line in typed_lines() if talk else ():
            command, _, argument = line.partition(" ")
            try:
                if line.lower() in ("quit", "exit"):
                    break
                if line.lower().rstrip(".!") in ("quiz", "quiz me", "test me"):
                    _quiz(citewell, citewell.quiz(turns[-1]))
                elif command.lower() == "save" and argument.lower().rstrip("\"'").endswith(".md"):
                    _save(citewell, turns, Path(argument.strip("\"' ")))
                elif line.lower() == "help" or (command.lower() == "save" and " " not in argument):
                    say(err, f"{_HELP}. To save, give a name that ends in .md")
                else:
                    teach(line)
            except CitewellError as exc:
                show_error(exc)
    raise typer.Exit(any(card.status == "failed" for card in cards_of(turns[-1]).values()))


@taking(*MODELS, *STORE, "docs", "quiet")
def quiz(
    flags: Flags, due: Annotated[bool, typer.Option("--due", help="Ask what was missed on earlier days.")] = False
) -> None:
    """Check yourself on the latest lesson. With --json, only list the questions."""
    with flags.opened() as citewell:
        questions = citewell.quiz(None if due else _latest(citewell)[-1])
        if flags.as_json:
            show_json(questions)
        elif questions:
            _quiz(citewell, questions)
        else:
            say(out, "Nothing is due today.")
        if not due and (waiting := len(citewell.quiz())):
            say(err, (f"Missed on earlier days, and due now: {waiting}. To be asked those, add --due.", "dim"))


def _latest(citewell: "Citewell") -> list["Lesson"]:
    if not (lessons := citewell.lessons()):
        raise UsageError('This collection has no lesson yet. Start one with: citewell explain "QUESTION"')
    return lessons


def _save(citewell: "Citewell", lessons: list["Lesson"], path: Path) -> None:
    show_notes(err, citewell.save_lessons(lessons, path))
    say(err, f"Wrote {path}")


def _quiz(citewell: "Citewell", questions: list["QuizQuestion"]) -> None:
    from citewell.cli import lesson_views
    from citewell.cli.chat import typed_lines

    outcomes = []
    for number, question in enumerate(questions, 1):
        lesson_views.show_quiz_question(f"{number} of {len(questions)}", question)
        for line in typed_lines():
            if line.lower() in ("quit", "exit"):
                break
            lesson_views.show_quiz_result(result := citewell.quiz_reply(question.id, line))
            if result.outcome in ("right", "wrong"):
                outcomes.append(result.outcome)
                break
        if len(outcomes) < number:
            break
    again = " What you missed comes back tomorrow: run the quiz with --due." * ("wrong" in outcomes)
    say(out, f"\n{outcomes.count('right')} of {len(outcomes)} right.{again}")
