"""How a lesson looks in a terminal."""

import re

from markdown_it import MarkdownIt
from rich.markdown import Markdown
from rich.rule import Rule
from rich.text import Text

from citewell.cli.console import out, say, show_notes, text
from citewell.cli.views import show_citations, show_passages
from citewell.domain import Claim
from citewell.language.words import counted
from citewell.lesson import (
    Card,
    Diff,
    Example,
    Explanation,
    Intent,
    Lesson,
    QuizQuestion,
    QuizResult,
    Teaching,
    Validation,
    WordRun,
    cards_of,
)
from citewell.tutor.formulas import CODE, FORMULA, with_backslashes

_STANDINGS = {"not_validated": ("not validated", "bold yellow"), "failed": ("failed", "bold red")}
_BASES = {"model": "From the model's own knowledge, with no quotes.", "documents": "From your documents."}
# Entities could spell control characters, and escapes would eat LaTeX's backslashes.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["entity", "escape", "image", "link"])
_NO_EMPHASIS = re.compile(rf"(?P<code>{CODE})|{FORMULA}|\w+(?:\*+\w+)+")
_WORDS_AROUND = 10
_MARKS = {"kept": ("{}", ""), "removed": ("[-{}-]", "red"), "added": ("{{+{}+}}", "green")}


def show_lesson(lesson: Lesson, *, with_diffs: bool) -> None:
    if lesson.interpreted_as:
        say(out, (f"Read as: {lesson.interpreted_as}", "italic"))
    for name, card in cards_of(lesson).items():
        is_wanted = name in lesson.parts or not lesson.follows or card.status == "failed" or card.calls
        if not is_wanted or (lesson.follows and name == "intent" and card.status == "ok"):
            continue
        was_corrected = any(each.name.startswith(f"{name}:") for each in lesson.diffs)
        _show_heading(name.capitalize() + ", corrected" * was_corrected, card)
        if card.message:
            say(out, (card.message, "red" if card.status == "failed" else "dim"))
        if isinstance(card, Intent) and card.subject:
            say(out, f"Subject: {card.subject}. Level: {card.level}. Help: {card.help}.")
        elif isinstance(card, Teaching):
            _show_teaching(card)
        elif isinstance(card, Validation):
            _show_validation(card)
    for diff in lesson.diffs if with_diffs else ():
        if any(run.kind != "kept" for run in diff.runs):
            _show_diff(diff)
    say(out)
    show_notes(out, lesson.warnings)


def show_quiz_question(number: str, question: QuizQuestion) -> None:
    _show_heading(f"Question {number}", Card())
    say(out, with_backslashes(question.text))
    for letter, option in zip("ABCDEF", question.options, strict=False):
        say(out, (f"  {letter}) ", "bold"), with_backslashes(option))


def show_quiz_result(result: QuizResult) -> None:
    verdicts = {"right": ("Right. ", "green"), "wrong": (f"Not quite. The answer is: {result.answer}\n", "yellow")}
    said = with_backslashes(f"{result.feedback} {result.reason}".strip())
    say(out, verdicts.get(result.outcome, ""), said)
    show_citations(result.citations if result.outcome == "wrong" else [], "", ranked=False)


def _show_heading(title: str, card: Card) -> None:
    standing = Text.assemble(" ", _STANDINGS[card.status]) if card.status in _STANDINGS else ""
    cost = f" {card.ms / 1000:.1f} s, {card.input_tokens:,} + {card.output_tokens:,} tokens" if card.calls else ""
    out.print()
    out.print(Rule(Text.assemble((title, "bold"), standing, (cost, "dim")), align="left", style="dim"))


def _show_teaching(card: Teaching) -> None:
    if card.criticism:
        say(out, ("Not validated: ", "bold yellow"), card.criticism)
    if isinstance(card, Explanation) and card.basis:
        say(out, (_BASES[card.basis], "yellow" if card.basis == "model" else "dim"), "\n")
    if card.claims:
        _show_claims(card.claims, card.definition if isinstance(card, Explanation) else None, are_notes=not card.calls)
    elif out.is_terminal:
        _show_markdown(with_backslashes(card.text))
    elif card.text:
        say(out, with_backslashes(card.text))
    if isinstance(card, Explanation):
        for claim in card.rejected:
            say(out, ("Left out: ", "yellow"), f"{claim.text} ({claim.reason})")
        show_passages(card.conflict)
    if isinstance(card, Example) and card.calculations:
        right = sum(calculation.is_right for calculation in card.calculations)
        say(out, (f"\nChecked by code: {right} of {counted(len(card.calculations), 'calculation')} right.", "dim"))


def _show_claims(claims: list[Claim], definition: str | None, *, are_notes: bool) -> None:
    """Notes in the documents' own words are shown once, as their quotes."""
    if definition:
        say(out, ("Definition", "bold"))
        show_citations(claims[0].citations, "", ranked=False)
    if are_notes:
        quotes = (each for claim in claims[bool(definition) :] for each in claim.citations)
        show_citations([*dict.fromkeys(quotes)], "", ranked=False)
        return
    for claim in claims:
        say(out, (claim.text, "bold"))
        show_citations(claim.citations, "", ranked=False)


def _show_markdown(source: str) -> None:
    markdown = Markdown("", hyperlinks=False)
    # Rich would drop "<div>" as markup.
    # The stars of 3*4*5 and of a formula are no emphasis.
    markdown.parsed = _PARSER.parse(
        _NO_EMPHASIS.sub(lambda found: found["code"] or _as_code(found), text(source).plain)
    )
    out.print(markdown)


def _as_code(found: re.Match[str]) -> str:
    """In a table's row, a bar would end the cell."""
    is_in_a_row = found.string[: found.start()].rpartition("\n")[2].startswith("|")
    return "`{}`".format(re.sub(r"(?<!\\)\|", r"\\|", found[0]) if is_in_a_row else found[0])


def _show_validation(card: Validation) -> None:
    for judged in card.reviews:
        faults = [f"not {name}" for name in ("accurate", "complete") if not getattr(judged, name)]
        verdict = (f"✗ {', '.join(faults)}", "yellow") if faults else ("✓ accurate and complete", "green")
        name = judged.part.capitalize() + (", corrected" if judged.round > 1 else "")
        say(out, f"{name}: ", verdict, f". {judged.criticism}" if faults else "")


def _show_diff(diff: Diff) -> None:
    _show_heading(f"Diff, {diff.name}", Card())
    say(out, *(_marked(run) for run in diff.runs))


def _marked(run: WordRun) -> tuple[str, str]:
    words, (mark, style) = re.findall(r"\S+\s*", run.text), _MARKS[run.kind]
    if run.kind == "kept" and len(words) > 3 * _WORDS_AROUND:
        words[_WORDS_AROUND:-_WORDS_AROUND] = [f"[… {len(words) - 2 * _WORDS_AROUND} words …] "]
    said = with_backslashes("".join(words))
    return mark.format(said.rstrip()) + said[len(said.rstrip()) :], style
