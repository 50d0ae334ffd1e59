"""An answer as the Markdown of a chat message, and the way back from such a message to the answer."""

import re
from itertools import groupby
from urllib import parse

from citewell.domain import Answer, Citation, Lead, Passage, whereabouts
from citewell.promise import promise_of

# All that could make a link, an image, HTML, code, emphasis, a heading or a formula.
_MARKUP = re.compile(r"[\\`*\[\]<~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|^[#>]|^(?=[-=]+$).|\$(?=.*\$)", re.MULTILINE)
_ANSWER_ID = r"Answer ([0-9a-f]{32})"


def as_markdown(answer: Answer) -> str:
    blocks = [_plain(answer.text)]
    citations = [citation for claim in answer.claims for citation in claim.citations]
    for _, run in groupby(dict.fromkeys(citations), key=lambda citation: (citation.source, citation.chunk)):
        together = list(run)
        blocks.append(_quoted(_plain("\n".join(citation.quote for citation in together)), together[0]))
    if answer.reason == "conflict":
        blocks += [_quoted(_plain(lead.text), lead) for lead in answer.leads]
    elif answer.leads:
        blocks += ["*Closest text, not confirmed as an answer:*", *map(_closest, answer.leads)]
    elif answer.reason == "not_found":
        blocks.append("Nothing was found in the documents.")
    notes = [f'Read as: "{answer.interpreted_as}"'] if answer.interpreted_as else []
    notes += ["This answer rests on the web, not on your documents alone."] * (answer.basis == "web")
    # The remarks on a refusal may repeat the draft that failed.
    notes += [answer.remarks] * (answer.basis == "approved") + answer.warnings
    score = "" if answer.score is None else f", score {answer.score:.2f}"
    footer = " ".join(filter(None, [f"Confidence: {answer.confidence}{score}.", promise_of(answer)]))
    return "\n\n".join([*blocks, *map(_plain, filter(None, notes)), f"*{footer} Answer {answer.id}*"])


def answer_id_in(message: str) -> str | None:
    return found[1] if (found := re.search(rf"{_ANSWER_ID}\W*$", message[-200:])) else None


def holds_an_answer(message: str) -> bool:
    return bool(re.search(_ANSWER_ID, message))


def _closest(lead: Lead) -> str:
    before, quote, after = lead.parted()
    if not quote:
        return _quoted(_plain(before), lead)
    # Emphasis cannot cross a line's end.
    marked = "\n".join(f"**{line}**" if line else "" for line in _plain(quote).splitlines())
    gaps = [
        "\n" if "\n" in each else " " * bool(each)
        for each in (before[len(before.rstrip()) :], after[: len(after) - len(after.lstrip())])
    ]
    return _quoted(gaps[0].join([_plain(before.rstrip()), marked]) + gaps[1] + _plain(after.lstrip()), lead)


def _quoted(markdown: str, origin: Citation | Passage) -> str:
    place = " ".join(", ".join(whereabouts(origin)).split())
    link = f" <{parse.quote(origin.url, safe=':/%?&=')}>" if origin.url else ""
    return "\n".join(f"> {line}".rstrip() for line in [*markdown.splitlines(), "", f"— {_plain(place)}{link}"])


def _plain(text: str) -> str:
    """Indentation goes, since it would make code."""
    return _MARKUP.sub(r"\\\g<0>", "\n".join(line.strip() for line in text.splitlines()))
