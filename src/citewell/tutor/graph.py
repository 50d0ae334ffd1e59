"""The wiring of the tutor's graph: five agents, and at most one round of correction."""

from collections.abc import Callable, Collection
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
        return ["finish"] if not state["asked"] else ["follow"] if state["earlier"] else ["intent", "retrieve"]

    def after_follow(state: TutorState) -> list[str]:
        if not tools.agents:
            return ["finish" if [*state["parts"]] == ["simplification"] else "retrieve"]
        return ["retrieve"] if "explanation" in state["parts"] else _writers(state["parts"])

    def after_explain(state: TutorState) -> list[str]:
        if not tools.agents:
            has_examples = "notes" in state and (state["notes"].examples or [*state["parts"]] == ["example"])
            return ["example" if has_examples and "example" in state["parts"] else "finish"]
        if state["written"]:
            return ["check", *_writers(state["parts"])]
        if state["explanation"].status == "failed" or not state["explanation"].text:
            return ["finish"]
        return _writers(state["to_correct"] or state["parts"]) or ["gather"]

    def after_gather(state: TutorState) -> str:
        if not tools.agents or state["explanation"].status == "failed":
            return "finish"
        has_a_base = state["explanation"].text or "explanation" not in state["parts"]
        return "validate" if has_a_base and to_judge(state) else after_validate(state)

    def after_validate(state: TutorState) -> str:
        return "correct" if to_correct(state) else "finish"

    def after_correct(state: TutorState) -> list[str]:
        return ["explain"] if "explanation" in state["to_correct"] else _writers(state["to_correct"])

    prepare, teach, judge = PreparingNodes(tools), TeachingNodes(tools), ValidatingNodes(tools)
    graph = StateGraph(TutorState, input_schema=TutorInput)
    for node in (
        *(prepare.screen, prepare.intent, prepare.follow, prepare.retrieve),
        *(teach.explain, teach.check, teach.simplify, teach.example),
        *(judge.validate, judge.correct, finish),
    ):
        graph.add_node(node.__name__, _guarded(node, tools, history))
    # A router sees only its own node's update, so the branches meet before the next choice.
    graph.add_node("gather", lambda _: {})
    graph.add_edge(START, "screen")
    graph.add_conditional_edges("screen", after_screen, ["intent", "follow", "retrieve", "finish"])
    graph.add_conditional_edges("follow", after_follow, ["retrieve", "simplify", "example", "finish"])
    for branch in "intent", "retrieve":
        graph.add_edge(branch, "explain")
    graph.add_conditional_edges("explain", after_explain, ["check", "simplify", "example", "gather", "finish"])
    for branch in "check", "simplify", "example":
        graph.add_edge(branch, "gather")
    graph.add_conditional_edges("gather", after_gather, ["validate", "correct", "finish"])
    graph.add_conditional_edges("validate", after_validate, ["correct", "finish"])
    graph.add_conditional_edges("correct", after_correct, ["explain", "simplify", "example"])
    graph.add_edge("finish", END)
    return graph.compile(name="explain")


def _writers(parts: Collection[str]) -> list[str]:
    return [node for part, node in _WRITER_OF.items() if part in parts]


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
