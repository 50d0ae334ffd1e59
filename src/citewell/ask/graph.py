"""The wiring of the ask graph: two gates, and a second try after either fails."""

from collections.abc import Callable
from typing import Any, Literal

from langgraph.graph import END, START, StateGraph

from citewell.ask.answering import AnswerNodes
from citewell.ask.endings import EndNodes
from citewell.ask.parts import Parts
from citewell.ask.review import failure_behind
from citewell.ask.routing import RouteNode
from citewell.ask.rows import PartNode, gaps_in, results_of, upcoming_part
from citewell.ask.searching import SearchNodes
from citewell.ask.state import AskInput, AskOutput, AskState, Outcome, is_closed_book
from citewell.domain import Answer, Step, usage_of
from citewell.errors import StoreError
from citewell.services.steps import narrated
from citewell.store.history import History

AskGraph = StateGraph[AskState, None, AskInput, AskOutput]
_Ending = Literal["next_part", "finish", "decline"]


def build_ask_graph(parts: Parts, history: History) -> AskGraph:
    def is_final(state: AskState) -> bool:
        return state["reason"] in ("conflict", "language") or state["attempts"] >= parts.max_attempts

    def at_the_end(state: AskState) -> _Ending:
        if upcoming_part(state):
            return "next_part"
        return "decline" if gaps_in(results_of(state)) else "finish"

    def after_route(state: AskState) -> Literal["retrieve", "reuse", "draft", "decline"]:
        return state["way"]

    def after_grade(state: AskState) -> Literal["search_web", "draft", "rewrite", _Ending]:
        if state["next_search"] == "web":
            return "search_web"
        # With no new passage, a row's writer still gets to meet the validator's remarks.
        if state["documents"] or (parts.writer and state["part"] and state["review"] and state["review"].missing):
            return "draft"
        return at_the_end(state) if is_final(state) else "rewrite"

    def after_check(state: AskState) -> Literal["draft", "rewrite", _Ending]:
        review = state["review"]
        assert review
        if review.passed or is_final(state):
            return at_the_end(state)
        if is_closed_book(state):
            return "draft" if review.had_draft else "decline"
        return "draft" if review.failures else "rewrite"

    def after_rewrite(state: AskState) -> Literal["retrieve", "search_web", _Ending]:
        if state["next_search"] is None:
            return at_the_end(state)
        return "search_web" if state["next_search"] == "web" else "retrieve"

    search, answer, end = SearchNodes(parts), AnswerNodes(parts), EndNodes(parts)
    graph = StateGraph(AskState, input_schema=AskInput, output_schema=AskOutput)
    for node in (
        *(RouteNode(parts).route, search.retrieve, search.search_web, search.grade, search.rewrite),
        *(answer.draft, answer.check, PartNode(parts).next_part, end.finish, end.reuse, end.decline),
    ):
        graph.add_node(node.__name__, _narrated(node, history))
    graph.add_edge(START, "route")
    graph.add_conditional_edges("route", after_route)
    graph.add_edge("retrieve", "grade")
    graph.add_edge("search_web", "grade")
    graph.add_conditional_edges("grade", after_grade)
    graph.add_edge("draft", "check")
    graph.add_conditional_edges("check", after_check)
    graph.add_conditional_edges("rewrite", after_rewrite)
    graph.add_edge("next_part", "retrieve")
    for ending in "finish", "reuse", "decline":
        graph.add_edge(ending, END)
    return graph


def _narrated(node: Callable[[AskState], Outcome], history: History) -> Any:
    """The node, timed, metered and reported. The step that ends a run also files its answer in the history."""

    def run(state: AskState) -> AskState:
        update, step = narrated(node.__name__, lambda: node(state))
        if "answer" in update:
            update["answer"] = _filed(update["answer"], state, [*state["steps"], step], history)
        return update | {"steps": [step]}

    return run


def _filed(answer: Answer, state: AskState, steps: list[Step], history: History) -> Answer:
    answer = answer.model_copy(update={"steps": steps, "usage": usage_of(steps)})
    row = state.get("row")
    if state.get("trial") or (row and not row.is_filed):
        return answer
    try:
        if row:
            history.add_row(answer, None if failure_behind(answer) else row.key)
        else:
            history.add(answer, follows=turns[-1].id if (turns := state.get("history")) else None)
    except StoreError as exc:
        return answer.model_copy(update={"warnings": [*answer.warnings, f"Not saved in the history. {exc}"]})
    return answer
