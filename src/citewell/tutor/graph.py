"""The wiring of the tutor's graph: five agents, and at most one round of correction."""

from collections.abc import Callable
from typing import Any

from langgraph.graph import END, START, StateGraph

from citewell.services.steps import narrated
from citewell.store.history import History
from citewell.tutor.ending import CARD_OF, filed, finish
from citewell.tutor.failures import contained
from citewell.tutor.preparing import PreparingNodes
from citewell.tutor.state import Outcome, TutorInput, TutorState, TutorTools
from citewell.tutor.teaching import TeachingNodes
from citewell.tutor.validating import ValidatingNodes, to_correct, to_judge

_WRITER_OF = {"simplification": "simplify", "example": "example"}


def build_tutor_graph(tools: TutorTools, history: History) -> Any:
    """A router that names several nodes runs them side by side."""

    def after_screen(state: TutorState) -> list[str]:
        return ["intent", "retrieve"] if state["asked"] else ["finish"]

    def after_explain(state: TutorState) -> list[str]:
        if not tools.agents:
            return ["example" if state["explanation"].text and state["notes"].examples else "finish"]
        if state["written"]:
            return ["check", "simplify", "example"]
        if state["explanation"].status == "failed" or not state["explanation"].text:
            return ["finish"]
        return (_corrected_retellings(state) or ["gather"]) if state["to_correct"] else ["simplify", "example"]

    def after_gather(state: TutorState) -> str:
        if not tools.agents or state["explanation"].status == "failed":
            return "finish"
        return "validate" if state["explanation"].text and to_judge(state) else after_validate(state)

    def after_validate(state: TutorState) -> str:
        return "correct" if to_correct(state) else "finish"

    def after_correct(state: TutorState) -> list[str]:
        return ["explain"] if "explanation" in state["to_correct"] else _corrected_retellings(state)

    prepare, teach, judge = PreparingNodes(tools), TeachingNodes(tools), ValidatingNodes(tools)
    graph = StateGraph(TutorState, input_schema=TutorInput)
    for node in (
        *(prepare.screen, prepare.intent, prepare.retrieve, teach.explain, teach.check, teach.simplify, teach.example),
        *(judge.validate, judge.correct, finish),
    ):
        graph.add_node(node.__name__, _guarded(node, tools, history))
    # A router sees only its own node's update, so the branches meet before the next choice.
    graph.add_node("gather", lambda _: {})
    graph.add_edge(START, "screen")
    graph.add_conditional_edges("screen", after_screen, ["intent", "retrieve", "finish"])
    graph.add_edge(["intent", "retrieve"], "explain")
    graph.add_conditional_edges("explain", after_explain, ["check", "simplify", "example", "gather", "finish"])
    for branch in "check", "simplify", "example":
        graph.add_edge(branch, "gather")
    graph.add_conditional_edges("gather", after_gather, ["validate", "correct", "finish"])
    graph.add_conditional_edges("validate", after_validate, ["correct", "finish"])
    graph.add_conditional_edges("correct", after_correct, ["explain", "simplify", "example"])
    graph.add_edge("finish", END)
    return graph.compile(name="explain")


def _corrected_retellings(state: TutorState) -> list[str]:
    return [node for part, node in _WRITER_OF.items() if part in state["to_correct"]]


def _guarded(node: Callable[[TutorState], Outcome], tools: TutorTools, history: History) -> Any:
    name = node.__name__

    def attempt(state: TutorState) -> Outcome:
        try:
            return node(state)
        except Exception as exc:  # whatever befalls one agent, the others' work is kept
            if name not in CARD_OF:
                raise
            return contained(exc, name, state, tools.logs)

    def run(state: TutorState) -> TutorState:
        update, step = narrated(name, lambda: attempt(state))
        if "lesson" in update:
            update["lesson"] = filed(update["lesson"], state, step, history)
        return update | {"steps": [step]}

    return run
