"""Takes the things that a row asks in turn, and joins what came of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from citewell.ask.parts import Parts
from citewell.ask.review import Proposal
from citewell.ask.state import AskState, Outcome, PartResult, fresh_search
from citewell.domain import Passage
from citewell.language.replies import without_verdict
from citewell.language.rows import Part, asks_only_how_often
from citewell.language.words import as_sentence, sentence_spans, words
from citewell.retrieval.search import Hit, best_first

_LEADS = 12


@dataclass(frozen=True)
class PartNode:
    parts: Parts

    def next_part(self, state: AskState) -> Outcome:
        part, results = upcoming_part(state), results_of(state)
        assert part
        # For "How often?" the local models weigh the same question again, on the sentences that give a period.
        repeats = not self.parts.writer and state["candidates"] is not None and asks_only_how_often(part)
        start = fresh_search(state["reading"].text if repeats else part.text, part)
        return start | {"results": results, "web_search": False}, f'"{part.typed}"'


def upcoming_part(state: AskState) -> Part | None:
    """The next part that applies. One that opens with "If so" needs a "Yes" before it."""
    if not state["part"] or state["reason"] in ("conflict", "language"):
        return None
    results, parts = results_of(state), state["row_reading"].parts
    anchor = next((result for result in reversed(results) if not result.part.condition), results[0])
    verdict = (anchor.proposal.yes_no or "yes") if anchor.proposal else None
    done = {result.part for result in results}
    later = parts[parts.index(state["part"]) + 1 :]
    return next((part for part in later if part not in done and part.condition in (None, verdict)), None)


def results_of(state: AskState) -> list[PartResult]:
    part = state["part"] or Part(state["asked"], state["asked"])
    proposal = None if state["reason"] == "conflict" else state["proposal"]
    proposal = None if proposal and is_under_the_cut(state, proposal) else proposal
    closest = [each.statement.hit for each in (state["candidates"] or [])[:2]] + best_first(state["found"].values())
    return [*state["results"], PartResult(part, proposal, state["review"], state["reason"], closest)]


def is_under_the_cut(state: AskState, proposal: Proposal) -> bool:
    """A written answer meets its cut last and is not written again for it, so one run shows what every cut gives."""
    return proposal.group == "written" and not state["cut"].passes("written", proposal.score or 0)


def gaps_in(results: Sequence[PartResult]) -> list[str]:
    return [gap for result in results for gap in (result.proposal.gaps if result.proposal else [result.part.typed])]


def joined(results: Sequence[PartResult]) -> Proposal | None:
    """One answer from the parts that have one. It opens with a verdict only if all their verdicts agree."""
    answered = [(result.part, result.proposal) for result in results if result.proposal]
    if len(results) == 1 or not answered:
        return results[0].proposal
    proposals = [proposal for _, proposal in answered]
    verdicts = {proposal.yes_no for proposal in proposals} - {None}
    yes_no = results[0].proposal.yes_no if results[0].proposal and len(verdicts) == 1 else None
    pieces = [f"{yes_no.capitalize()}."] if yes_no else []
    for part, proposal in answered:
        has_verdict = bool(yes_no and proposal.yes_no)
        piece = without_verdict(proposal.text) if has_verdict else proposal.text
        for new in [piece[slice(*span)] for span in sentence_spans(piece, 0, len(piece))] if has_verdict else [piece]:
            if not yes_no or " ".join(words(new)) not in " ".join(words(" ".join(pieces))):
                pieces.append(new if has_verdict else f"{part.typed} {as_sentence(new)}")
    scores = [proposal.score for proposal in proposals if proposal.score is not None]
    return Proposal(
        " ".join(pieces),
        yes_no,
        [*{claim.text: claim for proposal in proposals for claim in proposal.claims}.values()],
        [*{hit.key: hit for proposal in proposals for hit in proposal.hits}.values()],
        min(scores, default=None),
        [warning for proposal in proposals for warning in proposal.warnings],
        [statement for proposal in proposals for statement in proposal.evidence],
        remarks="; ".join(dict.fromkeys(proposal.remarks.rstrip(".") for proposal in proposals)),
        group=proposals[0].group,
    )


def leads_of(results: Sequence[PartResult]) -> list[Passage]:
    """The passages that cover a part, then the closest to each part in turn."""
    hits: list[Hit] = [hit for result in results if result.proposal for hit in result.proposal.hits]
    hits += [hit for rank in zip_longest(*(result.closest for result in results)) for hit in rank if hit]
    return [hit.passage() for hit in {hit.key: hit for hit in hits}.values()][: _LEADS + 2 * (len(results) - 1)]
