"""The wiring of the ask graph: a relevance check, an answer check, and another try after either fails."""

from collections.abc import Callable
from typing import Any, Literal

from langgraph.graph import END, START, StateGraph

from citewell.ask.answering import check, draft
from citewell.ask.endings import decline, finish, gaps_in, reuse
from citewell.ask.looking import skim
from citewell.ask.routing import next_part, route, upcoming_part
from citewell.ask.searching import grade, retrieve, rewrite, search_web
from citewell.ask.state import AskInput, AskOutput, AskState, Outcome, Request, Tools, results_of
from citewell.domain import Answer, usage_of
from citewell.errors import StoreError
from citewell.services.steps import narrated
from citewell.store.history import History

AskGraph = StateGraph[AskState, None, AskInput, AskOutput]
_Ending = Literal["next_part", "finish", "decline"]


def build_ask_graph(tools: Tools) -> AskGraph:
    def is_final(state: AskState) -> bool:
        return state["reason"] in ("conflict", "language") or state["attempts"] >= tools.max_attempts

    def at_the_end(state: AskState) -> _Ending:
        if upcoming_part(state):
            return "next_part"
        return "decline" if gaps_in(results_of(state)) else "finish"

    def after_route(state: AskState) -> Literal["retrieve", "reuse", "draft", "decline"]:
        if state["decision"]:
            return "decline"
        if state["plan"].approval:
            return "reuse"
        return "draft" if state["plan"].is_closed_book else "retrieve"

    def after_grade(state: AskState) -> Literal["search_web", "skim", "draft", "rewrite", _Ending]:
        looks = state["search"].looks
        if state["next_source"] == "web":
            return "search_web"
        if looks.are_due or looks.to_skim:
            return "rewrite" if looks.are_due else "skim"
        if state["documents"] or state["search"].has_text_to_read:
            return "draft"
        if state["accepted"]:  # one more search for what it lacks has brought nothing
            return at_the_end(state)
        return at_the_end(state) if is_final(state) else "rewrite"

    def after_skim(state: AskState) -> Literal["skim", "draft"]:
        return "skim" if state["search"].looks.to_skim else "draft"

    def after_check(state: AskState) -> Literal["draft", "rewrite", _Ending]:
        decision = state["decision"]
        assert decision
        if decision.conclusion == "passed" or is_final(state):
            return at_the_end(state)
        if state["plan"].is_closed_book:
            return "decline" if decision.conclusion == "no_candidate" else "draft"
        if not tools.writer:
            return "rewrite"
        if decision.needs_a_new_draft:
            return "draft"
        search = state["search"]
        has_looked = search.looks.extent or (decision.conclusion == "incomplete" and len(search.queries) > 1)
        return at_the_end(state) if has_looked or decision.conclusion == "unsure" else "rewrite"

    def after_rewrite(state: AskState) -> Literal["retrieve", "search_web", _Ending]:
        if state["next_source"] is None:
            return at_the_end(state)
        return "search_web" if state["next_source"] == "web" else "retrieve"

    graph = StateGraph(AskState, input_schema=AskInput, output_schema=AskOutput)
    for node in route, retrieve, search_web, grade, rewrite, skim, draft, check, next_part, finish, reuse, decline:
        graph.add_node(node.__name__, _narrated(node, tools))
    graph.add_edge(START, "route")
    graph.add_conditional_edges("route", after_route)
    graph.add_edge("retrieve", "grade")
    graph.add_edge("search_web", "grade")
    graph.add_conditional_edges("grade", after_grade)
    graph.add_conditional_edges("skim", after_skim)
    graph.add_edge("draft", "check")
    graph.add_conditional_edges("check", after_check)
    graph.add_conditional_edges("rewrite", after_rewrite)
    graph.add_edge("next_part", "retrieve")
    for ending in "finish", "reuse", "decline":
        graph.add_edge(ending, END)
    return graph


def _narrated(node: Callable[[Tools, AskState], Outcome], tools: Tools) -> Any:
    """The node, timed, metered and reported. The step that ends a run also files its answer in the history."""

    def run(state: AskState) -> AskState:
        update, step = narrated(node.__name__, lambda: node(tools, state))
        if "answer" in update:
            steps = [*state["steps"], step]
            answer = update["answer"].model_copy(update={"steps": steps, "usage": usage_of(steps)})
            update["answer"] = _filed(answer, state["plan"].request, update["failure"], tools.history)
        return update | {"steps": [step]}

    return run


def _filed(answer: Answer, request: Request, failure: str | None, history: History) -> Answer:
    try:
        if request.row and request.row.is_filed and not request.trial:
            history.add_row(answer, None if failure else request.row.key)
        elif not (request.row or request.trial):
            history.add(answer, follows=request.history[-1].id if request.history else None)
    except StoreError as exc:
        return answer.model_copy(update={"warnings": [*answer.warnings, f"Not saved in the history. {exc}"]})
    return answer
