"""The nodes that make and judge an answer: `draft` asks the answerers, and `check` decides."""

from dataclasses import replace
from importlib import import_module
from pkgutil import iter_modules

from citewell import answerers
from citewell.answerers.candidate import Mode, Task, candidates_for
from citewell.answerers.chat import Material
from citewell.ask.check import Check
from citewell.ask.decision import Conclusion
from citewell.ask.looking import material_for
from citewell.ask.searching import passages_in_hand
from citewell.ask.state import AskState, Outcome, Tools
from citewell.domain import Reason
from citewell.language.quantities import unstated
from citewell.language.words import counted

# An answerer registers itself, so a new one needs only its own file.
for _module in iter_modules(answerers.__path__):
    import_module(f"{answerers.__name__}.{_module.name}")

_REASONS: dict[Conclusion, Reason] = dict.fromkeys(("contradicted", "ambiguous", "amended"), "conflict")
_REASONS |= dict.fromkeys(("does_not_apply", "unsupported", "unsure", "unchecked"), "unsupported")


def draft(tools: Tools, state: AskState) -> Outcome:
    task, search, last = task_of(tools, state), state["search"], state["decision"]
    candidates, warnings = candidates_for(task), []
    read = [*task.passages, *search.looks.to_read] if tools.writer else task.to_read
    for text in (each.draft.text for each in candidates if each.draft):
        if len(text.excerpts) < len(task.material.excerpts):
            warnings = [f"The writer had room for only {len(text.excerpts)} of {len(task.material.excerpts)} passages."]
    # After a search, the attempt is already counted.
    is_retry = bool(tools.writer and last and state["steps"][-1].name == "check")
    update: AskState = {
        "candidates": candidates,
        "search": replace(search, read={*search.read, *(passage.key for passage in read)}),
        "attempts": state["attempts"] + is_retry,
        "warnings": warnings,
    }
    if tools.writer:
        wrote = "tried again and wrote" if is_retry else "wrote"
        return update, f"{tools.writer.author.model} {wrote} {candidates[0].remark if candidates else 'nothing'}"
    sources = ", ".join(dict.fromkeys(each.quote.source for each in candidates))
    return update, f"{counted(len(candidates), 'candidate')} from {sources}" if candidates else "no passage says so"


def check(tools: Tools, state: AskState) -> Outcome:
    is_last = state["attempts"] >= tools.max_attempts
    task, threshold = task_of(tools, state), state["plan"].threshold
    checking = Check(task, threshold, tools.validator, tools.multilingual, is_last, is_retry=state["attempts"] > 1)
    decision = checking.decide(state["candidates"])
    update: AskState = {"decision": decision, "reason": _REASONS.get(decision.conclusion, state["reason"])}
    if decision.candidate or decision.conclusion == "unsure":
        update["accepted"] = decision.candidate
    update["warnings"] = [*decision.warnings]
    if decision.conclusion == "unchecked":
        update |= {"failure": decision.remark, "warnings": [decision.remark]}
    return update, f"answer check {'passed' if decision.conclusion == 'passed' else 'failed'}: {decision.remark}"


def task_of(tools: Tools, state: AskState) -> Task:
    search, last, row = state["search"], state["decision"], state["plan"].request.row
    mode: Mode = "written" if tools.writer else "clause" if search.is_for_a_clause else "extract"
    passages = passages_in_hand(tools, state)
    material = material_for(search, passages, tools.writer.author.prompt_room) if tools.writer else Material()
    # A figure that was turned down, and that the text does not have, may be one that code can work out.
    failures = last.failures if last else ()
    if any(unstated(each.sentence, " ".join(shown.plain for shown in material.excerpts)) for each in failures):
        material = material._replace(may_calculate=True)
    return Task(
        "closed_book" if state["plan"].is_closed_book else mode,
        search.asked,
        search.inquiry,
        passages,
        tools.models,
        earlier=[passage for passage in search.ranked if passage.key in search.read],
        writer=tools.writer,
        material=material,
        failures=failures,
        missing=last.missing if last else "",
        brief=row.brief if row else None,
        is_narrowed=bool(state.get("sources")),
    )
