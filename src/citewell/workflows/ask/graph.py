"""The wiring of the ask graph: two gates, and a rewrite after either fails."""

import time
from collections.abc import Callable
from typing import Any, Literal

from langgraph.config import get_stream_writer
from langgraph.graph import END, START, StateGraph

from citewell.domain import Answer, Step
from citewell.errors import StoreError
from citewell.store.history import History
from citewell.workflows.ask.nodes import AskNodes, Outcome
from citewell.workflows.ask.state import AskInput, AskOutput, AskState

AskGraph = StateGraph[AskState, None, AskInput, AskOutput]


def build_ask_graph(nodes: AskNodes, history: History, max_attempts: int) -> AskGraph:
    def after_failure(state: AskState) -> Literal["rewrite", "decline"]:
        is_final = state["reason"] in ("conflict", "language") or state["attempts"] >= max_attempts
        return "decline" if is_final else "rewrite"

    def after_grade(state: AskState) -> Literal["draft", "rewrite", "decline"]:
        return "draft" if state["documents"] else after_failure(state)

    def after_check(state: AskState) -> Literal["finish", "rewrite", "decline"]:
        return "finish" if state["verdict"] and state["verdict"].passed else after_failure(state)

    def after_rewrite(state: AskState) -> Literal["retrieve", "decline"]:
        return "decline" if state.get("out_of_rewrites") else "retrieve"

    graph = StateGraph(AskState, input_schema=AskInput, output_schema=AskOutput)
    for name in "route", "retrieve", "grade", "draft", "check", "rewrite", "finish", "decline":
        graph.add_node(name, _narrated(name, getattr(nodes, name), history))
    graph.add_edge(START, "route")
    graph.add_edge("route", "retrieve")
    graph.add_edge("retrieve", "grade")
    graph.add_conditional_edges("grade", after_grade)
    graph.add_edge("draft", "check")
    graph.add_conditional_edges("check", after_check)
    graph.add_conditional_edges("rewrite", after_rewrite)
    graph.add_edge("finish", END)
    graph.add_edge("decline", END)
    return graph


def _narrated(name: str, node: Callable[[AskState], Outcome], history: History) -> Any:
    """The node, timed and reported. The step that ends a run also files its answer in the history."""

    def run(state: AskState) -> AskState:
        started = time.perf_counter()
        update, detail = node(state)
        step = Step(name=name, detail=detail, ms=round(1000 * (time.perf_counter() - started)))
        get_stream_writer()(step)
        if "answer" in update:
            update["answer"] = _filed(update["answer"].model_copy(update={"steps": [*state["steps"], step]}), history)
        return update | {"steps": [step]}

    return run


def _filed(answer: Answer, history: History) -> Answer:
    try:
        history.add(answer)
    except StoreError as exc:
        return answer.model_copy(update={"warnings": [*answer.warnings, f"Not saved in the history. {exc}"]})
    return answer
