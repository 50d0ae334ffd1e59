"""Lessons as one Markdown file, with their sources."""

import re
from collections.abc import Iterator, Sequence

from citewell.domain import Citation, whereabouts
from citewell.lesson import Explanation, Lesson, Simplification, Teaching
from citewell.tutor.following import is_a_click
from citewell.tutor.formulas import CODE, FORMULA, with_backslashes

_LOADS_OR_RUNS = re.compile(rf"(?P<kept>{CODE}|{FORMULA})|<(?=[a-zA-Z/!?])|(?<=!)\[")


def as_markdown(lessons: Sequence[Lesson]) -> str:
    sources: list[Citation] = []
    # A turn that gave nothing is left out once it has been followed up.
    kept = [each for each in lessons if each is lessons[-1] or any(getattr(each, part).text for part in each.parts)]
    lessons = [each.model_copy(update={"question": _asked(each)}) for each in kept]
    blocks = [block for at, lesson in enumerate(lessons) for block in _lesson(lesson, sources, is_first=not at)]
    quotes = [
        f"[{number}] {', '.join(filter(None, [*whereabouts(each), each.url]))}\n\n" + re.sub("(?m)^", "> ", each.quote)
        for number, each in enumerate(sources, 1)
    ]
    return "\n\n".join(map(_harmless, [*blocks, *["## Sources"] * bool(quotes), *quotes])) + "\n"


def _asked(lesson: Lesson) -> str:
    return (lesson.interpreted_as if is_a_click(lesson.question) else None) or lesson.question


def _lesson(lesson: Lesson, sources: list[Citation], *, is_first: bool) -> Iterator[str]:
    title, _, rest = lesson.question.strip().partition("\n")
    yield from filter(None, [f"{'#' if is_first else '##'} {title}", rest.strip()])
    for part in lesson.parts:
        if (card := getattr(lesson, part)).text or card.status == "failed" or part == lesson.parts[0]:
            yield f"{'##' if is_first else '###'} {part.capitalize()}"
            yield from _card(card, sources)


def _card(card: Teaching, sources: list[Citation]) -> Iterator[str]:
    if card.message:
        yield f"*{card.message}*"
    if card.text and card.status != "ok":
        yield f"**Not validated.** {card.criticism or ''}".rstrip()
    if isinstance(card, Explanation) and card.basis == "model":
        yield "*From the model's own knowledge, with no quotes.*"
    if isinstance(card, Simplification) and card.analogy:
        yield f"**Analogy:** {card.analogy}"
    for claim in card.claims:
        sources += [each for each in dict.fromkeys(claim.citations) if each not in sources]
        marks = " ".join(f"[{sources.index(each) + 1}]" for each in claim.citations)
        yield claim.text + ("\n\n" if claim.text.endswith("```") else " ") + marks
    if card.text and not card.claims:
        yield with_backslashes(card.text)


def _harmless(markdown: str) -> str:
    """A tag or a picture in it stays text, in whatever program opens the file."""
    return _LOADS_OR_RUNS.sub(lambda found: found["kept"] or f"\\{found[0]}", markdown)
