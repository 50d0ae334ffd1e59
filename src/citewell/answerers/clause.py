"""Answers "What does clause 4.2 say?". The clause is looked up by its number and quoted, so no model has to judge."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from citewell.answerers.candidate import Candidate, QuotedClaim, Task, answerer
from citewell.answerers.references import Reference, reference_in
from citewell.documents.clauses import Clause, clauses_in, is_legal
from citewell.documents.excerpt import Excerpt
from citewell.documents.forms import has_box
from citewell.documents.outline import Outline
from citewell.language.words import PREPOSITIONS, stems, trimmed, word_set
from citewell.store.index import Snapshot

# People use these for one another, and for a number that has no noun.
_ALIKE = word_set("clause section article paragraph item")
_DIVISIONS = word_set("schedule annex appendix exhibit part chapter")
_ANY_DOCUMENT = stems("agreement contract document doc file text terms")
_PROCEDURE = re.compile(r"\b(?:steps?|procedures?|process|how to|instructions|runbook)\b", re.IGNORECASE)
_ENTRY_OF_CONTENTS = re.compile(r"[^\n]{0,100}(?:\. ?\. ?\.|…|\t|  ) ?\d{1,3}[ |]*$", re.MULTILINE)
_TITLE_AND_PARTIES = 1_000
_LONGEST_ANSWER = 6_000
_RIVALS_NAMED = 4
_CERTAIN_LOGIT = 10.0


def look_up_clause(snapshot: Snapshot, asked: Reference) -> list[Excerpt]:
    """The clauses that fit the question best. With more than one, the question does not tell which is meant."""
    scope, best = stems(asked.scope), dict[str, tuple[tuple[int, ...], Excerpt]]()
    needed = [word for word in scope - _ANY_DOCUMENT if word.isalpha()]

    def may_fit(source: str, text: str) -> bool:
        # The stemmer turns "policy" into "polici".
        return all(word[:-1] in source.lower() or word[:-1] in text.lower() for word in needed)

    for document, first in snapshot.first_passages(may_fit):
        for clause in _fitting(first, asked):
            if stored := snapshot.passage_at(document, clause.start):
                start, end = max(clause.start, stored.start), _end(first.outline, clause)
                passage = replace(stored, start=start, end=end, fused=1, cosine=1, logit=_CERTAIN_LOGIT)
                source, said = first.source, " ".join(first.outline.text[clause.start : clause.end].split())
                around = stems(_setting(first, clause))
                fit = len(scope & stems(source)), len(scope & around - _ANY_DOCUMENT), stems(asked.topic) <= stems(said)
                best[said] = max(best.get(said, (fit, passage)), (fit, passage), key=lambda entry: entry[0])
        if not (scope or asked.topic) and len(best) > _RIVALS_NAMED:
            break
    top = max((fit for fit, _ in best.values()), default=())
    return [passage for fit, passage in best.values() if fit == top]


def which_is_meant(asked: Reference, clauses: Sequence[Excerpt]) -> str:
    places = [clause.as_passage() for clause in clauses[:_RIVALS_NAMED]]
    is_one_file = len({each.source for each in places}) == 1
    names = dict.fromkeys((each.place.section if is_one_file else "") or each.source for each in places)
    listed = "; ".join(names) + "; and others" * (len(clauses) > _RIVALS_NAMED)
    return f"There is more than one {asked.name} ({listed}). Say which document or section you mean."


def speaks_of(asked: Reference, passage: Excerpt) -> bool:
    """Where no clause has the number, only a text about it may answer, and not one that points there."""
    before = re.findall(rf"(\w*) ?\b{re.escape(asked.name)}(?![.,]?\w)", passage.plain, re.IGNORECASE)
    return bool({*map(str.lower, before)} - PREPOSITIONS - {"see", "and", "or"})


@answerer("clause")
def propose(task: Task) -> list[Candidate]:
    asked = reference_in(task.asked)
    assert asked
    fitting = [(passage, clause) for passage in task.passages for clause in _fitting(passage, asked)]
    return [_quoted(passage, clause) for passage, clause in fitting if passage.end == _end(passage.outline, clause)][:1]


def _quoted(passage: Excerpt, clause: Clause) -> Candidate:
    """With the words that lead into it, which may carry a negation and the rest of its number."""
    outline = passage.outline
    spans = [trimmed(outline.text, clause.start, passage.end)]
    for outer, inner in reversed([*pairwise(clause.lineage)]):
        line = outline.text.rfind("\n", outer.start, outer.children[0].start)
        head = trimmed(outline.text, outer.start, max(line, 0) or outer.children[0].start)
        if len(inner.own) > 1 and not outline.text.endswith(":", *head):
            break
        spans.insert(0, head)
    text = "\n".join(line for span in spans for line in _lines(outline, *span))
    # A number may stand before its block, and so outside the section that it belongs to.
    section = {"section": outline.place(passage.start).section}
    cited = [passage.narrowed(span).citations()[-1] for span in spans]
    cited = [each.model_copy(update={"place": each.place.model_copy(update=section)}) for each in cited]
    warnings = ["It is long, and only its start is quoted."] * (passage.end < clause.end)
    return Candidate("clause", [QuotedClaim(text, [passage], cited)], score=None, warnings=warnings)


def _fitting(document: Excerpt, asked: Reference) -> list[Clause]:
    """A clause of that full number comes before one that only shows the number, such as an item in a schedule."""
    outline, named, found = document.outline, stems(asked.scope) - _ANY_DOCUMENT, []
    opening = f"{document.source} {outline.text[:_TITLE_AND_PARTIES]}"
    for clause in clauses_in(outline):
        # "(a)" may stand within its clause's sentence.
        is_inline = not clause.children and f"({asked.numbers[-1]})" in outline.text[clause.start : clause.end]
        wanted = [asked.numbers, asked.numbers[:-1]][: 1 + (is_inline and asked.numbers[-1].isalpha())]
        is_whole = clause.numbers in wanted and all(_is_alike(each.noun, asked.noun) for each in clause.lineage)
        may_be_nested = named or asked.noun in ("step", "paragraph", "item")
        # A clause under a part or a letter is cited without it.
        figure = next((each for each in clause.lineage if each.own[0].isdigit() and each.noun not in _DIVISIONS), None)
        tails = (each for each in clause.lineage if each.noun or may_be_nested or each is figure)
        if not (is_whole or any(clause.numbers_from(each) in wanted for each in tails)):
            continue
        is_named = named <= stems(f"{opening} {_setting(document, clause)}")
        is_in_contents = _ENTRY_OF_CONTENTS.match(outline.text, clause.start)
        if is_named and _is_of_the_kind(document, clause, asked.noun) and not is_in_contents:
            found.append(((clause.noun != asked.noun, not is_whole, clause.is_bracketed), clause))
    best = min((rank for rank, _ in found), default=None)
    return [clause for rank, clause in found if rank == best]


def _is_alike(noun: str, asked: str) -> bool:
    return noun in ("", asked) or {noun, asked} <= _ALIKE


def _is_of_the_kind(document: Excerpt, clause: Clause, noun: str) -> bool:
    """A contract's third clause is no "step 3", nor a procedure's third step "clause 3"."""
    if clause.noun:
        return _is_alike(clause.noun, noun)
    is_procedure = bool(_PROCEDURE.search(f"{document.source.replace('_', ' ')} {_setting(document, clause)}"))
    is_contract = is_legal(document.outline)
    if noun == "step":
        return is_procedure or not (is_contract or clause.is_heading)
    if noun in ("clause", "section", "article"):
        return is_contract or clause.is_heading or len(clause.numbers) > 1 or not is_procedure
    return noun in _ALIKE or noun == "rule" or (clause.is_heading and noun in ("chapter", "part"))


def _setting(document: Excerpt, clause: Clause) -> str:
    """The headings, clauses and sentences that it stands under."""
    outline = document.outline
    block = outline.block_at(clause.end - 1)
    outer = [outline.text[each.start : each.start + 80].partition("\n")[0] for each in clause.lineage[:-1]]
    return " ".join([*outline.blocks[block].headings, *outer, *map(outline.plain, outline.lead_ins(block)[:1])])


def _end(outline: Outline, clause: Clause) -> int:
    if clause.end - clause.start <= _LONGEST_ANSWER:
        return clause.end
    return min(outline.blocks[outline.block_at(clause.start + _LONGEST_ANSWER)].end, clause.end)


def _lines(outline: Outline, start: int, end: int) -> Iterator[str]:
    """A block to a line, with its number, however the document wraps it."""
    blocks = outline.blocks[outline.block_at(start) : outline.block_at(end - 1) + 1]
    code = [(block.start, block.end) for block in blocks if block.kind == "code"]
    edges = {edge for block in blocks for edge in (outline.text.rfind("\n", 0, block.start), block.end)}
    for span in pairwise(sorted({start, end} | {edge for edge in edges if start < edge < end})):
        if any(span[0] <= first and last <= span[1] for first, last in code):
            yield outline.text[slice(*span)].strip("\n")
        elif has_box(outline.text[slice(*span)]):
            yield " ".join(outline.text[slice(*span)].split())  # the plain text has no boxes
        elif any(map(str.isalnum, line := outline.plain(span))):
            yield line.strip().lstrip("# ").replace("**", "")
