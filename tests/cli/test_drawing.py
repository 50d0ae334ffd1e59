import sys

from conftest import cli


def test_without_the_renderer_a_png_gets_its_way_out_and_text_is_still_written(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "mermaidx", None)
    result = cli("graph", "-o", "graph.png", "-o", "graph.md")
    assert (result.exit_code, "-o graph.md" in " ".join(result.stderr.split())) == (1, True)
    assert [path.name for path in tmp_path.glob("graph.*")] == ["graph.md"]
