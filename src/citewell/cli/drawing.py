"""Draws a workflow's graph on this machine. LangGraph's own PNG comes from a web service."""

from pathlib import Path
from typing import Any

from citewell.errors import CitewellError, UsageError
from citewell.outputs import write_output

_MERMAID_SUFFIXES = ".mmd", ".mermaid", ".txt"


def mermaid(graph: Any) -> str:
    return str(graph.get_graph().draw_mermaid())


def _picture(graph: Any) -> bytes:
    try:
        import mermaidx
    except ImportError as exc:
        raise CitewellError(
            "A PNG is drawn by the package mermaidx, which is missing, as it is on Intel Macs and Windows for Arm. "
            "Write the graph as text with -o graph.md, and open that in any viewer that shows Mermaid, such as GitHub."
        ) from exc
    return bytes(mermaidx.render(mermaid(graph)).png(scale=2, background="white"))


def save_drawing(graph: Any, path: Path) -> list[str]:
    """Write a PNG or Mermaid text, as the file's suffix says. Returns a note on any copy that was kept."""
    suffix = path.suffix.lower()
    if suffix not in (".png", ".md", *_MERMAID_SUFFIXES):
        raise UsageError(f"Cannot tell the format of {path}. End its name in .png, .mmd or .md.")
    text = f"```mermaid\n{mermaid(graph)}```\n" if suffix == ".md" else mermaid(graph)
    return write_output(path, _picture(graph) if suffix == ".png" else text.encode(), "graph")
