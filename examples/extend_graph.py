"""Adds a node to the ask graph that keeps some documents out of every answer. Run it from the repository's root."""

import tempfile

from citewell import Citewell


def hide_handbook(state):
    return {"documents": [passage for passage in state["documents"] if passage.source != "handbook.md"]}


with tempfile.TemporaryDirectory() as home, Citewell(home) as cw:
    cw.ingest("examples/docs")
    question = {"question": "How long is the notice period?"}
    print(cw.graph.invoke(question)["generation"])

    builder = cw.graph_builder()
    builder.add_node("hide_handbook", hide_handbook)
    builder.edges.remove(("retrieve", "grade"))
    builder.add_edge("retrieve", "hide_handbook")
    builder.add_edge("hide_handbook", "grade")
    print(builder.compile().invoke(question)["generation"])
